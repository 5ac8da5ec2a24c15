"""The forum channel: a game's public topic on a forum."""
