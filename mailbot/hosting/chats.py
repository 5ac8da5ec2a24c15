"""A game's private chats, as a host who does not play may read them, and as anyone may once they are released."""

from collections.abc import Sequence

from sqlite_utils import Database

from engine import groups
from mailbot.model.commands import DEAD
from mailbot.model.records import Game, Resolved
from mailbot.model.views import Saying, Transcript
from mailbot.store import games, talk


def phase_names(game: Game, history: Sequence[Resolved]) -> dict[int, str]:
    """Each phase's name, by its turn."""
    current = {} if game.state.over else {game.state.turn: str(game.state.phase)}
    return {phase.state.turn: str(phase.state.phase) for phase in history} | current


def chats_in(db: Database, game: Game) -> dict[str, Transcript]:
    """Every chat, by its group. What has been said since the game's end is left out."""
    setup, state, said = game.setup, game.state, talk.private_by_group(db, game)
    held = (group for seat in range(len(state.seats)) for group in groups.chats(setup, state, seat))
    dead = [DEAD] * (len(state.in_play) < len(state.seats))
    phases, chats = phase_names(game, games.history(db, game)), dict[str, Transcript]()
    ended = game.timer.opened if state.over else None
    for group in sorted({*held, *said, *dead}, key=lambda group: (group == DEAD, group)):
        name, taken = "dead" if group == DEAD else group.partition("#")[0], [own.title for own in chats.values()]
        title = next(own for own in (name, *(f"{name} {n}" for n in range(2, len(taken) + 2))) if own not in taken)
        in_time = ((turn, own) for turn, own in said.get(group, ()) if ended is None or own.at <= ended)
        sayings = (Saying(phases.get(turn, str(state.phase)), own.who, own.at, own.text) for turn, own in in_time)
        chats[group] = Transcript(title, tuple(sayings))
    return chats


def released_chats(db: Database, game: Game) -> list[Transcript]:
    return [chat for group, chat in chats_in(db, game).items() if group in game.released] if game.released else []
