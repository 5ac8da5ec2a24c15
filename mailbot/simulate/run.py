"""Find the game to simulate, and spread its runs over the cores."""

import os
import signal
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from engine.chance import Chance
from mailbot.errors import Problem
from mailbot.files.game import load_game
from mailbot.files.plan import GameFile, Plan, seating
from mailbot.files.setups import load_setup, locate
from mailbot.files.text import read_toml
from mailbot.model.values import Clock
from mailbot.model.words import find, fold, suggest
from mailbot.simulate.game import Lineup, NewPolicy, outcomes
from mailbot.simulate.goal_policy import ForGoal
from mailbot.simulate.random_policy import AtRandom
from mailbot.simulate.results import Tally

POLICIES: dict[str, NewPolicy] = {"random": AtRandom, "goal": ForGoal}
# A game of `goal` takes longer, and the policy's own error is wider than the interval of 2,000 games.
DEFAULT_GAMES = {"random": 10_000, "goal": 2_000}
_BATCH, _MOST_BATCHES = 50, 5000
_MOST_JOBS = 61  # Windows allows no more in one pool


def policy_named(name: str) -> str:
    if found := find(name, POLICIES):
        return found
    raise Problem(f'--policy: there is no policy "{name}". {suggest(name, POLICIES)}')


def table_of(plan: Plan) -> Lineup:
    if plan.setup.by_hand:
        raise Problem("Only its host knows what the cards of a game by hand do, so it cannot be simulated.")
    if not plan.setup.deals and not plan.fixed:
        raise Problem(
            f"{plan.setup.title} deals no roles itself. Write a game file that names it as its `setup`, "
            "and list the roles under [deal], like `Goon = 2`."
        )
    return Lineup(plan.setup, *seating(plan), plan.fixed)


def play_batch(table: Lineup, policy: NewPolicy, seed: int, numbers: range) -> Tally:
    """Play some games. Each one's seed depends only on its number, so it does not matter which core plays it."""
    tally, seeds = Tally(), Chance(seed)
    for number in numbers:
        tally.count(table.setup, outcomes(table, policy, seeds.number(f"game/{number}")))
    return tally


def simulate(table: Lineup, policy: NewPolicy, games: int, seed: int, jobs: int | None = None) -> Tally:
    total, console = Tally(), Console(stderr=True)
    columns, quiet = (*Progress.get_default_columns(), MofNCompleteColumn()), not console.file.isatty()
    # No refreshing thread: a process that has threads cannot safely fork.
    with Progress(*columns, console=console, transient=True, auto_refresh=False, disable=quiet) as bar:
        task = bar.add_task("", total=games)
        for tally in _batches(table, policy, games, seed, jobs):
            total.add(tally)
            bar.update(task, advance=tally.lengths.total(), refresh=True)
    return total


def _batches(table: Lineup, policy: NewPolicy, games: int, seed: int, jobs: int | None) -> Iterator[Tally]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    size = max(_BATCH, games // _MOST_BATCHES)
    batches = [range(first, min(first + size, games)) for first in range(0, games, size)]
    play, jobs = partial(play_batch, table, policy, seed), min(jobs or cores, len(batches))
    if jobs == 1:
        yield from map(play, batches)
        return
    # Ctrl-C reaches every process. Only this one should answer it.
    workers = min(jobs, _MOST_JOBS) if os.name == "nt" else jobs
    pool = ProcessPoolExecutor(workers, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN))
    try:
        yield from pool.map(play, batches)
    finally:
        pool.shutdown(cancel_futures=True)


def plan_for(name: str) -> Plan:
    try:
        path = Path(name) if Path(name).is_file() else locate(name)
    except (ValueError, OSError) as error:
        raise Problem(str(error)) from None
    if not {"setup", "players", "host", "orders", "backups"}.isdisjoint(map(fold, read_toml(path))):
        return load_game(path)
    source = load_setup(path)
    return Plan(path, GameFile(name), source.setup, Clock(**source.clock), (), {})
