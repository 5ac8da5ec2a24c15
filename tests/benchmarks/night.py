"""Time a classic night beside `mafia` 1.0.0 from PyPI: `python tests/benchmarks/night.py`.

Both get a freshly dealt game, made outside the clock, and the same four orders: a kill, a protection of
someone else, a block and an investigation. The clock covers making the orders, handing them in and
resolving the night, which for us includes judging each order and testing for the game's end. The table of
110 is ten such tables, with vigilantes for nine of the kills, as a faction has only one. Batches take
turns, and a ratio is the median over the rounds, so that a busy machine slows all alike.
"""

import gc
import random
import statistics
import sys
import time

import mafia

from engine import phases
from engine.book import submit
from engine.chance import Chance
from engine.orders import Request
from mailbot.files.setups import load_setup, locate
from mailbot.simulate.game import Lineup
from mailbot.simulate.random_policy import AtRandom
from mailbot.simulate.run import play_batch

SETUP = load_setup(locate("classic")).setup
TABLE = ["Goon", "Mafia Roleblocker", "Cop", "Doctor", *["Townie"] * 7]
ORDERS = [(0, "kill", 4), (1, "block", 6), (2, "investigate", 0), (3, "protect", 5)]
CHANCE, ROUNDS, BATCH = Chance(1), 60, 20


def deal(tables):
    roles = TABLE + ["Vigilante", *TABLE[1:]] * (tables - 1)
    return {f"P{seat}": role for seat, role in enumerate(roles)}


def our_night(tables):
    roles = deal(tables)
    opening = phases.begin(SETUP, list(roles), (), roles, CHANCE)
    orders = [(11 * n + seat, verb, f"P{11 * n + aim}") for n in range(tables) for seat, verb, aim in ORDERS]

    def night():
        state, book = opening.state, opening.book
        for seat, verb, target in orders:
            book = submit(SETUP, state, book, seat, [Request(verb, target)]).book
        return phases.resolve(SETUP, state, book, CHANCE)

    return night


def their_night():
    game = mafia.Game()
    town, mob = game.add_faction(mafia.Town()), game.add_faction(mafia.Mafia("Mafia"))
    roles = [mafia.Goon(mob), mafia.Roleblocker(mob), mafia.Cop(town), mafia.Doctor(town)]
    roles += [mafia.Villager(town) for _ in range(7)]
    players = [game.add_player(f"P{seat}", role) for seat, role in enumerate(roles)]
    game.begin()

    def night():
        phase = mafia.Night(0)
        phase.add_action(mafia.FactionAction(mob, mafia.Kill(players[0], players[4])))
        phase.add_action(mafia.Roleblock(players[1], players[6]))
        phase.add_action(mafia.Investigate(players[2], players[0]))
        phase.add_action(mafia.Protect(players[3], players[5]))
        game.resolve(phase)
        return players

    return night


def whole_game(seed):
    """As `mailbot simulate --policy random` plays it: the deal, the choices and the tally are on the clock too."""
    roles = deal(1)
    table = Lineup(SETUP, list(roles), [], roles)
    return lambda: play_batch(table, AtRandom, seed, range(1))


def seconds_each(jobs):
    gc.collect()
    start = time.process_time()
    for job in jobs:
        job()
    return (time.process_time() - start) / len(jobs)


def main():
    assert [player.name for player in their_night()() if not player.alive] == ["P4"]
    assert [seat.player for seat in our_night(1)().state.seats if seat.dead] == ["P4"]
    assert sum(seat.dead for seat in our_night(10)().state.seats) == 10
    makers = {
        "mafia, night of 11": lambda _: their_night(),
        "night of 11": lambda _: our_night(1),
        "night of 110": lambda _: our_night(10),
        "whole game of 11": whole_game,
    }
    times = {name: [] for name in makers}
    for turn in range(ROUNDS):
        for name in random.Random(turn).sample(list(makers), len(makers)):
            times[name].append(seconds_each([makers[name](turn * BATCH + n) for n in range(BATCH)]))
    for name, seconds in times.items():
        print(f"{name:20} {statistics.median(seconds) * 1e6:7.0f} µs")
    missed = False
    for ours, base, most in [
        ("night of 11", "mafia, night of 11", 0.5),
        ("night of 110", "night of 11", 10),
        ("whole game of 11", "mafia, night of 11", 5),
    ]:
        ratio = statistics.median(a / b for a, b in zip(times[ours], times[base], strict=True))
        missed |= ratio > most
        print(f"{ours} / {base}: {ratio:.2f} (at most {most})")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
