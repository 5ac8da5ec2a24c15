"""The public post and the vote count, for a forum."""

from __future__ import annotations

from sqlite_utils import Database

from engine.day import count
from mailbot.model.errors import Problem
from mailbot.model.records import Game, Resolved
from mailbot.model.words import find, suggest
from mailbot.render.templates import render
from mailbot.store import games


def forum_text(game: Game, templates: str, phase: Resolved | None) -> str:
    """A resolved phase's post; or with none, the open day's count, which at night is nothing."""
    values = {"name": game.name, "setup": game.setup}
    if phase:
        return render("parts/forum.txt", templates, phase=phase.state.phase, post=phase.post, **values)
    if not game.running or game.state.phase.is_night:
        return ""
    votes = count(game.state, game.book.now)
    return render("parts/forum.txt", templates, phase=game.state.phase, post="", votes=votes, **values)


def posts(db: Database, game: Game, templates: str, wanted: str | None) -> str:
    """One phase's text; by default the latest post, and the count if a day is open."""
    history = games.history(db, game)
    texts = {str(phase.state.phase): forum_text(game, templates, phase) for phase in history}
    latest = list(texts.values())[-1:]
    if running := forum_text(game, templates, None):
        texts[str(game.state.phase)] = running
        latest.append(running)
    if not texts:
        raise Problem(f"{game.name} has no public post yet. The first comes when its first phase ends.")
    if wanted is None:
        return "\n\n".join(latest)
    if (found := find(wanted, texts)) is None:
        raise Problem(f'{game.name} has no post for "{wanted}". {suggest(wanted, texts)}')
    return texts[found]
