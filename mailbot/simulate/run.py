"""Spread the games over the cores."""

import os
import signal
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from engine.chance import Chance
from mailbot.errors import Problem
from mailbot.files.game import Plan, seating
from mailbot.model.words import find, suggest
from mailbot.simulate.at_random import AtRandom
from mailbot.simulate.for_goal import ForGoal
from mailbot.simulate.game import NewPolicy, Table, outcomes
from mailbot.simulate.tally import Tally

POLICIES: dict[str, NewPolicy] = {"random": AtRandom, "goal": ForGoal}
# A game of `goal` takes longer, and the policy's own error is wider than the interval of 2,000 games.
DEFAULT_GAMES = {"random": 10_000, "goal": 2_000}
_BATCH, _MOST_BATCHES = 50, 5000
_MOST_JOBS = 61  # Windows allows no more in one pool


def policy_named(name: str) -> str:
    if found := find(name, POLICIES):
        return found
    raise Problem(f'--policy: there is no policy "{name}". {suggest(name, POLICIES)}')


def table_of(plan: Plan) -> Table:
    if not plan.setup.deals and not plan.fixed:
        raise Problem(
            f"{plan.setup.title} deals no roles itself. Write a game file that names it as its `setup`, "
            "and list the roles under [deal], like `Goon = 2`."
        )
    return Table(plan.setup, *seating(plan), plan.fixed)


def play_batch(table: Table, policy: NewPolicy, seed: int, numbers: range) -> Tally:
    """A game's seed comes of its number alone, so it does not matter which core plays it."""
    tally, seeds = Tally(), Chance(seed)
    for number in numbers:
        tally.count(table.setup, outcomes(table, policy, seeds.number(f"game/{number}")))
    return tally


def simulate(table: Table, policy: NewPolicy, games: int, seed: int, jobs: int | None = None) -> Tally:
    total, console = Tally(), Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    # No refreshing thread: a process that has threads cannot safely fork.
    with Progress(
        *columns, console=console, transient=True, auto_refresh=False, disable=not console.file.isatty()
    ) as bar:
        task = bar.add_task("", total=games)
        for tally in _batches(table, policy, games, seed, jobs or _cores()):
            total.add(tally)
            bar.update(task, advance=tally.lengths.total(), refresh=True)
    return total


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _batches(table: Table, policy: NewPolicy, games: int, seed: int, jobs: int) -> Iterator[Tally]:
    size = max(_BATCH, games // _MOST_BATCHES)
    batches = [range(first, min(first + size, games)) for first in range(0, games, size)]
    play, jobs = partial(play_batch, table, policy, seed), min(jobs, len(batches))
    if jobs == 1:
        yield from map(play, batches)
        return
    # Ctrl-C reaches every process. Only this one should answer it.
    pool = ProcessPoolExecutor(
        min(jobs, _MOST_JOBS) if os.name == "nt" else jobs,
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),
    )
    try:
        yield from pool.map(play, batches)
    finally:
        pool.shutdown(cancel_futures=True)
