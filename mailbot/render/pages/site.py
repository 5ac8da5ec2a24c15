"""Make a game's pages, and put them in a folder."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from mailbot.errors import BadFile
from mailbot.fairness.export import export_text, undone_outcomes
from mailbot.files.text import read_text, write_text
from mailbot.hosting.chats import released_chats
from mailbot.model.records import Game, Resolved
from mailbot.model.views import Transcript, Undone
from mailbot.model.words import without_tokens
from mailbot.render.pages.picture import clip
from mailbot.render.pages.public_facts import public_facts
from mailbot.render.pages.whole_story import whole_story
from mailbot.render.templates import render
from mailbot.store import games, talk

_OURS = "<!-- mailbot report -->"
_ADDRESS = re.compile(r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_INDENT = re.compile(r"\n\s+")


def pages_of(db: Database, game: Game, templates: str) -> dict[str, str]:
    """Each file's name and text. Only index.html ever has secrets, so after an undo the public page replaces them."""
    history = games.history(db, game)
    facts = public_facts(game, history, templates, talk.public_by_turn(db, game))
    if game.state.over and game.state.seats:
        whole = whole_story(game, history, export_text(db, game), templates)
        undone = undone_outcomes(games.history(db, game, undone=True))
        chats = released_chats(db, game)
        index = _page("story", templates, game=facts, whole=whole, undone=undone, clip=clip, chats=chats, alone=False)
    else:
        index = _page("index", templates, game=facts)
    return {"index.html": index, "rules.html": _page("rules", templates, game=facts)}


def story_file(
    game: Game,
    history: Sequence[Resolved],
    undone: Sequence[Undone],
    export: str,
    chats: Sequence[Transcript],
    templates: str,
) -> str:
    """The whole story as one file, which links to no other."""
    facts, whole = public_facts(game, history, templates), whole_story(game, history, export, templates)
    return _page("story", templates, game=facts, whole=whole, undone=undone, clip=clip, chats=chats, alone=True)


def _page(name: str, templates: str, **values: Any) -> str:
    html = _INDENT.sub("\n", render(f"pages/{name}.html", templates, **values))
    return f"{blanked(html)}\n{_OURS}\n"


def blanked(html: str) -> str:
    """Mask addresses and keys. People write them in their messages and stories, and a page may be on the open web."""
    return without_tokens(_ADDRESS.sub("…@…", html) if "@" in html else html)


def write_pages(pages: Mapping[str, str], folder: Path) -> None:
    old = {name: read_text(folder / name) if os.path.isfile(folder / name) else "" for name in pages}
    for name, text in old.items():
        if text.strip() and _OURS not in text:
            raise BadFile(folder / name, ["mailbot did not write this file. Move it, or name another folder."])
    for name, text in pages.items():
        # Leave an unchanged file alone: its date is public too, and must not show when a secret order came.
        if not old[name] or (folder / name).read_bytes().replace(b"\r\n", b"\n") != text.encode():
            write_text(folder / name, text)
