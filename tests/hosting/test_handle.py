"""`handle`, the one way into a game."""

from contextlib import closing

import pytest

from engine.orders import Request
from mailbot.files.game import load_game
from mailbot.hosting.commands.bot import Tick
from mailbot.hosting.commands.host.rulings import Modkill
from mailbot.hosting.creation import create
from mailbot.hosting.handle import handle
from mailbot.hosting.unit import Unit
from mailbot.model.commands import Actor
from mailbot.model.notices import PhaseEnded
from mailbot.model.readings import Orders
from mailbot.store import journal
from mailbot.store.db import open_in_memory
from tests.support.club import HOST, game_table, write_toml


@pytest.fixture
def unit(tmp_path):
    with closing(open_in_memory()) as db:
        create(unit := Unit(db, 1_800_000_000), load_game(write_toml(tmp_path / "game.toml", game_table())))
        unit.notices.clear()
        yield unit


def test_hosting_needs_no_channel_and_each_notice_holds_only_its_audiences_results(unit):
    game = unit.game(1)
    game.timer.extensions = 1
    handle(unit, Actor("player", 1, "Rudi"), Orders((Request("spy", "Alf"),)), int(unit.now))
    handle(unit, Actor("bot", 1), Tick(), game.timer.deadline)
    results = {n.audience.name: n.news.events for n in unit.notices if isinstance(n.news, PhaseEnded)}
    assert len(results) == 13
    assert {name: events[0].role for name, events in results.items() if events} == {"Rudi": "Afghanistan"}


def test_a_player_cannot_give_the_hosts_command(unit):
    with pytest.raises(TypeError):
        handle(unit, Actor("player", 1, "Rudi"), Modkill("Alf"), int(unit.now))
    assert len(unit.game(1).players) == 11


def test_the_journal_holds_commands(winter):
    winter.mail(HOST, "Please modkill rudi, thanks")
    (actor, command, at), _ = journal.commands(winter.worker.db, journal.last_id(winter.worker.db))
    assert (actor, command, at) == (Actor("host", 1, "host"), Modkill("Rudi"), winter.now)
