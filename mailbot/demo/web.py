"""A person plays one seat in their browser, against simulated players. Nothing is kept afterwards."""

import random
import secrets
import socket
import tempfile
import threading
import time
import webbrowser
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from sqlite_utils import Database

from mailbot.channels.web.addresses import all_links, holder_for
from mailbot.demo.cast import Extras, cast
from mailbot.demo.screen import words
from mailbot.files.config_edits import edit_config
from mailbot.files.plan import Listing, Plan
from mailbot.model.contacts import WEB
from mailbot.model.records import Game
from mailbot.model.values import Clock
from mailbot.simulate.run import plan_for
from mailbot.site.server import serving, worker_and_site
from mailbot.site.state import Site
from mailbot.store import games
from mailbot.store.submissions import Submission
from mailbot.worker import schedule

_PHASE = 1800  # seconds; a phase usually ends long before, once the person has moved
PAUSE = 0.6  # seconds between two simulated players


def on_the_web(plan: Plan) -> Plan:
    def linked(names: Iterable[str]) -> dict[str, Listing]:
        return {name: Listing((f"{WEB}:{name}",)) for name in names}

    file = replace(plan.file, host=(f"{WEB}:host",), players=linked(plan.players), backups=linked(plan.file.backups))
    # Nobody is replaced for being slow to try the page.
    setup = replace(plan.setup, rules=replace(plan.setup.rules, replace_inactive=False, max_extensions=0))
    return replace(plan, file=file, setup=setup, clock=Clock(_PHASE, _PHASE, _PHASE, _PHASE))


@dataclass
class Others:
    """The simulated players and host. They send what they write as the site's own forms do."""

    site: Site
    person: str
    stopped: threading.Event = field(default_factory=threading.Event)
    _sent: int = 0

    @property
    def db(self) -> Database:
        return self.site.db

    @property
    def game(self) -> Game:
        return games.load(self.db, 1)

    def _send(self, name: str, text: str) -> None:
        game, self._sent = self.game, self._sent + 1
        holder = holder_for(game, game.host, "host") if name == "host" else holder_for(game, game.person(name))
        self.site.send(holder, "", Submission(text, after=self._sent))

    def play(self) -> None:
        extras = Extras(self)
        while not (self.game.state.over or self.stopped.is_set()):
            if extras.stalled():
                self._send("host", "end")
            else:
                self._play_phase(extras)
        self.site.close()

    def _play_phase(self, extras: Extras) -> None:
        """By night the others write first, so that the person's choice of the team's kill stands. By day half do."""
        state, seats = self.game.state, extras.open_phase(but=self.person)
        before = len(seats) // 2 if state.phase.is_day else len(seats)
        self._write(extras, seats[:before], state.turn)
        while self.game.state.turn == state.turn and not self._has_moved() and not self.stopped.wait(PAUSE):
            pass
        self._write(extras, seats[before:], state.turn)
        if not self.stopped.wait(3 * PAUSE) and self.game.state.turn == state.turn and self.game.running:
            self._send("host", f"resolve {state.phase}")
        while self.game.state.turn == state.turn and self.game.running and not self.stopped.wait(PAUSE / 4):
            pass

    def _write(self, extras: Extras, seats: list[int], turn: int) -> None:
        chance = random.Random(turn + len(seats))
        for name, text in extras.mails(seats):
            if (game := self.game).state.turn != turn or self.stopped.wait(PAUSE if game.state.phase.is_day else 0):
                return
            if target := next((own[5:] for own in text.splitlines() if own.startswith("vote ")), ""):
                text += "\n\nsay: " + chance.choice(words("reasons", target=target).splitlines())
            self._send(name, text)

    def _has_moved(self) -> bool:
        game = self.game
        if (seat := game.state.seat_of.get(self.person)) is None or not game.state.may_order(seat):
            return True
        own = [order for order in game.book.now.get(seat, ()) if order.verb == "vote" or not game.state.phase.is_day]
        has_said_so = seat in game.book.passed | game.book.final | game.book.confirmed
        is_waiting = game.state.phase.kind == "T" and seat not in game.state.choosing
        return has_said_so or is_waiting or (bool(own) and not game.state.phase.is_night)


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def run_web_demo(setup: str, seat: str | None, seed: int | None) -> None:
    seed = secrets.randbelow(1_000_000) if seed is None else seed
    plan = on_the_web(cast(plan_for(setup), seed, "Cop" if seat is None and setup == "classic" else seat))
    with tempfile.TemporaryDirectory() as folder:
        config = edit_config(path := Path(folder, "mailbot.toml"), "web", {"listen": f"127.0.0.1:{free_port()}"})
        worker, site = worker_and_site(config, path, time.time)
        others = Others(site, plan.players[0])

        @contextmanager
        def beside() -> Iterator[None]:
            with serving(site):
                made = all_links(worker.db, config.site, games.load(worker.db, 1))
                link = made.players[others.person]
                print(words("on_the_web", name=others.person, link=link, host=made.host, seed=seed), flush=True)
                threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
                (playing := threading.Thread(target=others.play, daemon=True)).start()
                try:
                    yield
                finally:
                    others.stopped.set()
                    playing.join(5)

        with worker:
            worker.start([plan])
            schedule.serve(worker, once=False, beside=beside())
