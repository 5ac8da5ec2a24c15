"""A mail counts only if it is from whom it claims."""

import re
from email.utils import formatdate

import pytest

from tests.support.club import BOT, DAY, HOST, UN1, address, cli, raw_mail

GMAIL = "mx.google.com;\r\n dkim=pass header.i=@example.org header.s=s1;\r\n spf=pass (google.com: ok) smtp.mailfrom=x"
DMARC = "dmarc=pass (p=NONE) header.from=example.org"
FASTMAIL = [f"mx3.messagingengine.com; {results}" for results in ("x-csa=none", "bimi=skipped", "arc=none")]


@pytest.fixture
def cards(club):
    club.configure(trust="verified")
    sent = club.start(players={name: address(name) for name in UN1} | {"Rudi": [address("Rudi"), "rudi@work.example"]})
    return {name: sent.to(name)[-1] for name in [*UN1, HOST]}


def with_results(club, results, text="spy Alf", above="", **headers):
    raw = raw_mail("Rudi", text, now=club.now, headers=headers)
    club.server.deliver(("".join(f"Authentication-Results: {line}\r\n" for line in results) + above).encode() + raw)
    return club.run()


def test_a_reply_carries_its_players_key_from_any_of_their_addresses(club, cards):
    (receipt,) = club.reply("rudi@work.example", cards["Rudi"], "spy Alf", **{"Reply-To": "rival@example.net"})
    assert (receipt.to, club.status["orders"]) == ("rudi@work.example", {"Rudi": ["spy Alf"]})


def test_a_key_survives_a_server_that_replaces_the_message_id(club, cards):
    references = cards["Rudi"].message["References"] + " <new@outlook.example>"
    club.mail("Rudi", "spy Alf", headers={"In-Reply-To": "<new@outlook.example>", "References": references})
    assert club.status["orders"] == {"Rudi": ["spy Alf"]}


def test_a_key_in_the_reply_address(club, cards):
    club.configure(plus_addressing=True)
    (receipt,) = club.reply("Rudi", cards["Rudi"], "help")
    club.mail("Rudi", "spy Alf", headers={"To": receipt.message["Reply-To"]})
    assert club.status["orders"] == {"Rudi": ["spy Alf"]}


def test_a_rivals_key_proves_nothing(club, cards):
    (question,) = club.reply("Rudi", cards["Nora"], "spy Alf")
    assert (question.to, club.status["orders"]) == (address("Rudi"), {})
    assert "| spy Alf" in question.text
    club.reply("Rudi", cards["Nora"], "yes")
    club.mail("Rudi", "yes")
    assert club.status["orders"] == {}


def test_yes_records_a_held_mail_once(club, cards):
    (question,) = club.mail("Rudi", "spy Alf")
    club.reply("Rudi", question, "yes", **{"Auto-Submitted": "auto-replied"})
    club.reply("Rudi", question, "Yes, I am out of the office")
    assert club.status["orders"] == {}
    (receipt,) = club.reply("Rudi", question, "Hi,\n\nYes!\n\nRudi")
    assert "Recorded for Night 1: spy Alf" in receipt.text
    club.reply("Rudi", receipt, "cancel")
    club.reply("Rudi", question, "yes")
    assert club.status["orders"] == {}


def test_yes_does_not_undo_a_later_order(club, cards):
    (question,) = club.mail("Chloe", "invade Rudi; intercept USA")
    club.reply("Nora", cards["Nora"], "invade Carl")
    club.reply("Chloe", question, "yes")
    assert club.status["orders"] == {"Chloe": ["intercept USA"], "Nora": ["invade Carl"]}


def test_yes_after_the_phase_records_nothing(club, cards):
    (question,) = club.mail("Rudi", "spy Alf")
    club.deadline_passes()
    club.deadline_passes()
    assert "closed before you answered" in club.reply("Rudi", question, "yes").text
    assert club.status["early"] == {}


def test_no_drops_it_and_tells_the_host(club, cards):
    (question,) = club.mail("Rudi", "spy Alf")
    assert "was not theirs" in club.reply("Rudi", question, "no").to(HOST).text
    club.reply("Rudi", question, "yes")
    assert club.status["orders"] == {}


def test_a_key_lapses_after_two_cycles(club, cards):
    for turn in range(1, 5):
        while club.game.state.turn < turn:
            club.deadline_passes()
        assert ("too old" in club.reply("Rudi", cards["Rudi"], "help").text) == (turn == 4)


def test_a_player_can_cancel_their_keys(club, cards):
    (receipt,) = club.reply("Rudi", cards["Rudi"], "cancel keys")
    assert "recorded nothing" in club.reply("Rudi", cards["Rudi"], "spy Alf").text
    assert "Recorded" in club.reply("Rudi", receipt, "spy Alf").text


def test_a_pasted_key_goes_no_further(club, cards):
    key = re.search(r"[0-9a-f]{32}", cards["Sonia"].message["Message-ID"])[0]
    club.reply("Sonia", cards["Sonia"], f"message USA: {cards['Sonia'].message['Message-ID']}\nspy mb.{key}")
    start = len(club.server.sent)
    club.deadline_passes()
    club.deadline_passes()
    assert "(key)" in club.since(start).to("Uma").text
    assert key not in club.since(start).text + str(club.status)


@pytest.mark.parametrize(
    ("provider", "results", "believed"),
    [
        ("gmail", [GMAIL], True),
        ("gmail", [f"mx.google.com; {DMARC}"], True),
        ("gmail", ["mx.google.com; spf=pass smtp.mailfrom=example.org", f"mx.google.com; {DMARC}"], False),
        ("gmail", ["mx.google.com; dkim=pass header.i=@rival.example"], False),
        ("gmail", ["mx.google.com; dkim=pass header.d=ample.org"], False),
        ("gmail", ["mx.google.com; dkim=fail header.d=example.org; dkim=pass"], False),
        ("gmail", ["mx.google.com; dmarc=pass header.from=rival.example"], False),
        ("gmail", [f'mx.google.com; spf=pass (of "a); {DMARC} (b"@x) smtp.mailfrom="a; {DMARC} "@x'], False),
        ("gmail", [f"mx.google.com.rival.example; {DMARC}"], False),
        ("none", [f"mx.google.com; {DMARC}"], False),
        (
            "microsoft",
            ["spf=pass (sender IP is 192.0.2.1) smtp.mailfrom=x; dmarc=pass action=none header.from=example.org;"],
            True,
        ),
        ("microsoft", ["spf=none (x) smtp.mailfrom=x; dkim=none", f"spf=pass; {DMARC}"], False),
        ("fastmail", [*FASTMAIL, f"mx3.messagingengine.com; {DMARC}"], True),
        ("fastmail", [*FASTMAIL, "mx3.messagingengine.com; dmarc=none", f"mx3.messagingengine.com; {DMARC}"], False),
        ("icloud", ["bimi.icloud.com; bimi=none", f"dmarc.icloud.com; {DMARC}"], True),
        ("icloud", [f"dkim-verifier.icloud.com; dkim=pass header.d={d}" for d in ("x.example", "example.org")], True),
        ("icloud", ["dmarc.icloud.com; dmarc=none", "spf.icloud.com; spf=none", f"dmarc.icloud.com; {DMARC}"], False),
        ("yahoo", ["atlas1.free.mail.gq1.yahoo.com; dmarc=pass(p=NONE) header.from=example.org;"], True),
    ],
)
def test_only_the_providers_own_header_is_believed(club, cards, provider, results, believed):
    club.configure(provider=provider)
    with_results(club, results)
    assert bool(club.status["orders"]) == believed


@pytest.mark.parametrize(
    "changes",
    [
        {"To": "nora@example.org"},
        {"To": "nora@example.org", "Cc": BOT},
        {"To": "nora@example.org", "above": f"To: {BOT}\r\n"},
        {"Date": formatdate(1_700_000_000)},
        {"Date": None},
    ],
)
def test_a_signed_mail_cannot_be_replayed(club, cards, changes):
    club.configure(provider="gmail")
    assert "recorded nothing" in with_results(club, [GMAIL], **changes).text


def test_a_dmarc_failure_overrides_a_key(club, cards):
    club.configure(provider="gmail")
    sent = with_results(
        club, ["mx.google.com; dmarc=fail header.from=example.org"], References=cards["Rudi"].message["Message-ID"]
    )
    assert "forged" in sent.text
    assert club.status["orders"] == {}


def test_a_mail_with_two_senders_is_nobodys(winter):
    assert not winter.mail("Rudi", "spy Alf", headers={"From": "rudi@example.org, nora@example.org"})
    assert winter.status["orders"] == {}


def test_a_bounce_tells_the_host_whose_address_is_failing(winter):
    headers = {"Return-Path": "<>", "X-Failed-Recipients": "rudi@example.org"}
    sent = [
        winter.mail("mailer-daemon@example.org", "spy Alf", subject="Undelivered", headers=headers) for _ in range(2)
    ]
    assert "Rudi at rudi@example.org is failing" in sent[0].to(HOST).text
    assert (len(sent[0]), len(sent[1])) == (1, 0)


def test_the_bots_own_mail_gets_no_answer(winter):
    assert not winter.mail(BOT, "help")


def test_a_responder_runs_dry_but_orders_are_still_recorded(winter):
    winter.mail("Rudi", "spy Nora")
    assert sum(len(winter.mail("Rudi", "Your ticket is open.\n\nspy Nora")) for _ in range(25)) == 20
    assert "Recorded" in winter.answer("Rudi", "spy Alf")
    assert winter.mail("Rudi", "help")


def test_questions_run_dry_too_until_the_next_day(club, cards):
    assert sum(len(club.mail("Rudi", "Your ticket is open.")) for _ in range(25)) == 20
    club.wait(DAY)
    assert club.mail("Rudi", "spy Alf").to("Rudi")


def test_a_flood_is_refused_once_and_reported(winter, monkeypatch):
    monkeypatch.setattr("mailbot.channels.conversation.MOST_MAILS", 2)
    sent = [winter.mail("Rudi", f"spy {name}") for name in ("Alf", "Nora", "Uma", "Jade")]
    assert "more than 2 mails" in sent[2].to("Rudi").text
    assert "too many mails" in sent[2].to(HOST).text
    assert (sent[3], winter.status["orders"]) == ([], {"Rudi": ["spy Nora"]})


def test_an_empty_reply_is_told_why(winter):
    assert "I left out quoted text" in winter.answer(
        "Rudi", "On Monday, un@example.org wrote:\n> spy Alf", subject="Re: x"
    )


def test_red_html_is_final(winter):
    html = '<div><span style="color:rgb(200,38,19)">spy Alf</span></div>'
    assert "done for tonight" in winter.answer("Rudi", html, headers={"Content-Type": "text/html"})


def test_explain_shows_what_was_read_and_records_nothing(club, cards):
    path = club.folder / "saved.eml"
    path.write_bytes(raw_mail("Rudi", "spy audry\nblock Alf or Nora\n\n> spy Carl\n-- \nRudi"))
    shown = cli("explain", path, "--config", club.config).output
    for words in (
        "Rudi's, in Winter",
        "It is held",
        "read as: spy / Audrey",
        "reads as a choice",
        "- quote:",
        "- signature:",
    ):
        assert words in shown
    assert club.status["orders"] == {}


def test_an_answer_that_is_not_understood_leaves_the_question_open(club, cards):
    (question,) = club.mail("Rudi", "spy Alf")
    (again,) = club.reply("Rudi", question, "yes\nno wait, let me think")
    assert ("I still hold" in again.text, club.status["orders"]) == (True, {})
    club.reply("Rudi", again, "Yes, I sent it. Rudi")
    assert club.status["orders"] == {"Rudi": ["spy Alf"]}


def test_a_held_pass_or_quit_gives_way_to_a_later_order(club, cards):
    (question,) = club.mail("Rudi", "pass\nquit")
    club.reply("Rudi", cards["Rudi"], "spy Alf")
    assert club.reply("Rudi", question, "yes").text.count("has taken its place") == 2
    assert club.status["orders"] == {"Rudi": ["spy Alf"]}
