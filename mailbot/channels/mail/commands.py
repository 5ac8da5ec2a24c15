"""What a mail's body, subject or button says, as commands."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar, cast

from mailbot.channels.mail.announcing import awaits_opening
from mailbot.channels.mail.identity.sender import button_pressed
from mailbot.channels.mail.identity.tokens import button_in
from mailbot.channels.mail.quoting import Quotes
from mailbot.channels.mail.replying import APPROVAL, Thread
from mailbot.hosting.unit import Unit
from mailbot.model.commands import LONGEST_TALK, Command, NoOrder, Orders, PlayerCommand, Talk
from mailbot.model.desk import DESK, Address, Announce, Approve, As, HostCommand, Propose, Story, Tell, Unclear
from mailbot.model.records import Game
from mailbot.model.words import without_tokens
from mailbot.parse.courtesy import is_all_courtesy
from mailbot.parse.findings import slot_of
from mailbot.parse.grammar import Reading, parse
from mailbot.parse.host import answer_commands, host_commands
from mailbot.parse.host_line import LONGEST_TEXT
from mailbot.parse.lexicon import HARMLESS
from mailbot.parse.markup import without_colours
from mailbot.parse.player import speaker_for
from mailbot.parse.prose import commands_in
from mailbot.parse.replies import beside_approval
from mailbot.parse.vocabulary import Speaker
from mailbot.read.mail import Mail
from mailbot.read.quotes import new_writing
from mailbot.store.keys import Key

C = TypeVar("C", bound=Command)


def bare_subject(mail: Mail, game_name: str) -> str:
    name = re.escape(game_name)
    return without_tokens(
        re.sub(rf"(?i)\[{name}\]|^{name}\b[ :,-]*|[ ,-]*\({name}\)$", "", new_writing(mail.subject)[0]), ""
    ).strip()


def _own_subject(mail: Mail, game_name: str) -> str:
    return "" if mail.is_reply or mail.is_forward or mail.over_limit else bare_subject(mail, game_name)


def read_orders(speaker: Speaker, game_name: str, mail: Mail) -> tuple[Reading, bool]:
    """What a mail says, and whether that was found in its subject. A subject is sure only above a bare greeting."""
    body = parse(speaker, mail.with_quotes or mail.text, wrapped=mail.wrapped)
    if not (written := _own_subject(mail, game_name)) or not (subject := parse(speaker, written)):
        return body, False
    if not (body or body.prose):
        return subject, bool(subject.requests or subject.commands)
    slots = {slot_of(speaker, request.word) for request in (*body.requests, *body.commands, *body.likely)}
    meant = [
        r for r in (*subject.requests, *subject.commands, *subject.likely) if slot_of(speaker, r.word) not in slots
    ]
    harmless = tuple(request for request in meant if request.word in HARMLESS and not body)
    settled = body.requests or body.choice or any(refusal.reason != "aside" for refusal in body.unclear)
    likely = tuple(r for r in meant if r.word not in HARMLESS and (r.target or not settled) and not body.choice)
    return replace(body, commands=(*harmless, *body.commands), likely=(*body.likely, *likely)), bool(harmless)


def pressed(unit: Unit, game: Game, mail: Mail) -> Key | None:
    """The key behind a mail that one of our buttons wrote."""
    if not button_in(mail) or not (person := game.person_at(mail.sender or "")):
        return None
    # The subject names its phase, and must be read as of that one.
    label = re.search(r"\b[NDT]\d+(?=:)", bare_subject(mail, game.name))
    speaker = replace(speaker_for(game, person.name), phase=label[0] if label else "")
    return button_pressed(unit.db, mail, game, read_orders(speaker, game.name, mail)[0])


def from_player(unit: Unit, game: Game, name: str, mail: Mail, thread: Thread) -> tuple[Sequence[PlayerCommand], bool]:
    """The commands, and whether they were found in the subject."""
    if mail.over_limit:
        return [NoOrder(mail.over_limit)], False
    speaker, quotes = speaker_for(game, name), Quotes(unit.db, game, game.person(name).addresses, thread)
    reading, from_subject = read_orders(speaker, game.name, mail)
    commands = commands_in(speaker, reading, mail.with_quotes or mail.text, thread.context())
    if game.timer.waiting == "opening" and awaits_opening(unit.db, game, name):
        commands = [replace(command, unaware=True) if isinstance(command, Orders) else command for command in commands]
    return [_completed(command, mail, quotes) for command in commands], from_subject


def from_host(
    unit: Unit, game: Game, mail: Mail, arrived: int, thread: Thread, *, veiled: bool = False, sure: bool = True
) -> Iterator[HostCommand]:
    """`veiled` is for a host who plays."""
    person = game.person_at(mail.sender or "")
    quotes = Quotes(unit.db, game, person.addresses if person else game.desk_of(mail.sender or ""), thread)
    text, found, read = mail.with_quotes or mail.text, False, partial(host_commands, veiled=veiled)
    phase = str(game.state.phase)
    if thread.topic == APPROVAL and thread.turn == game.state.turn and (split := beside_approval(text, phase)):
        (rest, ends_surely), approval = split, Approve(phase, source=f"approve {phase}")
        if not rest or any(read(game, rest, arrived)):
            waits = False
            for command in read(game, rest, arrived, wrapped=mail.wrapped, sure=sure and ends_surely):
                if isinstance(command, Propose) and not command.otherwise:
                    command, waits = replace(command, commands=(*command.commands, approval)), True
                yield _completed(command, mail, quotes)
            yield from () if waits else (approval,)
            return
    reader = partial(answer_commands, thread.asker) if thread.asker and text else partial(read, sure=sure)
    for command in reader(game, text, arrived, wrapped=mail.wrapped):
        found = True
        yield _completed(command, mail, quotes)
    if not found and (subject := _own_subject(mail, game.name)):
        yield from read(game, subject, arrived, sure=is_all_courtesy(mail.text))
    elif not found and thread.topic == "talk" and not is_all_courtesy(text) and len(text) <= LONGEST_TEXT:
        words = re.sub(r"(?i)^say ?: ?", "", without_colours(text))
        offer = Propose((Announce(words, source="announce:"),), source=text.split("\n")[0][:200])
        yield _completed(offer, mail, quotes)


def gives_a_new_address(game: Game, command: HostCommand) -> bool:
    """Whether a command could have a card sent to an address that its player has not had."""
    if isinstance(command, Address):
        return not set(game.person(command.name).addresses).issuperset(map(str.lower, command.addresses))
    # One that cannot be read yet may name someone whom an earlier line of its mail adds or renames.
    word = command.meant if isinstance(command, Unclear) else command.kind
    return word in ("address", "backup", "player") and "@" in command.source


def lacks_its_label(game: Game, name: str, mail: Mail, arrived: int) -> bool:
    """Whether a mail from a host who plays holds nothing but commands, and nothing that a player could mean."""
    commands = list(host_commands(game, mail.text, arrived, can_ask=False, veiled=True))
    if not commands or not all(command.kind in DESK and command.form.topic != "look" for command in commands):
        return False
    reading = read_orders(speaker_for(game, name), game.name, mail)[0]
    return not (reading.requests or reading.commands)


def _completed(command: C, mail: Mail, quotes: Quotes, *, may_ask: bool = True) -> C:
    """With what only the mail can say: which phase it answers, what was left out, and which quotes may not go on."""
    kinds = tuple(dict.fromkeys(part.kind for part in mail.skipped))
    if isinstance(command, NoOrder):
        return cast(C, replace(command, skipped=kinds))
    if isinstance(command, Propose):
        commands, otherwise = (
            [_completed(c, mail, quotes, may_ask=False) for c in own] for own in (command.commands, command.otherwise)
        )
        return cast(C, replace(command, commands=tuple(commands), otherwise=tuple(otherwise)))
    if isinstance(command, Orders):
        return cast(C, replace(command, answers=quotes.thread.turn))
    if isinstance(command, As):
        return cast(C, replace(command, commands=tuple(_completed(own, mail, quotes) for own in command.commands)))
    if not isinstance(command, Talk | Tell | Announce | Story):
        return command
    longest = LONGEST_TALK if isinstance(command, Talk) else LONGEST_TEXT
    text = quotes.without_private(command.text) if len(command.text) <= 2 * longest else command.text
    cut = (*(kind for kind in kinds if kind != "quote" or mail.has_other_quotes), *["private"] * (text != command.text))
    done = replace(command, text=text, left_out=(*command.left_out, *cut))
    stays_private = isinstance(done, Talk) and done.to == "host"
    if stays_private or len(text) > longest or not (pasted := quotes.pasted(text, mail.indented)):
        return cast(C, done)
    if isinstance(done, Talk):
        return cast(C, replace(done, secret=pasted, why="pasted"))
    return cast(C, Propose((done,), source="\n".join(pasted)) if may_ask else done)
