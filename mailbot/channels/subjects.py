"""Find the games that a subject names, and what it says besides."""

import re
from collections.abc import Mapping

from sqlite_utils import Database

from mailbot.model.words import fold, without_tokens
from mailbot.read.quotes import new_writing
from mailbot.store import games


def tags_in(text: str) -> list[str]:
    return [fold(tag) for tag in re.findall(r"\[([^\[\]]{1,60})\]", text[:500])]


def games_named(text: str, names: Mapping[int, str]) -> list[int]:
    """The games whose names stand in a text as whole words. "Winter 2" does not also name "Winter"."""
    if tagged := [game for game, name in names.items() if name in tags_in(text)]:
        return tagged
    words = [fold(word) for word in re.findall(r"[^\W_]+", text[:500])]
    spans = {"".join(words[a:b]): (a, b) for a in range(len(words)) for b in range(a + 1, min(a + 12, len(words)) + 1)}
    found = {game: spans[name] for game, name in names.items() if name in spans}
    return [
        game
        for game, (a, b) in found.items()
        if not any(c <= a and b <= d and (c, d) != (a, b) for c, d in found.values())
    ]


def own_games_named(db: Database, subject: str, own: Mapping[int, str]) -> list[int]:
    """The sender's games that a subject names.

    If those have several organisers, only a tag counts. Otherwise one could call a game "kill" to catch the orders.
    """
    named = games_named(subject, own)
    if named and len(own) > 1 and len(games.organisers_of(db, own)) > 1:
        return [game for game in named if own[game] in tags_in(subject)]
    return named


def names_another_game(db: Database, subject: str, own: Mapping[int, str]) -> bool:
    """Whether a subject has the tag of some game, and of none of its sender's `own` games."""
    tags = tags_in(subject)
    return set(tags).isdisjoint(own.values()) and any(games.named(db, tag) for tag in tags)


def bare_subject(written: str, game_name: str) -> str:
    name = re.escape(game_name)
    subject = re.sub(rf"(?i)\[{name}\]|^{name}\b[ :,-]*|[ ,-]*\({name}\)$", "", new_writing(written)[0])
    return without_tokens(subject, "").strip()
