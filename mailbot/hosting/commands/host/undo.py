"""`undo`, which takes back the last phase or one ruling."""

from dataclasses import replace
from functools import partial
from typing import Annotated, cast

from engine.day import is_hammered
from engine.orders import Book, Refusal, Refused
from engine.state import State
from mailbot.files.additions import role_addition, with_addition
from mailbot.hosting.alarms import open_timer
from mailbot.hosting.clock import first_deadline, phase_length
from mailbot.hosting.commands.context import HostContext, handler
from mailbot.hosting.commands.host.ending import End
from mailbot.hosting.commands.host.gifts import Give
from mailbot.hosting.commands.host.rulings import Concession, Lynch, Recast, Ruled, rule
from mailbot.hosting.public_count import publish
from mailbot.hosting.questions import withdraw_proposals
from mailbot.hosting.rulings import apply_ruling
from mailbot.hosting.talk import ROOM_OF_THE_DEAD, relay, rooms_waiting
from mailbot.model.answers import Worded
from mailbot.model.commands import ANYWAY, PHASE, Flag, Form, HostCommand, PhaseName, SeatedOrNobody
from mailbot.model.notices import DeadlineMoved
from mailbot.model.records import Game, Mend, Resolved
from mailbot.model.rulings import Act, Reopen, Retract, Ruling, Undoable
from mailbot.model.words import fold
from mailbot.store import games

_form = partial(Form, topic="phases", needs_play=False)
_RULING = (
    r"(?:the |my )?(?P<word>modkill|revive|role|give|take|lynch|outed|replace|end|kill|protect|block|redirect|tell)"
    r"(?::? (?:of |on )?(?!anyway$|with )(?P<name>.+?)(?:(?: ?:|,| with| to| at) (?P<detail>.+?))?| with .+?)?"
)
_OR_A_RULING = ', or with a ruling\'s own words, as in "undo modkill NAME"'


class Undo(HostCommand, form=_form("undo N2", f"(?:{PHASE}|{_RULING}){ANYWAY}", remark=_OR_A_RULING)):
    """Reopen the last phase, or take back one ruling by its own words."""

    phase: PhaseName = ""
    word: Annotated[str, "word"] = ""
    name: SeatedOrNobody = ""
    detail: str = ""
    anyway: Flag = False  # the host has been warned that a player has read the talk of the dead


class Reopened(Worded):
    phase: str
    lost: list[str]  # the rulings that no longer apply
    informed: list[str]  # players who are backups again, but have seen a role card


@handler
def _undo(given: Undo | Reopen, context: HostContext) -> Reopened | Ruled:
    command = Undo(given.phase) if isinstance(given, Reopen) else given
    game, history = context.game, games.history(context.unit.db, context.game)
    last = history[-1] if history else None
    if command.phase:
        if last is None or command.phase != str(last.state.phase):
            names = (str(last.state.phase),) if last else ()
            raise Refused(Refusal("not_last_phase", name=command.phase, names=names))
        return _reopen(context, history)
    if command.word == "end" and last and game.state.over and any(isinstance(own, End) for own in last.rulings):
        return _reopen(context, history)
    mend = _ruling_meant(game, command)
    if mend.words.word == "lynch" and last and mend.trace.turn == last.state.turn:
        return _reopen(context, history)
    if game.state.over and last:
        raise Refused(Refusal("undo_the_end", name=str(last.state.phase)))
    return cast(Ruled, rule(mend.words, context))


def undoable(game: Game) -> list[Mend]:
    """The rulings that stand, without those that went into an earlier phase's result."""
    standing = (mend for mend in game.mends if mend.undone is None)
    return [mend for mend in standing if not mend.trace.host_actions or mend.trace.turn == game.state.turn]


def _ruling_meant(game: Game, command: Undo) -> Mend:
    """Find the ruling that an `undo` names. Raise Refused if its words fit none, or several different ones."""
    standing = undoable(game)
    named = [m for m in game.mends if m.words.word == command.word and command.name in ("", m.words.name)]
    fitting = [m for m in named if m in standing] or [m for m in named if m.undone is None][-1:]
    if command.detail and any(m.words.detail for m in fitting):
        wanted = {fold(command.detail), fold(_as_a_role(game, command.detail))}
        loosely = [m for m in fitting if fold(m.words.detail.lstrip("0123456789")) in fold(command.detail)]
        fitting = [m for m in fitting if fold(m.words.detail) in wanted] or (loosely if command.word == "give" else [])
    if len(ways := _spelled(fitting)) != 1:
        raise Refused(Refusal("which_ruling" if ways else "no_such_ruling", names=(ways or _spelled(standing))[-5:]))
    return fitting[-1]


def _as_a_role(game: Game, written: str) -> str:
    try:
        return with_addition(game.setup, role_addition(game.setup, written))[1]
    except ValueError:
        return written


def _spelled(mends: list[Mend]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(mend.words.words for mend in mends))


def _reopen(context: HostContext, history: list[Resolved]) -> Reopened:
    unit, game = context.unit, context.game
    phase, since, turn = history[-1], game.rulings, history[-1].state.turn
    # What the host has added to the later phase's result goes with that phase, and so does any undo of it.
    voided = [ruling.retraction for ruling in since if isinstance(ruling, Undoable) and ruling.with_result]
    for room in rooms_waiting(game):
        if room != ROOM_OF_THE_DEAD:
            relay(unit, game, room)
    games.undo_phase(unit.db, game, turn)
    game.additions = [(made, text) for made, text in game.additions if made <= turn]
    game.setup = games.setup_of(unit.db, game.setup_id, game.additions)
    kept = (mend for mend in game.mends if mend.trace.turn <= turn)
    game.mends = [replace(mend, undone=None) if (mend.undone or 0) > turn else mend for mend in kept]
    game.state, game.book = _reopened(game, phase, history[-2].after if len(history) > 1 else None)
    game.released = []
    game.opening_book, game.story, game.marks = game.book, phase.story, dict(phase.marks)
    withdraw_proposals(unit, game)
    game.uncounted = {own.name: own for own in phase.uncounted}
    game.events = [event for event in phase.events[: phase.ruled] if event.kind != "game_over"]
    game.rulings = [ruling for ruling in phase.rulings if not isinstance(ruling, End)]
    if phase.state.over and phase.rulings and isinstance(phase.rulings[-1], Act | Concession):
        game.rulings.append(Reopen(str(phase.state.phase)))
    for mend in [m for m in game.mends if m.words.word == "lynch" and m.trace.turn == turn and m.undone is None]:
        apply_ruling(game, mend.words)
    # Later rulings are kept where possible. A substitute, for example, knows their role by now.
    since = [ruling for ruling in since if not (isinstance(ruling, Retract) and ruling in voided)]
    lost = [ruling.words for ruling in since if not isinstance(ruling, Reopen) and not _apply_again(game, ruling)]
    for seat in game.state.in_play:
        game.holder(seat).muted = False
    for person in game.people:
        person.heard = max(person.heard, game.state.turn - 1)
    if ROOM_OF_THE_DEAD in rooms_waiting(game):  # only now, so that none of it reaches a player who is alive again
        relay(unit, game, ROOM_OF_THE_DEAD)
    open_timer(unit, game, first_deadline(game.clock, unit.now, phase_length(game)), int(unit.now))
    game.timer.began = min(phase.opened, game.timer.opened)
    game.timer.undone = context.at
    unit.tell_all(game, DeadlineMoved("undone"))
    publish(unit, game, "deadline", why="undone")
    return Reopened(str(phase.state.phase), lost, [name for name in game.state.backups if name in phase.after.seat_of])


def _apply_again(game: Game, ruling: Ruling) -> bool:
    """Apply a later ruling to the reopened phase. Return False if it no longer applies."""
    if isinstance(ruling, Lynch) or ruling.with_result or (isinstance(ruling, Retract) and ruling.word == "lynch"):
        return False
    try:
        # Work out the addition again, since the undo may have removed parts of the setup on which it relied.
        apply_ruling(game, replace(ruling, addition="") if isinstance(ruling, Recast | Give) else ruling)
    except Refused:
        return False
    return True


def _reopened(game: Game, phase: Resolved, opened: State | None) -> tuple[State, Book]:
    """A phase's state and book without what would close it again at once: `final`, `confirm` and the hammer vote."""
    won = [seat.won for seat in opened.seats] if opened else [False] * len(phase.state.seats)
    seats = tuple(replace(seat, won=had) for seat, had in zip(phase.state.seats, won, strict=True))
    state, now, voted = (
        replace(phase.state, over=False, seats=seats, ending=None),
        dict(phase.book.now),
        list(phase.book.voted),
    )
    while game.setup.rules.hammer and voted and is_hammered(game.setup, state, now, game.chance):
        last = voted.pop()
        now[last] = tuple(order for order in now.get(last, ()) if order.verb != "vote")
    return state, Book(now, phase.book.early, phase.book.passed, voted=tuple(voted))
