"""Decide what to do with a message's prose: pass it on as a reply to talk, or ask its writer whether to."""

import re
from dataclasses import dataclass, replace

from mailbot.model.commands import PlayerCommand, Readers
from mailbot.model.readings import NoOrder, Talk
from mailbot.parse.absences import AWAY
from mailbot.parse.courtesy import opens_with_thanks
from mailbot.parse.grammar import Reading
from mailbot.parse.lexicon import command_words, is_harmless
from mailbot.parse.player import commands_of, talk_of
from mailbot.parse.replies import option_chosen, yes_or_no
from mailbot.parse.sentences import SHOWN
from mailbot.parse.talk import AUDIENCES, talk_label
from mailbot.parse.vocabulary import Speaker
from mailbot.read.markup import without_colours

_HOST = re.compile(r"(?i)\bthe (?:host|mod|moderator)\b")


@dataclass(frozen=True)
class ReplyContext:
    """What a channel knows of the message that a text answers."""

    replies_go: Readers | None = None  # to whom that message said that a reply would be passed on
    offer_to: Readers | None = "host"  # to whom the bot offers to pass other prose; None if the text answers the bot
    confidential: bool = False  # that message was private, and promised that a reply would stay private
    chat: str = ""  # the group whose talk that message held
    on_a_page: bool = False  # its talk was typed into a box that says who reads it
    host_plays: bool = False  # then a question for the host is passed on only after a "yes"


def commands_in(speaker: Speaker, reading: Reading, text: str, context: ReplyContext) -> list[PlayerCommand]:
    """The commands of a whole message, whose `text` has been read as `reading`."""
    text = without_colours(text)
    if context.confidential:
        reading = _without_advice(reading, text)
    if reading.is_a_guess and (context.replies_go or context.offer_to == "everyone"):  # talk is full of names
        said = tuple(request for request in reading.likely if request.word in AUDIENCES)
        reading = replace(reading, likely=said, alternatives=(), unused=(*reading.unused, reading.likely[0].source))
    # In a reply to talk, "Help, what shall we do?" is more talk, and not the command `help`.
    chatty = context.replies_go and len(text.split(None, 12)) > 2 * len(reading.commands)
    passing = set(filter(is_harmless, command_words())) - {"timezone", AWAY} if chatty else {"confirm"}
    acts = bool(reading.requests or any(request.word not in passing for request in reading.commands))
    to = context.replies_go if text and not acts and all(r.word != "quit" for r in reading.likely) else None
    if to:  # the text is talk, so complain only of the parts that could be orders
        meant = {request.source for request in reading.likely}
        kept = tuple(r for r in reading.unclear if r.source in meant and r.reason != "no_colon")
        reading = replace(reading, unclear=kept, commands=(), unused=())
    orders, *others = commands_of(speaker, reading, on_a_page=context.on_a_page)
    commands: list[PlayerCommand] = [orders]
    above = ("above",) if reading.prose else ()
    others = [replace(own, left_out=above) if isinstance(own, Talk) else own for own in others]
    commands += [talk_of(speaker, to, text)] if to else others
    if not (acts or to):
        commands.append(_no_order(speaker, reading, text))
    commands += _offer(speaker, reading, text, context, acts=acts, relayed=bool(to))
    return [replace(c, chat=c.chat or context.chat) if isinstance(c, Talk) and c.to == "team" else c for c in commands]


def _without_advice(reading: Reading, text: str) -> Reading:
    """Doubt a "say:" in a confidential reply unless it stands alone: "Say: I am Russia" may be advice to a mate."""
    said = next((request for request in reading.commands if request.word == "say"), None)
    words = said.text or "" if said else ""
    opens = not reading.prose and (reading.requests or talk_label(text))
    if said is None or (opens and "\n\n" not in words and not words.startswith(tuple("\"“'‘«„"))):
        return replace(reading, likely=tuple(request for request in reading.likely if request.word not in AUDIENCES))
    # A marked vote inside that talk is doubted along with it.
    kept = tuple(request for request in reading.requests if request.source not in words)
    doubted = (*(request for request in reading.requests if request not in kept), said)
    return replace(reading, requests=kept, commands=reading.commands[:-1], likely=(*reading.likely, *doubted))


def _no_order(speaker: Speaker, reading: Reading, text: str) -> NoOrder:
    shown = " ".join(text[: 2 * SHOWN].split())[:SHOWN]
    if not text:
        return NoOrder("nothing_new")
    if len(text) < 40 and (yes_or_no(text, speaker.name)[0] is not None or option_chosen(text, speaker.name)):
        return NoOrder("unasked", source=shown)
    # "Got my role, thanks! Love the flag." is a courtesy, not a failed order, though it may be offered as talk.
    thanks = not (reading or reading.asks) and (not reading.prose or opens_with_thanks(text))
    return NoOrder("courtesy" if thanks else "talk", source=shown)


def _offer(
    speaker: Speaker, reading: Reading, text: str, context: ReplyContext, *, acts: bool, relayed: bool
) -> list[Talk]:
    """Offer to pass on text that went to nobody, to the readers for whom it may have been meant."""
    if said := next((request for request in reading.likely if request.word in AUDIENCES), None):
        to = AUDIENCES[said.word]
        wanted = said.text and (to == "everyone" or not relayed)
        return [replace(talk_of(speaker, to, said.text or ""), offered=True)] if wanted else []
    if relayed or any(request.word in AUDIENCES for request in reading.commands):
        return []
    audience = _audience(reading, text, context, acts=acts)
    # Make no offer that would publish a secret order.
    talk = talk_of(speaker, audience, text) if audience else None
    is_offered = audience != "host" or context.host_plays or context.replies_go is not None
    return [replace(talk, offered=is_offered, has_orders=False)] if talk and not talk.secret else []


def _audience(reading: Reading, text: str, context: ReplyContext, *, acts: bool) -> Readers | None:
    orders = len(reading.requests) + len(reading.commands)
    if context.replies_go:  # even the reason given for an order is meant for those readers
        return context.replies_go if reading.prose or len(text.split(None, 99)) > 5 * orders + 3 else None
    if context.offer_to not in (None, "host"):
        return context.offer_to if reading.prose else None
    return "host" if reading.asks or (reading.prose and _HOST.search(text)) else None  # small talk goes nowhere
