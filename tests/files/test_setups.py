"""Setups as a host writes them, the docs on writing them, and the engine's ignorance of them."""

import ast
import dataclasses
import re
import tomllib
from collections import Counter
from typing import Literal, get_args, get_origin, get_type_hints

import pytest

from engine import phases, rule
from engine import setup as vocabulary
from engine.chance import Chance
from mailbot.errors import BadFile
from mailbot.files.game import load_game
from mailbot.files.library import library
from mailbot.files.setups import load_setup, locate, shipped
from mailbot.play import as_json, play
from mailbot.render.templates import render
from tests.support.club import cli, referee, write_toml
from tests.support.paths import ROOT, examples

ENGINE = sorted((ROOT / "engine").rglob("*.py"))
GUIDE = (ROOT / "docs" / "writing-a-setup.md").read_text(encoding="utf-8")
EXAMPLES = examples("writing-a-setup.md")
MOOR = EXAMPLES["moor.toml"]
PURE = set("__future__ collections dataclasses engine functools hashlib itertools math re typing".split())


def loaded(folder, text):
    (folder / "moor.toml").write_text(text, encoding="utf-8")
    return load_setup(folder / "moor.toml").setup


def faults(folder, text):
    with pytest.raises(BadFile) as refusal:
        loaded(folder, text)
    return str(refusal.value).splitlines()


def test_no_role_is_named_in_the_engine():
    names = {name for setup in shipped() for name in load_setup(locate(setup)).setup.roles} | {*library().setup.roles}
    plain_words = ("Heir", "Survivor", "Visitor")  # also for whoever inherits, is left at the end, or visits
    pattern = "|".join(n if n in plain_words else f"(?i:{'.?'.join(map(re.escape, n.split()))})" for n in names)
    found = {
        path.name: re.findall(rf"(?<![A-Za-z])(?:{pattern})s?(?![a-z])", path.read_text("utf-8")) for path in ENGINE
    }
    assert {file: words for file, words in found.items() if words} == {}


def test_the_engine_cannot_reach_the_world():
    nodes = [node for path in ENGINE for node in ast.walk(ast.parse(path.read_text("utf-8")))]
    modules = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    modules += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
    assert {module.partition(".")[0] for module in modules} <= PURE
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    assert names.isdisjoint(("open", "print", "input", "exec", "eval", "__import__"))


def test_the_vocabulary_page_has_every_key_and_choice():
    def choices(hint):
        return get_args(hint) if get_origin(hint) is Literal else [c for arg in get_args(hint) for c in choices(arg)]

    words = {*rule.WORDS, *rule.READERS, "has", "extends", "clock", "like", "also"}
    keys = list(rule.effect_keys().items())
    for kind in {rule.Ability, *filter(dataclasses.is_dataclass, vars(vocabulary).values())}:
        keys += [(field.name, get_type_hints(kind)[field.name]) for field in dataclasses.fields(kind)]
    for key, hint in keys:
        words |= {key.rstrip("_"), *choices(hint)}
    page = (ROOT / "docs/reference/vocabulary.md").read_text(encoding="utf-8")
    assert [word for word in sorted(words - {""}) if not re.search(rf"`{re.escape(word)}(`| =)", page)] == []


def test_every_shipped_setup_has_plain_words():
    for setup in (library().setup, *(load_setup(locate(name)).setup for name in shipped())):
        roles = [role for name in setup.dealt_roles if not (role := setup.roles[name]).believes]
        keys = [key for own in (*roles, *setup.statuses.values(), *setup.groups.values()) for key in own.abilities]
        goals = [own.goal for own in (*roles, *setup.factions.values()) if own.goal and own.goal.in_play != ("self",)]
        assert [key for key in (*keys, *setup.everyone) if not setup.abilities[key].says] == []
        assert [goal for goal in goals if not goal.says] == []


def test_the_guide_plays_as_it_says(tmp_path):
    for name, text in EXAMPLES.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    assert "a sound setup" in cli("check", tmp_path / "moor.toml").output
    _, night, day = as_json(play(load_game(tmp_path / "rehearsal.toml")))["phases"]
    assert (night["answers"]["Sara"], day["dead"], night["refused"] + day["refused"]) == ([True], ["Gus"], [])
    (fault,) = faults(tmp_path, MOOR.replace('step = "kill"\n', 'step = "kil"\n'))
    assert fault[fault.index("moor.toml") :] in GUIDE


@pytest.mark.parametrize("keys", re.findall(r"(?m)^\| .* \| `(.*effects.*)` \|$", GUIDE))
def test_the_guides_other_powers_load(tmp_path, keys):
    role = f'[roles.Odd]\nfaction = "Mafia"\nabilities = [{{ verb = "zap", {keys} }}]'
    setup = loaded(tmp_path, f"{MOOR}\n{role}")
    assert setup.abilities[setup.roles["Odd"].abilities[0]].verb == "zap"


ASKING = ', ask = { can = "kill" }, answers = ["has blood in mind", "is harmless"]'
WRONG = [
    ('do = "inspect"', 'do = "inspekt"', ["abilities.scry.effects[1].do", 'Did you mean "inspect"']),
    ('nights = "even"', 'nights = "evens"', ["abilities.maul.nights", 'Did you mean "even"']),
    ('faction = "Wild"', 'faction = "Wilde"', ["roles.Wolf.faction", 'Did you mean "Wild"']),
    ('["Seer", "Wolf"]', '["Sear", "Wolf"]', ["roles.Widow.goal.outlive", 'Did you mean "Seer"']),
    ('"lynched"', '"linched"', ["roles.Martyr.abilities[1].trigger", 'Did you mean "lynched"']),
    ("Townie = 1", "Twonie = 1", ["deals[1]", 'Did you mean "Townie"']),
    ("night_reveals", "night_reveal", ["rules.night_reveal", 'Did you mean "night_reveals"']),
    ('["maul"]', '["maul", "protect", { like = "block", verb = "protect" }]', ["roles.Wolf.abilities", "share"]),
]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        *WRONG,
        ('"classic"', '"clasic"', ["extends", 'Did you mean "classic"']),
        ('"classic"', '"moor"', ["extends", "leads back"]),
        ('"classic"', '"~nobody-at-all/\\u0000"', ["extends", "neither"]),
        ('["Seer", "Wolf"]', "[]", ["roles.Widow.goal", "names nobody"]),
        ('["Seer", "Wolf"]', '["Cop"]', ["roles.Widow.goal", "no deal has"]),
        ('outlive = ["Seer", "Wolf"]', 'did = "foil"', ["roles.Widow.goal", "no ability that can"]),
        ('in_play = ["Wild"]', 'in_play = ["self"]', ["factions.Wild.goal", "one player"]),
        (ASKING, "", ["abilities.scry.effects[1]", "needs `learn`"]),
        ('step = "inspect"\n', "", ["abilities.scry.step", "needs a step"]),
        ('step = "inspect"\n', 'like = "investgate"\n', ["abilities.scry.like", 'Did you mean "investigate"']),
        ('effects = [{ do = "inspect"', 'effect = [{ do = "inspect"', ["abilities.scry.effect:", '"effects"']),
        ('faction = "Wild"', 'lik = "Goon"', ["roles.Wolf.lik", 'Did you mean "like"']),
        ('nights = "even"', 'verb = "vote"', ["abilities.maul.verb", "already a command"]),
        ('nights = "even"', 'nights = "even"\nonly_nights = 1', ["abilities.maul.only_nights", "none of these"]),
        ('nights = "even"', "rolls = [6]", ["roles.Wolf.die", "roll of 6"]),
        ("Goon = 2", "Goon = 0", ["deals[1].Goon", "from 1"]),
        ("Goon = 2", '"1-shot Goon" = 2', ["deals[1]", "no ability of its own"]),
    ],
)
def test_one_slip_is_one_fault_with_its_place_and_fix(tmp_path, old, new, words):
    (fault,) = faults(tmp_path, MOOR.replace(old, new))
    assert all(word in fault for word in words), fault


def test_every_fault_is_named_at_once(tmp_path):
    text = MOOR.replace('harmless"] }', 'harmless"] }, { do = "disguise" }')
    for old, new, _ in WRONG:
        text = text.replace(old, new)
    found = faults(tmp_path, text)
    for words in [*(words for _, _, words in WRONG), ["abilities.scry.effects[2]", "as_role"]]:
        assert sum(all(word in fault for word in words) for fault in found) == 1, (words, found)
    assert len(found) == len(WRONG) + 1


@pytest.mark.parametrize("junk", ['"x"', "-1", "[[]]", "[{}]", "true"])
def test_junk_under_any_key_is_a_fault_or_a_setup_that_has_rules(tmp_path, junk):
    refused = 0
    for line in re.finditer(r"(?m)^\w+ = (.*)$", MOOR):
        try:
            setup = loaded(tmp_path, MOOR[: line.start(1)] + junk + MOOR[line.end(1) :])
        except BadFile:
            refused += 1
        else:
            assert "== Widow (" in render("parts/rules.txt", setup=setup, clock=None)
    assert refused > 10


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: f"```toml\n{text}```\n".encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.replace("Goon", "GOON").replace('"Town"', '"town"').replace("step =", "Step =").encode(),
        lambda text: text.replace('["maul"]', '"maul"').replace("2-shot Doctor", "two shot doc").encode(),
    ],
)
def test_a_setup_reads_the_same_however_it_is_saved(tmp_path, save):
    (tmp_path / "odd.toml").write_bytes(save(MOOR))
    assert load_setup(tmp_path / "odd.toml").setup == loaded(tmp_path, MOOR)


def test_a_card_names_the_rivals_that_a_setup_adds(tmp_path):
    rules = render("parts/rules.txt", setup=loaded(tmp_path, MOOR), clock=None)
    assert "Your rivals: the Mafia and the Wild." in rules


@pytest.mark.parametrize(("name", "variants"), [("c9", 4), ("matrix6", 6), ("mountainous", 1), ("cop-13er", 1)])
def test_the_seed_draws_every_variant_about_equally(name, variants):
    setup = load_setup(locate(name)).setup
    players = [f"P{n}" for n in range(sum(setup.deals[0].values()))]
    openings = (phases.begin(setup, players, (), {}, Chance(seed)) for seed in range(100 * variants))
    drawn = Counter(tuple(sorted(seat.role for seat in opening.state.seats)) for opening in openings)
    assert len(drawn) == variants
    assert all(70 < times < 130 for times in drawn.values())


def test_matrix6_deals_the_rows_and_columns_of_its_table():
    rows = [
        ("Jailkeeper", "Townie", "Goon"),
        ("Mafia Roleblocker", "Cop", "Doctor"),
        ("1-shot Bulletproof", "Goon", "Tracker"),
    ]
    lines = [Counter(line) + Counter(Goon=1, Townie=5) for line in (*rows, *zip(*rows, strict=True))]
    assert tomllib.loads(locate("matrix6").read_text(encoding="utf-8"))["deals"] == lines


@pytest.mark.parametrize(
    ("rules", "orders"),
    [
        ({}, {"N1": ["Ann: guard Toni", "Bob: guard Toni", "Gus: kill Toni"]}),
        ({"ties": "lot"}, {"D1": ["Ann: vote Bob", "Bob: vote Ann"]}),
    ],
)
def test_a_lot_falls_on_one_of_two_equals_by_the_seed(tmp_path, rules, orders):
    roles = {"Ann": "Bodyguard", "Bob": "Bodyguard", "Toni": "Townie", "Gus": "Goon"}
    games = [referee(tmp_path, setup="classic", seed=n, roles=roles, rules=rules, orders=orders) for n in range(12)]
    assert {tuple(game["phases"][-1]["dead"]) for game in games} == {("Ann",), ("Bob",)}


@pytest.mark.parametrize(
    ("section", "name", "change"),
    [
        ("factions", "Werewolves", {"tags": ("furry",)}),
        ("factions", "Cult", {"aliases": ("Flock",)}),
        ("groups", "Mafia", {"hours": ("night",)}),
        ("groups", "Werewolves", {"hours": ("night",)}),
        ("groups", "Masons", {"hours": ("night",)}),
        ("groups", "Masons 2", {"hours": ("night",)}),
        ("groups", "Neighborhood", {"hours": ("day",)}),
        ("statuses", "doused", {"tags": ("wet",)}),
    ],
)
def test_one_key_of_a_library_side_group_or_status_leaves_its_others(tmp_path, section, name, change):
    path = write_toml(tmp_path / "own.toml", {"extends": "classic", section: {name: change}})
    stock = library().setup
    model = stock.group(name.removesuffix(" 2")) if section == "groups" else getattr(stock, section)[name]
    assert getattr(load_setup(path).setup, section)[name] == dataclasses.replace(model, **change)
