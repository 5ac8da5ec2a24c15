"""Turn the reading of a player's text into the commands that hosting applies."""

import re
from collections import Counter
from dataclasses import replace
from functools import cache, partial

from engine.choices import menus
from engine.groups import chat_names, teammates
from engine.knowledge import apparent
from engine.orders import Refusal, Refused, Request, request_of
from mailbot.model.commands import LONGEST_TALK, PLAYER_WORDS, PlayerCommand, Readers
from mailbot.model.contacts import FORUM, first_met
from mailbot.model.readings import Declined, Orders, Talk
from mailbot.model.records import Game
from mailbot.model.words import find, fold
from mailbot.parse.findings import ASIDE, Finding
from mailbot.parse.grammar import Reading, findings_in
from mailbot.parse.lexicon import is_harmless, name_clash
from mailbot.parse.posts.asides import asides_in
from mailbot.parse.sentences import SHOWN
from mailbot.parse.talk import AUDIENCES, asides
from mailbot.parse.vocabulary import Speaker, Vocabulary

_PUBLIC_WORDS = ("vote", "unvote", "extend")  # orders that show no secret
_TO_THE_HOST_IN_PUBLIC = re.compile(r"(?i)^\**(?:@(?:mod|moderator|host|gm)\b|mod:)[*:, ]*")


def vocabulary_of(game: Game, name: str = "") -> Vocabulary:
    """The verbs and names that this person may know to be in the game. With no name, those that the public knows."""
    return Vocabulary(game.known_to(name), [p.name for p in game.people if not p.spectator], aliases_of(game))


def aliases_of(game: Game) -> dict[str, tuple[str, ...]]:
    """The host's aliases, and the names under which players post in the topic, unless those are ambiguous."""
    members = ((p.name, first_met(own.id)) for p in game.people for own in p.contacts if own.channel == FORUM)
    found = [(name, account.name) for name, account in members if account] if game.on_a_forum else []
    if not found:
        return game.aliases
    taken = {fold(name) for names in ([p.name for p in game.people], *game.aliases.values()) for name in names}
    aliases, counts = dict(game.aliases), Counter(fold(alias) for _, alias in found)
    for name, alias in found:
        if (key := fold(alias)) and key not in taken and counts[key] == 1 and not name_clash(game.known_to(), alias):
            owner = find(name, aliases) or name
            aliases[owner] = (*aliases.get(owner, ()), alias)
    return aliases


def speaker_for(game: Game, name: str, proposed: tuple[Request, ...] = ()) -> Speaker:
    setup, state, seat = game.setup, game.state, game.state.seat_of.get(name)
    speaker = partial(Speaker, vocabulary_of(game, name), name, str(state.phase), state.night_name(setup))
    if seat is None:
        return speaker(out_of_play=True)
    own = apparent(setup, state.seats[seat])
    standing = tuple(request_of(setup, state, order) for order in game.book.orders_of(seat))
    mates = tuple(state.name(mate) for mate in teammates(setup, state, seat))
    chats, choices = chat_names(setup, state, seat), cache(partial(menus, setup, state, seat))
    return speaker(own.role, own, chats, not own.in_play, choices, standing, proposed, mates)


def orders_of(reading: Reading) -> Orders:
    again = tuple(request for request in reading.commands if request.word == "again")
    offered = (reading.likely, *reading.alternatives)
    likely, *others = (tuple(one for one in own if one.word not in (*AUDIENCES, "rekey", "concede")) for own in offered)
    return Orders((*again, *reading.requests), reading.unclear, reading.red, likely, tuple(others), reading.unused)


def commands_of(speaker: Speaker, reading: Reading, *, on_a_page: bool = False) -> list[PlayerCommand]:
    """One command for all the orders, since they are judged together, and then the last command of each other kind."""
    latest = {request.word: request for request in reading.commands if request.word != "again"}.values()
    given = [replace(_command(speaker, request, on_a_page), source=request.source) for request in latest]
    doubted = [Declined(Refusal("concede_alone", own.source)) for own in reading.likely if own.word == "concede"]
    return [orders_of(reading), *given, *doubted[:1]]


def _command(speaker: Speaker, request: Request, on_a_page: bool) -> PlayerCommand:
    if request.word in AUDIENCES:
        talk = talk_of(
            speaker, AUDIENCES[request.word], request.text or "", open_lines=LONGEST_TALK if on_a_page else 1
        )
        return replace(talk, chat=request.target or "")
    if request.word == "join":
        return Declined(Refusal("already_in", request.source, name=speaker.name))
    try:
        return PLAYER_WORDS[request.word][1].read(request)
    except Refused as refused:
        return Declined(refused.refusal)


def talk_of(speaker: Speaker, to: Readers, text: str, *, open_lines: int = 0) -> Talk:
    """Make the command to pass on some talk, noting the lines that look like a secret order or a private aside.

    In its first `open_lines`, a line to "@mod" is plainly meant to be public, as right after "say:" or on a page.
    """
    orders = [finding for finding in findings_in(speaker, text) if _sounds_like_an_order(finding)]
    secret = [finding.sentence.source for finding in orders if to == "everyone" and finding.verb not in _PUBLIC_WORDS]
    untaken = [f for f in orders if not (to == "everyone" and f.marked)]
    lines, most = text.split("\n"), open_lines if to == "everyone" else 0
    judged = [*(_TO_THE_HOST_IN_PUBLIC.sub("", line) for line in lines[:most]), *lines[most:]]
    private = [line.strip()[:SHOWN] for line in asides("\n".join(judged), to)]
    held = tuple(dict.fromkeys((*private, *secret)))
    talk = Talk(to, text, any(finding.is_sure for finding in untaken), held, "aside" if private else "order")
    return replace(talk, asides=asides_in(text) or None) if to == "everyone" and len(text) <= LONGEST_TALK else talk


def _sounds_like_an_order(finding: Finding) -> bool:
    reason = finding.doubt.reason if finding.doubt else None
    if is_harmless(finding.verb) or finding.doubt is ASIDE or reason in ("negation", "question"):
        return False
    return finding.request is not None or finding.refusal is not None or reason == "choice"


def check_length(text: str, longest: int) -> str:
    if not 0 < len(text) <= longest:
        raise Refused(Refusal("too_long" if text else "no_text", number=len(text), limit=longest))
    return text
