"""The command line as a channel: one visit to the host's desk."""

from mailbot.hosting.handle import desk_answer, handle
from mailbot.hosting.unit import Unit, notice_for
from mailbot.model.commands import Actor
from mailbot.model.records import Game
from mailbot.model.words import without_tokens
from mailbot.parse.host import host_commands
from mailbot.render.notices import Wording
from mailbot.render.templates import render
from mailbot.store.lookup import choose


def run_commands(unit: Unit, game: Game, text: str, arrived: int) -> None:
    unit.games[game.id] = game
    for command in host_commands(game, without_tokens(text), arrived, can_ask=False, veiled=game.host_plays):
        handle(unit, Actor("host", game.id), command, arrived)


def at_the_desk(unit: Unit, name: str | None, text: str, templates: str = "") -> tuple[str, bool]:
    """The answer, and whether something was refused."""
    run_commands(unit, game := choose(unit.db, name), text, int(unit.now))
    return answer_at_the_desk(unit, game, templates)


def answer_at_the_desk(unit: Unit, game: Game, templates: str) -> tuple[str, bool]:
    values = Wording(templates, unit.now).values(notice_for(game, None, desk_answer(unit, as_a_player=game.host_plays)))
    return render("parts/desk.txt", templates, **values), not unit.done or any(done.refusal for done in unit.done)
