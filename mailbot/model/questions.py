"""A question that waits for someone's answer."""

from dataclasses import dataclass, field
from typing import Literal

from mailbot.model.commands import Actor, AnyCommand

QuestionKind = Literal[
    "order",  # did the player mean these orders?
    "talk",  # should this talk go out, though part of it looks secret?
    "offer",  # should this prose go out as talk?
    "post",  # did the player post this vote?
    "desk",  # did the host mean these commands?
    "consent",  # may a host who plays send this player's card elsewhere?
    "standby",  # is this backup still free?
    "join",  # did this person ask to sign up?
    "sender",  # did they send this message?
    "address",  # did they send it from this other address?
    "game",  # which game is this message for?
]

Choices = dict[str, tuple[AnyCommand, ...]]  # the commands that each answer gives, by its word


@dataclass(frozen=True)
class Question:
    """Hosting stores it. A mail's key, a button or a bare "yes" only points at one, by its `ref`."""

    kind: QuestionKind
    asked: Actor  # who may answer, and in which game
    at: int
    turn: int  # the game's turn when it was asked
    choices: Choices
    shown: str = ""  # the words that a "yes" may repeat
    about: str = ""  # for a consent, the player whose card would go elsewhere
    # The store keeps these in columns of their own.
    message: bytes = field(default=b"", compare=False)  # a message that is held, for its channel to read after a "yes"
    ref: str = field(default="", compare=False)
    lapsed: bool = field(default=False, compare=False)  # it was overtaken, and a "yes" is refused with that reason
