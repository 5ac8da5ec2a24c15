"""The checks on a newcomer's name and contact."""

from engine.orders import Refusal, Refused
from mailbot.hosting.commands.context import refusing
from mailbot.hosting.creation import table_size
from mailbot.hosting.unit import Unit
from mailbot.model import values
from mailbot.model.commands import Part
from mailbot.model.contacts import FORUM, MAIL, WEB, Contact, by_mail, read_contact
from mailbot.model.records import Game, Person
from mailbot.model.values import is_same_mailbox
from mailbot.model.words import fold
from mailbot.parse.lexicon import name_clash
from mailbot.parse.signup import confusable
from mailbot.store import threads

MOST_PEOPLE = 200


def forget_dropped(game: Game, name: str, only_at: str | None = None) -> None:
    """Forget a dropped backup or spectator so that they can be added again; with `only_at`, only at that address."""
    for person in list(game.people):
        # A backup who has said that they are not free has left too, but still gets the news.
        has_left = person.muted or person.presence.asked_in is not None
        was_dropped = has_left and person.name not in game.seated and fold(person.name) == fold(name)
        if was_dropped and (only_at is None or only_at in map(str, person.contacts)):
            game.people.remove(person)


def check_contact(unit: Unit, game: Game, written: str, owner: Person | None = None) -> Contact:
    """Read a contact that is to be `owner`'s, or a newcomer's. Raises Refused if it is malformed or someone else's."""
    with refusing(_unusable(unit, written)):
        contact = read_contact(written, unit.channels_for(game.organiser))
    if is_a_list(unit, game, contact):
        raise Refused(Refusal("address_is_a_list", name=str(contact)))
    # A host who plays may use their own contact for their own seat, but for nobody else's.
    is_playing_hosts = game.host_plays and contact in game.host.contacts and owner is game.playing_host
    is_a_hosts = game.host_at(contact) and not is_playing_hosts
    if is_a_hosts or contact == by_mail(unit.bot) or game.person_at(contact) not in (None, owner):
        raise Refused(Refusal("address_taken", name=str(contact)))
    return contact


def _unusable(unit: Unit, written: str) -> Refusal:
    """Why a contact cannot be read."""
    if written.lower().startswith(f"{FORUM}:"):
        return Refusal("no_forum", name=written)
    if written.lower().partition(":")[0] == WEB:
        return Refusal("no_site")
    return Refusal("bad_address" if MAIL in unit.channels else "no_mailbox", name=written)


def is_a_list(unit: Unit, game: Game, contact: Contact) -> bool:
    """Whether mail to this contact would be posted in a game's thread."""
    own = [game.thread.list] if game.thread else []
    return is_same_mailbox(str(contact), [*own, *threads.followed(unit.db)])


def check_newcomer(game: Game, part: Part, written: str, *, by_the_host: bool = False) -> str:
    """Return the tidied name, or raise Refused. Only `by_the_host` checks it against the verbs of secret roles."""
    with refusing(Refusal("bad_name")):
        name = values.name(written)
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
