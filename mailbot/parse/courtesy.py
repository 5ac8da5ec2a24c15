"""Greetings, thanks and sign-offs: words that ask for nothing."""

import re
from collections.abc import Sequence

from mailbot.model.words import fold
from mailbot.parse.lexicon import HEDGES, words
from mailbot.parse.vocabulary import keys_of, words_of

_GREETINGS = words("hi hello hey hiya dear thanks thank thx ty cheers regards best")
_PLEASANT = _GREETINGS | words(
    "all everyone folks guys there bot mailbot host mod you kind warm wishes good morning evening afternoon luck gl hf"
    " glhf have fun got it my the role card mail received noted understood roger ok okay great cool nice perfect"
    " awesome sounds very much so a lot many for and ready looking forward to playing play this game merry christmas"
    " happy holidays new year x xx lol please sorry appreciated read im i here in"
)
_THANKS = re.compile(r"(?i)\W*(?:(?:hi|hello|hey)\b[^\n.!]{0,20}?\W+)?(?:thank|got (?:it|my|the)\b|received)")
_LONGEST = 200  # characters


def are_courtesies(keys: Sequence[str], name: str = "", *, closing: bool = False) -> bool:
    """Whether these words are only courtesies. `name` is the writer's. `closing` ones must begin with thanks."""
    said, own = [key for key in keys if key.isalnum()], fold(name)
    if closing and said and said[0] not in _GREETINGS:
        return False
    if all(key in _PLEASANT or key in own for key in said):
        return True
    thanks = said[0].startswith("thank") and "for" in said[:5] and len(said) < 9
    return (thanks or (said[0] in _GREETINGS and len(said) < 3)) and HEDGES.keys().isdisjoint(said)


def is_courtesy(line: str, name: str = "") -> bool:
    """Whether a line is a greeting, a sign-off or empty."""
    return len(line) < _LONGEST and "?" not in line and are_courtesies(keys_of(words_of(line)), name)


def opens_with_thanks(text: str) -> bool:
    return _THANKS.match(text[:_LONGEST]) is not None


def is_all_courtesy(text: str, name: str = "") -> bool:
    """Whether every line is a courtesy. After a line such as "Regards,", the last may be any one word."""
    lines = [line for line in text[: 5 * _LONGEST].split("\n") if line.strip()]
    signed = len(lines) > 1 and len(lines[-1].split()) == 1 and lines[-2].rstrip().endswith(",")
    return len(text) < 5 * _LONGEST and all(is_courtesy(line, name) for line in (lines[:-1] if signed else lines))
