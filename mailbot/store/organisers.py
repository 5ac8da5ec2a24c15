"""The hosts whom the site's owner has invited, and the games that they and the owner have not started yet."""

from dataclasses import dataclass, field

from sqlite_utils import Database

from mailbot.model.values import Organiser
from mailbot.store.codec import decode, encode

MOST_DRAFTS = 20  # for one organiser; the oldest then go


@dataclass(frozen=True)
class Invited:
    name: str
    organiser: Organiser


@dataclass(frozen=True)
class Draft:
    """A new game, as its forms were filled in."""

    players: int = 9
    setup: str = ""  # a shipped one, unless there is an upload
    upload: str = ""  # the text of a setup's file
    deal: dict[str, int] = field(default_factory=dict)
    cards: dict[str, dict[str, str]] = field(default_factory=dict)  # the host's own, by their names in `deal`
    rules: dict[str, bool | str] = field(default_factory=dict)
    name: str = ""
    roster: str = ""
    names_are_members: bool = False  # a name with no address is a member of the forum, and gets no link
    host_contact: str = ""
    cohost: str = ""
    host_name: str = ""  # as a player, if the host plays
    clock: dict[str, str] = field(default_factory=dict)
    approve: str = ""
    nights_wait: bool = False
    activity: dict[str, str] = field(default_factory=dict)  # `prod_after`, `min_posts` and `max_posts`
    without: tuple[str, ...] = ()  # the holiday rules that are switched off
    words: dict[str, str] = field(default_factory=dict)  # the opening story, the house rules and the characters
    thread: str = ""
    show_posts: bool = False
    game: int = 0  # once it has been started


def invited(db: Database) -> dict[int, Invited]:
    rows = db.execute("SELECT id, name, may_use_forum FROM invited ORDER BY id")
    return {number: Invited(name, Organiser(number, bool(may))) for number, name, may in rows}


def invite(db: Database, name: str, *, may_use_forum: bool) -> int:
    return db.execute("INSERT INTO invited VALUES (NULL, ?, ?)", [name, may_use_forum]).lastrowid or 0


def allow_forum(db: Database, organiser: int, *, allowed: bool) -> None:
    db.execute("UPDATE invited SET may_use_forum = ? WHERE id = ?", [allowed, organiser])


def remove(db: Database, organiser: int) -> None:
    db.execute("DELETE FROM invited WHERE id = ?", [organiser])
    db.execute("DELETE FROM drafts WHERE organiser = ?", [organiser])


def drafts(db: Database, organiser: int) -> dict[int, Draft]:
    """An organiser's drafts by number, the latest first."""
    rows = db.execute("SELECT id, body FROM drafts WHERE organiser = ? ORDER BY id DESC", [organiser])
    return {number: decode(Draft, body) for number, body in rows}


def add_draft(db: Database, organiser: int, draft: Draft) -> int:
    number = db.execute("INSERT INTO drafts VALUES (NULL, ?, ?)", [organiser, encode(Draft, draft)]).lastrowid or 0
    kept = "SELECT id FROM drafts WHERE organiser = ?1 ORDER BY id DESC LIMIT ?2"
    db.execute(f"DELETE FROM drafts WHERE organiser = ?1 AND id NOT IN ({kept})", [organiser, MOST_DRAFTS])
    return number


def save_draft(db: Database, number: int, draft: Draft) -> None:
    db.execute("UPDATE drafts SET body = ? WHERE id = ?", [encode(Draft, draft), number])


def remove_draft(db: Database, number: int) -> None:
    db.execute("DELETE FROM drafts WHERE id = ?", [number])
