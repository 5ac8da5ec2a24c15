"""Who has opened a private page of a game, and what the seat's page and the host's have in common."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from flask import Response, abort, make_response, request
from flask.typing import ResponseReturnValue

from mailbot.channels.web.addresses import public_path
from mailbot.channels.web.notices import SAID
from mailbot.channels.web.reception import person_of, readers_of
from mailbot.fairness.export import export_text
from mailbot.hosting.sheet import additions
from mailbot.hosting.views import table_of, winning_side
from mailbot.model.notices import Trouble
from mailbot.model.records import Game, Person
from mailbot.model.views import Table
from mailbot.site import forms
from mailbot.site.snapshots import Snapshot
from mailbot.site.state import Site, current_site
from mailbot.store import links, shelf, submissions
from mailbot.store.db import snapshot
from mailbot.store.links import Holder, Kind
from mailbot.store.questions import get as question_at
from mailbot.store.shelf import Reader, Shelved
from mailbot.store.submissions import WAITING, Submission


@dataclass(frozen=True)
class Inbox:
    answer: Shelved | None  # to the reader's latest message in this phase
    questions: list[Shelved]  # the open ones
    recent: list[Shelved]  # this phase's other notices
    earlier: list[Shelved]
    options: dict[str, list[str]]  # by its reference, the numbers of a question's choices after the first


@dataclass
class Visitor:
    site: Site
    holder: Holder
    link: str  # its hash
    snapshot: Snapshot
    person: Person

    @property
    def game(self) -> Game:
        return self.snapshot.game

    @property
    def table(self) -> Table:
        return self.snapshot.memo.of("table", lambda: table_of(self.game))

    @property
    def is_veiled(self) -> bool:
        """Whether this is the page of a host who plays."""
        return self.game.host_plays and self.person is self.game.host

    @cached_property
    def readers(self) -> list[Reader]:
        return readers_of(self.game, self.person, is_host=self.holder.kind == "host")

    @cached_property
    def progress(self) -> tuple[int, str]:
        return submissions.progress(self.site.db, self.holder)

    def inbox(self, most: int, *, with_answers: bool = False) -> Inbox:
        db, turn = self.site.db, self.game.state.turn

        def latest(most: int, *, answers: bool) -> list[Shelved]:
            found = (own for reader in self.readers for own in shelf.latest(db, reader, most, answers=answers))
            return sorted(found, key=lambda own: -own.at)[:most]

        answers, notices = latest(most if with_answers else 1, answers=True), latest(most, answers=False)
        answer = next((own for own in answers[:1] if own.turn == turn and own.kind != SAID), None)
        current = answer.question if answer else ""
        put = [own for reader in self.readers for own in shelf.asking(db, reader, turn, current)]
        questions = list({own.question: own for own in reversed(put)}.values())
        # The sign-ups share their turn with the first phase, so their notices are told apart by time.
        since = self.game.timer.first_opened if turn == 0 else 0
        current_ones = (own for own in notices if own.turn == turn and own.at >= since and own not in questions)
        recent = [own for own in current_ones if own.kind != Trouble.template or self.game.running][:3]
        earlier = [own for own in (*answers[1:], *notices) if own not in (*recent, *questions)]
        asked = filter(None, (question_at(db, own.question) for own in questions))
        options = {own.ref: [word for word in own.choices if word.isdigit()] for own in asked}
        return Inbox(answer, questions, recent, sorted(earlier, key=lambda own: -own.at), options)

    def values(self) -> dict[str, Any]:
        """What the frame of a private page needs."""
        game, (sent, fate) = self.game, self.progress
        return {
            "table": self.table,
            "zone": self.person.timezone or game.clock.timezone,
            "title": game.setup.title,
            "public": public_path(game.name),
            "after": sent,
            "fate": fate,
            "is_desk": self.holder.kind == "host",
            "plays": self.is_veiled,
            "plays_too": self.person is game.playing_host,
            "side": winning_side(game.state),
            "hand_game": game.setup.by_hand,
            "night_waits": game.night_waits,
            "has_zone": self.person.timezone is not None,
        }

    def send(self, **parts: Any) -> bool:
        """Send a form to the worker, and return whether it has been answered."""
        submission = Submission(turn=forms.number("turn"), after=forms.number("after"), **parts)
        return self.site.send(self.holder, self.link, submission) != WAITING

    def ask_first(self, kind: str, **values: Any) -> str:
        back = "preview" if request.args.get("view") == "preview" else ""
        if kind == "approve" and self.game.night_waits and not self.is_veiled:
            with snapshot(self.site.db):  # the form may just have added to the night
                game = self.site.snapshots.of(self.site.db, self.holder.game).game
            values["added"] = [ruling.words for ruling in additions(game)]
        return self.site.page("confirm", kind=kind, fields=forms.to_repeat(), back=back, **values, **self.values())

    def export(self) -> Response:
        if not (self.game.state.over and self.game.state.seats):
            abort(404)
        response = make_response(export_text(self.site.db, self.game))
        response.headers.update(
            {"Content-Type": "application/toml", "Content-Disposition": "attachment; filename=game.toml"}
        )
        return response


def _say_farewell(site: Site, game: Game, holder: Holder) -> None:
    """Tell someone who has left why their link opens no seat. It shows only public facts."""
    person = game.person_at(holder.contact)
    seat = game.state.former.get(person.name) if person else None
    if person is None or person.muted or seat is not None:
        heir = "" if seat is None else game.state.name(seat)
        abort(make_response(site.page("farewell", game_name=game.name, heir=heir, public=public_path(game.name)), 404))


def visitor_with(site: Site, token: str, kind: Kind) -> Visitor:
    """Find whose link this is, or answer 404, alike for a wrong and a cancelled one. Call it in a read transaction."""
    holder = links.holder_of(site.db, digest := links.digest_of(token))
    if holder and holder.kind == "former" and kind != "host":
        _say_farewell(site, site.snapshots.of(site.db, holder.game).game, holder)
    if holder is None or holder.kind != kind:
        abort(404)
    current = site.snapshots.of(site.db, holder.game)
    if (person := person_of(current.game, holder)) is None:
        abort(409 if submissions.progress(site.db, holder)[1] == WAITING else 404)  # a sign-up that is on its way
    return Visitor(site, holder, digest, current, person)


def serve_private_page(
    token: str,
    kind: Kind,
    show: Callable[[Visitor, str], str],
    take_form: Callable[[Visitor], ResponseReturnValue],
) -> ResponseReturnValue:
    """Answer a request to a seat's page or the host's. `show` is given the name of the view that was asked for."""
    site, view = current_site(), request.args.get("view", "")
    with snapshot(site.db):
        visitor = visitor_with(site, token, kind)
        if request.method != "POST":
            return visitor.export() if view == "export" else show(visitor, view)
    site.rates.count("form", visitor.link)
    return take_form(visitor)
