"""The command line as a channel. Whoever can run `mailbot` there is the host."""

from collections.abc import Iterable

from mailbot.channels.conversation import Conversation
from mailbot.channels.hub import Hub
from mailbot.channels.interface import Channel
from mailbot.hosting.unit import Unit
from mailbot.model.commands import HOST, HostCommand
from mailbot.model.contacts import SHELL, Contact
from mailbot.model.notices import Notice
from mailbot.model.records import Game
from mailbot.model.words import without_tokens
from mailbot.parse.host import host_commands
from mailbot.render.notices import Wording
from mailbot.render.templates import render
from mailbot.store.journal import Journalled, Work


class ShellChannel(Channel):
    name, is_private = SHELL, False

    def __init__(self, hub: Hub) -> None:
        self.hub = hub
        self.answer = ""  # to the latest command

    def queue(self, unit: Unit, notice: Notice, to: Contact, number: int) -> None:
        templates = self.hub.config.templates
        self.answer = render("parts/desk.txt", templates, **Wording(templates, unit.now, self.medium).values(notice))

    def replay(self, unit: Unit, work: Work, commands: Journalled | None) -> None:
        unit.sender = Contact(SHELL, HOST)
        if commands is None:
            type_commands(unit, unit.game(work.game or 0), work.text)
        else:
            super().replay(unit, work, commands)


def type_commands(unit: Unit, game: Game, text: str) -> None:
    """Nobody could answer a question here, so a command that is not sure is refused."""
    commands = host_commands(game, without_tokens(text), int(unit.now), can_ask=False, veiled=game.host_plays)
    give_commands(unit, game, commands)


def give_commands(unit: Unit, game: Game, commands: Iterable[HostCommand]) -> None:
    unit.games[game.id] = game
    conversation = Conversation(unit, game, int(unit.now), host=HOST)
    conversation.give(commands)
    conversation.answer()


def answer_to(hub: Hub, unit: Unit) -> tuple[str, bool]:
    """The answer to a finished unit's commands, and whether any of them was refused."""
    shell = hub.channels[SHELL]
    assert isinstance(shell, ShellChannel)
    return shell.answer, not unit.done or any(done.refusal for done in unit.done)
