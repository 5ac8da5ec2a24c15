"""How a vote count that the host pastes is read."""

import pytest

from tests.support.club import HOST


@pytest.fixture
def day(winter):
    winter.finish_phase()
    return winter


@pytest.mark.parametrize(
    "count",
    [
        "Nora (2): Rudi, Carl\nRudi (1): Nora",
        "Vote Count 1.3\n\n[b]Nora[/b] (2): Rudi (#12), Carl (#15) [L-4]\nRudi (1) - Nora\nNot voting (1): Uma",
        "- 2 votes for Nora: Rudi and Carl\n- 1 vote for Rudi: Nora (by mail)",
        "Nora - 2 (Rudi, [s]Uma[/s], Carl)\nRudi - 1 (Nora)",
        "Rudi: vote Uma\nRudi: vote Nora\nCarl votes Nora\nNora -> vote Rudi\nUma: unvote",
        "1. Rudi - voting for Nora\n2. Uma\n3. Carl - voting for Nora\n4. Jade - voting for\n5. Nora - voting for Rudi",
    ],
)
def test_a_pasted_count_is_entered_and_each_line_is_answered(day, count):
    answer = day.answer(HOST, f"votes:\n{count}")
    assert day.status["orders"] == {"Rudi": ["vote Nora"], "Carl": ["vote Nora"], "Nora": ["vote Rudi"]}
    assert answer.count("\n| ") == len([line for line in count.splitlines() if line])


@pytest.mark.parametrize(
    ("count", "why"),
    [
        ("Nora (3): Rudi, Carl", "It says 3 votes, and names 2 voters"),
        ("Nora (1): Rudi\nUma (1): Rudi", "on more than one line"),
        ("Nora (2): Rudi, Zork", "Zork"),
        ("Nora (1): Rudi or Carl", "Not entered"),
        ("Nora is scum", "no vote in this line"),
    ],
)
def test_a_line_with_a_doubt_enters_nothing(day, count, why):
    assert why in day.answer(HOST, f"votes:\n{count}")
    assert (day.status["orders"], len(day.status["in_play"])) == ({}, 11)


def test_a_count_withdraws_only_the_votes_that_it_says_are_gone(day):
    day.orders(Rudi="vote Nora", Uma="vote Nora")
    day.mail(HOST, "votes:\nNot voting: Uma\nCarl (1): Jade")
    assert day.status["orders"] == {"Rudi": ["vote Nora"], "Jade": ["vote Carl"]}


def test_a_count_is_refused_at_night(winter):
    assert "it is not day" in winter.answer(HOST, "votes:\nNora (1): Rudi")
    assert winter.status["orders"] == {}
