"""Split a clause into words, and know the verbs and names of one game."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from engine.choices import Menu
from engine.kits import Kit, kit_of
from engine.orders import Request
from engine.rule import SPARE
from engine.setup import Setup
from engine.state import Seat
from mailbot.model.words import fold
from mailbot.parse.lexicon import CHANGING, Phrase, common_spellings, phrases, yielding_words
from mailbot.parse.names import marked
from mailbot.read.markup import STYLE

BOLD = re.compile(r"\*\*|\[/?b\]", re.I)
_TOKEN = re.compile(r"(?<![\w-])-\d+|\d+[.,]\d+|[^\W_]+(?:['’][^\W_]+)*|-+>|=>|!=|[→≠=&:,]|(?<=\w)/|/(?!\w)")
_SIGNS = {"→": "->", "=>": "->", "≠": "not", "!=": "not"}
_TAG = re.compile(r"\[(/?)(?:(?P<vote>vote|v)|unvote|unv|uv)(?:=([^\[\]\n]{0,99}))?\](?:(?:un)?vote\b:?)?", re.I)
_MARK = re.compile(r"(?:##|\*|(?<![^\s*])[!/])[\[(\"“]?$|## $")
_PAUSE = re.compile(r"[()\[\]–—…]|\s-|-\s|--|\.\.|\s\.\s")
_QUOTE = re.compile(r"""[\s(][*#]*["“'‘«„][\s*#]{0,4}$""")
_SLIPPED_COLON = re.compile(r"(?i)((?:^|\*\*|\[b\]|unvote[,;] )vote)[;,](?= ?\w)(?! ?(?:un)?vote)")
_DOTTED = re.compile(r"\b([^\W\d_]{2,4})\.(?= ?([^\W_]+))")
_PUNCTUATED = re.compile(r"[^\w '-]")
_TITLES = ("mr", "mrs", "ms", "dr", "st")
_MOST_GAP = 12  # characters before a word that are searched for a pause, a mark or a quotation mark


@dataclass(frozen=True, slots=True)
class Word:
    key: str  # the text, folded; for a sign such as ":" or "->", the sign
    text: str
    pause: bool = False  # a dash or a bracket comes before it
    marked: bool = False  # it opens bold text or a vote's tag, or has "##", "!" or "/" before it
    bold: bool = False
    quoted: bool = False  # it stands in quotation marks that open within its sentence

    @property
    def is_possessive(self) -> bool:
        return self.text.endswith(("'s", "’s"))


def _tag_as_bold(tag: re.Match[str]) -> str:
    opening = f" **{'vote' if tag['vote'] else 'unvote'}: {tag[3] + '** ' if tag[3] else ''}"
    return "** " if tag[1] else opening


def words_of(clause: str, *, bold: bool = False) -> list[Word]:
    """`bold` says that bold text is open where the clause begins."""
    if "[" in clause:
        clause = STYLE.sub(" ", BOLD.sub("**", _TAG.sub(_tag_as_bold, clause)))
    clause, words, end, quoted = unicodedata.normalize("NFKC", clause), [], 0, False
    for token in _TOKEN.finditer(clause):
        text, gap, end = token[0], clause[end : token.start()][-_MOST_GAP:], token.end()
        key = "->" if text.endswith("->") else _SIGNS.get(text) or fold(text) or text
        if gap == " ":
            words.append(Word(key, text, bold=bold, quoted=quoted))
            continue
        closes, bold = bold and gap.count("**") == 1, bold ^ (gap.count("**") % 2 == 1)
        quoted = bool(_QUOTE.search(gap)) or (quoted and not re.search("[\"”'’»“]", gap))
        words.append(Word(key, text, bool(_PAUSE.search(gap)), not closes and bool(_MARK.search(gap)), bold, quoted))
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


class _VerbTable:
    """Every way to write a setup's verbs. `names` are the bot's words that are also people's names, as "Count" is."""

    def __init__(self, setup: Setup, names: Set[str]) -> None:
        self.forms: dict[str, set[str]] = {}  # what each verb takes, such as "P" or "P as N"
        self.options: dict[str, dict[str, str]] = {}  # what each verb's N may be, other than a role
        for ability in setup.abilities.values():
            prefixes = setup.kill_prefixes.values() if "attacks" in ability.traits else ()
            forms = (ability.takes, "P by Q") if ability.carrier else (ability.takes,)
            for word in (*ability.words, *(f"{prefix} {own}" for prefix in prefixes for own in ability.words)):
                self.options.setdefault(word, {}).update({fold(own): own for own in ability.choices if own != SPARE})
                self.forms.setdefault(word, set()).update(forms)
        by_hand = [ability for ability in setup.abilities.values() if ability.by_hand]
        self.hand_verbs = frozenset(word for ability in by_hand for word in ability.words)  # any text may follow these
        self.free_verbs = frozenset(word for own in by_hand if own.takes in ("", "text") for word in own.words)
        self.needs_text = frozenset(word for word, own in self.forms.items() if any("text" in form for form in own))
        self.text_verbs = texts = self.needs_text | self.hand_verbs
        taking = {"vote", *(word for word, own in self.forms.items() if own - {"", "text"})}
        spelled = {phrase: word for word, text in common_spellings().items() for phrase in phrases(text)}
        spelled |= {phrase: word for word in self.forms if (phrase := tuple(keys_of(words_of(word))))}
        derived = {form: word for word in ("leave", "quit", "cancel") for form in _gerunds((word,))}
        derived |= {form: word for phrase, word in spelled.items() if word in taking for form in _forms_of(phrase)}
        # What is spelled out beats a derived form.
        left_out = names - self.forms.keys()
        verbs = {phrase: word for phrase, word in (derived | spelled).items() if word not in left_out}
        self.by_phrase, self.first_words, self.longest = verbs, {phrase[0] for phrase in verbs}, max(map(len, verbs))
        self.text_words = {phrase[-1] for phrase, word in verbs.items() if word in texts} - {"is", "goes", "target"}


_verb_table = lru_cache(maxsize=256)(_VerbTable)  # a table has about 2,000 phrases, and every message needs one


class Vocabulary:
    """`people`, `roles` and `targets` map each folded spelling to its name. It is cheap to build for each message."""

    def __init__(self, setup: Setup, people: Iterable[str], aliases: Mapping[str, Sequence[str]] | None = None) -> None:
        self.setup, people = setup, list(people)
        others = {fold(name): own for name, own in (aliases or {}).items()}
        spellings = {alias: name for name in people for alias in others.get(fold(name), ())}
        spellings |= {name: name for name in people}
        self.people = {fold(spelling): name for spelling, name in spellings.items()}
        self.roles = {fold(alias): name for name, role in setup.roles.items() for alias in (name, *role.aliases)}
        # In a game whose roles are spoken of like players, a target is matched against both.
        self.targets = self.roles | self.people if setup.rules.named_roles else self.people
        self._verbs = verbs = _verb_table(setup, frozenset(yielding_words() & self.people.keys()))
        self.forms, self.options = verbs.forms, verbs.options
        self.text_verbs, self.text_words = verbs.text_verbs, verbs.text_words
        self.hand_verbs, self.free_verbs, self.needs_text = verbs.hand_verbs, verbs.free_verbs, verbs.needs_text
        odd = sorted(filter(_PUNCTUATED.search, spellings), key=len, reverse=True)
        self._odd = re.compile(r"(?<!\w)(?:" + "|".join(map(re.escape, odd)) + r")(?!\w)", re.I) if odd else None
        self._looks_garbled = any(marked(name) != name for name in spellings)  # a player's real name looks so
        self._all_names = " ".join(self.targets)

    @cached_property
    def beginnings(self) -> set[str]:
        """The beginnings of the players' names that are long enough to be taken for them in any sentence."""
        return {key[:size] for key in self.people for size in range(3, len(key) + 1)}

    def verbs_at(self, keys: list[str], start: int) -> list[tuple[str, int]]:
        """Each verb that begins at `start`, as (verb, end), the longest first."""
        if start >= len(keys) or keys[start] not in self._verbs.first_words:
            return []
        verbs, ends = self._verbs.by_phrase, range(min(len(keys), start + self._verbs.longest), start, -1)
        return [(verbs[phrase], end) for end in ends if (phrase := tuple(keys[start:end])) in verbs]

    def masked(self, line: str) -> str:
        """The line with punctuation inside names blanked and garbled letters marked. Its length stays the same."""
        line = self._odd.sub(lambda name: re.sub(r"\W", "_", name[0]), line) if self._odd else line
        line = _SLIPPED_COLON.sub(r"\1:", line)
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
    role: str = ""  # if given, two orders of which the role may give only one are seen to clash
    seat: Seat | None = None  # their seat as they know it, with any abilities beyond the role's
    chats: Mapping[str, str] = field(default_factory=dict)  # their groups, by name
    out_of_play: bool = False  # only then does "dead:" begin talk; a living player writes it above a list of names
    menus: Callable[[], Sequence[Menu]] = tuple  # the orders that they may give now
    standing: tuple[Request, ...] = ()
    proposed: tuple[Request, ...] = ()  # the orders of the question that they answer
    mates: tuple[str, ...] = ()  # the teammates whom they know
    public: bool = False  # they write to the thread, where only a vote counts
    message: str | None = None  # the text of the last message that they have written for someone

    @cached_property
    def kit(self) -> Kit | None:
        setup, role = self.vocabulary.setup, self.vocabulary.setup.roles.get(self.role)
        return kit_of(setup, self.seat or Seat(self.name, self.role, role.faction)) if role else None

    def lacks(self, verb: str) -> bool:
        """Whether a verb is one of the game's, but not theirs. They may mean one of their own by it."""
        return self.kit is not None and verb in self.vocabulary.forms and verb not in self.kit.meanings
