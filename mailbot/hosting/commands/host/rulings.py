"""The rulings on one player, and what each does to the game. `corrections.py` has the handler that they share."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import field, replace
from typing import Annotated

from engine import rulings, seat_rulings
from engine.events import private
from engine.kits import kit_of
from engine.orders import Book, Refusal, Refused
from engine.phases import Outcome
from engine.rulings import seat_in_play
from mailbot.files.additions import gift_addition, role_addition, verbs_to_give, with_addition
from mailbot.files.game import NOBODY_FITS, promises_a_name
from mailbot.hosting.commands.context import HostContext, handler
from mailbot.hosting.commands.host.clock import check_open
from mailbot.hosting.commands.host.corrections import Ruled, ruled
from mailbot.hosting.resolution import foresee
from mailbot.hosting.rulings import Prepared, apply_ruling, outcome_of, prepare
from mailbot.model.commands import ANYWAY, NAME, Flag, Form, Seated, SeatedOrNobody
from mailbot.model.records import Game
from mailbot.model.rulings import Undoable
from mailbot.model.words import fold

MOST_USES = 99
_POWER = r"(?:an? |the |his |her |their )?[\"“]?(?P<ability>[^\W\d][\w' -]{0,40}?)[\"”]?"
_NUMBER = r"\d{1,9}|one|two|three|four|five|once|twice"


class Modkill(Undoable, form=Form("modkill NAME", NAME, "rulings", hints="kill kick remove")):
    """Take a player out, as if dead."""

    name: Seated


@outcome_of.register
def _modkill(ruling: Modkill, game: Game, book: Book, prepared: Prepared) -> Outcome:
    return rulings.modkill(game.setup, game.state, book, ruling.name, game.chance)


class Revive(Undoable, form=Form("revive NAME", f"(?P<name>.+?){ANYWAY}", "rulings", hints="resurrect unkill")):
    """Bring back a player who is dead or has left."""

    name: Seated
    anyway: Flag = False  # the host has been warned that the player has read the talk of the dead


@outcome_of.register
def _revive(ruling: Revive, game: Game, book: Book, prepared: Prepared) -> Outcome:
    return seat_rulings.revive(game.setup, game.state, book, ruling.name, game.chance)


_ROLE = r"(?:of |for )?(?P<name>.+?) ?[:=] ?(?P<role>.+)"


class Recast(Undoable, form=Form("role NAME: 1-shot Cop", _ROLE, "rulings")):
    """Give a player another role, with its side."""

    name: Seated
    role: str
    addition: str = field(default="", kw_only=True)  # to the setup, once it is ruled

    @property
    def detail(self) -> str:
        return self.role


@prepare.register
def _find_the_role(ruling: Recast, game: Game) -> Prepared:
    seat_in_play(game.state, ruling.name)
    try:
        addition = ruling.addition or role_addition(game.setup, ruling.role)
    except ValueError as error:
        raise Refused(Refusal("bad_role", name=str(error))) from None
    with _reading_an_addition():
        setup, role = with_addition(game.setup, addition)
    return Prepared(replace(ruling, role=role, addition=addition), setup, addition, role)


@contextmanager
def _reading_an_addition() -> Iterator[None]:
    """An addition may come from an export that someone has edited."""
    try:
        yield
    except (ValueError, KeyError):
        raise Refused(Refusal("bad_addition")) from None


@outcome_of.register
def _recast(ruling: Recast, game: Game, book: Book, prepared: Prepared) -> Outcome:
    outcome = seat_rulings.recast(prepared.setup, game.state, book, ruling.name, ruling.role, game.chance)
    told = [event for event in private(outcome.events, game.state.seat_of[ruling.name]) if event.kind == "told"]
    if promises_a_name(prepared.setup, ruling.role) and not told and game.state.edition > 1:
        raise Refused(Refusal("bad_role", name=NOBODY_FITS.format(role=ruling.role)))
    return outcome


_GIVE = (
    rf"(?P<name>.+?) ?: ?(?:an? )?(?:(?P<uses>{_NUMBER})(?: ?x|[ -]shots?| uses?| more)?(?: of)? )?{_POWER}"
    rf"(?:,? \(?(?:x ?)?(?P<uses_>{_NUMBER})(?:x|[ -]shots?| uses?| times?)?\)?)?"
)


class Give(Undoable, form=Form("give NAME: protect", _GIVE, "rulings", remark=" for one use")):
    """Give a player an ability: one use, unless you add a number."""

    name: Seated
    ability: str
    uses: Annotated[int, "uses"] = 1
    addition: str = field(default="", kw_only=True)

    @property
    def detail(self) -> str:
        return f"{self.uses} {self.ability}" if self.uses > 1 else self.ability


@prepare.register
def _find_the_gift(ruling: Give, game: Game) -> Prepared:
    seat = game.state.seats[seat_in_play(game.state, ruling.name)]
    if not 0 < ruling.uses <= MOST_USES:
        raise Refused(Refusal("bad_uses", limit=MOST_USES))
    found = (gift_addition(game.setup, seat, written) for written in _singulars(ruling.ability))
    if not (addition := ruling.addition or next(filter(None, found), "")):
        raise Refused(Refusal("bad_gift", name=ruling.ability, names=verbs_to_give(game.setup)))
    with _reading_an_addition():
        setup, gift = with_addition(game.setup, addition)
        return Prepared(replace(ruling, ability=setup.statuses[gift].about, addition=addition), setup, addition, gift)


def _singulars(written: str) -> list[str]:
    """The word with and without a plural ending, as in "2 protects"."""
    return list(dict.fromkeys((written, written.removesuffix("s"), written.removesuffix("es"))))


@outcome_of.register
def _give(ruling: Give, game: Game, book: Book, prepared: Prepared) -> Outcome:
    return seat_rulings.give(prepared.setup, game.state, book, ruling.name, prepared.added, ruling.uses, game.chance)


class Take(Undoable, form=Form("take NAME: protect", rf"(?:from )?(?P<name>.+?) ?: ?{_POWER}", "rulings")):
    """Take an ability from a player."""

    name: Seated
    ability: str

    @property
    def detail(self) -> str:
        return self.ability


@prepare.register
def _find_the_ability(ruling: Take, game: Game) -> Prepared:
    """It is named by its verb, or else by a synonym or its role, if that fits only one."""
    setup, seat = game.setup, game.state.seats[seat_in_play(game.state, ruling.name)]
    powers, parts = seat_rulings.powers_of(setup, seat), kit_of(setup, seat).part_of
    wanted = set(map(fold, _singulars(ruling.ability)))
    fitting = [word for word in powers if fold(word) in wanted] or [
        word
        for word, keys in powers.items()
        if any(fold(name) in wanted for key in keys for name in (*setup.rule[key].words, parts.get(key, "")))
    ]
    return Prepared(replace(ruling, ability=fitting[0]) if len(fitting) == 1 else ruling, setup)


@outcome_of.register
def _take(ruling: Take, game: Game, book: Book, prepared: Prepared) -> Outcome:
    return seat_rulings.take(game.setup, game.state, book, ruling.name, ruling.ability, game.chance)


class Lynch(Undoable, form=Form("lynch NAME", NAME, "rulings", remark=' or "lynch nobody", which ends the day')):
    """End the day with this lynch, or with "nobody", whatever the votes."""

    name: SeatedOrNobody


@outcome_of.register
def _lynch(ruling: Lynch, game: Game, book: Book, prepared: Prepared) -> Outcome:
    return rulings.lynch(game.state, book, ruling.name)


@handler
def _close_the_day(command: Lynch, context: HostContext) -> Ruled:
    """The worker closes the day once it has read every channel, as for `resolve`."""
    game, timer = context.game, context.game.timer
    check_open(context, "", to_close=True)
    apply_ruling(game, command)
    timer.forced, timer.closed = True, timer.closed or context.at + 1
    after = foresee(context.unit, game)[0].state
    return ruled(game, (), tuple(after.winners) if after.over else None)


class Outed(Undoable, form=Form("outed NAME", NAME, "rulings")):
    """Rule that a player has said too much."""

    name: Seated


@outcome_of.register
def _outed(ruling: Outed, game: Game, book: Book, prepared: Prepared) -> Outcome:
    return rulings.outed(game.setup, game.state, book, ruling.name)
