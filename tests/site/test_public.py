"""The pages that anyone may read."""

from datetime import UTC, datetime

import pytest
from icalendar import Calendar

from tests.support.club import HOUR
from tests.support.forum import Forum
from tests.support.lists import LIST, post
from tests.support.site import SiteClub, words_of
from tests.support.small_game import SEVEN

BY_DAY = {"first_phase": "day", "max_extensions": 0}


def items(page):
    return [words_of(item.css_first("b")) for item in page.tree.css(".talk > li")]


def count_at(club, words):
    page = club.public("talk")
    item = next(own for own in page.tree.css(".talk > li") if words in words_of(own))
    page = club.public("talk" + item.css_first(".as-of").attributes["href"])
    return {words_of(bar.css_first("b")): words_of(bar.css_first("small")) for bar in page.tree.css(".marked .bar")}


def test_the_talk_of_every_channel_in_order_and_one_player_alone(tmp_path):
    with SiteClub(tmp_path, by_mail=["Cora"]) as club, Forum(lambda: club.now) as forum:
        forum.post("Dora", "before the deal", club.now - 60)
        club.start(rules=BY_DAY, thread={"url": forum.url})
        club.wait(1)
        club.seat("Gus").write("vote Cora\nsay: first, from the web")
        club.mail("Cora", "say: second, by mail from me@example.org")
        club.now += 1
        forum.post("Dora", "third, in the topic <b>Vote: Gus</b>")
        forum.post("Stranger", "a guest's words")
        club.wait(600)
        club.seat("Gus").press("Dora", verb="vote")
        page = club.public("talk")
        assert items(page) == ["Gus", "Cora", "Dora", "Gus"]
        assert "second, by mail from …@…" in page.text
        assert items(page.follow("Gus")) == ["Gus", "Gus"]
        assert count_at(club, "second") == {"Cora": "Gus"}
        assert count_at(club, "third") == {"Cora": "Gus", "Gus": "Dora"}
        assert "third, in the topic" in club.seat("Toni").part("#talk")


def test_the_count_as_of_a_post_follows_deaths_replacements_and_an_undo(club):
    club.start(rules=BY_DAY)
    for name, text in (("Gus", "vote Toni"), ("Mia", "vote Toni"), ("Vera", "vote Gus"), ("host", "modkill Toni")):
        club.write_on_page(name, text)
    club.write_on_page("host", "replace Vera with Bruno")
    club.seat("Cora").write("say: after the rulings")
    assert count_at(club, "Vera votes Gus") == {"Toni": "Gus, Mia", "Gus": "Vera"}
    assert count_at(club, "after the rulings") == {"Gus": "Bruno"}
    club.resolve()
    club.write_on_page("host", "undo D1")
    club.seat("Mia").write("vote Cora\nsay: once more")
    assert count_at(club, "once more") == {"Gus": "Bruno", "Cora": "Mia"}
    label = club.public("votes").tree.css_first("svg").attributes["aria-label"]
    assert "Toni had 2 at most, and 0 at last" in label


def test_a_long_talk_has_pages(club):
    club.start(rules=BY_DAY)
    page, club.prompt = club.seat("Gus"), False
    for number in range(101):
        club.client.post(page.url, data={"text": f"say: remark {number}.", "turn": 0, "after": number})
    club.run()
    last = club.public("talk")
    assert (len(items(last)), len(items(last.follow("1")))) == (1, 100)
    assert [club.public(f"talk?{query}").status for query in ("page=3", "page=0", "at=s0", "player=X", "phase=D9")] == [
        404
    ] * 5


@pytest.mark.parametrize("kind", ["topic", "list"])
def test_posts_for_members_only_are_hidden_until_the_host_shows_them(tmp_path, kind):
    with SiteClub(tmp_path, by_mail=["Cora"]) as club, Forum(lambda: club.now) as forum:
        forum.cookie = "session=1"
        forum.post("Host", "Welcome", club.now - 60)
        (tmp_path / "cookie.txt").write_text(forum.cookie)
        club.start(
            rules=BY_DAY, thread={"list": LIST} if kind == "list" else {"url": forum.url, "cookie_file": "cookie.txt"}
        )
        club.now += 1
        post(club, "Cora", "the windmill\nVote: Gus") if kind == "list" else forum.post(
            "Cora", "the windmill <b>Vote: Gus</b>"
        )
        club.wait(600)

        def shown():
            return ["windmill" in page.text for page in (club.public(), club.public("talk"), club.seat("Bruno"))]

        assert (shown(), count_at(club, "votes Gus")) == ([False] * 3, {"Gus": "Cora"})
        club.desk().press("Show them").confirm()
        assert shown() == [True] * 3
        club.write_on_page("host", "thread none")
        assert shown() == [True] * 3
        club.desk().press("Hide them")
        assert shown() == [False] * 3


def test_hidden_posts_stay_hidden_when_the_game_moves(tmp_path):
    with SiteClub(tmp_path, by_mail=["Cora"]) as club, Forum(lambda: club.now) as forum:
        forum.post("Host", "Welcome", club.now - 60)
        club.start(rules=BY_DAY, thread={"url": forum.url})
        club.now += 1
        forum.post("Cora", "the windmill")
        club.wait(600)
        assert "windmill" in club.public().text
        club.desk().press("Hide them")
        club.write_on_page("host", f"thread {LIST}")
        club.desk().press("Show them").confirm()
        assert "windmill" not in club.public().text


def test_the_calendar_follows_the_deadline(seven):
    def events():
        response = seven.public("deadlines.ics").response
        assert response.mimetype == "text/calendar"
        return {str(own["uid"]): (str(own["summary"]), own.start) for own in Calendar.from_ical(response.text).events}

    ((uid, (summary, first)),) = events().items()
    assert (summary, first) == ("Winter: Night 1 ends", datetime.fromtimestamp(seven.deadline, UTC))
    seven.write_on_page("host", "extend 2h")
    assert (events()[uid][1] - first).total_seconds() == 2 * HOUR
    seven.resolve()
    assert [summary for summary, _ in events().values()] == ["Winter: Night 1 ends", "Winter: Day 1 ends"]


def test_the_story_and_the_standings_come_with_the_end_and_go_with_its_undo(seven):
    assert "No game has been won yet" in seven.get("/standings").text
    seven.write_on_page("host", "modkill Gus\nmodkill Mia\nresolve N1")
    assert "✓ Verified" in seven.public().text
    assert seven.public().tree.css("[style]") == []
    rows = [words_of(row) for row in seven.get("/standings").tree.css("tbody tr")]
    assert (len(rows), rows[0], rows[-1]) == (len(SEVEN), "1 Cora Town 1/1 1 1 100% 1", "Mia Mafia 0/1 0 1 0% 0")
    assert "You have won" in seven.seat("Cora").text
    seven.write_on_page("host", "undo N1")
    assert "Doctor" not in seven.public().text + seven.get("/standings").text


def test_the_charts_majority_leaves_out_a_player_who_is_known_to_have_no_vote(club):
    roles = {"Silas": "Silencer", "Posy": "Poisoner", "Rex": "Recruiter", "Hal": "Heir", "Cora": "Cop"}
    roles |= {"Herb": "Herbalist"} | dict.fromkeys(("Toni", "Tim", "Tess", "Tom"), "Townie")
    club.start(roles, setup="nightshade", rules={"hammer": True, "max_extensions": 0})
    club.write_on_page("Silas", "silence Toni")
    club.resolve()
    for name in ("Tim", "Tess", "Tom"):
        club.write_on_page(name, "vote Rex")
    for page in (club.public(), club.public("votes"), club.desk()):
        assert [words_of(label) for label in page.tree.css(".wagons text")][5:7] == ["5", "majority"]
