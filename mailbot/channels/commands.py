"""Read a private message as a player's or a host's commands."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar, cast

from engine.orders import Refusal, Request
from mailbot.channels.message import APPROVAL, Message
from mailbot.channels.prose import commands_in
from mailbot.hosting.commands.host.clock import Approve
from mailbot.hosting.commands.host.people import Address, Backup, Player, Spectator
from mailbot.hosting.commands.host.speech import Announce, As, Speech
from mailbot.hosting.unit import Unit
from mailbot.model.commands import HOST_WORDS, LONGEST_TALK, Command, HostCommand, PlayerCommand
from mailbot.model.contacts import read_contact
from mailbot.model.readings import NoOrder, Orders, Talk, Unclear, Unsure
from mailbot.model.records import Game
from mailbot.parse.courtesy import is_all_courtesy
from mailbot.parse.findings import slot_of
from mailbot.parse.grammar import Reading, parse
from mailbot.parse.host import answer_commands, host_commands
from mailbot.parse.host_line import LONGEST_TEXT
from mailbot.parse.lexicon import is_harmless
from mailbot.parse.player import speaker_for
from mailbot.parse.replies import beside_approval
from mailbot.parse.vocabulary import Speaker
from mailbot.read.markup import without_colours

C = TypeVar("C", bound=Command)


def read_orders(speaker: Speaker, message: Message) -> tuple[Reading, bool]:
    """Parse a player's message. Also return whether something was taken from its subject.

    An order in the subject is sure only if the body is no more than a greeting. Otherwise it is at most likely.
    """
    body = parse(speaker, message.whole, wrapped=message.wrapped)
    if not message.subject or not (subject := parse(speaker, message.subject)):
        return body, False
    if not (body or body.prose):
        return subject, bool(subject.requests or subject.commands)
    slots = {slot_of(speaker, request.word) for request in (*body.requests, *body.commands, *body.likely)}
    meant = [
        r for r in (*subject.requests, *subject.commands, *subject.likely) if slot_of(speaker, r.word) not in slots
    ]
    harmless = tuple(request for request in meant if is_harmless(request.word) and not body)
    settled = body.requests or body.likely or any(refusal.reason != "aside" for refusal in body.unclear)
    likely = tuple(r for r in meant if not is_harmless(r.word) and (r.target or not settled))
    return replace(body, commands=(*harmless, *body.commands), likely=(*body.likely, *likely)), bool(harmless)


def from_player(
    game: Game, name: str, message: Message, proposed: tuple[Request, ...] = ()
) -> tuple[Sequence[PlayerCommand], bool]:
    """A player's commands, and whether they were found in the subject."""
    if message.over_limit:
        return [NoOrder(message.over_limit)], False
    reading, from_subject = read_orders(speaker := speaker_for(game, name, proposed), message)
    commands = commands_in(speaker, reading, message.whole, replace(message.context(), host_plays=game.host_plays))
    return [_with_context(command, message) for command in commands], from_subject


def from_host(
    game: Game, message: Message, at: int, *, plays: bool = False, sure: bool = True
) -> Iterator[HostCommand]:
    """Parse a host's commands lazily, since each may name someone whom the one before it has added."""
    text, found, read = message.whole, False, partial(host_commands, veiled=plays)
    phase = str(game.state.phase)
    answers_a_result = message.topic == APPROVAL and message.turn == game.state.turn
    closes_a_story = game.timer.held and re.fullmatch(rf"(?is)\s*story ?:.*\napprove {phase}\s*", text)
    if (answers_a_result or closes_a_story) and (split := beside_approval(text, phase)):
        (rest, ends_surely), approval = split, Approve(phase, source=f"approve {phase}")
        if not rest or any(read(game, rest, at)):
            waits = False
            for command in read(game, rest, at, wrapped=message.wrapped, sure=sure and ends_surely):
                if isinstance(command, Unsure) and not command.otherwise:
                    command, waits = replace(command, commands=(*command.commands, approval)), True
                yield _with_context(command, message)
            if not waits:
                yield approval
            return
    reader = partial(answer_commands, message.asker) if message.asker and text else partial(read, sure=sure)
    for command in reader(game, text, at, wrapped=message.wrapped):
        found = True
        yield _with_context(command, message)
    if not found and message.subject:
        yield from read(game, message.subject, at, sure=is_all_courtesy(message.text))
    elif not found and message.topic == "talk" and not is_all_courtesy(text) and len(text) <= LONGEST_TEXT:
        words = re.sub(r"(?i)^say ?: ?", "", without_colours(text))
        offer = Unsure((Announce(text=words, source="announce:"),), source=text.split("\n")[0][:200])
        yield _with_context(offer, message)


def gives_a_new_address(game: Game, command: Command) -> bool:
    """Whether a command could get a role card sent to an address that its player has not used before."""
    if isinstance(command, Address):
        return not set(map(str, game.person(command.name).contacts)).issuperset(map(str.lower, command.addresses))
    # An unclear command counts too, since it may name someone whom an earlier line of its mail adds or renames.
    word = command.meant if isinstance(command, Unclear) else command.kind
    return word in ("address", "backup", "player") and re.search(r"(?i)@|\bforum:|\bweb\b", command.source) is not None


def identified(unit: Unit, game: Game, command: Command) -> Command:
    """Put an account in place of each name on a forum, and an id in place of "web", so that a replay has the same."""

    def account(written: str) -> str:
        try:
            contact = read_contact(written, unit.channels_for(game.organiser))
        except ValueError:  # the command will be refused for that
            return written
        return written if (found := unit.identify(contact)) == contact else str(found)

    try:
        if isinstance(command, Address):
            return replace(command, addresses=tuple(map(account, command.addresses)))
        if isinstance(command, Player | Backup | Spectator):
            return replace(command, address=account(command.address))
    except ValueError as error:
        assert isinstance(command, HostCommand)
        return Unclear(Refusal("no_member", name=str(error)), command.kind, source=command.source)
    return command


def lacks_its_label(game: Game, name: str, message: Message, at: int) -> bool:
    """Whether a host who plays has forgotten "host:": the message has only host's commands, and no player's order."""
    commands = list(host_commands(game, message.text, at, can_ask=False, veiled=True))
    topics = [command.form.topic if command.kind in HOST_WORDS else "" for command in commands]
    if not commands or not {"", "look", "result"}.isdisjoint(topics):
        return False
    reading = read_orders(speaker_for(game, name), message)[0]
    return not (reading.requests or reading.commands)


def _with_context(command: C, message: Message, *, may_ask: bool = True) -> C:
    """Add what only the channel knows: which phase the message answers, and what was left out of it."""
    done: Command = command
    if isinstance(command, NoOrder):
        done = replace(command, skipped=message.skipped)
    elif isinstance(command, Orders):
        done = replace(command, answers=message.turn, unaware=message.unaware)
    elif isinstance(command, As):
        done = replace(command, commands=tuple(_with_context(own, message) for own in command.commands))
    elif isinstance(command, Unsure):
        commands = tuple(_with_context(own, message, may_ask=False) for own in command.commands)
        otherwise = tuple(_with_context(own, message, may_ask=False) for own in command.otherwise)
        done = replace(command, commands=commands, otherwise=otherwise)
    elif isinstance(command, Talk | Speech):
        done = _without_private_quotes(command, message, may_ask=may_ask)
    return cast(C, done)


def _without_private_quotes(command: Talk | Speech, message: Message, *, may_ask: bool) -> Command:
    """Remove the quotes of private messages from a text. If one seems to be pasted into it, ask before it goes out."""
    quotes, longest = message.quotes, LONGEST_TALK if isinstance(command, Talk) else LONGEST_TEXT
    text = quotes.without_private(command.text) if quotes and len(command.text) <= 2 * longest else command.text
    cut = (*message.left_out, "private") if text != command.text else message.left_out
    done = replace(command, text=text, left_out=(*command.left_out, *cut))
    stays_private = isinstance(done, Talk) and done.to == "host"
    if stays_private or len(text) > longest or not quotes or not (pasted := quotes.pasted(text)):
        return done
    if isinstance(done, Talk):
        return replace(done, secret=pasted, why="pasted")
    return Unsure((done,), source="\n".join(pasted)) if may_ask else done
