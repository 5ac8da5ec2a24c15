"""Resolve a phase: store its outcome and queue its mails, together."""

from __future__ import annotations

from dataclasses import replace

from engine import phases
from engine.events import Event, private, public
from engine.phases import Outcome
from mailbot.hosting.alarms import open_timer
from mailbot.hosting.clock import length_of, next_deadline
from mailbot.hosting.digest import Digest, digest_of
from mailbot.hosting.finale import send_finale
from mailbot.hosting.seats import replace_absent, silent_phases, welcome_backups
from mailbot.hosting.talk import hears
from mailbot.hosting.unit import Step
from mailbot.model.records import Game, Resolved
from mailbot.render.posts import forum_text
from mailbot.store import games, talk
from mailbot.store.outbox import Rank

_MOST_NOTES = 60


def foresee(step: Step, game: Game) -> tuple[Outcome, Resolved]:
    """What would come of the phase if it ended now. Nothing is changed."""
    if game.state.over:  # the host has ended it
        outcome = Outcome(game.state, game.book, ())
    else:
        outcome = phases.resolve(game.setup, game.state, game.book, game.chance)
    events = (*game.events, *outcome.events)
    post = step.render(
        "parts/post.txt", setup=game.setup, phase=game.state.phase, events=public(events), story=game.story
    )
    phase = Resolved(game.state, game.book, outcome.state, events, post, int(step.now))
    return outcome, replace(phase, ruled=len(game.events), rulings=tuple(game.rulings), story=game.story)


def digest(step: Step, game: Game, phase: Resolved | None = None) -> tuple[Digest, int]:
    """The digest of a phase that has ended or is foreseen, or of the open one; and the last note in it."""
    notes, last = games.new_notes(step.db, game)
    trouble = sorted((note for note in notes if note.kind != "command"), key=lambda note: note.kind == "stranger")
    if phase:
        view = digest_of(game.setup, phase.state, phase.book, phase.after, phase.events, phase.post)
    else:
        view = digest_of(game.setup, game.state, game.book)
    commands = [note for note in notes if note.kind == "command"][-_MOST_NOTES:]
    paste = forum_text(game, step.config.templates, phase)
    more = max(0, len(trouble) - _MOST_NOTES)
    return replace(view, trouble=trouble[:_MOST_NOTES], more_trouble=more, commands=commands, paste=paste), last


def close_phase(step: Step, game: Game) -> None:
    outcome, phase = foresee(step, game)
    games.add_phase(step.db, game, phase)
    # After an early end the next phase ends when it would have. After the host's word, it is timed from then.
    previous = min(game.timer.deadline, int(step.now)) if game.timer.forced else game.timer.deadline
    game.state, game.book, game.opening_book = outcome.state, outcome.book, outcome.book
    game.events, game.rulings, game.story = [], [], ""
    deadline = next_deadline(game.clock, previous, step.now, length_of(game.clock, game.state.phase))
    open_timer(step, game, deadline, game.timer.opened)
    for event in outcome.events:
        if event.kind == "replaced":
            new = game.person(event.second)
            new.history_from, new.heard = phase.state.turn, phase.state.turn
    substitutions = replace_absent(step, game)
    welcome_backups(step, game, (*outcome.events, *substitutions))
    remarks = talk.take_waiting(step.db, game)
    for person in game.listeners:
        seat = game.state.seat_of.get(person.name)
        playing = seat is not None and game.running and game.state.seats[seat].in_play
        values = {
            "ended": phase.state.phase,
            "post": phase.post,
            "events": [] if seat is None else private(outcome.events, seat),
            "fate": _fate(person.name, (*outcome.events, *substitutions)),
            "news": substitutions,
            "at_risk": playing and silent_phases(game, seat or 0) > 0 and not person.quit,
            "remarks": [remark for remark in remarks if hears(game, person, remark)],
        }
        step.tell(game, person, "phase", Rank.RESULT, **values)
    view, game.last_note = digest(step, game, phase)
    step.tell_host(game, "digest", digest=view, remarks=[remark for remark in remarks if remark.kind == "say"])
    if game.state.over:
        send_finale(step, game)


def _fate(name: str, events: tuple[Event, ...]) -> str | None:
    fates = {"died": "killed", "lynched": "lynched", "left": "left", "replaced": "replaced"}
    return next((fates[event.kind] for event in events if event.kind in fates and event.target == name), None)
