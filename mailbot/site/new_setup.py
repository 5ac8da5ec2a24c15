"""The first step of a new game: choose a setup, build a deal or upload a file, and see its rules and balance."""

import re
from collections import Counter
from dataclasses import replace
from functools import cache, lru_cache

from flask import abort, request
from flask.typing import ResponseReturnValue

from engine.knowledge import known_to
from engine.setup import Setup
from mailbot.doctor.first_files import suggested_deal
from mailbot.errors import BadFile
from mailbot.files.game import BY_HAND_OFFER
from mailbot.files.library import library
from mailbot.files.plan import backups_needed
from mailbot.files.role_builder import dealt_role
from mailbot.files.setup_checks import exposures
from mailbot.files.setups import library_roles, load_setup, locate, shipped
from mailbot.files.text import decode
from mailbot.hosting.newcomers import MOST_PEOPLE
from mailbot.simulate.results import Results
from mailbot.site import forms
from mailbot.site.balance import balance_of
from mailbot.site.drafts import ORDERS, bare_setup, rehearsal_of
from mailbot.site.new_game import Wizard, pages, wizard_of
from mailbot.store.codec import decode as from_json
from mailbot.store.codec import encode
from mailbot.store.organisers import Draft

FEWEST, MOST = 3, MOST_PEOPLE - 20  # players, which leaves room for backups
_FILLER = "Townie"
_SPARE_ROWS, _MOST_SIMULATED = 4, 30


@cache
def _setups() -> dict[str, Setup]:
    return {key: load_setup(locate(key)).setup for key in shipped()}


def players_in(written: str) -> int | None:
    return int(written) if written.isdecimal() and len(written) < 4 and FEWEST <= int(written) <= MOST else None


@pages.route("/setup", methods=["GET", "POST"])
def choose(token: str, number: int) -> ResponseReturnValue:
    wizard = wizard_of(token, number)
    players = players_in(request.values.get("players", "")) or wizard.draft.players
    if request.method != "POST":
        return _choices(wizard, players)
    draft, key = replace(wizard.draft, players=players, deal={}, rules={}, upload="", clock={}), forms.line("setup")
    try:
        if upload := request.files.get("file"):
            draft = replace(draft, setup="own", upload=decode(upload.read(), "the file") or "#")
        elif key in _setups():
            draft = replace(draft, setup=key)
        else:
            raise BadFile("", ["Choose a setup's file first. It ends in .toml."])
        sizes = bare_setup(draft).sizes
        if sizes and sizes[-1] > MOST:
            raise BadFile("", [f"deals: a game has room for {MOST} players. Deal fewer roles."])
    except BadFile as bad:
        return _choices(wizard, players, bad.faults), 422
    is_the_same = (draft.setup, draft.upload) == (wizard.draft.setup, wizard.draft.upload)
    draft = draft if is_the_same and bare_setup(draft).by_hand else replace(draft, cards={})
    wizard.save(replace(draft, players=players if players in sizes or not sizes else sizes[-1]))
    return wizard.go_to("rules" if sizes else "deal")


def _choices(wizard: Wizard, players: int, faults: list[str] | None = None) -> str:
    sizes = sorted({size for setup in _setups().values() for size in setup.sizes})
    fitting = {key: setup for key, setup in _setups().items() if players in setup.sizes}
    values = {"sizes": sizes, "setups": fitting, "fewest": FEWEST, "most": MOST}
    return wizard.page("setup", players=players, faults=faults or [], backups=backups_needed, **values)


@pages.route("/deal", methods=["GET", "POST"])
def deal(token: str, number: int) -> ResponseReturnValue:
    wizard = wizard_of(token, number)
    draft = wizard.draft
    if not draft.setup or (setup := bare_setup(draft)).deals:
        return wizard.go_to("setup")
    if setup.by_hand:
        return wizard.go_to("cards")
    if request.method != "POST":
        dealt = draft.deal or suggested_deal(setup, draft.players)
        return _deal_form(wizard, setup, draft, [(role, str(n)) for role, n in dealt.items() if role != _FILLER], [])
    typed = zip(request.form.getlist("role"), request.form.getlist("count"), strict=False)
    rows = [(" ".join(role.split()), count.strip() or "1") for role, count in typed if role.strip()]
    cards = {
        role: {"text": text, "order": forms.line(f"order{n}")}
        for n, written in enumerate(request.form.getlist("role"))
        if (role := " ".join(written.split())) and (text := forms.text(f"text{n}"))
    }
    players = players_in(forms.line("players")) or abort(400)
    draft = replace(draft, rules=house_rules("hammer", "closed"), players=players, cards=cards)
    try:
        draft = replace(draft, deal=_deal_of(rows, draft.players))
        _check_sides(rehearsal_of(draft).setup)
    except BadFile as bad:
        return _deal_form(wizard, setup, draft, rows, bad.faults), 422
    wizard.save(draft)
    return wizard.go_to("rules")


def house_rules(*ticks: str) -> dict[str, bool | str]:
    """The rules of a form: its first phase, and those that have a box to tick."""
    return {key: key in request.form for key in ticks} | {
        "first_phase": "day" if "day_start" in request.form else "night"
    }


def _is_unknown(setup: Setup, role: str) -> bool:
    try:
        return not dealt_role(setup, role)
    except ValueError:
        return True


def _deal_of(rows: list[tuple[str, str]], players: int) -> dict[str, int]:
    dealt = Counter[str]()
    for role, count in rows:
        if not (count.isdecimal() and len(count) < 4):
            raise BadFile("", [f'{role}: "{count}" is no number of players. Write one like 2.'])
        dealt[role] += int(count)
    if dealt.total() > players:
        raise BadFile("", [f"These are {dealt.total()} roles for {players} players. Remove some, or add players."])
    dealt[_FILLER] += players - dealt.total()
    return dict(+dealt)


def _check_sides(setup: Setup) -> None:
    if len({setup.roles[role].faction for role in setup.deals[0]}) < 2:
        raise BadFile("", ["All these roles are on one side, so the game would be over at once. Add an opponent."])


def _deal_form(wizard: Wizard, setup: Setup, draft: Draft, rows: list[tuple[str, str]], faults: list[str]) -> str:
    known, roles = library_roles()
    guide = wizard.lobby.site.words("site/roles.txt", setup=known, rows=roles, modifiers=library().grammar.modifiers)
    return wizard.page(
        "deal",
        players=draft.players,
        rows=[*rows, *[("", "1")] * _SPARE_ROWS],
        rules=replace(setup.rules, **draft.rules),  # type: ignore[arg-type]
        names=sorted({*setup.listed_roles, *(name for name, *_ in roles)} if setup.library else setup.roles),
        guide=guide,
        cards={role: draft.cards.get(role, {}) for role, _ in rows if role in draft.cards or _is_unknown(setup, role)},
        orders={key: words for key, (words, _) in ORDERS.items()},
        faults=[re.sub(f"{BY_HAND_OFFER}.*", f"{BY_HAND_OFFER}, write its card below.", fault) for fault in faults],
        fewest=FEWEST,
        most=MOST,
    )


@lru_cache(maxsize=64)
def _balance(draft_json: str) -> Results:
    return balance_of(rehearsal_of(from_json(Draft, draft_json)))


@pages.get("/rules")
def rules(token: str, number: int) -> ResponseReturnValue:
    wizard = wizard_of(token, number)
    if unfinished := wizard.redirect_before("rules"):
        return unfinished
    draft, site = wizard.draft, wizard.lobby.site
    wizard.lobby.count_heavy_work()
    plan, own = (
        rehearsal_of(draft),
        Draft(draft.players, draft.setup, draft.upload, draft.deal, draft.cards, draft.rules),
    )
    results = _balance(encode(Draft, own)) if draft.players <= _MOST_SIMULATED and not plan.setup.by_hand else None
    return wizard.page(
        "rules",
        setup=plan.setup,
        rules=site.words("parts/rules.txt", setup=known_to(plan.setup, None), clock=plan.clock, brief=True),
        results=results,
        caveat=site.words("site/balance.txt", r=results, setup=plan.setup) if results else "",
        warnings=list(exposures(plan.setup)),
    )
