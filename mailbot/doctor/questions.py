"""Ask for what the flags of `mailbot init` left out."""

import os
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from mailbot.doctor.first_files import NewForum, NewGame, NewMailbox, Pace
from mailbot.doctor.first_look import Opening, engine_at, engine_by_address, opening_of
from mailbot.errors import Problem
from mailbot.files.config import ForumLogin, Server, forum_root, imap_url, may_hold_secrets, smtp_url
from mailbot.files.roster import Roster, read_roster, read_roster_file
from mailbot.files.setups import load_setup, locate
from mailbot.files.text import read_bytes
from mailbot.model import values, zones
from mailbot.model.contacts import FORUM, MAIL, Contact, read_contact
from mailbot.model.providers import PROVIDERS, provider_of_address, provider_of_server
from mailbot.model.words import find, suggest
from mailbot.render.filters import length_of_time
from mailbot.render.templates import render

MAILBOX_FLAGS = ("address", "provider", "imap", "smtp", "client_id")


def _provider(text: str) -> str:
    if found := find(text, [*PROVIDERS, "other"]):
        return found
    raise ValueError(f'"{text}" is not a known provider. {suggest(text, [*PROVIDERS, "other"])}')


def _setup(text: str) -> str:
    load_setup(locate(text))
    return text


def _yes_or_no(text: str) -> str:
    if text.lower() not in ("y", "yes", "n", "no"):
        raise ValueError("Please answer yes or no.")
    return "yes" if text.lower().startswith("y") else "no"


def _length(text: str) -> str:
    return length_of_time(values.seconds(text))


def with_scheme(text: str, protocol: str) -> str:
    starttls = text.endswith((":143", ":587", ":25"))
    return text if "://" in text else f"{protocol}{'' if starttls else 's'}://{text}"


def _is_a_link(text: str) -> bool:
    return "://" in text or ("/" in text and "@" not in text)


def _address_or_link(text: str) -> str:
    if _is_a_link(text):
        forum_root(text)
        return values.topic_address(text)
    return values.address(text)


def _user(text: str) -> str:
    return values.name(re.sub(r"(?i)^(?:forum: ?)?@?", "", text))


def _host(text: str, bot: str, forum: ForumLogin | None) -> str:
    if forum and ("@" not in text[1:] or text.lower().startswith("forum:")):
        contact = Contact(FORUM, _user(text))
    else:
        contact = read_contact(text, [MAIL] if bot else [FORUM])
    if str(contact) == bot:
        raise ValueError(f"{bot} is the bot's own address. Give one at which you read mail yourself.")
    if forum and contact.id.casefold() == forum.user.casefold():
        raise ValueError(f"{forum.user} is the bot's own account. Give the one that you use yourself.")
    return str(contact)


def _thread(text: str, bot: str) -> str:
    venue = values.venue_at(text) if text else values.Venue()
    if venue.list and not bot:
        raise ValueError("a mailing list needs a mailbox, and the bot has none. Give a topic's address.")
    return venue.address


@dataclass(frozen=True)
class Interview:
    flags: dict[str, str | None]
    thorough: bool  # ask even where there is a default

    def ask(self, key: str, tidy: Callable[[str], str], default: str | None = None, *, wording: str = "") -> str:
        flag = "--" + key.replace("_", "-")
        if (given := self.flags.get(key)) is not None:
            try:
                return tidy(given.strip())
            except ValueError as error:
                raise Problem(f"{flag}: {error}") from None
        if default is None and self.flags.get("roster") == "-":
            raise Problem(f"Standard input holds the roster, so nothing can be asked. Give {flag}.")
        while default is None or self.thorough:
            try:
                answer = input(render("init/questions.txt", key=wording or key, default=default) + " ").strip()
                if answer:
                    return tidy(answer)
            except EOFError:
                if default is None:
                    raise Problem(f"The question got no answer. Answer it, or give {flag}.") from None
            except ValueError as error:
                print(error)
                continue
            if default is not None:
                break
        return default

    def channels(self) -> tuple["Interview", NewMailbox | None, NewForum | None]:
        """The bot's mailbox and forum, and the interview to go on with, which knows the topic if one was named."""
        flags, topic = self.flags, self.flags.get("thread") or ""
        has_mailbox = any(flags.get(key) for key in MAILBOX_FLAGS)
        if flags.get("forum"):
            interview = replace(self, thorough=False)
            return interview, interview.mailbox() if has_mailbox else None, interview.forum("forum")
        if has_mailbox:
            if flags.get("user"):
                raise Problem("--user is the bot's name on a forum. Name that with --forum, or leave --user out.")
            return self, self.mailbox(), None
        link = self.ask("thread", lambda text: values.venue_at(text).url) if topic else ""
        if (is_fit := bool(engine_by_address(link))) and may_hold_secrets(link):
            interview = replace(self, thorough=False)
            return interview, None, interview.forum("thread")
        if topic:
            if link:
                print(render("init/other_forum.txt", lacks_tls=is_fit))
            return self, self.mailbox(), None
        answer = self.ask("address", _address_or_link, wording="address_or_topic")
        key = "thread" if engine_by_address(answer) else "forum" if _is_a_link(answer) else "address"
        interview = replace(self, flags=flags | {key: answer})
        return (interview, interview.mailbox(), None) if key == "address" else (interview, None, interview.forum(key))

    def forum(self, key: str) -> NewForum:
        """`key` is the flag that has an address on that forum."""
        try:
            root = forum_root(given := self.flags[key] or "")
            topic = self.flags.get("thread") or ""
            engine = engine_at(root, topic if ForumLogin(root).has(topic) else values.web_address(given))
        except ValueError as error:
            raise Problem(f"--{key}: {error} To play by mail instead, give the bot's address with --address.") from None
        return NewForum(root, self.ask("user", _user, ForumLogin.user), engine)

    def mailbox(self) -> NewMailbox:
        address = self.ask("address", values.address)
        provider = provider_of_address(address)
        if self.flags.get("provider") or not (provider or self.flags.get("imap")):
            provider = self.ask("provider", _provider, "other")
        known = PROVIDERS.get(provider or "")
        servers = Interview(self.flags, thorough=False)
        imap = servers.ask("imap", lambda text: imap_url(with_scheme(text, "imap")), known.imap if known else None)
        smtp = servers.ask("smtp", lambda text: smtp_url(with_scheme(text, "smtp")), known.smtp if known else None)
        if not self.flags.get("provider") and not Server.at(imap).loopback:
            provider = provider_of_server(Server.at(imap).host)
        client_id = self.ask("client_id", str, "") if provider == "microsoft" else self.flags.get("client_id")
        return NewMailbox(address, imap, smtp, provider if provider in PROVIDERS else None, client_id)

    def game(self, bot: str, forum: ForumLogin | None, host_plays: bool) -> NewGame:
        """`bot` is the mailbox's address, or empty. On a forum the topic comes first, since it gives defaults."""
        thread = self.ask("thread", lambda text: _thread(text, bot), "", wording="topic") if forum else ""
        in_own_topic = bool(forum and forum.has(thread))
        opening = opening_of(thread) if in_own_topic else Opening(thread)
        if opening.trouble:
            print(render("init/unread.txt", trouble=opening.trouble, flags=self.flags))
        starter = opening.author if forum and opening.author.casefold() != forum.user.casefold() else ""
        default, wording = f"{FORUM}:{starter}" if starter else None, "forum_host" if forum else ""
        host = self.ask("host", lambda text: _host(text, bot, forum), default, wording=wording)
        name = self.ask("name", values.name, opening.title or "Mafia")
        setup = self.ask("setup", _setup, "un-mafia-1")
        zone = self.ask("timezone", zones.zone, load_setup(locate(setup)).clock.get("timezone", "UTC"))
        roster = self._roster(on_forum=bool(forum), bare_names=not bot)
        thread = opening.url if forum else self.ask("thread", lambda text: _thread(text, bot), "")
        channels = bool(bot), bool(forum), in_own_topic
        return NewGame(name, setup, host, zone, roster, thread, host_plays, *channels, self._pace(setup))

    def _pace(self, setup: str) -> Pace:
        """A classic game's usual choices. For a setup that has its own rules on these, only the flags are read."""
        source = load_setup(locate(setup))
        rules, clock = source.setup.rules, values.Clock(**source.clock)
        ask = replace(self, thorough=self.thorough and not source.setup.deals).ask
        hammer = ask("hammer", _yes_or_no, "yes" if rules.hammer else "no")
        day_start = ask("day_start", _yes_or_no, "yes" if rules.first_phase == "day" else "no")
        day, night = (ask(key, _length, length_of_time(getattr(clock, key))) for key in ("day", "night"))
        return Pace(hammer == "yes", day_start == "yes", values.seconds(day), values.seconds(night))

    def _roster(self, *, on_forum: bool, bare_names: bool) -> Roster:
        given = self.ask("roster", str, "", wording="forum_roster" if on_forum else "")
        if not given:
            return Roster()
        if given == "-":
            return read_roster_file(sys.stdin.buffer.read(), "the roster", bare_names=bare_names)
        if given.lower() == "paste" and not self.flags.get("roster"):
            print(render("init/questions.txt", key="paste", default=None))
            return read_roster(_pasted(), "the roster", bare_names=bare_names)
        path, is_a_row = Path(given.strip("'\"")).expanduser(), any(mark in given for mark in (*"@,;\t", "forum:"))
        if self.flags.get("roster") or os.path.isfile(path) or not is_a_row:
            return read_roster_file(read_bytes(path), path, bare_names=bare_names)
        # They pasted it without typing "paste" first.
        return read_roster(f"{given}\n{_pasted()}", "the roster", bare_names=bare_names)


def _pasted() -> str:
    """Read lines up to a lone ".". An empty line cannot end the roster, since a spreadsheet may have empty rows."""
    lines = []
    while (line := sys.stdin.readline()) and line.strip() != ".":
        lines.append(line.rstrip("\r\n"))
    return "\n".join(lines)
