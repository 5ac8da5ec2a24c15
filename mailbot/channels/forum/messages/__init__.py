"""Private messages on a forum as a channel."""
