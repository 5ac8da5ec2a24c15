"""One step's view of the world: the database, the time, and a way to queue mail."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from sqlite_utils import Database

from mailbot.files.config import Config
from mailbot.hosting.views import Out, out_of_play, seat_view
from mailbot.mail.buttons import Panel, panels
from mailbot.mail.identify import tokens
from mailbot.mail.read.mail import Mail
from mailbot.mail.send.compose import Letter, compose, fits
from mailbot.model.records import Game, Note, Person
from mailbot.model.values import Clock
from mailbot.render.blocks import BUTTONS, blocks
from mailbot.render.templates import render
from mailbot.store import games, keys, outbox
from mailbot.store.keys import Key
from mailbot.store.outbox import Rank


@dataclass(frozen=True)
class Table:
    """What anyone may know of a game."""

    name: str
    clock: Clock
    phase: str
    night: str
    is_night: bool
    deadline: int
    paused: bool
    closed: bool
    over: bool
    in_play: list[str]
    out: list[Out]
    backups: tuple[str, ...]


def table_of(game: Game) -> Table:
    state = game.state
    return Table(
        game.name,
        game.clock,
        str(state.phase) if state.seats else "",
        state.night_name(game.setup),
        state.phase.is_night,
        game.timer.deadline,
        game.timer.paused is not None,
        game.timer.closed is not None,
        state.over,
        game.players,
        out_of_play(state),
        state.backups,
    )


@dataclass(frozen=True)
class Step:
    db: Database
    config: Config
    now: float

    def render(self, template: str, /, **values: Any) -> str:
        return render(template, self.config.templates, **values)

    def tell(
        self, game: Game, person: Person, template: str, rank: Rank, answering: Mail | None = None, /, **values: Any
    ) -> str:
        """Queue a mail to a player. Beside `values`, its template gets the public facts and this seat's own."""
        seat = game.state.seat_of.get(person.name)
        view = None if seat is None else seat_view(game.setup, game.state, game.book, seat)
        values |= {"name": person.name, "seat": view, "zone": person.timezone or game.clock.timezone}
        address = answering.sender if answering and answering.sender in person.addresses else person.addresses[0]
        return self.post(game, address or "", template, rank, answering, values)

    def tell_all(self, game: Game, template: str, /, **values: Any) -> None:
        for person in game.listeners:
            self.tell(game, person, template, Rank.RESULT, **values)

    def tell_host(self, game: Game, template: str, answering: Mail | None = None, /, **values: Any) -> None:
        address = answering.sender if answering and answering.sender in game.host else game.host[0]
        self.post(game, address or "", template, Rank.RESULT, answering, values | {"zone": game.clock.timezone})

    def note(self, game: Game | None, note: Note) -> None:
        """Keep something for the host's next digest."""
        games.add_note(self.db, game.id if game else None, self.now, note)

    def alert(self, game: Game, note: Note) -> None:
        """The same, and mail it now as well, unless that has been done since the last digest."""
        if note not in games.new_notes(self.db, game)[0]:
            self.note(game, note)
            self.tell_host(game, "trouble", n=note)

    def post(
        self, game: Game | None, address: str, template: str, rank: Rank, answering: Mail | None, values: dict[str, Any]
    ) -> str:
        """Queue a mail with a key of its own, and return that.

        Among `values`, `thread` may be the id of an earlier mail to follow, and `attachments` files to add.
        """
        if game:
            values = {"setup": game.setup, "table": table_of(game), **values}
        subject, _, text = self.render(f"mail/{template}.txt", **values).partition("\n")
        text, title = tokens.without_tokens(text.strip()), "" if answering else subject
        subject = f"[{game.name}] {subject}" if game else subject
        if answering and answering.subject:
            # Some clients thread a reply only if it keeps the subject.
            subject = "Re: " + re.sub(r"(?i)^re:\s*", "", tokens.without_tokens(answering.subject, "")).strip()
        bot, token, game_id = self.config.mail.address, tokens.new_token(), game.id if game else None
        own_id, parent = tokens.message_id(token, bot), answering.message_id if answering else values.get("thread", "")
        seat = game.state.seat_of.get(values.get("name", "")) if game and BUTTONS in text else None
        buttons = panels(game, seat, bot, token) if game and seat is not None else []
        letter = Letter(
            bot,
            address,
            subject,
            text.replace(f"\n\n{BUTTONS}", ""),
            own_id,
            self.now,
            parent,
            # Its own id is there too, since Microsoft replaces Message-ID but leaves References alone.
            [*(answering.references if answering else ()), *filter(None, [parent]), own_id],
            tokens.reply_address(token, bot) if self.config.mail.plus_addressing else "",
            values.get("attachments", ()),
            self._html(title, text, buttons),
        )
        keys.add(self.db, Key(token, game_id, address, game.state.turn if game else 0, int(self.now)))
        outbox.queue(self.db, game_id, address, rank, own_id, self.now, compose(letter))
        return token

    def _html(self, title: str, text: str, buttons: list[Panel]) -> str:
        """Where both parts would be too large, the buttons go first, and then the HTML: the text is complete."""
        shape = blocks(text)
        for offered in (buttons, []) if buttons else ([],):
            if fits(text, html := self.render("mail/layout.html", title=title, blocks=shape, panels=offered)):
                return html
        return ""
