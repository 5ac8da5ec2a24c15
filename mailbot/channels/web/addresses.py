"""The addresses of the site's pages, and who may be handed which private link."""

from dataclasses import dataclass
from urllib.parse import quote

from sqlite_utils import Database

from mailbot.errors import Problem
from mailbot.files.config import WebSite
from mailbot.model.contacts import WEB
from mailbot.model.records import Game, Person
from mailbot.model.words import find, fold, suggest
from mailbot.store import games, links, overview, submissions
from mailbot.store.links import Holder, Kind

FOLDERS: dict[Kind, str] = {"seat": "play", "host": "host", "spare": "spare", "lobby": "lobby"}


def path_of(kind: Kind, token: str) -> str:
    return f"/{FOLDERS[kind]}/{token}"


def public_path(name: str) -> str:
    return f"/games/{quote(fold(name))}/"


def url_of(site: WebSite, kind: Kind, token: str) -> str:
    return site.address + path_of(kind, token)


def public_url(site: WebSite, game: Game) -> str:
    return site.address + public_path(game.name)


def signup_url(site: WebSite, game: Game, code: str) -> str:
    return f"{public_url(site, game)}join/{code}"


def new_link(db: Database, site: WebSite, holder: Holder) -> str:
    return url_of(site, holder.kind, links.add(db, holder))


def holder_for(game: Game, person: Person, kind: Kind = "seat") -> Holder:
    on_the_web = (contact for contact in person.recipients if contact.channel == WEB)
    return Holder(kind, game.id, next(on_the_web, person.contacts[0]))


def may_hand_out(game: Game, person: Person, *, by_cohost: bool = False) -> bool:
    """Whether a host may be shown a link to this person's page."""
    if not person.contacts or person.unclaimed or person.name in game.state.former:
        return False
    return not game.host_plays or by_cohost or person.spectator or person is game.playing_host


def may_take_signups(game: Game) -> bool:
    """Whether a game can have a sign-up link. One with `signup.allow` cannot, since a link proves no address."""
    return not game.state.over and not (game.signup and game.signup.allow)


@dataclass(frozen=True)
class GameLinks:
    host: str
    public: str
    players: dict[str, str]  # backups and spectators too
    cohosts: dict[str, str]
    signup: str


def all_links(db: Database, site: WebSite, game: Game) -> GameLinks:
    """Make a further link for the host, and for everyone to whom the host may hand one."""
    if not game.host.contacts:
        raise Problem(f"{game.name} has been erased, so nobody has a page in it.")
    people = [person for person in game.listeners if may_hand_out(game, person)]
    code = links.signup_code(db, game.id)
    if not code and may_take_signups(game) and not game.state.seats:
        code = links.open_signup(db, game.id)
    cohosts = [] if game.host_plays else game.cohosts
    return GameLinks(
        new_link(db, site, holder_for(game, game.host, "host")),
        public_url(site, game),
        {person.name: new_link(db, site, holder_for(game, person)) for person in people},
        {cohost.name: new_link(db, site, holder_for(game, cohost, "host")) for cohost in cohosts},
        signup_url(site, game, code) if code else "",
    )


def cancel_for_renewal(db: Database, game: Game, person: Person, kind: Kind) -> None:
    """Cancel someone's links to one kind of page. What they have already sent by those links still counts."""
    submissions.accept_waiting(db, game.id)
    links.cancel(db, game.id, person.contacts, *(("seat", "spare") if kind == "seat" else (kind,)))


def link_by_name(db: Database, site: WebSite, game: Game, name: str, *, renew: bool) -> str:
    """Make a link for the person whom the host has named. With `renew`, their earlier ones lapse. Raises Problem."""
    allowed: dict[str, tuple[Person, Kind]] = {
        own.name: (own, "host") for own in game.hosts[: 1 if game.host_plays else None]
    }
    allowed |= {own.name: (own, "seat") for own in game.listeners if may_hand_out(game, own)}
    if found := find(name, allowed):
        person, kind = allowed[found]
        if renew:
            cancel_for_renewal(db, game, person, kind)
        return new_link(db, site, holder_for(game, person, kind))
    if game.host_plays and find(name, [own.name for own in (*game.people, *game.cohosts)]):
        raise Problem(f"The host plays in {game.name}, and so is given no link to the page of {name}.")
    raise Problem(f'{game.name} has no page for "{name}". {suggest(name, allowed)}')


def lobby_link(db: Database, site: WebSite, organiser: int, *, renew: bool) -> str:
    if renew:
        cancel_organisers_links(db, organiser)
    return new_link(db, site, links.organiser(organiser))


def cancel_organisers_links(db: Database, organiser: int) -> None:
    """Whoever has an organiser's link can open the host's page of each of their games, so those links lapse too."""
    links.cancel(db, links.NO_GAME, [links.organiser(organiser).contact], "lobby")
    for listed in overview.organised_by(db, organiser):
        game = games.load(db, listed.id)
        cancel_for_renewal(db, game, game.host, "host")
