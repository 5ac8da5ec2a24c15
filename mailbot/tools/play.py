"""Referee the orders written in a game file, with no mail, clock or database."""

from __future__ import annotations

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from engine import phases
from engine.book import submit
from engine.chance import Chance
from engine.events import Event, private, public
from engine.orders import Book, Refusal, Refused
from engine.phases import Outcome
from engine.setup import Setup
from engine.state import State
from mailbot.files.game import Plan, backups_needed
from mailbot.hosting.digest import Digest, digest_of
from mailbot.hosting.export import outcome_of
from mailbot.hosting.rulings import RULINGS, everyone, rule
from mailbot.hosting.views import card_of
from mailbot.model.errors import BadFile
from mailbot.model.words import fold, suggest
from mailbot.parse.clause import Speaker
from mailbot.parse.grammar import parse
from mailbot.parse.host import HostCommand, parse_host, person_named
from mailbot.parse.vocabulary import Vocabulary
from mailbot.parse.writing.quotes import new_writing
from mailbot.render.templates import render


@dataclass(frozen=True)
class Played:
    digest: Digest
    refused: list[tuple[str, Refusal]]
    after: State


@dataclass
class Referee:
    plan: Plan
    state: State
    book: Book
    events: list[Event]
    vocabulary: Vocabulary
    refused: list[tuple[str, Refusal]] = field(default_factory=list)
    story: str = ""
    played: list[Played] = field(default_factory=list)

    def take(self, outcome: Outcome) -> None:
        self.state, self.book = outcome.state, outcome.book
        self.events += outcome.events

    def from_host(self, text: str) -> None:
        for command in parse_host(text):
            try:
                if isinstance(command, Refusal):
                    raise Refused(command)
                if command.word == "story":
                    self.story = command.text
                elif command.word == "as":
                    self.from_player(person_named(command.name, self.vocabulary.people), command.text)
                elif command.word in RULINGS:
                    self.take(rule(self.plan.setup, self.state, self.book, command)[0])
                    self.vocabulary = Vocabulary(self.plan.setup, everyone(self.state))
                else:
                    raise Refused(Refusal("mail_only"))
            except Refused as refused:
                self.refused.append(("host", replace(refused.refusal, source=command.source)))

    def from_player(self, name: str, text: str) -> None:
        setup, state = self.plan.setup, self.state
        speaker = Speaker(self.vocabulary, name, str(state.phase), state.night_name(setup))
        reading = parse(speaker, new_writing(text)[0])
        refused = list(reading.unclear) if reading else [Refusal("nothing", text)]
        if name in state.seat_of:
            answer = submit(setup, state, self.book, state.seat_of[name], reading.requests)
            self.book, refused = answer.book, [*answer.refused, *refused]
        else:
            refused += [Refusal("no_seat", request.source) for request in reading.requests]
        self.refused += [(name, refusal) for refusal in refused]

    def close(self, chance: Chance) -> None:
        setup, state, book = self.plan.setup, self.state, self.book
        if not state.over:
            self.take(phases.resolve(setup, state, book, chance))
        post = render("parts/post.txt", setup=setup, phase=state.phase, events=public(self.events), story=self.story)
        self.played.append(
            Played(digest_of(setup, state, book, self.state, self.events, post), self.refused, self.state)
        )
        self.events, self.refused, self.story = [], [], ""


def seating(plan: Plan) -> tuple[list[str], list[str]]:
    """The players and backups, with stand-ins for those that a rehearsal does not name."""
    size = sum(plan.setup.deals[0].values()) if plan.setup.deals else 0
    players = list(plan.players) or [f"Player {n + 1}" for n in range(size)]
    spare = range(len(plan.file.backups), backups_needed(plan.setup, plan.fixed))
    return players, [*plan.file.backups, *(f"Backup {n + 1}" for n in spare)]


def play(plan: Plan) -> Referee:
    setup, file = plan.setup, plan.file
    chance = Chance(secrets.randbits(63) if file.seed is None else file.seed, file.rolls)
    opening = phases.begin(setup, *seating(plan), plan.fixed, chance)
    referee = Referee(
        plan, opening.state, opening.book, list(opening.events), Vocabulary(setup, everyone(opening.state))
    )
    mails = written_mails(plan, everyone(opening.state))
    while mails and not referee.state.over:
        for sender, text in mails.pop(str(referee.state.phase), ()):
            if sender == "host":
                referee.from_host(text)
            else:
                referee.from_player(sender, text)
        referee.close(chance)
    return referee


def written_mails(plan: Plan, people: Sequence[str]) -> dict[str, list[tuple[str, str]]]:
    """Each phase's mails, as sender and text."""
    senders = {fold(name): name for name in (*people, "host")}
    mails: dict[str, list[tuple[str, str]]] = {phase: [] for phase in plan.file.orders}
    faults = []
    for phase, entries in plan.file.orders.items():
        for entry in entries:
            colons = [i for i, char in enumerate(entry[:80]) if char in ":："]
            # A name may itself hold a colon, so one spelled exactly goes before one that only folds alike.
            exact = [i for i in reversed(colons) if entry[:i] in senders.values()]
            colon = next((i for i in (*exact, *colons) if fold(entry[:i]) in senders), None)
            if colon is not None:
                sender, text = senders[fold(entry[:colon])], entry[colon + 1 :].strip()
                mails[phase].append((sender, text))
                for command in parse_host(text) if sender == "host" else ():
                    if isinstance(command, HostCommand) and command.word == "backup":
                        senders.setdefault(fold(command.name), command.name)
            elif colons:
                writer = entry[: colons[0]]
                faults.append(f'orders.{phase}: "{writer}" is not in this game. {suggest(writer, senders.values())}')
            else:
                faults.append(f'orders.{phase}: "{entry}" has no sender. Write it like "Rudi: spy Japan".')
    if faults:
        raise BadFile(plan.path, faults)
    return mails


def as_text(referee: Referee) -> str:
    last = digest_of(referee.plan.setup, referee.state, referee.book)
    return render("cli/play.txt", setup=referee.plan.setup, phases=referee.played, last=last)


def as_json(referee: Referee) -> dict[str, Any]:
    played = [_phase_json(referee.plan.setup, phase) for phase in referee.played]
    return {"over": referee.state.over, "winners": referee.state.winners, "phases": played}


def _phase_json(setup: Setup, phase: Played) -> dict[str, Any]:
    events, after = phase.digest.events, phase.after
    replaced = {e.target: e.second for e in events if e.kind == "replaced"}
    results = {}
    for i, seat in enumerate(after.seats):
        card = (
            render("parts/card.txt", setup=setup, card=card_of(setup, after, i))
            if seat.player in replaced.values()
            else ""
        )
        if text := f"{card}\n\n{render('parts/results.txt', setup=setup, events=private(events, i))}".strip():
            results[seat.player] = text
    return {
        "phase": phase.digest.phase,
        "orders": phase.digest.orders,
        "refused": [
            {"player": player, "text": refusal.source, "why": render("parts/why.txt", setup=setup, r=refusal)}
            for player, refusal in phase.refused
        ],
        **outcome_of(events),
        "post": phase.digest.post,
        "private": results,
    }
