"""Read one line as a host's command. The words are the same by mail and on the command line.

`read_line` matches the command's pattern, and `bind` then turns each part into a name, a time or another value.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import datetime, timedelta
from typing import Any, get_args
from zoneinfo import ZoneInfo

from engine.orders import NOBODY, Refusal, Refused
from mailbot.model.commands import HOST_WORDS, HostCommand
from mailbot.model.readings import Unclear
from mailbot.model.records import Game
from mailbot.model.values import hour, seconds
from mailbot.model.words import fold
from mailbot.parse.counts import count_lines
from mailbot.parse.grammar import parse
from mailbot.parse.host_names import person_named, readers_named, spellings_of, team_named, winners_named
from mailbot.parse.lexicon import NO_LYNCH
from mailbot.parse.player import check_length, commands_of, speaker_for
from mailbot.read.markup import without_bullet

LONGEST_LINE, LONGEST_TEXT = 300, 20_000
WHOLE_REST = ("announce", "story", "votes")  # the text of these commands may run to the end of the message
LIKE_ORDERS = ("kill", "protect", "block", "redirect")  # players have these verbs too
# With no player's name after it, such a word begins an ordinary sentence.
_EVERYDAY = ("give", "take", "role", "chat", "release", "activity", "approval", *LIKE_ORDERS)
_ADDRESSEES = r"(?P<name>.+?)(?:,? (?P<timing>at once|with the result|at dawn))?"
_AFTER_THE_COLON = (("text",), ("orders",), ("count",))
_COUNTS = {"one": 1, "once": 1, "two": 2, "twice": 2, "three": 3, "four": 4, "five": 5}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


@dataclass(frozen=True)
class HostLine:
    """A command whose names and values are still as they were written."""

    word: str
    source: str
    parts: dict[str, str] = field(default_factory=dict)
    text: str = ""  # after its colon

    @property
    def takes_text(self) -> bool:
        return HOST_WORDS[self.word].form.pattern is None


def read_line(line: str, names: Sequence[str] = ()) -> HostLine | Refusal | None:
    """Returns a refusal if the line is a malformed command, and None if it is no command. `names` are the people's."""
    source = without_bullet(line).strip()
    shown = source[:LONGEST_LINE]
    found = re.match(r"(?i)[*\"“]{0,2}(?:\[b\])?(?:(?:please|ok|okay|hi|hello|now)[,.!]? ){0,3}([a-z]+)\b", source)
    synonyms = {synonym: word for word, kind in HOST_WORDS.items() for synonym in kind.form.synonyms.split()}
    if not found or (word := synonyms.get(found[1].lower(), found[1].lower())) not in HOST_WORDS:
        return None
    rest = source[found.end() :]
    sharing = (own for own, kind in HOST_WORDS.items() if kind.form.shares == word)
    word = next((own for own in sharing if _arguments(HOST_WORDS[own].form.pattern or "", rest, ()) is not None), word)
    form = HOST_WORDS[word].form
    names = names if "name" in HOST_WORDS[word].__annotations__ else ()
    if form.pattern is not None:
        parts = _arguments(form.pattern, rest, names)
        if parts is None and word in _EVERYDAY and rest.strip() and not any(fold(n) in fold(rest) for n in names):
            return None
        return Refusal("host_unclear", shown, name=form.example) if parts is None else HostLine(word, shown, parts)
    colon = _masked(rest[:LONGEST_LINE], names).find(":")
    if colon >= 0 and bool(name := rest[:colon].strip()) != (word in WHOLE_REST):
        parts = _arguments(_ADDRESSEES, name, names) if word == "tell" else None
        parts = parts | {"readers": parts["name"]} if parts else {"name": name}
        return HostLine(word, shown, parts, rest[colon + 1 :].strip())
    if word == "votes":  # with more words and no colon, it is an ordinary sentence
        return HostLine(word, shown) if not rest.strip("*") else None
    if word in WHOLE_REST or len(source.split()) < 7:  # a longer line with "as" or "tell" is an ordinary sentence
        return Refusal("host_stopped", shown, name=form.example)
    return None


def _masked(text: str, names: Sequence[str]) -> str:
    """Replace names such as "Who?" or "Stand By Me" with as many x's, so that no part of them is read as syntax."""
    risky = [name for name in names if not name.isalnum() or fold(name) == fold(text)]
    for name in sorted(risky, key=len, reverse=True):
        text = re.sub(rf"(?i)(?<![\w@.]){re.escape(name)}(?![\w@])", lambda found: "x" * len(found[0]), text)
    return text


def _arguments(pattern: str, rest: str, names: Sequence[str]) -> dict[str, str] | None:
    plain = " ".join(rest.removeprefix(":").split())
    if len(plain) > LONGEST_LINE or (masked := _masked(plain, names).removesuffix("[/b]").rstrip()).endswith("?"):
        return None
    bare = re.sub(r'(?i)(?:,? ?\b(?:please|thanks|now)){0,2}[.!]?(?:\*\*|["”])?$', "", masked)
    if not (found := re.fullmatch(pattern, bare, re.I)):
        return None
    return {key.rstrip("_"): plain[slice(*found.span(key))] for key, value in found.groupdict().items() if value}


def bind(line: HostLine | Refusal, game: Game, at: int, *, veiled: bool = False) -> HostCommand:
    """Make the command, or an `Unclear`. The annotation of each of the command's fields says how to read its part.

    A `veiled` host plays, so no answer may depend on which teams and sides there are.
    """
    if isinstance(line, Refusal):
        if line.name.startswith(("resolve", "approve")) and game.running:
            line = replace(line, name=f"{line.name.split()[0]} {game.state.phase}")
        return Unclear(line, source=line.source)
    kind, values = HOST_WORDS[line.word], dict[str, Any]()
    try:
        for own in (own for own in fields(kind) if not own.kw_only or own.name == "text"):
            how = get_args(own.type)[1:]
            written = line.text if how in _AFTER_THE_COLON else line.parts.get(own.name)
            if written is not None and how in (("addressee",), ("readers",), ("winners",)):
                values[own.name] = _people(how[0], written, game, veiled)
            elif written is not None:
                values[own.name] = _value(how, written, game, at, values.get("name", ""), veiled)
    except Refused as refused:
        return Unclear(refused.refusal, line.word, source=line.source)
    except (ValueError, OverflowError):
        refusal = Refusal("bad_length") if "length" in line.parts else Refusal("host_unclear", name=kind.form.example)
        return Unclear(refusal, line.word, source=line.source)
    return kind(**values, source=line.source)


def _value(how: tuple[str, ...], written: str, game: Game, at: int, name: str, veiled: bool) -> object:
    match how:
        case ["seated"]:
            return person_named(written, spellings_of(game, game.seated))
        case ["known"]:
            return person_named(written, spellings_of(game, [person.name for person in game.people]))
        case ["seated or nobody"]:
            people = spellings_of(game, game.seated)
            return NOBODY if fold(written) in NO_LYNCH - people.keys() else person_named(written, people)
        case ["team"]:
            return "" if veiled else team_named(written, game)
        case ["flag"]:
            return True
        case ["word"]:
            return written.lower()
        case ["timing"]:
            return "now" if written.lower() == "at once" else "result"
        case ["uses"]:
            return _COUNTS.get(written.lower()) or int(written)
        case ["phase"]:
            return written[0].upper() + str(int(re.sub(r"\D", "", written)))
        case ["length"]:
            return seconds(written)
        case ["time"]:
            return _moment(written, game.clock.timezone, at)
        case ["list"]:
            # A name on a forum may have spaces in it, so it runs up to a comma or the next contact.
            contacts = re.split(r",? and (?=\S*@|(?i:forum:|web$))|, *| +(?=\S*@|(?i:forum):)", written)
            return tuple(
                word for own in contacts for word in ([own] if own.lower().startswith("forum:") else own.split())
            )
        case ["text"]:
            return check_length(written, LONGEST_TEXT)
        case ["count"]:
            people = spellings_of(game, game.seated)
            return count_lines(check_length(written, LONGEST_TEXT), lambda words: person_named(words, people))
        case ["orders"]:
            speaker = speaker_for(game, name)
            reading = parse(speaker, check_length(written, LONGEST_TEXT), wrapped=False)
            if not reading:
                raise Refused(Refusal("nothing"))
            return tuple(commands_of(speaker, reading))
    return written


def _people(how: str, written: str, game: Game, veiled: bool) -> object:
    if how == "winners":
        return winners_named(written, game, veiled=veiled)
    readers = readers_named(written, game, veiled=veiled)
    if how == "readers":
        return readers if len(readers) > 1 else ()
    return readers[0] if len(readers) == 1 else written


def _moment(text: str, zone: str, now: float) -> int:
    """Read an ISO time, or "9pm" after "today", "tomorrow", a weekday, a date or nothing. Else raise ValueError."""
    local, written = datetime.fromtimestamp(now, ZoneInfo(zone)), text.strip().lower().replace("noon", "12:00")
    if written == "midnight":  # with a day beside it, it could mean either end of that day
        written = "00:00"
    if re.fullmatch(r"\d{4}-\d\d-\d\d[t ]\d\d:\d\d[0-9:.]*(z|[+-][0-9:]+)?", written):
        exact = datetime.fromisoformat(written.upper())
        return int((exact if exact.tzinfo else exact.replace(tzinfo=local.tzinfo)).timestamp())
    written = written.removeprefix("at ")
    if not (found := re.fullmatch(r"(?:([a-z]{3,9}|\d{4}-\d\d-\d\d),? )?(?:at )?(\d.*(?:[:.]\d\d|m))", written)):
        raise ValueError(text)
    hours, minutes = map(int, hour(found[2]).split(":"))
    today, day = local.replace(hour=hours, minute=minutes, second=0, microsecond=0, fold=0), found[1] or ""
    if day[:1].isdigit():
        return int(datetime.fromisoformat(f"{day}T{hours:02}:{minutes:02}").replace(tzinfo=local.tzinfo).timestamp())
    if day in ("today", "tomorrow"):
        return int((today + timedelta(days=1 if day == "tomorrow" else 0)).timestamp())
    for coming in (today + timedelta(days) for days in range(8)):
        if coming.timestamp() > now and _WEEKDAYS[coming.weekday()].startswith(day):
            return int(coming.timestamp())
    raise ValueError(text)
