"""The rules in words: the opening post, and the exact rules behind `rules`."""

import re
from collections import Counter

import pytest

from engine.knowledge import known_to
from mailbot.files.setups import load_setup, locate, shipped
from mailbot.model.values import Clock
from mailbot.render.templates import render
from tests.support.paths import examples
from tests.support.small_game import start

STATUTE = re.compile(r"it is not so that|at least 1 of|of those with|aimed at a player by name|has landed on")


def exact_rules(path):
    return render("parts/rules.txt", setup=known_to(load_setup(path).setup, None), clock=Clock(), brief=False)


@pytest.mark.parametrize("name", shipped())
def test_no_shipped_setup_reads_like_a_statute(name):
    assert STATUTE.findall(exact_rules(locate(name))) == []


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("popcorn.toml", 'no player with "the gun" is in play'),
        ("popcorn.toml", 'you have not used "shoot" in this phase'),
        ("cult.toml", "Only if the Cult has fewer than 4 members."),
        ("crowns.toml", "when the Mafia has at least 5 crowns"),
    ],
)
def test_a_condition_reads_as_a_host_would_write_it(tmp_path, name, words):
    (tmp_path / name).write_text(examples("writing-a-setup.md")[name], encoding="utf-8")
    assert words in exact_rules(tmp_path / name)


def test_the_opening_has_a_roles_own_words_and_rules_has_the_exact_ones(club):
    (path := club.folder / "cult.toml").write_text(examples("writing-a-setup.md")["cult.toml"], encoding="utf-8")
    roles = {"Pru": "Prophet", "Rob": "Roleblocker", "Vic": "Vigilante"} | {f"Tom {n}": "Townie" for n in "ABCDEFGHI"}
    players = {name: f"{name.replace(' ', '').lower()}@example.org" for name in roles}
    texts = club.start(roles, setup=str(path), players=players).to("Rob").text, club.answer("Rob", "rules")
    assert ["unless it has had four members" in text for text in texts] == [True, False]
    assert ["fewer than 4 members" in text for text in texts] == [False, True]


def test_the_opening_of_a_closed_game_says_each_thing_once(club):
    opening = start(club).to("Bruno")[0].text
    lines = Counter(line for line in opening.split("\n") if len(line) > 40)
    assert (max(lines.values()), len(opening) < 6000, opening.count("every threat to the Town")) == (1, True, 1)
