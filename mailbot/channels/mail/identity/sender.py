"""Whether a mail is from the address that it claims."""

import hmac
import re
from dataclasses import replace
from email.utils import getaddresses
from itertools import product
from typing import Literal

from sqlite_utils import Database

from engine.orders import Request
from mailbot.channels.mail.identity.provider import asks_no_action, verdict
from mailbot.channels.mail.identity.tokens import ANSWERS, BUTTON_PREFIX, button_in, button_token, tokens_in
from mailbot.files.config import Mailbox
from mailbot.model.contacts import by_mail
from mailbot.model.questions import Question
from mailbot.model.records import Game
from mailbot.parse.courtesy import is_all_courtesy
from mailbot.parse.grammar import Reading
from mailbot.parse.replies import option_chosen, yes_or_no
from mailbot.read.mail import Mail
from mailbot.store import keys, questions
from mailbot.store.keys import Key

Proof = Literal["trusted", "key", "provider", "forged", "failing", "lapsed", "replay", "unproven"]
BELIEVED = ("trusted", "key", "provider")

KEY_PHASES = 4  # its own and the next three
KEY_SECONDS = 30 * 86_400  # for a game that stands still
_OLDEST, _FURTHEST_AHEAD = 6 * 3600, 3600


def keys_shown(db: Database, mail: Mail) -> list[Key]:
    return [key for token in tokens_in(mail) if (key := keys.get(db, token))]


def is_senders(key: Key, mail: Mail, game: Game) -> bool:
    """Whether a key was sent to this mail's sender, at any of their addresses."""
    if key.address == mail.sender:
        return True
    owner = game.anyone_at(by_mail(key.address)) if key.game == game.id else None
    return owner is not None and by_mail(mail.sender) in owner.contacts


def is_live(key: Key, game: Game, arrived: int) -> bool:
    if key.game is not None and (key.game != game.id or game.state.turn - key.turn >= KEY_PHASES):
        return False
    return arrived - key.issued < KEY_SECONDS


def open_question(db: Database, mail: Mail, game: Game, shown: list[Key], arrived: int) -> Question | None:
    """The question that the answered mail put to this sender, if its key is still valid."""
    asked = questions.get(db, shown[0].question) if shown else None
    own = asked and asked.kind != "join" and is_senders(shown[0], mail, game) and is_live(shown[0], game, arrived)
    return asked if own else None


def keys_behind_button(db: Database, mail: Mail) -> list[Key]:
    """The keys that a button's token in the subject may belong to. They show the game, but prove nothing."""
    return keys.beginning(db, shown[:BUTTON_PREFIX]) if (shown := button_in(mail)) else []


def as_a_reply(db: Database, mail: Mail) -> tuple[Mail, list[Key]]:
    """A mail and the keys that it shows. If a question's button wrote it, it becomes a plain answer to it."""
    for key, word in product(keys_behind_button(db, mail), ANSWERS):
        if hmac.compare_digest(button_in(mail) or "", button_token(key.token, Request(word))) and _only_says(
            mail, word
        ):
            return replace(mail, text=word, is_reply=True), [key]
    return mail, keys_shown(db, mail)


def _only_says(mail: Mail, word: str) -> bool:
    text = mail.text or word
    is_yes, below = yes_or_no(text)
    said, rest = ("yes", below) if is_yes else option_chosen(text, "") or ("", "")
    return said == word and is_all_courtesy(rest) and not mail.over_limit


def button_pressed(db: Database, mail: Mail, game: Game, reading: Reading) -> Key | None:
    """The key of the mail whose button this is, if it was the sender's and says that button's order and no more."""
    shown, said = button_in(mail), (*reading.requests, *reading.commands)
    if shown is None or len(said) != 1 or reading.unclear or reading.red:
        return None
    for key in keys_behind_button(db, mail):
        own = key.game == game.id and is_senders(key, mail, game)
        if own and hmac.compare_digest(shown, button_token(key.token, said[0])):
            return key
    return None


def proof(mailbox: Mailbox, mail: Mail, arrived: int, game: Game, shown: list[Key]) -> Proof:
    if mailbox.trust == "from":
        return "trusted"
    said = verdict(mail, mailbox.known_provider)
    if said == "fail":
        return "failing" if asks_no_action(mail, mailbox.known_provider) else "forged"
    own = [key for key in shown if is_senders(key, mail, game)]
    if said == "pass" and is_for(mail, mailbox.address, arrived):
        return "provider"
    if any(is_live(key, game, arrived) for key in own):
        return "key"
    return "replay" if said == "pass" else "lapsed" if own else "unproven"


def is_for(mail: Mail, reader: str, arrived: int) -> bool:
    """Whether a mail is recent and addressed to `reader`. Its signature alone would also hold on a forwarded copy.

    Anyone can add headers above the signed ones, so none may be there twice. Cc is seldom signed, so it does not count.
    """
    names = [name for name, _ in mail.headers]
    if any(names.count(name) > 1 for name in ("to", "date", "subject")) or mail.date is None:
        return False
    to = [value for name, value in mail.headers if name == "to"]
    addressees = [address.lower() for _, address in getaddresses(to)]
    to_us = reader in addressees or reader in (re.sub(r"\+[^@]*@", "@", address) for address in addressees)
    return to_us and -_FURTHEST_AHEAD <= arrived - mail.date.timestamp() <= _OLDEST
