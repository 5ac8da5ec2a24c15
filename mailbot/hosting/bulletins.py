"""What a game tells its thread. A bulletin is made of public facts, by this one function."""

from typing import Any

from mailbot.hosting.counting import outlook_of
from mailbot.hosting.unit import Unit
from mailbot.model.notices import About, Audience, Bulletin, Notice
from mailbot.model.records import Game


def publish(unit: Unit, game: Game, about: About, **news: Any) -> None:
    if game.thread:
        outlook = outlook_of(unit.db, game)
        audience = Audience("thread", (game.thread.address,), game.clock.timezone)
        unit.notices.append(Notice(audience, Bulletin(about, outlook, **news), game.id, outlook.table, game.known_to()))
