"""What a post in the thread does: it shows that its author is there, and it may vote."""

from dataclasses import replace

from engine.orders import Refusal, Refused, Request
from engine.reasons import Reason
from mailbot.hosting.call import Call, obey
from mailbot.hosting.counting import vote_of
from mailbot.hosting.ordering import enter_for
from mailbot.model.commands import Posted
from mailbot.store import games


@obey.register
def _posted(command: Posted, call: Call) -> None:
    """It is given later than it was posted only if its author had to confirm it."""
    game, at, timer = call.game, command.mark.at, call.game.timer
    call.receipt.post = command.mark
    if call.at > at and (timer.is_closed_at(call.at) or at < timer.opened):
        raise Refused(Refusal("answered_late"))
    if at < timer.opened <= call.unit.now:
        last = game.state.last_phase(game.setup) if game.state.turn else None
        if last and last.is_day and at >= timer.previous_opened:
            reason: Reason = "found_late" if at < timer.previous_acted else "late"
            lost = (vote for vote in command.votes[-1:] if not _stood(call, vote))
            call.receipt.refused += [Refusal(reason, vote.source, name=str(last)) for vote in lost]
        return
    call.person.heard = max(call.person.heard, game.state.turn)
    refused = enter_for(call, command.votes, at, doubtful=False, mark=command.mark).refused if command.votes else ()
    # A vote that a later one of its author's has replaced is no news to them.
    worth_saying = (refusal for refusal in (*refused, *command.unclear) if refusal.reason != "superseded")
    call.receipt.refused += {replace(refusal, source=""): refusal for refusal in worth_saying}.values()


def _stood(call: Call, vote: Request) -> bool:
    """At the last day's end, as when the host has entered it for them."""
    day = games.history(call.unit.db, call.game)[-1]
    return call.seat is not None and vote_of(day.state, day.book, call.seat) == vote.target
