"""Match a written name: exactly or by alias, else by a unique beginning, else by a close spelling."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from rapidfuzz.distance import OSA

from mailbot.parse.lexicon import HEDGES, NOT_NAMES

_SHORTEST_BEGINNING = 3


@dataclass(frozen=True)
class Match:
    """One name, several that fit, or none, perhaps with some that come close."""

    fits: tuple[str, ...] = ()
    close: tuple[str, ...] = ()

    @property
    def name(self) -> str | None:
        return self.fits[0] if len(self.fits) == 1 else None


def match(words: Sequence[str], names: Mapping[str, str]) -> Match:
    """`words` are folded, and `names` maps each folded spelling to the name that it stands for."""
    text = "".join(words)
    if text in names:
        return Match((names[text],))
    if len(words) > 1 and words[0] == "the":
        return match(words[1:], names)
    # Beside a whole name, another word is not a slip of the finger: it means something.
    if len(text) < _SHORTEST_BEGINNING or text in NOT_NAMES or any(w in HEDGES or w in names for w in words):
        return Match()
    if begun := _distinct(name for key, name in names.items() if key.startswith(text)):
        return Match(begun)
    slips = 0 if len(text) < 4 else 1 if len(text) < 8 else 2
    distances = {key: OSA.distance(text, key, score_cutoff=slips + 1) for key in names}
    best = min(distances.values(), default=slips + 1)
    if best <= slips:
        # A slip in a very short name makes another word: "Lucy" is not "Luc".
        near = _distinct(names[key] for key, distance in distances.items() if distance <= best + 1)
        sure = len(near) > 1 or any(len(key) > 3 for key, distance in distances.items() if distance == best)
        return Match(near) if sure else Match(close=near)
    close = _distinct(name for key, name in names.items() if text in key or distances[key] == slips + 1 < len(text) / 2)
    return Match(close=close)


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set(names)))
