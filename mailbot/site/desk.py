"""The host's page. If the host plays, its template is given no more than the public facts."""

from dataclasses import dataclass, replace
from typing import Any

from flask import Blueprint, abort
from flask.typing import ResponseReturnValue

from mailbot.channels.web.addresses import holder_for, may_hand_out, may_take_signups, public_url, signup_url
from mailbot.channels.web.notices import TOLD
from mailbot.hosting.absence import is_at_risk
from mailbot.hosting.chats import chats_in
from mailbot.hosting.commands.host.undo import undoable
from mailbot.hosting.creation import backups_wanted, table_size
from mailbot.hosting.digest import digest
from mailbot.hosting.public_count import count_of
from mailbot.hosting.public_talk import shows_posts
from mailbot.hosting.resolution import forecast
from mailbot.hosting.unit import Unit, host_notice
from mailbot.model.commands import HOST_WORDS
from mailbot.model.contacts import FORUM, MAIL, WEB, Medium, channels_open_to
from mailbot.model.notices import HostDigest
from mailbot.model.records import Game, Person
from mailbot.parse.host_names import teams_of
from mailbot.render.notices import Wording
from mailbot.render.pages.picture import clip, rows_of
from mailbot.render.pages.public_facts import sentence
from mailbot.site import sheet_form, wagons
from mailbot.site.desk_forms import take_form
from mailbot.site.visitors import Visitor, serve_private_page
from mailbot.store import letters, links, shelf, talk, threads, undelivered
from mailbot.store.overview import summary

pages = Blueprint("desk", __name__)
_FEW, _MANY = 8, 100


@dataclass(frozen=True)
class Row:
    """One person in the table of seats. The fields from `role` on are secret, and empty for a host who plays."""

    name: str
    part: str  # "seat", "backup", "spectator" or "former"
    channels: list[str]
    fate: str
    public_role: str
    unclaimed: bool
    may_link: bool  # the host may be shown a link to their page
    needs_a_link: bool
    role: str = ""
    faction: str = ""
    contacts: str = ""
    lacks_a_link: bool = False
    at_risk: bool = False
    has_quit: bool = False
    passed: bool = False
    unsent: int = 0
    failure: str = ""


@pages.route("/host/<token>", methods=["GET", "POST"])
def page(token: str) -> ResponseReturnValue:
    return serve_private_page(token, "host", _shown, take_form)


def _shown(visitor: Visitor, view: str) -> str:
    if view == "messages":
        name, values = "messages", {"inbox": visitor.inbox(_MANY, with_answers=True)}
    elif view == "preview" and visitor.game.running and not visitor.is_veiled:
        name, values = "preview", _preview(visitor)
    elif view in ("", "end"):  # the second has the form that ends the game unfolded
        name, values = "desk", _desk(visitor)
    else:
        abort(404)
    return visitor.site.page(name, view=view, **visitor.values(), **values)


def _desk(visitor: Visitor) -> dict[str, Any]:
    site, game, db, plays = visitor.site, visitor.game, visitor.site.db, visitor.is_veiled
    state, history, code = game.state, visitor.snapshot.history(db), links.signup_code(db, game.id)
    status = undelivered.explained(db, game.id, summary(game, for_a_cohost=not plays))
    count = count_of(db, game, state, game.book, game.marks, game.uncounted.values()) if game.running else None
    topic = threads.topic(db, game.id, game.thread.url) if game.thread and game.thread.url else None
    values = {
        "inbox": visitor.inbox(_FEW),
        "status": status,
        "waiting": site.words("parts/waiting.txt", game=status) if "waiting" in status else "",
        "rows": _rows(visitor),
        "count": count,
        "chart": wagons.chart_of(db, game, state) if count else None,
        "hammer": game.setup.rules.hammer,
        "seats": 0 if state.seats else table_size(game),
        "backups_wanted": 0 if state.seats else backups_wanted(game),
        "offered": {word for word, own in HOST_WORDS.items() if own.form.secretless or not plays},
        "last_phase": str(history[-1].state.phase) if history else "",
        "mends": [] if plays else list(dict.fromkeys(own.words.words for own in undoable(game))),
        "sides": [] if plays else list(dict.fromkeys(seat.faction for seat in state.seats)),
        "story": game.story if not plays else "",
        "signup": signup_url(site.config.site, game, code) if code and may_take_signups(game) else "",
        "may_take_signups": may_take_signups(game),
        "own_seat": game.playing_host.name if plays and game.playing_host else "",
        "channels": channels_open_to(game.organiser, site.config.channels),
        "is_local": site.config.site.is_local,
        "public_url": public_url(site.config.site, game),
        "thread_trouble": topic.trouble if topic and topic.failing else "",
        "shows_posts": shows_posts(db, game),
        "trouble": "",
        "setup_waits": game.setup.rules.nights_wait,
        "approval": 0 if plays else game.hosting.approve,
        "chats": [] if not game.chats_are_open or (plays and not state.over) else _chats(visitor),
        "teams": [] if plays else teams_of(game),
        "asks": [],
    }
    if plays:
        public = [
            own for own in talk.asked_of_the_host(db, game, _MANY // 4, in_public=True) if own.at >= game.timer.opened
        ]
        return values | {"asks": [(own, True) for own in public]}
    told, view = shelf.last_of_kind(db, game.id, TOLD), digest(Unit(db, site.now()), game)[0]
    asks = [(own, own.at > told.get(own.who, 0)) for own in talk.asked_of_the_host(db, game, _MANY // 4)]
    trouble = site.words("site/trouble.txt", digest=view, setup=game.setup, table=visitor.table)
    return values | {"trouble": trouble, "asks": asks}


def _chats(visitor: Visitor) -> list[str]:
    chats = visitor.snapshot.memo.of("chats", lambda: chats_in(visitor.site.db, visitor.game))
    return [chat.title for chat in chats.values()]


def _rows(visitor: Visitor) -> list[Row]:
    game, db = visitor.game, visitor.site.db
    linked, unsent = links.with_a_link(db, game.id, "seat"), dict[tuple[str, str], list[str]]()
    for mail in undelivered.of_game(db, game.id):
        unsent.setdefault((MAIL, mail.recipient), []).append(mail.error or "")
    for letter in letters.unsent(db, game.id):
        unsent.setdefault((FORUM, letter.recipient), []).append(letter.error)

    def row(person: Person) -> Row:
        seat = game.state.seat_of.get(person.name)
        holder = None if seat is None else game.state.seats[seat]
        fate, shown = (holder.fate or "", holder.public_role) if holder else ("", "")
        channels = list(dict.fromkeys(contact.channel for contact in person.contacts))
        may_link = may_hand_out(game, person, by_cohost=not visitor.is_veiled) and person is not game.playing_host
        reach = person.unclaimed, may_link, person.needs_a_link
        public = Row(person.name, _part(game, person), channels, fate, shown, *reach)
        if visitor.is_veiled:
            return public
        errors = [error for contact in person.contacts for error in unsent.get(contact, ())]
        return replace(
            public,
            role=game.setup.name_on_card(holder.role) if holder else "",
            faction=holder.faction if holder else "",
            contacts=", ".join(str(contact) for contact in person.contacts if contact.channel != WEB),
            lacks_a_link=may_link and person.needs_a_link and holder_for(game, person).contact not in linked,
            at_risk=is_at_risk(game, seat),
            has_quit=person.quit,
            passed=seat in game.book.passed,
            unsent=len(errors),
            failure=next(filter(None, errors), ""),
        )

    rows = [row(person) for person in game.people if not person.muted or person.name in game.state.seat_of]
    return sorted(rows, key=lambda own: (["seat", "backup", "spectator", "former"].index(own.part), bool(own.fate)))


def _part(game: Game, person: Person) -> str:
    if person.name in game.state.former:
        return "former"
    return "backup" if person.name in game.state.backups else "spectator" if person.spectator else "seat"


def _preview(visitor: Visitor) -> dict[str, Any]:
    site, game = visitor.site, visitor.game
    unit = Unit(site.db, site.now())
    expected, phase = forecast(unit, game)
    notice = host_notice(game, visitor.person, HostDigest(expected, []))
    values = Wording(site.config.templates, unit.now, Medium()).values(notice)
    del values["via"]
    return {
        "inbox": visitor.inbox(1),
        "picture_rows": rows_of(game.setup, phase),
        "clip": clip,
        "digest": values["digest"],
        "account": site.words("site/account.txt", **values),
        "story": game.story,
        "fields": sheet_form.fields_of(game),
        "others": [own.words for own in sheet_form.other_additions(game)],
        "outcomes": {
            own.player: [sentence(e, game.setup, site.config.templates) for e in own.outcomes] for own in expected.sheet
        },
        "held": game.timer.held,
        "release": game.timer.alarms.get("release", 0),
    }
