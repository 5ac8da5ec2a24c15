"""Host a game whose commands are written in its file. The file is the channel; the database is in memory."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain

from engine.orders import Refusal
from engine.state import EDITION, State
from mailbot.errors import BadFile
from mailbot.files.game import Given, Plan, seating
from mailbot.hosting.handle import desk_answer, handle
from mailbot.hosting.proposals import still_open
from mailbot.hosting.questions import held_by
from mailbot.hosting.starting import create
from mailbot.hosting.unit import Unit
from mailbot.model.answers import Receipt
from mailbot.model.commands import Actor, CaughtUp, Command, Declined, Orders
from mailbot.model.desk import As, Propose, Reopen, Resolve, Ruling, Story, Unclear, Undo
from mailbot.model.records import Game, Question, Resolved
from mailbot.model.words import fold, suggest
from mailbot.parse.grammar import parse
from mailbot.parse.host import host_commands
from mailbot.parse.host_line import HostLine, read_line
from mailbot.parse.player import orders_of, speaker_for
from mailbot.parse.replies import assent
from mailbot.read.quotes import new_writing
from mailbot.store import games
from mailbot.store.db import open_in_memory

_NOW = 1_800_000_000  # any time will do, since none passes


@dataclass(frozen=True)
class Hosted:
    game: Game
    history: list[Resolved]
    refused: list[list[tuple[str, Refusal]]]  # for each phase
    dealt: State
    proposed: list[dict[str, list[str]]]  # likewise, the last of each player's that awaited a yes at its end


@dataclass
class _Table:
    """One phase's exchanges."""

    unit: Unit
    game: Game
    refused: list[tuple[str, Refusal]] = field(default_factory=list)
    asked: dict[str, Question | None] = field(default_factory=dict)  # by the answer to each sender's latest mail

    def give(self, sender: str, command: Command) -> None:
        unit, by_host = self.unit, command.actor == "host"
        unit.receipt, unit.done = Receipt(), []
        handle(unit, Actor("host" if by_host else "player", self.game.id, sender), command, _NOW)
        refusals = (*unit.receipt.refused, *(done.refusal for done in unit.done if done.refusal))
        self.refused += [(sender, refusal) for refusal in refusals]
        self.asked[sender] = (desk_answer(unit).asks if by_host else unit.receipt.asks) or self.asked.get(sender)

    def read(self, sender: str, text: str) -> None:
        """Only what bears on the outcome: there is nobody to talk to."""
        if asked := self.asked.pop(sender, None):
            held = held_by(asked)
            said, text = assent(text, sender, held.shown)
            for answer in () if said is None else held.yes if said else held.no:
                self._give_bearing(sender, answer)
            if said is not None and not text.strip():
                return
        if sender == "host":
            commands = host_commands(self.game, text, _NOW)
            unread = Unclear(Refusal("unread", names=(text,), number=1), source=text)
            for command in chain([next(commands, unread)], commands):
                self._give_bearing(sender, command)
        else:
            reading = parse(speaker_for(self.game, sender), new_writing(text)[0])
            self.give(sender, orders_of(reading) if reading else Declined(Refusal("nothing", text)))

    def _give_bearing(self, sender: str, command: Command) -> None:
        if isinstance(command, As) and command.proposed_after is None:
            self.give(command.name, command.commands[0])
        elif isinstance(command, Undo) and self.game.state.over and command.phase == str(self.game.state.phase):
            self.give(sender, Reopen(command.phase))
        elif command.actor == "host" and not _bears_on_the_outcome(command):
            self.give(sender, Unclear(Refusal("mail_only"), source=command.source))
        else:
            self.give(sender, command)


def _bears_on_the_outcome(command: Command) -> bool:
    of_a_ruling = isinstance(command, Undo) and command.word not in ("", "end")
    return of_a_ruling or isinstance(command, Ruling | As | Story | Propose | Unclear)


def host_written(plan: Plan, commands: dict[str, Given] | None = None) -> Hosted:
    """From an export's `commands`, or else from the file's mails."""
    players, backups = seating(plan)
    mails = {} if commands else written_mails(plan, players + backups)
    to_come, refused, proposed = {*(commands or mails)}, [], []
    with closing(open_in_memory()) as db:
        game = create(unit := Unit(db, _NOW), plan, written=True)
        game.replayed, dealt = bool(commands), game.state
        while game.running and any(_can_come(game, phase) for phase in to_come):
            to_come.discard(phase := str(game.state.phase))
            table, given = _Table(unit, game), (commands or {}).get(phase, Given())
            unit.edition = given.edition if phase in (commands or {}) else EDITION
            for ruling in given.rulings:
                table.give("host", ruling)
            for name, requests in given.orders.items():
                table.give(name, Orders(requests))
            for sender, text in mails.get(phase, ()):
                table.read(sender, text)
            refused.append(table.refused)
            proposed.append({name: list(own[-1].orders) for name, own in still_open(game).items()})
            if game.running:
                unit.done = []
                handle(unit, Actor("host", game.id), Resolve(phase), _NOW)
                handle(unit, Actor("bot", game.id), CaughtUp(), _NOW)
        return Hosted(game, games.history(db, game), refused, dealt, proposed)


def _can_come(game: Game, phase: str) -> bool:
    """A twilight may never open, and must not keep the game going for ever."""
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
            # A name may itself hold a colon, so one spelled exactly goes before one that only folds alike.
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
