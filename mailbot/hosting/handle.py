"""Run a command in a game. Every channel, a written game and a restore all change a game through `handle`."""

from engine.orders import Refused
from engine.rulings import sifted
from mailbot.hosting.ballots import recording_ballots

# Importing a module of commands registers them. Within each topic, the help lists them in this order.
from mailbot.hosting.commands import bot, site  # noqa: F401
from mailbot.hosting.commands.context import Context, HostContext, PlayerContext, execute, execute_for_player
from mailbot.hosting.commands.host import (  # noqa: F401
    chats,
    clock,
    gifts,
    people,
    result,
    rulings,
    speech,
    thread,
    undo,
    views,
)
from mailbot.hosting.commands.host.execution import execute_for_host
from mailbot.hosting.commands.player import concession, lookups, orders, posts, presence, requests, talk  # noqa: F401
from mailbot.hosting.seats import announce_ruling
from mailbot.hosting.unit import Unit
from mailbot.model.commands import COHOST, Actor, Command, HostCommand, PlayerCommand
from mailbot.model.notes import Note
from mailbot.model.readings import Posted, Report
from mailbot.model.records import Game


def handle(unit: Unit, actor: Actor, command: Command, at: int) -> None:
    """Run a command as of `at`, the time when it was given. Its notices and answers are added to the unit."""
    if command.actor != actor.kind:
        raise TypeError(f"{command.kind} is no command of a {actor.kind}")
    unit.commands.append((actor, command, at))
    if actor.game is None:
        assert isinstance(command, Report), "only a note can belong to no game"
        unit.note(None, command.note)
        return
    game = unit.game(actor.game)
    with recording_ballots(unit, game, at, command.mark.post if isinstance(command, Posted) else ""):
        _adopt_edition(unit, game)
        _execute(unit, game, actor, command, at)


def _execute(unit: Unit, game: Game, actor: Actor, command: Command, at: int) -> None:
    try:
        if isinstance(command, HostCommand):
            unit.done.append(execute_for_host(command, HostContext(unit, game, at, actor.name.startswith(COHOST))))
        elif isinstance(command, PlayerCommand):
            person = bot.speaker(unit, game, actor.name)
            execute_for_player(command, PlayerContext(unit, game, at, person, unit.receipt))
        else:
            execute(command, Context(unit, game, at))
    except Refused as refused:  # it is from someone who is not in the game
        unit.receipt.refused.append(refused.refusal)


def report(unit: Unit, game: Game | None, note: Note, *, urgent: bool = False) -> None:
    handle(unit, Actor("bot", game.id if game else None), Report(note, urgent), int(unit.now))


def _adopt_edition(unit: Unit, game: Game) -> None:
    """Bring a game that an earlier release began under today's edition of the rules.

    A phase must replay under a single edition, so one that already has a ruling or an instant order keeps the old one.
    """
    if game.state.edition == unit.edition or game.rulings or not game.running:
        return
    state = game.state.but(edition=unit.edition)
    outcome, opening = (sifted(game.setup, state, book, []) for book in (game.book, game.opening_book))
    game.state, game.book, game.opening_book = state, outcome.book, opening.book
    announce_ruling(unit, game, outcome.events)
    for person in game.people:  # the first edition counted silence by role, so that count begins again
        person.heard = max(person.heard, state.turn - 1)
