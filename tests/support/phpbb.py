"""A phpBB 3.3 board on loopback, with its default settings: members, private messages, and one topic to post in."""

import re
import secrets
import threading
from dataclasses import dataclass, field
from datetime import UTC, datetime
from urllib.parse import parse_qsl, urlsplit

from tests.support import phpbb_markup as html
from tests.support.forum import Forum
from tests.support.phpbb_markup import plain, render
from tests.support.phpbb_pages import HELD, INBOX, INVALID, ON_ITS_WAY, OUTBOX, SENTBOX, Pages

PASSWORD = "correct horse & battery"
PREFIX = "phpbb3_x7k2q"


@dataclass(eq=False)
class Member:
    id: int
    name: str
    refuses_messages: bool = False
    is_new: bool = False
    moderator: bool = False
    banned: bool = False
    ignores_flood: bool = False
    locks_own_topics: bool = False
    password: str = PASSWORD
    signature: str = ""
    dateformat: str = "D M d, Y g:i a"
    tz: str = "UTC"
    lang: str = ""
    wrote_at: int = 0
    failed_logins: int = 0
    salt: str = ""
    confirm_key: str = ""


@dataclass(eq=False)
class Text:
    id: int
    member: Member
    subject: str
    markup: str
    body: str
    at: float
    signed: bool = True
    edited: bool = False
    edited_at: float = 0
    edits: int = 0

    @property
    def author(self):
        return self.member.name

    @property
    def text(self):
        return plain(self.body)


@dataclass(eq=False)
class Post(Text):
    approved: bool = True
    deleted: bool = False

    @property
    def iso(self):
        return datetime.fromtimestamp(int(self.at), UTC).isoformat()


@dataclass(eq=False)
class Message(Text):
    recipients: list = field(default_factory=list)
    first: int = 0  # the id of the message that began its history
    withdrawn: bool = False

    @property
    def to(self):
        return tuple(member.name for member in self.recipients)


@dataclass(eq=False)
class Copy:
    message: Message
    owner: Member
    folder: int
    unread: bool = False


@dataclass
class Session:
    id: str
    member: Member | None
    browser: str
    seen: int


class Phpbb(Forum):
    """The first of `languages` is the board's own. In any but "en", what the board says is written backwards."""

    def __init__(self, clock, per_page=10):
        self.members, self.messages, self.copies, self.sessions, self.keys, self.used_forms = {}, [], [], {}, {}, {}
        self.flood, self.box_size, self.robots, self.languages = 15, 50, None, ["en"]
        self.needs_approval = self.disabled = False
        self.wrong_passwords, self.root, self._lock = 0, "", threading.RLock()
        self.bot = self.join("mailbot")
        super().__init__(clock, "phpBB", per_page)
        self.posts[0].markup = "[b]Vote: Rudi[/b] is how you vote."
        self.posts[0].body = render(self.posts[0].markup)

    def answer(self, request):
        with self._lock:
            return Visit(self, request).answer()

    def join(self, name, **traits):
        member = self.members.setdefault(name, Member(58 + len(self.members), name))
        for trait, value in traits.items():
            setattr(member, trait, value)
        return member

    def rename(self, old, new):
        self.members[new] = self.members.pop(old)
        self.members[new].name = new

    def named(self, name):
        return next((own for own in self.members.values() if own.name.casefold() == name.strip().casefold()), None)

    def numbered(self, id):
        return next((member for member in self.members.values() if str(member.id) == id), None)

    def post(self, author, markup, at=None, subject="Re: The game", **options):
        self.count += 1
        body, at = render(markup, root=self.root, **options), self.clock() if at is None else at
        self.posts.append(post := Post(self.count, self.join(author), subject, markup, body, at))
        return post

    @property
    def own_posts(self):
        return [post.markup for post in self.posts if post.member is self.bot]

    @property
    def sent(self):
        return [message for message in self.messages if message.member is self.bot]

    def write(self, sender, markup, subject="Winter", replying_to=None, at=None):
        """A message to the bot."""
        if replying_to:
            subject, markup = self.subject_after(replying_to), self.quoted(replying_to) + markup
        return self.send(self.join(sender), [self.bot], subject, markup, replying_to, at)

    def subject_after(self, message):
        return message.subject if message.subject.startswith("Re:") else f"Re: {message.subject}"

    def quoted(self, message):
        name = f'"{message.author}"' if set(message.author) & set(" '[]") else message.author
        tag = f"[quote={name} msg_id={message.id} time={int(message.at)} user_id={message.member.id}]"
        gap = "\n" * (len(f"{tag}{message.markup}[/quote]") > 80 or "\n" in message.markup)
        return f"{tag}{gap}{message.markup}{gap}[/quote]\n\n"

    def send(self, member, recipients, subject, markup, replying_to=None, at=None, **options):
        with self._lock:
            id, at = len(self.messages) + 1, self.clock() if at is None else at
            message = Message(id, member, subject, markup, render(markup, root=self.root, **options), at)
            message.recipients, message.first = recipients, replying_to.first if replying_to else id
            self.messages.append(message)
            self.copies += [Copy(message, recipient, ON_ITS_WAY, unread=True) for recipient in recipients]
            self.copies.append(Copy(message, member, OUTBOX))
            return message

    def edit(self, text, markup, **options):
        """Of a post, or of a message that nobody has collected. The last post, and a moderator's, get no mark."""
        if isinstance(text, Message):
            assert self._waiting(text), "a message cannot be edited once it is collected"
        text.markup, text.body = markup, render(markup, root=self.root, **options)
        if isinstance(text, Message) or not (text is self.last_post or text.member.moderator):
            text.edited, text.edited_at, text.edits = True, self.clock(), text.edits + 1

    def withdraw(self, message):
        """The sender deletes it from the Outbox, which leaves each recipient a row with nothing behind it."""
        assert self._waiting(message), "a message cannot be taken back once it is collected"
        self.delete(self._waiting(message)[0])

    def _waiting(self, message):
        return [copy for copy in self.folder(message.member, OUTBOX) if copy.message is message]

    def delete(self, copy):
        self.copies.remove(copy)
        copy.message.withdrawn |= copy.folder == OUTBOX

    @property
    def last_post(self):
        return next(post for post in reversed(self.posts) if post.approved and not post.deleted)

    def folder(self, member, *folders):
        return [copy for copy in self.copies if copy.owner is member and copy.folder in folders]

    def _fit(self, member, arrivals):
        """All of them or none, and an empty inbox takes any number."""
        kept = len(self.folder(member, INBOX))
        return not kept or kept + len(arrivals) <= self.box_size

    def collect(self, name, release=False):
        """The member opens a folder. What arrives leaves its sender's Outbox, even if it is put on hold."""
        member = self.join(name)
        arrivals = self.folder(member, ON_ITS_WAY, *[HELD] * release)
        folder = INBOX if self._fit(member, arrivals) else HELD
        for copy in arrivals:
            copy.folder = folder
            for original in self._waiting(copy.message):
                original.folder = SENTBOX
        for copy in sorted(self.folder(member, SENTBOX), key=lambda copy: copy.message.at)[: -self.box_size]:
            self.delete(copy)

    def fill_inbox(self, name):
        member = self.join(name)
        while len(self.folder(member, INBOX)) < self.box_size:
            self.send(self.join("An old friend"), [member], "Long ago", "How are you?", at=self.clock() - 86_400)
            theirs, original = self.copies[-2:]
            theirs.folder, theirs.unread, original.folder = INBOX, False, SENTBOX

    def inbox_of(self, name):
        """The messages that the member would find if they looked now, oldest first. It collects nothing."""
        member = self.join(name)
        fit = self._fit(member, self.folder(member, ON_ITS_WAY))
        return [copy.message for copy in self.folder(member, INBOX, *[ON_ITS_WAY] * fit)]

    def held_for(self, name):
        return [copy.message for copy in self.folder(self.join(name), HELD)]

    def lapse_sessions(self, keys_too=False):
        """As after an idle hour. A key from "remember me" still logs its holder in, unless `keys_too`."""
        self.sessions.clear()
        if keys_too:
            self.keys.clear()

    def resume(self, sid, browser):
        now = int(self.clock())
        self.sessions = {id: session for id, session in self.sessions.items() if now - session.seen <= 3600}
        if (session := self.sessions.get(sid)) and session.browser == browser:
            session.seen = now
            return session
        return None

    def begin(self, member, browser):
        """A member's only session gets a new salt, which ends the forms of earlier ones."""
        if member and not any(session.member is member for session in self.sessions.values()):
            member.salt = secrets.token_hex(8)
        session = Session(secrets.token_hex(16), member, browser, int(self.clock()))
        self.sessions[session.id] = session
        return session


class Visit(Pages):
    """One request: its cookies, its session, and logging in."""

    def __init__(self, board, request):
        self.board, self.request, self.now = board, request, int(board.clock())
        self.url = urlsplit(request.path)
        self.query, self.sent = dict(parse_qsl(self.url.query)), dict(request.fields)
        self.given, self.script = self.query | self.sent, self.url.path.lstrip("/") or "index.php"
        self.jar = dict(re.findall(rf"{PREFIX}_(\w+)=([^;]*)", request.headers["Cookie"] or ""))
        self.browser, self.cookies, self.me = request.headers["User-Agent"], [], None

    def answer(self):
        board, mode = self.board, self.given.get("mode")
        if self.script == "robots.txt" and board.robots is not None:
            return 200, board.robots, {"Content-Type": "text/plain"}
        if self.script.removesuffix(".php") not in "index viewtopic posting ucp mcp memberlist".split():
            return 404, "Not found"
        self.session = board.resume((self.jar or self.query).get("sid"), self.browser)
        if not self.session:
            member = board.keys.pop((self.jar.get("u"), self.jar.get("k")), None)
            self.begin(member, remember=bool(member))
        self.me = self.session.member
        status, text, headers = self.turned_away() or self.route(mode)
        return status, text, headers | {"Set-Cookie": self.cookies}

    def set_cookies(self, **values):
        self.cookies += [f"{PREFIX}_{name}={own}; Max-Age=31536000; path=/; HttpOnly" for name, own in values.items()]

    def begin(self, member, remember=False):
        self.session, self.me = self.board.begin(member, self.browser), member
        if key := secrets.token_hex(8) * remember:
            self.board.keys[str(member.id), key] = member
        self.set_cookies(u=member.id if member else 1, k=key, sid=self.session.id)

    def turned_away(self):
        if not (self.me and self.me.banned):
            return None
        del self.board.sessions[self.session.id]
        self.me = None
        self.set_cookies(u="", k="", sid="")
        return self.tell("You are banned.")

    def login_fields(self):
        boxes = html.field("checkbox", "autologin") + html.field("checkbox", "viewonline")
        rest = self.stamp("login") + html.hidden({"sid": self.session.id, "redirect": "index.php"})
        button = html.field("submit", "login", self.say("Login"))
        return html.field("text", "username", "") + html.field("password", "password") + boxes + rest + button

    def login(self):
        member, error, captcha = self.board.named(self.sent.get("username", "")), "", ""
        if "login" not in self.sent:
            pass
        elif not self.is_valid("login"):
            error = INVALID
        elif not member or not self.sent.get("password"):
            error = "There is no such member, or no password."
        elif member.failed_logins >= 3:
            self.board.wrong_passwords += self.sent["password"].strip() != member.password
            error, captcha = (
                "Too many tries.",
                html.field("text", "confirm_code") + html.hidden({"confirm_id": "c" * 32}),
            )
        elif self.sent["password"].strip() != member.password:
            error = "That password is wrong."
            member.failed_logins += 1
            self.board.wrong_passwords += 1
        else:
            member.failed_logins = 0
            self.begin(member, remember="autologin" in self.sent)
            return self.turned_away() or self.redirect(f"index.php?sid={self.session.id}")
        error = error and f'<div class="error">{self.say(error)}</div>'
        return self.page(html.form("login", "ucp.php?mode=login", error, captcha, self.login_fields()))
