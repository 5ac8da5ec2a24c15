"""The hash, sent before the first night, that binds a game's chance and rules."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256


@dataclass(frozen=True)
class Sealed:
    salt: str
    seed: int
    setup_name: str
    setup_text: str  # the whole setup as JSON, with the rules in force
    roster: Sequence[str]
    backups: Sequence[str]
    fixed: Mapping[str, str]

    @property
    def commitment(self) -> str:
        """Exports are checked against this for ever, so its form never changes."""
        setup = sha256(self.setup_text.encode()).hexdigest()
        parts = [
            self.salt,
            str(self.seed),
            self.setup_name,
            setup,
            self.roster,
            self.backups,
            sorted(self.fixed.items()),
        ]
        return sha256(json.dumps(parts, separators=(",", ":"), ensure_ascii=False).encode()).hexdigest()
