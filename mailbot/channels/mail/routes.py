"""Find a mail's game, and the owner of the key that a mail from an unknown address shows."""

from dataclasses import dataclass

from mailbot.channels.mail.identity.sender import is_live, is_senders, keys_behind_button
from mailbot.channels.subjects import names_another_game, own_games_named
from mailbot.hosting.unit import Unit
from mailbot.model import values
from mailbot.model.contacts import by_mail
from mailbot.model.records import Game, Person
from mailbot.read.mail import Mail
from mailbot.store import people
from mailbot.store.keys import Key


def candidates(unit: Unit, mail: Mail, shown: list[Key]) -> tuple[list[int], bool]:
    """The games that a mail could be for (none for a stranger), and whether to ask its sender which one."""
    own = people.every_game_of(unit.db, by_mail(mail.sender))
    if own and names_another_game(unit.db, mail.subject, own):
        return people.games_of(unit.db, by_mail(mail.sender)), True
    if not own or (len(own) == 1 and all(key.game in own for key in shown)):
        return list(own), False
    proofs = (*keys_behind_button(unit.db, mail), *shown)
    replied = next((key.game for key in proofs if key.game and _has_part(unit, key, mail)), None)
    named = own_games_named(unit.db, mail.subject, own)
    if replied:
        found = [replied] if replied in named or not named else [replied, *named]
    else:
        found = named or people.games_of(unit.db, by_mail(mail.sender))
    return found, len(found) > 1


def _has_part(unit: Unit, key: Key, mail: Mail) -> bool:
    game = unit.game(key.game or 0)
    return is_senders(key, mail, game) and game.anyone_at(by_mail(mail.sender)) is not None


@dataclass(frozen=True)
class Owner:
    key: Key
    game: Game
    person: Person
    is_host: bool


def owner_of(unit: Unit, mail: Mail, shown: list[Key], arrived: int) -> Owner | None:
    """If a mail answers one of the bot's from an address that the game does not know: whom that one was sent to."""
    sender = mail.sender or ""
    pressed = [] if shown else keys_behind_button(unit.db, mail)
    key = next(iter(shown or pressed), None)
    if key is None or key.game is None or key.address == sender or not _is_usable(sender):
        return None
    game = unit.game(key.game)
    if game.anyone_at(by_mail(sender)) or not (person := game.anyone_at(by_mail(key.address))):
        return None
    live = is_live(key, game, arrived) and (not pressed or key.turn == game.state.turn)
    return Owner(key, game, person, game.person_at(by_mail(key.address)) is None) if live else None


def _is_usable(address: str) -> bool:
    try:
        return values.address(address) == address
    except ValueError:
        return False
