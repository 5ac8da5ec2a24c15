"""Write a finished game as a game file that anyone can replay. It holds no address and no key."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import asdict
from itertools import chain
from typing import Any

import tomli_w
from sqlite_utils import Database

from engine.book import standing
from engine.events import Event
from engine.orders import Page, request_of, spell
from engine.setup import VOCABULARY
from mailbot.errors import Problem
from mailbot.files.plan import Given
from mailbot.files.shape import adapter
from mailbot.model.records import Game, Resolved
from mailbot.model.rulings import Act
from mailbot.model.views import Undone
from mailbot.store import games


def outcome_of(events: Sequence[Event]) -> dict[str, Any]:
    """The facts of a phase that a replay must reproduce."""
    revived = [e.target for e in events if e.kind == "revived"]
    return {
        **({"revived": revived} if revived else {}),
        "dead": [e.target for e in events if e.kind in ("died", "lynched")],
        "left": [e.target for e in events if e.kind == "left"],
        "replaced": {e.target: e.second for e in events if e.kind == "replaced"},
        "tally": {e.target: e.number for e in events if e.kind == "tally"},
    }


def undone_outcomes(undone: Sequence[Resolved]) -> list[Undone]:
    outcomes = ((str(phase.state.phase), outcome_of(phase.events)) for phase in undone)
    return [Undone(name, tuple(outcome["dead"]), tuple(outcome["left"])) for name, outcome in outcomes]


def dice_of(game: Game, history: Sequence[Resolved]) -> dict[str, list[int]]:
    dice: dict[str, list[int]] = {}
    for event in chain(game.opening_events, *(phase.events for phase in history)):
        if event.kind == "rolled":
            dice.setdefault(event.step, []).append(event.number)
    return dice


def _standing_orders(game: Game, phase: Resolved) -> Page:
    """The orders that stood at a phase's end. Voters come last, in the order of their votes, which can matter."""
    page, voted = {} if phase.state.over else standing(game.setup, phase.state, phase.book), phase.book.voted
    return {seat: page[seat] for seat in (*sorted(page.keys() - voted), *voted) if seat in page}


def spelled_orders(game: Game, history: Sequence[Resolved]) -> dict[str, list[str]]:
    """Each phase's commands, written as the messages of a game file."""
    mails = {}
    for phase in history:
        state = phase.state
        written = [f"{r.name}: {r.order}" if isinstance(r, Act) else f"host: {r.words}" for r in phase.rulings]
        for seat, orders in _standing_orders(game, phase).items():
            written.append(f"{state.name(seat)}: " + "\n\n".join(spell(game.setup, state, order) for order in orders))
        mails[str(state.phase)] = written
    return mails


def _conditional_orders(game: Game, history: Sequence[Resolved]) -> dict[str, list[str]]:
    """By the phase in which they waited, the orders that had a condition. The night has what they became."""
    found: dict[str, list[str]] = {}
    for phase in history:
        state = phase.state
        for order in (order for orders in phase.book.early.values() for order in orders if order.is_conditional):
            found.setdefault(str(state.phase), []).append(
                f"{state.name(order.seat)}: {spell(game.setup, state, order)}"
            )
    return found


def _commands_as_json(game: Game, phase: Resolved) -> Any:
    orders = {}
    for seat, own in _standing_orders(game, phase).items():
        orders[phase.state.name(seat)] = tuple(request_of(game.setup, phase.state, order) for order in own)
    given = Given(phase.rulings, orders, phase.state.edition)
    plain = adapter(Given).dump_python(given, mode="json", exclude_defaults=True)
    for ruling, written in zip(phase.rulings, plain.get("rulings", ()), strict=True):
        written["kind"] = ruling.kind
    return plain


def export_text(db: Database, game: Game) -> str:
    if not game.state.over or not game.state.seats:
        raise Problem(
            f"{game.name} has not been played to its end. An export shows every role, so it must wait until then."
        )
    history, undone = games.history(db, game), games.history(db, game, undone=True)
    return export_of(game, history, undone_outcomes(undone), games.setup_text(db, game.setup_id))


def export_of(game: Game, history: Sequence[Resolved], undone: Sequence[Undone], sealed_setup: str) -> str:
    dealt, dice = history[0].state.seats, dice_of(game, history)
    table = {
        "name": game.name,
        "setup": game.setup_name,
        "seed": game.seed,
        "rules": {key: value for key, value in asdict(game.setup.rules).items() if value is not None},
        "backups": {name: f"backup{n}@example.invalid" for n, name in enumerate(game.first_backups, 1)},
        "roles": {name: seat.first_role for name, seat in zip(game.roster, dealt, strict=True)},
        "orders": spelled_orders(game, history),
        "rolls": {night: rolls[0] for night, rolls in dice.items() if len(rolls) == 1},
        "record": {
            "commitment": game.commitment,
            "salt": game.salt,
            "fixed": game.fixed,
            "winners": game.state.winners,
            "dice": dice,
            "phases": {str(phase.state.phase): outcome_of(phase.events) for phase in history},
            "commands": {str(phase.state.phase): _commands_as_json(game, phase) for phase in history},
            "conditional": _conditional_orders(game, history),
            "undone": [asdict(phase) for phase in undone],
            "vocabulary": VOCABULARY,
            "setup": sealed_setup,
        },
    }
    text = "# A finished game. `mailbot verify` checks it, and `mailbot play` replays it.\n" + tomli_w.dumps(table)
    if unicodedata.is_normalized("NFC", text):
        return text
    # Files are normalised to NFC when read, which would change a name in the commitment. So escape all non-ASCII.
    return re.sub(r"[^\x00-\x7f]", lambda found: f"\\U{ord(found[0]):08X}", text)
