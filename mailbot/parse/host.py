"""The host's commands: one to a line, in the same words by mail and on the command line."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from engine.orders import Refusal, Refused
from mailbot.model.words import fold
from mailbot.parse.hedges import RETRACTION
from mailbot.parse.markup import STYLE, lines_of, was_wrapped, without_bullet
from mailbot.parse.names import match
from mailbot.parse.replies import is_courtesy

_PHASE = r"(?P<phase>(?:n(?:ight)?|d(?:ay)?) ?\d{1,3})"
_WHO_AT = r"(?P<name>.+?)(?::| is| to| at| =)? (?P<text><?[^ ]+@.+)"
_LONGEST = 300
_WHOLE_REST = ("announce", "story")
_SYNONYMS = {"announcement": "announce", "unpause": "resume"}
_LEAD_IN = re.compile(r"(?i)(?:ok|please|(?:my )?commands|(?:please )?do this)[:,]?")

# Each command: what may follow its word, and an example to show when something else does.
FORMS = {
    "help": ("", "help"),
    "status": ("", "status"),
    "digest": ("", "digest"),
    "preview": (f"{_PHASE}?", "preview"),
    "log": ("", "log"),
    "pause": (r"(?:the game)?", "pause"),
    "resume": (r"(?:the game)?", "resume"),
    "extend": (rf"(?:(?:{_PHASE}|the deadline|the night|the day) )?(?:by )?(?P<text>\d.*)", "extend 12h"),
    "deadline": (r"(?P<text>.*(?:\d|midnight|noon).*)", "deadline 2027-01-31 23:00"),
    "resolve": (_PHASE, "resolve N2"),
    "approve": (_PHASE, "approve N2"),
    "undo": (_PHASE, "undo N2"),
    "end": (r"(?:the game)?", "end"),
    "as": (None, "as NAME: spy NAME"),
    "tell": (None, "tell NAME: text"),
    "announce": (None, "announce: text"),
    "story": (None, "story: text"),
    "outed": (r"(?P<name>.+)", "outed NAME"),
    "modkill": (r"(?P<name>.+)", "modkill NAME"),
    "replace": (r"(?P<name>.+?)(?: (?:with|by) (?P<other>.+))?", "replace NAME with BACKUP"),
    "address": (f"(?:of )?{_WHO_AT}", "address NAME name@example.org"),
    "player": (_WHO_AT, "player NAME name@example.org"),
    "backup": (r"(?P<name>[^@]+?)(?:(?::| is| at| =)? (?P<text><?[^ ]+@.+))?", "backup NAME name@example.org"),
    "spectator": (_WHO_AT, "spectator NAME name@example.org"),
    "drop": (r"(?P<name>.+)", "drop NAME"),
}


@dataclass(frozen=True)
class HostCommand:
    word: str
    source: str
    name: str = ""
    other: str = ""
    phase: str = ""
    text: str = ""


def parse_host(text: str, *, wrapped: bool = False) -> list[HostCommand | Refusal]:
    """A line without a command's word is only talk. A command in the midst of talk is asked about, not obeyed."""
    lines = [line.text for line in lines_of(text)]
    found: list[HostCommand | Refusal] = []
    paragraph, prose = 0, ""  # where in `found` the paragraph begins, and its last line if that was talk
    for n, line in enumerate(lines):
        read, last = _line(line), found[-1] if len(found) > paragraph else None
        broken = wrapped and n > 0 and was_wrapped(lines[n - 1], line)
        if not line.strip():
            paragraph, prose = len(found), prose if prose.endswith(":") else ""
        elif isinstance(last, HostCommand) and last.word in ("as", "tell") and not isinstance(read, HostCommand):
            found[-1] = replace(last, text=f"{last.text}{' ' if broken else chr(10)}{line}".strip())
        elif isinstance(read, HostCommand):
            # "End." closes many a tale, and reveals every role.
            unsure = prose and (read.word == "end" or not prose.endswith((".", "!")))
            if broken or unsure:
                found.append(Refusal("wrapped" if broken else "host_doubt", read.source))
            else:
                found.append(
                    replace(read, text="\n".join([read.text, *lines[n + 1 :]]).strip())
                    if read.word in _WHOLE_REST
                    else read
                )
            if read.word in _WHOLE_REST:
                break
        elif read is not None:
            found.append(read)
            if read.reason == "host_stopped":
                break
        elif RETRACTION.search(line) or re.match(r"(?i)\W*(?:unless|or|only if|if)\b.*[^:,]$", line[:_LONGEST]):
            found[paragraph:] = [Refusal("host_doubt", earlier.source) for earlier in found[paragraph:]]
        if line.strip() and not is_courtesy(line):
            relayed = isinstance(last, HostCommand) and last.word == "as"
            businesslike = relayed or isinstance(read, HostCommand) or (read and len(line.split()) < 4)
            prose = "" if businesslike or _LEAD_IN.fullmatch(line.strip()) else line.strip()
    return found


def _line(line: str) -> HostCommand | Refusal | None:
    source = without_bullet(line).strip()
    shown = source[:_LONGEST]
    found = re.match(r"(?i)[*\"“]{0,2}(?:\[b\])?(?:(?:please|ok|okay|hi|hello|now)[,.!]? ){0,3}([a-z]+)\b", source)
    if not found or (word := _SYNONYMS.get(found[1].lower(), found[1].lower())) not in FORMS:
        return None
    (pattern, example), rest = FORMS[word], source[found.end() :]
    if pattern is not None:
        values = _arguments(pattern, rest)
        return Refusal("host_unclear", shown, name=example) if values is None else HostCommand(word, shown, **values)
    name, colon, body = rest.partition(":")
    if colon and bool(name.strip()) != (word in _WHOLE_REST):
        return HostCommand(word, shown, name.strip(), text=body.strip())
    if word in _WHOLE_REST or len(source.split()) < 7:  # a longer "as" or "tell" is only how a sentence begins
        return Refusal("host_stopped", shown, name=example)
    return None


def _arguments(pattern: str, rest: str) -> dict[str, str] | None:
    plain = " ".join(rest.removeprefix(":").removesuffix("[/b]").split())
    if len(plain) > _LONGEST or plain.endswith("?"):
        return None
    parts = re.fullmatch(
        pattern, re.sub(r'(?i)(?:,? ?\b(?:please|thanks|now)){0,2}[.!]?(?:\*\*|["”])?$', "", plain), re.I
    )
    if parts is None:
        return None
    values = {key: value or "" for key, value in parts.groupdict().items()}
    if phase := values.get("phase"):
        values["phase"] = phase[0].upper() + str(int(re.sub(r"\D", "", phase)))
    return values


def person_named(written: str, people: Mapping[str, str]) -> str:
    """`people` maps folded names to names."""
    found = match(
        [fold(written)] if fold(written) in people else [fold(w) for w in STYLE.sub("", written).split()], people
    )
    if found.name is None:
        raise Refused(
            Refusal("ambiguous" if found.fits else "unknown_name", name=written, names=found.fits or found.close)
        )
    return found.name
