"""The words with which a game's mail is read."""

from __future__ import annotations

from mailbot.model.records import Game
from mailbot.parse.clause import Speaker
from mailbot.parse.vocabulary import Vocabulary

_vocabularies: dict[tuple[str, ...], Vocabulary] = {}
_MOST_VOCABULARIES = 256


def speaker_for(game: Game, name: str) -> Speaker:
    key = (game.setup_id, *(person.name for person in game.people if not person.spectator))
    if key not in _vocabularies:
        if len(_vocabularies) == _MOST_VOCABULARIES:
            _vocabularies.clear()
        _vocabularies[key] = Vocabulary(game.setup, key[1:])
    return Speaker(_vocabularies[key], name, str(game.state.phase), game.state.night_name(game.setup))
