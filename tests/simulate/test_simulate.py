import json
import pickle
import random
import re
from dataclasses import asdict, replace
from fractions import Fraction
from functools import partial

import pytest

from engine.book import submit
from engine.groups import teammates
from mailbot.errors import Problem
from mailbot.simulate import goal_policy
from mailbot.simulate.game import Lineup, outcomes
from mailbot.simulate.goal_policy import ForGoal
from mailbot.simulate.random_policy import AtRandom
from mailbot.simulate.results import COMPARISON, estimate
from mailbot.simulate.run import plan_for, play_batch, table_of
from mailbot.simulate.suspicion import PARAMETERS
from tests.support.club import cli
from tests.support.random_games import SETUPS, random_setup


@pytest.fixture
def game_file(tmp_path):
    def write(text):
        (tmp_path / "game.toml").write_text(text, encoding="utf-8")
        return tmp_path / "game.toml"

    return write


def simulated(*arguments):
    return json.loads(cli("simulate", *arguments, "--json").output)


def table_for(name, seed=0):
    setup = random_setup(name, "chronological" if name.startswith("un") else "precedence", random.Random(seed))
    return Lineup(setup, [f"P{n}" for n in range(sum(setup.deals[0].values()))], ["B1"], {})


def watched(policy, watch):
    """The policy, with each mail shown to `watch` before it is handed in."""

    class Watched(policy):
        def mail(self, state, book, seat):
            requests = super().mail(state, book, seat)
            watch(state, book, seat, requests)
            return requests

    return Watched


@pytest.mark.parametrize(
    ("goons", "townies", "exact", "games"),
    [(2, 9, Fraction(244, 693), 600), (2, 11, Fraction(1186, 3003), 300), (3, 16, Fraction(70802, 230945), 150)],
)
def test_random_play_gives_the_known_odds(game_file, goons, townies, exact, games):
    file = game_file(f'setup = "classic"\nrules.first_phase = "day"\ndeal = {{ Goon = {goons}, Townie = {townies} }}')
    found = simulated(file, "--games", games, "--seed", 1, "--policy", "random")
    assert found["parameters"] is found["real_games"] is None
    assert found["games"] == games
    assert abs(found["wins"]["Town"] - exact) < 3 * (exact * (1 - exact) / games) ** 0.5
    assert found["wins"]["Town"] + found["wins"]["Mafia"] == pytest.approx(1)
    assert found["roles"]["Townie"] == found["factions"]["Town"]


@pytest.mark.parametrize("policy", ["random", "goal"])
def test_a_seed_gives_one_answer_on_any_number_of_cores(policy):
    run = partial(simulated, "c9", "--games", 110, "--policy", policy)
    answer = run("--seed", 5, "--jobs", 1)
    assert answer == run("--seed", 5, "--jobs", 3)
    assert answer["length"] != run("--seed", 6)["length"]


@pytest.mark.parametrize("policy", [AtRandom, ForGoal])
@pytest.mark.parametrize("name", SETUPS)
def test_every_order_is_legal_and_no_team_kills_its_own(name, policy):
    def watch(state, book, seat, requests):
        answer = submit(table.setup, state, book, seat, requests, chance=None)
        assert {refusal.reason for refusal in answer.refused} <= {"cannot_carry"}  # which only two orders together show
        for order in (taken.order for taken in answer.taken if taken.order.ability):
            if "attacks" in table.setup.abilities[order.ability].traits:
                assert order.target not in teammates(table.setup, state, seat)

    for seed in range(3):
        table = table_for(name, seed)
        assert play_batch(table, watched(policy, watch), seed, range(1)).lengths.total() == 1


def test_at_random_someone_dies_in_every_phase_of_a_plain_game():
    for seed in range(10):
        states = [outcome.state for outcome in outcomes(table_for("mountainous"), AtRandom, seed)]
        assert [len(state.in_play) for state in states] == list(range(13, 13 - len(states), -1))


@pytest.mark.parametrize("name", ["un-mafia-1", "un-mafia-2", "matrix6", "newd3", "nightshade"])
def test_a_goal_players_orders_do_not_change_with_what_is_hidden_from_them(name):
    table, rng, compared = table_for(name), random.Random(1), []

    def scrambled(state, seat):
        known = {seat, *teammates(table.setup, state, seat)}
        hidden = [i for i, other in enumerate(state.seats) if i not in known and not other.published]
        seats = list(state.seats)
        for i, source in zip(hidden, rng.sample(hidden, len(hidden)), strict=True):
            other = state.seats[source]
            seats[i] = replace(seats[i], role=other.role, faction=other.faction, kind=other.kind)
        return state.but(seats=tuple(seats), deeds=(), delayed=(), weights={}, leaving=())

    class Twinned(ForGoal):
        def hear(self, state, events):
            for seat in state.in_play:
                news = goal_policy.news_for(self.setup, state, seat, events)
                assert all(event.audience == "everyone" or seat in event.seats for event in news.events)
                assert news == goal_policy.news_for(self.setup, scrambled(state, seat), seat, events)
            super().hear(state, events)

        def mail(self, state, book, seat):
            player = self.players[state.name(seat)]
            kept = pickle.dumps(player)
            assert not re.search(rb"engine\.state|engine\.chance|Book", kept)  # nor has it a way to the state
            twin = ForGoal(self.setup, 0)
            twin.players, twin.record = {state.name(seat): pickle.loads(kept)}, self.record
            requests = super().mail(state, book, seat)
            assert twin.mail(scrambled(state, seat), book, seat) == requests
            compared.extend(requests)
            return requests

    play_batch(table, Twinned, 1, range(2))
    assert len(compared) > 20


def one_side_thinks(who):
    """These roles or factions play for their goal, and everyone else at random."""

    class Mixed:
        def __init__(self, setup, seed):
            self.goal, self.random = ForGoal(setup, seed), AtRandom(setup, seed + 1)
            self.writers = self.goal.writers

        def hear(self, state, events):
            self.goal.hear(state, events)
            self.random.hear(state, events)

        def mail(self, state, book, seat):
            return (
                self.goal if state.seats[seat].faction in who or state.seats[seat].role in who else self.random
            ).mail(state, book, seat)

    return Mixed


def share_won(table, policy, faction, games):
    tally = play_batch(table, policy, 1, range(games))
    roles = [name for name, role in table.setup.roles.items() if role.faction == faction]
    return sum(tally.role_wins[role] for role in roles) / sum(tally.role_seats[role] for role in roles)


def test_playing_for_a_goal_beats_playing_at_random():
    table, faction, games = table_of(plan_for("un-mafia-1")), "UN Alliance", 80
    thinking = share_won(table, one_side_thinks((faction,)), faction, games)
    assert thinking > 1.4 * share_won(table, AtRandom, faction, games)


def test_fixed_roles_stay_fixed_and_the_files_seed_is_used(game_file):
    file = game_file('setup = "classic"\nseed = 4\nroles = { Ann = "goon", Bob = "Cop", Cy = "VT", Di = "VT" }')
    found = simulated(file, "--games", 20)
    assert (found["seed"], list(found["wins"]), list(found["roles"])) == (
        4,
        ["Town", "Mafia"],
        ["Townie", "Cop", "Goon"],
    )
    deals = {next(outcomes(table_of(plan_for(str(file))), AtRandom, seed)).state.seats for seed in range(5)}
    assert [[seat.role for seat in seats] for seats in deals] == [["Goon", "Cop", "Townie", "Townie"]]


def test_goals_are_counted_once_each(game_file):
    found = simulated(game_file('setup = "un-mafia-2"'), "--games", 40, "--seed", 1)
    goals = {(goal["holder"], goal["secret"]): goal for goal in found["goals"]}
    assert sum(goal["dealt"] for (holder, _), goal in goals.items() if holder == "Sweden") == 40
    assert all(sum(goal["ends"].values()) == pytest.approx(1) for goal in goals.values())
    assert goals["Israel", ""]["ends"]["impossible"] > 0  # Iran can die first
    assert goals["Australia", ""]["ends"]["impossible"] == 0


def test_a_game_that_cannot_end_is_a_stalemate():
    class Idle(AtRandom):
        def mail(self, state, book, seat):
            return []

    tally = play_batch(table_for("c9"), Idle, 1, range(3))
    assert (tally.endings, tally.lengths, tally.faction_wins) == ({"stalemate": 3}, {6: 3}, {})


def test_an_interval_is_wilsons():
    half, none = estimate(0.5, 100), estimate(0, 100)
    assert (half.low, half.high, none.low, none.high) == pytest.approx((0.4038, 0.5962, 0, 0.0370), abs=1e-4)


def test_a_setup_file_gives_a_table_and_a_page_that_stands_alone(game_file, tmp_path):
    file = game_file('extends = "c9"\ntitle = "<script>Ours</script>"')
    result = cli("simulate", file, "--games", 20, "--seed", 1, "--html", tmp_path / "page.html")
    assert re.search(r"(?m)^Town +\d+\.\d% +\d+\.\d to \d+\.\d$", result.stdout)
    assert result.stderr == ""  # no progress bar off a terminal
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;Ours" in page
    assert "<svg" in page
    assert not re.search(r"<script|src=|href=|url\(|@import", page)


def test_the_default_says_how_far_it_is_from_real_games(tmp_path):
    text = " ".join(cli("simulate", "c9", "--games", 5, "--html", tmp_path / "page.html").stdout.split())
    for shown in (text, (tmp_path / "page.html").read_text(encoding="utf-8")):
        assert f"off by {COMPARISON.mean_error:.0f} points on average" in shown
        assert f"reads {PARAMETERS.reads}, sway {PARAMETERS.sway}," in shown
    found = simulated("c9", "--games", 5)
    assert (found["policy"], found["real_games"], found["parameters"]) == (
        "goal",
        asdict(COMPARISON),
        asdict(PARAMETERS),
    )


def test_nobody_claims_where_each_has_a_goal_of_their_own():
    assert "Nobody claims" in " ".join(cli("simulate", "un-mafia-1", "--games", 1).stdout.split())


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["c9", "--policy", "gaol"], 'Did you mean "goal"'),
        (["un-mafia"], "neither a shipped setup nor a file"),
        (["classic"], r"under \[deal\]"),
        (["c9", "--html", "no/such/page.html"], "there is no folder"),
    ],
)
def test_a_mistake_is_named_with_its_fix(arguments, words):
    with pytest.raises(Problem, match=words):
        cli("simulate", *arguments)


@pytest.mark.parametrize("flag", ["--games", "--jobs"])
def test_a_count_must_be_positive(flag):
    result = cli("simulate", "c9", flag, 0)
    assert result.exit_code == 2
    assert flag in result.output
