"""Where plain replies go, and what must never be published by a slip."""

import pytest

from tests.hosting.test_talk import heard_by
from tests.support.club import HOST, HOUR, UN1

BADDIES, EVERYONE = {"chloe", "nora", "alf"}, {*map(str.lower, UN1), "bruno", "mirela", "host"}


def readers(club, sent, words):
    return heard_by(sent + club.wait(3 * HOUR), words)


@pytest.mark.parametrize(
    "text",
    [
        "lighthouse",
        'I have a plan. Say: "I am the lighthouse." Then we win.',
        'Tomorrow, do this.\nSay: "I am the lighthouse"',
        'Say: "I am the lighthouse"',
        "Hi Nora,\n\nSay: I am the lighthouse",
        "Say: I am the lighthouse\n\nThey will believe you.",
        "Help, which way to the lighthouse?",
        "[color=red]lighthouse[/color]",
        "Team, should we invade Uma at the lighthouse?",
    ],
)
def test_a_plain_reply_to_team_talk_goes_to_the_team(winter, text):
    (talk,) = winter.mail("Nora", "team: who shall we hit?").to("Alf")
    assert "your team will read it" in talk.text
    assert readers(winter, winter.reply("Alf", talk, text), "lighthouse") == BADDIES
    assert winter.status["orders"] == {}


def test_an_order_in_reply_to_team_talk_is_recorded_and_its_prose_offered(winter):
    (talk,) = winter.mail("Nora", "team: who shall we hit?").to("Alf")
    sent = winter.reply("Alf", talk, "Agreed, to the lighthouse.\n\ninvade Uma")
    assert (readers(winter, sent, "lighthouse"), winter.status["orders"]) == ({"alf"}, {"Alf": ["invade Uma"]})
    assert readers(winter, winter.reply("Alf", sent.to("Alf")[0], "yes"), "lighthouse") == BADDIES
    assert readers(winter, winter.reply("Alf", talk, "say: windmill"), "windmill") == EVERYONE


def test_a_question_and_its_answers_need_no_label(winter):
    (question,) = winter.mail("Enzo", "ask: do I inherit after a lynch?").to(HOST)
    assert "Enzo will read it" in question.text
    for text in ("As far as I know: yes, lighthouse.", "End of story, lighthouse.", "No.\nEnd.\nlighthouse"):
        sent = winter.reply(HOST, question, text)
        assert readers(winter, sent, "lighthouse") == {"enzo", "host"}
    assert "the host will read it" in sent.to("Enzo").text
    assert "| yes" in winter.reply("Enzo", sent.to("Enzo")[0], "yes").to(HOST).text
    assert not winter.reply(HOST, question, "status").to("Enzo")


def test_a_say_that_is_reported_to_the_host_is_not_published(winter):
    (word,) = winter.mail(HOST, "tell Rudi: What did you write?").to("Rudi")
    sent = winter.reply("Rudi", word, "Only this, honestly.\n\nSay: I am the lighthouse")
    assert readers(winter, sent, "lighthouse") == {"rudi", "host"}


@pytest.mark.parametrize("text", ["End.", "Please tell Nora that her invade failed", "Could you modkill Rudi?"])
def test_an_answer_that_may_be_a_command_is_asked_about(winter, text):
    (question,) = winter.mail("Enzo", "ask: At the start, or the end?").to(HOST)
    (which,) = winter.reply(HOST, question, text)
    assert (text in winter.reply(HOST, which, "text").to("Enzo").text, len(winter.status["in_play"])) == (True, 11)
    assert "cheating" not in winter.reply(HOST, question, "modkill Rudi, he's been cheating").to("Enzo").text
    assert "Rudi" not in winter.status["in_play"]


def test_an_indented_line_of_a_private_mail_is_asked_about(winter):
    markup = '<div>say: Look</div><blockquote style="margin:0 0 0 40px;border:none">{}</blockquote><div>so</div>'
    sent = [
        winter.mail("Rudi", markup.format(q), headers={"Content-Type": "text/html"}) for q in ("You are Russia", "Figs")
    ]
    assert (readers(winter, sent[0], "are Russia"), "uma" in heard_by(sent[1], "Figs")) == ({"rudi"}, True)


def test_talk_below_a_yes_keeps_its_quote(winter):
    sent = winter.reply("Rudi", winter.mail("Rudi", "Nora")[0], "yes\nsay: Look\n> pineapples are nice\nlol")
    assert ("> pineapples" in sent.to("Uma").text, winter.status["orders"]) == (True, {"Rudi": ["spy Nora"]})


def test_words_for_the_host_beside_an_order_reach_the_host(winter):
    assert "Friday" in winter.mail("Rudi", "spy Nora. I am away until Friday, please let the host know.").to(HOST).text
    assert not winter.mail("Rudi", "spy Nora. She has been quiet.").to(HOST)


@pytest.mark.parametrize("writer", ["Rudi", HOST])
def test_a_plain_reply_to_public_talk_is_published_only_by_a_yes(winter, writer):
    (talk,) = winter.mail("Uma", "say: hello").to(writer)
    (offer,) = winter.reply(writer, talk, "I agree with Nora about the lighthouse")
    assert readers(winter, winter.wait(1), "lighthouse") == set()
    assert readers(winter, winter.reply(writer, offer, "yes"), "lighthouse") == EVERYONE


def test_a_reply_with_a_secret_order_is_not_offered_for_publishing(winter):
    (talk,) = winter.mail("Uma", "say: hello").to("Rudi")
    (receipt,) = winter.reply("Rudi", talk, "Hello yourself, lighthouse.\nspy Nora")
    assert readers(winter, winter.reply("Rudi", receipt, "yes"), "lighthouse") == set()


@pytest.mark.parametrize(
    "text",
    [
        "Does a block stop the lighthouse?",
        "does a block stop the lighthouse",
        "If I spy Nora, does the lighthouse see me?",
        "spy Nora\n\nWhen is the lighthouse lit?",
    ],
)
def test_a_question_goes_to_the_host(winter, text):
    sent = winter.mail("Rudi", text)
    assert (heard_by(sent, "lighthouse"), "==" + " D" in sent.to("Rudi").text) == ({"rudi", "host"}, False)


@pytest.mark.parametrize(
    "text", ["Lovely lighthouse in the intro.", "How are you? I saw a lighthouse.", "lighthouse lol"]
)
def test_small_talk_draws_no_question_and_goes_nowhere(winter, text):
    (answer,) = winter.mail("Rudi", text)
    assert (answer.to, '"yes"' in answer.text) == ("rudi@example.org", False)


def test_a_name_in_a_reply_to_the_team_draws_no_question(winter):
    (talk,) = winter.mail("Chloe", "team: who is dangerous?").to("Nora")
    sent = winter.reply("Nora", talk, "Honestly Rudi worries me, with his lighthouse")
    assert ("lighthouse" in sent.to("Alf").text, "Did you mean" in sent.to("Nora").text) == (True, False)


@pytest.mark.parametrize(
    "text",
    [
        "say: I trust Uma.\n\nTo the host: I am the windmill",
        "say: I trust Uma. (Mod: I am the windmill)",
        "say: I trust Uma.\n\nP.S. privately, I am the windmill",
        "say: I trust Uma.\n\nwhisper Alf: windmill",
        "say: I trust Uma.\n\nQuestion for the host. Am I the windmill?",
        "say: I trust Uma.\n\nChloe, Alf (secret): windmill",
        "say: I trust Uma.\nask: am I the windmill?",
        "say: I trust Uma.\n\nFor Nora only: windmill",
        "say: I'm going to spy on Uma tonight, windmill",
        "team: I trust Uma.\n\n@host I am the windmill",
        "Well then. say: windmill",
        "say I am the windmill",
        "I have thought about this for a long while, and what I would not do is\nsay: windmill",
    ],
)
def test_talk_that_may_be_a_slip_waits_for_a_yes(winter, text):
    sent = winter.mail("Nora", text)
    assert readers(winter, sent, "windmill") == {"nora"}
    if "Did you mean" not in sent.text:
        assert "alf" in readers(winter, winter.reply("Nora", sent[0], "yes"), "windmill")


QUOTES = [
    "say: Uma wrote:\n> {}\nI doubt it.",
    "say: Look at this.\n\n> {}\n\nI doubt it.",
    "say: I doubt it. Look:\n> {}",
    "say: Look.\n[quote=Uma]{}[/quote]\nI doubt it.",
    "say: [quote]{}[/quote] I doubt it.",
    "say: Look.\nNora wrote:\n> {}\nI doubt it.\n\nOn Monday 21 December 2026, un@example.org wrote:\n> old words",
    "<p>say: Look.</p><blockquote type=cite>{}</blockquote><p>I doubt it.</p>",
]


@pytest.mark.parametrize("shape", QUOTES)
@pytest.mark.parametrize(("quote", "kept"), [("pineapples are lovely", True), ("You are Russia", False)])
def test_a_quote_inside_talk_is_kept_unless_it_is_from_a_private_mail(winter, shape, quote, kept):
    headers = {"Content-Type": "text/html"} if shape[0] == "<" else None
    sent = winter.mail("Rudi", shape.format(quote), headers=headers)
    heard = sent.to("Uma").text
    assert ("I doubt it" in heard, quote in heard, "old words" in heard) == (True, kept, False)
    assert ("private mail of mine" in sent.to("Rudi").text) != kept


def test_no_line_of_a_card_or_a_result_can_be_quoted(winter):
    winter.finish_phase(Nora="spy Uma")
    winter.mail(HOST, "tell Nora: The lighthouse is yours.")
    private = winter.since().to("Nora")
    card = next(mail.text for mail in private if "this is your card" in mail.text).partition("== How to play")[0]
    lines = [*card.split("\n"), *private[-2].text.partition("== Night 1")[0].split("\n"), "The lighthouse is yours."]
    for line in (line for line in lines if len(line.split()) > 2):
        assert "private mail" in winter.answer("Nora", f"say: Look.\n> {line}\nSo there."), line


def test_public_talk_can_be_quoted_from_the_mail_that_brought_it(winter):
    (talk,) = winter.mail("Uma", "say: I am as good as gold").to("Rudi")
    assert "> I am as good as gold" in winter.reply("Rudi", talk, "say: Hm.\n> | I am as good as gold\nNo.").text


def test_what_others_were_told_has_no_bearing_on_a_quote(winter):
    answers = [winter.answer("Rudi", f"say: Hm.\n> You are {nation}\nNo.") for nation in ("China", "Chile")]
    assert answers[0].replace("China", "Chile") == answers[1]


def test_where_an_earlier_release_kept_no_words_only_public_quotes_go_on(winter):
    winter.worker.db.execute("UPDATE outbox SET raw = x''")
    assert "Russia" not in winter.mail("Rudi", "say: Hm.\n> You are Russia\nNo.").to("Uma").text


@pytest.mark.parametrize(("writer", "label"), [("Rudi", "say"), (HOST, "announce")])
def test_a_quote_that_no_mark_shows_is_not_published(winter, writer, label):
    secret = winter.since().to(writer)[-1]
    (question,) = winter.reply(writer, secret, f"{label}: hello\n\n{secret.text[:1500]}")
    assert "yes" in question.text
    assert winter.wait(3 * HOUR) == []


def test_the_answer_says_what_was_cut(winter):
    answer = winter.answer("Rudi", "Here goes nothing.\nsay: I am\n~~not~~ sure.\n-- \nRudi")
    assert "I left out what you wrote above it, struck-out text and your signature." in answer
