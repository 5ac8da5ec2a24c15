"""What every command has in common, and the commands that lower layers build.

A command that people type is defined in `hosting/commands/`, beside its handler. Its class registers itself here, which
is how the parser, the help and the journal find it. A command holds exact names and values, already parsed.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, Literal, Self, Union, dataclass_transform

from engine.orders import Request

Part = Literal["join", "backup", "spectate"]
Topic = Literal["look", "clock", "phases", "speak", "result", "rulings", "people", "thread"]  # of a host's command
Readers = Literal["everyone", "team", "host"]
# Why talk is held back: part of it reads as a secret order, is addressed to someone in private, or repeats a private
# message of the bot's.
Secrecy = Literal["order", "aside", "pasted"]
LONGEST_TALK = 4000
DEAD = "#dead"  # the chat of the players who are out; no group can have this name
HOST, COHOST = "host", "cohost"  # the hosts' names; further cohosts are "cohost 2" and so on

COMMANDS: dict[tuple[str, str], type[Command]] = {}  # by actor and kind, as the journal stores them
PLAYER_WORDS: dict[str, tuple[Spelling, type[PlayerCommand]]] = {}
HOST_WORDS: dict[str, type[HostCommand]] = {}


@dataclass(frozen=True)
class Actor:
    """Who gives a command, and in which game. "bot" is the clock, or a channel with something to report."""

    kind: Literal["host", "player", "newcomer", "bot"]
    game: int | None
    name: str = ""


@dataclass(frozen=True)
class Spelling:
    """How a player writes a command, and what the help says of it."""

    word: str
    phrases: str = ""  # the ways to write it, with commas between them
    line: str = ""  # or a pattern for a whole line, whose group is the request's text
    help: str = ""
    topic: Literal["settings", "look"] = "look"  # the line of the help on which it stands
    harmless: bool = False  # it is obeyed even where the words around it cast doubt on it
    yields: bool = True  # a player's name or a setup's verb with this spelling wins; a new word must allow that


@dataclass(frozen=True)
class Form:
    """How a host writes a command. A group of the pattern fills the command's field of the same name."""

    example: str  # its first word is the command's name
    pattern: str | None  # what may follow that word; None for a colon and a text
    topic: Topic
    needs_play: bool = True  # it is refused before the deal and after the end
    secretless: bool = False  # a host who plays may give it: it shows no secret, and decides nothing for one player
    shell: bool = True  # whether `mailbot WORD` gives it; `mailbot host WORD` always does
    synonyms: str = ""  # other words that give it
    shares: str = ""  # another command's word, which gives this one if only this pattern fits
    hints: str = ""  # words in a sentence that suggest this command; the host is then asked
    remark: str = ""  # follows the example in the help; "{message}" becomes the channel's word for one
    playing_remark: str | None = None  # the same for a host who plays, if it differs

    @property
    def word(self) -> str:
        return self.example.split()[0].rstrip(":")

    def remark_for(self, message: str, plays: bool) -> str:
        remark = self.playing_remark if plays and self.playing_remark is not None else self.remark
        return remark.format(message=message)


class AnySubclass:
    """An annotation which tells pydantic that a field holds any subclass of its type, wherever that is defined."""

    def __get_pydantic_core_schema__(self, base: type, handler: Any) -> Any:
        return handler.generate_schema(Union[tuple(_leaves(base))])  # noqa: UP007


def _leaves(base: Any) -> list[type]:
    return list(dict.fromkeys(leaf for child in base.__subclasses__() for leaf in _leaves(child))) or [base]


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class _Registered:
    actor: ClassVar[str]
    kind: ClassVar[str]

    def __init_subclass__(cls, kind: str = "", actor: str = "") -> None:
        cls.actor = actor or getattr(cls, "actor", "")
        if kind:  # it is stored as a field too, so that pydantic can tell the subclasses apart
            tagged: Any = cls
            tagged.__annotations__["kind"], tagged.kind = Literal[kind], field(default=kind, kw_only=True)
            COMMANDS[cls.actor, kind] = tagged
        dataclass(frozen=True)(cls)


class Command(_Registered):
    """Each subclass is a frozen dataclass."""

    source: str = field(default="", kw_only=True, compare=False)  # the original words: quoted, but never parsed again


class PlayerCommand(Command, actor="player"):
    """A command of a player, a backup, a spectator or someone who is out."""

    def __init_subclass__(cls, kind: str = "", spellings: Sequence[Spelling] = ()) -> None:
        super().__init_subclass__(kind)
        PLAYER_WORDS.update({spelling.word: (spelling, cls) for spelling in spellings})

    @classmethod
    def read(cls, request: Request) -> Self:
        """Build the command from one of its spellings, or raise Refused."""
        return cls()


class HostCommand(Command, actor="host"):
    """The docstring of a subclass with a `form` is its help on the command line."""

    form: ClassVar[Form]

    def __init_subclass__(cls, form: Form | None = None, kind: str = "") -> None:
        super().__init_subclass__(form.word if form else kind)
        if form:
            cls.form, HOST_WORDS[form.word] = form, cls

    @property
    def sends_a_result(self) -> bool:
        """If so, it is held back when another command of its message was refused or is in doubt."""
        return self.kind in ("resolve", "approve")


class BotCommand(Command, actor="bot"):
    """A report from the clock or from a channel."""


AnyCommand = Annotated[Command, AnySubclass()]
AnyPlayerCommand = Annotated[PlayerCommand, AnySubclass()]
AnyHostCommand = Annotated[HostCommand, AnySubclass()]

# The fields of a host's command. The annotation tells `parse/host_line.py` how to read the words.
Seated = Annotated[str, "seated"]  # someone who has, had or waits for a seat
Known = Annotated[str, "known"]  # anyone in the game
SeatedOrNobody = Annotated[str, "seated or nobody"]
PhaseName = Annotated[str, "phase"]
Text = Annotated[str, "text"]
Flag = Annotated[bool, "flag"]
NAME = r"(?P<name>.+)"
PHASE = r"(?P<phase>(?:n(?:ight)?|d(?:ay)?|t(?:wilight)?) ?\d{1,3})"
ANYWAY = r"(?:,? (?P<anyway>anyway))?"
