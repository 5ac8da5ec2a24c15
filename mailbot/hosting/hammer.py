"""The hammer in a game with a thread, where a majority alone is not enough.

On a forum it waits until the day's pages have been read again, since an unvote may lie unread and a vote may have been
deleted. On a list it counts only the votes whose authors are proven.
"""

from dataclasses import replace

from sqlite_utils import Database

from engine.book import Answer
from engine.day import is_hammered
from engine.orders import Book, Request
from mailbot.hosting.public_count import count_of, outlook_of, vote_of
from mailbot.hosting.questions import as_player
from mailbot.hosting.recount import Recount, day_result, recount
from mailbot.hosting.resolution import take_effect
from mailbot.hosting.unit import Unit
from mailbot.model.notes import Note
from mailbot.model.notices import ConfirmVote
from mailbot.model.questions import Choices, Question
from mailbot.model.readings import Edit, Posted, PostRef, Report
from mailbot.model.records import Game
from mailbot.store import questions


def is_deferred(game: Game, mark: PostRef | None = None) -> bool:
    """Whether this module decides the hammer, instead of the engine. `mark` is the post of a vote being entered."""
    if not (game.setup.rules.hammer and game.state.phase.is_day) or game.replayed:
        return False
    return game.on_a_forum or bool(_unproven(game)) or (mark is not None and not mark.proven)


def _unproven(game: Game) -> list[str]:
    return [name for name, mark in game.marks.items() if not mark.proven and name in game.state.seat_of]


def _has_majority(game: Game) -> bool:
    """Whether the votes whose authors are proven make a majority."""
    unproven = {game.state.seat_of[name] for name in _unproven(game)}
    page = {seat: orders for seat, orders in game.book.now.items() if seat not in unproven}
    return game.setup.rules.hammer and is_hammered(game.setup, game.state, page, game.chance)


def judge(unit: Unit, game: Game, *, found_late: bool = False) -> None:
    """Look for a majority after a change. A vote that is `found_late` may have made one earlier in the day."""
    timer = game.timer
    if not game.running or game.book.hammered or timer.disputed or timer.majority:
        return
    if game.on_a_forum:
        if _has_majority(game) or (found_late and recount(unit.db, game, timer.latest_entry).hammer is not None):
            timer.majority = timer.latest_entry
    elif _has_majority(game):
        _drop_the_hammer(unit, game, timer.latest_entry)
    else:
        _ask_for_proof(unit, game)


def judge_after_ruling(unit: Unit, game: Game, at: int) -> None:
    """A ruling that removes a player can make a majority. Undo the engine's hammer, and decide it here instead."""
    game.book, game.opening_book = (replace(book, hammered=False) for book in (game.book, game.opening_book))
    game.timer.acted = game.timer.latest_entry = max(game.timer.latest_entry, at)
    judge(unit, game)


def _drop_the_hammer(unit: Unit, game: Game, at: int) -> None:
    game.book = replace(game.book, hammered=True)
    take_effect(unit, game, Answer(game.book), at)
    game.timer.acted, game.timer.majority, game.timer.disputed, game.timer.unread = at, 0, (), False


def _ask_for_proof(unit: Unit, game: Game) -> None:
    """Ask a majority's unproven voters to confirm. This goes by the public count, so it reveals no secret weight."""
    count = outlook_of(unit.db, game).count
    for name in count.unconfirmed if count else ():
        mark, asked = game.marks[name], game.timer.asked.setdefault(name, [])
        target = vote_of(game.state, game.book, game.state.seat_of[name]) or ""
        if "proof" not in asked:
            asked.append("proof")
            vote, proven = Request("vote", target, source=f"vote {target}"), replace(mark, proven=True)
            disowned = Report(Note("disowned", str(game.person(name).contacts[0])), urgent=True)
            choices: Choices = {
                "yes": (Posted(proven, (vote,)),),
                "no": (Posted(proven, (Request("unvote"),)), disowned),
            }
            question = Question("post", as_player(game, name), mark.at, game.state.turn, choices, vote.source)
            unit.tell(game, game.person(name), ConfirmVote(target, mark, questions.add(unit.db, question)))
    if count and not count.unconfirmed and is_hammered(game.setup, game.state, game.book.now, game.chance):
        voters = [name for own in count.wagons.values() for name in own if name in _unproven(game)]
        unit.alert(game, Note("hammer_unproven", names=tuple(voters)))


def read_up_to(unit: Unit, game: Game, moment: int, edits: tuple[Edit, ...] = ()) -> None:
    """Record that the forum is read up to `moment`. The hammer may fall now, or edited votes may cause a dispute."""
    timer = game.timer
    is_open = game.running and game.state.phase.is_day and not (game.book.hammered or timer.held or timer.disputed)
    closes = game.state.verdict is None and timer.is_closed_at(moment if timer.closed is None else moment + 1)
    if is_open and game.on_a_forum and (0 < timer.majority <= moment or (closes and edits)):
        as_read = recount(unit.db, game, moment)
        if timer.majority <= moment:
            timer.majority = 0
        ends = as_read.hammer is not None or (closes and not game.would_be_extended)
        edited = recount(unit.db, game, moment, edits) if ends and edits else None
        would_go_on = edited and edited.hammer is None and not closes
        if edited and (would_go_on or day_result(game, as_read.book) != day_result(game, edited.book)):
            _dispute(unit, game, as_read, edits, closes=closes)
        elif as_read.hammer is not None:
            game.book, game.marks = replace(as_read.book, early=game.book.early), as_read.marks
            _drop_the_hammer(unit, game, as_read.hammer)
        elif timer.latest_entry > moment:
            judge(unit, game, found_late=True)
    timer.read = max(timer.read, moment)
    timer.unread &= timer.read < timer.deadline or bool(timer.disputed)


def _dispute(unit: Unit, game: Game, as_read: Recount, edits: tuple[Edit, ...], *, closes: bool) -> None:
    """Ask the host to rule on edited votes. A host who plays is not told of a hammer that needs a secret weight."""
    timer, phase, target = game.timer, str(game.state.phase), day_result(game, as_read.book).heaviest
    is_public = as_read.hammer is None or public_majority(unit.db, game, as_read.book) == target
    can_be_told = is_public or bool(game.referees)
    if not closes and (timer.waived or not can_be_told):
        end_dispute(game)
        return
    seats = game.state.seat_of | game.state.former
    timer.disputed = tuple(seats[edit.name] for edit in edits if edit.name in seats)
    timer.forced, timer.majority = False, 0
    changed = tuple(f"{edit.name}'s, {'deleted' if edit.deleted else 'edited'} ({edit.mark.place})" for edit in edits)
    if as_read.hammer is None or not can_be_told:
        unit.alert(game, Note("day_disputed", phase, names=changed, public=True), again=True)
    else:
        unit.alert(game, Note("hammer_disputed", phase, target, names=changed, public=is_public), again=True)


def end_dispute(game: Game) -> None:
    """Let the day go on. A majority that existed only before now can no longer cause a hammer."""
    game.timer.disputed, game.timer.acted = (), max(game.timer.acted, game.timer.latest_entry)


def public_majority(db: Database, game: Game, book: Book) -> str | None:
    """The target that has a majority in the public count, which ignores secret weights."""
    count = count_of(db, game, game.state, book, {}, ())
    return count.doomed if count else None
