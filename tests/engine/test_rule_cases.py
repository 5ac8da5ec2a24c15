"""The rule cases under cases/, each refereed as `mailbot play --json` would.

A case lists phases. Each has `orders`, a mail apiece, and what must come of them:

    dead, left, refused, replaced    exactly these, and none if the key is absent
    tally                            the weighted votes
    post, told.NAME                  words in the post or in NAME's results; "!word" must be absent
    standing.NAME, at_most.NAME      NAME's orders at the deadline: just these, or none but these
    meant.NAME                       these stand or are proposed, and no others stand
    answers.NAME, chats.NAME         exactly these
    roll                             the die, which otherwise shows 6

It may also set `setup`, `rules`, `roles` and `goals`, and expect `over`, `winners` and words in `card.NAME`.
The setup "guide/NAME" is that example in docs/writing-a-setup.md.
A key that is not known, or a name that is no player's, fails the case, which would otherwise assert nothing of it.
"""

import re
import tomllib

import pytest

from engine.orders import NOBODY
from tests.support.club import referee
from tests.support.paths import CASES, examples

SHEETS = {path.stem: tomllib.loads(path.read_text(encoding="utf-8")) for path in sorted(CASES.glob("*.toml"))}
PHASE = re.compile(r"[NDT]\d+")
SHEET_KEYS = {"setup", "roles", "backups", "deaths", "refusals", "case"}
CASE_KEYS = {"name", "setup", "rules", "roles", "goals", "over", "winners", "card"}
BY_PLAYER = {"dead", "left", "refused", "replaced", "tally", "told", "standing", "at_most", "meant", "answers", "chats"}
PHASE_KEYS = {"orders", "post", "roll", *BY_PLAYER}


def mistakes(sheet, case):
    """The keys and names in a case that mean nothing. A game file's checks cover `rules`, `roles` and `goals`."""
    phases = {key: value for key, value in case.items() if PHASE.fullmatch(key)}
    found = [*sheet.keys() - SHEET_KEYS, *case.keys() - CASE_KEYS - phases.keys()]
    found += [sheet[key] for key in ("deaths", "refusals") if sheet.get(key, "any") != "any"]
    names = [*case.get("winners", []), *case.get("card", {})]
    for phase in phases.values():
        found += phase.keys() - PHASE_KEYS
        names += [name for key in BY_PLAYER for name in phase.get(key, []) if (key, name) != ("tally", NOBODY)]
        names += [name for mates in phase.get("chats", {}).values() for name in mates]
        names += phase.get("replaced", {}).values()
        names += [order.partition(":")[0].strip() for order in phase.get("orders", [])]
    players = {*case.get("roles", sheet.get("roles", {})), *sheet.get("backups", []), "host"}
    return found + [name for name in names if name not in players]


def assert_words(text, words):
    for word in words:
        found = re.search(rf"(?<!\w){re.escape(word.lstrip('!'))}(?!\w)", text, re.I)
        assert bool(found) != word.startswith("!"), (word, text)


@pytest.mark.parametrize(
    ("sheet", "case"),
    [
        pytest.param(sheet, case, id=f"{name}: {case['name']}")
        for name, sheet in SHEETS.items()
        for case in sheet["case"]
    ],
)
def test_case(tmp_path, sheet, case):
    assert mistakes(sheet, case) == [], "no such key or player"
    phases = {key: value for key, value in case.items() if PHASE.fullmatch(key)}
    own_setup = CASES / "setups" / (setup := case.get("setup", sheet["setup"]))
    if setup.startswith("guide/"):
        (own_setup := tmp_path / own_setup.name).write_text(examples("writing-a-setup.md")[own_setup.name], "utf-8")
    result = referee(
        tmp_path,
        setup=str(own_setup) if own_setup.exists() else setup,
        roles=case.get("roles", sheet.get("roles")),
        backups=sheet.get("backups"),
        rules=case.get("rules"),
        goals=case.get("goals"),
        orders={name: phase.get("orders", []) for name, phase in phases.items()},
        rolls={f"N{n}": case.get(f"N{n}", {}).get("roll", 6) for n in range(1, 12)},
    )
    assert phases.keys() <= {phase["phase"] for phase in result["phases"]}
    for got in result["phases"]:
        want = case.get(got["phase"], {})
        assert sorted(got["dead"]) == sorted(want.get("dead", [])) or sheet.get("deaths") == "any"
        assert sorted(got["left"]) == sorted(want.get("left", []))
        assert got["replaced"] == want.get("replaced", {})
        assert got["tally"] == want.get("tally", got["tally"])
        if sheet.get("refusals") != "any":
            assert {refusal["player"] for refusal in got["refused"]} == set(want.get("refused", [])), got["refused"]
        assert_words(got["post"], want.get("post", []))
        for name, words in want.get("told", {}).items():
            assert_words(got["private"].get(name, ""), words)
        for name, orders in want.get("standing", {}).items():
            assert set(got["orders"].get(name, [])) == set(orders)
        for name, orders in want.get("at_most", {}).items():
            assert set(got["orders"].get(name, [])) <= set(orders)
        for name, orders in want.get("meant", {}).items():
            standing, proposed = (set(got[key].get(name, [])) for key in ("orders", "proposed"))
            assert standing <= set(orders) <= standing | proposed
        for key in ("answers", "chats"):
            assert {name: got[key].get(name, []) for name in want.get(key, {})} == want.get(key, {})
    for name, words in case.get("card", {}).items():
        assert_words(result["cards"][name], words)
    assert result["over"] == case.get("over", False)
    assert sorted(result["winners"]) == sorted(case.get("winners", result["winners"]))


SOUND = """
setup = "classic"
[[case]]
name = "a cop finds a goon"
roles = { Gus = "Goon", Toni = "Townie", Tess = "Townie", Tim = "Townie", Cora = "Cop" }
card.Cora = ["investigate"]
N1 = { orders = ["Cora: investigate Gus"], told.Cora = ["!Town"], at_most.Tim = [], chats.Tess = [] }
"""


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("[[case]]", 'refusal = "any"\n[[case]]'),
        ("[[case]]", 'deaths = "all"\n[[case]]'),
        ("card.", "cards."),
        ("N1 =", "n1 ="),
        ("told.", "tolled."),
        ("told.Cora", "told.Kora"),
        ("at_most.Tim", "at_most.Tom"),
        ("chats.Tess", "chats.Tessa"),
        ("Cora: investigate", "Kora: investigate"),
    ],
)
def test_a_mistyped_key_or_name_fails_its_case(tmp_path, right, wrong):
    sound, mistyped = tomllib.loads(SOUND), tomllib.loads(SOUND.replace(right, wrong))
    test_case(tmp_path, sound, sound["case"][0])
    with pytest.raises(AssertionError, match="no such key or player"):
        test_case(tmp_path, mistyped, mistyped["case"][0])
