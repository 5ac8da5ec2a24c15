"""Read one clause. It is an order only if it fits the grammar whole."""

import re
from dataclasses import dataclass, replace

from engine.orders import NOBODY, Refusal, Refused, Request
from mailbot.parse.hedges import PHASE_LABEL
from mailbot.parse.lexicon import (
    CLOSERS,
    FILLERS,
    HEDGES,
    LINKS,
    NO_LYNCH,
    NUMBERS,
    OPENERS,
    REASONS,
    SELF,
    THANKS,
    Phrase,
)
from mailbot.parse.names import match
from mailbot.parse.vocabulary import Vocabulary, Word, words_of

_MOST_WORDS = 40
_JOINERS = (",", "and", "then", "&")


@dataclass(frozen=True)
class Speaker:
    vocabulary: Vocabulary
    name: str
    phase: str = ""
    night: str = ""  # tonight, or by day the coming night


def keys_of(words: list[Word]) -> list[str]:
    return [word.key for word in words]


def read_clause(speaker: Speaker, words: list[Word]) -> list[Request]:
    """The orders that a clause is; none if it is only talk. Raises Refused if it is like an order but unclear."""
    keys, reason = keys_of(words), list[str]()
    cut = next(
        (i for i, key in enumerate(keys) if i and (key in REASONS or (key in THANKS and len(keys) - i < 5))), None
    )
    if cut is not None:
        words, reason = words[:cut], keys[cut:]
    doubt = None
    try:
        requests = _orders(speaker, words) if len(words) <= _MOST_WORDS else None
    except Refused as refused:
        requests, doubt = None, refused.refusal
    # A reason may say anything, but for a condition; thanks may not hedge at all.
    hedges = {"if", "unless", "otherwise", "else"} if reason and reason[0] in REASONS else HEDGES.keys()
    if requests and not hedges & set(reason):
        return requests
    verb = mentioned_verb(speaker.vocabulary, keys)
    if doubt is None and verb is None:
        return []
    if hedge := next((HEDGES[key] for key in keys if key in HEDGES and key not in speaker.vocabulary.targets), None):
        raise Refused(Refusal(hedge, verb=verb or ""))
    raise Refused(doubt or Refusal("unclear", verb=verb or ""))


def mentioned_verb(vocabulary: Vocabulary, keys: list[str]) -> str | None:
    """The verb of a clause that looks like an order: it begins with one, or has one and a name."""
    opening = after_openers(keys)
    named = any(key in vocabulary.targets for key in keys)
    for start in range(len(keys)):
        if (named or start <= opening) and (found := vocabulary.verbs_at(keys, start)):
            return found[0][0]
    stems = [(key[:-3], key[:-3] + "e", key[:-4]) for key in keys if key.endswith("ing")]
    if named or keys[opening:] == ["leaving"]:
        return next(
            (vocabulary.verbs[(stem,)] for three in stems for stem in three if (stem,) in vocabulary.verbs), None
        )
    return None


def _phrase_at(keys: list[str], start: int, phrases: frozenset[Phrase]) -> int:
    return next((n for n in range(4, 0, -1) if start + n <= len(keys) and tuple(keys[start : start + n]) in phrases), 0)


def after_openers(keys: list[str], start: int = 0) -> int:
    while start < len(keys) and (size := 1 if keys[start] in (",", ":") else _phrase_at(keys, start, OPENERS)):
        start += size
    return start


def _orders(speaker: Speaker, words: list[Word]) -> list[Request] | None:
    doubt = None
    try:
        if found := _whole(speaker, words):
            return found
    except Refused as refused:
        doubt = refused
    # "spy Alf and shield": several orders, if every piece is one.
    for i in (i for i, word in enumerate(words) if word.key in _JOINERS):
        try:
            first = _whole(speaker, words[:i])
        except Refused:
            continue
        if first:
            if rest := _orders(speaker, words[i + 1 :]):
                return first + rest
            break
    if doubt:
        raise doubt
    return None


def _whole(speaker: Speaker, words: list[Word]) -> list[Request] | None:
    keys = keys_of(words)
    if keys == ["no", "lynch"]:
        return [Request("vote", NOBODY)]
    if keys[:2] in (["final", ":"], ["unvote", "vote"]) and (rest := _whole(speaker, words[1:])):
        return [Request(keys[0]), *rest]
    label = PHASE_LABEL.match(" ".join(keys[:2]))
    skip = label[0].count(" ") + 1 if label else 0
    if not label and (label := re.search(rf" (?:for|on) {PHASE_LABEL.pattern}$", " ".join(keys[-4:]))):
        words, keys = words[: -label[0].count(" ")], keys[: -label[0].count(" ")]
    last, doubt = after_openers(keys, skip), None
    for start in range(skip, last + 1):
        for verb, end in speaker.vocabulary.verbs_at(keys, start):
            try:
                requests = _with_closers(speaker, verb, words[end:])
            except Refused as refused:
                doubt = doubt or refused
                continue
            meant = (speaker.phase,) if verb in ("vote", "unvote", "pass") else (speaker.phase, speaker.night)
            if requests and label and label[1].upper() + label[2] not in meant:
                raise Refused(Refusal("other_phase", name=label[1].upper() + label[2]))
            if requests:
                return requests
    if doubt:
        raise doubt
    return None


def _with_closers(speaker: Speaker, verb: str, words: list[Word]) -> list[Request] | None:
    """Try the arguments with their closing courtesies, then without, since a name may look like one."""
    tail: list[Request] = []
    while True:
        keys = keys_of(words)
        size = next(
            (n for n in (2, 1) if len(keys) >= n and (tuple(keys[-n:]) in CLOSERS or keys[-n:] in ([","], [":"]))), 0
        )
        final = keys[-1:] == ["final"] and verb != "cancel" and len(keys) > (verb in ("vote", "unvote"))
        exact = any("".join(keys[n:]) in speaker.vocabulary.targets for n in range(len(keys)))
        if exact or not (size or final):
            request = _arguments(speaker, verb, words)
            return [request, *tail] if request else None
        words, tail = words[: -(size or 1)], [Request("final")] if final else tail


def _arguments(speaker: Speaker, verb: str, words: list[Word]) -> Request | None:
    vocabulary = speaker.vocabulary
    while len(words) > 1 and words[0].key in FILLERS and "".join(keys_of(words)) not in vocabulary.targets:
        words = words[1:]
    keys = keys_of(words)
    if verb == "cancel" and words:
        return next((Request(verb, text=word) for word, end in vocabulary.verbs_at(keys, 0) if end == len(keys)), None)
    if verb == "vote" and "".join(keys) in NO_LYNCH:
        return Request(verb, NOBODY)
    if verb == "unvote" and words:
        return Request(verb) if match(keys, vocabulary.people).name else None
    doubt = None
    for form in sorted(vocabulary.forms.get(verb) or {"P" if verb == "vote" else ""}, key=lambda f: (-len(f), f)):
        try:
            if request := _form(speaker, Request(verb), form, words):
                return request
        except Refused as refused:
            doubt = doubt or refused
    if doubt:
        raise Refused(replace(doubt.refusal, verb=verb))
    return None


def _form(speaker: Speaker, request: Request, form: str, words: list[Word]) -> Request | None:
    if not form or not words:
        return request if not form and not words else None
    if form == "P":
        return replace(request, target=player(speaker, words))
    if form == "N":
        return replace(request, role=role(speaker, words))
    if form == "number":
        written = "".join(word.text for word in words).lower().strip("x")
        number = int(written) if re.fullmatch(r"-?[0-9]{1,6}", written) else NUMBERS.get(written)
        return None if number is None else replace(request, number=number)
    return _pair(speaker, request, form, words) if form in LINKS else None


def _pair(speaker: Speaker, request: Request, form: str, words: list[Word]) -> Request | None:
    keys, found, doubt = keys_of(words), set(), None
    for i in range(1, len(words) - 1):
        if (size := _phrase_at(keys, i, LINKS[form])) and (right := words[i + size :]):
            try:
                first = replace(request, target=player(speaker, words[:i]))
                second = {"role": role(speaker, right)} if form == "P as N" else {"second": player(speaker, right)}
                found.add(replace(first, role=second.get("role"), second=second.get("second")))
            except Refused as refused:
                doubt = doubt or refused
    if not found and doubt:
        raise doubt
    return found.pop() if len(found) == 1 else None


def player(speaker: Speaker, words: list[Word]) -> str:
    words = words[:-1] if len(words) > 1 and words[-1].key == "," else words
    if len(words) == 1 and words[0].key in SELF:
        return speaker.name
    return _name(words, speaker.vocabulary.targets)


def role(speaker: Speaker, words: list[Word]) -> str:
    """A role; or a player who is named exactly, so that the refusal can say why that will not do."""
    vocabulary, text = speaker.vocabulary, "".join(keys_of(words))
    return (
        vocabulary.people[text]
        if text in vocabulary.people and text not in vocabulary.roles
        else _name(words, vocabulary.roles)
    )


def _name(words: list[Word], names: dict[str, str]) -> str:
    keys = keys_of(words)
    found = match(keys, names) if all(map(str.isalnum, keys)) else None
    if found and found.name:
        return found.name
    written = " ".join(word.text for word in words)
    if found is None or len(words) > 3 or (len(words) > 1 and any(key in names for key in keys)):
        raise Refused(Refusal("unclear"))
    raise Refused(Refusal("ambiguous" if found.fits else "unknown_name", name=written, names=found.fits or found.close))


def opens_like_an_order(vocabulary: Vocabulary, text: str) -> list[str]:
    """The verbs that begin a part of this text and have a name straight after them, whatever else follows."""
    verbs = []
    for part in re.split(r"[,.;!?]|\s[-–—]\s", text):
        keys = keys_of(words_of(part[:200]))
        start = after_openers(keys, 1 if keys and PHASE_LABEL.fullmatch(keys[0]) else 0)
        for verb, end in vocabulary.verbs_at(keys, start)[:1]:
            rest = [key for key in keys[end:] if key not in FILLERS]
            verbs += [verb] * any(bool(match(rest[:size], vocabulary.targets).fits) for size in (1, 2) if rest)
    return verbs
