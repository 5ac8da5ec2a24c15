"""Simulated players who send their orders by mail."""

from collections.abc import Iterator
from dataclasses import replace

from engine import limits
from engine.judge import judge
from engine.orders import spell
from mailbot.demo.screen import words
from mailbot.demo.stage import Stage
from mailbot.hosting.absence import silent_phases
from mailbot.simulate.for_goal import ForGoal
from mailbot.simulate.game import is_stalemate
from mailbot.store import games


class Extras:
    def __init__(self, stage: Stage) -> None:
        self.stage, self.policy = stage, ForGoal(stage.game.setup, stage.game.seed)

    def open_phase(self, but: str = "") -> list[int]:
        """Tell them the news, and return their seats in the order in which they will write."""
        game = self.stage.game
        history = games.history(self.stage.worker.db, game)
        self.policy.people = {but}
        # The open phase's own events are the seats that changed hands for silence.
        self.policy.hear(game.state, (*(history[-1].events if history else game.opening_events), *game.events))
        return [seat for seat in self.policy.writers(game.state) if game.state.name(seat) != but]

    def mails(self, seats: list[int]) -> Iterator[tuple[str, str]]:
        """Sender and text. Each is written once the one before has been sent, so that it can answer to it."""
        for seat in seats:
            game = self.stage.game
            setup, state, lines = game.setup, game.state, []
            for request in self.policy.mail(state, game.book, seat):
                order = judge(setup, state, seat, request)
                if order.ability and order.text:
                    order = replace(order, text=words("message")[: setup.abilities[order.ability].max_length])
                lines.append(spell(setup, state, order))
            # Silence would hold up the phase, or in the end cost the seat.
            if lines or seat in limits.expected(setup, state) or silent_phases(game, seat):
                yield state.name(seat), "\n\n".join(lines) or "pass"

    def stalled(self) -> bool:
        history = games.history(self.stage.worker.db, self.stage.game)
        return bool(history) and is_stalemate(history[-1].events)
