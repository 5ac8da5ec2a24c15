"""Turns bytes into text, whatever their label says."""

from __future__ import annotations

import codecs
import re

# Labels that Python lacks, and labels under which clients send a larger character set.
_ALIASES = {
    "windows-874": "cp874",
    "tis-620": "cp874",
    "iso-8859-8-i": "iso-8859-8",
    "iso-8859-8-e": "iso-8859-8",
    "iso-8859-6-i": "iso-8859-6",
    "iso-8859-1": "cp1252",
    "latin1": "cp1252",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "ks_c_5601-1987": "cp949",
    "euc-kr": "cp949",
    "shift_jis": "cp932",
    "sjis": "cp932",
    "windows-31j": "cp932",
    "iso-2022-jp": "iso2022_jp_ext",
    "big5": "cp950",
    "mac-cyrillic": "mac_cyrillic",
    "unicode-1-1-utf-7": "utf-7",
}
# Python's codecs include transforms that are no character sets, and some of those are slow.
_CHARACTER_SETS = ("utf-7", "iso", "cp", "mac", "koi", "gb", "big5", "euc", "shift", "hz", "tis", "johab")
_SEVEN_BIT = ("utf-7", "iso2022", "hz")
_TWO_BYTE = ("gb18030", "cp949", "cp950", "euc_jp")
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_META = re.compile(rb"""charset=["']?([\w-]{1,40})""", re.I)


def decode(data: bytes, label: str | None) -> str:
    for mark, name in _MARKS:
        if data.startswith(mark):
            return data.decode(name, "replace")
    if data[:400].count(0) * 8 > len(data[:400]):  # no text but UTF-16 is full of zeros
        return data.decode("utf-16-be" if data[:400:2].count(0) > data[1:400:2].count(0) else "utf-16-le", "replace")
    codec = _codec(label) or ("iso2022_jp_ext" if b"\x1b$B" in data else None)
    if codec and codec.startswith(_SEVEN_BIT) and data.isascii():
        return data.decode(codec, "replace")
    try:
        text = data.decode()
    except UnicodeDecodeError:
        pass
    else:
        # Valid UTF-8 outranks the label, as it hardly comes about by chance, except from a few two-byte characters.
        if codec not in _TWO_BYTE or max(text, default="") >= "\u0800":
            return text
    if codec:
        return data.decode(codec, "replace")
    damaged = data.decode(errors="replace")
    sound = len(damaged) - len(damaged.encode("ascii", "ignore")) - damaged.count("\ufffd")
    return damaged if sound > damaged.count("\ufffd") else data.decode("cp1252", "replace")


def label_in_html(data: bytes) -> str | None:
    match = _META.search(data, 0, 2000)
    return match[1].decode() if match else None


def _codec(label: str | None) -> str | None:
    """The codec for a label; None where the bytes are a better guide, as for ASCII and UTF-8."""
    if not label or len(label) > 40:
        return None
    label = label.strip("\"' ").lower().removeprefix("x-")
    try:
        name = codecs.lookup(_ALIASES.get(label, label)).name
    except (LookupError, ValueError):
        return None
    return name if name.startswith(_CHARACTER_SETS) else None
