"""What the host is shown of a phase: everything."""

from collections.abc import Sequence
from dataclasses import replace

from engine.book import missing, standing
from engine.day import count
from engine.events import Event, public
from engine.goals import standing_of
from engine.orders import Book, spelled
from engine.setup import Setup
from engine.state import State
from mailbot.hosting.proposals import still_open
from mailbot.hosting.unit import Unit
from mailbot.model.desk import Act, Ruling
from mailbot.model.records import Game, Resolved
from mailbot.model.views import Digest, GoalLine, Post
from mailbot.store import notes

_MOST_NOTES = 60


def goal_lines(setup: Setup, state: State) -> list[GoalLine]:
    return [
        GoalLine(seat.player, seat.role, seat.fate, seat.won, seat.secret_goal, standing_of(setup, state, i))
        for i, seat in enumerate(state.seats)
    ]


def digest_of(
    setup: Setup,
    state: State,
    book: Book,
    after: State | None = None,
    events: Sequence[Event] = (),
    post: str = "",
    rulings: Sequence[Ruling] = (),
) -> Digest:
    """`state` and `book` are the phase as it stands, or stood at its deadline; `after` is what came of it."""
    orders: dict[str, list[str]] = {}
    for act in (ruling for ruling in rulings if isinstance(ruling, Act)):
        orders.setdefault(act.name, []).append(act.order)
    for name, own in spelled(setup, state, standing(setup, state, book) if after else book.now).items():
        orders.setdefault(name, []).extend(own)
    return Digest(
        str(state.phase),
        after is not None,
        [] if state.over else [state.name(seat) for seat in missing(setup, state, book)],
        orders,
        {seat.player: seat.role for seat in state.seats},
        tuple(events),
        [([(after or state).name(seat) for seat in e.seats], e) for e in events if e.seats],
        post,
        goal_lines(setup, after or state),
    )


def post_of(phase: Resolved) -> Post:
    return Post(phase.state.phase, tuple(public(phase.events)), phase.story)


def open_count(game: Game) -> Post | None:
    """The votes so far, if a day is open."""
    by_day = game.running and game.state.phase.is_day
    return Post(game.state.phase, tuple(count(game.state, game.book.now)), open=True) if by_day else None


def digest(unit: Unit, game: Game, phase: Resolved | None = None) -> tuple[Digest, int]:
    """The digest of a phase that has ended or is foreseen, or of the open one; and the last note in it."""
    new, last = notes.since_digest(unit.db, game)
    trouble = sorted((note for note in new if note.kind != "command"), key=lambda note: note.kind == "stranger")
    if phase:
        view = digest_of(game.setup, phase.state, phase.book, phase.after, phase.events, rulings=phase.rulings)
    else:
        acted = game.events if any(isinstance(ruling, Act) for ruling in game.rulings) else []
        view = digest_of(game.setup, game.state, game.book, events=acted, rulings=game.rulings)
    return replace(
        view,
        trouble=tuple(trouble[:_MOST_NOTES]),
        more_trouble=max(0, len(trouble) - _MOST_NOTES),
        commands=tuple(note for note in new if note.kind == "command")[-_MOST_NOTES:],
        public=post_of(phase) if phase else open_count(game),
        proposed={name: [", ".join(p.orders) for p in own] for name, own in still_open(game).items()},
    ), last
