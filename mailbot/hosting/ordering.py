"""A player's orders, sure or likely, and what their receipt says of them."""

from collections.abc import Sequence
from dataclasses import replace

from engine.book import Answer
from engine.judge import acts_at_once
from engine.orders import Refusal, Refused, Request, request_of, spell
from mailbot.hosting import proposals, talk
from mailbot.hosting.call import Call, obey
from mailbot.hosting.orders import enter
from mailbot.hosting.proposals import Trial
from mailbot.hosting.questions import ask
from mailbot.model.answers import Plain, Proposed, Recorded
from mailbot.model.commands import Accept, Confirm, Dropped, Mark, Orders, Quit
from mailbot.model.records import Game
from mailbot.store import games

_IN_PASSING = ("aside", "in_talk")  # these cast no doubt on a mail's other orders
_WORTH_SAYING = ("condition", "old_button", "too_much")  # even where the order is proposed


@obey.register
def _orders(command: Orders, call: Call) -> None:
    game, person, receipt = call.game, call.person, call.receipt
    requests, unclear = _expanded(call, command.requests), list(command.unclear)
    if len(requests) < len(command.requests):
        unclear.append(Refusal("nothing_to_repeat", command.requests[0].source))
    likely = _expanded(call, command.likely)
    if command.choice and call.seat is not None:
        requests += (sure := proposals.redirected(game, call.seat, command.choice))
        likely += proposals.with_verb(game, call.seat, command.choice) if not sure and _may_propose(call) else []
    if command.red and game.state.phase.is_night and all(request.word != "final" for request in requests):
        requests.append(Request("final", source=command.requests[-1].source))
    trial, unclear, doubtful = _judged(call, likely, unclear)
    entered = enter_for(call, requests, call.at, doubtful=doubtful, written=command)
    receipt.refused += dict.fromkeys((*entered.refused, *unclear))
    if call.seat is None or not (trial.requests or entered.refused) or not _may_propose(call):
        return
    meant = [*_second_chances(call.game, call.seat, requests, entered.refused), *trial.requests]
    # A `final` that a doubt kept from counting goes with the order that it was meant to seal.
    sealed = [request for request in requests if request.word == "final" and trial.requests and doubtful]
    # A seat cannot be had back, so no yes to an order gives it up as well.
    leaving = [request for request in meant if request.word == "quit"][:1]
    trial = proposals.try_out(game, call.seat, [request for request in (*meant, *sealed) if request.word != "quit"])
    for own in (trial, Trial(tuple(leaving), ("quit",))):
        if own.requests:
            proposal = proposals.open_proposal(game, person.name, own, max(call.at, game.timer.opened))
            ask(receipt, Proposed(proposal), proposals.question_of(person.name, proposal))


def _second_chances(game: Game, seat: int, requests: Sequence[Request], refused: Sequence[Refusal]) -> list[Request]:
    """A late order may suit the next phase, and a wrong verb may be a slip for the right one."""
    late = {refusal.source for refusal in refused if refusal.reason == "late"}
    wrong = {(refusal.source, refusal.verb) for refusal in refused if refusal.reason == "not_yours"}
    again = [request for request in requests if request.source in late and request.word not in ("final", "cancel")]
    return again + [own for r in requests if (r.source, r.word) in wrong for own in proposals.kindred(game, seat, r)]


def _may_propose(call: Call) -> bool:
    game = call.game
    overtaken = call.by_host or call.at < call.person.last_order or game.timer.is_closed_at(call.at)
    return game.running and call.seat is not None and game.state.may_order(call.seat) and not overtaken


def _judged(call: Call, likely: list[Request], unclear: list[Refusal]) -> tuple[Trial, list[Refusal], bool]:
    """What can be proposed, which doubts are still to be explained, and whether a try at an order has failed."""
    failed = [refusal for refusal in unclear if refusal.reason not in _IN_PASSING]
    if not likely or call.seat is None or not _may_propose(call):
        return Trial(), unclear if call.by_host else failed, bool(failed)
    trial = proposals.try_out(call.game, call.seat, [request for request in likely if request.word != "quit"])
    trial = replace(trial, requests=(*trial.requests, *(request for request in likely if request.word == "quit")))
    passing = {refusal.source for refusal in unclear if refusal not in failed}
    tried = {request.source for request in likely if request.word != "cancel" or request in trial.requests}
    tried |= {request.source for request in trial.requests}
    left = [refusal for refusal in failed if refusal.source not in tried or refusal.reason in _WORTH_SAYING]
    left += [refusal for refusal in trial.refused if refusal.source not in passing]
    return trial, left, bool(left) or any(request.source not in passing for request in trial.requests)


def _expanded(call: Call, requests: Sequence[Request]) -> list[Request]:
    """With last night's orders in the place of `again`."""
    return [
        replace(own, source=request.source) if own is not request else own
        for request in requests
        for own in (_last_nights(call) if _is_again(call, request) else [request])
    ]


def _is_again(call: Call, request: Request) -> bool:
    return request.word == "again" and not any("again" in a.words for a in call.game.setup.abilities.values())


def _last_nights(call: Call) -> list[Request]:
    nights = [phase for phase in games.history(call.unit.db, call.game) if phase.state.phase.when == "night"]
    # A backup who came by an assassination gets the seat without its history.
    if call.seat is None or not nights or nights[-1].state.turn < call.person.history_from:
        return []
    night = nights[-1]
    if any(event.kind == "replaced" and event.second == call.person.name for event in night.events[night.ruled :]):
        return []
    return [request_of(call.game.setup, night.state, order) for order in night.book.now.get(call.seat, ())]


def enter_for(
    call: Call,
    requests: Sequence[Request],
    at: int,
    *,
    doubtful: bool,
    written: Orders | None = None,
    mark: Mark | None = None,
) -> Answer:
    game, person, receipt, before = call.game, call.person, call.receipt, call.game.book
    state, announced = game.state, game.timer.acted
    answers, unaware = (written.answers, written.unaware) if written else (None, False)
    entered = enter(
        call.unit,
        game,
        person.name,
        requests,
        at,
        doubtful=doubtful,
        by_host=call.by_host,
        answers=answers,
        unaware=unaware,
        mark=mark,
    )
    receipt.changed |= proposals.contents(game.book) != proposals.contents(before) or entered.state is not None
    receipt.found_late |= bool(entered.taken) and at < announced and not call.by_host
    if any(
        taken.request.word not in ("extend", "confirm") and (taken.request.word != "final" or not doubtful)
        for taken in entered.taken
    ):
        proposals.drop(game, person.name, [old for old in game.proposals.get(person.name, ()) if old.at <= call.at])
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


@obey.register
def _accept(command: Accept, call: Call) -> None:
    game, proposal = call.game, command.proposal
    if proposal not in game.proposals.get(call.person.name, ()):
        raise Refused(Refusal("lapsed_proposal"))
    if game.timer.is_closed_at(call.at):
        raise Refused(Refusal("answered_late"))
    proposals.drop(game, call.person.name, [proposal])
    if proposal.orders == ("quit",):
        obey(Quit(), call)
        return
    # What acts at once counts from the yes, and the rest from when it was written.
    now = [
        r
        for r in proposal.requests
        if call.seat is not None and acts_at_once(game.setup, game.state, call.seat, r.word)
    ]
    for requests, at in (([r for r in proposal.requests if r not in now], proposal.at), (now, call.at)):
        call.receipt.refused += (
            enter_for(call, requests, at, doubtful=False, mark=proposal.mark).refused if requests else ()
        )


@obey.register
def _confirm(command: Confirm, call: Call) -> None:
    game = call.game
    if (
        game.running
        and game.state.phase.when == "pregame"
        and call.seat is not None
        and not game.timer.is_closed_at(call.at)
    ):
        enter_for(call, [Request("confirm", source=command.source)], call.at, doubtful=False)
    else:
        call.receipt.answers.append(Plain("noted"))


@obey.register
def _dropped(command: Dropped, call: Call) -> None:
    if command.proposal:
        proposals.drop(call.game, call.person.name, [command.proposal])
        listed = call.game.uncounted.get(call.person.name)
        if listed and listed.mark == command.proposal.mark:
            del call.game.uncounted[listed.name]
    call.receipt.answers.append(Plain("dropped"))
