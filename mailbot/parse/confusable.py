"""Whether a name that someone signs up with could be taken for another."""

from collections.abc import Iterable

from engine.setup import Setup
from mailbot.model.words import fold
from mailbot.parse.lexicon import CLOSERS, HEDGES, NOT_NAMES, name_clash
from mailbot.parse.names import match

# Cyrillic and Greek letters, and digits, that look like Latin letters.
_LOOKALIKES = str.maketrans("авеһкмнорстухіјѕԁαβεικνορτυχ01l5", "abehkmhopctyxijsdabeikvoptuxoiis")


def _skeleton(name: str) -> str:
    return fold(name).translate(_LOOKALIKES).replace("rn", "m")


def confusable(name: str, people: Iterable[str], setup: Setup) -> str | None:
    """The name, role or word that stands in the way, if one does."""
    if clash := name_clash(setup, name) or next(
        (w for w in (*HEDGES, *NOT_NAMES, *map("".join, CLOSERS)) if w == fold(name)), None
    ):
        return clash
    own = _skeleton(name)
    for other in people:
        theirs = _skeleton(other)
        if match([own], {theirs: other}).fits or match([theirs], {own: name}).fits:
            return other
    roles = {_skeleton(alias): role for role in setup.dealt_roles for alias in (role, *setup.roles[role].aliases)}
    # Three letters that begin a role, as Ali or Kim might, are still a name.
    return roles.get(own) or (next(iter(match([own], roles).fits), None) if len(own) > 3 else None)
