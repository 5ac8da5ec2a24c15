"""Taking back one ruling."""

import json

import pytest

from tests.support.club import HOST, cli
from tests.support.small_game import SEVEN, readers, ruled, start, verified


def test_a_lynch_that_is_taken_back_at_once_leaves_the_day_open(seven):
    seven.finish_phase()
    seven.mail(HOST, "lynch Gus\nundo lynch Gus")
    assert "Recorded for Day 1" in seven.answer("Cora", "vote Mia")


def test_undoing_a_modkill_undoes_what_it_set_off(club):
    start(club, SEVEN | {"Toni": "Lover", "Vera": "Lover"}, rules={"first_phase": "day"})
    club.orders(Gus="vote Toni", Mia="vote Toni", Toni="vote Gus", Cora="vote Vera")
    club.mail(HOST, "modkill Toni")
    assert "Vera" not in club.status["in_play"]
    club.orders(Mia="vote Cora")
    club.mail(HOST, "undo modkill Toni")
    assert club.status["in_play"] == list(SEVEN)
    assert club.status["orders"] == {
        "Gus": ["vote Toni"],
        "Mia": ["vote Cora"],
        "Cora": ["vote Vera"],
        "Toni": ["vote Gus"],
    }


def test_undoing_a_modkill_takes_back_the_inheritance(winter):
    heir, source = next((r, s) for r, role in winter.game.setup.roles.items() for s in role.inherits)
    names = {seat.role: seat.player for seat in winter.game.state.seats}
    winter.mail(HOST, f"modkill {names[source]}")
    assert any(seat.inherited for seat in winter.game.state.seats)
    assert "The host has taken" in ruled(winter, f"undo modkill {names[source]}")[1].to(names[heir]).text
    assert not any(seat.inherited for seat in winter.game.state.seats)


@pytest.mark.mail
@pytest.mark.parametrize("later", [False, True])
@pytest.mark.parametrize(
    "ruling",
    ["modkill Toni", "role Cora: Goon", "give Emil: 2 protect", "take Cora: investigate", "replace Toni with Bruno"],
)
def test_each_ruling_can_be_undone_by_its_own_words(seven, ruling, later):
    def seats():
        return [(s.player, s.role, s.faction, s.fate, s.marks, s.withheld) for s in seven.game.state.seats]

    before = seats()
    seven.mail(HOST, ruling)
    assert seats() != before
    if later:
        seven.finish_phase()
    assert f"Done: undo {ruling}" in ruled(seven, f"undo {ruling}")[0]
    assert seats() == before
    assert "No such ruling stands" in ruled(seven, f"undo {ruling}")[0]
    assert f'"undo {ruling}"' in ruled(seven, "log")[0]
    assert f": undo {ruling}" in verified(seven)
    cli("report", "--out", seven.folder / "site", "--config", seven.config)
    page = (seven.folder / "site/index.html").read_text()
    assert (f"<li>undo {ruling}" in page, "✓ Verified" in page) == (True, True)


def test_a_revival_and_an_outing_can_be_undone(winter):
    winter.finish_phase(Chloe="invade Carl")
    winter.mail(HOST, "revive Carl\nouted Uma")
    sent = ruled(winter, "undo revive Carl\nundo outed Uma")[1]
    assert readers(sent, "taken back the ruling") == {"Uma"}
    assert "Nobody was lynched" in winter.finish_phase().to("Uma").text
    assert "Carl" not in winter.status["in_play"]


def test_rulings_outlast_the_undoing_of_the_phase_before_them(seven):
    seven.finish_phase(Gus="kill Toni")
    seven.mail(HOST, "revive Toni\nrole Vera: Ninja\ngive Emil: follow")
    assert "no longer apply: revive Toni." in ruled(seven, "undo N1")[0]
    assert "Recorded" in seven.answer("Emil", "follow Gus")
    seven.finish_phase()
    assert "- N1: role Vera: Ninja" in verified(seven)


@pytest.mark.mail
def test_a_second_lynch_takes_the_place_of_the_first(club):
    start(club)
    club.finish_phase()
    club.mail(HOST, "lynch Toni\nlynch Gus\nundo lynch Toni")
    assert SEVEN.keys() - set(club.status["in_play"]) == {"Gus"}
    club.mail(HOST, "undo lynch Gus")
    assert (club.status["phase"], club.game.state.verdict) == ("D1", None)
    assert "Verified" in verified(club)


@pytest.mark.mail
@pytest.mark.parametrize("then", ["revive Gus", "end", "resolve D1", "end\nundo end\nrevive Gus"])
def test_a_shot_that_ended_the_game_can_be_mended_and_the_export_still_holds(club, then):
    start(club, {"Gus": "Goon", "Cora": "Dayvig", "Dora": "Doctor", "Toni": "Townie", "Vera": "Townie"})
    club.finish_phase()
    club.mail("Cora", "shoot Gus")
    assert club.status["over"]
    for command in ("undo D1", *then.split("\n")):
        club.mail(HOST, command)
    if not club.status["over"]:
        club.finish_phase(Toni="vote Gus", Vera="vote Gus")
    assert "- D1: undo D1" in verified(club)
    played = json.loads(cli("play", club.folder / "export.toml", "--json").output)
    assert played["winners"] == club.status["winners"]


@pytest.mark.mail
@pytest.mark.parametrize("heir", ["Nurse", "Backup Doctor", "Universal Backup"])
def test_an_undone_modkill_takes_back_what_an_heir_has_since_come_into(club, heir):
    start(club, SEVEN | {"Emil": heir, "Ida": "Townie"})
    dealt = club.game.state.seats
    club.mail(HOST, "modkill Dora")
    club.finish_phase()
    club.deadline_passes()  # of the twilight
    assert readers(ruled(club, "undo modkill Dora")[1], 'has taken "protect" from you') == {"Emil"}
    assert club.game.state.seats == dealt
    club.finish_phase(Toni="vote Dora", Vera="vote Dora")
    assert "Recorded" in club.answer("Emil", "protect Cora")
    assert "Verified" in verified(club)


@pytest.mark.mail
@pytest.mark.parametrize("phases_between", [0, 1])
def test_a_hunter_who_is_dead_again_has_his_shot(club, phases_between):
    start(club, SEVEN | {"Emil": "Hunter", "Ida": "Townie"})
    club.mail(HOST, "modkill Emil\nrevive Emil")
    for _ in range(phases_between):
        club.finish_phase()
    club.mail(HOST, "undo revive Emil")
    club.finish_phase()
    assert club.status["phase"] == "T1"
    club.mail("Emil", "shoot Gus")
    club.mail(HOST, "revive Emil\nundo revive Emil")
    club.deadline_passes()
    assert "Gus" not in club.status["in_play"]
    assert "Verified" in verified(club)


def test_a_teams_order_stands_again_although_its_sender_has_passed(club):
    start(club)
    club.mail("Gus", "kill Cora\npass")
    club.mail(HOST, "modkill Cora\nundo modkill Cora")
    assert club.status["orders"] == {"Gus": ["kill Cora"]}


@pytest.mark.parametrize("slip", ["modkill Toni\nundo modkill Toni", "replace Toni with Bruno\nundo replace Toni"])
def test_an_undone_slip_is_left_out_of_the_tale(seven, slip):
    seven.mail(HOST, slip)
    tale, facts = seven.finish_phase().to("Cora")[-1].text.split("== Night 1 ==\n")[1].split("\n\n")[:2]
    assert ("Toni" in tale, "Toni" in facts) == (False, "modkill" in slip)


def test_an_early_order_stands_again_although_its_sender_has_passed_the_day(seven):
    seven.finish_phase()
    seven.mail("Cora", "pass\ninvestigate Gus")
    seven.mail(HOST, "modkill Gus\nundo modkill Gus")
    assert seven.status["early"] == {"Cora": ["investigate Gus"]}
