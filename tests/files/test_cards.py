"""The host's own cards in a game file, and the filters that a setup may have."""

import pytest

from mailbot.errors import Problem
from tests.support.by_hand import CARDS, LAKE, LAKE_ROLES
from tests.support.club import HOST, cli, write_toml
from tests.support.paths import examples

PLAYERS = {name: f"{name}@example.org" for name in CARDS}
TOWER = {"name": "Tower", "host": HOST, "setup": "by-hand", "players": PLAYERS, "cards": CARDS}


def faults(path):
    """What `mailbot check` refuses in a file."""
    try:
        cli("check", path)
    except Problem as problem:
        return str(problem)
    return ""


@pytest.mark.parametrize("name", examples("by-hand.md"))
def test_the_manuals_examples_are_sound(tmp_path, name):
    (tmp_path / name).write_text(examples("by-hand.md")[name], encoding="utf-8")
    assert faults(tmp_path / name) == ""


@pytest.mark.parametrize("name", ["crowns.toml", "cult.toml", "popcorn.toml"])
def test_simulated_players_obey_prices_and_filters(tmp_path, name):
    (tmp_path / name).write_text(examples("writing-a-setup.md")[name], encoding="utf-8")
    result = cli("simulate", tmp_path / name, "--games", 30, "--jobs", 1)
    assert (result.exit_code, "Town" in result.output) == (0, True)


def test_the_refusal_of_an_unknown_role_offers_to_deal_it_by_hand(tmp_path):
    said = faults(write_toml(tmp_path / "game.toml", {"setup": "classic", "roles": LAKE_ROLES}))
    assert ("[by_hand]" in said, "nights_wait" in said) == (True, True)
    assert faults(write_toml(tmp_path / "game.toml", LAKE | {"roles": LAKE_ROLES})) == ""


def test_simulate_says_what_it_leaves_out(tmp_path):
    path = write_toml(tmp_path / "game.toml", LAKE | {"roles": LAKE_ROLES})
    assert "by hand did nothing" in cli("simulate", path, "--games", 5, "--jobs", 1).output
    with pytest.raises(Problem, match="cannot be simulated"):
        cli("simulate", write_toml(path, TOWER))


@pytest.mark.parametrize(
    ("table", "fault"),
    [
        (LAKE | {"roles": LAKE_ROLES, "rules": {}}, "nights_wait"),
        (TOWER | {"rules": {"nights_wait": False}}, "nights_wait"),
        (TOWER | {"cards": {name: CARDS[name] for name in list(CARDS)[1:]}}, "Rudi"),
        (TOWER | {"cards": CARDS | {"Zork": CARDS["Uma"]}}, "Zork"),
        (TOWER | {"cards": CARDS | {"Uma": {"role": "Medium", "txet": "Hm."}}}, 'Did you mean "text"'),
    ],
)
def test_a_mistake_is_named(tmp_path, table, fault):
    assert fault in faults(write_toml(tmp_path / "game.toml", table))


@pytest.mark.parametrize(
    ("only_on", "sound"),
    [
        ('{ none = { is = "Mafia" } }', True),
        ('{ is = "Cop" }', False),
        ('{ none = { is = "Town" } }', False),
        ('{ can = "kill" }', False),
        ('{ in_play = "Cop" }', False),
        ("{ chance = 50 }", False),
    ],
)
def test_a_filter_may_use_only_what_its_player_knows(tmp_path, only_on, sound):
    ability = f'{{ verb = "zap", step = "kill", only_on = {only_on}, effects = {{ do = "kill" }} }}'
    head = 'extends = "classic"\ntitle = "Zap"\ndeals = [{ Zapper = 1, Cop = 1, "Serial Killer" = 1, Townie = 4 }]'
    (path := tmp_path / "zap.toml").write_text(f'{head}\n[roles.Zapper]\nfaction = "Mafia"\nabilities = [{ability}]')
    assert faults(path) == "" if sound else "only_on: the player does not know" in faults(path)
