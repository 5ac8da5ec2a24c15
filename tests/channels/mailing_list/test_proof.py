"""Which posts on a list count, and on which a hammer may fall."""

import pytest

from tests.support.club import HOST, HOUR
from tests.support.lists import BY_THE_LIST, LIST, echo, post
from tests.support.stories import FIVE

SIGNED = BY_THE_LIST["Authentication-Results"]
PASS, FAIL = (f"dmarc={outcome} header.from=example.org" for outcome in ("pass", "fail"))
GOOGLES = "X-Original-Authentication-Results"
COVERED = {"DKIM-Signature": f"v=1; d=lists.example.org; h=list-id:{GOOGLES}:from; b=x"}


def said(results, **headers):
    return {"Authentication-Results": f"{SIGNED}; {results}"} | {
        key.replace("_", "-"): own for key, own in headers.items()
    }


def sealed(verdict, by="lists.example.org", arc="pass"):
    return said(f"arc={arc}", ARC_Seal=f"i=1; d={by}; cv=none", ARC_Authentication_Results=f"i=1; mx; {verdict}")


@pytest.fixture
def day(club, request):
    rules, roles = {"first_phase": "day", "hammer": True}, getattr(request, "param", FIVE)
    echo(club, club.start(roles, setup="classic", rules=rules, thread={"list": LIST}))
    club.configure(trust="verified", provider="gmail")
    return club


def wagon(club, headers, voters=("Ann", "Ben", "Cat"), **how):
    for name in voters:
        post(club, name, "Vote: Dan", headers=headers, **how)
    return echo(club, club.run())


@pytest.mark.parametrize(
    ("headers", "kind", "rewritten", "outcome"),
    [
        (said(PASS), "Mailman", False, "hammer"),
        (BY_THE_LIST | COVERED | {GOOGLES: f"mx; {PASS}"}, "Google Groups", True, "hammer"),
        (sealed(PASS), "Mailman", True, "hammer"),
        (sealed(PASS) | said(f"arc=pass; {FAIL}"), "Mailman", False, "hammer"),
        (BY_THE_LIST, "Mailman", False, "counted"),
        (BY_THE_LIST, "groups.io", True, "counted"),
        (said("dmarc=pass header.from=lists.example.org"), "Mailman", True, "counted"),
        (said("dmarc=fail (p=NONE) header.from=example.org"), "Mailman", False, "counted"),
        (BY_THE_LIST | {GOOGLES: f"mx; {PASS}"}, "Mailman", True, "counted"),
        (
            BY_THE_LIST | COVERED | {GOOGLES: "mx; dmarc=pass header.from=evil.example"},
            "Google Groups",
            True,
            "counted",
        ),
        (sealed(PASS, by="evil.example"), "Mailman", True, "counted"),
        (sealed(PASS, arc="fail"), "Mailman", True, "counted"),
        (said("dmarc=fail (p=REJECT) header.from=example.org"), "Mailman", False, "asked"),
        (BY_THE_LIST | COVERED | {GOOGLES: f"mx; {FAIL}"}, "Google Groups", True, "asked"),
        (sealed(FAIL), "Mailman", True, "asked"),
    ],
)
def test_the_proof_of_a_post_decides_what_its_vote_can_do(day, headers, kind, rewritten, outcome):
    sent = wagon(day, headers, kind=kind, rewritten=rewritten)
    found = "hammer" if day.status["phase"] == "N1" else "counted" if day.status["orders"] else "asked"
    assert (found, '"yes"' in sent.to("Ann").text) == (outcome, outcome != "hammer")


def test_the_hammer_falls_when_the_last_voter_has_confirmed(day):
    assert not wagon(day, BY_THE_LIST, ["Ann", "Ben"]).to("Ann")
    sent = wagon(day, said(PASS), ["Cat"]) + echo(day, day.wait(3 * HOUR))
    assert ("hammer waits for Ann and Ben" in sent.to(LIST).text, sent.to("Cat")) == (True, [])
    (anns,), (bens,) = sent.to("Ann"), sent.to("Ben")
    assert not day.reply("Ann", anns, "yes").to("Ben")
    assert day.status["phase"] == "D1"
    assert "Dan was lynched" in day.reply("Ben", bens, "yes").to(LIST).text


def test_a_no_withdraws_the_vote_and_the_host_is_told(day):
    (question,) = wagon(day, BY_THE_LIST).to("Ann")
    assert "was not theirs" in day.reply("Ann", question, "no").to(HOST).text
    assert list(day.status["orders"]) == ["Ben", "Cat"]


def test_a_yes_brings_back_no_vote_that_has_been_changed_since(day):
    sent = wagon(day, BY_THE_LIST)
    post(day, "Ann", "Unvote", headers=BY_THE_LIST)
    for name in ("Ann", "Ben", "Cat"):
        day.reply(name, sent.to(name)[0], "yes")
    assert (day.status["phase"], list(day.status["orders"])) == ("D1", ["Ben", "Cat"])


def test_an_unproven_repeat_takes_no_proof_away(day):
    wagon(day, said(PASS), ["Ann", "Ben"])
    wagon(day, BY_THE_LIST, ["Ann"])
    wagon(day, said(PASS), ["Cat"])
    assert day.status["phase"] == "N1"


@pytest.mark.parametrize("day", [FIVE | {"Fay": "townie"}], indirect=True)
def test_a_modkill_makes_no_hammer_of_unproven_votes(day):
    wagon(day, BY_THE_LIST)
    sent = day.reply(HOST, day.since().to(HOST)[0], "modkill Fay")
    assert (day.status["phase"], "part of a majority" in sent.to("Ann").text) == ("D1", True)


@pytest.mark.parametrize("day", [FIVE | {"Ben": "Doublevoter"}], indirect=True)
def test_no_question_shows_a_secret_weight(day):
    sent = wagon(day, BY_THE_LIST, ["Ann", "Ben"])
    assert (sent.to("Ann"), sent.to("Ben"), "secret weights" in sent.to(HOST).text) == ([], [], True)
    assert (day.status["phase"], "hammer waits" in sent.to(LIST).text) == ("D1", False)


def test_a_no_withdraws_a_vote_that_was_posted_twice(day):
    (question,) = wagon(day, BY_THE_LIST).to("Ann")
    wagon(day, BY_THE_LIST, ["Ann"])
    day.reply("Ann", question, "no")
    assert "Ann" not in day.status["orders"]


def test_a_substitute_is_asked_about_the_vote_that_the_hammer_waits_for(day):
    wagon(day, said(PASS), ["Ben", "Cat"])
    wagon(day, BY_THE_LIST, ["Ann"])
    assert "part of a majority" in day.reply(HOST, day.since().to(HOST)[0], "replace Ann with Bruno").to("Bruno").text


def test_a_verdict_that_is_too_long_is_not_cut_into_a_pass(day):
    start, end = "mx; ", "; dkim=pass header.d=example.org"
    verdict = start + "x" * (8000 - len(start + end)) + end + ".evil.example"
    wagon(day, BY_THE_LIST | COVERED | {GOOGLES: verdict}, kind="Google Groups", rewritten=True)
    assert (day.status["phase"], len(day.status["orders"])) == ("D1", 3)
