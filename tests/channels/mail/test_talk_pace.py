"""With no thread, the sending limit is spent on talk."""

import re

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.support.club import HOUR, UN1


def test_with_no_limit_talk_goes_at_once_numbered_and_signed(winter):
    for number, name in enumerate(("Rudi", "Nora", "Rudi"), 1):
        (mail,) = winter.mail(name, f"say: Remark {number}.").to("Jade")
        assert f"#{number} *{name}* · Mon 12:00\n| Remark {number}." in mail.text
    assert LexborHTMLParser(mail.message.get_body(("html",)).get_content()).css_first("b").text() == "Rudi"


def test_the_hosts_own_pace_stands(club):
    club.start(hosting={"talk_every": "1h"})
    club.mail("Rudi", "say: One.")
    assert not club.mail("Nora", "say: Two.").to("Jade")
    assert "Two." in club.wait(HOUR).to("Jade").text


@pytest.mark.servers
def test_under_a_limit_a_question_and_its_answer_take_minutes_at_a_quiet_table(winter):
    winter.configure(daily_limit=500)
    assert "Who?" in winter.mail("Rudi", "say: Who?").to("Nora").text
    assert "Me." in (winter.mail("Nora", "say: Me.") + winter.wait(600)).to("Rudi").text


@pytest.mark.long
@pytest.mark.servers
def test_a_lively_table_keeps_within_the_limit_and_is_heard_within_five_minutes_in_the_last_hour(winter):
    winter.configure(daily_limit=500)
    winter.finish_phase()
    deadline, talkers, said, heard = winter.deadline, list(UN1)[:-1], {}, {}
    moments = [
        *range(int(winter.now) + 60, int(deadline) - HOUR, 1500),
        *range(int(deadline) - HOUR, int(deadline), 30),
    ]
    for moment in moments:
        winter.now = moment
        for _ in range(4 if moment < deadline - HOUR else moment % 120 == deadline % 120):
            winter.deliver(talkers[len(said) % 10], f"say: remark {len(said)}.")
            said[len(said)] = moment
        heard |= dict.fromkeys(map(int, re.findall(r"remark (\d+)", winter.run().to("Swati").text)), moment)
    waits = [heard.get(number, deadline) - at for number, at in said.items() if at >= deadline - HOUR]
    assert (len(said) > 200, len(waits), max(waits) <= 300, len(winter.server.sent) < 500) == (True, 30, True, True)
    for number in list(said)[:-3]:  # by a receipt, or else by the batch
        assert f"remark {number}." in winter.since().to(talkers[number % 10]).text


def test_the_pages_hold_the_public_talk_as_text_and_no_other(winter):
    winter.configure({"pages": "site"})
    winter.orders(Rudi="say: <b>Hear</b> me", Chloe="team: our plan", Uma="ask: my question")
    (page,) = (winter.folder / "site").rglob("index.html")
    assert re.fullmatch(r"#1 Rudi .*<b>Hear</b> me", LexborHTMLParser(page.read_text()).css_first("#p1").text())
    assert not re.search("our plan|my question", page.read_text())
