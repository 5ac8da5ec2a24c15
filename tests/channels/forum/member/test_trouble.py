"""Whatever stops the bot's account gets a clear word to the host and in `health`, and loses nothing."""

import pytest

from mailbot.errors import ForumTrouble
from tests.support.club import DAY, HOUR, address
from tests.support.forum_club import LOOK, MOD, SEVEN, USER_KEY, ForumClub
from tests.support.phpbb import PASSWORD

on = pytest.mark.on


@pytest.fixture
def club(engine, tmp_path):
    """The host has a mail address too, after the account on the forum."""
    with ForumClub(tmp_path, engine, by_mail=["Boss"]) as club:
        yield club


@pytest.fixture
def night(club):
    club.classic(host=[f"forum:{MOD}", address("Boss")])
    return club


def change_the_password(forum):
    forum.bot.password = "another"
    forum.lapse_sessions()


def guess_at_the_password(forum):
    forum.bot.failed_logins = 3
    forum.lapse_sessions()


def change_the_theme(forum):
    def themed(request):
        status, text, *headers = forum.answer(request)
        return status, text.replace('class="content"', 'class="words"'), *headers

    forum.trouble = lambda request: "ucp.php" in request.path and themed(request)


def mend(forum):
    forum.trouble, forum.disabled = None, False
    forum.join("mailbot", banned=False, failed_logins=0)


@on("phpBB")
@pytest.mark.parametrize(
    ("mishap", "said"),
    [
        (guess_at_the_password, "wants a CAPTCHA"),
        (lambda forum: forum.join("mailbot", banned=True), "as after a ban"),
        (change_the_theme, "theme may have changed"),
        (lambda forum: setattr(forum, "disabled", True), "It says"),
        (lambda forum: setattr(forum, "trouble", (403, "<title>Just a moment...</title>")), "visitor is a person"),
    ],
)
def test_the_host_is_told_and_the_phase_waits(night, forum, mishap, said):
    night.write("Ann", "kill Dan")
    mishap(forum)
    night.wait(LOOK)
    assert (said in night.mails.to("Boss").text, said in night.health) == (True, True)
    night.wait(2 * DAY)
    assert (night.status["phase"], len(night.mails.to("Boss"))) == ("N1", 1)
    mend(forum)
    for name in SEVEN:
        forum.collect(name)
    night.wait(HOUR)
    assert (night.status["phase"], "Dan" in night.status["in_play"], night.ailments) == ("D1", False, [])


@on("phpBB")
def test_a_wrong_password_is_tried_once(night, forum):
    change_the_password(forum)
    for _ in range(5):
        night.wait(HOUR)
        night.restart()
    assert (forum.wrong_passwords, "do not try that password again" in night.health) == (1, True)
    assert "refused the login" in night.mails.to("Boss").text
    (night.folder / "forum.password").write_text("another")
    assert ("Recorded" in night.answer("Ann", "kill Dan"), night.ailments) == (True, [])


@on("phpBB")
def test_a_game_does_not_start_on_a_wrong_password(club, forum):
    change_the_password(forum)
    for _ in range(4):
        with pytest.raises(ForumTrouble, match="refused the login"):
            club.classic()
    assert forum.wrong_passwords == 1


@on("phpBB")
def test_a_lapsed_session_is_renewed_without_a_word(night, forum):
    forum.lapse_sessions(keys_too=True)
    assert {own.to for own in night.tell("Ann", "kill Dan")} == {("Ann",), ("Gus",)}
    assert (night.mails, night.ailments) == ([], [])


@on("phpBB")
def test_a_restart_keeps_the_login(night, forum):
    forum.asked.clear()
    night.restart()
    night.run()
    assert (night.requests("mode=login"), len(forum.asked)) == ([], 2)


@on("phpBB")
def test_a_missing_password_holds_up_the_forum_alone(night, forum):
    (night.folder / "forum.password").unlink()
    forum.lapse_sessions()
    night.wait(LOOK)
    assert "forum.password" in night.mails.to("Boss").text
    (night.folder / "forum.password").write_text(PASSWORD)
    assert "Recorded" in night.answer("Ann", "kill Dan")


def test_an_account_that_may_not_send_holds_the_clock(club, forum):
    forum.join("mailbot", **({"is_new": True} if forum.engine == "phpBB" else {"trust_level": 0}))
    club.classic(host=address("Boss"), topic=False)
    assert ("does not let mailbot send" in club.mails.to("Boss").text, "not let mailbot" in club.health) == (True, True)
    forum.join("mailbot", is_new=False, trust_level=2)
    assert len(club.wait(HOUR)) == len(SEVEN)


@on("Discourse")
def test_a_revoked_key_is_named_and_a_new_one_of_either_kind_is_taken(night, forum):
    night.write("Ann", "kill Dan")
    forum.admin_key = None
    night.wait(LOOK)
    assert ("may have been revoked" in night.mails.to("Boss").text, "revoked" in night.health) == (True, True)
    (night.folder / "forum.key").write_text(USER_KEY + "\n")
    assert "Recorded" in night.wait(LOOK).to("Ann").text


@on("Discourse")
def test_a_conversation_from_which_the_bot_is_removed_stops_nothing(night, forum):
    message = night.write("Ann", "kill Dan")
    night.wait(LOOK)
    forum.leave(message, "mailbot")
    sent = night.deadline_passes()
    assert (night.status["phase"], "Dan was killed" in sent.to("Ann").text) == ("D1", True)


@pytest.mark.either
def test_a_short_outage_passes_in_silence(night, forum):
    forum.trouble = 502, ""
    night.tell("Ann", "kill Dan")
    assert night.ailments == []
    forum.trouble = None
    assert ("Recorded" in night.wait(LOOK).to("Ann").text, night.mails) == (True, [])


@pytest.mark.either
def test_a_forum_that_asks_for_a_rest_gets_it(night, forum):
    forum.trouble = 429, "", {"Retry-After": "900"}
    night.wait(180)
    forum.asked.clear()
    night.struggle(840, step=60)
    assert forum.asked == []


@pytest.mark.either
def test_health_notices_a_worker_that_has_stopped(night):
    night.now += HOUR
    assert "messages_unread" in night.ailments


@on("phpBB")
def test_a_host_on_the_forum_hears_that_messages_cannot_be_read(club, forum):
    club.classic()
    club.write("Ann", "kill Dan")
    change_the_theme(forum)
    assert "theme may have changed" in club.wait(LOOK).to(MOD).text


@on("phpBB")
def test_a_game_by_mail_is_posted_though_the_messages_cannot_be_read(club, forum):
    forum.trouble = lambda request: "i=pm" in request.path and (403, "")
    club.by_mail |= set(SEVEN)
    club.classic(host=address("Boss"))
    assert ("has begun" in club.posted[0], "messages_unread" in club.ailments) == (True, True)
