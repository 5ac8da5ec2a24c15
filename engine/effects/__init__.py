"""What rules can do. Each module declares its effects in the registry."""

from engine.effects import answers, changes, filters, harm, letters, votes  # noqa: F401
from engine.effects.registry import SPECS, STAGES, Hold

__all__ = ["SPECS", "STAGES", "Hold"]
