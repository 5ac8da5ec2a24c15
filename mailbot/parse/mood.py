"""Whether the writer means a word of a sentence now, or only denies, recalls, reports or asks about it."""

from mailbot.parse.hedges import NAME, OWNER, PHASE_LABEL, TALK, Doubt
from mailbot.parse.lexicon import AUXILIARIES, CONDITIONS, FIRST_PERSON, NEGATIONS, THIRD_PERSON
from mailbot.parse.phrases import fits
from mailbot.parse.sentences import Sentence
from mailbot.parse.vocabulary import Speaker

ANOTHER_TIME, DENIED = Doubt("later_phase", likely=False), Doubt("negation", likely=False)


def subject_of(said: list[str], *, public: bool = False) -> tuple[str, int]:
    """Who acts last in these words ("self", "other" or ""), and where. In private, "you" acts for the writer."""
    for at, key in reversed(list(enumerate(said))):
        if at and key in ("us", "me", "you") and said[at - 1] not in AUXILIARIES:  # it is an object
            continue
        if key in FIRST_PERSON or key in ("you", "your", "youre"):
            return "other" if public and key[0] not in "im" else "self", at
        opens = public or key in ("he", "she", "they", "hes", "shes", "theyre")
        if key in {NAME, OWNER} | THIRD_PERSON and (opens or fits("mood.before_a_subject", said[:at])):
            return "other", at
    return "", 0


def clause_start(sentence: Sentence, at: int) -> int:
    """Where a word's clause begins. In "Uma told me to spy Nora and block Alf", "block" is in the clause of "told"."""
    start = sentence.part(at).start
    while start > max(1, at - 30) and sentence.key(start - 1) == "and" and sentence.key(start - 2) not in (",", "and"):
        if subject_of(sentence.said(start, at))[0]:
            break
        start = sentence.part(start - 2).start
    return start


def mood_of(speaker: Speaker, sentence: Sentence, at: int) -> Doubt | None:
    """The doubt on the word at `at`, whoever the sentence's subject is."""
    part, start = sentence.part(at), clause_start(sentence, at)
    earlier, lead = sentence.said(max(0, start - 30), start), sentence.said(start, at)
    clause, beside = sentence.said(start, part.stop), sentence.said(part.start, part.stop)
    if sentence.lead_in and not sentence.lead_in.likely:
        return sentence.lead_in
    outside = [word.key for word in sentence.words[max(0, at - 30) : at] if not word.quoted]
    is_labelled = [*earlier, *lead] == [NAME, ":"] and sentence.keys[at] == "vote"
    if is_labelled or (sentence.words[at].quoted and ("my" not in outside or fits("mood.past", outside))):
        return Doubt("quoted", likely=False)
    dated = ANOTHER_TIME if is_of_another_time(speaker, earlier + beside if len(earlier) < 4 else beside) else None
    if fits("mood.request", clause) and not speaker.public:
        is_idle = "if" in earlier or fits("mood.on_the_rules", sentence.said(start + 4, start + 40))
        return TALK if is_idle and sentence.asks else dated or Doubt("question")
    is_unreal = fits("mood.supposing", lead) or (fits("mood.unreal", lead) and not fits("mood.wishing", lead))
    is_past = fits("mood.past", lead[subject_of(lead)[1] :]) and "team" not in lead
    asks = fits("mood.question", clause) and (sentence.asks or (len(earlier) < 3 and ":" not in lead))
    if is_unreal or is_past or asks or (sentence.asks and (speaker.public or "if" in earlier)):
        return TALK
    if dated:
        return dated
    if not NEGATIONS.isdisjoint(sentence.said(max(part.start, at - 6), at)):
        return DENIED
    if fits("mood.musing", lead) or (sentence.asks and part.stop == len(sentence.words)):
        return Doubt("choice")
    is_conditional = (CONDITIONS - {"else"}) & {*sentence.shape[max(0, at - 40) : at + 40]}
    return Doubt("condition") if is_conditional else sentence.lead_in


def is_of_another_time(speaker: Speaker, said: list[str]) -> bool:
    labels = {kind.upper() + number for kind, number in PHASE_LABEL.findall(" ".join(said)) if speaker.phase}
    is_dated = fits("mood.another_time", said) and not fits("mood.comparing", said)
    return is_dated or bool(labels - {speaker.phase, speaker.night})


def is_a_question(sentence: Sentence) -> bool:
    """Whether a sentence asks for an answer, with or without its question mark. "Alf?" and "How are you?" do not."""
    asks = sentence.asks or (sentence.open_ended and fits("mood.question", sentence.said(0, 9)))
    return asks and len(sentence.keys) > 2 and not fits("mood.small_talk", sentence.said())
