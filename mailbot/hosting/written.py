"""Host a game whose commands are written in its file. The file is the channel; the database is in memory."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

from engine.orders import Refusal, Refused
from mailbot.files.game import Given, Plan, seating
from mailbot.hosting.handle import handle
from mailbot.hosting.starting import create
from mailbot.hosting.unit import Unit
from mailbot.model.answers import Receipt
from mailbot.model.commands import Actor, CaughtUp, Command, Declined, Orders
from mailbot.model.desk import DESK, Resolve, Ruling, Story, Unclear
from mailbot.model.errors import BadFile
from mailbot.model.records import Game, Resolved
from mailbot.model.words import fold, suggest
from mailbot.parse.grammar import parse
from mailbot.parse.host import HostLine, bind, parse_host, person_named
from mailbot.parse.player import speaker_for
from mailbot.parse.writing.quotes import new_writing
from mailbot.store import games
from mailbot.store.db import open_in_memory

_NOW = 1_800_000_000  # any time will do, since none passes
Said = Iterator[tuple[str, Command]]  # each with its sender: "host" or a player


@dataclass(frozen=True)
class Hosted:
    game: Game
    history: list[Resolved]
    refused: list[list[tuple[str, Refusal]]]  # for each phase


def host_written(plan: Plan, commands: dict[str, Given] | None = None) -> Hosted:
    """From an export's `commands`, or else from the file's mails."""
    players, backups = seating(plan)
    mails = {} if commands else written_mails(plan, players + backups)
    to_come, refused = {*(commands or mails)}, list[list[tuple[str, Refusal]]]()
    with closing(open_in_memory()) as db:
        game = create(unit := Unit(db, _NOW), plan, written=True)
        while to_come and game.running:
            to_come.discard(phase := str(game.state.phase))
            said = _recorded(commands.get(phase, Given())) if commands else _read(game, mails.get(phase, ()))
            refused.append([(sender, r) for sender, command in said for r in _give(unit, game, sender, command)])
            if game.running:
                handle(unit, Actor("host", game.id), Resolve(phase), _NOW)
                handle(unit, Actor("bot", game.id), CaughtUp(), _NOW)
        return Hosted(game, games.history(db, game), refused)


def _give(unit: Unit, game: Game, sender: str, command: Command) -> list[Refusal]:
    unit.receipt, unit.done = Receipt(), []
    handle(unit, Actor("host" if command.actor == "host" else "player", game.id, sender), command, _NOW)
    return [*unit.receipt.refused, *(done.refusal for done in unit.done if done.refusal)]


def _recorded(given: Given) -> Said:
    yield from (("host", ruling) for ruling in given.rulings)
    yield from ((name, Orders(requests)) for name, requests in given.orders.items())


def _read(game: Game, mails: Sequence[tuple[str, str]]) -> Said:
    """Only what bears on the outcome: there is nobody to talk to or to answer."""
    for sender, text in mails:
        if sender != "host":
            yield sender, _orders(game, sender, text)
        for line in parse_host(text, names=game.seated) if sender == "host" else ():
            if isinstance(line, Refusal) or issubclass(DESK[line.word], Ruling | Story):
                yield sender, bind(line, game, _NOW)
            elif line.word != "as":
                yield sender, Unclear(Refusal("mail_only"), source=line.source)
            else:
                try:
                    name = person_named(line.parts["name"], {fold(name): name for name in game.seated})
                    yield name, _orders(game, name, line.text)
                except Refused as refused:
                    yield sender, Unclear(refused.refusal, source=line.source)


def _orders(game: Game, name: str, text: str) -> Command:
    reading = parse(speaker_for(game, name), new_writing(text)[0])
    return Orders(reading.requests, reading.unclear) if reading else Declined(Refusal("nothing", text))


def written_mails(plan: Plan, people: Sequence[str]) -> dict[str, list[tuple[str, str]]]:
    """Each phase's mails, as sender and text."""
    senders = {fold(name): name for name in (*people, "host")}
    mails: dict[str, list[tuple[str, str]]] = {phase: [] for phase in plan.file.orders}
    faults = []
    for phase, entries in plan.file.orders.items():
        for entry in entries:
            colons = [i for i, char in enumerate(entry[:80]) if char in ":："]
            # A name may itself hold a colon, so one spelled exactly goes before one that only folds alike.
            exact = [i for i in reversed(colons) if entry[:i] in senders.values()]
            colon = next((i for i in (*exact, *colons) if fold(entry[:i]) in senders), None)
            if colon is not None:
                sender, text = senders[fold(entry[:colon])], entry[colon + 1 :].strip()
                mails[phase].append((sender, text))
                for line in parse_host(text) if sender == "host" else ():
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
