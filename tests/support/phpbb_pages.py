"""What each page of a phpBB 3.3 board does with a request."""

import re
import secrets
from datetime import datetime
from hashlib import sha1
from html import escape
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

from tests.support import phpbb_markup as html
from tests.support.phpbb_markup import field, form, hidden, link, select

INBOX, SENTBOX, OUTBOX, ON_ITS_WAY, HELD = 0, -1, -2, -3, -4
FOLDERS = {"inbox": INBOX, "sentbox": SENTBOX, "outbox": OUTBOX}
DATES = dict(zip("DMFdjmYHgisa", "%a %b %B %d %-d %m %Y %H %-I %M %S %P".split(), strict=True))
INVALID = "That form is not valid."


class Pages:
    """The half of a `Visit` that follows once it is known who asks."""

    def route(self, mode):
        if (self.script, mode) == ("ucp.php", "login"):
            return self.redirect("index.php") if self.me else self.login()
        if self.board.disabled and not (self.me and self.me.moderator):
            return self.tell("The board is closed for now.")
        match self.script, self.given.get("i", "").removeprefix("ucp_"):
            case "index.php", _:
                quick = f'<form method="post" action="./ucp.php?mode=login" class="headerspace">{self.login_fields()}'
                clock = f'<p class="responsive-center time">It is now <when {self.now}></p>'
                return self.page(clock + ("" if self.me else quick + "</form>"))
            case "viewtopic.php", _:
                return self.topic()
            case _ if not self.me:
                return self.login()
            case "memberlist.php", _:
                return self.profile()
            case "posting.php", _:
                return self.posting(mode)
            case "mcp.php", _:
                return self.lock()
            case _ if mode == "logout" and self.given.get("sid") == self.session.id:
                del self.board.sessions[self.session.id]
                self.board.keys.pop((self.jar.get("u"), self.jar.get("k")), None)
                self.begin(None)
                return self.redirect("index.php")
            case _, "pm":
                return self.compose() if mode == "compose" else self.folders()
            case _, "prefs":
                return self.preferences()
        return self.page('<h2 class="ucp-title">Your account</h2>')

    def number(self, name, default=0):
        return int(value) if re.fullmatch(r"-?\d+", value := self.given.get(name, "")) else default

    def say(self, text):
        return text if ((self.me and self.me.lang) or self.board.languages[0]) == "en" else text[::-1]

    def when(self, match):
        pattern, zone = (self.me.dateformat, self.me.tz) if self.me else ("D M d, Y g:i a", "UTC")
        at, parts = datetime.fromtimestamp(int(match[1]), ZoneInfo(zone)), DATES | {"U": match[1], "|": ""}
        return escape("".join(at.strftime(parts.get(letter, letter)) for letter in pattern))

    def page(self, body, status=200, head=""):
        text = html.page(self.script.removesuffix(".php"), body, self.me, self.session.id, head)
        if not self.jar:  # without cookies, the session goes by the address
            text = re.sub(r'(="\./\w+\.php\?(?:(?!sid=)[^"#])*)(?=["#])', rf"\1&amp;sid={self.session.id}", text)
        return status, re.sub(r"<when (\d+)>", self.when, text), {}

    def tell(self, text, status=200, then=None, after=3):
        head = f'<meta http-equiv="refresh" content="{after}; url={self.board.root}/{escape(then)}" />' if then else ""
        words = f"<p>{self.say(text)}<br /><br />{link(then, 'Go on') if then else ''}</p>"
        box = f'<div class="panel" id="message"><div class="inner"><h2 class="message-title">Note</h2>{words}</div>'
        return self.page(box + "</div>", status, head)

    def redirect(self, to):
        return 302, "", {"Location": f"{self.board.root}/{to.removeprefix('./')}"}

    def token(self, name, at):
        return sha1(f"{at}{self.me.salt if self.me else self.session.id}{name}".encode()).hexdigest()

    def stamp(self, name):
        return hidden({"creation_time": self.now, "form_token": self.token(name, self.now)})

    def is_valid(self, name):
        at = self.number("creation_time")
        return at != self.now and self.now - at <= 7200 and self.sent.get("form_token") == self.token(name, at)

    def is_confirmed(self):
        wanted = {"confirm": self.say("Yes"), "confirm_uid": str(self.me.id), "sess": self.session.id}
        is_right = wanted.items() <= self.sent.items() and self.given.get("confirm_key") == self.me.confirm_key
        if is_right := is_right and "cancel" not in self.sent:
            self.me.confirm_key = ""
        return is_right

    def ask(self, fields):
        """Nothing, if the request is itself an answer that failed."""
        if "confirm_key" in self.given or "cancel" in self.sent:
            return None
        self.me.confirm_key = secrets.token_hex(5).upper()
        action = f"{self.script}?{urlencode(self.query | {'confirm_key': self.me.confirm_key})}"
        fields = hidden(fields | {"confirm_uid": self.me.id, "sess": self.session.id, "sid": self.session.id})
        buttons = field("submit", "confirm", self.say("Yes")) + field("submit", "cancel", self.say("No"))
        return self.page(form("confirm", action, f"<p>{self.say('Are you sure?')}</p>", fields, buttons))

    def preferences(self):
        me, here, error = self.me, "ucp.php?i=ucp_prefs&mode=personal", ""
        zones, languages = ["UTC", "Europe/Paris", "America/New_York", "Asia/Kolkata"], self.board.languages
        if "submit" in self.sent:
            new = {name: self.sent.get(name, getattr(me, name)) for name in ("dateformat", "tz", "lang")}
            is_right = new["dateformat"] and new["tz"] in [*zones, me.tz] and new["lang"] in [*languages, ""]
            if is_right and self.is_valid("prefs"):
                vars(me).update(new, refuses_messages=not self.number("allowpm", not me.refuses_messages))
                return self.tell("Your preferences are saved.", then=here)
            error = f'<p class="error">{self.say(INVALID)}</p>'
        chosen = {"viewemail": 1, "massemail": 1, "allowpm": int(not me.refuses_messages), "hideonline": 0}
        parts = [field("radio", name, value, value == chosen[name]) for name in chosen for value in (1, 0)]
        parts += [select("lang", languages, me.lang or languages[0])] * (len(languages) > 1)
        parts += [select("tz", zones, me.tz), field("text", "dateformat", me.dateformat), self.stamp("prefs")]
        return self.page(form("ucp", here, error, *parts, field("submit", "submit", "Submit")))

    def profile(self):
        if not (member := self.board.named(self.given.get("un", "")) or self.board.numbered(self.given.get("u"))):
            return self.tell("There is no such member.", 404)
        write = link(f"ucp.php?i=pm&mode=compose&u={member.id}", "Write") * self.reaches(member)
        name = f"<dt>Name:</dt><dd><span>{escape(member.name)}</span></dd>"
        rest = f"<dd>{write}</dd><dd>{link(f'search.php?author_id={member.id}&sr=posts', 'Posts')}</dd>"
        lists = f'<dl class="left-box details profile-details">{name}</dl><dl class="details">{rest}</dl>'
        title = f'<h2 class="memberlist-title">Profile - {escape(member.name)}</h2>'
        return self.page(title + form("viewprofile", "memberlist.php?mode=group", lists))

    def reaches(self, member):
        return bool(member) and not member.banned and (self.me.moderator or not member.refuses_messages)

    def start(self, size, total):
        return max(0, min(self.number("start"), (total - 1) // size * size if self.number("start") >= total else total))

    def sees(self, post):
        is_own = post.member is self.me and not post.deleted
        return (post.approved and not post.deleted) or is_own or (self.me and self.me.moderator)

    def may_lock(self):
        is_own = self.me and self.me.locks_own_topics and self.board.posts[0].member is self.me
        return self.me and (self.me.moderator or (is_own and not self.board.closed))

    def topic(self):
        board, size = self.board, self.board.per_page
        ids = [post.id for post in board.posts if self.sees(post)]
        if self.number("p") not in ids and self.number("t") != 7:
            return self.tell("The topic does not exist.", 404)
        start = ids.index(self.number("p")) // size * size if self.number("p") in ids else self.start(size, len(ids))
        posts = "".join(html.post(post, self.me) for post in board.posts if post.id in ids[start : start + size])
        icon = f'<span>Reply</span> <i class="icon fa-{"lock" if board.closed else "reply"} fa-fw"></i>'
        bar = link("posting.php?mode=reply&t=7", icon, 'class="button"')
        bar += html.pagination("viewtopic.php?t=7", start, size, len(ids))
        action = "unlock" if board.closed else "lock"
        href = f"mcp.php?f=2&t=7&start={start}&quickmod=1&redirect=.%2Fviewtopic.php%3Ft%3D7&action={action}"
        tools = f'<div class="quickmod" id="quickmod">{link(f"{href}&sid={self.session.id}", action.title())}</div>'
        top = f'<h2 class="topic-title">{link("viewtopic.php?t=7", "The game")}</h2><div class="action-bar bar-top">'
        bottom = f'<div class="action-bar bar-bottom">{bar}{tools * bool(self.may_lock())}</div>'
        head = f'<link rel="canonical" href="{board.root}/viewtopic.php?t=7{f"&amp;start={start}" * bool(start)}">'
        return self.page(f"{top}{bar}</div>{posts}{bottom}", head=head)

    def lock(self):
        action, back = self.given.get("action"), "viewtopic.php?t=7"
        if not self.may_lock() or action not in ("lock", "unlock") or self.number("t") != 7:
            return self.tell("You may not do that.", 403)
        if self.is_confirmed():
            self.board.closed = action == "lock"
            return self.tell(f"The topic is {action}ed.", then=back, after=2)
        return self.ask({"topic_id_list[0]": 7, "action": action, "redirect": f"./{back}"}) or self.redirect(back)

    def draft(self, name, is_new):
        """The subject and text as they are kept, how to render them, and what is wrong with them."""
        subject, markup = (self.sent.get(key, "").replace("\r\n", "\n").strip() for key in ("subject", "message"))
        options = {"bbcode": "disable_bbcode", "smilies": "disable_smilies", "links": "disable_magic_url"}
        options = {option: switch not in self.sent for option, switch in options.items()}
        sizes = re.findall(r"(?i)\[size=([^\]]+)\]", re.sub(r"(?is)\[code\].*?\[/code\]", "", markup))
        is_big = any(int(size) > 200 if size.isdecimal() else size > "200" for size in sizes)
        is_soon = self.now - self.me.wrote_at < self.board.flood and not self.me.ignores_flood
        wrong = {
            INVALID: not self.is_valid(name),
            "The text is too short.": not markup,
            "The text is too long.": len(escape(markup, quote=False).replace('"', "&quot;")) > 60_000,
            "The letters are too big.": is_big and options["bbcode"],
            "You wrote too short a while ago.": is_soon and is_new and "preview" not in self.sent,
        }
        return subject[:120], markup, options, [text for text in wrong if wrong[text]]

    def editor(self, errors, subject, markup):
        error = "<br />".join(map(self.say, errors))
        return html.editor(error, self.sent.get("subject", subject), self.sent.get("message", markup))

    def posting(self, mode):
        board, me, errors = self.board, self.me, []
        old = next((post for post in board.posts if post.id == self.number("p")), None) if mode == "edit" else None
        if not old and (mode, self.number("t")) != ("reply", 7):
            return self.tell("There is no such post or topic.", 200 if mode == "edit" else 404)
        if not me.moderator and (board.closed or (old and old.member is not me)):
            return self.tell("The topic is locked." if board.closed else "You may not edit that.")
        is_crossed = not old and self.number("topic_cur_post_id") not in (0, board.last_post.id)
        if "post" in self.sent or "preview" in self.sent:
            subject, markup, options, errors = self.draft("posting", is_new=not old and not is_crossed)
            if not (errors or is_crossed or "preview" in self.sent):
                if board.used_forms.get(self.sent["form_token"], 0) <= self.now:
                    return self.publish(old, subject, markup, options)
                errors = [INVALID]
        fields = {"show_panel": "options-panel"} | ({} if old else {"topic_cur_post_id": board.last_post.id})
        box = field("checkbox", "lock_topic", checked=board.closed) * bool(self.may_lock())
        editor = self.editor(errors, *((old.subject, old.markup) if old else ("Re: The game", "")))
        action = f"posting.php?mode=edit&p={old.id}" if old else "posting.php?mode=reply&t=7"
        earlier = "" if old else html.review([*filter(self.sees, board.posts)][: -board.per_page - 1 : -1])
        return self.page(form("postform", action, editor, box, hidden(fields), self.stamp("posting"), earlier))

    def publish(self, post, subject, markup, options):
        board, me = self.board, self.me
        board.used_forms[self.sent["form_token"]] = self.now + board.flood
        if self.may_lock():  # so a moderator who leaves the box out unlocks the topic
            board.closed = "lock_topic" in self.sent
        if post:
            board.edit(post, markup, **options)
        else:
            post, me.wrote_at = board.post(me.name, markup, **options), self.now
        post.subject, post.signed = subject, "attach_sig" in self.sent
        if me.is_new or (board.needs_approval and not me.moderator):
            post.approved = False
            return self.tell("A moderator has to approve it first.", then="viewtopic.php?t=7", after=10)
        return self.redirect(f"viewtopic.php?p={post.id}#p{post.id}")

    def copy(self, *folders):
        return next((own for own in self.board.folder(self.me, *folders) if own.message.id == self.number("p")), None)

    def compose(self):
        board, me, action, old = self.board, self.me, self.given.get("action", "post"), None
        if me.is_new and action != "delete":
            return self.page(form("viewfolder", "", f"<p><strong>{self.say('You may not send yet.')}</strong></p>"))
        if action != "post":
            if not (copy := self.copy(*[OUTBOX] if action == "edit" else FOLDERS.values())):
                return self.tell("There is no such message, or it has been collected.")
            old = copy.message
        if action == "delete":
            fields = {"p": old.id, "f": copy.folder, "action": "delete"}
            return self.delete([copy], copy.folder, fields) or self.redirect(f"ucp.php?i=pm&mode=view&p={old.id}")
        to, errors = self.recipients(action, old)
        is_adding = "add_to" in self.sent or self.sent.get("username_list")
        if ("post" in self.sent or "preview" in self.sent) and not is_adding:
            subject, markup, options, wrong = self.draft("compose", is_new=action != "edit")
            errors += wrong + ["A subject and a recipient are needed."] * ("post" in self.sent and not (subject and to))
            if not errors and "preview" not in self.sent:
                if action == "edit":
                    board.edit(message := old, markup, **options)
                else:
                    message, me.wrote_at = board.send(me, to, subject, markup, old, **options), self.now
                message.subject, message.signed = subject, "attach_sig" in self.sent
                return self.tell("The message is sent.", then=f"ucp.php?i=pm&mode=view&p={message.id}")
        subject = "" if not old else old.subject if action == "edit" else board.subject_after(old)
        markup = old.markup if action == "edit" else board.quoted(old) if action == "quote" else ""
        names = '<textarea id="username_list" name="username_list"></textarea>' + field("submit", "add_to", "Add")
        names += f'<ul class="recipients">{"".join(f"<li>{html.who(member)}</li>" for member in to)}</ul>'
        fields = hidden({f"address_list[u][{member.id}]": "to" for member in to} | {"status_switch": 0})
        here = f"ucp.php?i=pm&mode=compose&action={action}&sid={self.session.id}" + (f"&p={old.id}" if old else "")
        editor = self.editor(errors, subject, markup)
        return self.page(form("postform", here, names, editor, fields, self.stamp("compose")))

    def recipients(self, action, old):
        ids = re.findall(r"address_list\[u\]\[(\d+)\]", " ".join(self.sent))
        to = [self.board.numbered(id) for id in ids + [self.given.get("u")] * ("u" in self.given and not old)]
        if old and not self.sent:
            to = old.recipients if action == "edit" else [old.member]
        names = self.sent.get("username_list", "").splitlines()
        found = [member for member in map(self.board.named, names) if member]
        to = list(dict.fromkeys(to + found))
        reached = [member for member in to if self.reaches(member)]
        wrong = {
            "Nobody has that name.": names and not found,
            "Some of them take no messages.": reached != to,
            "That is too many recipients.": len(reached) > 5,
        }
        return reached[:5], [text for text in wrong if wrong[text]]

    def delete(self, copies, folder, fields):
        if not self.is_confirmed():
            return self.ask(fields)
        for copy in copies:
            self.board.delete(copy)
        return self.tell("Deleted.", then=f"ucp.php?i=pm&folder={folder}")

    def folders(self):
        board, me = self.board, self.me
        marked = [value for name, value in self.request.fields if name.startswith("marked_msg_id[")]
        if marked and "submit_mark" in self.sent and self.sent.get("mark_option") == "delete_marked":
            folder = self.number("cur_folder_id", ON_ITS_WAY)
            copies = [copy for copy in board.folder(me, folder) if str(copy.message.id) in marked]
            fields = {"cur_folder_id": folder, "mark_option": "delete_marked", "submit_mark": 1}
            fields |= {f"marked_msg_id[{place}]": id for place, id in enumerate(marked)}
            if answer := self.delete(copies, folder, fields):
                return answer
        board.collect(me.name, release=bool(self.number("release")))
        folder = FOLDERS.get(self.given.get("folder"), self.number("folder") or self.number("f", None))
        return self.view(folder) if self.number("p") else self.listing(folder or INBOX)

    def view(self, folder):
        copy = self.copy(*(own for own in FOLDERS.values() if folder in (own, None)))
        if copy:
            copy.unread = False
        if not copy or copy.message.withdrawn:
            return self.tell("There is no such message.", 403 if copy else 200)
        kept = {own.message for own in self.board.folder(self.me, *FOLDERS.values())}
        history = sorted((own for own in kept if own.first == copy.message.first), key=lambda own: (-own.at, own.id))
        fields = hidden({"marked_msg_id[]": copy.message.id, "cur_folder_id": copy.folder, "p": copy.message.id})
        action = "ucp.php?i=ucp_pm&mode=view&action=view_message"
        shown = form("viewfolder", action, html.message(copy), fields, self.stamp("view"))
        return self.page(shown + html.review(history) * (len(history) > 1))

    def held(self):
        release = link("ucp.php?i=ucp_pm&mode=view&folder=0&release=1", self.say("Release them"))
        count = len(self.board.folder(self.me, HELD))
        return f'<div class="notice"><p>{self.say(f"{count} on hold.")}<br />{release}</p></div>' * bool(count)

    def listing(self, folder):
        copies = sorted(self.board.folder(self.me, folder), key=lambda copy: -int(copy.message.at))
        here, start = f"ucp.php?i=pm&mode=view&action=view_folder&f={folder}", self.start(25, len(copies))
        rows = f'<ul class="topiclist cplist pmlist">{"".join(map(html.row, copies[start : start + 25]))}</ul>'
        rows += select("mark_option", ["mark_important", "delete_marked"]) + field("submit", "submit_mark", "Go")
        rows += hidden({"cur_folder_id": folder}) + html.pagination(here, start, 25, len(copies))
        shown = rows if copies else f"<p><strong>{self.say('Nothing here.')}</strong></p>"
        return self.page(form("viewfolder", here, self.held(), shown, self.stamp("view")))
