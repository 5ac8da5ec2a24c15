"""Host a game whose commands are written in its file, for `verify` and `play`. The database is in memory."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field

from engine.orders import Refusal
from engine.state import EDITION, State
from mailbot.errors import BadFile
from mailbot.files.plan import Given, Plan, seating
from mailbot.hosting.commands.bot import CaughtUp
from mailbot.hosting.commands.host.clock import Resolve
from mailbot.hosting.commands.host.speech import As, Story, Tell
from mailbot.hosting.commands.host.undo import Undo
from mailbot.hosting.creation import create
from mailbot.hosting.handle import handle
from mailbot.hosting.questions import last_proposed, proposed_orders
from mailbot.hosting.unit import Unit
from mailbot.model.answers import Receipt
from mailbot.model.commands import HOST, Actor, Command
from mailbot.model.questions import Question
from mailbot.model.readings import Declined, Orders, Unclear, Unsure
from mailbot.model.records import Game, Resolved
from mailbot.model.rulings import Reopen, Ruling
from mailbot.model.words import fold, suggest
from mailbot.parse.grammar import parse
from mailbot.parse.host import host_commands
from mailbot.parse.host_line import HostLine, read_line
from mailbot.parse.player import orders_of, speaker_for
from mailbot.read.quotes import new_writing
from mailbot.store import games
from mailbot.store.db import open_in_memory

NOW = 1_800_000_000  # any time will do, since none passes


@dataclass(frozen=True)
class Hosted:
    game: Game
    history: list[Resolved]
    refused: list[list[tuple[str, Refusal]]]  # for each phase
    dealt: State
    proposed: list[dict[str, list[str]]]  # for each phase, each player's last proposal that got no "yes"


@dataclass
class WrittenPhase:
    """One phase of a written game. It refuses the host's commands that cannot affect the outcome, such as `tell`."""

    unit: Unit
    game: Game
    refused: list[tuple[str, Refusal]] = field(default_factory=list)
    asked: dict[str, Question] = field(default_factory=dict)  # the question that each sender was last asked

    def commands_in(self, sender: str, text: str) -> Iterator[Command]:
        if sender == HOST:
            commands = host_commands(self.game, text, NOW)
            yield next(commands, Unclear(Refusal("unread", names=(text,), number=1), source=text))
            yield from commands
        else:
            reading = parse(
                speaker_for(self.game, sender, last_proposed(self.unit, self.game, sender)), new_writing(text)[0]
            )
            yield orders_of(reading) if reading else Declined(Refusal("nothing", text))

    def give(self, sender: str, command: Command) -> None:
        unit, by_host = self.unit, command.actor == "host"
        unit.receipt, earlier = Receipt(), len(unit.done)
        handle(unit, Actor("host" if by_host else "player", self.game.id, sender), command, NOW)
        refusals = (*unit.receipt.refused, *(done.refusal for done in unit.done[earlier:] if done.refusal))
        self.refused += [(sender, refusal) for refusal in refusals]
        if unit.receipt.asks:
            self.asked[sender] = unit.receipt.asks

    def give_written(self, sender: str, command: Command) -> None:
        """Give a command that was read from the file."""
        if isinstance(command, As) and command.proposed_after is None:
            self.give(command.name, command.commands[0])
        elif isinstance(command, Undo) and self.game.state.over and command.phase == str(self.game.state.phase):
            self.give(sender, Reopen(command.phase))
        elif command.actor == "host" and not _affects_the_outcome(self.game, command):
            self.give(sender, Unclear(Refusal("mail_only"), source=command.source))
        else:
            self.give(sender, command)

    def take_plainly(self, sender: str, text: str) -> None:
        """Take a message that answers no question. An export has only such messages."""
        for command in self.commands_in(sender, text):
            self.give_written(sender, command)


def _affects_the_outcome(game: Game, command: Command) -> bool:
    if isinstance(command, Tell):
        return command.goes_with_result(game)
    undoes_a_ruling = isinstance(command, Undo) and command.word not in ("", "end")
    return undoes_a_ruling or isinstance(command, Ruling | As | Story | Unsure | Unclear)


def host_written(
    plan: Plan,
    commands: dict[str, Given] | None = None,
    take: Callable[[WrittenPhase, str, str], None] = WrittenPhase.take_plainly,
) -> Hosted:
    """Play a game from an export's `commands`, or else have `take` read each of the file's messages."""
    (players, backups), commands = seating(plan), commands or {}
    mails = {} if commands else written_mails(plan, players + backups)
    to_come, refused, proposed = {*(commands or mails)}, [], []
    with closing(open_in_memory()) as db:
        game = create(unit := Unit(db, NOW), plan, written=True)
        game.replayed, dealt = bool(commands), game.state
        while game.running and any(_can_come(game, phase) for phase in to_come):
            to_come.discard(phase := str(game.state.phase))
            table, given = WrittenPhase(unit, game), commands.get(phase, Given())
            unit.edition = given.edition if phase in commands else EDITION
            for ruling in given.rulings:
                table.give("host", ruling)
            for name, requests in given.orders.items():
                table.give(name, Orders(requests))
            for sender, text in mails.get(phase, ()):
                take(table, sender, text)
            refused.append(table.refused)
            proposed.append({name: list(own[-1].orders) for name, own in proposed_orders(unit, game).items()})
            if game.running:
                unit.done, unit.notices = [], []
                handle(unit, Actor("host", game.id), Resolve(phase), NOW)
                handle(unit, Actor("bot", game.id), CaughtUp(), NOW)
        return Hosted(game, games.history(db, game), refused, dealt, proposed)


def _can_come(game: Game, phase: str) -> bool:
    """Whether a phase in the file may still open. A twilight may never do so, and must not keep the game going."""
    return phase[0] != "T" or str(game.state.phase) == phase or game.state.quiet < 2


def written_mails(plan: Plan, people: Sequence[str]) -> dict[str, list[tuple[str, str]]]:
    """Each phase's mails, as sender and text."""
    senders = {fold(name): name for name in (*people, "host")}
    mails: dict[str, list[tuple[str, str]]] = {phase: [] for phase in plan.file.orders}
    rules = plan.setup.rules
    faults = [
        f"orders.{phase}: this game has no such phase. Remove it, or change `pregame` or `nights` under [rules]."
        for phase in mails
        if (not rules.pregame if phase == "N0" else phase[0] == "N" and not rules.nights)
    ]
    for phase, entries in plan.file.orders.items():
        for entry in entries:
            colons = [i for i, char in enumerate(entry[:80]) if char in ":："]
            # A name may contain a colon, so prefer a sender who is spelled exactly to one who only folds alike.
            exact = [i for i in reversed(colons) if entry[:i] in senders.values()]
            colon = next((i for i in (*exact, *colons) if fold(entry[:i]) in senders), None)
            if colon is not None:
                sender, text = senders[fold(entry[:colon])], entry[colon + 1 :].strip()
                mails[phase].append((sender, text))
                for line in map(read_line, text.split("\n")) if sender == "host" else ():
                    if isinstance(line, HostLine) and line.word == "backup":
                        senders.setdefault(fold(line.parts["name"]), line.parts["name"])
            elif colons:
                writer = entry[: colons[0]]
                faults.append(f'orders.{phase}: "{writer}" is not in this game. {suggest(writer, senders.values())}')
            else:
                faults.append(f'orders.{phase}: "{entry}" has no sender. Write it like "Rudi: spy Japan".')
    if faults:
        raise BadFile(plan.path, faults)
    return mails
