"""A post's vote that is only stated in words, as in "I think I'll vote Nora". It never counts, but its author is asked."""

from contextlib import suppress

from engine.orders import Refused, Request
from mailbot.parse.arguments import arguments
from mailbot.parse.lexicon import AUXILIARIES, CONDITIONS, NEGATIONS, PRONOUNS, words
from mailbot.parse.marks import NEUTRAL, TOWARDS
from mailbot.parse.mood import mood_of, subject_of
from mailbot.parse.sentences import NAME, Sentence
from mailbot.parse.vocabulary import Speaker

_VOTING = words("vote voting revote revoting vtoe voet votw vot unvote unvoting")
_IDIOMS = words("lynch lynching eliminating hammering switch switching moving down")  # each needs "to" or a subject
_WITHDRAWING = words("remove removing withdraw withdrawing retract retracting take taking pull pulling cancel rescind")
_SOFT = NEUTRAL | _WITHDRAWING | words("think guess suppose probably id a record count mark as one more not")
_PLACING = words("put putting place placing cast casting keep keeping")
_BRIEF = 12  # words; only a post this short is asked about if it has no "I" or "my"


def stated_vote(speaker: Speaker, sentences: list[Sentence], sentence: Sentence) -> Request | None:
    keys, is_brief = sentence.shape, sum(len(own.keys) for own in sentences) <= _BRIEF
    for at in reversed([n for n, key in enumerate(keys) if key in _VOTING | _IDIOMS or (key == "voted" and is_brief)]):
        clause = sentence.said(sentence.start_of_part(at), at)
        subject, place = subject_of(clause, public=True) if clause[-1:] != ["me"] else ("self", len(clause) - 1)
        is_awarded, doubt = clause[-2:] in (["gets", "my"], ["has", "my"]), mood_of(speaker, sentence, at, anyones=True)
        follows = is_brief or keys[at].endswith("ing") or subject_of(sentence.said(0, at), public=True)[0] == "self"
        is_own = subject == "self" or (
            not subject and follows and (at < 6 or keys[at - len(clause) - 1] in ("and", "so"))
        )
        is_marked = sentence.words[at].bold or sentence.words[at].marked or keys[at + 1 : at + 2] == [":"]
        is_plain = (is_marked and subject) or _SOFT.issuperset(
            clause[place + (is_brief and not subject and clause[-1:] == ["a"]) :]
        )
        denies = clause[-2:] in (["im", "not"], ["am", "not"]) and keys[at] == "voting" and not CONDITIONS & {*keys}
        if not (is_own and is_plain) or (is_marked and not subject and keys[at] != "votw"):
            continue
        if (doubt and not denies and (not doubt.likely or doubt.reason == "condition")) or ("not" in clause) > denies:
            continue
        start = next(
            (n for n in range(at + 1, len(keys)) if keys[n] not in TOWARDS | {":", "off", "against"}), len(keys)
        )
        target, end = _target(speaker, sentences, sentence, start, before=is_awarded)
        if (
            not AUXILIARIES.isdisjoint(keys[end : end + 1])
            or (keys[at] in _IDIOMS and not (subject or "to" in keys[at:start]))
            or (keys[at] == "down" and clause[-1:] != ["me"])
        ):
            continue
        if (
            (denies and target)
            or (keys[at].startswith("un") and clause[-1:] != ["my"] and "please" not in clause)
            or not _WITHDRAWING.isdisjoint(clause)
        ):
            return Request("unvote", target, source=sentence.source)
        is_a_remark = clause[-1:] == ["my"] and keys[at + 1 : at + 2] == ["on"] and not _PLACING.intersection(clause)
        if target and not (
            is_a_remark or denies or keys[at].startswith("un") or (target == speaker.name and not subject)
        ):
            return Request("vote", target, source=sentence.source)
    return None


def _target(
    speaker: Speaker, sentences: list[Sentence], sentence: Sentence, at: int, *, before: bool
) -> tuple[str | None, int]:
    """The player whom the words from `at` on name or point back at, and where those words end."""
    if before or not PRONOUNS.isdisjoint(sentence.shape[at : at + 1]):
        near = sentences[max(0, sentence.number - 1) : sentence.number]
        names = [name for own in near for name, _, _ in own.names] + [n for n, start, _ in sentence.names if start < at]
        return next((name for name in reversed(names) if name != speaker.name), None), at + (not before)
    with suppress(Refused):
        if taken := arguments(speaker, "vote", sentence.words[at : at + 12]):
            return taken.request.target, at + taken.size
    described = (own for own in sentence.names if at < own[1] < at + 3 and sentence.shape[at] in ("that", "the"))
    return next(((name, end) for name, _, end in described if sentence.shape[end - 1] == NAME), (None, at))


def corrected_vote(speaker: Speaker, sentences: list[Sentence], cast: Request, after: int) -> Request | None:
    """The vote for another player who is named just after a doubted one, as in "Sorry, I mean Nora"."""
    for sentence in sentences[after + 1 : after + 4]:
        for name, start, _ in sentence.names:
            if name not in (cast.target, speaker.name) and NEGATIONS.isdisjoint(sentence.keys[start - 1 : start]):
                return Request("vote", name, source=sentence.source)
    return None
