"""Encode typed values as JSON for storage, and decode them. It is apart from `db`, since the migrations need it too."""

from typing import Any, TypeVar

from pydantic import ValidationError

from mailbot.errors import StoreTrouble
from mailbot.files.shape import adapter

T = TypeVar("T")


def encode(kind: Any, value: Any, **options: Any) -> str:
    return adapter(kind).dump_json(value, warnings="error", **options).decode()


def decode(kind: type[T], text: str) -> T:
    """An unknown field is an error, since saving the record again would lose it."""
    try:
        value: T = adapter(kind).validate_json(text, extra="forbid")
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))  # not its value, which may be a secret
        raise StoreTrouble(
            f'A stored {kind.__name__} cannot be read at "{place}". If a newer mailbot wrote it, upgrade this one; '
            "otherwise use `mailbot restore`. Nothing has been changed."
        ) from None
    return value
