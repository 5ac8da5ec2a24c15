"""The host's page."""

import pytest

from mailbot.model.commands import HOST_WORDS
from tests.support.club import HOUR, cli
from tests.support.site import words_of


def test_the_game_at_a_glance(mixed):
    mixed.seat("Gus").write("kill Toni\nfinal")
    mixed.seat("Dora").write("ask: is the lighthouse lit?")
    mixed.server.blocked = True
    page = mixed.desk().press("Tell", name="Cora", words="A word with you")
    rows = {
        row.css_first("th").text(deep=False): " ".join(row.text(separator=" ").split())
        for row in page.tree.css("tbody tr")
    }
    assert rows["Gus"] == "Gus Goon · Mafia kill Toni final link"
    assert rows["Cora"] == "Cora Cop · Town no order yet mail 1 unsent"
    assert "Dora asks is the lighthouse lit?" in page.part("#needs")
    page = page.press("Answer", words="It is.\nend")
    assert ("lighthouse" in page.part("#needs"), mixed.status["over"]) == (False, False)
    assert "It is. end" in mixed.seat("Dora").text


def test_every_command_has_a_form(mixed):
    def words():
        return {button.attributes["value"] for button in mixed.desk().tree.css("button[name=word]")}

    found = words()
    mixed.write_on_page("host", "as Gus: kill Toni")
    mixed.resolve()
    mixed.write_on_page("host", "pause")
    assert HOST_WORDS.keys() - found - words() == {"approve", "player", "release"}, "those are for other times"


@pytest.mark.parametrize(
    ("button", "typed", "asks", "answer"),
    [
        ("Pause", {}, False, "Done, and everyone has been told."),
        ("Extend", {"length": "12h"}, False, "Done, and everyone has been told."),
        ("Set", {"date": "2026-12-30", "time": "21:00"}, False, "Done, and everyone has been told."),
        ("Announce", {"words": "Hello\nend"}, False, "Sent to everyone: Hello end"),
        ("Save the story", {"story": "It snowed."}, False, "This will be the story of the next post: It snowed."),
        ("Prod", {"name": "Toni"}, False, "I have asked Toni to write."),
        ("Enter it", {"name": "Toni", "what": "vote Gus"}, True, "Entered for Toni"),
        ("Replace", {"name": "Toni", "backup": "Bruno"}, True, "Bruno takes over"),
        ("Modkill", {"name": "Toni"}, True, "Toni"),
        ("Revive", {"name": "Emil"}, True, "Emil"),
        ("Change the role", {"name": "Toni", "what": "1-shot Cop"}, True, "1-shot Cop"),
        ("Give", {"name": "Toni", "what": "protect"}, True, "protect"),
        ("Take", {"name": "Dora", "what": "protect"}, True, "protect"),
        ("Add the backup", {"name": "Mary Ann"}, False, "Mary Ann is added"),
        ("Add the spectator", {"name": "Sam", "contact": "sam@example.org"}, False, "Sam is added"),
        ("Change", {"name": "Cora", "contact": ""}, True, "Cora is now at a private link"),
        ("Add the name", {"name": "Toni", "alias": "Red Baron"}, False, '"Red Baron" is Toni too'),
        ("Remove", {"name": "Bruno"}, True, "Bruno gets no more"),
        ("Follow it", {"address": "game@lists.example.org"}, False, "I now follow game@lists.example.org"),
        ("Enter the votes", {"lines": "Gus (2): Toni, Vera"}, True, "Vera votes for Gus: entered"),
        ("Digest", {}, False, "For the host only"),
        ("Undo", {"what": "N1"}, True, "Night 1 is open again"),
        ("End the game", {}, True, "Done, and everyone has been told."),
    ],
)
def test_each_form_gives_its_command(mixed, button, typed, asks, answer):
    mixed.seat("Gus").write("kill Emil")
    mixed.resolve()
    before, page = mixed.game, mixed.desk().press(button, **typed)
    if asks:
        assert mixed.game == before
        page = page.confirm()
    assert answer in page.answer
    assert "Not done" not in page.answer


@pytest.mark.parametrize(("button", "typed"), [("End Day 1 now", {}), ("Lynch", {"name": "nobody"})])
def test_a_form_that_ends_the_day_shows_the_night(seven, button, typed):
    seven.resolve()
    assert "Night 2 ends" in seven.desk().press(button, **typed).confirm().part("header")


def test_a_story_is_saved_even_if_the_host_then_turns_back(seven):
    asked = seven.desk("preview").press("Save and end Night 1", story="It snowed.")
    assert asked.part("blockquote") == "It snowed."
    assert (asked.follow("No, go back").part("textarea"), seven.status["phase"]) == ("It snowed.", "N1")


@pytest.mark.parametrize(
    ("commands", "news"),
    [(["modkill Toni", "undo modkill Toni"], "Toni is back"), (["role Toni: Cop"], "Cop")],
)
def test_a_ruling_that_brings_a_new_card_is_told_on_the_page(club, commands, news):
    club.start(rules={"first_phase": "day"})
    for command in commands:
        club.write_on_page("host", command)
    assert news in words_of(club.seat("Toni").tree.css_first("main .callout"))


def test_a_button_of_an_earlier_phase_does_nothing(seven):
    asked = seven.desk().press("Modkill", name="Toni")
    seven.resolve()
    assert "out of date" in asked.confirm().answer
    assert "Toni" in seven.status["in_play"]


def test_typed_words_follow_the_usual_rules(seven):
    page = seven.write_on_page("host", "could you give them another 12 hours?")
    deadline = seven.deadline
    page.press("Yes")
    assert seven.deadline == deadline + 12 * HOUR


def test_preview_a_night_write_its_story_and_approve(club):
    club.start(hosting={"approve": "2h"})
    club.seat("Gus").write("kill Toni")
    club.deadline_passes()
    assert "waits for you" in club.desk().part("#needs")
    assert "Send the result" in club.desk().part("#clock")
    page = club.desk().follow("Preview and approve")
    assert "Gus Goon kill Toni † killed" in page.part("svg")
    page = page.press("Save the story", story="Snow fell.")
    assert "Snow fell. Toni was killed" in page.part(".tale")
    assert "Snow" not in club.public().text
    page.press("Save and approve", story="Snow fell all night.").confirm()
    assert "Snow fell all night. Toni was killed" in club.public().text


def test_looking_changes_nothing(seven):
    def dump():
        return list(seven.worker.db.conn.iterdump())

    before = dump()
    pages = [seven.desk(view) for view in ("", "preview", "messages")]
    pages += [seven.seat("Gus", view) for view in ("", "talk", "rules", "messages", "settings")]
    assert {page.status for page in pages} == {200}
    assert seven.client.head(seven.links.players["Gus"]).status_code == 200
    assert dump() == before


def test_the_record_can_be_downloaded_only_after_the_end(seven):
    assert (seven.seat("Gus", "export").status, seven.desk("export").status) == (404, 404)
    seven.resolve()
    seven.write_on_page("host", "end")
    (path := seven.folder / "record.toml").write_text(seven.seat("Gus").follow("Download the record").html, "utf-8")
    assert seven.game.commitment in cli("verify", path).output
