"""The verbs and names of one game, and the words of a clause."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from engine.setup import Setup
from mailbot.model.words import fold
from mailbot.parse.lexicon import COMMON, Phrase
from mailbot.parse.markup import STYLE

_TOKEN = re.compile(r"(?<![\w-])-\d+|\d+[.,]\d+|[^\W_]+(?:['’][^\W_]+)*|-+>|=>|!=|[→≠=&/:,]")
_SIGNS = {"→": "->", "=>": "->", "≠": "not", "!=": "not"}


@dataclass(frozen=True, slots=True)
class Word:
    key: str  # folded; a sign stands for itself
    text: str


def words_of(clause: str) -> list[Word]:
    clause = unicodedata.normalize("NFKC", STYLE.sub(" ", clause).replace("[/vote]", "").replace("[/VOTE]", ""))
    return [Word("->" if t.endswith("->") else _SIGNS.get(t) or fold(t) or t, t) for t in _TOKEN.findall(clause)]


class Vocabulary:
    def __init__(self, setup: Setup, people: Iterable[str]) -> None:
        self.people = {fold(name): name for name in people}
        self.roles = {fold(alias): name for name, role in setup.roles.items() for alias in (name, *role.aliases)}
        # Where roles are spoken of as players are, a name must be told from both.
        self.targets = self.roles | self.people if setup.rules.named_roles else self.people
        self.verbs: dict[Phrase, str] = dict(COMMON)
        self.forms: dict[str, set[str]] = {}
        for ability in setup.abilities.values():
            for word in ability.words:
                self.verbs[tuple(w.key for w in words_of(word))] = word
                self.forms.setdefault(word, set()).update(
                    (ability.takes, "P by Q") if ability.carrier else (ability.takes,)
                )
        self.text_verbs = {word for word, forms in self.forms.items() if "N: text" in forms}
        self._first_words = {phrase[0] for phrase in self.verbs if phrase}
        self.longest_verb = max(map(len, self.verbs))
        odd = sorted((n for n in self.people.values() if re.search(r"[^\w '-]", n)), key=len, reverse=True)
        self._odd = re.compile(r"(?<!\w)(?:" + "|".join(map(re.escape, odd)) + r")(?!\w)", re.I) if odd else None

    def verbs_at(self, keys: list[str], start: int) -> list[tuple[str, int]]:
        """Each verb that begins at `start`, the longest first, with the place where it ends."""
        if start >= len(keys) or keys[start] not in self._first_words:
            return []
        ends = range(min(len(keys), start + self.longest_verb), start, -1)
        return [(self.verbs[phrase], end) for end in ends if (phrase := tuple(keys[start:end])) in self.verbs]

    def masked(self, line: str) -> str:
        """The line, as long as before, with the punctuation inside players' names blanked out."""
        return self._odd.sub(lambda name: re.sub(r"\W", "_", name[0]), line) if self._odd else line
