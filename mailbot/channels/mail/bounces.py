"""Handle a bounce. Anyone could forge one, so a single bounce never stops a clock.

A mail is sent again only if the bounce shows its secret id, and then only to its original recipient.
"""

from mailbot.channels.mail.identity.tokens import message_id, tokens_in
from mailbot.channels.mail.send.compose import is_whole
from mailbot.hosting.commands.bot import Unreached
from mailbot.hosting.handle import handle, report
from mailbot.hosting.unit import Unit
from mailbot.model.commands import Actor
from mailbot.model.contacts import by_mail
from mailbot.model.notes import Note
from mailbot.model.records import Game
from mailbot.read.mail import Failure, Mail
from mailbot.store import notes, people, undelivered
from mailbot.store.outbox import LONGEST_REST, Owed, Waiting

_HOUR = 3600
# The seconds to wait before each retry. Together they last over twice as long as a daily limit.
RESTS = (30, 600, _HOUR, 3 * _HOUR, *[6 * _HOUR] * 4, *[LONGEST_REST] * 2)


def take_bounce(unit: Unit, mail: Mail) -> None:
    if not mail.failure:
        return
    failing = [] if mail.failure == "limit" else list(mail.bounced[:20])
    to_all = False
    # A bounce may also quote the ids of earlier mails in the thread. The one that bounced is the latest.
    shown = [message_id(token, unit.bot) for token in (*tokens_in(mail), *mail.returned)]
    if shown and (found := undelivered.sent_as(unit.db, shown)):
        ours, raw = found
        to_all = bool(ours.tells)
        if ours.game:
            excuse(unit, unit.game(ours.game), ours.recipient)
        if mail.failure != "delay":
            goes_again = is_whole(raw) and _send_again(unit, ours, mail.failure)
            failing += [] if goes_again and mail.failure == "limit" else [ours.recipient]
    for address in dict.fromkeys(failing):
        for game in map(unit.game, people.games_of(unit.db, by_mail(address))):
            if not game.state.over:
                report_failing(unit, game, address, to_all=to_all)


def _send_again(unit: Unit, ours: Waiting, failure: Failure) -> bool:
    """Queue a bounced mail again, and return whether it was. A card or a result that is given up is kept as owed."""
    if failure != "address" and ours.bounces < len(RESTS):
        undelivered.again(unit.db, ours, unit.now + RESTS[ours.bounces])
        return True
    if ours.is_vital and ours.game:
        undelivered.again(unit.db, ours, None)
        _retry_if_most_bounce(unit, unit.game(ours.game))
    return False


def _retry_if_most_bounce(unit: Unit, game: Game) -> None:
    """If most people's mail bounces, the bot's account is at fault, whatever the bounces say about the addresses."""
    bounced = [mail for mail in undelivered.of_game(unit.db, game.id) if mail.bounces]
    readers = {person.name for mail in bounced if (person := game.person_at(by_mail(mail.recipient)))}
    if len(readers) <= max(2, len(game.listeners) / 2):
        return
    for mail in bounced:
        if mail.owed == Owed.BOUNCED and mail.bounces <= len(RESTS):
            undelivered.acquit(unit.db, mail, unit.now + RESTS[mail.bounces - 1])


def excuse(unit: Unit, game: Game, address: str) -> None:
    """Excuse a player's silence in this phase, since mail to or from them has failed."""
    person = game.person_at(by_mail(address))
    if person and game.running and person.name in game.players and person.name not in game.timer.excused:
        handle(unit, Actor("bot", game.id), Unreached((person.name,)), int(unit.now))


def report_failing(unit: Unit, game: Game, address: str, error: str = "", *, to_all: bool = False) -> None:
    """Tell the host that an address fails. `to_all` means that everyone got such a mail, so that this is no secret."""
    if (person := game.person_at(by_mail(address))) and not person.muted:
        excuse(unit, game, address)
        note = Note("undeliverable", f"{person.name} at {address}", error, public=to_all and game.host_plays)
        if note not in notes.since_digest(unit.db, game)[0]:  # or every retry would add to the journal
            report(unit, game, note, urgent=True)
