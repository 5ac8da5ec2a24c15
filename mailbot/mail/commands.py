"""What a mail's body, subject or button says, as commands."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from mailbot.hosting.unit import Unit
from mailbot.mail.identify.sender import button_pressed
from mailbot.mail.identify.tokens import button_in
from mailbot.mail.read.mail import Mail
from mailbot.model.commands import NoOrder, PlayerCommand
from mailbot.model.desk import HostCommand
from mailbot.model.records import Game
from mailbot.model.words import without_tokens
from mailbot.parse.clause import Speaker
from mailbot.parse.grammar import Reading, parse
from mailbot.parse.host import host_commands
from mailbot.parse.player import commands_of, speaker_for
from mailbot.parse.writing.quotes import new_writing
from mailbot.store.keys import Key


def bare_subject(mail: Mail, game_name: str) -> str:
    name = re.escape(game_name)
    return without_tokens(
        re.sub(rf"(?i)\[{name}\]|^{name}\b[ :,-]*|[ ,-]*\({name}\)$", "", new_writing(mail.subject)[0]), ""
    ).strip()


def read_orders(speaker: Speaker, game_name: str, mail: Mail) -> tuple[Reading, bool]:
    """What a mail says, and whether that was found in its subject."""
    reading = parse(speaker, mail.text, wrapped=mail.wrapped)
    if reading or mail.is_reply or mail.is_forward or mail.over_limit:
        return reading, False
    subject = parse(speaker, bare_subject(mail, game_name))
    return subject, bool(subject.requests or subject.commands)


def pressed(unit: Unit, game: Game, mail: Mail) -> Key | None:
    """The key behind a mail that one of our buttons wrote."""
    if not button_in(mail) or not (person := game.person_at(mail.sender or "")):
        return None
    # The subject names its phase, and must be read as of that one.
    label = re.search(r"\b[ND]\d+(?=:)", bare_subject(mail, game.name))
    speaker = replace(speaker_for(game, person.name), phase=label[0] if label else "")
    return button_pressed(unit.db, mail, game, read_orders(speaker, game.name, mail)[0])


def from_player(game: Game, name: str, mail: Mail) -> tuple[Sequence[PlayerCommand], bool]:
    """The commands, and whether they were found in the subject."""
    speaker = speaker_for(game, name)
    reading, from_subject = read_orders(speaker, game.name, mail)
    if reading:
        return commands_of(speaker, reading), from_subject
    why = mail.over_limit or ("talk" if mail.text.strip() else "nothing_new")
    skipped = tuple(dict.fromkeys(part.kind for part in mail.skipped))
    return [NoOrder(why, skipped, source=" ".join(mail.text.split())[:200])], False


def from_host(game: Game, mail: Mail, arrived: int) -> Iterator[HostCommand]:
    found = False
    for command in host_commands(game, mail.text, arrived, wrapped=mail.wrapped):
        found = True
        yield command
    if not (found or mail.is_reply or mail.is_forward):
        yield from host_commands(game, bare_subject(mail, game.name), arrived)
