"""Read a request to sign up, such as "join as Nora", and check that the name will not confuse the grammar."""

import re
from collections.abc import Iterable
from typing import cast

from engine.setup import Setup
from mailbot.model.commands import Part
from mailbot.model.words import fold
from mailbot.parse.clause import order_at
from mailbot.parse.courtesy import is_courtesy
from mailbot.parse.lexicon import CLOSERS, HEDGES, NOT_NAMES, name_clash, yielding_words
from mailbot.parse.names import resembling
from mailbot.parse.sentences import sentence_of
from mailbot.parse.vocabulary import Speaker

_ASKING = (
    r"(?:(?:hi|hello|hey|please|i['’]?d like to|i would like to|i want to|i['’]?ll|i will|can i|may i|i)\W{1,3}){0,4}"
)
_WISH = re.compile(
    rf"{_ASKING}(join|back ?up|spectate)(?: [\w' ]{{1,60}}?)?? as:? (.{{1,100}}?)"
    r"(?:[,.!]? (?:please|thanks|thank you))?[.!?]?",
    re.I,
)
_SPEECH = re.compile(r"\b(?:say|team|ask|announce|story|tell [^:]{1,60}|message [^:]{1,60}):", re.I)
_NOT_A_NAME = re.compile(  # "join as well", "join as a backup"
    r"well|an? (?:\w+ )?(?:player|back ?up|spectator|sub|substitute|replacement|reserve|observer|newbie|beginner)\b.*",
    re.I,
)
# Cyrillic and Greek letters, and digits, that look like Latin letters.
_LOOKALIKES = str.maketrans("авеһкмнорстухіјѕԁαβεικνορτυχ01l5", "abehkmhopctyxijsdabeikvoptuxoiis")


def signup_wish(text: str) -> tuple[Part, str] | None:
    """Find a line like "join as Nora". Returns "join", "backup" or "spectate", and the name, which may be empty."""
    for line in text.split("\n", 20)[:20]:
        if _SPEECH.search(line[:200]):
            break
        if len(line) < 200 and (found := _WISH.fullmatch(line.strip())):
            name = _without_remark(found[2]).strip('"“” ')
            return cast(Part, fold(found[1])), "" if _NOT_A_NAME.fullmatch(name) else name
    return None


def _without_remark(name: str) -> str:
    """Cut off a remark that follows a name. A full stop may also be part of the name, as in "St. Louis"."""
    for cut in re.finditer(r"[.!] | [-–—](?: |$)", name):
        head, rest = name[: cut.start()], name[cut.end() :]
        is_a_sentence = len(rest.split()) > 2 and len(head.rpartition(" ")[2]) > 2
        if not rest or is_a_sentence or (is_courtesy(rest) and len(rest) > 2):
            return head
    return name


def _skeleton(name: str) -> str:
    """A name reduced to how it looks, so that "Nora" and "N0ra" are equal."""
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
    said = sentence_of(speaker, name)
    found = (order_at(speaker, said, at) for at in range(len(said.keys)) if speaker.vocabulary.verbs_at(said.keys, at))
    orders = [own for own in found if own]
    is_aimed = any(own.request and (own.request.target or own.request.role) for own in orders)
    is_whole = any(own.request and len(said.keys) == own.end - own.start for own in orders)
    may_become_one = any(not own.request and own.start == 0 < len(said.keys) - 1 for own in orders)  # "Kill Bill"
    return is_aimed or is_whole or may_become_one or any(mark in name for mark in ";:,")
