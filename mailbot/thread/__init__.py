"""The public thread as a channel: a mailing list, or a forum's topic."""
