"""One visit to the desk, from the command line."""

from __future__ import annotations

from mailbot.hosting.desk import run_commands
from mailbot.hosting.unit import Step, table_of
from mailbot.mail.identify.tokens import without_tokens
from mailbot.store import games
from mailbot.store.lookup import choose


def at_the_desk(step: Step, name: str | None, text: str) -> tuple[str, bool]:
    """The answer, and whether something was refused."""
    game = choose(step.db, name)
    done = run_commands(step, game, without_tokens(text), int(step.now))
    games.save(step.db, game)
    values = {"setup": game.setup, "table": table_of(game), "zone": game.clock.timezone}
    return step.render("parts/desk.txt", done=done, refused=[], **values), not done or any(
        item.refusal for item in done
    )
