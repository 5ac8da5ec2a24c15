"""By mail: a player with several groups, and chats with hours."""

import pytest

from mailbot.store import questions
from tests.support.club import HOUR

ROLES = {"Gus": "Mafia Neighbor", "Gail": "Encryptor", "Gwen": "Goon", "Nell": "Neighbor", "Ned": "Neighborizer"}
ROLES |= dict.fromkeys(("Toni", "Tess", "Uma", "Val"), "Townie")


@pytest.fixture
def street(club):
    club.start(ROLES, setup="classic")
    return club


def readers(club, words):
    club.wait(HOUR)
    return sorted(name for name in ROLES if words in club.since().to(name).text)


def test_a_name_picks_the_chat(street):
    assert "the Neighbors alone" in street.answer("Gus", "team neighbours: over the fence")
    street.mail("Gus", "**Team Mafia:** in the cellar")
    assert readers(street, "over the fence") == ["Gus", "Nell"]
    assert readers(street, "in the cellar") == ["Gail", "Gus", "Gwen"]


@pytest.mark.parametrize("label", ["team:", "team Masons:"])
def test_with_several_chats_a_bare_or_unknown_name_is_asked_about(street, label):
    assert '"team Mafia:" or "team Neighbors:"' in street.answer("Gus", f"{label} kill Toni")
    assert (readers(street, "kill Toni"), street.status["orders"]) == (["Gus"], {})


@pytest.mark.parametrize("text", ["Good evening to you too.", "team: Good evening to you too."])
def test_a_reply_goes_to_the_chat_that_it_answers(street, text):
    street.mail("Gwen", "team: Who is next?")
    street.mail("Nell", "team: Good evening.")
    street.wait(HOUR)
    street.reply("Gus", next(mail for mail in street.since().to("Gus") if "Good evening." in mail.text), text)
    assert readers(street, "Good evening to you too.") == ["Gus", "Nell"]


def test_an_order_for_the_team_is_no_chat(street):
    street.mail("Gus", "team kill: Toni")
    assert street.status["orders"] or questions.waiting(street.worker.db, 1, "order")


def test_one_who_joins_is_told_how_to_talk_and_reads_nothing_from_before(street):
    street.mail("Ned", "team: Anyone there?")
    told = street.finish_phase(Ned="neighborize Toni").to("Toni").text
    assert "You have joined the Neighborhood, with Ned" in told
    street.mail("Toni", "team: Hello, neighbour.")
    assert (readers(street, "Hello, neighbour."), "Anyone there?" in told) == (["Ned", "Toni"], False)


def test_without_its_encryptor_a_chat_is_shut_by_day(street):
    street.finish_phase()
    assert "your team alone" in street.answer("Gwen", "team: Still open.")
    street.finish_phase(Toni="vote Gail")
    assert "your team alone" in street.answer("Gwen", "team: Open by night.")
    street.finish_phase()
    assert "shut just now" in street.answer("Gwen", "team: And now?")
    assert "the Neighbors alone" in street.answer("Gus", "team Neighbors: Ours is open.")
