"""Process all channels' arrivals and all deadlines in order of time, and stop a clock while its news is unsent."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from mailbot.channels.hub import Hub
from mailbot.channels.interface import Arrival, Backlog, Channel, Pace, ReadAgain
from mailbot.channels.limits import next_batch
from mailbot.errors import Problem, log_or_raise
from mailbot.hosting.commands.bot import Announced, CaughtUp, Delayed, HoldTalk, PassOn, Tick, Unreached
from mailbot.hosting.handle import handle, report
from mailbot.model.commands import Actor, Command
from mailbot.model.notes import Note
from mailbot.model.records import Timer
from mailbot.store import games, notes, people, talk
from mailbot.store.db import transaction
from mailbot.store.journal import Work


def read_channels(hub: Hub, broken: dict[str, Problem]) -> dict[str, Problem]:
    """Read every channel but the `broken` ones, and do what is due. Returns the trouble of each that was not read."""
    timeline = _Timeline(hub, troubles=dict(broken))
    while True:
        try:
            timeline.run()
        except ReadAgain:
            continue
        except Problem as trouble:  # what has been done so far must still be sent
            return timeline.troubles | {"": trouble}
        return timeline.troubles


@dataclass
class _Timeline:
    hub: Hub
    now: float = 0
    troubles: dict[str, Problem] = field(default_factory=dict)  # by channel
    stuck: set[int] = field(default_factory=set)  # games whose due work has raised

    @property
    def working(self) -> list[Channel]:
        return [channel for name, channel in self.hub.channels.items() if name not in self.troubles]

    @contextmanager
    def _using(self, channel: Channel) -> Iterator[None]:
        """A channel that fails is left alone for the rest of the pass, and the games that use it wait."""
        try:
            yield
        except Problem as trouble:
            self.troubles[channel.name] = trouble

    def run(self) -> None:
        hub, self.now = self.hub, self.hub.clock()
        hub.behind = set()
        tend_clocks(hub)
        for channel in self.working:
            with self._using(channel):
                channel.look(self.now)
        while not hub.stopping:
            source, arrival = self._oldest()
            until = arrival.at if arrival else self.now
            if any(channel.refresh(until, arrival) for channel in self.working):
                continue  # which may have found something older
            self._tick_due_games(until)
            released = [channel.release(until, arrival) for channel in self.working]
            if any(released):
                self._tick_due_games(until)
            if source is None or arrival is None:
                self._close_early()
                return
            with self._using(source):
                arrival.take()

    def _oldest(self) -> tuple[Channel | None, Arrival | None]:
        found: list[tuple[Channel, Arrival]] = []
        for channel in self.working:
            with self._using(channel):
                if arrival := channel.oldest():
                    found.append((channel, arrival))
        behind = {*self.troubles, *(channel.name for channel in self.working if channel.read_until() < self.now)}
        if not behind <= self.hub.behind:  # more games must now wait, so the other channels are asked again
            self.hub.behind |= behind
            return self._oldest()
        return min(found, key=lambda pair: pair[1].at) if found else (None, None)

    def _tick_due_games(self, until: float) -> None:
        for game in games.due_by(self.hub.db, until):
            if not self.hub.is_held(game):
                tend_clocks(self.hub, game)  # its news may have bounced since the pass began
                self._advance(Work("due", self.hub.clock(), game, until), Tick())

    def _close_early(self) -> None:
        for game in games.in_a_hurry(self.hub.db):
            if not self.hub.is_held(game) and all(channel.may_close(game) for channel in self.working):
                self._advance(Work("early", self.hub.clock(), game, self.now), CaughtUp())

    def _advance(self, work: Work, command: Tick | CaughtUp) -> None:
        """Move one game's clock on. A bug in one game is reported to its host, and holds up no other."""
        if (game_id := work.game or 0) in self.stuck:
            return
        try:
            with self.hub.unit(work) as unit:
                for channel in self.working:
                    channel.vouch(unit, game_id, work.moment)
                handle(unit, Actor("bot", game_id), command, int(work.moment))
        except Exception as error:
            log_or_raise(f"Game {game_id} could not be advanced", error)
            self.stuck.add(game_id)
            with self.hub.unit() as unit:
                game, note = unit.game(game_id), Note("stuck", text=type(error).__name__)
                if note not in notes.since_digest(unit.db, game)[0]:  # or every pass would add to the journal
                    report(unit, game, note, urgent=True)


@contextmanager
def _for_one_game(what: str) -> Iterator[None]:
    """Log a fault and go on, so that it holds up no other game."""
    try:
        yield
    except Exception as error:
        log_or_raise(what, error)


def tend_clocks(hub: Hub, only: int | None = None) -> bool:
    """Stop each clock whose news is unsent, and restart those whose news has left. Return whether that made notices."""
    concerned = {game for game in games.waiting_for_news(hub.db) if only in (None, game)}
    told = False
    for game_id in sorted(concerned.union(*(channel.owing(only) for channel in hub.channels.values()))):
        with _for_one_game(f"The clock of game {game_id} could not be set by its news"), transaction(hub.db):
            game = games.load(hub.db, game_id)
            used = people.channels_of(hub.db, game_id).intersection(hub.private_channels)
            backlogs = [hub.channels[name].backlog(game) for name in used]
            if commands := list(_clock_commands(game.timer, backlogs, int(hub.clock()))):
                with hub.unit() as unit:
                    unit.games[game_id] = game
                    for command, at in commands:
                        handle(unit, Actor("bot", game_id), command, at)
                told |= bool(unit.notices)
    return told


def _clock_commands(timer: Timer, backlogs: Sequence[Backlog], now: int) -> Iterator[tuple[Command, int]]:
    if unreached := {name for backlog in backlogs for name in backlog.unreached} - set(timer.excused):
        yield Unreached(tuple(sorted(unreached))), now
    holding = {backlog.holding for backlog in backlogs}
    if "opening" in holding and timer.waiting != "opening":
        yield Delayed("opening"), now
    elif "deadline" in holding and not timer.waiting:
        yield Delayed("deadline"), now
    elif timer.waiting and not any(holding):
        yield Announced(), int(min(now, max((backlog.left_at for backlog in backlogs), default=now)))


def pass_talk_on(hub: Hub) -> float:
    """Relay the talk that each game's slowest channel can afford now. Returns when more may go."""
    soonest, now = math.inf, hub.clock()
    for game_id, room in talk.rooms_with_talk(hub.db):
        if hub.is_held(game_id):
            continue
        with _for_one_game(f"The talk of game {game_id} could not be passed on"):
            game = games.load(hub.db, game_id)
            paces = [hub.channels[name].pace(game, room) for name in people.channels_of(hub.db, game_id)] or [Pace()]
            due = max(next_batch(hub.db, game, room, pace, now) for pace in paces)
            soonest = min(soonest, due) if due > now else soonest
            if due <= now or any(pace.must_hold for pace in paces):
                with hub.unit() as unit:
                    handle(unit, Actor("bot", game_id), PassOn(room) if due <= now else HoldTalk(room), int(now))
    return soonest
