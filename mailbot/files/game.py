"""A game file, for `start`, `play` and `simulate` alike."""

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
from engine.setup import VOCABULARY, Count, Goal, Rules, Setup
from engine.state import EDITION
from mailbot.errors import BadFile
from mailbot.files.deals import lot_faults, with_deals
from mailbot.files.own_words import OwnWords, reworded, story_faults
from mailbot.files.role_builder import dealt_role
from mailbot.files.setup_checks import goal_faults
from mailbot.files.setups import SetupFile, known_names, load_setup, locate
from mailbot.files.shape import Shaper, adapter
from mailbot.files.text import read_toml
from mailbot.files.thread_table import checked_venue
from mailbot.model.contacts import MAIL, read_contact
from mailbot.model.rulings import AnyRuling
from mailbot.model.values import Clock, Hosting, Name, Signup, Venue, Zone
from mailbot.model.views import Undone
from mailbot.model.words import find, fold, suggest
from mailbot.parse.lexicon import name_clash

_LAST_PHASE = 999
NOBODY_FITS = "{role} is to be told of a player, and this deal has none who fits. Add one, or change it."


def _phase(text: str) -> str:
    found = re.fullmatch(r"(n|d|t)(?:ight|ay|wilight)?0*(\d{1,9})", "n0" if fold(text) == "pregame" else fold(text))
    if not found or not (found[1] != "n") <= int(found[2]) <= _LAST_PHASE:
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


def _given(phases: Any) -> Any:
    try:
        return adapter(dict[str, Given]).validate_python(phases, extra="forbid")
    except ValueError:
        raise ValueError("these have been changed, or a newer mailbot wrote them. Export the game again.") from None


def _contact(text: str) -> str:
    """Any channel's name passes here. `_check_channels` refuses those that are not there."""
    return str(read_contact(text, {MAIL, text.strip().partition(":")[0]} - {"mailto"}))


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
    """The commands that made one phase of an exported game. Its `orders` are these, spelled for people."""

    rulings: tuple[AnyRuling, ...] = ()
    orders: dict[str, tuple[Request, ...]] = field(default_factory=dict)
    edition: Annotated[int, Field(ge=1, le=EDITION)] = 1  # of the rules under which it was played


@dataclass(frozen=True)
class GameRecord:
    """What an export adds."""

    commitment: str
    salt: str
    setup: str
    fixed: dict[str, str] = field(default_factory=dict)
    winners: tuple[str, ...] = ()
    dice: dict[str, tuple[int, ...]] = field(default_factory=dict)
    phases: dict[str, Any] = field(default_factory=dict)
    vocabulary: Annotated[int, _vocabulary] = 1  # of its setup
    commands: Annotated[Any, _given] = None  # for each phase; the first release's exports have none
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
    story: dict[str, tuple[str, ...]] = field(default_factory=dict)
    wording: OwnWords = field(default_factory=OwnWords)
    goals: dict[str, Any] = field(default_factory=dict)
    orders: dict[PhaseKey, Annotated[Any, _mails]] = field(default_factory=dict)
    rolls: dict[PhaseKey, Count] = field(default_factory=dict)
    thread: Venue | None = None
    cohosts: tuple[ContactText, ...] = ()


@dataclass(frozen=True)
class Plan:
    """A game file made ready: its setup carries the file's rules, goals and deal."""

    path: Path
    file: GameFile
    setup: Setup
    clock: Clock
    players: tuple[str, ...]
    fixed: dict[str, str]

    @property
    def aliases(self) -> dict[str, tuple[str, ...]]:
        """By each person's name as their own table spells it. With sign-ups, it may be one who is yet to join."""
        people = (*self.players, *self.file.backups)
        return {find(name, people) or name: aliases for name, aliases in self.file.aliases.items()}

    @property
    def setup_name(self) -> str:
        """The setup without its folder, which is nobody else's business."""
        return Path(self.file.setup.replace("\\", "/")).name


def load_game(path: Path, *, by_mail: bool = False, bot: str = "", channels: Collection[str] = (MAIL,)) -> Plan:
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
    whole = not any(fault.startswith(("players", "roles", "backups", "host", "name")) for fault in shaper.faults)
    clock = _clock(shaper, source.clock, file.clock)
    rules = replace(source.setup.rules, **shaper.tidy(Rules, file.rules, "rules"))
    setup, fixed = _roles(
        shaper, replace(source.setup, rules=rules, story=source.setup.story | file.story), file, whole
    )
    for place, fault in story_faults(setup, file.story):
        shaper.fault(place, fault)
    setup = reworded(_goals(shaper, setup, file), file.wording, shaper)
    if file.thread:
        file = replace(file, thread=checked_venue(shaper, file.thread, path, _addresses(file, bot), by_mail=by_mail))
    plan = Plan(path, file, setup, clock, tuple(file.players or file.roles), fixed)
    _check_channels(shaper, file, channels)
    _check_hosts(shaper, file, bot)
    _check_people(shaper, plan, bot)
    if whole:
        _check_aliases(shaper, plan)
    _check_rolls(shaper, plan)
    if whole and not any(fault.startswith(("roles", "deal")) for fault in shaper.faults):
        _check_table(shaper, plan, by_mail)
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


def _addresses(file: GameFile, bot: str) -> set[str]:
    people = (*file.players.values(), *file.backups.values(), *file.spectators.values())
    return {bot, *file.host, *file.cohosts, *(address for contact in people for address in contact.address)}


def _clock(shaper: Shaper, defaults: dict[str, Any], written: dict[str, Any]) -> Clock:
    own = shaper.tidy(Clock, written, "clock")
    clock = Clock(**defaults | own)
    # A setup's hour suits its whole days. A game of shorter phases should not wait for it.
    return replace(clock, ends_at="any") if "ends_at" not in own and (clock.night + clock.day) % 86_400 else clock


def _roles(shaper: Shaper, setup: Setup, file: GameFile, whole: bool) -> tuple[Setup, dict[str, str]]:
    fixed: dict[str, str] = {}
    deal: Counter[str] = Counter()
    for section, key, written in (
        *(("roles", *item) for item in file.roles.items()),
        *(("deal", k, k) for k in file.deal),
    ):
        try:
            setup, role = dealt_role(setup, written)
        except ValueError as error:
            shaper.fault(f"{section}.{key}", str(error))
            continue
        if section == "deal":
            deal[role] += file.deal[key]
        elif player := find(key, file.players or file.roles):
            fixed[player] = role
        elif whole:
            shaper.fault(f"roles.{key}", f"there is no such player. {suggest(key, file.players)}")
    return replace(setup, deals=(dict(deal),), odds=(), lot=None) if deal else setup, fixed


def _goals(shaper: Shaper, setup: Setup, file: GameFile) -> Setup:
    """Fix a role's secret goal by its name, or write it another."""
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
        for _, message in goal_faults(setup, place, goal, name) if goal else ():
            shaper.fault(place, message)
        if goal:
            roles[name] = replace(roles[name], secret_goals={key: goal}) if options else replace(roles[name], goal=goal)
    return replace(setup, roles=roles)


def _check_channels(shaper: Shaper, file: GameFile, channels: Collection[str]) -> None:
    listed = {"players": file.players, "backups": file.backups, "spectators": file.spectators}
    places = {f"{key}.{name}": entry.address for key, people in listed.items() for name, entry in people.items()}
    for place, contacts in (places | {"host": file.host, "cohosts": file.cohosts}).items():
        for text in contacts:
            try:
                read_contact(text, channels)
            except ValueError as error:
                shaper.fault(place, str(error))


def _check_hosts(shaper: Shaper, file: GameFile, bot: str) -> None:
    for key, addresses in (("host", file.host), ("cohosts", file.cohosts)):
        if bot in addresses:
            shaper.fault(key, f"{bot} is the bot's own address. Give one at which a person reads the digests.")
    for address in set(file.host) & set(file.cohosts):
        shaper.fault("cohosts", f"{address} is the host's address. Remove it from one of the two.")
    listed = (("players", file.players), ("backups", file.backups), ("spectators", file.spectators))
    places = [f"{key}.{name}" for key, own in listed for name in own if set(own[name].address) & set(file.host)]
    for place in places[1:] if file.hosting.host_plays else ():
        shaper.fault(place, f"this has an address of the host's, and so has {places[0]}. The host can have one seat.")
    for place in () if file.hosting.host_plays else places:
        shaper.fault(
            place,
            "this is also the address of the host, who sees every role. Give each an address of their own, "
            "or to host and play, put host_plays = true under [hosting].",
        )
    if file.hosting.host_plays and file.hosting.approve and not file.cohosts:
        shaper.fault("hosting.approve", "a host who plays cannot be shown a result. Remove this, or add `cohosts`.")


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
            if contact and not contact.address and not any(fault.startswith(place) for fault in shaper.faults):
                shaper.fault(place, "there is no address. Add one.")
            for mail in contact.address if contact else ():
                if (owner := owners.setdefault(mail, place)) != place:
                    shaper.fault(place, f"{mail} is also the address of {owner}. Give each an address of their own.")


def _check_aliases(shaper: Shaper, plan: Plan) -> None:
    people = (*plan.players, *plan.file.backups)
    owners = {fold(name): name for name in (*people, *plan.file.spectators)}
    for written, aliases in plan.file.aliases.items():
        place, name = f"aliases.{written}", find(written, people) or written
        if name not in people and plan.players and plan.file.signup is None:
            shaper.fault(place, f"there is no such player. {suggest(written, people)}")
        elif sum(fold(other) == fold(written) for other in plan.file.aliases) > 1:
            shaper.fault(place, f"{name} is listed twice. Put all the aliases in one list.")
        for alias in aliases:
            if (owner := owners.setdefault(fold(alias), name)) != name:
                shaper.fault(place, f'"{alias}" also stands for {owner}. Remove it, or choose another.')
            elif clash := name_clash(plan.setup, alias):
                shaper.fault(place, f'in an order "{alias}" would be taken for "{clash}". Choose another.')


def _check_rolls(shaper: Shaper, plan: Plan) -> None:
    sides = min((role.die for role in plan.setup.roles.values() if role.die), default=0)
    for phase, roll in plan.file.rolls.items():
        if not phase.startswith("N"):
            shaper.fault(f"rolls.{phase}", "a die is rolled at night. Name a night.")
        elif 0 < sides < roll:
            shaper.fault(f"rolls.{phase}", f"the die has {sides} sides. Write a number from 1 to {sides}.")


def _check_table(shaper: Shaper, plan: Plan, by_mail: bool) -> None:
    file, setup, count = plan.file, plan.setup, len(plan.players)
    signups = not file.players or file.signup is not None
    if by_mail:
        for key in (key for key in ("name", "host", *["players"] * bool(file.roles)) if not getattr(file, key)):
            shaper.fault(key, "a game by mail needs this key. Add it.")
        for key in (key for key in ("orders", "rolls", "record") if getattr(file, key)):
            shaper.fault(key, "this is for `mailbot play` only. Remove it to start a game by mail.")
        if not signups and (needed := backups_needed(setup, plan.fixed)) > len(file.backups):
            shaper.fault(
                "backups", f"a player can be replaced in {setup.title}, so it needs {needed}. Add a [backups] table."
            )
    sizes = sorted({sum(deal.values()) for deal in setup.deals})
    if not sizes and (not count or len(plan.fixed) < count):
        shaper.fault(
            "roles",
            f"{setup.title} deals no roles itself. Give every player one under [roles], or list them under [deal].",
        )
    elif not sizes and len({setup.roles[role].faction for role in plan.fixed.values()}) < 2:
        shaper.fault("roles", "all these roles are of one faction, so the game is over at once. Add an opponent.")
    elif sizes and signups and by_mail and count < max(sizes):
        if not possible_deals(setup, max(sizes), plan.fixed):
            shaper.fault("roles", f"no deal of {setup.title} has these roles. Change them.")
    elif count and sizes and count not in sizes and file.deal:
        shaper.fault("deal", f"this has {sizes[0]} roles for {count} players. Add or remove some of either.")
    elif count and sizes and count not in sizes:
        takes = " or ".join(map(str, sizes))
        shaper.fault(
            "players" if file.players else "roles",
            f"there are {count} players, and {setup.title} takes {takes}. Add or remove some.",
        )
    elif count and not possible_deals(setup, count, plan.fixed):
        spare = min((Counter(plan.fixed.values()) - Counter(deal) for deal in setup.deals), key=Counter.total)
        shaper.fault(
            "roles", f"no deal of {setup.title} has these roles: there is too much of {', '.join(spare)}. Change that."
        )


def _check_promises(shaper: Shaper, plan: Plan) -> None:
    """A card that promises a name must have one to give, as far as that can be told before the deal."""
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
