"""Taking a place by the sign-up link, and exchanging a spare link for a new one.

A newcomer's link is worked out from a random field of the form. So a second tap shows the same link, and does not find
the name taken by the first.
"""

import secrets
from dataclasses import replace
from typing import cast, get_args

from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue

from engine.orders import Refusal, Refused
from mailbot.channels.signups import checked_name
from mailbot.channels.web.addresses import cancel_for_renewal, may_take_signups, path_of, public_path, url_of
from mailbot.channels.web.reception import REFUSED
from mailbot.hosting.commands.host.people import Join
from mailbot.hosting.commands.site import Claim
from mailbot.hosting.creation import backups_wanted, table_size
from mailbot.hosting.views import table_of
from mailbot.model.commands import Part
from mailbot.model.contacts import WEB, Contact
from mailbot.model.records import Game
from mailbot.model.words import find
from mailbot.site import forms
from mailbot.site.state import Site, current_site
from mailbot.site.visitors import visitor_with
from mailbot.store import games, links, submissions
from mailbot.store.db import snapshot
from mailbot.store.links import Holder
from mailbot.store.submissions import Submission

pages = Blueprint("signup", __name__)


def _tokens() -> tuple[str, str]:
    """The seat's token and the spare one that this form gives."""
    return links.token_from(f"seat {forms.nonce()}"), links.token_from(f"spare {forms.nonce()}")


def _welcome(site: Site, game: Game, name: str, seat: str, spare: str) -> str:
    has_spare = links.holder_of(site.db, links.digest_of(spare))
    spare_link = url_of(site.config.site, "spare", spare) if has_spare else ""
    own = {"path": path_of("seat", seat), "link": url_of(site.config.site, "seat", seat), "spare": spare_link}
    return site.page("welcome", game_name=game.name, name=name, **own)


@pages.route("/games/<name>/join/<code>", methods=["GET", "POST"])
def join(name: str, code: str) -> ResponseReturnValue:
    site = current_site()
    with snapshot(site.db):
        game_id = games.named(site.db, name) or abort(404)
        game, expected = site.snapshots.of(site.db, game_id).game, links.signup_code(site.db, game_id)
    if not (expected and secrets.compare_digest(code.encode(), expected.encode()) and may_take_signups(game)):
        abort(404)
    if request.method != "POST":
        return _form(site, game)
    site.rates.count("signup", request.remote_addr or "")
    try:
        return _take_a_place(site, game)
    except Refused as refused:
        return _form(site, game, refused.refusal), 422


def _form(site: Site, game: Game, refusal: Refusal | None = None) -> str:
    return site.page(
        "join",
        table=table_of(game),
        title=game.setup.title,
        public=public_path(game.name),
        seats=table_size(game),
        backups_wanted=0 if game.state.seats else backups_wanted(game),
        unclaimed=[person.name for person in game.people if person.unclaimed],
        nonce=secrets.token_hex(32),
        typed=forms.line("name"),
        is_taken=bool(find(_name(), [own.name for own in game.listeners if not own.unclaimed])),
        fault=site.words("site/refusal.txt", r=refusal, setup=game.known_to()) if refusal else "",
    )


def _take_a_place(site: Site, game: Game) -> str:
    (seat, spare), claimed, part = _tokens(), forms.line("claim"), forms.line("part")
    digest = links.digest_of(seat)
    holder = Holder("seat", game.id, Contact(WEB, digest[:16]))
    if claimed and not forms.is_confirmed():
        return site.page("claim", game_name=game.name, name=claimed, fields=forms.to_repeat())
    if person := game.person_at(holder.contact):  # a second tap
        return _welcome(site, game, person.name, seat, spare) if links.holder_of(site.db, digest) else abort(404)
    if claimed and not any(own.unclaimed and own.name == claimed for own in game.people):
        raise Refused(Refusal("claimed", name=claimed))
    wish = Claim(claimed, holder.contact) if claimed else _wish(game, part, holder.contact)
    with site.doorway.arrival() as at, site.writing() as db:
        if links.holder_of(db, digest) is None:
            links.add(db, holder, seat)
            if game.host_plays:  # a host who plays cannot hand the player a new link
                links.add(db, Holder("spare", game.id, holder.contact), spare)
        number = submissions.add(db, holder, digest, at, Submission(commands=(wish,)))
    if site.wait_for(number) == REFUSED:
        raise Refused(Refusal("claimed", name=wish.name))
    return _welcome(site, game, wish.name, seat, spare)


def _name() -> str:
    return forms.line("name").removeprefix("@")


def _wish(game: Game, written: str, contact: Contact) -> Join:
    part = cast(Part, written) if written in get_args(Part) else abort(400)
    return Join(part, checked_name(game, part, _name()), contact)


@pages.route("/spare/<token>", methods=["GET", "POST"])
def exchange(token: str) -> ResponseReturnValue:
    site = current_site()
    seat, spare = _tokens() if request.method == "POST" else ("", "")
    is_done = bool(seat and links.holder_of(site.db, links.digest_of(spare)))  # by a first tap
    with snapshot(site.db):
        visitor = visitor_with(site, spare if is_done else token, "spare")
    game, person = visitor.game, visitor.person
    if request.method != "POST":
        return site.page("spare", game_name=game.name, name=person.name, nonce=secrets.token_hex(32))
    site.rates.count("form", visitor.link)
    with site.writing() as db:
        if links.holder_of(db, links.digest_of(token)):
            cancel_for_renewal(db, game, person, "seat")
            links.add(db, replace(visitor.holder, kind="seat"), seat)
            links.add(db, visitor.holder, spare)
    site.doorway.wake_worker()
    return _welcome(site, game, person.name, seat, spare)
