"""The library of roles and modifiers. A setup takes from it only what it deals, so its own names go first."""

from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Literal

from engine.rule import Ability, Condition, Effect
from engine.setup import Setup
from mailbot.errors import BadFile
from mailbot.files.setup_tables import DATA, flattened, with_verbs
from mailbot.files.shape import Shaper


@dataclass(frozen=True)
class Modifier:
    """What it does to the rules of the role that follows it."""

    says: str  # for the manual
    aliases: tuple[str, ...] = ()
    needs: Literal["rule", "order", "target", "passive", "nothing"] = "rule"  # the rules that it bears on
    set: dict[str, Any] = field(default_factory=dict)  # keys of an ability
    number: str = ""  # the key that takes the N in its name
    if_: Condition | None = None
    also: tuple[Effect, ...] = ()
    spares: tuple[str, ...] = ()
    adds: str = ""  # to the card's words, where the keys above do not speak for themselves
    abilities: tuple[str, ...] = ()  # rules of its own, in which {X} is the role and {GIFT} the same as a status
    wraps: Literal["as_gift", "as_armed"] | None = None  # those take the place of the role's
    max_orders: int | None = None
    combines: bool = False
    opposite: str = ""  # with which it cannot stand


@dataclass(frozen=True)
class Naming:
    """How a role's name is written, where there is more to it than the name."""

    detail: Literal["before", "role", "roles", "text"] | None = None  # what {X} stands for
    example: str = ""
    each: str = ""  # the modifier that each of those roles gets
    means: str = ""
    one_side: bool = False  # what it tells would be false of any other
    sided: str = ""  # the name that means this role once a side is written, and the setup's own otherwise


@dataclass(frozen=True)
class Grammar:
    modifiers: dict[str, Modifier]
    names: dict[str, Naming]
    usual_side: str
    third_parties: tuple[str, ...]
    no_side: tuple[str, ...]  # words for such a party
    plain: tuple[str, ...]  # words that add nothing


@dataclass(frozen=True)
class Library:
    setup: Setup  # the classic one, and all that can be added to it
    grammar: Grammar


@cache
def library() -> Library:
    shaper, path = Shaper(), DATA / "library.toml"
    table, places = flattened(path, shaper)
    grammar = shaper.build(Grammar, {key: table.pop(key) for key in Grammar.__annotations__})
    setup = shaper.build(Setup, table)
    if setup is None or grammar is None or shaper.faults:
        raise BadFile(path, shaper.faults)
    modifiers = {name: replace(m, set=shaper.tidy(Ability, m.set, name)) for name, m in grammar.modifiers.items()}
    return Library(replace(setup, abilities=with_verbs(setup.abilities, places)), replace(grammar, modifiers=modifiers))
