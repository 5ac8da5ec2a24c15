"""A wish to sign up, which is read without a game's vocabulary."""

import re
from collections.abc import Iterable
from typing import cast

from engine.setup import Setup
from mailbot.model.commands import Part
from mailbot.model.words import fold
from mailbot.parse.clause import read_clause
from mailbot.parse.courtesy import is_courtesy
from mailbot.parse.lexicon import CLOSERS, HEDGES, NOT_NAMES, name_clash, yielding_words
from mailbot.parse.names import resembling
from mailbot.parse.vocabulary import Speaker, keys_of, words_of

_ASKING = (
    r"(?:(?:hi|hello|hey|please|i['’]?d like to|i would like to|i want to|i['’]?ll|i will|can i|may i|i)\W{1,3}){0,4}"
)
_WISH = re.compile(
    rf"{_ASKING}(join|back ?up|spectate)(?: [\w' ]{{1,60}}?)?? as:? (.{{1,100}}?)"
    r"(?:[,.!]? (?:please|thanks|thank you))?[.!?]?",
    re.I,
)
_VAGUE_WISH = re.compile(rf"{_ASKING}(join|sign (?:me )?up)\b.{{0,40}}", re.I)
_SPEECH = re.compile(r"\b(?:say|team|ask|announce|story|tell [^:]{1,60}|message [^:]{1,60}):", re.I)
_A_PART = re.compile(
    r"well|an? (?:\w+ )?(?:player|back ?up|spectator|sub|substitute|replacement|reserve|observer|newbie|beginner)\b.*",
    re.I,
)


def signup_wish(text: str) -> tuple[Part, str] | None:
    """The word ("join", "backup" or "spectate") and the name, which is empty if the wish gives none."""
    for line in text.split("\n", 20)[:20]:
        if _SPEECH.search(line[:200]):
            break
        if len(line) < 200 and (found := _WISH.fullmatch(line.strip())):
            name = _alone(found[2]).strip('"“” ')
            return cast(Part, fold(found[1])), "" if _A_PART.fullmatch(name) else name
    return None


def _alone(name: str) -> str:
    """Without a remark after it. A stop may also be part of a name, as in "St. Louis"."""
    for cut in re.finditer(r"[.!] | [-–—](?: |$)", name):
        rest = name[cut.end() :]
        if (
            not rest
            or (is_courtesy(rest) and len(rest) > 2)
            or (len(rest.split()) > 2 and len(name[: cut.start()].rpartition(" ")[2]) > 2)
        ):
            return name[: cut.start()]
    return name


def vague_wish(text: str) -> bool:
    lines = text.split("\n", 4)[:4]
    if not (wishes := [line for line in lines if len(line) < 100 and _VAGUE_WISH.fullmatch(line.strip())]):
        return False
    return next((line for line in lines if not is_courtesy(line)), "") in wishes


def wish_in(text: str, subject: str) -> tuple[Part, str] | None:
    """The wish in a whole message. A vague one counts as a wish to join, with no name."""
    return signup_wish(text) or signup_wish(subject) or (("join", "") if vague_wish(text) else None)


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
