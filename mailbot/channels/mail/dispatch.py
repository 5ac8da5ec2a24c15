"""Send the outbox, report an outage, and warn the hosts when the sending limit is near."""

import logging
from dataclasses import replace

from mailbot.channels import outages
from mailbot.channels.hub import Hub
from mailbot.channels.mail.letters import NearLimit
from mailbot.channels.mail.send.blame import LONGEST_WAIT, Ledger
from mailbot.channels.mail.send.compose import trimmed
from mailbot.channels.mail.send.delivery import Round
from mailbot.channels.mail.send.quota import DAY, FLOOD, Quota, Usage, in_order
from mailbot.channels.mail.talk_pace import SUPERSEDED
from mailbot.errors import Problem
from mailbot.files.config import Mailbox
from mailbot.hosting.unit import host_notice, host_notices
from mailbot.model.contacts import MAIL
from mailbot.store import outbox, undelivered
from mailbot.store.db import mark, set_mark, transaction
from mailbot.store.outbox import Waiting
from mailbot.store.overview import a_host_plays
from mailbot.store.undelivered import ACCOUNT

log = logging.getLogger(__name__)
_KEPT_WHOLE = 2 * DAY  # a sent mail is kept whole in case it bounces; after that its plain text is enough


def send_outbox(hub: Hub, mailbox: Mailbox) -> None:
    """Send the mail that is ready, within the limits. Raises MailboxTrouble if the server cannot be used at all."""
    db, ledger = hub.db, Ledger(hub)
    undelivered.retry_for_clocks(db, hub.clock() + LONGEST_WAIT)
    try:
        if waiting := _ready(hub, ledger):
            _send(hub, mailbox, waiting, ledger)
        elif ledger.account and not outbox.unsent(db)[0]:
            ledger.clear(ACCOUNT)
    except Problem as problem:
        ledger.note_outage(str(problem))
        raise
    finally:
        if ledger.account:
            outages.begin(hub, "sending", ledger.account.error, MAIL)
        else:
            outages.end(db, "sending")


def _ready(hub: Hub, ledger: Ledger) -> list[Waiting]:
    return outbox.ready(hub.db, hub.clock(), LONGEST_WAIT, together=ledger.account is not None)


def _send(hub: Hub, mailbox: Mailbox, waiting: list[Waiting], ledger: Ledger) -> None:
    db, quota = hub.db, Quota(hub.db, mailbox, hub.clock())
    warnings = []
    if usage := quota.warning(waiting):
        _warn_of_limit(hub, usage)
        warnings = [new for new in _ready(hub, ledger) if new.id > waiting[-1].id and new.kind == NearLimit.template]
    round_ = Round(hub, mailbox, ledger, quota)
    round_.run(warnings + in_order(waiting, quota))
    if (limited := any(mail.tells for mail in round_.held)) != bool(mark(db, "limited")):
        set_mark(db, "limited", limited or None)
    if sum(not quota.has_room_today(mail.rank, mail.cause) for mail in round_.held) > FLOOD:
        outbox.drop_superseded(db, SUPERSEDED, FLOOD)
    if round_.sent:
        if not a_host_plays(db):
            log.info("Sent %d %s.", round_.sent, "mails" if round_.sent > 1 else "mail")
        with transaction(db):
            for mail_id, raw in outbox.sent_before(db, hub.clock() - _KEPT_WHOLE):
                if (kept := trimmed(raw)) != raw:
                    outbox.keep_only(db, mail_id, kept)


def _warn_of_limit(hub: Hub, usage: Usage) -> None:
    """Tell each running game's hosts, once a day, that the sending limit is near."""
    for game_id in outbox.running_games(hub.db):
        warned = mark(hub.db, f"limit_warning:{game_id}")
        if warned is None or abs(hub.clock() - warned) >= DAY:
            used = "Most" if a_host_plays(hub.db) else usage.sent
            log.warning("%s of the %d mails that may be sent in a day are used.", used, usage.limit)
            with hub.unit() as unit:
                notices = host_notices(game := unit.game(game_id), NearLimit(usage), public=False)
                if game.host_plays:  # how many mails have gone would show how much is said in private
                    notices.append(host_notice(game, game.host, NearLimit(replace(usage, sent=0, waiting=0))))
                for notice in notices:
                    hub.queue(unit, notice)
                set_mark(hub.db, f"limit_warning:{game_id}", unit.now)
