"""Whole games played at random, straight through the engine."""

import random
from dataclasses import dataclass, replace
from pathlib import Path

from engine import limits, phases
from engine.book import submit
from engine.chance import Chance
from engine.choices import random_request
from engine.orders import Book, Request
from engine.phases import Outcome
from engine.setup import Rules, Setup
from engine.state import State
from mailbot.files.composing import dealt_role
from mailbot.files.setups import load_setup, locate, shipped

OWN_SETUPS = Path(__file__).parent / "cases" / "setups"
SETUPS = [*shipped(), *sorted(path.name for path in OWN_SETUPS.glob("*.toml"))]
LIMITS = ["", "", "", "1-shot ", "2-shot ", "Odd-night ", "Even-night "]
LONGEST = 40  # phases: some deals can only stall


@dataclass(frozen=True)
class Turn:
    state: State
    opening_book: Book
    mails: list[tuple[int, list[Request]]]
    book: Book
    outcome: Outcome


@dataclass(frozen=True)
class Game:
    setup: Setup
    chance: Chance
    turns: list[Turn]


def random_setup(name, resolution, rng):
    """The setup with this resolution. One that leaves the deal to the host gets a random deal and settings."""
    setup = load_setup(locate(name, OWN_SETUPS)).setup
    rules: Rules = replace(setup.rules, resolution=resolution)
    if not setup.deals:
        library, deal = list(setup.roles), {"Townie": 1, "Goon": 1}
        for role in rng.choices(library, k=rng.randint(4, 14)):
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
        if not state.phase.is_night and rng.random() < 0.2:
            tonight = replace(state, phase=state.phase.next(setup))
            requests += [
                random_request(setup, tonight, seat, k, rng.random) for k in limits.usable(setup, tonight, seat)
            ]
        if rng.random() < 0.1:
            requests.append(Request(rng.choice(["pass", "cancel", "final", "unvote"])))
        mails.append((seat, [request for request in requests if request]))
    return mails


def entered(setup, state, book, mails):
    for seat, requests in mails:
        book = submit(setup, state, book, seat, requests).book
    return book


def play(setup, seed):
    rng, chance = random.Random(seed), Chance(seed)
    players = [f"P{n}" for n in range(sum(rng.choice(setup.deals).values()))]
    outcome, turns = phases.begin(setup, players, ["B1", "B2"], {}, chance), []
    while not outcome.state.over and len(turns) < LONGEST:
        state, opening_book = outcome.state, outcome.book
        mails = random_mails(setup, state, rng)
        book = entered(setup, state, opening_book, mails)
        outcome = phases.resolve(setup, state, book, chance)
        turns.append(Turn(state, opening_book, mails, book, outcome))
    return Game(setup, chance, turns)


def random_game(name, resolution, seed):
    return play(random_setup(name, resolution, random.Random(seed)), seed)
