"""Whatever `check` accepts can change an outcome.

Each effect, option and key is put into a rule, in each place where a rule can act. If that is accepted, some seeded
game must come out otherwise without it, though everyone sends the same mails.
"""

import random
from dataclasses import replace
from functools import cache

import pytest

from engine import groups, limits, phases
from engine.book import submit
from engine.chance import Chance
from engine.choices import random_request
from engine.effects.restrictions import is_open
from engine.rule import ALWAYS, EFFECTS, Ability, Condition, effect_keys
from mailbot.doctor.file_checks import check_files
from mailbot.errors import Problem
from mailbot.files.rule_checks import rule_faults, unused_keys
from mailbot.files.setups import checked_setup, load_setup, locate, shipped
from tests.support.club import referee
from tests.support.paths import CASES

SEEDS, PHASES = 150, 8
ZEAL = {"probe": 0.7, "stab": 0.12, "smash": 0.12, "poison": 0.12}  # how often each is ordered, if not a quarter
PLACES = {
    "a night's order": {"step": "block"},
    "a night's order, at once": {"at_once": True},
    "a pregame's order": {"when": "pregame", "step": "block"},
    "a day's order": {"when": "day"},
    "a twilight's order": {"when": "twilight", "after": "death"},
    "a passive with a step": {"passive": True, "step": "block"},
    "a passive": {"passive": True, "when": ALWAYS},
    **{trigger: {"trigger": trigger, "step": "kill"} for trigger in ("targeted", "killed")},
    **{trigger: {"trigger": trigger} for trigger in ("start", "opening", "closing", "died", "lynch")},
}
TOWN = Condition(is_=("Town",))
# Two values where one is required, and otherwise one to set against the default.
OPTIONS = {
    "announce": ["seen"], "to": [("everyone",)], "learn": [("role", "faction"), ("faction",)], "ask": [TOWN],
    "answers": [("is good", "is bad")], "text": ["Hello, {player}.", "Goodbye."], "actions": [("investigate",)],
    "spares": [("kill",)], "absolute": [True], "outgoing": [True], "beats": [("block",), ("failure",)],
    "pierces": [("all",)], "absorbs": [1], "instead": [("Busy",), ("Boss",)], "after": [1],
    "bans": [("vote",), ("talk",)], "as_role": ["Boss", "Busy"], "as_faction": ["Mafia"], "against": [("Boss",)],
    "status": ["marked", "muted"], "abilities": [("stab",)], "lasts": ["day"], "group": ["Club", "Mafia"],
    "pools": [(("Busy", "Boss"),), (("Busy",), ("Boss",))], "number": [3, 0], "counter": ["coin", "gem"],
}  # fmt: skip
# Not shown here, since this table lacks what they wait for, such as a rule that is gained later or gained twice.
ELSEWHERE = {
    "a twilight's order": ("tell shots",),
    "start": ("take", "tell shots"),
    "a pregame's order": ("foil",),
}
OF_ANY_EFFECT = {
    "if_": {"if_": TOWN},
    "upon": {"upon": "failure"},
    "if_target": {"if_target": ("Town",)},
    "if_aimed_at": {"if_aimed_at": ("Town",)},
    "if_guessed": {"if_guessed": True},
    "on": {"on": ("Busy",)},
    "but": {"on": ("anyone",), "but": ("Town",)},
    "where": {"on": ("anyone",), "where": TOWN},
    "pick": {"on": ("anyone",), "pick": "lot"},
    "count": {"on": ("anyone",), "pick": "lot", "count": 3},
}
KEYS = {
    "hint": "Someone stirred.", "if_": Condition(is_=("Mafia",)), "beats": ("block",), "targets": ("dead",),
    "self_target": True, "team_target": False, "compulsive": True, "shots": 1, "times": 2, "cooldown": 1,
    "nights": "even", "only_nights": (2,), "from_night": 2, "repeat_target": False, "new_target": True,
    "carries": False, "after_quiet_night": True, "with_": ("stab",), "by_role": True, "carrier": True,
    "numbers": (5,), "max_length": 1, "priority": 1, "rolls": (1,),
    "only_on": Condition(none=(Condition(is_=("Club",)),)), "costs": "coin",
}  # fmt: skip


@cache
def table():
    return load_setup(CASES / "probe.setup").setup


def plain(place, do):
    """The least that is accepted of this effect in this place, if anything is."""
    spec = EFFECTS[do].spec
    needed = spec.needs[:1] or {"become": ["as_role"], "weight": ["number"]}.get(do, ())
    effect = EFFECTS[do](**{option: OPTIONS[option][0] for option in needed})
    if PLACES[place].get("trigger") in ("died", "lynch") and spec.aimed:
        effect = replace(effect, on=("Busy",))
    effect = replace(effect, to=("anyone",)) if "to" in spec.options else effect
    rule = Ability((effect,), verb="probe", takes=(*spec.forms, "P")[0], **PLACES[place])
    return rule if accepted(rule) else None


def accepted(rule):
    return not any(rule_faults(table(), rule)) and not any(unused_keys(with_rule(rule), "probe"))


def with_rule(rule):
    setup = table()
    pregame, others = rule.phases == ("pregame",), setup.abilities
    if pregame:
        others = {key: replace(other, when=("pregame", "night")) for key, other in others.items()}
    rules = replace(setup.rules, pregame=pregame, first_phase="day" if pregame else "night")
    return replace(setup, abilities=others | {"probe": rule}, rules=rules)


def seen(setup, outcome):
    """All that players are told, and all that binds them. The host's log of who sent what is no outcome."""
    state = outcome.state
    seats = [(s.fate, s.role, s.faction, s.marks, s.groups, s.inherited) for s in state.seats]
    talk = [is_open(setup, state, group) for group in ("Mafia", "Club") if groups.members(setup, state, group)]
    told = [event for event in outcome.events if event.audience != "host"]
    return told, seats, talk, state.bans, state.phase, state.counts


def differs(one, other, seed):
    rng, chance, setups = random.Random(seed), Chance(seed), (one, other)
    players = [f"P{n}" for n in range(sum(one.deals[0].values()))]
    now = [phases.begin(setup, players, ["B1", "B2"], {}, chance) for setup in setups]
    for _ in range(PHASES):
        if seen(one, now[0]) != seen(other, now[1]):
            return True
        if now[0].state.over:
            break
        for seat in range(len(players)):
            setup, state = setups[seed % 2], now[seed % 2].state
            keys = [key for key in limits.usable(setup, state, seat) if rng.random() < ZEAL.get(key, 0.25)]
            keys += ["probe"] * ("probe" in keys and seed % 4 > 1) + [None] * state.phase.is_day
            mail = list(filter(None, (random_request(setup, state, seat, key, rng.random) for key in keys)))
            mail = [replace(request, text=f"From {seat}") if request.text else request for request in mail]
            answers = [
                submit(s, at.state, at.book, seat, mail, chance=chance) for s, at in zip(setups, now, strict=True)
            ]
            heard = [(len(a.refused), [e for e in a.events if e.audience != "host"]) for a in answers]
            if heard[0] != heard[1]:
                return True
            now = [replace(at, state=a.state or at.state, book=a.book) for at, a in zip(now, answers, strict=True)]
        if now[0].state.over:
            break
        now = [phases.resolve(setup, at.state, at.book, chance) for setup, at in zip(setups, now, strict=True)]
    return False


def idle(pairs, place):
    """The names of those accepted pairs of rules that no game tells apart."""
    found = []
    for name, (rule, without) in pairs.items():
        one, other = with_rule(rule), with_rule(without)
        if (
            accepted(rule)
            and not name.startswith(ELSEWHERE.get(place, ()))
            and not any(differs(one, other, seed) for seed in range(SEEDS))
        ):
            found.append(name)
    return found


def changed(rule, **options):
    return replace(rule, effects=(rule.effects[0].but_with(**options),))


@pytest.mark.long
@pytest.mark.parametrize("place", PLACES)
def test_an_effect_and_its_options_matter(place):
    pairs = {}
    for do, kind in EFFECTS.items():
        if not (rule := plain(place, do)) or do == "nothing":
            continue
        pairs[do] = rule, replace(rule, effects=(EFFECTS["nothing"](),))
        for option in kind.spec.options:
            value = OPTIONS[option][bool(getattr(rule.effects[0], option)) and option != "to"]
            value = 2 if (do, option) == ("guard", "absorbs") else value
            pairs[f"{do} {option}"] = changed(rule, **{option: value}), rule
    assert len(pairs) > 10
    assert idle(pairs, place) == []


@pytest.mark.parametrize("place", PLACES)
def test_conditions_selectors_and_limits_matter(place):
    pairs = {}
    for do in ("tell", "votes", "fail"):
        if not (rule := plain(place, do)):
            continue
        rule = changed(rule, on=(), to=("everyone",)) if do == "tell" else rule
        for name, options in OF_ANY_EFFECT.items():
            less = {key: value for key, value in options.items() if key != name}
            pairs[f"{do} {name}"] = changed(rule, **options), changed(rule, **less)
        pairs |= {
            f"{do} {key}": (replace(rule, **{key: value}), rule)
            for key, value in KEYS.items()
            if getattr(rule, key) != value
        }
    assert pairs
    assert idle(pairs, place) == []


def test_no_option_is_left_untried():
    assert set(effect_keys()) == {"do", "else_", *OPTIONS, *OF_ANY_EFFECT}


def test_check_refuses_what_would_do_nothing_but_a_game_still_takes_it(tmp_path):
    path = tmp_path / "own.toml"
    path.write_text('extends = "classic"\n[abilities.kill]\nnumbers = [7]\n')
    assert load_setup(path).setup.abilities["kill"].numbers == (7,)
    with pytest.raises(Problem, match='numbers: this changes nothing here: it goes with takes = "number"'):
        list(check_files([path]))


@pytest.mark.parametrize("name", shipped())
def test_nothing_in_a_shipped_setup_is_idle(name):
    assert checked_setup(locate(name)).title


def test_rules_that_set_each_other_off_come_to_an_end(tmp_path):
    path = tmp_path / "own.toml"
    path.write_text("""
        extends = "classic"
        statuses.tick.abilities = [{ trigger = "start", effects = [{ do = "take", status = "tick" }, { do = "give", status = "tock" }] }]
        statuses.tock.abilities = [{ trigger = "start", effects = [{ do = "take", status = "tock" }, { do = "give", status = "tick" }] }]
        [roles.Domino]
        faction = "Town"
        abilities = [
          { trigger = "start", effects = [{ do = "give", status = "tick" }] },
          { trigger = "died", effects = [{ do = "die", on = "Domino", pick = "lot" }] },
          { trigger = "killed", step = "kill", effects = [{ do = "kill" }] },
          "kill",
        ]
    """)  # noqa: E501
    roles = {"Ada": "Domino", "Bea": "Domino", "Cleo": "Domino", "Dora": "Domino", "Gus": "Goon", "Toni": "Townie"}
    result = referee(tmp_path, setup=str(path), roles=roles, backups=None, orders={"N1": ["Ada: kill Bea"]})
    assert sorted(result["phases"][0]["dead"]) == ["Ada", "Bea", "Cleo", "Dora"]
