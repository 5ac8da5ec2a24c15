"""Nothing that one person sends delays another's result, and no mail is too large."""

import pytest

from tests.support.club import DAY, HOST, HOUR, UN1, Club, Mails
from tests.support.servers import smtp_server

PLAIN = {"rules": {"max_extensions": 0, "replace_inactive": False}}
FLOODS = {
    "orders": lambda n: ("Rudi", f"spy {'Alf' if n % 2 else 'Nora'}"),
    "questions": lambda n: ("Rudi", f"spy {'Alf' if n % 2 else 'Nora'}\nask: question {n}"),
    "team orders": lambda n: ("Nora", f"invade {'Uma' if n % 2 else 'Jade'}"),
    "long talk": lambda n: ("Rudi", f"say: {n} " + "ж" * 3900),
    "quitting": lambda n: ("Rudi", "quit" if n % 2 else "spy Alf"),
    "announcements": lambda n: (HOST, f"announce: news {n}"),
}


@pytest.fixture
def limited(tmp_path):
    with Club(tmp_path, smtp_server(), daily_limit=120) as club:
        yield club


@pytest.mark.long
@pytest.mark.servers
@pytest.mark.parametrize("flood", FLOODS)
@pytest.mark.sampled(2)
def test_a_flood_delays_no_result(limited, flood):
    limited.start(clock={"night": "12h", "day": "12h", "ends_at": "any"}, backups={"Bruno": "b@example.org"}, **PLAIN)
    for number in range(70):
        limited.deliver(*FLOODS[flood](number))
    limited.run()
    assert limited.mail("Sonia", "watch Nora").to("Sonia")[-1].subject == "Re: my move"
    for ended in ("Night 1", "Day 1", "Night 2"):
        limited.wait(HOUR)
        assert limited.worker.next_wait() > 1, "mail that waits for room must not keep the worker busy"
        sent = limited.deadline_passes()
        assert {name for name in UN1 if f"[Winter] {ended} is over" in [m.subject for m in sent.to(name)]} == set(UN1)


@pytest.mark.servers
def test_of_a_floods_receipts_the_latest_are_kept(limited):
    limited.start(clock={"night": "200h"})
    for number in range(100):
        limited.deliver(*FLOODS["orders"](number))
    limited.deliver("Rudi", "spy Uma")
    limited.run()
    late = limited.wait(DAY + 1).to("Rudi")
    assert (len(late), "spy Uma" in late[-1].text, limited.ailments) == (20, True, [])


@pytest.mark.servers
def test_under_a_limit_by_the_minute_people_take_turns(limited):
    limited.start()
    limited.configure(daily_limit=0, per_minute=5)
    limited.now += 60
    for number in range(30):
        limited.deliver(*FLOODS["orders"](number))
    assert limited.mail("Sonia", "watch Nora").to("Sonia")


def test_questions_are_batched_by_asker(winter):
    assert "| first" in winter.mail("Rudi", "ask: first").to(HOST).text
    for number in range(30):
        winter.deliver("Rudi", f"ask: lighthouse {number}")
    assert [mail.subject for mail in winter.mail("Nora", "ask: windmill").to(HOST)] == ["[Winter] Nora asks"]
    winter.mail("Nora", "ask: another windmill")
    rudis, noras = winter.wait(HOUR).to(HOST)
    assert (rudis.text.count("lighthouse"), "windmill" in rudis.text, "lighthouse" in noras.text) == (30, False, False)
    assert [mail.to for mail in winter.reply(HOST, rudis, "It does.") if mail.to != HOST] == ["rudi@example.org"]


def test_a_waiting_question_goes_to_the_host_alone_when_the_phase_ends(winter):
    winter.mail("Nora", "ask: first")
    winter.mail("Nora", "ask: lighthouse")
    sent = winter.mail(HOST, "replace Nora with Bruno\nresolve N1")
    assert [(mail.to, mail.subject) for mail in sent if "lighthouse" in mail.text] == [(HOST, "[Winter] Nora asks")]


@pytest.mark.parametrize("filler", ["word ", "😀", "<" * 19 + "\n", "= "], ids=["words", "emoji", "markup", "signs"])
@pytest.mark.parametrize("room", ["say", "team", "ask"])
@pytest.mark.sampled(5)
def test_a_long_batch_is_split(winter, room, filler):
    def talk(numbers):
        for number in numbers:
            winter.deliver("Nora", f"{room}: remark{number}x " + filler * (3900 // len(filler)))

    talk(range(30))
    winter.run()
    winter.wait(3 * HOUR)
    talk(range(30, 60))
    winter.mail(HOST, "resolve N1\naddress Alf alf@home.example")
    assert max(len(mail.raw) for mail in winter.since()) < 100_000
    heard = Mails(mail for mail in winter.since().to(HOST if room == "ask" else "Chloe") if "remark" in mail.text)
    assert [word for word in heard.text.split() if word.startswith("remark")] == [f"remark{n}x" for n in range(60)]
    assert all("will read it" in mail.text for mail in heard)


def test_any_other_text_that_is_too_long_goes_in_parts(winter):
    text = "\n".join(f"line{n}x " + "😀" * 150 for n in range(120))
    parts = winter.mail(HOST, f"announce: {text}").to("Rudi")
    assert max(len(mail.raw) for mail in winter.since()) < 100_000
    assert [mail.text.split("\n")[0] for mail in parts] == [f"This is part {n} of 5." for n in range(1, 6)]
    assert [word for word in parts.text.split() if word.startswith("line")] == [f"line{n}x" for n in range(120)]


def test_long_headers_do_not_push_a_mail_over(winter):
    references = " ".join(f"<{n}{'x' * 850}@example.org>" for n in range(12))
    (receipt,) = winter.mail("Rudi", "spy Alf", subject="😀" * 400, headers={"References": references})
    assert len(receipt.raw.partition(b"\r\n\r\n")[0]) < 6000


def test_the_closing_mail_leaves_out_orders_that_are_too_many(club, monkeypatch):
    monkeypatch.setattr("mailbot.render.notices._MOST_ORDERS", 300)
    club.start(**PLAIN)
    club.finish_phase(Sonia="message USA: " + "lighthouse " * 30)
    (closing,) = [mail for mail in club.mail(HOST, "end").to("Rudi") if "whole story" in mail.subject]
    assert ("lighthouse" in closing.text, "in the attached story.html" in closing.text) == (False, True)
    assert all("lighthouse" in str(part.get_content()) for part in closing.message.iter_attachments())


@pytest.mark.servers
def test_one_players_talk_does_not_silence_a_team(limited):
    limited.start()
    for number in range(40):
        limited.deliver(*FLOODS["long talk"](number))
    limited.run()
    limited.wait(3 * HOUR)
    assert "lighthouse" in limited.mail("Nora", "team: lighthouse").to("Chloe").text
