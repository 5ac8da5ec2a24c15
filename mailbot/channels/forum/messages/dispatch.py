"""Send the member's messages and posts, one in each slot that the forum allows, and each exactly once.

Results go before receipts, and receipts before talk. The letters that wait for one member share a message.
"""

import logging
import math
import secrets
import time
from dataclasses import dataclass, replace
from itertools import takewhile

from mailbot.channels import outages
from mailbot.channels.forum.member.board import Draft, Sent
from mailbot.channels.forum.membership import Membership
from mailbot.channels.forum.messages.pacing import after_a_refusal, next_slot
from mailbot.channels.forum.publication import BETWEEN_TRIES, first_in_line, ready_at, try_post, with_its_token
from mailbot.errors import ForumTrouble, TooSoon, Undeliverable, log_or_raise
from mailbot.hosting.handle import report
from mailbot.model.contacts import FORUM, Contact
from mailbot.model.notes import Note
from mailbot.model.notices import RoleCard
from mailbot.render.blocks import fits_a_forum
from mailbot.render.templates import render
from mailbot.store import bulletins, games, letters, members, messages
from mailbot.store.bulletins import Outgoing
from mailbot.store.db import sync
from mailbot.store.letters import Letter
from mailbot.store.outbox import Rank, Tells

log = logging.getLogger(__name__)
_LONGEST_ROUND = 30  # seconds; the next pass goes on, after it has read the channels
_AFTER_A_REFUSAL = 1800  # seconds before a member who takes no messages is tried again
_TRIED_FOR = {Rank.RESULT: 14 * 86_400, Rank.ANSWER: 86_400, Rank.CHATTER: 86_400}


@dataclass(frozen=True)
class Job:
    place: tuple[int, int, int]  # in the line, the lowest first
    ready: float
    what: Outgoing | list[Letter]


class Dispatch:
    def __init__(self, member: Membership) -> None:
        self.member, self.hub, self.db = member, member.hub, member.hub.db

    def run(self) -> float:
        """Send what can go now, and return when more can. This never waits for the flood interval."""
        member, began = self.member, time.monotonic()
        while not self.hub.stopping and not member.state.failing and (jobs := self._jobs()):
            now, state = self.hub.clock(), member.state
            if not (ready := [job for job in jobs if job.ready <= now]) or state.rest > now:
                return max(min(job.ready for job in jobs), state.rest)
            if time.monotonic() - began > _LONGEST_ROUND:
                return now
            job = min(ready, key=lambda own: own.place)
            if (later := self._try(job.what)) > self.hub.clock():
                return later
        return math.inf

    def _jobs(self) -> list[Job]:
        """A result's post goes before its messages, since one post tells everyone. The opening waits for the cards."""
        retry, jobs = min(self.member.state.retry, self.hub.clock() + _AFTER_A_REFUSAL), list[Job]()
        urgent = {own.game for own in bulletins.for_forums(self.db) if own.about not in ("count", "talk", "roster")}
        for post in first_in_line(self.hub):
            if self.member.posts_in(post.venue):
                rank = Rank.RESULT if post.game in urgent else Rank.CHATTER
                jobs.append(
                    Job((rank, post.queued, 2 if post.about == "opening" else 0), ready_at(self.hub, post), post)
                )
        waiting = letters.unsent(self.db)
        if doubted := [own for own in waiting if own.token]:
            return [*jobs, Job((-1, 0, 0), retry, doubted)]
        by_reader: dict[tuple[str, int | None, int | None], list[Letter]] = {}
        for letter in sorted(waiting, key=lambda own: (own.rank, own.id)):
            by_reader.setdefault((letter.recipient, letter.game, letter.id if letter.blamed else None), []).append(
                letter
            )
        for own in by_reader.values():
            # The players' news comes before the hosts', since the clock waits for it.
            place = own[0].rank, own[0].queued, 1 if any(letter.tells for letter in own) else 3
            jobs.append(Job(place, max(retry, own[0].retry or 0), own))
        return jobs

    def _try(self, what: Outgoing | list[Letter]) -> float:
        """Return when to go on."""
        member, slot = self.member, 0.0
        try:
            board = member.board
            if isinstance(what, list) and what[0].token:
                self._settle_doubt(what)
                return 0
            slot = next_slot(member.state, self.hub.clock())
            if slot - board.lead <= self.hub.clock():  # asking for the least gap may take a request
                is_new = isinstance(what, list) and not self._conversations(what)
                slot = next_slot(member.state, self.hub.clock(), board.least_gap(opens_a_conversation=is_new))
            if slot - board.lead > self.hub.clock():
                return slot - board.lead
            slot = max(slot, self.hub.clock() + board.lead)
            if isinstance(what, list):
                self._send(_sharing_a_message(what), slot)
            elif try_post(self.hub, member, what, slot) is None:
                member.note(sent=self.hub.clock())
        except TooSoon as refusal:
            members.save(self.db, after_a_refusal(member.state, slot or self.hub.clock(), refusal.wait))
        except ForumTrouble as trouble:
            self._note_outage(trouble)
            return member.state.retry if isinstance(what, Outgoing) else 0
        return 0

    def _conversations(self, batch: list[Letter]) -> list[int]:
        """Where a message may go: where it was asked for, or else where this game's last one went."""
        first = batch[0]
        earlier = (own for own in letters.sent_to(self.db, first.recipient, 50) if own.game == first.game)
        last = next((own.conversation for own in earlier), 0)
        asked = next((own.conversation for own in reversed(batch) if own.conversation), 0)
        return list(dict.fromkeys(filter(None, (asked, last))))

    def _send(self, batch: list[Letter], slot: float) -> None:
        """The token is synced to disk first. If the answer is lost, the forum is searched for it before a retry."""
        db, member, token = self.db, self.member, secrets.token_hex(6)

        def leaving() -> None:
            letters.update(db, batch, token=token, tried=int(self.hub.clock()))
            sync(db)

        try:
            sent = member.board.send(replace(self._draft(batch, token), leaving=leaving), slot)
        except TooSoon as refusal:
            letters.update(db, batch, token="")
            if refusal.wait <= BETWEEN_TRIES:
                raise
            self._put_off(batch, str(refusal), refusal.wait, blamed=False)
        except Undeliverable as refusal:
            self._put_off(batch, str(refusal), _AFTER_A_REFUSAL, blamed=True)
        except ForumTrouble:
            raise
        except Exception as error:  # a fault holds up no other letter, and the search will show whether it has left
            log_or_raise("A message could not be sent", error)
            raise ForumTrouble(
                f"I could not handle the forum's answer ({type(error).__name__}).", passing=True
            ) from None
        else:
            self._note_sent(batch, sent)

    def _draft(self, batch: list[Letter], token: str) -> Draft:
        first, templates = batch[0], self.hub.config.templates
        name = games.load(self.db, first.game).name if first.game else ""
        title = render("parts/conversation_title.txt", templates, name=name)
        text, subject = with_its_token(self.hub, _joined(batch), token), f"[{name}] {first.subject}"
        account = self.member.account(first.recipient)
        return Draft(account, subject if name else first.subject, text, title, self._conversations(batch))

    def _settle_doubt(self, batch: list[Letter]) -> None:
        first = batch[0]
        batch = [own for own in batch if own.token == first.token]
        try:
            sent = self.member.board.find_sent(self.member.account(first.recipient), first.token, first.tried)
        except Undeliverable:
            sent = None
        if sent:
            self._note_sent(batch, sent)
        else:
            letters.update(self.db, batch, token="")

    def _note_sent(self, batch: list[Letter], sent: Sent) -> None:
        db, now, site = self.db, self.hub.clock(), self.member.login.site
        with self.hub.unit():
            done = {"retry": None, "error": "", "blamed": False, "sent": int(now)}
            letters.update(db, batch, **done, number=sent.number, conversation=sent.conversation)
            letters.revive(db, batch[0].recipient)
            if sent.conversation and messages.highest(db, site, sent.conversation) == sent.number - 1:
                messages.note_read(db, site, sent.conversation, sent.number)
            self.member.note(sent=now, unsendable=0, send_trouble="", retry=0)
            outages.end(db, "messages")

    def _put_off(self, batch: list[Letter], cause: str, wait: float, *, blamed: bool) -> None:
        """Keep letters that the forum has refused, and tell the host the first time."""
        first, now = batch[0], self.hub.clock()
        with self.hub.unit() as unit:
            is_known = any(
                own.error and own.recipient == first.recipient for own in letters.unsent(self.db, first.game)
            )
            letters.update(self.db, batch, token="", error=cause, blamed=blamed, retry=math.ceil(now + wait))
            stale = [own for own in batch if blamed and now - own.queued > _TRIED_FOR[Rank(own.rank)]]
            letters.update(self.db, stale, retry=None)
            game = unit.game(first.game) if first.game else None
            if game and not is_known and (reader := game.anyone_at(Contact(FORUM, first.recipient))):
                is_public = any(own.tells == Tells.OPENING for own in batch)  # everyone is sent those
                note = Note("member_unreached", reader.name, cause, names=(first.recipient,), public=is_public)
                report(unit, game, note, urgent=True)

    def _note_outage(self, trouble: ForumTrouble) -> None:
        log.warning("%s", trouble)
        now, wait = self.hub.clock(), trouble.wait or BETWEEN_TRIES * (1 if trouble.passing else 5)
        since = self.member.state.unsendable or int(now)
        self.member.note(unsendable=since, send_trouble=str(trouble), retry=now + wait)
        outages.begin(self.hub, "messages", str(trouble), FORUM, will_last=not trouble.passing)


def _sharing_a_message(waiting: list[Letter]) -> list[Letter]:
    """The first of a member's letters that fit in one message: a card first, and the others in their order."""
    batch: list[Letter] = []
    for letter in takewhile(lambda own: not own.alone, waiting):
        if batch and not fits_a_forum(_joined([*batch, letter])):
            break
        batch.append(letter)
    return sorted(batch or waiting[:1], key=lambda own: (own.kind != RoleCard.template, own.id))


def _joined(batch: list[Letter]) -> str:
    return "\n\n".join((batch[0].text, *(f"== {own.subject} ==\n{own.text}" for own in batch[1:])))
