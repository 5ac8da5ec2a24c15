"""Check an exported game against its commitment, by dealing and playing it again from the seed."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from engine import phases
from engine.chance import Chance
from mailbot.errors import BadFile
from mailbot.fairness.export import dice_of, outcome_of, spelled_orders
from mailbot.fairness.written_game import host_written
from mailbot.files.game import load_game, recorded_setup
from mailbot.files.plan import GameRecord, Plan
from mailbot.hosting.creation import commitment_of
from mailbot.model.views import Undone


def verify(path: Path, commitment: str | None = None) -> str:
    """Check an export and return its commitment. Raise BadFile with each check that fails."""
    plan = load_game(path)
    record, seed = plan.file.record, plan.file.seed
    if record is None or seed is None:
        raise BadFile(path, ["this has no seed and [record], so it is no export. Write one with `mailbot export`."])
    if faults := list(_faults(plan, record, seed, commitment)):
        raise BadFile(path, faults)
    return record.commitment


def interventions(path: Path) -> tuple[list[tuple[str, str]], tuple[Undone, ...]]:
    """The host's rulings in an export, each with its phase, and the phases that the host undid."""
    file = load_game(path).file
    mails = ((phase, mail) for phase, own in file.orders.items() for mail in own)
    rulings = [(phase, mail.removeprefix("host: ")) for phase, mail in mails if mail.startswith("host: ")]
    return rulings, file.record.undone if file.record else ()


def _faults(plan: Plan, record: GameRecord, seed: int, commitment: str | None) -> Iterator[str]:
    file, backups = plan.file, list(plan.file.backups)
    if commitment is not None and commitment.strip().lower() != record.commitment:
        yield "record.commitment: this is not the commitment that you gave, so it is another game, or has been changed."
    hashed = commitment_of(record.salt, seed, file.setup, record.setup, plan.players, backups, record.fixed)
    if hashed != record.commitment:
        yield "the salt, seed, setup, roster and fixed roles do not hash to the commitment. One has been changed."
        return
    if plan.setup != recorded_setup(record).setup:
        yield "rules: these are not the rules, deal or goals that were committed to."
        return
    dealt = phases.begin(plan.setup, plan.players, backups, record.fixed, Chance(seed))
    if {seat.player: seat.first_role for seat in dealt.state.seats} != plan.fixed:
        yield "roles: this is not the deal that the seed gives."
    replay = host_written(replace(plan, file=replace(file, rolls={})), record.commands)
    game, history = replay.game, replay.history
    dice, recorded = dice_of(game, history), {night: list(rolls) for night, rolls in record.dice.items()}
    if dice != recorded or any(dice.get(night) != [roll] for night, roll in file.rolls.items()):
        yield "rolls: these are not the dice that the seed gives."
    outcomes = {str(phase.state.phase): outcome_of(phase.events) for phase in history}
    if differing := [name for name in outcomes | record.phases if outcomes.get(name) != record.phases.get(name)]:
        name = differing[0]
        yield f"record.phases.{name}: the orders and the seed's lots give another outcome: {outcomes.get(name)}."
    for phase, refused in zip(history, replay.refused, strict=True):
        for player, refusal in refused:
            what = f'"{refusal.source}"' if refusal.source else "a command"
            yield f"orders.{phase.state.phase}: {what} from {player} is not an order that could stand."
    if record.commands and spelled_orders(game, history) != file.orders:
        yield "orders: these are not the commands under [record]. One of the two has been changed."
    if not game.state.over or game.state.winners != list(record.winners):
        yield "record.winners: the replay does not end with these winners."
