"""A player's commands."""
