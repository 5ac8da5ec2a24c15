"""Choose the games whose threads and people `mailbot doctor` tries."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from sqlite_utils import Database

from mailbot.files.config import Config
from mailbot.files.game import load_game
from mailbot.files.plan import Plan
from mailbot.model.contacts import FORUM, Account, Contact
from mailbot.model.records import Game
from mailbot.model.values import Venue
from mailbot.store import games, members
from mailbot.store.db import open_database


@dataclass(frozen=True)
class Sample:
    """What is tried of one game. A file names members of the forum, and a running game knows their accounts."""

    venue: Venue | None
    players: Sequence[str]
    aliases: Mapping[str, Sequence[str]]
    host: Account | str | None  # on the forum
    members: Sequence[str] = ()
    accounts: Sequence[Account] = ()


def samples(config: Config, file: Path | None, folder: Path | None) -> list[Sample]:
    """The game in this file. With none given, the running games, or else that of game.toml. Raises BadFile."""
    if file is None and Path(config.database).exists():
        with closing(open_database(config.database)) as db:
            every = (games.load(db, key) for key in games.every(db))
            running = [own for own in every if not own.state.over and (own.thread or config.forum)]
            if running:
                return [_running(db, config.forum.site if config.forum else "", own) for own in running]
    beside = (Path("game.toml"), folder / "game.toml") if folder else ()
    path = file or next((own for own in beside if own.is_file()), None)
    return [_planned(load_game(path, channels=config.channels))] if path else []


def _running(db: Database, site: str, game: Game) -> Sample:
    def accounts(contacts: Iterable[Contact]) -> list[Account]:
        return list(filter(None, (members.account_of(db, site, own.id) for own in contacts if own.channel == FORUM)))

    everyone = accounts(contact for person in (*game.hosts, *game.people) for contact in person.contacts)
    host = next(iter(accounts(game.host.contacts)), None)
    return Sample(game.thread, game.players, game.aliases, host, accounts=everyone)


def _planned(plan: Plan) -> Sample:
    def names(contacts: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(own.partition(":")[2] for own in contacts if own.startswith(f"{FORUM}:")))

    host, everyone = next(iter(names(plan.file.host)), None), names(own for _, own in plan.file.every_contact)
    return Sample(plan.file.thread, plan.players, plan.aliases, host, everyone)
