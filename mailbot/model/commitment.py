"""The commitment: a hash of the seed, setup and roster, sent at the start so that they cannot be changed later."""

import json
from collections.abc import Mapping, Sequence
from hashlib import sha256


def commitment_of(
    salt: str, seed: int, name: str, setup: str, roster: Sequence[str], backups: Sequence[str], fixed: Mapping[str, str]
) -> str:
    """`name` is the setup's name, and `setup` all of it as JSON. Old exports must verify, so this never changes."""
    parts = [salt, str(seed), name, sha256(setup.encode()).hexdigest(), roster, backups, sorted(fixed.items())]
    return sha256(json.dumps(parts, separators=(",", ":"), ensure_ascii=False).encode()).hexdigest()
