"""Deliver notices by mail: word each, give it a key, and queue it."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from mailbot.channels.limits import rank_of
from mailbot.channels.mail.buttons import Panel, panels
from mailbot.channels.mail.identity import tokens
from mailbot.channels.mail.send.compose import Letter, compose, fits, in_pieces
from mailbot.channels.mail.talk_pace import label_of
from mailbot.channels.message import THREADS, subject_of, topic_of
from mailbot.channels.private_quotes import Told
from mailbot.files.config import Mailbox
from mailbot.hosting.unit import Unit, with_public_facts
from mailbot.model.contacts import Contact, by_mail
from mailbot.model.notices import Audience, News, Notice, Received
from mailbot.model.questions import Question
from mailbot.model.records import Game
from mailbot.model.words import without_tokens
from mailbot.read.mail import Mail
from mailbot.render.blocks import BUTTONS, blocks
from mailbot.render.notices import Wording
from mailbot.render.templates import render
from mailbot.store import keys, outbox, questions
from mailbot.store.keys import Key

_NO_MAIL = Mail()


@dataclass
class Mailer:
    """Queues the mails of one unit of work."""

    unit: Unit
    mailbox: Mailbox
    templates: str
    told: Callable[[Game, Sequence[Contact]], Iterable[Told]]
    answering: Mail = _NO_MAIL
    must_wait: Callable[[int], bool] = lambda game: False  # whether a player's mail for a game is to be parked

    def __post_init__(self) -> None:
        self._wording = Wording(self.templates, self.unit.now)

    def answer(self, mail: Mail) -> None:
        """Make this the mail that the unit's replies answer."""
        self.answering, self.unit.sender = mail, by_mail(mail.sender)

    def write_back(self, game: Game | None, news: News, asks: Question | None = None, *, to: str = "") -> None:
        """Write to the claimed sender of the current mail, or `to` another address. Only public facts are attached."""
        notice = with_public_facts(Notice(Audience("person"), news, reply=True), game)
        asks = asks and questions.add(self.unit.db, asks, by_channel=True)
        self.queue(notice, to or self.answering.sender or "", asks)

    def queue(self, notice: Notice, address: str, asks: Question | None = None) -> int:
        """Return the mail's id in the outbox. Its key points at the question that it `asks`."""
        db, news, turn = self.unit.db, notice.news, notice.table.turn if notice.table else 0
        question = asks.ref if asks else ""
        key = Key(tokens.new_token(), notice.game, address, turn, int(self.unit.now), topic_of(news), question)
        posted = self.post(notice, key, keys.first_like(db, key) if subject_of(key.topic) in THREADS else None)
        if not news.is_passed_on:  # a mail that is meant to be passed on must carry no valid key
            for _, own in posted:
                keys.add(db, own)
        return posted[0][0]

    def post(self, notice: Notice, key: Key, thread: str | None) -> list[tuple[int, Key]]:
        """Compose and queue a notice, and return each mail's id and key. A very long text takes several mails."""
        parent = tokens.message_id(thread, self.mailbox.address) if thread else ""
        parent = parent or (self.answering.message_id if notice.reply else "")
        subject, text, attachments = self._wording.words(notice, parent)
        pieces, posted = in_pieces(text), list[tuple[int, Key]]()
        if (count := len(pieces)) > 1:
            part = partial(render, "parts/piece.txt", self.templates, count=count)
            pieces = [part(text=piece, number=number) for number, piece in enumerate(pieces, 1)]
        label = label_of(self.unit, notice, self.answering.sender or key.address)
        for number, piece in enumerate(pieces, 1):
            own = key if number == 1 else replace(key, token=tokens.new_token())
            letter = self._letter(notice, own, parent, subject, piece)
            raw = compose(replace(letter, attachments=attachments) if attachments and number == 1 else letter)
            queued = (key.game, key.address, rank_of(notice), letter.message_id, self.unit.now, raw, label)
            posted.append((outbox.queue(self.unit.db, *queued), own))
        return posted

    def _letter(self, notice: Notice, key: Key, parent: str, subject: str, text: str) -> Letter:
        bot, table, answered = self.mailbox.address, notice.table, self.answering if notice.reply else _NO_MAIL
        title, subject = "" if notice.reply else subject, f"[{table.name}] {subject}" if table else subject
        if answered.subject:  # some clients thread a reply only if it keeps the subject
            subject = "Re: " + re.sub(r"(?i)^(?:re:\s*)+", "", without_tokens(answered.subject, "")).strip()
        buttons = []
        if table and BUTTONS in text:
            choices = [] if isinstance(notice.news, Received) else notice.choices()
            buttons = panels(table, choices, bot, key.token, notice.news.question)
        own_id = tokens.message_id(key.token, bot)
        return Letter(
            sender=bot,
            recipient=key.address,
            subject=subject,
            text=text.replace(f"\n\n{BUTTONS}", ""),
            message_id=own_id,
            date=self.unit.now,
            in_reply_to=parent,
            # Its own id is there too, since Microsoft replaces Message-ID but leaves References alone.
            references=[*answered.references, *filter(None, [parent]), own_id],
            reply_to=tokens.reply_address(key.token, bot) if self.mailbox.plus_addressing else "",
            html=self.html(title, text, buttons),
        )

    def html(self, title: str, text: str, buttons: list[Panel]) -> str:
        """The HTML part. If the mail would be too large, drop the buttons, and then the whole part."""
        shape = blocks(text)
        for offered in (buttons, []) if buttons else ([],):
            html = render("mail/layout.html", self.templates, title=title, blocks=shape, panels=offered)
            if fits(text, html):
                return html
        return ""


def unqueued(bot: str, templates: str, to: str, notice: Notice, token: str, now: float) -> bytes:
    """Compose a plain mail that bypasses the outbox. Its token is not stored as a key."""
    subject, text, _ = Wording(templates, now).words(notice)
    return compose(Letter(bot, to, subject, text, tokens.message_id(token, bot), now))
