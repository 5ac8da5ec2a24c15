"""A wish to sign up, which is read without a game's vocabulary."""

import re
from typing import cast

from mailbot.model.commands import Part
from mailbot.model.words import fold
from mailbot.parse.courtesy import is_courtesy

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
