"""The library of roles and modifiers. A setup takes only what it deals from it, and its own names take precedence."""

from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Literal

from engine.rule import Ability, Condition, Effect
from engine.setup import Setup
from mailbot.errors import BadFile
from mailbot.files.setup_tables import DATA, flattened, with_verbs
from mailbot.files.shape import Shaper

Modified = tuple[str, int]  # a modifier's name, and the number that stands for its {N}


@dataclass(frozen=True)
class Modifier:
    """What a word such as "Odd-Night" does to the rules of the role that follows it."""

    says: str  # for the manual
    aliases: tuple[str, ...] = ()
    needs: Literal["rule", "order", "target", "passive", "nothing"] = "rule"  # the rules that it changes
    set: dict[str, Any] = field(default_factory=dict)  # the keys that it sets in each ability
    number: str = ""  # the ability's key that is set to the {N} in its name
    if_: Condition | None = None
    also: tuple[Effect, ...] = ()
    spares: tuple[str, ...] = ()
    adds: str = ""  # a sentence for the card, if the keys above are not worded there by themselves
    abilities: tuple[str, ...] = ()  # rules that it adds, where {X} is the role and {GIFT} is that role as a status
    wraps: Literal["as_gift", "as_armed"] | None = None  # the added rules replace the role's own
    max_orders: int | None = None
    combines: bool = False
    opposite: str = ""  # a modifier that it cannot be combined with


@dataclass(frozen=True)
class NameSyntax:
    """How a role's name is written, where there is more to it than the name."""

    detail: Literal["before", "role", "roles", "text"] | None = None  # what {X} stands for
    example: str = ""
    otherwise: str = ""  # the text, if none is written
    each: str = ""  # the modifier that each role in the detail gets
    means: str = ""
    one_side: bool = False  # its card would be false on any other side
    sided: str = ""  # a name that means this role if a side is written, and the setup's own role otherwise


@dataclass(frozen=True)
class Grammar:
    modifiers: dict[str, Modifier]
    names: dict[str, NameSyntax]
    usual_side: str
    third_parties: tuple[str, ...]
    no_side: tuple[str, ...]  # words for a third party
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


def written_out(modifier: Modified) -> str:
    return modifier[0].replace("{N}", str(modifier[1]))
