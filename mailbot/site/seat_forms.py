"""The forms of a player's page: the box for any words, the chats, and the buttons."""

import re

from flask import abort, request
from flask.typing import ResponseReturnValue

from engine.choices import accepted, menus
from engine.judge import acts_at_once
from engine.orders import Request, spell
from mailbot.channels.web.notices import SAID
from mailbot.hosting.views import seat_view
from mailbot.model.contacts import is_web_only
from mailbot.parse.host_likely import written
from mailbot.parse.player import vocabulary_of
from mailbot.site import forms
from mailbot.site.visitors import Visitor
from mailbot.store import shelf

_FOR_ONE_PHASE = ("pass", "final", "confirm", "again", "unvote", "cancel", "extend")
_FOR_GOOD = ("quit", "cancel keys", "extend", "concede")
_BUTTONS = (*_FOR_ONE_PHASE, *_FOR_GOOD, "back", "yes", "no", "2", "3")


def take_form(visitor: Visitor) -> ResponseReturnValue:
    if "verb" in request.form:
        return _order(visitor)
    if "press" in request.form:
        return _press(visitor, forms.line("press"))
    if "words" in request.form:
        return _talk(visitor)
    if "zone" in request.form:
        visitor.send(text=f"timezone {forms.line('zone')}")
    elif "away" in request.form:
        visitor.send(text=f"V/LA until {forms.line('away')}")
    elif text := forms.text("text"):
        visitor.send(text=text, asks=forms.line("asks"))
    return forms.back_to("answer")


def _order(visitor: Visitor) -> ResponseReturnValue:
    game, seat = visitor.game, visitor.game.state.seat_of.get(visitor.person.name)
    target, second, role = (forms.line(name) or None for name in ("target", "second", "role"))
    if "lines" in request.form:  # these are read as a message is, so that "final" below an order still counts
        label, lines = f"{forms.line('verb')}:", forms.text("lines")
        visitor.send(text=lines if lines.lower().startswith(label) else f"{label} {lines}", pressed=True)
        return forms.back_to("answer")
    text = forms.line("message") if "message" in request.form else forms.line("note") or None
    order = Request(
        forms.line("verb"), target, second, role, text, forms.number("number") if "number" in request.form else None
    )
    own = [] if seat is None else menus(game.setup, game.state, seat, order.word)
    menu = next((menu for menu in own if menu.offers(order)), None)
    legal = accepted(game.setup, game.state, seat, order) if menu and seat is not None else None
    words = spell(game.setup, game.state, legal) if legal else written(order, vocabulary_of(game, visitor.person.name))
    is_instant = seat is not None and acts_at_once(game.setup, game.state, seat, order.word)
    if is_instant and not forms.is_confirmed() and forms.number("turn") == game.state.turn:
        return visitor.ask_first("vote" if order.word == "vote" else "at_once", words=words)
    visitor.send(text=words, order=order, pressed=True)
    return forms.back_to("answer")


def _press(visitor: Visitor, words: str) -> ResponseReturnValue:
    if words not in _BUTTONS:
        abort(400)
    if not forms.is_confirmed() and (words in _FOR_GOOD or (words == "final" and _has_yet_to_order(visitor))):
        has_no_other = is_web_only(visitor.person.contacts)
        return visitor.ask_first(words, words=words, has_no_other=has_no_other)
    visitor.send(text=words, asks=forms.line("asks"), pressed=words in _FOR_ONE_PHASE)
    return forms.back_to("answer")


def _has_yet_to_order(visitor: Visitor) -> bool:
    game, seat = visitor.game, visitor.game.state.seat_of.get(visitor.person.name)
    own = None if seat is None else seat_view(game.setup, game.state, game.book, seat)
    return bool(own and own.usable and not (own.orders or own.team_orders or own.passed))


def _talk(visitor: Visitor) -> ResponseReturnValue:
    """Talk is read as if it had been typed after its label, so it has the same guards against a slip."""
    label, anchor = forms.line("label"), forms.line("anchor")
    if not re.fullmatch(r"(?:say|ask|dead|team(?: .+)?):", label) or not re.fullmatch(r"[\w-]*", anchor):
        abort(400)
    if words := forms.text("words"):
        is_answered = visitor.send(text=f"{label} {words}")
        answers = shelf.latest(visitor.site.db, visitor.readers[0], 1, answers=True)
        if not (is_answered and answers and answers[0].kind == SAID):
            return forms.back_to("answer")
    return forms.back_to(anchor, "talk" if request.args.get("view") == "talk" else "")
