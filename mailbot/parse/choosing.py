"""Choose among the scored options. A sure order stays sure only if no other reading comes close to it."""

from dataclasses import replace

from mailbot.parse.evidence import ENOUGH, STRICT, Evidence, Option
from mailbot.parse.findings import ASIDE, Finding, clash, is_shared
from mailbot.parse.hedges import AFTERTHOUGHT, UNSURE
from mailbot.parse.lexicon import NEGATIONS
from mailbot.parse.phrases import fits
from mailbot.parse.vocabulary import Speaker

_CLOSE, _MOST_OPTIONS = 0.75, 100  # the gap in score within which an option is offered too; the options that are tried


def choose(evidence: Evidence) -> list[list[Option]]:
    """The best set of orders to offer, and then up to two sets in which one order is a close rival."""
    speaker, options = evidence.speaker, sorted(evidence.options, key=lambda own: (-own.score, -own.sentence.number))
    _activate(evidence)
    sure = [(own, own.finding) for own in options if own.finding and own.finding.is_sure]
    for own, finding in sure:
        is_weak = own.score < ENOUGH and not finding.marked
        is_rivalled = any(_is_a_rival(evidence, own, finding, other) for other in options)
        if (is_weak or is_rivalled) and not speaker.lacks(finding.verb):
            finding.cast_doubt(AFTERTHOUGHT)
    standing = [own for own, finding in sure if finding.is_sure and not speaker.lacks(finding.verb)]
    ranked = [own for own in options if own.score >= ENOUGH and not (own.finding and own.finding.is_sure)]
    ranked = [own for own in ranked[:_MOST_OPTIONS] if not any(_compete(speaker, own, other) for other in standing)]
    best: list[Option] = []
    for option in ranked:
        best += [] if any(_compete(speaker, option, own) for own in best) else [option]
    # Beside another order, a verb and a name that are sentences apart say too little.
    loose = [own for own in ranked if own.verb_at and own.verb_at[0] != own.sentence.number and own.score < STRICT - 1]
    if standing or any(own not in loose and own.mention for own in best):
        best, ranked = ([own for own in some if own not in loose] for some in (best, ranked))
    sets = {frozenset(own.request for own in best): best}
    for option in ranked:
        beaten = [own for own in best if _compete(speaker, option, own)]
        if len(beaten) == 1 and beaten[0].score - option.score <= _CLOSE:
            other = [option if own is beaten[0] else own for own in best]
            sets.setdefault(frozenset(own.request for own in other), other)
    if not best or (len(sets) > 3 and not any(own.verb_at for own in best)):  # a name, and too many verbs for it
        return []
    return [sorted(own, key=lambda one: one.verb_at or (one.sentence.number, 0)) for own in sets.values()][:3]


def _compete(speaker: Speaker, one: Option, other: Option) -> bool:
    """Whether two options rest on the same words, or cannot both be ordered."""
    first, second = one.request, other.request
    guess, rest = (one, other) if one.verb_at is None else (other, one)
    if guess.verb_at is None and first.target and second.target:  # beside another order, a verb needs some sign
        shared = is_shared(speaker, guess.request.word)
        is_apart = is_shared(speaker, rest.request.word) != shared == fits("cue.together", guess.sentence.shape[:40])
        if first.target == second.target or not is_apart:
            return True
    overlap = (one.mention and one.mention is other.mention) or (one.verb_at and one.verb_at == other.verb_at)
    for read, own in ((one.finding, other.mention), (other.finding, one.mention)):
        if read and own and own.sentence is read.sentence and read.start <= own.start < read.end:
            return True
    return bool(overlap) or first == second or clash(speaker, first, second) or clash(speaker, second, first)


def _is_a_rival(evidence: Evidence, sure: Option, read: Finding, option: Option) -> bool:
    """Whether an option could be what the writer means in place of a sure order."""
    speaker, mention, end = evidence.speaker, option.mention, (read.sentence.number, read.end)
    for own in (own for own in evidence.findings if own.sentence is option.sentence and own is not read):
        if own.doubt is ASIDE or (own.is_sure and own.request == option.request) or speaker.lacks(own.verb):
            return False
    if option.request == sure.request or not clash(speaker, sure.request, option.request):
        return False
    if mention and mention is sure.mention and option.verb_at == sure.verb_at:  # it has another carrier or role
        return option.score >= STRICT - 1
    if max(option.verb_at or (0, 0), mention.place if mention else (0, 0)) < end:
        return False
    if read.marked or not mention:
        return option.score >= (STRICT - 1 if mention else ENOUGH) and bool(mention and mention.corrects) == read.marked
    is_new = mention.place >= end and mention.name not in (sure.request.target, sure.request.second, sure.request.role)
    is_a_reason = mention.by_pronoun or mention.weight < (1 if mention.is_a_subject or read.verb == "vote" else 0)
    return option.score >= STRICT - 1.5 or (is_new and not is_a_reason and option.request.word == read.verb)


def _activate(evidence: Evidence) -> None:
    """For "kill Nora, using my strongman shot", propose "strongman kill Nora"."""
    affirmed = {key for own in evidence.cues if NEGATIONS.isdisjoint(own.keys) for key in own.keys}
    for word in evidence.speaker.kit.activating if evidence.speaker.kit else ():
        prefix, _, verb = word.partition(" ")
        for option in (own for own in evidence.options if own.request.word == verb and prefix in affirmed):
            option.request = replace(option.request, word=word)
            if option.finding:
                option.finding.cast_doubt(UNSURE)
