"""What rules can do. Each module is a family of effects, with their options, behaviour and checks."""

from engine.effects import answers, changes, counts, harm, interference, letters, restrictions, votes  # noqa: F401
