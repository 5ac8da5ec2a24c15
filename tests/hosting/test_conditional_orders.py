"""What a player and their team see of an order that waits on a fact. The rules are in cases/conditions.toml."""

import tomllib

import pytest

from mailbot.fairness.export import export_text
from mailbot.fairness.verify import verify
from tests.support.club import HOST, write_toml
from tests.support.small_game import SEVEN

WAITING = "if Nora is lynched, spy Alf, otherwise spy Nora"


@pytest.fixture
def day(winter):
    winter.mail(HOST, "resolve N1")
    winter.wait(5)
    assert winter.status["phase"] == "D1"
    return winter


def lynch(club, name, voter="Uma"):
    club.mail(voter, f"vote {name}")
    return club.mail(HOST, "resolve D1") + club.wait(5)


@pytest.mark.parametrize("order", [WAITING, "spy Nora, else Alf"])
def test_the_receipt_and_status_show_it_whole_and_the_result_says_what_it_became(day, order):
    assert order in day.answer("Rudi", order)
    assert order in day.answer("Rudi", "status")
    sent = lynch(day, "Nora")
    assert f'"{order}" has become: spy Alf' in sent.to("Rudi").text
    assert {mail.to for mail in sent if order in mail.text} <= {"rudi@example.org", HOST}
    assert day.status["orders"] == {"Rudi": ["spy Alf"]}


def test_the_team_is_told_what_its_order_became(day):
    day.mail("Chloe", "invade Uma, else Rudi")
    sent = lynch(day, "Uma", "Jade")
    assert [name for name in day.game.players if "has become: invade Rudi" in sent.to(name).text] == [
        "Chloe",
        "Nora",
        "Alf",
    ]


def test_its_writer_is_told_if_nothing_comes_of_it(day):
    day.mail("Rudi", "spy Alf if Nora is lynched")
    assert "if Nora is lynched, spy Alf" in lynch(day, "Chloe").to("Rudi").text
    assert day.status["orders"] == {}


def test_an_undo_makes_it_wait_again(day):
    day.mail("Rudi", WAITING)
    lynch(day, "Nora")
    day.mail(HOST, "undo D1")
    assert WAITING in day.answer("Rudi", "status")
    lynch(day, "Chloe")
    assert day.status["orders"] == {"Rudi": ["spy Nora"]}


def test_cancel_withdraws_every_branch(day):
    day.mail("Rudi", WAITING)
    day.mail("Rudi", "cancel spy")
    lynch(day, "Nora")
    assert day.status["orders"] == {}


def test_an_export_has_it_and_verifies(day, tmp_path):
    day.mail("Rudi", WAITING)
    lynch(day, "Nora")
    day.mail(HOST, "resolve N2")
    day.wait(5)
    day.mail(HOST, "end")
    export = tomllib.loads(export_text(day.worker.db, day.game))
    assert (export["record"]["conditional"], export["orders"]["N2"]) == (
        {"D1": [f"Rudi: {WAITING}"]},
        ["Rudi: spy Alf"],
    )
    assert verify(write_toml(tmp_path / "export.toml", export))


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("if Alf is Afghanistan, spy Nora, otherwise spy Jade", "can wait on a public fact"),
        ("vote Nora, else Alf", "A night order can wait"),
        ("if Bruno is lynched, spy Alf", "Bruno"),
    ],
)
def test_what_cannot_wait_is_refused_with_the_reason(day, text, why):
    assert why in day.answer("Rudi", text).partition("Not recorded")[2]
    assert day.game.book.orders_of(day.game.state.seat_of["Rudi"]) == ()


def test_no_order_waits_on_a_flip_where_deaths_show_nothing(club):
    rules = {"first_phase": "day", "lynch_reveals": "nothing", "night_reveals": "nothing"}
    club.start(SEVEN, setup="classic", rules=rules)
    assert "a death shows no side" in club.answer("Cora", "if Gus flips Mafia, investigate Mia")


def test_a_hidden_lynch_is_no_flip_whatever_the_side(club):
    club.start(SEVEN, setup="classic", rules={"first_phase": "day", "lynch_reveals": "nothing"})
    club.mail("Cora", "if Gus flips Mafia, investigate Mia, otherwise investigate Toni")
    lynch(club, "Gus", "Toni")
    club.deadline_passes()  # of the twilight
    assert club.status["orders"] == {"Cora": ["investigate Toni"]}
