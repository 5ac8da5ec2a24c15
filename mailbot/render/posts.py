"""The public post and the vote count, as a mail and a forum get them."""

from dataclasses import replace
from functools import partial

from sqlite_utils import Database

from engine.events import Event
from engine.setup import Setup
from mailbot.errors import Problem
from mailbot.hosting.digest import forum_post
from mailbot.hosting.views import table_of
from mailbot.model.contacts import BY_MAIL, Medium
from mailbot.model.records import Game, Resolved
from mailbot.model.views import Count, PhasePost, Table
from mailbot.model.words import find, suggest
from mailbot.read.markup import without_colours, without_emphasis
from mailbot.render.blocks import OWN
from mailbot.render.reveal import reveal_text
from mailbot.render.templates import render
from mailbot.store import games


def medium_at(table: Table | None, reader: Medium = BY_MAIL) -> Medium:
    """The words for a reader's channel. Other people's messages are called "mail" only if the whole game is by mail."""
    return replace(reader, any_message="mail" if table is None or table.by_mail else "message")


def post_text(setup: Setup, post: PhasePost, templates: str = "", *, is_news: bool = False) -> str:
    """As news, a post leaves out the substitutions, since its readers were told of each as it was made."""
    story = post.story if post.story.startswith(OWN) else without_emphasis(without_colours(post.story))
    values = {"phase": post.phase, "events": post.events, "story": story, "is_news": is_news}
    return render("parts/post.txt", templates, setup=setup, **values)


def vote_lines(count: Count, zone: str, templates: str = "", via: Medium = BY_MAIL) -> list[Event]:
    """One "votes" event for each wagon, with a note of where each vote was cast."""
    cast = partial(render, "parts/cast.txt", templates, mailed=count.mailed, zone=zone, via=via)
    lines = []
    for target, voters in count.wagons.items():
        names = tuple(cast(voter=voter, mark=count.marks.get(voter)) for voter in voters)
        lines.append(Event("votes", target=target, names=names, number=len(voters)))
    return lines


def to_paste(
    table: Table, setup: Setup, post: PhasePost, text: str, templates: str, now: float = 0, *, is_news: bool = False
) -> str:
    """A post for a forum. `text` is its stored wording, which is reused unless a story or links must be added."""
    zone, ended, outlook, via = table.clock.timezone, post.count, post.outlook, medium_at(table)
    if post.story:
        post, text = replace(post, story="\n".join(line and OWN + line for line in post.story.split("\n"))), ""
    if ended and (ended.marks or ended.mailed or not text):
        others = tuple(event for event in post.events if event.kind != "votes")
        post = replace(post, events=(*others, *vote_lines(ended, zone, templates, via)))
        text = post_text(setup, post, templates, is_news=is_news)
    elif not (text or post.open):
        text = post_text(setup, post, templates, is_news=is_news)
    votes = vote_lines(outlook.count, zone, templates, via) if outlook and outlook.count else []
    values = {"post": text, "votes": votes, "ended": ended, "outlook": outlook, "zone": zone, "now": now, "via": via}
    return render("parts/forum.txt", templates, name=table.name, setup=setup, phase=post.phase, **values)


def forum_text(db: Database, game: Game, templates: str, phase: Resolved | None) -> str:
    """A resolved phase's post. With no phase, the open day's count, or "" at night."""
    post = forum_post(db, game, phase)
    return to_paste(table_of(game), game.setup, post, phase.post if phase else "", templates) if post else ""


def posts(db: Database, game: Game, templates: str, wanted: str | None) -> str:
    """One phase's text; by default the latest post, and the count if a day is open."""
    history = games.history(db, game)
    texts = {str(phase.state.phase): forum_text(db, game, templates, phase) for phase in history}
    if game.state.over and history:
        texts[str(history[-1].state.phase)] += "\n\n" + reveal_text(game, history, templates)
    latest = list(texts.values())[-1:]
    if running := forum_text(db, game, templates, None):
        texts[str(game.state.phase)] = running
        latest.append(running)
    if not texts:
        raise Problem(f"{game.name} has no public post yet. The first comes when its first phase ends.")
    if wanted is None:
        return "\n\n".join(latest)
    if (found := find(wanted, texts)) is None:
        raise Problem(f'{game.name} has no post for "{wanted}". {suggest(wanted, texts)}')
    return texts[found]
