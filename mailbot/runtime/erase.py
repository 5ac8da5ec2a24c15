"""Erase a finished game's addresses and raw mail, in the database and in the copies beside it."""

from __future__ import annotations

import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from sqlite_utils import Database

from mailbot.model.errors import Problem, StoreTrouble
from mailbot.store import backups, journal
from mailbot.store.db import existing, open_database, transaction
from mailbot.store.erasing import addresses_of, compact, scrub, still_needed
from mailbot.store.lookup import choose
from mailbot.store.merge import beside, transplant
from mailbot.store.schema import FORMAT


@dataclass(frozen=True)
class Erased:
    name: str
    shared: int  # addresses that other games still hold
    copies: int
    left: list[Path]  # copies in which it could not be done


def erase(database: str, name: str) -> Erased:
    with closing(open_database(existing(database))) as db:
        db.execute("PRAGMA secure_delete = ON")
        with transaction(db):
            game = choose(db, name)
            if not game.state.over:
                raise Problem(f"{game.name} is not over, and needs its addresses. Finish it, or use `mailbot end`.")
            unsent = db.execute("SELECT 1 FROM outbox WHERE retry IS NOT NULL AND game = ?", [game.id]).fetchone()
            if unsent or journal.pending(db):
                raise Problem(f"{game.name} may still have mail to send. Let `mailbot run` finish, and erase it then.")
            addresses = addresses_of(db, game.id)
            shared = still_needed(db, game.id, addresses)
            scrub(db, game.id, addresses)
            backups.sweep(database)
        whole = compact(db)
    found = sorted(backups.folder_of(database).glob("*.db"))
    left = [copy for copy in found if not _erase_in(copy, database, game.id, addresses)]
    if not whole:
        raise StoreTrouble(
            f"Another program is reading {database}, so its log may still hold the addresses. Close it and erase again."
        )
    return Erased(game.name, len(shared), len(found) - len(left), left)


def _erase_in(copy: Path, database: str, game: int, addresses: set[str]) -> bool:
    """A copy has the game in mid-play, which is no use without addresses. It gets the finished game in its place."""
    try:
        with closing(Database(sqlite3.connect(copy, isolation_level=None), execute_plugins=False)) as db:
            if db.execute("PRAGMA user_version").fetchone()[0] != FORMAT:
                return False
            db.execute("PRAGMA foreign_keys = ON")
            with beside(db, database):
                query = """SELECT own.id = :game AND own.name = live.name FROM main.games AS own, later.games AS live
                    WHERE live.id = :game AND (own.id = :game OR own.name = live.name)"""
                same = [row[0] for row in db.execute(query, {"game": game})]
                if not all(same):  # it is a copy of some other database
                    return False
                scrub(db, game, addresses)
                if same:
                    transplant(db, game)
            return compact(db)
    except sqlite3.DatabaseError:
        return False
