import re
from base64 import b64encode

import pytest

from mailbot.read import read_mail


@pytest.mark.parametrize(
    ("text", "encoding", "label"),
    [
        ("vote Chloé", "utf-8", "us-ascii"),
        ("vote Chloé", "utf-16", "utf-8"),
        ("vote Chloé", "utf-8-sig", ""),
        ("I’ll pass", "cp1252", "iso-8859-1"),
        ("投票します", "iso-2022-jp", "ISO-2022-JP"),
        ("vote Chloé", "utf-8", "unknown-8bit"),
        ("vote Chloé", "utf-8", "punycode"),
        ("投票します", "cp932", "x-sjis"),
        ("投票", "gbk", "gb2312"),
        ("투표", "cp949", "ks_c_5601-1987"),
        ("שלום", "iso-8859-8", "iso-8859-8-i"),
        ("สวัสดี", "cp874", "windows-874"),
        ("привет", "koi8-r", "koi8-r"),
    ],
)
def test_charset(text: str, encoding: str, label: str) -> None:
    head = f'Content-Type: text/plain; charset="{label}"\nContent-Transfer-Encoding: Base64 \n\n'
    assert read_mail(head.encode() + b64encode(text.encode(encoding))).text == text


@pytest.mark.parametrize(
    ("parameters", "body", "text", "wrapped"),
    [
        ("", "vote \nChloe", "vote\nChloe", True),
        ("format=flowed", "vote \nChloe\nfinal", "vote Chloe\nfinal", False),
        ("format=Flowed; DelSp=Yes", "vote Ch \nloe", "vote Chloe", False),
        ("format=flowed", "say: news \n From afar", "say: news From afar", False),
        ("format=flowed", "> vote Carl \nvote Chloe \n> vote Alf", "vote Chloe", False),
        ("format=flowed", "vote Chloe \n-- \nvote Carl", "vote Chloe", False),
        ("format=flowed", "a \n\nb", "a\n\nb", False),
    ],
)
def test_flowed(parameters: str, body: str, text: str, wrapped: bool) -> None:
    mail = read_mail(f"Content-Type: text/plain; {parameters}\n\n{body}".encode())
    assert (mail.text, mail.wrapped) == (text, wrapped)


@pytest.mark.parametrize(("encoding", "label"), [("utf-8", "iso-8859-1"), ("cp1252", "utf-8"), ("cp1252", "")])
def test_a_wrong_label_spoils_only_the_letters_beyond_ascii(encoding, label):
    raw = f'Content-Type: text/plain; charset="{label}"\n\nvote Rudi, s’il te plaît'.encode(encoding)
    assert re.fullmatch(r"vote Rudi, s\S+il te pla\S+t", read_mail(raw).text)
