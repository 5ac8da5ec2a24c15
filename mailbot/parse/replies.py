"""What is read without a game's vocabulary: an answer to a question, and a wish to sign up."""

import re
from collections.abc import Mapping
from typing import cast

from mailbot.model.commands import Part
from mailbot.model.words import fold
from mailbot.parse.hedges import RETRACTION
from mailbot.parse.markup import STYLE, lines_of

# These are matched against folded text, which has no spaces.
_ME = "(it|that|this)(was|is|s)(me|mine|right|correct)|i(did|sent|wrote)(it|that|this)?"
_COURTESY = "please|thanks|thankyou|sorry"
_YES = re.compile(f"(yes|y|yep|yeah|confirm|confirmed)({_ME})?({_COURTESY})?")
_NO = re.compile(f"(no|nope)?((it|that|this)?(wasnt|wasnot|not)(me|mine)|ididnt(send(it|that|this))?)?({_COURTESY})?")
_GREETINGS = ("hi", "hello", "hey", "dear", "thanks", "cheers", "regards", "best")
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


def is_courtesy(line: str) -> bool:
    """A greeting or a sign-off, or nothing at all."""
    words = line.split()
    return not words or (len(words) < 4 and fold(words[0]) in _GREETINGS)


def signup_wish(text: str) -> tuple[Part, str] | None:
    """The word ("join", "backup" or "spectate") and the name, which is empty if the wish gives none."""
    for line in text.split("\n", 20)[:20]:
        if _SPEECH.search(line[:200]):
            break
        if len(line) < 200 and (found := _WISH.fullmatch(line.strip())):
            name = found[2].strip('"“” ')
            return cast(Part, fold(found[1])), "" if re.match(r"(?i)an? ", name) else name
    return None


def vague_wish(text: str) -> bool:
    first = next((line for line in text.split("\n", 4)[:4] if not is_courtesy(line)), "")
    return len(first) < 100 and _VAGUE_WISH.fullmatch(first.strip()) is not None


def yes_or_no(text: str, name: str = "") -> tuple[bool | None, str]:
    """What a mail's first line says, if that is yes or no and nothing more; and the lines after it."""
    lines = text.strip().split("\n")
    for n, line in enumerate(lines[:4]):
        plain, rest = STYLE.sub("", " ".join(part.text for part in lines_of(line[:200]))), lines[n + 1 :]
        word = fold(plain).removesuffix(fold(name))
        if "?" not in plain and _YES.fullmatch(word) and not any(RETRACTION.search(later) for later in rest[:20]):
            return True, "\n".join(rest)
        if "?" not in plain and "n" in word and _NO.fullmatch(word) and not is_courtesy(plain):
            return False, "\n".join(rest)
        if not is_courtesy(plain):
            break
    return None, text


def game_chosen(text: str, names: Mapping[int, str]) -> tuple[int | None, str]:
    """The game whose folded name is a mail's first line, give or take a courtesy; and the lines after it."""
    first, _, rest = text.strip().partition("\n")
    for game, name in names.items():
        pattern = f"(yes|sorry)?(its|itis|itwas|thisis)?(for)?(the)?(game)?{name}(game)?({_COURTESY})?"
        if re.fullmatch(pattern, fold(first[:200])):
            return game, rest
    return None, text
