"""Create a game from a game file, deal the roles, and send the role cards."""

import json
import secrets
from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256

from engine import phases
from engine.events import Event, private, public
from engine.state import Phase, State
from mailbot.errors import BadFile
from mailbot.files.plan import Plan, backups_needed, seating
from mailbot.hosting.alarms import open_timer
from mailbot.hosting.clock import first_deadline, phase_length
from mailbot.hosting.digest import digest_of
from mailbot.hosting.public_count import publish
from mailbot.hosting.talk import beside_news
from mailbot.hosting.unit import Unit, host_notice
from mailbot.hosting.views import card_in
from mailbot.model.answers import History
from mailbot.model.commands import COHOST, HOST
from mailbot.model.contacts import FORUM, Contact, is_web_only, read_contact
from mailbot.model.notices import HostOpening, HostPlays, Opening, RoleCard, SignupsOpen
from mailbot.model.records import Game, Person
from mailbot.model.values import Signup, is_same_mailbox
from mailbot.store import games, talk, threads

_TALK_CAUGHT_UP = 30


def create(unit: Unit, plan: Plan, *, written: bool = False) -> Game:
    """Create and store a game. A `written` one is played from its file's own orders, so nobody has a contact."""
    file, path, followed = plan.file, plan.path, threads.followed(unit.db)
    if games.named(unit.db, file.name) is not None:
        raise BadFile(path, [f'name: there is already a game called "{file.name}". Give this one another name.'])
    if file.thread and file.thread.address in followed:
        raise BadFile(path, ["thread: a game that is not over is played there. Give this one a thread of its own."])

    identified = {} if written else _identified(unit, plan)

    def contacts(addresses: Iterable[str]) -> list[Contact]:
        return [] if written else [identified[address] for address in addresses]

    if written:
        roster, backups = seating(plan)
        people = [Person(name, []) for name in roster + backups]
    else:
        roster, backups, listed = list(file.players), list(file.backups), file.players | file.backups | file.spectators
        people = [
            Person(name, contacts(own.contacts), own.timezone, heads=len(set(own.heads)) or 1)
            for name, own in listed.items()
        ]
        for person in people:
            person.spectator = person.name in file.spectators
    game = Game(
        name=file.name,
        host=Person(HOST, contacts(file.host)),
        setup_id=games.store_setup(unit.db, plan.setup),
        seed=secrets.randbits(63) if file.seed is None else file.seed,
        clock=plan.clock,
        people=people,
        fixed=plan.fixed,
        state=State(Phase("N", 0), (), tuple(backups)),
        setup_name=plan.setup_name,
        salt=secrets.token_hex(16),
        roster=roster,
        signup=None if written else file.signup or (None if roster else Signup()),
        hosting=file.hosting,
        aliases=plan.aliases,
        thread=None if written else file.thread,
        organiser=plan.organiser,
        characters=file.wording.players,
        chats_are_open=True,
        setup=plan.setup,
        written=written,
        rolls=file.rolls if written else {},
    )
    for number, contact in enumerate(dict.fromkeys(contacts(file.cohosts)), 1):
        game.cohosts.append(Person(COHOST if number == 1 else f"{COHOST} {number}", [contact]))
    if game.host_plays:
        fixed = {"seed": file.seed is not None, "roles": plan.fixed, "goals": file.goals, "deal": plan.setup.is_closed}
        game.foreknown = tuple(key for key, is_fixed in fixed.items() if is_fixed)
        for person in people:
            person.contacts = game.with_hosts_contacts(person.contacts)
            person.unclaimed = must_claim(game, person)
    if lists := [contact for contact in game.contacts if is_same_mailbox(str(contact), followed)]:
        raise BadFile(path, [f"{lists[0]} is the list of another game. Give each person their own address."])
    games.add(unit.db, game)
    unit.games[game.id] = game
    if not deal_if_full(unit, game):
        on_a_forum = FORUM in unit.channels_for(game.organiser)
        unclaimed = tuple(person.name for person in people if person.unclaimed)
        unit.tell_host(game, SignupsOpen(table_size(game), unit.bot, on_a_forum, unclaimed), public=True)
        publish_roster(unit, game)
    return game


def must_claim(game: Game, person: Person) -> bool:
    """Whether someone's link could reach them only through a host who plays, and who would then see their card."""
    is_another = not person.spectator and set(person.contacts).isdisjoint(game.host.contacts)
    return game.host_plays and is_another and is_web_only(person.contacts)


def _identified(unit: Unit, plan: Plan) -> dict[str, Contact]:
    """Each contact of a game file, by how it is written. The file's own checks compared only those spellings."""
    found, faults, spellings = dict[str, Contact](), list[str](), dict[Contact, str]()
    for place, written in plan.file.every_contact:
        try:
            contact = found.get(written) or unit.identify(read_contact(written, unit.channels_for(plan.organiser)))
            found[written] = contact
        except ValueError as error:
            faults.append(f"{place}: {error}")
            continue
        if (first := spellings.setdefault(contact, written)) != written:
            faults.append(f"{place}: {written} is the same account as {first}. Give each person their own.")
    if faults:
        raise BadFile(plan.path, faults)
    return found


def publish_roster(unit: Unit, game: Game) -> None:
    """Post who has signed up so far, where members of a forum can sign up in its topic."""
    if FORUM in unit.channels_for(game.organiser) and game.on_a_forum and not game.state.seats and not game.state.over:
        publish(unit, game, "roster", seats=table_size(game), backups_wanted=backups_wanted(game))


def table_size(game: Game) -> int:
    return max(game.setup.sizes, default=len(game.roster))


def backups_wanted(game: Game) -> int:
    return max(0, backups_needed(game.setup, game.fixed) - len(game.state.backups))


def deal_if_full(unit: Unit, game: Game) -> bool:
    is_short = len(game.roster) < table_size(game) and (game.signup or len(game.roster) not in game.setup.sizes)
    waits = is_short or (backups_wanted(game) and not game.written) or any(own.unclaimed for own in game.people)
    if game.state.seats or waits:
        return False
    game.first_backups = backups = list(game.state.backups)
    opening = phases.begin(game.setup, game.roster, backups, game.fixed, game.chance)
    game.state, game.opening_events = opening.state, opening.events
    setup_text = games.setup_text(unit.db, game.setup_id)
    game.commitment = commitment_of(game.salt, game.seed, game.setup_name, setup_text, game.roster, backups, game.fixed)
    open_timer(unit, game, first_deadline(game.clock, unit.now, phase_length(game)), 0)
    unit.tell_all(game, Opening(game.commitment, tuple(public(opening.events))))
    for seat in game.state.in_play:
        game.holder(seat).heard = -1
        send_card(unit, game, seat)
    publish(unit, game, "opening", news=tuple(public(opening.events)), text=game.commitment)
    unit.tell_host(game, HostOpening(game.commitment, digest_of(game.setup, game.state, game.book)))
    if game.host_plays:
        unit.notices.append(host_notice(game, game.host, HostPlays()))
    return True


def send_card(
    unit: Unit, game: Game, seat: int, replaces: str = "", *, catch_up: bool = False, changes: tuple[Event, ...] = ()
) -> None:
    """Send a seat's role card. `catch_up` adds the team's recent talk, for a substitute or a new address."""
    person, held_by = game.holder(seat), set(game.state.former_holders(seat))
    said = talk.past_team_talk(unit.db, game, person.history_from) if catch_up else []
    remarks = [remark for remark in said if held_by & {remark.who, *remark.hearers}][-_TALK_CAUGHT_UP:]
    remarks, card = beside_news(unit, game, person, remarks), card_in(game, seat)
    history = [] if changes else past_results(unit, game, person)
    unit.tell(game, person, RoleCard(card, replaces, history, remarks, changes))


def past_results(unit: Unit, game: Game, person: Person) -> History:
    """What a player's seat has been told, phase by phase, as far back as this player may see."""
    seat = game.state.seat_of.get(person.name)
    if seat is None:
        return []
    told = [(-1, "", game.opening_events)]
    told += [(phase.state.turn, str(phase.state.phase), phase.events) for phase in games.history(unit.db, game)]
    told.append((game.state.turn, str(game.state.phase), tuple(game.events)))
    return [
        (name, own) for turn, name, events in told if turn >= person.history_from and (own := private(events, seat))
    ]


def commitment_of(
    salt: str, seed: int, name: str, setup: str, roster: Sequence[str], backups: Sequence[str], fixed: Mapping[str, str]
) -> str:
    """`name` is the setup's name, and `setup` all of it as JSON. Old exports must verify, so this never changes."""
    parts = [salt, str(seed), name, sha256(setup.encode()).hexdigest(), roster, backups, sorted(fixed.items())]
    return sha256(json.dumps(parts, separators=(",", ":"), ensure_ascii=False).encode()).hexdigest()
