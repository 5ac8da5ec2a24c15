"""Building a mail's bytes, and reading or altering the mails that the outbox has stored."""

import email
import email.policy
import re
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from mailbot.channels.mail.send.compose import (
    Letter,
    compose,
    fits,
    in_pieces,
    is_whole,
    readdressed,
    trimmed,
    words_in,
)
from mailbot.render.notices import Attachment

GMAIL_CLIPS_AT = 102_000
FIXTURES = sorted((Path(__file__).parents[2] / "fixtures").glob("format-*.sqlite"))
TEXT = "Hello Zoë,\n\nFrom now on 1 = 2. \n.\n--=_alternative\n" + "a long line " * 30
PLAIN = Letter("bot@example.org", "rudi@example.org", "Night 1", TEXT, "<own@example.org>", 1_800_000_000.9)
WITH_HTML = replace(PLAIN, html="<p>Hello Zoë</p>")
EXPORT = Attachment("game.toml", "application/toml", bytes(range(256)))
SHAPES = [PLAIN, WITH_HTML, replace(PLAIN, attachments=[EXPORT]), replace(WITH_HTML, attachments=[EXPORT])]
every_shape = pytest.mark.parametrize("letter", SHAPES, ids=["plain", "html", "attachment", "both"])


def parsed(raw):
    return email.message_from_bytes(raw, policy=email.policy.default)


def text_of(mail, subtype="plain"):
    return mail.get_body((subtype,)).get_content().replace("\r\n", "\n")


def test_the_headers_of_a_reply():
    letter = replace(PLAIN, in_reply_to="<a@x>", references=["<a@x>", PLAIN.message_id], reply_to="bot+k@example.org")
    assert compose(letter).decode().partition("\r\n\r\n")[0].split("\r\n") == [
        "From: mailbot <bot@example.org>",
        "To: rudi@example.org",
        "Reply-To: bot+k@example.org",
        "Subject: Night 1",
        "Date: Fri, 15 Jan 2027 08:00:00 GMT",
        "Message-ID: <own@example.org>",
        "In-Reply-To: <a@x>",
        "References: <a@x>",
        " <own@example.org>",
        "Auto-Submitted: auto-replied",
        "X-Auto-Response-Suppress: DR, RN, NRN, OOF, AutoReply",
        "x-ms-reactions: disallow",
        "MIME-Version: 1.0",
        "Content-Type: text/plain; charset=utf-8",
        "Content-Transfer-Encoding: quoted-printable",
    ]


def test_a_mail_says_that_it_is_automatic_unless_it_goes_to_a_list():
    assert parsed(compose(PLAIN))["Auto-Submitted"] == "auto-generated"
    assert not re.search(rb"(?i)auto-|x-ms-", compose(replace(PLAIN, to_a_list=True)))


@every_shape
def test_a_reader_gets_each_part_back(letter):
    mail = parsed(compose(letter))
    assert not any(part.defects for part in mail.walk())
    assert text_of(mail) == TEXT + "\n"
    assert not letter.html or text_of(mail, "html") == letter.html + "\n"
    files = [
        Attachment(own.get_filename(), own.get_content_type(), own.get_content()) for own in mail.iter_attachments()
    ]
    assert files == list(letter.attachments)


@every_shape
def test_equal_letters_give_equal_bytes_in_short_ascii_lines(letter):
    raw = compose(letter)
    assert raw == compose(replace(letter))
    assert re.fullmatch(rb"(?:[ -~]{0,78}\r\n)+", raw)


@pytest.mark.parametrize(
    ("subject", "shown"),
    [
        ("Hi\r\nBcc: eve@example.org\r\n\r\nbody", "Hi Bcc: eve@example.org body"),
        ("a\x00b\u2028c\x85d\ud800e", "a b c d e"),
        ("=?utf-8?q?Hi=0ABcc:_eve?=", "=?utf-8?q?Hi=0ABcc:_eve?="),
        ("Ночь " * 40 + "1", "Ночь " * 40 + "1"),
        ("x" * 5000, "x" * 300),
    ],
    ids=["line breaks", "controls", "encoded word", "long and not ASCII", "too long"],
)
def test_a_subject_is_only_ever_text(subject, shown):
    raw = compose(replace(PLAIN, subject=subject))
    assert raw.isascii()
    assert parsed(raw)["Subject"] == shown
    assert parsed(raw).keys() == parsed(compose(PLAIN)).keys()


def test_a_long_id_is_never_encoded_or_broken():
    parent = f"<{'AM0PR=?,;' * 90}@outlook.com>"
    raw = compose(replace(WITH_HTML, in_reply_to=parent, references=[parent, PLAIN.message_id]))
    for stored in (raw, trimmed(raw), readdressed(raw, "new@example.org")):
        assert f"\r\nIn-Reply-To: {parent}\r\nReferences: {parent}\r\n <own@example.org>\r\n".encode() in stored


@pytest.mark.parametrize(("length", "kept"), [(1, [0, *range(21, 30)]), (400, [0, 28, 29]), (800, [28, 29])])
def test_a_long_thread_keeps_its_first_and_latest_ids(length, kept):
    ids = [f"<{number}@{'x' * length}>" for number in range(30)]
    raw = compose(replace(PLAIN, references=ids + ids))
    assert email.message_from_bytes(raw)["References"].split() == [ids[number] for number in kept]


def test_erasing_can_find_an_address_in_the_stored_bytes():
    text = "Ж" * 12 + "somebody@example.org"
    raw = compose(replace(PLAIN, text=text, html=text))
    assert b"somebody@example.org" not in raw
    assert raw.replace(b"=\r\n", b"").count(b"somebody@example.org") == 2


@pytest.mark.parametrize("line", ["plain words\n", "😀" * 50 + "\n", "="], ids=["ASCII", "emoji", "one line"])
def test_a_long_text_is_split_into_mails_that_gmail_does_not_clip(line):
    text = line * (200_000 // len(line))
    assert not fits(text, "")
    assert not fits("", text)
    pieces = in_pieces(text)
    assert "".join(pieces).replace("\n", "") == text.replace("\n", "")
    assert all(len(compose(replace(PLAIN, text=piece))) < GMAIL_CLIPS_AT for piece in pieces)


@every_shape
def test_a_trimmed_mail_is_the_same_letter_in_plain_text(letter):
    assert trimmed(compose(letter)) == compose(PLAIN)
    assert words_in(compose(letter)) == TEXT + "\n"


@every_shape
def test_readdressing_changes_only_the_recipient(letter):
    letter = replace(letter, subject="Ночь " * 40)
    assert readdressed(compose(letter), "new@example.org") == compose(replace(letter, recipient="new@example.org"))


def test_a_recipient_outside_ascii_survives_trimming():
    to = "zoë@example.org"
    assert trimmed(compose(replace(WITH_HTML, recipient=to))) == compose(replace(PLAIN, recipient=to))


@pytest.mark.parametrize(
    ("raw", "words"),
    [
        (b"", ""),
        (
            b"Content-Type: text/plain; charset=utf-8\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n"
            b"From: Zo=C3=AB\r\n",
            "From: Zoë\n",
        ),
    ],
    ids=["nothing", "the plain part"],
)
def test_earlier_releases_kept_less_than_a_mail(raw, words):
    assert (is_whole(raw), trimmed(raw), words_in(raw)) == (False, raw, words)


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.stem)
def test_the_mails_that_earlier_releases_stored(fixture):
    with closing(sqlite3.connect(f"{fixture.as_uri()}?immutable=1", uri=True)) as db:
        rows = db.execute("SELECT recipient, raw FROM outbox WHERE length(raw)").fetchall()
    assert rows
    for recipient, raw in rows:
        kept = trimmed(raw)
        assert (is_whole(raw), is_whole(kept), parsed(kept).is_multipart()) == (True, True, False)
        assert words_in(raw) == words_in(kept) == text_of(parsed(raw))
        assert readdressed(raw, "new@example.org") == raw.replace(
            f"To: {recipient}".encode(), b"To: new@example.org", 1
        )
