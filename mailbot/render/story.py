"""Tell a phase as a short story. It is given only public events, so its choice of words cannot leak a secret."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from zlib import crc32

from engine.events import Event

_BLANK = re.compile(r"\{(player|other|number)\}")
_UNTOLD = ("votes", "hint", "told", "adjourned", "unrevived", "counted", "took_up", "gave_up")  # only listed as facts


def _keys(event: Event, by_day: bool) -> list[str]:
    """The names of the wordings that fit an event, the most exact first."""
    if event.kind in ("died", "lynched"):
        details = [*event.names, "by day"] if by_day else event.names
        return [*(f"{event.kind} {detail}" for detail in details), event.kind]
    if event.kind == "shown":
        return [f"shown {event.text}", f"shown {event.verb}"]
    return [f"{event.kind} {event.text}", event.kind]


def _not_taken_back(events: Sequence[Event]) -> list[Event]:
    """The events without those that the host undid within the phase, such as a modkill and its revival."""
    kept: list[Event] = []
    for event in events:
        if undone := next((earlier for earlier in reversed(kept) if _undoes(event, earlier)), None):
            kept.remove(undone)
        else:
            kept.append(event)
    return kept


def _undoes(event: Event, earlier: Event) -> bool:
    if event.kind == earlier.kind == "replaced":
        return (event.target, event.second) == (earlier.second, earlier.target)
    was_modkilled = event.kind == "revived" and earlier.kind == "died" and earlier.names == ("modkill",)
    return event.target == earlier.target and (was_modkilled or (event.kind, earlier.kind) == ("unrevived", "revived"))


def tale(events: Sequence[Event], phase: str, *wordings: Mapping[str, Sequence[str]]) -> str:
    """`wordings` are tried in order. Their lines are plain text with blanks like {player}, and are not templates."""
    when = {"D": "day", "T": "twilight"}.get(phase[0], "pregame" if phase == "N0" else "night")
    told = [event for event in _not_taken_back(events) if event.kind not in _UNTOLD]
    happened = [(_keys(e, phase[0] != "N"), e.target or e.player, e.second) for e in told]
    if when == "night" and not happened:
        happened = [(["quiet"], "", "")]
    sentences, used = list[str](), Counter[str]()
    for keys, player, other in (([when], "", ""), *happened):
        lines = next((table[key] for table in wordings for key in keys if key in table), ())
        if not lines:
            continue
        words = {"player": player, "other": other, "number": phase[1:]}
        start = crc32(f"{phase} {lines[0]}".encode())
        sentences.append(_filled(lines[(start + used[lines[0]]) % len(lines)], words))
        used[lines[0]] += 1
    return " ".join(sentences)


def _filled(line: str, words: Mapping[str, str]) -> str:
    return _BLANK.sub(lambda blank: words[blank[1]], line)
