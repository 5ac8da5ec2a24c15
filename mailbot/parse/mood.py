"""Whether the writer means a word of a sentence now, or only denies, recalls, reports or asks about it."""

import re

from mailbot.parse.hedges import PHASE_LABEL, TALK, Doubt
from mailbot.parse.lexicon import (
    AUXILIARIES,
    CONDITIONS,
    FIRST_PERSON,
    NEGATIONS,
    PAST,
    THIRD_PERSON,
    any_of,
    words,
)
from mailbot.parse.sentences import NAME, OWNER, Sentence
from mailbot.parse.vocabulary import Speaker

_DONE = PAST | words("saying went used keeps expects begs begging yelling urged")
_LEADING = r"(?:(?:ok|okay|well|also|now|actually|please|hi|hey|sorry|wait|btw|lol|just|yes|\w+ly|(?:\w+ ){1,3}:) )*"
_REQUEST = re.compile(
    rf"{_LEADING}(?:(?:can|could|would|will|may) (?:you|u|ya|i|we|(?:the )?(?:night|day|deadline))|(?:how|what) about|(?:any|is there any) (?:chance|way)"
    r"|(?:i was |im )?(?:wondering|hoping) (?:if|whether)|if (?:you|i|we) (?:can|could|would|may)|why not|mind"
    r"|(?:is it|would it be) (?:ok|okay|possible|too late))\b"
)
_ON_THE_RULES = re.compile(
    r"\b(?:if|when|even|both|twice|still|allowed|rules?|or|someone|same night|clarify|confirm)\b"
)
_ASKING = re.compile(
    rf"{_LEADING}(?:(?:what|whats|why|how|who|whos|which|where|wheres|does|did|is|isnt|was|were|are|am|has|should)\b"
    r"(?<!^were)|(?:do|have) (?:i|we|you|they)\b|(?:can|could|would|will|were|had) (?:i|we|you|they|he|she|it|the|my|an?|NAME)\b)"
)
_SMALL_TALK = re.compile(r"\b(?:how (?:are|r|have) (?:you|u)|hows (?:it|your|life)|how (?:is|was) your|why not)\b")
_SUPPOSING = re.compile(
    r"\b(?:if|unless|whether|suppose|supposing|imagine|^(?:lets )?say(?! we)|^when|^once)\b(?<!i suppose)"
)
_UNREAL = re.compile(
    r"\b(?:would|id|wouldve|shouldve|couldve|should have|(?:i|we|he|she|already) sent|wish(?! to)|thanks?(?: you)? for|almost|nearly)\b(?! (?:\w+ )?(?:like|love|rather|prefer|better|sooner))"
)
_MUSING = re.compile(r"\b(?:maybe|perhaps|might|may|could|considering|tempted|leaning|thinking|debating|wants)\b")
_ANOTHER_TIME = re.compile(
    r"(?<!as )(?<!than )\b(?:yesterdays?|earlier|previously|originally|ago|tomorrows?|later|eventually|(?:last|next|some) (?:night|day|game|time|phase)s?)\b"
)
_BEFORE_A_SUBJECT = re.compile(rf"(?:^|\b(?:{any_of(PAST)}|think|that|know|bet|why|if|when|see|:) ){_LEADING}$")


def subject_of(said: list[str], *, public: bool = False) -> tuple[str, int]:
    """Who acts last in these words ("self", "other" or ""), and where. In private, "you" acts for the writer."""
    for at in reversed(range(len(said))):
        if at and said[at] in ("us", "me", "you") and said[at - 1] not in AUXILIARIES:  # it is an object
            continue
        if said[at] in ("we", "us", "our", "lets", "you", "your", "youre"):
            return "other" if public else "self", at
        if said[at] in FIRST_PERSON:
            return "self", at
        is_named = said[at] in (NAME, OWNER) and (public or _BEFORE_A_SUBJECT.search(" ".join([*said[:at], ""])))
        if is_named or (said[at] in THIRD_PERSON and (public or said[at] not in ("her", "his", "their") or not at)):
            return "other", at
    return "", 0


def mood_of(speaker: Speaker, sentence: Sentence, at: int, *, anyones: bool = False) -> Doubt | None:
    """The doubt on the word at `at`. With `anyones`, it is no matter who the sentence's subject is."""
    start, end = sentence.start_of_part(at), sentence.end_of_part(at + 1)
    if sentence.lead_in and not sentence.lead_in.likely:
        return sentence.lead_in
    if sentence.said(0, at) == [NAME, ":"] and sentence.keys[at] == "vote":  # another's name as its label
        return Doubt("reported", likely=False)
    own = start  # in "Uma told me to spy Nora and block Alf", the second part has the first one's subject and tense
    while start > 1 and sentence.shape[start - 1] == "and" and not subject_of(sentence.said(start, at))[0]:
        start = sentence.start_of_part(start - 2)
    lead, whole = sentence.said(max(start, at - 30), at), " ".join(sentence.said(own, end))
    subject, place = subject_of(lead, public=speaker.public)
    text, since, earlier = " ".join(lead), lead[place:], sentence.said(0, start)
    outside = {key for key, word in zip(sentence.shape[:at], sentence.words, strict=False) if not word.quoted}
    if sentence.words[at].quoted and ("my" not in outside or not _DONE.isdisjoint(outside) or speaker.public):
        return Doubt("quoted", likely=False)
    if is_of_another_time(speaker, " ".join([*earlier, whole]) if len(earlier) < 4 else whole):
        return Doubt("later_phase", likely=False)
    opening = " ".join(sentence.said(start, end))
    if _REQUEST.match(opening) and not speaker.public:
        is_idle = _ON_THE_RULES.search(" ".join(sentence.said(start + 4))) or "if" in earlier
        return TALK if is_idle and sentence.asks else Doubt("question")
    if _ASKING.match(opening) or _SUPPOSING.search(text) or _UNREAL.search(text):
        return TALK
    if (subject == "other" and not anyones) or not (_DONE.isdisjoint(since) or "team" in lead):
        return TALK
    if not NEGATIONS.isdisjoint(sentence.said(max(own, at - 6), at)):
        return Doubt("negation", likely=False)
    if sentence.asks and (end == len(sentence.words) or "if" in earlier or speaker.public):
        return TALK if speaker.public or "if" in earlier else Doubt("choice")
    if not (CONDITIONS - {"else"}).isdisjoint(sentence.said()):
        return Doubt("condition")
    return Doubt("choice") if _MUSING.search(text) else sentence.lead_in


def is_of_another_time(speaker: Speaker, said: str) -> bool:
    labels = {kind.upper() + number for kind, number in PHASE_LABEL.findall(said)} if speaker.phase else set()
    return bool(labels - {speaker.phase, speaker.night} or _ANOTHER_TIME.search(said))


def is_a_question(sentence: Sentence) -> bool:
    """Whether a sentence asks for an answer, with or without its question mark. "Alf?" and "How are you?" do not."""
    said = " ".join(sentence.said())
    return (len(sentence.keys) > 2 and not _SMALL_TALK.search(said)) and (
        sentence.asks or (sentence.open_ended and bool(_ASKING.match(said)))
    )
