"""A vote in a post that has no mark. It counts if it has a line to itself, and otherwise its author is asked."""

from contextlib import suppress
from dataclasses import replace

from engine.orders import Refusal, Refused, Request
from mailbot.parse.arguments import arguments
from mailbot.parse.clause import orders_in
from mailbot.parse.findings import Finding
from mailbot.parse.lexicon import AUXILIARIES, CONDITIONS, NOT_NAMES, PRONOUNS, words
from mailbot.parse.marks import NEUTRAL, TOWARDS, VERBS, marked_votes
from mailbot.parse.mood import DENIED, mood_of, subject_of
from mailbot.parse.phrases import fits
from mailbot.parse.sentences import Sentence
from mailbot.parse.vocabulary import Speaker

_WITHDRAWING = words("remove removing withdraw withdrawing retract retracting take taking pull pulling cancel rescind")
_SOFT = NEUTRAL | _WITHDRAWING | words("think guess suppose probably id a record count mark as one more not")
_BRIEF = 12  # words; only a post this short is asked about if it has no "I" or "my"


def votes_of(speaker: Speaker, sentence: Sentence) -> list[Finding]:
    """The votes in one sentence of a post that could count."""
    if VERBS.isdisjoint(sentence.shape):
        return []
    is_quoted = sentence.lead_in and (not sentence.lead_in.likely or sentence.lead_in.reason == "condition")
    marked = [own for own in marked_votes(speaker, sentence) if not is_quoted or sentence.words[own.start].bold]
    if marked or is_quoted or sentence.asks or sentence.line.text.strip() != sentence.source:
        return marked
    is_plain = fits("post.has_its_line", sentence.said()) and not fits("post.is_idle", sentence.said())
    found = orders_in(speaker, sentence) if is_plain else []
    could_be_a_name = len(sentence.keys) < 4 and (NOT_NAMES - {"for"}).isdisjoint(sentence.keys[1:])
    return [replace(o, marked=True) for o in found if "vote" in o.verb and (o.bare if o.request else could_be_a_name)]


def stated_vote(speaker: Speaker, sentences: list[Sentence], sentence: Sentence) -> Request | Refusal | None:
    """The vote that a sentence states as its author's own, as "I think I'll vote Nora" does."""
    key, is_brief = sentence.key, sum(len(own.keys) for own in sentences[: _BRIEF + 1]) <= _BRIEF
    for at in reversed([n for n in range(len(sentence.keys)) if fits("post.verb", sentence.shape[n : n + 2])][-9:]):
        clause, doubt = sentence.said(sentence.part(at).start, at), mood_of(speaker, sentence, at)
        subject, place = subject_of(clause, public=True) if key(at - 1) != "me" else ("self", len(clause) - 1)
        follows = is_brief or key(at).endswith("ing") or subject_of(sentence.said(0, at), public=True)[0] == "self"
        is_marked = sentence.words[at].bold or sentence.words[at].marked or (key(at + 1) == ":" and key(at) in VERBS)
        is_own = subject == "self" or (not subject and follows and not is_marked and len(clause) < 6)
        is_plain = is_marked or _SOFT.issuperset(clause[place + (is_brief and not subject and key(at - 1) == "a") :])
        denies = doubt is DENIED and sentence.said(0, at + 1)[-3:] == ["im", "not", "voting"]
        denies &= CONDITIONS.isdisjoint(sentence.keys)
        is_meant = denies or not doubt or (doubt.likely and doubt.reason != "condition")
        if not (is_own and is_plain and is_meant and (is_brief or key(at) != "voted")):
            continue
        start = next(n for n in range(at + 1, at + 9) if key(n) not in TOWARDS | {"off", "against"} or n == at + 8)
        comes_first, withdraws = clause[-2:] in (["gets", "my"], ["has", "my"]), not _WITHDRAWING.isdisjoint(clause)
        target, end = _target(speaker, sentences, sentence, start, before=comes_first)
        if key(end) in AUXILIARIES or (fits("post.is_a_remark", [*clause, *sentence.said(at, end)]) and not withdraws):
            continue
        if (denies and target) or key(at).startswith("un") or withdraws:
            return Request("unvote", target, source=sentence.source)
        if target and not denies and (subject or target != speaker.name):
            return Request("vote", target, source=sentence.source)
        if clause == ["i"] and sentence.said(at, start) == ["vote", "for"]:  # "I vote for the one who accused me."
            return Refusal("unclear", sentence.source, "vote")
    return None


def _target(speaker: Speaker, above: list[Sentence], own: Sentence, at: int, *, before: bool) -> tuple[str | None, int]:
    """The player whom the words from `at` on name or point back at, and where those words end."""
    if before or own.key(at) in PRONOUNS:
        names = [name for one in above[: own.number][-1:] for name, _, _ in one.names]
        names += [name for name, start, _ in own.names if start < at]
        return next((name for name in reversed(names) if name != speaker.name), None), at + (not before)
    with suppress(Refused):
        return (taken := arguments(speaker, "vote", own.words[at : at + 12])).request.target, at + taken.size
    is_described = own.key(at) in ("that", "the")  # "that rascal Alf"
    return next(((name, end) for name, start, end in own.names if is_described and at < start < at + 3), (None, at))
