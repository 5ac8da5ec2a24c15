"""The players and roles that a message points at, by name or by pronoun, and how far each seems to be chosen."""

import re
from dataclasses import dataclass

from engine.orders import NOBODY
from mailbot.parse.afterthoughts import PUTS_OFF, doubt_after
from mailbot.parse.cues import Cue
from mailbot.parse.lexicon import AUXILIARIES, CORRECTS, NO_VOTE, NOT_NAMES, any_of
from mailbot.parse.mood import mood_of
from mailbot.parse.names import match
from mailbot.parse.sentences import NAME, Sentence
from mailbot.parse.vocabulary import Speaker

REJECTED = -5.0
_MOST_GUESSES = 60  # words of a message that are tried as a short or mistyped name
_POINTING = frozenset("him her them he she hes shes his hers there".split())
_IDLE = (
    r"(?:(?:ok|okay|so|well|fine|er|um|hm+|sorry|argh|please|pls|just|then|now|again|tonight|today|thanks|lol|:) ?)*"
)
_SOCIAL = (
    r"\b(?:thanks?|hi|hey|hello|sorry|luck|birthday|congrats|greetings|regards|prod|iso|ping|warn|modkill|remind|ask)"
)
_PICK = r"(?:target|pick|choice|victim|name|one|subject|guess|order|action|entry|answer|vote|tonight|money)s?"
# Evidence in a mention's part of its sentence, where "*" stands for the mention. Each pattern that fits adds its weight.
_SIGNS = [
    (re.compile(pattern), weight)
    for pattern, weight in (
        (
            r"\b(?:not|than|instead of|opposed to|off|off the|out of|forget|spare|release|replace)( on| to)? \*",
            REJECTED,
        ),
        (rf"\bleave \*|\* (?:can wait|stays out|lives)|\blet \* (?:out|go|live)|{_SOCIAL} (?:\w+ )?\*", -3),
        (rf"^{_IDLE}(?:its |on |-> )?\* ?{_IDLE}(?:it is|instead|for me|this time)?$", 2),
        (
            rf"\b{_PICK} (?:\w+ ){{0,3}}(?:is|:|=|be)(?: on)? \*|\* (?:is|as|be) (?:my|the|our|who) (?:\w+ )?(?:{_PICK}|im?|we)\b",
            2,
        ),
        (
            r"\b(?:go|going|goes|stick\w*) (?:with|for|to|on|after) \*|\b(?:make (?:it|that)|pick|choose|target\w*|->) \*",
            2,
        ),
        (r"\* (?:instead|gets|can|takes|(?:has|needs) to|must|shall|will|deserves|needs)\b", 1),
        (
            r"\* (?:is|would|seems|makes) (?:\w+ ){0,3}(?:better|wiser|more)\b|\bme down for \*|\breplace NAME with \*",
            3,
        ),
        (r"\b(?:on|onto|upon|at|to|for|over|outside|with|do|try|say|want|its|read|be) \*", 0.75),
        (
            r"\b(?:tonight|this (?:night|evening)|today|please|pls|ill|will|shall|lets?|gonna|like to|wanna|want|instead)\b",
            1,
        ),
        (
            rf"^{_IDLE}\* (?:{any_of(AUXILIARIES)}|keeps|wants|\w+ed|been)\b|\babout \*|^(?:all|what) \*|\b(?:he|she|they|who) .*\*",
            -1,
        ),
    )
]


@dataclass(eq=False)
class Mention:
    name: str
    sentence: Sentence
    start: int
    end: int
    weight: float = 0.0
    corrects: bool = False  # it comes with or after words that change the writer's mind
    by_pronoun: bool = False
    put_off: bool = False  # its sentence, or a later one, says that nothing is decided

    @property
    def is_a_start(self) -> bool:
        """Whether something moves away from it: "from Nora", "Nora -> Alf"."""
        return "from" in self.sentence.keys[self.start - 1 : self.start] or self.sentence.shape[self.end :][:2] == [
            "->",
            NAME,
        ]

    @property
    def place(self) -> tuple[int, int]:
        return self.sentence.number, self.start


def mentions_in(speaker: Speaker, sentences: list[Sentence], cues: dict[Sentence, list[Cue]]) -> list[Mention]:
    found, correcting, is_idle = list[Mention](), False, False
    for sentence in sentences:
        said, before = " ".join(sentence.said()), len(found)
        if sentence.retracts in ("plain", "firm") or (sentence.retracts and not sentence.names):
            last = found[-1].sentence if found else None
            for mention in (own for own in found if own.sentence is last):
                mention.weight += REJECTED if sentence.retracts != "soft" else -1
        wavers = sentence.retracts or (
            any(map(str.isalnum, sentence.keys))
            and doubt_after(sentence.said(), (NAME,), question=False, open_ended=False)
        )
        for mention in found if wavers and not correcting else ():
            mention.weight -= 1
        correcting |= (
            bool(wavers)
            or not CORRECTS.isdisjoint(sentence.keys)
            or (sentence.source[:1] == "*" and len(sentence.keys) < 5)
        )
        named = {start: (name, end) for name, start, end in sentence.names}
        for at, key in enumerate(sentence.shape):
            name, end = named.get(at, ("", at + 1))
            people = [
                own
                for own in found
                if own.name in speaker.vocabulary.people.values() and own.name not in (speaker.name, *speaker.mates)
            ] or [own for own in found if own.name in speaker.mates]
            if not name and "".join(sentence.keys[at : at + 2]) in NO_VOTE | {"nolynching"} - {"none"}:
                name, end = NOBODY, min(at + 2, len(sentence.keys))
            elif not name and key in (NOBODY, "sleep"):
                name = NOBODY
            elif not name and key in _POINTING and people:
                name = _antecedent(people)
            elif not name and key.isalnum() and key.islower() and not any(cue.start == at for cue in cues[sentence]):
                name = _guessed(speaker, sentence, at, any(cue.start < at <= cue.end + 1 for cue in cues[sentence]))
            if name:
                mention = Mention(name, sentence, at, end, corrects=correcting, by_pronoun=key in _POINTING)
                mention.weight = _weight(speaker, mention, cues[sentence]) - 0.25 * (
                    at not in named and not mention.by_pronoun
                )
                mention.weight += REJECTED * (mention.by_pronoun and all(own.weight < -4 for own in people[-3:]))
                mention.weight -= 2 * is_idle
                mention.corrects |= mention.weight >= 2 and any(own.sentence is not sentence for own in found)
                for same in (own for own in found if own.name == name and mention.weight <= REJECTED + 1):
                    same.weight = (
                        min(same.weight, REJECTED)
                        if not (mention.by_pronoun or mention.is_a_start) or "->" in said
                        else same.weight
                    )
                found.append(mention)
        if PUTS_OFF.search(said):  # if it names a verb, it is not about the mentions that have another
            verbs, is_idle = {cue.verb for cue in cues[sentence]}, not found and not cues[sentence]
            for mention in found:
                theirs = {cue.verb for cue in cues[mention.sentence] if cue.weight > 2}
                mention.put_off |= not (verbs and theirs and verbs.isdisjoint(theirs))
        correcting &= not any(own.weight > 1 for own in found[before:])
    for mention in found:
        mention.weight, mention.corrects = (
            mention.weight + REJECTED * mention.put_off,
            mention.corrects > mention.put_off,
        )
    return found


def _antecedent(people: list[Mention]) -> str:
    """Whom a pronoun means: the last player named, unless that one was set aside."""
    return next((own for own in reversed(people[-3:]) if own.weight > REJECTED + 1), people[-1]).name


def _guessed(speaker: Speaker, sentence: Sentence, at: int, after_a_cue: bool) -> str:
    """The player for whom a word may be short or a typo. Any word could be, so it needs a capital or a cue before it."""
    word, targets = sentence.words[at], speaker.vocabulary.targets
    key = word.key[:-1] if word.is_possessive else word.key
    stands_out = after_a_cue or len(sentence.keys) < 3 or (word.text[0].isupper() and (at > 0 or word.text.isupper()))
    if key in NOT_NAMES or len(key) < 2 or not (stands_out or key in speaker.vocabulary.beginnings):
        return ""
    found = match([key], targets, capitals=word.text.isupper())
    near = found.fits or (found.close if after_a_cue and word.text[0].isupper() else ())
    is_alike = len(near) == 1 and (word.text[0].isupper() or near[0][0].lower() == key[0])
    return near[0] if is_alike else ""


def _weight(speaker: Speaker, mention: Mention, cues: list[Cue]) -> float:
    sentence = mention.sentence
    start, end = sentence.start_of_part(mention.start), sentence.end_of_part(mention.end)
    start = (
        sentence.start_of_part(start - 2)
        if start > 1 and sentence.shape[start - 2 : start] == [NAME, "and"] and start == mention.start
        else start
    )
    around = " ".join(
        [
            *sentence.said(max(start, mention.start - 12), mention.start),
            "*",
            *sentence.said(mention.end, end + (sentence.keys[end:][:1] == ["and"]))[:12],
        ]
    )
    doubt = mood_of(speaker, sentence, mention.start, anyones=True)
    weight = sum(weight for pattern, weight in _SIGNS if pattern.search(around))
    withdrawn = any(cue.verb in ("cancel", "unvote") and start <= cue.start < mention.start for cue in cues)
    return weight + REJECTED * (mention.is_a_start or withdrawn) - (0 if doubt is None else 1 if doubt.likely else 2.5)
