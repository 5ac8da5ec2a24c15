"""The games as the site last read them. What is worked out from one is kept until the game changes."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, TypeVar, cast

from sqlite_utils import Database

from mailbot.model.records import Game, Resolved
from mailbot.store import games
from mailbot.store.games import Stamp

T = TypeVar("T")
_MOST_GAMES, _MOST_ENTRIES = 32, 1000


class Memo(dict[Hashable, Any]):
    def of(self, key: Hashable, make: Callable[[], T]) -> T:
        try:
            return cast(T, self[key])
        except KeyError:
            if len(self) >= _MOST_ENTRIES:
                self.clear()
        self[key] = value = make()
        return value


@dataclass(frozen=True)
class Snapshot:
    """One game as it was last read. Several threads share it, so nothing may change that game."""

    stamp: Stamp
    game: Game
    memo: Memo = field(default_factory=Memo)  # dropped at any change
    lasting: Memo = field(default_factory=Memo)  # for what depends on no order and no talk

    def history(self, db: Database) -> list[Resolved]:
        return self.lasting.of("history", lambda: games.history(db, self.game))


class Snapshots:
    def __init__(self) -> None:
        self._latest: Callable[[int], list[Snapshot]] = lru_cache(_MOST_GAMES)(lambda game: [])

    def of(self, db: Database, game_id: int) -> Snapshot:
        """A game's snapshot, made anew if the game has changed. Call this within a read transaction."""
        stamp, slot = games.stamp(db, game_id), self._latest(game_id)
        old = slot[0] if slot else None
        if old and old.stamp == stamp:
            return old
        game = old.game if old and old.stamp.record == stamp.record else games.load(db, game_id)
        if old and (old.stamp.last_phase, *_settled(old.game)) == (stamp.last_phase, *_settled(game)):
            game.state = old.game.state  # which has the engine's own caches
            slot[:] = [new := Snapshot(stamp, game, lasting=old.lasting)]
        else:
            slot[:] = [new := Snapshot(stamp, game)]
        return new


def _settled(game: Game) -> tuple[object, ...]:
    return game.state, game.events, game.additions, game.timer.opened, game.thread
