"""Recognise an attribution: the line that a client puts above a quote, such as "On Monday, Nora wrote:"."""

import re
from collections.abc import Sequence

from mailbot.read import phrases
from mailbot.read.lines import BodyLine, carries_free_text, is_labelled

_LONGEST = 600  # characters; with this bound, the searches below take time linear in the size of the mail
_MOST_LINES = 5
_PARTICLES = frozenset({"van", "von", "de", "der", "den", "da", "di", "del", "dos", "du", "la", "le", "bin", "via"})


def _any_of(words: Sequence[str]) -> str:
    return "|".join(re.escape(word) for word in sorted(words, key=len, reverse=True))


_VERB = re.compile(rf"(?<!\w)(?:{_any_of(phrases.WROTE)})(?!\w)|{_any_of(phrases.WROTE_UNSPACED)}", re.I)
_VERB_THEN_COLON = re.compile(rf"(?:{_VERB.pattern}) ?[:：]", re.I)
_OPENER = re.compile(rf"[-*_ ]*(?:(?:{_any_of(phrases.OPENERS)})[ ,]|[在于於\d]|[^\s\d,]+[.,]+ \d)", re.I)
_CITING = re.compile(r"(?:quoting|zitat von|citando|citeren|citat) ", re.I)
_DAY = re.compile(r"(?<!\d)(?:(?:19|20|25)\d\d|\d\d?[/.-]\d\d?[/.-]\d\d)(?!\d)")
_TIME = re.compile(r"(?<!\d)\d\d?[:.h]\d\d(?!\d)")
ADDRESS = re.compile(r"[\w+-]@[\w-]+\.\w")
_BRACKETED_ADDRESS = re.compile(r"[<(\[] ?(?:mailto:)?[^\s<>@(\[]+@[^\s<>@]+ ?[>)\]]|<$")


def has_date(text: str) -> bool:
    return bool(_DAY.search(text) or _TIME.search(text))


def has_day_and_time(text: str) -> bool:
    return bool(_TIME.search(_DAY.sub(" ", text)) and _DAY.search(text))


def attribution_start(lines: Sequence[BodyLine], last: int, floor: int) -> int | None:
    """The index at which an attribution that ends on line `last` begins, or None. It is never less than `floor`."""
    text = lines[last].bare
    if not may_end_attribution(text):
        return None
    found = last if _is_attribution(text) else None
    # The client may have wrapped the attribution. An earlier line counts as its start only if it opens like one,
    # since some clients leave no blank line between the sender's last order and the attribution.
    for first in range(last - 1, max(floor, last - _MOST_LINES) - 1, -1):
        if found is not None and _DAY.search(text) and (_VERB.search(text) or ADDRESS.search(text)):
            break
        above = lines[first]
        if above.skip or len(above.bare) + len(text) > _LONGEST or carries_free_text(above.bare):
            break
        if not above.bare:
            if text.startswith("<"):
                continue
            break
        text = f"{above.bare} {text}"
        if _opens_attribution(above.bare) and _is_attribution(text):
            found = first
    return found


def is_senders_own(text: str) -> bool:
    """Whether the sender typed this lead-in to a quote, as in "vote Carl, because at 9:15 he wrote:"."""
    if carries_free_text(text):
        return True
    verb = _VERB.search(text)
    if not verb or not text.endswith(":") or ADDRESS.search(text) or _DAY.search(text) or _OPENER.match(text):
        return False
    return has_date(text[: verb.start()])


def may_end_attribution(text: str) -> bool:
    if len(text) > _LONGEST:
        return False
    if text.rstrip("* ").endswith((":", "：")):
        return True
    if text.endswith(("--", "...")) or ADDRESS.search(text):  # a few clients use no colon
        return _VERB.search(text) is not None or has_date(text)
    return ":" in text and bool(_VERB_THEN_COLON.search(text) or _VERB.fullmatch(text.rpartition(" ")[2]))


def _opens_attribution(text: str) -> bool:
    if _OPENER.match(text) and has_date(text):
        return True
    return bool(_BRACKETED_ADDRESS.search(text)) and not text.lower().startswith(("address ", "replace ", "backup "))


def _is_attribution(text: str) -> bool:
    verb, address, dated = _VERB.search(text), ADDRESS.search(text), has_date(text)
    if not text.rstrip("* ").endswith((":", "：")):
        # It has no colon, or the quote continues on the same line. Only an attribution with a date is then believed.
        if carries_free_text(text) or (is_labelled(text) and not _OPENER.match(text)):
            return False
        if verb:
            return dated and bool(address or (_OPENER.match(text) and _DAY.search(text)))
        return text[0].isdigit() and text.endswith(">") and bool(address and _DAY.search(text))
    if verb:
        return bool(address or dated) or _is_name_and_verb(text, verb)
    if _CITING.match(text):
        return bool(address) or is_name(text.partition(" ")[2].removeprefix("von ").rstrip(": "))
    # No known verb: the language may not be in `phrases`, so go by the address and the date alone.
    if address:
        return dated or text.rstrip(": ").endswith(">")
    return has_day_and_time(text) and _OPENER.match(text) is not None


def _is_name_and_verb(text: str, verb: re.Match[str]) -> bool:
    """Whether this is a bare "Rudi Berg wrote:", and not a sentence such as "I vote Carl as he wrote:"."""
    name = text[: verb.start()].strip()
    return not text[verb.end() :].strip(":：* ") and (name.lower() == "you" or is_name(name))


def is_name(text: str) -> bool:
    words = text.replace('"', "").split()
    if ":" in text or not 0 < len(words) <= 5:
        return False
    return len(words) == 1 or not any(word[0].islower() and word not in _PARTICLES for word in words)
