"""An order with a text, such as "message Japan: hello". The text is the rest of the line, and never holds orders."""

import re

from engine.orders import Refusal, Refused, Request
from mailbot.parse.clause import Speaker, after_openers, keys_of, read_clause, role
from mailbot.parse.lexicon import FILLERS, HEDGES
from mailbot.parse.markup import STYLE
from mailbot.parse.vocabulary import words_of

_LONGEST_HEAD = 200


def read_message(speaker: Speaker, text: str, masked: str, start: int, end: int) -> list[Request] | None:
    """The message that begins in this clause, after any order joined to it by "and"; None if none does."""
    vocabulary, end = speaker.vocabulary, min(end, start + _LONGEST_HEAD)
    if not vocabulary.text_verbs:
        return None
    colons = [colon.start() + start for colon in re.finditer("[:：]", masked[start:end])]
    head = words_of(masked[start : colons[-1] if colons else end])
    keys = keys_of(head)
    verbs = ((i, *hit) for i in range(len(keys)) for hit in vocabulary.verbs_at(keys, i))
    at, verb, after = next((hit for hit in verbs if hit[1] in vocabulary.text_verbs), (0, "", 0))
    lead = head[:at] if verb and after_openers(keys) < at else []
    if not verb or "cancel" in keys[:at] or (lead and not colons):
        return None
    earlier = read_clause(speaker, lead[:-1]) if lead and lead[-1].key in ("and", ",", "then") else []
    if lead and not earlier:
        raise Refused(Refusal(next((HEDGES[key] for key in keys if key in HEDGES), "unclear"), verb=verb))
    for colon in colons:
        words = words_of(masked[start:colon])[after:]
        while words and words[0].key in FILLERS:
            words = words[1:]
        if words:
            return [
                *earlier,
                Request(verb, role=role(speaker, words), text=_text(text[start:colon], text[colon + 1 :])),
            ]
    raise Refused(Refusal("unclear", verb=verb))


def _text(head: str, body: str) -> str:
    """A message word for word, but for the end of any markup that began before it."""
    body = body.strip()
    for tag in STYLE.finditer(head):
        body = re.sub(rf"(?i)\[/{re.escape(tag[2])}\]$", "", body).rstrip()
    if stars := re.match(r"\s*(\*+)[^*]*$", head):
        body = body.removesuffix(stars[1]).rstrip()
    return body
