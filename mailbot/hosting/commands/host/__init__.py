"""The host's commands."""
