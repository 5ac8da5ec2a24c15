"""What follows when an order acts at once."""

from engine.book import Answer
from engine.events import public
from engine.orders import request_of, spell
from mailbot.hosting.closing import close_phase
from mailbot.hosting.seats import announce_ruling
from mailbot.hosting.unit import Unit
from mailbot.model.notices import RulingMade
from mailbot.model.records import Game
from mailbot.model.rulings import Act
from mailbot.store import games


def take_effect(unit: Unit, game: Game, answer: Answer, arrived: int) -> None:
    """The game's book is the answer's already."""
    before, timer = game.state, game.timer
    game.state, game.events = answer.state or before, [*game.events, *answer.events]
    for order in (taken.order for taken in answer.taken if taken.at_once and taken.order):
        name, request = before.name(order.seat), request_of(game.setup, before, order)
        game.rulings.append(Act(name, request, spell(game.setup, before, order)))
    if game.book.hammered or game.state.in_play != before.in_play:
        # No mail that is found later is put before this.
        game.opening_book, timer.acted_entry = game.book, games.last_entry(unit.db)
        timer.acted = max(timer.acted, timer.latest_entry, arrived)
    if game.state.over:
        close_phase(unit, game)
    elif answer.events:
        announce_ruling(unit, game, answer.events)
        if news := public(answer.events):
            unit.tell_host(game, RulingMade(news, []))
