"""An organiser's own page: their games and drafts. The site's owner also invites other hosts there."""

from dataclasses import dataclass
from typing import Any

from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue

from mailbot.channels.web.addresses import (
    cancel_for_renewal,
    cancel_organisers_links,
    holder_for,
    new_link,
    path_of,
    public_path,
)
from mailbot.model import values
from mailbot.model.contacts import channels_open_to
from mailbot.model.values import OWNER, Organiser
from mailbot.site import forms
from mailbot.site.state import Site, current_site
from mailbot.store import games, links, organisers, overview

pages = Blueprint("lobby", __name__)


@dataclass(frozen=True)
class Lobby:
    site: Site
    organiser: Organiser
    path: str
    name: str = ""  # of an invited host

    @property
    def channels(self) -> list[str]:
        return channels_open_to(self.organiser, self.site.config.channels)

    def page(self, template: str, /, **values: Any) -> str:
        shared = {"lobby": self.path, "is_owner": not self.organiser.is_invited, "channels": self.channels}
        return self.site.page(template, is_local=self.site.config.site.is_local, **shared, **values)

    def count_heavy_work(self) -> None:
        self.site.rates.count("heavy", str(self.organiser.id))


def lobby_of(token: str, *, owner_only: bool = False) -> Lobby:
    site = current_site()
    holder = links.holder_of(site.db, digest := links.digest_of(token))
    if holder is None or holder.kind != "lobby":
        abort(404)
    if request.method == "POST":
        site.rates.count("form", digest)
    if holder == links.organiser(OWNER.id):
        return Lobby(site, OWNER, path_of("lobby", token))
    if owner_only or (invited := organisers.invited(site.db).get(int(holder.contact.id))) is None:
        abort(404)
    return Lobby(site, invited.organiser, path_of("lobby", token), invited.name)


@pages.get("/lobby/<token>")
def page(token: str) -> str:
    lobby = lobby_of(token)
    db, own = lobby.site.db, lobby.organiser.id
    return lobby.page(
        "lobby",
        view="games",
        name=lobby.name,
        games=overview.organised_by(db, own),
        drafts={
            number: draft for number, draft in organisers.drafts(db, own).items() if draft.setup and not draft.game
        },
        public_path=public_path,
    )


def open_desk(lobby: Lobby, game_id: int, *, renew: bool = False) -> ResponseReturnValue:
    """Lead to a game's own page by a new link, which its host can bookmark or hand to a deputy."""
    with lobby.site.writing() as db:
        game = games.load(db, game_id) if game_id in games.every(db) else abort(404)
        if game.organiser.id != lobby.organiser.id or not game.host.contacts:  # an erased game has none
            abort(404)
        if renew:
            cancel_for_renewal(db, game, game.host, "host")
        return forms.go_to(path_of("host", links.add(db, holder_for(game, game.host, "host"))))


@pages.post("/lobby/<token>")
def open_game(token: str) -> ResponseReturnValue:
    lobby, renew = lobby_of(token), "renew" in request.form
    if renew and not forms.is_confirmed():
        return lobby.page("lobby_confirm", view="games", kind="renew_desk", name="", fields=forms.to_repeat())
    return open_desk(lobby, forms.number("game"), renew=renew)


@pages.route("/lobby/<token>/hosts", methods=["GET", "POST"])
def hosts(token: str) -> ResponseReturnValue:
    lobby = lobby_of(token, owner_only=True)
    site, action = lobby.site, forms.line("action")
    if request.method != "POST":
        return _hosts(lobby)
    if action == "invite":
        return _invite(lobby)
    invited = organisers.invited(site.db).get(number := forms.number("host")) or abort(404)
    if action in ("allow", "forbid"):
        with site.writing() as db:
            organisers.allow_forum(db, number, allowed=action == "allow")
        return forms.back_to()
    if action not in ("renew", "remove"):
        abort(400)
    if not forms.is_confirmed():
        return lobby.page("lobby_confirm", view="hosts", kind=action, name=invited.name, fields=forms.to_repeat())
    with site.writing() as db:
        cancel_organisers_links(db, number)
        if action == "remove":
            organisers.remove(db, number)
            return forms.back_to()
        link = new_link(db, site.config.site, links.organiser(number))
    return _hosts(lobby, made=(invited.name, link))


def _invite(lobby: Lobby) -> ResponseReturnValue:
    """Inviting a name again, as a second tap does, makes a further link for the same host."""
    try:
        name = values.name(forms.line("name"))
    except ValueError as error:
        return _hosts(lobby, fault=str(error)), 422
    with lobby.site.writing() as db:
        known = next((number for number, own in organisers.invited(db).items() if own.name == name), None)
        number = known or organisers.invite(db, name, may_use_forum="forum" in request.form)
        link = new_link(db, lobby.site.config.site, links.organiser(number))
    return _hosts(lobby, made=(name, link))


def _hosts(lobby: Lobby, made: tuple[str, str] | None = None, fault: str = "") -> str:
    db = lobby.site.db
    listed = {"invited": organisers.invited(db), "games": overview.listing(db), "public_path": public_path}
    return lobby.page("hosts", view="hosts", made=made, fault=fault, **listed)
