"""Whom a vote in a post is for."""

from contextlib import suppress

from engine.orders import Refusal, Refused, Request
from mailbot.parse.arguments import arguments
from mailbot.parse.lexicon import HEDGES, NOT_NAMES
from mailbot.parse.names import match
from mailbot.parse.nicknames import nicknamed
from mailbot.parse.vocabulary import Speaker, Word, keys_of

_LONGEST_NAME = 4  # words


def taken_by(speaker: Speaker, verb: str, tail: list[Word]) -> tuple[Request, int]:
    """The request, and how many words it takes. Raises Refused."""
    if (taken := arguments(speaker, verb, tail)) is None:
        raise Refused(Refusal("unclear"))
    return taken.request, taken.size


def target_of(speaker: Speaker, own: list[Word], tail: list[Word]) -> tuple[Request, int]:
    """The target of a marked vote, which may be a nickname. `own` are the words within the mark."""
    try:
        return taken_by(speaker, "vote", own)
    except Refused as refused:
        if len(tail) > len(own):
            with suppress(Refused):
                return taken_by(speaker, "vote", tail)
        keys, people = keys_of(own), speaker.vocabulary.people
        plain = len(keys) <= _LONGEST_NAME and HEDGES.keys().isdisjoint(keys) and NOT_NAMES.isdisjoint(keys)
        if plain and refused.refusal.reason == "unknown_name":
            fits = nicknamed("".join(word.text for word in own), people)
            fits = fits or {name for key in keys if len(key) > 3 for name in match([key], people).fits}
            if len(fits) == 1:
                return Request("vote", fits.pop()), len(own)
        raise
