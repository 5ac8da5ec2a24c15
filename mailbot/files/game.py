"""Load and check a game file, as `start`, `play` and `simulate` all do."""

import json
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import Field

from engine.chance import Chance
from engine.events import private
from engine.limits import backups_for
from engine.orders import Request
from engine.phases import begin, possible_deals
from engine.rule import Count, Goal
from engine.setup import VOCABULARY, Rules, Setup
from engine.state import EDITION
from mailbot.errors import BadFile
from mailbot.files.cards import OwnCard, with_card
from mailbot.files.deals import lot_faults, with_deals
from mailbot.files.own_words import OwnWords, reworded, story_faults
from mailbot.files.role_builder import dealt_role
from mailbot.files.rule_checks import Faults
from mailbot.files.setup_checks import goal_faults
from mailbot.files.setups import SetupFile, known_names, load_setup, locate
from mailbot.files.shape import Shaper, adapter
from mailbot.files.text import read_toml
from mailbot.files.thread_table import checked_venue
from mailbot.model.contacts import FORUM, MAIL, WEB, read_contact
from mailbot.model.rulings import AnyRuling
from mailbot.model.values import OWNER, Clock, Hosting, Name, Organiser, Signup, Venue, Zone
from mailbot.model.views import Undone
from mailbot.model.words import find, fold, suggest
from mailbot.parse.lexicon import name_clash

_LAST_PHASE = 999
BY_HAND_OFFER = "Or, to resolve this role yourself"
NOBODY_FITS = "{role} is to be told of a player, and this deal has none who fits. Add one, or change it."


def _phase(text: str) -> str:
    found = re.fullmatch(r"(n|d|t)(?:ight|ay|wilight)?0*(\d{1,9})", "n0" if fold(text) == "pregame" else fold(text))
    if not found or int(found[2]) > _LAST_PHASE or (int(found[2]) == 0 and found[1] != "n"):
        raise ValueError(f'"{text}" is not a phase. Write it like N1, D2 or T1.')
    return found[1].upper() + found[2]


def _mails(value: Any) -> list[str]:
    mails = value.split("\n") if isinstance(value, str) else value
    if not isinstance(mails, list) or not all(isinstance(mail, str) for mail in mails):
        raise ValueError(
            'this must be a list of mails, like ["Rudi: spy Japan"], or one text with a mail on each line.'
        )
    return [mail.strip() for mail in mails if mail.strip()]


def _vocabulary(version: int) -> int:
    if version > VOCABULARY:
        raise ValueError(
            f"a newer mailbot wrote this, in vocabulary {version}; this one knows {VOCABULARY}. Upgrade it."
        )
    return version


def _recorded_commands(phases: Any) -> Any:
    try:
        return adapter(dict[str, Given]).validate_python(phases, extra="forbid")
    except ValueError:
        raise ValueError("these have been changed, or a newer mailbot wrote them. Export the game again.") from None


def _contact(text: str) -> str:
    """Accept a contact on any channel. `_channel_faults` later refuses the channels that are not configured."""
    channel, colon, _ = text.strip().lower().partition(":")
    if not colon and "@" not in text and channel not in ("", WEB):
        raise ValueError(f'"{text}" is not a mail address. Write it like "rudi@example.org", "forum:{text}" or "web".')
    return str(read_contact(text, {MAIL, channel} - {"mailto"}))


PhaseKey = Annotated[str, _phase]
ContactText = Annotated[str, _contact]


@dataclass(frozen=True)
class Listing:
    """A person's entry under [players], [backups] or [spectators]."""

    SHORT: ClassVar[str] = "address"
    address: tuple[ContactText, ...]
    timezone: Zone | None = None


@dataclass(frozen=True)
class Given:
    """The commands that made one phase of an exported game. The export's [orders] table spells them for people."""

    rulings: tuple[AnyRuling, ...] = ()
    orders: dict[str, tuple[Request, ...]] = field(default_factory=dict)
    edition: Annotated[int, Field(ge=1, le=EDITION)] = 1  # of the rules under which it was played


@dataclass(frozen=True)
class GameRecord:
    """The [record] table, which an export adds to a game file."""

    commitment: str
    salt: str
    setup: str
    fixed: dict[str, str] = field(default_factory=dict)
    winners: tuple[str, ...] = ()
    dice: dict[str, tuple[int, ...]] = field(default_factory=dict)
    phases: dict[str, Any] = field(default_factory=dict)
    vocabulary: Annotated[int, _vocabulary] = 1  # of its setup
    commands: Annotated[Any, _recorded_commands] = None  # for each phase; the first release's exports have none
    conditional: dict[str, tuple[str, ...]] = field(default_factory=dict)  # for people to read; a replay needs none
    undone: tuple[Undone, ...] = ()


@dataclass(frozen=True)
class GameFile:
    """The keys of the file, as written."""

    setup: str
    name: Name = ""
    host: tuple[ContactText, ...] = ()
    seed: int | None = None
    clock: dict[str, Any] = field(default_factory=dict)
    rules: dict[str, Any] = field(default_factory=dict)
    players: dict[Name, Listing] = field(default_factory=dict)
    backups: dict[Name, Listing] = field(default_factory=dict)
    spectators: dict[Name, Listing] = field(default_factory=dict)
    aliases: dict[Name, tuple[Name, ...]] = field(default_factory=dict)
    signup: Signup | None = None
    hosting: Hosting = field(default_factory=Hosting)
    record: GameRecord | None = None
    roles: dict[Name, str] = field(default_factory=dict)
    deal: dict[str, Count] = field(default_factory=dict)
    cards: dict[Name, OwnCard] = field(default_factory=dict)  # by player
    by_hand: dict[Name, OwnCard] = field(default_factory=dict)  # by the name under which [roles] and [deal] deal it
    story: dict[str, tuple[str, ...]] = field(default_factory=dict)
    wording: OwnWords = field(default_factory=OwnWords)
    goals: dict[str, Any] = field(default_factory=dict)
    orders: dict[PhaseKey, Annotated[Any, _mails]] = field(default_factory=dict)
    rolls: dict[PhaseKey, Count] = field(default_factory=dict)
    thread: Venue | None = None
    cohosts: tuple[ContactText, ...] = ()

    @property
    def seated(self) -> tuple[str, ...]:
        """The players. A rehearsal may name them only by giving them roles."""
        return tuple(self.players or dict.fromkeys((*self.roles, *self.cards)))

    @property
    def contacts(self) -> dict[str, tuple[str, ...]]:
        """The contacts of each player, backup and spectator, by the place of their entry, such as "players.Rudi"."""
        tables = {"players": self.players, "backups": self.backups, "spectators": self.spectators}
        return {f"{key}.{name}": entry.address for key, people in tables.items() for name, entry in people.items()}

    @property
    def every_contact(self) -> list[tuple[str, str]]:
        """Each contact in the file, the hosts' too, after the place of its entry."""
        places = {"host": self.host, "cohosts": self.cohosts} | self.contacts
        return [(place, written) for place, contacts in places.items() for written in contacts]


@dataclass(frozen=True)
class Plan:
    """A loaded game file. Its setup has the file's rules, goals and deal applied."""

    path: Path
    file: GameFile
    setup: Setup
    clock: Clock
    players: tuple[str, ...]
    fixed: dict[str, str]
    organiser: Organiser = OWNER

    @property
    def aliases(self) -> dict[str, tuple[str, ...]]:
        """The aliases, by each name as [players] or [backups] spells it. With sign-ups, a name may be in neither."""
        people = (*self.players, *self.file.backups)
        return {find(name, people) or name: aliases for name, aliases in self.file.aliases.items()}

    @property
    def setup_name(self) -> str:
        """The setup's file name. Its folder is left out, since players should not see the host's paths."""
        return Path(self.file.setup.replace("\\", "/")).name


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
    setup = replace(source.setup, rules=rules, story=source.setup.story | file.story)
    if setup.by_hand and not rules.nights:  # an order then has no night to wait for
        by_day = {key: replace(a, when=("day", "pregame")) for key, a in setup.abilities.items() if a.by_hand}
        setup = replace(setup, abilities=setup.abilities | by_day)
    setup, fixed = _roles(shaper, setup, file, has_everyone)
    shaper.report(story_faults(setup, file.story))
    setup = reworded(_goals(shaper, setup, file), file.wording, shaper)
    if file.thread:
        taken = {bot, *file.host, *file.cohosts}.union(*file.contacts.values())
        venue = checked_venue(shaper, file.thread, path, taken, by_mail=by_mail, has_account=FORUM in channels)
        file = replace(file, thread=venue)
    plan = Plan(path, file, setup, clock, file.seated, fixed)
    shaper.report(_channel_faults(file, channels))
    shaper.report(_host_faults(file, bot))
    shaper.report(_waiting_faults(file, setup))
    _check_people(shaper, plan, bot)
    if has_everyone:
        shaper.report(_alias_faults(plan))
    shaper.report(_roll_faults(plan))
    if has_everyone and not shaper.has_fault_in("roles", "deal", "cards", "by_hand"):
        shaper.report(_table_faults(plan, by_mail))
    if not shaper.faults and not file.record:
        _check_promises(shaper, plan)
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


def _channel_faults(file: GameFile, channels: Collection[str]) -> Faults:
    if file.thread and file.thread.list and MAIL not in channels:
        yield "thread.list", "a list needs a mailbox. Add [mail] to the configuration, or give a topic's `url`."
    for place, text in file.every_contact:
        try:
            read_contact(text, channels)
        except ValueError as error:
            yield place, str(error)


def _host_faults(file: GameFile, bot: str) -> Faults:
    for key, addresses in (("host", file.host), ("cohosts", file.cohosts)):
        if bot in addresses:
            yield key, f"{bot} is the bot's own address. Give one at which a person reads the digests."
    for address in set(file.host) & set(file.cohosts):
        yield "cohosts", f"{address} is the host's address. Remove it from one of the two."
    places = [place for place, contacts in file.contacts.items() if set(contacts) & set(file.host)]
    for place in places:
        if not file.hosting.host_plays:
            fix = "Give each an address of their own, or to host and play, put host_plays = true under [hosting]."
            yield place, f"this is also the address of the host, who sees every role. {fix}"
        elif place != places[0]:
            yield place, f"this has an address of the host's, and so has {places[0]}. The host can have one seat."
    if file.hosting.host_plays and any(cohost.startswith(f"{WEB}:") for cohost in file.cohosts):
        yield "cohosts", "a host who plays cannot hand on a cohost's link, which shows every role. Give an address."
    if file.hosting.host_plays and file.hosting.approve and not file.cohosts:
        yield "hosting.approve", "a host who plays cannot be shown a result. Remove this, or add `cohosts`."


def _waiting_faults(file: GameFile, setup: Setup) -> Faults:
    if not setup.rules.nights_wait and any(ability.by_hand for ability in setup.abilities.values()):
        why = "you resolve something by hand, so every night must wait for you, or a wait would give that away"
        yield "rules.nights_wait", f"{why}. Put nights_wait = true under [rules]."
    elif setup.rules.nights_wait and file.hosting.host_plays and not file.cohosts:
        yield "hosting.host_plays", "each night of this game waits for someone who sees every role. Add a cohost."


def _check_people(shaper: Shaper, plan: Plan, bot: str) -> None:
    file, names = plan.file, dict[str, str]()
    owners = dict.fromkeys(file.cohosts, "a cohost, who sees every role") | {bot: "the bot itself"}
    seated = ("players" if file.players else "roles", {name: file.players.get(name) for name in plan.players})
    for section, people in (seated, ("backups", file.backups), ("spectators", file.spectators)):
        for name, contact in people.items():
            place = f"{section}.{name}"
            if (twin := names.setdefault(fold(name), place)) != place:
                shaper.fault(place, f"this name reads the same as {twin}. Rename one.")
            if clash := name_clash(plan.setup, name):
                shaper.fault(place, f'in an order this name would be taken for "{clash}". Choose another.')
            if contact and not contact.address and not shaper.has_fault_in(place):
                shaper.fault(place, "there is no address. Add one.")
            for mail in contact.address if contact else ():
                if (owner := owners.setdefault(mail, place)) != place:
                    shaper.fault(place, f"{mail} is also the address of {owner}. Give each an address of their own.")


def _alias_faults(plan: Plan) -> Faults:
    people = (*plan.players, *plan.file.backups)
    owners = {fold(name): name for name in (*people, *plan.file.spectators)}
    for written, aliases in plan.file.aliases.items():
        place, name = f"aliases.{written}", find(written, people) or written
        if name not in people and plan.players and plan.file.signup is None:
            yield place, f"there is no such player. {suggest(written, people)}"
        elif sum(fold(other) == fold(written) for other in plan.file.aliases) > 1:
            yield place, f"{name} is listed twice. Put all the aliases in one list."
        for alias in aliases:
            if (owner := owners.setdefault(fold(alias), name)) != name:
                yield place, f'"{alias}" also stands for {owner}. Remove it, or choose another.'
            elif clash := name_clash(plan.setup, alias):
                yield place, f'in an order "{alias}" would be taken for "{clash}". Choose another.'


def _roll_faults(plan: Plan) -> Faults:
    sides = min((role.die for role in plan.setup.roles.values() if role.die), default=0)
    for phase, roll in plan.file.rolls.items():
        if not phase.startswith("N"):
            yield f"rolls.{phase}", "a die is rolled at night. Name a night."
        elif 0 < sides < roll:
            yield f"rolls.{phase}", f"the die has {sides} sides. Write a number from 1 to {sides}."


def _table_faults(plan: Plan, by_mail: bool) -> Faults:
    """Check that the game can start: that it has the keys which it needs, and that some deal seats its players."""
    file, setup, count = plan.file, plan.setup, len(plan.players)
    signups = not file.players or file.signup is not None
    if by_mail:
        for key in ("name", "host", "players") if file.roles or file.cards else ("name", "host"):
            if not getattr(file, key):
                yield key, "a hosted game needs this key. Add it."
        for key in (key for key in ("orders", "rolls", "record") if getattr(file, key)):
            yield key, "this is for `mailbot play` only. Remove it to start the game."
        if not signups and (needed := backups_needed(setup, plan.fixed)) > len(file.backups):
            yield "backups", f"a player can be replaced in {setup.title}, so it needs {needed}. Add a [backups] table."
    sizes = setup.sizes
    if not sizes and setup.by_hand and (not count or len(plan.fixed) < count):
        without = ", ".join(player for player in plan.players if player not in plan.fixed) or "each player"
        example = '{ role = "The Ghost", side = "Ghosts", text = "..." }'
        yield "cards", f"a card is missing. Give one to {without} under [cards], like NAME = {example}."
    elif not sizes and (not count or len(plan.fixed) < count):
        fix = "Give every player one under [roles], or list them under [deal]."
        yield "roles", f"{setup.title} deals no roles itself. {fix}"
    elif not (sizes or setup.by_hand) and len({setup.roles[role].faction for role in plan.fixed.values()}) < 2:
        yield "roles", "all these roles are of one faction, so the game is over at once. Add an opponent."
    elif sizes and signups and by_mail and count < max(sizes):
        if not possible_deals(setup, max(sizes), plan.fixed):
            yield "roles", f"no deal of {setup.title} has these roles. Change them."
    elif count and sizes and count not in sizes and file.deal:
        yield "deal", f"this has {sizes[0]} roles for {count} players. Add or remove some of either."
    elif count and sizes and count not in sizes:
        place, takes = "players" if file.players else "roles", " or ".join(map(str, sizes))
        yield place, f"there are {count} players, and {setup.title} takes {takes}. Add or remove some."
    elif count and not possible_deals(setup, count, plan.fixed):
        spare = min((Counter(plan.fixed.values()) - Counter(deal) for deal in setup.deals), key=Counter.total)
        surplus = ", ".join(spare)
        yield "roles", f"no deal of {setup.title} has these roles: there is too much of {surplus}. Change that."


def _check_promises(shaper: Shaper, plan: Plan) -> None:
    """If a role is to be told of a player at the start, and the deal is certain, check that it has one who fits."""
    setup, players = plan.setup, seating(plan)[0]
    deals = possible_deals(setup, len(players), plan.fixed) if "start" in setup.triggers else []
    if len(deals) != 1:
        return
    opening = begin(setup, players, (), plan.fixed, Chance(0))
    for i, seat in enumerate(opening.state.seats):
        if promises_a_name(setup, seat.role) and not private(opening.events, i):
            shaper.fault("deal" if plan.file.deal else "roles", NOBODY_FITS.format(role=seat.role))


def promises_a_name(setup: Setup, role: str) -> bool:
    """Whether the card of a role from the library says that its holder is told of a player."""
    starting = (setup.rule[key] for key in setup.rules_of(role) if setup.rule[key].trigger == "start")
    tells = (effect for rule in starting for effect in rule.effects if "tells" in effect.spec.traits and effect.on)
    return setup.roles[role].unlisted and any(effect["to"] == ("actor",) and not effect.if_ for effect in tells)


def seating(plan: Plan) -> tuple[list[str], list[str]]:
    """The players and backups, with stand-ins for those that a rehearsal does not name."""
    size = sum(plan.setup.deals[0].values()) if plan.setup.deals else 0
    players = list(plan.players) or [f"Player {n + 1}" for n in range(size)]
    spare = range(len(plan.file.backups), backups_needed(plan.setup, plan.fixed))
    return players, [*plan.file.backups, *(f"Backup {n + 1}" for n in spare)]


def backups_needed(setup: Setup, fixed: dict[str, str]) -> int:
    return max(backups_for(setup, deal) for deal in setup.deals or (Counter(fixed.values()),))
