"""The steps of a new game after its setup: the players, the clock and the thread, and the start."""

import re
from dataclasses import dataclass, replace
from typing import Any

from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue

from engine.phases import first_phase
from mailbot.errors import BadFile, Problem
from mailbot.files.plan import Plan, backups_needed
from mailbot.hosting.clock import first_deadline, length_of
from mailbot.model.contacts import FORUM, WEB
from mailbot.model.records import Game
from mailbot.model.zones import zone_names
from mailbot.site import forms
from mailbot.site.drafts import HOLIDAY_RULES, bare_setup, plan_of, rehearsal_of, seating_of
from mailbot.site.lobby import Lobby, lobby_of, open_desk
from mailbot.site.lobby import pages as lobby_pages
from mailbot.store import games, organisers, overview
from mailbot.store.organisers import Draft
from mailbot.worker import Worker

pages = Blueprint("new_game", __name__, url_prefix="/lobby/<token>/new/<int:number>")
_FILE_KEY = re.compile(
    r"^(?:players|backups|deal|by_hand|roles|clock|hosting|wording\.players)\.(?:host_plays: )?|^(?=\w+: )"
)


@dataclass
class Wizard:
    lobby: Lobby
    number: int
    draft: Draft

    @property
    def path(self) -> str:
        return f"{self.lobby.path}/new/{self.number}"

    def save(self, draft: Draft) -> None:
        with self.lobby.site.writing() as db:
            organisers.save_draft(db, self.number, draft)
        self.draft = draft

    def go_to(self, step: str) -> ResponseReturnValue:
        return forms.go_to(f"{self.path}/{step}")

    def redirect_before(self, step: str) -> ResponseReturnValue | None:
        """Lead to an earlier step, if this one needs it and it has not been done."""
        draft = self.draft
        if not draft.setup:
            return self.go_to("setup")
        if not draft.deal and not bare_setup(draft).deals:
            return self.go_to("deal")
        return self.go_to("players") if step in ("clock", "review") and not draft.name else None

    def page(self, step: str, /, faults: list[str] | None = None, **values: Any) -> str:
        plain = [_FILE_KEY.sub("", fault) for fault in faults or ()]
        shown = [fault[:1].upper() + fault[1:] for fault in plain]
        return self.lobby.page(
            f"new_{step}", view="new", step=step, wizard=self.path, draft=self.draft, faults=shown, **values
        )

    def plan(self) -> Plan:
        lobby = self.lobby
        if games.named(lobby.site.db, self.draft.name) is not None:
            raise BadFile(
                "", [f'name: there is already a game called "{self.draft.name}". Give this one another name.']
            )
        return plan_of(self.draft, lobby.site.config, lobby.organiser, lobby.channels)


def wizard_of(token: str, number: int) -> Wizard:
    lobby = lobby_of(token)
    draft = organisers.drafts(lobby.site.db, lobby.organiser.id).get(number) or abort(404)
    if draft.game and request.endpoint != "new_game.start":  # the browser has gone back after the start
        abort(forms.go_to(lobby.path))
    return Wizard(lobby, number, draft)


@lobby_pages.post("/lobby/<token>/new")
def begin(token: str) -> ResponseReturnValue:
    lobby = lobby_of(token)
    with lobby.site.writing() as db:
        unused = (number for number, draft in organisers.drafts(db, lobby.organiser.id).items() if draft == Draft())
        number = next(unused, None) or organisers.add_draft(db, lobby.organiser.id, Draft())
    return forms.go_to(f"{lobby.path}/new/{number}/setup")


@pages.post("/discard")
def discard(token: str, number: int) -> ResponseReturnValue:
    wizard = wizard_of(token, number)
    if not forms.is_confirmed():
        return wizard.lobby.page("lobby_confirm", view="games", kind="discard", name=wizard.draft.name, fields=[])
    with wizard.lobby.site.writing() as db:
        organisers.remove_draft(db, number)
    return forms.go_to(wizard.lobby.path)


@pages.route("/players", methods=["GET", "POST"])
def players(token: str, number: int) -> ResponseReturnValue:
    wizard = wizard_of(token, number)
    if unfinished := wizard.redirect_before("players"):
        return unfinished
    lobby, faults = wizard.lobby, list[str]()
    earlier = overview.organised_by(lobby.site.db, lobby.organiser.id)
    if request.method == "POST":
        typed = {name: forms.line(name) for name in ("name", "host_contact", "host_name", "cohost")}
        is_members = forms.line("names") == FORUM and FORUM in lobby.channels
        draft = replace(wizard.draft, **typed, roster=forms.text("roster"), names_are_members=is_members)  # type: ignore[arg-type]
        if "take" in request.form:
            chosen = next((game.id for game in earlier if game.id == forms.number("earlier")), None) or abort(404)
            roster = _roster_of(games.load(lobby.site.db, chosen))
            roster += "".join(f"\n{line}" for line in draft.roster.splitlines() if line not in roster.splitlines())
            wizard.save(replace(draft, roster=roster, names_are_members=False))
            return forms.back_to("roster")
        wizard.save(replace(draft, approve="") if draft.host_name else draft)
        so_far = replace(wizard.draft, thread="", clock={}, nights_wait=False, activity={}, words={})
        if not (faults := _faults(Wizard(lobby, number, so_far))):
            return wizard.go_to("clock")
    needed = backups_needed(rehearsal_of(replace(wizard.draft, clock={})).setup, {})
    return wizard.page("players", faults, earlier=earlier, backups_needed=needed), 422 if faults else 200


def _roster_of(game: Game) -> str:
    """A game's players and backups, as one would paste them."""

    def row(name: str) -> list[str]:
        contacts = (str(contact) for contact in game.person(name).contacts if contact.channel != WEB)
        return [name, " ".join(contacts), game.person(name).timezone or ""]

    names = [seat.player for seat in game.state.seats] or game.roster
    rows = [row(name) for name in (*names, *game.state.backups)]
    if not any(cell for own in rows for cell in own[1:]):
        return "\n".join(name for name, *_ in rows)
    return "\n".join(" | ".join(own).rstrip(" |") for own in [["Name", "Address", "Time zone"], *rows])


def _faults(wizard: Wizard) -> list[str]:
    try:
        wizard.plan()
    except BadFile as bad:
        return bad.faults
    return []


@pages.route("/clock", methods=["GET", "POST"])
def clock(token: str, number: int) -> ResponseReturnValue:
    wizard = wizard_of(token, number)
    if unfinished := wizard.redirect_before("clock"):
        return unfinished
    usual, faults = rehearsal_of(replace(wizard.draft, clock={})).clock, list[str]()
    if request.method == "POST":
        times = {key: forms.line(key) for key in ("night", "day", "timezone")} | {
            "ends_at": forms.line("ends_at") or "any"
        }
        approve, thread = "" if wizard.draft.host_name else forms.line("approve"), forms.line("thread")
        ticks = {key: key in request.form for key in ("show_posts", "nights_wait")}
        draft = replace(wizard.draft, clock=times, approve=approve, thread=thread, **ticks)  # type: ignore[arg-type]
        activity = {key: forms.line(key) for key in ("prod_after", "min_posts", "max_posts")}
        words = {key: forms.text(key) for key in ("opening", "house_rules", "characters")}
        without = tuple(key for key in HOLIDAY_RULES if f"no_{key}" in request.form)
        wizard.save(replace(draft, activity=activity, words=words, without=without))
        if not (faults := _faults(wizard)):
            return wizard.go_to("review")
    return wizard.page("clock", faults, usual=usual, zones=zone_names()), 422 if faults else 200


@pages.get("/review")
def review(token: str, number: int) -> ResponseReturnValue:
    wizard = wizard_of(token, number)
    return wizard.redirect_before("review") or _review(wizard)


def _review(wizard: Wizard, faults: list[str] | None = None) -> ResponseReturnValue:
    try:
        plan = wizard.plan()
    except BadFile as bad:
        return wizard.page("review", bad.faults, plan=None), 422
    seating = seating_of(wizard.draft)
    wanted = max(0, backups_needed(plan.setup, {}) - len(seating.backups))
    values = {"plan": plan, "seating": seating, "backups_wanted": wanted, "first_ends": _first_deadline(wizard, plan)}
    return wizard.page("review", faults, **values), 422 if faults else 200


def _first_deadline(wizard: Wizard, plan: Plan) -> int:
    length = length_of(plan.clock, first_phase(plan.setup))
    return first_deadline(plan.clock, wizard.lobby.site.now(), length)


@pages.post("/start")
def start(token: str, number: int) -> ResponseReturnValue:
    site = (lobby := lobby_of(token)).site
    lobby.count_heavy_work()
    with site.starting:
        wizard = wizard_of(token, number)
        if not wizard.draft.game:
            if unfinished := wizard.redirect_before("review"):
                return unfinished
            try:
                with Worker(site.config, site.now) as worker:  # beside the running one, as `mailbot start` would be
                    worker.start([wizard.plan()])
            except Problem as problem:
                return _review(wizard, problem.faults if isinstance(problem, BadFile) else [str(problem)])
            wizard.save(Draft(game=games.named(site.db, wizard.draft.name) or 0))
            site.doorway.wake_worker()
    return open_desk(lobby, wizard.draft.game)
