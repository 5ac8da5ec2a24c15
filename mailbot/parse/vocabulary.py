"""The verbs and names of one game, and the words of a clause."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from engine.rule import SPARE
from engine.setup import Setup
from engine.state import Seat
from mailbot.model.words import fold
from mailbot.parse.lexicon import CHANGING, SPELLINGS, YIELDING, Phrase, phrases
from mailbot.parse.markup import STYLE
from mailbot.parse.names import marked

_TOKEN = re.compile(r"(?<![\w-])-\d+|\d+[.,]\d+|[^\W_]+(?:['’][^\W_]+)*|-+>|=>|!=|[→≠=&/:,]")
_SIGNS = {"→": "->", "=>": "->", "≠": "not", "!=": "not"}
_TAG = re.compile(r"\[(/?)(vote|v|unvote|uv|b)(?:\]|=)", re.I)
_OPENINGS = {"vote": " ##vote ", "v": " ##vote ", "unvote": " ##unvote ", "uv": " ##unvote ", "b": " ## "}
_MARK = re.compile(r"##|\*[\[(\"“]?$")
_PAUSE = re.compile(r"[()\[\]–—…*#]|\s-|-\s|--|\.\.")
_QUOTE = re.compile(r"""\s[*#]*["“'‘«„][\s*#]{0,4}$""")
_DOTTED = re.compile(r"\b([^\W\d_]{2,4})\.(?= ?([^\W_]+))")
_TITLES = ("mr", "mrs", "ms", "dr", "st")
_MOST_GAP = 12  # characters between two words that are looked at


@dataclass(frozen=True, slots=True)
class Word:
    key: str  # folded; a sign stands for itself
    text: str
    pause: bool = False  # a dash, a bracket or a change of style comes before it
    marked: bool = False  # it opens bold text, a vote's tag or a "##"
    quoted: bool = False  # a quotation mark opens before it

    @property
    def is_possessive(self) -> bool:
        return self.text.endswith(("'s", "’s"))


def words_of(clause: str) -> list[Word]:
    if "[" in clause:
        clause = STYLE.sub(" ", _TAG.sub(lambda tag: " ) " if tag[1] else _OPENINGS[tag[2].lower()], clause))
    clause, words, end = unicodedata.normalize("NFKC", clause), [], 0
    for token in _TOKEN.finditer(clause):
        text, gap, end = token[0], clause[end : token.start()][-_MOST_GAP:], token.end()
        key = "->" if text.endswith("->") else _SIGNS.get(text) or fold(text) or text
        signs = () if gap in ("", " ") else (bool(sign.search(gap)) for sign in (_PAUSE, _MARK, _QUOTE))
        words.append(Word(key, text, *signs))
    return words


def keys_of(words: Sequence[Word]) -> list[str]:
    return [word.key for word in words]


def _gerunds(phrase: Phrase) -> list[Phrase]:
    first = phrase[0]
    return [(stem + "ing", *phrase[1:]) for stem in (first, first.removesuffix("e"), first + first[-1])]


def _forms_of(phrase: Phrase) -> list[Phrase]:
    """The common forms of a verb that takes a name: "saving", "my save is", "switch my save"."""
    owned = [(owner, *phrase, *noun) for owner in ("my", "our") for noun in ((), ("target",))]
    stated = [(*own, verb) for own in owned for verb in ("is", "goes")]
    changed = [(change, *what) for change in CHANGING for what in (phrase, ("to", *phrase), ("the", *phrase), *owned)]
    return [*_gerunds(phrase), *owned, *stated, *changed]


@lru_cache(maxsize=64)
def _verb_table(own: tuple[tuple[str, bool], ...]) -> dict[Phrase, str]:
    """`own` are a setup's words, each with whether it takes anything. What is spelled out beats a derived form."""
    common = {phrase: word for word, text in SPELLINGS.items() for phrase in phrases(text)}
    spelled = {phrase: word for word, _ in own if (phrase := tuple(keys_of(words_of(word))))}
    taking = {"vote", *(word for word, takes in own if takes)}
    derived = {
        form: word for phrase, word in (common | spelled).items() if word in taking for form in _forms_of(phrase)
    }
    going = {form: word for word in ("leave", "quit", "cancel") for form in _gerunds((word,))}
    return going | derived | common | spelled


class Vocabulary:
    def __init__(self, setup: Setup, people: Iterable[str], aliases: Mapping[str, Sequence[str]] | None = None) -> None:
        self.setup, people = setup, list(people)
        others = {fold(name): own for name, own in (aliases or {}).items()}
        spellings = {alias: name for name in people for alias in others.get(fold(name), ())}
        spellings |= {name: name for name in people}
        self.people = {fold(spelling): name for spelling, name in spellings.items()}
        self.roles = {fold(alias): name for name, role in setup.roles.items() for alias in (name, *role.aliases)}
        # Where roles are spoken of as players are, a name must be told from both.
        self.targets = self.roles | self.people if setup.rules.named_roles else self.people
        self.forms: dict[str, set[str]] = {}
        self.options: dict[str, dict[str, str]] = {}  # what each verb's N may be, beside a role
        for ability in setup.abilities.values():
            prefixes = setup.kill_prefixes.values() if "kill" in ability.does else ()
            for word in (*ability.words, *(f"{prefix} {own}" for prefix in prefixes for own in ability.words)):
                self.options.setdefault(word, {}).update({fold(own): own for own in ability.choices if own != SPARE})
                self.forms.setdefault(word, set()).update(
                    (ability.takes, "P by Q") if ability.carrier else (ability.takes,)
                )
        self.text_verbs = {word for word, forms in self.forms.items() if {"N: text", "P: text"} & forms}
        self.verbs = _verb_table(tuple((word, forms != {""}) for word, forms in self.forms.items()))
        if not YIELDING.isdisjoint(self.people):
            self.verbs = {p: word for p, word in self.verbs.items() if word not in self.people or word in self.forms}
        self._first_words = {phrase[0] for phrase in self.verbs}
        to_roles = (ability for ability in setup.abilities.values() if ability.takes == "N: text")
        self.message_verb = next((a.verb for a in to_roles if "message" in a.does and a.words), "")
        spellings_of_texts = (phrase for phrase, word in self.verbs.items() if word in self.text_verbs)
        self.text_words = {word for phrase in spellings_of_texts for word in phrase[-1:]} - {"is", "goes", "target"}
        self.longest_verb = max(map(len, self.verbs))
        odd = sorted((n for n in spellings if re.search(r"[^\w '-]", n)), key=len, reverse=True)
        self._odd = re.compile(r"(?<!\w)(?:" + "|".join(map(re.escape, odd)) + r")(?!\w)", re.I) if odd else None
        self._looks_garbled = any(marked(name) != name for name in spellings)  # a player's very name does
        self.beginnings = {key[:size] for key in (*self.roles, *self.people) for size in (1, 2)}
        self._all_names = " ".join(self.targets)

    def verbs_at(self, keys: list[str], start: int) -> list[tuple[str, int]]:
        """Each verb that begins at `start`, the longest first, with the place where it ends."""
        if start >= len(keys) or keys[start] not in self._first_words:
            return []
        ends = range(min(len(keys), start + self.longest_verb), start, -1)
        return [(self.verbs[phrase], end) for end in ends if (phrase := tuple(keys[start:end])) in self.verbs]

    def masked(self, line: str) -> str:
        """The line, as long as before, with punctuation inside players' names blanked and garbled letters marked."""
        line = self._odd.sub(lambda name: re.sub(r"\W", "_", name[0]), line) if self._odd else line
        line = line if self._looks_garbled else marked(line)
        return _DOTTED.sub(self._inside_a_name, line) if "." in line else line

    def _inside_a_name(self, stop: re.Match[str]) -> str:
        short, following = fold(stop[1]), fold(stop[2])
        inside = short in _TITLES or f" {short}{following} " in f" {self._all_names} "
        return f"{stop[1]}_" if inside and short not in self.targets else stop[0]


@dataclass(frozen=True)
class Speaker:
    vocabulary: Vocabulary
    name: str
    phase: str = ""
    night: str = ""  # tonight, or by day the coming night
    role: str = ""  # if it is known, two verbs of which it may use only one are seen to clash
    seat: Seat | None = None  # as they know it: with what they have beside that role
    chats: Mapping[str, str] = field(default_factory=dict)  # their groups, by name
    out_of_play: bool = False  # only then does "dead:" begin talk; others write it above a list of names

    def others(self, *but: str | None) -> set[str]:
        """The folded names of everyone else."""
        return {key for key, name in self.vocabulary.targets.items() if name != self.name and name not in but}
