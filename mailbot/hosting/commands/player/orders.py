"""A player's orders, sure or likely, and what their receipt says of them."""

from collections.abc import Sequence
from dataclasses import replace

from engine.book import Answer
from engine.judge import acts_at_once
from engine.orders import Refusal, Refused, Request, request_of, spell
from mailbot.hosting import proposals, talk
from mailbot.hosting.commands.context import PlayerContext, execute, handler
from mailbot.hosting.commands.player.requests import Quit
from mailbot.hosting.orders import enter
from mailbot.hosting.proposals import Trial
from mailbot.hosting.questions import propose, proposed_to, withdraw_proposals
from mailbot.model.answers import Plain, Recorded
from mailbot.model.commands import PlayerCommand, Spelling
from mailbot.model.notes import Note
from mailbot.model.readings import Accept, Declined, Dropped, NoOrder, Orders
from mailbot.model.records import Game
from mailbot.model.votes import PostRef
from mailbot.store import games

_IN_PASSING = ("aside", "in_talk")  # these cast no doubt on a mail's other orders
_WORTH_SAYING = ("condition", "old_button", "too_much")  # even where the order is proposed


@handler
def _orders(command: Orders, context: PlayerContext) -> None:
    game, person, receipt = context.game, context.person, context.receipt
    requests, unclear = _expanded(context, command.requests), list(command.unclear)
    if len(requests) < len(command.requests):
        unclear.append(Refusal("nothing_to_repeat", command.requests[0].source))
    likely = _expanded(context, command.likely)
    if command.choice and context.seat is not None:
        requests += (sure := proposals.redirected(game, context.seat, command.choice))
        if not sure and _may_propose(context):
            likely += proposals.with_verb(
                game, context.seat, command.choice, proposed_to(context.unit, game, person.name)
            )
    if command.red and game.state.phase.is_night and all(request.word != "final" for request in requests):
        requests.append(Request("final", source=command.requests[-1].source))
    trial, unclear, doubtful = _judged(context, likely, unclear)
    entered = enter_for(context, requests, context.at, doubtful=doubtful, written=command)
    receipt.refused += dict.fromkeys((*entered.refused, *unclear))
    if context.seat is None or not (trial.requests or entered.refused) or not _may_propose(context):
        return
    meant = [*_second_chances(context.game, context.seat, requests, entered.refused), *trial.requests]
    # A `final` that a doubt kept from counting goes with the order that it was meant to seal.
    sealed = [request for request in requests if request.word == "final" and trial.requests and doubtful]
    # A seat cannot be had back, so no yes to an order gives it up as well.
    leaving = [request for request in meant if request.word == "quit"][:1]
    trial = proposals.try_out(game, context.seat, [request for request in (*meant, *sealed) if request.word != "quit"])
    for own in (trial, Trial(tuple(leaving), ("quit",))):
        if own.requests:
            offer = Accept(max(context.at, game.timer.opened), own.requests, own.orders, own.early)
            propose(context.unit, game, person.name, receipt, offer)


def _second_chances(game: Game, seat: int, requests: Sequence[Request], refused: Sequence[Refusal]) -> list[Request]:
    """A late order may suit the next phase, and a wrong verb may be a slip for the right one."""
    late = {refusal.source for refusal in refused if refusal.reason == "late"}
    wrong = {(refusal.source, refusal.verb) for refusal in refused if refusal.reason == "not_yours"}
    again = [request for request in requests if request.source in late and request.word not in ("final", "cancel")]
    return again + [own for r in requests if (r.source, r.word) in wrong for own in proposals.kindred(game, seat, r)]


def _may_propose(context: PlayerContext) -> bool:
    game = context.game
    overtaken = context.by_host or context.at < context.person.last_order or game.timer.is_closed_at(context.at)
    return game.running and context.seat is not None and game.state.may_order(context.seat) and not overtaken


def _judged(context: PlayerContext, likely: list[Request], unclear: list[Refusal]) -> tuple[Trial, list[Refusal], bool]:
    """What can be proposed, which doubts are still to be explained, and whether a try at an order has failed."""
    failed = [refusal for refusal in unclear if refusal.reason not in _IN_PASSING]
    if not likely or context.seat is None or not _may_propose(context):
        return Trial(), unclear if context.by_host else failed, bool(failed)
    trial = proposals.try_out(context.game, context.seat, [request for request in likely if request.word != "quit"])
    trial = replace(trial, requests=(*trial.requests, *(request for request in likely if request.word == "quit")))
    passing = {refusal.source for refusal in unclear if refusal not in failed}
    tried = {request.source for request in likely if request.word != "cancel" or request in trial.requests}
    tried |= {request.source for request in trial.requests}
    left = [refusal for refusal in failed if refusal.source not in tried or refusal.reason in _WORTH_SAYING]
    left += [refusal for refusal in trial.refused if refusal.source not in passing]
    return trial, left, bool(left) or any(request.source not in passing for request in trial.requests)


def _expanded(context: PlayerContext, requests: Sequence[Request]) -> list[Request]:
    """With last night's orders in the place of `again`."""
    return [
        replace(own, source=request.source) if own is not request else own
        for request in requests
        for own in (_last_nights(context) if _is_again(context, request) else [request])
    ]


def _is_again(context: PlayerContext, request: Request) -> bool:
    return request.word == "again" and not any("again" in a.words for a in context.game.setup.abilities.values())


def _last_nights(context: PlayerContext) -> list[Request]:
    nights = [phase for phase in games.history(context.unit.db, context.game) if phase.state.phase.when == "night"]
    # A backup who came by an assassination gets the seat without its history.
    if context.seat is None or not nights or nights[-1].state.turn < context.person.history_from:
        return []
    night = nights[-1]
    if any(event.kind == "replaced" and event.second == context.person.name for event in night.events[night.ruled :]):
        return []
    return [request_of(context.game.setup, night.state, order) for order in night.book.now.get(context.seat, ())]


def enter_for(
    context: PlayerContext,
    requests: Sequence[Request],
    at: int,
    *,
    doubtful: bool,
    written: Orders | None = None,
    mark: PostRef | None = None,
) -> Answer:
    game, person, receipt, before = context.game, context.person, context.receipt, context.game.book
    state, announced = game.state, game.timer.acted
    answers, unaware = (written.answers, written.unaware) if written else (None, False)
    entered = enter(
        context.unit,
        game,
        person.name,
        requests,
        at,
        doubtful=doubtful,
        by_host=context.by_host,
        answers=answers,
        unaware=unaware,
        mark=mark,
    )
    receipt.changed |= proposals.contents(game.book) != proposals.contents(before) or entered.state is not None
    receipt.found_late |= bool(entered.taken) and at < announced and not context.by_host
    if any(
        taken.request.word not in ("extend", "confirm") and (taken.request.word != "final" or not doubtful)
        for taken in entered.taken
    ):
        withdraw_proposals(context.unit, game, person.name, lambda old: old.at <= context.at)
    for taken in entered.taken:
        order = taken.order
        person.quit, person.last_order = False, max(person.last_order, at)
        person.heard = max(person.heard, state.turn + taken.early)
        if taken.request.word in ("vote", "unvote"):
            receipt.votes = talk.running_count(game)
        phase = state.night_name(game.setup) if taken.early else str(state.phase)
        by_role = bool(order and order.role and taken.request.target and order.target is None)
        spelling = spell(game.setup, state, order) if order else ""
        receipt.recorded.append(
            Recorded(taken.request.word, phase, spelling, taken.request.text, by_role, taken.at_once)
        )
    return entered


@handler
def _accept(proposal: Accept, context: PlayerContext) -> None:
    unit, game, name = context.unit, context.game, context.person.name
    if proposal not in proposed_to(unit, game, name):
        raise Refused(Refusal("lapsed_proposal"))
    if game.timer.is_closed_at(context.at):
        raise Refused(Refusal("answered_late"))
    withdraw_proposals(unit, game, name, lambda old: old == proposal)
    if proposal.orders == ("quit",):
        execute(Quit(), context)
        return
    # What acts at once counts from the yes, and the rest from when it was written.
    now = [
        r
        for r in proposal.requests
        if context.seat is not None and acts_at_once(game.setup, game.state, context.seat, r.word)
    ]
    for requests, at in (([r for r in proposal.requests if r not in now], proposal.at), (now, context.at)):
        context.receipt.refused += (
            enter_for(context, requests, at, doubtful=False, mark=proposal.mark).refused if requests else ()
        )


@handler
def _dropped(command: Dropped, context: PlayerContext) -> None:
    if command.proposal:
        withdraw_proposals(context.unit, context.game, context.person.name, lambda old: old == command.proposal)
        listed = context.game.uncounted.get(context.person.name)
        if listed and listed.mark == command.proposal.mark:
            del context.game.uncounted[listed.name]
    context.receipt.answers.append(Plain("dropped"))


class Confirm(
    PlayerCommand, kind="confirm", spellings=[Spelling("confirm", "confirm, confirmed, confirming", harmless=True)]
):
    """The player has their card, and is there."""


@handler
def _confirm(command: Confirm, context: PlayerContext) -> None:
    game = context.game
    if (
        game.running
        and game.state.phase.when == "pregame"
        and context.seat is not None
        and not game.timer.is_closed_at(context.at)
    ):
        enter_for(context, [Request("confirm", source=command.source)], context.at, doubtful=False)
    else:
        context.receipt.answers.append(Plain("noted"))


@handler
def _no_order(command: NoOrder, context: PlayerContext) -> None:
    receipt = context.receipt
    if receipt.recorded or receipt.refused or receipt.answers:
        return
    receipt.skipped = command.skipped
    if command.why in ("courtesy", "unasked"):
        receipt.answers.append(Plain("noted" if command.why == "courtesy" else "unasked"))
    else:
        receipt.empty = command.why
        context.unit.note(context.game, Note("no_order", context.person.name, command.source))


@handler
def _declined(command: Declined, context: PlayerContext) -> None:
    context.receipt.refused.append(command.refusal)
