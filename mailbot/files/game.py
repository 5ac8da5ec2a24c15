"""Load and check a game file, as `start`, `play` and `simulate` all do."""

import json
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from engine.rule import Goal
from engine.setup import Rules, Setup
from mailbot.errors import BadFile
from mailbot.files.cards import OwnCard, with_card
from mailbot.files.deals import lot_faults, with_deals
from mailbot.files.game_checks import (
    alias_faults,
    channel_faults,
    character_faults,
    check_people,
    check_promises,
    host_faults,
    post_limit_faults,
    roll_faults,
    table_faults,
    waiting_faults,
)
from mailbot.files.own_words import AS_WRITTEN, reworded, story_faults
from mailbot.files.plan import GameFile, GameRecord, Plan
from mailbot.files.role_builder import dealt_role
from mailbot.files.setup_checks import goal_faults
from mailbot.files.setups import SetupFile, known_names, load_setup, locate
from mailbot.files.shape import Shaper, adapter
from mailbot.files.text import read_toml
from mailbot.files.thread_table import checked_venue
from mailbot.model.contacts import FORUM, MAIL, WEB
from mailbot.model.values import Clock
from mailbot.model.words import find, suggest

BY_HAND_OFFER = "Or, to resolve this role yourself"


def load_game(
    path: Path, *, by_mail: bool = False, bot: str = "", channels: Collection[str] = (MAIL, FORUM, WEB)
) -> Plan:
    """Read a game file, or raise BadFile with all its faults.

    `bot` is the mailbox's own address, and `channels` are those on which people may have contacts.
    """
    shaper, table = Shaper(), read_toml(path)
    file = shaper.build(GameFile, table)
    if file is None:
        raise BadFile(path, shaper.faults)
    try:
        source = recorded_setup(file.record) if file.record else load_setup(locate(file.setup, path.parent))
    except ValueError as error:
        raise BadFile(path, [*shaper.faults, f"setup: {error}"]) from None
    # A faulty entry has been left out, and the checks that need everyone would only report that again.
    has_everyone = not shaper.has_fault_in("players", "roles", "cards", "backups", "host", "name")
    clock = _clock(shaper, source.clock, file.clock)
    rules = replace(source.setup.rules, **shaper.tidy(Rules, file.rules, "rules"))
    story = {key.lower() if key.lower() in AS_WRITTEN else key: lines for key, lines in file.story.items()}
    setup = replace(source.setup, rules=rules, story=source.setup.story | story)
    if setup.by_hand and not rules.nights:  # an order then has no night to wait for
        by_day = {key: replace(a, when=("day", "pregame")) for key, a in setup.abilities.items() if a.by_hand}
        setup = replace(setup, abilities=setup.abilities | by_day)
    setup, fixed = _roles(shaper, setup, file, has_everyone)
    shaper.report(story_faults(setup, story))
    setup = reworded(_goals(shaper, setup, file), file.wording, shaper)
    if file.thread:
        taken = {bot, *file.host, *file.cohosts}.union(*file.contacts.values())
        venue = checked_venue(shaper, file.thread, path, taken, by_mail=by_mail, has_account=FORUM in channels)
        file = replace(file, thread=venue)
    plan = Plan(path, file, setup, clock, file.seated, fixed)
    shaper.report(channel_faults(file, channels))
    shaper.report(host_faults(file, bot))
    shaper.report(post_limit_faults(file))
    shaper.report(waiting_faults(file, setup))
    check_people(shaper, plan, bot)
    if has_everyone:
        shaper.report(alias_faults(plan))
        shaper.report(character_faults(plan))
    shaper.report(roll_faults(plan))
    if has_everyone and not shaper.has_fault_in("roles", "deal", "cards", "by_hand"):
        shaper.report(table_faults(plan, by_mail))
    if not shaper.faults and not file.record:
        check_promises(shaper, plan)
    if shaper.faults:
        raise BadFile(path, shaper.faults)
    return plan


def recorded_setup(record: GameRecord) -> SetupFile:
    try:
        setup: Setup | None = adapter(Setup).validate_json(record.setup, extra="forbid")
    except ValueError:
        setup = None
    if setup is None or (setup.lot and any(lot_faults(setup.lot))):
        raise ValueError("the copy under [record] is damaged. Export the game again.")
    return SetupFile(with_deals(setup), {})


def _clock(shaper: Shaper, defaults: dict[str, Any], written: dict[str, Any]) -> Clock:
    own = shaper.tidy(Clock, written, "clock")
    clock = Clock(**defaults | own)
    # A setup's `ends_at` suits cycles of whole days. A game with other lengths should not wait for that hour.
    return replace(clock, ends_at="any") if "ends_at" not in own and (clock.night + clock.day) % 86_400 else clock


def _roles(shaper: Shaper, setup: Setup, file: GameFile, has_everyone: bool) -> tuple[Setup, dict[str, str]]:
    """Apply the tables that deal roles. Returns the setup with those roles, and each player's fixed role."""
    fixed, deal, own = dict[str, str](), Counter[str](), dict[str, str]()
    entries: list[tuple[str, str, OwnCard | str]] = [("by_hand", *item) for item in file.by_hand.items()]
    entries += [("cards", *item) for item in file.cards.items()] + [("roles", *item) for item in file.roles.items()]
    for section, key, written in (*entries, *(("deal", role, role) for role in file.deal)):
        try:
            if isinstance(written, OwnCard):
                setup, role = with_card(setup, replace(written, role=written.role or key * (section == "by_hand")))
            elif name := find(written, own):
                role = own[name]
            else:
                setup, role = dealt_role(setup, written)
        except ValueError as error:
            if isinstance(written, OwnCard) or not shaper.has_fault_in("by_hand"):  # which may be why it is unknown
                shaper.fault(f"{section}.{key}", f"{error} {_by_hand_offer(setup, written)}".rstrip())
            continue
        if section == "by_hand":
            own[key] = role
        elif section == "deal":
            deal[role] += file.deal[key]
        elif (player := find(key, file.seated)) in fixed:
            shaper.fault(f"{section}.{key}", f"{player} has been given a role already. Remove one of the two.")
        elif player:
            fixed[player] = role
        elif has_everyone:
            shaper.fault(f"{section}.{key}", f"there is no such player. {suggest(key, file.players)}")
    return replace(setup, deals=(dict(deal),), odds=(), lot=None) if deal else setup, fixed


def _by_hand_offer(setup: Setup, written: OwnCard | str) -> str:
    if isinstance(written, OwnCard) or len(written) > 60:
        return ""
    if setup.by_hand:
        return "Describe it under [by_hand], or give each player a card under [cards]."
    entry = f'{json.dumps(written, ensure_ascii=False)} = "the text of its card"'
    return f"{BY_HAND_OFFER}, add a [by_hand] table with {entry}, and nights_wait = true under [rules]."


def _goals(shaper: Shaper, setup: Setup, file: GameFile) -> Setup:
    """Apply [goals]. An entry either names one of a role's secret goals, or spells out a new goal for it."""
    shaper.known = known_names(vars(setup))
    roles = dict(setup.roles)
    for written, value in file.goals.items():
        place = f"goals.{written}"
        if (name := shaper.tidy(Annotated[str, "role"], written, place)) is None:
            continue
        options = roles[name].secret_goals
        if not isinstance(value, str):
            key, goal = "host", shaper.build(Goal, value, place)
        elif key := find(value, options) or "":
            goal = options[key]
        else:
            shaper.fault(place, f'"{value}" is none of this role\'s secret goals. {suggest(value, options)}')
            continue
        if goal:
            shaper.report(goal_faults(setup, place, goal, name))
            roles[name] = replace(roles[name], secret_goals={key: goal}) if options else replace(roles[name], goal=goal)
    return replace(setup, roles=roles)
