"""What members write to the bot, in the forum's own markup, and what a "yes" answers."""

import pytest

from mailbot.channels.clock import Timekeeper
from mailbot.store.overview import overview
from tests.support.club import DAY, HOUR
from tests.support.forum_club import LOOK, MOD, SEVEN, ForumClub

on = pytest.mark.on


def orders(club, name="Ann"):
    return club.status["orders"].get(name, [])


@on("phpBB")
def test_bbcode_reads_like_mail(night, forum):
    forum.members["Ann"].signature = "kill Cat"
    for markup in [
        "[color=red]kill Dan[/color]",
        "[b][color=#FF0000]kill dan[/color][/b]",
        "[quote=mailbot]kill Eve[/quote]\nHi! [color=red]kill Dan[/color]",
        "kill Dan\n[quote]kill Eve[/quote]",
        "[quote=a][quote=b]kill Eve[/quote]kill Cat[/quote]kill Dan",
        "[list][*]kill Dan[/list]",
        "[code]kill Dan[/code]",
        "[size=150][u]kill Dan[/u][/size] :)",
        "[s]kill Eve[/s] kill Dan",
    ]:
        night.write("Ann", "kill Fay")
        night.tell("Ann", markup)
        assert orders(night) == ["kill Dan"], markup


@on("Discourse")
def test_markdown_reads_like_mail(night):
    for markup in [
        "**kill Dan**",
        "[color=red]kill Dan[/color]",
        "> kill Eve\n\nkill Dan",
        '[quote="mailbot, post:1, topic:100"]\nkill Eve\n[/quote]\n\nkill Dan',
        "~~kill Eve~~ kill Dan",
        "[s]kill Eve[/s] kill Dan",
        "- kill @Dan",
        "kill Dan :slight_smile:",
    ]:
        night.write("Ann", "kill Fay")
        night.tell("Ann", markup)
        assert orders(night) == ["kill Dan"], markup


def test_an_order_may_be_the_subject(night):
    night.tell("Ann", "Thanks!", subject="[Winter] kill Dan")
    assert orders(night) == ["kill Dan"]


def test_a_reply_does_not_repeat_the_order_in_its_subject(night):
    receipt = night.tell("Ann", "Thanks!", subject="kill Dan").to("Ann")[0]
    night.tell("Ann", "kill Eve")
    night.tell("Ann", "Thanks!", replying_to=receipt)
    assert orders(night) == ["kill Eve"]


@pytest.mark.either
def test_a_yes_answers_the_question_before_it(night):
    assert "Did you mean" in night.answer("Ann", "maybe kill Dan?")
    assert ("Recorded" in night.answer("Ann", "yes"), orders(night)) == (True, ["kill Dan"])


@pytest.mark.either
def test_a_number_takes_that_choice(night):
    assert "Did you mean one of these" in night.answer("Ann", "kill Dan or Eve")
    assert ("Recorded" in night.answer("Ann", "2"), orders(night)) == (True, ["kill Eve"])


@pytest.mark.either
def test_a_yes_from_before_the_question_answers_nothing(night):
    night.write("Ann", "maybe kill Dan?")
    night.tell("Ann", "yes")
    assert orders(night) == []


@pytest.mark.either
def test_a_yes_after_a_teammates_words_is_asked_about(night):
    night.tell("Ann", "maybe kill Dan?")
    night.tell("Gus", "team: Shall we kill Eve?")
    assert "Shall we" in night.sent.to("Ann")[-1].text
    again = night.answer("Ann", "yes")
    assert ("could not be sure" in again, "kill Dan" in again, orders(night)) == (True, True, [])
    night.tell("Ann", "yes")
    assert orders(night) == ["kill Dan"]


def test_a_yes_to_a_quoted_question_is_sure(night):
    (question,) = night.tell("Ann", "maybe kill Dan?").to("Ann")
    night.tell("Gus", "team: Shall we kill Eve?")
    night.tell("Ann", "yes", replying_to=question)
    assert orders(night) == ["kill Dan"]


def test_a_reply_to_team_talk_goes_to_the_team(night):
    (talk,) = night.tell("Gus", "team: Who is dangerous?").to("Ann")
    sent = night.tell("Ann", "Ben is far too quiet for my liking.", replying_to=talk) + night.wait(120)
    assert [own.to for own in sent if "far too quiet" in own.text] == [("Ann",), ("Gus",)]


@pytest.mark.either
def test_prose_after_team_talk_is_only_offered_to_the_team(night):
    night.tell("Gus", "team: Who is dangerous?")
    sent = night.tell("Ann", "Ben is far too quiet for my liking.") + night.wait(120)
    assert (sent.to("Gus"), "team" in sent.to("Ann").text) == ([], True)
    assert "far too quiet" in (night.tell("Ann", "yes") + night.wait(120)).to("Gus").text


def test_a_players_words_stay_text_and_mention_nobody(night, forum):
    words = "[url=https://example.org]a[/url] [size=999]b[/size] <b>c</b> **d** @Mod :x: 8)"
    typed = f"[code]{words}[/code]" if forum.engine == "phpBB" else f"`{words}`"
    (relayed,) = night.tell("Gus", f"team: {typed}").to("Ann")
    seen = relayed.text.replace("\u2060", "").replace("\u200b", "")
    assert (words in seen, "<img" in relayed.body, getattr(forum, "mentioned", [])) == (True, False, [])


@pytest.mark.either
def test_a_player_is_no_host(night):
    night.tell("Cat", "resolve N1")
    assert night.status["phase"] == "N1"
    night.tell(MOD, "resolve N1")
    assert night.status["phase"] == "D1"


@pytest.mark.either
def test_a_stranger_gets_no_answer_and_the_host_hears_of_it(night):
    assert night.tell("Zed", "kill Dan") == []
    assert "A stranger wrote, and got no answer: forum:Zed" in night.answer(MOD, "digest")


def test_messages_from_before_the_first_game_are_not_taken(club):
    club.write("Ann", "kill Dan")
    club.now += 2
    club.classic()
    assert orders(club) == []


@pytest.mark.either
def test_a_message_counts_from_when_it_was_sent(night):
    night.now = night.deadline - 3
    night.write("Ann", "kill Dan")
    night.wait(HOUR)
    assert "Dan" not in night.status["in_play"]


@pytest.mark.either
def test_the_inbox_is_read_before_a_deadline_between_two_looks(night):
    night.now = night.deadline - 10
    night.one_pass()
    night.write("Ann", "kill Dan")
    night.deadline_passes()
    assert (night.status["phase"], "Dan" in night.status["in_play"]) == ("D1", False)


def test_an_edit_cannot_backdate_an_order(night, forum):
    night.now = night.deadline - 30
    message = night.write("Ann", "kill Dan")
    night.now += 60
    forum.edit(message, "kill Ben")
    night.run()
    assert (night.status["phase"], len(night.status["in_play"])) == ("D1", len(SEVEN))


@on("Discourse")
def test_an_edit_after_the_receipt_is_found_before_the_phase_closes(night, forum):
    message = night.write("Ann", "kill Dan")
    night.wait(HOUR)
    forum.edit(message, "kill Eve")
    night.deadline_passes()
    assert [name for name in SEVEN if name not in night.status["in_play"]] == ["Eve"]


@on("Discourse")
def test_a_post_that_the_forum_renders_again_is_not_taken_again(night):
    message = night.write("Gus", "team: Look at this.")
    night.wait(HOUR)
    message.body, message.updated = "<p>team: Look at <i>this</i>.</p>", night.now
    night.tell("Gus", "pass", replying_to=message)
    night.wait(HOUR)
    assert night.sent.to("Ann").text.count("Look at") == 1


@on("phpBB")
def test_a_message_that_its_sender_has_withdrawn_is_skipped(night, forum):
    forum.withdraw(night.write("Ann", "kill Dan"))
    night.tell("Ben", "investigate Ann")
    assert (list(night.status["orders"]), forum.inbox_of("mailbot")) == (["Ben"], [])


@pytest.mark.either
def test_an_unvote_by_message_is_read_before_a_hammer_in_the_topic(club, forum):
    club.classic(first_phase="day")
    club.configure(look_every="1h")
    club.post(Ben="Vote: Ann", Cat="Vote: Ann", Dan="Vote: Ann")
    club.write("Ben", "unvote")
    club.post(Eve="Vote: Ann")
    assert (club.status["phase"], len(club.status["orders"])) == ("D1", 3)


@pytest.mark.either
class TestTwoGames:
    @pytest.fixture
    def both(self, night):
        night.classic(name="Spring", topic=False)
        return night

    def standing(self, club):
        return {
            game["name"]: game["orders"] for game in overview(club.worker.config.database)["games"] if game["orders"]
        }

    @pytest.mark.parametrize(("subject", "text"), [("Spring", "kill Dan"), ("my move", "Spring\nkill Dan")])
    def test_the_subject_or_the_first_line_names_the_game(self, both, subject, text):
        both.tell("Ann", text, subject=subject)
        assert self.standing(both) == {"Spring": {"Ann": ["kill Dan"]}}

    def test_a_reply_is_for_the_game_that_it_answers(self, both):
        both.tell("Ann", "kill Dan", replying_to=both.sent.to("Ann")[0])
        assert self.standing(both) == {"Winter": {"Ann": ["kill Dan"]}}

    def test_naming_another_game_once_does_not_change_whose_a_conversation_is(self, both):
        card = both.sent.to("Ann")[0]
        both.tell("Ann", "Spring\nkill Eve", replying_to=card)
        both.tell("Ann", "kill Dan", replying_to=card)
        assert self.standing(both) == {"Winter": {"Ann": ["kill Dan"]}, "Spring": {"Ann": ["kill Eve"]}}

    def test_otherwise_the_message_waits_for_the_games_name(self, both):
        assert "which game" in both.answer("Ann", "kill Dan", subject="my move")
        assert self.standing(both) == {}
        both.tell("Ann", "Spring", subject="sorry")
        assert self.standing(both) == {"Spring": {"Ann": ["kill Dan"]}}


@on("phpBB")
class TestTheInbox:
    def test_it_is_emptied_as_it_is_read(self, night, forum):
        night.orders(Ann="kill Dan", Ben="investigate Ann")
        assert forum.inbox_of("mailbot") == []

    def test_a_backlog_of_any_size_is_taken_in_order(self, night, forum):
        night.write("Ann", "pass")
        forum.collect("mailbot")  # so that the rest are put on hold
        for number in range(70):
            night.write("Ann", "kill Dan" if number == 69 else "kill Eve")
        night.wait(LOOK)
        assert (orders(night), forum.inbox_of("mailbot"), forum.held_for("mailbot")) == (["kill Dan"], [], [])

    def test_older_messages_stay_until_they_keep_a_new_one_out(self, club, forum):
        forum.box_size = 5
        for _ in range(4):
            club.write("Zed", "An old message.")
        club.now += 2
        club.classic()
        club.tell("Ann", "kill Eve")
        assert len(forum.inbox_of("mailbot")) == 4
        club.orders(Ann="kill Dan", Ben="investigate Ann")
        assert (len(club.status["orders"]), orders(club), forum.inbox_of("mailbot")) == (2, ["kill Dan"], [])


def test_an_idle_look_makes_one_request_for_the_inbox_and_one_for_the_topic(night, forum):
    for number in range(45):
        forum.post("Cat", f"Thought {number}.")
        night.write("Cat", "status")
    night.wait(HOUR)
    night.wait(HOUR)
    forum.asked.clear()
    night.wait(180)
    assert len(forum.asked) == 2


@on("Discourse")
class TestEdits:
    def test_correcting_a_word_repeats_nothing(self, night, forum):
        talk, command = night.write("Gus", "team: Helo there."), night.write(MOD, "extend 24h\n\nThnaks")
        night.wait(HOUR)
        deadline = night.deadline
        forum.edit(talk, "team: Hello there."), forum.edit(command, "extend 24h\n\nThanks")
        sent = night.deadline_passes()
        assert (night.status["phase"], night.now < deadline + HOUR, "Hello there" in sent.text) == ("D1", True, False)
        assert "What I answered then still stands" in sent.to(MOD).text

    @pytest.mark.parametrize(("edited", "told"), [("kill Dan, thanks", False), ("kill Cat", True)])
    def test_an_earlier_message_does_not_overtake_a_later_one(self, night, forum, edited, told):
        first = night.write("Ann", "kill Dan")
        night.tell("Ann", "kill Eve")
        forum.edit(first, edited)
        sent = night.deadline_passes()
        assert ("Eve was killed" in sent.to("Ann").text, "still stands" in sent.to("Ann").text) == (True, told)


@on("Discourse")
class TestOtherPeoplesConversations:
    @pytest.fixture
    def chat(self, night, forum):
        chat = forum.begin("A question", [forum.members["Ben"], forum.members[MOD]])
        night.now += 1
        return forum.add(chat, forum.members["Ben"], "Nice weather.")

    def test_nothing_from_before_the_bot_was_invited_is_obeyed(self, night, forum, chat):
        night.write(MOD, "modkill Cat", replying_to=chat), night.write("Ben", "investigate Cat", replying_to=chat)
        forum.invite(chat, "mailbot")
        night.tell("Ben", "investigate Ann", replying_to=chat)
        assert ("Cat" in night.status["in_play"], night.sent.text.count("Recorded for")) == (True, 1)

    def test_a_third_persons_words_are_not_obeyed_and_they_are_told(self, night, forum, chat):
        chat.conversation.members.append(forum.bot)
        (answer,) = night.tell(MOD, "resolve N1", replying_to=chat).to(MOD)
        assert (night.status["phase"], answer.to, "nothing that you write there" in answer.text) == ("N1", (MOD,), True)


def test_messages_are_found_though_the_machines_clock_is_ahead(night, forum):
    forum.clock = lambda: night.now - 900
    night.wait(HOUR)
    night.tell("Ann", "kill Dan")
    assert orders(night) == ["kill Dan"]


@pytest.mark.either
def test_the_forums_clock_confirms_that_the_machine_has_slept(night):
    steady = night.now
    night.worker.clock = Timekeeper(lambda: night.now, lambda: steady)
    night.now += 2 * DAY
    steady += LOOK
    night.one_pass()
    assert (night.status["phase"], night.worker.clock()) == ("D1", pytest.approx(night.now, abs=5))


@pytest.mark.either
def test_a_message_waits_only_for_its_own_games_channels(tmp_path, engine):
    with ForumClub(tmp_path, engine, by_mail=["Zed"]) as club:
        club.classic()
        club.classic(name="Spring", topic=False, spectators={"Zed": "zed@example.org"})
        club.write("Ann", "kill Eve", subject="Spring"), club.write("Ann", "kill Dan")
        club.worker.channels["mail"].read_until = lambda: 0
        assert "Dan was killed" in club.deadline_passes().to("Ben").text
        del club.worker.channels["mail"].read_until
        assert "Eve was killed" in club.wait(LOOK).to("Ben").text
