"""The private links. Only the hash of a link's token is stored, so a link can be shown once, when it is made."""

import re
import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from typing import Literal

from sqlite_utils import Database

from mailbot.model.contacts import Contact
from mailbot.store.db import mark, set_mark

# A "lobby" link opens an organiser's own page. A "spare" one can be exchanged for a seat's, once. A "former" one has
# lapsed because its holder has left the game, and only lets the site say so.
Kind = Literal["seat", "host", "spare", "lobby", "former"]
TOKEN = re.compile(r"mw\.[0-9a-f]{40}")
NO_GAME = 0
# The notices that carry a new link, by their templates.
SENT_WITH: dict[str, Kind] = {
    "card": "seat",
    "new_link": "seat",
    "host_opening": "host",
    "host_plays": "host",
    "new_host_link": "host",
}


@dataclass(frozen=True)
class Holder:
    """Whom a link speaks for. It works only while the game has someone with this contact."""

    kind: Kind
    game: int
    contact: Contact


def organiser(number: int) -> Holder:
    return Holder("lobby", NO_GAME, Contact("", str(number)))


def digest_of(token: str) -> str:
    return sha256(token.encode(errors="replace")).hexdigest()


def token_from(secret: str) -> str:
    return f"mw.{digest_of(secret)[:40]}"


def add(db: Database, holder: Holder, token: str = "") -> str:
    """Make a further link, and return its token."""
    token = token or token_from(secrets.token_hex(32))
    db.execute(
        "INSERT INTO links VALUES (?, ?, ?, ?, ?)", [digest_of(token), holder.kind, holder.game, *holder.contact]
    )
    return token


def holder_of(db: Database, digest: str) -> Holder | None:
    row = db.conn.execute("SELECT kind, game, channel, address FROM links WHERE digest = ?", [digest]).fetchone()
    return Holder(row[0], row[1], Contact(*row[2:])) if row else None


def with_a_link(db: Database, game: int, kind: Kind) -> set[Contact]:
    return {
        Contact(*row)
        for row in db.execute("SELECT channel, address FROM links WHERE game = ? AND kind = ?", [game, kind])
    }


def games_of(db: Database, contacts: Iterable[Contact]) -> list[int]:
    query = "SELECT game FROM links WHERE channel = ? AND address = ?"
    return sorted({game for contact in contacts for (game,) in db.execute(query, contact)})


def in_use(db: Database) -> list[int]:
    """The games that are not over, and in which someone has a link."""
    query = "SELECT id FROM games WHERE NOT over AND EXISTS (SELECT 1 FROM links WHERE game = games.id)"
    return [game for (game,) in db.execute(query)]


def cancel(db: Database, game: int, contacts: Iterable[Contact], *kinds: Kind) -> None:
    rows = [(game, kind, *contact) for contact in contacts for kind in kinds]
    _change(db, "DELETE FROM links WHERE game = ? AND kind = ? AND channel = ? AND address = ?", rows)


def retire(db: Database, game: int, contacts: Iterable[Contact]) -> None:
    """Make someone's links lapse as they leave a game. Their contact may be another's later."""
    query = """UPDATE links SET kind = 'former'
        WHERE game = ? AND channel = ? AND address = ? AND kind IN ('seat', 'spare')"""
    _change(db, query, [(game, *contact) for contact in contacts])


def cancel_shown(db: Database, text: str) -> None:
    """Cancel the links in a text that others have read."""
    if tokens := TOKEN.findall(text):
        _change(db, "DELETE FROM links WHERE digest = ?", [(digest_of(token),) for token in tokens[:100]])


def _change(db: Database, query: str, rows: Iterable[tuple[object, ...]]) -> None:
    if db.conn.executemany(query, rows).rowcount > 0:
        set_mark(db, "copied", -1)  # the worker renews the latest backup, so that a restore revives no link


def signup_code(db: Database, game: int) -> str:
    """The code in a game's sign-up link, or "". That link is meant to be posted, so it is not hashed."""
    code = mark(db, f"signup:{game}")
    return f"{code:x}" if code else ""


def open_signup(db: Database, game: int) -> str:
    """Make a game's sign-up link, in place of any earlier one."""
    set_mark(db, f"signup:{game}", 1 << 62 | secrets.randbits(62))
    return signup_code(db, game)


def close_signup(db: Database, game: int) -> None:
    set_mark(db, f"signup:{game}", None)
