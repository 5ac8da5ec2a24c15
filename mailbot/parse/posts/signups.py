"""Read a sign-up or a withdrawal in a post or a private message: "/in", "count me out", or a copy of the roster."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Wish:
    part: Literal["join", "backup", "spectate", "leave"]
    name: str = ""  # only if the writer chose one: "/in as Nora"
    sure: bool = True  # if not, it was hedged, as "maybe in" is, and the writer should be asked


def wish_in_post(text: str, author: str, roster: Sequence[str]) -> Wish | None:
    """The last wish in the author's own words. `roster` has the names that are already signed up."""
    return None
