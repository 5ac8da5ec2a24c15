"""Erase a finished game's addresses and raw mail, in the database and in the copies beside it."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from mailbot.errors import Problem, StoreTrouble
from mailbot.store import backups, journal, letters, messages, outbox
from mailbot.store.db import existing, open_database, transaction
from mailbot.store.erasure import addresses_in, compact, scrub, still_needed
from mailbot.store.games import choose
from mailbot.store.merge import beside, is_same_game, transplant


@dataclass(frozen=True)
class Erased:
    name: str
    shared: int  # addresses that other games still hold
    copies: int
    left: list[Path]  # the copies from which the game could not be erased


def erase(database: str, name: str) -> Erased:
    with closing(open_database(existing(database))) as db:
        with transaction(db):
            game = choose(db, name)
            if not game.state.over:
                raise Problem(f"{game.name} is not over, and needs its addresses. Finish it, or use `mailbot end`.")
            letters_wait = messages.waiting(db) or any(not own.blamed for own in letters.unsent(db, game.id))
            if outbox.unsent(db, game=game.id)[0] or letters_wait or journal.pending(db):
                raise Problem(f"{game.name} may still have mail to send. Let `mailbot run` finish, and erase it then.")
            addresses = addresses_in(db, game.id)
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
    """Erase a game in one copy. Its mid-game state is of no use without addresses, so the finished game replaces it."""
    try:
        # A copy taken before a migration is for going back to the older release, so it must keep its format.
        if copy in backups.copies(database, "format*") or not backups.verdict_on(copy)[0]:
            return False
        with closing(backups.open_copy(copy)) as db:
            with beside(db, database):
                if (same := is_same_game(db, game)) is False:  # it is a copy of some other database
                    return False
                scrub(db, game, addresses)
                if same:
                    transplant(db, game)
            return compact(db)
    except (sqlite3.DatabaseError, StoreTrouble):
        return False
