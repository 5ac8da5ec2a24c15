"""What a notice does on the web: it may wait on its reader's page, carry a link, or cancel some."""

from dataclasses import replace

from engine.events import public
from mailbot.channels.hub import Hub
from mailbot.channels.web.addresses import may_take_signups, new_link, signup_url
from mailbot.files.config import WebSite
from mailbot.hosting.unit import Unit, host_notice, notice_for
from mailbot.model.answers import Said
from mailbot.model.contacts import WEB, Contact
from mailbot.model.notices import (
    Approval,
    Asked,
    Closing,
    DeskAnswer,
    FromHost,
    HostOpening,
    HostPlays,
    News,
    Notice,
    Opening,
    PhaseEnded,
    ProofsVoid,
    Received,
    Relay,
    RoleCard,
    RulingMade,
    SignupsOpen,
    TeamOrder,
    Welcome,
)
from mailbot.model.records import Game
from mailbot.render.blocks import BUTTONS
from mailbot.render.notices import Wording
from mailbot.store import links, shelf
from mailbot.store.links import Holder
from mailbot.store.shelf import Reader, Shelved

# Kinds on the shelf, beside the templates' names: a receipt for nothing but talk, an answer that has refused something,
# and the host's `tell`.
SAID, REFUSAL, TOLD = "said", "refused", "told"


class NewLink(News, template="new_link"):
    pass


class NewHostLink(News, template="new_host_link"):
    pass


class SubmissionsLost(News, template="submissions_lost"):
    """A restore has gone back to before some of what was sent on the site."""

    since: int


# The pages show all this from the game itself, as it stands.
_ON_THE_PAGE = (
    *(Approval, Asked, Closing, HostOpening, HostPlays, NewHostLink, NewLink, Opening, PhaseEnded),
    *(ProofsVoid, Relay, RoleCard, SignupsOpen, TeamOrder, Welcome),
)


def link_for(unit: Unit, site: WebSite, notice: Notice, to: Contact) -> str:
    if not notice.game:
        return ""
    if isinstance(notice.news, SignupsOpen) and may_take_signups(game := unit.game(notice.game)):
        return signup_url(site, game, links.signup_code(unit.db, game.id) or links.open_signup(unit.db, game.id))
    kind = to.channel != WEB and links.SENT_WITH.get(notice.news.template)
    return new_link(unit.db, site, Holder(kind, notice.game, to)) if kind else ""


def tend_links(hub: Hub, unit: Unit, notice: Notice) -> None:
    news, contacts = notice.news, notice.audience.contacts
    if not notice.game or not isinstance(news, ProofsVoid | RoleCard):
        return
    game = unit.game(notice.game)
    if isinstance(news, RoleCard):
        for old in (person for person in game.people if person.name == news.replaces):
            links.retire(unit.db, game.id, old.contacts)
        if contacts[0].channel == WEB and notice.audience.heads == 1 and (person := game.person_at(contacts[0])):
            _send_link(hub, unit, notice_for(game, person, NewLink()))
    elif news.corrected:
        links.cancel(unit.db, game.id, contacts, "seat", "host", "spare")
    else:  # where `cancel keys` voids an address's mails in other games, any of those may hold a link
        others = links.games_of(unit.db, contacts) if unit.voids_everywhere(notice) else []
        for own in map(unit.game, sorted({game.id, *others})):
            _renew_links(hub, unit, own, contacts)


def _renew_links(hub: Hub, unit: Unit, game: Game, contacts: tuple[Contact, ...]) -> None:
    hosting = links.with_a_link(unit.db, game.id, "host").intersection(contacts)
    links.cancel(unit.db, game.id, contacts, "seat", "host")
    if game.state.over:
        return
    if (person := next(filter(None, map(game.person_at, contacts)), None)) and person in game.listeners:
        _send_link(hub, unit, notice_for(game, person, NewLink()))
    if host := next(filter(None, map(game.host_at, hosting)), None):
        _send_link(hub, unit, host_notice(game, host, NewHostLink()))


def _send_link(hub: Hub, unit: Unit, notice: Notice) -> None:
    """Send a link by any other channel that its reader has."""
    if others := tuple(contact for contact in notice.audience.contacts if contact.channel != WEB):
        hub.queue(unit, replace(notice, audience=replace(notice.audience, contacts=others)))


def shelve(unit: Unit, wording: Wording, notice: Notice) -> int | None:
    news, audience = notice.news, notice.audience
    if not (notice.game and (table := notice.table) and audience.name):
        return None
    reader = Reader(notice.game, audience.name, audience.kind == "host")
    if isinstance(news, Welcome):  # someone else may have signed up under this name before
        shelf.clear(unit.db, reader)
    if isinstance(news, RoleCard) and news.changes:  # the card is on the page, but not why it is new
        notice = replace(
            notice, news=(news := RulingMade(public(news.changes), [own for own in news.changes if own.seats]))
        )
    if isinstance(news, _ON_THE_PAGE):
        return None
    subject, text, _ = wording.words(notice)
    text, question = text.replace(BUTTONS, "").strip(), news.question.ref if news.question else ""
    shelved = Shelved(_kind_of(news), int(unit.now), table.turn, notice.reply, subject, text, question)
    return shelf.add(unit.db, reader, shelved)


def _kind_of(news: News) -> str:
    if isinstance(news, FromHost) and news.kind == "tell":
        return TOLD
    if isinstance(news, DeskAnswer) and (news.refused or not news.done or any(own.refusal for own in news.done)):
        return REFUSAL
    if isinstance(news, Received) and (news.answer.refused or news.answer.empty):
        return REFUSAL
    if isinstance(news, Received) and not news.answer.recorded:
        parts = news.answer.answers
        is_plain = all(
            isinstance(own, Said) and own.to != "host" and not (own.has_orders or own.left_out) for own in parts
        )
        return SAID if parts and is_plain else news.template
    return news.template
