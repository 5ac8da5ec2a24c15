"""A whole message of the host's: its sure commands, those to be proposed, and what was not understood."""

from collections.abc import Iterator
from typing import Any

from engine.orders import Refusal
from mailbot.model.commands import HOST_WORDS, HostCommand
from mailbot.model.readings import Orders, Unclear, Unsure
from mailbot.model.records import Game
from mailbot.parse.courtesy import is_courtesy
from mailbot.parse.hedges import UNSURE
from mailbot.parse.host_likely import written
from mailbot.parse.host_line import LONGEST_TEXT, HostLine
from mailbot.parse.host_reader import HostReader, Inner, speaks
from mailbot.parse.markup import lines_of
from mailbot.parse.player import vocabulary_of

MOST_LINES = 1000
_MOST_UNREAD = 10  # lines that an answer names


def host_commands(
    game: Game,
    text: str,
    at: int,
    *,
    wrapped: bool = False,
    can_ask: bool = True,
    sure: bool = True,
    veiled: bool = False,
) -> Iterator[HostCommand]:
    """Each is read against the game as it stands when it is asked for: it may name someone whom the last one added.

    Without `can_ask`, what would be proposed is refused. Without `sure`, everything that has an effect is proposed.
    For a host who is `veiled`, nothing is read by what one player knows.
    """
    if len(text) > 2 * LONGEST_TEXT or text.count("\n") > MOST_LINES:
        yield Unclear(Refusal("too_much"))
        return
    lines = [line.text for line in lines_of(text)]
    reader = HostReader(game, at, lines, wrapped, "ask", veiled, text.splitlines()).read()
    if reader.is_full:
        yield Unclear(Refusal("too_much"))
        return
    # On the command line, all that follows `announce` or `story` is plainly its text.
    tells = any(isinstance(said.line, HostLine) and said.line.word == "tell" for said in reader.said)
    if reader.doubtful and (can_ask or tells):
        yield _text_or_command(reader, can_ask=can_ask)
        return
    if not sure:
        reader.doubt_earlier(UNSURE)
    likely: list[tuple[HostCommand, str]] = []
    for said in reader.settled():
        command = reader.bound(said.line) if said.doubt is None or said.doubt.likely else None
        hedged = _likely_orders(game, command) if can_ask else None
        # A result must not go out without an order that waits for a yes, or that was not understood.
        waits = command and command.kind in ("resolve", "approve") and (likely or reader.names_someone_unread())
        if command and said.doubt is None and not hedged and not waits:
            yield command
        elif command and can_ask and not isinstance(command, Unclear):
            likely.append((hedged or command, said.source or said.line.source))
        else:
            refusal = Refusal("wrapped" if said.doubt and said.doubt.reason == "wrapped" else "host_doubt")
            yield Unclear(refusal, source=said.source or said.line.source)
    if likely:
        commands, sources = zip(*likely, strict=True)
        yield Unsure(tuple(dict.fromkeys(commands)), source="\n".join(dict.fromkeys(sources)))
    if reader.said and reader.unread:
        yield Unclear(Refusal("unread", names=tuple(reader.unread[:_MOST_UNREAD]), number=len(reader.unread)))


def _command(word: str, **values: Any) -> HostCommand:
    return HOST_WORDS[word](**values)


def _likely_orders(game: Game, command: Any) -> HostCommand | None:
    """What an `as` would enter, if all of its orders are only likely."""
    given = list(command.commands) if command and command.kind == "as" else []
    if len(given) != 1 or not isinstance(own := given[0], Orders):
        return None
    meant = tuple(request for request in own.likely if request.word not in ("quit", "cancel") and request.text is None)
    spelled = "; ".join(written(request, vocabulary_of(game, command.name)) for request in meant)
    entered = _command("as", name=command.name, commands=(Orders(meant),), source=f"as {command.name}: {spelled}")
    return entered if meant and not own.requests else None


def _text_or_command(reader: HostReader, *, can_ask: bool) -> HostCommand:
    """Nothing is sent or done until the host says which those lines are."""
    if not can_ask:
        return Unclear(Refusal("text_or_command"), source=reader.doubtful[0])
    ways: tuple[Inner, Inner] = ("text", "command")
    readers = (
        HostReader(reader.game, reader.at, reader.lines, reader.wrapped, way, reader.veiled, reader.coloured).read()
        for way in ways
    )
    as_text, as_commands = map(_meant, readers)
    return Unsure(as_text, tuple(reader.doubtful), as_commands, source="\n".join(reader.doubtful))


def _meant(reader: HostReader) -> tuple[HostCommand, ...]:
    """That one word settles the texts, and no other doubt."""
    return tuple(
        reader.bound(said.line)
        if said.doubt is None or (said.doubt.likely and isinstance(said.line, HostLine) and speaks(said.line))
        else Unclear(Refusal("host_doubt"), source=said.source or said.line.source)
        for said in reader.settled()
    )


def answer_commands(asker: str, game: Game, text: str, at: int, *, wrapped: bool = False) -> Iterator[HostCommand]:
    """A reply to a player's question is for that player, unless it is for the desk. If it may be either, ask."""
    told = host_commands(game, f"tell {asker}: {text}", at, wrapped=wrapped)
    lines = [line.text for line in lines_of(text[: 2 * LONGEST_TEXT])][:MOST_LINES]
    reader = HostReader(game, at, lines, wrapped, "ask").read()
    first = next((line.strip() for line in lines if not is_courtesy(line)), "")
    said = [own for own in reader.settled() if isinstance(own.line, HostLine)]
    opening = said[0] if said and first.startswith(said[0].source or said[0].line.source) else None
    # "End." or "Lynch nobody." may be an answer, as "Pause" would not.
    ends = [own for own in said if isinstance(own.line, HostLine) and own.line.word in ("end", "lynch")]
    if opening and opening.doubt is None and opening not in ends and (opening.source or reader.command(first)):
        return host_commands(game, text, at, wrapped=wrapped)
    doubted = [own for own in said if (own.doubt.likely and own not in ends if own.doubt else own in ends)]
    if not doubted or len(text) > LONGEST_TEXT:
        return told
    shown = tuple(own.source or own.line.source for own in doubted)
    answer = _command("tell", name=asker, text="\n".join(lines).strip(), source=f"tell {asker}:")
    return iter([Unsure((answer,), shown, tuple(reader.bound(own.line) for own in doubted), source="\n".join(shown))])
