"""A person plays one seat from the terminal, and sees only that seat's mail."""

import sys

from mailbot.demo.cast import Extras
from mailbot.demo.screen import Screen, words
from mailbot.demo.stage import Delivered, Stage
from mailbot.files.plan import Plan
from mailbot.model.words import fold


class Rehearsal:
    """The person is the plan's first player. `play` raises EOFError when they quit."""

    def __init__(self, screen: Screen, stage: Stage, plan: Plan) -> None:
        self.screen, self.stage, self.name = screen, stage, plan.players[0]
        cards = stage.start(plan)
        # Show only the card. The opening mail is the whole rule sheet, which they can get with "rules".
        self._show([mail for mail in cards if mail.name == self.name][-1:])
        screen.note(words("seated", name=self.name, seed=plan.file.seed))
        screen.note(words("keys"))
        self.extras = Extras(stage)

    def play(self) -> None:
        while not self.stage.game.state.over:
            if self.extras.stalled():
                self.screen.note(words("stalemate"))
                self._show(self.stage.write("host", "end"))
                continue
            was_playing = self._seat() is not None
            self._phase()
            if was_playing and self._seat() is None and not self.stage.game.state.over:
                self.screen.note(words("watching"))

    def _seat(self) -> int | None:
        state = self.stage.game.state
        return seat if (seat := state.seat_of.get(self.name)) in state.in_play else None

    def _phase(self) -> None:
        state, seats = self.stage.game.state, self.extras.open_phase(but=self.name)
        # By night the person writes last, so that their choice of the team's kill stands.
        # By day they write halfway, so that they have a count to read and voters left to sway.
        before = len(seats) if state.phase.is_night else len(seats) // 2
        self._others(seats[:before])
        self._take_input()
        self._others(seats[before:])
        while self.stage.game.state.turn == state.turn:
            self._show(self.stage.wait_for_deadline())
            if self.stage.game.state.turn == state.turn:  # extended for too few orders
                self._take_input()

    def _others(self, seats: list[int]) -> None:
        for sender, text in self.extras.mails(seats):
            self._show(self.stage.write(sender, text))
            for line in text.splitlines():
                if line.startswith("vote "):  # public
                    self.screen.beside(sender, line)

    def _take_input(self) -> None:
        opened = self.stage.game.state
        while (seat := self._seat()) is not None:
            line = self._read(words("prompt", phase=opened.phase) + " ")
            if fold(line) == "next":
                return
            if fold(line) in ("exit", "quit"):
                raise EOFError
            if line:
                self._show(self.stage.write(self.name, line))
            if not line or fold(line) == "help":
                self.screen.note(words("keys"))
            if seat in self.stage.game.book.final or self.stage.game.state.turn != opened.turn:
                return

    def _read(self, prompt: str) -> str:
        line = input(prompt).encode(errors="replace").decode().strip()  # undecodable bytes cannot be mailed
        if not sys.stdin.isatty():  # no terminal has echoed the line
            print(line)
        return line

    def _show(self, mails: list[Delivered]) -> None:
        for mail in mails:
            if mail.name == self.name:
                self.screen.mail(mail)
