"""A Discourse forum on loopback with members, private messages and keys: what it holds, and what people do on it."""

import json
import re
from base64 import b64encode
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from html import unescape
from itertools import count
from textwrap import fill
from threading import RLock
from urllib.parse import parse_qsl, urlsplit

from cryptography.hazmat.primitives.asymmetric import padding
from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.serialization import load_pem_public_key

from tests.support.discourse import KEY, as_seen, cook, mentions, stamp
from tests.support.discourse_api import LIMITS, Api
from tests.support.forum import Forum

__all__ = ["KEY", "USER_KEY", "DiscourseSite", "Member"]

USER_KEY = "SECRET-user-key"
SCOPES = {"read", "write", "message_bus", "push", "notifications", "session_info", "one_time_password"}
GRACE = 300


@dataclass(eq=False)
class Member:
    """`banned` is Discourse's "suspended". One who `mutes` the bot refuses its messages, and no profile says so."""

    id: int
    name: str
    refuses_messages: bool = False
    trust_level: int = 2
    moderator: bool = False
    banned: bool = False
    silenced: bool = False
    mutes: bool = False
    hides_profile: bool = False
    joined: float = float("-inf")
    first_posted: float | None = None


@dataclass(eq=False)
class Conversation:
    """A topic. `members` is None if it is public, and `groups` has the list of members' names for each group."""

    id: int
    subject: str
    members: list | None
    posts: list = field(default_factory=list, repr=False)
    groups: dict = field(default_factory=dict)
    closed: bool = False
    archived_by: set = field(default_factory=set)

    @property
    def private(self):
        return self.members is not None

    @property
    def written(self):
        """Notices of invitations and the like take a number, and count for nothing else."""
        return [post for post in self.posts if not post.action]

    def in_a_group(self, member):
        return any(member.name in names for names in self.groups.values())

    def admits(self, member):
        return not self.private or (member is not None and (member in self.members or self.in_a_group(member)))


@dataclass(eq=False)
class Post:
    """`id` is the number of a public post, and unique for a private one. `serial` is what the API calls its id."""

    id: int
    serial: int
    number: int
    conversation: Conversation = field(repr=False)
    member: Member
    markup: str
    body: str
    at: float
    edited: bool = False
    version: int = 1
    updated: float | None = None
    last_version: tuple = field(default=(), repr=False)  # its time, editor and markup
    reply_to: int | None = None
    action: dict = field(default_factory=dict)

    @property
    def author(self):
        return self.member.name

    @property
    def iso(self):
        return stamp(self.at)

    @property
    def subject(self):
        return self.conversation.subject

    @property
    def text(self):
        return as_seen(self.body)

    @property
    def to(self):
        """Everyone else who can read it now. A group is there by its own name, followed by its members'."""
        names = [member.name for member in self.conversation.members or ()]
        names += [name for group, members in self.conversation.groups.items() for name in (group, *members)]
        return tuple(name for name in dict.fromkeys(names) if name != self.author)


class DiscourseSite(Forum):
    """Discourse's default settings. A test may change `limits`, `scopes`, `closes_at` and `groups` (name: names).

    Only the API is held to the limits and the rules for a text: what a test has a person write always gets through.
    `mentioned` errs on the side of naming: it has a member even if they could not open the message.
    `fetched` has the addresses in the bot's posts that the forum would visit for a preview.
    """

    def __init__(self, clock, per_page=20):
        self.members, self.groups, self.conversations, self.lock = {}, {}, {}, RLock()
        self.sent, self.mentioned, self.fetched, self.queue = [], [], [], []
        self.robots, self.needs_approval, self.closes_at = None, False, 500
        self.limits, self.scopes = dict(LIMITS), set(SCOPES)
        self.admin_key, self.user_keys, self._clients = KEY, {USER_KEY: {"read", "write"}}, {}
        self._serials, self._approvals = count(1_000_001), count(1)
        self.system, self.bot = Member(-1, "system", trust_level=4, moderator=True), self.join("mailbot")
        self.topic = Conversation(7, "The game", None)
        super().__init__(clock, "Discourse", per_page)
        self.discourse = Api(self)

    @property
    def posts(self):
        return self.topic.posts

    @posts.setter
    def posts(self, posts):
        self.topic.posts = posts

    @property
    def closed(self):
        return self.topic.closed

    @closed.setter
    def closed(self, closed):
        self.topic.closed = closed

    @property
    def own_posts(self):
        return [post.markup for post in self.topic.written if post.member is self.bot]

    def answer(self, request):
        with self.lock:
            url = urlsplit(request.path)
            return self.discourse.answer(request, url.path, dict(parse_qsl(url.query)))

    def join(self, name, **traits):
        if name not in self.members:
            self.members[name] = Member(max((own.id for own in self.members.values()), default=100) + 1, name)
        vars(self.members[name]).update(traits)
        return self.members[name]

    def named(self, name):
        return next((own for own in [*self.members.values(), self.system] if own.name.lower() == name.lower()), None)

    def rename(self, old, new):
        assert self.named(new) in (None, self.members[old]), f"{new} is taken"
        self.members[new] = self.members.pop(old)
        self.members[new].name = new
        for names in self.groups.values():
            names[:] = [new if name == old else name for name in names]

    def post(self, author, markup, at=None):
        return self.add(self.topic, self._member(author), markup, at)

    def write(self, sender, markup, subject="Winter", replying_to=None, at=None):
        member = self._member(sender)
        if replying_to is None:
            return self.add(self.begin(subject, [member, self.bot]), member, markup, at)
        conversation = replying_to.conversation
        assert conversation.admits(member), f"{sender} is not in that conversation"
        assert member.moderator or not conversation.closed, "that conversation is closed"
        return self.add(conversation, member, markup, at, reply_to=replying_to.number)

    def edit(self, message, markup, by=None):
        """No edit moves a conversation up the list, and a small one soon after changes only the text and its time."""
        editor, now = self._member(by) if by else message.member, self.clock()
        if markup == message.markup:
            return
        if self.makes_a_version(message, markup, editor):
            message.edited, message.version, message.last_version = True, message.version + 1, (now, editor, markup)
        message.markup, message.body, message.updated = markup, cook(markup), now
        if editor is self.bot:
            self._notify(message)

    def makes_a_version(self, post, markup, editor):
        at, last_editor, before = post.last_version
        if editor is not last_editor or self.clock() - at > GRACE:
            return True
        same = sum(block.size for block in SequenceMatcher(None, before, markup).get_matching_blocks())
        return len(before) + len(markup) - 2 * same > (400 if editor.moderator or editor.trust_level > 1 else 100)

    def invite(self, message, name):
        if (member := self._member(name)) not in message.conversation.members:
            self._notice(message.conversation, self._player_in(message.conversation), "invited_user", name)
            message.conversation.members.append(member)

    def invite_group(self, message, name):
        self._notice(message.conversation, self._player_in(message.conversation), "invited_group", name)
        message.conversation.groups[name] = self.groups.setdefault(name, [])

    def leave(self, message, name):
        message.conversation.members.remove(self.members[name])
        self._notice(message.conversation, self.members[name], "user_left", name)

    def archive(self, message):
        """As if someone logged in as the bot had tidied its inbox."""
        message.conversation.archived_by.add(self.bot)

    def revoke_keys(self):
        self.admin_key, self.user_keys = None, {}

    def approve(self, url):
        """The first key that is granted is USER_KEY, unless that was revoked. A client's new key ends its old one."""
        address = urlsplit(url)
        query = dict(parse_qsl(address.query))
        assert url.partition("?")[0] == f"{self.root}/user-api-key/new", url
        assert query.keys() >= {"application_name", "client_id", "scopes", "public_key", "nonce"}, query
        assert "auth_redirect" not in query, "the forum allows no such address"
        scopes = set(query["scopes"].split(","))
        assert scopes <= self.scopes, "the forum does not allow these scopes"
        number = next(self._approvals)
        key = USER_KEY if number == 1 and USER_KEY in self.user_keys else f"{USER_KEY}-{number}"
        self.user_keys.pop(self._clients.get(query["client_id"]), None)
        self._clients[query["client_id"]], self.user_keys[key] = key, scopes
        payload = json.dumps({"key": key, "nonce": query["nonce"], "push": False, "api": 4}, separators=(",", ":"))
        oaep = padding.OAEP(padding.MGF1(SHA1()), SHA1(), None)
        scheme = oaep if query.get("padding") == "oaep" else padding.PKCS1v15()
        sealed = load_pem_public_key(query["public_key"].encode()).encrypt(payload.encode(), scheme)
        return fill(b64encode(sealed).decode(), 60) + "\n"

    def begin(self, subject, members):
        conversation = Conversation(100 + len(self.conversations), subject, list(dict.fromkeys(members)))
        self.conversations[conversation.id] = conversation
        return conversation

    def add(self, conversation, member, markup, at=None, **more):
        with self.lock:
            at = self.clock() if at is None else at
            if conversation.private:
                serial = next(self._serials)
                ids = serial, serial, conversation.posts[-1].number + 1 if conversation.posts else 1
            else:
                self.count += 1
                ids = self.count, 900 + self.count, self.count
            post = Post(*ids, conversation, member, markup, cook(markup), at, last_version=(at, member, markup), **more)
            conversation.posts.append(post)
            if not post.action:
                self._after(post, conversation, member)
            return post

    def _after(self, post, conversation, member):
        conversation.archived_by.clear()
        if member.first_posted is None:
            member.first_posted = post.at
        if member is self.bot:
            self.sent += [post] * conversation.private
            self._notify(post)
        if conversation.private and not conversation.closed and len(conversation.written) >= self.closes_at:
            conversation.closed = True
            self.add(conversation, self.system, "Closed at its limit.", action={"action_code": "autoclosed.enabled"})

    def _notify(self, post):
        """Discourse looks for quotes in the raw text, so one inside code notifies too."""
        quoted = {name.strip().lower() for name in re.findall(r'\[quote="([^,]+),.+"\]', post.markup)}
        names = mentions(post.body) | quoted
        self.mentioned += [own for own in [*self.members, *self.groups, "here"] if own.lower() in names - {"mailbot"}]
        self.fetched += map(unescape, re.findall(r'<a href="([^"]*)" class="onebox">', post.body))

    def _member(self, name):
        return self.system if name == "system" else self.join(name)

    def _player_in(self, conversation):
        return next((own for own in conversation.members if own is not self.bot), self.system)

    def _notice(self, conversation, member, code, who):
        self.add(conversation, member, "", action={"action_code": code, "action_code_who": who})
