"""`give` and `take`, of an ability, a status or some of a counter.

While a night waits for the host, these are part of its result. A change to a counter is always part of a result.
"""

from dataclasses import field, replace
from typing import Annotated, Self, cast

from engine import counters, seat_rulings
from engine.kits import kit_of, powers_of, statuses_of
from engine.orders import Book, Refusal, Refused
from engine.phases import Outcome
from engine.rule import When
from engine.rulings import add_to_phase, change_with_result, seat_in_play
from engine.state import Change, HostAction
from mailbot.files.additions import gift_addition, status_addition, status_named, verbs_to_give, with_addition
from mailbot.hosting.commands.context import refusing
from mailbot.model.commands import Form, Seated
from mailbot.model.records import Game
from mailbot.model.rulings import Deferrable
from mailbot.model.words import fold

MOST_USES = 99
_POWER = r"(?:an? |the |his |her |their )?[\"“]?(?P<ability>[^\W\d][\w' -]{0,40}?)[\"”]?"
_NUMBER = r"\d{1,9}|one|two|three|four|five|once|twice"
_GIVE = (
    rf"(?P<name>.+?) ?: ?(?:an? )?(?:(?P<uses>{_NUMBER})(?: ?x|[ -]shots?| uses?| more)?(?: of)? )?{_POWER}"
    rf"(?:,? \(?(?:x ?)?(?P<uses_>{_NUMBER})(?:x|[ -]shots?| uses?| times?)?\)?)?"
    r"(?:,? for (?:a|one|the|the next) (?P<lasts>day|night))?"
)
_TAKE = rf"(?:from )?(?P<name>.+?) ?: ?(?:(?P<uses>{_NUMBER}) )?{_POWER}"


def _singulars(written: str) -> list[str]:
    """The word with and without a plural ending, as in "2 protects"."""
    return list(dict.fromkeys((written, written.removesuffix("s"), written.removesuffix("es"))))


def _counter_named(game: Game, written: str) -> str | None:
    wanted = set(map(fold, _singulars(written)))
    return next((name for name, own in game.setup.counters.items() if wanted & {fold(name), fold(own.plural)}), None)


def _add(game: Game, book: Book, player: str, counter: str, number: int) -> Outcome:
    if counters.key_of(game.setup, game.state, seat := seat_in_play(game.state, player), counter) is None:
        raise Refused(Refusal("no_counter", name=player, verb=counter))
    return add_to_phase(game.state, book, HostAction("add", seat, text=counter, number=number))


class Give(Deferrable, form=Form("give NAME: protect", _GIVE, "rulings", remark=" for one use, or a status")):
    """Give a player an ability (one use, unless you add a number), a status or some of a counter."""

    name: Seated
    ability: str
    uses: Annotated[int, "uses"] = 1
    lasts: Annotated[str, "word"] = ""  # "day" or "night"
    addition: str = field(default="", kw_only=True)

    @property
    def detail(self) -> str:
        what = f"{self.uses} {self.ability}" if self.uses > 1 else self.ability
        return f"{what} for a {self.lasts}" if self.lasts else what

    def prepare(self, game: Game) -> Self:
        seat = game.state.seats[seat_in_play(game.state, self.name)]
        if not 0 < self.uses <= MOST_USES:
            raise Refused(Refusal("bad_uses", limit=MOST_USES))
        if counter := not self.addition and _counter_named(game, self.ability):
            return replace(self, ability=counter, lasts="", later=True)
        found = (gift_addition(game.setup, seat, written) for written in _singulars(self.ability))
        if not (
            addition := self.addition or next(filter(None, found), "") or status_addition(game.setup, self.ability)
        ):
            raise Refused(Refusal("bad_gift", name=self.ability, names=verbs_to_give(game.setup)))
        with refusing(Refusal("bad_addition"), (ValueError, KeyError)):
            setup, name = with_addition(game.setup, addition)
            word = setup.statuses[name].about if setup.statuses[name].gift else name
        if self.uses > 1 and not setup.statuses[name].gift:
            raise Refused(Refusal("one_status", verb=name))
        return replace(super().prepare(game), ability=word, addition=addition)

    def apply(self, game: Game, book: Book) -> Outcome:
        if not self.addition:
            return _add(game, book, self.name, self.ability, self.uses)
        (setup, name), state = with_addition(game.setup, self.addition), game.state
        seat, lasts = seat_in_play(state, self.name), cast(When | None, self.lasts or None)
        if self.later:
            return change_with_result(state, book, [Change("give", seat, seat, name, lasts=lasts)] * self.uses)
        return seat_rulings.give(setup, state, book, self.name, name, self.uses, game.chance, lasts)


class Take(Deferrable, form=Form("take NAME: protect", _TAKE, "rulings")):
    """Take an ability, a status or some of a counter from a player."""

    name: Seated
    ability: str
    uses: Annotated[int, "uses"] = 0  # of a counter

    @property
    def detail(self) -> str:
        return f"{self.uses} {self.ability}" if self.uses > 1 else self.ability

    def prepare(self, game: Game) -> Self:
        """The host names an ability by its verb. A synonym or a role's name will do too, if it fits only one."""
        setup, seat = game.setup, game.state.seats[seat_in_play(game.state, self.name)]
        if counter := _counter_named(game, self.ability):
            return replace(self, ability=counter, uses=self.uses or 1, later=True)
        if self.uses:
            raise Refused(Refusal("host_unclear", name=self.form.example))
        if status := status_named(self.ability, statuses_of(setup, seat)):
            return replace(super().prepare(game), ability=status)
        powers, parts = powers_of(setup, seat), kit_of(setup, seat).part_of
        wanted = set(map(fold, _singulars(self.ability)))
        fitting = [word for word in powers if fold(word) in wanted] or [
            word
            for word, keys in powers.items()
            if any(fold(name) in wanted for key in keys for name in (*setup.rule[key].words, parts.get(key, "")))
        ]
        return replace(super().prepare(game), ability=fitting[0] if len(fitting) == 1 else self.ability)

    def apply(self, game: Game, book: Book) -> Outcome:
        setup, state, seat = game.setup, game.state, seat_in_play(game.state, self.name)
        if self.uses:
            return _add(game, book, self.name, self.ability, -self.uses)
        outcome = seat_rulings.take(setup, state, book, self.name, self.ability, game.chance)
        return (
            change_with_result(state, book, [Change("withhold", seat, seat, self.ability)]) if self.later else outcome
        )
