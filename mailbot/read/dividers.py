"""Recognise what begins a signature or an unmarked quote: "--", "-----Original Message-----" or copied headers."""

import re
from collections.abc import Sequence
from itertools import takewhile

from mailbot.read import phrases
from mailbot.read.attributions import ADDRESS, has_date, has_day_and_time, is_name
from mailbot.read.lines import BodyLine, SkipKind, carries_free_text, is_labelled

_FIELD_OF = {label: field for field, labels in phrases.FIELDS.items() for label in labels}
_FIRST_WORDS = {label.split()[0] for label in _FIELD_OF}
_FIELD = re.compile(r"([^:：]{1,30})[:：]")
_RULE_CHARACTERS = "-_=*—–―─‐ "
_BLOCK_LINES = 12  # long lists of addresses wrap, and some clients put a blank line after each field
_LONGEST = 500
_SENT_FROM_MY = ("sent from my ", "envoyé de mon ", "enviado desde mi ", "enviado do meu ", "sendt fra min ")


def is_rule(bare: str) -> bool:
    return len(bare) > 2 and not bare.strip(_RULE_CHARACTERS)


def titled_rule(bare: str) -> SkipKind | None:
    """Whether a line such as "-----Original Message-----" introduces a quote or a forward. None if it is neither."""
    if len(bare) > _LONGEST:
        return None
    ruled = bare[0] in _RULE_CHARACTERS and bare[1:2] in _RULE_CHARACTERS
    title = bare.strip(_RULE_CHARACTERS + ":：<>").lower().replace("’", "'")
    if title in phrases.FORWARDED or (ruled and title.startswith(phrases.FORWARDED)):
        return "forward"
    if title in phrases.ORIGINAL and (ruled or title != "original"):
        return "quote"
    # Some clients put the rule on the same line as the quoted header, or as the sender's last words.
    if "---" in bare and not carries_free_text(bare):
        for piece in bare.lower().split("---"):
            if (title := piece.strip("- ")) in phrases.ORIGINAL or title in phrases.FORWARDED:
                return "quote" if title in phrases.ORIGINAL else "forward"
    return None


def starts_header_block(lines: Sequence[BodyLine], start: int) -> bool:
    """Whether the From, Sent, To and Subject of a quoted mail begin at this line."""
    if _starts_bare_block(lines, start):
        return True
    label = _label(lines[start].bare)
    if label is None:
        return False
    block = [line.bare[:_LONGEST] for line in lines[start : start + _BLOCK_LINES] if line.bare]
    fields = [_FIELD_OF.get(_label(text) or "") for text in block]
    known = set(fields) - {None}
    if fields[0] == "from" and label != "no":  # Latvian's "No:" is also an English answer
        return bool(known & {"date", "subject"}) or any(
            ADDRESS.search(text) for text, field in zip(block, fields, strict=True) if field
        )
    if fields[0] and len(fields) > 1 and fields[1] and len(known) >= 3:
        return True
    return _has_header_shape(block)


def _starts_bare_block(lines: Sequence[BodyLine], start: int) -> bool:
    """A header block with no colons, as in "Von Winter". Prose can begin so too, so each value must fit its field."""
    if _bare_field(lines[start].bare) != "from":
        return False
    block = [line.bare[:_LONGEST] for line in lines[start : start + _BLOCK_LINES] if line.bare][:4]
    fields = set(takewhile(bool, map(_bare_field, block)))
    around = [*(line.bare[:_LONGEST] for line in lines[max(0, start - 2) : start]), *block[: len(fields)]]
    return len(fields) > 2 or (len(fields) == 2 and any(ADDRESS.search(t) or has_day_and_time(t) for t in around))


def _bare_field(bare: str) -> str | None:
    words = bare[:_LONGEST].split(" ", 3)
    if words[0].strip("*_").lower() not in _FIRST_WORDS:
        return None
    for size in (3, 2, 1):
        if len(words) > size and (field := _FIELD_OF.get(" ".join(words[:size]).strip("*_").lower())):
            value = " ".join(words[size:])
            fits = has_date(value) if field == "date" else field == "subject" or ADDRESS.search(value) or is_name(value)
            return field if fits else None
    return None


def _has_header_shape(block: Sequence[str]) -> bool:
    """For an unlisted language: three fields, with an address in the first or third and a date after the first."""
    if len(block) < 3 or not all(_label(text) for text in block[:3]):
        return False
    return any(ADDRESS.search(text) for text in block[:3:2]) and any(has_day_and_time(text) for text in block[1:3])


def _label(bare: str) -> str | None:
    match = _FIELD.match(bare)
    if not match or match[1][-1].isdigit() or carries_free_text(bare):
        return None
    label = match[1].strip("*_ ").lower()
    return None if label.startswith("as ") else label


def is_signature_mark(bare: str) -> bool:
    return bare == "--"


def is_client_signature(bare: str) -> bool:
    """Whether this is a line such as "Sent from my iPhone"."""
    text = bare[:_LONGEST].lower().lstrip("-—–*_( ")
    if not (text.startswith(phrases.SENT_FROM) or text.rstrip(".。").endswith(phrases.SENT_FROM_LAST)):
        return False
    if is_labelled(text) or ";" in text:
        return False
    return any(device in text for device in phrases.DEVICES) or (text.startswith(_SENT_FROM_MY) and text.count(" ") < 6)
