"""Ask a question, and keep track of the orders that wait for a player's "yes"."""

from collections.abc import Callable
from dataclasses import replace

from engine.orders import Request
from mailbot.hosting.unit import Unit
from mailbot.model.answers import Paragraph, Proposed, Receipt, Unsaid
from mailbot.model.commands import Actor
from mailbot.model.questions import Choices, Question
from mailbot.model.readings import Accept, Dropped, Orders, Talk
from mailbot.model.records import Game
from mailbot.store import questions

_MOST_OPEN = 5  # questions about one player's orders; the oldest then lapses


def as_player(game: Game, name: str) -> Actor:
    return Actor("player", game.id, name)


def ask_in_receipt(unit: Unit, receipt: Receipt, shown: Paragraph, question: Question) -> None:
    """Ask a question in a receipt, which can hold only one. An earlier one about orders is asked again afterwards."""
    waiting = next((part for part in receipt.answers if isinstance(part, Proposed | Unsaid)), None)
    receipt.answers = [*(part for part in receipt.answers if part is not waiting), shown]
    receipt.asks = questions.add(unit.db, question)
    if isinstance(waiting, Proposed):
        others = tuple(other.requests for other in waiting.proposal.others)
        ask_afterwards(unit, receipt, Orders((), likely=waiting.proposal.requests, alternatives=others))


def ask_afterwards(unit: Unit, receipt: Receipt, command: Orders | Talk) -> None:
    """Queue a command that asks a question, to run after any answer to the receipt's present question."""
    if asked := receipt.asks:
        choices = {word: (*commands, command) for word, commands in asked.choices.items()}
        receipt.asks = questions.add(unit.db, replace(asked, choices=choices))


def accept_in(question: Question) -> Accept:
    """The orders that a question of the kind "order" is about."""
    accept = question.choices["yes"][0]
    assert isinstance(accept, Accept)
    return accept


def proposed_to(unit: Unit, game: Game, name: str) -> list[Accept]:
    """The orders about which a player has been asked, and has not answered. The latest is last."""
    return [accept_in(question) for question in questions.waiting(unit.db, game.id, "order", name)]


def last_proposed(unit: Unit, game: Game, name: str) -> tuple[Request, ...]:
    return tuple(request for accept in proposed_to(unit, game, name)[-1:] for request in accept.requests)


def proposed_orders(unit: Unit, game: Game) -> dict[str, list[Accept]]:
    """The unanswered proposals of every player in play."""
    found: dict[str, list[Accept]] = {}
    for question in questions.waiting(unit.db, game.id, "order"):
        if question.asked.name in game.players:
            found.setdefault(question.asked.name, []).append(accept_in(question))
    return found


def propose(unit: Unit, game: Game, name: str, receipt: Receipt, offer: Accept) -> None:
    """Ask a player whether they meant these orders. If they were asked before, the orders keep their first time."""
    accept = next((old for old in proposed_to(unit, game, name) if _options(old) == _options(offer)), offer)
    choices: Choices = {"yes": (accept,), "no": (Dropped(accept),)}
    choices |= {str(number): (other,) for number, other in enumerate(accept.others, 2)}
    question = Question("order", as_player(game, name), accept.at, game.state.turn, choices, ", ".join(accept.orders))
    ask_in_receipt(unit, receipt, Proposed(accept), question)
    questions.lapse(unit.db, questions.waiting(unit.db, game.id, "order", name)[:-_MOST_OPEN])


def _options(accept: Accept) -> list[tuple[str, ...]]:
    return [own.orders for own in (accept, *accept.others)]


def withdraw_proposals(
    unit: Unit, game: Game, name: str | None = None, which: Callable[[Accept], object] = lambda accept: True
) -> None:
    """Let some or all of the questions about orders lapse, for one player or for everyone."""
    waiting = questions.waiting(unit.db, game.id, "order", name)
    questions.lapse(unit.db, [question for question in waiting if which(accept_in(question))])


def consents_about(unit: Unit, game: Game, name: str) -> list[Question]:
    """The open questions on whether this player's card may go elsewhere: one to them, and one to each cohost."""
    return [question for question in questions.waiting(unit.db, game.id, "consent") if question.about == name]
