"""What Discourse answers, after its source (TopicView, PostValidator, NewPostManager) and its default settings.

`Discourse` serves one public topic. The functions give the shapes of its JSON and its Markdown, for DiscourseSite too.
"""

import json
import re
from bisect import bisect_left
from datetime import UTC, datetime
from html import escape
from zlib import crc32

from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

KEY = "SECRET-key"
DAY = 86_400
EMOJI = {
    ":x:": "❌",
    ":o:": "⭕",
    ":100:": "💯",
    ":skull:": "💀",
    ":slight_smile:": "🙂",
    ":)": "🙂",
    ":(": "😦",
    ":D": "😃",
}
KEPT_TAGS = "a aside b big blockquote br code del details div em i img ins kbd li ol p pre s small span strong ul"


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
                account = {"id": user_id(user), "username": user, "trust_level": self.trust_level, "admin": False}
                return 200, json.dumps({"current_user": account | {"moderator": self.staff}})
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
        topic = {"id": 7, "archetype": "regular", "posts_count": len(posts)}
        return json.dumps(topic | {"post_stream": stream, "details": details})

    def posts_after(self, number, ascending=True):
        chosen = beside(self.forum.posts, number, ascending, self.forum.per_page, lambda post: post.id)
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
    values |= {"user_id": user_id(post.author), "created_at": post.iso, "updated_at": post.iso}
    return values | {"version": 1 + post.edited, "post_type": 1}


def user_id(name):
    """For a forum that keeps no list of members."""
    return 1 + crc32((name or "").lower().encode()) % 10**9


def stamp(at):
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def beside(posts, number, ascending, size, number_of):
    """A number that no post has stands for the nearest, and that post itself is never in the answer."""
    place = bisect_left(posts, number, key=number_of)
    place = min({max(place - 1, 0), min(place, len(posts) - 1)}, key=lambda own: abs(number_of(posts[own]) - number))
    return posts[place + 1 : place + 1 + size] if ascending else posts[:place][::-1][:size]


def basic(member):
    return {"id": member.id, "username": member.name, "name": None, "avatar_template": "/letter/{size}.png"}


def account(member):
    rank = {"trust_level": member.trust_level, "admin": False, "moderator": member.moderator}
    return basic(member) | rank | {"staff": member.moderator}


def posters(topic):
    return list(dict.fromkeys(post.member for post in topic.written))


def summary(topic):
    posts, archetype = topic.written, "private_message" if topic.private else "regular"
    values = {"id": topic.id, "title": topic.subject, "slug": "topic", "archetype": archetype, "archived": False}
    values |= {"closed": topic.closed, "posts_count": len(posts), "highest_post_number": posts[-1].number}
    return values | {"created_at": posts[0].iso, "last_posted_at": posts[-1].iso}


def list_item(me, topic):
    """Fetching a message does not mark it as read, but posting in it does."""
    last, own = topic.written[-1], [post.number for post in topic.written if post.member is me]
    values = {"bumped_at": last.iso, "last_poster_username": last.author, "unseen": not own}
    values |= {"allowed_user_count": len(topic.members), "participant_groups": list(topic.groups)}
    values["posters"] = [{"user_id": member.id} for member in posters(topic)[:5]]
    values["participants"] = [{"user_id": member.id} for member in topic.members if member is not me][:5]
    return summary(topic) | values | ({"last_read_post_number": own[-1]} if own else {})


def post_json(me, post, raw):
    values = account(post.member) | {"id": post.serial, "user_id": post.member.id, "yours": post.member is me}
    values |= {"topic_id": post.conversation.id, "post_number": post.number, "reply_to_post_number": post.reply_to}
    values |= {"created_at": post.iso, "updated_at": stamp(post.updated or post.at), "cooked": post.body}
    values |= {"version": max(post.version, 1 + post.edited), "post_type": 3 if post.action else 1}
    values |= {"wiki": False, "hidden": False, "user_deleted": False, "deleted_at": None}
    return values | post.action | ({"raw": post.markup} if raw else {})


def cook(raw):
    """Markdown as Discourse shows it. Mentions and emoji are found after parsing, so a backslash does not stop them."""
    return _COOK.render(raw, {"quotes": 0}).strip()


def as_seen(cooked):
    page = LexborHTMLParser(cooked.replace("</p>\n", "</p>\n\n"))
    for picture in page.css("img.emoji"):
        picture.replace_with(EMOJI[picture.attributes["alt"]])
    for numbered in page.css("ol"):
        for number, item in enumerate(numbered.iter(), int(numbered.attributes.get("start") or 1)):
            if item.child:
                item.child.insert_before(f"{number}. ")
    return page.body.text().strip()


def mentions(cooked):
    page = LexborHTMLParser(cooked)
    quoted = {own.mem_id for own in page.css("aside.quote .mention")}
    return {own.text()[1:].lower() for own in page.css(".mention") if own.mem_id not in quoted}


def _quote(state, line, end, silent):
    text = state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]].strip()
    opening = re.fullmatch(r'\[quote(?:="?([^,"\]]*)[^\]]*)?\](?:(.*)\[/quote\])?', text, re.I)
    if opening and "[/quote]" in state.src[state.bMarks[line] :].lower():
        name, inner = escape(opening[1] or ""), opening[2]
        html = f'<aside class="quote no-group" data-username="{name}">\n'
        html += f'<div class="title">{name}:</div>\n' * bool(name) + "<blockquote>\n"
        html += "" if inner is None else f"{cook(inner)}\n</blockquote>\n</aside>\n"
        deeper = inner is None
    elif text.lower() == "[/quote]" and state.env["quotes"]:
        html, deeper = "</blockquote>\n</aside>\n", -1
    else:
        return False
    if not silent:
        state.push("html_block", "", 0).content = html
        state.env["quotes"] += deeper
        state.line = line + 1
    return True


def _bbcode(state, silent):
    if silent or not (found := re.compile(r"\[([bius])\](.*?)\[/\1\]", re.I | re.S).match(state.src, state.pos)):
        return False
    inner = _COOK.renderInline(found[2])
    state.push("html_inline", "", 0).content = f'<span class="bbcode-{found[1].lower()}">{inner}</span>'
    state.pos = found.end()
    return True


def _address(state, silent):
    """The class marks a link whose page the forum goes and fetches."""
    if silent or state.linkLevel or not (rest := re.compile(r"://[^\s<]*[\w/=-]").match(state.src, state.pos)):
        return False
    if not (scheme := re.search(r"\bhttps?$", state.pending)):
        return False
    state.pending, address = state.pending[: scheme.start()], escape(scheme[0] + rest[0])
    state.push("html_inline", "", 0).content = f'<a href="{address}" class="onebox">{address}</a>'
    state.pos = rest.end()
    return True


def _text(renderer, tokens, index, options, env):
    html = escape(tokens[index].content, quote=False)
    if sum(token.nesting for token in tokens[:index] if token.tag == "a"):
        return html
    html = re.sub(
        r"(?<![^\W_])(?<![\u200b\u2060])@\w(?:[\w.-]{0,58}[^\W_])?", r'<span class="mention">\g<0></span>', html
    )
    return re.sub(rf"(?<!\w)(?:{'|'.join(map(re.escape, EMOJI))})(?!\w)", r'<img class="emoji" alt="\g<0>">', html)


def _html(renderer, tokens, index, options, env):
    kept = KEPT_TAGS.split()
    return re.sub(r"</?([a-zA-Z][\w-]*)[^>]*>", lambda tag: tag[0] * (tag[1].lower() in kept), tokens[index].content)


_COOK = MarkdownIt("commonmark", {"breaks": True, "typographer": True, "xhtmlOut": False})
_COOK.enable(["table", "strikethrough", "replacements", "smartquotes"])
_COOK.block.ruler.before("reference", "quote", _quote, {"alt": ["paragraph", "blockquote", "list"]})
_COOK.inline.ruler.before("link", "bbcode", _bbcode)
_COOK.inline.ruler.before("link", "address", _address)
_COOK.add_render_rule("text", _text)
_COOK.add_render_rule("html_inline", _html)
_COOK.add_render_rule("html_block", _html)
