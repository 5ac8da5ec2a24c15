"""Sign-ups: someone asks for a place, and confirms their address."""

import re

from engine.orders import Refusal, Refused
from mailbot.channels.mail.caps import allowance
from mailbot.channels.mail.identity.provider import asks_no_action, verdict
from mailbot.channels.mail.identity.sender import is_live
from mailbot.channels.mail.letters import ConfirmPlace, SignupRefused, WhichSignup
from mailbot.channels.mail.mailer import Mailer
from mailbot.channels.mail.routing import games_named
from mailbot.hosting.handle import handle, report
from mailbot.hosting.people import check_newcomer
from mailbot.hosting.unit import Unit
from mailbot.model.commands import Actor, Join, Part
from mailbot.model.notes import Note
from mailbot.model.notices import News
from mailbot.model.records import Game, Question
from mailbot.parse.confusable import reads_as_an_order
from mailbot.parse.courtesy import is_courtesy
from mailbot.parse.player import speaker_for
from mailbot.parse.replies import yes_or_no
from mailbot.parse.signup import signup_wish, vague_wish
from mailbot.read import read_mail
from mailbot.read.mail import Mail
from mailbot.store import games, keys, people
from mailbot.store.keys import Key

_MOST_A_DAY = 100  # mails to people who are in no game yet, so that forged requests cannot use up the sending limit
_CONFIRMS = re.compile(r"(?i)\s*(?:yes please\b|confirm(?:ed)?[.!]*\s*(?:\n|$))")


def _wish(mail: Mail) -> tuple[Part, str] | None:
    subject = "" if mail.is_reply or mail.is_forward else mail.subject
    return signup_wish(mail.text) or signup_wish(subject) or (("join", "") if vague_wish(mail.text) else None)


def _also_plays(unit: Unit, mail: Mail) -> bool:
    """Whether the mail may hold something for a game that its sender is in, which must not be lost."""
    other = [line for line in mail.text.split("\n") if not (is_courtesy(line) or signup_wish(line) or vague_wish(line))]
    return any(len(line.split()) > 1 for line in other) and people.is_playing(unit.db, mail.sender or "")


def _welcomes(game: Game, address: str) -> bool:
    if game.signup is None or game.person_at(address):
        return False
    if game.desk_of(address):
        return game.host_plays and address in game.host
    return not game.signup.allow or address in game.signup.allow or address[address.rfind("@") :] in game.signup.allow


def _write(mailer: Mailer, game: Game | None, news: News, asks: Question | None = None) -> None:
    unit, address = mailer.unit, mailer.answering.sender or ""
    if allowance(unit, game, address, "questions") < 0 or keys.count(unit.db, "", "signups", unit.now) > _MOST_A_DAY:
        report(unit, game, Note("signup_unanswered", address))
    else:
        mailer.write_back(game, news, asks)


def take_signup(mailer: Mailer, mail: Mail, arrived: int, shown: list[Key], asked: Question | None) -> int | None:
    """Deal with a mail that asks for a place or confirms one, and return the game (0 for none). Others give None."""
    unit, address = mailer.unit, mail.sender or ""
    if asked and asked.kind == "join" and shown[0].address == address and not signup_wish(mail.text):
        return _confirm(mailer, mail, arrived, shown[0], asked)
    if (wish := _wish(mail)) is None or not address.isascii() or _also_plays(unit, mail):
        return None
    open_ids = people.taking_signups(unit.db)
    chosen = [key.game for key in shown[:1] if key.game in open_ids] or games_named(
        f"{mail.subject} {mail.text[:200].partition(' as ')[0]}", games.folded_names(unit.db, open_ids)
    )
    found = [game for key in chosen or open_ids if key and _welcomes(game := unit.game(key), address)]
    # A game that has begun takes only backups and spectators.
    found = [game for game in found if wish[0] != "join" or not game.state.seats] or found
    if len(found) != 1:
        if found:
            _write(mailer, None, WhichSignup([game.name for game in found]))
        return 0 if found else None
    _ask_to_confirm(mailer, found[0], wish, Question("", "join", arrived, mail.stored))
    return found[0].id


def _ask_to_confirm(mailer: Mailer, game: Game, wish: tuple[Part, str], question: Question) -> None:
    try:
        if not wish[1]:
            raise Refused(Refusal("no_name"))
        name = check_newcomer(game, *wish)
        if reads_as_an_order(name, speaker_for(game, name)):
            raise Refused(Refusal("name_like_order", name=name))
    except Refused as refused:
        _write(mailer, game, SignupRefused(refused.refusal))
    else:
        _write(mailer, game, ConfirmPlace(wish[0], name), question)


def _confirm(mailer: Mailer, mail: Mail, arrived: int, key: Key, asked: Question) -> int | None:
    unit = mailer.unit
    game, wish = unit.game(key.game or 0), _wish(read_mail(asked.held))
    provider = mailer.config.mail.known_provider
    failing = verdict(mail, provider) == "fail"
    forged = failing and not asks_no_action(mail, provider)
    if forged or not wish or not is_live(key, game, arrived) or not _welcomes(game, key.address):
        return None
    said = True if _CONFIRMS.match(mail.text) else yes_or_no(mail.text, wish[1])[0]
    if said is None:
        _ask_to_confirm(mailer, game, wish, asked)
        return game.id
    keys.settle(unit.db, asked)
    try:
        if not said:
            raise Refused(Refusal("not_signed_up"))
        joining = Join(wish[0], check_newcomer(game, *wish), key.address)
    except Refused as refused:
        _write(mailer, game, SignupRefused(refused.refusal))
        return game.id
    keys.reset(unit.db, key.address, "questions")
    handle(unit, Actor("newcomer", game.id), joining, arrived)
    if failing:
        report(unit, game, Note("failing_domain", joining.name), urgent=True)
    return game.id
