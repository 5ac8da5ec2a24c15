"""Where the text of a host's `tell`, `announce` or `story` ends, and which lines in it read as commands."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from mailbot.model.commands import HOST_WORDS
from mailbot.parse.host_line import WHOLE_REST, HostLine

_SIGN_OFF = re.compile(r"(?i)\W*(?:thanks|thank you|thx|cheers|(?:best |kind )?regards|best)\W*")  # to the bot
Command = Callable[[str], HostLine | None]  # what a line would be by itself, if that is a command which could apply


@dataclass(frozen=True)
class Extent:
    end: int  # the line after its last
    inner: tuple[int, ...] = ()


def speaks(line: HostLine) -> bool:
    return HOST_WORDS[line.word].form.pattern is None


def extent(word: str, lines: Sequence[str], first: int, command: Command, aside: Command) -> Extent:
    """Of the text that begins on line `first`. "End." closes many a tale, so a word alone is never a command in one."""
    read: list[int] = []
    asides: list[int] = []
    for n in range(first + 1, len(lines)):
        if (own := command(lines[n])) and own.word == "votes":  # which heads many a list within a text
            continue
        if own and speaks(own) and word not in WHOLE_REST:
            return Extent(n, tuple(sorted(read + asides)))
        asides += [n] if not own and aside(lines[n]) else []
        read += [n] if own and (own.parts or speaks(own)) else []
    end = closing = len(lines)
    if read and word not in WHOLE_REST:
        signed = closing - 2 > first and len(lines[-1].split()) == 1 and _SIGN_OFF.fullmatch(lines[-2])
        closing -= bool(signed)
        while closing - 1 > first and (
            closing - 1 in read or not lines[closing - 1].strip() or _SIGN_OFF.fullmatch(lines[closing - 1])
        ):
            closing -= 1
            end = closing if closing in read else end
        if next(line for line in reversed(lines[first:end]) if line.strip()).rstrip().endswith(":"):
            end = len(lines)  # the text leads to them, so they may be its last words
    return Extent(end, tuple(sorted(n for n in read + asides if n < end)))
