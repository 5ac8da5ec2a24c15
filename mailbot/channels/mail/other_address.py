"""A reply from an address that the game does not know, with a live key. Its owner is asked whether it is theirs."""

from dataclasses import dataclass

from mailbot.channels.mail.identity.sender import is_live, keys_behind_button
from mailbot.hosting.unit import Unit
from mailbot.model import values
from mailbot.model.records import Game, Person
from mailbot.read.mail import Mail
from mailbot.store.keys import Key


@dataclass(frozen=True)
class Owner:
    key: Key
    game: Game
    person: Person | None  # or else the host

    @property
    def addresses(self) -> list[str]:
        return self.person.addresses if self.person else self.game.desk_of(self.key.address)


def owner_of(unit: Unit, mail: Mail, shown: list[Key], arrived: int) -> Owner | None:
    """Whose mail this answers, if its sender has no part in that game."""
    sender = mail.sender or ""
    pressed = [] if shown else keys_behind_button(unit.db, mail)
    key = next(iter(shown or pressed), None)
    if key is None or key.game is None or key.address == sender or not _is_usable(sender):
        return None
    game = unit.game(key.game)
    person = game.person_at(key.address)
    if game.desk_of(sender) or game.person_at(sender) or not (person or game.desk_of(key.address)):
        return None
    live = is_live(key, game, arrived) and (not pressed or key.turn == game.state.turn)
    return Owner(key, game, person) if live else None


def _is_usable(address: str) -> bool:
    try:
        return values.address(address) == address
    except ValueError:
        return False
