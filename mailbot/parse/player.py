"""From what a player wrote in a game to their commands."""

from dataclasses import replace

from engine.orders import Refusal, Refused, Request
from mailbot.model.commands import LONGEST_TALK, AnyPlayers, Declined, Orders, Quit, Rekey, SetZone, Show, Talk
from mailbot.model.records import Game
from mailbot.model.values import zone
from mailbot.parse.clause import Speaker, opens_like_an_order
from mailbot.parse.grammar import Reading, parse
from mailbot.parse.vocabulary import Vocabulary

_vocabularies: dict[tuple[str, ...], Vocabulary] = {}
_MOST_VOCABULARIES = 256
_NEARLY_ORDERS = ("unknown_name", "ambiguous", "retracted", "no_colon")
_PUBLIC_WORDS = ("vote", "unvote", "help", "status", "rules", "say")


def speaker_for(game: Game, name: str) -> Speaker:
    key = (game.setup_id, *(person.name for person in game.people if not person.spectator))
    if key not in _vocabularies:
        if len(_vocabularies) == _MOST_VOCABULARIES:
            _vocabularies.clear()
        _vocabularies[key] = Vocabulary(game.setup, key[1:])
    return Speaker(_vocabularies[key], name, str(game.state.phase), game.state.night_name(game.setup))


def commands_of(speaker: Speaker, reading: Reading) -> list[AnyPlayers]:
    """The orders first, since they are judged together; then the last of each kind of command."""
    latest = {request.word: request for request in reading.commands}.values()
    others = [replace(_command(speaker, request), source=request.source) for request in latest]
    return [Orders(reading.requests, reading.unclear, reading.red), *others]


def _command(speaker: Speaker, request: Request) -> AnyPlayers:
    word, text = request.word, request.text or ""
    match word:
        case "help" | "rules" | "status":
            return Show(word)
        case "rekey":
            return Rekey()
        case "quit":
            return Quit()
        case "join":
            return Declined(Refusal("already_in", request.source, name=speaker.name))
        case "timezone":
            try:
                return SetZone(zone(text))
            except ValueError:
                return Declined(Refusal("bad_zone", request.source, name=text))
        case "team" | "ask":
            return Talk("team" if word == "team" else "host", text, bool(order_like(speaker, text)))
        case "say":
            orders = order_like(speaker, text)
            secret = tuple(dict.fromkeys(source for verb, source in orders if verb not in _PUBLIC_WORDS))
            return Talk("everyone", text, any(verb in ("vote", "unvote") for verb, _ in orders), secret)
    raise NotImplementedError(word)


def order_like(speaker: Speaker, text: str) -> list[tuple[str, str]]:
    """The verb and the words of each part of a text that reads as an order, though it is not taken for one."""
    found: list[tuple[str, str]] = []
    for line in text.split("\n") if len(text) <= LONGEST_TALK else ():  # a longer one is refused whole
        reading = parse(speaker, line, wrapped=False)
        found += [(request.word, request.source) for request in (*reading.requests, *reading.commands)]
        found += [(r.verb, r.source) for r in reading.unclear if r.reason in _NEARLY_ORDERS]
        found += [(verb, line[:200]) for verb in opens_like_an_order(speaker.vocabulary, line)]
        for said in (request.text or "" for request in reading.commands if request.word == "say"):
            found += order_like(speaker, said[:200])
    return found


def check_length(text: str, longest: int) -> str:
    if not 0 < len(text) <= longest:
        raise Refused(Refusal("too_long" if text else "no_text", number=len(text), limit=longest))
    return text
