"""A role as a game file names it: "Cop", an alias, or with limits in front, as in "2-shot Odd-night Cop"."""

import re
from dataclasses import replace
from typing import Any

from engine.setup import Setup
from mailbot.model.words import fold, suggest

_NUMBERS = {"one": 1, "two": 2, "three": 3}
_LIMIT = re.compile(
    r"(?:([1-9]\d?|one|two|three)[- ]?shot|(odd|even)[- ]?night|(non)[- ]?consecutive)\s+(.{1,99})", re.I
)


def dealt_role(setup: Setup, written: str) -> tuple[Setup, str]:
    """The role's name, and the setup with that role added if it is new. Raises ValueError with the fix."""
    for name, role in setup.roles.items():
        if fold(written) in map(fold, (name, *role.aliases)):
            return setup, name
    found = _LIMIT.fullmatch(written)
    if not found:
        raise ValueError(f'"{written}" is no role of {setup.title}. {suggest(written, setup.roles)}')
    setup, base = dealt_role(setup, found[4])
    limit: dict[str, Any]
    if found[1]:
        shots = _NUMBERS.get(found[1].lower()) or int(found[1])
        prefix, limit = f"{shots}-shot", {"shots": shots}
    elif found[2]:
        prefix, limit = f"{found[2].capitalize()}-night", {"nights": found[2].lower()}
    else:
        prefix, limit = "Non-consecutive", {"repeat_target": False}
    role, name = setup.roles[base], f"{prefix} {base}"
    role = replace(role, abilities=tuple(key for key in role.abilities if key in setup.abilities))
    if not role.abilities:
        raise ValueError(f'{base} has no ability of its own to limit. Write "{base}" alone.')
    if "repeat_target" in limit and any(setup.abilities[key].automatic for key in role.abilities):
        raise ValueError(f'{base} names no target, so this limit means nothing. Write "{base}" alone.')
    if name in setup.roles:
        return setup, name
    abilities = {f"{prefix} {key}": replace(setup.abilities[key], **limit) for key in role.abilities}
    limited = replace(role, abilities=tuple(abilities), aliases=(), variant_of=role.variant_of or base)
    return replace(setup, roles={**setup.roles, name: limited}, abilities=setup.abilities | abilities), name
