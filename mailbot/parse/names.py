"""Match a written name: exactly, else by its beginning, one of its words or its initials, else as a typo or a piece."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from rapidfuzz.distance import OSA, LCSseq

from mailbot.model.words import fold
from mailbot.parse.lexicon import HEDGES, NOT_NAMES

_SHORTEST_PIECE = 3
_LONG_WORD = 6  # letters; a word of a name that is this long is still recognised with one typo
_RUN_TOGETHER = 8  # letters; a name this long may be several words run together
_MINOR_WORDS = ("the", "of", "and", "a")
# Stands in for each character that a mail's wrong charset has garbled. It is a letter, so that its word stays whole.
SPOILED = "ʔ"
_CONTINUATION = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"  # the later bytes of UTF-8, read as Windows-1252
_GARBLE = re.compile(f"\ufffd|[ÂÃÄÅÎÏÐÑ]{_CONTINUATION}|â{_CONTINUATION}{{2}}")


@dataclass(frozen=True)
class Match:
    """The names that fit. If none does, `close` may have some to suggest."""

    fits: tuple[str, ...] = ()
    close: tuple[str, ...] = ()

    @property
    def name(self) -> str | None:
        return self.fits[0] if len(self.fits) == 1 else None


def match(words: Sequence[str], names: Mapping[str, str], *, capitals: bool = False) -> Match:
    """Match folded `words`. `names` maps each folded spelling to its name. A garbled word is never more than close.

    `capitals` says that the words were typed in capitals: "IS" may be initials, where "is" is only a word.
    """
    text = "".join(words)
    if text in names:
        return Match((names[text],))
    if SPOILED in text:
        return Match(close=_distinct(_before_garbling(text, names)))
    if len(words) > 1 and words[0] == "the":
        return match(words[1:], names)
    # A hedge or a whole name among the words means something, so they are not one mistyped name.
    if len(text) < 2 or any(word in HEDGES or word in names for word in words):
        return Match()
    people = set(names.values())
    initialled = [name for name in people if text in _short_forms(name)[1]]
    if initialled:  # others may shorten to the same letters
        initialled += [n for n in people if any(_is_subsequence(text, own) for own in _short_forms(n)[1])]
    if text in NOT_NAMES:
        return Match(_distinct(initialled if capitals else ()))
    with_the_word = [name for name in people if text in _short_forms(name)[0]]
    if fits := _distinct((*_beginning_with(text, names), *initialled, *with_the_word)):
        return Match(fits)
    near = resembling(text, names)
    pieces = [name for key, name in names.items() if len(text) >= _SHORTEST_PIECE and text in key]
    if near.fits or pieces:
        return Match(_distinct((*near.fits, *pieces)))
    if mistyped := _distinct(name for name in people if len(text) >= _LONG_WORD and _is_typo_of_a_word(text, name)):
        return Match(mistyped)
    shortened = _distinct(_shortened(text, names, capitals))
    if len(text) >= _SHORTEST_PIECE and shortened:
        return Match(shortened)
    # Two letters, or a typo in only the beginning of a name, are enough for a suggestion but not for a match.
    typos = 1 if len(text) > 3 else 0
    nearly = (name for key, name in names.items() if OSA.distance(text, key[: len(text)]) <= typos)
    return Match(close=near.close or _distinct(nearly) or shortened)


def resembling(text: str, names: Mapping[str, str]) -> Match:
    """The names that begin with a folded text, or of which it could be a typo."""
    if begun := _distinct(_beginning_with(text, names)):
        return Match(begun)
    if len(text) < _SHORTEST_PIECE:
        return Match()
    typos = 0 if len(text) < 4 else 1 if len(text) < 8 else 2
    distances = {key: OSA.distance(text, key, score_cutoff=typos + 1) for key in names}
    for key in (key for key in names if key[-1:].isdigit()):
        distances[key] = min(distances[key], OSA.distance(text, _unnumbered(key)))
    best = min(distances.values(), default=typos + 1)
    if best <= typos:
        # A typo in a very short name makes another word: "Lucy" is not "Luc".
        near = _distinct(names[key] for key, distance in distances.items() if distance <= best + 1)
        sure = len(near) > 1 or any(len(key) > 3 for key, distance in distances.items() if distance == best)
        return Match(near) if sure else Match(close=near)
    return Match(close=_distinct(name for key, name in names.items() if distances[key] == typos + 1 < len(text) / 2))


def _unnumbered(key: str) -> str:
    """A name without its final digits, which people leave out: "nora1990" is "nora"."""
    return bare if len(bare := key.rstrip("0123456789")) > _SHORTEST_PIECE else key


def _beginning_with(text: str, names: Mapping[str, str]) -> list[str]:
    return [name for key, name in names.items() if key.startswith(text)] if len(text) >= _SHORTEST_PIECE else []


@lru_cache(maxsize=4096)
def _short_forms(name: str) -> tuple[frozenset[str], frozenset[str]]:
    """A name's words, and the ways to write its initials."""
    shape = "".join("0" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else " " for c in name)
    parts = [fold(name[slice(*found.span())]) for found in re.finditer("A+(?!a)|A?a+", shape)]
    lettered = [fold(name[found.start()]) for found in re.finditer("A|(?<![Aa])a", shape)]
    spellings = (parts, [part for part in parts if part not in _MINOR_WORDS], lettered)
    return frozenset(parts), frozenset("".join(part[:1] for part in spelling) for spelling in spellings)


def _is_typo_of_a_word(text: str, name: str) -> bool:
    return any(len(word) >= _LONG_WORD and OSA.distance(text, word) == 1 for word in _short_forms(name)[0])


def _shortened(text: str, names: Mapping[str, str], capitals: bool) -> list[str]:
    """The run-together names whose initials this could be, as "sok" could be of "silentowlking"."""
    if len(text.rstrip("0123456789")) > 4 or not (capitals or not re.search("[aeiouy]", text[1:])):
        return []
    return [name for key, name in names.items() if len(key) >= _RUN_TOGETHER and _is_subsequence(text, key)]


def _is_subsequence(text: str, letters: str) -> bool:
    return letters[:1] == text[0] and LCSseq.similarity(text, letters) == len(text)


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set(names)))


def marked(text: str) -> str:
    """The text with SPOILED in place of each garbled character. Its length stays the same."""
    return text if text.isascii() else _GARBLE.sub(lambda found: SPOILED * len(found[0]), text)


def _before_garbling(text: str, names: Mapping[str, str]) -> list[str]:
    """The names that a folded text could have been, before its letters beyond ASCII were garbled."""
    pieces = re.split(f"{SPOILED}+", text)
    if len(pieces) > 6:
        return []
    pattern = re.compile(".{1,12}".join(map(re.escape, pieces)))
    fitting = [name for key, name in names.items() if pattern.fullmatch(key)]
    return [name for name in fitting if not name.isascii()] or fitting
