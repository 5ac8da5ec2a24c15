"""What Discourse answers, after its source (TopicView, PostValidator, NewPostManager) and its default settings."""

import json
import re
from bisect import bisect_left

from markdown_it import MarkdownIt

KEY = "SECRET-key"
DAY = 86_400


class Discourse:
    """The bot's account is a moderator, unless a test says otherwise. A page has the forum's `per_page` posts."""

    def __init__(self, forum):
        self.forum, self.staff, self.trust_level, self.needs_approval = forum, True, 2, False
        self.queue, self.replies = [], []

    def answer(self, request, path, query):
        key, user = request.headers["Api-Key"], request.headers["Api-Username"]
        if key != KEY and (key or request.command != "GET"):
            return refusal(403, "You are not permitted to view the requested resource.")
        match request.command, path:
            case "GET", "/t/7.json":
                return 200, self.topic()
            case "GET", "/t/7/posts.json":
                return 200, self.posts_after(int(query["post_number"]), query.get("asc") == "true")
            case "GET", "/session/current.json" if key:
                account = {"username": user, "trust_level": self.trust_level, "admin": False, "moderator": self.staff}
                return 200, json.dumps({"current_user": account})
            case "PUT", "/t/7/status.json":
                return self._set_status(request.sent["enabled"] == "true")
            case "POST", "/posts.json" if request.sent["topic_id"] == 7:
                return self._reply(user, request.sent["raw"])
        return refusal(404, "The requested URL or resource could not be found.")

    def topic(self):
        posts, may_close = self.forum.posts, self.staff or self.trust_level == 4
        stream = {"posts": list(map(as_json, posts[: self.forum.per_page])), "stream": [900 + own.id for own in posts]}
        rights = {"can_create_post": may_close or not self.forum.closed, "can_close_topic": may_close}
        details = {"created_by": {"username": posts[0].author}} | {right: True for right in rights if rights[right]}
        return json.dumps({"id": 7, "post_stream": stream, "posts_count": len(posts), "details": details})

    def posts_after(self, number, ascending=True):
        """A number that no post has stands for the nearest, and that post itself is never in the answer."""
        posts, size = self.forum.posts, self.forum.per_page
        place = bisect_left(posts, number, key=lambda post: post.id)
        place = min({max(place - 1, 0), min(place, len(posts) - 1)}, key=lambda own: abs(posts[own].id - number))
        chosen = posts[place + 1 : place + 1 + size] if ascending else posts[:place][::-1][:size]
        return json.dumps({"id": 7, "post_stream": {"posts": list(map(as_json, chosen))}})

    def _set_status(self, closed):
        if not (self.staff or self.trust_level == 4):
            return refusal(403, "You are not permitted to view the requested resource.")
        self.forum.closed = closed
        return 200, '{"success": "OK"}'

    def _reply(self, user, raw):
        forum, now = self.forum, self.forum.clock()
        if not 20 <= len(raw) <= 32_000:
            return refusal(422, "Body is too long." if len(raw) > 20 else "Body is too short.")
        if not self.staff and (cause := self._objection(user, raw)):
            return refusal(422, cause)
        if not self.staff and self.trust_level < 2 and len(self.replies) >= 10 and now < self.replies[0] + DAY:
            wait = {"Retry-After": int(self.replies[0] + DAY - now)}
            return (
                429,
                json.dumps({"errors": ["Too many replies on your first day."], "error_type": "rate_limit"}),
                wait,
            )
        if self.needs_approval and not self.staff:
            self.queue.append(raw)
            return 200, json.dumps({"action": "enqueued", "success": True, "pending_count": len(self.queue)})
        self.replies.append(now)
        return 200, json.dumps(as_json(forum.post(user, MarkdownIt().render(raw))))

    def _objection(self, user, raw):
        posts = self.forum.posts
        if self.forum.closed and self.trust_level < 4:
            return "Something has gone wrong. Perhaps this topic was closed or deleted while you were looking at it?"
        if posts[0].author != user and [post.author for post in posts[-3:]] == [user] * 3:
            return "No more than 3 consecutive replies are allowed."
        if self.trust_level == 0 and len(re.findall("https?://", raw)) > 2:
            return "Sorry, new users can only put 2 links in a post."
        return None


def refusal(status, cause):
    return status, json.dumps({"errors": [cause]})


def as_json(post):
    values = {"id": 900 + post.id, "post_number": post.id, "username": post.author, "cooked": post.body}
    return values | {"created_at": post.iso, "version": 1 + post.edited, "post_type": 1}
