"""Flatten a setup's file into one table: merge in what it extends, name each ability, and resolve each `like`."""

import os.path
import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

from engine.rule import ALWAYS, Ability
from mailbot.errors import BadFile
from mailbot.files.shape import Shaper
from mailbot.files.text import read_toml
from mailbot.model.words import find, fold, suggest

TomlTable = dict[str, Any]
DATA = Path(str(resources.files("mailbot.data")))
NAMED = ("factions", "abilities", "roles", "statuses", "groups", "counters", "modifiers")
_LONGEST_CHAIN = 50
_OF_ONE_ROLE = ("aliases", "about", "tags", "power", "epitaph")
# When one of these keys is changed, the inherited `says` or `about` no longer fits, and is dropped.
_OUTDATES = {"says": {"effects", "also", "if", "takes", "trigger", "passive"}, "about": {"abilities"}}


def shipped() -> list[str]:
    return sorted(path.stem for path in (DATA / "setups").glob("*.toml"))


def locate(name: str, beside: Path = Path()) -> Path:
    """The file that a `setup` or `extends` key means. Raises ValueError with the fix."""
    if found := find(name.lower(), shipped()):
        return DATA / "setups" / f"{found}.toml"
    written = beside / os.path.expanduser(name.replace("\\", "/"))
    for path in (str(written), f"{written}.toml"):
        if os.path.isfile(path):  # unlike Path.is_file, this never raises for a malformed name
            return Path(path)
    fix = suggest(name, shipped())
    raise ValueError(f'"{name}" is neither a shipped setup nor a file in {beside.resolve()}. {fix}')


def flattened(path: Path, shaper: Shaper) -> tuple[TomlTable, dict[str, str]]:
    """Read a setup's table. Also returns the place in the file of each ability that was written inside its holder."""
    table = _extended(path, ())
    named = {key: dict(table[key]) if isinstance(table.get(key), dict) else {} for key in NAMED}
    abilities, places = named["abilities"], dict[str, str]()
    _copy_likes(named["roles"], "roles", shaper)
    for section in (section for section in NAMED if section != "abilities"):
        for owner, entry in named[section].items():
            places |= _hoist_abilities(section, owner, entry, abilities)
    _copy_likes(abilities, "abilities", shaper)
    for entry in (entry for entry in abilities.values() if isinstance(entry, dict) and "when" not in entry):
        if "after" in entry or (entry.get("passive") is True and "step" not in entry):
            entry["when"] = "twilight" if "after" in entry else list(ALWAYS)
    return table | {key: entries for key, entries in named.items() if entries}, places


def with_inherited_keys(table: TomlTable) -> TomlTable:
    """Complete each table for a side, group or status that the library or a team provides, so it only changes keys."""
    stock = _library_table() if table.get("library") is True else {}
    # The library's sides refer to the classic Town and its Mafia's kill.
    is_classic = _entry(table, "factions", "Town") and _entry(table, "abilities", "mafia_kill")
    factions = _over(table.get("factions"), lambda name: _entry(stock, "factions", name) if is_classic else {})
    for name, faction in _tables(factions):
        if faction.get("reads_as") == name:  # this is how a file removes a library side's disguise
            del faction["reads_as"]
    teams = [name for name, own in (*_tables(factions), *_tables(stock.get("factions"))) if own.get("team") is True]
    teams += [role["team"] for _, role in _tables(table.get("roles")) if isinstance(role.get("team"), str)]

    def group(name: str) -> TomlTable:
        unnumbered = name.rstrip(" 0123456789")
        model = {"knows": "roles"} if find(name, teams) or find(unnumbered, teams) else {}
        return model | _entry(stock, "groups", unnumbered) | _entry(table, "groups", unnumbered)

    statuses = _over(table.get("statuses"), lambda name: _entry(stock, "statuses", name))
    changed = {"factions": factions, "groups": _over(table.get("groups"), group), "statuses": statuses}
    return table | {key: entries for key, entries in changed.items() if key in table}


@cache
def _library_table() -> TomlTable:
    return read_toml(DATA / "library.toml")


def _tables(section: Any) -> list[tuple[str, TomlTable]]:
    """The entries of a section that are tables. The others are refused later."""
    return [(name, own) for name, own in section.items() if isinstance(own, dict)] if isinstance(section, dict) else []


def _entry(table: TomlTable, section: str, name: str) -> TomlTable:
    entries = dict(_tables(table.get(section)))
    return entries.get(find(name, entries) or "", {})


def _over(section: Any, model_of: Callable[[str], TomlTable]) -> Any:
    return section | {name: model_of(name) | own for name, own in _tables(section)} if _tables(section) else section


def with_verbs(abilities: dict[str, Ability], places: dict[str, str]) -> dict[str, Ability]:
    """Give each ability its default verb: its name or, if it was written in place, the name of its first effect."""
    found = {}
    for key, ability in abilities.items():
        default = ability.effects[0].do if key in places and ability.effects else key
        verb, *synonyms = (word.lower() for word in (ability.verb or default, *ability.synonyms))
        found[key] = replace(ability, verb=verb, synonyms=tuple(synonyms))
    return found


def _lowered(table: Any) -> Any:
    if not isinstance(table, dict):
        return table
    return {re.sub(r"[ -]", "_", key.lower()): value for key, value in table.items()}


def _extended(path: Path, chain: tuple[Path, ...]) -> TomlTable:
    table: TomlTable = _lowered(read_toml(path))
    for key in NAMED:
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
        are_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merges = are_tables and key in (*NAMED, "rules", "clock", "story")
        base[key] = _merged(base[key], value, deep=key in NAMED) if merges else value
    for key in {"odds", "lot"} - table.keys() if "deals" in table or "lot" in table else ():
        base.pop(key, None)
    return base


def _merged(base: TomlTable, changes: TomlTable, *, deep: bool) -> TomlTable:
    merged = dict(base)
    for written, value in changes.items():
        key = find(written, base) or written
        both = deep and isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _changed(base[key], value) if both else value
    return merged


def _changed(base: TomlTable, changes: TomlTable) -> TomlTable:
    return {key: value for key, value in base.items() if _OUTDATES.get(key, set()).isdisjoint(changes)} | changes


def _hoist_abilities(section: str, owner: str, entry: Any, abilities: TomlTable) -> dict[str, str]:
    """Give a name to each ability that is written out inside a role or a faction, and return their places."""
    places = {}
    if isinstance(entry, dict) and isinstance(entry.get("abilities"), list | dict):
        written = entry["abilities"]
        listed = entry["abilities"] = list(written) if isinstance(written, list) else [written]
        for n, item in enumerate(listed):
            if isinstance(item, dict):
                key = f"{owner} {n + 1}"
                while find(key, abilities):  # a role and its faction may have one name
                    key += "x"
                listed[n], abilities[key], places[key] = key, _lowered(item), f"{section}.{owner}.abilities[{n + 1}]"
    return places


def _copy_likes(entries: TomlTable, section: str, shaper: Shaper) -> None:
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
            fix = suggest(written, entries)
            shaper.fault(f"{section}.{name}.like", f'"{written}" is not among the {section}. {fix}')
        elif len(chain) > _LONGEST_CHAIN:
            shaper.fault(f"{section}.{name}.like", "this is too long a chain of likenesses. Shorten it.")
        elif model in (*chain, name):
            shaper.fault(f"{section}.{name}.like", "this leads back to itself. Name another.")
        elif isinstance(base := filled(model, (*chain, name)), dict):
            inherited = {"verb": model} if section == "abilities" else {}
            dropped = _OF_ONE_ROLE if section == "roles" else ("synonyms", "label") if "verb" in entry else ()
            entries[name] = entry = inherited | _changed({k: v for k, v in base.items() if k not in dropped}, entry)
        if section == "abilities" and "also" in entry:
            parts = entry.get("effects", []), entry.pop("also")
            entry["effects"] = [effect for part in parts for effect in (part if isinstance(part, list) else [part])]
        return entry

    for name in list(entries):
        filled(name, ())
        if twin := next((other for other in entries if other < name and fold(other) == fold(name)), None):
            shaper.fault(f"{section}.{name}", f'this reads the same as "{twin}". Rename one.')


def check_stands_alone(path: Path) -> None:
    """Raise BadFile if a setup would have another file read. It may extend only a shipped one."""
    table = _lowered(read_toml(path))
    if "extends" in table and not find(written := str(table["extends"]).lower(), shipped()):
        raise BadFile(path, [f"extends: here a setup can extend only a shipped one. {suggest(written, shipped())}"])
