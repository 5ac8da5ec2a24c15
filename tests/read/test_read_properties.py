import os
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from mailbot.read import read_headers, read_mail
from mailbot.read.quotes import new_writing

fuzz = settings(derandomize=True, deadline=None, database=None, max_examples=int(os.getenv("FUZZ_EXAMPLES", "150")))

SAMPLES = [path.read_bytes() for path in sorted(Path(__file__).with_name("samples").glob("*.eml"))]
WORDS = ["On ", "22 Dec 2026", " 9:15", " wrote", ":", "<", ">", "a@example.org", "From: ", "Sent: ", "--", "---"]
WORDS += ["\n", "\n\n", " ", "say: ", "[quote]", "[/quote]", "~~", "[color=red]", "Original Message", "\u200f"]
TAGS = ["<div>", "</div>", "<p>", "<br>", "<s>", "<table>", "<td>", "<style>", "</style>", "p{color:red}", "<!--"]
TAGS += ["<font color=red>", "<div class=gmail_quote>", "<div class=gmail_attr>", "<svg>", "<frameset>", "<b style>"]
PIECES = [b"\n", b"\n\n", b"\r", b"--b\n", b"--b--\n", b"\xff", b"\x00", b"=?x?b?=?=", b'"', b"(", b"<", b";", b"*0*="]
PIECES += [b"\nContent-Type: " + kind for kind in (b"message/rfc822", b"multipart/mixed", b"message/delivery-status")]
PIECES += [b"\nContent-Transfer-Encoding: " + name for name in (b"base64", b"quoted-printable", b"x-uue", b"\xe9")]
PIECES += [b"; charset*=\xff'x'%00", b"; boundary*=idna''b", b"; name*=a; name*0=b", b"\nFrom: ", b"\nDate: "]

texts = st.lists(st.sampled_from(WORDS) | st.text(max_size=5), max_size=30).map("".join)


@fuzz
@given(texts)
def test_a_marked_quote_is_never_read(text: str) -> None:
    assert "vote Carl" not in new_writing(f"{text}\n> vote Carl\n{text}".replace("]", ""))[0]


@fuzz
@given(texts, texts, st.sampled_from(["On 22 Dec 2026, Rudi wrote:", "From: Rudi\nSent: Tuesday"]))
def test_an_unmarked_quote_is_never_read(above: str, below: str, head: str) -> None:
    assert "vote Carl" not in new_writing(f"{above}\n\n{head}\nHello\n{below}\nvote Carl")[0]


@fuzz
@given(texts)
def test_an_order_on_the_first_line_is_never_lost(text: str) -> None:
    assert new_writing(f"vote Chloe\n{text}")[0].splitlines()[0] == "vote Chloe"


@fuzz
@given(st.lists(st.sampled_from(TAGS + WORDS), max_size=30).map("".join))
def test_a_blockquote_is_never_read(markup: str) -> None:
    raw = f"Content-Type: text/html\n\n<blockquote>{markup}vote Carl</blockquote>".encode()
    assert "vote Carl" not in read_mail(raw).text


@fuzz
@given(
    st.sampled_from([b"", *SAMPLES]),
    st.lists(st.tuples(st.integers(0, 40), st.sampled_from(PIECES) | st.binary(max_size=8)), max_size=8),
)
def test_damaged_mail_is_read_into_text_that_can_be_stored(raw: bytes, damage: list[tuple[int, bytes]]) -> None:
    lines = raw.split(b"\n")
    for place, piece in damage:
        lines[place % len(lines)] += piece
    for read in (read_mail, read_headers):
        mail = read(b"\n".join(lines))
        one_liners = [mail.subject, mail.message_id, *mail.senders, *mail.recipients, *mail.references, *mail.bounced]
        one_liners += [value for _, value in mail.headers] + [item.text for item in mail.skipped]
        assert not {"\r", "\n", "\0"} & set("".join(one_liners))
        "".join([mail.text, *one_liners]).encode()
