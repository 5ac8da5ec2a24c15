"""Where the words fit several orders, up to three are offered. What was not used is quoted."""

import html
import re
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.support.club import HOST, HOUR

TORN = "spy Nora or Alf"


def buttons(mail):
    links = re.findall(r'href="(mailto:[^"]+)"', mail.message.get_body(("html",)).get_content())
    return [dict(parse_qsl(urlsplit(html.unescape(link)).query)) for link in links]


@pytest.mark.parametrize(
    ("answer", "orders"),
    [
        *((words, ["spy Nora"]) for words in ("yes", "1", "The first.")),
        *((words, ["spy Alf"]) for words in ("2", "2.", "#2", "Hi,\n\nthe second one please\n\nRudi", "option 2")),
        *((words, None) for words in ("3", "no", "2?", "2 or 1", "2\n\nno wait", "not 2")),
    ],
)
def test_a_number_takes_that_choice(winter, answer, orders):
    (question,) = winter.mail("Rudi", TORN)
    assert "1. spy Nora\n2. spy Alf\n" in question.text
    winter.reply("Rudi", question, answer)
    assert winter.status["orders"].get("Rudi") == orders


def test_a_question_is_answered_once(winter):
    (question,) = winter.mail("Rudi", TORN)
    for answer in ("2", "1"):
        winter.reply("Rudi", question, answer)
    assert winter.status["orders"] == {"Rudi": ["spy Alf"]}


def test_a_number_that_answers_nothing_records_nothing(winter):
    assert "Recorded" not in winter.answer("Rudi", "2")


def test_the_reminder_repeats_the_choices(winter):
    winter.mail("Rudi", TORN)
    (reminder,) = winter.wait(winter.deadline - HOUR - winter.now).to("Rudi")
    assert re.search(r'For spy Alf instead,\s+reply\s+"2"', reminder.text)
    winter.reply("Rudi", reminder, "2")
    assert winter.status["orders"] == {"Rudi": ["spy Alf"]}


@pytest.mark.mail
def test_each_choice_has_a_button_that_is_good_for_it_alone(winter):
    winter.configure(trust="verified")
    first, second = buttons(winter.reply("Rudi", winter.since().to("Rudi")[-1], TORN)[0])[:2]
    assert (first["body"], second["body"]) == ("yes", "2")
    assert "anyone can type that" in winter.answer("Rudi", "yes", subject=second["subject"])
    winter.mail("Rudi", second["body"], subject=second["subject"])
    assert winter.status["orders"] == {"Rudi": ["spy Alf"]}


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        ("spy Nora\n\nAlf was rude to me yesterday.", "Alf was rude to me yesterday."),
        ("Last night I spied on Alf.", "Last night I spied on Alf."),
        ("ping Alf", "ping Alf"),
        ("My spy can wait.", "My spy can wait."),
    ],
)
def test_a_line_with_a_name_or_a_verb_that_came_to_nothing_is_quoted(winter, text, quoted):
    answer = winter.answer("Rudi", text)
    assert (f"| {quoted}" in answer, "Did you mean" in answer) == (True, False)


@pytest.mark.parametrize("text", ["Lovely weather here.", "Thanks for hosting, this is great fun!", "How are you?"])
def test_small_talk_gets_no_question_and_troubles_nobody(winter, text):
    sent = winter.mail("Rudi", text) + winter.wait(HOUR)
    assert ("? ==" in sent.text, text in sent.to(HOST).text) == (False, False)


def test_a_question_goes_to_the_host_at_once(winter):
    sent = winter.mail("Rudi", "Does a block stop my satellites?")
    assert "stop my satellites" in sent.to(HOST).text
    assert "? ==" not in sent.to("Rudi").text
