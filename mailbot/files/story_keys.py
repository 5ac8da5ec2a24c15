"""The keys and blanks of a [story] table that a post can come to use."""

import re
from collections.abc import Iterator, Mapping, Sequence

from engine.effects import SPECS
from engine.setup import Setup
from mailbot.model.words import suggest

_OF_NOBODY = (
    "night",
    "day",
    "twilight",
    "pregame",
    "quiet",
    "no_lynch",
    "no_lynch host",
    "game_over",
    "game_over host",
    "shown foil",
)
_OF_A_PLAYER = (
    "died",
    "died modkill",
    "died by day",
    "lynched",
    "lynched outed",
    "lynched host",
    "left",
    "revealed",
    "revived",
)
_OF_TWO = ("replaced", "replaced host", "replaced quit", "replaced inactive")


def story_faults(setup: Setup, story: Mapping[str, Sequence[str]]) -> Iterator[tuple[str, str]]:
    blanks: dict[str, tuple[str, ...]]
    blanks = dict.fromkeys((f"shown {do}" for do, spec in SPECS.items() if "announce" in spec.options), ("player",))
    for ability in setup.abilities.values():
        cause = ability.label or ability.verb
        blanks |= {f"shown {effect.announce}": ("player",) for effect in ability.effects if effect.announce}
        blanks |= {f"died {cause}": ("player",)} if not ability.does.isdisjoint(("kill", "die")) else {}
        blanks |= {f"replaced {cause}": ("player", "other")} if "replace" in ability.does else {}
    known: dict[str, tuple[str, ...]] = {**blanks, **dict.fromkeys(_OF_NOBODY, ())}
    known |= dict.fromkeys(_OF_A_PLAYER, ("player",)) | dict.fromkeys(_OF_TWO, ("player", "other"))
    for key, lines in story.items():
        if key not in known:
            yield f"story.{key}", f"no post of this game can have such a line. {suggest(key, known)}"
            continue
        allowed = (*known[key], "number")
        for blank in dict.fromkeys(blank for line in lines for blank in re.findall(r"\{([A-Za-z_ ]+)\}", line)):
            if blank not in allowed:
                choices = ", ".join(f"{{{own}}}" for own in allowed)
                yield f"story.{key}", f"{{{blank}}} stands for nothing here. Choose from: {choices}."
