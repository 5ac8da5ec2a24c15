"""Turn a host's whole message into its sure commands, those to propose, and what was not understood."""

from collections.abc import Iterator
from typing import Any

from engine.orders import Refusal
from mailbot.model.commands import HOST_WORDS, HostCommand
from mailbot.model.readings import Orders, Unclear, Unsure
from mailbot.model.records import Game
from mailbot.model.words import find
from mailbot.parse.courtesy import is_courtesy
from mailbot.parse.hedges import UNSURE
from mailbot.parse.host_likely import written
from mailbot.parse.host_line import LONGEST_TEXT
from mailbot.parse.host_reader import HostReader, Inner
from mailbot.parse.player import vocabulary_of
from mailbot.read.markup import lines_of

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
    """Yield the commands. Apply each before asking for the next, which may name someone whom it has added.

    Without `can_ask`, what would be proposed is refused. Without `sure`, everything that has an effect is proposed.
    A `veiled` host also plays, so nothing is read with another player's vocabulary.
    """
    if len(text) > 2 * LONGEST_TEXT or text.count("\n") > MOST_LINES:
        yield Unclear(Refusal("too_much"))
        return
    lines = [line.text for line in lines_of(text)]

    def read(inner: Inner) -> HostReader:
        return HostReader(game, at, lines, wrapped, inner, veiled, text.splitlines()).read()

    if (reader := read("ask")).is_full:
        yield Unclear(Refusal("too_much"))
        return
    if reader.doubtful and can_ask:  # nothing is sent or done until the host says if those lines are text or commands
        shown = tuple(reader.doubtful)
        yield Unsure(_meant(read("text")), shown, _meant(read("command")), source="\n".join(shown))
        return
    # On the command line, all that follows `announce` or `story` is plainly its text.
    if reader.doubtful and any(said.word == "tell" for said in reader.said):
        yield Unclear(Refusal("text_or_command"), source=reader.doubtful[0])
        return
    if not sure:
        reader.doubt_earlier(UNSURE)
    likely: list[tuple[HostCommand, str]] = []
    for said in reader.settled():
        command = reader.bound(said.line) if said.doubt is None or said.doubt.likely else None
        hedged = _likely_orders(game, command) if can_ask else None
        # A result must not go out without an order that waits for a yes, or that was not understood.
        waits = command and command.sends_a_result and (likely or reader.names_someone_unread())
        if command and said.doubt is None and not hedged and not waits:
            yield command
        elif command and can_ask and not isinstance(command, Unclear):
            likely.append((hedged or command, said.source))
        else:
            refusal = Refusal("wrapped" if said.doubt and said.doubt.reason == "wrapped" else "host_doubt")
            yield Unclear(refusal, source=said.source)
    if likely:
        commands, sources = zip(*likely, strict=True)
        yield Unsure(tuple(dict.fromkeys(commands)), source="\n".join(dict.fromkeys(sources)))
    if reader.said and reader.unread:
        yield Unclear(Refusal("unread", names=tuple(reader.unread[:_MOST_UNREAD]), number=len(reader.unread)))


def _command(word: str, **values: Any) -> HostCommand:
    return HOST_WORDS[word](**values)


def _likely_orders(game: Game, command: Any) -> HostCommand | None:
    """If an `as` has only likely orders, the same command with those orders made sure, to be proposed."""
    given = list(command.commands) if command and command.kind == "as" else []
    if len(given) != 1 or not isinstance(own := given[0], Orders):
        return None
    meant = tuple(request for request in own.likely if request.word not in ("quit", "cancel") and request.text is None)
    spelled = "; ".join(written(request, vocabulary_of(game, command.name)) for request in meant)
    entered = _command("as", name=command.name, commands=(Orders(meant),), source=f"as {command.name}: {spelled}")
    return entered if meant and not own.requests else None


def _meant(reader: HostReader) -> tuple[HostCommand, ...]:
    """The commands that the answer "text" or "command" gives. It confirms the texts, but no other doubted command."""
    return tuple(
        reader.bound(said.line)
        if said.doubt is None or (said.doubt.likely and said.takes_text)
        else Unclear(Refusal("host_doubt"), source=said.source)
        for said in reader.settled()
    )


def answer_commands(asker: str, game: Game, text: str, at: int, *, wrapped: bool = False) -> Iterator[HostCommand]:
    """Read a host's reply to a player's question: an answer for that player, or commands. If it may be either, ask."""
    lines = [line.text for line in lines_of(text[: 2 * LONGEST_TEXT])][:MOST_LINES]
    first = next((line.strip() for line in lines if not is_courtesy(line)), "")
    # An answer that opens with another player's name and a colon may be meant for that player.
    label, colon, _ = first.partition(":")
    is_misdirected = colon and find(label, (person.name for person in game.people if person.name != asker))
    read = [f"tell {first}" if is_misdirected and line.strip() == first else line for line in lines]
    reader = HostReader(game, at, read, wrapped, "ask").read()
    if is_misdirected:
        reader.doubt_earlier(UNSURE)
    said = [own for own in reader.settled() if own.word]
    opening = said[0] if said and first.startswith(said[0].source) else None
    # "End." or "Lynch nobody." may be an answer, whereas "Pause" would not be.
    ends = [own for own in said if own.word in ("end", "lynch")]
    if opening and opening.doubt is None and opening not in ends and (opening.sentence or reader.command(first)):
        return host_commands(game, text, at, wrapped=wrapped)
    doubted = [own for own in said if (own.doubt.likely and own not in ends if own.doubt else own in ends)]
    head = f"tell {asker} at once:" if game.night_waits else f"tell {asker}:"
    if not doubted or len(text) > LONGEST_TEXT:
        return host_commands(game, f"{head} {text}", at, wrapped=wrapped)
    shown = (first,) if is_misdirected else tuple(own.source for own in doubted)
    answer = _command("tell", name=asker, text="\n".join(lines).strip(), timing="now" * game.night_waits, source=head)
    return iter([Unsure((answer,), shown, tuple(reader.bound(own.line) for own in doubted), source="\n".join(shown))])
