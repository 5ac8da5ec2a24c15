"""A question, as the commands that each answer to it gives. A channel keeps it until it is answered."""

from dataclasses import dataclass, replace

from mailbot.model.answers import Answer, Proposed, Receipt, Unsaid
from mailbot.model.commands import Accept, Consent, Dropped, Orders, Posted, Show, Talk
from mailbot.model.desk import AnyHosts
from mailbot.model.records import Question, QuestionKind
from mailbot.store.codec import decode, encode

Answering = tuple[Accept | Consent | Dropped | Orders | Posted | Show | Talk | AnyHosts, ...]


@dataclass(frozen=True)
class Held:
    who: str  # a person, or else the host
    shown: str  # the words that a yes may repeat
    yes: Answering
    no: Answering = ()
    command: Answering = ()  # the host's third answer: that a line of a text is a command after all


def question(kind: QuestionKind, at: int, held: Held) -> Question:
    return Question("", kind, at, encode(Held, held).encode())


def held_by(asked: Question) -> Held:
    return decode(Held, asked.held.decode())


def ask(receipt: Receipt, shown: Answer, asked: Question) -> None:
    """An answer asks one question. A proposal that has to make way is put again once that one is settled."""
    waiting = next((answer for answer in receipt.answers if isinstance(answer, Proposed | Unsaid)), None)
    receipt.answers = [*(answer for answer in receipt.answers if answer is not waiting), shown]
    receipt.asks = asked
    if isinstance(waiting, Proposed):
        ask_afterwards(receipt, Orders((), likely=waiting.proposal.requests))


def ask_afterwards(receipt: Receipt, command: Orders | Talk) -> None:
    if receipt.asks:
        held = held_by(receipt.asks)
        later = replace(held, yes=(*held.yes, command), no=(*held.no, command))
        receipt.asks = question(receipt.asks.kind, receipt.asks.arrived, later)
