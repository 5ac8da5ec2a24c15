"""Load a setup: a shipped one, or a host's own, which may extend another."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, get_args

from engine.kits import is_vanilla, parts_of
from engine.rule import EFFECTS, READERS, SPARE, WORDS, Ability, ActionKind, Count, Effect
from engine.setup import Deal, Lot, Setup
from mailbot.errors import BadFile
from mailbot.files.deals import lot_faults, with_deals
from mailbot.files.library import NameSyntax, library
from mailbot.files.role_builder import dealt_role
from mailbot.files.rule_checks import unused_keys
from mailbot.files.setup_checks import check_setup
from mailbot.files.setup_tables import DATA, TomlTable, flattened, locate, shipped, with_inherited_keys, with_verbs
from mailbot.files.shape import Shaper
from mailbot.model.values import Clock
from mailbot.model.words import find, fold

__all__ = ["SetupFile", "known_names", "load_setup", "locate", "shipped"]


@dataclass(frozen=True)
class SetupFile:
    setup: Setup
    clock: TomlTable  # the keys of a Clock that the setup gives


def load_setup(path: Path) -> SetupFile:
    return _load_shipped(path) if path.parent == DATA / "setups" else _load(path)


def checked_setup(path: Path) -> Setup:
    """Load a setup as `check` does, which also refuses keys that have no effect."""
    return _load(path, strict=True).setup


@cache
def library_roles() -> tuple[Setup, list[tuple[str, tuple[str, ...], bool]]]:
    """The classic setup with every role of the library; and each one's name, its aliases and whether it is vanilla."""
    setup, stock, rows = load_setup(locate("classic")).setup, library(), []
    for name, role in stock.setup.roles.items():
        syntax = stock.grammar.names.get(name, NameSyntax())
        setup, dealt = dealt_role(setup, f"{role.faction} {syntax.sided}" if syntax.sided else syntax.example or name)
        rows.append((dealt, role.aliases, is_vanilla(setup, dealt)))
    return setup, rows


def known_names(table: Mapping[str, Any], *, with_library: bool = False) -> dict[str, list[str]]:
    """What each kind of name in a setup may refer to. `table` is the file's, or the `vars` of a setup."""

    def entries(section: str) -> Mapping[str, Any]:
        found = table.get(section)
        return found if isinstance(found, dict) else {}

    def written(key: str, *sections: str) -> list[str]:
        every = (entry for section in sections for entry in entries(section).values())
        values = (entry.get(key) if isinstance(entry, dict) else getattr(entry, key, None) for entry in every)
        return [text.strip() for value in values for text in _listed(value) if isinstance(text, str) and text.strip()]

    roles, factions, abilities = (list(entries(section)) for section in ("roles", "factions", "abilities"))
    steps = [str(step).strip() for step in _listed(table.get("steps"))]
    stock = library().setup if with_library else None
    parts = [*roles, *written("parts", "roles", "statuses"), *written("role", "abilities")]
    parts += [part for name, role in stock.roles.items() for part in parts_of(name, role)] if stock else []
    groups = [*entries("groups"), *written("team", "roles"), *(stock.groups if stock else ())]
    names = [*roles, *factions, *(stock.factions if stock else ()), *entries("statuses"), *groups, *parts]
    names += written("tags", "roles", "factions", "statuses")
    taken = set(map(fold, (*roles, *factions)))
    verbs, kinds = [word.lower() for word in (*abilities, *written("verb", "abilities"))], get_args(ActionKind)
    return {
        "step": steps,
        "pierced": [*steps, "all"],
        "faction": factions,
        "role": roles,
        "ability": abilities,
        "counter": list(entries("counters")),
        "group": [*groups, *factions],
        "part": parts,
        "who": [*(word for word in WORDS if word not in taken), *names],
        "reader": [*READERS, *(word for word in WORDS if word not in taken), *names],
        "label": [*kinds, *(f"group {kind}" for kind in kinds), "lynch", *verbs, *parts],
        "power": [*abilities, *verbs, *EFFECTS],
    }


def _listed(value: Any) -> Iterable[Any]:
    return value if isinstance(value, list | tuple) else [value] if value else []


def _load(path: Path, *, strict: bool = False) -> SetupFile:
    shaper = Shaper()
    table, places = flattened(path, shaper)
    table = with_inherited_keys(table)
    clock = shaper.tidy(Clock, table.pop("clock", {}), "clock")
    roles = table["roles"] if isinstance(table.get("roles"), dict) else {}
    borrowed = {name: role.pop("has") for name, role in roles.items() if isinstance(role, dict) and "has" in role}
    deals = table.pop("deals", [dict.fromkeys(roles, 1)])
    # Most setups name nothing of the library's in a rule, and need not wait for it to be read.
    shaper.known, trial = known_names(table), Shaper(known_names(table))
    if (setup := trial.build(Setup, table)) is None or trial.faults:
        shaper.known = known_names(table, with_library=table.get("library") is True)
        setup = shaper.build(Setup, table)
    if setup:
        names = _RoleResolver(replace(setup, abilities=with_verbs(setup.abilities, places)), shaper)
        setup = names.resolve(borrowed, deals)
        check_setup(setup, shaper)
        for key in table.get("abilities", ()) if strict and not shaper.faults else ():
            shaper.report((f"abilities.{key}.{place}", fault) for place, fault in unused_keys(setup, key))
    if shaper.faults or setup is None:
        raise BadFile(path, list(dict.fromkeys(_as_written(fault, places) for fault in shaper.faults)))
    return SetupFile(setup, clock)


class _RoleResolver:
    """Resolves the roles that a setup names as a game file would: by an alias, or with a side and modifiers."""

    def __init__(self, setup: Setup, shaper: Shaper) -> None:
        self.setup, self.shaper = setup, shaper

    def resolve(self, borrowed: dict[str, Any], deals: Any) -> Setup:
        written = self.setup
        for name, parts in borrowed.items():
            self._borrow(name, parts)
        for key, ability in written.abilities.items():
            self._change("abilities", key, self._ability(ability, f"abilities.{key}"))
        for name, role in written.roles.items():
            believes = self._role(role.believes, f"roles.{name}.believes")
            shown_as = self._role(role.shown_as, f"roles.{name}.shown_as")
            self._change("roles", name, replace(self.setup.roles[name], believes=believes, shown_as=shown_as))
        used = {g for own in (*written.roles.values(), *written.statuses.values()) for g in own.groups}
        used |= {e["group"] for ability in written.abilities.values() for e in ability.effects if e["group"]}
        for group in sorted(used - {*written.groups, *written.factions, *(r.team for r in written.roles.values())}):
            self._change("groups", group, library().setup.group(group))
        if written.lot:
            return self._with_lot(written.lot)
        tables = [self._deal(deal, f"deals[{n}]") for n, deal in enumerate(_listed(deals) if deals != {} else [{}], 1)]
        return replace(self.setup, deals=tuple(deal for deal in tables if deal is not None))

    def _change(self, section: str, name: str, entry: Any) -> None:
        if getattr(self.setup, section).get(name) != entry:
            self.setup = replace(self.setup, **{section: getattr(self.setup, section) | {name: entry}})

    def _role(self, written: str | None, place: str) -> str | None:
        if written is None:
            return None
        try:
            self.setup, name = dealt_role(self.setup, written)
        except ValueError as error:
            # A role that is left out for a fault of its own has been blamed already.
            lost = (role for role in self.shaper.known["role"] if role not in self.setup.roles)
            if not any(fold(written).endswith(fold(role)) for role in lost):
                self.shaper.fault(place, str(error))
            self.shaper.unfilled.add(place.rpartition(".")[0])
            return None
        return name

    def _borrow(self, name: str, parts: Any) -> None:
        place = f"roles.{name}.has"
        for written in self.shaper.tidy(tuple[str, ...], parts, place) or () if name in self.setup.roles else ():
            if (other := self._role(written, place)) == name:
                self.shaper.fault(place, "this is the role itself. Give the role another name, or remove this.")
            elif other:
                role, model = self.setup.roles[name], self.setup.roles[other]
                lent = {f"{name} as {key}": self.setup.rule[key] for key in self.setup.rules_of(other)}
                for key, rule in lent.items():
                    self._change("abilities", key, replace(rule, role=rule.role or parts_of(other, model)[0]))
                joined = replace(
                    role,
                    abilities=(*role.abilities, *lent),
                    groups=(*role.groups, *model.groups, *filter(None, [model.team])),
                    parts=(*parts_of(name, role), *parts_of(other, model)),
                    tags=(*role.tags, *parts_of(other, model)),
                    max_orders=role.max_orders or model.max_orders,
                    outsider=role.outsider or model.outsider,
                    goal=role.goal or model.goal,
                    wins_at_once=role.wins_at_once or model.wins_at_once,
                )
                self._change("roles", name, joined)

    def _ability(self, ability: Ability, place: str) -> Ability:
        effects = tuple(self._effect(effect, f"{place}.effects[{n}]") for n, effect in enumerate(ability.effects, 1))
        options = ability.options
        if any("recasts" in effect.spec.traits and not effect["as_role"] for effect in effects):
            options = self._roles(options, f"{place}.options", allow_spare=True)
        return replace(ability, effects=effects, options=options)

    def _effect(self, effect: Effect, place: str) -> Effect:
        status = effect["status"] and find(effect["status"], self.setup.statuses)
        return effect.but_with(
            status=status or self._role(effect["status"], f"{place}.status"),
            as_role=self._role(effect["as_role"], f"{place}.as_role"),
            pools=tuple(self._roles(pool, f"{place}.pools") for pool in effect["pools"]),
        )

    def _roles(self, written: Iterable[str], place: str, *, allow_spare: bool = False) -> tuple[str, ...]:
        """Resolve roles that a player names in an order. Each spelling here becomes an alias that orders accept."""
        names = []
        for text in written:
            if name := text if allow_spare and text == SPARE else self._role(text, place):
                names.append(name)
                if (role := self.setup.roles.get(name)) and not find(text, (name, *role.aliases)):
                    self._change("roles", name, replace(role, aliases=(*role.aliases, text)))
        return tuple(names)

    def _deal(self, written: Any, place: str) -> Deal | None:
        known, deal = len(self.shaper.faults), Counter[str]()
        counts = self.shaper.tidy(dict[str, Count], written, place) or {}
        for text, count in counts.items():
            deal[self._role(text, place) or ""] += count
        if "" in deal or len(self.shaper.faults) > known:
            self.shaper.incomplete = True
            return None
        return dict(deal)

    def _with_lot(self, lot: Lot) -> Setup:
        def deal(written: Deal, key: str) -> Deal:
            return self._deal(written, f"lot.{key}") or {}

        gives = {letter: tuple(deal(own, f"gives.{letter}") for own in deals) for letter, deals in lot.gives.items()}
        pile, always, fill = deal(lot.pile, "pile"), deal(lot.always, "always"), self._role(lot.fill, "lot.fill")
        lot = replace(lot, pile=pile, always=always, gives=gives, fill=fill)
        if self.setup.odds:
            self.shaper.fault("odds", "a lot has odds of its own. Remove these.")
        if not self.shaper.has_fault_in("lot"):
            self.shaper.report(("lot", fault) for fault in lot_faults(lot))
        if self.shaper.faults:
            self.shaper.incomplete = True
            return replace(self.setup, odds=())
        return with_deals(replace(self.setup, lot=lot))


def _as_written(fault: str, places: dict[str, str]) -> str:
    """Point a fault in an ability that has no name of its own at where the host wrote it."""
    for key, place in places.items():
        fault = fault.replace(f'"{key}"', place.rpartition(".")[2])
        if fault.startswith((f"abilities.{key}.", f"abilities.{key}:")):
            return place + fault.removeprefix(f"abilities.{key}")
    return fault


_load_shipped = cache(_load)
