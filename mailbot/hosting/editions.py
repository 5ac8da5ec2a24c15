"""Bring a game that an earlier release began under today's edition of the rules."""

from engine.rulings import sifted
from mailbot.hosting.seats import announce_ruling
from mailbot.hosting.unit import Unit
from mailbot.model.records import Game


def adopt_edition(unit: Unit, game: Game) -> None:
    """A phase is replayed under one edition. So one in which something has been ruled, or has acted, keeps its own."""
    if game.state.edition == unit.edition or game.rulings or not game.running:
        return
    state = game.state.but(edition=unit.edition)
    outcome, opening = (sifted(game.setup, state, book, []) for book in (game.book, game.opening_book))
    game.state, game.book, game.opening_book = state, outcome.book, opening.book
    announce_ruling(unit, game, outcome.events)
    for person in game.people:  # the first edition counted silence by role, so that count begins again
        person.heard = max(person.heard, state.turn - 1)
