"""Complete an order around the mention of its target: its second player, carrier, role, text or number."""

from collections.abc import Iterator
from dataclasses import replace

from engine.choices import Menu
from engine.orders import Request
from mailbot.parse.cues import Cue
from mailbot.parse.lexicon import NUMBERS, words
from mailbot.parse.mentions import Mention
from mailbot.parse.sentences import Sentence
from mailbot.parse.vocabulary import Speaker

_NUMBERS = NUMBERS | {"nothing": 0, "once": 1, "single": 1, "normal": 1, "double": 2, "twice": 2, "triple": 3}
_CARRYING = words(
    "by via carry carries carried carrier carrying performs performed perform performing does do doing go goes going"
    " send sends sending have let will takes making makes leads leading volunteered holding gets has"
)
_ONESELF = words("myself personally")


def filled(
    speaker: Speaker, menu: Menu, mention: Mention, mentions: list[Mention], verb_at: int
) -> Iterator[tuple[Request, float]]:
    """The order with this mention in its first slot, if the text has the rest, and what that adds to its score."""
    form, name, sentence = menu.form, mention.name, mention.sentence
    is_role = name in speaker.vocabulary.setup.roles and name not in speaker.vocabulary.people.values()
    old = next((own for own in (*speaker.proposed, *speaker.standing) if own.word == menu.verb), Request(menu.verb))
    request = Request(menu.verb, role=name) if form[0] == "N" and "P" not in form else Request(menu.verb, name)
    if name == speaker.name or (is_role != (request.role is not None) and not (is_role and name in menu.targets)):
        return
    fit = 0.0 if name in (*menu.targets, *menu.roles) else -1.0
    fit -= 2 * ((is_role and form == "P") or name == speaker.role) + 2.5 * (
        name in speaker.mates and menu.verb != "vote" and "Q" not in form
    )
    if "text" in form:
        request = replace(request, text=speaker.message)
        fit += 2 - min(0, mention.weight + 1)
    elif "N" in form and "P" in form:
        role = _nearest(mention, [own for own in mentions if own.name in menu.roles and own.name != speaker.role])
        options = [own for own in menu.roles if own.lower() in sentence.keys]
        request = replace(request, role=role.name if role else next(iter(options), old.role))
        fit += 1.5 * bool(role and role.sentence is sentence and 0 < role.start - mention.start < 4)
    elif "Q" in form:
        later = [own for own in mentions if own.name in menu.seconds and own.name != name and own.place > mention.place]
        second = max(later[:3], key=lambda own: own.weight - abs(own.sentence.number - sentence.number), default=None)
        if second and second.weight > -3:
            request, fit = replace(request, second=second.name), fit + 1 + 5 * mention.is_a_start
        elif old.target and old.target != name:  # the new name is the second
            request = replace(old, second=name)
    elif menu.seconds:
        request = replace(request, second=_carrier(menu, name, mention.sentence, mentions, verb_at))
        if (
            name in menu.seconds and old.target and _carrier(menu, "", sentence, [mention], verb_at)
        ):  # only a new carrier
            request, fit = replace(old, second=name), -1.0
        fit += 1 if request.second else 0
    if all(
        value or part not in form
        for part, value in (("Q", request.second), ("N", request.role), ("text", request.text))
    ):
        yield request, fit


def _nearest(mention: Mention, others: list[Mention]) -> Mention | None:
    def score(own: Mention) -> float:
        gap = own.sentence.number - mention.sentence.number
        return (
            min(own.weight, 0)
            + 3 * (own.corrects or own.weight > 1) * (gap > 0)
            - (abs(gap) if gap else abs(own.start - mention.end) / 20)
        )

    return max(others, key=score, default=None)


def _carrier(menu: Menu, target: str, beside: Sentence, mentions: list[Mention], verb_at: int) -> str | None:
    """The last teammate who is said to carry the action, or who is its verb's subject."""
    for own in reversed([own for own in mentions if own.name in menu.seconds and own.name != target]):
        sentence = own.sentence
        part = sentence.keys[sentence.start_of_part(own.start) : sentence.end_of_part(own.end)]
        is_subject = sentence is beside and own.end == verb_at
        if own.weight > -3 and not own.by_pronoun and (is_subject or not _CARRYING.isdisjoint(part)):
            return own.name
    return None


def number_near(menu: Menu, sentence: Sentence, cue: Cue) -> int | None:
    keys = [key.strip("x") for key in sentence.keys[cue.start : cue.end + 8] + sentence.keys[: cue.start][-4:]]
    numbers = (int(key) if key.isascii() and key.isdigit() and len(key) < 3 else _NUMBERS.get(key) for key in keys)
    return next((number for number in numbers if number is not None), None)
