"""How the words and quotation marks around an order cast doubt on it. No rule here can create an order."""

import re
from collections.abc import Container
from dataclasses import dataclass
from itertools import pairwise

from engine.orders import Reason
from mailbot.parse.lexicon import (
    AUXILIARIES,
    CHANGING,
    CLOSERS,
    CONDITIONS,
    CONJUNCTIONS,
    FIRST_PERSON,
    HEDGES,
    LATER,
    NOT_NAMES,
    OPEN_QUESTIONS,
    OPENERS,
    PAST,
    REASONS,
    REPORTS,
    THIRD_PERSON,
    after,
    words,
)
from mailbot.parse.vocabulary import Word

PHASE_LABEL = re.compile(r"\b(n|d|t)(?:ight |ay |wilight )?(\d{1,3})\b")
CORRECTS = CHANGING | words("actually rather correction edit typo make mean meant instead")
_SOFTENERS = words("think guess suppose reckon")
_LISTENERS = words("you guys everyone people")
_OF_TIME = words("after once before till in at on from by monday tuesday wednesday thursday friday saturday sunday")
_EXPLAINING = THIRD_PERSON | words("for as to the that")
_POINTING = words("the a her his their your last previous current first that this said says wrote posted sent typed")
_ASKING = words("can could would will")
_AFTER_AN_OBJECT = words("in into under on for with a the")
_BREAKS = CONJUNCTIONS | {",", ":"}
# What joins one target to the next.
_JOINING = CONJUNCTIONS | words("plus also as well along together with followed by after that")
_GOVERNING = frozenset((*HEDGES, *OPEN_QUESTIONS, *REPORTS, *LATER, *_ASKING)) | words("think that sure say shall may")
_DANGLING = words(": to then not dont never wont cant or maybe i will ill we should otherwise else write type")
_ASKS = words("should shall is are can could would do does what which who")
_UNSETTLED = LATER | words(
    "plan plans backup fallback alternative alternatively idea ideas suggestion suggest proposal second option ways"
)
# Languages disagree on which quotation mark opens. So any mark opens at the start of a word, and closes at the end.
_QUOTES = """''|["“”„«»「」『』'‘’‚‹›]|<<|>>|``"""
_QUOTE_MARK = re.compile(
    rf"(?P<opens>(?<![\w.,!?…])(?:{_QUOTES})(?=[\w*#\[])|(?<![\w.,!?…])«(?= \w))|(?<=\S)(?:{_QUOTES})(?!\w)|(?<= )»"
)
_SINGLE_QUOTES = ("'", "‘", "’", "‚")


@dataclass(frozen=True)
class Doubt:
    reason: Reason
    likely: bool = True  # the order can still be proposed


UNSURE = Doubt("unclear")
TALK = Doubt("nothing", likely=False)  # it speaks of an order and gives none, so there is nothing to refuse


def start_of_part(words: list[Word], at: int, floor: int = 0) -> int:
    """Where a word's part of its sentence begins: after a comma, a conjunction or a pause, or at an "I"."""
    while at > floor and not words[at].pause and (before := words[at - 1].key) not in _BREAKS:
        if words[at].key in ("i", "im", "ill") and before not in _GOVERNING:
            break
        at -= 1
    return at


def doubt_of_lead(part: list[str], earlier: list[str], others: Container[str], *, question: bool) -> Doubt:
    """Why an order that does not open its sentence is not sure.

    `part` are the words before it since the last comma or conjunction, and `earlier` the rest of the sentence so far.
    """
    said = [key for key in earlier if key not in (",", ":")]
    if not part and said and (said[-1] in REPORTS or "".join(said).removeprefix("hey") in others):
        return Doubt("reported", likely=False)
    carried_on = part and earlier[-1:] in (["and"], ["&"]) and not _subject(part, others)
    if (subject := _subject(earlier if carried_on else part, others)) == "other":
        return TALK
    if part and (part[0] in CONDITIONS or (question and part[0] in OPEN_QUESTIONS and part[-1] != "to")):
        return Doubt("condition") if subject != "self" and not question else TALK
    if not PAST.isdisjoint(part):
        return TALK
    if any(HEDGES.get(key) == "negation" for key in part) and part != ["why", "not"]:
        return Doubt("negation", likely=False)
    if not LATER.isdisjoint(part):
        return Doubt("later_phase", likely=False)
    if not CONDITIONS.isdisjoint(earlier):
        return Doubt("condition")
    return Doubt("question") if question else UNSURE


def doubt_of_mark(before: list[Word], others: Container[str]) -> Doubt | None:
    """The doubt on a marked vote. Such a vote counts anywhere in a sentence, unless the words before it undo it."""
    keys = [word.key for word in before]
    said = [word for word in before if word.key != ":"][-1:]
    if said and (said[0].key in _POINTING or said[0].is_possessive):
        return Doubt("reported", likely=False)
    if said and said[0].key in others and (len(keys) < 3 or keys[-1] == ":"):  # another's name as its label
        return Doubt("reported", likely=False)
    governing = next((key for key in reversed(keys) if key not in ("to", "going", "gonna", "want", "i", "we")), "")
    if HEDGES.get(governing) in ("negation", "choice") or governing == "would":
        return Doubt("negation", likely=False) if HEDGES.get(governing) == "negation" else UNSURE
    if not LATER.isdisjoint(keys[-4:]):
        return Doubt("later_phase")
    return None if CONDITIONS.isdisjoint(keys) else Doubt("condition")


def _subject(keys: list[str], others: Container[str]) -> str:
    """Who is named last: "self", "other" or "". In "can you spy Nora", the "you" acts for the writer, so is "self"."""
    for i in reversed(range(len(keys))):
        if keys[i] in FIRST_PERSON or (keys[i] == "you" and not _ASKING.isdisjoint(keys[max(0, i - 1) : i + 2])):
            return "self"
        is_object = i > 0 and not _AFTER_AN_OBJECT.isdisjoint(keys[i + 1 : i + 2])  # "put Alf in prison"
        if not is_object and (keys[i] in THIRD_PERSON or keys[i] in others or keys[i].removesuffix("s") in others):
            return "other"
    return ""


def doubt_of_tail(
    keys: list[str], others: Container[str], *, paused: bool, marked: bool = False, public: bool = False
) -> Doubt | None:
    """The doubt that the words after an order's last name cast on it. A reason, or one stray word, casts none.

    `others` are the folded names that are not in the order, and `paused` says that a dash or a bracket comes first.
    `public` is for a vote: few other sentences begin with that verb, so more words may follow it.
    """
    start = after(keys, CLOSERS)
    paused, rest = paused or "," in keys[:start], [key for key in keys[start:] if key not in (",", ":")]
    if not rest:
        return None
    if not CONDITIONS.isdisjoint(rest) or rest[0] in ("when", "until", "except", "only"):
        return Doubt("condition")
    compares = keys[max(0, start - 1) : start + 1] == ["instead", "of"] or rest[:2] == ["rather", "than"]
    if rest[0] in REASONS or compares:
        return None
    if rest[0] in LATER or rest[:2] == ["the", "next"]:
        return Doubt("later_phase", likely=False)
    named = [i for i, key in enumerate(rest) if key in others]
    if named and (doubt := _second_target(rest, named, paused=paused)):
        return doubt
    verb_after_comma = any(a == "," and b in AUXILIARIES for a, b in pairwise(keys))
    if verb_after_comma or (rest[0] in AUXILIARIES and (marked or not paused)):
        return TALK if rest[0] in ("was", "wasnt") else UNSURE  # the order was the subject of a sentence
    explains = (paused or rest[0] in _EXPLAINING) and len(rest) > 2
    hedge = next((HEDGES[key] for key in (rest[:1] if explains else rest) if key in HEDGES), None)
    if hedge and not (explains and rest[0] in ("no", "cant", "dont", "not") and not named):
        return Doubt(hedge)
    if not LATER.isdisjoint(rest) or (rest[0] in _OF_TIME and (len(rest) > 1 or rest[0] not in NOT_NAMES)):
        return Doubt("later_phase")
    reported = rest[0 if explains else -1] in REPORTS
    if reported or rest[-1] in _SOFTENERS or (rest[-1] in _LISTENERS and len(rest) < 4):
        return UNSURE
    if rest[0] in CONJUNCTIONS:
        return None if marked and not named else UNSURE
    # "Watch Nora deny it" is no order.
    return None if explains or (not named and (public or paused or len(rest) < 2 or rest[0] in _EXPLAINING)) else UNSURE


def _second_target(rest: list[str], named: list[int], *, paused: bool) -> Doubt | None:
    if rest[0] in ("or", "/") or any(rest[i - 1] in ("or", "/") for i in named if i):
        return Doubt("choice", likely=False)
    if not _JOINING.issuperset(rest[: named[0]]):
        return None
    if not LATER.isdisjoint(rest):  # "and Alf tomorrow"
        return Doubt("later_phase")
    # In "spy Nora, Alf and Uma are town", the further names are the subject of a reason. With no verb they are targets.
    end = next((i for i in range(named[0], len(rest)) if i not in named and rest[i] not in _JOINING), len(rest))
    has_a_verb = len(rest) > end + 1 and rest[end] not in _AFTER_AN_OBJECT | _OF_TIME
    is_subject = paused and has_a_verb and after(rest, CLOSERS, end) < len(rest)
    return None if is_subject else Doubt("unclear", likely=False)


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
        return Doubt("quoted") if named and not _POINTING.intersection(REPORTS).isdisjoint(keys) else None
    if keys[0] in _ASKS:
        return Doubt("question")
    if colon and not _UNSETTLED.isdisjoint(keys):
        return Doubt("condition") if LATER.isdisjoint(keys) else Doubt("later_phase", likely=False)
    if reason := next((HEDGES.get(key, "reported") for key in keys if key in HEDGES or key in REPORTS), None):
        return Doubt(reason, likely=reason not in ("negation", "reported") or "if" in keys)
    if colon:
        return Doubt("reported", likely=False) if named else None
    return None if after(keys, OPENERS) == len(keys) else UNSURE


@dataclass
class Quotations:
    """Follows quotation marks from clause to clause. An order inside them is someone's words, and no order."""

    first: int | None = None  # the first clause that lies inside the open quotation
    single: bool = False  # it was opened with a single mark, which may also be an apostrophe
    is_own: bool = False  # the mark came first in its clause, as when writers put their own order in quotation marks

    def closed_in(self, clause: int, text: str) -> range:
        """Read a clause's marks. If a quotation ends in it, return the clauses that began inside that quotation."""
        inside = range(0)
        for mark in _QUOTE_MARK.finditer(text):
            single = mark[0] in _SINGLE_QUOTES
            if mark["opens"] and (self.first is None or (self.single and not single)):
                self.is_own = not any(map(str.isalnum, text[: mark.start()]))
                self.first = clause if self.is_own else clause + 1
                self.single = single
            elif not mark["opens"] and self.first is not None and single == self.single:
                if self.first < clause or not self.is_own:
                    inside = range(self.first, clause + 1) or inside
                self.first = None
        return inside
