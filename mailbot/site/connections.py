"""The owner's page for the site's address, the mailbox and the account on a forum. Each is tried before it is kept."""

import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue

from mailbot.channels.forum.member import user_key
from mailbot.channels.forum.member.engines import recognise
from mailbot.channels.forum.member.phpbb import Phpbb
from mailbot.doctor.examination import examine, worded
from mailbot.doctor.mailbox import Doctor
from mailbot.doctor.questions import with_scheme
from mailbot.errors import BadFile, Problem
from mailbot.files.config import Config, ForumLogin, Mailbox, forum_root, imap_url, site_url, smtp_url
from mailbot.files.config_edits import edit_config
from mailbot.model import values
from mailbot.model.contacts import FORUM, MAIL
from mailbot.model.providers import PROVIDERS, provider_of_address
from mailbot.site import forms
from mailbot.site.lobby import Lobby, lobby_of
from mailbot.store import outbox, people
from mailbot.store.db import create_private
from mailbot.worker import Worker

pages = Blueprint("connections", __name__)
_PATIENCE = 20  # seconds for a test message; a proxy may give up on a page after a minute
_MAIL_SECRET, _FORUM_PASSWORD, _FORUM_KEY = "mail-password.txt", "forum-password.txt", "forum.key"


@dataclass(frozen=True)
class Outcome:
    part: str
    findings: list[tuple[str, str]]  # each state, and its words
    saved: bool = False
    approval_url: str = ""  # where the bot's account on Discourse can grant a key

    @property
    def has_failed(self) -> bool:
        return any(state == "fail" for state, _ in self.findings)


@pages.route("/lobby/<token>/connections", methods=["GET", "POST"])
def page(token: str) -> ResponseReturnValue:
    lobby, outcome = lobby_of(token, owner_only=True), None
    if request.method == "POST":
        lobby.count_heavy_work()
        part = forms.line("part")
        try:
            outcome = _PARTS.get(part, lambda _: abort(400))(lobby)
        except (ValueError, Problem) as error:
            texts = error.faults if isinstance(error, BadFile) else [str(error)]
            outcome = Outcome(part, [("fail", text[:1].upper() + text[1:]) for text in texts])
    typed = {name: forms.line(name) for name in ("address", "imap", "smtp", "url", "user", "public")}
    html = lobby.page("connections", view="connections", config=lobby.site.config, outcome=outcome, typed=typed)
    return html, 422 if outcome and outcome.has_failed and not outcome.saved else 200


def _set_address(lobby: Lobby) -> Outcome:
    site, written = lobby.site, forms.line("public")
    site.adopt(edit_config(site.config_path, "web", {"url": site_url(written) if written else None}))
    return Outcome("site", [], saved=True)


def _findings(lobby: Lobby, config: Config, part: str) -> list[tuple[str, str]]:
    """What `mailbot doctor` says of one connection."""
    config = replace(config, forum=None) if part == MAIL else replace(config, mail=None)
    found = examine(Doctor(config, lobby.site.now, time.sleep, _PATIENCE), None, None)
    return [(own.state, " ".join(worded(own, config).split()[1:])) for own in found]


def _check_unused(lobby: Lobby, channel: str, what: str) -> None:
    db = lobby.site.db
    if any(channel in people.channels_of(db, game) for game in outbox.running_games(db)):
        raise Problem(f"A game that is not over uses the present {what}. Change it once that game has ended.")


def _try_and_keep(
    lobby: Lobby, part: str, secret: str, file: str, trial: Callable[[str], Config], keys: dict[str, str | None]
) -> Outcome:
    """`trial` gives the configuration with its secret in a given file. Until it works, the old secret stays."""
    site, folder = lobby.site, lobby.site.config_path.parent
    if not secret:
        raise Problem("The password is missing. Type it again; this page never shows it.")
    try:
        with tempfile.TemporaryDirectory(dir=folder, prefix=".trying") as scratch:
            create_private(draft := Path(scratch, file))
            draft.write_text(f"{secret}\n", "utf-8")
            outcome = Outcome(part, _findings(lobby, config := trial(str(draft)), part))
            if outcome.has_failed and "anyway" not in request.form:
                return outcome
            with Worker(config, site.now) as worker:
                worker.start([])  # which notes that what is in the inbox now is for no game
            draft.replace(folder / file)
    except OSError as error:
        raise Problem(
            f"The password cannot be kept in {folder} ({error.strerror}). Let this user write there."
        ) from None
    site.adopt(edit_config(site.config_path, part, keys))
    return replace(outcome, saved=True)


def _connect_mailbox(lobby: Lobby) -> Outcome:
    config, address = lobby.site.config, values.address(forms.line("address"))
    known = PROVIDERS.get(provider := provider_of_address(address) or "")
    if provider == "microsoft" or (config.mail and config.mail.oauth):
        raise Problem(
            "This mailbox logs in by OAuth. Set it up in a terminal, with `mailbot init` and `mailbot login`."
        )
    imap, smtp = forms.line("imap") or (known and known.imap), forms.line("smtp") or (known and known.smtp)
    if not (imap and smtp):
        raise Problem("I do not know that provider's servers. Fill in both from its help pages.")
    if config.mail and config.mail.address != address:
        _check_unused(lobby, MAIL, "mailbox")
    keys = {
        "address": address,
        "imap": imap_url(with_scheme(imap, "imap")),
        "smtp": smtp_url(with_scheme(smtp, "smtp")),
    }
    mailbox = replace(config.mail, **keys) if config.mail else Mailbox(**keys)  # type: ignore[arg-type]

    def trial(file: str) -> Config:
        return replace(config, mail=replace(mailbox, password_file=file))

    kept = {**keys, "password_file": _MAIL_SECRET, "password_command": None}
    return _try_and_keep(lobby, MAIL, request.form.get("secret", "").strip(), _MAIL_SECRET, trial, kept)


def _connect_forum(lobby: Lobby) -> Outcome:
    site, config = lobby.site, lobby.site.config
    url, user = forum_root(forms.line("url")), values.name(forms.line("user"))
    if config.forum and (config.forum.url, config.forum.user) != (url, user):
        _check_unused(lobby, FORUM, "account")
    login = replace(config.forum, url=url, user=user) if config.forum else ForumLogin(url, user)
    secret, answer = request.form.get("secret", "").strip(), request.form.get("payload", "").strip()
    is_phpbb = recognise(url, site.now) == Phpbb.engine
    if answer and site.key_request:
        secret = site.key_request.key_in(answer.splitlines())
    elif not (secret or is_phpbb):
        site.key_request = user_key.KeyRequest(login)
        return Outcome(FORUM, [], approval_url=site.key_request.url)
    key, file = ("password_file", _FORUM_PASSWORD) if is_phpbb else ("api_key_file", _FORUM_KEY)

    def trial(path: str) -> Config:
        return replace(config, forum=replace(login, **{key: path}))

    return _try_and_keep(lobby, FORUM, secret, file, trial, {"url": url, "user": user, key: file})


def _test(lobby: Lobby) -> Outcome:
    part, config = forms.line("which"), lobby.site.config
    return (
        Outcome(part, _findings(lobby, config, part))
        if part in (MAIL, FORUM) and part in config.channels
        else abort(400)
    )


_PARTS = {"site": _set_address, MAIL: _connect_mailbox, FORUM: _connect_forum, "test": _test}
