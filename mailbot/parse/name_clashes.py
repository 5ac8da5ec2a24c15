"""Whether a name that someone signs up with could be taken for another."""

from collections.abc import Iterable

from engine.setup import Setup
from mailbot.model.words import fold
from mailbot.parse.clause import read_clause
from mailbot.parse.lexicon import CLOSERS, HEDGES, NOT_NAMES, name_clash, yielding_words
from mailbot.parse.names import resembling
from mailbot.parse.vocabulary import Speaker, keys_of, words_of

# Cyrillic and Greek letters, and digits, that look like Latin letters.
_LOOKALIKES = str.maketrans("авеһкмнорстухіјѕԁαβεικνορτυχ01l5", "abehkmhopctyxijsdabeikvoptuxoiis")


def _skeleton(name: str) -> str:
    return fold(name).translate(_LOOKALIKES).replace("rn", "m")


def confusable(name: str, people: Iterable[str], setup: Setup) -> str | None:
    """The player, role or reserved word for which this name could be mistaken, if any."""
    if clash := name_clash(setup, name):
        return clash
    if fold(name) in (*HEDGES, *NOT_NAMES, *yielding_words(), *map("".join, CLOSERS)):
        return fold(name)
    own = _skeleton(name)
    for other in people:
        theirs = _skeleton(other)
        if own == theirs or resembling(own, {theirs: other}).fits or resembling(theirs, {own: name}).fits:
            return other
    roles = {_skeleton(alias): role for role in setup.dealt_roles for alias in (role, *setup.roles[role].aliases)}
    # Three letters that begin a role, as Ali or Kim might, are still a name.
    return roles.get(own) or (next(iter(resembling(own, roles).fits), None) if len(own) > 3 else None)


def reads_as_an_order(name: str, speaker: Speaker) -> bool:
    """Whether a name could be read as an order, or has the punctuation of an order or of a vote count."""
    words = words_of(name)
    if ";" in name or any(key in (":", ",") for key in keys_of(words)):
        return True
    # "Kill Bill" is an order as soon as a Bill joins.
    opens = any(end < len(words) for _, end in speaker.vocabulary.verbs_at(keys_of(words), 0))
    return any(
        (f.request and (f.request.target or f.request.role or not f.doubt)) or (opens and f.refusal)
        for f in read_clause(speaker, words)
    )
