"""Find what a public post has for the host or the bot, apart from votes."""

import re
from collections.abc import Iterable

from mailbot.model.readings import Asides
from mailbot.parse.absences import absence_in, is_only_an_absence, says_back
from mailbot.parse.posts import own_lines

_TITLES = ("mod", "mods", "moderator", "host", "hosts", "cohost", "gm")
_MOST_LINES, _LONGEST_LINE = 5, 1000


def asides_in(text: str, hosts: Iterable[str] = (), *, wrapped: bool = False) -> Asides:
    """`hosts` are the names under which the hosts post. Quotes and spoilers are not read."""
    titles = "|".join(_TITLES)
    names = "|".join((titles, *map(re.escape, hosts)))
    # "@mod" counts anywhere in a line. Without the @, the title must open the line, with a colon or a comma after it.
    address = re.compile(
        rf"(?i)(?<![\w.])@(?:{names})(?![\w@]|\.\w)|^\W{{0,4}}(?:(?:hey|hi|dear) )?(?:{titles})\**\s?[:,]"
    )
    lines, to_host = [line.strip() for line in own_lines(text, wrapped) if line.strip()], list[str]()
    for n, line in enumerate(lines):
        found = address.search(line[: 5 * _LONGEST_LINE])
        if found and not is_only_an_absence(line):  # the host hears of an absence anyway
            is_a_heading = not any(map(str.isalnum, line[: found.start()] + line[found.end() :]))
            said = line[max(0, found.start() - _LONGEST_LINE // 2) :] + " ".join(["", *lines[n + 1 :][:is_a_heading]])
            to_host.append(said.replace("**", "")[:_LONGEST_LINE])
    away = next(filter(None, map(absence_in, reversed(lines))), None)
    return Asides(tuple(to_host[:_MOST_LINES]), away, away is None and any(map(says_back, lines)))
