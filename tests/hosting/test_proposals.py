"""A likely order is proposed, and one word or one tap records it."""

import html
import re
from urllib.parse import parse_qsl, urlsplit

import pytest

from mailbot.errors import BadFile
from mailbot.files.game import load_game
from mailbot.store import questions
from tests.support.club import HOST, HOUR, UN1, address, game_table, write_toml

HEDGED = "hmm, my target tonight is Nora I think"


def first_button(mail):
    link = re.search(r'href="(mailto:[^"]+)"', mail.message.get_body(("html",)).get_content())[1]
    return dict(parse_qsl(urlsplit(html.unescape(link)).query))


@pytest.mark.parametrize("answer", ["yes", "Yes please!", "Yep, Nora. Thanks!", "Hi,\n\nthat's right\n\nRudi"])
def test_yes_records_it(winter, answer):
    (question,) = winter.mail("Rudi", HEDGED)
    assert ("- spy Nora\n" in question.text, winter.status["orders"]) == (True, {})
    (receipt,) = winter.reply("Rudi", question, answer)
    assert ("Did you mean" in receipt.text, winter.status["orders"]) == (False, {"Rudi": ["spy Nora"]})


@pytest.mark.parametrize(
    "answer",
    [
        "no",
        "yes?",
        "ok thanks",
        "yes, Alf",
        "yes\n\nno wait",
        "yes if she is alive",
        "Yes. Alf, not Nora.",
        "Yes! Oh hang on.",
        "Yes. Tomorrow.",
    ],
)
def test_nothing_else_does(winter, answer):
    winter.reply("Rudi", winter.mail("Rudi", HEDGED)[0], answer)
    assert winter.status["orders"] == {}


@pytest.mark.mail
@pytest.mark.parametrize("body", ["yes", ""])
def test_one_tap_records_it_and_proves_nothing_else(winter, body):
    winter.configure(trust="verified")
    button = first_button(winter.reply("Rudi", winter.since().to("Rudi")[-1], HEDGED)[0])
    assert button["body"] == "yes"
    for sender, text in (("Rudi", "spy Alf"), ("Rudi", "yes\nquit"), ("Nora", "yes")):
        assert "anyone can type that" in winter.answer(sender, text, subject=button["subject"])
    winter.mail("Rudi", body, subject=button["subject"])
    assert winter.status["orders"] == {"Rudi": ["spy Nora"]}


def test_yes_and_final(winter):
    receipt = winter.reply("Rudi", winter.mail("Rudi", HEDGED)[0], "yes, and final").text
    assert ("Your order: spy Nora" in receipt, "done for tonight" in receipt) == (True, True)


def test_never_mind_is_a_no(winter):
    winter.reply("Rudi", winter.mail("Rudi", "can you replace me?")[0], "Never mind, I'll stay.")
    assert questions.waiting(winter.worker.db, 1, "order") == []


def test_what_the_host_enters_can_be_late_too(winter):
    opening = winter.since().to(HOST)[0]
    winter.finish_phase()
    assert "had closed" in winter.reply(HOST, opening, "as Rudi: spy Nora").text
    assert winter.status["early"] == {}


def test_yes_answers_only_its_own_mail(winter):
    card, (first,), _ = winter.since().to("Rudi")[-1], winter.mail("Rudi", HEDGED), winter.mail("Rudi", "Alf please")
    for other in (card, winter.mail("Rudi", "help")[0]):
        assert "no open question" in winter.reply("Rudi", other, "yes").text
    assert "no open question" in winter.reply("Nora", first, "yes").text
    winter.reply("Rudi", first, "yes")
    assert winter.status["orders"] == {"Rudi": ["spy Nora"]}


def test_an_answer_that_is_neither_keeps_the_question(winter):
    (again,) = winter.reply("Rudi", winter.mail("Rudi", HEDGED)[0], "Obviously")
    assert "- spy Nora" in again.text
    winter.reply("Rudi", again, "yes")
    assert winter.status["orders"] == {"Rudi": ["spy Nora"]}


@pytest.mark.parametrize("since", ["an order", "the phase's end", "an undo"])
def test_what_drops_it(winter, since):
    (question,) = winter.mail("Rudi", HEDGED)
    if since == "an order":
        winter.mail("Rudi", "pass")
    else:
        winter.mail(HOST, "resolve N1")
        winter.mail(HOST, "undo N1" if since == "an undo" else "status")
    assert "no longer open" in winter.reply("Rudi", question, "yes").text
    assert (winter.status["orders"], winter.status["early"]) == ({}, {})


def test_it_counts_from_the_first_mail(winter):
    (question,) = winter.mail("Chloe", "We've decided to invade Uma")
    winter.mail("Nora", "invade Rudi")
    assert "arrived later" in winter.reply("Chloe", question, "yes").to("Chloe").text
    assert winter.status["orders"] == {"Nora": ["invade Rudi"]}


def test_the_night_does_not_end_under_an_open_question(winter):
    winter.orders(**{name: "final" for name in UN1 if name != "Rudi"})
    (question,) = winter.mail("Rudi", "I think I'll spy Nora\nfinal")
    assert winter.status["phase"] == "N1"
    assert "North Korea" in winter.reply("Rudi", question, "yes").to("Rudi").text


def test_small_talk_casts_no_doubt_on_final(winter):
    assert "done for tonight" in winter.answer("Rudi", "spy Nora\nfinal\n\nMy flight is at six. I leave tonight.")


@pytest.mark.mail
def test_the_reminder_repeats_it_and_the_digest_lists_it(winter):
    winter.orders(Rudi="spy Alf")
    winter.orders(Rudi="sorry, change that to Nora")
    sent = winter.wait(winter.deadline - winter.now - 2 * HOUR)
    assert 'I asked Rudi whether they meant "spy Nora"' in sent.to(HOST).text
    assert {mail.to for mail in sent if "spy Nora" in mail.text} == {HOST, address("Rudi")}
    assert first_button(sent.to("Rudi")[0])["body"] == "yes"
    winter.reply("Rudi", sent.to("Rudi")[0], "yes")
    assert winter.status["orders"] == {"Rudi": ["spy Nora"]}
    assert "I asked" not in winter.answer(HOST, "digest")


def test_a_seat_is_given_up_only_by_its_own_yes(winter):
    (question,) = winter.mail("Rudi", "Maybe I'll spy Nora. Can you replace me?")
    assert ("give up your seat" in question.text, "spy Nora" in question.text) == (True, False)
    (second,) = winter.reply("Rudi", question, "no")
    winter.reply("Rudi", second, "yes")
    assert winter.status["orders"] == {"Rudi": ["spy Nora"]}
    winter.reply("Rudi", winter.mail("Rudi", "can you replace me?")[0], "yes")
    assert "Rudi" not in winter.status["in_play"]


@pytest.mark.mail
@pytest.mark.parametrize(
    ("subject", "body", "standing", "proposed"),
    [
        ("spy Nora", "Hi,\n\nthanks!\nRudi", ["spy Nora"], ""),
        ("spy Nora", "Is this how I would write it?", None, "spy Nora"),
        ("Quit", "Just wondering what happens to my seat if I have to.", None, "quit"),
        ("spy Nora", "spy Alf", ["spy Alf"], ""),
    ],
)
def test_a_subject_is_sure_only_above_a_greeting(winter, subject, body, standing, proposed):
    answer = winter.answer("Rudi", body, subject=subject)
    assert (winter.status["orders"].get("Rudi"), "Rudi" in winter.status["in_play"]) == (standing, True)
    assert f"Did you mean this? ==\n- {proposed}" in answer if proposed else "Did you mean" not in answer


@pytest.mark.parametrize(("text", "proposed"), [("spy Nora", "spy Nora, for Night 2"), ("pass", "pass")])
def test_a_reply_that_just_missed_the_night_is_late(winter, text, proposed):
    card = winter.since().to("Rudi")[-1]
    winter.finish_phase()
    before = winter.game.book
    (question,) = winter.reply("Rudi", card, text)
    assert ("after Night 1 had closed" in question.text, f"- {proposed}\n" in question.text) == (True, True)
    assert winter.game.book == before
    winter.reply("Rudi", question, "yes")
    assert winter.game.book != before


def test_what_is_not_late(winter):
    card = winter.since().to("Rudi")[-1]
    dawn = winter.finish_phase()
    winter.reply("Rudi", card, "vote Alf")
    winter.reply("Nora", dawn.to("Nora")[0], "spy Alf")
    winter.now += HOUR
    winter.reply("Rudi", card, "spy Uma")
    assert winter.status["orders"] == {"Rudi": ["vote Alf"]}
    assert winter.status["early"] == {"Nora": ["spy Alf"], "Rudi": ["spy Uma"]}
    winter.finish_phase(Carl="unvote")
    winter.reply("Carl", dawn.to("Carl")[0], "kill Alf")  # the day would have kept it for this very night
    assert winter.status["orders"] == {"Nora": ["spy Alf"], "Rudi": ["spy Uma"], "Carl": ["kill Alf"]}
    (late,) = winter.reply("Uma", dawn.to("Uma")[0], "vote Alf")
    assert ("after Day 1 had closed" in late.text, "Did you mean" in late.text) == (True, False)


def test_again_repeats_what_is_still_legal(winter):
    assert "none to repeat" in winter.answer("Rudi", "again")
    assert "repeat" not in winter.answer("Rudi", "Again, thanks for hosting")
    winter.finish_phase(Nora="spy Uma; invade Carl", Audrey="imprison Alf", Rudi="spy Enzo")
    assert "Recorded for Night 2: spy Enzo" in winter.answer("Rudi", "same as last night")
    winter.finish_phase()
    assert "Carl is dead" in winter.answer("Nora", "again")
    assert "your target last time" in winter.answer("Audrey", "Again, please")
    assert winter.status["orders"] == {"Nora": ["spy Uma"], "Rudi": ["spy Enzo"]}


def test_again_shows_an_assassins_backup_nothing(winter):
    winter.finish_phase(Jade="assassinate Rudi", Rudi="spy Enzo")
    for text in ("again", "same target as before?"):
        assert "Enzo" not in winter.answer("Bruno", text)


def test_count(winter):
    assert "no vote just now" in winter.answer("Rudi", "count")
    winter.finish_phase()
    assert "Nobody has a vote" in winter.answer("Rudi", "vote count?")
    winter.mail("Chloe", "vote Uma\nweight 2")
    assert "1 vote for Uma: Chloe" in winter.answer("Rudi", "Can I get a count?")


@pytest.mark.parametrize(
    "text", ["confirm", "/confirm", "Thanks!", "got my role", "Got my role, thanks! Love the flag."]
)
def test_a_thank_you_is_no_trouble_and_counts_as_being_there(winter, text):
    assert "noted that you are here" in winter.answer("Rudi", text)
    assert "Rudi sent" not in winter.answer(HOST, "digest")
    assert winter.game.person("Rudi").heard == 0


@pytest.mark.mail
def test_aliases_serve_players_and_the_host(club):
    club.start(aliases={"rudi": ["Red Baron", "RB"], "Nora": "nor_a2"})
    club.orders(Nora="spy the red baron", Rudi="spy Nor_A2")
    assert club.status["orders"] == {"Nora": ["spy Rudi"], "Rudi": ["spy Nora"]}
    assert "could be taken for" in club.answer(HOST, "backup RB rb@example.org")
    club.mail(HOST, "modkill RB")
    assert "Rudi" not in club.status["in_play"]


@pytest.mark.parametrize(
    ("aliases", "fault"),
    [
        ({"Rudy": ["RB"]}, 'no such player. Did you mean "Rudi"'),
        ({"Rudi": ["nora"]}, "also stands for Nora"),
        ({"Rudi": ["RB"], "Nora": ["rb"]}, "also stands for Rudi"),
        ({"Rudi": ["Japan"]}, 'taken for "Japan"'),
        ({"Rudi": ["RB"], "rudi": ["Red"]}, "twice"),
    ],
)
def test_an_alias_that_could_mislead_is_refused(tmp_path, aliases, fault):
    with pytest.raises(BadFile, match=fault):
        load_game(write_toml(tmp_path / "game.toml", game_table(aliases=aliases)))
