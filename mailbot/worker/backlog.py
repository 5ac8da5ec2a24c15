"""Mails that wait together are read together and share one commit, which is much quicker than one by one.

This is only ever a short cut. At anything out of the ordinary it gives up, and the worker takes each mail alone.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence

from sqlite_utils import Database

from mailbot.channels.mail.inbox.folders import Arrival
from mailbot.read import read_mail
from mailbot.read.mail import Mail
from mailbot.store import games
from mailbot.store.db import transaction

_MOST_MAILS, _MOST_BYTES = 100, 500_000  # a command at the desk waits for the commit


class _Resolved(Exception):
    """The copy before a resolution must hold every earlier mail, so those need a commit of their own."""


def in_runs(arrivals: Iterable[Arrival]) -> Iterator[list[Arrival]]:
    """Nothing is fetched beyond a large or a failed mail until that has been dealt with."""
    run: list[Arrival] = []
    size = 0
    try:
        for arrival in arrivals:
            run.append(arrival)
            size += len(arrival.raw)
            del arrival
            if run[-1].failed or len(run) == _MOST_MAILS or size >= _MOST_BYTES:
                yield run
                run.clear()  # or it would stay in memory while the next is fetched
                size = 0
    except Exception:
        yield run  # what came before the server's trouble still counts
        raise
    yield run


def take_together(db: Database, run: Sequence[Arrival], take: Callable[[Arrival, Mail], bool]) -> int:
    """How many of the first mails are dealt with. `take` stores one, or says that it must wait for other work."""
    if len(run) < 2 or not all(arrival.whole and not arrival.failed for arrival in run):
        return 0
    taken = 0
    try:
        read = [read_mail(arrival.raw) for arrival in run]
        with transaction(db), games.written_once(db):
            last_phase = games.last_phase_id(db)
            while taken < len(run) and take(run[taken], read[taken]):
                taken += 1
            if games.last_phase_id(db) != last_phase:
                raise _Resolved
    except Exception:  # nothing is kept, and the fault shows again when its mail is taken alone
        return 0
    return taken
