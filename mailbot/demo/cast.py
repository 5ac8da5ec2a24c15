"""The demo's made-up people: who they are, and the simulated players who write their orders."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice
from typing import Protocol

from sqlite_utils import Database

from engine import limits
from engine.judge import judge
from engine.orders import spell
from engine.setup import Setup
from mailbot.demo.screen import words
from mailbot.errors import Problem
from mailbot.files.plan import GameFile, Listing, Plan, backups_needed
from mailbot.files.role_builder import dealt_role
from mailbot.hosting.absence import silent_phases
from mailbot.model.records import Game
from mailbot.model.words import fold, suggest
from mailbot.parse.lexicon import name_clash
from mailbot.simulate.game import is_stalemate
from mailbot.simulate.goal_policy import ForGoal
from mailbot.store import games

_NAMES = "Robin Ada Boris Cleo Dmitri Elsa Farid Greta Hugo Ines Jonas Kira Luca Mina Otto Priya Sven Tara Ugo Wanda"
# The deal for the "classic" setup, which has roles but no deal of its own.
_CLASSIC = {"Godfather": 1, "Mafia Roleblocker": 1, "Cop": 1, "Doctor": 1, "Townie": 5}


def _contacts(names: list[str]) -> dict[str, Listing]:
    return {name: Listing((f"{fold(name)}@example.org",)) for name in names}


def with_addresses(plan: Plan) -> Plan:
    """A rehearsal's plan, with a made-up address for everyone."""
    players = _contacts(list(plan.players))
    return replace(plan, file=replace(plan.file, name="Demo", host=("host@example.org",), players=players))


def cast(plan: Plan, seed: int, seat: str | None) -> Plan:
    """Replace the plan's people, who may be real, with made-up ones. The first is dealt the role `seat`."""
    setup, role = plan.setup, None
    if seat is not None:
        try:
            setup, role = dealt_role(setup, seat)
        except ValueError as error:
            raise Problem(f"--seat: {error}") from None
    deals = setup.deals or (dict(Counter(plan.fixed.values())) or _own_deal(setup, role),)
    if role:
        dealt = list(dict.fromkeys(name for deal in deals for name in deal))
        variants = [name for name in dealt if setup.roles[name].variant_of == role]
        if role not in dealt and not variants:
            raise Problem(f"--seat: {setup.title} deals no {role}. {suggest('', dealt)}")
        role = role if role in dealt else variants[0]
    setup = setup if setup.deals else replace(setup, deals=deals)
    size = next(sum(deal.values()) for deal in deals if role is None or role in deal)
    names = _names(setup, size + backups_needed(setup, {}))
    file = GameFile(plan.file.setup, seed=seed, backups=_contacts(names[size:]))
    fixed = {names[0]: role} if role else {}
    return with_addresses(replace(plan, file=file, setup=setup, players=tuple(names[:size]), fixed=fixed))


def _own_deal(setup: Setup, role: str | None) -> dict[str, int]:
    if not _CLASSIC.keys() <= setup.roles.keys():
        raise Problem(f"{setup.title} deals no roles itself. Give --setup a game file that lists them under [deal].")
    if role is None or role in _CLASSIC:
        return _CLASSIC
    is_mafia = setup.roles[role].faction == setup.roles["Godfather"].faction
    return dict(Counter(_CLASSIC) - Counter(["Godfather" if is_mafia else "Townie"]) + Counter([role]))


def _names(setup: Setup, wanted: int) -> list[str]:
    names = (f"{name}{lap if lap > 1 else ''}" for lap in count(1) for name in _NAMES.split())
    return list(islice((name for name in names if not name_clash(setup, name)), wanted))


class Playing(Protocol):
    @property
    def game(self) -> Game: ...

    @property
    def db(self) -> Database: ...


class Extras:
    """Simulated players who write their orders."""

    def __init__(self, stage: Playing) -> None:
        self.stage, self.policy = stage, ForGoal(stage.game.setup, stage.game.seed)

    def open_phase(self, but: str = "") -> list[int]:
        """Tell the simulated players the news, and return their seats in the order in which they will write."""
        game = self.stage.game
        history = games.history(self.stage.db, game)
        self.policy.people = {but}
        # The open phase's own events are the replacements of silent players.
        self.policy.hear(game.state, (*(history[-1].events if history else game.opening_events), *game.events))
        return [seat for seat in self.policy.writers(game.state) if game.state.name(seat) != but]

    def mails(self, seats: list[int]) -> Iterator[tuple[str, str]]:
        """Yield each mail's sender and text. Each is written after the one before was sent, so it can react to it."""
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
        history = games.history(self.stage.db, self.stage.game)
        return bool(history) and is_stalemate(history[-1].events)
