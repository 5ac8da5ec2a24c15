"""The export and `verify`, with which players can check that a game was fair."""
