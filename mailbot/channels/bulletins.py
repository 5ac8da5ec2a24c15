"""Word a bulletin, and queue it: for the list, for Discourse, or for the host to paste."""

import re
import secrets
from collections.abc import Iterator
from dataclasses import replace

from mailbot.channels.letters import ToPaste
from mailbot.channels.mail.mailer import Mailer
from mailbot.channels.mail.send.compose import Letter, compose, in_pieces
from mailbot.channels.mailing_list.headers import message_id
from mailbot.hosting.handle import report
from mailbot.hosting.unit import host_notices
from mailbot.model.notes import Note
from mailbot.model.notices import Bulletin, Notice
from mailbot.model.records import Game
from mailbot.model.words import without_tokens
from mailbot.render.blocks import OWN
from mailbot.render.forum import markdown
from mailbot.render.templates import render
from mailbot.store import bulletins, outbox
from mailbot.store.bulletins import Outgoing
from mailbot.store.outbox import Label, Rank

ROUND_TRIP = 1800  # seconds within which a list should send a post back
_MENTION = re.compile(r"(?<![^\W_])@(?=\w)")
_LONGEST_POST = 30_000  # characters of Markdown; Discourse takes 32,000


def deliver(mailer: Mailer, notice: Notice, notice_id: int) -> None:
    news, game = notice.news, mailer.unit.game(notice.game or 0)
    if not isinstance(news, Bulletin) or not game.thread:  # the same mail of the host's has taken the thread away
        return
    subject, _, text = without_tokens(mailer.words(notice, "")[0]).partition("\n")
    post = Outgoing(
        game.id, notice_id, news.outlook.table.turn, "", int(mailer.unit.now), game.thread, subject, text.strip()
    )
    if game.thread.list:
        _to_the_list(mailer, game, post, news)
    elif game.thread.api_key_file:
        _to_discourse(mailer, post, news)
    else:
        hand_to_the_host(mailer, post)


def hand_to_the_host(mailer: Mailer, post: Outgoing, cause: str = "") -> None:
    for notice in host_notices(mailer.unit.game(post.game), ToPaste(post.subject, post.text, cause), public=True):
        mailer.queue(notice)


def _with_a_token(post: Outgoing) -> Outgoing:
    return replace(post, token=secrets.token_hex(6))


def _to_the_list(mailer: Mailer, game: Game, post: Outgoing, news: Bulletin) -> None:
    """A phase's posts answer its first, under that one's subject."""
    db, bot, address = mailer.unit.db, mailer.config.mail.address, post.venue.list
    rank, label = (
        Rank.CHATTER if news.about == "count" else Rank.RESULT,
        Label(Bulletin.template, cause=f"talk {game.id}"),
    )
    for piece in in_pieces(post.text.replace(OWN, "")):
        first, own = bulletins.first_of_phase(db, game.id, post.turn, post.venue), _with_a_token(post)
        own_id, parent = message_id(own.token, bot), message_id(first.token, bot) if first else ""
        text = render("parts/list_post.txt", mailer.config.templates, text=piece, bot=bot)
        subject = f"Re: [{game.name}] {first.subject}" if first else f"[{game.name}] {post.subject}"
        references = [*filter(None, [parent]), own_id]
        letter = Letter(bot, address, subject, text, own_id, post.queued, parent, references, address, to_a_list=True)
        raw = compose(replace(letter, html=mailer.html("", text, [])))
        mail = outbox.queue(db, game.id, address, rank, own_id, post.queued, raw, label)
        bulletins.add(db, replace(own, text="", mail=mail))


def _to_discourse(mailer: Mailer, post: Outgoing, news: Bulletin) -> None:
    text = _MENTION.sub("@\u2060", post.text)  # no escape keeps Discourse from calling that user
    table, posts = news.outlook.table, [replace(post, text=piece) for piece in _short_enough(text)]
    if post.venue.close_at_night and (news.about in ("opening", "result") or news.why == "undone"):
        status = replace(post, text="", closed=table.when == "night" and not table.over)
        posts = [*posts, status] if status.closed else [status, *posts]
    for own in posts:
        bulletins.add(mailer.unit.db, _with_a_token(own))


def _short_enough(text: str) -> Iterator[str]:
    if len(markdown(text)) <= _LONGEST_POST:
        yield text
        return
    half = len(text) // 2
    cut = next((at for gap in ("\n\n", "\n") if (at := text.rfind(gap, 1, half)) > half // 2), half)
    rest = text[cut:].lstrip("\n")
    in_a_quote = text[cut] != "\n" and text[text.rfind("\n", 0, cut) + 1 :].startswith("| ")
    yield from _short_enough(text[:cut])
    yield from _short_enough("| " * in_a_quote + rest)


def report_lost(mailer: Mailer, post: Outgoing) -> None:
    bulletins.close(mailer.unit.db, post.token)
    report(mailer.unit, mailer.unit.game(post.game), Note("post_lost", post.venue.list), urgent=True)
