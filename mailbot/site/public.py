"""The pages that anyone may read. Until a game is over, their templates are given only its public facts."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from flask import Blueprint, Response, abort, request

from mailbot.channels.web.addresses import public_path
from mailbot.fairness.export import export_text, undone_outcomes
from mailbot.hosting import public_talk
from mailbot.hosting.chats import released_chats
from mailbot.hosting.creation import table_size
from mailbot.hosting.public_count import count_of
from mailbot.hosting.views import table_of, winning_side
from mailbot.model.records import Game
from mailbot.render.pages.picture import clip
from mailbot.render.pages.public_facts import PublicFacts, public_facts
from mailbot.render.pages.site import blanked
from mailbot.render.pages.whole_story import whole_story
from mailbot.site import wagons
from mailbot.site.calendar import calendar_of
from mailbot.site.snapshots import Snapshot
from mailbot.site.state import Site, current_site
from mailbot.store import games
from mailbot.store.db import snapshot

pages = Blueprint("public", __name__, url_prefix="/games/<name>")
_FEW, _ON_A_PAGE = 6, 100
_SHARE = re.compile(r'style="--p:(\d+)%"')  # the site's policy allows no style in a tag


@dataclass(frozen=True)
class Reading:
    """One request for a public page."""

    site: Site
    snapshot: Snapshot

    @property
    def game(self) -> Game:
        return self.snapshot.game

    @property
    def facts(self) -> PublicFacts:
        history, templates = self.snapshot.history(self.site.db), self.site.config.templates
        return self.snapshot.memo.of("facts", lambda: public_facts(self.game, history, templates))

    @property
    def phases(self) -> dict[int, str]:
        """Each phase's name, by its turn. The talk after the end has a turn too."""
        state, history = self.game.state, self.snapshot.history(self.site.db)
        current = {state.turn: "end" if state.over else str(state.phase)} if state.seats else {}
        return current | {phase.state.turn: str(phase.state.phase) for phase in history}

    def page(self, view: str, /, **values: Any) -> str:
        game = self.game
        frame = {"table": table_of(game), "zone": game.clock.timezone, "public": public_path(game.name)}
        html = self.site.page(f"public_{view}", view=view, title=game.setup.title, game=self.facts, **frame, **values)
        return _SHARE.sub(r'data-share="\1"', blanked(html))


def _cached(name: str, make: Callable[[Reading], str]) -> str:
    site = current_site()
    # Cached pages count too. Secret orders empty the cache, so a refusal would otherwise show when one was sent.
    site.rates.count("public", request.remote_addr or "")
    with snapshot(site.db):
        own = site.snapshots.of(site.db, games.named(site.db, name) or abort(404))
        asked = [request.args.get(key) for key in ("phase", "player", "page", "at")]
        return own.memo.of((request.endpoint, *asked, site.config.site), lambda: make(Reading(site, own)))


@pages.get("/")
def front(name: str) -> str:
    return _cached(name, lambda own: _story(own) if own.game.state.over and own.game.state.seats else _running(own))


def _running(reading: Reading) -> str:
    db, game = reading.site.db, reading.game
    history = reading.snapshot.history(db)
    return reading.page(
        "game",
        talk=public_talk.latest(db, game, history, _FEW),
        count=count_of(db, game, game.state, game.book, {}, ()) if game.running else None,
        chart=wagons.chart_of(db, game, game.state) if game.running else None,
        hammer=game.setup.rules.hammer,
        seats=table_size(game),
    )


def _story(reading: Reading) -> str:
    db, game, templates = reading.site.db, reading.game, reading.site.config.templates
    history = reading.snapshot.history(db)
    whole = reading.snapshot.lasting.of("story", lambda: whole_story(game, history, export_text(db, game), templates))
    undone = undone_outcomes(games.history(db, game, undone=True))
    values = {"whole": whole, "undone": undone, "side": winning_side(game.state), "chats": released_chats(db, game)}
    return reading.page("story", clip=clip, by_mail=False, **values)


@pages.get("/votes")
def votes(name: str) -> str:
    def make(reading: Reading) -> str:
        game, facts = reading.game, reading.facts
        ended = zip(reading.snapshot.history(reading.site.db), facts.posts, strict=True)
        days = [(phase.state, post.votes) for phase, post in ended] + (
            [(game.state, facts.votes)] if game.running else []
        )
        shown = [
            (own.phase, bars, wagons.chart_of(reading.site.db, game, own)) for own, bars in days if own.phase.is_day
        ]
        return reading.page("votes", days=shown[::-1])

    return _cached(name, make)


@pages.get("/talk")
def discussion(name: str) -> str:
    return _cached(name, _discussion)


def _discussion(reading: Reading) -> str:
    """All the talk, or one phase's, or one player's; and the count as of any item."""
    db, game, own, phases = reading.site.db, reading.game, reading.snapshot, reading.phases
    items = own.memo.of("everything", lambda: public_talk.everything(db, game, own.history(db)))
    player, phase, key = (request.args.get(name, "") for name in ("player", "phase", "at"))
    marked = next((item for item in items if item.key == key), None)
    if (
        (key and not marked)
        or (player and player not in {"The host", *game.seated})
        or phase not in {"", *phases.values()}
    ):
        abort(404)
    shown = [item for item in items if player in ("", item.who) and phase in ("", phases.get(item.turn))]
    last = max(0, len(shown) - 1) // _ON_A_PAGE + 1
    number = shown.index(marked) // _ON_A_PAGE + 1 if marked in shown else request.args.get("page", last, type=int)
    if not 0 < number <= last:
        abort(404)
    states = [*(phase.state for phase in own.history(db)), game.state]
    return reading.page(
        "talk",
        items=shown[(number - 1) * _ON_A_PAGE : number * _ON_A_PAGE],
        total=sum(bool(item.text) for item in shown),
        phases=dict(sorted(phases.items())),
        authors=[*(seat.player for seat in game.state.seats), *game.state.former],
        chosen={"player": player, "phase": phase},
        number=number,
        last=last,
        marked=marked,
        in_play_then=next((len(own.in_play) for own in states if marked and own.turn == marked.turn), 0) or 1,
        shows_posts=public_talk.shows_posts(db, game),
        as_of=public_talk.votes_as_of(items, marked) if marked else {},
    )


@pages.get("/rules")
def rules(name: str) -> str:
    return _cached(name, lambda reading: reading.page("rules", rules=reading.site.rules_of(reading.game)))


@pages.get("/deadlines.ics")
def deadlines(name: str) -> Response:
    def make(reading: Reading) -> str:
        return calendar_of(reading.site, reading.game, reading.facts, reading.snapshot.history(reading.site.db))

    return Response(_cached(name, make), mimetype="text/calendar")
