"""What a command or a deadline does to a game. `handle.py` is the one way in."""
