"""Whole games played at random, straight through the engine."""

import random
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace

from engine import limits, phases
from engine.book import submit
from engine.chance import Chance
from engine.choices import random_request
from engine.orders import Book, Request
from engine.phases import Outcome
from engine.setup import Rules, Setup
from engine.state import State
from mailbot.files.library import NameSyntax, library
from mailbot.files.role_builder import dealt_role
from mailbot.files.setups import load_setup, locate, shipped
from tests.support.paths import CASES

OWN_SETUPS = CASES / "setups"
MIX = "mix"  # the library's roles and modifiers, at random
REFEREED = [name for name in shipped() if name != "by-hand"]
SETUPS = [*REFEREED, MIX, *sorted(path.name for path in OWN_SETUPS.glob("*.toml"))]
LIMITS = ["", "", "", "1-shot ", "2-shot ", "Odd-night ", "Even-night "]
LONGEST = 40  # phases: some deals can only stall


@dataclass(frozen=True)
class Turn:
    state: State
    opening_book: Book
    mails: list[tuple[int, list[Request]]]
    book: Book
    acted: tuple  # the events of what acted at once
    outcome: Outcome


@dataclass(frozen=True)
class Game:
    setup: Setup
    chance: Chance
    turns: list[Turn]


def random_name(rng):
    """Not every one of these can be dealt."""
    stock, grammar = library().setup, library().grammar

    def role(depth=0):
        name = rng.choice([name for name, role in stock.roles.items() if role.abilities or not depth])
        syntax = grammar.names.get(name, NameSyntax())
        if syntax.detail and depth:
            return role(depth)
        detail = syntax.detail and {"text": "it rains", "roles": f"{role(1)}, {role(1)}"}.get(syntax.detail, role(1))
        return (
            f"{detail} {name}"
            if syntax.detail == "before"
            else f"{name} ({detail})"
            if detail
            else syntax.sided or name
        )

    def modified():
        modifiers = rng.sample(list(grammar.modifiers), rng.choice([0, 0, 1, 1, 2]))
        return " ".join([*(name.replace("{N}", rng.choice("12")) for name in modifiers), role()])

    side = rng.choice(["", "Town", "Town", "Town", "Mafia", "Mafia", "Werewolf", "Mafia B"])
    return " ".join([side, *(modified() for _ in range(rng.choice([1, 1, 2])))]).strip()


def with_random_role(setup, rng):
    while True:
        with suppress(ValueError):
            return dealt_role(setup, random_name(rng))


def random_mix(rng):
    setup, deal = load_setup(locate("classic")).setup, Counter(Townie=3, Goon=1)
    for _ in range(rng.randint(6, 11)):
        setup, role = with_random_role(setup, rng)
        deal[role] += 1
    rules = replace(
        setup.rules,
        first_phase=rng.choice(["night", "day"]),
        hammer=rng.random() < 0.5,
        pregame=rng.random() < 0.2,
        night_reveals=rng.choice(["role", "role", "faction", "nothing"]),
    )
    return replace(setup, deals=(dict(deal),), rules=rules)


def random_setup(name, resolution, rng):
    """The setup with this resolution. One that leaves the deal to the host gets a random deal and settings."""
    setup = random_mix(rng) if name == MIX else load_setup(locate(name, OWN_SETUPS)).setup
    rules: Rules = replace(setup.rules, resolution=resolution)
    if not setup.deals:
        roles, deal = list(setup.roles), {"Townie": 1, "Goon": 1}
        for role in rng.choices(roles, k=rng.randint(4, 14)):
            setup, role = dealt_role(setup, (rng.choice(LIMITS) if setup.roles[role].abilities else "") + role)
            deal[role] = deal.get(role, 0) + 1
        setup = replace(setup, deals=(deal,))
        rules = replace(
            rules,
            first_phase=rng.choice(["night", "day"]),
            lynch=rng.choice(["plurality", "plurality", "majority"]),
            ties=rng.choice(["nobody", "lot", "all"]),
            night_reveals=rng.choice(["role", "faction", "nothing"]),
        )
    return replace(setup, rules=rules)


def random_mails(setup, state, rng):
    """At most one mail from each seat. The dead write too, as they do."""
    mails = []
    for seat in range(len(state.seats)):
        keys = [key for key in limits.usable(setup, state, seat) if rng.random() < 0.85]
        keys += [None] * (rng.random() < (0.15 if state.phase.is_night else 0.9))
        requests = [random_request(setup, state, seat, key, rng.random) for key in keys]
        if state.phase.is_day and setup.rules.nights and rng.random() < 0.2:
            tonight = replace(state, phase=state.phase.next(setup))
            requests += [
                random_request(setup, tonight, seat, k, rng.random) for k in limits.usable(setup, tonight, seat)
            ]
        if rng.random() < 0.1:
            requests.append(Request(rng.choice(["pass", "cancel", "final", "unvote"])))
        mails.append((seat, [request for request in requests if request]))
    return mails


def played_out(setup, state, book, mails, chance):
    """The book at the phase's end, what came of acting at once, and the outcome."""
    acted = ()
    for seat, requests in mails:
        answer = submit(setup, state, book, seat, requests, chance=chance)
        state, book, acted = answer.state or state, answer.book, acted + answer.events
    return book, acted, Outcome(state, book, ()) if state.over else phases.resolve(setup, state, book, chance)


def play(setup, seed):
    rng, chance = random.Random(seed), Chance(seed)
    players = [f"P{n}" for n in range(sum(rng.choice(setup.deals).values()))]
    outcome, turns = phases.begin(setup, players, ["B1", "B2"], {}, chance), []
    while not outcome.state.over and len(turns) < LONGEST:
        state, opening_book = outcome.state, outcome.book
        mails = random_mails(setup, state, rng)
        book, acted, outcome = played_out(setup, state, opening_book, mails, chance)
        turns.append(Turn(state, opening_book, mails, book, acted, outcome))
    return Game(setup, chance, turns)


def random_game(name, resolution, seed):
    return play(random_setup(name, resolution, random.Random(seed)), seed)
