"""What a post in the thread does: it marks its author as active, and it may hold a vote or a line to the host."""

from collections.abc import Iterable
from dataclasses import replace

from engine.orders import Reason, Refusal, Refused, Request
from mailbot.hosting import proposals
from mailbot.hosting.absence import note_activity
from mailbot.hosting.activity import count_post
from mailbot.hosting.commands.context import PlayerContext, handler
from mailbot.hosting.commands.player.orders import enter_for
from mailbot.hosting.commands.player.presence import take_asides
from mailbot.hosting.public_count import vote_of
from mailbot.hosting.questions import propose, withdraw_proposals
from mailbot.hosting.talk import note_uncounted
from mailbot.model.readings import Orders, Posted, Uncounted
from mailbot.model.words import fold
from mailbot.parse.posts import if_it_differs
from mailbot.store import games

_MOST_REMEMBERED = 30  # of the questions to one player


@handler
def _posted(command: Posted, context: PlayerContext) -> None:
    """`context.at` is later than the post's own time only if its author had to confirm the post."""
    game, at, timer = context.game, command.mark.at, context.game.timer
    context.receipt.post = command.mark
    is_of_this_game = game.state.turn or at >= timer.first_opened
    if command.asides and is_of_this_game:
        take_asides(command.asides, context, command.mark.link)
    if context.seat is None:
        return
    if command.is_new and is_of_this_game:
        count_post(context.unit, game, context.person, at)
    if context.at > at and (timer.is_closed_at(context.at) or at < timer.opened):
        raise Refused(Refusal("answered_late"))
    if timer.first_opened <= at < timer.opened:
        # The post is from before an undo, which kept the votes but not their order. It may be outdated, so ask.
        command = replace(command, votes=(), likely=next(reversed(command.votes), command.likely))
    elif at < timer.opened <= context.unit.now:
        last = game.state.last_phase(game.setup) if game.state.turn else None
        if last and last.is_day and at >= timer.previous_opened:
            reason: Reason = "found_late" if at < timer.previous_acted else "late"
            lost = (vote for vote in command.votes[-1:] if not _stood_at_days_end(context, vote))
            context.receipt.refused += [Refusal(reason, vote.source, name=str(last)) for vote in lost]
        return
    note_activity(game, context.person, at)
    if command.account:
        game.accounts.setdefault(context.person.name, command.account)
    standing = vote_of(game.state, game.book, context.seat)
    if not command.mark.proven and command.votes and standing and command.votes[-1].target == standing:
        command = replace(command, votes=())  # an unproven repeat must not replace the standing vote
    refused = enter_for(context, Orders(command.votes), at, mark=command.mark).refused if command.votes else ()
    # The author need not be told that a later vote of their own has replaced this one.
    context.receipt.refused += _once_each(refusal for refusal in refused if refusal.reason != "superseded")
    if (command.unclear or command.likely) and _may_vote(context, at):
        _leave_uncounted(command, context)
    else:
        context.receipt.refused += _once_each(command.unclear)


def _once_each(refusals: Iterable[Refusal]) -> list[Refusal]:
    return list({replace(refusal, source=""): refusal for refusal in refusals}.values())


def _may_vote(context: PlayerContext, at: int) -> bool:
    """Whether the author could vote at that time, by public facts alone, and has not voted since."""
    game = context.game
    is_open = game.state.phase.is_day and not (game.book.hammered or game.timer.is_closed_at(at))
    if not is_open or game.setup.rules.lynch == "none" or context.seat not in game.state.in_play:
        return False
    return not any(entry.votes for *_, entry in games.entries(context.unit.db, game, at) if entry.seat == context.seat)


def _leave_uncounted(command: Posted, context: PlayerContext) -> None:
    """List the post in the count, and ask its author, unless they have been asked the same since their last vote."""
    game, name, mark = context.game, context.person.name, replace(command.mark, proven=True)
    likely = if_it_differs(command.likely, vote_of(game.state, game.book, context.seat))
    if not (likely or command.unclear):
        return
    game.uncounted[name] = Uncounted(name, mark, likely and replace(likely, source=""))
    note_uncounted(context.unit, game, name, mark.at)
    asked = game.timer.asked.setdefault(name, [])
    if (key := f"{likely.word} {likely.target}" if likely else fold(command.unclear[-1].source)) in asked:
        return
    asked[:] = [*asked, key][-_MOST_REMEMBERED:]
    context.receipt.refused += _once_each(command.unclear)
    if likely and context.seat is not None:
        offer, refused = proposals.try_out(game, context.seat, [likely], mark.at)
        context.receipt.refused += refused
        if offer.requests:
            withdraw_proposals(context.unit, game, name, lambda old: old.mark)
            propose(context.unit, game, name, context.receipt, replace(offer, mark=mark))


def _stood_at_days_end(context: PlayerContext, vote: Request) -> bool:
    """Whether this vote was counted on the last day after all, as when the host entered it for the player."""
    day = games.history(context.unit.db, context.game)[-1]
    return context.seat is not None and vote_of(day.state, day.book, context.seat) == vote.target
