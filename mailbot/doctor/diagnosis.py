"""One finding of `mailbot doctor`."""

from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Diagnosis:
    """Its wording is in templates/cli/doctor.txt, or in doctor_forum.txt if its kind begins with "forum_"."""

    state: Literal["ok", "note", "fail"]
    kind: str
    facts: dict[str, Any] = field(default_factory=dict)
