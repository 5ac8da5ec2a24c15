"""Problems, which the command line shows as one helpful line, and the logging of unexpected errors."""

import logging
import sqlite3
import traceback
from collections.abc import Iterable
from pathlib import Path

log = logging.getLogger(__name__)


class Problem(Exception):
    """Its text names the cause and the fix."""


class BadFile(Problem):
    def __init__(self, path: Path | str, faults: Iterable[str]) -> None:
        self.faults = list(dict.fromkeys(faults))
        super().__init__("\n".join(f"{path}: {fault}" for fault in self.faults))


class ChannelTrouble(Problem):
    """A channel is broken for now. The worker waits, and tries again."""


class MailboxTrouble(ChannelTrouble):
    """A mail server cannot be reached, or refuses the login."""


class ForumTrouble(Problem):
    """A forum cannot be read, or written to."""

    def __init__(self, text: str, *, passing: bool = False, wait: int = 0, gone: bool = False) -> None:
        super().__init__(text)
        self.passing = passing  # it may be temporary
        self.wait = wait  # seconds for which the site has asked to be left alone
        self.gone = gone  # that page is not there, though another may be


class TooSoon(ForumTrouble):
    """A forum has refused a post or a message, because the account's last one was too recent."""


class Undeliverable(ForumTrouble):
    """A forum takes no message for one member."""


class TextRefused(Undeliverable):
    """A forum has refused one message for what is in it."""


class StoreTrouble(Problem):
    """The database cannot be used as it is."""


def log_fault(what: str, error: Exception) -> None:
    """Log an error's type and place. Its message might quote a role or an order, so only the debug level has it."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    log.error("%s: %s in %s, line %s.", what, type(error).__name__, Path(place.filename).name, place.lineno)
    log.debug("The whole fault:", exc_info=error)


def log_or_raise(what: str, error: Exception) -> None:
    """Log a bug, so that the caller can skip the one mail, post or game that ran into it.

    A Problem, a full disk or a damaged database is raised instead, since it is no reason to skip anything.
    """
    # SQLite reports damage as a bare DatabaseError.
    if isinstance(error, sqlite3.OperationalError | Problem) or type(error) is sqlite3.DatabaseError:
        raise error
    log_fault(what, error)
