"""The host's commands: one to a line, in the same words by mail and on the command line."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, get_args

from engine.orders import Refusal, Refused
from mailbot.model.desk import DESK, HostCommand, Unclear
from mailbot.model.records import Game
from mailbot.model.values import seconds
from mailbot.model.words import fold
from mailbot.parse.grammar import parse
from mailbot.parse.hedges import RETRACTION
from mailbot.parse.markup import STYLE, lines_of, was_wrapped, without_bullet
from mailbot.parse.names import match
from mailbot.parse.player import check_length, commands_of, speaker_for
from mailbot.parse.replies import is_courtesy
from mailbot.parse.times import moment

_LONGEST, _LONGEST_TEXT = 300, 20_000
_WHOLE_REST = ("announce", "story")
_SYNONYMS = {"announcement": "announce", "unpause": "resume"}
_LEAD_IN = re.compile(r"(?i)(?:ok|please|(?:my )?commands|(?:please )?do this)[:,]?")


@dataclass(frozen=True)
class HostLine:
    """A command whose names and values are still as they were written."""

    word: str
    source: str
    parts: dict[str, str] = field(default_factory=dict)
    text: str = ""  # after its colon


def host_commands(game: Game, text: str, at: int, *, wrapped: bool = False) -> Iterator[HostCommand]:
    """Each is read against the game as it stands when it is asked for: it may name someone whom the last one added."""
    for line in parse_host(text, wrapped=wrapped, names=[person.name for person in game.people]):
        yield bind(line, game, at)


def parse_host(text: str, *, wrapped: bool = False, names: Sequence[str] = ()) -> list[HostLine | Refusal]:
    """A line without a command's word is only talk. A command in the midst of talk is asked about, not obeyed."""
    lines = [line.text for line in lines_of(text)]
    found: list[HostLine | Refusal] = []
    paragraph, prose = 0, ""  # where in `found` the paragraph begins, and its last line if that was talk
    for n, line in enumerate(lines):
        read, last = _line(line, names), found[-1] if len(found) > paragraph else None
        broken = wrapped and n > 0 and was_wrapped(lines[n - 1], line)
        if not line.strip():
            paragraph, prose = len(found), prose if prose.endswith(":") else ""
        elif isinstance(last, HostLine) and last.word in ("as", "tell") and not isinstance(read, HostLine):
            found[-1] = replace(last, text=f"{last.text}{' ' if broken else chr(10)}{line}".strip())
        elif isinstance(read, HostLine):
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
            relayed = isinstance(last, HostLine) and last.word == "as"
            businesslike = relayed or isinstance(read, HostLine) or (read and len(line.split()) < 4)
            prose = "" if businesslike or _LEAD_IN.fullmatch(line.strip()) else line.strip()
    return found


def _line(line: str, names: Sequence[str]) -> HostLine | Refusal | None:
    source = without_bullet(line).strip()
    shown = source[:_LONGEST]
    found = re.match(r"(?i)[*\"“]{0,2}(?:\[b\])?(?:(?:please|ok|okay|hi|hello|now)[,.!]? ){0,3}([a-z]+)\b", source)
    if not found or (word := _SYNONYMS.get(found[1].lower(), found[1].lower())) not in DESK:
        return None
    form, rest = DESK[word].form, source[found.end() :]
    names = names if "name" in DESK[word].__annotations__ else ()
    if form.pattern is not None:
        parts = _arguments(form.pattern, rest, names)
        return Refusal("host_unclear", shown, name=form.example) if parts is None else HostLine(word, shown, parts)
    colon = _masked(rest[:_LONGEST], names).find(":")
    if colon >= 0 and bool(name := rest[:colon].strip()) != (word in _WHOLE_REST):
        return HostLine(word, shown, {"name": name}, rest[colon + 1 :].strip())
    if word in _WHOLE_REST or len(source.split()) < 7:  # a longer "as" or "tell" is only how a sentence begins
        return Refusal("host_stopped", shown, name=form.example)
    return None


def _masked(text: str, names: Sequence[str]) -> str:
    """The text, as long as before, with nothing left in a name such as "Who?" or "Stand By Me" that means something."""
    for name in sorted(
        (name for name in names if not name.isalnum() or fold(name) == fold(text)), key=len, reverse=True
    ):
        text = re.sub(rf"(?i)(?<![\w@.]){re.escape(name)}(?![\w@])", lambda found: "x" * len(found[0]), text)
    return text


def _arguments(pattern: str, rest: str, names: Sequence[str]) -> dict[str, str] | None:
    plain = " ".join(rest.removeprefix(":").split())
    if len(plain) > _LONGEST or (masked := _masked(plain, names).removesuffix("[/b]").rstrip()).endswith("?"):
        return None
    bare = re.sub(r'(?i)(?:,? ?\b(?:please|thanks|now)){0,2}[.!]?(?:\*\*|["”])?$', "", masked)
    found = re.fullmatch(pattern, bare, re.I)
    return found and {key: plain[slice(*found.span(key))] for key, value in found.groupdict().items() if value}


def bind(line: HostLine | Refusal, game: Game, at: int) -> HostCommand:
    """Read each part as the annotation of its field says."""
    if isinstance(line, Refusal):
        return Unclear(line, source=line.source)
    kind, values = DESK[line.word], dict[str, Any]()
    try:
        for own in (own for own in fields(kind) if not own.kw_only):
            written = line.parts.get(own.name, None if kind.form.pattern is not None else line.text)
            if written is not None:
                values[own.name] = _value(get_args(own.type)[1:], written, game, at, values.get("name", ""))
    except Refused as refused:
        return Unclear(refused.refusal, line.word, source=line.source)
    except (ValueError, OverflowError):
        refusal = Refusal("bad_length") if "length" in line.parts else Refusal("host_unclear", name=kind.form.example)
        return Unclear(refusal, line.word, source=line.source)
    return kind(**values, source=line.source)


def _value(how: tuple[str, ...], written: str, game: Game, at: int, name: str) -> object:
    match how:
        case ["seated"]:
            return person_named(written, {fold(name): name for name in game.seated})
        case ["known"]:
            return person_named(written, {fold(person.name): person.name for person in game.people})
        case ["phase"]:
            return written[0].upper() + str(int(re.sub(r"\D", "", written)))
        case ["length"]:
            return seconds(written)
        case ["time"]:
            return moment(written, game.clock.timezone, at)
        case ["list"]:
            return tuple(re.split(r",? and |[, ]+", written))
        case ["text"]:
            return check_length(written, _LONGEST_TEXT)
        case ["orders"]:
            speaker = speaker_for(game, name)
            if not (reading := parse(speaker, check_length(written, _LONGEST_TEXT), wrapped=False)):
                raise Refused(Refusal("nothing"))
            return tuple(commands_of(speaker, reading))
    return written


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
