"""The strict grammar: a sentence that opens with a verb and what it takes. Nothing else is sure but a marked vote."""

from dataclasses import replace

from engine.orders import Refusal, Refused, Request
from mailbot.parse.arguments import Arguments, arguments
from mailbot.parse.courtesy import are_courtesies
from mailbot.parse.findings import Finding
from mailbot.parse.hedges import NAME, PHASE_LABEL, TALK, UNSURE, Doubt, doubt_of_tail
from mailbot.parse.lexicon import CLOSERS, EVERYDAY, NO_VOTE, OPENERS, REASONS, SIGNALS, after, is_harmless, phrases
from mailbot.parse.phrases import fits
from mailbot.parse.sentences import Sentence
from mailbot.parse.vocabulary import Speaker

__all__ = ["Speaker", "order_at", "orders_in"]

_MOST_ORDERS = 8  # in one sentence
_JOINING = OPENERS | CLOSERS | phrases("&, plus")
_INSTEAD = (["instead", "of"], ["rather", "than"])


def orders_in(speaker: Speaker, sentence: Sentence) -> list[Finding]:
    """The orders with which a sentence opens. What follows the last of them may cast doubt on all."""
    keys, found = sentence.keys, list[Finding]()
    at, phase = _opening(speaker, sentence)
    while at is not None and len(found) < _MOST_ORDERS and (order := order_at(speaker, sentence, at)):
        found.append(order)
        if order.request is None:
            break
        label, order.end = _phase_label(keys, order.end)
        at, phase = _next_verb(speaker, keys, order.end), label or phase
        at = at if at is not None and _is_another_order(speaker, order, at) else None
        order.bare = at is not None or are_courtesies(keys[after(keys, CLOSERS, order.end) :][:9], closing=True)
    doubt = _doubt_of_rest(speaker, found[-1]) if found and found[-1].request else None
    if doubt is TALK or (doubt and is_harmless(found[-1].verb)):
        found, doubt = found[:-1], UNSURE if doubt is TALK else None
    for own in found:
        for_tonight = phase == speaker.night and own.verb not in ("vote", "unvote", "pass")
        if phase not in ("", speaker.phase) and not for_tonight:
            own.doubt, own.refusal = Doubt("other_phase", likely=False), Refusal("other_phase", name=phase)
        own.cast_doubt(sentence.lead_in or (UNSURE if [one.request for one in found].count(own.request) > 1 else None))
        own.cast_doubt(doubt if own is found[-1] or (doubt and doubt.reason in ("condition", "choice")) else None)
        own.cast_doubt(Doubt("question") if sentence.asks else None)
    return [own for own in found if own.verb != "confirm" or not sentence.asks] or _in_place_of(speaker, sentence)


def _is_another_order(speaker: Speaker, last: Finding, at: int) -> bool:
    """Whether the verb at `at` begins an order of its own. In "retract my block", it does not."""
    own, adjoins = order_at(speaker, last.sentence, at), at == last.end and not last.sentence.words[at].pause
    is_an_object = adjoins and last.request == Request(last.verb) and last.sentence.keys[at] not in ("vote", *SIGNALS)
    return own is not None and not is_an_object


def _opening(speaker: Speaker, sentence: Sentence) -> tuple[int | None, str]:
    """Where the first verb stands, if only a greeting, a phase's label and openers come before it; and that phase."""
    keys = sentence.keys
    phase, start = _phase_label(keys, 0)
    greetings = [n + 1 for n, key in enumerate(keys[:6]) if key == "," and are_courtesies(keys[:n])]
    asked = len(keys) - 1 - (keys[-1:] == ["please"])  # "Can I get a count?"
    asks_for = speaker.vocabulary.verbs_at(keys, asked) if sentence.asks and fits("mood.request", keys) else []
    if any(is_harmless(verb) for verb, _ in asks_for):
        return asked, ""
    for begin in (start, *greetings):
        at = _next_verb(speaker, keys, begin, OPENERS)
        if at is not None and NAME not in sentence.shape[:at] and not sentence.words[at].quoted:
            return at, phase
    return None, ""


def _next_verb(
    speaker: Speaker, keys: list[str], start: int, between: frozenset[tuple[str, ...]] = _JOINING
) -> int | None:
    """Where a verb stands, if only these phrases come between `start` and it."""
    for at in range(start, min(after(keys, between, start), start + 30, len(keys) - 1) + 1):
        verbs = speaker.vocabulary.verbs_at(keys, at)
        is_a_closer = verbs == [("again", at + 1)] and not {"ok", "please", "yes", ",", ":"}.issuperset(keys[:at])
        is_an_opener = keys[at] in ("confirm", "final") and keys[at + 1 : at + 2] == ["vote"]
        is_no_lynch = "".join(keys[at : at + 2]) in NO_VOTE - {"noone", "none", "nobody"}
        if (verbs or is_no_lynch) and not (is_a_closer or is_an_opener):
            return at
    return None


def _phase_label(keys: list[str], start: int) -> tuple[str, int]:
    """The phase in an "N2" or a "for night 2" that stands at `start`, or ""; and where that label ends."""
    at = start + (keys[start : start + 1] in (["for"], ["on"]))
    label = PHASE_LABEL.match(" ".join(keys[at : at + 2]))
    return (label[1].upper() + label[2], at + label[0].count(" ") + 1) if label else ("", start)


def order_at(speaker: Speaker, sentence: Sentence, at: int) -> Finding | None:
    """The order whose verb stands at `at`, or the attempt at one if what follows the verb is no clear name."""
    keys, attempt, kit = sentence.keys, None, speaker.kit
    for verb, end in speaker.vocabulary.verbs_at(keys, at) or [("vote", at)]:  # "no lynch" needs no verb
        again = speaker.vocabulary.verbs_at(keys, end + 1) if keys[end : end + 1] == [":"] else []
        for other, stop in again[:1]:  # "VOTE: Vote: Nora", "NK: kill Gus"
            end = stop if other == verb or (kit and kit.meanings.get(verb, 0) == kit.meanings.get(other)) else end
        try:
            taken = arguments(speaker, verb, sentence.words[end : end + 30])
            return _order(speaker, sentence, taken, at, end + taken.size)
        except Refused as refused:
            if not attempt and (refused.refusal.names or len(keys) - end < 5):
                attempt = Finding(verb, None, sentence, at, len(keys), UNSURE, refused.refusal)
    return attempt


def _order(speaker: Speaker, sentence: Sentence, taken: Arguments, start: int, end: int) -> Finding:
    request = taken.request
    if request.word in speaker.vocabulary.text_verbs:
        request = replace(request, text=sentence.line.message)
        if request.text is None and request.word in speaker.vocabulary.needs_text:
            return Finding(request.word, None, sentence, start, end, UNSURE)
    goes_on = end < len(sentence.words) and not sentence.words[end].pause and sentence.keys[end] not in (*REASONS, ",")
    goes_on &= after(sentence.keys, _JOINING, end) == end and (not taken.exact or sentence.keys[start].endswith("ing"))
    narrates = sentence.keys[start] in ("leaving", "quitting", "cancelling", "canceling")
    is_loose = (request.word == "cancel" and request.target) or (request.text and sentence.line.loose)
    return Finding(request.word, request, sentence, start, end, UNSURE if goes_on or narrates or is_loose else None)


def _doubt_of_rest(speaker: Speaker, order: Finding) -> Doubt | None:
    sentence, request = order.sentence, order.request
    if order.bare or request is None:
        return None
    tail, paused = sentence.said(order.end), sentence.words[order.end].pause
    rest = after(tail, CLOSERS)
    has_a_reason = tail[rest] in REASONS
    if not (request.target or request.role or request.number is not None):  # "Leave it with me" is no order
        if not (paused or has_a_reason or "," in tail[:rest]):
            return UNSURE if tail[rest] in ("for", "on", "this", "and", "so") and order.verb != "confirm" else TALK
        if order.verb in EVERYDAY and not has_a_reason:
            return UNSURE
    if request.target == speaker.name and order.verb == "vote" and not has_a_reason:  # "Lynch me, see if I care"
        return UNSURE
    return doubt_of_tail(tail, (NAME,), paused=paused, public=order.verb == "vote")


def _in_place_of(speaker: Speaker, sentence: Sentence) -> list[Finding]:
    """Read "Jade instead of Alf" as the one standing order that names Alf, now aimed at Jade."""
    if len(sentence.names) != 2 or sentence.asks or sentence.lead_in:
        return []
    keys, ((new, start, middle), (old, second, end)) = sentence.keys, sentence.names
    whole = after(keys[:start], OPENERS) == start and after(keys, CLOSERS, end) == len(keys)
    named: list[Request] = [own for own in speaker.standing if own.target == old]
    if not whole or keys[middle:second] not in _INSTEAD or len(named) != 1:
        return []
    return [Finding(named[0].word, replace(named[0], target=new), sentence, start, end, bare=True)]
