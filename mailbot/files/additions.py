"""What a ruling adds to a running game's setup: a role that was not dealt, a gift or a status.

A ruling keeps its addition as text, so that it replays alike whatever becomes of the library.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from engine.kits import kit_of
from engine.rule import Ability
from engine.setup import Faction, Group, Role, Setup, Status
from engine.state import Seat
from mailbot.files.cards import card_for, with_card
from mailbot.files.library import library
from mailbot.files.role_builder import dealt_role, with_status
from mailbot.files.role_names import exact_role
from mailbot.files.shape import adapter
from mailbot.model.words import fold

_TABLES = ("roles", "abilities", "statuses", "factions", "groups")
_OF_THE_DAY = re.compile(r"(?i)vot[ei]|lynch|talk|voice|silenc|\bmute|speak|\bgag")
_LIMITS = (
    "budget", "own_shots", "cooldown", "nights", "only_nights", "from_night", "rolls", "after_quiet_night", "carrier",
    "compulsive", "default", "repeat_target", "new_target", "fixed", "costs", "price",
)  # fmt: skip
_ARTICLE = re.compile(r"(?i)^(?:an?|the) ")


@dataclass(frozen=True)
class Addition:
    name: str  # of the role or the status
    roles: dict[str, Role] = field(default_factory=dict)
    abilities: dict[str, Ability] = field(default_factory=dict)
    statuses: dict[str, Status] = field(default_factory=dict)
    factions: dict[str, Faction] = field(default_factory=dict)
    groups: dict[str, Group] = field(default_factory=dict)


def with_addition(setup: Setup, text: str) -> tuple[Setup, str]:
    """Add the entries that the setup lacks, and return it with the addition's name. Raises ValueError if damaged."""
    addition: Addition = adapter(Addition).validate_json(text, extra="forbid")
    if tables := {table: getattr(setup, table) | new for table, new in _new_entries(setup, addition).items() if new}:
        setup = replace(setup, **tables)
    bundles = [*addition.roles.values(), *addition.statuses.values()]
    if (
        addition.name not in setup.roles | setup.statuses
        or any(key not in setup.abilities for bundle in bundles for key in bundle.abilities)
        or any(role.faction not in setup.factions for role in addition.roles.values())
        or any(rule.step and rule.step not in setup.steps for rule in addition.abilities.values())
    ):
        raise ValueError("it names what the setup does not have")
    return setup, addition.name


def _as_text(setup: Setup, larger: Setup, name: str) -> str:
    return adapter(Addition).dump_json(Addition(name, **_new_entries(setup, larger)), exclude_defaults=True).decode()


def _new_entries(setup: Setup, larger: Setup | Addition) -> dict[str, Any]:
    """For each table, the entries that the setup does not have yet."""
    return {t: {k: entry for k, entry in getattr(larger, t).items() if k not in getattr(setup, t)} for t in _TABLES}


def role_addition(setup: Setup, written: str) -> str:
    """The text of the addition for a role as the host wrote it. Raises ValueError with the fix."""
    if setup.by_hand and not exact_role(setup, written):
        return _as_text(setup, *with_card(setup, card_for(setup, written)))
    return _as_text(setup, *dealt_role(setup, written))


def status_named(written: str, names: Iterable[str]) -> str | None:
    """The status that the host's words mean, whether or not either has an article."""
    return next((name for name in names if fold(_ARTICLE.sub("", name)) == fold(_ARTICLE.sub("", written))), None)


def status_addition(setup: Setup, written: str) -> str:
    """The text of the addition for a status of the setup or the library. Empty if unknown.

    Where the nights wait for the host, any other words are a status that does nothing by itself, such as an item.
    Words about the vote or the talk are not, since the host would expect them to work.
    """
    stock = library().setup
    rules = {name: [stock.abilities[key] for key in own.abilities] for name, own in stock.statuses.items()}
    fitting = [name for name, own in rules.items() if all(rule.step in (None, *setup.steps) for rule in own)]
    if name := status_named(written, (name for name, status in setup.statuses.items() if not status.gift)):
        return _as_text(setup, setup, name)
    if name := status_named(written, (name for name in fitting if "{" not in name)):
        return _as_text(setup, with_status(setup, name, replace(stock.statuses[name], unlisted=True)), name)
    if not setup.rules.nights_wait or exact_role(setup, written) or _OF_THE_DAY.search(written):
        return ""
    return _as_text(setup, with_status(setup, written, Status(unlisted=True)), written)


def gift_addition(setup: Setup, seat: Seat, written: str) -> str:
    """The text of a gift: one use of the ability with this verb, or of each ability of this role. Empty if unknown."""
    larger, keys, word = _find_model(setup, seat, written)
    if not keys:
        return ""
    unlimited = {name: getattr(Ability(), name) for name in _LIMITS}
    rules = {f"gift: {key}": replace(larger.abilities[key], **unlimited, shots=1) for key in keys}
    rules = {key: replace(rule, role=rule.role or (word if rule.automatic else "")) for key, rule in rules.items()}
    gift = Status(abilities=tuple(rules), about=word, gift=True)
    name = f"gift of {word}: {', '.join(keys)}"
    larger = replace(larger, abilities=larger.abilities | rules, statuses=larger.statuses | {name: gift})
    return _as_text(setup, larger, name)


def _find_model(setup: Setup, seat: Seat, written: str) -> tuple[Setup, list[str], str]:
    """Find the abilities to give. Prefer a verb to a synonym, and the seat's own to the setup's, then the library's."""
    wanted, kit = fold(written), kit_of(setup, replace(seat, withheld=(), marks=()))
    own = [key for key in kit.own if key in setup.abilities and not setup.by_hand]
    for exact in (True, False):
        for larger, keys in ((setup, own), *_candidates(setup, wanted)):
            for key in keys:
                rule = larger.abilities[key]
                if wanted in map(fold, rule.words[:1] if exact else rule.words):
                    return larger, [key], rule.verb
    try:
        larger, role = dealt_role(setup, written)
    except ValueError:
        return setup, [], ""
    return larger, list(larger.roles[role].abilities), role


def _candidates(setup: Setup, wanted: str) -> Iterator[tuple[Setup, list[str]]]:
    plain = [role for role in setup.roles.values() if not role.unlisted]
    shared = [key for faction in setup.factions.values() for key in faction.abilities]
    yield setup, [key for role in plain for key in role.abilities] + shared
    stock = library().setup
    for name, role in stock.roles.items() if setup.library else ():
        if any(wanted in map(fold, stock.abilities[key].words) for key in role.abilities):
            try:
                larger, made = dealt_role(setup, name)
            except ValueError:  # it needs a detail, or a step that this setup lacks
                continue
            yield larger, list(larger.roles[made].abilities)


def verbs_to_give(setup: Setup) -> tuple[str, ...]:
    keys = next(_candidates(setup, ""))[1]
    return tuple(sorted({setup.abilities[key].verb for key in keys if setup.abilities[key].words}))
