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
from mailbot.hosting.questions import propose, proposed_to, withdraw_proposals
from mailbot.model.answers import Plain, Recorded
from mailbot.model.commands import PlayerCommand, Spelling
from mailbot.model.notes import Note
from mailbot.model.readings import Accept, Declined, Dropped, NoOrder, Orders, PostRef
from mailbot.store import games

_IN_PASSING = ("aside", "in_talk")  # reasons for a refusal that cast no doubt on the message's other orders
_WORTH_SAYING = ("condition", "old_button", "too_much")  # reasons that are explained even if the order is proposed


@handler
def _orders(command: Orders, context: PlayerContext) -> None:
    game, seat = context.game, context.seat
    requests, unclear = _expand_again(context, command.requests), list(command.unclear)
    if len(requests) < len(command.requests):
        unclear.append(Refusal("nothing_to_repeat", command.requests[0].source))
    likely = _expand_again(context, command.likely)
    if command.red and game.state.phase.is_night and all(request.word != "final" for request in requests):
        requests.append(Request("final", source=command.requests[-1].source))
    others = [_expand_again(context, other) for other in command.alternatives]
    likely, unclear, doubtful = _sift_likely(context, likely, unclear, others)
    entered = enter_for(context, replace(command, requests=tuple(requests)), context.at, doubtful=doubtful)
    context.receipt.refused += dict.fromkeys((*entered.refused, *unclear))
    offered: list[Request] = []
    if seat is not None and (likely or others or entered.refused) and _may_propose(context):
        also = _second_chances(requests, entered.refused)
        if doubtful and (likely or others):  # the doubt kept a `final` from counting, so it is proposed with the order
            also += [request for request in requests if request.word == "final"]
        offered = _offer(context, seat, [[*own, *also] for own in (likely, *others)])
    answered = {own.source for own in (*requests, *offered)} | {own.source for own in context.receipt.refused}
    tried = [own.source for own in command.likely] + [own.source for own in command.unclear]
    context.receipt.unused += [
        text for text in dict.fromkeys((*tried, *command.unused)) if text and text not in answered
    ]


def _offer(context: PlayerContext, seat: int, options: list[list[Request]]) -> list[Request]:
    """Ask about those of the options that are legal, and return their requests."""
    unit, game, name = context.unit, context.game, context.person.name
    tried = (proposals.try_out(game, seat, [r for r in own if r.word != "quit"], context.at)[0] for own in options)
    offers = list({offer.orders: offer for offer in tried if offer.requests}.values())
    if offers:
        propose(unit, game, name, context.receipt, replace(offers[0], others=tuple(offers[1:])))
    # Quitting cannot be undone, so it gets a question of its own.
    leaving = [request for request in options[0] if request.word == "quit"][:1]
    if leaving:
        propose(unit, game, name, context.receipt, Accept(max(context.at, game.timer.opened), (*leaving,), ("quit",)))
    return [*leaving, *(request for offer in offers for request in offer.requests)]


def _second_chances(requests: Sequence[Request], refused: Sequence[Refusal]) -> list[Request]:
    """The orders that came too late for their phase, to propose for the next."""
    late = {refusal.source for refusal in refused if refusal.reason == "late"}
    return [request for request in requests if request.source in late and request.word not in ("final", "cancel")]


def _may_propose(context: PlayerContext) -> bool:
    game = context.game
    overtaken = context.by_host or context.at < context.person.last_order or game.timer.is_closed_at(context.at)
    return game.running and context.seat is not None and game.state.may_order(context.seat) and not overtaken


def _sift_likely(
    context: PlayerContext, likely: list[Request], unclear: list[Refusal], others: list[list[Request]]
) -> tuple[list[Request], list[Refusal], bool]:
    """Return the likely orders to propose, the refusals to explain, and whether the sure orders are in doubt."""
    failed = [refusal for refusal in unclear if refusal.reason not in _IN_PASSING]
    if not likely or context.seat is None or not _may_propose(context):
        return [], unclear if context.by_host else failed, bool(failed)
    orders = [request for request in likely if request.word != "quit"]
    offer, refused = proposals.try_out(context.game, context.seat, orders, context.at)
    legal = [*offer.requests, *(request for request in likely if request.word == "quit")]
    passing = {refusal.source for refusal in unclear if refusal not in failed}
    tried = {request.source for request in likely if request.word != "cancel"} | {request.source for request in legal}
    tried |= {request.source for other in others for request in other}
    left = [refusal for refusal in failed if refusal.source not in tried or refusal.reason in _WORTH_SAYING]
    left += [refusal for refusal in refused if refusal.source not in passing]
    return legal, left, bool(left) or any(request.source not in passing for request in legal)


def _expand_again(context: PlayerContext, requests: Sequence[Request]) -> list[Request]:
    """Replace `again` with last night's orders, unless the setup uses that word as a verb."""
    abilities, expanded = context.game.setup.abilities.values(), list[Request]()
    for request in requests:
        if request.word == "again" and not any("again" in ability.words for ability in abilities):
            meant = (old for old in _last_nights_orders(context) if request.text in (None, old.word))
            expanded += [replace(old, source=request.source) for old in meant]
        else:
            expanded.append(request)
    return expanded


def _last_nights_orders(context: PlayerContext) -> list[Request]:
    nights = [phase for phase in games.history(context.unit.db, context.game) if phase.state.phase.when == "night"]
    # A backup who got the seat through an assassination may not see its history.
    if context.seat is None or not nights or nights[-1].state.turn < context.person.history_from:
        return []
    night = nights[-1]
    if any(event.kind == "replaced" and event.second == context.person.name for event in night.events[night.ruled :]):
        return []
    return [request_of(context.game.setup, night.state, order) for order in night.book.now.get(context.seat, ())]


def enter_for(
    context: PlayerContext, orders: Orders, at: int, *, doubtful: bool = False, mark: PostRef | None = None
) -> Answer:
    game, person, receipt, before = context.game, context.person, context.receipt, context.game.book
    state, announced = game.state, game.timer.acted
    entered = enter(context.unit, game, person.name, orders, at, doubtful=doubtful, by_host=context.by_host, mark=mark)
    receipt.changed |= proposals.contents(game.book) != proposals.contents(before) or entered.state is not None
    receipt.found_late |= bool(entered.taken) and at < announced and not context.by_host
    keep_proposals = ("extend", "confirm", "final") if doubtful else ("extend", "confirm")
    if any(taken.request.word not in keep_proposals for taken in entered.taken):
        withdraw_proposals(context.unit, game, person.name, lambda old: old.at <= context.at)
    for taken in entered.taken:
        order, request = taken.order, taken.request
        person.quit, person.last_order = False, max(person.last_order, at)
        person.heard = max(person.heard, state.turn + 1 if taken.early else state.turn)
        if request.word in ("vote", "unvote"):
            receipt.votes = talk.running_count(game)
        phase = state.night_name(game.setup) if taken.early else str(state.phase)
        by_role = bool(order and order.role and request.target and order.target is None)
        spelling = spell(game.setup, state, order) if order else ""
        receipt.recorded.append(Recorded(request.word, phase, spelling, request.text, by_role, taken.at_once))
    return entered


@handler
def _accept(proposal: Accept, context: PlayerContext) -> None:
    unit, game, seat, name = context.unit, context.game, context.seat, context.person.name
    asked = [own for own in proposed_to(unit, game, name) if proposal in (own, *own.others)]
    if not asked:
        raise Refused(Refusal("lapsed_proposal"))
    if game.timer.is_closed_at(context.at):
        raise Refused(Refusal("answered_late"))
    withdraw_proposals(unit, game, name, lambda old: old in asked)
    if proposal.orders == ("quit",):
        execute(Quit(), context)
        return
    # An order that acts at once counts from the "yes". The others count from when they were written.
    instant = [r for r in proposal.requests if seat is not None and acts_at_once(game.setup, game.state, seat, r.word)]
    waiting = [request for request in proposal.requests if request not in instant]
    for requests, at in ((waiting, proposal.at), (instant, context.at)):
        if requests:
            context.receipt.refused += enter_for(context, Orders(tuple(requests)), at, mark=proposal.mark).refused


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
    """The player confirms that they have their role card."""


@handler
def _confirm(command: Confirm, context: PlayerContext) -> None:
    game = context.game
    is_pregame = game.running and game.state.phase.when == "pregame" and not game.timer.is_closed_at(context.at)
    if is_pregame and context.seat is not None:
        enter_for(context, Orders((Request("confirm", source=command.source),)), context.at)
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
