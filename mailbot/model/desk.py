"""The host's commands. Each class is the one definition from which its grammar, help and command line are made.

A group of a form's pattern fills the field of its name. A field's annotation says how those words are read.
"""

from dataclasses import dataclass, field
from typing import Annotated, ClassVar, Literal

from engine.orders import Refusal, Request
from mailbot.model.commands import AnyPlayers, Command, Mark

Seated = Annotated[str, "seated"]  # someone who has, had or waits for a seat
Known = Annotated[str, "known"]  # anyone in the game
Doomed = Annotated[str, "doomed"]  # someone seated, or nobody
Phase = Annotated[str, "phase"]
Text = Annotated[str, "text"]
Anyway = Annotated[bool, "flag"]  # the host has been warned
LeftOut = tuple[str, ...]  # the kinds of text that were taken out of one

_PHASE = r"(?P<phase>(?:n(?:ight)?|d(?:ay)?|t(?:wilight)?) ?\d{1,3})"
_NAME = r"(?P<name>.+)"
_WHO = r"(?P<name>.+?)(?::| is| to| at| =)? "
_ANYWAY = r"(?:,? (?P<anyway>anyway))?"
_POWER = r"(?:an? |the |his |her |their )?[\"“]?(?P<ability>[^\W\d][\w' -]{0,40}?)[\"”]?"
_ADDRESS = r"(?P<address><?[^ ]+@.+)"


@dataclass(frozen=True)
class Form:
    example: str  # its first word is the command's
    pattern: str | None  # what may follow that word; None for a colon and a text
    topic: Literal["look", "clock", "phases", "speak", "rulings", "people", "thread"]
    needs_play: bool = True
    shell: bool = True  # whether `mailbot WORD` gives it; `mailbot host WORD` always does

    @property
    def word(self) -> str:
        return self.example.split()[0].rstrip(":")

    @property
    def secretless(self) -> bool:
        return self.word in SECRETLESS


class HostCommand(Command, actor="host"):
    form: ClassVar[Form]

    def __init_subclass__(cls, form: Form | None = None, kind: str = "") -> None:
        super().__init_subclass__(kind=form.word if form else kind)
        if form:
            cls.form, DESK[form.word] = form, cls


DESK: dict[str, type[HostCommand]] = {}
# All that a host who plays may give: none shows a secret, or decides anything for one player.
SECRETLESS = (
    "help", "status", "log", "pause", "resume", "extend", "deadline", "resolve", "end", "announce", "story", "prod",
    "replace", "address", "player", "backup", "spectator", "drop", "thread", "alias",
)  # fmt: skip


class Unclear(HostCommand, kind="unclear"):
    """Words that could not be made a command. With no source, it is the whole message that was not taken."""

    refusal: Refusal
    meant: str = ""  # the command, if only its arguments were at fault


class Help(HostCommand, form=Form("help", "", "look", needs_play=False, shell=False)):
    """These commands."""


class Status(HostCommand, form=Form("status", "", "look", needs_play=False, shell=False)):
    """The phase, its deadline and the standing orders."""


class ShowDigest(HostCommand, form=Form("digest", "", "look", needs_play=False)):
    """The digest of the open phase: trouble, orders and goals."""


class Log(HostCommand, form=Form("log", "", "look", needs_play=False)):
    """Every command that the host has given."""


class Preview(HostCommand, form=Form("preview", f"{_PHASE}?", "look")):
    """What would happen if the phase ended now. Changes nothing."""

    phase: Phase = ""


class Pause(HostCommand, form=Form("pause", "(?:the game)?", "clock")):
    """Stop the clock."""


class Resume(HostCommand, form=Form("resume", "(?:the game)?", "clock")):
    """Start the clock again."""


_EXTEND = rf"(?:(?:{_PHASE}|the deadline|the night|the day|the twilight|the pregame) )?(?:by )?(?P<length>\d.*)"


class Extend(HostCommand, form=Form("extend 12h", _EXTEND, "clock")):
    """Move the deadline."""

    length: Annotated[int, "length"]
    phase: Phase = ""


class Deadline(HostCommand, form=Form("deadline 2027-01-31 23:00", r"(?P<time>.*(?:\d|midnight|noon).*)", "clock")):
    """Set the deadline."""

    time: Annotated[int, "time"]


class Resolve(HostCommand, form=Form("resolve N2", _PHASE, "phases")):
    """Close a phase on the worker's next pass."""

    phase: Phase


class Approve(HostCommand, form=Form("approve N2", _PHASE, "phases")):
    """Release a result that is held for approval."""

    phase: Phase


_RULING = (
    r"(?:the |my )?(?P<word>modkill|revive|role|give|take|lynch|outed|replace|end)"
    r"(?::? (?:of |on )?(?!anyway$)(?P<name>.+?)(?:(?: ?:| with) (?P<detail>.+?))?)?"
)


class Undo(HostCommand, form=Form("undo N2", f"(?:{_PHASE}|{_RULING}){_ANYWAY}", "phases", needs_play=False)):
    """Reopen the last phase, or take back one ruling by its own words."""

    phase: Phase = ""
    word: Annotated[str, "word"] = ""
    name: Doomed = ""
    detail: str = ""
    anyway: Anyway = False


class End(HostCommand, form=Form("end", "(?:the game)?", "phases", needs_play=False)):
    """End the game where it stands."""


class As(HostCommand, form=Form("as NAME: spy NAME", None, "speak")):
    """Enter an order for a player."""

    name: Known
    commands: Annotated[tuple[AnyPlayers, ...], "orders"]
    proposed_after: int | None = field(default=None, kw_only=True)  # how many entries the phase had, if it was proposed


class Tell(HostCommand, form=Form("tell NAME: text", None, "speak", needs_play=False)):
    """Write to one player."""

    name: Known
    text: Text
    left_out: LeftOut = field(default=(), kw_only=True)


class Announce(HostCommand, form=Form("announce: text", None, "speak", needs_play=False)):
    """Write to everyone."""

    text: Text
    left_out: LeftOut = field(default=(), kw_only=True)


class Prod(HostCommand, form=Form("prod NAME", _NAME, "speak")):
    """Ask a quiet player to write."""

    name: Seated


class Story(HostCommand, form=Form("story: text", None, "speak")):
    """Tell the story of the next post yourself."""

    text: Text
    left_out: LeftOut = field(default=(), kw_only=True)


_REPLACE = r"(?P<name>.+?)(?: (?:with|by) (?P<backup>.+))?"


class Replace(HostCommand, form=Form("replace NAME with BACKUP", _REPLACE, "rulings")):
    """Give a seat to a backup."""

    name: Seated
    backup: Seated = ""  # the next, if none is named
    why: Literal["host", "quit", "inactive"] = "host"


class Modkill(HostCommand, form=Form("modkill NAME", _NAME, "rulings")):
    """Take a player out, as if dead."""

    name: Seated


class Revive(HostCommand, form=Form("revive NAME", f"(?P<name>.+?){_ANYWAY}", "rulings")):
    """Bring back a player who is dead or has left."""

    name: Seated
    anyway: Anyway = False


class Recast(
    HostCommand, form=Form("role NAME: 1-shot Cop", r"(?:of |for )?(?P<name>.+?) ?[:=] ?(?P<role>.+)", "rulings")
):
    """Give a player another role, with its side."""

    name: Seated
    role: str
    addition: str = field(default="", kw_only=True)  # to the setup, once it is ruled


_NUMBER = r"\d{1,9}|one|two|three|four|five|once|twice"
_GIVE = (
    rf"(?P<name>.+?) ?: ?(?:an? )?(?:(?P<uses>{_NUMBER})(?: ?x|[ -]shots?| uses?| more)?(?: of)? )?{_POWER}"
    rf"(?:,? \(?(?:x ?)?(?P<uses_>{_NUMBER})(?:x|[ -]shots?| uses?| times?)?\)?)?"
)


class Give(HostCommand, form=Form("give NAME: protect", _GIVE, "rulings")):
    """Give a player an ability: one use, unless you add a number."""

    name: Seated
    ability: str
    uses: Annotated[int, "uses"] = 1
    addition: str = field(default="", kw_only=True)


class Take(HostCommand, form=Form("take NAME: protect", rf"(?:from )?(?P<name>.+?) ?: ?{_POWER}", "rulings")):
    """Take an ability from a player."""

    name: Seated
    ability: str


class Lynch(HostCommand, form=Form("lynch NAME", _NAME, "rulings")):
    """End the day with this lynch, or with "nobody", whatever the votes."""

    name: Doomed


class Outed(HostCommand, form=Form("outed NAME", _NAME, "rulings")):
    """Rule that a player has said too much."""

    name: Seated


_READDRESS = rf"(?:of )?{_WHO}(?P<addresses><?[^ ]+@.+)"


class Address(HostCommand, form=Form("address NAME name@example.org", _READDRESS, "people", needs_play=False)):
    """Change someone's address."""

    name: Known
    addresses: Annotated[tuple[str, ...], "list"]


class Player(HostCommand, form=Form("player NAME name@example.org", _WHO + _ADDRESS, "people", needs_play=False)):
    """Add a player during sign-ups."""

    name: str
    address: str


_BACKUP = rf"(?P<name>[^@]+?)(?:(?::| is| at| =)? {_ADDRESS})?"


class Backup(HostCommand, form=Form("backup NAME name@example.org", _BACKUP, "people", needs_play=False, shell=False)):
    """Add a backup."""

    name: str
    address: str = ""  # a ruling has none


class Spectator(HostCommand, form=Form("spectator NAME name@example.org", _WHO + _ADDRESS, "people", needs_play=False)):
    """Add a spectator."""

    name: str
    address: str


class Drop(HostCommand, form=Form("drop NAME", _NAME, "people", needs_play=False)):
    """Take off someone who has no seat."""

    name: Known


@dataclass(frozen=True)
class CountLine:
    """One line of a pasted count."""

    source: str
    votes: tuple[tuple[str, str | None], ...] = ()  # each voter and their target; with none, they are not voting
    refusal: Refusal | None = None
    mark: Mark | None = None


class Votes(HostCommand, form=Form("votes: NAME (2): NAME, NAME", None, "thread")):
    """Enter a pasted vote count."""

    lines: Annotated[tuple[CountLine, ...], "count"]
    posters: tuple[str, ...] = field(default=(), kw_only=True)  # who are seen to be active


_THREAD = r"(?:is |to |at )?(?P<address>none|off|[^ ]+[./@][^ ]+)"


class MoveThread(HostCommand, form=Form("thread https://forum.example.org/t/42", _THREAD, "thread", needs_play=False)):
    """Follow another topic or list, or none."""

    address: str


_ALIAS = r"(?P<name>.+?) ?(?::| is| as|=) (?P<alias>.+)"


class Alias(HostCommand, form=Form("alias NAME is forum_name", _ALIAS, "thread", needs_play=False)):
    """Give a player another name, such as the one on the forum."""

    name: Known
    alias: str


class Act(HostCommand, kind="act"):
    """A player's order that acted at once. No host writes it: it is here to keep its place among the rulings."""

    name: str
    request: Request
    order: str  # spelled


class Retract(HostCommand, kind="retract"):
    """What `undo` with a ruling's words leaves in the record. It takes back the latest that has them."""

    word: str
    name: str
    detail: str = ""


class Reopen(HostCommand, kind="reopen"):
    """What `undo` leaves in the record of a phase in which an order had ended the game. A replay goes on from it."""

    phase: str


class Permit(HostCommand, kind="permit"):
    """A cohost's answer to a host who plays, and wants to send this person's card elsewhere."""

    name: str
    terms: str
    agreed: bool


# Those that change the game itself, and so are in its record.
Ruling = (
    Replace | Modkill | Outed | Backup | Drop | End | Act | Revive | Recast | Give | Take | Lynch | Retract | Reopen
)
Undoable = Replace | Modkill | Outed | Revive | Recast | Give | Take | Lynch
AnyHosts = (
    Ruling | Unclear | Help | Status | ShowDigest | Log | Preview | Pause | Resume | Extend | Deadline | Resolve
    | Approve | Undo | As | Tell | Announce | Story | Address | Player | Spectator | Votes | MoveThread | Alias | Prod
    | Permit
)  # fmt: skip


class Propose(HostCommand, kind="propose"):
    """Commands that are likely but not sure, and wait for a yes."""

    commands: tuple[AnyHosts, ...]
    lines: tuple[str, ...] = ()  # of a text in them, which read as commands themselves
    otherwise: tuple[AnyHosts, ...] = ()  # what is to be done if those are


def retraction_of(ruling: Undoable) -> Retract:
    match ruling:
        case Replace(backup=detail) | Recast(role=detail) | Take(ability=detail):
            return Retract(ruling.kind, ruling.name, detail)
        case Give():
            return Retract(ruling.kind, ruling.name, f"{ruling.uses} " * (ruling.uses > 1) + ruling.ability)
    return Retract(ruling.kind, ruling.name)


def spell_ruling(ruling: Ruling) -> str:
    """For people to read, in words that would give it again."""
    match ruling:
        case Act():
            return f"as {ruling.name}: {ruling.order}"
        case End():
            return ruling.kind
        case Reopen():
            return f"undo {ruling.phase}"
        case Backup() | Drop():
            return f"{ruling.kind} {ruling.name}"
    own = ruling if isinstance(ruling, Retract) else retraction_of(ruling)
    detail = own.detail and (" with " if own.word == "replace" else ": ") + own.detail
    return "undo " * (own is ruling) + f"{own.word} {own.name}{detail}"
