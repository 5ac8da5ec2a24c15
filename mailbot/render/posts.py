"""The public post and the vote count, as a mail and a forum get them."""

from sqlite_utils import Database

from engine.setup import Setup
from mailbot.hosting.digest import open_count, post_of
from mailbot.model.errors import Problem
from mailbot.model.records import Game, Resolved
from mailbot.model.views import Post
from mailbot.model.words import find, suggest
from mailbot.render.templates import render
from mailbot.store import games


def post_text(setup: Setup, post: Post, templates: str = "") -> str:
    return render("parts/post.txt", templates, setup=setup, phase=post.phase, events=post.events, story=post.story)


def to_paste(name: str, setup: Setup, post: Post, text: str, templates: str) -> str:
    votes = {"votes": post.events} if post.open else {}
    return render("parts/forum.txt", templates, name=name, setup=setup, phase=post.phase, post=text, **votes)


def forum_text(game: Game, templates: str, phase: Resolved | None) -> str:
    """A resolved phase's post; or with none, the open day's count, which at night is nothing."""
    post = post_of(phase) if phase else open_count(game)
    return to_paste(game.name, game.setup, post, phase.post if phase else "", templates) if post else ""


def posts(db: Database, game: Game, templates: str, wanted: str | None) -> str:
    """One phase's text; by default the latest post, and the count if a day is open."""
    history = games.history(db, game)
    texts = {str(phase.state.phase): forum_text(game, templates, phase) for phase in history}
    latest = list(texts.values())[-1:]
    if running := forum_text(game, templates, None):
        texts[str(game.state.phase)] = running
        latest.append(running)
    if not texts:
        raise Problem(f"{game.name} has no public post yet. The first comes when its first phase ends.")
    if wanted is None:
        return "\n\n".join(latest)
    if (found := find(wanted, texts)) is None:
        raise Problem(f'{game.name} has no post for "{wanted}". {suggest(wanted, texts)}')
    return texts[found]
