"""Show a host what is read from a saved mail, and why. Nothing is stored or sent."""

import time
from contextlib import closing
from pathlib import Path
from typing import Any

from mailbot.channels.commands import read_orders
from mailbot.channels.mail.conversation import pressed
from mailbot.channels.mail.identity.provider import verdict
from mailbot.channels.mail.identity.sender import keys_shown, proof
from mailbot.channels.mail.routes import candidates, owner_of
from mailbot.channels.message import as_message
from mailbot.errors import BadFile, Problem
from mailbot.files.config import Config
from mailbot.files.game import load_game
from mailbot.hosting.unit import Unit
from mailbot.model.contacts import by_mail
from mailbot.model.words import without_tokens
from mailbot.parse.player import speaker_for, vocabulary_of
from mailbot.parse.vocabulary import Speaker, Vocabulary
from mailbot.read import read_mail
from mailbot.read.mail import Mail
from mailbot.render.templates import render
from mailbot.store.db import open_database


def explain(path: Path, config: Config | None, game_file: Path | None) -> str:
    if config and not config.mail and not game_file:
        raise Problem(
            "`mailbot explain` is for a saved mail, and the configuration has no [mail] table. To see how a mail's "
            "words would be read all the same, name a game file with --game."
        )
    try:
        mail = read_mail(path.read_bytes())
    except OSError as error:
        fault = f"cannot be read ({error.strerror}). Save the mail as an .eml file, and name that."
        raise BadFile(path, [fault]) from None
    values: dict[str, Any] = {"mail": mail, "known": False, "game": None, "reading": None, "verdict": None}
    values |= {"owner": "", "veiled": False}
    if config and config.mail and Path(config.database).exists():
        with closing(open_database(config.database)) as db:
            values |= _in_its_game(Unit(db, time.time()), config, mail)
    if game_file:
        plan = load_game(game_file)
        speaker = Speaker(Vocabulary(plan.setup, [*plan.players, *plan.file.backups], plan.aliases), "")
        values |= {"setup": plan.setup, "reading": read_orders(speaker, as_message(mail, plan.file.name))}
    text = without_tokens(render("cli/explain.txt", config.templates if config else "", **values))
    # A mail's control characters must not reach the terminal.
    return "".join(char if char.isprintable() or char == "\n" else " " for char in text)


def _in_its_game(unit: Unit, config: Config, mail: Mail) -> dict[str, Any]:
    shown = keys_shown(unit.db, mail)
    found, unsure = candidates(unit, mail, shown)
    values: dict[str, Any] = {"known": True, "games": [unit.game(key).name for key in found]}
    values["verdict"] = verdict(mail, config.mailbox.known_provider)
    arrived = int(mail.date.timestamp() if mail.date else unit.now)
    if owner := owner_of(unit, mail, shown, arrived):
        values["owner"] = "the host" if owner.is_host else owner.person.name
    if owner or unsure or not found:
        return values
    game = unit.game(found[0])
    person = game.person_at(by_mail(mail.sender))
    veiled = game.host_plays and game.running  # and anyone can write a file with a player's address in it
    values |= {"game": game.name, "setup": game.known_to() if veiled else game.setup, "veiled": veiled}
    values["who"] = person.name if person else ""
    values["proof"] = proof(config.mailbox, mail, arrived, game, [*shown, *filter(None, [pressed(unit, game, mail)])])
    if person:
        speaker = Speaker(vocabulary_of(game), person.name) if veiled else speaker_for(game, person.name)
        values["reading"] = read_orders(speaker, as_message(mail, game.name))
    return values
