"""Whole games on a channel that is not mail, and on two channels at once."""

import re
from typing import get_args

import pytest

from engine.orders import Reason, Refusal
from mailbot.demo.show import WAIT
from mailbot.errors import BadFile, ChannelTrouble, Problem
from mailbot.fairness.export import export_text
from mailbot.fairness.verify import verify
from mailbot.files.config import load_config
from mailbot.files.game import load_game
from mailbot.model.contacts import Medium
from mailbot.render.templates import render
from mailbot.store import backups, games
from mailbot.worker import Worker
from mailbot.worker.restore import restore
from tests.support.club import DAY, HOST, HOUR, Club, MemoryClub, address, game_table, write_toml
from tests.support.small_game import SEVEN, start
from tests.support.stories import CHATTY, CORRECTED, FIVE, HAUNTED, LIVELY, MENDED, SHORT, SUNG, demo
from tests.support.tray import Tray

OF_MAIL = re.compile(r"(?i)\b(?:mails?|mailbox|inbox|repl(?:y|ies))\b")
STORIES = {"short": SHORT, "chatty": CHATTY, "lively": LIVELY, "mended": MENDED, "corrected": CORRECTED}
STORIES |= {"haunted": HAUNTED, "sung": SUNG}
STORIES |= {name: demo(name) for name in ("un-mafia-1", "un-mafia-2")}


def tell_story(club, story):
    """Play a story to its end, and return its history without the times."""
    changes = {"setup": story["setup"], "seed": story.get("seed", 1), "backups": story.get("backups")}
    club.start(story["roles"], rules=story.get("rules"), **changes, **story.get("file", {}))
    while not (status := club.status)["over"]:
        for line in story["orders"].get(status["phase"], ()):
            sender, _, text = line.partition(": ")
            sender = HOST if sender == "host" else sender
            if text == WAIT:
                club.deadline_passes()
            elif text.startswith("Re: "):
                club.reply(sender, club.since().to(sender)[-1], text.removeprefix("Re: "))
            else:
                club.mail(sender, text)
        while club.status["phase"] == status["phase"] and not club.status["over"]:
            club.deadline_passes()
    return [(phase.book, phase.events, phase.after) for phase in games.history(club.worker.db, club.game)]


def by_mail(tmp_path, story):
    (tmp_path / "by mail").mkdir()
    with Club(tmp_path / "by mail", Tray) as club:
        return tell_story(club, story)


@pytest.fixture
def memory(tmp_path):
    """Seven players on a channel that has no replies."""
    with MemoryClub(tmp_path, replies=False) as club:
        start(club)
        yield club


@pytest.fixture
def mixed(tmp_path):
    """Gus and Cora are on mail, and so is the host. The others are not."""
    with MemoryClub(tmp_path, by_mail=["Gus", "Cora", HOST]) as club:
        start(club)
        yield club


@pytest.mark.parametrize("story", STORIES.values(), ids=STORIES)
@pytest.mark.sampled(2)
def test_a_game_with_no_mailbox_ends_as_it_does_by_mail(tmp_path, story):
    with MemoryClub(tmp_path) as club:
        assert club.worker.config.mail is None
        assert tell_story(club, story) == by_mail(tmp_path, story)
        assert club.worker.db.execute("SELECT count(*) FROM outbox").fetchone() == (0,)
        assert [word for word in OF_MAIL.findall(club.since().text) if "mail" in word.lower()] == []
        (tmp_path / "export.toml").write_text(export_text(club.worker.db, club.game), encoding="utf-8")
        assert verify(tmp_path / "export.toml", club.game.commitment)


@pytest.mark.parametrize("story", STORIES.values(), ids=STORIES)
@pytest.mark.sampled(3)
def test_so_does_a_game_with_players_on_two_channels(tmp_path, story):
    on_mail = list(story["roles"] or story["file"]["players"])[::2]
    with MemoryClub(tmp_path, by_mail=on_mail) as club:
        assert tell_story(club, story) == by_mail(tmp_path, story)
        assert {to for to, _ in club.server.sent} == set(map(address, on_mail))
        assert {letter.to for letter in club.wire.sent}.isdisjoint(map(address, on_mail))


@pytest.mark.parametrize("story", [SHORT, LIVELY, MENDED], ids=["short", "lively", "mended"])
def test_nobody_is_told_to_reply_on_a_channel_without_replies(tmp_path, story):
    with MemoryClub(tmp_path, replies=False) as club:
        tell_story(club, story)
        for name, text in ((HOST, "help\nstatus\ntell Ann: Hi."), ("Ben", "help\nrules\nask: Why?"), ("Eve", "yes")):
            club.mail(name, text)
        assert OF_MAIL.findall(club.since().text + club.shell("help")) == []


def test_only_the_refusals_of_the_mail_channel_speak_of_mail(memory):
    def words(reason):
        return render(
            "parts/why.txt", r=Refusal(reason, name="N1", names=("N2",)), setup=memory.game.setup, via=Medium()
        )

    of_mail = {"old_button", "bad_address", "no_mailbox", "mail_only"}
    assert {reason for reason in get_args(Reason) if OF_MAIL.search(words(reason))} == of_mail


def test_a_bare_yes_answers_the_last_question_and_no_earlier_one(memory):
    assert 'write "yes"' in memory.answer("Cora", "maybe investigate Gus?")
    assert "Recorded for Night 1: investigate Gus" in memory.answer("Cora", "yes")
    assert "to read this?" in memory.answer("Gus", "say: I will\nkill Cora")
    memory.mail("Mia", "team: Shall we?")
    assert {letter.to for letter in memory.mail("Gus", "yes")} == {address("Gus")}


def test_a_question_is_answered_only_by_the_person_who_was_asked(mixed):
    (question,) = mixed.mail("Dora", "maybe protect Toni?")
    assert "no open question" in mixed.reply("Toni", question, "yes").text
    assert "Recorded" in mixed.reply("Dora", question, "yes").text


def test_an_answer_goes_back_by_the_channel_that_asked_and_news_to_the_first_contact(tmp_path):
    with MemoryClub(tmp_path, by_mail=["Cora"]) as club:
        start(club, players={name: address(name) for name in SEVEN} | {"Cora": [address("Cora"), "cora@second"]})
        (question,) = club.mail("cora@second", "maybe investigate Gus?")
        assert question.to == "cora@second"
        club.wait(20 * HOUR)
        assert "Recorded" in club.reply("Cora", club.since().to("Cora")[-1], "yes").to("Cora").text  # the reminder
        sent = club.deadline_passes()
        assert ("Gus" in sent.to("Cora").text, sent.to("cora@second")) == (True, [])


def test_a_mail_cannot_pass_for_a_contact_on_another_channel(mixed):
    for sender in ("dora@example.org", "memory:dora@example.org"):
        mixed.mail(sender, "protect Toni", subject="Night 1")
    assert mixed.status["orders"] == {}


def test_input_is_taken_in_order_of_time_across_channels(mixed):
    mixed.deliver("Mia", "kill Toni")
    mixed.deliver("Gus", "kill Vera")
    mixed.deliver("Mia", "kill Emil")
    mixed.deliver("Cora", "investigate Mia")
    mixed.now = mixed.deadline
    mixed.deliver("Dora", "protect Emil")
    sent = mixed.run()
    assert set(SEVEN) - set(mixed.status["in_play"]) == {"Emil"}
    assert "Not recorded" in sent.to("Dora").text


def test_a_broken_channel_holds_up_only_the_games_that_use_it(mixed):
    mixed.by_mail |= {address(name) for name in FIVE}
    mixed.start(FIVE, name="Spring", setup="classic", backups=None, rules={"max_extensions": 0})
    mixed.deliver("Mia", "kill Toni")
    mixed.wire.broken = True
    with pytest.raises(ChannelTrouble):
        mixed.wait(DAY + HOUR)
    assert [str(games.load(mixed.worker.db, game).state.phase) for game in (1, 2)] == ["N1", "D1"]
    assert mixed.worker.next_wait() > HOUR  # the deadline that waits does not make the worker spin
    mixed.wire.broken = False
    mixed.run()
    assert (mixed.status["phase"], "Toni" in mixed.status["in_play"]) == ("D1", False)


def test_no_hammer_falls_while_an_unvote_lies_unread_on_a_broken_channel(tmp_path):
    with MemoryClub(tmp_path, by_mail=["Gus"]) as club:
        start(club, rules={"first_phase": "day", "hammer": True})
        club.orders(Mia="vote Toni", Cora="vote Toni", Dora="vote Toni")
        club.wire.broken = True
        club.deliver("Dora", "unvote")
        with pytest.raises(ChannelTrouble):
            club.mail("Gus", "vote Toni")
        club.wire.broken = False
        assert "Recorded for Day 1: vote Toni" in club.run().to("Gus").text
        assert (club.status["phase"], sorted(club.status["orders"])) == ("D1", ["Cora", "Gus", "Mia"])


def test_each_channel_holds_the_clock_for_its_own_undelivered_news(mixed):
    mixed.wire.blocked = True
    mixed.deadline_passes()
    mixed.wait(3 * DAY)
    assert (mixed.status["phase"], mixed.status["waiting"]["for"]) == ("D1", "opening")
    mixed.wire.blocked = False
    assert "Night 1 is over" in [letter.subject for letter in mixed.run().to("Toni")]
    assert mixed.deadline - mixed.now >= DAY


def test_a_restore_repeats_nothing_and_keeps_the_open_questions(mixed):
    config = mixed.worker.config
    backups.write_copy(config.database, copy := mixed.folder / "copy.db")
    (answered,) = mixed.mail("Toni", "say: I could\nkill Gus")
    mixed.reply("Toni", answered, "yes")
    (open_question,) = mixed.mail("Dora", "maybe protect Toni?")
    mixed.shell("extend 1h")
    mixed.run()
    restore(config, copy, mixed.now)
    assert not mixed.run()
    assert "no open question" in mixed.reply("Toni", answered, "yes").text
    assert "Recorded" in mixed.reply("Dora", open_question, "yes").text


def test_a_game_waits_if_its_channel_is_gone_from_the_configuration(mixed):
    with Worker(mixed.worker.config, lambda: mixed.now + 2 * DAY, mixed.server.channels) as worker:
        worker.run_pass()
    assert mixed.status["phase"] == "N1"


def test_a_contact_needs_its_channel(memory, tmp_path):
    path = write_toml(tmp_path / "other.toml", game_table(name="Other", host="memory:host"))
    with pytest.raises(BadFile, match='host: "memory:host" is not a mail address'):
        load_game(path, by_mail=True)
    with pytest.raises(BadFile, match="there is no mailbox"):
        memory.worker.start([load_game(path, by_mail=True, channels=["mail", "memory"])])
    assert "I have no mailbox" in memory.shell("spectator Sam sam@example.org")
    with pytest.raises(Problem, match=r"no \[mail\], \[forum\] or \[web\] table"):
        Worker(load_config(memory.config), lambda: 0)
