"""A whole game by mail, on this machine."""
