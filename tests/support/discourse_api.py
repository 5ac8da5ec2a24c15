"""What a DiscourseSite answers and refuses. A refusal's words only resemble Discourse's, which vary by language."""

import json
import re
from collections import defaultdict
from math import ceil
from urllib.parse import unquote

from tests.support.discourse import DAY, account, basic, beside, cook, list_item, mentions, post_json, posters, summary

LIMITS = {  # how many, in how many seconds
    "admin_api_key_rate_limit": (60, 60),
    "user_api_key_limiter_60_secs": (20, 60),
    "user_api_key_limiter_1_day": (2880, DAY),
    "ip_10_secs_limit": (50, 10),
    "ip_60_secs_limit": (200, 60),
    "post": (1, 5),
    "new member's post": (1, 30),
    "conversation": (1, 15),
    "conversations a day": (20, DAY),
    "first day's replies": (10, DAY),
    "edits a day": (30, DAY),
}
HOME = '<!DOCTYPE html><html><head><meta name="generator" content="Discourse 3.5.0"></head><body></body></html>'
JSON = {"Content-Type": "application/json; charset=utf-8"}
PER_LIST = 30


class Refused(Exception):
    """Its arguments are the answer."""


def refuse(status, cause, headers=(), **more):
    raise Refused(status, json.dumps({"errors": [cause]} | more), JSON | dict(headers))


def need(condition, status=403):
    if not condition:
        refuse(status, "Not permitted, or not found.", error_type="invalid_access" if status == 403 else "not_found")


def check(condition, cause):
    if not condition:
        refuse(422, cause, action="create_post")


class Api:
    def __init__(self, forum):
        self.forum, self.done, self.remembered, self.recent = forum, defaultdict(list), {}, {}

    def answer(self, request, path, query):
        try:
            found = self._route(request, self._asker(request), unquote(path), query)
        except Refused as refused:
            return refused.args
        return found if isinstance(found, tuple) else (200, json.dumps(found), JSON)

    def _asker(self, request):
        forum, headers = self.forum, request.headers
        if key := headers["Api-Key"]:
            member = forum.named(headers["Api-Username"] or "")
            need(key == forum.admin_key and member and not member.banned)
            self._spend(key, "admin_api_key_rate_limit")
            return member
        self._spend(None, "ip_10_secs_limit", "ip_60_secs_limit")
        if key := headers["User-Api-Key"]:
            need(scopes := forum.user_keys.get(key))
            self._spend(key, "user_api_key_limiter_60_secs", "user_api_key_limiter_1_day")
            need(("write" in scopes or ("read" in scopes and request.command == "GET")) and not forum.bot.banned)
            return forum.bot
        need(request.command == "GET")
        return None

    def _spend(self, who, *names, factor=1):
        """Each limit slides. Only one on all requests names itself in a header."""
        now = self.forum.clock()
        for name in names:
            most, span = self.forum.limits[name]
            times = self.done[who, name] = [at for at in self.done[who, name] if at + span > now]
            if len(times) >= most * factor:
                wait = ceil(min(times, default=now) + span - now)
                headers = {"Retry-After": wait} | ({"Discourse-Rate-Limit-Error-Code": name} if "_" in name else {})
                if name.startswith("ip_"):
                    raise Refused(429, "Too many requests.\n", headers | {"Content-Type": "text/plain"})
                extras = {"wait_seconds": wait, "time_left": f"{wait} seconds"}
                refuse(429, f"Too often. Please wait {wait} seconds.", headers, error_type="rate_limit", extras=extras)
        for name in names:
            self.done[who, name].append(now)

    def _route(self, request, me, path, query):
        forum = self.forum
        match request.command, *path.removesuffix(".json").split("/")[1:]:
            case "GET", "":
                return 200, HOME
            case "GET", "robots.txt" if forum.robots is not None:
                return 200, forum.robots, {"Content-Type": "text/plain"}
            case _ if not path.endswith(".json"):
                return 404, HOME
            case "GET", "site", "basic-info":
                return {"title": "The forum", "description": "", "login_required": False}
            case "GET", "session", "current":
                return {"current_user": account(me) | {"can_send_private_messages": may_send(me)}} if me else (404, "")
            case "GET", "u", name:
                need(member := forum.named(name), 404)
                return {"user": self._profile(me, member)}
            case "GET", "user-cards":
                if not 0 < len(ids := re.findall(r"\d+", query.get("user_ids", ""))) <= 50:
                    refuse(400, "Invalid parameters: user_ids", error_type="invalid_parameters")
                profiles = [self._profile(me, own) for own in forum.members.values() if str(own.id) in ids]
                return {"users": [own for own in profiles if "profile_hidden" not in own]}
            case (
                "GET",
                "topics",
                "private-messages" | "private-messages-sent" | "private-messages-archive" as box,
                name,
            ):
                need(forum.named(name), 404)
                need(forum.named(name) is me)
                return self._list(me, box, int(query.get("page", 0)))
            case "GET", "t", id, "posts":
                return {"id": int(id), "post_stream": self._stream(me, self._open(me, id), query)}
            case "GET", "t", id:
                return self._topic(me, self._open(me, id), query, 1)
            case "GET", "t", id, near if near.isdigit() or near == "last":
                return self._topic(me, self._open(me, id), query, 10**9 if near == "last" else int(near))
            case "GET", "posts", id:
                return post_json(me, self._post(me, id), raw=True)
            case "PUT", "posts", id:
                return self._edit(me, self._post(me, id), request.sent.get("post") or {})
            case "PUT", "t", id, "status":
                need(is_leader(me))
                self._open(me, id).closed = request.sent["enabled"] == "true"
                return {"success": "OK"}
            case "POST", "posts":
                return (self._create_once if request.headers["Api-Key"] else self._create)(me, request.sent)
        return need(False, 404)

    def _find(self, id):
        return {str(own.id): own for own in [self.forum.topic, *self.forum.conversations.values()]}.get(str(id))

    def _open(self, me, id):
        need(topic := self._find(id), 404)
        need(topic.admits(me))
        return topic

    def _post(self, me, id):
        topics = [self.forum.topic, *self.forum.conversations.values()]
        need(post := next((post for own in topics for post in own.posts if str(post.serial) == id), None), 404)
        need(post.conversation.admits(me))
        return post

    def _profile(self, me, member):
        reachable = {"can_send_private_message_to_user": bool(me) and me is not member and may_write_to(me, member)}
        unknown = not any(post.member is member for post in self.forum.posts) and not (me and me.trust_level >= 2)
        if (member.hides_profile or unknown) and not (me and (me is member or me.moderator)):
            return basic(member) | reachable | {"profile_hidden": True}
        return account(member) | reachable | ({"suspended_till": "3000-01-01T00:00:00.000Z"} if member.banned else {})

    def _list(self, me, box, page):
        def is_listed(topic):
            if me in topic.archived_by or box.endswith("archive"):
                return me in topic.archived_by and box.endswith("archive")
            mine = [post.member is me for post in topic.posts]
            return any(mine) if box.endswith("sent") else not all(mine)

        topics = [own for own in self.forum.conversations.values() if me in own.members and is_listed(own)]
        topics.sort(key=lambda own: (own.written[-1].at, own.written[-1].serial), reverse=True)
        topics = topics[page * PER_LIST :][:PER_LIST]
        found = {"per_page": PER_LIST, "topics": [list_item(me, own) for own in topics]}
        if len(topics) == PER_LIST:
            found["more_topics_url"] = f"/topics/{box}/{me.name}?page={page + 1}"
        people = dict.fromkeys(own for topic in topics for own in [*topic.members, *posters(topic)])
        return ({"users": list(map(basic, people))} if people else {}) | {"topic_list": found}

    def _topic(self, me, topic, query, near):
        size, may_close = self.forum.per_page, bool(me) and is_leader(me)
        start = max(0, min(sum(post.number < near for post in topic.posts) - size // 4, len(topic.posts) - size))
        posts = [post_json(me, own, query.get("include_raw") == "true") for own in topic.posts[start : start + size]]
        rights = {"can_create_post": me and may_reply(me, topic), "can_close_topic": may_close}
        details = {"created_by": basic(topic.posts[0].member)} | {right: True for right in rights if rights[right]}
        details["participants"] = list(map(basic, posters(topic)))
        if topic.private:
            details["allowed_users"] = [basic(own) for own in topic.members if not topic.in_a_group(own)]
            details["allowed_groups"] = [{"id": id, "name": name} for id, name in enumerate(topic.groups, 41)]
        stream = {"posts": posts, "stream": [own.serial for own in topic.posts]}
        return summary(topic) | {"post_stream": stream, "details": details}

    def _stream(self, me, topic, query):
        posts, size = topic.posts, self.forum.per_page
        if "post_number" in query:
            posts = beside(posts, int(query["post_number"]), query.get("asc") == "true", size, lambda own: own.number)
        return {"posts": [post_json(me, own, query.get("include_raw") == "true") for own in posts[:size]]}

    def _create_once(self, me, sent):
        """With an admin's key, the same request within two minutes gets the first one's answer, and posts nothing."""
        same, now = (me, json.dumps(sent, sort_keys=True)), self.forum.clock()
        if same not in self.remembered or now >= self.remembered[same][0] + 120:
            try:
                self.remembered[same] = now, self._create(me, sent, typed=False)
            except Refused as refused:
                if refused.args[0] != 422:
                    raise
                self.remembered[same] = now, refused.args
        return self.remembered[same][1]

    def _create(self, me, sent, typed=True):
        forum, raw, topic = self.forum, tidy(sent.get("raw") or ""), None
        if sent.get("topic_id"):
            topic = self._find(sent["topic_id"])
            check(topic and may_reply(me, topic), "Perhaps this topic was closed or deleted.")
            check(sent.get("archetype") != "private_message", "A message cannot be begun in an existing topic.")
        else:
            need(sent.get("archetype") == "private_message")
            title, (members, groups) = titled(sent.get("title") or ""), self._recipients(me, sent)
        private = not topic or topic.private
        self._check_text(me, raw, private)
        if not (private or me.moderator):
            own = [post.member is me for post in topic.posts]
            check(own[0] or own[-3:] != [True] * 3, "No more than 3 consecutive replies are allowed.")
            check(own[0] or me.trust_level or sum(own) < 3, "New users are limited to 3 replies in a topic.")
            too_fast = typed and not (me.trust_level or any(own)) and int(sent.get("typing_duration_msecs", 0)) < 3000
            if too_fast or forum.needs_approval:
                me.silenced = too_fast
                forum.queue.append(raw)
                return {"action": "enqueued", "success": True, "pending_count": len(forum.queue)}
        if not me.moderator:
            self._spend(me, *self._limits_on(me, is_reply=bool(topic)))
        if not topic:
            topic = forum.begin(title, [*members, me])
            topic.groups = groups
        self.recent[me, private, raw] = forum.clock()
        return post_json(me, forum.add(topic, me, raw, reply_to=sent.get("reply_to_post_number")), raw=True)

    def _limits_on(self, me, is_reply):
        yesterday = self.forum.clock() - DAY
        is_new = me.trust_level == 0 or (me.trust_level == 1 and me.joined >= yesterday)
        began_today = me.first_posted is None or me.first_posted >= yesterday
        if not is_reply:
            yield from ("conversations a day", "conversation")
        elif me.trust_level == 0 or (me.trust_level == 1 and began_today):
            yield "first day's replies"
        yield "new member's post" if is_new else "post"

    def _recipients(self, me, sent):
        names = [name for name in (sent.get("target_recipients") or "").lower().split(",") if name]
        check(0 < len(names) <= 30, "A message needs from 1 to 30 recipients.")
        groups = {name: own for name, own in self.forum.groups.items() if name.lower() in names}
        members = [self.forum.named(name) for name in names if name not in map(str.lower, groups)]
        for member in filter(None, members):
            refuses = (member.refuses_messages or member.mutes) and not me.moderator
            check(not refuses, f"Sorry, {member.name} is not accepting messages at the moment.")
            check(may_write_to(me, member), "Sorry, you cannot send a personal message to that user.")
        check(all(members), "One of the recipients could not be found.")
        return members, groups

    def _check_text(self, me, raw, private):
        least, variety = (10, 3) if private else (20, 7)
        check(len(raw) <= 32_000, "Body is limited to 32000 characters.")
        counted = re.sub(r":\w+:|\.{2,}|,{2,}", "X", re.sub("<!--.*?-->", "", raw)).strip()
        check(len(counted) >= least, f"Body is too short (minimum is {least} characters)")
        is_clear = len(set(raw.strip().encode())) >= variety and re.search(r"[^\W_]", raw) and not raw.isupper()
        check(is_clear, "Body seems unclear.")
        if not me.moderator:
            trusted, cooked, last = private or me.trust_level, cook(raw), self.recent.get((me, private, raw))
            check(len(mentions(cooked)) <= (10 if trusted else 2), "Sorry, that mentions too many users.")
            check(trusted or cooked.count("<a href=") <= 2, "Sorry, new users can only put 2 links in a post.")
            check(last is None or self.forum.clock() >= last + 300, "Body is too similar to what you recently posted")

    def _edit(self, me, post, sent):
        raw, age = tidy(sent.get("raw") or ""), self.forum.clock() - post.at
        if not is_leader(me):
            need(post.member is me and not me.silenced)
            if age > (30 if me.trust_level >= 2 else 1) * DAY:
                refuse(422, "That post is too old to be edited.")
        if sent.get("original_text") not in (None, "", post.markup):
            refuse(409, "That post was edited by another user.")
        if raw != post.markup:
            self._check_text(me, raw, post.conversation.private)
            if not me.moderator and self.forum.makes_a_version(post, raw, me):
                self._spend(me, "edits a day", factor=(1, 1, 1.5, 2, 3)[me.trust_level])
            self.forum.edit(post, raw, by=me.name)
        return {"post": post_json(me, post, raw=True)}


def is_leader(member):
    return member.moderator or member.trust_level == 4


def may_send(member):
    return member.moderator or member.trust_level >= 1


def may_write_to(me, other):
    is_open = me.moderator or not (other.refuses_messages or other.banned)
    return may_send(me) and is_open and (other.moderator or not me.silenced)


def may_reply(me, topic):
    return topic.admits(me) and (topic.private or not me.silenced) and (is_leader(me) or not topic.closed)


def tidy(text):
    return re.sub("[\xa0\u1680\u180e\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]", " ", text).replace("\0", "").rstrip()


def titled(title):
    title = re.sub(r"([!? ])\1+", r"\1", tidy(title).strip())
    title = re.sub(r"(?<=[^.])\.+$| (?=[!?]$)", "", title.lower() if title.isupper() else title)
    check(2 <= len(title) <= 255, "Title must have from 2 to 255 characters.")
    check(len(re.findall("[\u2600-\u27bf\U0001f300-\U0001faff]", title)) <= 1, "Title can't have more than 1 emoji")
    return title[0].upper() + title[1:] if title.split()[0].islower() else title
