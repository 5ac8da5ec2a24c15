"""A host's routine on the site."""

from tests.support.site import new_game
from tests.support.small_game import SEVEN

NAMES = "Ann\nBen\nCat\nDan\nEve\nFay\nGil"


def test_the_forms_of_a_new_game_take_the_hosts_words_and_the_rules_on_activity(club):
    typed = {"opening": "Seven <awoke>.", "house_rules": "Be kind.", "characters": "ann: You keep the lighthouse."}
    typed |= {"prod_after": "2 days", "min_posts": "3", "no_extend_requests": "on"}
    review = new_game(club.lobby(), NAMES, size=7, **typed)
    shown = ("There is no hammer", "At least 3 posts a day", "An opening story, house rules and characters")
    assert [words for words in shown if words not in review.text] == []
    review.press("Deal and start")
    club.make_links()
    assert all(words in club.seat("Ann").text for words in ("Seven <awoke>.", "lighthouse"))
    assert ("lighthouse" in club.seat("Ben").text + club.public().text, "<awoke>" in club.public().text) == (0, 1)
    rules = club.public("rules").text
    assert [words in rules for words in ("Be kind.", "48 hours, not", "at least 3", "doubled")] == [1, 1, 1, 0]
    assert "More time" not in club.seat("Ann", "settings").text


def test_a_character_for_nobody_is_refused_and_kept(club):
    page = new_game(club.lobby(), NAMES, size=7, characters="Anne: You keep the lighthouse.")
    assert (page.status, "no such player" in page.part("[role=alert]"), "lighthouse" in page.html) == (422, True, True)


def test_an_absence_shows_in_the_count_until_its_player_is_back(seven):
    seven.resolve()
    assert "You are away until Friday" in seven.seat("Toni", "settings").press("Save", away="2026-12-25").answer
    assert all("Away (V/LA): Toni until Friday" in page.text for page in (seven.public(), seven.seat("Gus")))
    seven.seat("Toni", "settings").press("I am back")
    assert "Away (V/LA)" not in seven.public().text


def test_a_backup_answers_on_their_page(seven):
    seven.resolve()
    seven.seat("Bruno").press("No")
    assert seven.status["backups"] == []


def test_the_desk_tells_several_switches_approval_and_reads_and_releases_a_chat(seven):
    seven.write_on_page("Gus", "team: The windmill.")
    assert "Sent to Gus and Cora" in seven.desk().press("Tell", name=["Gus", "Cora"], words="Boo").answer
    assert "Results wait up to 2 hours" in seven.desk().press("Change", what="2h").text
    assert "windmill" in seven.desk().press("Read it", what="Mafia").answer
    assert "Last sign of life" in seven.desk().press("Activity").answer
    assert "Conceding" not in seven.seat("Toni", "settings").text
    for name in ("Gus", "Mia"):
        seven.seat(name, "settings").press("Offer to concede").confirm()
    assert (seven.status["over"], "windmill" in seven.public().text) == (True, False)
    seven.desk().press("Release", what="").confirm()
    assert "windmill" in seven.public().text


def test_a_hydra_with_one_head_on_the_web_needs_a_link(mixed):
    mixed.desk().press("Change", name="Gus", contact="one@example.org, web", hydra="on").confirm()
    assert "You are a Goon" in mixed.since().to("one@example.org").text
    assert mixed.game.person("Gus").needs_a_link
    assert "You are a Goon" in mixed.get(mixed.desk().press("Make further links").links["The link of Gus"]).text


def test_same_as_last_night_is_offered_only_after_an_order(seven):
    for name in SEVEN:
        seven.write_on_page(name, "investigate Gus" if name == "Cora" else "pass")
    seven.resolve()
    seven.resolve()
    assert ["Same as last night" in seven.seat(name).text for name in ("Cora", "Dora")] == [True, False]


def test_a_line_to_the_host_in_the_talk_goes_out_at_once(seven):
    seven.resolve()
    seven.write_on_page("Vera", "say: Hello all.\n@mod: can we get a windmill?")
    assert ("windmill" in seven.public().text, "windmill" in seven.desk().text) == (True, True)


def test_a_story_above_an_approval_goes_out_with_the_result(seven):
    seven.desk().write("approve on")
    for name in SEVEN:
        seven.write_on_page(name, "pass")
    seven.deadline_passes()
    seven.desk().write("story: The windmill burned.\napprove N1")
    assert (seven.status["phase"], "windmill burned" in seven.public().text) == ("D1", True)
