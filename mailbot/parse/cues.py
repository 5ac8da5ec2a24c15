"""The words of a sentence that speak for one of the writer's verbs: the verb, a form or a typo of it, or a cue."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import resources

from rapidfuzz.distance import OSA

from engine.kits import kit_of
from engine.setup import Setup
from engine.state import Seat
from mailbot.model.words import fold
from mailbot.parse.lexicon import EVERYDAY, SIGNALS, command_words
from mailbot.parse.sentences import OWNER, Sentence
from mailbot.parse.vocabulary import Speaker

EXACT, FORM, HINT, TYPO = 3.0, 2.5, 2.0, 1.0  # how much each kind of cue weighs
COMMON = ("vote", "unvote", "pass", "cancel", "again", "extend", "final", "quit", "leave")
_REACH = 4  # the next word of a cue must be among this many after the last
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|(?<!s)s|ion|ment)$")
_BY_EFFECT = {"kill": "kill", "replace": "kill"}  # whatever its verb, such an ability has the cues of this one
_Table = dict[str, list[tuple[str, float, tuple[frozenset[str], ...]]]]  # by first stem: verb, weight, further words


@dataclass(frozen=True)
class Cue:
    verb: str
    weight: float
    start: int
    end: int


def _stem(key: str) -> str:
    return re.sub(r"(?<=\w{3})e$|(?<=\w{2}(\w))\1$", "", _ENDING.sub("", re.sub(r"ie[sd]$", "y", key)))


@cache
def _shared() -> dict[str, str]:
    return tomllib.loads((resources.files("mailbot.data") / "cues.toml").read_text(encoding="utf-8"))


@lru_cache(maxsize=256)
def _table(setup: Setup, seat: Seat | None) -> _Table:
    """The writer's cues, by the stem of their first word."""
    spelled = [(verb, HINT, _shared().get(verb, "")) for verb in COMMON]
    spelled += [("vote", FORM, "vote"), ("unvote", FORM, "unvote")]
    for key, verb in kit_of(setup, seat).verbs.items() if seat else ():
        if (own := setup.rule[key]).words:
            spelled += [(verb, FORM, ", ".join((verb, *own.words, own.label))), (verb, HINT, ", ".join(own.cues))]
            spelled += [("cancel", HINT, f"withdraw/cancel/scrap/retract/pull/remove my/our/the/that {verb}")]
            kinds = (*own.words, *(word for does, word in _BY_EFFECT.items() if does in own.does))
            spelled += [(verb, HINT, f"{word}, {_shared().get(word, '')}") for word in kinds if word not in COMMON]
    return _by_first_word(spelled)


def _by_first_word(spelled: list[tuple[str, float, str]]) -> _Table:
    table: _Table = {}
    for verb, weight, text in spelled:
        for cue in filter(None, map(str.split, text.split(","))):
            phrase = tuple(frozenset(OWNER if way == "P's" else _stem(fold(way)) for way in w.split("/")) for w in cue)
            for first in phrase[0]:
                table.setdefault(first, []).append((verb, weight, phrase[1:]))
    return table


def _cues_at(table: _Table, stems: list[str], at: int) -> Iterator[Cue]:
    for verb, weight, rest in table.get(stems[at], ()):
        end = at + 1
        for ways in rest:
            end = end and next((n + 1 for n in range(end, min(end + _REACH, len(stems))) if stems[n] in ways), 0)
        yield from [Cue(verb, weight + 0.25 * bool(rest), at, end)] if end else ()


def wishes_in(keys: list[str]) -> list[Cue]:
    """The cues for a place in a game, as a player, a backup or a spectator, and for giving one up."""
    table = _by_first_word(
        [(part, HINT, _shared()[f"sign-up {part}"]) for part in ("join", "backup", "spectate", "leave")]
    )
    stems = [_stem(key) for key in keys]
    return [cue for at in range(len(stems)) for cue in _cues_at(table, stems, at)]


def cues_in(speaker: Speaker, sentence: Sentence) -> Iterator[Cue]:
    vocabulary, keys, stems = speaker.vocabulary, sentence.shape, [_stem(key) for key in sentence.shape]
    table = _table(vocabulary.setup, speaker.seat)
    kit, idle = speaker.seat and kit_of(vocabulary.setup, speaker.seat), EVERYDAY | SIGNALS | command_words()
    for at, stem in enumerate(stems):
        found: dict[str, Cue] = {}
        for word, end in reversed(vocabulary.verbs_at(keys, at)):
            verb = kit.verbs[kit.meanings[word][0]] if kit and word in kit.meanings else word
            if word not in idle or word in vocabulary.forms:
                found[verb] = Cue(word if kit and word in kit.activating else verb, EXACT, at, end)
        for cue in _cues_at(table, stems, at):
            found[cue.verb] = max(found.get(cue.verb, cue), cue, key=lambda own: own.weight)
        if not found and len(keys[at]) > 3 and keys[at].islower():
            for word in ("vote", *(kit.meanings if kit else ())):
                if word[0] == stem[0] and OSA.distance(keys[at], word, score_cutoff=2) <= 1 + (len(word) > 7):
                    found[word] = Cue(
                        kit.verbs[kit.meanings[word][0]] if kit and word != "vote" else word, TYPO, at, at + 1
                    )
        yield from found.values()
