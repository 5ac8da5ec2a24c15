"""Keep the bot's private mails out of talk that quotes them.

A quote is compared only with mail that its writer was sent, so its removal tells them nothing new.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from string import punctuation

from sqlite_utils import Database

from mailbot.channels.mail.identity.tokens import token_of
from mailbot.channels.mail.send.compose import words_in
from mailbot.channels.message import PUBLIC, RULES, subject_of
from mailbot.model.records import Game
from mailbot.store import games, keys, outbox, talk
from mailbot.store.keys import Key

Run = tuple[str, ...]  # words in a row

_QUOTE = re.compile(r"(?:^>.*\n?)+|\[quote\b[^\]\n]{0,200}\](?s:.*?)(?:\[/quote\]|\Z)", re.I | re.M)
_SENTENCE_END = re.compile(r"[.!?:]\s|\n|\[/?quote\b[^\]\n]{0,200}\]", re.I)
_SIGNS = dict.fromkeys(map(ord, punctuation + "‘’“”«»„–—…•"), " ")
_RUN = 5  # words in a row, by which a quoted sentence is recognised
_LONG_RUN = 8  # words in a row, which nobody repeats by chance
_MOST_MAILS = 1000  # to one person; if the game has had more, only what is known to be public is kept


def _words(text: str) -> list[str]:
    return text.casefold().translate(_SIGNS).split()


def _runs(words: list[str], size: int) -> Iterable[Run]:
    return zip(*(words[start:] for start in range(size)), strict=False)


def _runs_of(quote: str) -> set[Run]:
    sentences = map(_words, _SENTENCE_END.split(quote))
    return {run for words in sentences for run in _runs(words, min(_RUN, len(words)))}


def _among(runs: set[Run], words: list[str]) -> set[Run]:
    return {run for size in set(map(len, runs)) for run in runs.intersection(_runs(words, size))}


@dataclass
class MailQuotes:
    db: Database
    game: Game
    addresses: Sequence[str]  # the writer's
    answered: Key | None  # the key of the mail that they are answering
    indented: Sequence[str]  # their indented lines, which may be quotes

    def without_private(self, text: str) -> str:
        """The text without its quotes of private mails."""
        private = self._private(_QUOTE.findall(text))
        kept = _QUOTE.sub(lambda quote: "" if quote[0] in private else quote[0], text)
        return re.sub(r"\n{3,}", "\n\n", kept).strip() if private else text

    def pasted(self, text: str) -> tuple[str, ...]:
        """The lines of a text that come from a private mail, though no mark says that they are quotes."""
        own = self._private([line for line in set(self.indented) if line in text])
        return tuple(line[:200] for line in (*sorted(own), *self._repeated(text)))[:5]

    def _repeated(self, text: str) -> list[str]:
        """The lines that repeat the answered mail. Some clients quote in a way that is not recognised."""
        if not self.answered or subject_of(self.answered.topic) in (*PUBLIC, RULES):
            return []
        lines = words_in(outbox.kept_of(self.db, self.answered.token)).split("\n")
        echoes = not self.answered.topic  # a receipt quotes its reader's own words, which they may well send again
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
        """The words of the writer's private mails; what everyone has read; and whether no mail's words are missing."""
        private, complete = list[str](), True
        public = [phase.post for phase in games.history(self.db, self.game)] + talk.public_words(self.db, self.game)
        public += [person.name for person in self.game.people]
        letters = outbox.sent_to(self.db, self.addresses, _MOST_MAILS + 1)
        for game, message_id, raw in letters:
            key = keys.get(self.db, token_of(message_id))
            topic = key.topic if key and game == self.game.id else ""
            if topic != RULES:  # the rules are no secret, but if they counted as public, so would a role's card
                (public if topic in PUBLIC else private).extend(words_in(raw).split("\n\n"))
            complete &= bool(raw) or game != self.game.id  # an earlier release kept none
        complete &= len(letters) <= _MOST_MAILS or letters[-1][0] != self.game.id
        # Most paragraphs recur in many mails, so each is kept once.
        return _words("\n".join(dict.fromkeys(private))), _words("\n".join(dict.fromkeys(public))), complete
