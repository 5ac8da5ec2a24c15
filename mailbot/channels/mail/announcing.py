"""Whether the players have been told of the open phase, as far as the outbox shows."""

from sqlite_utils import Database

from mailbot.model.commands import Announced, Command, Delayed, Unreached
from mailbot.model.records import Game
from mailbot.store import undelivered
from mailbot.store.db import mark
from mailbot.store.outbox import Tells, Waiting

_SETTLING = 60  # seconds within which a mail that has bounced before would have again


def news_for_the_clock(db: Database, game: Game, now: int) -> list[tuple[Command, int]]:
    """The commands, each with its time, that bring a game's clock into line with its mail."""
    timer = game.timer
    owners = {address: name for name in game.players for address in game.person(name).addresses} if game.running else {}
    unsent = [mail for mail in undelivered.of_game(db, game.id) if mail.tells and mail.recipient in owners]
    left = undelivered.told_since(db, game.id, min(timer.opened, now)) if timer.waiting else []
    left = [(mail, sent) for mail, sent in left if mail.recipient in owners]

    def players(mails: list[Waiting]) -> set[str]:
        return {owners[mail.recipient] for mail in mails}

    holding = [mail for mail in unsent if not mail.blamed and not mail.bounces]
    # One player's bounce may be forged. Those of two show a limit of the account's.
    bounced = [mail for mail in unsent if mail.bounces and not mail.owed]
    bounced += [mail for mail, sent in left if mail.bounces and sent <= now + 1 and _may_bounce(db, sent)]
    bounced = [mail for mail in bounced if mail.queued >= timer.opened and not mail.blamed]
    holding += bounced if len(players(bounced)) > 1 else []
    failed = [mail for mail in unsent if mail.blamed and mail.queued >= timer.opened]
    tolerated = min(max(2, len(game.players) / 3), max(1, len(game.players) / 2))
    holding += failed if len(players(failed)) > tolerated else []

    # A refusal that passes at the next try costs nobody anything.
    unreached = players([mail for mail in failed if mail.owed or mail.queued < now]) - set(timer.excused)
    commands: list[tuple[Command, int]] = [(Unreached(tuple(sorted(unreached))), now)] if unreached else []
    if holding:
        opening = any(mail.tells == Tells.OPENING for mail in holding)
        if not timer.waiting or (opening and timer.waiting != "opening"):
            commands.append((Delayed("opening" if opening else "deadline"), now))
    elif timer.waiting:
        commands.append((Announced(), min(now, max((sent for _, sent in left), default=now))))
    return commands


def awaits_opening(db: Database, game: Game, name: str) -> bool:
    own = (mail for mail in undelivered.of_game(db, game.id) if mail.recipient in game.person(name).addresses)
    return any(mail.tells == Tells.OPENING and mail.queued >= game.timer.opened for mail in own)


def _may_bounce(db: Database, sent: int) -> bool:
    return (mark(db, "read") or 0) < sent + _SETTLING
