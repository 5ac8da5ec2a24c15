"""The forum of which the bot is a member: how its login stands, and which account each contact is."""

from dataclasses import dataclass

from sqlite_utils import Database

from mailbot.model.contacts import Account
from mailbot.store.codec import decode, encode


@dataclass
class Forum:
    site: str
    engine: str = ""
    since: int = 0  # when the bot first used it; earlier messages are for no game
    read: int = 0  # every message up to this time has been fetched
    tried: int = 0  # when the last look began
    sparing: bool = False  # its key allows few requests in a day
    rest: int = 0  # the site has asked for no requests until this time
    failing: int = 0  # when the looks began to fail, or 0
    trouble: str = ""
    sent: float = 0  # when the last post or message left
    interval: float = 0  # the flood interval, as far as it is known
    learned: int = 0  # when the bot began to find that out
    send_after: float = 0  # the forum takes no post or message before this time
    unsendable: int = 0  # since when no message can be sent to anyone, or 0
    send_trouble: str = ""
    retry: float = 0  # when messages are tried again
    restored: int = 0  # the time of the last restore that may have lost messages, once the players have been told


def forum(db: Database, site: str) -> Forum:
    row = db.execute("SELECT body FROM forums WHERE site = ?", [site]).fetchone()
    return decode(Forum, row[0]) if row else Forum(site)


def save(db: Database, state: Forum) -> None:
    db.execute("INSERT OR REPLACE INTO forums VALUES (?, ?)", [state.site, encode(Forum, state)])


def meet(db: Database, site: str, account: Account) -> str:
    """Record an account's present name, and return the id of its contact."""
    query = "INSERT INTO accounts VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET name = excluded.name RETURNING contact"
    return str(db.execute(query, [site, *account, account.contact]).fetchall()[0][0])


def account_of(db: Database, site: str, contact: str) -> Account | None:
    row = db.execute("SELECT id, name FROM accounts WHERE contact = ? AND site = ?", [contact, site]).fetchone()
    return Account(*row) if row else None
