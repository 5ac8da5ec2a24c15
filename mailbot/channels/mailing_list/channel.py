"""A game's mailing list as a channel. Its posts come and go by the mail channel."""

from dataclasses import replace

from mailbot.channels.hub import Hub
from mailbot.channels.interface import Channel
from mailbot.channels.mail.channel import MailChannel
from mailbot.channels.mail.send.compose import Letter, compose, in_pieces
from mailbot.channels.mailing_list.headers import message_id
from mailbot.channels.mailing_list.posts import receive_post
from mailbot.channels.posts import with_a_token, worded
from mailbot.hosting.handle import report
from mailbot.hosting.unit import Unit
from mailbot.model.contacts import LIST, Contact
from mailbot.model.notes import Note
from mailbot.model.notices import Bulletin, Notice
from mailbot.render.blocks import OWN
from mailbot.render.templates import render
from mailbot.store import bulletins, outbox
from mailbot.store.db import mark
from mailbot.store.outbox import Label, Rank

ROUND_TRIP = 1800  # seconds within which a list should send a post back


class ListChannel(Channel):
    name, is_private = LIST, False

    def __init__(self, hub: Hub, mail: MailChannel) -> None:
        self.hub, self.mail = hub, mail
        mail.intake.receive = receive_post

    def read_until(self) -> float:
        return self.mail.read_until()

    def queue(self, unit: Unit, notice: Notice, to: Contact, number: int) -> int:
        """A phase's later posts are replies to its first, and keep its subject."""
        assert isinstance(notice.news, Bulletin)
        post, name, bot = worded(self.hub, unit, notice, number), notice.news.outlook.table.name, unit.bot
        rank = Rank.CHATTER if notice.news.about == "count" else Rank.RESULT
        label = Label(Bulletin.template, cause=f"talk {post.game}")
        for piece in in_pieces(post.text.replace(OWN, "")):
            first, own = bulletins.first_of_phase(unit.db, post.game, post.turn, post.venue), with_a_token(post)
            own_id, parent = message_id(own.token, bot), message_id(first.token, bot) if first else ""
            text = render("parts/list_post.txt", self.hub.config.templates, text=piece, bot=bot)
            subject = f"Re: [{name}] {first.subject}" if first else f"[{name}] {post.subject}"
            references = [*filter(None, [parent]), own_id]
            letter = Letter(bot, to.id, subject, text, own_id, post.queued, parent, references, to.id, to_a_list=True)
            raw = compose(replace(letter, html=self.mail.mailer(unit).html("", text, [])))
            mail = outbox.queue(unit.db, post.game, to.id, rank, own_id, post.queued, raw, label)
            bulletins.add(unit.db, replace(own, text="", mail=mail))
        return number

    def withdraw(self, item: int) -> bool:
        return bulletins.withdraw(self.hub.db, item)

    def send(self) -> None:
        """The mail channel sends the posts. This tells the host of each one that the list has not sent back."""
        for post in bulletins.not_back(self.hub.db, (mark(self.hub.db, "read") or 0) - ROUND_TRIP):
            with self.hub.unit() as unit:
                bulletins.close(unit.db, post.token)
                report(unit, unit.game(post.game), Note("post_lost", post.venue.list), urgent=True)
