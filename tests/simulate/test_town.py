"""What the players of the policy `goal` make of claims and results, and what that does to a setup's balance."""

from dataclasses import replace

import pytest

from engine.events import Event
from mailbot.simulate.deals import deals_of
from mailbot.simulate.findings import Evidence, Night
from mailbot.simulate.game import outcomes
from mailbot.simulate.goal_policy import ForGoal
from mailbot.simulate.powers import powers_of
from mailbot.simulate.record import PublicRecord
from mailbot.simulate.results import COMPARISON
from mailbot.simulate.run import play_batch
from mailbot.simulate.suspicion import RoleClaim
from tests.support.balance_games import GOONS, MATRIX6, table_of_nine, town_wins

UNKNOWN = 2 / 9  # the suspicion on a seat of which nothing is known


@pytest.fixture
def long(request):
    return request.config.getoption("--long")


def record_of(roles, **rules):
    table = table_of_nine(roles, **rules)
    record = PublicRecord(deals_of(table.setup, 9))
    record.hear(table.players, [], is_night=False)
    return record


def report(record, role, *results, victims=()):
    """Seat 0 is shown to have this role, and tells what came of using it on seat 1."""
    key, night = powers_of(record.deals.setup, role).visit, Night(victims, 2)
    findings = Evidence(record.deals, role).of_action(key, 1, results, night, record.seat_of)
    record.facts.roles[0] = (role,)
    record.add(0, RoleClaim(role, tuple(findings)))
    return record.suspicion


def test_with_nothing_known_everyone_is_as_suspect():
    assert record_of(GOONS | {"Cop": 1}).suspicion == pytest.approx([UNKNOWN] * 9)


def test_a_claim_is_believed_as_far_as_the_deal_has_room_for_it():
    def after_claims(cops, claimants):
        record = record_of(GOONS | {"Cop": cops})
        for seat in range(claimants):
            record.add(seat, RoleClaim("Cop", forced=True))
        assert sum(record.suspicion) == pytest.approx(2)
        return record.suspicion[0]

    assert after_claims(cops=1, claimants=1) < 0.75 * UNKNOWN
    assert after_claims(cops=1, claimants=2) >= 0.5
    assert after_claims(cops=2, claimants=2) < 0.75 * UNKNOWN


@pytest.mark.parametrize(
    ("role", "threats", "result", "low", "high"),
    [
        ("Cop", GOONS, Event("learned_faction", faction="Mafia"), 0.9, 1),
        ("Cop", GOONS | {"Miller": 2}, Event("learned_faction", faction="Mafia"), 0.45, 0.55),
        ("Cop", GOONS, Event("learned_faction", faction="Town"), 0, 0.01),
        ("Cop", {"Goon": 1, "Godfather": 1}, Event("learned_faction", faction="Town"), 0.13, 0.16),
        ("Cop", {"Werewolf": 2}, Event("learned_faction", faction="Town"), 0.24, 0.26),
        ("Seer", {"Werewolf": 2}, Event("answered", outcome="yes"), 0.9, 1),
        ("Gunsmith", GOONS | {"Vigilante": 1}, Event("answered", outcome="yes"), 0.6, 0.7),
        ("Neapolitan", GOONS, Event("answered", outcome="yes"), 0, 0.01),
        ("Tracker", GOONS, Event("learned_visits", names=("P8",)), 0.85, 1),
        ("Tracker", GOONS, Event("learned_visits"), 0.13, 0.16),
    ],
)
def test_a_result_counts_for_what_the_deal_makes_it_worth(role, threats, result, low, high):
    assert low <= report(record_of(threats | {role: 1}), role, result, victims=("P8",))[1] <= high


def test_a_watcher_of_the_victim_accuses_the_visitor():
    visitors = Event("learned_visitors", names=("P5",))
    assert report(record_of(GOONS | {"Watcher": 1}), "Watcher", visitors, victims=("P1",))[5] > 0.9


@pytest.mark.parametrize(
    ("role", "low", "high"), [("Roleblocker", 0.7, 1), ("Jailkeeper", 0.4, 0.6), ("Doctor", 0, 0.1)]
)
def test_a_night_without_a_death_says_something_of_the_target(role, low, high):
    assert low <= report(record_of(GOONS | {role: 1}), role)[1] <= high


def test_the_results_of_a_claimant_who_dies_a_threat_are_forgotten():
    record = record_of(GOONS | {"Cop": 1})
    report(record, "Cop", Event("learned_faction", faction="Town"))
    record.hear(list(record.seat_of), [Event("lynched", target="P0", role="Goon", faction="Mafia")], is_night=True)
    assert record.suspicion[1:] == pytest.approx([1 / 8] * 8)


def test_a_closed_deal_is_not_known():
    def after_a_claim(roles):
        record = record_of(roles, closed=True)
        record.add(0, RoleClaim("Cop", forced=True))
        return record.suspicion

    assert after_a_claim(GOONS | {"Cop": 1}) == after_a_claim({"Goon": 3, "Doctor": 2})


def games_of(table, count, policy=ForGoal):
    return [list(outcomes(table, policy, seed)) for seed in range(count)]


def test_an_innocent_child_is_killed_first_and_never_lynched():
    for game in games_of(table_of_nine(GOONS | {"Innocent Child": 1}), 30):
        child = next(seat for seat in game[-1].state.seats if seat.role == "Innocent Child")
        assert (child.fate, child.out_turn) == ("killed", 1)


def test_nothing_is_said_for_a_person():
    class WithPerson(ForGoal):
        def hear(self, state, events):
            self.people = {"P0"}
            super().hear(state, events)
            claimants.update(self.record.facts.claims)

    claimants = set()
    games_of(replace(table_of_nine(GOONS | {"Cop": 1}), fixed={"P0": "Cop"}), 20, WithPerson)
    assert claimants == set(range(1, 9))


def test_a_strongman_carries_the_kill_and_activates_only_then():
    class Noted(ForGoal):
        def mail(self, state, book, seat):
            requests = super().mail(state, book, seat)
            if state.phase.is_night and state.seats[seat].role != "Goon" and requests:
                sent.add(tuple(request.word for request in requests))
            return requests

    sent = set()
    play_batch(table_of_nine({"Goon": 1, "Activated 1-shot Strongman": 2}), Noted, 1, range(20))
    assert sent == {("kill", "activate"), ("kill",)}


@pytest.mark.parametrize(
    ("worse", "better"),
    [
        (GOONS, GOONS | {"Cop": 1}),
        (GOONS | {"Cop": 1}, GOONS | {"Cop": 2}),
        (GOONS, GOONS | {"Innocent Child": 3}),
        (GOONS, GOONS | {"Mason": 3}),
        (GOONS | {"Cop": 1}, GOONS | {"Cop": 1, "Doctor": 1}),
        ({"Werewolf": 2, "Cop": 2}, {"Werewolf": 2, "Seer": 2}),
        ({"Godfather": 2, "Cop": 2}, GOONS | {"Cop": 2}),
        (GOONS | {"Cop": 2, "Miller": 4}, GOONS | {"Cop": 2}),
        ({"Mafia Roleblocker": 2, "Cop": 1, "Doctor": 1}, GOONS | {"Cop": 1, "Doctor": 1}),
    ],
    ids=str,
)
@pytest.mark.sampled(3)
def test_roles_move_the_balance_the_way_that_they_should(worse, better, long):
    games, margin = (300, 6) if long else (120, 3)
    assert town_wins(table_of_nine(better), games) > town_wins(table_of_nine(worse), games) + margin


def test_a_hosts_own_copy_of_a_cop_plays_like_a_cop(tmp_path, long):
    games = 300 if long else 100
    (tmp_path / "own.toml").write_text(
        'extends = "classic"\n[roles.Oracle]\nfaction = "Town"\n'
        'abilities = [{ verb = "divine", step = "inspect", effects = { do = "inspect", learn = "faction" } }]'
    )
    own = town_wins(table_of_nine(GOONS | {"Oracle": 2}, tmp_path / "own.toml"), games)
    assert own == pytest.approx(town_wins(table_of_nine(GOONS | {"Cop": 2}), games), abs=6)


def test_the_stated_error_against_real_games_still_holds(long):
    """Roughly, on fewer games than `benchmarks/balance.py` plays."""
    games, leeway = (500, 2) if long else (50, 5)
    errors = [abs(town_wins(table_of_nine(deal, hammer=True), games) - real) for deal, real in MATRIX6]
    assert len(errors) == COMPARISON.variants
    assert sum(errors) / len(errors) == pytest.approx(COMPARISON.mean_error, abs=leeway)
