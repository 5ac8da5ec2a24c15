"""Which MIME part is the body, and a mail inside an S/MIME signature."""

import base64
from pathlib import Path

import pytest

from mailbot.read import limits, read_mail


def part(text, name="", disposition="inline"):
    named = f'; name="{name}"\nContent-Disposition: {disposition}' if name else ""
    return f"--b\nContent-Type: text/plain{named}\n\n{text}\n"


@pytest.mark.parametrize(
    ("parts", "text"),
    [
        (part("vote Chloe", "body.txt") + part("vote Carl", "notes.txt"), "vote Chloe"),
        (part("vote Carl", "notes.txt") + part("vote Chloe"), "vote Chloe"),
        (part("vote Carl", "notes.txt") + "--b\n\nvote Chloe\n", "vote Chloe"),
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
