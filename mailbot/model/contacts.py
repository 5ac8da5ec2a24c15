"""Where a person can be reached, and the words that templates use for each channel."""

import re
import secrets
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from mailbot.model.values import Organiser, address

MAIL, FORUM, WEB = "mail", "forum", "web"  # where people are reached
LIST, TOPIC = "list", "topic"  # where a game's thread is
SHELL = "shell"


class Contact(NamedTuple):
    """A channel and an id on it. Contacts on different channels are never equal, whatever their ids."""

    channel: str
    id: str

    def __str__(self) -> str:
        return self.id if self.channel == MAIL else f"{self.channel}:{self.id}"


class Account(NamedTuple):
    """A member of a forum."""

    id: int
    name: str

    @property
    def contact(self) -> str:
        """The id of its contact, such as "Nora#59". It keeps the name under which the bot first met it."""
        return f"{self.name}#{self.id}"


def first_met(contact: str) -> Account | None:
    """The account that the id of a contact spells out."""
    name, _, number = contact.rpartition("#")
    return Account(int(number), name) if name and number.isdecimal() else None


def by_mail(address: str | None) -> Contact:
    return Contact(MAIL, address or "")


def new_web_contact() -> Contact:
    """The contact of someone who has only a private link. Its id opens nothing, and is in no other game."""
    return Contact(WEB, secrets.token_hex(8))


def is_web_only(contacts: Iterable[Contact]) -> bool:
    return {contact.channel for contact in contacts} == {WEB}


def channels_open_to(organiser: Organiser, channels: Iterable[str]) -> list[str]:
    """Those of these channels on which someone in this organiser's games can have a contact."""
    return [channel for channel in channels if channel != FORUM or organiser.may_use_forum]


def read_contact(text: str, channels: Collection[str]) -> Contact:
    """Read "rudi@example.org", "web", or "CHANNEL:id" for another of these channels. Raises ValueError."""
    if text.strip().lower().partition(":")[0] == WEB:
        if WEB not in channels:
            raise ValueError("a private link needs the site. Add [web] to the configuration, or run `mailbot web`.")
        if ":" not in text:
            return new_web_contact()
    found = re.fullmatch(r"([A-Za-z]+): ?(\S.{0,300})", text.strip())
    if found and (channel := found[1].lower()) in channels and channel != MAIL:
        return Contact(channel, found[2])
    if found and channel == FORUM:
        raise ValueError(f'"{text}" is on a forum, where the bot has no account. Add [forum] to the configuration.')
    if FORUM in channels and not found and "@" not in text:
        raise ValueError(f'"{text}" is no contact. Write a member of the forum like "forum:{text.strip()}".')
    contact = by_mail(address(text))
    if MAIL not in channels:
        raise ValueError(f'"{text}" is a mail address, but there is no mailbox. Add [mail] to the configuration.')
    return contact


def thread_contact(thread: str) -> Contact:
    """The contact of a game's public room, from the address of its list or topic."""
    return Contact(TOPIC if "://" in thread else LIST, thread)


@dataclass(frozen=True)
class Medium:
    """The words that templates use for a reader's channel. They get it as `via`."""

    message: str = "message"  # what the reader sends and gets
    replies: bool = False  # whether a reply shows which message it answers, and so whom it is for
    any_message: str = "message"  # what other people in the game send and get
    is_page: bool = False  # it is read on a page that already shows the deadline and the reader's orders

    @property
    def is_mail(self) -> bool:
        return self.message == "mail"

    @property
    def messages(self) -> str:
        return "mail" if self.is_mail else "messages"

    @property
    def any_messages(self) -> str:
        return "mail" if self.any_message == "mail" else "messages"

    @property
    def reply(self) -> str:
        return "reply" if self.replies else "write"


BY_MAIL = Medium("mail", replies=True, any_message="mail")
ON_A_PAGE = Medium(is_page=True)


def addresses_of(contacts: Iterable[Contact]) -> list[str]:
    return [contact.id for contact in contacts if contact.channel == MAIL]
