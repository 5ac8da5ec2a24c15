"""The host's digest of a phase, which shows everything, and the phase's public post."""

from collections.abc import Sequence
from dataclasses import replace

from sqlite_utils import Database

from engine.book import final_players, missing, not_final, standing
from engine.day import count
from engine.events import Event, public
from engine.goals import own_goal, standing_of
from engine.limits import replacing_abilities, shots_left
from engine.orders import Book, spelled
from engine.rulings import CONCEDED
from engine.setup import Setup
from engine.state import State
from mailbot.hosting.public_count import count_of, outlook_of
from mailbot.hosting.questions import proposed_orders
from mailbot.hosting.sheet import additions, sheet_of
from mailbot.hosting.trouble import sort_notes
from mailbot.hosting.unit import Unit
from mailbot.model.notes import Note
from mailbot.model.records import Game, Resolved
from mailbot.model.rulings import Act, Ruling
from mailbot.model.views import Digest, GoalLine, PhasePost
from mailbot.store import notes

_MOST_NOTES = 60


def goal_lines(setup: Setup, state: State) -> list[GoalLine]:
    lines = []
    for i, seat in enumerate(state.seats):
        progress, is_own = standing_of(setup, state, i), bool(own_goal(setup, seat))
        role = setup.roles[seat.role]
        line = GoalLine(
            seat.player, setup.name_on_card(seat.role), seat.fate, seat.won, seat.secret_goal, progress, is_own
        )
        lines.append(replace(line, side=seat.faction, teams=role.groups) if role.by_hand else line)
    return lines


def fates_of(game: Game, history: Sequence[Resolved]) -> list[str | None]:
    """How each seat went out of play. To the engine, one that conceded is dead like any other."""
    deaths = {event.target: event for phase in history for event in phase.events if event.kind == "died"}
    conceded = {player for player, event in deaths.items() if event.names == (CONCEDED,)}
    return [CONCEDED if own.fate == "killed" and own.player in conceded else own.fate for own in game.state.seats]


def final_lines(game: Game, history: Sequence[Resolved]) -> list[GoalLine]:
    lines = zip(goal_lines(game.setup, game.state), fates_of(game, history), strict=True)
    return [replace(line, fate=fate) for line, fate in lines]


def former_roles(game: Game) -> list[tuple[str, str]]:
    """Each player who has been replaced, with their seat's role."""
    return [(name, game.setup.name_on_card(game.state.seats[seat].role)) for name, seat in game.state.former.items()]


def digest_of(
    setup: Setup,
    state: State,
    book: Book,
    after: State | None = None,
    events: Sequence[Event] = (),
    post: str = "",
    rulings: Sequence[Ruling] = (),
) -> Digest:
    """Build a digest from a phase's `state` and `book`. If the phase is resolved, `after` is the next state."""
    orders: dict[str, list[str]] = {}
    for act in (ruling for ruling in rulings if isinstance(ruling, Act)):
        orders.setdefault(act.name, []).append(act.order)
    for name, own in spelled(setup, state, standing(setup, state, book) if after else book.now).items():
        orders.setdefault(name, []).extend(own)
    cut_short = state.over or book.hammered or state.verdict is not None
    return Digest(
        str(state.phase),
        after is not None,
        [] if cut_short else [state.name(seat) for seat in missing(setup, state, book)],
        orders,
        {seat.player: setup.name_on_card(seat.role) for seat in state.seats},
        tuple(events),
        [([(after or state).name(seat) for seat in e.seats], e) for e in events if e.seats],
        post,
        goal_lines(setup, after or state),
        rulings=tuple(ruling.words for ruling in rulings if ruling.is_hosts_own),
    )


def post_of(phase: Resolved) -> PhasePost:
    return PhasePost(phase.state.phase, tuple(public(phase.events)), phase.story)


def final_post(db: Database, game: Game, phase: Resolved) -> PhasePost:
    """A resolved phase's post for a thread, which after a day includes the whole vote count."""
    return replace(post_of(phase), count=count_of(db, game, phase.state, phase.book, phase.marks, phase.uncounted))


def forum_post(db: Database, game: Game, phase: Resolved | None) -> PhasePost | None:
    """The post for a resolved phase, with the outlook if it is the latest. With no phase, the open day's count."""
    if phase:
        follows = game.state.turn == phase.after.turn and (game.state.over or phase.state.turn < game.state.turn)
        return replace(final_post(db, game, phase), outlook=outlook_of(db, game) if follows else None)
    if game.running and game.state.phase.is_day:
        votes = tuple(count(game.state, game.book.now))
        return PhasePost(game.state.phase, votes, open=True, outlook=outlook_of(db, game))
    return None


def _needs_a_backup(game: Game) -> bool:
    """Whether someone in play can still have a player replaced."""
    setup, state = game.setup, game.state
    abilities = replacing_abilities(setup, state, state.in_play)
    return any(shots_left(setup, state, seat, key) != 0 for seat, key in abilities)


def digest(unit: Unit, game: Game, phase: Resolved | None = None, coming: Sequence[Note] = ()) -> tuple[Digest, int]:
    """Return the digest of `phase`, or else of the open phase, and the id of the last note that it covers.

    For a preview, `coming` has the notes that the end of the phase would add.
    """
    new, last = notes.since_digest(unit.db, game)
    if phase:
        view = digest_of(game.setup, phase.state, phase.book, phase.after, phase.events, rulings=phase.rulings)
    else:
        view = digest_of(game.setup, game.state, game.book, events=game.events, rulings=game.rulings)
    ended = phase is not None and (phase.state.turn < game.state.turn or game.state.over)
    if game.running and not ended and not game.timer.held:
        state, book = game.state, game.book
        view = replace(view, final=tuple(final_players(state, book)), not_final=tuple(not_final(state, book)))
    if game.running and not ended:
        sheet = sheet_of(game, view.events) if game.night_waits else ()
        view = replace(view, sheet=sheet, added=tuple(ruling.words for ruling in additions(game)))
    trouble, noted = sort_notes(unit.db, game, new, view.missing, ended=ended)
    trouble += [note for note in coming if note.kind.startswith("idle") and note not in trouble]
    if game.running and not game.state.backups and _needs_a_backup(game):
        trouble.append(Note("no_reserve"))
    return replace(
        view,
        trouble=tuple(trouble[:_MOST_NOTES]),
        more_trouble=max(0, len(trouble) - _MOST_NOTES),
        noted=tuple(noted[:_MOST_NOTES]),
        commands=tuple(note for note in new if note.kind == "command")[-_MOST_NOTES:],
        public=forum_post(unit.db, game, phase),
        proposed={name: [", ".join(p.orders) for p in own] for name, own in proposed_orders(unit, game).items()},
    ), last
