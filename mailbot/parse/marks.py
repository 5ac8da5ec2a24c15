"""A marked vote: "Vote: Nora", "##vote Nora", "!vote Nora", a vote's tag, or bold on the verb or on the name.

It is sure wherever it stands, unless its sentence makes it someone else's vote, an example or a supposition.
"""

import re
from collections.abc import Iterator

from engine.orders import Refused, Request
from mailbot.parse.arguments import arguments
from mailbot.parse.findings import Finding
from mailbot.parse.hedges import UNSURE, Doubt
from mailbot.parse.lexicon import AUXILIARIES, LATER, NEGATIONS, NOT_NAMES, PAST, THIRD_PERSON, any_of, words
from mailbot.parse.mood import mood_of, subject_of
from mailbot.parse.nicknames import target_of
from mailbot.parse.sentences import NAME, OWNER, Sentence
from mailbot.parse.vocabulary import Speaker

_VERBS = dict.fromkeys(words("vote vtoe revote voting lynch eliminate hammer"), "vote") | {"unvote": "unvote"}
TOWARDS = words("for to on onto goes is stays lynch eliminate out")
# Words that do not weaken a vote when they stand between "I" and the verb, or before a verb with no subject.
NEUTRAL = words(
    "i im ill ive my me imma am will shall going gonna go ahead and to just now still also hereby officially do be want"
    " wanna like have must gotta need forgot prefer choose decided ok okay alright right well fine anyway so then therefore thus yes yeah"
    " sure oh ah eh meh hm hmm ugh lol sorry please for today again instead actually confirm final finally omgus change"
    " changing switch switching move moving put putting place placing cast casting keep keeping back re un unvote : mod"
)
# After one of these, a mark is part of the sentence ("we should **vote Nora**"), and not a vote added at its end.
_GOVERNING = (AUXILIARIES | NEGATIONS | PAST | THIRD_PERSON | {OWNER}) | words(
    "a an the that those to be been go goes went put puts with of from about like as than or just all can must do maybe"
    " perhaps probably might could should id cast gonna wanna please guys we lets say saying write writing type typing"
    " typed post posts posted posting mean nice good bad last previous"
)
_SUPPOSES = re.compile(
    r"\b(?:if|unless|suppose|imagine|assuming|hypothetically)\b(?!.* (?:but|anyway|so)\b)|^(?:should|were|had|say) "
    rf"|\b(?:e ?g|example|instance|format|syntax|like this|like so|{any_of(LATER)}|(?<!after )yesterdays?)( \S+){{0,2}}$"
    r"|\b(?:NAME|said|says|wrote) :$|^NAME came|^(?:\d+ )?NAME$"
)
_DISCUSSES = re.compile(
    rf"(?:, )?(?:{any_of(AUXILIARIES)}|says|said|wrote|for example|becomes)\b|(?:from|by) NAME|\d+ :"
)
_TAILS = (
    (re.compile(r"(?:, )?(?:if|unless|provided|assuming)\b"), Doubt("condition")),
    (re.compile(rf"(?:, )?{any_of(LATER)}\b"), Doubt("later_phase")),
    (re.compile(r"(?:or|/|and|&) NAME|, NAME$"), Doubt("choice")),
)


def marked_votes(speaker: Speaker, sentence: Sentence) -> Iterator[Finding]:
    keys, said, end = sentence.keys, sentence.words, 0
    if (
        sentence.said() in ([NAME, "gets", "my", "vote"], [NAME, "has", "my", "vote"])
        and said[0].bold
        and not sentence.asks
    ):
        yield Finding("vote", Request("vote", sentence.names[0][0]), sentence, 0, len(keys), marked=True, bare=True)
    for at in (n for n, key in enumerate(sentence.shape) if key in _VERBS and n >= end):
        start = at + 1 + (keys[at + 1 : at + 2] == [":"])
        colon = start > at + 1 and ("vote" in keys[at] or (not at and keys[at] not in ("vtoe", "voting")))
        while keys[at] != "unvote" and start < len(keys) - 1 and sentence.shape[start] in TOWARDS:
            start += 1
        verb = "unvote" if keys[at - 1 : at] == ["un"] else _VERBS[keys[at]]
        in_bold = (
            [word.key for word in said[:at] if word.bold] if said[at].bold else []
        )  # in a long run, it marks nothing
        bold = said[at].marked or (
            said[at if verb == "unvote" else min(start, len(said) - 1)].bold and len(in_bold) < 6
        )
        bold &= keys[at - 1 : at + 1] != ["my", "unvote"]
        is_a_label = verb == "vote" and not _VERBS.keys().isdisjoint(sentence.shape[start : start + 1])
        if (bold or colon) and not is_a_label and (found := _vote(speaker, sentence, verb, at, start, colon=colon)):
            yield found
            end = found.end


def _vote(speaker: Speaker, sentence: Sentence, verb: str, at: int, start: int, *, colon: bool) -> Finding | None:
    tail = sentence.words[start : start + 30]
    inside = tail[: next((n for n, word in enumerate(tail) if tail[0].bold and not word.bold), len(tail))]
    found = Finding(verb, None, sentence, at, start + len(inside), UNSURE, marked=True)
    try:
        taken = target_of(speaker, inside, tail) if verb == "vote" else arguments(speaker, verb, tail)
        found.request, found.end, found.doubt = taken and taken.request, start + (taken.size if taken else 0), None
    except Refused as refused:  # prose may be marked too: "**Vote with me**"
        could_be_a_name = 0 < len(inside) < 4 and (NOT_NAMES | {"or", "count", "counts"}).isdisjoint(
            word.key for word in inside
        )
        is_a_command = sentence.words[at].marked and not sentence.words[at].bold and tail
        is_a_try = is_a_command or (colon and (not at or sentence.words[at].bold)) or could_be_a_name
        if not is_a_try or sentence.keys[start:][:1] == ["count"]:
            return None
        found.refusal = refused.refusal
    rest = " ".join(sentence.said(found.end))
    found.bare = not rest
    if not _is_the_writers(speaker, found, rest) or (_DISCUSSES.match(rest) and not rest.startswith(", is")):
        return None
    if found.request:
        found.cast_doubt(Doubt("reported", likely=False) if sentence.said(0, at) == [NAME, ","] and not colon else None)
        found.cast_doubt(next((doubt for pattern, doubt in _TAILS if pattern.match(rest)), None))
        found.cast_doubt(Doubt("question") if sentence.asks and not rest else None)
    found.cast_doubt(sentence.lead_in if not sentence.words[at].bold or not speaker.public else None)
    return found


def _is_the_writers(speaker: Speaker, vote: Finding, rest: str) -> bool:
    sentence, at = vote.sentence, vote.start
    if (
        sentence.words[at].quoted
        or sentence.words[0].quoted
        or OWNER in sentence.shape[at - 1 : at]
        or _SUPPOSES.search(" ".join(sentence.said(0, at)))
    ):
        return False
    clause = sentence.said(sentence.start_of_part(at), at)
    clause = [] if clause[-2:] in (["that", "said"], ["being", "said"], ["said", "that"]) else clause
    subject, place = subject_of(clause, public=True)
    if NEUTRAL.issuperset(clause[place:] if subject == "self" and clause[place] != "me" else clause):
        is_plain = not clause[:place] or _GOVERNING.union(("think",)).isdisjoint(clause[:place][-2:])
        doubt = mood_of(speaker, sentence, at) if set(clause) - {"unvote", ":"} else None
        return is_plain and (doubt is None or doubt.likely or (sentence.asks and rest.startswith(",")))
    # "Alf is scum **Vote: Alf**"
    is_added = sentence.keys[at] != "voting" and (
        sentence.words[at].marked
        or (sentence.keys[at + 1 :][:1] == [":"] and (not speaker.public or sentence.words[at].text.isupper()))
    )
    is_added |= sentence.words[at].bold and sentence.keys[at + 1 :][:1] == [":"]
    ends = not rest or rest.split()[0] in ("because", "for", "since", ",") or sentence.words[vote.end].text.istitle()
    return is_added and ends and not sentence.asks and clause[-1] not in _GOVERNING
