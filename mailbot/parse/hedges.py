"""How the words before and after an order cast doubt on it. No rule here can create an order."""

import re
from collections.abc import Container
from dataclasses import dataclass

from engine.orders import Reason
from mailbot.parse.lexicon import (
    AUXILIARIES,
    CLOSERS,
    CONDITIONS,
    HEDGES,
    LATER,
    OPENERS,
    REASONS,
    REPORTS,
    THIRD_PERSON,
    after,
    any_of,
    words,
)

PHASE_LABEL = re.compile(r"\b(n|d|t)(?:ight |ay |wilight )?(\d{1,3})\b")
_DANGLING = words(": to then not dont never wont cant or maybe i will ill we should otherwise else write type")
_ASKS = words("should shall is are can could would do does what which who")
_UNSETTLED = LATER | words(
    "plan plans backup fallback alternative alternatively idea ideas suggestion suggest proposal"
)
_JOINING = "(?:and|&|plus|also|then|as well as|along with|together with|followed by|,)"


@dataclass(frozen=True)
class Doubt:
    reason: Reason
    likely: bool = True  # the order can still be proposed


UNSURE = Doubt("unclear")
TALK = Doubt("nothing", likely=False)  # it speaks of an order and gives none, so there is nothing to refuse
# What the words after an order make of it. The first pattern that fits decides. A pause is written as a comma.
_TAILS = [
    (re.compile(pattern), doubt)
    for pattern, doubt in (
        (rf"\b{any_of(CONDITIONS)}\b|^(, )?(when|until|except|only|once)\b", Doubt("condition")),
        (rf"^(, )?({any_of(REASONS)}|instead of|rather than|as opposed to)\b", None),
        (rf"^(, )?({any_of(LATER)}|the next)\b", Doubt("later_phase", likely=False)),
        (r"^(, )?(or|/) |\b(or|/) NAME", Doubt("choice")),
        (rf"\b{any_of(LATER)}\b|^(after|before|till|in|at|on|from|by) .|^\w+day\b", Doubt("later_phase")),
        (
            rf"^(?!, NAME)({_JOINING} )*NAME\b|^((NAME|{_JOINING}) )*NAME ?(, )?($|(in|on|for|tonight|please|too)\b)",
            UNSURE,
        ),
        (r"^(was|wasnt|came|\w{4,}ed \w+ \w+)\b", TALK),
        (rf"(^|, ){any_of(AUXILIARIES)}\b", UNSURE),
        (r"^(, )?(no|not|dont|never)\b(?!( \w+){2})|^(, )?(no|not) .*NAME", Doubt("negation")),
        (
            rf"^(, )?(?!({any_of(THIRD_PERSON)}|NAME)\b \w+ \w).*\b({any_of(REPORTS)}|thought|of you|cries|whispers|wrong|indeed|guys)\b",
            UNSURE,
        ),
        (r"^(, )?(and|&|but|so|then|maybe|perhaps|probably|everyone|people)\b|\b(think|guess|suppose|reckon)$", UNSURE),
        (rf"^(, |(for|as|{any_of(THIRD_PERSON)}) )|^\w+$", None),
    )
]


def doubt_of_tail(keys: list[str], others: Container[str], *, paused: bool, public: bool = False) -> Doubt | None:
    """The doubt that the words after an order's last name cast on it. A reason, or one stray word, casts none.

    `others` are the names that are not in the order, and `paused` says that a dash or a bracket comes first.
    `public` is for a vote: few other sentences begin with that verb, so more words may follow it.
    """
    start = after(keys, CLOSERS)
    start -= keys[max(0, start - 1) : start + 1] == ["instead", "of"]
    rest = " ".join("NAME" if key in others else key for key in keys[start:] if key != ":")
    rest = f", {rest}" if rest and (paused or "," in keys[:start]) else rest
    otherwise = None if not rest or (public and "NAME" not in rest and HEDGES.keys().isdisjoint(keys)) else UNSURE
    return next((doubt for pattern, doubt in _TAILS if pattern.search(rest)), otherwise)


def doubt_before(keys: list[str], others: Container[str], phases: Container[str]) -> Doubt | None:
    """The doubt that an unfinished clause, such as "If he is alive,", casts on what follows it."""
    label, colon = PHASE_LABEL.search(" ".join(keys)), keys[-1] == ":"
    if keys[0] in ("if", "unless", "when", "either") and (keys[-1] in (*_DANGLING, ",") or "," not in keys):
        return Doubt("condition")
    is_a_heading = label and (colon or (len(keys) < 5 and keys[-1].endswith(label[2])))  # "Plan for night 3"
    if label and is_a_heading and label[1].upper() + label[2] not in phases:
        return Doubt("later_phase", likely=False)
    named = any(key in others for key in keys)
    if keys[-1] not in _DANGLING:
        return Doubt("quoted") if named and not words("said says wrote sent").isdisjoint(keys) else None
    if keys[0] in _ASKS:
        return Doubt("question")
    if colon and not _UNSETTLED.union(("second", "option", "ways")).isdisjoint(keys):
        return Doubt("condition") if LATER.isdisjoint(keys) else Doubt("later_phase", likely=False)
    if reason := next((HEDGES.get(key, "reported") for key in keys if key in HEDGES or key in REPORTS), None):
        return Doubt(reason, likely=reason not in ("negation", "reported") or "if" in keys)
    if colon:
        return Doubt("reported") if named else None
    return None if after(keys, OPENERS) == len(keys) else UNSURE
