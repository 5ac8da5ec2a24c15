"""An order with a text, such as "message Japan: hello".

The head is the part before the text. The text is the rest of the line, and is never read for orders.
"""

import re
from dataclasses import replace
from itertools import islice

from engine.orders import Request
from mailbot.parse.arguments import names_in
from mailbot.parse.clause import read_clause
from mailbot.parse.findings import Finding
from mailbot.parse.hedges import UNSURE, doubt_of_lead
from mailbot.parse.lexicon import words
from mailbot.parse.markup import STYLE
from mailbot.parse.vocabulary import Speaker, Word, keys_of, words_of

_LONGEST_HEAD = 200
_MOST_COLONS = 4
_COLON = re.compile(r"[:：]")
_INTRODUCTION = re.compile(r"""^[\s,–—-]*(?:(?:please|for me|that|saying|to say)\b[\s,]*){0,3}["“]?|["”]$""")
_SENDING = words("send tell write note letter whisper pass")  # a message with one of these verbs is only proposed


def split_message(speaker: Speaker, masked: str, start: int, end: int) -> tuple[int, int, bool] | None:
    """If a message begins in this clause: where its head ends, where its text begins, and whether at a colon."""
    end, vocabulary = min(end, start + _LONGEST_HEAD), speaker.vocabulary
    cues = vocabulary.text_words | _SENDING if vocabulary.message_verb else vocabulary.text_words
    if cues.isdisjoint(re.findall(r"[^\W_]+", masked[start:end].lower())):
        return None
    for colon in islice(_COLON.finditer(masked, start, end), _MOST_COLONS):
        keys = keys_of(head := words_of(masked[start : colon.start()]))
        verbs = (hit for i in range(len(keys)) for hit in vocabulary.verbs_at(keys, i))
        stop = next((stop for verb, stop in verbs if verb in vocabulary.text_verbs), None)
        given = stop is not None and "cancel" not in keys and set(keys[stop:]) - {":", "to", "for"}
        if given or _paraphrased(speaker, head):
            return colon.start(), colon.end(), True
    # With no colon, the text begins after the addressee.
    words, cut = words_of(masked[start:end]), start
    if not (roles := names_in(speaker, words, vocabulary.roles if vocabulary.message_verb else None)):
        return None
    for word in words[: roles[0][2]]:
        cut = max(cut, masked.find(word.text, cut, end) + len(word.text))
    return cut, cut, False


def read_head(speaker: Speaker, head: list[Word]) -> list[Finding]:
    """The orders in a message's head, with the message itself last. Empty if the head does not end in a message."""
    found = read_clause(speaker, head)
    texts = [own for own in found if own.verb in speaker.vocabulary.text_verbs]
    if texts and texts[-1] is found[-1] and (request := texts[-1].request):
        if len(texts) == 1:
            return found
        # "forge a message to England"
        return [*found[: found.index(texts[0])], Finding(texts[0].verb, replace(request, word=texts[0].verb), UNSURE)]
    if described := _paraphrased(speaker, head):
        return [*(own for own in found if own.request and own.request.target), described]
    return found if found and found[-1].verb in speaker.vocabulary.text_verbs else []


def _paraphrased(speaker: Speaker, head: list[Word]) -> Finding | None:
    """A message that is asked for in other words, as in "send this to Canada for me"."""
    keys, vocabulary = keys_of(head), speaker.vocabulary
    at = next((i for i, key in enumerate(keys) if key in _SENDING), None)
    if at is None or not vocabulary.message_verb or len(roles := names_in(speaker, head[at:], vocabulary.roles)) != 1:
        return None
    start = max((i + 1 for i in range(at) if keys[i] in (",", "and")), default=0)
    meant = doubt_of_lead(keys[start:at], keys[:start], speaker.others(), question=False).likely
    return (
        Finding(vocabulary.message_verb, Request(vocabulary.message_verb, role=roles[0][0]), UNSURE) if meant else None
    )


def message_text(head: str, body: str, *, at_colon: bool) -> str:
    """A message's text, word for word, without the closing tags or stars of markup that began in its head."""
    body = body.strip() if at_colon else _INTRODUCTION.sub("", body.strip())
    for tag in STYLE.finditer(head):
        body = re.sub(rf"(?i)\[/{re.escape(tag[2])}\]$", "", body).rstrip()
    if stars := re.match(r"\s*(\*+)[^*]*$", head):
        body = body.removesuffix(stars[1]).rstrip()
    return body
