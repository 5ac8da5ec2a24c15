"""The host's commands are doubted as orders are, and a text is only text."""

import pytest

from tests.support.club import HOST, HOUR, UN1, cli, referee
from tests.support.small_game import readers


@pytest.mark.parametrize(
    "text",
    [
        "modkill Rudi, he's been cheating",
        "Well, that does it. Modkill Rudi. Sigh.",
        "tell Uma: Sorry.\n\nmodkill Rudi\n\nThanks,\nHelga",
    ],
)
def test_sure(winter, text):
    winter.mail(HOST, text)
    assert "Rudi" not in winter.status["in_play"]


@pytest.mark.parametrize(
    "text",
    [
        "Can you modkill Rudi?",
        '"modkill Rudi"',
        "modkill Rudi\n\nThoughts?",
        "modkill Rudi\n\nUnless he apologises.",
        "modkill Nora\n\nSorry, I meant Rudi",
        "Rudi's gone quiet. Could you swap Bruno in for him?",
        "Uma wants me to\nmodkill Rudi",
    ],
)
def test_likely(winter, text):
    (question,) = winter.mail(HOST, text)
    assert len(winter.status["in_play"]) == 11
    winter.reply(HOST, question, "yes")
    assert set(UN1) - set(winter.status["in_play"]) == {"Rudi"}


@pytest.mark.parametrize(
    "text",
    [
        "modkill Rudi\n\nActually no, scratch that.",
        "modkill Rudi or Nora",
        "I might have to modkill Rudi if he goes on",
        "Please don't modkill Rudi",
        "Todo for tomorrow:\n- extend 12h\n- modkill Rudi",
        "tell Nora: Here is what happens if you cheat:\nmodkill Rudi",
        "Can you modkill Rudi?\ntell Nora: hi\nextend 2h\nbye",
    ],
)
def test_neither(winter, text):
    winter.reply(HOST, winter.mail(HOST, text)[0], "yes")
    assert len(winter.status["in_play"]) == 11


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ("It's quiet. Let's give them another 12 hours.", "extend 12h"),
        ("Could we move the deadline to 9pm tomorrow?", "deadline tomorrow 9pm"),
        ("Everyone's in, go ahead and end the night.", "resolve N1"),
        ("Rudi texted me that he wants to spy Nora", "as Rudi: spy Nora"),
        ("as Rudi: maybe spy Nora", "as Rudi: spy Nora"),
        ("extend 12h\n\nSorry, make that 24h", "extend 24h"),
        ("deadline tomorrow 9pm\n\nSorry, 10pm", "deadline tomorrow 10pm"),
        ("Please tell Nora that she must post", "Send this to Nora alone:\n| she must post"),
        ("tell everyone: hello", "Send this to everyone:\n| hello"),
    ],
)
def test_what_is_asked_for_in_a_sentence_is_proposed(winter, text, command):
    (question,) = winter.mail(HOST, text)
    assert f"\n- {command}\n" in question.text


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("Hi,\nmodkill Rudi\nend\nThanks!", True),
        ("What a week that was.\nend", False),
        ("tell Rudi: Well played.\nas Nora: pass\n\nend", False),
        ("end\nannounce: Goodbye.", False),
    ],
)
def test_end_is_proposed_unless_its_mail_holds_only_commands(winter, text, ends):
    answer = winter.mail(HOST, text).to(HOST)[-1]
    assert winter.status["over"] == ends
    winter.reply(HOST, answer, "yes")
    assert winter.status["over"]


@pytest.mark.mail
def test_a_subject_does_not_end_the_game_over_its_body(winter):
    winter.mail(HOST, "When should I do that, do you think?", subject="End")
    assert not winter.status["over"]


def test_a_yes_does_not_reach_into_the_next_phase(winter):
    (question,) = winter.mail(HOST, "Could you extend by 2 hours?")
    winter.finish_phase()
    deadline = winter.deadline
    assert "closed before you answered" in winter.reply(HOST, question, "yes").text
    assert winter.deadline == deadline


def test_a_tell_runs_to_the_next_one_and_its_answer_shows_it(winter):
    sent = winter.mail(
        HOST, "tell Rudi: Well done.\nEnd.\n\nDrop me a line.\ntell Nroa: windmill\ntell Zed: lighthouse"
    )
    text = "| Well done.\n| End.\n|\n| Drop me a line.\n"
    assert (text in sent.to("Rudi").text, text in sent.to(HOST).text, winter.status["over"]) == (True, True, False)
    assert [{mail.to[:4] for mail in sent if word in mail.text} for word in ("windmill", "lighthouse")] == [
        {"nora", "host"},
        {"host"},
    ]


@pytest.mark.parametrize(("answer", "obeyed"), [("text", False), ("yes", False), ("It's a command", True)])
@pytest.mark.parametrize("opening", ["tell Rudi:", "announce:"])
def test_a_command_within_a_text_stops_everything_until_the_host_says_which(winter, opening, answer, obeyed):
    deadline = winter.deadline
    (question,) = winter.mail(HOST, f"extend 1h\n{opening} Careful.\nmodkill Nora\nGood luck.")
    assert winter.deadline == deadline
    told = winter.reply(HOST, question, answer).to("Rudi").text
    assert (winter.deadline, "Good luck" in told) == (deadline + HOUR, True)
    assert ("Nora" in winter.status["in_play"], "| modkill Nora" in told) == (not obeyed, not obeyed)


def test_a_later_command_drops_what_the_host_was_asked(winter):
    (question,) = winter.mail(HOST, "Could you extend by 12 hours?")
    winter.mail(HOST, "extend 12h")
    deadline = winter.deadline
    winter.reply(HOST, question, "yes")
    assert winter.deadline == deadline


@pytest.mark.parametrize(
    "text",
    [
        "announce: Good morning.\n\ntell Rudi: lighthouse",
        "announce: Good morning.\n\nP.S. to Rudi only: lighthouse",
        "tell Uma: You are fine.\n\nAlso, tell Rudi: lighthouse",
    ],
)
def test_words_for_one_player_do_not_go_on_with_another_text(winter, text):
    (question,) = winter.mail(HOST, text)
    assert {m.to[:4] for m in winter.reply(HOST, question, "command") if "lighthouse" in m.text} == {"rudi", "host"}


def test_what_was_not_understood_is_named(winter):
    assert "to nobody:\n| frobnicate Nora" in winter.answer(HOST, "Hi,\nextend 2h\n\nfrobnicate Nora\n\nThanks")


@pytest.mark.mail
def test_the_command_line_asks_nothing(winter, monkeypatch):
    monkeypatch.setattr("time.time", lambda: winter.now)
    monkeypatch.chdir(winter.folder)
    assert cli("announce", "Behave, or I write\nmodkill Nora").exit_code == 0
    assert cli("host", "can you modkill Nora?").exit_code == 1
    assert cli("tell", "Rudi: Careful.\nmodkill Nora\nGood luck.").exit_code == 1
    assert ("| modkill Nora" in winter.run().to("Uma").text, "Nora" in winter.status["in_play"]) == (True, True)


@pytest.mark.mail
def test_a_written_game_takes_the_hosts_yes(tmp_path):
    game = {"setup": "un-mafia-1", "roles": UN1, "backups": {"Bruno": "b@example.org"}}
    played = referee(tmp_path, **game, orders={"N1": ["host: Can you modkill Rudi?", "host: yes"]})
    assert played["phases"][0]["dead"] == ["Rudi"]


@pytest.mark.mail
@pytest.mark.parametrize("how", ["subject", "key"])
def test_a_mail_about_a_finished_game_stays_with_it(winter, how):
    opening = winter.since().to(HOST)[0]
    winter.mail(HOST, "end")
    winter.start(name="Spring")
    headers = {"In-Reply-To": opening.message["Message-ID"]} if how == "key" else None
    sent = winter.mail(HOST, "end", subject="[ext] [Winter]" if how == "subject" else "hello", headers=headers)
    assert ([mail.to for mail in sent], "is over" in sent.text) == ([HOST], True)
    assert "is over" in winter.answer("Rudi", "spy Nora", subject="Winter order")
    assert "Recorded" in winter.answer("Rudi", "spy Nora")


@pytest.mark.mail
def test_a_mail_that_names_anothers_game_is_asked_about(winter):
    winter.start(name="Spring", host="other@example.org")
    (question,) = winter.mail(HOST, "end", subject="[Spring]")
    assert ("no part" in question.text, winter.game.state.over) == (True, False)
    winter.reply(HOST, question, "Winter")
    assert winter.game.state.over


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("tel Nora: windmill", {"Nora"}),
        ("Tlel Nora windmill", {"Nora"}),
        ("PM Nora: windmill", {"Nora"}),
        ("Nora: windmill", {"Nora"}),
        ("Tell Nora and Alf - windmill", {"Nora", "Alf"}),
        ("tell the baddies windmill", {"Chloe", "Nora", "Alf"}),
        ("Yes, you may.\ntel Nora, Alf and Uma: windmill", {"Nora", "Alf", "Uma"}),
    ],
)
def test_a_text_for_others_never_slips_into_the_answer_to_a_question(winter, text, meant):
    (asked,) = winter.mail("Rudi", "ask: May I?").to(HOST)
    (question,) = winter.reply(HOST, asked, text)
    assert readers(winter.reply(HOST, question, "command"), "windmill") == {*meant, "Host"}


@pytest.mark.parametrize("text", ["Rudi: yes.", "Nora is away till Monday.", "I will let you know."])
def test_a_plain_answer_to_a_question_goes_at_once(winter, text):
    (asked,) = winter.mail("Rudi", "ask: May I?").to(HOST)
    assert text in winter.reply(HOST, asked, text).to("Rudi").text


def test_a_mistyped_tell_is_not_part_of_the_one_above(winter):
    assert readers(winter.mail(HOST, "tell Rudi: Well done.\ntel Nora: windmill"), "windmill") == {"Host"}


def test_an_unknown_side_is_answered_with_the_games_own(winter):
    assert 'I know no "Town" in this game. Did you mean' in (answer := winter.answer(HOST, "end with Town"))
    assert ("UN Alliance" in answer, winter.status["over"]) == (True, False)
