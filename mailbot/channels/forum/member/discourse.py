"""Private messages on Discourse, by its API, with an admin's key or the bot's own user key."""

import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import count, islice, takewhile
from pathlib import Path
from urllib.parse import quote

from mailbot.channels.forum.member.board import Draft, Sent, Shelf
from mailbot.channels.forum.topic.discourse import (
    NAME,
    DiscourseTopic,
    Json,
    is_shown,
    object_in,
    posts_in,
    refusal_in,
    stretches,
)
from mailbot.channels.forum.topic.markup import exact_time, printable
from mailbot.channels.forum.topic.web import Fetched, Fields, Forbidden, Site, as_trouble
from mailbot.errors import ForumTrouble, TextRefused, Undeliverable
from mailbot.files.config import ForumLogin
from mailbot.files.thread_table import api_key
from mailbot.model.contacts import Account
from mailbot.model.values import Venue
from mailbot.render.blocks import markdown
from mailbot.store.messages import Incoming, Progress

_BETWEEN_POSTS, _BETWEEN_CONVERSATIONS = 5, 15  # seconds, by default, for all but staff
_USER_KEY_LENGTH = 32  # an admin's key has 64 characters
_SEARCHED = 6  # of one member's latest conversations, for a message that may have been sent
_SLACK = 300  # seconds
_REREAD = 9  # posts of a conversation that are read again, for their edits


class KeyedSite(Site):
    """Sends the key with each request. Its file is read each time, so it can be renewed while the worker runs."""

    def __init__(self, board: "Discourse", venue: Venue) -> None:
        super().__init__(replace(venue, api_user=board.login.user), board.clock, member=board.login.user)
        self.board = board

    def request(self, method: str, url: str, json: Json | None = None, form: Fields = ()) -> Fetched:
        """A key does not say of which kind it is. If the first request is refused, the other kind is tried."""
        board, login = self.board, self.board.login
        if not Path(login.api_key_file).exists():
            raise ForumTrouble(
                f"There is no key in {login.api_key_file}. Run `mailbot login`, or put an admin's there."
            )
        with as_trouble():
            key = api_key(login.api_key_file)
        likely = len(key) == _USER_KEY_LENGTH
        *others, last = [board.is_a_users[key]] if key in board.is_a_users else [likely, not likely]
        for is_a_users in (*others, last):
            for name in ("Api-Key", "Api-Username", "User-Api-Key"):
                self._session.headers.pop(name, None)
            named = {"Api-Key": key.encode(), "Api-Username": login.user.encode()}
            self._session.headers.update({"User-Api-Key": key.encode()} if is_a_users else named)
            try:
                fetched = super().request(method, url, json)
            except Forbidden:
                if is_a_users == last:
                    raise
            else:
                board.is_a_users[key] = is_a_users
                break
        return fetched

    def _why_forbidden(self, page: str) -> str:
        user = self.board.login.user
        return (
            f". The key may have been revoked, or {user} may be suspended or lack the right. Check that account, and "
            "renew the key with `mailbot login`."
        )


class Discourse:
    engine, lead, empties_the_inbox = NAME, 0.0, False

    def __init__(self, login: ForumLogin, clock: Callable[[], float]) -> None:
        self.login, self.clock = login, clock
        self.is_a_users: dict[str, bool] = {}  # by key, once the forum has accepted it
        self.own = self.site(Venue(url=login.url))

    @property
    def is_rationed(self) -> bool:
        return any(self.is_a_users.values())

    def close(self) -> None:
        self.own.close()

    def site(self, venue: Venue) -> Site:
        return KeyedSite(self, venue)

    def topic(self, site: Site) -> DiscourseTopic:
        return DiscourseTopic(site)

    def _get(self, path: str, key: str) -> Json:
        """One object of an answer. Whatever lacks it is not Discourse's answer, and must not pass for an empty one."""
        if not isinstance(found := object_in(self.own.get(self.login.url + path).text).get(key), dict):
            raise ForumTrouble(f"{self.own.name} does not answer as Discourse does. Check `url` under [forum].")
        return found

    @cached_property
    def user(self) -> Json:
        user = self._get("session/current.json", "current_user")
        if (name := str(user.get("username"))).lower() != self.login.user.lower():
            raise ForumTrouble(f'That key is for "{printable(name)}". Correct `user` under [forum], or the key.')
        return user

    def me(self) -> Account:
        return _account(self.user)

    def find(self, name: str) -> Account | None:
        try:
            return _account(self._get(f"u/{quote(name.removeprefix('@'), safe='')}.json", "user"))
        except ForumTrouble as trouble:
            if trouble.gone:
                return None
            raise

    # Reading

    def fetch(self, shelf: Shelf, again: Collection[int] = ()) -> bool:
        changed = {own["id"]: own for own in self._changed(shelf)}
        for conversation in dict.fromkeys((*reversed(changed), *again)):
            if shelf.is_time_up():
                return False
            listed, known = changed.get(conversation, {}), shelf.progress(conversation)
            posts = self._posts(conversation, known.highest if known.member else 0)
            member, theirs = self._of_members(posts, known.member)
            title = printable(listed.get("title") or "")
            # The list's number is higher than the last post's if there are whispers, which the bot is not shown.
            highest = max(known.highest, listed.get("highest_post_number", 0), *(own["post_number"] for own in posts))
            progress = Progress(conversation, highest, int(self.clock()), member)
            shelf.keep([_incoming(post, progress, title) for post in theirs], progress)
        return True

    def _changed(self, shelf: Shelf) -> Iterator[Json]:
        """The conversations with new posts, the latest first.

        Those that the bot itself has written in may stand above them, so the list is read back to the last look.
        """
        for page in self._list("private-messages"):
            recent = list(takewhile(lambda own: _bumped(own) >= shelf.since, page))
            yield from (own for own in recent if own["highest_post_number"] > shelf.progress(own["id"]).highest)
            if len(recent) < len(page) or any(self._is_from_before(own, shelf) for own in recent):
                return

    def _is_from_before(self, listed: Json, shelf: Shelf) -> bool:
        ahead = self.clock() - self.own.date if self.own.date else 0  # how far the bot's clock leads the forum's
        return _bumped(listed) + ahead + _SLACK < shelf.read

    def _list(self, box: str) -> Iterator[list[Json]]:
        for page in count():
            found = self._get(f"topics/{box}/{quote(self.login.user, safe='')}.json?page={page}", "topic_list")
            yield found["topics"]
            if not (found.get("more_topics_url") and found["topics"]):
                return

    def _of_members(self, posts: list[Json], member: int) -> tuple[int, list[Json]]:
        """Whose conversation this is, and what members have written in it.

        It is the first writer's. If the bot was invited later it is the inviter's, and what came before was not written
        to the bot. The forum's own bots have ids below 1, and a wiki post may hold anyone's words.
        """
        own, theirs = self.login.user.lower(), list[Json]()
        for post in posts:
            if (author := post.get("user_id") or 0) <= 0 or post["username"].lower() == own:
                continue
            if post.get("action_code") == "invited_user" and str(post.get("action_code_who")).lower() == own:
                member, theirs = author, []
            member = member or author
            if is_shown(post) and not (post.get("wiki") or post.get("user_deleted")):
                theirs.append(post)
        return member, theirs

    def _posts(self, conversation: int, after: int) -> list[Json]:
        pieces = stretches(self.own, f"{self.login.url}t/{conversation}", after, _REREAD, "include_raw=true")
        try:
            return [post for text, _ in pieces for post in posts_in(text, self.own.name)]
        except ForumTrouble as trouble:
            self._unless_shut_out(trouble)
            return []

    def _unless_shut_out(self, trouble: ForumTrouble) -> None:
        """Raise the trouble, unless it only means that the bot has been removed from one conversation."""
        if not (trouble.gone or isinstance(trouble, Forbidden)):
            raise trouble
        self._get("session/current.json", "current_user")  # a revoked key is refused in the same way

    # Sending

    def least_gap(self, *, opens_a_conversation: bool) -> float:
        if self.user.get("admin") or self.user.get("moderator"):
            return 0
        return _BETWEEN_CONVERSATIONS if opens_a_conversation else _BETWEEN_POSTS

    def send(self, draft: Draft, not_before: float = 0) -> Sent:
        if conversation := next((own for own in draft.conversations if self._is_private(own, draft.to)), None):
            place: Json = {"topic_id": conversation}
        elif not draft.may_begin:
            raise Undeliverable(
                "Someone else has been invited into each conversation that I have begun with them today."
            )
        elif self.user.get("can_send_private_messages") is False:
            del self.user  # so that it is asked again
            raise ForumTrouble(
                f"{self.own.name} does not let {self.login.user} send messages. Ask the admin for trust level 2."
            )
        else:
            title, name = draft.title or draft.subject, self._name_of(draft.to)
            place = {"archetype": "private_message", "target_recipients": name, "title": title}
        raw = markdown(f"== {draft.subject} ==\n{draft.text}")
        draft.leaving()
        response = self.own.request("POST", f"{self.login.url}posts.json", place | {"raw": raw})
        if cause := refusal_in(response):
            raise (TextRefused if conversation else Undeliverable)(cause)
        if "topic_id" not in (post := object_in(response.text)):
            raise Undeliverable("It waits for a moderator's approval." if post else "The forum gave no clear answer.")
        return Sent(post["post_number"], post["topic_id"])

    def _is_private(self, conversation: int, member: Account) -> bool:
        """Whether this member alone can read a conversation. An invitation changes nothing in the inbox's list."""
        try:
            found = object_in(self.own.get(f"{self.login.url}t/{conversation}.json").text)
        except ForumTrouble as trouble:
            self._unless_shut_out(trouble)
            return False
        details, pair = found.get("details") or {}, {self.me().id, member.id}
        readers = {user.get("id") for user in details.get("allowed_users") or ()}
        is_open = found.get("archetype") == "private_message" and not (found.get("closed") or found.get("archived"))
        began = (details.get("created_by") or {}).get("id", member.id)
        return is_open and readers == pair and began in pair and not details.get("allowed_groups")

    def _name_of(self, member: Account) -> str:
        """A message is addressed by name, and a name that its owner has given up may be someone else's by now."""
        if (found := self.find(member.name)) and found.id == member.id:
            return found.name
        try:
            cards = object_in(self.own.get(f"{self.login.url}user-cards.json?user_ids={member.id}").text)
        except ForumTrouble as trouble:
            self._unless_shut_out(trouble)
            cards = {}
        for user in cards.get("users") or ():
            if user.get("id") == member.id:
                return _account(user).name
        raise Undeliverable("That account has been renamed or deleted. If it writes to me, I will know it again.")

    def find_sent(self, to: Account, token: str) -> Sent | None:
        def is_with_them(listed: Json) -> bool:
            return not listed.get("participants") or to.id in (user.get("user_id") for user in listed["participants"])

        latest = (own for page in islice(self._list("private-messages-sent"), 2) for own in page)
        for own in islice(filter(is_with_them, latest), _SEARCHED):
            for post in self._posts(own["id"], max(0, own["highest_post_number"] - 3 * _REREAD)):
                if post.get("user_id") == self.me().id and token in (post.get("cooked") or ""):
                    return Sent(post["post_number"], own["id"])
        return None

    def uncollected(self, numbers: Collection[int]) -> dict[int, bool]:
        return dict.fromkeys(numbers, False)  # an inbox here has no limit


def _bumped(listed: Json) -> float:
    return exact_time(listed.get("bumped_at") or listed.get("last_posted_at") or "") or math.inf


def _account(user: Json) -> Account:
    return Account(int(user["id"]), printable(str(user["username"])))


def _incoming(post: Json, progress: Progress, title: str) -> Incoming:
    """A small edit soon after posting leaves the version as it is, and shows only in `updated_at`."""
    at = max(exact_time(post.get(key) or "") or 0 for key in ("created_at", "updated_at"))
    sender, body = Account(int(post["user_id"]), printable(str(post["username"]))), post.get("cooked") or ""
    subject, answers = title if post["post_number"] == 1 else "", post.get("reply_to_post_number") or 0
    source, is_overheard = post.get("raw") or body, sender.id != progress.member
    return Incoming(int(post["id"]), sender, at, subject, body, progress.conversation, answers, source, is_overheard)
