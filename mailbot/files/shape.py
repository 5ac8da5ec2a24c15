"""Fit a TOML table to a dataclass, forgiving letter case, and name every fault with its place."""

from __future__ import annotations

import dataclasses
import datetime
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from types import UnionType
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from mailbot.model.words import find, suggest

if TYPE_CHECKING:
    from pydantic import TypeAdapter

T = TypeVar("T")
_EXPECTED = {str: "text in quotes", int: "a whole number", bool: "true or false", float: "a number"}
_DEEPEST = 24
# Keys that the reader of setups has taken out by now, but that a misspelling may have meant.
_READ_EARLIER = {"Setup": ("extends", "clock"), "Ability": ("like", "also"), "Role": ("like",)}


def _adapter(kind: Any) -> TypeAdapter[Any]:
    from pydantic import TypeAdapter  # slow to import, and `status` can do without

    return TypeAdapter(kind)


adapter: Callable[[Any], TypeAdapter[Any]] = cache(_adapter)


@cache
def _hints(kind: Any) -> dict[str, Any]:
    return get_type_hints(kind, include_extras=True)


class Shaper:
    """Collects faults in `faults`. What is faulty is left out, so that the rest can still be checked.

    A type may be annotated with a key of `known`, to which the value must belong; with a range;
    or with a function that tidies the value or raises ValueError with the fix.
    """

    def __init__(self, known: Mapping[str, Sequence[str]] | None = None) -> None:
        self.known = known or {}
        self.faults: list[str] = []
        self.unfilled: set[str] = set()  # tables whose missing keys follow from a fault already named
        self.incomplete = False  # a deal was left out, so what the others lack proves nothing

    def fault(self, place: str, message: str) -> None:
        self.faults.append(f"{place}: {message}" if place else message)

    def build(self, kind: type[T], table: Any, place: str = "") -> T | None:
        tidied = self.tidy(kind, table, place)
        return None if tidied is None else adapter(kind).validate_python(tidied)

    def tidy(self, hint: Any, value: Any, place: str) -> Any:
        origin, args = get_origin(hint), get_args(hint)
        if hint is Any:
            return value
        if place.count(".") > _DEEPEST:
            self.fault(place, "this is nested too deeply. Flatten it.")
        elif origin is Annotated:
            return self._annotated(args[0], args[1], value, place)
        elif origin in (Union, UnionType):
            return None if value is None else self.tidy(args[0], value, place)
        elif origin is Literal:
            return self._choice(str(value), args, place, "is not a choice here")
        elif origin is tuple:
            items = enumerate(value if isinstance(value, list | tuple) else [value], 1)
            many = isinstance(value, list | tuple) and dataclasses.is_dataclass(args[0])
            tidied = [self.tidy(args[0], item, f"{place}[{n}]" if many else place) for n, item in items]
            return [item for item in tidied if item is not None]
        elif origin is dict:
            return self._mapping(args[0], args[1], value, place)
        elif dataclasses.is_dataclass(hint):
            return self._table(hint, value, place)
        else:
            return self._plain(hint, value, place)
        return None

    def _annotated(self, hint: Any, rule: Any, value: Any, place: str) -> Any:
        if (value := self.tidy(hint, value, place)) is None:
            return None
        if isinstance(rule, str):
            return self._choice(value, self.known[rule], place, f"is no {_NOUNS.get(rule, rule)} of this setup")
        try:
            if not isinstance(rule, range):
                return rule(value)
            if value in rule:
                return value
            self.fault(place, f"{value} is out of range. Write a number from {rule.start} to {rule.stop - 1}.")
        except ValueError as error:
            self.fault(place, str(error))
        return None

    def _choice(self, value: str, options: Sequence[str], place: str, complaint: str) -> str | None:
        found = find(value, options)
        if found is None:
            self.fault(place, f'"{value}" {complaint}. {suggest(value, options)}')
        return found

    def _plain(self, hint: Any, value: Any, place: str) -> Any:
        if hint is str and isinstance(value, int | datetime.time) and not isinstance(value, bool):
            value = str(value)
        if type(value) is hint:
            return value.strip() if isinstance(value, str) else value
        try:
            if isinstance(value, bool) == (hint is bool) or isinstance(value, str):
                return adapter(hint).validate_python(value.strip() if isinstance(value, str) else value)
        except ValueError:
            pass
        self.fault(place, f"this must be {_EXPECTED[hint]}.")
        return None

    def _is_table(self, value: Any, place: str) -> bool:
        if not isinstance(value, dict):
            self.fault(place, "this must be a table: a [heading] with key = value lines under it, or { key = value }.")
        return isinstance(value, dict)

    def _mapping(self, keys: Any, values: Any, table: Any, place: str) -> dict[str, Any] | None:
        if not self._is_table(table, place):
            return None
        tidied = {}
        for written, value in table.items():
            key, value = self.tidy(keys, written, place), self.tidy(values, value, f"{place}.{written}")
            if key in tidied:
                self.fault(place, f'"{key}" is there twice. Remove or rename one.')
            elif key is not None and value is not None:
                tidied[key] = value
        return tidied

    def _table(self, kind: Any, table: Any, place: str) -> dict[str, Any] | None:
        if not isinstance(table, dict) and hasattr(kind, "SHORT"):
            table = {kind.SHORT: table}
        if not self._is_table(table, place):
            return None
        hints = {field.name: _hints(kind)[field.name] for field in dataclasses.fields(kind)}
        tidied: dict[str, Any] = {}
        meant: list[str] = []
        for written, value in table.items():
            key, here = find(written, hints), f"{place}.{written}".lstrip(".")
            if key is None:
                hint = suggest(written, [*hints, *_READ_EARLIER.get(kind.__name__, ())])
                meant += re.findall(r'^Did you mean "(.*)"', hint)
                self.fault(here, f"there is no such key. {hint}")
            elif key in tidied:
                self.fault(here, "this key is there twice. Remove one.")
            else:
                tidied[key] = self.tidy(hints[key], value, here)
        missing = dataclasses.MISSING
        needed = [f.name for f in dataclasses.fields(kind) if f.default is missing and f.default_factory is missing]
        if "like" in meant:
            self.unfilled.add(place)
        for key in (key for key in needed if key not in tidied and key not in meant and place not in self.unfilled):
            self.fault(f"{place}.{key}".lstrip("."), "this key is missing. Add it.")
        if kind.__name__ == "Role" and tidied.get("faction") is None:
            tidied["faction"] = ""  # already a fault, and the rest of the role can be checked without it
        if any(tidied.get(key) is None for key in needed):
            return None
        return {key: value for key, value in tidied.items() if value is not None}


_NOUNS = {"who": "role or faction", "reader": "role or faction", "pierced": "step"}
