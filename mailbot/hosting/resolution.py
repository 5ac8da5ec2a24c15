"""Resolve a phase: store its outcome and announce it, in one unit of work."""

from dataclasses import replace

from engine import phases
from engine.book import Answer
from engine.events import Event, private, public
from engine.orders import request_of, spell
from engine.phases import Outcome
from mailbot.hosting.absence import count_silence, has_forfeited, is_at_risk
from mailbot.hosting.activity import report_too_few_posts
from mailbot.hosting.alarms import open_timer
from mailbot.hosting.clock import next_deadline, phase_length
from mailbot.hosting.digest import digest, final_lines, final_post, former_roles, post_of
from mailbot.hosting.public_count import publish
from mailbot.hosting.questions import withdraw_proposals
from mailbot.hosting.seats import announce_ruling, replace_absent, welcome_backups
from mailbot.hosting.standby import ask_backups
from mailbot.hosting.talk import beside_news, hears
from mailbot.hosting.unit import Unit
from mailbot.model.notes import Note
from mailbot.model.notices import Closing, HostDigest, PhaseEnded, RulingMade
from mailbot.model.records import Game, Resolved
from mailbot.model.rulings import Act
from mailbot.model.views import Digest
from mailbot.store import games, talk


def foresee(unit: Unit, game: Game) -> tuple[Outcome, Resolved]:
    """What would come of the phase if it ended now. Nothing is changed."""
    if game.state.over:  # the host has ended it, or an order that acted at once
        outcome = Outcome(game.state, game.book, ())
    else:
        outcome = phases.resolve(game.setup, game.state, game.book, game.chance)
    return outcome, Resolved(
        game.state,
        game.book,
        outcome.state,
        events=(*game.events, *outcome.events),
        post="",
        at=int(unit.now),
        ruled=len(game.events),
        rulings=tuple(game.rulings),
        story=game.story,
        marks=dict(game.marks),
        uncounted=tuple(game.uncounted.values()),
        opened=game.timer.first_opened,
    )


def forecast(unit: Unit, game: Game) -> tuple[Digest, Resolved]:
    """The host's digest if the phase ended now, with the seats that would change hands; and that phase itself."""
    (outcome, phase), trial = foresee(unit, game), game.copy()
    # Silence is judged as at the deadline, so that a replacement does not come as a surprise.
    substitutions, notes = _advance(trial, outcome, max(unit.now, game.timer.deadline))
    view = _with_replacements(digest(unit, game, phase, coming=notes)[0], trial, substitutions)
    return replace(view, too_few=not game.timer.held and game.would_be_extended), phase


def _advance(game: Game, outcome: Outcome, now: float) -> tuple[tuple[Event, ...], list[Note]]:
    turn = game.state.turn
    count_silence(game, now)
    game.state, game.book, game.opening_book = outcome.state, outcome.book, outcome.book
    game.events, game.rulings, game.story, game.marks, game.uncounted = [], [], "", {}, {}
    for event in outcome.events:
        if event.kind == "replaced":
            new = game.person(event.second)
            new.history_from, new.heard = turn, turn
    return replace_absent(game)


def _with_replacements(view: Digest, game: Game, substitutions: tuple[Event, ...]) -> Digest:
    state = game.state
    warned = [state.name(seat) for seat in state.in_play if is_at_risk(game, seat) and not has_forfeited(game, seat)]
    follows = "" if state.over else str(state.phase)
    return replace(view, replacements=substitutions, warned=tuple(warned), follows=follows)


def close_phase(unit: Unit, game: Game) -> None:
    outcome, phase = foresee(unit, game)
    unit.resolved.append((game, games.add_phase(unit.db, game, phase), phase))
    timer, hammered, when = game.timer, game.book.hammered, game.state.phase.when
    # A night that ends early by `final` does not move the day's deadline. After other early ends, count from now.
    from_now = timer.forced or hammered or when == "pregame" or outcome.state.phase.kind == "T"
    previous = min(timer.deadline, int(unit.now)) if from_now else timer.deadline
    report_too_few_posts(unit, game)
    substitutions, notes = _advance(game, outcome, unit.now)
    withdraw_proposals(unit, game)
    deadline = next_deadline(game.clock, previous, unit.now, phase_length(game))
    open_timer(unit, game, deadline, timer.opened)
    game.timer.previous_acted = timer.acted if hammered else 0
    for note in notes:
        unit.note(game, note)
    welcome_backups(unit, game, (*outcome.events, *substitutions))
    remarks, post = talk.take_waiting(unit.db, game), post_of(phase)
    spoken = tuple(remark for remark in remarks if remark.kind == "say")
    ended, closing = final_post(unit.db, game, phase), closing_of(unit, game) if game.state.over else None
    publish(unit, game, "result", ended=ended, news=substitutions, remarks=spoken, reveal=closing)
    remarks = [remark for remark in remarks if remark.kind == "team"] if game.thread else remarks
    for person in game.listeners:
        seat = game.state.seat_of.get(person.name)
        news = PhaseEnded(
            ended=phase.state.phase,
            post=post,
            events=[] if seat is None else private(outcome.events, seat),
            fate=_fate(person.name, (*outcome.events, *substitutions)),
            news=substitutions,
            at_risk=is_at_risk(game, seat),
            remarks=beside_news(unit, game, person, [remark for remark in remarks if hears(game, person, remark)]),
        )
        unit.tell(game, person, news)
    ask_backups(unit, game)
    view, game.last_note = digest(unit, game, phase)
    said = beside_news(unit, game, None, [remark for remark in remarks if remark.kind == "say"])
    unit.tell_host(game, HostDigest(_with_replacements(view, game, substitutions), said))
    if closing:
        unit.tell_all(game, closing)
        unit.tell_host_too(game, closing)


def closing_of(unit: Unit, game: Game) -> Closing:
    history, undone = games.history(unit.db, game), games.history(unit.db, game, undone=True)
    seats, former = final_lines(game, history), former_roles(game)
    sealed = games.setup_text(unit.db, game.setup_id)
    return Closing(seats, former, game.seed, game.salt, game.commitment, game.copy(), history, undone, sealed)


def _fate(name: str, events: tuple[Event, ...]) -> str | None:
    fates = {"died": "killed", "lynched": "lynched", "left": "left", "replaced": "replaced"}
    return next((fates[event.kind] for event in events if event.kind in fates and event.target == name), None)


def take_effect(unit: Unit, game: Game, answer: Answer, arrived: int) -> None:
    """Record and announce a hammer, or orders that acted at once. The caller has already stored `answer.book`."""
    before, timer = game.state, game.timer
    game.state, game.events = answer.state or before, [*game.events, *answer.events]
    for order in (taken.order for taken in answer.taken if taken.at_once and taken.order):
        name, request = before.name(order.seat), request_of(game.setup, before, order)
        game.rulings.append(Act(name, request, spell(game.setup, before, order)))
    if game.book.hammered or game.state.in_play != before.in_play:
        # A message that is found late is never placed before this point.
        game.opening_book, timer.acted_entry = game.book, games.last_entry(unit.db)
        timer.acted = max(timer.acted, timer.latest_entry, arrived)
    if game.state.over:
        close_phase(unit, game)
    elif answer.events:
        announce_ruling(unit, game, answer.events)
        if news := public(answer.events):
            unit.tell_host(game, RulingMade(news, []))
