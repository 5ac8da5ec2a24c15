"""The players and roles that a message points at, by name or by pronoun, and how far each seems to be chosen."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat

from engine.orders import NOBODY
from mailbot.parse.cues import HINT, Cue
from mailbot.parse.hedges import NAME, doubt_after
from mailbot.parse.lexicon import CORRECTS, NO_VOTE, NOT_NAMES, words
from mailbot.parse.mood import mood_of
from mailbot.parse.names import match
from mailbot.parse.phrases import fits, fitting
from mailbot.parse.sentences import Sentence
from mailbot.parse.vocabulary import Speaker, Word

REJECTED, _PUT_OFF, _CHOSEN = -5.0, -3.6, 2.0  # a name's weight if it is set aside, follows a delay, or is singled out
_MOST_GUESSES = 100  # words of a message that are tried as a short or mistyped name
POINTING = words("him her them he she hes shes his hers")


@dataclass(eq=False)
class Mention:
    name: str
    sentence: Sentence
    start: int
    end: int
    weight: float = 0.0
    corrects: bool = False  # it comes with or after words that change the writer's mind
    by_pronoun: bool = False
    is_a_start: bool = False  # something moves away from it: "from Nora", "Nora -> Alf"
    is_out: bool = False  # it is set aside, taken back or put off
    is_a_subject: bool = False  # it opens a remark: "Vera seems fine"

    @property
    def place(self) -> tuple[int, int]:
        return self.sentence.number, self.start

    def rule_out(self) -> None:
        self.weight, self.corrects, self.is_out = self.weight + REJECTED * (not self.is_out), False, True


def mentions_in(speaker: Speaker, cues: dict[Sentence, list[Cue]]) -> list[Mention]:
    """`cues` has each sentence of the message, in order. A later sentence can take weight from an earlier mention."""
    found, put_off, correcting, is_idle = list[Mention](), set[Mention](), False, False
    guesses = repeat(1, _MOST_GUESSES)
    for sentence, own_cues in cues.items():
        said, before = sentence.said(), found[:]
        wavers = sentence.retracts or doubt_after(said, (NAME,), question=False, open_ended=False)
        for mention in before:
            is_void = sentence.retracts in ("plain", "firm") and mention.sentence is before[-1].sentence
            mention.weight -= bool(wavers and not correcting)
            put_off |= {mention} if is_void else set()
        correcting |= bool(wavers or CORRECTS & {*said}) or (sentence.source[:1] == "*" and len(said) < 5)
        for mention in _named_in(speaker, sentence, own_cues, found, guesses):
            _weigh(speaker, mention, own_cues)
            mention.corrects = correcting or bool(mention.weight >= _CHOSEN and before)
            mention.weight += _PUT_OFF if is_idle and mention.weight < _CHOSEN else 0
            if mention.is_out and not mention.by_pronoun and "from" not in said:  # "Not Nora."
                put_off |= {own for own in found if own.name == mention.name}
            found.append(mention)
        if fits("after.puts_off", said):  # if it has a verb, it is not about the mentions that have another
            verbs, is_idle = {cue.verb for cue in own_cues}, not (found or own_cues)
            theirs = {own: {cue.verb for cue in cues[own.sentence] if cue.weight > HINT} for own in found}
            put_off |= {own for own in found if not (verbs and theirs[own]) or verbs & theirs[own]}
        correcting &= all(own.weight <= 1 for own in found[len(before) :])
    for mention in put_off:
        mention.rule_out()
    return found


def _named_in(
    speaker: Speaker, sentence: Sentence, cues: list[Cue], earlier: list[Mention], guesses: Iterator[int]
) -> Iterator[Mention]:
    named, players = {start: (name, end) for name, start, end in sentence.names}, speaker.vocabulary.people.values()
    starts, near = {cue.start for cue in cues}, {at for cue in cues for at in range(cue.start + 1, cue.end + 2)}
    for at, key in enumerate(sentence.shape):
        if at in named:
            yield Mention(named[at][0], sentence, at, named[at][1])
        elif key in (NOBODY, "sleep") or (key == "no" and key + sentence.key(at + 1).removesuffix("ing") in NO_VOTE):
            yield Mention(NOBODY, sentence, at, at + 1 + (key == "no"))
        elif key in POINTING and (people := [m for m in earlier[-6:] if m.name in players and m.name != speaker.name]):
            # It means the last player named, unless that one is a teammate or was set aside.
            meant = max(reversed(people), key=lambda own: (own.name not in speaker.mates, not own.is_out))
            yield Mention(meant.name, sentence, at, at + 1, REJECTED * meant.is_out, by_pronoun=True)
        elif at not in starts and _may_be_a_name(speaker, sentence, at, at in near) and next(guesses, 0):
            name = _guessed(speaker, sentence.words[at], at in near)
            yield from [Mention(name, sentence, at, at + 1, -0.25)] if name else ()


def _may_be_a_name(speaker: Speaker, sentence: Sentence, at: int, after_a_cue: bool) -> bool:
    """Any word could be short for a name, or a typo of one. So it needs a capital or a cue, or must begin one."""
    word = sentence.words[at]
    stands_out = after_a_cue or len(sentence.keys) < 3 or (word.text[0].isupper() and at > 0) or word.text.isupper()
    begins_one = word.key.removesuffix("s") in speaker.vocabulary.beginnings
    return sentence.key(at).islower() and word.key not in NOT_NAMES and (stands_out or begins_one or len(word.key) > 6)


def _guessed(speaker: Speaker, word: Word, after_a_cue: bool) -> str:
    key, has_a_capital = word.key[:-1] if word.is_possessive else word.key, word.text[0].isupper()
    singulars = (key[:-1], key[:-2]) if key.endswith("s") else ()  # "the Russians"
    key = next((own for own in singulars if own in speaker.vocabulary.targets), key)
    found = match([key], speaker.vocabulary.targets, capitals=word.text.isupper())
    near = found.fits or (found.close if after_a_cue and has_a_capital else ())
    return near[0] if len(near) == 1 and (has_a_capital or near[0][0].lower() == key[0]) else ""


def _weigh(speaker: Speaker, mention: Mention, cues: list[Cue]) -> None:
    sentence, at, end = mention.sentence, mention.start, mention.end
    part = sentence.part(at - 2 * (sentence.said(at - 2, at) == [NAME, "and"]), end)  # two names may share a part
    part = sentence.part(at, end + 2) if sentence.said(end, end + 2) == ["and", NAME] else part
    around, doubt = (
        [*sentence.said(part.start, at), "*", *sentence.said(end, part.stop)],
        mood_of(speaker, sentence, at),
    )
    mention.is_a_start = sentence.key(at - 1) == "from" or sentence.said(end, end + 2) == ["->", NAME]
    mention.is_a_subject = fits("cue.remark", around)
    is_withdrawn = any(cue.verb in ("cancel", "unvote") and part.start <= cue.start < at for cue in cues)
    weights = [sign["weight"] for sign in fitting("signs", around)] + [REJECTED] * (mention.is_a_start or is_withdrawn)
    commands = 0 < at - part.start < 4 and not fits("cue.opens_a_statement", around)  # "Chuck Alf in the slammer"
    mention.weight += sum(weights) + 0.5 * commands - (0 if not doubt else 1 if doubt.likely else 2.5)
    mention.is_out = REJECTED in weights
