"""Keeping games going for weeks: the pass and its schedule, copies, restoring, erasing and health."""
