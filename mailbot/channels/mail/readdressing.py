"""Void someone's keys, and when the host has mended their address, send there what has not reached them."""

from collections.abc import Sequence
from dataclasses import replace

from sqlite_utils import Database

from mailbot.channels.mail.identity.tokens import token_of
from mailbot.channels.mail.send.compose import readdressed
from mailbot.model.notices import KeysVoid, RoleCard
from mailbot.store import failing, keys, outbox, undelivered
from mailbot.store.keys import Key


def void_keys(db: Database, game: int | None, addresses: Sequence[str], news: KeysVoid) -> None:
    unseen: list[Key] = []
    for mail in undelivered.of_game(db, game) if game and news.mended else ():
        if mail.recipient not in addresses or not mail.is_vital:
            continue
        if mail.kind == RoleCard.template and news.new_card:
            undelivered.forget(db, mail, "readdressed")
            continue
        message_id, raw = undelivered.content(db, mail)
        undelivered.redirect(db, mail, news.mended, readdressed(raw, news.mended))
        # The key of a mail that has never left is in nobody's hands.
        if not mail.bounces and (key := keys.get(db, token_of(message_id))):
            unseen.append(replace(key, address=news.mended))
    keys.cancel(db, addresses)
    for key in unseen:
        keys.add(db, key)
    for address in news.retired:
        outbox.give_up(db, "readdressed", game, address)
        failing.clear(db, address)
