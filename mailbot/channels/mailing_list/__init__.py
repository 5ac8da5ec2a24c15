"""The mailing list channel: a game's public thread on a list. Its posts travel by mail."""
