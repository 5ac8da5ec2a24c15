import tracemalloc
from collections.abc import Callable

import pytest

from mailbot.read import limits, quotes, read_headers, read_mail
from mailbot.read.lines import Skipped

HEAD = b"From: rudi@example.org\r\n"
HTML = b"Content-Type: text/html\r\n\r\n"
MIXED = b"Content-Type: multipart/mixed; boundary=b\r\n\r\n"
PHOTO = b"--b\r\nContent-Type: image/jpeg; name=a.jpg\r\nContent-Transfer-Encoding: base64\r\n\r\n"
BASE64_LINE = b"A" * 76 + b"\r\n"


def test_a_mail_of_photos_is_read_without_copying_them() -> None:
    photo = PHOTO + BASE64_LINE * (5 * 2**20 // 57)
    raw = HEAD + MIXED + photo * 5 + b"--b\r\n\r\nvote Chloe\r\n--b--\r\n"
    tracemalloc.start()
    mail = read_mail(raw)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (mail.text, mail.over_limit) == ("vote Chloe", None)
    assert mail.skipped == (Skipped("attachment", "a.jpg"),) * 5
    assert len(mail.stored) < 1000
    assert peak < 5_000_000


@pytest.mark.parametrize("lines", range(412, 425))
def test_writing_is_found_wherever_an_attachment_ends(lines: int) -> None:
    raw = HEAD + MIXED + PHOTO + BASE64_LINE * lines + b"--b\r\n\r\n" + b"pass\r\n" * 7000 + b"--b--\r\n"
    assert read_mail(raw).text.count("pass") == 7000


def test_a_long_thread_and_a_pasted_picture_are_within_the_limits() -> None:
    picture = b'<img src="data:image/png;base64,' + BASE64_LINE * 50_000 + b'">'
    thread = b"<blockquote><div><div>vote Carl<br>" * 200 + b"</div></div></blockquote>" * 200
    assert read_mail(HEAD + HTML + picture + b"vote Chloe" + thread).text == "vote Chloe"


@pytest.mark.parametrize(
    ("rest", "limit"),
    [
        (lambda: b"\r\n" + b"a" * limits.MAX_BYTES, "size"),
        (lambda: b"X: y\r\n" * limits.MAX_HEADER_BYTES, "size"),
        (lambda: b"\r\n" + b"a\n" * (limits.MAX_LINES + 1), "lines"),
        (lambda: b"\r\n" + b"\n" * limits.MAX_TEXT_BYTES, "lines"),
        (lambda: b"\r\n" + b"a" * (limits.MAX_CHARACTERS + 1), "lines"),
        (lambda: HTML + b"a<br>" * (limits.MAX_LINES + 5), "lines"),
        (lambda: HTML + b"<b></b>" * limits.MAX_HTML_TAGS, "lines"),
        (lambda: HTML + b"<div>" * (limits.MAX_HTML_DEPTH + 1), "nesting"),
        (lambda: HTML + b"<div><!-- </div> --></x>" * (limits.MAX_HTML_DEPTH + 1), "nesting"),
        (lambda: HTML + b"<style>" + b"p{color:red}" * (limits.MAX_CSS_CHARACTERS // 10), "lines"),
        (lambda: MIXED + (b"--b\r\n" + HTML + b"<style>" + b"p{color:red}" * 5000 + b"\r\n") * 3, "lines"),
        (lambda: MIXED + (b"--b\r\n" + HTML + b"<br>" * 2000 + b"\r\n") * 3, "lines"),
        (lambda: HTML + b"<style>p{color:" + b"(" * 5000, "nesting"),
        (lambda: HTML + b"<style>p{height:" + b"9" * 5000, "nesting"),
        (lambda: HTML + b"<svg><style>" + b"<div>" * (limits.MAX_HTML_DEPTH + 1), "nesting"),
        (lambda: HTML + b"<p " + b" ".join(b"a%d" % number for number in range(5000)) + b">", "nesting"),
        (lambda: b"Content-Type: message/rfc822\r\n\r\n" * (limits.MAX_MIME_DEPTH + 2), "nesting"),
        (lambda: MIXED + b"--b\r\n\r\na\r\n" * (limits.MAX_PARTS + 1), "nesting"),
    ],
)
def test_past_a_limit_only_the_headers_are_read(rest: Callable[[], bytes], limit: str) -> None:
    mail = read_mail(HEAD + rest())
    assert (mail.over_limit, mail.sender, mail.text) == (limit, "rudi@example.org", "")
    assert len(mail.stored) <= limits.MAX_HEADER_BYTES


@pytest.mark.parametrize("divider", [b'<div id="divRplyFwdMsg">From: a</div>', b"<p>-----Original Message-----</p>"])
def test_the_elements_of_an_unmarked_quote_do_not_count(divider: bytes) -> None:
    thread = b"<p><a>vote Carl</a></p>" * limits.MAX_HTML_ELEMENTS
    assert read_mail(HEAD + HTML + b"<p>vote Chloe</p>" + divider + thread).text == "vote Chloe"


def test_headers_alone_still_show_an_automatic_mail() -> None:
    mail = read_headers(HEAD + b"Auto-Submitted: auto-replied\r\n" + MIXED)
    assert (mail.over_limit, mail.sender, mail.automatic) == ("size", "rudi@example.org", "away")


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
    assert read_mail(f"A: b\n\nvote Chloe\n\n-----Original Message-----\n{body}".encode()).text == "vote Chloe"
