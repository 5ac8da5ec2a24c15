"""Sign-ups: someone asks for a place, and confirms their address."""

import re
from dataclasses import replace
from email.utils import parseaddr

from engine.orders import Refusal, Refused
from mailbot.channels.mail.identity.provider import asks_no_action, verdict
from mailbot.channels.mail.identity.sender import is_live
from mailbot.channels.mail.letters import ConfirmPlace
from mailbot.channels.mail.mailer import Mailer
from mailbot.channels.signups import SignupRefused, WhichSignup, checked_name, may_answer, welcomes
from mailbot.channels.subjects import games_named
from mailbot.hosting.commands.host.people import Join
from mailbot.hosting.handle import handle, report
from mailbot.hosting.newcomers import check_newcomer
from mailbot.hosting.unit import Unit
from mailbot.model.commands import Actor
from mailbot.model.contacts import by_mail
from mailbot.model.notes import Note
from mailbot.model.notices import News
from mailbot.model.questions import Question
from mailbot.model.records import Game
from mailbot.parse.courtesy import is_courtesy
from mailbot.parse.posts.signups import wish_in
from mailbot.parse.replies import assent
from mailbot.parse.signup import signup_wish
from mailbot.read.headers import decoded
from mailbot.read.mail import Mail
from mailbot.store import people, questions
from mailbot.store.keys import Key

_CONFIRMS = re.compile(r"(?i)\s*(?:yes please\b|(?:i )?confirm(?:ed)?[.!]*\s*(?:\n|$))")
_OF_JOINING = "join as sign me up count in want to play asked"  # a "yes" may go on with these words


def _also_plays(unit: Unit, mail: Mail) -> bool:
    """Whether the sender is in a game already and the mail says more. It may then hold an order, so is no sign-up."""
    other = [line for line in mail.text.split("\n", 50) if not (is_courtesy(line) or wish_in(line, ""))]
    return any(len(line.split()) > 1 for line in other) and people.is_playing(unit.db, by_mail(mail.sender))


def _welcomes(game: Game, address: str) -> bool:
    return welcomes(game, by_mail(address), address, address[address.rfind("@") :])


def _write(mailer: Mailer, game: Game | None, news: News, asks: Question | None = None) -> None:
    if may_answer(mailer.unit, game, by_mail(mailer.answering.sender)):
        mailer.write_back(game, news, asks)


def take_signup(mailer: Mailer, mail: Mail, arrived: int, shown: list[Key], asked: Question | None) -> int | None:
    """Handle a request for a place, or its confirmation. Return the game, 0 if that is unclear, None for other mail."""
    unit, address = mailer.unit, mail.sender or ""
    if asked and asked.kind == "join" and shown[0].address == address and not signup_wish(mail.text):
        return _confirm(mailer, mail, arrived, shown[0], asked)
    wish = wish_in(mail.text, "" if mail.is_reply or mail.is_forward else mail.subject)
    if wish is None or not address.isascii() or _also_plays(unit, mail):
        return None
    open_games = people.taking_signups(unit.db)
    answered = [key.game for key in shown[:1] if key.game in open_games]
    words = f"{mail.subject} {mail.text[:200].partition(' as ')[0]}"
    chosen = answered or games_named(words, open_games)
    found = [game for key in chosen or open_games if key and _welcomes(game := unit.game(key), address)]
    # A game that has begun takes only backups and spectators.
    found = [game for game in found if wish[0] != "join" or not game.state.seats] or found
    if len(found) != 1:
        if found:
            _write(mailer, None, WhichSignup([game.name for game in found]))
        return 0 if found else None
    _ask_to_confirm(mailer, found[0], Join(wish[0], wish[1] or _first_name(mail), by_mail(address)), arrived)
    return found[0].id


def _first_name(mail: Mail) -> str:
    """The name to suggest to someone who has given none: the first word of the name in their From header."""
    shown = decoded(parseaddr(dict(mail.headers).get("from", ""))[0]).rpartition(",")[2]
    return next((word for word in shown.split()[:1] if word.isalnum()), "")


def _ask_to_confirm(mailer: Mailer, game: Game, wish: Join, arrived: int) -> None:
    try:
        name = checked_name(game, wish.part, wish.name)
    except Refused as refused:
        _write(mailer, game, SignupRefused(refused.refusal))
    else:
        question = Question("join", Actor("newcomer", game.id, wish.contact.id), arrived, 0, {"yes": (wish,)})
        _write(mailer, game, ConfirmPlace(wish.part, name), question)


def _confirm(mailer: Mailer, mail: Mail, arrived: int, key: Key, asked: Question) -> int | None:
    unit, (wish,) = mailer.unit, asked.choices["yes"]
    assert isinstance(wish, Join)
    game, provider = unit.game(key.game or 0), mailer.mailbox.known_provider
    failing = verdict(mail, provider) == "fail"
    forged = failing and not asks_no_action(mail, provider)
    if forged or not is_live(key, game, arrived) or not _welcomes(game, key.address):
        return None
    said = True if _CONFIRMS.match(mail.text) else assent(mail.text, wish.name, f"{_OF_JOINING} {wish.name}")[0]
    if said is None:
        _ask_to_confirm(mailer, game, wish, asked.at)
        return game.id
    questions.remove(unit.db, asked.ref)
    try:
        if not said:
            raise Refused(Refusal("not_signed_up"))
        wish = replace(wish, name=check_newcomer(game, wish.part, wish.name))
    except Refused as refused:
        _write(mailer, game, SignupRefused(refused.refusal))
        return game.id
    people.reset_count(unit.db, wish.contact, "questions")
    handle(unit, Actor("newcomer", game.id), wish, arrived)
    if failing:
        report(unit, game, Note("failing_domain", wish.name), urgent=True)
    return game.id
