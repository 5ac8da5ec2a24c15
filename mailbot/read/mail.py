"""A mail, reduced to what the later stages need."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from mailbot.model.words import without_tokens
from mailbot.read.lines import Skipped

Automatic = Literal["away", "bounce", "read_receipt", "reaction", "bulk"]
# What a bounce reports. "limit" is the bot's own sending limit, and "refused" may be the fault of either side.
Failure = Literal["delay", "address", "refused", "limit"]
Limit = Literal["size", "nesting", "lines"]


@dataclass(frozen=True)
class Mail:
    senders: tuple[str, ...] = ()  # every address in every From header, in lower case
    recipients: tuple[str, ...] = ()  # To and Cc, in lower case
    subject: str = ""
    message_id: str = ""  # with its angle brackets; "" if missing or unfit to repeat in a header
    references: tuple[str, ...] = ()  # the ids of References, then of In-Reply-To: the parent is last
    date: datetime | None = None  # the Date header, with a zone
    headers: tuple[tuple[str, str], ...] = ()  # all of them from the top, unfolded, names in lower case
    text: str = ""  # the new writing alone; on each line, red is marked [color=red]so[/color]
    wrapped: bool = False  # whether the client may have broken long lines
    is_reply: bool = False
    is_forward: bool = False
    automatic: Automatic | None = None
    bounced: tuple[str, ...] = ()  # for a bounce, the addresses that are failing
    failure: Failure | None = None  # for a bounce, what it says went wrong
    returned: tuple[str, ...] = ()  # for a bounce, the reply keys in the mail that it returns
    skipped: tuple[Skipped, ...] = ()
    over_limit: Limit | None = None  # if set, only the headers were read
    stored: bytes = b""  # the mail without its attachments
    with_quotes: str = ""  # `text` with the quotes that the sender put inside it, as "> " lines; "" if there are none
    has_other_quotes: bool = False  # whether any quote was left out of `with_quotes` too
    indented: tuple[str, ...] = ()  # the indented lines of `text`, which the sender may have meant as quotes

    def without_keys(self) -> "Mail":
        """The mail with the reply keys in its text masked. People paste whole mails, and keys are secret."""
        return replace(self, text=without_tokens(self.text), with_quotes=without_tokens(self.with_quotes))

    @property
    def sender(self) -> str | None:
        """The address that the mail claims to be from, or None unless it names exactly one."""
        return self.senders[0] if len(self.senders) == 1 else None
