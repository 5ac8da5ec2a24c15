"""The step of a new game by hand in which the host writes the cards."""

from dataclasses import replace

from flask import abort, request
from flask.typing import ResponseReturnValue

from mailbot.errors import BadFile
from mailbot.model.words import fold
from mailbot.site import forms
from mailbot.site.drafts import bare_setup, holders_of, rehearsal_of
from mailbot.site.new_game import Wizard, pages, wizard_of
from mailbot.site.new_setup import FEWEST, MOST, house_rules, players_in
from mailbot.store.organisers import Draft

_LINES = ("player", "role", "side", "team")
_REVEALS = ("role", "faction", "nothing")


@pages.route("/cards", methods=["GET", "POST"])
def cards(token: str, number: int) -> ResponseReturnValue:
    wizard = wizard_of(token, number)
    if not wizard.draft.setup or not bare_setup(wizard.draft).by_hand:
        return wizard.go_to("setup")
    if request.method != "POST":
        return _form(wizard, [])
    old, draft = wizard.draft, _typed(wizard.draft)
    faults = [] if "stay" in request.form else _faults(draft)
    if not faults and "stay" not in request.form:
        # The roster follows the cards, until the host has changed it.
        roster = "\n".join(holders_of(draft)) if old.roster in ("", "\n".join(holders_of(old))) else old.roster
        draft = replace(draft, deal=dict.fromkeys(draft.cards, 1), roster=roster)
    wizard.save(draft)  # even with faults, since the cards are long to type again
    if faults:
        return _form(wizard, faults), 422
    return wizard.go_to("rules" if draft.deal else "cards")


def _typed(draft: Draft) -> Draft:
    """The draft with this form's cards. One that is filled in is kept, even if the number of players has gone down."""
    players, reveals = players_in(forms.line("players")) or abort(400), forms.line("reveals")
    rows = [
        {key: forms.line(f"{key}{n}") for key in _LINES} | {"text": forms.text(f"text{n}")}
        for n in range(1, MOST + 1)
        if f"role{n}" in request.form
    ]
    while len(rows) > players and (empty := [n for n, row in enumerate(rows) if not any(row.values())]):
        del rows[empty[-1]]
    rules = house_rules("hammer") | dict.fromkeys(
        ("lynch_reveals", "night_reveals"), reveals if reveals in _REVEALS else "role"
    )
    named = {f"card {n}": row for n, row in enumerate(rows, 1)}
    return replace(draft, players=players, cards=named, rules=rules, deal={})


def _faults(draft: Draft) -> list[str]:
    faults, seen = [], dict[str, str]()
    for key in (f"card {n}" for n in range(1, draft.players + 1)):
        if not (card := draft.cards.get(key, {})).get("role"):
            faults.append(f"{key}: this has no role. Give it one, or lower the number of players.")
        if card.get("player") and (first := seen.setdefault(fold(card["player"]), key)) != key:
            faults.append(f"{key}: {card['player']} has {first} already. Name another player, or nobody.")
    if len(draft.cards) > draft.players:
        faults.append(f"These are {len(draft.cards)} cards for {draft.players} players. Empty some, or add players.")
    try:
        rehearsal_of(replace(draft, deal=dict.fromkeys(draft.cards, 1)))
    except BadFile as bad:
        faults += bad.faults
    return faults


def _form(wizard: Wizard, faults: list[str]) -> str:
    draft = wizard.draft
    rows = [*draft.cards.values(), *[{}] * (draft.players - len(draft.cards))]
    rules = replace(bare_setup(draft).rules, **draft.rules)  # type: ignore[arg-type]
    return wizard.page("cards", faults, rows=rows, rules=rules, fewest=FEWEST, most=MOST)
