"""Load a setup: a shipped one, or a host's own, which may extend another."""

import os.path
import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

from engine.setup import GROUPS, READERS, Ability, Count, Setup
from mailbot.files.role_names import dealt_role
from mailbot.files.setup_checks import check_setup
from mailbot.files.shape import Shaper
from mailbot.files.text import read_toml
from mailbot.model.errors import BadFile
from mailbot.model.values import Clock
from mailbot.model.words import find, fold, suggest

Table = dict[str, Any]
_LONGEST_CHAIN = 50
_NAMED = ("factions", "abilities", "roles")


@dataclass(frozen=True)
class SetupFile:
    setup: Setup
    clock: Table  # the keys of a Clock that the setup gives


def _folder() -> Path:
    return Path(str(resources.files("mailbot.data"))) / "setups"


def shipped() -> list[str]:
    return sorted(path.stem for path in _folder().glob("*.toml"))


def locate(name: str, beside: Path = Path()) -> Path:
    """The file that a `setup` or `extends` key means. Raises ValueError with the fix."""
    if found := find(name, shipped()):
        return _folder() / f"{found}.toml"
    written = beside / os.path.expanduser(name.replace("\\", "/"))
    for path in (str(written), f"{written}.toml"):
        if os.path.isfile(path):  # which, unlike Path's, takes any name at all
            return Path(path)
    raise ValueError(
        f'"{name}" is neither a shipped setup nor a file in {beside.resolve()}. {suggest(name, shipped())}'
    )


def load_setup(path: Path) -> SetupFile:
    return _load_shipped(path) if path.parent == _folder() else _load(path)


@cache
def _load_shipped(path: Path) -> SetupFile:
    return _load(path)


def known_names(steps: Any, factions: Any, roles: Any, abilities: Any) -> dict[str, list[str]]:
    """What each kind of name in a setup may refer to."""
    return {
        "step": list(steps),
        "pierced": [*steps, "all"],
        "faction": list(factions),
        "role": list(roles),
        "ability": list(abilities),
        "who": [*roles, *factions, *GROUPS],
        "reader": [*roles, *factions, *READERS],
    }


def _load(path: Path) -> SetupFile:
    shaper = Shaper()
    table = _extended(path, ())
    clock = shaper.tidy(Clock, table.pop("clock", {}), "clock")
    factions, abilities, roles = (dict(table[key]) if isinstance(table.get(key), dict) else {} for key in _NAMED)
    _copy_likes(roles, "roles", shaper)
    places: dict[str, str] = {}
    for section, entries in (("factions", factions), ("roles", roles)):
        for owner, entry in entries.items():
            places |= _hoist_abilities(section, owner, entry, abilities)
    _copy_likes(abilities, "abilities", shaper)
    steps = table.get("steps")
    steps = steps if isinstance(steps, list) else [steps] if steps else []
    shaper.known = known_names([str(step).strip() for step in steps], factions, roles, abilities)
    table |= {key: entries for key, entries in (("abilities", abilities), ("roles", roles)) if entries}
    deals = table.pop("deals", [dict.fromkeys(roles, 1)])
    setup = shaper.build(Setup, table)
    if setup:
        plain = {
            key: _with_verb(a, a.effects[0].do if key in places and a.effects else key)
            for key, a in setup.abilities.items()
        }
        setup = _dealt(replace(setup, abilities=plain), deals, shaper)
        check_setup(setup, shaper)
    if shaper.faults or setup is None:
        raise BadFile(path, list(dict.fromkeys(_as_written(fault, places) for fault in shaper.faults)))
    return SetupFile(setup, clock)


def _with_verb(ability: Ability, default: str) -> Ability:
    verb, *synonyms = (word.lower() for word in (ability.verb or default, *ability.synonyms))
    return replace(ability, verb=verb, synonyms=tuple(synonyms))


def _dealt(setup: Setup, written: Any, shaper: Shaper) -> Setup:
    """Add the deals, which name roles as a game file does: by an alias too, or with limits in front."""
    deals = []
    for n, table in enumerate(written if isinstance(written, list) else [written], 1):
        place, known, deal = f"deals[{n}]", len(shaper.faults), Counter[str]()
        counts, whole = shaper.tidy(dict[str, Count], table, place) or {}, True
        for name, count in counts.items():
            try:
                setup, role = dealt_role(setup, name)
                deal[role] += count
            except ValueError as error:
                whole = False
                # A role that is left out for a fault of its own has been blamed already.
                if not any(fold(name).endswith(fold(r)) for r in shaper.known["role"] if r not in setup.roles):
                    shaper.fault(place, str(error))
        if whole and len(shaper.faults) == known:
            deals.append(dict(deal))
        else:
            shaper.incomplete = True
    return replace(setup, deals=tuple(deals))


def _as_written(fault: str, places: dict[str, str]) -> str:
    """Point a fault in an ability that has no name of its own at where the host wrote it."""
    for key, place in places.items():
        fault = fault.replace(f'"{key}"', place.rpartition(".")[2])
        if fault.startswith((f"abilities.{key}.", f"abilities.{key}:")):
            return place + fault.removeprefix(f"abilities.{key}")
    return fault


def _lowered(table: Any) -> Any:
    return (
        {re.sub(r"[ -]", "_", key.lower()): value for key, value in table.items()} if isinstance(table, dict) else table
    )


def _extended(path: Path, chain: tuple[Path, ...]) -> Table:
    table: Table = _lowered(read_toml(path))
    for key in _NAMED:
        if isinstance(table.get(key), dict):
            table[key] = {name.strip(): _lowered(entry) for name, entry in table[key].items()}
    table["title"] = table.get("title") or path.stem
    if "extends" not in table:
        return table
    try:
        parent = locate(str(table.pop("extends")), path.parent)
    except ValueError as error:
        raise BadFile(path, [f"extends: {error}"]) from None
    if parent.resolve() in (*chain, path.resolve()):
        raise BadFile(path, ["extends: this leads back to the same file. Extend a different setup."])
    base = _extended(parent, (*chain, path.resolve()))
    base.pop("about", None)
    for key, value in table.items():
        merges = (
            key in (*_NAMED, "rules", "clock", "story") and isinstance(value, dict) and isinstance(base.get(key), dict)
        )
        base[key] = _merged(base[key], value, deep=key in _NAMED) if merges else value
    return base


def _merged(base: Table, changes: Table, *, deep: bool) -> Table:
    merged = dict(base)
    for written, value in changes.items():
        key = find(written, base) or written
        both = deep and isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = base[key] | value if both else value
    return merged


def _hoist_abilities(section: str, owner: str, entry: Any, abilities: Table) -> dict[str, str]:
    """Give a name to each ability that is written out inside a role or a faction, and return their places."""
    places = {}
    if isinstance(entry, dict) and isinstance(entry.get("abilities"), list | dict):
        listed = entry["abilities"] = (
            list(entry["abilities"]) if isinstance(entry["abilities"], list) else [entry["abilities"]]
        )
        for n, item in enumerate(listed):
            if isinstance(item, dict):
                key = f"{owner} {n + 1}"
                while find(key, abilities):  # a role and its faction may have one name
                    key += "x"
                listed[n], abilities[key], places[key] = key, _lowered(item), f"{section}.{owner}.abilities[{n + 1}]"
    return places


def _copy_likes(entries: Table, section: str, shaper: Shaper) -> None:
    """Fill in each entry from the one that it is `like`, and add its `also` effects."""

    def filled(name: str, chain: tuple[str, ...]) -> Any:
        entry = entries[name]
        if not isinstance(entry, dict) or "like" not in entry:
            return entry
        entry = entries[name] = dict(entry)
        written = str(entry.pop("like"))
        model = find(written, entries)
        if model is None:
            shaper.unfilled.add(f"{section}.{name}")
            shaper.fault(
                f"{section}.{name}.like", f'"{written}" is not among the {section}. {suggest(written, entries)}'
            )
        elif len(chain) > _LONGEST_CHAIN:
            shaper.fault(f"{section}.{name}.like", "this is too long a chain of likenesses. Shorten it.")
        elif model in (*chain, name):
            shaper.fault(f"{section}.{name}.like", "this leads back to itself. Name another.")
        elif isinstance(base := filled(model, (*chain, name)), dict):
            inherited = {"verb": model} if section == "abilities" else {}
            dropped = ("aliases", "about") if section == "roles" else ("synonyms", "label") if "verb" in entry else ()
            entries[name] = entry = inherited | {k: v for k, v in base.items() if k not in dropped} | entry
        if section == "abilities" and "also" in entry:
            parts = entry.get("effects", []), entry.pop("also")
            entry["effects"] = [effect for part in parts for effect in (part if isinstance(part, list) else [part])]
        return entry

    for name in list(entries):
        filled(name, ())
        if twin := next((other for other in entries if other < name and fold(other) == fold(name)), None):
            shaper.fault(f"{section}.{name}", f'this reads the same as "{twin}". Rename one.')
