"""Sign-ups: someone asks for a place, and confirms their address."""

from __future__ import annotations

import re
from dataclasses import replace

from engine.orders import Refusal, Refused
from mailbot.hosting.people import admit, check_newcomer
from mailbot.hosting.starting import backups_wanted, deal_if_full, table_size
from mailbot.hosting.unit import Step
from mailbot.mail.caps import allowance
from mailbot.mail.identify.provider import verdict
from mailbot.mail.identify.sender import is_live
from mailbot.mail.read import read_mail
from mailbot.mail.read.mail import Mail
from mailbot.mail.routing import games_named
from mailbot.model.records import Game, Note
from mailbot.parse.replies import is_courtesy, signup_wish, vague_wish, yes_or_no
from mailbot.store import games, keys
from mailbot.store.keys import Key, Question
from mailbot.store.outbox import Rank

_MOST_A_DAY = 100  # mails to people who are in no game yet, so that forged requests cannot use up the sending limit


def _wish(mail: Mail) -> tuple[str, str] | None:
    subject = "" if mail.is_reply or mail.is_forward else mail.subject
    return signup_wish(mail.text) or signup_wish(subject) or (("join", "") if vague_wish(mail.text) else None)


def _also_plays(step: Step, mail: Mail) -> bool:
    """Whether the mail may hold something for a game that its sender is in, which must not be lost."""
    other = [line for line in mail.text.split("\n") if not (is_courtesy(line) or signup_wish(line) or vague_wish(line))]
    return any(len(line.split()) > 1 for line in other) and games.is_playing(step.db, mail.sender or "")


def _welcomes(game: Game, address: str) -> bool:
    if game.signup is None or address in game.host or game.person_at(address):
        return False
    return not game.signup.allow or address in game.signup.allow or address[address.rfind("@") :] in game.signup.allow


def _write(step: Step, game: Game | None, mail: Mail, template: str, **values: object) -> str | None:
    address = mail.sender or ""
    if allowance(step, game, address, "questions") < 0 or keys.count(step.db, "", "signups", step.now) > _MOST_A_DAY:
        step.note(game, Note("signup_unanswered", address))
        return None
    return step.post(game, address, template, Rank.ANSWER, mail, dict(values))


def take_signup(step: Step, mail: Mail, arrived: int, shown: list[Key], asked: Question | None) -> int | None:
    """Deal with a mail that asks for a place or confirms one, and return the game (0 for none). Others give None."""
    address = mail.sender or ""
    if asked and asked.kind == "join" and shown[0].address == address and not signup_wish(mail.text):
        return _confirm(step, mail, arrived, shown[0], asked)
    if (wish := _wish(mail)) is None or not address.isascii() or _also_plays(step, mail):
        return None
    open_ids = games.taking_signups(step.db)
    chosen = [key.game for key in shown[:1] if key.game in open_ids] or games_named(
        f"{mail.subject} {mail.text[:200].partition(' as ')[0]}", games.folded_names(step.db, open_ids)
    )
    found = [game for key in chosen or open_ids if key and _welcomes(game := games.load(step.db, key), address)]
    # A game that has begun takes only backups and spectators.
    found = [game for game in found if wish[0] != "join" or not game.state.seats] or found
    if len(found) != 1:
        if found:
            _write(step, None, mail, "signup_which", names=[game.name for game in found])
        return 0 if found else None
    _ask_to_confirm(step, found[0], mail, wish, Question("", "join", arrived, mail.stored))
    return found[0].id


def _ask_to_confirm(step: Step, game: Game, mail: Mail, wish: tuple[str, str], question: Question) -> None:
    try:
        if not wish[1]:
            raise Refused(Refusal("no_name"))
        name = check_newcomer(game, *wish)
    except Refused as refused:
        _write(step, game, mail, "signup_refused", r=refused.refusal)
    else:
        if token := _write(step, game, mail, "question_join", part=wish[0], wanted=name):
            keys.ask(step.db, replace(question, token=token))


def _confirm(step: Step, mail: Mail, arrived: int, key: Key, asked: Question) -> int | None:
    game, wish = games.load(step.db, key.game or 0), _wish(read_mail(asked.held))
    forged = verdict(mail, step.config.mail.known_provider) == "fail"
    if forged or not wish or not is_live(key, game, arrived) or not _welcomes(game, key.address):
        return None
    said = True if re.match(r"(?i)\s*yes please\b", mail.text) else yes_or_no(mail.text, wish[1])[0]
    if said is None:
        _ask_to_confirm(step, game, mail, wish, asked)
        return game.id
    keys.settle(step.db, asked)
    try:
        if not said:
            raise Refused(Refusal("not_signed_up"))
        person = admit(step, game, wish[0], check_newcomer(game, *wish), key.address)
    except Refused as refused:
        _write(step, game, mail, "signup_refused", r=refused.refusal)
        return game.id
    keys.reset(step.db, key.address, "questions")
    values = {"part": wish[0], "seats": table_size(game), "backups_wanted": backups_wanted(game)}
    step.tell(game, person, "welcome", Rank.ANSWER, mail, commitment=game.commitment, **values)
    step.note(game, Note("signed_up", f"{person.name} at {key.address}", wish[0]))
    if not deal_if_full(step, game) and wish[0] == "join" and len(game.roster) == table_size(game):
        step.alert(game, Note("backup_wanted"))
    games.save(step.db, game)
    return game.id
