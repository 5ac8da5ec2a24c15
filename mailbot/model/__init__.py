"""The types that cross layers: actors, commands, notices and records."""
