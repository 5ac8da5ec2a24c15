"""Undelivered mail: what a game's clock must wait for, what `health` reports, and what goes to a corrected address."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sqlite_utils import Database

from mailbot.channels.interface import Ailment, Backlog
from mailbot.channels.limits import are_too_many
from mailbot.channels.mail.identity.tokens import token_of
from mailbot.channels.mail.send.compose import readdressed
from mailbot.files.config import Config
from mailbot.model.contacts import MAIL, addresses_of, by_mail
from mailbot.model.notices import ProofsVoid, RoleCard
from mailbot.model.records import Awaited, Game, Person
from mailbot.store import games, keys, outbox, undelivered
from mailbot.store.db import mark
from mailbot.store.keys import Key
from mailbot.store.outbox import Tells, Waiting
from mailbot.store.overview import waiting_games

_STILL_OWED = 7 * 86_400  # seconds after a game's end for which `health` reports its undelivered mail
_SETTLING = 60  # seconds within which a resent mail would bounce again


def backlog_of(db: Database, game: Game, now: int) -> Backlog:
    timer, playing = game.timer, game.players if game.running else []
    owners = {address: name for name in playing for address in addresses_of(game.person(name).contacts)}
    unsent = [mail for mail in undelivered.of_game(db, game.id) if mail.tells and mail.recipient in owners]
    left = undelivered.told_since(db, game.id, min(timer.opened, now)) if timer.waiting else []
    left = [(mail, sent) for mail, sent in left if mail.recipient in owners]

    def players(mails: list[Waiting]) -> set[str]:
        return {owners[mail.recipient] for mail in mails}

    holding = [mail for mail in unsent if not mail.blamed and not mail.bounces]
    # One player's bounce may be forged, but bounces for two players point to a limit on the bot's account.
    bounced = [mail for mail in unsent if mail.bounces and not mail.owed]
    settled = (mark(db, "read") or 0) - _SETTLING  # a mail resent before this has got through
    bounced += [mail for mail, sent in left if mail.bounces and settled < sent <= now + 1]
    bounced = [mail for mail in bounced if mail.queued >= timer.opened and not mail.blamed]
    holding += bounced if len(players(bounced)) > 1 else []
    failed = [mail for mail in unsent if mail.blamed and mail.queued >= timer.opened]
    holding += failed if are_too_many(game, players(failed)) else []

    # A mail that was refused only just now may get through at the next try, so its reader is not excused yet.
    unreached = players([mail for mail in failed if mail.owed or mail.queued < now])
    news: Awaited = "opening" if any(mail.tells == Tells.OPENING for mail in holding) else "deadline"
    return Backlog(news if holding else None, max((sent for _, sent in left), default=now), frozenset(unreached))


def awaits_opening(db: Database, game: Game, person: Person) -> bool:
    own = (mail for mail in undelivered.of_game(db, game.id) if by_mail(mail.recipient) in person.contacts)
    return any(mail.tells == Tells.OPENING and mail.queued >= game.timer.opened for mail in own)


def void_keys(db: Database, game: int | None, addresses: Sequence[str], news: ProofsVoid, *, everywhere: bool) -> None:
    """Cancel someone's keys. If the host has corrected their address, redirect their undelivered mail to it."""
    corrected = news.corrected.id if news.corrected and news.corrected.channel == MAIL else ""
    unseen: list[Key] = []
    for mail in undelivered.of_game(db, game) if game and corrected else ():
        if mail.recipient not in addresses or not mail.is_vital:
            continue
        if mail.kind == RoleCard.template and news.new_card:
            undelivered.forget(db, mail, "readdressed")
            continue
        message_id, raw = undelivered.content(db, mail)
        undelivered.redirect(db, mail, corrected, readdressed(raw, corrected))
        # Nobody has seen the key of a mail that was never sent, so that key stays valid.
        if not mail.bounces and (key := keys.get(db, token_of(message_id))):
            unseen.append(replace(key, address=corrected))
    keys.cancel(db, addresses, None if everywhere else game)
    for key in unseen:
        keys.add(db, key)
    for address in addresses_of(news.retired):
        outbox.give_up(db, "readdressed", game, address)
        undelivered.clear_failing(db, address)


def mail_ailments(db: Database, config: Config, now: float) -> Iterator[Ailment]:
    read = mark(db, "read")
    # A time in the future was noted before the clock jumped back, and says nothing of now.
    if read is not None and abs(now - read) > max(config.patience, 3 * config.mailbox.poll):
        yield Ailment("unread", int(now - read) // 60) if now > read else Ailment("read_ahead")
    elif mark(db, "trouble:inbox") is not None:
        yield Ailment("inbox")
    elif read is None:
        yield Ailment("never_read")
    account = undelivered.failing_addresses(db).get(undelivered.ACCOUNT)
    mails, oldest = outbox.unsent(db) if account else outbox.unsent(db, now - config.patience)
    if mails:
        yield Ailment("stuck", int(max(0, now - oldest)) // 60, mails=mails, cause=account.error if account else "")
    if resting := undelivered.resting(db):
        yield Ailment("bounced", mails=resting)
    for game_id, shown in waiting_games(db).items():
        # Every phase waits for a moment, until the worker has sent its mail.
        if (
            shown["waiting"]["why"] not in ("queued", "limit", "forum")
            or outbox.unsent(db, now - config.patience, game_id)[0]
        ):
            yield Ailment("waiting", name=shown["name"], game=shown)
    yield from _owed(db, now)


def _owed(db: Database, now: float) -> Iterator[Ailment]:
    mails = undelivered.owed(db)
    latest = {(mail.game, mail.recipient): mail for mail in mails}
    for (game_id, address), count in Counter((mail.game, mail.recipient) for mail in mails).items():
        game, mail = games.load(db, game_id or 0), latest[game_id, address]
        person = game.person_at(by_mail(address))
        wanted = not person.muted if person else bool(game.host_at(by_mail(address)))
        if wanted and not (game.state.over and now - game.timer.opened > _STILL_OWED):
            who = person.name if person else ""
            yield Ailment("owed", name=game.name, mails=count, cause=mail.error or "", who=who, address=address)
