"""The closing mail, which reveals everything."""

from __future__ import annotations

from mailbot.hosting.digest import digest_of, goal_lines
from mailbot.hosting.export import export_text
from mailbot.hosting.unit import Step
from mailbot.mail.send.compose import Attachment
from mailbot.model.errors import log_fault
from mailbot.model.records import Game, Resolved
from mailbot.store import games


def send_finale(step: Step, game: Game) -> None:
    history, export = games.history(step.db, game), export_text(step.db, game)
    values = {
        "seats": goal_lines(game.setup, game.state),
        "former": [(name, game.state.seats[seat].role) for name, seat in game.state.former.items()],
        "phases": [digest_of(game.setup, phase.state, phase.book, phase.after, phase.events) for phase in history],
        "seed": game.seed,
        "salt": game.salt,
        "commitment": game.commitment,
        "attachments": [
            Attachment("game.toml", "application/toml", export.encode()),
            *_page(step, game, history, export),
        ],
    }
    step.tell_all(game, "closing", **values)
    step.tell_host(game, "closing", **values)


def _page(step: Step, game: Game, history: list[Resolved], export: str) -> list[Attachment]:
    """The story as a web page, or nothing: a fault in it must not keep a game from ending."""
    try:
        from mailbot.render.pages.site import story_file  # slow to import, and needed once in a game

        page = story_file(game, history, export, step.config.templates)
        return [Attachment("story.html", "text/html; charset=utf-8", page.encode())]
    except Exception as error:
        log_fault(f"The closing mail of game {game.id} goes without its page", error)
        return []
