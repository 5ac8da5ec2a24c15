"""Find the target of a marked vote, which may be a nickname: "Flubbs", "BiBob", or "Frog" for Fro99er.

A nickname is read only within a vote's mark, which shows that the word is a name, and only if no other player fits.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from difflib import SequenceMatcher

from rapidfuzz.distance import LCSseq

from engine.orders import Refused, Request
from mailbot.model.words import fold
from mailbot.parse.arguments import Arguments, arguments
from mailbot.parse.lexicon import HEDGES, NOT_NAMES
from mailbot.parse.names import match
from mailbot.parse.vocabulary import Speaker, Word, keys_of

_LONGEST_NAME = 4  # words
_SHARED, _SHARED_INSIDE = 4, 5  # letters in a row: with a name's beginning, or with any part of it
_LONG = 5  # letters; a word this long that comes close to just one name is taken for that name
_LONGEST_NICKNAME = 40
_AS_LETTERS = str.maketrans("0134579", "oieastg")


def target_of(speaker: Speaker, own: list[Word], tail: list[Word]) -> Arguments:
    """The target of a marked vote, which may be a nickname. `own` are the words within the mark."""
    try:
        return arguments(speaker, "vote", own)
    except Refused as refused:
        if len(tail) > len(own):
            with suppress(Refused):
                return arguments(speaker, "vote", tail)
        keys, people = keys_of(own), speaker.vocabulary.people
        plain = len(keys) <= _LONGEST_NAME and HEDGES.keys().isdisjoint(keys) and NOT_NAMES.isdisjoint(keys)
        if plain and refused.refusal.reason == "unknown_name":
            fits = _nicknamed("".join(word.text for word in own), people)
            guess = "".join(keys) if speaker.public else ""  # in private, a name that only comes close is proposed
            fits = fits or set(match([guess], people).close if len(guess) >= _LONG else ())
            fits = fits or {name for key in keys if len(key) > 3 for name in match([key], people).fits}
            if len(fits) == 1:
                return Arguments(Request("vote", fits.pop()), len(own))
        raise


def _nicknamed(written: str, people: Mapping[str, str]) -> set[str]:
    """Everyone who could be meant. `people` maps folded names and aliases to names."""
    text = fold(written)[:_LONGEST_NICKNAME]
    spellings = ((key, own) for key in people for own in (re.sub(r"\d", "", key), key.translate(_AS_LETTERS)))
    respelled = {own: people[key] for key, own in spellings if own and own != key}
    fits = set(match([text], {**respelled, **people}).fits)
    fits = fits or {name for key, name in people.items() if _shares_a_run(text, key) or _abridges(written, key)}
    fits = fits or {name for name in people.values() if text.removesuffix("s") in map(fold, name.split()) and text[3:]}
    return fits or {name for key, name in people.items() if len(text) == 2 and key.startswith(text)}


def _shares_a_run(text: str, key: str) -> bool:
    run = SequenceMatcher(None, text, key, autojunk=False).find_longest_match()
    return run.size >= (_SHARED_INSIDE if run.b else _SHARED) and (2 * run.size > len(text) or run.size == len(key))


def _abridges(written: str, key: str) -> bool:
    """Whether inner capitals show a long name cut short, as "BiBob" is of "BillyBobJones"."""
    text = fold(written)
    capitals = sum(map(str.isupper, written)) > 1 and len(key) >= 2 * len(text)
    return capitals and key[0] == text[0] and LCSseq.similarity(text, key) == len(text)
