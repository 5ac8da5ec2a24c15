"""Referee the orders written in a game file, and tell what came of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from engine import groups
from engine.events import Event, private
from engine.knowledge import known_to
from engine.orders import Book, Refusal
from engine.setup import Setup
from engine.state import State
from mailbot.channels.conversation import Conversation
from mailbot.channels.message import Message
from mailbot.fairness.export import outcome_of, spelled_orders
from mailbot.fairness.written_game import NOW, WrittenPhase, host_written
from mailbot.files.plan import Plan
from mailbot.hosting.digest import digest_of, post_of
from mailbot.hosting.views import card_of
from mailbot.model.commands import HOST, Command
from mailbot.model.readings import Unclear
from mailbot.model.views import Digest
from mailbot.render.posts import post_text
from mailbot.render.templates import render

_NO_POWER = "Vanilla"


@dataclass(frozen=True)
class Played:
    digest: Digest
    refused: list[tuple[str, Refusal]]
    after: State


@dataclass(frozen=True)
class Referee:
    plan: Plan
    state: State
    book: Book
    played: list[Played]
    dealt: State | None = None
    opening: tuple[Event, ...] = ()


class _WrittenConversation(Conversation):
    """The channels' conversation, for a message in a game file."""

    phase: WrittenPhase

    def player_commands(self, message: Message) -> Iterable[Command]:
        return self.phase.commands_in(self.player, message.whole)

    def host_commands(self, message: Message, at: int, *, sure: bool) -> Iterable[Command]:
        return self.phase.commands_in(HOST, message.whole)

    def give(self, commands: Iterable[Command], at: int | None = None) -> None:
        for command in commands:
            if command.actor == "bot":
                super().give([command])
            elif command != Unclear(Refusal("host_dropped")):  # a "no" is no mistake of the file's
                self.phase.give_written(self.player or HOST, command)


def _converse(phase: WrittenPhase, sender: str, text: str) -> None:
    """A "yes" answers the question that the sender's previous message drew."""
    unit, is_host = phase.unit, sender == HOST
    unit.done = []
    player, host = ("", HOST) if is_host else (sender, "")
    conversation = _WrittenConversation(unit, phase.game, NOW, player=player, host=host)
    conversation.phase = phase
    conversation.take(Message(text), phase.asked.pop(sender, None))
    if is_host:
        conversation.answer()
        if question := unit.notices[-1].news.question:
            phase.asked[sender] = question


def play(plan: Plan) -> Referee:
    commands = plan.file.record.commands if plan.file.record else None
    hosted = host_written(plan, commands, _converse)
    if commands and spelled_orders(hosted.game, hosted.history) != plan.file.orders:
        # Someone has edited an export's orders, to see what would have happened.
        hosted = host_written(plan, None, _converse)
    played: list[Played] = []
    for phase, refused, proposed in zip(hosted.history, hosted.refused, hosted.proposed, strict=True):
        events = phase.events if played else (*hosted.game.opening_events, *phase.events)
        book = Book() if phase.state.over else phase.book
        post = post_text(hosted.game.setup, post_of(replace(phase, events=events)))
        digest = digest_of(hosted.game.setup, phase.state, book, phase.after, events, post, phase.rulings)
        played.append(Played(replace(digest, proposed=proposed), refused, phase.after))
    plan = replace(plan, setup=hosted.game.setup)  # with what its rulings have added
    return Referee(plan, hosted.game.state, hosted.game.book, played, hosted.dealt, hosted.game.opening_events)


def as_text(referee: Referee) -> str:
    last = digest_of(referee.plan.setup, referee.state, referee.book)
    return render("cli/play.txt", setup=referee.plan.setup, phases=referee.played, last=last)


def as_json(referee: Referee) -> dict[str, Any]:
    played = [_phase_json(referee.plan.setup, phase) for phase in referee.played]
    setup, dealt = referee.plan.setup, referee.dealt or referee.state
    cards = {seat.player: _told(setup, dealt, i, referee.opening, card=True) for i, seat in enumerate(dealt.seats)}
    return {"over": referee.state.over, "winners": referee.state.winners, "phases": played, "cards": cards}


def _told(setup: Setup, state: State, seat: int, events: Sequence[Event], *, card: bool) -> str:
    known, own = known_to(setup, state.seats[seat]), private(events, seat)
    shown = render("parts/card.txt", setup=known, card=card_of(setup, state, seat)) if card else ""
    return f"{shown}\n\n{render('parts/results.txt', setup=known, events=own) if own else ''}".strip()


def _answer(event: Event) -> Any:
    if event.kind in ("answered", "guessed"):
        return event.outcome in ("yes", "right")
    if event.kind in ("learned_role", "learned_faction", "learned_power"):
        return event.role or event.faction or _NO_POWER
    return "no result" if event.kind == "no_result" else sorted(name or _NO_POWER for name in event.names)


def _answers(events: Sequence[Event]) -> list[Any]:
    """A player's investigation results, in the order of their roles."""
    answers = [e for e in events if e.kind.startswith("learned_") or e.kind in ("answered", "guessed", "no_result")]
    return [_answer(event) for event in sorted(answers, key=lambda event: event.number)]


def _phase_json(setup: Setup, phase: Played) -> dict[str, Any]:
    events, after = phase.digest.events, phase.after
    replaced = {e.target: e.second for e in events if e.kind == "replaced"}
    told = {
        s.player: _told(setup, after, i, events, card=s.player in replaced.values()) for i, s in enumerate(after.seats)
    }
    answers = {seat.player: [] if seat.dead else _answers(private(events, i)) for i, seat in enumerate(after.seats)}
    chatting = [seat for seat in after.in_play if groups.chats(setup, after, seat)]
    return {
        "phase": phase.digest.phase,
        "orders": phase.digest.orders,
        "proposed": phase.digest.proposed,
        "refused": [
            {"player": player, "text": refusal.source, "why": render("parts/why.txt", setup=setup, r=refusal)}
            for player, refusal in phase.refused
        ],
        **outcome_of(events),
        "post": phase.digest.post,
        "private": {player: text for player, text in told.items() if text},
        "answers": answers,
        "chats": {after.name(i): sorted(map(after.name, groups.partners(setup, after, i))) for i in chatting},
    }
