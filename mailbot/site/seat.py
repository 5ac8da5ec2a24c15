"""A player's page. Its template is given the public facts and this seat's own, and nothing else of the game."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from flask import Blueprint, abort
from flask.typing import ResponseReturnValue

from engine import groups
from engine.choices import menus
from engine.effects.restrictions import is_open
from engine.orders import Refused
from mailbot.hosting import public_talk
from mailbot.hosting.absence import is_at_risk
from mailbot.hosting.commands.player.concession import team_of
from mailbot.hosting.creation import backups_wanted, past_results, table_size
from mailbot.hosting.public_count import count_of
from mailbot.hosting.talk import check_may_talk
from mailbot.hosting.unit import Unit
from mailbot.hosting.views import card_in, is_at_rest, seat_view
from mailbot.model.commands import DEAD
from mailbot.model.records import Remark
from mailbot.model.views import SeatView
from mailbot.model.zones import zone_names
from mailbot.render.html import prose
from mailbot.site.seat_forms import take_form
from mailbot.site.visitors import Visitor, serve_private_page
from mailbot.store import shelf
from mailbot.store.talk import heard_in

pages = Blueprint("seat", __name__)
_FEW, _MORE, _MANY = 8, 50, 1000  # remarks or notices: on the first page, on a page of their own, and of a whole chat


@dataclass(frozen=True)
class Chat:
    name: str
    label: str  # begins a message to it
    remarks: list[Remark]
    is_open: bool


@pages.route("/play/<token>", methods=["GET", "POST"])
def page(token: str) -> ResponseReturnValue:
    return serve_private_page(token, "seat", _shown, take_form)


def _shown(visitor: Visitor, view: str) -> str:
    if view not in _VIEWS:
        abort(404)
    site = visitor.site
    own = [shelf.stamp(site.db, reader) for reader in visitor.readers]
    key = view, visitor.person.name, visitor.progress, *own, _may_talk(visitor), site.config.site

    def rendered() -> str:
        name, values = _VIEWS[view]
        return site.page(name, view=view, name=visitor.person.name, **visitor.values(), **values(visitor))

    return visitor.snapshot.memo.of(key, rendered)


def _may_talk(visitor: Visitor, chat: str = "") -> bool:
    try:
        check_may_talk(visitor.game, visitor.person, int(visitor.site.now()), chat)
    except Refused:
        return False
    return True


def _first_page(visitor: Visitor) -> dict[str, Any]:
    site, game, snap, person = visitor.site, visitor.game, visitor.snapshot, visitor.person
    setup, state, seat, history = game.setup, game.state, game.state.seat_of.get(person.name), snap.history(site.db)
    values = {
        "inbox": visitor.inbox(_FEW),
        "talk": snap.memo.of("latest", lambda: public_talk.latest(site.db, game, history, _FEW)),
        "may_talk": _may_talk(visitor),
        "count": snap.memo.of(
            "count", lambda: count_of(site.db, game, state, game.book, {}, ()) if game.running else None
        ),
        "ended": history[-1].state.phase if history else None,
        "post": snap.lasting.of("post", lambda: prose(history[-1].post) if history else ""),
        "opening": snap.lasting.of("opening", lambda: prose(site.words("parts/opening_story.txt", setup=setup))),
        "winners": state.winners if state.over else [],
        "seats": 0 if state.seats else table_size(game),
        "backups_wanted": 0 if state.seats else backups_wanted(game),
        "unclaimed": [own.name for own in game.people if own.unclaimed],
        "hammer": setup.rules.hammer,
        "has_quit": person.quit,
        "seat": None,
        "chats": [],
    }
    if seat is None:
        return values
    own, nights = seat_view(setup, state, game.book, seat), [own for own in history if own.state.phase.when == "night"]
    return values | {
        "seat": own,
        "stands": prose(site.words("parts/orders.txt", seat=own, table=visitor.table)),
        "took_over_from": state.former_holders(seat),
        "fate_of_seat": state.seats[seat].fate,
        "has_won": state.seats[seat].won and (state.over or state.seats[seat].fate == "left"),
        "chats": _chats(visitor, _FEW),
        "at_risk": is_at_risk(game, seat) and person.name not in game.timer.excused,
        "has_nights": any(own.book.now.get(seat) for own in nights[-1:] if own.state.turn >= person.history_from),
        **snap.lasting.of(("seat", person.name, own.confirmed), lambda: _card_and_results(visitor, seat, own)),
    }


def _card_and_results(visitor: Visitor, seat: int, own: SeatView) -> dict[str, Any]:
    """The parts of the page that stay the same until the state of the game changes."""
    site, game, person = visitor.site, visitor.game, visitor.person
    card, told = card_in(game, seat), past_results(Unit(site.db, 0), game, person)
    known = {"setup": game.known_to(person.name), "table": visitor.table, "seat": own}
    events = [event for _, events in told for event in events]
    results = [(phase, [event for event in own if event.kind != "rolled"]) for phase, own in reversed(told)]
    return {
        "card": prose(site.words("parts/card.txt", card=card, with_uses=True, **known)),
        "wanted": prose(site.words("site/wanted.txt", card=card, events=events, **known)),
        "results": [
            (phase, prose(site.words("parts/results.txt", events=own, **known))) for phase, own in results if own
        ],
        "hints": dict(line.split("\t", 1) for line in site.words("site/hints.txt", card=card, **known).splitlines()),
        "menus": menus(game.setup, game.state, seat),
    }


def _chats(visitor: Visitor, most: int) -> list[Chat]:
    db, game, person = visitor.site.db, visitor.game, visitor.person
    setup, state = game.setup, game.state
    if (seat := state.seat_of.get(person.name)) is None:
        return []
    named, may_talk, found = groups.chat_names(setup, state, seat), _may_talk(visitor), []
    for name, group in named.items():
        label = f"team {name}:" if len(named) > 1 else "team:"
        may_write = may_talk and (state.over or is_open(setup, state, group))
        found.append(Chat(name, label, heard_in(db, game, group, person, most), may_write))
    if not state.seats[seat].in_play and is_at_rest(state, seat):
        found.append(Chat(DEAD, "dead:", heard_in(db, game, DEAD, person, most), _may_talk(visitor, DEAD)))
    return found


def _talk(visitor: Visitor) -> dict[str, Any]:
    db, snap = visitor.site.db, visitor.snapshot
    said = snap.memo.of("more", lambda: public_talk.latest(db, visitor.game, snap.history(db), _MORE))
    return {"talk": said, "may_talk": _may_talk(visitor), "chats": _chats(visitor, _MANY)}


def _settings(visitor: Visitor) -> dict[str, Any]:
    game, person = visitor.game, visitor.person
    seat = game.state.seat_of.get(person.name)
    return {
        "zones": zone_names(),
        "in_play": person.name in game.players,
        "may_extend": game.setup.rules.extend_requests > 0,
        "may_concede": seat is not None and team_of(game, seat) is not None,
    }


_VIEWS: dict[str, tuple[str, Callable[[Visitor], dict[str, Any]]]] = {
    "": ("seat", _first_page),
    "talk": ("seat_talk", _talk),
    "rules": ("seat_rules", lambda visitor: {"rules": visitor.site.rules_of(visitor.game)}),
    "messages": ("messages", lambda visitor: {"inbox": visitor.inbox(_MORE, with_answers=True)}),
    "settings": ("seat_settings", _settings),
}
