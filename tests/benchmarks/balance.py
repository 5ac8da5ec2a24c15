"""Compare `mailbot simulate` with real games, and time it: `python tests/benchmarks/balance.py`.

It exits non-zero if the errors that the command states are out of date, or if 1,000 games take ten seconds.
"""

import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from mailbot.simulate.results import COMPARISON
from tests.support.balance_games import MATRIX6, table_of_nine, town_wins

GAMES = 5000


def main():
    errors, slowest = [], 0
    for deal, real in MATRIX6:
        start = time.process_time()
        simulated = town_wins(table_of_nine(deal, hammer=True), GAMES)
        seconds = (time.process_time() - start) * 1000 / GAMES
        errors.append(abs(simulated - real))
        slowest = max(slowest, seconds)
        print(f"real {real}%, simulated {simulated:.1f}%, {seconds:.1f} s for 1,000 games: {deal}", flush=True)
    mean, worst = round(sum(errors) / len(errors), 1), round(max(errors), 1)
    print(f"Off by {mean} points on average, and by {worst} at worst.")
    if (mean, worst) != (COMPARISON.mean_error, COMPARISON.worst_error):
        return "Update COMPARISON in mailbot/simulate/results.py, and docs/reference/balance.md."
    return slowest >= 10


if __name__ == "__main__":
    sys.exit(main())
