"""From a forum's pages to its posts. Nothing here knows of a game or the database."""
