"""The rules, as pure functions: a setup, a state and orders in; a new state and events out."""

from engine import effects  # noqa: F401 - importing it registers every kind of effect
