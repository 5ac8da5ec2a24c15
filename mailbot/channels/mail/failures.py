"""A mail that cannot be handled, or even fetched, stays in the mailbox. The host is told, and the rest go on."""

from datetime import UTC, datetime

from mailbot.channels.caps import allowance
from mailbot.channels.mail.bounces import excuse
from mailbot.channels.mail.inbox.folders import FetchedMail
from mailbot.channels.mail.letters import SetAside
from mailbot.channels.mail.mailer import Mailer
from mailbot.channels.mail.reception import Fate
from mailbot.hosting.handle import report
from mailbot.hosting.unit import notice_for
from mailbot.model.contacts import by_mail
from mailbot.model.notes import Note
from mailbot.read.mail import Mail
from mailbot.store import outbox, people


def set_aside(error: str, mailer: Mailer, mail: Mail, arrived: int) -> Fate:
    """In place of `receive`, for a mail that made it raise. Nothing that the mail says is touched again."""
    note = Note("set_aside", ascii(mail.sender or "")[1:-1], error)
    found = _tell(mailer, mail, note)
    if not found:
        report(mailer.unit, None, note)
    return found[0] if found else None, "set_aside"


def set_unfetched_aside(mailer: Mailer, headers: Mail, arrival: FetchedMail) -> None:
    """With no sender that a game knows, it could be anyone's, so every host is told."""
    unit, (_, uid, folder) = mailer.unit, arrival.place.split(":", 2)
    when = f"of {datetime.fromtimestamp(arrival.arrived, UTC):%Y-%m-%d %H:%M} UTC" if arrival.arrived else f"UID {uid}"
    note = Note("unfetched", ascii(headers.sender or "")[1:-1], f"in {folder}, {when}")
    if not _tell(mailer, headers, note):
        for game in outbox.running_games(unit.db):
            report(unit, unit.game(game), note, urgent=True)


def _tell(mailer: Mailer, mail: Mail, note: Note) -> list[int]:
    """The sender and their hosts. It returns their games."""
    unit = mailer.unit
    found = [unit.game(game_id) for game_id in people.games_of(unit.db, by_mail(note.who))] if note.who else []
    mailer.answer(Mail((note.who,), message_id=mail.message_id))
    for game in found:
        report(unit, game, note, urgent=True)
        excuse(unit, game, note.who)
    person = found[0].person_at(by_mail(note.who)) if found and not mail.automatic else None
    if person and allowance(unit, found[0], by_mail(note.who), "answers") >= 0:
        mailer.queue(notice_for(found[0], person, SetAside(), reply=True), note.who)
    return [game.id for game in found]
