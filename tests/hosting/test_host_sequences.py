"""Commands of the host's that depend on what came before them: in the same mail, or since a question."""

import re

import pytest

from tests.support.club import HOST, cli, referee
from tests.support.small_game import SEVEN, start, verified


@pytest.fixture
def seven(club):
    start(club)
    return club


@pytest.mark.parametrize(
    ("proposed", "since", "orders"),
    [
        ("as Cora: investigate Gus", {"Cora": "investigate Toni"}, {"Cora": ["investigate Toni"]}),
        ("as Cora: investigate Gus", {"Cora": "pass"}, {}),
        ("as Gus: kill Cora", {"Mia": "kill Toni"}, {"Mia": ["kill Toni"]}),
        ("as Cora: investigate Gus", {"Dora": "pass", "Cora": "status"}, {"Cora": ["investigate Gus"]}),
    ],
)
def test_a_yes_to_a_proposed_order_replaces_no_newer_one(seven, proposed, since, orders):
    (question,) = seven.mail(HOST, f"maybe {proposed}")
    seven.orders(**since)
    answer = seven.reply(HOST, question, "yes").to(HOST).text
    assert (seven.status["orders"], "has come since I asked" in answer) == (orders, "Dora" not in since)


def test_nor_does_it_in_a_written_game(tmp_path):
    orders = {"N1": ["host: maybe as Cora: investigate Gus", "Cora: investigate Toni", "host: yes"]}
    assert referee(tmp_path, setup="classic", roles=SEVEN, orders=orders)["phases"][0]["orders"] == {
        "Cora": ["investigate Toni"]
    }


@pytest.fixture
def mistaken(seven):
    """Night 2 has killed Toni, since Dora's order was missed."""
    seven.finish_phase()
    seven.finish_phase()
    seven.finish_phase(Gus="kill Toni")
    return seven


@pytest.mark.parametrize(
    "mails", [["undo N2\nas Dora: protect Toni\n\nresolve N2"], ["undo N2", "as Dora: protect Toni", "resolve N2"]]
)
def test_an_undo_an_order_and_a_resolve_mend_a_night_in_one_pass(mistaken, mails):
    for text in mails:
        mistaken.deliver(HOST, text)
    mistaken.wait(20)
    mistaken.wait(20)
    assert (mistaken.status["phase"], "Toni" in mistaken.status["in_play"]) == ("D2", True)


def test_the_resolve_is_refused_if_the_order_is(mistaken):
    answer = mistaken.answer(HOST, "undo N2\nas Dora: protect Dora\nresolve N2")
    mistaken.wait(20)
    assert (mistaken.status["phase"], "Something above it was not done" in answer) == ("N2", True)


def test_and_waits_with_one_that_is_proposed(mistaken):
    question = mistaken.mail(HOST, "undo N2\nas Dora: maybe protect Toni\nresolve N2").to(HOST)[-1]
    mistaken.wait(20)
    assert mistaken.status["phase"] == "N2"
    mistaken.reply(HOST, question, "yes")
    assert (mistaken.status["phase"], "Toni" in mistaken.status["in_play"]) == ("D2", True)


@pytest.mark.mail
def test_everyone_learns_at_the_end_of_a_phase_that_was_undone(mistaken):
    mistaken.mail(HOST, "undo N2")
    closing = mistaken.mail(HOST, "end").to("Vera")[-1]
    (page,) = [part.get_content() for part in closing.message.iter_attachments() if part.get_filename() == "story.html"]
    cli("report", "--config", mistaken.config, "--out", mistaken.folder / "site")
    for text in (closing.text, page, (mistaken.folder / "site/index.html").read_text(), verified(mistaken)):
        assert "Night 2 was undone. Before that, Toni had died." in text


@pytest.mark.parametrize(
    "text",
    [
        "story: Toni walked the plank.\n\nyes",
        "story: Toni walked the plank.\nYes, please.\n\nThanks,\nAraver",
        "story: Toni walked the plank.\n\napprove",
        "story: Toni walked the plank.\n\napprove N1",
        "story: Toni walked the plank.\n\nyes\nAraver",
        "story: Toni walked the plank.\n\nOK",
        "story: Toni walked the plank.\n\nLooks good, yes",
        "yes\n\nstory: Toni walked the plank.",
    ],
)
def test_a_yes_beside_a_story_approves_and_is_no_part_of_it(club, text):
    start(club, hosting={"approve": "2h"})
    approval = club.finish_phase(Gus="kill Toni").to(HOST)[-1]
    post = club.reply(HOST, approval, text).to("Vera").text
    assert "Toni walked the plank." in post
    assert not re.search(r"(?i)\b(?:yes|approve|Araver)\b", post)


def test_with_more_below_that_yes_the_host_is_asked_where_the_story_ends(club):
    start(club, hosting={"approve": "2h"})
    text = "story: Toni walked the plank.\n\nyes\n\nP.S. Gus plays a fine Goon."
    (question,) = club.reply(HOST, club.finish_phase(Gus="kill Toni").to(HOST)[-1], text)
    post = club.reply(HOST, question, "yes").to("Vera").text
    assert ("walked the plank" in post, "P.S." in post) == (True, False)


@pytest.mark.parametrize("last", ['"Yes."', "Yes, he said, and jumped."])
def test_a_yes_within_the_story_approves_nothing(club, last):
    start(club, hosting={"approve": "2h"})
    club.reply(HOST, club.finish_phase().to(HOST)[-1], f"story: Would he walk?\n{last}")
    assert (club.status["held"], club.game.story) == (True, f"Would he walk?\n{last}")


def test_the_host_sees_who_is_final(seven):
    seven.orders(**dict.fromkeys(SEVEN.keys() - {"Toni", "Cora"}, "final"))
    assert (seven.status["not_final"], len(seven.status["final"])) == (["Cora", "Toni"], 5)
    assert "Not final: Cora, Toni" in seven.answer(HOST, "status")
    assert "Not final yet: Cora and Toni." in seven.answer(HOST, "digest")
    assert '"final"' in seven.answer("Toni", "status").partition("== The table")[0]


def test_status_shows_the_uses_that_are_left(club):
    start(club, SEVEN | {"Gus": "Mafia 2-shot Ninja", "Cora": "3-shot Cop", "Toni": "2-shot Bulletproof"})
    assert "You have 3 uses left." in club.answer("Cora", "status")
    before = club.answer("Toni", "status").partition("== The table")[0]
    club.finish_phase(Gus="ninja kill Toni", Cora="investigate Gus")
    assert "You have 2 uses left." in club.answer("Cora", "status")
    assert "You have 1 use left." in club.answer("Gus", "status")
    assert club.answer("Toni", "status").partition("== The table")[0] == before  # or he would know of the attack
    assert club.status["uses"] == {"Gus": {"activate": 1}, "Cora": {"investigate": 2}, "Toni": {"Bulletproof": 1}}
    assert "Uses left for Cora: investigate 2" in club.answer(HOST, "status")


def test_a_resolve_waits_beside_a_line_about_a_player_that_was_not_understood(seven):
    seven.mail(HOST, "shelter Toni for Dora\nresolve N1")
    assert seven.status["phase"] == "N1"
    seven.mail(HOST, "Here we go then.\nresolve N1")
    assert seven.status["phase"] == "D1"


def test_a_resolve_without_its_phase_is_no_part_of_the_order_above_it(seven):
    assert "| resolve\nNot done." in seven.answer(HOST, "as Dora: protect Toni\nresolve")


def test_the_desk_refuses_a_role_whose_card_could_not_keep_its_promise(seven):
    assert "has none who fits" in seven.answer(HOST, "role Emil: Companion (Gunsmith)")
    assert "Cora is Town" in seven.mail(HOST, "role Emil: Companion (Cop)").to("Emil").text
