"""Roles as hosts name them, their own wording, and the deals of a lot."""

from collections import Counter

import pytest

from engine import phases
from engine.chance import Chance
from mailbot.errors import BadFile
from mailbot.files.role_builder import dealt_role
from mailbot.files.setups import load_setup, locate
from tests.support.club import referee, write_toml

CLASSIC = load_setup(locate("classic")).setup
TABLE = {"Gus": "Goon", "Cora": "Cop", "Toni": "Townie", "Vera": "Townie", "Uma": "Townie"}


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("one-shot vigilante", "1-shot Vigilante"),
        ("ODD NIGHT cop", "Odd-night Cop"),
        ("Town Macho Odd-Night Cop", "Town Odd-night Macho Cop"),
        ("Mafia Rolecop", "Mafia Role Cop"),
        ("JOAT (Cop, Doctor)", "Jack of all Trades (Cop, Doctor)"),
    ],
)
def test_two_spellings_are_one_role(written, plain):
    def meaning(name):
        setup, role = dealt_role(CLASSIC, name)
        rules = [setup.rule[key] for key in setup.rules_of(role)]
        return setup.roles[role].faction, Counter((r.effects, r.shots, r.own_shots, r.nights) for r in rules)

    assert meaning(written) == meaning(plain)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("Odd-night Even-night Cop", "cannot both hold"),
        ("1-shot 2-shot Cop", "cannot both hold"),
        ("Compulsive Townie", "Townie"),
        ("Day Doctor", "does nothing"),
        ("JOAT (Cop, Cop)", "one role twice"),
        ("Mafia Innocent Child", "only be of one side"),
        ("Town Traitor", "outside a team"),
        ("Town Cpo", "Cpo"),
    ],
)
def test_a_name_that_cannot_be_honoured_is_refused(name, words):
    with pytest.raises(ValueError, match=words):
        dealt_role(CLASSIC, name)


def test_a_recruit_within_one_faction_is_refused(tmp_path):
    rule = {"step": "other", "effects": [{"do": "recruit", "if_target": ["Townie"]}]}
    table = {"extends": "classic", "roles": {"Mayor Elect": {"faction": "Town", "abilities": [rule]}}}
    with pytest.raises(BadFile, match="of the Town already"):
        load_setup(write_toml(tmp_path / "own.toml", table))


def test_a_games_own_wording_is_on_the_card_and_in_the_post(tmp_path):
    wording = {
        "roles": {"Cop": "You are the purser."},
        "abilities": {"Cop": "You search a cabin."},
        "goals": {"Town": "the mutiny is put down"},
        "deaths": {"Cop": "The keys were never found."},
    }
    result = referee(tmp_path, setup="classic", roles=TABLE, wording=wording, orders={"N1": ["Gus: kill Cora"]})
    for words in ("You are the purser.", "You search a cabin.", "when the mutiny is put down"):
        assert words in result["cards"]["Cora"]
        assert words not in result["cards"]["Gus"]
    assert "The keys were never found." in result["phases"][0]["post"]


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ({"wording": {"roles": {"Purser": "Hello."}}}, "no such role"),
        ({"story": {"dyed": ["{player} is gone."]}}, 'Did you mean "died"'),
        ({"story": {"quiet": ["{player} slept."]}}, "stands for nothing here"),
    ],
)
def test_wording_that_could_never_be_read_is_refused(tmp_path, table, words):
    with pytest.raises(BadFile, match=words):
        referee(tmp_path, setup="classic", roles=TABLE, **table)


def dealt(name, size, seeds):
    setup, players = load_setup(locate(name)).setup, [f"P{n}" for n in range(size)]
    return [phases.begin(setup, players, (), {}, Chance(seed)).state for seed in range(seeds)]


def test_letters_are_drawn_by_their_weights():
    """In C9++ each of seven letters is a T half of the time, and an odd number of them brings a Serial Killer."""
    killers = [any("Serial Killer" in seat.role for seat in state.seats) for state in dealt("c9++", 13, 400)]
    assert 170 < sum(killers) < 230


def test_a_pile_leaves_its_rest_spare_and_always_deals_what_it_must():
    states = dealt("millers-hollow", 10, 100)
    piles = {tuple(sorted([*(seat.role for seat in state.seats), *state.spare])) for state in states}
    assert [len(pile) for pile in piles] == [12]
    assert all({"Cupid", "Werewolf"} <= {seat.role for seat in state.seats} for state in states)
    assert len({tuple(sorted(state.spare)) for state in states}) > 8
