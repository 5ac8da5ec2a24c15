"""Games of nine for measuring the town's chance, and the real results to hold them against."""

from dataclasses import replace

from mailbot.files.role_builder import dealt_role
from mailbot.files.setups import load_setup, locate
from mailbot.simulate.game import Lineup
from mailbot.simulate.goal_policy import ForGoal
from mailbot.simulate.run import play_batch

GOONS, WITH_BLOCKER = {"Goon": 2}, {"Goon": 1, "Mafia Roleblocker": 1}
# The percentage that the town won of each variant of Matrix6, in 473 games tallied on mafiascum in topic 39739.
MATRIX6 = [
    (GOONS | {"Jailkeeper": 1}, 53),
    (WITH_BLOCKER | {"Cop": 1, "Doctor": 1}, 54),
    (GOONS | {"1-shot Bulletproof": 1, "Tracker": 1}, 42),
    (WITH_BLOCKER | {"Jailkeeper": 1, "1-shot Bulletproof": 1}, 39),
    (GOONS | {"Cop": 1}, 42),
    (GOONS | {"Doctor": 1, "Tracker": 1}, 45),
]


def table_of_nine(roles, setup="classic", **rules):
    """These roles and Townies, with a day start."""
    setup, deal = load_setup(locate(str(setup))).setup, {}
    for written, copies in (roles | {"Townie": 9 - sum(roles.values())}).items():
        setup, role = dealt_role(setup, written)
        deal |= {role: copies} if copies else {}
    setup = replace(setup, deals=(deal,), rules=replace(setup.rules, **{"first_phase": "day"} | rules))
    return Lineup(setup, [f"P{n}" for n in range(9)], [], {})


def town_wins(table, games):
    """As a percentage."""
    return 100 * play_batch(table, ForGoal, 1, range(games)).faction_wins["Town"] / games
