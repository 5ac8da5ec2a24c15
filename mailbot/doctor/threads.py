"""Test the games' threads by reading them. Nothing is posted, since everyone would see it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path

from mailbot.channels.forum.accounts import Accounts
from mailbot.channels.forum.topic import discourse
from mailbot.channels.forum.topic.walk import walk
from mailbot.channels.forum.topic.web import Site
from mailbot.channels.mail.inbox.folders import Inbox
from mailbot.channels.mail.inbox.session import Moved
from mailbot.channels.mailing_list.headers import came_by_a_list, list_of, proof_of
from mailbot.doctor.mailbox import Diagnosis, Doctor
from mailbot.errors import BadFile, Problem
from mailbot.files.game import load_game
from mailbot.model.values import Venue
from mailbot.read import read_headers
from mailbot.store import games, threads
from mailbot.store.db import open_database

_PAGES_TRIED, _MAILS_SAMPLED = 3, 100
_TRUSTED = 2  # the trust level from which Discourse does not limit a new account's replies


def examine_threads(doctor: Doctor, game: Path | None, folder: Path) -> Iterator[Diagnosis]:
    """Test a game file's thread. With no file given, test those of the running games, or else that of game.toml."""
    found: list[tuple[Venue | None, Sequence[str], Mapping[str, Sequence[str]]]] = []
    if game is None and Path(doctor.config.database).exists():
        with closing(open_database(doctor.config.database)) as db:
            running = [games.load(db, key) for key in threads.followed(db).values()]
        found = [(own.thread, own.players, own.aliases) for own in running]
    path = game or next((own for own in (Path("game.toml"), folder / "game.toml") if own.is_file()), None)
    if path and not found:
        try:
            plan = load_game(path)
            found = [(plan.file.thread, plan.players, plan.aliases)]
        except BadFile as bad:
            yield Diagnosis("fail" if game else "note", "thread_untested", {"problem": str(bad)})
    for venue, players, aliases in found:
        if venue:
            yield from _list(doctor, venue.list) if venue.list else _forum(doctor, venue, players, aliases)


def _forum(
    doctor: Doctor, venue: Venue, players: Sequence[str], aliases: Mapping[str, Sequence[str]]
) -> Iterator[Diagnosis]:
    try:
        with closing(Site(venue, database=doctor.config.database)) as site:
            pages = [page for page, _ in islice(walk(site), _PAGES_TRIED)]
            account = list(_account(site)) if venue.api_key_file else []
    except Problem as problem:
        yield Diagnosis("fail", "thread_unread", {"problem": str(problem)})
        return
    posts = [post for page in pages for post in page.posts]
    accounts = Accounts.of(players, aliases, on_discourse=discourse.is_topic(venue.url))
    yield Diagnosis("ok", "topic", {"engine": pages[0].engine, "posts": len(posts), "venue": venue})
    yield from account
    if any(post.at is None for post in posts):
        yield Diagnosis("note", "inexact_times")
    if others := list(dict.fromkeys(post.author for post in posts if not accounts.owner(post.author))):
        yield Diagnosis("note", "other_authors", {"names": others[:20]})


def _account(site: Site) -> Iterator[Diagnosis]:
    """Whether the bot's account on Discourse may do what a game needs."""
    user = {"user": site.venue.api_user}
    try:
        rights = discourse.DiscourseTopic(site).rights()
    except Problem as problem:  # a key may be limited to reading topics and writing posts
        yield Diagnosis("note", "account_unknown", user | {"problem": str(problem)})
        return
    findings = []
    if rights.may_reply is False:
        findings.append(Diagnosis("fail", "account_may_not_reply", user))
    if site.venue.close_at_night and rights.may_close is False:
        findings.append(Diagnosis("fail", "account_may_not_close", user))
    if rights.trust_level is None:
        findings.append(Diagnosis("note", "account_unknown", user | {"problem": ""}))
    elif not rights.is_staff and rights.trust_level < _TRUSTED:
        findings.append(Diagnosis("fail", "account_is_new", {**user, "level": rights.trust_level}))
    if rights.trust_level is not None and not (rights.is_staff or rights.owns_the_topic):
        findings.append(Diagnosis("note", "account_in_a_row", user))
    yield from findings or [Diagnosis("ok", "account_is_fit", user)]


def _list(doctor: Doctor, address: str) -> Iterator[Diagnosis]:
    try:
        with closing(Inbox(doctor.mail)) as inbox:
            inbox.present()
            latest = [read_headers(raw) for raw in inbox.latest_headers(_MAILS_SAMPLED)]
    except (Problem, Moved) as problem:
        yield Diagnosis("note", "thread_untested", {"problem": str(problem)})
        return
    mails = [mail for mail in latest if came_by_a_list(mail) and list_of(mail, [address])]
    proofs = {proof_of(doctor.mail, mail, int(mail.date.timestamp() if mail.date else 0), address) for mail in mails}
    if not mails:
        yield Diagnosis("note", "list_unseen", {"address": address})
    elif proofs == {"proven"}:
        yield Diagnosis("ok", "list", {"address": address})
    elif "carried" in proofs and "unproven" not in proofs:
        yield Diagnosis("note", "list_carried", {"address": address})
    else:
        yield Diagnosis("note", "list_unproven", {"address": address})
