"""Which game a mail is for."""

import re
from collections.abc import Mapping

from mailbot.hosting.unit import Unit
from mailbot.mail.identify.sender import is_senders
from mailbot.mail.read.mail import Mail
from mailbot.model.words import fold
from mailbot.store import games, people
from mailbot.store.keys import Key


def games_named(text: str, names: Mapping[int, str]) -> list[int]:
    """The games whose names stand in a text as whole words. "Winter 2" does not also name "Winter"."""
    tag = re.search(r"\[(.{1,60}?)\]", text)
    if tagged := [game for game, name in names.items() if tag and name == fold(tag[1])]:
        return tagged
    words = [fold(word) for word in re.findall(r"[^\W_]+", text[:500])]
    spans = {"".join(words[a:b]): (a, b) for a in range(len(words)) for b in range(a + 1, min(a + 12, len(words)) + 1)}
    found = {game: spans[name] for game, name in names.items() if name in spans}
    return [
        game
        for game, (a, b) in found.items()
        if not any(c <= a and b <= d and (c, d) != (a, b) for c, d in found.values())
    ]


def candidates(unit: Unit, mail: Mail, shown: list[Key]) -> list[int]:
    """One game if the mail is understood, several if the sender must be asked, none for a stranger."""
    own = people.games_of(unit.db, mail.sender or "")
    if not own or (len(own) == 1 and all(key.game in own for key in shown)):
        return own
    replied = next((key.game for key in shown if key.game and _has_part(unit, key, mail)), None)
    named = games_named(mail.subject, games.folded_names(unit.db, own))
    if replied:
        return [replied] if replied in named or not named else [replied, *named]
    return named or own


def _has_part(unit: Unit, key: Key, mail: Mail) -> bool:
    game = unit.game(key.game or 0)
    return is_senders(key, mail, game) and (mail.sender in game.host or game.person_at(mail.sender or "") is not None)
