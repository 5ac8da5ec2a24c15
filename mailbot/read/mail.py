"""A mail, reduced to what the later stages need."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from mailbot.model.words import without_tokens
from mailbot.parse.lines import Skipped

Automatic = Literal["away", "bounce", "read_receipt", "reaction", "bulk"]
Failure = Literal["delay", "address", "refused", "limit"]  # the last is the account's, and a refusal may be either's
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
    failure: Failure | None = None  # and what it says went wrong
    returned: tuple[str, ...] = ()  # and the keys in the mail that it returns
    skipped: tuple[Skipped, ...] = ()
    over_limit: Limit | None = None  # if set, only the headers were read
    stored: bytes = b""  # the mail without its attachments
    with_quotes: str = (
        ""  # the new writing with the quotes that stand inside it, each line after "> "; if there are any
    )
    has_other_quotes: bool = False  # whether something else was left out as a quote
    indented: tuple[str, ...] = ()  # the lines of the new writing that are, and so may be quotes too

    def without_keys(self) -> "Mail":
        """People paste whole mails, and a key must not travel on."""
        text, with_quotes = without_tokens(self.text), without_tokens(self.with_quotes)
        same = (text, with_quotes) == (self.text, self.with_quotes)
        return self if same else replace(self, text=text, with_quotes=with_quotes)

    @property
    def sender(self) -> str | None:
        """The one address that the mail claims to be from. A mail with two senders is nobody's."""
        return self.senders[0] if len(self.senders) == 1 else None
