"""What must hold in every game, tried on seeded random ones of every setup."""

import random
from dataclasses import replace
from functools import cache

import pytest

from engine import limits, phases
from engine.book import submit
from engine.chance import Chance
from engine.choices import legal_orders, random_request, requests_for
from engine.events import Event
from engine.kits import kit_of
from engine.knowledge import known_to
from engine.orders import Book, Request
from engine.setup import Setup
from engine.state import State
from mailbot.files.setups import load_setup, locate
from mailbot.files.shape import adapter
from mailbot.hosting.views import card_of
from mailbot.render.templates import render
from tests.support.random_games import MIX, SETUPS, played_out, random_game

RESOLUTIONS = ["chronological", "precedence"]


@cache
def played(name, resolution):
    seeds = range(60 if name == MIX else 24 if name == "classic" or name.endswith(".toml") or name[:3] == "un-" else 4)
    return [random_game(name, resolution, seed) for seed in seeds]


@pytest.fixture(params=[(name, way) for name in SETUPS for way in RESOLUTIONS], ids="-".join)
def which(request):
    return request.param


@pytest.fixture
def games(which):
    return played(*which)


def turns_of(games):
    return [(game, turn) for game in games for turn in game.turns]


@pytest.mark.sampled(3)
def test_a_seed_replays_exactly(which, games):
    assert [random_game(*which, seed) for seed in range(3)] == games[:3]
    assert games[0].turns != games[1].turns


def test_games_come_to_an_end(games):
    assert sum(game.turns[-1].outcome.state.over for game in games) >= 0.75 * len(games)


def test_those_out_of_play_stay_out_and_neither_act_nor_learn(games):
    for _, turn in turns_of(games):
        out = {i: seat for i, seat in enumerate(turn.state.seats) if not seat.in_play}
        names = {seat.player for seat in out.values()}
        for i, seat in out.items():  # a status that lasts for a phase runs out on the dead too
            after = turn.outcome.state.seats[i]
            assert (replace(after, won=seat.won, marks=seat.marks), set(after.marks) <= set(seat.marks)) == (seat, True)
        for event in (*turn.acted, *turn.outcome.events):
            assert out.keys().isdisjoint(event.seats)
            if event.kind == "votes":
                assert names.isdisjoint((event.target, *event.names))
            if event.kind == "action" and event.player in names - set(map(turn.state.name, turn.state.choosing)):
                due = [use for use in turn.state.delayed if use.night == turn.state.phase.number]
                assert event.player in [turn.state.name(use.seat) for use in due]


def test_the_order_of_different_players_mails_changes_nothing(games):
    rng = random.Random(0)
    for game, turn in turns_of(games):
        setup, state = game.setup, turn.state
        if turn.acted or (state.phase.is_day and setup.times_votes):  # there the rules go by the mails' order
            continue
        # The latest group order stands, so those who could send one keep their order among themselves.
        teams = [mail for mail in turn.mails if limits.shared(setup, state, mail[0])]
        in_order = iter(teams)
        mails = [next(in_order) if mail in teams else mail for mail in rng.sample(turn.mails, len(turn.mails))]
        outcome = played_out(setup, state, turn.opening_book, mails, game.chance)[2]
        assert (outcome.state, outcome.events) == (turn.outcome.state, turn.outcome.events)


def test_the_order_of_the_roster_changes_nothing_in_a_first_night(games):
    def told(outcome):
        seats = outcome.state.seats
        events = [
            replace(e, seats=(), names=tuple(sorted([*e.names, *(f"to {seats[i].player}" for i in e.seats)])))
            for e in outcome.events
        ]
        return sorted(events), {
            seat.player: (seat.role, seat.fate, len(seat.marks), len(seat.groups)) for seat in seats
        }

    for game in games:
        if not (turn := next((turn for turn in game.turns if turn.state.phase.when == "night"), None)):
            continue
        state, last = turn.state, len(turn.state.seats) - 1
        rolls = {last - seat: roll for seat, roll in state.rolls.items()}
        seats = tuple(replace(seat, groups=()) for seat in state.seats)  # whose names hold a seat's number
        plain = State(state.phase, seats, state.backups, rolls=state.rolls)
        mirror = replace(plain, seats=seats[::-1], rolls=rolls)
        outcomes = [
            played_out(game.setup, at, Book(), mails, game.chance)[2]
            for at, mails in ((plain, turn.mails), (mirror, [(last - seat, mail) for seat, mail in turn.mails]))
        ]
        assert told(outcomes[0]) == told(outcomes[1])


def test_everything_survives_being_stored(games):
    def stored(kind, value):
        return adapter(kind).validate_json(adapter(kind).dump_json(value))

    for game in games[:4]:
        setup = stored(Setup, game.setup)
        assert setup == game.setup
        assert setup.rule == game.setup.rule
        for turn in game.turns:
            state, book = stored(State, turn.state), stored(Book, turn.book)
            assert (state, book) == (turn.state, turn.book)
            assert stored(tuple[Event, ...], turn.outcome.events) == turn.outcome.events
            assert turn.acted or phases.resolve(setup, state, book, game.chance) == turn.outcome


def test_every_event_card_and_rule_has_words(games):
    for game in games:
        events = {(e.kind, e.outcome, e.verb): e for t in game.turns for e in (*t.acted, *t.outcome.events)}.values()
        lines = render("parts/results.txt", setup=game.setup, events=events).splitlines()
        assert sum(line.startswith("- ") and line[2:].strip() != "" for line in lines) == len(events)
    for game in games[:4]:
        state, rules = game.turns[-1].outcome.state, render("parts/rules.txt", setup=game.setup, clock=None)
        for i, seat in enumerate(state.seats):
            assert f"== {game.setup.title_of(seat.role)} (" in rules
            card = render("parts/card.txt", setup=known_to(game.setup, seat), card=card_of(game.setup, state, i))
            role = game.setup.roles[seat.role].believes or seat.role
            assert any(f"You are {article}{role} ==" in card for article in ("", "a ", "an ", "the "))


def test_the_listed_requests_are_the_ones_that_are_taken(games):
    rng = random.Random(0)
    for game, turn in turns_of(games[:1])[:5]:
        setup, state = game.setup, turn.state
        for seat, sent in turn.mails:
            legal = list(legal_orders(setup, state, seat))
            assert len(set(legal)) == len(legal)
            votes = [Request("vote", other.player) for other in state.seats]
            for request in [*rng.sample(legal, min(len(legal), 8)), *sent, *votes]:
                taken = submit(setup, state, Book(), seat, [request], chance=None).taken
                assert (request in legal) == any(t.order and not t.early for t in taken)


def test_with_too_many_ways_a_group_order_first_loses_its_carriers_and_then_is_left_out():
    setup = load_setup(locate("classic")).setup
    roles = {f"P{n}": "Goon" if n < 3 else "Townie" for n in range(9)}
    state = phases.begin(setup, list(roles), (), roles, Chance(1)).state
    every = list(legal_orders(setup, state, 0))
    own = [request for request in every if request.second is None]
    assert 0 < len(own) < len(every)
    assert [list(legal_orders(setup, state, 0, most)) for most in (27, 26, 8)] == [every, own, []]


def test_a_draw_can_give_any_legal_request_and_no_other():
    game, rng = played("un-mafia-2", "chronological")[0], random.Random(0)
    setup, state = game.setup, game.turns[0].state
    for seat in state.in_play:
        for key in [*limits.usable(setup, state, seat), None]:
            legal = set(requests_for(setup, state, seat, key))
            assert {random_request(setup, state, seat, key, rng.random) for _ in range(12 * len(legal))} == legal


# What may reach a player who did not ask for it, by the verb of the action on them or on a teammate.
UNASKED = {"patrol", "trap", "imprison", "spy", "greet", "vend", "message", "write", "block"}
PUBLIC = {
    "died",
    "lynched",
    "no_lynch",
    "left",
    "votes",
    "shown",
    "replaced",
    "revealed",
    "game_over",
    "hint",
    "told",
    "adjourned",
    "counted",  # of the whole game
}


def test_an_answer_goes_only_to_whoever_asked_or_was_meant_to_hear(games):
    for game, turn in turns_of(games):
        state, events = turn.state, (*turn.acted, *turn.outcome.events)
        actions = [event for event in events if event.kind == "action"]
        for event in events:
            assert (event.audience == "everyone") <= (event.kind in PUBLIC)
            assert event.kind != "counted" or (event.audience == "everyone") == (event.outcome == "game")
            if event.kind == "told" and event.audience == "everyone":
                roles = [game.setup.roles[seat.role] for seat in turn.outcome.state.seats if seat.player in event.text]
                own_words = game.setup.title in ("Classic", "Popcorn Mafia", "Tallies")
                assert own_words or any("Innocent Child" in role.parts for role in roles)
            if event.kind.startswith("learned") or event.kind in ("answered", "guessed", "no_result", "message"):
                (reader,) = map(state.name, event.seats)
                asked = any(action.player == reader for action in actions) or state.phase.when == "pregame"
                asked |= "Self-Watcher" in kit_of(game.setup, state.seats[event.seats[0]]).parts
                assert asked or any(action.verb in UNASKED for action in actions), event


def test_a_twilight_follows_a_death_or_a_night_and_the_game_waits_for_it(games):
    for _, turn in turns_of(games):
        before, after = turn.state, turn.outcome.state
        assert not (after.over and after.due and after.in_play)
        if after.phase.kind == "T" and not after.over:
            assert len(after.in_play) < len(before.in_play) or (before.phase.is_night and after.choosing)
            assert after.phase.number == len(before.twilights) + 1
