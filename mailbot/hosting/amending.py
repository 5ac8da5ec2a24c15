"""Settle which role or ability a ruling's words mean, and what the game's setup needs for it."""

from dataclasses import replace

from engine.kits import kit_of
from engine.orders import Refusal, Refused
from engine.rulings import seat_in_play
from engine.seat_rulings import powers_of
from engine.setup import Setup
from engine.state import Seat
from mailbot.files.additions import gift_addition, role_addition, verbs_to_give, with_addition
from mailbot.model.desk import Give, Recast, Ruling, Take
from mailbot.model.records import Game
from mailbot.model.words import fold

MOST_USES = 99


def completed(game: Game, ruling: Ruling) -> tuple[Ruling, Setup, str]:
    """The ruling as the record keeps it, the setup under which it is made, and the role or the gift that it names."""
    if not isinstance(ruling, Recast | Give | Take):
        return ruling, game.setup, ""
    seat = game.state.seats[seat_in_play(game.state, ruling.name)]
    if isinstance(ruling, Take):
        return replace(ruling, ability=_word_of(game.setup, seat, ruling.ability)), game.setup, ""
    if isinstance(ruling, Give) and not 0 < ruling.uses <= MOST_USES:
        raise Refused(Refusal("bad_uses", limit=MOST_USES))
    text = ruling.addition or _addition(game.setup, seat, ruling)
    try:
        setup, name = with_addition(game.setup, text)
        if isinstance(ruling, Give):
            return replace(ruling, ability=setup.statuses[name].about, addition=text), setup, name
        return replace(ruling, role=name, addition=text), setup, name
    except (ValueError, KeyError):
        raise Refused(Refusal("bad_addition")) from None


def _addition(setup: Setup, seat: Seat, ruling: Recast | Give) -> str:
    if isinstance(ruling, Recast):
        try:
            return role_addition(setup, ruling.role)
        except ValueError as error:
            raise Refused(Refusal("bad_role", name=str(error))) from None
    for written in _spellings(ruling.ability):
        if text := gift_addition(setup, seat, written):
            return text
    raise Refused(Refusal("bad_gift", name=ruling.ability, names=verbs_to_give(setup)))


def _spellings(written: str) -> list[str]:
    """As in "2 protects"."""
    return list(dict.fromkeys((written, written.removesuffix("s"), written.removesuffix("es"))))


def _word_of(setup: Setup, seat: Seat, written: str) -> str:
    """By its verb, or else by a synonym or its role, if that fits only one."""
    powers, parts, wanted = powers_of(setup, seat), kit_of(setup, seat).part_of, set(map(fold, _spellings(written)))
    fitting = [word for word in powers if fold(word) in wanted] or [
        word
        for word, keys in powers.items()
        if any(fold(name) in wanted for key in keys for name in (*setup.rule[key].words, parts.get(key, "")))
    ]
    return fitting[0] if len(fitting) == 1 else written
