from datetime import UTC, datetime

import pytest

from mailbot.read import read_mail
from mailbot.read.mail import Mail


def read(headers: str, body: str = "vote Chloe") -> Mail:
    return read_mail(f"{headers}\n\n{body}".encode())


@pytest.mark.parametrize(
    ("headers", "sender"),
    [
        ("From: Rudi@Example.org", "rudi@example.org"),
        ("From: Berg, Rudi <rudi@example.org>", "rudi@example.org"),
        ("From: Rüdi\n <rudi@example.org>", "rudi@example.org"),
        ('From: "rudi@example.org" <carl@example.org>', "carl@example.org"),
        ("From: rudi@example.org <carl@example.org>", "carl@example.org"),
        ("From: =?utf-8?q?=3Crudi=40example.org=3E?=", None),
        ("From: rudi@example.org, carl@example.org", None),
        ("From: rudi@example.org\nfrom: carl@example.org", None),
        ("From: rudi@example.org\nFrom: Carl", None),
        ("Sender: rudi@example.org", None),
    ],
)
def test_sender(headers: str, sender: str | None) -> None:
    assert read(headers).sender == sender


def test_threading_recipients_and_date() -> None:
    mail = read(
        "To: UN <UN@example.org>\nCc: a@example.org, b@example.org\nDate: Tue, 22 Dec 2026 18:04:11 +0100\n"
        "Message-ID:\n <3@x>\nIn-Reply-To: <2@x>\nReferences: <2@x>\n <1@x>"
    )
    assert mail.recipients == ("un@example.org", "a@example.org", "b@example.org")
    assert (mail.message_id, mail.references, mail.is_reply) == ("<3@x>", ("<1@x>", "<2@x>"), True)
    assert mail.date == datetime(2026, 12, 22, 17, 4, 11, tzinfo=UTC)
    assert mail.headers[-1] == ("references", "<2@x> <1@x>")


@pytest.mark.parametrize("value", ["", "<>", "<a b@x>", "<ü@x>", f"<{'a' * 1000}@x>", "Tue, 99 Dec 2026"])
def test_an_unfit_id_or_date_is_dropped(value: str) -> None:
    mail = read(f"Message-ID: {value}\nDate: {value}")
    assert (mail.message_id, mail.date) == ("", None)


@pytest.mark.parametrize(
    ("written", "subject"),
    [
        ("=?utf-8?q?vote_Chlo=C3=A9?=", "vote Chloé"),
        ("vote Chloé", "vote Chloé"),
        ("=?windows-874?b?ysfRyrTV?=", "สวัสดี"),
        ("=?utf-8?q?a=0D=0ABcc:_b?=", "a Bcc: b"),
    ],
)
def test_subject(written: str, subject: str) -> None:
    assert read(f"Subject: {written}").subject == subject


@pytest.mark.parametrize(
    ("prefix", "kind"),
    [
        (prefix, "reply")
        for prefix in ("Re:", "RE[2]:", "AW:", "Re :", "回复：", "[EXTERNAL] Re:", "EXT: SV:", "Re: Fw:")
    ]
    + [(prefix, "forward") for prefix in ("Fwd:", "FW: Re:", "WG:", "TR :", "转发:", "[Fwd:")]
    + [(prefix, None) for prefix in ("", "say:", "team:", "[Winter]", "N1:", "as Rudi:")],
)
def test_subject_prefix(prefix: str, kind: str | None) -> None:
    mail = read(f"Subject: {prefix} vote Carl")
    assert (mail.is_reply, mail.is_forward) == (kind == "reply", kind == "forward")


@pytest.mark.parametrize(
    ("headers", "kind"),
    [
        ("Auto-Submitted: Auto-Replied; owner=rudi", "away"),
        ("Return-Path: <>", "away"),
        ("X-Apple-Action: VACATION", "away"),
        ("X-Autoreply: yes", "away"),
        ("Precedence: auto_reply", "away"),
        ("Subject: Automatische Antwort: Day 1", "away"),
        ("Subject: Out of office: Re: Day 1", "away"),
        ("Subject: Read: Day 1\nReturn-Path: <>", "read_receipt"),
        ("Content-Disposition: reaction", "reaction"),
        ("X-Failed-Recipients: nora@example.org", "bounce"),
        ("From: postmaster@example.org\nSubject: Undeliverable: Day 1", "bounce"),
        ("Auto-Submitted: auto-generated", "bulk"),
        ("Precedence: bulk", "bulk"),
        ("List-Id: <news.example.org>", "bulk"),
        ("Auto-Submitted: no (a person)", None),
        ("X-Auto-Response-Suppress: All", None),
        ("List-Unsubscribe: <mailto:stop@example.org>", None),
        ("Disposition-Notification-To: rudi@example.org", None),
        ("Return-Path: <rudi@example.org>\nReturn-Path: <>", None),
        ("From: postmaster@example.org", None),
        ("Subject: Re: Automatic reply: Day 1", None),
        ("Subject: Out of office tomorrow, so here is my vote", None),
        ("Subject: Read: my vote", None),
        ("Subject: Undeliverable: my last mail", None),
    ],
)
def test_automatic(headers: str, kind: str | None) -> None:
    assert read(headers).automatic == kind


@pytest.mark.parametrize(
    ("writing", "kind"),
    [
        ("[heart]  Rudi reagoi viestiisi:", "reaction"),
        ("vote Carl, see how he reacted to your message:", None),
        ("vote Carl\nCarl reacted to your message:", None),
    ],
)
def test_only_a_bare_reaction_is_one(writing: str, kind: str | None) -> None:
    assert read("From: Rudi <rudi@example.org>", f"{writing}\n\nFrom: UN\nSent: Tuesday\n\nDay 1").automatic == kind
