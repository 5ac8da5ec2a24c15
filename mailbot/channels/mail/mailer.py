"""Deliver notices by mail: word each, give it a key, and queue it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from mailbot.channels.mail.buttons import Panel, panels
from mailbot.channels.mail.identity import tokens
from mailbot.channels.mail.labels import label_of, rank_of
from mailbot.channels.mail.readdressing import void_keys
from mailbot.channels.mail.replying import THREADS, topic_of
from mailbot.channels.mail.send.compose import Letter, compose, fits, in_pieces
from mailbot.files.config import Config
from mailbot.hosting.unit import Unit, notice_for
from mailbot.model.notices import (
    Audience,
    ConfirmVote,
    ConsentAsked,
    DeskAnswer,
    KeysVoid,
    News,
    Notice,
    Received,
    Reminder,
)
from mailbot.model.records import Game, Question
from mailbot.model.words import without_tokens
from mailbot.read.mail import Mail
from mailbot.render.blocks import BUTTONS, blocks
from mailbot.render.notices import Attachment, Wording
from mailbot.render.templates import render
from mailbot.store import keys, outbox
from mailbot.store.keys import Key
from mailbot.store.outbox import ERASED

_NO_MAIL = Mail()


@dataclass
class Mailer:
    """For one unit of work."""

    unit: Unit
    config: Config
    answering: Mail = _NO_MAIL
    instead: dict[Notice, News | None] = field(default_factory=dict)  # what the channel has amended, or keeps back

    def __post_init__(self) -> None:
        self._wording = Wording(self.config.templates, self.unit.now)

    def deliver(self, notice: Notice) -> int | None:
        """The id of its mail in the outbox, if it needs one."""
        news = self.instead.get(notice, notice.news)
        if isinstance(news, KeysVoid):
            void_keys(self.unit.db, notice.game, notice.audience.addresses, news)
        elif news:
            return self.queue(notice if news is notice.news else replace(notice, news=news), question_in(news))
        return None

    def reads_alike(self, one: Notice, other: Notice) -> bool:
        return isinstance(one.news, KeysVoid) or self.words(one, "")[0] == self.words(other, "")[0]

    def write_back(self, game: Game | None, news: News, asks: Question | None = None, *, to: str = "") -> None:
        """To the address that the mail in hand claims to be from, or `to` another. It is told nothing of any seat."""
        audience = Audience("address", (to or self.answering.sender or "",))
        public = replace(notice_for(game, None, news), setup=game.known_to()) if game else Notice(audience, news)
        self.queue(replace(public, audience=audience, reply=True), asks)

    def queue(self, notice: Notice, asks: Question | None = None) -> int | None:
        """`asks` is what a `yes` in reply to it would release."""
        db, news, addresses = self.unit.db, notice.news, notice.audience.addresses
        if ERASED in addresses:
            return None
        address = self.answering.sender if notice.reply and self.answering.sender in addresses else addresses[0]
        turn = notice.table.turn if notice.table else 0
        key = Key(tokens.new_token(), notice.game, address, turn, int(self.unit.now), topic_of(news))
        thread = keys.first_like(db, key) if key.subject in THREADS else None
        posted = self.post(notice, key, thread)
        for _, key in () if news.is_passed_on else posted:  # an id that is not stored proves nothing
            keys.add(db, key)
            if asks:
                keys.ask(db, replace(asks, token=key.token))
        return posted[0][0]

    def post(self, notice: Notice, key: Key, thread: str | None) -> list[tuple[int | None, Key]]:
        """Each mail's id and key. There are several only if the words are too many for one."""
        parent = tokens.message_id(thread, self.config.mail.address) if thread else ""
        parent = parent or (self.answering.message_id if notice.reply else "")
        words, attachments = self.words(notice, parent)
        subject, _, text = words.partition("\n")
        pieces, posted = in_pieces(without_tokens(text.strip())), list[tuple[int | None, Key]]()
        if (count := len(pieces)) > 1:
            part = partial(render, "parts/piece.txt", self.config.templates, count=count)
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
        bot, table, answered = self.config.mail.address, notice.table, self.answering if notice.reply else _NO_MAIL
        title, subject = "" if notice.reply else subject, f"[{table.name}] {subject}" if table else subject
        if answered.subject:  # some clients thread a reply only if it keeps the subject
            subject = "Re: " + re.sub(r"(?i)^(?:re:\s*)+", "", without_tokens(answered.subject, "")).strip()
        buttons = []
        if table and BUTTONS in text:
            choices = [] if isinstance(notice.news, Received) else notice.choices()
            buttons = panels(table, choices, bot, key.token, question_in(notice.news))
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
            reply_to=tokens.reply_address(key.token, bot) if self.config.mail.plus_addressing else "",
            html=self.html(title, text, buttons),
        )

    def words(self, notice: Notice, thread: str) -> tuple[str, Sequence[Attachment]]:
        values = self._wording.values(notice)
        text = render(f"mail/{notice.news.template}.txt", self.config.templates, thread=thread, **values)
        return text, values.get("attachments", ())

    def html(self, title: str, text: str, buttons: list[Panel]) -> str:
        """Where both parts would be too large, the buttons go first, and then the HTML: the text is complete."""
        shape = blocks(text)
        for offered in (buttons, []) if buttons else ([],):
            html = render("mail/layout.html", self.config.templates, title=title, blocks=shape, panels=offered)
            if fits(text, html):
                return html
        return ""


def unqueued(config: Config, to: str, news: News, token: str, now: float, zone: str = "UTC") -> bytes:
    """A plain mail that is handed to the server at once, and so has no key and belongs to no game."""
    words = render(f"mail/{news.template}.txt", config.templates, zone=zone, now=now, **vars(news))
    (subject, _, text), bot = words.partition("\n"), config.mail.address
    return compose(Letter(bot, to, subject, text, tokens.message_id(token, bot), now))


def question_in(news: News) -> Question | None:
    if isinstance(news, Received):
        return news.answer.asks
    return news.asks if isinstance(news, Reminder | DeskAnswer | ConsentAsked | ConfirmVote) else None
