"""The words of a sentence that speak for one of the writer's verbs: the verb, a form or a typo of it, or a cue."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from rapidfuzz.distance import OSA, LCSseq

from mailbot.model.words import fold
from mailbot.parse.hedges import NAME, OWNER
from mailbot.parse.lexicon import EVERYDAY, SIGNALS, command_words
from mailbot.parse.phrases import pattern, spaced, table
from mailbot.parse.sentences import Sentence
from mailbot.parse.vocabulary import Speaker

EXACT, FORM, HINT, TYPO = 3.0, 2.5, 2.0, 1.0  # how much each kind of cue weighs
PLAIN = ("unvote", "pass", "cancel", "again", "extend", "final", "quit")  # anyone's orders that take nothing


@dataclass(frozen=True)
class Cue:
    verb: str
    weight: float
    start: int
    end: int


def _stem(key: str) -> str:
    bare = re.sub(r"(?<=\w{3})(?:ing|ed|es|(?<!s)s|ion|ment)$", "", re.sub(r"(?<=\w\w)ie[sd]$", "y", key))
    return re.sub(r"(?<=\w{3})e$|(?<=\w{2}(\w))\1$", "", bare) or "_"


@cache
def _pattern(cues: str) -> re.Pattern[str]:
    """Cues are phrases in which any ending fits, and up to three words may stand between two."""
    stems = re.sub(r"[^\s,/]+", lambda word: OWNER if word[0] == "P's" else _stem(fold(word[0])), cues)
    return pattern(",".join(" .. ".join(cue.split()) for cue in stems.split(",") if cue.strip()) or "_ _ _")


def spans_of(cues: str, stems: str) -> Iterator[tuple[int, int]]:
    """Where some cues stand among a sentence's `stems`."""
    for own in _pattern(cues).finditer(stems):
        yield stems.count(" ", 0, own.start()) - 1, stems.count(" ", 0, own.end()) - 1


def stems_of(keys: list[str]) -> str:
    return spaced(map(_stem, keys))


def _cues_of(speaker: Speaker) -> Iterator[tuple[str, float, str]]:
    """Each of the writer's verbs, with a weight and the cues that have it."""
    shared = table("cues")
    yield from (("vote", FORM, "vote"), ("unvote", FORM, "unvote"))
    yield from ((verb, HINT, shared[verb]) for verb in ("vote", "leave", *PLAIN))
    for key, verb in speaker.kit.verbs.items() if speaker.kit else ():
        if (own := speaker.vocabulary.setup.rule[key]).words:
            kills = ["kill"] if {"attacks", "unseats"} & own.traits else []
            kinds = [word for word in (*own.words, *kills) if word not in PLAIN]
            yield verb, FORM, ",".join((verb, *own.words, own.label))
            yield verb, HINT, ",".join((*own.cues, *kinds, *(shared.get(word, "") for word in kinds)))
            yield "cancel", HINT, f"withdraw/cancel/scrap/retract/pull/remove my/our/the/that {verb}"


def _resembles(key: str, verb: str) -> bool:
    """Whether a word is a typo of a verb, or short for it, as "redir" and "blk" are."""
    is_short = verb.startswith(key) or (not re.search("[aeiouy]", key) and LCSseq.similarity(key, verb) == len(key))
    return is_short or (len(key) > 3 and OSA.distance(key, verb) <= 1 + (len(verb) > 7))


def cues_in(speaker: Speaker, sentence: Sentence) -> list[Cue]:
    stems, kit, vocabulary = stems_of(sentence.shape), speaker.kit, speaker.vocabulary
    verbs = {w: w if w in kit.activating else kit.verbs[keys[0]] for w, keys in kit.meanings.items()} if kit else {}
    idle = (EVERYDAY | SIGNALS | command_words()) - vocabulary.forms.keys()  # such a word alone says too little
    spans = ((verb, weight, span) for verb, weight, cues in _cues_of(speaker) for span in spans_of(cues, stems))
    found = [Cue(verb, weight + 0.25 * (end > start + 1), start, end) for verb, weight, (start, end) in spans]
    for at, key in enumerate(sentence.shape):
        written = vocabulary.verbs_at(sentence.shape, at)[:1]
        found += [Cue(verbs.get(word, word), EXACT, at, end) for word, end in written if word not in idle]
        for word in (word for word in ("vote", "unvote", *verbs) if len(key) > 2 and word[0] == key[0]):
            found += [Cue(verbs.get(word, word), TYPO, at, at + 1)] * _resembles(key, word)
    best = {(cue.start, cue.verb): cue for cue in sorted(found, key=lambda cue: cue.weight)}.values()
    # One word within another verb's phrase belongs to that: "take my vote off".
    phrases = [cue for cue in best if 1 < cue.end - cue.start <= 4 and NAME not in sentence.shape[cue.start : cue.end]]
    inner = {(at, cue.verb) for cue in phrases for at in range(cue.start + (cue.verb != "cancel"), cue.end)}
    kept = (c for c in best if c.end > c.start + 1 or all(at != c.start or verb == c.verb for at, verb in inner))
    return sorted(kept, key=lambda cue: cue.start)
