"""Remember since when something has been failing, and tell each host once if it lasts."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from sqlite_utils import Database

from mailbot.channels.hub import Hub
from mailbot.hosting.commands.bot import Unreached
from mailbot.hosting.handle import handle
from mailbot.hosting.unit import host_notices
from mailbot.model.commands import Actor
from mailbot.model.notices import News, Notice
from mailbot.model.records import Game
from mailbot.store import outbox, people
from mailbot.store.db import mark, set_mark

LASTING = 3  # times `patience`
Outage = Literal["inbox", "sending", "copy", "clock", "disk", "forum", "messages"]


class LastingOutage(News, template="lasting_trouble"):
    kind: Outage
    since: float
    cause: str


def notices_of(running: Iterable[Game], news: LastingOutage, failing: str = "") -> list[Notice]:
    """One notice for each host, however many of these games they run. It avoids the `failing` channel if it can."""
    found = {}
    for notice in (notice for game in running for notice in host_notices(game, news, public=True)):
        contacts = tuple(sorted(notice.audience.contacts, key=lambda contact: contact.channel == failing))
        found[contacts[:1]] = replace(notice, audience=replace(notice.audience, contacts=contacts))
    return list(found.values())


def begin(hub: Hub, kind: Outage, cause: str = "", channel: str = "", *, will_last: bool = False) -> None:
    """Record an outage, each time that it is seen. The players on a failing `channel` are excused their silence."""
    db, now = hub.db, hub.clock()
    since = mark(db, f"trouble:{kind}")
    if since is None or since > now:
        set_mark(db, f"trouble:{kind}", since := int(now))
    if (will_last or now - since >= LASTING * hub.config.patience) and not is_told(db, kind):
        with hub.unit() as unit:
            running = [unit.game(game) for game in outbox.running_games(db)]
            running = [game for game in running if not channel or channel in people.channels_of(db, game.id)]
            for notice in notices_of(running, LastingOutage(kind, since, cause), channel):
                hub.queue(unit, notice)
            for game in running:
                # A reminder or a question may never have reached them in time.
                cut_off = [
                    name for name in game.players if any(c.channel == channel for c in game.person(name).contacts)
                ]
                if game.running and cut_off:
                    handle(unit, Actor("bot", game.id), Unreached(tuple(cut_off)), int(now))
            set_mark(db, f"trouble:{kind}:told", 1)


def is_told(db: Database, kind: Outage) -> bool:
    """Whether the hosts have been told of an outage that still lasts."""
    return bool(mark(db, f"trouble:{kind}:told"))


def end(db: Database, kind: Outage) -> None:
    if mark(db, f"trouble:{kind}") is not None:
        set_mark(db, f"trouble:{kind}:told", None)
        set_mark(db, f"trouble:{kind}", None)
