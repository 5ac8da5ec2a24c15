"""Find the orders in one clause. Each is judged by its lead (the words before it) and its tail (the words after)."""

from dataclasses import dataclass, replace
from itertools import pairwise

from engine.orders import Refusal, Refused, Request
from mailbot.parse.arguments import Arguments, arguments, carrier_in, names_in
from mailbot.parse.courtesy import are_courtesies
from mailbot.parse.findings import Finding
from mailbot.parse.hedges import (
    PHASE_LABEL,
    TALK,
    UNSURE,
    Doubt,
    doubt_of_lead,
    doubt_of_mark,
    doubt_of_tail,
    start_of_part,
)
from mailbot.parse.implied_orders import wishes_in
from mailbot.parse.lexicon import (
    CLOSERS,
    CONDITIONS,
    EVERYDAY,
    HEDGES,
    NO_VOTE,
    NUMBERS,
    OPENERS,
    PRONOUNS,
    REASONS,
    after,
    is_harmless,
    words,
)
from mailbot.parse.vocabulary import Speaker, Word, keys_of

__all__ = ["Speaker", "read_clause"]

_MOST_VERBS = 8  # in one clause; later ones are not read
_JOINING = OPENERS | CLOSERS | {("&",), ("plus",)}
_BEFORE_AGAIN = words("ok okay please yes , : /")
_THANKS = words("thanks cheers regards")
_GOES_ON = words("for on this by until so as and from off in up him her them myself")
_NOBODY = words("anyone anybody from me")
_AWAY = words("from off than")
_SMALL_NUMBERS = NUMBERS | {str(digit): digit for digit in range(10)}
_LONGEST_TRY = 4  # words after a verb, beyond which a clause with no name in it is only talk


@dataclass(frozen=True)
class _Verb:
    word: str
    start: int
    end: int  # of the verb itself
    taken: Arguments | None
    refusal: Refusal | None = None

    @property
    def stop(self) -> int:
        return self.end + (self.taken.size if self.taken else 0)


def read_clause(speaker: Speaker, words: list[Word], *, question: bool = False, last_named: str = "") -> list[Finding]:
    """The orders in a clause, sure or doubtful. `last_named` is the player whom "him" or "her" would stand for."""
    keys = keys_of(words := _without_thanks(speaker, words))
    at = after(keys, OPENERS)
    if keys[at : at + 1] == ["no"] and "".join(keys[at : at + 2]) in NO_VOTE - {"noone"}:  # "no lynch" needs no verb
        keys = keys_of(words := [*words[:at], Word("vote", "vote"), *words[at:]])
    verbs, found = _verbs(speaker, words, keys), list[Finding]()
    # "spy Alf and shield": a verb that is only joined to the one before shares its lead, and ends its tail.
    gaps = [keys[first.stop : second.start] for first, second in pairwise(verbs)]
    joined = [False, *(after(gap, _JOINING) == len(gap) for gap in gaps), False]
    lead: Doubt | None = None
    for n, verb in enumerate(verbs):
        start = start_of_part(words, verb.start, verbs[n - 1].stop if n else 0)
        marked = verb.word in ("vote", "unvote") and (
            any(word.marked for word in words[start : verb.end]) or keys[verb.end : verb.end + 1] == [":"]
        )
        if joined[n]:
            marked |= bool(found) and found[-1].marked and (found[-1].verb, verb.word) == ("unvote", "vote")
        else:
            lead = _lead_doubt(speaker, words, start, verb, question=question, marked=marked)
        own = _judged(speaker, words[: verb.stop] if joined[n + 1] else words, verb, lead, marked, last_named)
        if own and is_harmless(own.verb) and own.doubt:
            asked_for = own.bare and own.doubt.reason == "question" and own.verb != "confirm"
            own = replace(own, doubt=None) if asked_for else None
        elif own and question and not is_harmless(own.verb):
            own.doubt = own.doubt or Doubt("question")
        if own and own.doubt is not TALK:
            if joined[n] and own.doubt and own.doubt.reason == "condition":
                for earlier in found:
                    earlier.doubt = earlier.doubt or own.doubt
            found.append(own)
    if any("or" in gap[-3:] for gap in gaps):
        return [own if is_harmless(own.verb) else replace(own, doubt=Doubt("choice", likely=False)) for own in found]
    on_self = any(own.request and own.request.target == speaker.name for own in found)
    if on_self or (found and found[-1].is_sure and found[-1].bare):
        return found
    given = {own.verb for own in found if own.request}
    wishes = [wish for wish in wishes_in(speaker, words, question=question) if wish.verb not in given]
    # Beside a sure order, a wish is taken for part of its reason. Only "final" still counts.
    wishes = [wish for wish in wishes if wish.verb == "final" or all(own.doubt for own in found)]
    return [*wishes, *(own for own in found if own.request or not wishes)]


def _without_thanks(speaker: Speaker, words: list[Word]) -> list[Word]:
    """Cut off closing thanks, as in "pass cheers mate"."""
    keys = keys_of(words)
    cut = next((i for i in range(max(1, len(keys) - 4), len(keys)) if keys[i] in _THANKS), len(keys))
    more = any(keys[i] in HEDGES or speaker.vocabulary.verbs_at(keys, i) for i in range(cut, len(keys)))
    in_a_name = cut < len(keys) and any(start <= cut < end for _, start, end in names_in(speaker, words))
    if cut < len(keys) and keys[0] == "again":  # "Again, thanks"
        return words[cut:]
    return words if more or in_a_name else words[:cut]


def _verbs(speaker: Speaker, words: list[Word], keys: list[str]) -> list[_Verb]:
    """The clause's verbs with their arguments. One with none merges into the next, as in "VOTE: Vote: Nora"."""
    found: list[_Verb] = []
    start = tries = 0
    while start < len(keys) and tries < _MOST_VERBS:
        spellings = speaker.vocabulary.verbs_at(keys, start)
        # "Thanks again" and "spy Nora again" do not ask for last night's orders.
        if not spellings or (spellings[0] == ("again", start + 1) and not _BEFORE_AGAIN.issuperset(keys[:start])):
            start += 1
            continue
        tried, tries = [_verb(speaker, words, word, start, end) for word, end in spellings], tries + 1
        verb = next((own for own in tried if own.taken), tried[0])
        if found and _merges_into_next(found[-1], verb, keys):
            verb = replace(verb, start=found.pop().start)
        found.append(verb)
        start = verb.stop
    return found


def _verb(speaker: Speaker, words: list[Word], word: str, start: int, end: int) -> _Verb:
    try:
        return _Verb(word, start, end, arguments(speaker, word, words[end : end + 30]))
    except Refused as refused:
        return _Verb(word, start, end, None, refused.refusal)


def _merges_into_next(earlier: _Verb, later: _Verb, keys: list[str]) -> bool:
    between = keys[earlier.stop : later.start]
    if earlier.word in ("confirm", "final"):  # "confirm vote", "final vote"
        return not between and later.word == "vote"
    return earlier.taken is None and all(key in (":", "to", "for") for key in between)


def _lead_doubt(
    speaker: Speaker, words: list[Word], start: int, verb: _Verb, *, question: bool, marked: bool
) -> Doubt | None:
    """The doubt that the words before a verb cast on it, if any."""
    before = keys_of(words[: verb.start])
    if verb.start and words[verb.start].quoted:
        return TALK if not marked else Doubt("quoted", likely=False)
    if before[1:] in ([":"], [","]) and before[0] in speaker.others():  # even a player called Will
        return Doubt("reported", likely=False)
    skip = 1 if before[:1] == ["for"] else 0
    label = PHASE_LABEL.match(" ".join(before[skip : skip + 2]))
    if after(before, OPENERS, skip + label[0].count(" ") + 1 if label else 0) == len(before):
        return None
    part, earlier, others = before[start:], before[:start], speaker.others()
    opens_part = after(part, OPENERS) == len(part)
    if opens_part and others.isdisjoint(earlier) and are_courtesies(earlier):
        return None
    if marked:
        return doubt_of_mark(words[: verb.start], others)
    as_a_noun = not verb.taken and verb.word != "vote" and before[-1] in ("the", "to") and verb.end + 2 > len(words)
    if words[verb.start].key in ("my", "our") or as_a_noun:  # "Nora gets my vote", "Alf goes to jail"
        part = [*part, "my"]
    return doubt_of_lead([] if opens_part and "i" not in part else part, earlier, others, question=question)


def _judged(
    speaker: Speaker, words: list[Word], verb: _Verb, lead: Doubt | None, marked: bool, last_named: str
) -> Finding | None:
    if lead is TALK:
        return None
    if verb.taken is None:
        return _attempt(speaker, words, verb.word, verb.end, lead, verb.refusal, last_named)
    keys, request = keys_of(words), verb.taken.request
    phase, stop = _phase_label(keys, verb, opens=lead is None)
    if phase and phase != speaker.phase and (phase != speaker.night or verb.word in ("vote", "unvote", "pass")):
        return Finding(verb.word, request, Doubt("other_phase", likely=False), Refusal("other_phase", name=phase))
    tail, paused = keys[stop:], stop < len(words) and words[stop].pause
    rest = after(tail, CLOSERS)
    bare, reasoned = rest == len(tail), not REASONS.isdisjoint(tail[rest : rest + 1])
    set_off = bare or reasoned or paused or "," in tail[:rest]
    doubt = None
    if not bare:
        others, joined = speaker.others(request.target, request.second, request.role), _name_keys(speaker, words[stop:])
        doubt = doubt_of_tail(joined, others, paused=paused, marked=marked, public=verb.word == "vote")
    if not (request.target or request.role or request.number is not None):
        if not (set_off or _may_continue(verb.word, tail[rest])):
            if verb.word == "cancel" and not {"my", "i"}.isdisjoint(keys[verb.start : stop + 2]):
                return Finding(verb.word, request, lead or UNSURE)  # "cancel my guess", "cancel what I sent"
            return Finding(verb.word, None, UNSURE) if lead is None and len(keys) < 4 else None
        if lead and not is_harmless(verb.word) and keys[verb.start - 1] in ("the", "that", "this"):
            return None
        doubt = doubt or (None if set_off else UNSURE)
    elif not (set_off or marked) and (not verb.taken.exact or keys[verb.start].endswith("ing")):
        doubt = doubt or UNSURE
    if verb.word == "cancel" and request.target:
        doubt = doubt or UNSURE
    may_be_idle_talk = verb.word in EVERYDAY or (verb.word == "vote" and request.target == speaker.name and not marked)
    narrates = keys[verb.start] in ("leaving", "quitting", "cancelling", "canceling")
    if may_be_idle_talk and (narrates or not (bare or reasoned)):
        doubt = doubt or UNSURE
    if carrier := carrier_in(speaker, request, words[stop:]):
        request, doubt = replace(request, second=carrier), UNSURE
    if lead and (doubt is None or (doubt.likely and lead is not UNSURE)):
        doubt = lead
    return Finding(verb.word, request, doubt, marked=marked, bare=bare, plain=bare and verb.start == 0)


def _name_keys(speaker: Speaker, words: list[Word]) -> list[str]:
    """The words' keys, with each name of several words joined into one key."""
    keys = keys_of(words)
    for _, start, end in reversed(names_in(speaker, words)):
        keys[start:end] = ["".join(keys[start:end])]
    return keys


def _may_continue(verb: str, following: str) -> bool:
    """Whether a verb with no arguments may still be an order when this word follows it, as in "pass on this"."""
    if verb in ("leave", "final") or is_harmless(verb):
        return following in ("and", "so") and verb != "confirm"
    return following in _GOES_ON


def _phase_label(keys: list[str], verb: _Verb, *, opens: bool) -> tuple[str, int]:
    """The phase in "N2: spy Alf" or "spy Alf for N2", or "" if none; and where the order ends, label included."""
    at = verb.stop + 1 if keys[verb.stop : verb.stop + 1] in (["for"], ["on"]) else verb.stop
    if label := PHASE_LABEL.match(" ".join(keys[at : at + 2])):
        return label[1].upper() + label[2], at + label[0].count(" ") + 1
    label = PHASE_LABEL.search(" ".join(keys[: min(verb.start, 3)])) if opens else None
    return label[1].upper() + label[2] if label else "", verb.stop


def _attempt(
    speaker: Speaker, words: list[Word], verb: str, end: int, lead: Doubt | None, refusal: Refusal | None, last: str
) -> Finding | None:
    """Read a verb that is not followed by its arguments. If only one order could be meant, it is proposed.

    The verb ends at `end`. `refusal` says why the words after it are no name, and `last` is whom "her" would mean.
    """
    forms = speaker.vocabulary.forms.get(verb, {"P"})
    rest = [key for key in keys_of(words[end:]) if key not in ("on", "for")]
    mentions = names_in(speaker, words, owners="P" not in forms)  # "Nora's mail", "Nora's nation"
    if any(at >= end for _, at, _ in mentions) and forms <= {"P", "P by Q", "N"}:
        mentions = [mention for mention in mentions if mention[1] >= end]
    spoken_of = (name for name, at, _ in mentions if not at or words[at - 1].key not in _AWAY)
    named = list(dict.fromkeys(name for name in spoken_of if name != speaker.name))
    doubt, points_back = lead or UNSURE, not PRONOUNS.isdisjoint(rest[:1]) or (not rest and "my" in keys_of(words[-2:]))
    if refusal and refusal.names:
        lone = len(refusal.names) == 1 and forms <= {"P", "P by Q"} and "by" not in rest
        return Finding(verb, Request(verb, refusal.names[0]) if lone else None, doubt, refusal)
    numbers = [_SMALL_NUMBERS[key] for key in rest if key in _SMALL_NUMBERS]
    if forms == {"number"} and len(numbers) == 1:
        return Finding(verb, Request(verb, number=numbers[0]), doubt)
    idle = [key for key in rest if key not in _NOBODY]
    if lead and lead.reason == "negation" and rest and not named and after(idle, CLOSERS) == len(idle):
        return Finding("pass", Request("pass"), UNSURE)  # "I won't spy anyone tonight"
    if not (named or (points_back and last)) and (lead or len(rest) > _LONGEST_TRY):
        return None
    if not CONDITIONS.union(("but", "except")).isdisjoint(rest):
        return Finding(verb, None, Doubt("condition", likely=False))
    if rest[:1] == ["no"] or "not" in rest:
        return Finding(verb, None, Doubt("negation", likely=False))
    if "or" in rest or "/" in rest:
        return Finding(verb, None, Doubt("choice", likely=False))
    request = None
    if "P" in forms and "by" not in rest and (len(named) == 1 or points_back) and (named or last):
        request = Request(verb, named[0] if named else last)
    elif "P as N" in forms and len(named) == 2 and named[1] in speaker.vocabulary.roles.values():
        request = Request(verb, named[0], role=named[1])
    elif "N" in forms and len(named) == 1:
        request = Request(verb, role=named[0])
    return Finding(verb, request, doubt, refusal if request is None and doubt is UNSURE else None)
