"""Put a role together from the roles and modifiers in its name, and add it to a setup with all that it needs."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any, TypeVar, cast

from engine.kits import is_vanilla, parts_of
from engine.rule import Ability
from engine.setup import Kills, Role, Setup, Status
from mailbot.files.library import Modified, NameSyntax, library, written_out
from mailbot.files.modifiers import check_together, modified, on_one_budget, shots_in
from mailbot.files.role_names import ParsedName, Piece, exact_role, read_name, sides_of, syntax_of

T = TypeVar("T")
_EXCLUSIVE_KEYS = ("goal", "secret_goals", "end_goal", "die", "outed", "believes", "max_streak")
_NO_SHORT_KEYS: dict[str, Any] = {"disguises": (), "kills": Kills(), "inherits": {}, "shown_as": None, "team": ""}


def dealt_role(setup: Setup, written: str) -> tuple[Setup, str]:
    """The role's name, and the setup with that role added if it is new. Raises ValueError with the fix."""
    if name := exact_role(setup, written):
        return setup, name
    builder = _RoleBuilder(setup)
    name = builder.role(read_name(setup, written), written)
    return builder.setup, name


def with_status(setup: Setup, name: str, status: Status) -> Setup:
    """Add a status of the library's, with its abilities, unless the setup has one of that name."""
    if name in setup.statuses:
        return setup
    rules = {key: library().setup.abilities[key] for key in status.abilities}
    return replace(setup, statuses={name: status} | setup.statuses, abilities=rules | setup.abilities)


def rewritten(value: T, change: Callable[[str], str]) -> T:
    """A copy of a value with `change` applied to every string in it, however deeply nested."""
    if is_dataclass(value) and not isinstance(value, type):
        return replace(value, **{f.name: rewritten(getattr(value, f.name), change) for f in fields(value)})
    if isinstance(value, tuple):
        return cast(T, tuple(rewritten(item, change) for item in value))
    return cast(T, change(value)) if isinstance(value, str) else value


def shown(piece: Piece, *, secrets: bool = True) -> str:
    """The standard spelling of one role of a name, with its modifiers and its detail."""
    detail, listed = syntax_of(piece).detail, ", ".join(map(shown, piece.roles))
    name = syntax_of(piece).sided or piece.name
    if detail == "before":
        name = f"{listed}{'-' if syntax_of(piece).example.count('-') else ' '}{name}"
    elif listed or (piece.text and secrets):
        name = f"{name} ({listed or piece.text})"
    return " ".join([*map(written_out, piece.modifiers), name, *([str(piece.number)] if piece.number else [])])


def _groups_of(role: Role) -> list[str]:
    return [*role.groups, *filter(None, [role.team])]


@dataclass
class _Parts:
    """What the pieces of one name add up to."""

    rules: dict[str, Ability] = field(default_factory=dict)
    roles: list[Role] = field(default_factory=list)
    groups: list[str] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)
    modifiers: list[Modified] = field(default_factory=list)


class _RoleBuilder:
    def __init__(self, setup: Setup) -> None:
        self.setup, self.stock, self.grammar = setup, library().setup, library().grammar

    def role(self, name: ParsedName, written: str) -> str:
        pieces, loose = list(name.pieces), list(name.loose)
        if len(pieces) == 1 and loose:
            pieces, loose = [replace(pieces[0], modifiers=(*pieces[0].modifiers, *loose))], []
        side, usual = sides_of(self.setup, name, written)
        if not pieces:
            pieces, loose, usual = [self._vanilla(side, name, written, tuple(loose))], [], side
        elif misplaced := [m for m in loose if self.grammar.modifiers[m[0]].needs != "nothing"]:
            word = written_out(misplaced[0])
            raise ValueError(f'"{word}" has no role after it. Put it before the one that it is for.')
        else:
            pieces[-1] = replace(pieces[-1], modifiers=(*pieces[-1].modifiers, *loose))
        lead = [side] if side != usual or any(syntax_of(piece).sided for piece in self._with_details(pieces)) else []
        key = " ".join([*lead, *map(shown, pieces)])
        if existing := exact_role(self.setup, key):
            return existing
        made = _Parts()
        for piece in pieces:
            self._make(piece, made)
        if len(set(pieces)) < len(pieces):
            raise ValueError(f'"{written}" has one role twice. Remove one.')
        self._add_role(key, side, made, pieces, " ".join([*lead, *(shown(piece, secrets=False) for piece in pieces)]))
        return key

    def _source(self, piece: Piece) -> Setup:
        return self.setup if piece.own else self.stock

    def _with_details(self, pieces: list[Piece] | tuple[Piece, ...]) -> list[Piece]:
        return [leaf for piece in pieces for leaf in (piece, *self._with_details(piece.roles))]

    def _vanilla(self, side: str, name: ParsedName, written: str, modifiers: tuple[Modified, ...]) -> Piece:
        for own in (True, False) if self.setup.library else (True,):
            source = self.setup if own else self.stock
            roles = [role for role in source.roles if source.roles[role].faction == side and is_vanilla(source, role)]
            if roles and (name.side or name.vanilla or not modifiers or self._stand_alone(modifiers)):
                return Piece(name.vanilla if name.vanilla in roles else roles[0], own, modifiers)
        example = f"{written_out(modifiers[0]) if modifiers else side} Cop"
        raise ValueError(f'"{written}" names no role. Add one, as in "{example}".')

    def _stand_alone(self, modifiers: tuple[Modified, ...]) -> bool:
        return all(self.grammar.modifiers[name].needs == "nothing" for name, _ in modifiers)

    def _make(self, piece: Piece, made: _Parts, implied: tuple[Modified, ...] = ()) -> None:
        """Add one role's rules. `implied` are modifiers from the list that it is in, which written ones override."""
        syntax, role = syntax_of(piece), self._source(piece).roles[piece.name]
        check_together(piece.modifiers)
        lacks_its_detail = syntax.detail and not (piece.roles or piece.text or syntax.otherwise)
        if lacks_its_detail or (syntax.detail == "role" and len(piece.roles) > 1):
            raise ValueError(f'{piece.name} needs its detail. Write it like "{syntax.example}".')
        if len(set(piece.roles)) < len(piece.roles):
            raise ValueError(f'"{shown(piece)}" has one role twice. Remove one, or write it like "2-shot Cop".')
        made.modifiers += piece.modifiers
        several = not piece.own and (syntax.each or sum(not self.stock.rule[k].fixed for k in role.abilities) > 1)
        waits = any(self.grammar.modifiers[name].wraps == "as_gift" for name, _ in piece.modifiers)
        if not several or waits or (role.abilities and all(self.stock.rule[key].automatic for key in role.abilities)):
            self._make_rules(piece, made, implied)
            return
        earlier, made.rules, shots = made.rules, {}, shots_in(piece.modifiers)
        self._make_rules(replace(piece, modifiers=tuple(m for m in piece.modifiers if m not in shots)), made, implied)
        made.rules = earlier | on_one_budget(made.rules, piece.modifiers, shown(piece))

    def _make_rules(self, piece: Piece, made: _Parts, implied: tuple[Modified, ...]) -> None:
        syntax, role = syntax_of(piece), self._source(piece).roles[piece.name]
        each = tuple(read_name(self.setup, syntax.each).loose) if syntax.each else ()
        if syntax.means or (each and not role.abilities):
            made.parts.append(piece.name)
            for inner in read_name(self.setup, syntax.means).pieces if syntax.means else piece.roles:
                self._make(replace(inner, modifiers=(*piece.modifiers, *inner.modifiers)), made, each or implied)
            return
        modifiers = [*piece.modifiers, *(modifier for modifier in implied if modifier[0] not in dict(piece.modifiers))]
        parts, label = parts_of(piece.name, role), shown(replace(piece, modifiers=tuple(modifiers)))
        made.parts += parts
        if gift := next((m for m in modifiers if self.grammar.modifiers[m[0]].wraps == "as_gift"), None):
            if not (self._source(piece).rules_of(piece.name) or role.groups or role.team):
                raise ValueError(f'"{gift[0]}" needs a role with a power after it. Write it like "{gift[0]} Cop".')
            own = tuple(m for m in modifiers if m != gift and not self._stand_alone((m,)))
            words = {"{X}": parts[0], "{GIFT}": self._gift(replace(piece, modifiers=own))}
            rules = self._filled(self.stock, self.grammar.modifiers[gift[0]].abilities, words)
            modifiers, role = [m for m in modifiers if m != gift and m not in own], Role(role.faction)
        else:
            rules = self._in_groups(piece, role, self._rules(piece, role, each), made)
        rules = {key: replace(rule, role=rule.role or parts[0]) for key, rule in rules.items()}
        made.rules |= modified(self.setup, rules, modifiers, piece.name, label)
        made.roles.append(role)

    def _in_groups(self, piece: Piece, role: Role, rules: dict[str, Ability], made: _Parts) -> dict[str, Ability]:
        groups = _groups_of(role)
        if not piece.number:
            made.groups += groups
            return rules
        if len(groups) != 1:
            raise ValueError(f"{piece.name} is in no group that {piece.number} could be the number of. Remove that.")
        made.groups.append(numbered := f"{groups[0]} {piece.number}")
        if model := self.setup.groups.get(groups[0]) or self._source(piece).groups.get(groups[0]):
            self.setup = replace(self.setup, groups={numbered: model} | self.setup.groups)
        return {key: rewritten(rule, lambda text: numbered if text in groups else text) for key, rule in rules.items()}

    def _rules(self, piece: Piece, role: Role, each: tuple[Modified, ...]) -> dict[str, Ability]:
        source, text = self._source(piece), piece.text or syntax_of(piece).otherwise
        rules = self._filled(source, () if piece.roles else role.abilities, {"{X}": text} if text else {})
        for item in piece.roles:
            if item.modifiers and not each:
                example = syntax_of(piece).example
                raise ValueError(f'{piece.name} goes by a role, whatever its modifiers. Write "{example}".')
            parts = parts_of(item.name, model := self._source(item).roles[item.name])
            part = item.name if item.name in parts else parts[0]
            shots = tuple(m for m in each if m[0] not in dict(item.modifiers))
            gift = self._gift(replace(item, modifiers=(*shots, *item.modifiers))) if each else ""
            words = {"{X}": shown(item) if each else part, "{GIFT}": gift, "{ITS GROUP}": (*_groups_of(model), part)[0]}
            filled = self._filled(source, role.abilities, words)
            rules |= {f"{key} {shown(item)}": rule for key, rule in filled.items()}
        # The rules from a role's short keys can be modified only if the role has no other rules.
        implied = source.implied.get(piece.name, {}).items()
        return rules | {key: replace(rule, fixed=bool(rules)) for key, rule in implied}

    def _filled(self, source: Setup, keys: tuple[str, ...], words: dict[str, str]) -> dict[str, Ability]:
        def fill(text: str) -> str:
            for blank, word in words.items():
                text = text.replace(blank, word)
            return text

        rules = {key: rewritten(source.abilities[key], fill) for key in keys if key in source.abilities}
        for key, rule in rules.items() if source is self.stock else ():
            if rule.options == ("{EVERY ROLE}",):
                every = [part for name, role in self.stock.roles.items() for part in parts_of(name, role)]
                rules[key] = replace(rule, options=tuple(sorted(set(every))))
            for effect in rule.effects:
                if (given := effect["status"]) and given not in self.setup.roles:
                    model = next(name for name in self.stock.statuses if fill(name) == given)
                    status = rewritten(self.stock.statuses[model], fill)
                    self.setup = with_status(self.setup, given, status)
                for made in effect.roles_made(rule) if "recruits" in effect.spec.traits else ():
                    self.role(ParsedName(pieces=[Piece(made, own=False)]), made)
                self._add_groups([effect["group"]])
        return rules

    def _gift(self, piece: Piece) -> str:
        return self.role(ParsedName(pieces=[piece]), shown(piece))

    def _add_groups(self, names: list[str]) -> None:
        if groups := {name: self.stock.groups[name] for name in names if name in self.stock.groups}:
            self.setup = replace(self.setup, groups=groups | self.setup.groups)

    def _add_role(self, key: str, side: str, made: _Parts, pieces: list[Piece], title: str) -> None:
        setup, rules = self.setup, made.rules
        leading = [role for role in made.roles if any(getattr(role, only) for only in _EXCLUSIVE_KEYS)]
        if len(leading) > 1:
            raise ValueError(f'"{key}" holds two roles that each have a goal or a die of their own. Remove one.')
        if missing := [rule.step for rule in rules.values() if rule.step and rule.step not in setup.steps]:
            raise ValueError(f'{key} acts at the step "{missing[0]}". Add that to the setup\'s `steps`.')
        modifiers = [self.grammar.modifiers[name] for name, _ in made.modifiers]
        orders = [k for k, rule in rules.items() if not rule.automatic and "night" in rule.phases]
        if any(modifier.combines for modifier in modifiers):
            if len(orders) < 2 or any(rules[k].takes != "P" for k in orders):
                raise ValueError(f'"{key}" needs two roles that each name one player at night. Remove "Combined".')
            first = rules.pop(orders[0])
            rules = {f"{key}: together": replace(first, with_=(*first.with_, *orders[1:]))} | rules
        base = (leading or made.roles)[0]
        usual = 1 if len(orders) > 1 and len(made.roles) > 1 else base.max_orders
        most = next((m.max_orders for m in modifiers if m.max_orders), usual)
        armed = {other for rule in rules.values() for other in rule.with_}
        plain = base.variant_of or syntax_of(pieces[0]).sided or pieces[0].name
        cards = [role.about for role in made.roles if role.by_hand]
        powers = [self._power(piece) for piece in pieces]
        role = replace(
            base,
            **_NO_SHORT_KEYS,
            faction=side,
            aliases=(),
            about="\n\n".join(cards) or (base.about if len(made.roles) == 1 and side == base.faction else ""),
            by_hand=bool(cards),
            abilities=tuple(k for k in rules if k not in armed),
            groups=tuple(dict.fromkeys(made.groups)),
            parts=tuple(dict.fromkeys(made.parts)),
            tags=tuple(sorted({*made.parts, *(tag for own in made.roles for tag in own.tags)} - {"vanilla"})),
            outsider=any(role.outsider for role in made.roles),
            max_orders=most,
            variant_of=plain if len(pieces) == 1 and key != plain else None,
            title="" if title == key else title,
            power=" ".join(filter(None, powers)) or key,
            modifiers=tuple(sorted(set(map(written_out, made.modifiers)))),
            unlisted=True,
        )
        faction = setup.factions.get(side) or self.stock.factions[side]
        shared = {k: self.stock.abilities[k] for k in faction.abilities if k not in setup.abilities}
        roles, abilities = setup.roles | {key: role}, setup.abilities | shared | rules
        self.setup = replace(setup, roles=roles, abilities=abilities, factions=setup.factions | {side: faction})
        self._add_groups(made.groups)

    def _power(self, piece: Piece) -> str:
        source = self._source(piece)
        is_plain = is_vanilla(source, piece.name) and syntax_of(piece) == NameSyntax()
        name = "" if is_plain else source.roles[piece.name].power or piece.name
        return shown(piece, secrets=False).replace(piece.name, name, 1).strip()
