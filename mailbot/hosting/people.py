"""Add someone to a game, or take someone off who has no seat."""

from dataclasses import replace

from engine.orders import Refusal, Refused
from mailbot.hosting.rulings import apply_ruling
from mailbot.hosting.starting import backups_wanted, deal_if_full, table_size
from mailbot.hosting.unit import Unit
from mailbot.model import values
from mailbot.model.commands import Join, Part, Recognised
from mailbot.model.desk import Backup, Drop
from mailbot.model.notes import Note
from mailbot.model.notices import Welcome
from mailbot.model.records import Game, Person
from mailbot.model.values import is_same_mailbox
from mailbot.model.words import fold
from mailbot.parse.confusable import confusable
from mailbot.parse.lexicon import name_clash
from mailbot.store import people, threads

MOST_PEOPLE = 200


def forget_dropped(game: Game, name: str, only_at: str | None = None) -> None:
    """Make way for a backup or a spectator who had been taken off, and comes back."""
    known = game.seated
    dropped = [p for p in game.people if p.muted and p.name not in known and fold(p.name) == fold(name)]
    game.people = [p for p in game.people if p not in dropped or (only_at is not None and only_at not in p.addresses)]


def check_address(unit: Unit, game: Game, written: str, owner: Person | None = None) -> str:
    try:
        address = values.address(written)
    except ValueError:
        raise Refused(Refusal("bad_address", name=written)) from None
    if is_a_list(unit, game, address):
        raise Refused(Refusal("address_is_a_list", name=address))
    hosts = game.desk_of(address) and not (game.host_plays and address in game.host and _may_be_the_host(game, owner))
    if hosts or address == unit.bot or game.person_at(address) not in (None, owner):
        raise Refused(Refusal("address_taken", name=address))
    return address


def is_a_list(unit: Unit, game: Game, address: str) -> bool:
    """Whether mail to this address would be posted in a game's thread."""
    own = [game.thread.list] if game.thread else []
    return is_same_mailbox(address, [*own, *threads.followed(unit.db)])


def _may_be_the_host(game: Game, person: Person | None) -> bool:
    """A newcomer may, but nobody else's place can be made the host's by a change of address."""
    return person is game.playing_host


def check_newcomer(game: Game, part: Part, written: str, *, by_the_host: bool = False) -> str:
    """The tidied name. Only a host who sees every role is told of a clash with a secret role's verb."""
    try:
        name = values.name(written)
    except ValueError:
        raise Refused(Refusal("bad_name")) from None
    if game.state.over:
        raise Refused(Refusal("game_over"))
    no_seat = bool(game.state.seats) or len(game.roster) >= table_size(game)
    if (part == "join" and no_seat) or len(game.people) >= MOST_PEOPLE:
        raise Refused(Refusal("table_full"))
    others = [alias for owner, aliases in game.aliases.items() if fold(owner) != fold(name) for alias in aliases]
    secret = name_clash(game.setup, name) if by_the_host else None
    if other := secret or confusable(name, [*(person.name for person in game.people), *others], game.known_to()):
        raise Refused(Refusal("confusable", name=name, names=(other,)))
    return name


def admit(unit: Unit, game: Game, part: Part, name: str, address: str, *, reply: bool = False) -> Person:
    if part == "join":
        game.roster.append(name)
    elif part == "backup" and game.state.seats:
        apply_ruling(game, Backup(name))
    elif part == "backup":
        game.state = replace(game.state, backups=(*game.state.backups, name))
    game.people.append(person := Person(name, game.with_the_hosts([address]), spectator=part == "spectate"))
    people.index(unit.db, game)
    unit.tell(game, person, Welcome(part, table_size(game), backups_wanted(game), game.commitment), reply=reply)
    return person


def join(unit: Unit, game: Game, wish: Join) -> None:
    try:
        name, address = check_newcomer(game, wish.part, wish.name), wish.address
        if game.person_at(address) or is_a_list(unit, game, address):
            raise Refused(Refusal("address_taken", name=address))
    except Refused:  # their channel has checked, but a restore may since have dropped what made room
        unit.alert(game, Note("set_aside", wish.address, "a sign-up whose place or name is now taken"))
        return
    person = admit(unit, game, wish.part, name, address, reply=True)
    unit.note(game, Note("signed_up", f"{person.name} at {wish.address}", wish.part))
    if not deal_if_full(unit, game) and wish.part == "join" and len(game.roster) == table_size(game):
        unit.alert(game, Note("backup_wanted"))


def recognise(unit: Unit, game: Game, command: Recognised) -> None:
    if command.keep:
        person = game.person(command.name) if command.name else None
        known = person.addresses if person else game.desk_of(command.known_as) or game.host
        known.append(check_address(unit, game, command.address, person))
        people.index(unit.db, game)
        unit.note(game, Note("new_address", command.name or "You", command.address))
        unit.receipt.new_address, unit.receipt.changed = command.address, True


def dismiss(unit: Unit, game: Game, person: Person) -> None:
    if not game.state.seats:
        game.people.remove(person)
        game.roster = [name for name in game.roster if name != person.name]
        game.state = replace(game.state, backups=tuple(name for name in game.state.backups if name != person.name))
        people.index(unit.db, game)
    elif person.name in game.state.backups and game.running:
        apply_ruling(game, Drop(person.name))
    person.muted = True
