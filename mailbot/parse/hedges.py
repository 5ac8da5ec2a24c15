"""How the words before and after an order cast doubt on it. No rule here can create an order."""

import re
from collections.abc import Container
from dataclasses import dataclass

from engine.orders import Reason
from mailbot.parse.lexicon import CLOSERS, HEDGES, LATER, OPENERS, after, words
from mailbot.parse.phrases import fits, fitting, members

NAME, OWNER = "NAME", "NAMES"  # these stand for another player or a role, and for the same with "'s"
PHASE_LABEL = re.compile(r"\b(n|d|t)(?:ight |ay |wilight )?(\d{1,3})\b")
RETRACTION = re.compile(
    r"\b(?:(?P<plain>(?:scratch|scrap|scrub|strike|forget|ignore|disregard|cancel|belay) (?:that|this|it|the above)"
    r"(?! (?!vote|one|please|for now|i\b)\w)|never ?mind(?! the| what)|nvm|i take (?:that|it|this) back)"
    r"|(?P<firm>no,? wait|wait,? no|(?:just|only) (?:kidding|joking)|jk|actually,? no(?! you)|no,? actually"
    r"|on second thoughts?|(?:i )?changed my mind)|make that|oops|i meant?(?! it\b))\b"
    r"|^\W{0,9}(?:(?:hm+|er+m?|um+|ah|oh|yeah)\W{1,4})?(?:wait|no+|nope|nah|kidding|joking)(?=\s{0,9}(?:[,.!…]|$))",
    re.I,
)
_DANGLING = words(": to then not dont never wont cant or maybe i will ill we should otherwise else write type")
_UNSETTLED = words(
    "plan plans backup fallback alternative alternatively idea ideas suggestion proposal second option ways"
)


@dataclass(frozen=True)
class Doubt:
    reason: Reason
    likely: bool = True  # the order can still be proposed


UNSURE, AFTERTHOUGHT = Doubt("unclear"), Doubt("afterthought")
TALK = Doubt("nothing", likely=False)  # it speaks of an order and gives none, so there is nothing to refuse


def doubt_of_tail(keys: list[str], others: Container[str], *, paused: bool, public: bool = False) -> Doubt | None:
    """The doubt that the words after an order's last name cast on it. A reason, or one stray word, casts none.

    `others` are the names that are not in the order, and `paused` says that a dash or a bracket comes first.
    `public` is for a vote: few other sentences begin with that verb, so more words may follow it.
    """
    start = after(keys, CLOSERS)
    start -= keys[max(0, start - 1) : start + 1] == ["instead", "of"]
    if not (rest := [NAME if key in others else key for key in keys[start:] if key != ":"]):
        return None
    for entry in fitting("tails", [","] * (paused or "," in keys[:start]) + rest):
        return Doubt(entry["doubt"], not entry.get("void")) if "doubt" in entry else None
    return None if public and NAME not in rest and HEDGES.keys().isdisjoint(rest) else UNSURE


def wavers(said: list[str]) -> bool:
    """Whether these words think better of an order, or put it off."""
    return any(fits(f"after.{kind}", said) for kind in ("takes_back", "second_thought", "puts_off"))


def doubt_after(keys: list[str], others: Container[str], *, question: bool, open_ended: bool) -> Doubt | None:
    """The doubt that a sentence casts on the order above. `open_ended`: it directly follows one with no full stop."""
    said = [NAME if key in others else key for key in keys if key.isalnum()]
    is_a_condition = "if" in said[:3] and (open_ended or NAME in said or "," not in keys)
    if is_a_condition or wavers(said) or (fits("after.qualifies", said) and not fits("after.affirms", said)):
        return AFTERTHOUGHT
    is_put_to_others = question and fits("after.asks_others", said) and not fits("after.asks_the_host", said)
    return Doubt("question") if is_put_to_others else None


def doubt_before(keys: list[str], others: Container[str], phases: Container[str]) -> Doubt | None:
    """The doubt that an unfinished clause, such as "If he is alive,", casts on what follows it."""
    label, colon, named = PHASE_LABEL.search(" ".join(keys)), keys[-1] == ":", any(key in others for key in keys)
    if keys[0] in ("if", "unless", "when", "either") and (keys[-1] in (*_DANGLING, ",") or "," not in keys):
        return Doubt("condition")
    is_a_heading = label and (colon or (len(keys) < 5 and keys[-1].endswith(label[2])))  # "Plan for night 3"
    if (label and is_a_heading and label[1].upper() + label[2] not in phases) or (colon and LATER & {*keys}):
        return Doubt("later_phase", likely=False)
    if keys[-1] not in _DANGLING:
        return Doubt("quoted") if named and {"said", "says", "wrote", "sent"} & {*keys} else None
    if fits("mood.question", keys) or (colon and _UNSETTLED & {*keys}):
        return Doubt("question" if fits("mood.question", keys) else "condition")
    if reason := next((HEDGES.get(key, "reported") for key in keys if key in HEDGES or key in members("SAID")), None):
        return Doubt(reason, likely=reason not in ("negation", "reported") or "if" in keys)
    return (Doubt("reported") if named else None) if colon or after(keys, OPENERS) == len(keys) else UNSURE
