"""Whole mails in each client's style. They are model-written, and X-Expect is model-labelled."""

from pathlib import Path

import pytest

from mailbot.read import read_mail

SAMPLES = sorted(Path(__file__).with_name("samples").glob("*.eml"))
each_sample = pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)


@each_sample
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_sample(path: Path, line_end: bytes) -> None:
    mail = read_mail(path.read_bytes().replace(b"\n", line_end))
    found = " ".join([f"({mail.automatic})", *mail.bounced]) if mail.automatic else mail.text
    assert found == dict(mail.headers)["x-expect"].replace("\\n", "\n")


@each_sample
def test_what_is_stored_reads_the_same(path: Path) -> None:
    mail = read_mail(path.read_bytes())
    again = read_mail(mail.stored)
    assert (again.text, again.automatic, again.bounced) == (mail.text, mail.automatic, mail.bounced)
    assert again.skipped == mail.skipped
