"""The site's front page, with its games, and the standings across those that are over."""

from collections import Counter
from dataclasses import dataclass, field

from flask import Blueprint, Response, abort, request

from mailbot.channels.web.addresses import public_path
from mailbot.model.words import fold
from mailbot.site.state import ASSETS, current_site
from mailbot.store import games, overview

pages = Blueprint("club", __name__)


@dataclass
class Standing:
    name: str
    games: int = 0
    wins: int = 0
    survived: int = 0
    played_as: Counter[str] = field(default_factory=Counter)  # by faction
    won_as: Counter[str] = field(default_factory=Counter)


@pages.get("/")
def front() -> str:
    site = current_site()
    site.rates.count("public", request.remote_addr or "")
    return site.page("club", view="games", games=overview.listing(site.db), public_path=public_path)


@pages.get("/standings")
def standings() -> str:
    """A player is known by their name. A seat counts for whoever had it at the end, in a game that someone won."""
    site, found = current_site(), dict[str, Standing]()
    site.rates.count("public", request.remote_addr or "")
    ended = [state for state in games.final_states(site.db) if state.winners]
    for seat in (seat for state in ended for seat in state.seats):
        own = found.setdefault(fold(seat.player), Standing(seat.player))
        own.games += 1
        own.wins += seat.won
        own.survived += not seat.dead
        own.played_as[seat.faction] += 1
        own.won_as[seat.faction] += seat.won
    ranked = sorted(found.values(), key=lambda own: (-own.wins, own.games, fold(own.name)))
    return site.page("standings", view="standings", standings=ranked, finished=len(ended))


@pages.get("/static/<name>")
def asset(name: str) -> Response:
    if name not in ASSETS:
        abort(404)
    # A page names each with a hash of them all, so a browser may keep it.
    return Response(current_site().assets[name], mimetype=ASSETS[name], headers={"Cache-Control": "max-age=31536000"})
