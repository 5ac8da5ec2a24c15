"""The commands that add someone to a game, change their contacts or take them off."""

from dataclasses import field, replace
from functools import partial
from typing import Annotated

from engine.orders import Book, Refusal, Refused
from engine.phases import Outcome
from mailbot.hosting.commands.context import Context, HostContext, handler
from mailbot.hosting.creation import backups_wanted, deal_if_full, must_claim, publish_roster, send_card, table_size
from mailbot.hosting.newcomers import check_contact, check_newcomer, forget_dropped, is_a_list
from mailbot.hosting.questions import consents_about
from mailbot.hosting.rulings import apply_ruling
from mailbot.hosting.unit import Unit
from mailbot.hosting.views import is_at_rest
from mailbot.model.commands import NAME, Command, Flag, Form, HostCommand, Known, Part
from mailbot.model.contacts import FORUM, Contact, is_web_only
from mailbot.model.notes import Note
from mailbot.model.notices import FromHost, ProofsVoid, Welcome
from mailbot.model.records import Game, Person
from mailbot.model.rulings import Ruling
from mailbot.model.words import find
from mailbot.store import links, people, questions, threads

_WHO = r"(?P<name>.+?)(?::| is| to| at| =)? "
_CONTACT = r"<?[^ ]+@.+|forum: ?[^ ].*|web"
_ADDRESS = rf"(?P<address>{_CONTACT})"
_form = partial(Form, topic="people", needs_play=False, secretless=True)


_NEW_ADDRESS = rf"(?:of )?{_WHO}(?P<hydra>heads:? )?(?P<addresses>{_CONTACT})"
_OF_A_HYDRA = ', or for a hydra "address NAME heads" and an address for each'


class Address(HostCommand, form=_form("address NAME name@example.org", _NEW_ADDRESS, remark=_OF_A_HYDRA)):
    """Change someone's address."""

    name: Known
    addresses: Annotated[tuple[str, ...], "list"]
    hydra: Flag = False  # each of the addresses gets everything; for a hydra, that holds anyway


@handler
def _address(command: Address, context: HostContext) -> Address:
    unit, game, person = context.unit, context.game, context.game.person(command.name)
    contacts = list(dict.fromkeys(check_contact(unit, game, written, person) for written in command.addresses))
    if game.host_plays and not game.cohosts and person is not game.playing_host and is_web_only(contacts):
        raise Refused(Refusal("no_link_for_host", name=person.name))
    if command.hydra and person is game.playing_host:
        raise Refused(Refusal("playing_head"))
    person.heads = len(contacts) if command.hydra or person.heads > 1 else 1
    retired, seat = tuple(old for old in person.contacts if old not in contacts), game.state.seat_of.get(person.name)
    unit.tell(game, person, ProofsVoid(retired, contacts[0], new_card=seat is not None))
    if person is game.playing_host:
        game.host.contacts = list(contacts)
    was_unclaimed, person.contacts, person.unclaimed = person.unclaimed, contacts, False
    questions.lapse(unit.db, consents_about(unit, game, person.name))
    people.index(unit.db, game)
    if game.on_a_forum and any(contact.channel == FORUM for contact in contacts):
        threads.give_again(unit.db, game.id, game.timer.first_opened)
    if seat is None:
        unit.tell(game, person, FromHost("address"))
        if was_unclaimed and not game.state.over:
            deal_if_full(unit, game)
    else:
        send_card(unit, game, seat, catch_up=True)
    return replace(command, addresses=tuple(map(str, contacts)))


class Player(HostCommand, form=_form("player NAME name@example.org", _WHO + _ADDRESS)):
    """Add a player during sign-ups."""

    name: str
    address: str


_BACKUP = rf"(?P<name>[^@]+?)(?:(?::| is| at| =)? {_ADDRESS})?"


class Backup(Ruling, form=_form("backup NAME name@example.org", _BACKUP, shell=False)):
    """Add a backup."""

    name: str
    address: str = ""  # the game's record keeps none

    @property
    def words(self) -> str:
        return f"backup {self.name}"

    def apply(self, game: Game, book: Book) -> Outcome:
        if find(self.name, game.seated):
            raise Refused(Refusal("confusable", name=self.name, names=(self.name,)))
        return Outcome(replace(game.state, backups=(*game.state.backups, self.name)), book, ())


class Spectator(HostCommand, form=_form("spectator NAME name@example.org", _WHO + _ADDRESS)):
    """Add a spectator."""

    name: str
    address: str


_PARTS: dict[type, Part] = {Player: "join", Backup: "backup", Spectator: "spectate"}


@handler
def _add(command: Player | Backup | Spectator, context: HostContext) -> Player | Backup | Spectator:
    unit, game, part = context.unit, context.game, _PARTS[type(command)]
    forget_dropped(game, command.name, only_at=command.address.lower() if context.host_plays else None)
    if game.written:  # a replay: the name was checked in the original game, perhaps by other rules
        apply_ruling(game, Backup(command.name))
        game.people.append(Person(command.name, []))
        return command
    if not command.address:
        raise Refused(Refusal("host_unclear", name=command.form.example))
    if part == "join" and game.running:
        raise Refused(Refusal("dealt", name=command.name))
    name = check_newcomer(game, part, command.name, by_the_host=not context.host_plays)
    person = admit(unit, game, part, name, check_contact(unit, game, command.address))
    if must_claim(game, person) and not context.by_cohost:
        if game.state.seats:
            raise Refused(Refusal("no_link_for_host", name=name))
        person.unclaimed = True
    deal_if_full(unit, game)
    return replace(command, name=person.name)


def admit(unit: Unit, game: Game, part: Part, name: str, contact: Contact, *, reply: bool = False) -> Person:
    if part == "join":
        game.roster.append(name)
    elif part == "backup" and game.state.seats:
        apply_ruling(game, Backup(name))
    elif part == "backup":
        game.state = replace(game.state, backups=(*game.state.backups, name))
    game.people.append(person := Person(name, game.with_hosts_contacts([contact]), spectator=part == "spectate"))
    people.index(unit.db, game)
    unit.tell(game, person, Welcome(part, table_size(game), backups_wanted(game), game.commitment), reply=reply)
    if part != "spectate":
        publish_roster(unit, game)
    return person


class Join(Command, kind="join", actor="newcomer"):
    """A sign-up, once the newcomer's channel has confirmed it."""

    part: Part
    name: str
    contact: Contact


@handler
def _join(wish: Join, context: Context) -> None:
    unit, game, contact = context.unit, context.game, wish.contact
    try:
        name = check_newcomer(game, wish.part, wish.name)
        if game.person_at(contact) or is_a_list(unit, game, contact):
            raise Refused(Refusal("address_taken", name=str(contact)))
    except Refused:  # the channel checked this, but a restore may have undone whatever freed the place or the name
        unit.alert(game, Note("set_aside", str(contact), "a sign-up whose place or name is now taken"))
        return
    person = admit(unit, game, wish.part, name, contact, reply=True)
    unit.note(game, Note("signed_up", f"{person.name} at {contact}", wish.part))
    is_full = wish.part == "join" and len(game.roster) == table_size(game)
    if not deal_if_full(unit, game) and is_full and backups_wanted(game):
        unit.alert(game, Note("backup_wanted"))


class Drop(Ruling, form=_form("drop NAME", NAME)):
    """Take off someone who has no seat."""

    name: Known
    declined: bool = field(default=False, kw_only=True)  # a backup has said that they are not free

    @property
    def words(self) -> str:
        return f"drop {self.name}"

    @property
    def is_hosts_own(self) -> bool:
        return not self.declined

    def apply(self, game: Game, book: Book) -> Outcome:
        backups = tuple(name for name in game.state.backups if name != self.name)
        return Outcome(replace(game.state, backups=backups), book, ())


@handler
def _drop(command: Drop, context: HostContext) -> None:
    state, seat = context.game.state, context.game.state.seat_of.get(command.name)
    if seat in state.in_play:
        raise Refused(Refusal("has_seat", name=command.name))
    # It is a secret whether a dead player still has a choice to make, so a host who plays can drop none of them.
    if seat is not None and not state.over and (context.host_plays or not is_at_rest(state, seat)):
        raise Refused(Refusal("may_choose", name=command.name))
    dismiss(context.unit, context.game, person := context.game.person(command.name))
    links.retire(context.unit.db, context.game.id, person.contacts)
    if person.unclaimed and not state.over:  # the deal may have waited for them alone
        deal_if_full(context.unit, context.game)


def dismiss(unit: Unit, game: Game, person: Person) -> None:
    if person.name not in game.state.seat_of:
        links.retire(unit.db, game.id, person.contacts)
    if not game.state.seats:
        game.people.remove(person)
        game.roster = [name for name in game.roster if name != person.name]
        game.state = replace(game.state, backups=tuple(name for name in game.state.backups if name != person.name))
        people.index(unit.db, game)
        publish_roster(unit, game)
    elif person.name in game.state.backups and game.running:
        apply_ruling(game, Drop(person.name))
    person.muted = True
