"""A quick estimate of a setup's balance, for choosing one. `mailbot simulate` gives a closer one."""

import time

from mailbot.files.plan import Plan
from mailbot.simulate.results import Results, Tally, results_of
from mailbot.simulate.run import POLICIES, play_batch, table_of

_POLICY, _SEED = "goal", 1
_BATCH, _MOST_GAMES = 5, 500
SECONDS = 1.5  # kept short, since the simulation shares its process with the worker


def balance_of(plan: Plan) -> Results:
    table, tally, end = table_of(plan), Tally(), time.monotonic() + SECONDS
    for first in range(0, _MOST_GAMES, _BATCH):
        tally.add(play_batch(table, POLICIES[_POLICY], _SEED, range(first, first + _BATCH)))
        if time.monotonic() > end:
            break
    return results_of(table, _POLICY, _SEED, tally)
