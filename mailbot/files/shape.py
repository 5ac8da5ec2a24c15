"""Have pydantic read a TOML table as people write it, and put each of its complaints in a host's words.

The dataclasses stay plain, since the engine and the store use them too. A type may be annotated with a kind of name
that the setup must know, with a range, or with a function that tidies the value or raises ValueError with the fix.
"""

import dataclasses
import datetime
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial, reduce
from operator import or_
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, Union, cast, get_args, get_origin, get_type_hints

from pydantic import AfterValidator, BeforeValidator, PlainValidator, Tag, TypeAdapter, ValidationError, WrapValidator
from pydantic_core import PydanticOmit
from typing_extensions import TypedDict

from engine.rule import Effect, effect_keys
from mailbot.model.words import closest, find, suggest

T = TypeVar("T")
adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)
_EXPECTED = {
    "string": "text in quotes",
    "int": "a whole number",
    "bool": "true or false",
    "dict": "a table: a [heading] with key = value lines under it, or { key = value }",
}
_NOUNS = {
    "who": "role or faction",
    "reader": "role or faction",
    "pierced": "step",
    "part": "role",
    "label": "kind of action, verb or role",
    "power": "ability, verb or effect",
}
_DEEPEST = 24
_KEYWORDS = {f"{word}_": word for word in ("if", "else", "is", "with")}  # Python keywords cannot be field names
# Keys that the reader of setups has taken out by now, but that a misspelling may have meant.
_READ_EARLIER = {"Setup": ("extends", "clock"), "Ability": ("like", "also"), "Role": ("like", "has")}
_STAND_INS = {"Role": {"faction": ""}}  # replaces a faulty key, so that the rest of its table can still be checked


class _Context(NamedTuple):
    known: Mapping[str, Sequence[str]]
    salvaging: bool  # this is the second pass, which keeps the sound values and drops the faulty ones
    depth: int = 0


class _BadKey(NamedTuple):
    """Put in place of a key's value, so that pydantic reports the key at its place."""

    complaint: str
    meant: str | None = None


_MISSING = _BadKey("this key is missing. Add it.")


class Shaper:
    """Collects faults in `faults`. What is faulty is left out, so that the rest can still be checked."""

    def __init__(self, known: Mapping[str, Sequence[str]] | None = None) -> None:
        self.known = known or {}
        self.faults: list[str] = []
        self.unfilled: set[str] = set()  # tables whose missing keys follow from a fault already named
        self.incomplete = False  # a deal was left out, so what the others lack proves nothing

    def fault(self, place: str, message: str) -> None:
        self.faults.append(f"{place}: {message}" if place else message)

    def report(self, faults: Iterable[tuple[str, str]]) -> None:
        for place, message in faults:
            self.fault(place, message)

    def has_fault_in(self, *places: str) -> bool:
        return any(fault.startswith(places) for fault in self.faults)

    def build(self, kind: type[T], table: Any, place: str = "") -> T | None:
        return cast("T | None", self._read(_lenient(cast(Any, kind)), table, place))

    def tidy(self, hint: Any, value: Any, place: str) -> Any:
        """Read a value of any type. For a dataclass, return a dict of just the keys that were written."""
        reader = _keys_of if dataclasses.is_dataclass(hint) else _lenient
        return self._read(reader(cast(Any, hint)), value, place)

    def _read(self, hint: Any, value: Any, top: str) -> Any:
        try:
            return adapter(hint).validate_python(value, context=_Context(self.known, False))
        except ValidationError as failure:
            errors = [(_place(top, error), error) for error in failure.errors()]
        self.unfilled |= {p.rpartition(".")[0] for p, e in errors if getattr(e["input"], "meant", None) == "like"}
        for place, error in errors:
            if error["input"] is not _MISSING or place.rpartition(".")[0] not in self.unfilled:
                self.fault(place, _complaint(error))
        salvaged = adapter(list[_omittable(hint)])  # type: ignore[misc]
        return next(iter(salvaged.validate_python([value], context=_Context(self.known, True))), None)


def _place(top: str, error: Any) -> str:
    """The place of an error, as a host reads it. An item of a list is numbered only if it is a table."""
    path = list(error["loc"][:-2] if error["loc"][-1:] == ("[key]",) else error["loc"])
    if path and isinstance(path[-1], int) and error["type"] != "dict_type":
        path.pop()
    return (top + "".join(f"[{p + 1}]" if isinstance(p, int) else f".{_KEYWORDS.get(p, p)}" for p in path)).lstrip(".")


def _complaint(error: Any) -> str:
    if isinstance(error["input"], _BadKey):
        return error["input"].complaint
    expected = _EXPECTED.get(error["type"].partition("_")[0])
    return f"this must be {expected}." if expected else str(error.get("ctx", {}).get("error", error["msg"]))


@cache
def _lenient(hint: Any) -> Any:
    """A type for pydantic that accepts the ways in which people write a value of this type."""
    origin, args = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return Annotated[_lenient(args[0]), AfterValidator(partial(_check_annotation, args[1]))]
    if origin is Literal:
        return Annotated[hint, BeforeValidator(lambda value: _choice(str(value), args, "is not a choice here"))]
    if origin in (Union, UnionType):
        forms = [_lenient(arg) for arg in args if arg is not NoneType]  # TOML cannot write None
        either = reduce(or_, (Annotated[form, Tag(str(n))] for n, form in enumerate(forms)))
        return Annotated[either, WrapValidator(partial(_nearest, forms))] if forms[1:] else forms[0]
    if origin is tuple:
        listed = BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])
        return Annotated[origin[_omittable(_lenient(args[0])), ...], listed]
    if origin is dict:
        return Annotated[origin[_omittable(_lenient(args[0])), _omittable(_lenient(args[1]))], WrapValidator(_distinct)]
    if dataclasses.is_dataclass(hint):
        return Annotated[Any, PlainValidator(partial(_instance, hint))]
    return hint if hint is Any else Annotated[hint, BeforeValidator(partial(_scalar, hint))]


@cache
def _fields(kind: Any) -> tuple[dict[str, Any], list[str]]:
    """The type of each key of a dataclass's table, and the keys that are required."""
    if kind is Effect:  # its table is read with the options of every kind, so that the checks can name a stray one
        return effect_keys(), ["do"]
    hints, fields = get_type_hints(kind, include_extras=True), dataclasses.fields(kind)
    return {f.name: hints[f.name] for f in fields}, [f.name for f in fields if f.default is f.default_factory]


@cache
def _keys_of(kind: Any) -> Any:
    keys = {name: _omittable(_lenient(hint)) for name, hint in _fields(kind)[0].items()}
    table = TypedDict("table", keys, total=False, closed=True)  # type: ignore[misc]
    return Annotated[table, BeforeValidator(partial(_spelled_keys, kind))]


def _omittable(hint: Any) -> Any:
    return Annotated[hint, WrapValidator(_omit_if_faulty)]


def _omit_if_faulty(value: Any, read: Any, info: Any) -> Any:
    try:
        if isinstance(value, _BadKey):
            raise ValueError
        return read(value)
    except ValueError:
        if info.context.salvaging:
            raise PydanticOmit from None
        raise


def _spelled_keys(kind: Any, written: Any, info: Any) -> Any:
    if not isinstance(written, dict):
        return {kind.SHORT: written} if hasattr(kind, "SHORT") else written
    (fields, required), table = _fields(kind), dict[str, Any]()
    options = [*(_KEYWORDS.get(name, name) for name in fields), *_READ_EARLIER.get(kind.__name__, ())]
    for name, value in written.items():
        if (key := find(name, fields)) is None:
            table[name] = _BadKey(f"there is no such key. {suggest(name, options)}", closest(name, options))
        elif key in table:
            table[name] = _BadKey("this key is there twice. Remove one.")
        else:
            table[key] = value
    meant = [value.meant for value in table.values() if isinstance(value, _BadKey)]
    needed = [name for name in required if name not in meant]
    table = dict.fromkeys(needed, _MISSING) | table
    return {key: value for key, value in table.items() if key in fields or not info.context.salvaging}


def _instance(kind: Any, written: Any, info: Any) -> Any:
    if info.context.depth > _DEEPEST:
        raise ValueError("this is nested too deeply. Flatten it.")
    keys = adapter(_keys_of(kind)).validate_python(written, context=info.context._replace(depth=info.context.depth + 1))
    try:
        return Effect.from_table(keys) if kind is Effect else kind(**_STAND_INS.get(kind.__name__, {}) | keys)
    except (KeyError, TypeError):
        raise ValueError("a key that it needs was faulty, and has been left out") from None


def _nearest(forms: list[Any], value: Any, read: Any, info: Any) -> Any:
    """If a value fits no member of a union, report only its faults against the member that it comes closest to."""
    try:
        return read(value)
    except ValidationError as failure:
        distances = Counter[str]()
        for error in failure.errors():
            distances[str(error["loc"][0])] += 1 if error["loc"][1:] else 100
    return adapter(forms[int(min(distances, key=distances.__getitem__))]).validate_python(value, context=info.context)


def _distinct(table: Any, read: Any, info: Any) -> Any:
    result = read(table)
    if len(result) < len(table) and not info.context.salvaging:
        ((twice, _),) = Counter(key for pair in table.items() for key in read(dict([pair]))).most_common(1)
        raise ValueError(f'"{twice}" is there twice. Remove or rename one.')
    return result


def _scalar(hint: type, value: Any) -> Any:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, bool) != (hint is bool):
        return None  # pydantic refuses None, whereas it would take true for 1
    return str(value) if hint is str and isinstance(value, int | datetime.time) else value


def _check_annotation(rule: Any, value: Any, info: Any) -> Any:
    if isinstance(rule, str):
        known = info.context.known.get(rule)
        return value if known is None else _choice(value, known, f"is no {_NOUNS.get(rule, rule)} of this setup")
    if isinstance(rule, range) and value not in rule:
        raise ValueError(f"{value} is out of range. Write a number from {rule.start} to {rule.stop - 1}.")
    return value if isinstance(rule, range) else rule(value)


def _choice(value: str, options: Sequence[str], complaint: str) -> str:
    if (found := find(value, options)) is None:
        raise ValueError(f'"{value}" {complaint}. {suggest(value, options)}')
    return found
