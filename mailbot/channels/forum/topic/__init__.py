"""Fetch a forum's topic, and turn its pages into posts. Nothing here knows of a game or the database."""
