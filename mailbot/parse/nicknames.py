"""The names that a thread makes up for its players: "Flubbs", "Frog" for Fro99er, "BiBob".

They are read only within a vote's mark, which shows that the word is a name, and only if no other player fits.
"""

import re
from collections.abc import Mapping
from difflib import SequenceMatcher

from rapidfuzz.distance import LCSseq

from mailbot.model.words import fold
from mailbot.parse.names import match

_SHARED, _SHARED_INSIDE = 4, 5  # letters in a row: with a name's beginning, or with any part of it
_LONG = 5  # letters, from which a word that comes close to one name is that name
_LONGEST = 40
_AS_LETTERS = str.maketrans("0134579", "oieastg")


def nicknamed(written: str, people: Mapping[str, str]) -> set[str]:
    """Everyone who could be meant. `people` maps folded names and aliases to names."""
    text = fold(written)[:_LONGEST]
    respelled = {
        own: name
        for key, name in people.items()
        for own in (re.sub(r"\d", "", key), key.translate(_AS_LETTERS))
        if own and own != key
    }
    fits = set(match([text], {**respelled, **people}).fits)
    fits = fits or {name for key, name in people.items() if _shares_a_run(text, key) or _abridges(written, key)}
    fits = fits or {name for name in people.values() if text.removesuffix("s") in map(fold, name.split()) and text[3:]}
    fits = fits or {name for key, name in people.items() if len(text) == 2 and key.startswith(text)}
    return fits or set(match([text], people).close if len(text) >= _LONG else ())


def _shares_a_run(text: str, key: str) -> bool:
    run = SequenceMatcher(None, text, key, autojunk=False).find_longest_match()
    return run.size >= (_SHARED_INSIDE if run.b else _SHARED) and (2 * run.size > len(text) or run.size == len(key))


def _abridges(written: str, key: str) -> bool:
    """Capitals within a word show that it is several, cut short."""
    text = fold(written)
    capitals = sum(map(str.isupper, written)) > 1 and len(key) >= 2 * len(text)
    return capitals and key[0] == text[0] and LCSseq.similarity(text, key) == len(text)
