"""What the host is shown of a phase, and how a mail is worded for its reader."""

import pytest

from mailbot.files.setups import load_setup, locate
from mailbot.render.filters import with_article
from mailbot.render.templates import render
from tests.support.club import HOST, HOUR, UN2, cli, referee
from tests.support.small_game import SEVEN, start


def section(text, heading):
    return text.partition(f"== {heading} ==\n")[2].partition("\n\n")[0].splitlines()


@pytest.mark.mail
def test_trouble_holds_only_what_is_still_open(club):
    start(club)
    club.orders(Cora="investigate Brazil", Dora="protect Narnia", Toni="Lovely weather.", Vera="quit")
    club.orders(Cora="investigate Gus", Gus="kill Toni", Mia="pass", **{"someone@example.net": "kill Gus"})
    digest = club.answer(HOST, "digest")
    assert [line[:30] for line in section(digest, "Trouble")] == [
        "- No order from Dora.",
        '- Dora wrote "protect Narnia",',
    ]
    assert "Brazil" not in digest
    digest = club.deadline_passes().to(HOST)[-1].text
    assert section(digest, "Trouble") == ["None."]
    assert [line[:20] for line in section(digest, "For the record")] == ["- No order from Dora", "- A stranger wrote, "]
    assert '"digest"' not in digest, "the commands are for `log`"


@pytest.mark.mail
def test_an_idle_seat_is_trouble_until_it_is_filled(club):
    start(club, backups={})
    club.mail("Vera", "quit")
    assert "the seat idles" in str(section(club.answer(HOST, "digest"), "Trouble"))
    club.mail(HOST, "backup Zed zed@example.net\nreplace Vera")
    assert "idles" not in str(section(club.answer(HOST, "digest"), "Trouble"))


def test_those_who_had_no_time_to_vote_before_a_hammer_are_not_listed(club):
    start(club, rules={"first_phase": "day", "hammer": True})
    assert (
        "No order from" not in club.orders(**dict.fromkeys(["Gus", "Mia", "Cora", "Dora"], "vote Toni")).to(HOST).text
    )


def test_goals_are_shown_where_a_player_has_their_own_and_it_has_moved(club):
    start(club, SEVEN | {"Emil": "Survivor", "Vera": "Jester"})
    assert section(club.finish_phase().to(HOST).text, "Goals") == ["- Emil (Survivor): met"]
    assert "== Goals" not in club.mail(HOST, "modkill Emil\ndigest").to(HOST).text


def test_the_preview_and_the_approval_show_the_replacements_to_come(club):
    start(club, hosting={"approve": "1h"})
    for silent in ({"Cora"}, {"Cora", "Toni"}):
        club.orders(**dict.fromkeys(SEVEN.keys() - silent, "pass"))
        preview, approval = club.answer(HOST, "preview"), club.deadline_passes().to(HOST)[-1].text
        assert "Cora" in club.status["in_play"]
        digest = club.wait(HOUR).to(HOST)[-1].text
    expected = [
        "- Bruno takes over from Cora, who sent nothing in spite of a warning.",
        "- Toni is warned that more silence will cost the seat.",
    ]
    assert [section(text, "As Night 2 begins") for text in (preview, approval, digest)] == [expected] * 3


def test_the_preview_says_when_too_few_orders_would_extend_the_phase(winter):
    assert "Night 1 would be extended" in winter.answer(HOST, "preview")


def test_a_result_names_the_order_as_it_was_sent(tmp_path):
    roles = SEVEN | {"Toni": "Bus Driver", "Vera": "Gunsmith", "Emil": "Watcher", "Mia": "Mafia Roleblocker"}
    night = [
        "Cora: investigate Dora",
        "Toni: swap Dora and Gus",
        "Vera: investigate Cora",
        "Mia: block Emil",
        "Emil: watch Vera",
    ]
    told = referee(tmp_path, setup="classic", roles=roles, orders={"N1": night})["phases"][0]["private"]
    assert told == {
        "Cora": "- You investigated Dora: Mafia.",
        "Vera": "- You investigated Cora, who has a gun.",
        "Emil": '- Your "watch Vera" brought no result: something stopped you.',
    }


def test_a_result_for_someone_else_is_worded_for_them(winter, tmp_path):
    assert "Word reaches you about Alf: Secret Alliance." in winter.finish_phase(Audrey="imprison Alf").to("Carl").text
    roles = SEVEN | {"Toni": "Security Guard"}
    told = referee(
        tmp_path, setup="classic", roles=roles, orders={"N1": ["Toni: patrol Vera", "Cora: investigate Vera"]}
    )
    assert told["phases"][0]["private"]["Vera"] == "- Word reaches you: you were visited by Cora."


def test_the_die_what_is_wanted_and_the_deadline_come_first(club):
    cards = club.start(UN2, setup="un-mafia-2")
    name = next(name for name, role in UN2.items() if club.game.setup.roles[role].die)
    day, night = club.finish_phase().to(name).text, club.finish_phase().to(name).text
    for text, n in ((cards.to(name)[-1].text.partition("\n\n")[2], 1), (night, 2)):
        first, second = text.splitlines()[:2]
        assert (first.startswith(f"Your die for Night {n} shows"), "You can reply with" in first) == (True, True)
        assert (second.startswith(f"Night {n} ends on"), text.count("Your die for")) == (True, 1)
    assert 'To talk to everyone, begin a line with "say:"' in day
    assert len(section(cards.to(name)[-1].text, "How to play")) == 3


@pytest.mark.parametrize(
    "words", ["a Townie", "an Oracle", "a 1-shot Cop", "an 8-shot Cop", "a Universal Backup", "Bulletproof"]
)
def test_a_role_has_its_article(words):
    assert with_article(words.removeprefix("an ").removeprefix("a "), load_setup(locate("classic")).setup) == words


@pytest.mark.mail
def test_the_hosts_story_replaces_ours_and_keeps_its_markup_where_a_name_cannot(club):
    start(club, {"[b]Gus*" if name == "Gus" else name: role for name, role in SEVEN.items()})
    story = "[b]Dawn[/b], *at last*. [color=red]Blood[/color].\n- [url=https://example.org]Look[/url]"
    club.mail(HOST, f"story: {story}")
    sent = club.finish_phase(Mia="kill Toni")
    assert (
        "== Night 1 ==\nDawn, *at last*. Blood.\n- [url=https://example.org]Look[/url]\n\n- Toni was killed"
        in sent.to("Cora").text
    )
    assert sent.to(HOST).text.count(story) == 2
    for markup, name in (("bbcode", "［b］Gus*"), ("markdown", "&#91;b&#93;Gus\\*"), ("text", "[b]Gus*")):
        pasted = cli("post", "--format", markup, "--config", club.config).output
        assert (story in pasted, name in pasted, "\u2063" in pasted) == (True, True, False)
    assert "\u2063" not in sent.text


def test_seconds_are_given_only_for_a_deadline_that_is_near():
    table = {"over": False, "closed": False, "paused": False, "overdue": False, "phase": "N1", "deadline": 3625}
    far, near = (render("parts/deadline.txt", table=table, zone="UTC", now=now) for now in (1, 3600))
    assert (far[-10:], near[-13:]) == ("01:00 UTC.", "01:00:25 UTC.")
