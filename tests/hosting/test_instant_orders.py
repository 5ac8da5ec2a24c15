"""By mail: the hammer, orders that act at once, twilights and the pregame."""

import pytest

from mailbot.fairness.export import export_text
from mailbot.fairness.verify import verify
from mailbot.store import backups
from mailbot.worker.restore import restore
from tests.support.club import DAY, HOST, HOUR
from tests.support.stories import LIVELY, begin, outcome, play

SEVEN = {
    "Gus": "Goon",
    "Gail": "Goon",
    "Dee": "Dayvig",
    "Hugo": "Hunter",
    "Toni": "Townie",
    "Tess": "Townie",
    "Uma": "Townie",
}


def start(club, roles=SEVEN, clock=None, hosting=None, **rules):
    rules = {"first_phase": "day", "hammer": True} | rules
    return club.start(roles, setup="classic", rules=rules, clock=clock, hosting=hosting)


def hammer(club, target="Toni", voters=("Gus", "Gail", "Tess", "Uma")):
    return club.orders(**dict.fromkeys(voters, f"vote {target}"))


def test_the_hammer_falls_as_of_its_mail_and_the_night_is_timed_from_then(club):
    start(club)
    for name in ("Gus", "Gail", "Tess", "Uma"):
        club.deliver(name, "vote Toni")
    sent = club.mail("Tess", "unvote")
    assert (club.status["phase"], "Toni" in club.status["in_play"]) == ("N1", False)
    assert "after Day 1 had closed" in sent.to("Tess").text
    assert club.deadline == pytest.approx(club.now + DAY, abs=2)


@pytest.mark.mail
def test_with_no_nights_a_vote_that_missed_the_hammer_is_not_taken_for_the_next_day(club):
    start(club, nights=False)
    before = club.now + 2
    hammer(club)
    club.now += 60
    assert "found it only after the hammer" in club.answer("Dee", "vote Gus", at=before, folder="Junk")
    assert (club.status["phase"], club.status["orders"]) == ("D2", {})


@pytest.mark.mail
def test_a_vote_that_is_found_late_makes_no_hammer_in_the_past(club):
    start(club)
    early = club.now + 1
    club.now += 10
    hammer(club, voters=("Gus", "Gail", "Tess"))
    club.mail("Tess", "unvote")
    club.mail("Uma", "vote Toni", at=early, folder="Junk")
    assert (club.status["phase"], sorted(club.status["orders"])) == ("D1", ["Gail", "Gus", "Uma"])
    club.mail("Dee", "vote Toni", at=early, folder="Junk")
    assert club.status["phase"] == "N1"


def test_a_yes_to_a_hammer_counts_from_the_yes(club):
    start(club)
    (asked,) = club.mail("Uma", "I think I'll vote Toni").to("Uma")
    hammer(club, voters=("Gus", "Gail", "Tess"))
    club.mail("Tess", "unvote")
    club.reply("Uma", asked, "yes")
    assert (club.status["phase"], len(club.status["orders"])) == ("D1", 3)


def test_a_shot_is_told_at_once_and_cancels_the_votes_by_and_on_the_dead(club):
    start(club)
    club.orders(Toni="vote Gus", Uma="vote Toni", Gus="vote Uma")
    sent = club.mail("Dee", "shoot Toni")
    assert "Done at once, in Day 1: shoot Toni" in sent.to("Dee").text
    assert all("Toni was killed" in sent.to(name).text for name in ("Gus", "Toni", HOST))
    assert "Dee" not in sent.to("Gus").text
    assert '"vote Toni" has lapsed' in sent.to("Uma").text
    assert club.status["orders"] == {"Gus": ["vote Uma"]}
    assert "already in this phase" in club.answer("Dee", "shoot Gus")
    assert "Dee (Day Vigilante): shoot Toni" in club.answer(HOST, "preview")


def test_a_shot_that_is_only_proposed_does_nothing_and_tells_nothing(club):
    start(club)
    (asked,) = club.mail("Dee", "maybe I'll shoot Gus")
    assert "Gus" in club.status["in_play"]
    assert "Gus was killed" in club.reply("Dee", asked, "yes").to("Toni").text


def test_a_death_that_leaves_a_majority_is_a_hammer(club):
    start(club, SEVEN | {"Val": "Townie"})
    hammer(club)
    club.mail("Dee", "shoot Val")
    assert (club.status["phase"], len(club.status["in_play"])) == ("N1", 6)


@pytest.mark.mail
def test_a_mail_that_is_found_late_undoes_no_shot(club):
    start(club, SEVEN | {"Hugo": "Dayvig"})
    early = club.now + 1
    club.now += 10
    club.orders(Uma="vote Gus")
    club.mail("Dee", "shoot Hugo")
    assert "no longer in play" in club.answer("Hugo", "shoot Dee", at=early, folder="Junk")
    assert "has taken its place" in club.answer("Uma", "vote Gail", at=early, folder="Junk")
    assert "I found this mail late" in club.answer("Tess", "vote Gail", at=early, folder="Junk")
    assert club.status["orders"] == {"Tess": ["vote Gail"], "Uma": ["vote Gus"]}


def test_a_shot_that_ends_the_game_can_be_verified_and_undone(club):
    start(club, SEVEN | {"Gail": "Townie"})
    sent = club.mail("Dee", "shoot Gus")
    assert "The whole story" in sent.to("Toni")[-1].subject
    (club.folder / "export.toml").write_text(export_text(club.worker.db, club.game), encoding="utf-8")
    assert verify(club.folder / "export.toml", club.game.commitment)
    club.mail(HOST, "undo D1")
    assert (club.status["over"], club.status["winners"]) == (False, [])


def test_a_shot_that_ends_the_day_leaves_the_votes_before_it_to_be_counted(club):
    (club.folder / "own.toml").write_text(
        'extends = "classic"\n[roles.Sheriff]\nfaction = "Town"\n'
        'abilities = [{ verb = "shoot", when = "day", effects = [{ do = "kill" }, { do = "adjourn" }] }]\n'
    )
    club.start(SEVEN | {"Dee": "Sheriff", "Hugo": "Townie"}, setup="own.toml", rules={"first_phase": "day"})
    club.mail("Toni", "vote Gus")
    club.deliver("Dee", "shoot Uma\nvote Toni")
    sent = club.mail("Gus", "vote Toni")
    assert (club.status["phase"], set(SEVEN) - set(club.status["in_play"])) == ("N1", {"Uma", "Gus"})
    assert "That ended the day." in sent.to("Tess")[-1].text
    club.mail(HOST, "undo D1")
    club.mail("Toni", "vote Hugo")
    club.mail(HOST, "resolve D1")
    assert set(SEVEN) - set(club.status["in_play"]) == {"Uma", "Hugo"}
    club.mail(HOST, "end")
    (club.folder / "export.toml").write_text(export_text(club.worker.db, club.game), encoding="utf-8")
    assert verify(club.folder / "export.toml", club.game.commitment)


def test_an_undo_withdraws_the_hammering_vote(club):
    start(club)
    hammer(club)
    club.mail(HOST, "undo D1")
    assert (club.status["phase"], sorted(club.status["orders"])) == ("D1", ["Gail", "Gus", "Tess"])


def test_a_hammer_waits_for_approval_and_takes_no_more_orders(club):
    start(club, hosting={"approve": "2h"})
    assert "For your approval" in hammer(club).to(HOST)[-1].subject
    assert "had closed" in club.answer("Uma", "unvote")
    club.mail(HOST, "approve D1")
    assert club.status["phase"] == "N1"


@pytest.mark.mail
def test_a_twilight_is_the_dead_players_own_and_runs_its_length(club):
    start(club, clock={"twilight": "2h"})
    told = hammer(club, "Hugo").to("Hugo")[-1]
    assert "Twilight 1 begins" in told.text
    assert "subject=%5BWinter%5D%20T1%3A%20shoot%20Gus" in told.message.get_body(("html",)).get_content()
    assert "Recorded for Twilight 1: shoot Gus" in club.answer("Hugo", "T1: shoot Gus\nfinal")
    assert "it is not day" in club.answer("Uma", "vote Gus")
    assert "Recorded for Night 1: kill Uma" in club.answer("Gail", "kill Uma")
    assert (club.status["phase"], round((club.deadline - club.now) / HOUR)) == ("T1", 2)
    assert "Gus was killed" in club.deadline_passes().to("Uma").text
    assert club.status["orders"] == {"Gail": ["kill Uma"]}
    club.mail(HOST, "undo T1")
    assert (club.status["phase"], club.status["orders"]) == ("T1", {"Hugo": ["shoot Gus"]})


@pytest.mark.parametrize(("victim", "reveals", "follows"), [("Toni", "role", "N1"), ("Toni", "nothing", "T1")])
def test_a_twilight_follows_any_death_that_could_be_a_hunters(club, victim, reveals, follows):
    start(club, lynch_reveals=reveals)
    hammer(club, victim)
    assert club.status["phase"] == follows
    club.deadline_passes()
    assert club.status["phase"] == ("N1" if follows == "T1" else "D2")  # with nobody to choose, it is not extended


def test_a_twilight_does_not_count_as_silence(club):
    start(club)
    hammer(club, "Hugo")
    club.now += 2 * DAY
    club.deadline_passes()
    assert "Toni" in club.status["in_play"]


def test_a_pregame_ends_once_all_have_confirmed_and_nothing_is_left_to_order(club):
    roles = {"Gus": "Goon", "Ann": "Sane Cop", "Ben": "Insane Cop", "Cat": "Naive Cop", "Dan": "Paranoid Cop"}
    card = club.start(roles, setup="dethy").to("Ben")[-1]
    assert ("Insane" in card.text, 'write "confirm"' in card.text) == (False, True)
    club.orders(**dict.fromkeys(roles, "confirm"))
    club.orders(Ann="investigate Gus", Ben="investigate Gus", Cat="pass")
    assert club.status["phase"] == "N0"
    assert ": Town." in club.mail("Dan", "final").to("Ben").text
    assert club.status["phase"] == "D1"


@pytest.mark.mail
def test_a_whole_lively_game_verifies_and_is_restored(club):
    begin(club, LIVELY)
    backups.write_copy(club.worker.config.database, copy := club.folder / "copy.db")
    play(club, LIVELY)
    (club.folder / "export.toml").write_text(export_text(club.worker.db, club.game), encoding="utf-8")
    assert verify(club.folder / "export.toml", club.game.commitment)
    before = outcome(club)
    club.worker.__exit__()
    restore(club.worker.config, copy, club.now)
    club.configure()
    club.run()
    assert outcome(club) == before
