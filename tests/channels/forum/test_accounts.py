"""Who voted on a forum, and the votes that are stated in a form that does not count."""

import pytest

from tests.support.club import HOST, HOUR, cli
from tests.support.forum_play import LOOK, cast, start, to_players, votes
from tests.support.stories import FIVE


def count(club):
    return cli("post", "--format", "text", "--config", club.config).output


def test_only_discourse_has_underscores_for_spaces(club, forum):
    start(club, forum, roles=FIVE | {"Mary Ann": "townie"})
    cast(club, forum, **{"mary ann": "Ben", "Mary_Ann": "Cat"})
    assert "Mary_Ann" in club.wait(LOOK).to(HOST).text
    assert votes(club) == {"Mary Ann": "Ben"}


@pytest.mark.parametrize("words", ["<b>Vote: Ann</b>", "1. Ann<br>2. Cat - voting for Ann"])
def test_the_host_hears_at_once_of_an_unknown_account_and_an_alias_counts_its_posts(club, forum, words):
    start(club, forum)
    forum.post("xx_tiger", words)
    forum.post("Passerby", "Why did Ben write Vote: Ann?")
    (mail,) = club.wait(LOOK)
    assert (mail.to, "alias NAME is xx_tiger" in mail.text, votes(club)) == (HOST, True, {})
    club.mail(HOST, "alias Cat is xx_tiger")
    assert votes(club) == {"Cat": "Ann"}


def test_an_alias_counts_only_todays_posts_and_each_in_its_turn(club, forum):
    start(club, forum)
    cast(club, forum, lion="Ann")
    club.finish_phase()
    club.finish_phase()
    cast(club, forum, tiger="Ann")
    club.now += 5
    club.mail("Cat", "vote Ben")
    assert not to_players(club.mail(HOST, "alias Cat is tiger\nalias Dan is lion"))
    assert votes(club) == {"Cat": "Ben"}


def test_an_alias_can_bring_the_hammer(club, forum):
    start(club, forum, hammer=True)
    cast(club, forum, Ann="Dan", tiger="Dan", Ben="Dan")
    club.wait(LOOK)
    assert "Dan was lynched" in club.mail(HOST, "alias Cat is tiger").to("Eve").text


def test_a_second_account_for_one_player_counts_only_once_the_host_has_chosen_it(club, forum):
    start(club, forum, aliases={"Cat": ["tiger"]})
    forum.post("Cat", "Hello.")
    cast(club, forum, tiger="Ann")
    assert 'Cat has been posting as "Cat"' in club.wait(LOOK).to(HOST).text
    assert votes(club) == {}
    club.mail(HOST, "alias Cat is tiger")
    cast(club, forum, Cat="Ben")
    assert 'Cat has been posting as "tiger"' in club.wait(LOOK).to(HOST).text
    assert votes(club) == {"Cat": "Ann"}
    club.mail(HOST, "alias Cat is Cat")
    assert votes(club) == {"Cat": "Ben"}
    cast(club, forum, tiger="Dan")
    club.wait(LOOK)
    assert votes(club) == {"Cat": "Dan"}


def test_a_stated_vote_is_listed_and_its_author_is_asked_once(club, forum):
    start(club, forum)
    for _ in range(2):
        forum.post("Ann", "He lies, so I vote Ben.")
    (question,) = to_players(club.wait(LOOK))
    assert (question.to, "I vote Ben" in question.text, votes(club)) == ("ann@example.org", True, {})
    assert f"Not counted:\n- Ann (#3 <{forum.root}/viewtopic.php?p=3#p3>): perhaps a vote for Ben" in count(club)
    assert "Did you mean" not in club.wait(club.deadline - club.now - HOUR).to("Ann").text
    club.reply("Ann", question, "yes")
    assert (votes(club), "Not counted" in count(club), "Ann (#2" in count(club)) == ({"Ann": "Ben"}, False, True)


def test_a_statement_that_repeats_the_standing_vote_is_talk(club, forum):
    start(club, forum)
    cast(club, forum, Ann="Ben")
    forum.post("Ann", "He lies, so my vote stays on Ben.")
    forum.post("Cat", "I'm not voting for Ben.")
    assert (to_players(club.wait(LOOK)), "Not counted" in count(club)) == ([], False)


@pytest.mark.parametrize("settled_by", ["no", "a vote"])
def test_a_no_or_a_later_vote_takes_it_off_the_list(club, forum, settled_by):
    start(club, forum)
    forum.post("Ann", "He lies, so I vote Ben.")
    (question,) = to_players(club.wait(LOOK))
    if settled_by == "no":
        club.reply("Ann", question, "no")
    else:
        cast(club, forum, Ann="Cat")
        club.wait(LOOK)
    assert "Not counted" not in count(club)
    club.reply("Ann", question, "yes")
    assert votes(club).get("Ann") != "Ben"


def test_a_stated_vote_hammers_only_from_its_yes(club, forum):
    start(club, forum, hammer=True)
    cast(club, forum, Ann="Dan", Ben="Dan")
    forum.post("Cat", "Fine, I guess I'll vote Dan.")
    cast(club, forum, Ben="")
    (question,) = to_players(club.wait(LOOK))
    club.reply("Cat", question, "yes")
    assert (club.status["phase"], votes(club)) == ("D1", {"Ann": "Dan", "Cat": "Dan"})


def test_the_days_result_still_lists_what_was_not_counted(club, forum):
    start(club, forum)
    cast(club, forum, Ann="Dan", Ben="Dan", Cat="Dan")
    forum.post("Eve", "Ann gets my vote.")
    club.wait(LOOK)
    assert "perhaps a vote for Ann" in club.deadline_passes().to(HOST).text
    club.finish_phase()
    assert "Not counted" not in count(club)


def test_a_vote_that_its_post_replaces_does_not_stand_when_the_rules_refuse_the_second(club, forum):
    start(club, forum)
    club.mail(HOST, "modkill Eve")
    club.now += 1
    forum.post("Ann", "<b>Vote: Ben</b><br><b>Vote: Eve</b>")
    assert ("Eve is dead" in club.wait(LOOK).to("Ann").text, votes(club)) == (True, {})


def test_an_account_that_the_host_has_passed_over_stays_out(club, forum):
    start(club, forum, aliases={"Ann": ["Annie"]})
    cast(club, forum, Annie="Eve")
    club.mail(HOST, "alias Ann is Ann")
    cast(club, forum, Annie="Ben")
    assert ("Annie" in club.wait(LOOK).to(HOST).text, votes(club)) == (True, {"Ann": "Eve"})
