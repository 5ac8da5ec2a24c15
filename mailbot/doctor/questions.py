"""Ask for what the flags of `mailbot init` left out."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from mailbot.doctor.first_files import NewGame, NewMailbox
from mailbot.errors import Problem
from mailbot.files.config import Server, imap_url, smtp_url
from mailbot.files.roster import Roster, read_roster, read_roster_file
from mailbot.files.setups import load_setup, locate
from mailbot.files.text import read_bytes
from mailbot.model import values, zones
from mailbot.model.providers import PROVIDERS, provider_of_address, provider_of_server
from mailbot.model.words import find, suggest
from mailbot.render.templates import render


def _provider(text: str) -> str:
    if found := find(text, [*PROVIDERS, "other"]):
        return found
    raise ValueError(f'"{text}" is not a known provider. {suggest(text, [*PROVIDERS, "other"])}')


def _setup(text: str) -> str:
    load_setup(locate(text))
    return text


def _with_scheme(text: str, protocol: str) -> str:
    starttls = text.endswith((":143", ":587", ":25"))
    return text if "://" in text else f"{protocol}{'' if starttls else 's'}://{text}"


@dataclass(frozen=True)
class Interview:
    flags: dict[str, str | None]
    thorough: bool  # ask even where there is a default

    def ask(self, key: str, tidy: Callable[[str], str], default: str | None = None) -> str:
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
                answer = input(render("init/questions.txt", key=key, default=default) + " ").strip()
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

    def mailbox(self) -> NewMailbox:
        address = self.ask("address", values.address)
        provider = provider_of_address(address)
        if self.flags.get("provider") or not (provider or self.flags.get("imap")):
            provider = self.ask("provider", _provider, "other")
        known = PROVIDERS.get(provider or "")
        servers = Interview(self.flags, thorough=False)
        imap = servers.ask("imap", lambda text: imap_url(_with_scheme(text, "imap")), known.imap if known else None)
        smtp = servers.ask("smtp", lambda text: smtp_url(_with_scheme(text, "smtp")), known.smtp if known else None)
        if not self.flags.get("provider") and not Server.at(imap).loopback:
            provider = provider_of_server(Server.at(imap).host)
        client_id = self.ask("client_id", str, "") if provider == "microsoft" else self.flags.get("client_id")
        return NewMailbox(address, imap, smtp, provider if provider in PROVIDERS else None, client_id)

    def game(self, bot: str, host_plays: bool) -> NewGame:
        def host(text: str) -> str:
            if values.address(text) == bot:
                raise ValueError(f"{bot} is the bot's own address. Give one at which you read mail yourself.")
            return values.address(text)

        address = self.ask("host", host)
        name, setup = self.ask("name", values.name, "Mafia"), self.ask("setup", _setup, "un-mafia-1")
        zone = self.ask("timezone", zones.zone, load_setup(locate(setup)).clock.get("timezone", "UTC"))
        roster = self._roster()
        thread = self.ask("thread", lambda text: values.venue_at(text).address if text else "", "")
        return NewGame(name, setup, address, zone, roster, thread, host_plays)

    def _roster(self) -> Roster:
        given = self.ask("roster", str, "")
        if not given:
            return Roster()
        if given == "-":
            return read_roster_file(sys.stdin.buffer.read(), "the roster")
        if given.lower() == "paste" and not self.flags.get("roster"):
            print(render("init/questions.txt", key="paste", default=None))
            return read_roster(_pasted(), "the roster")
        path = Path(given.strip("'\"")).expanduser()
        if self.flags.get("roster") or os.path.isfile(path) or not any(mark in given for mark in "@,;\t"):
            return read_roster_file(read_bytes(path), path)
        return read_roster(f"{given}\n{_pasted()}", "the roster")  # they pasted it without typing "paste" first


def _pasted() -> str:
    """Read lines up to a lone ".". An empty line cannot end the roster, since a spreadsheet may have empty rows."""
    lines = []
    while (line := sys.stdin.readline()) and line.strip() != ".":
        lines.append(line.rstrip("\r\n"))
    return "\n".join(lines)
