"""What each player is worth as a target, in a game whose players claim and share results."""

from collections.abc import Collection
from random import Random

from engine.rule import Ability
from mailbot.simulate.powers import HELPS, HINDERS, Powers, powers_of, watches_target
from mailbot.simulate.record import Record

_SHOOTS = 1 / 3  # the chance of hitting a threat at which a member of the town uses a kill
_OBVIOUS = 1.7  # a victim who is worth this much, such as a confirmed player, stands out to a protector too
_FOUND_OUT = 0.9  # there is no more to learn of someone who is this likely to be a threat


def claimed(record: Record, seat: int) -> Powers | None:
    claim = record.facts.claims.get(seat)
    return powers_of(record.deals.setup, claim.role) if claim else None


def prominence(record: Record, seat: int) -> float:
    """How much the town would miss a player, by the record: up to 1 for being trusted, and more for a claimed power."""
    chance, powers = record.suspicion[seat], claimed(record, seat)
    trust = max(0, 1 - chance * len(record.in_play) / record.threats_in_play)
    if powers is None:
        return trust
    if powers.plain and not record.facts.claims[seat].findings:
        return trust - 0.4  # an unclaimed player may have a power
    return trust + (1 - chance) * (2 if powers.learns or powers.stops_kills else 0.5)


def for_town(record: Record, ability: Ability, seat: int, chance: float, *, again: bool) -> float:
    """`chance` is that of the seat being a threat. `again` says that the player has used the ability on it before."""
    does = ability.does
    if "kill" in does or does == {"die"}:
        return chance - (0 if ability.after in ("death", "lynch") else _SHOOTS)
    if watches_target(ability) or (does & HELPS and not does & HINDERS):
        return (1 - chance) * (1.5 + prominence(record, seat))
    if does & {"inspect", "guess"}:
        return 0.01 + (chance if chance < _FOUND_OUT else 0) * (0.3 if again else 1)
    if does & HINDERS:
        return 0.01 + chance
    return (1.01 - chance) * (0.3 if again else 1)


def victims(record: Record, seats: Collection[int], rng: Random) -> dict[int, float]:
    """What a threat gains by killing each of these players. It is never negative."""
    worth = {seat: 1 + prominence(record, seat) for seat in seats}
    powers = {seat: own for seat in seats if (own := claimed(record, seat))}
    guarded = [seat for seat in seats if not (seat in powers and powers[seat].guards)]
    obvious = max(guarded, key=worth.__getitem__, default=None)
    if obvious is not None and worth[obvious] > _OBVIOUS:
        # The obvious victim is the one whom a protector guards. So the protector goes first, or is looked for.
        copies = record.remainder().copies
        protectors = sum(n for role, n in copies.items() if powers_of(record.deals.setup, role).guards)
        worth[obvious] *= rng.random() >= protectors
    for seat, own in powers.items():
        worth[seat] = worth[seat] / 3 if own.armoured else worth[seat] + own.guards
    return worth


def to_hinder(record: Record, seat: int) -> float:
    """What a threat gains by blocking a player, beside one who has not claimed."""
    powers = claimed(record, seat)
    if powers is None:
        return 0 if seat not in record.facts.roles else -0.5
    return 1 + powers.learns if powers.visit else -0.5
