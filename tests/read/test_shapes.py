"""Writing that looks like a quote or an attachment, and quotes that look like writing."""

import base64
from pathlib import Path

import pytest

from mailbot.read import limits, quotes, read_mail

HTML = "Content-Type: text/html; charset=utf-8\n"
CITED = "<div>On 1/2/26 09:15, un@example.org wrote:</div><blockquote type=cite>vote Carl</blockquote>"


def text_of(head, body):
    return read_mail(f"{head}\n{body}".encode()).text


@pytest.mark.parametrize(
    "markup",
    [
        '<blockquote style="margin:0 0 0 40px;border:none;padding:0px">vote Chloe</blockquote>',
        '<blockquote class="webkit-indent-blockquote"><blockquote style="margin:0 0 0 40px">vote Chloe',
        '<blockquote style="margin-top:0;margin-bottom:0"><div>vote Chloe</div></blockquote>',
        '<BLOCKQUOTE dir=ltr style="MARGIN-RIGHT: 0px">vote Chloe</BLOCKQUOTE>',
        f"<blockquote><p>vote Chloe</p></blockquote>{CITED}",
        '<div class="gmail_quote"><div dir="auto">vote Chloe</div></div>',
        '<div class="yahoo_quoted">vote Chloe</div>',
        '<div class="protonmail_quote">vote Chloe<br>Nora wrote:<br>vote Carl</div>',
        'vote Chloe<div class="gmail_quote">vote Carl</div>',
        "vote Chloe<blockquote>vote Carl</blockquote>",
        'vote Chloe<blockquote style="margin-left:5px;border-left:2px solid #000">vote Carl</blockquote>',
        'Nora wrote:<blockquote style="margin:0 0 0 40px">vote Carl</blockquote>vote Chloe',
    ],
)
def test_an_indent_is_writing_and_a_quote_is_not(markup):
    assert text_of(HTML, markup) == "vote Chloe"


def test_thunderbirds_indent_in_a_new_mail():
    assert text_of(f"{HTML}User-Agent: Mozilla Thunderbird\n", "<blockquote>vote Chloe</blockquote>") == "vote Chloe"


def test_bold_is_kept_on_a_vote_alone():
    markup = 'I <b>really</b> think so <span style="font-weight:700">vote <i>Chloe</i></span> now'
    assert text_of(HTML, markup) == "I really think so **vote Chloe** now"


def part(text, name="", disposition="inline"):
    named = f'; name="{name}"\nContent-Disposition: {disposition}' if name else ""
    return f"--b\nContent-Type: text/plain{named}\n\n{text}\n"


@pytest.mark.parametrize(
    ("parts", "text"),
    [
        (part("vote Chloe", "body.txt") + part("vote Carl", "notes.txt"), "vote Chloe"),
        (part("vote Carl", "notes.txt") + part("vote Chloe"), "vote Chloe"),
        (part("") + part("vote Carl", "notes.txt"), ""),
        (part("vote Carl", "notes.txt", "attachment"), ""),
    ],
)
def test_a_named_part_is_the_body_only_if_there_is_no_other(parts, text):
    mail = read_mail(f"Content-Type: multipart/mixed; boundary=b\n\n{parts}--b--\n".encode())
    assert (mail.text, read_mail(mail.stored).text) == (text, text)


def signed(*pieces):
    """As Outlook writes it, with no lengths."""
    opening = bytes.fromhex("3080 06092a864886f70d010702 a080 3080 020101 3100 3080 06092a864886f70d010701 a080 2480")
    content = b"".join(bytes([4, len(piece)]) + piece for piece in pieces)
    body = base64.encodebytes(opening + content + b"\0\0" * 3 + b"\x31\0" + b"\0\0" * 3)
    return b"Content-Type: application/x-pkcs7-mime; name=smime.p7m\nContent-Transfer-Encoding: base64\n\n" + body


def test_an_opaque_signature():
    assert read_mail(signed(b"Content-Type: text/html\r\n\r\n<p>vote ", b"Chloe")).text == "vote Chloe"
    assert read_mail(signed(*[b"a"] * limits.MAX_SIGNED_ELEMENTS)).over_limit == "nesting"
    damaged = read_mail((Path(__file__).with_name("samples") / "opaque-signed.eml").read_bytes()[:900])
    assert (damaged.text, [part.kind for part in damaged.skipped]) == ("", ["attachment"])


@pytest.mark.parametrize(
    "block",
    [
        "From\tWinter <un@example.org>\nTo\tRudi",
        "From Winter\nDate 22 December 2026 09:15\nSubject Day 1",
        "[Winter] Day 1 22.12.2026 09:15\nVon Winter\nAn Rudi",
    ],
)
def test_a_header_block_with_no_colons(block):
    assert text_of("", f"vote Chloe\n\n{block}\n\nvote Carl") == "vote Chloe"


def test_prose_is_no_header_block():
    prose = "From what I see she lies.\nTo be fair, so do I.\nFrom Nora\nTo Alf\nvote Chloe"
    assert text_of("", prose) == prose


@pytest.mark.parametrize(
    "body",
    [
        "a\n" * (quotes.MOST_LINES + 1),
        "Ab. " * quotes.MOST_CHARACTERS,
        "so:\n" * (quotes.MOST_NEAR_ATTRIBUTIONS + 2),
    ],
    ids=len,
)
def test_new_writing_has_its_limits_and_a_quote_does_not_count(body):
    assert read_mail(f"A: b\n\n{body}".encode()).over_limit == "lines"
    assert text_of("A: b\n", f"vote Chloe\n\n-----Original Message-----\n{body}") == "vote Chloe"
