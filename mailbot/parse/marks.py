"""A marked vote: "Vote: Nora", "##vote Nora", "!vote Nora", a vote's tag, or bold on the verb or on the name.

It is sure wherever it stands, unless its sentence makes it someone else's vote, an example or a supposition.
"""

from collections.abc import Iterator

from engine.orders import Refused, Request
from mailbot.parse.arguments import arguments
from mailbot.parse.findings import Finding
from mailbot.parse.hedges import NAME, UNSURE, Doubt
from mailbot.parse.lexicon import CONDITIONS, LATER, NOT_NAMES, words
from mailbot.parse.mood import mood_of, subject_of
from mailbot.parse.nicknames import target_of
from mailbot.parse.phrases import fits
from mailbot.parse.sentences import Sentence
from mailbot.parse.vocabulary import Speaker

VERBS = words("vote vtoe revote voting unvote lynch eliminate hammer")
TOWARDS = words(": for to on onto goes is stays lynch eliminate out")
# Words that do not weaken a vote when they stand between "I" and the verb, or before a verb with no subject.
NEUTRAL = words(
    "i im ill ive my me imma am will shall going gonna go ahead and to just now still also hereby officially do be want"
    " wanna like have must gotta need forgot prefer choose decided ok okay alright right well fine anyway so then thus"
    " therefore yes yeah sure oh ah eh meh hm hmm ugh lol sorry please for today again instead actually confirm final"
    " finally omgus change changing switch switching move moving put putting place placing cast casting keep keeping"
    " back re un unvote : mod"
)


def marked_votes(speaker: Speaker, sentence: Sentence) -> Iterator[Finding]:
    said, key, end = sentence.words, sentence.key, 0
    if sentence.said() in ([NAME, "gets", "my", "vote"], [NAME, "has", "my", "vote"]) and said[0].bold > sentence.asks:
        yield Finding("vote", Request("vote", sentence.names[0][0]), sentence, 0, len(said), marked=True, bare=True)
    for at in (n for n in range(len(said)) if key(n) in VERBS and n >= end):
        verb, start = "unvote" if key(at) == "unvote" or key(at - 1) == "un" else "vote", at + 1
        while verb == "vote" and start < len(said) - 1 and key(start) in TOWARDS:
            start += 1
        colon = key(at + 1) == ":" and ("vote" in key(at) or (not at and key(at) not in ("vtoe", "voting")))
        is_bold = said[at if verb == "unvote" else min(start, len(said) - 1)].bold
        is_bold &= sum(word.bold for word in said[max(0, at - 6) : at]) < 6  # a long run of bold marks nothing
        is_a_noun = key(start) in {*VERBS, "count"} if verb == "vote" else key(at - 1) == "my"
        is_marked = (colon or is_bold or said[at].marked) and not is_a_noun
        if is_marked and (found := _vote(speaker, sentence, verb, at, start)):
            yield found
            end = found.end


def _vote(speaker: Speaker, sentence: Sentence, verb: str, at: int, start: int) -> Finding | None:
    tail, word, colon = sentence.words[start : start + 30], sentence.words[at], sentence.key(at + 1) == ":"
    inside = tail[: next((n for n, own in enumerate(tail) if tail[0].bold and not own.bold), len(tail))]
    found = Finding(verb, None, sentence, at, start + len(inside), UNSURE, marked=True)
    try:
        taken = target_of(speaker, inside, tail) if verb == "vote" else arguments(speaker, verb, tail)
        found.request, found.end, found.doubt = taken.request, start + taken.size, None
    except Refused as refused:  # prose may be marked too: "**Vote with me**"
        could_be_a_name = 0 < len(inside) < 4 and all(own.key not in NOT_NAMES | {"or"} for own in inside)
        if not (could_be_a_name or (colon and (word.bold or not at)) or (tail and word.marked > word.bold)):
            return None
        found.refusal = refused.refusal
    rest = sentence.said(found.end, found.end + 9)
    if fits("mark.discusses", rest) or not _is_the_writers(speaker, found, rest):
        return None
    first, found.bare = next((key for key in rest if key != ","), ""), not rest
    found.cast_doubt(Doubt("reported", likely=False) if sentence.said(0, at) == [NAME, ","] and not colon else None)
    found.cast_doubt(Doubt("condition") if first in CONDITIONS else Doubt("later_phase") if first in LATER else None)
    is_listed = rest == [",", NAME] or (rest[1:2] == [NAME] and rest[0] in ("or", "/", "and", "&"))
    found.cast_doubt(Doubt("choice") if is_listed else Doubt("question") if sentence.asks and not rest else None)
    found.cast_doubt(None if word.bold and speaker.public else sentence.lead_in)
    return found


def _is_the_writers(speaker: Speaker, vote: Finding, rest: list[str]) -> bool:
    sentence, at, word = vote.sentence, vote.start, vote.sentence.words[vote.start]
    lead, clause = sentence.said(max(0, at - 40), at), sentence.said(sentence.part(at).start, at)
    since = max((n for n, key in enumerate(lead) if key in ("but", "anyway", "so")), default=0)
    if word.quoted or sentence.words[0].quoted or fits("mark.supposes", lead) or fits("mark.conditional", lead[since:]):
        return False
    clause = [] if clause[-2:] in (["that", "said"], ["being", "said"], ["said", "that"]) else clause
    subject, place = subject_of(clause, public=True)
    if NEUTRAL.issuperset(clause[place:] if subject == "self" else clause):
        doubt = mood_of(speaker, sentence, at) if set(clause) - {"unvote", ":"} else None
        is_meant = doubt is None or doubt.likely or (sentence.asks and rest[:1] == [","])
        return is_meant and not fits("mark.governs", clause[:place])
    # A mark may also be added to the end of a sentence: "Alf is scum **Vote: Alf**".
    has_a_colon = sentence.key(at + 1) == ":" and (word.bold or word.text.isupper() or not speaker.public)
    ends = not rest or rest[0] in ("because", "for", "since", ",") or sentence.words[vote.end].text.istitle()
    is_talk = sentence.asks or word.key == "voting" or fits("mark.governs", clause)
    return (word.marked or has_a_colon) and ends and not is_talk
