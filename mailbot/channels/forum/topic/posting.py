"""What the bot needs of a topic in order to write in it."""

from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Rights:
    """What the bot's account may do in a topic. None where the forum does not say."""

    may_reply: bool | None
    may_close: bool | None  # and open it again
    trust_level: int | None = None  # this and the rest are Discourse's
    is_staff: bool = False
    owns_the_topic: bool = False


class Writable(Protocol):
    """Each method raises ForumTrouble if it fails."""

    def holds(self, token: str, after: int) -> bool:
        """Whether the bot's post with this token is there. If so, it comes after the post with that number."""

    def reply(self, subject: str, text: str, not_before: float = 0) -> None:
        """Post a plain text in the forum's markup. Raises TooSoon if the account must wait."""

    def set_closed(self, closed: bool) -> None: ...

    def rights(self) -> Rights: ...
