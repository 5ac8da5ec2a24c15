"""Lay out the chart of a day's wagons: a line for each, which steps up or down at every vote."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from sqlite_utils import Database

from engine.orders import Book
from engine.state import State
from mailbot.hosting.public_count import count_of
from mailbot.model.records import Game
from mailbot.store.ballots import Ballot, of_day

LEFT, RIGHT, TOP, BOTTOM = 22, 392, 10, 150  # the edges of the plot
MOST_LINES = 7  # one for each colour
_MOST_STEPS, _MOST_TICKS = 200, 6
_APART = 1.6  # between lines that have the same number of votes


@dataclass(frozen=True)
class Line:
    target: str
    path: str
    last: int
    most: int


@dataclass(frozen=True)
class Chart:
    lines: list[Line]
    ticks: list[tuple[int, float]]  # a number of votes, and its height
    majority: float | None  # its height, if it is within the chart
    first: int  # the times of the first and the last vote
    last: int
    others: int  # the smaller wagons that have no line


def chart_of(db: Database, game: Game, state: State) -> Chart | None:
    """The chart of the open day or an earlier one. It marks the majority if the rules ask for one."""
    rules = game.setup.rules
    count = count_of(db, game, state, Book(), {}, ()) if rules.hammer or rules.lynch == "majority" else None
    return _laid_out(of_day(db, game.id, state.turn), count.majority if count else 0)


def _laid_out(ballots: Sequence[Ballot], majority: int) -> Chart | None:
    """The votes are spaced evenly, since by the clock most would be crowded into the day's last hour."""
    votes, totals, steps = dict[str, str](), Counter[str](), list[Counter[str]]()
    for ballot in ballots:
        totals[votes.get(ballot.voter, "")] -= 1
        votes[ballot.voter] = ballot.target
        totals[ballot.target] += 1
        steps.append(totals.copy())
    peaks = {target: max(step[target] for step in steps) for target in totals if target}
    if not peaks:
        return None
    steps = steps[:: -(len(steps) // _MOST_STEPS + 1)][::-1]
    shown = sorted(peaks, key=lambda target: (-totals[target], -peaks[target]))[:MOST_LINES]
    top = max(2, *peaks.values(), majority if majority <= 2 * max(peaks.values()) + 2 else 0)

    def height(number: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * number / top, 1)

    lines = []
    for place, target in enumerate(shown):
        shift, path, level = (place - (len(shown) - 1) / 2) * _APART, list[str](), 0
        for n, step in enumerate(steps, 1):
            if step[target] != level:
                across = LEFT + (RIGHT - LEFT) * (n - 0.5) / (len(steps) + 0.5)
                start = f"H{across:.1f}" if path else f"M{across:.1f} {BOTTOM}"
                path.append(f"{start}V{height(level := step[target]) + shift:.1f}")
        lines.append(Line(target, "".join(path) + f"H{RIGHT}" if path else "", totals[target], peaks[target]))
    ticks = [(number, height(number)) for number in range(0, top + 1, top // _MOST_TICKS + 1)]
    marked = height(majority) if 0 < majority <= top else None
    return Chart(lines, ticks, marked, ballots[0].at, ballots[-1].at, len(peaks) - len(shown))
