"""What all channels share about sign-ups: who may join, under which name, and the answers if they cannot."""

from engine.orders import Refusal, Refused
from mailbot.channels.limits import allowance
from mailbot.hosting.handle import report
from mailbot.hosting.newcomers import check_newcomer
from mailbot.hosting.unit import Unit
from mailbot.model.commands import Part
from mailbot.model.contacts import FORUM, Contact
from mailbot.model.notes import Note
from mailbot.model.notices import News
from mailbot.model.records import Game
from mailbot.parse.player import speaker_for
from mailbot.parse.signup import reads_as_an_order
from mailbot.store import people

_MOST_A_DAY = 100  # answers to people who are in no game yet, so that they cannot use up a sending limit


class WhichSignup(News, template="signup_which"):
    names: list[str]


class SignupRefused(News, template="signup_refused"):
    r: Refusal


def welcomes(game: Game, contact: Contact, *listed_as: str) -> bool:
    """Whether a contact may sign up. `listed_as` are the entries of `signup.allow` that would admit it."""
    is_barred = contact.channel == FORUM and not game.organiser.may_use_forum
    if game.signup is None or game.person_at(contact) or is_barred:
        return False
    if host := game.host_at(contact):
        return game.host_plays and host is game.host
    return not game.signup.allow or not set(listed_as).isdisjoint(game.signup.allow)


def checked_name(game: Game, part: Part, wanted: str) -> str:
    """The tidied name that a newcomer has chosen. Raises Refused."""
    if not wanted:
        raise Refused(Refusal("no_name"))
    name = check_newcomer(game, part, wanted)
    if reads_as_an_order(name, speaker_for(game, name)):
        raise Refused(Refusal("name_like_order", name=name))
    return name


def may_answer(unit: Unit, game: Game | None, contact: Contact) -> bool:
    """Count one more answer to a newcomer. If it is one too many, the host is told instead."""
    is_capped = allowance(unit, game, contact, "questions") < 0
    if is_capped or people.count_message(unit.db, "", "signups", unit.now) > _MOST_A_DAY:
        report(unit, game, Note("signup_unanswered", str(contact)))
        return False
    return True
