"""Relay talk and votes, in batches, so that a lively day fits a provider's sending limit."""

from __future__ import annotations

from typing import Any

from engine.day import count, votes_cast
from engine.events import Event
from engine.orders import NOBODY, Book, Refusal, Refused, Request
from engine.state import team_of, teammates
from mailbot.hosting.answer import Call
from mailbot.hosting.clock import length_of
from mailbot.hosting.unit import Step
from mailbot.mail.identify.tokens import message_id
from mailbot.model.records import Game, Person
from mailbot.parse.clause import opens_like_an_order
from mailbot.parse.grammar import parse
from mailbot.parse.speakers import speaker_for
from mailbot.store import talk
from mailbot.store.keys import Question
from mailbot.store.outbox import Rank
from mailbot.store.talk import PUBLIC, Remark

LONGEST = 4000
_PUBLIC_BATCHES, _TEAM_BATCHES = 10, 40  # in a phase, at most; a team is few people
_NEARLY_ORDERS = ("unknown_name", "ambiguous", "retracted", "no_colon")
_PUBLIC_WORDS = ("vote", "unvote", "help", "status", "rules", "say")


def _may_talk(call: Call, text: str) -> int:
    state, seat = call.game.state, call.seat
    if state.over:
        raise Refused(Refusal("game_over"))
    if not state.seats:
        raise Refused(Refusal("not_begun"))
    if seat is None or not state.seats[seat].in_play:
        raise Refused(Refusal("no_seat" if seat is None else "out_of_play"))
    if state.banned(seat, "talk"):
        raise Refused(Refusal("silenced"))
    check_length(text)
    return seat


def check_length(text: str, longest: int = LONGEST) -> None:
    if not 0 < len(text) <= longest:
        raise Refused(Refusal("too_long" if text else "no_text", number=len(text), limit=longest))


def order_like(call: Call, text: str) -> list[tuple[str, str]]:
    """The verb and the words of each part of a text that reads as an order, though it is not taken for one."""
    speaker, found = speaker_for(call.game, call.person.name), []
    for line in text.split("\n"):
        reading = parse(speaker, line, wrapped=False)
        found += [(request.word, request.source) for request in (*reading.requests, *reading.commands)]
        found += [(r.verb, r.source) for r in reading.unclear if r.reason in _NEARLY_ORDERS]
        found += [(verb, line[:200]) for verb in opens_like_an_order(speaker.vocabulary, line)]
        found += [pair for c in reading.commands if c.word == "say" for pair in order_like(call, (c.text or "")[:200])]
    return found


def say(call: Call, request: Request) -> None:
    text = request.text or ""
    _may_talk(call, text)
    orders = order_like(call, text)
    if secret := [source for word, source in orders if word not in _PUBLIC_WORDS]:
        call.receipt.still_asking = False
        call.receipt.asks = Question("", "say", call.arrived, text.encode())
        call.add("unsaid", text=text, lines=list(dict.fromkeys(secret)))
    else:
        publish(call, text, any(word in ("vote", "unvote") for word, _ in orders))


def publish(call: Call, text: str, has_orders: bool = True) -> None:
    _may_talk(call, text)
    _queue(call.step, call.game, PUBLIC, Remark("say", call.person.name, call.arrived, text))
    call.receipt.changed = True
    call.add("said", text=text, to="everyone", has_orders=has_orders)


def team(call: Call, request: Request) -> None:
    game, text = call.game, request.text or ""
    seat = _may_talk(call, text)
    if not (name := team_of(game.setup, game.state.seats[seat])):
        raise Refused(Refusal("no_team"))
    mates = [
        game.state.name(mate) for mate in teammates(game.setup, game.state, seat) if game.state.seats[mate].in_play
    ]
    if not mates:
        raise Refused(Refusal("team_gone"))
    # Each team has its own channel, or the pace of one's mail would tell of another's.
    _queue(
        call.step, game, f"{PUBLIC} {name}", Remark("team", call.person.name, call.arrived, text, hearers=tuple(mates))
    )
    call.receipt.changed = True
    call.add("said", text=text, to="team", has_orders=bool(order_like(call, text)))


def note_vote(step: Step, game: Game, seat: int, before: Book, arrived: int) -> None:
    old, new = votes_cast({seat: before.now.get(seat, ())}), votes_cast(game.book.now)
    if seat in new and old != {seat: new[seat]}:
        total = list(new.values()).count(new[seat])
        remark = Remark("vote", game.state.name(seat), arrived, game.state.name(new[seat]) or NOBODY, total)
        _queue(step, game, PUBLIC, remark)
    elif old and seat not in new:
        _queue(step, game, PUBLIC, Remark("unvote", game.state.name(seat), arrived))


def running_count(game: Game) -> list[Event]:
    return count(game.state, game.book.now)


def _queue(step: Step, game: Game, channel: str, remark: Remark) -> None:
    talk.add(step.db, game, channel, remark)
    batches = _PUBLIC_BATCHES if channel == PUBLIC else _TEAM_BATCHES
    pause = game.hosting.talk_every or length_of(game.clock, game.state.phase) // batches
    game.timer.alarms.setdefault(channel, max(remark.at, game.timer.relayed.get(channel, 0) + pause))


def hears(game: Game, person: Person, remark: Remark) -> bool:
    if remark.kind != "team":
        return True
    seat = game.state.seat_of.get(person.name)
    return person.name in remark.hearers and seat is not None and game.state.seats[seat].in_play


def relay(step: Step, game: Game, channel: str) -> None:
    remarks = talk.take_waiting(step.db, game, channel)
    game.timer.relayed[channel] = int(step.now)
    values: dict[str, Any] = {"to_team": channel != PUBLIC, "votes": running_count(game) if channel == PUBLIC else []}
    for person in game.listeners:
        heard = [remark for remark in remarks if hears(game, person, remark)]
        if any(remark.who != person.name for remark in heard):
            first = game.timer.threads.get(f"{channel} {person.name}", "")
            token = step.tell(game, person, "talk", Rank.CHATTER, remarks=heard, thread=first, **values)
            game.timer.threads[f"{channel} {person.name}"] = first or message_id(token, step.config.mail.address)
    if remarks and channel == PUBLIC:
        first = game.timer.threads.get("host", "")
        values |= {"remarks": remarks, "thread": first, "zone": game.clock.timezone, "seat": None}
        token = step.post(game, game.host[0], "talk", Rank.CHATTER, None, values)
        game.timer.threads["host"] = first or message_id(token, step.config.mail.address)


def channels_waiting(game: Game) -> list[str]:
    return [alarm for alarm in game.timer.alarms if alarm.startswith(PUBLIC)]
