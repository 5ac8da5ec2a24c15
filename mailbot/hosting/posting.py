"""What a post in the thread does: it shows that its author is there, and it may vote."""

from collections.abc import Iterable
from dataclasses import replace

from engine.orders import Refusal, Refused, Request
from engine.reasons import Reason
from mailbot.hosting import proposals
from mailbot.hosting.absence import note_activity
from mailbot.hosting.call import Call, obey
from mailbot.hosting.counting import vote_of
from mailbot.hosting.ordering import enter_for
from mailbot.hosting.questions import ask
from mailbot.hosting.talk import note_uncounted
from mailbot.model.answers import Proposed
from mailbot.model.commands import Posted, Uncounted
from mailbot.model.words import fold
from mailbot.parse.posts import if_it_differs
from mailbot.store import games

_MOST_REMEMBERED = 30  # of the questions to one player


@obey.register
def _posted(command: Posted, call: Call) -> None:
    """It is given later than it was posted only if its author had to confirm it."""
    game, at, timer = call.game, command.mark.at, call.game.timer
    call.receipt.post = command.mark
    if call.at > at and (timer.is_closed_at(call.at) or at < timer.opened):
        raise Refused(Refusal("answered_late"))
    if timer.first_opened <= at < timer.opened:
        # An undo has kept the votes that stood, but not their order, so this may have been replaced since.
        command = replace(command, votes=(), likely=next(reversed(command.votes), command.likely))
    elif at < timer.opened <= call.unit.now:
        last = game.state.last_phase(game.setup) if game.state.turn else None
        if last and last.is_day and at >= timer.previous_opened:
            reason: Reason = "found_late" if at < timer.previous_acted else "late"
            lost = (vote for vote in command.votes[-1:] if not _stood(call, vote))
            call.receipt.refused += [Refusal(reason, vote.source, name=str(last)) for vote in lost]
        return
    note_activity(game, call.person, at)
    if command.account:
        game.accounts.setdefault(call.person.name, command.account)
    standing = vote_of(game.state, game.book, call.seat)
    if not command.mark.proven and command.votes and standing and command.votes[-1].target == standing:
        command = replace(command, votes=())  # a repeat that anyone could have posted adds nothing to that vote
    refused = enter_for(call, command.votes, at, doubtful=False, mark=command.mark).refused if command.votes else ()
    # A vote that a later one of its author's has replaced is no news to them.
    call.receipt.refused += _once_each(refusal for refusal in refused if refusal.reason != "superseded")
    if (command.unclear or command.likely) and _may_vote(call, at):
        _leave_uncounted(command, call)
    else:
        call.receipt.refused += _once_each(command.unclear)


def _once_each(refusals: Iterable[Refusal]) -> list[Refusal]:
    return list({replace(refusal, source=""): refusal for refusal in refusals}.values())


def _may_vote(call: Call, at: int) -> bool:
    """Whether the author could vote at that time, by public facts alone, and has not voted since."""
    game = call.game
    is_open = game.state.phase.is_day and not (game.book.hammered or game.timer.is_closed_at(at))
    if not is_open or game.setup.rules.lynch == "none" or call.seat not in game.state.in_play:
        return False
    later = (entry for _, _, entry in games.entries(call.unit.db, game, at) if entry.seat == call.seat)
    return not any(request.word in ("vote", "unvote") for entry in later for request in entry.requests)


def _leave_uncounted(command: Posted, call: Call) -> None:
    """List the post in the count, and ask its author, unless they have been asked the same since their last vote."""
    game, name, mark = call.game, call.person.name, replace(command.mark, proven=True)
    likely = if_it_differs(command.likely, vote_of(game.state, game.book, call.seat))
    if not (likely or command.unclear):
        return
    game.uncounted[name] = Uncounted(name, mark, likely and replace(likely, source=""))
    note_uncounted(call.unit, game, name, mark.at)
    asked = game.timer.asked.setdefault(name, [])
    if (key := f"{likely.word} {likely.target}" if likely else fold(command.unclear[-1].source)) in asked:
        return
    asked[:] = [*asked, key][-_MOST_REMEMBERED:]
    call.receipt.refused += _once_each(command.unclear)
    if likely and call.seat is not None:
        trial = proposals.try_out(game, call.seat, [likely])
        call.receipt.refused += trial.refused
        if trial.requests:
            proposals.drop(game, name, [old for old in game.proposals.get(name, ()) if old.mark])
            proposal = proposals.open_proposal(game, name, trial, max(mark.at, game.timer.opened), mark)
            ask(call.receipt, Proposed(proposal), proposals.question_of(name, proposal))


def _stood(call: Call, vote: Request) -> bool:
    """At the last day's end, as when the host has entered it for them."""
    day = games.history(call.unit.db, call.game)[-1]
    return call.seat is not None and vote_of(day.state, day.book, call.seat) == vote.target
