"""Send the member's messages and posts, one in each slot that the forum allows, and each exactly once."""

import logging
import math
import secrets
import time
from dataclasses import replace

from mailbot.channels import outages
from mailbot.channels.forum.member.board import Draft, Sent
from mailbot.channels.forum.membership import Membership
from mailbot.channels.forum.messages.line import foremost, jobs_of, joined, sharing_a_message
from mailbot.channels.forum.messages.pacing import after_a_refusal, next_slot
from mailbot.channels.forum.publication import BETWEEN_TRIES, try_post, with_its_token
from mailbot.errors import ForumTrouble, TextRefused, TooSoon, Undeliverable, log_or_raise
from mailbot.hosting.handle import report
from mailbot.model.contacts import FORUM, Contact
from mailbot.model.notes import Note, NoteKind
from mailbot.model.words import without_tokens
from mailbot.render.templates import render
from mailbot.store import games, letters, members, messages
from mailbot.store.bulletins import Outgoing
from mailbot.store.db import sync
from mailbot.store.letters import Letter
from mailbot.store.outbox import Rank, Tells

log = logging.getLogger(__name__)
_LONGEST_ROUND = 30  # seconds; the next pass goes on, after it has read the channels
_AFTER_A_REFUSAL = 1800  # seconds before a member who takes no messages is tried again
_DAY = 86_400
_TRIED_FOR = {Rank.RESULT: 14 * _DAY, Rank.ANSWER: _DAY, Rank.CHATTER: _DAY}
_MOST_BEGUN = 3  # conversations with one member in a day; Discourse lets the bot begin 20 in all


class Dispatch:
    def __init__(self, member: Membership) -> None:
        self.member, self.hub, self.db = member, member.hub, member.hub.db

    def run(self) -> float:
        """Send what can go now, and return when more can. This never waits for the flood interval."""
        member, began = self.member, time.monotonic()
        while not self.hub.stopping and (jobs := list(jobs_of(member))):
            now, state = self.hub.clock(), member.state
            if not (ready := [job for job in jobs if job.ready <= now]) or state.rest > now:
                return max(min(job.ready for job in jobs), state.rest)
            if time.monotonic() - began > _LONGEST_ROUND:
                return now
            job = min(ready, key=lambda own: own.place)
            if (later := self._try(job.what)) > self.hub.clock():
                return later
        return math.inf

    def _try(self, what: Outgoing | list[Letter]) -> float:
        """Return when to go on."""
        member, slot = self.member, 0.0
        try:
            board = member.board
            if isinstance(what, list) and what[0].token:
                self._settle_doubt(what)
                return 0
            if isinstance(what, list) and self._is_for_a_lost_seat(what[0]):
                letters.update(self.db, what, retry=None)
                return 0
            slot = next_slot(member.state, self.hub.clock())
            if slot - board.lead <= self.hub.clock():  # asking for the least gap may take a request
                is_new = isinstance(what, list) and not self._conversations(what, self._earlier(what[0]))
                slot = next_slot(member.state, self.hub.clock(), board.least_gap(opens_a_conversation=is_new))
            if slot - board.lead > self.hub.clock():
                return slot - board.lead
            slot = max(slot, self.hub.clock() + board.lead)
            if isinstance(what, list):
                self._send(sharing_a_message(what), slot)
            elif try_post(self.hub, member, what, slot) is None:
                member.note(sent=self.hub.clock())
        except TooSoon as refusal:
            members.save(self.db, after_a_refusal(member.state, slot or self.hub.clock(), refusal.wait))
        except Exception as error:
            if not isinstance(error, ForumTrouble):  # a fault here holds up no other channel
                log_or_raise("Nothing could be sent to the forum", error)
                error = ForumTrouble(f"I could not handle the forum's answer ({type(error).__name__}).", passing=True)
            self._note_outage(error)
            return member.state.retry if isinstance(what, Outgoing) else 0
        return 0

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
            if isinstance(refusal, TextRefused):  # each is tried by itself, to find the one at fault
                letters.update(db, batch, token="", alone=True)
                if len(batch) > 1:
                    return
            self._put_off(batch, str(refusal), _AFTER_A_REFUSAL, blamed=True)
        else:
            self._note_sent(batch, sent)

    def _conversations(self, batch: list[Letter], earlier: list[Letter]) -> list[int]:
        """Where a message may go: where it was asked for, or else where this game's last one went."""
        to, game = batch[0].recipient, batch[0].game
        last = earlier[0].conversation if earlier else 0
        asked = next((own.conversation for own in reversed(batch) if own.conversation), 0)
        is_fit = asked and (game is None or letters.game_of(self.db, to, asked) in (None, game))
        return list(dict.fromkeys(filter(None, (asked if is_fit else 0, last))))

    def _earlier(self, letter: Letter) -> list[Letter]:
        return [own for own in letters.sent_to(self.db, letter.recipient, 200) if own.game == letter.game]

    def _draft(self, batch: list[Letter], token: str) -> Draft:
        first, templates = batch[0], self.hub.config.templates
        name = games.load(self.db, first.game).name if first.game else ""
        title = render("parts/conversation_title.txt", templates, name=name)
        text = with_its_token(self.hub, joined(batch), token)
        subject = f"[{name}] " * bool(name) + foremost(batch).subject
        earlier = self._earlier(first)
        today = (own for own in earlier if (own.sent or 0) > self.hub.clock() - _DAY)
        may_begin = len({own.conversation for own in today if own.number == 1}) < _MOST_BEGUN
        reader = self.member.account(first.recipient)
        return Draft(reader, subject, text, title, self._conversations(batch, earlier), may_begin)

    def _settle_doubt(self, batch: list[Letter]) -> None:
        first = batch[0]
        try:
            sent = self.member.board.find_sent(self.member.account(first.recipient), first.token)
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
            for letter in batch:  # of a private link, only the hash is kept
                if (kept := without_tokens(letter.text)) != letter.text:
                    letters.update(db, [letter], text=kept)
            letters.revive(db, batch[0].recipient)
            if sent.conversation:  # the bot need not fetch a conversation in which only its own message is new
                known = messages.progress(db, site, sent.conversation)
                if known.highest == sent.number - 1:
                    messages.note_progress(db, site, replace(known, highest=sent.number))
            self.member.note(sent=now, unsendable=0, send_trouble="", retry=0)
            outages.end(db, "messages")

    def _put_off(self, batch: list[Letter], cause: str, wait: float, *, blamed: bool) -> None:
        """Keep letters that the forum has refused, and tell the host the first time."""
        first, now = batch[0], self.hub.clock()
        with self.hub.unit() as unit:
            known = [
                own for own in letters.unsent(self.db, first.game) if own.error and own.recipient == first.recipient
            ]
            letters.update(self.db, [*batch, *known], retry=math.ceil(now + wait))
            letters.update(self.db, batch, token="", error=cause, blamed=blamed)
            stale = [own for own in (*batch, *known) if blamed and now - own.queued > _TRIED_FOR[Rank(own.rank)]]
            letters.update(self.db, stale, retry=None)
            game = unit.game(first.game) if first.game else None
            if game and not known and (reader := game.anyone_at(Contact(FORUM, first.recipient))):
                is_public = any(own.tells == Tells.OPENING for own in batch)  # everyone is sent those
                kind: NoteKind = "member_unreached" if blamed else "member_waits"
                report(
                    unit, game, Note(kind, reader.name, cause, names=(first.recipient,), public=is_public), urgent=True
                )

    def _is_for_a_lost_seat(self, letter: Letter) -> bool:
        """Whether a refused letter is for a player who has been replaced since. They need never learn their role."""
        game = games.load(self.db, letter.game) if letter.game and letter.blamed else None
        reader = game and game.person_at(Contact(FORUM, letter.recipient))
        return bool(game and reader and reader.name in game.state.former)

    def _note_outage(self, trouble: ForumTrouble) -> None:
        log.warning("%s", trouble)
        now, wait = self.hub.clock(), trouble.wait or BETWEEN_TRIES * (1 if trouble.passing else 5)
        since = self.member.state.unsendable or int(now)
        self.member.note(unsendable=since, send_trouble=str(trouble), retry=now + wait)
        if not self.member.state.failing:  # or the hosts have been told of the same cause
            outages.begin(self.hub, "messages", str(trouble), FORUM, will_last=not trouble.passing)
