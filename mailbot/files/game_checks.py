"""Check a game file as a whole: its people, its hosts and its deal."""

from collections import Counter
from collections.abc import Collection

from engine.chance import Chance
from engine.events import private
from engine.phases import begin, possible_deals
from engine.setup import Setup
from mailbot.files.plan import GameFile, Plan, backups_needed, seating
from mailbot.files.rule_checks import Faults
from mailbot.files.shape import Shaper
from mailbot.model.contacts import MAIL, WEB, read_contact
from mailbot.model.words import find, fold, suggest
from mailbot.parse.lexicon import name_clash

NOBODY_FITS = "{role} is to be told of a player, and this deal has none who fits. Add one, or change it."


def channel_faults(file: GameFile, channels: Collection[str]) -> Faults:
    if file.thread and file.thread.list and MAIL not in channels:
        yield "thread.list", "a list needs a mailbox. Add [mail] to the configuration, or give a topic's `url`."
    for place, text in file.every_contact:
        try:
            read_contact(text, channels)
        except ValueError as error:
            yield place, str(error)


def host_faults(file: GameFile, bot: str) -> Faults:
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


def post_limit_faults(file: GameFile) -> Faults:
    if 0 < file.hosting.max_posts < file.hosting.min_posts:
        yield "hosting.max_posts", "this is less than `min_posts`. Raise it, or lower that."


def waiting_faults(file: GameFile, setup: Setup) -> Faults:
    if not setup.rules.nights_wait and any(ability.by_hand for ability in setup.abilities.values()):
        why = "you resolve something by hand, so every night must wait for you, or a wait would give that away"
        yield "rules.nights_wait", f"{why}. Put nights_wait = true under [rules]."
    elif setup.rules.nights_wait and file.hosting.host_plays and not file.cohosts:
        yield "hosting.host_plays", "each night of this game waits for someone who sees every role. Add a cohost."


def check_people(shaper: Shaper, plan: Plan, bot: str) -> None:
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
            if contact and not contact.contacts and not shaper.has_fault_in(place):
                shaper.fault(place, "there is no address. Add one.")
            if contact and contact.heads and file.hosting.host_plays and set(contact.contacts) & set(file.host):
                shaper.fault(place, "the other heads could give the host's commands. Take a seat of your own.")
            for mail in contact.contacts if contact else ():
                if (owner := owners.setdefault(mail, place)) != place:
                    shaper.fault(place, f"{mail} is also the address of {owner}. Give each an address of their own.")


def alias_faults(plan: Plan) -> Faults:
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


def character_faults(plan: Plan) -> Faults:
    for name in plan.file.wording.players if plan.players and plan.file.signup is None else ():
        if not find(name, plan.players):
            yield f"wording.players.{name}", f"there is no such player. {suggest(name, plan.players)}"


def roll_faults(plan: Plan) -> Faults:
    sides = min((role.die for role in plan.setup.roles.values() if role.die), default=0)
    for phase, roll in plan.file.rolls.items():
        if not phase.startswith("N"):
            yield f"rolls.{phase}", "a die is rolled at night. Name a night."
        elif 0 < sides < roll:
            yield f"rolls.{phase}", f"the die has {sides} sides. Write a number from 1 to {sides}."


def table_faults(plan: Plan, by_mail: bool) -> Faults:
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


def check_promises(shaper: Shaper, plan: Plan) -> None:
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
