"""What must hold in every game, tried on seeded random ones of every setup."""

import random
from dataclasses import replace
from functools import cache

import pytest
from random_games import SETUPS, entered, random_game

from engine import limits, phases
from engine.book import submit
from engine.choices import legal_requests, random_request, requests_for
from engine.events import Event
from engine.orders import Book, Request
from engine.setup import Setup
from engine.state import State
from mailbot.files.shape import adapter
from mailbot.hosting.views import card_of
from mailbot.render.templates import render

RESOLUTIONS = ["chronological", "precedence"]


@cache
def played(name, resolution):
    seeds = range(24 if name == "classic" or name.endswith(".toml") or name.startswith("un-") else 4)
    return [random_game(name, resolution, seed) for seed in seeds]


@pytest.fixture(params=[(name, way) for name in SETUPS for way in RESOLUTIONS], ids="-".join)
def which(request):
    return request.param


@pytest.fixture
def games(which):
    return played(*which)


def turns_of(games):
    return [(game, turn) for game in games for turn in game.turns]


def test_a_seed_replays_exactly(which, games):
    assert [random_game(*which, seed) for seed in range(3)] == games[:3]
    assert games[0].turns != games[1].turns


def test_games_come_to_an_end(games):
    assert sum(game.turns[-1].outcome.state.over for game in games) >= 0.75 * len(games)


def test_those_out_of_play_stay_out_and_neither_act_nor_learn(games):
    for _, turn in turns_of(games):
        out = {i: seat for i, seat in enumerate(turn.state.seats) if not seat.in_play}
        names = {seat.player for seat in out.values()}
        assert all(replace(turn.outcome.state.seats[i], won=seat.won) == seat for i, seat in out.items())
        for event in turn.outcome.events:
            assert out.keys().isdisjoint(event.seats)
            if event.kind == "votes":
                assert names.isdisjoint((event.target, *event.names))
            if event.kind == "action" and event.player in names:
                due = [use for use in turn.state.delayed if use.night == turn.state.phase.number]
                assert event.player in [turn.state.name(use.seat) for use in due]


def test_the_order_of_different_players_mails_changes_nothing(games):
    rng = random.Random(0)
    for game, turn in turns_of(games):
        setup, state = game.setup, turn.state
        # The latest group order stands, so those who could send one keep their order among themselves.
        teams = [mail for mail in turn.mails if limits.shared(setup, state, mail[0])]
        in_order = iter(teams)
        mails = [next(in_order) if mail in teams else mail for mail in rng.sample(turn.mails, len(turn.mails))]
        book = entered(setup, state, turn.opening_book, mails)
        assert phases.resolve(setup, state, book, game.chance) == turn.outcome


def test_the_order_of_the_roster_changes_nothing_in_a_first_night(games):
    def told(outcome):
        seats = outcome.state.seats
        events = [
            replace(e, seats=(), names=tuple(sorted([*e.names, *(f"to {seats[i].player}" for i in e.seats)])))
            for e in outcome.events
        ]
        return sorted(events), {seat.player: seat for seat in seats}

    for game in games:
        turn = next(turn for turn in game.turns if turn.state.phase.is_night)
        state, last = turn.state, len(turn.state.seats) - 1
        rolls = {last - seat: roll for seat, roll in state.rolls.items()}
        plain = State(state.phase, state.seats, state.backups, rolls=state.rolls)
        mirror = replace(plain, seats=state.seats[::-1], rolls=rolls)
        outcomes = [
            phases.resolve(game.setup, at, entered(game.setup, at, Book(), mails), game.chance)
            for at, mails in ((plain, turn.mails), (mirror, [(last - seat, mail) for seat, mail in turn.mails]))
        ]
        assert told(outcomes[0]) == told(outcomes[1])


def test_everything_survives_being_stored(games):
    def stored(kind, value):
        return adapter(kind).validate_json(adapter(kind).dump_json(value))

    for game in games[:4]:
        setup = stored(Setup, game.setup)
        assert setup == game.setup
        for turn in game.turns:
            state, book = stored(State, turn.state), stored(Book, turn.book)
            assert (state, book) == (turn.state, turn.book)
            assert stored(tuple[Event, ...], turn.outcome.events) == turn.outcome.events
            assert phases.resolve(setup, state, book, game.chance) == turn.outcome


def test_every_event_card_and_rule_has_words(games):
    for game in games:
        events = {(e.kind, e.outcome, e.verb): e for turn in game.turns for e in turn.outcome.events}.values()
        lines = render("parts/results.txt", setup=game.setup, events=events).splitlines()
        assert sum(line.startswith("- ") and line[2:].strip() != "" for line in lines) == len(events)
    for game in games[:4]:
        state, rules = game.turns[-1].outcome.state, render("parts/rules.txt", setup=game.setup, clock=None)
        for i, seat in enumerate(state.seats):
            assert f"== {seat.role} (" in rules
            assert f"You are {seat.role} ==" in render(
                "parts/card.txt", setup=game.setup, card=card_of(game.setup, state, i)
            )


def test_the_listed_requests_are_the_ones_that_are_taken(games):
    rng = random.Random(0)
    for game, turn in turns_of(games[:1])[:5]:
        setup, state = game.setup, turn.state
        for seat, sent in turn.mails:
            legal = legal_requests(setup, state, seat)
            assert len(set(legal)) == len(legal)
            votes = [Request("vote", other.player) for other in state.seats]
            for request in [*rng.sample(legal, min(len(legal), 8)), *sent, *votes]:
                taken = submit(setup, state, Book(), seat, [request]).taken
                assert (request in legal) == any(t.order and not t.early for t in taken)


def test_a_draw_can_give_any_legal_request_and_no_other():
    game, rng = played("un-mafia-2", "chronological")[0], random.Random(0)
    setup, state = game.setup, game.turns[0].state
    for seat in state.in_play:
        for key in [*limits.usable(setup, state, seat), None]:
            legal = set(requests_for(setup, state, seat, key))
            assert {random_request(setup, state, seat, key, rng.random) for _ in range(12 * len(legal))} == legal
