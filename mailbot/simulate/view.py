"""All that reaches a player of the policy `goal`. It holds nothing that their mails would not."""

from dataclasses import dataclass

from engine.events import Event
from engine.rule import Ability, When
from mailbot.model.views import Card


@dataclass(frozen=True)
class News:
    """The mail that opens a phase."""

    card: Card
    events: tuple[Event, ...]  # the public ones and the reader's own
    roster: tuple[str, ...]  # every seat's player, in play or not
    is_night: bool
    usable: tuple[Ability, ...]  # of the card, what can be ordered in this phase
    when: When
    keys: dict[str, str]  # for each verb on the card, its ability's key in the rules


@dataclass(frozen=True)
class Standing:
    """What others have ordered so far in the phase, as far as the reader is shown it."""

    votes: tuple[Event, ...]  # the public count, most first
    team_verbs: tuple[str, ...]  # its groups' shared orders
    team_targets: tuple[int, ...]  # the seats at which those are aimed
