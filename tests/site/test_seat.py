"""A player's page: its buttons, its box, its questions and its chats."""

import pytest

from engine import phases
from engine.chance import Chance
from engine.choices import legal_orders, menus
from mailbot.files.setups import load_setup, locate
from tests.support.club import UN1
from tests.support.random_games import REFEREED
from tests.support.site import post
from tests.support.small_game import SEVEN


def test_a_tap_records_an_order_and_the_page_shows_it(seven):
    page = seven.seat("Cora")
    assert "You are a Cop" in page.text
    page = page.press("Gus", verb="investigate")
    assert "Recorded for Night 1: investigate Gus" in page.answer
    assert (page.part(".chosen"), seven.status["orders"]) == ("Gus", {"Cora": ["investigate Gus"]})
    seven.resolve()
    assert "You investigated Gus: Mafia" in seven.seat("Cora").part("#results")


def test_the_team_sees_its_kill_and_can_name_a_carrier(seven):
    seven.seat("Gus").press("Toni", verb="kill", second="Mia")
    page = seven.seat("Mia")
    assert "From Gus: kill Toni by Mia" in page.part("#stands")
    assert page.part(".chosen") == "Toni"


def test_orders_with_two_targets_a_nation_or_a_text(club):
    club.start(UN1, setup="un-mafia-1")
    club.seat("Rudi").press("Japan", verb="spy")
    club.seat("Chloe").press("Forge", role="Japan", message="Meet me; spy Nora\nleave")
    assert club.status["orders"] == {"Chloe": ["forge Japan: Meet me; spy Nora leave"], "Rudi": ["spy Japan"]}


def test_two_targets_that_do_not_go_together_are_refused_in_the_usual_words(club):
    club.start(SEVEN | {"Toni": "Bus Driver"})
    page = club.seat("Toni").press("Swap", target="Gus", second="Gus")
    assert "Not recorded swap Gus and Gus" in page.answer
    page.press("Swap", target="Gus", second="Cora")
    assert club.status["orders"] == {"Toni": ["swap Gus and Cora"]}


@pytest.mark.parametrize("name", [name for name in REFEREED if name != "classic"])
def test_the_menus_offer_every_legal_order_and_no_useless_value(name):
    setup, chance = load_setup(locate(name)).setup, Chance(2)
    players = [f"P{n}" for n in range(sum(setup.deals[0].values()))]
    outcome = phases.begin(setup, players, ["B1", "B2"], {}, chance)
    for _ in range(3):
        for seat in range(len(players)):
            offered = [menu for menu in menus(setup, outcome.state, seat) if not menu.early]
            legal = legal_orders(setup, outcome.state, seat)
            assert all(any(menu.offers(request) for menu in offered) for request in legal)
            pairs = {(menu.verb, target) for menu in offered for target in menu.targets}
            assert pairs == {(request.word, request.target) for request in legal if request.target}
        outcome = outcome if outcome.state.over else phases.resolve(setup, outcome.state, outcome.book, chance)


def test_a_night_order_can_be_tapped_by_day(seven):
    seven.resolve()
    page = seven.seat("Cora").press("Mia", "#early")
    assert (seven.status["orders"], seven.status["early"]) == ({}, {"Cora": ["investigate Mia"]})
    assert "Waiting for Night 2" in page.part("#stands")


def test_a_forged_button_gets_the_answer_that_its_words_would(seven):
    url, fields = seven.seat("Cora").form("Gus", verb="investigate")
    fields["verb"] = "kill"
    assert post(seven.client, url, fields).answer[20:] == seven.seat("Cora").write("kill Gus").answer[20:]
    fields["verb"], fields["target"] = "investigate", "Nobody at all"
    assert "Not recorded" in post(seven.client, url, fields).answer
    assert seven.status["orders"] == {}


def test_a_double_tap_gives_one_message_but_a_change_of_mind_counts(seven):
    page = seven.seat("Gus")
    for _ in range(2):
        page.press("Send", "#talk", words="Hello all")
    assert seven.public("talk").text.count("Hello all") == 1
    for name in ("Toni", "Vera", "Toni"):
        page.press(name, verb="kill")
    assert seven.status["orders"] == {"Gus": ["kill Toni"]}
    seven.seat("Gus").press("Send", "#talk", words="Hello all")  # from a fresh page, so it is meant twice
    assert seven.public("talk").text.count("Hello all") == 2


def test_a_button_of_an_earlier_phase_is_late_and_not_an_early_order(seven):
    page = seven.seat("Cora")
    seven.resolve()
    assert "It arrived after Night 1 had closed" in page.press("Gus", verb="investigate").answer
    assert seven.status["early"] == {}


def test_the_deadline_falls_between_two_forms_that_wait_for_the_worker(seven):
    seven.prompt, seven.now = False, seven.deadline - 1
    assert "Your message is safe" in seven.seat("Cora").write("investigate Gus").answer
    seven.seat("Gus").write("kill Cora")
    seven.wait(30)
    assert "You investigated Gus" in seven.seat("Cora").text
    assert "It arrived after Night 1 had closed" in seven.seat("Gus").answer
    assert len(seven.status["in_play"]) == 7


@pytest.mark.parametrize("answer", ["button", "typed"])
def test_a_question_is_answered_by_its_button_or_in_the_box(seven, answer):
    page = seven.seat("Cora").write("maybe investigate Gus")
    assert ("Did you mean this?" in page.answer, seven.status["orders"]) == (True, {})
    page = page.press("Yes") if answer == "button" else page.write("yes")
    assert seven.status["orders"] == {"Cora": ["investigate Gus"]}
    assert "Did you mean" not in page.answer


def test_nobody_can_answer_another_players_question(seven):
    _, asked = seven.seat("Cora").write("maybe investigate Gus").form("Yes")
    url, fields = seven.seat("Dora").form("Send", text="yes")
    fields["asks"] = asked["asks"]
    assert "no open question" in post(seven.client, url, fields).answer
    assert seven.status["orders"] == {}


def test_what_cannot_be_undone_asks_first_but_typed_words_do_not(club):
    club.start(rules={"hammer": True, "first_phase": "day"})
    asked = club.seat("Cora").press("Gus", verb="vote")
    assert ("cannot be taken back" in asked.text, club.status["orders"]) == (True, {})
    asked.confirm()
    club.seat("Dora").write("vote Gus")
    assert club.status["orders"] == {"Cora": ["vote Gus"], "Dora": ["vote Gus"]}
    asked = club.seat("Toni", "settings").press("Quit the game")
    assert "Toni" in club.status["in_play"]
    assert asked.confirm().status == 404
    assert "You take over from Toni" in club.seat("Bruno").text


def test_being_done_with_no_order_asks_first(seven):
    assert "You have given no order tonight" in seven.seat("Cora").press("I am done for tonight").text
    seven.seat("Toni").press("I am done for tonight")
    assert seven.status["final"] == ["Toni"]


def test_the_night_ends_when_everyone_is_done(seven):
    for name in SEVEN:
        seven.seat(name).write("final")
    assert seven.status["phase"] == "D1"


def test_the_deadline_is_in_the_players_own_zone(seven):
    assert "at 17:00 UTC" in seven.seat("Cora").part("header")
    page = seven.seat("Cora", "settings").press("Save", zone="Asia/Tokyo")
    assert "Wednesday 23 December 2026 at 02:00 JST" in page.part("header")


def test_a_chat_reaches_the_team_and_its_substitute_alone(seven):
    page = seven.seat("Gus").press("Send", "#chat-1", words="the windmill\nis ours")
    assert page.url.endswith("#chat-1")
    seven.write_on_page("host", "replace Mia with Bruno")
    seven.seat("Gus").press("Send", "#chat-1", words="welcome aboard")
    readers = {name for name in seven.links.players if "the windmill is ours" in seven.seat(name, "talk").text}
    assert readers == {"Gus", "Bruno"}
    assert "windmill" not in seven.public("talk").text + seven.desk().text


def test_the_dead_read_no_more_of_their_team_and_have_their_own_chat(seven):
    seven.seat("Mia").write("team: before")
    seven.write_on_page("host", "modkill Gus\nmodkill Toni")
    seven.seat("Mia").write("team: afterwards")
    seven.seat("Toni").press("Send", "#chat-1", words="it is cold here")
    chats = seven.seat("Gus").part(".chat")
    assert ("before" in chats, "afterwards" in chats, "it is cold here" in chats) == (True, False, True)
    assert "cold" not in seven.seat("Mia").text
    assert "could read" in seven.write_on_page("host", "revive Gus").answer


def test_talk_with_a_secret_in_it_is_held_back(seven):
    card = "You win with your faction, dead or alive, when the Mafia is at least half of those in play"
    seven.seat("Gus").press("Send", "#talk", words=f"Look at this:\n> {card}\nand {seven.links.players['Gus']}")
    assert "Do you want everyone to read this?" in seven.seat("Gus").press("Send", "#talk", words="kill Toni").answer
    shown = seven.public("talk").html
    assert ("Look at this" in shown, "Mafia is at least" in shown, "mw." in shown, "kill" in shown) == (
        True,
        *[False] * 3,
    )


def test_names_and_words_stay_text_on_every_page(club):
    evil = '<i id="x">&\'{{7}}'
    club.start({**SEVEN, evil: "Townie"}, name=f"W {evil}", rules={"first_phase": "day"})
    club.seat(evil).press("Gus", verb="vote")
    club.seat("Gus").press(evil, verb="vote")
    club.seat(evil).write(f"say: **{evil}** </p></textarea>")
    club.seat(evil).write(f"ask: {evil}")
    club.desk().press("Announce", words=evil)
    pages = [club.seat(evil), club.seat("Gus", "messages"), club.desk(), club.desk("preview"), club.lobby()]
    pages += [club.public(own) for own in ("", "talk", "votes", "rules")] + [club.get("/")]
    club.write_on_page("host", "end")
    for page in (*pages, club.public()):
        assert (page.status, evil in page.text, page.tree.css("i#x")) == (200, True, [])
    assert club.public("talk").part("p[dir] b") == evil


def test_a_page_follows_each_change_although_it_is_cached(seven):
    before = seven.seat("Toni").html
    seven.seat("Gus").write("kill Vera")
    assert seven.seat("Toni").html == before
    for change, shown in (("tell Toni: psst", "psst"), ("pause", "has paused"), ("role Toni: Cop", "You are a Cop")):
        seven.write_on_page("host", change)
        assert shown in seven.seat("Toni").text


def test_close_choices_have_a_button_each(seven):
    page = seven.seat("Cora").write("investigate Gus or Mia")
    assert "1. investigate Gus 2. investigate Mia" in page.text
    page.press("2")
    assert seven.status["orders"] == {"Cora": ["investigate Mia"]}


def test_an_order_that_waits_on_a_fact_is_shown_whole(seven):
    seven.resolve()
    page = seven.seat("Cora").write("investigate Gus, else Mia")
    assert "investigate Gus, else Mia" in page.part("#stands")
