"""Complete an order around the mention of its target: its second player, carrier, role, text or number."""

from dataclasses import replace

from engine.choices import Menu
from engine.orders import NOBODY, Request
from mailbot.parse.cues import Cue
from mailbot.parse.lexicon import NUMBERS
from mailbot.parse.mentions import REJECTED, Mention
from mailbot.parse.phrases import fits
from mailbot.parse.sentences import Sentence
from mailbot.parse.vocabulary import Speaker

_NUMBERS = NUMBERS | {"nothing": 0, "once": 1, "single": 1, "normal": 1, "double": 2, "twice": 2, "triple": 3}


def filled(speaker: Speaker, menu: Menu, mention: Mention, mentions: list[Mention]) -> tuple[Request, float] | None:
    """The order with this mention in its first slot, if the text has the rest, and what that adds to its score."""
    form, name, to_a_role = menu.form, mention.name, "P" not in menu.form
    is_a_role = name in speaker.vocabulary.roles.values() and name not in speaker.vocabulary.people.values()
    if name == speaker.name or ((is_a_role != to_a_role or name == NOBODY) and name not in menu.targets):
        return None
    old = next((own for own in (*speaker.proposed, *speaker.standing) if own.word == menu.verb), Request(menu.verb))
    request = Request(menu.verb, role=name) if to_a_role else Request(menu.verb, name)
    fit = -(name not in (*menu.targets, *menu.roles)) - 2.0 * (is_a_role != to_a_role or name == speaker.role)
    fit -= 2.5 * (name in speaker.mates and menu.verb != "vote" and "Q" not in form)
    others = [own for own in mentions if own.name != name and own.name in (*menu.seconds, *menu.roles)]
    if "text" in form:
        texts = sorted((own.sentence.line for own in mentions), key=lambda line: line is not mention.sentence.line)
        text = next((line.message for line in texts if line.message), speaker.message or old.text)
        return (replace(request, text=text), fit + 2 - min(0, mention.weight + 1)) if text else None
    if "N" in form and not to_a_role:
        roles = [own for own in others if own.name != speaker.role]
        if role := max(roles, key=lambda own: _bond(mention, own), default=None):
            return replace(request, role=role.name), fit + 1.5 * (-0.2 < _bond(mention, role) <= 0)
        named = next((own for own in menu.roles if own.lower() in mention.sentence.keys), old.role)
        return (replace(request, role=named), fit) if named else None
    if "Q" in form:
        later = [own for own in others if own.place > mention.place and own.weight > -3][:3]
        if not later and any(own.by_pronoun and own.place > mention.place for own in mentions):  # "Wendy's vote to him"
            later = [own for own in others if not own.is_out][-1:]
        if second := max(later, key=lambda own: own.weight - own.sentence.number / 2, default=None):
            return replace(request, second=second.name), fit + 1 - REJECTED * mention.is_a_start
        return (replace(old, second=name), fit) if old.target not in (None, name) else None  # only the second is new
    if name in menu.seconds and old.target and _carries(mention, mention):  # only the carrier is new
        return replace(old, second=name), 1.0 + 2 * ("same" in mention.sentence.keys)
    carriers = [own for own in others if own.name in menu.seconds and _carries(own, mention)]
    carrier = max(carriers, key=lambda own: _bond(mention, own)).name if carriers else None
    return replace(request, second=carrier), fit + bool(carrier)


def _bond(mention: Mention, role: Mention) -> float:
    """How closely a role or a carrier belongs to a target: by standing next to it, or by correcting an earlier one."""
    gap = role.sentence.number - mention.sentence.number
    distance = abs(gap) or abs(role.start - mention.end) / 20
    return min(role.weight, 0) + 3 * (gap > 0 and (role.corrects or role.weight > 1)) - distance


def _carries(mate: Mention, target: Mention) -> bool:
    """Whether a teammate is said to carry the action, or is the subject of its verb, as in "Zed kills Gus"."""
    part = mate.sentence.part(mate.start, mate.end)
    acts = mate.sentence is target.sentence and mate.end + 1 == target.start
    return mate.weight > -3 and (acts or fits("cue.carrying", mate.sentence.said(part.start, part.stop)))


def number_near(sentence: Sentence, cue: Cue) -> int | None:
    keys = [key.strip("x") for key in sentence.keys[cue.start : cue.end + 8] + sentence.keys[: cue.start][-4:]]
    numbers = (int(key) if key.isascii() and key.isdigit() and len(key) < 3 else _NUMBERS.get(key) for key in keys)
    return next((number for number in numbers if number is not None), None)
