"""How the words around an order cast doubt on it. Each rule can only turn an order into a question."""

import re
from collections.abc import Container

from engine.reasons import Reason
from mailbot.parse.lexicon import HEDGES, REPORTS

RETRACTION = re.compile(
    r"\b(?:(?P<plain>(?:scratch|strike|forget|ignore|disregard|cancel) (?:that|this|it)|never ?mind|nvm"
    r"|i take (?:that|it) back)|no,? wait|wait,? no|make that|(?:just|only) (?:kidding|joking)|jk|oops"
    r"|i meant?(?! it\b)|actually,? no|no,? actually|on second thoughts?|(?:i )?changed my mind)\b"
    r"|^\W{0,9}(?:(?:hm+|er+m?|um+|ah|oh)\W{1,4})?(?:wait|no|nope|nah|kidding|joking)(?=\s{0,9}(?:[,.!…]|$))",
    re.I,
)
_QUALIFIES = re.compile(
    r"(or|unless|except|otherwise|provided|assuming|only (if|when)|as long as|but (only|not|if|dont))\b"
)
_WAVERS = frozenset(("actually", "maybe", "rather", "not", "perhaps"))
_CORRECTS = _WAVERS | frozenset("correction edit typo sorry er erm um hmm no make mean instead".split())
_CARRIES = frozenset(("by", "carry", "carries", "carried", "carrier", "carrying"))
_DANGLING = frozenset(":|to|then|not|dont|never|wont|cant|or|maybe|i|will|ill|we|should|otherwise|else".split("|"))
_ASKS = frozenset("should shall is are can could would do does what which who".split())
_UNSETTLED = frozenset("tomorrow next later plan plans backup fallback alternative alternatively idea ideas".split())
PHASE_LABEL = re.compile(r"\b(n|d)(?:ight |ay )?(\d{1,3})\b")


def doubt_after(keys: list[str], others: Container[str], *, starred: bool, same_line: bool, open_ended: bool) -> bool:
    """Whether a clause that is no order makes the order before it a condition, a choice or a slip.

    `others` are the folded names that would make it one, and `open_ended` says that the order had no full stop.
    """
    words = [key for key in keys if key.isalnum()]
    if _QUALIFIES.match(" ".join(words[:3])) or (words[0] == "if" and (open_ended or "," not in keys)):
        return True
    rest = "".join(word for word in words if word not in _CORRECTS and word not in ("it", "that", "i"))
    if rest in others:
        return same_line or starred or not _CORRECTS.isdisjoint(words)
    named = any(word in others for word in words)
    return words[0] in _WAVERS and (not rest or (named and words[0] != "maybe"))


def names_a_carrier(keys: list[str], names: Container[str]) -> bool:
    return len(keys) < 9 and not _CARRIES.isdisjoint(keys) and any(key in names for key in keys)


def doubt_before(keys: list[str], others: Container[str], phases: Container[str]) -> Reason | None:
    """What an unfinished clause, such as "If he is alive," makes of what follows it."""
    label, colon = PHASE_LABEL.search(" ".join(keys)), keys[-1] == ":"
    if keys[0] in ("if", "unless", "when", "either") and (keys[-1] in (*_DANGLING, ",") or "," not in keys):
        return "condition"
    if (
        label
        and label[1].upper() + label[2] not in phases
        and (colon or (len(keys) < 5 and keys[-1].endswith(label[2])))
    ):
        return "later_phase"
    if keys[-1] not in _DANGLING:
        return None
    if keys[0] in _ASKS:
        return "question"
    if colon and not _UNSETTLED.isdisjoint(keys):
        return "condition"
    reported = (key for key in keys if key in HEDGES or key in REPORTS or (colon and key in others))
    return next((HEDGES.get(key, "reported") for key in reported), None)
