"""Keep the bot's private messages out of talk that quotes them.

A quote is compared only with what its writer was sent, so its removal tells them nothing new.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from string import punctuation
from typing import NamedTuple

from sqlite_utils import Database

from mailbot.channels.message import PUBLIC, RULES, subject_of
from mailbot.model.records import Game
from mailbot.store import games, talk

Run = tuple[str, ...]  # words in a row

_QUOTE = re.compile(r"(?:^>.*\n?)+|\[quote\b[^\]\n]{0,200}\](?s:.*?)(?:\[/quote\]|\Z)", re.I | re.M)
_SENTENCE_END = re.compile(r"[.!?:]\s|\n|\[/?quote\b[^\]\n]{0,200}\]", re.I)
_SIGNS = dict.fromkeys(map(ord, punctuation + "‘’“”«»„–—…•"), " ")
_RUN = 5  # words in a row, by which a quoted sentence is recognised
_LONG_RUN = 8  # words in a row, which nobody repeats by chance
MOST_TOLD = 1000  # to one person; if the game has had more, only what is known to be public is kept


def _words(text: str) -> list[str]:
    return text.casefold().translate(_SIGNS).split()


def _runs(words: list[str], size: int) -> Iterable[Run]:
    return zip(*(words[start:] for start in range(size)), strict=False)


def _runs_of(quote: str) -> set[Run]:
    sentences = map(_words, _SENTENCE_END.split(quote))
    return {run for words in sentences for run in _runs(words, min(_RUN, len(words)))}


def _among(runs: set[Run], words: list[str]) -> set[Run]:
    return {run for size in set(map(len, runs)) for run in runs.intersection(_runs(words, size))}


class Told(NamedTuple):
    """One notice that a person has been sent."""

    topic: str  # "" if it is from another game
    text: str | None  # None stands for notices of this game whose words are not known


@dataclass
class PrivateQuotes:
    db: Database
    game: Game
    told: Callable[[], Iterable[Told]]  # all that the writer has been sent
    answered: Callable[[], Told | None]  # the notice that they are answering
    indented: Sequence[str] = ()  # their indented lines, which may be quotes

    def without_private(self, text: str) -> str:
        """The text without its quotes of private messages."""
        private = self._private(_QUOTE.findall(text))
        kept = _QUOTE.sub(lambda quote: "" if quote[0] in private else quote[0], text)
        return re.sub(r"\n{3,}", "\n\n", kept).strip() if private else text

    def pasted(self, text: str) -> tuple[str, ...]:
        """The lines of a text that come from a private message, though no mark says that they are quotes."""
        own = self._private([line for line in set(self.indented) if line in text])
        return tuple(line[:200] for line in (*sorted(own), *self._repeated(text)))[:5]

    def _repeated(self, text: str) -> list[str]:
        """The lines that repeat the answered message. Some clients quote in a way that is not recognised."""
        if not (told := self.answered()) or subject_of(told.topic) in (*PUBLIC, RULES):
            return []
        lines = (told.text or "").split("\n")
        echoes = not told.topic  # a receipt quotes its reader's own words, which they may well send again
        answered = set(_runs(_words(" ".join(x for x in lines if not (echoes and x.startswith("|")))), _LONG_RUN))
        own = (line for line in text.split("\n") if not line.startswith(">"))
        return [line for line in own if not answered.isdisjoint(_runs(_words(line), _LONG_RUN))]

    def _private(self, quotes: Sequence[str]) -> set[str]:
        if not quotes:
            return set()
        (private, public, complete), runs = self._known, {quote: _runs_of(quote) for quote in quotes}
        every = set[Run]().union(*runs.values())
        secret = _among(every, private) if complete else every
        secret -= _among(secret, public)
        return {quote for quote, own in runs.items() if not secret.isdisjoint(own)}

    @cached_property
    def _known(self) -> tuple[list[str], list[str], bool]:
        """The words that the writer was sent in private; what everyone has read; and whether none are missing."""
        private, complete = list[str](), True
        public = [phase.post for phase in games.history(self.db, self.game)] + talk.public_words(self.db, self.game)
        public += [person.name for person in self.game.people]
        for topic, text in self.told():
            complete &= text is not None
            if text and topic != RULES:  # the rules are no secret, but if they counted as public, so would a card
                (public if topic in PUBLIC else private).extend(text.split("\n\n"))
        # Most paragraphs recur in many messages, so each is kept once.
        return _words("\n".join(dict.fromkeys(private))), _words("\n".join(dict.fromkeys(public))), complete
