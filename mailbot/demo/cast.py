"""Seat made-up people at a setup."""

from collections import Counter
from dataclasses import replace
from itertools import count, islice

from engine.setup import Setup
from mailbot.errors import Problem
from mailbot.files.game import GameFile, Plan, backups_needed
from mailbot.files.role_builder import dealt_role
from mailbot.model.contacts import Contact
from mailbot.model.words import fold, suggest
from mailbot.parse.lexicon import name_clash

_NAMES = "Robin Ada Boris Cleo Dmitri Elsa Farid Greta Hugo Ines Jonas Kira Luca Mina Otto Priya Sven Tara Ugo Wanda"
# For the role library, which deals nothing itself.
_CLASSIC = {"Godfather": 1, "Mafia Roleblocker": 1, "Cop": 1, "Doctor": 1, "Townie": 5}


def _contacts(names: list[str]) -> dict[str, Contact]:
    return {name: Contact((f"{fold(name)}@example.org",)) for name in names}


def by_mail(plan: Plan) -> Plan:
    """A rehearsal's plan, with a made-up address for everyone."""
    players = _contacts(list(plan.players))
    return replace(plan, file=replace(plan.file, name="Demo", host=("host@example.org",), players=players))


def cast(plan: Plan, seed: int, seat: str | None) -> Plan:
    """The plan with new people, none of them a game file's real ones. The first is dealt the role `seat`."""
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
    return by_mail(replace(plan, file=file, setup=setup, players=tuple(names[:size]), fixed=fixed))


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
