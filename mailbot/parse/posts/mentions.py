"""One use of a vote's verb in a post, with the sentence around it, and whose vote that sentence is about."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

from engine.orders import Refusal, Request
from mailbot.model.words import fold
from mailbot.parse.arguments import names_in
from mailbot.parse.hedges import doubt_before
from mailbot.parse.lexicon import CONJUNCTIONS, LATER, NUMBERS, THIRD_PERSON, words
from mailbot.parse.reader import END as _END
from mailbot.parse.reader import SHOWN
from mailbot.parse.vocabulary import Speaker, Word, keys_of, words_of

MISTYPED = "vtoe voet ovte vot votr votw voto vite vore bote".split()
_IDIOMS = (
    r"(?:switch|swapp?|chang|mov)(?:e|ing)?(?: back| over| mine)?(?= (?:to|onto) )"
    r"|(?:put|count|add) me(?: down)?(?= (?:on|for|to) )"
    r"|(?:hop|hopping|jump|jumping|park|parking)(?= (?:on|onto) )|going(?= with )|locking in"
)
VERB = re.compile(
    r"(?<![^\W_])(?P<verb>(?P<un>un-? ?)?(?:re-?)?vot(?:e|ing|ed)|(?<=my )vote['’]?s(?= on | for )"
    rf"|(?:{'|'.join(MISTYPED)})(?=:)|vtoe|voet|lynch(?:ing)?|eliminat(?:e|ing)|elim|hammer(?:ing)?|{_IDIOMS})"
    r"(?![^\W_]|['’-]\w)(?! ?-?(?:counts?|tally|totals?)\b)(?P<colon>\*{0,2} ?[:：](?![)(]))?(?:[;,] )?",
    re.I,
)
# A stop after a lone letter ends a sentence too, in "They wouldn't." and just before a vote.
END = re.compile(rf"{_END.pattern}|(?<=['’]\w)\.(?=\s|$)|\.(?=\s[\s*#]*$)")
AROUND = 200  # characters on either side of a verb that are looked at

MYSELF = words("i im ill id ive my me imma ima")
# What may stand between "I" and the verb, or before a verb with no subject, and leave the vote a plain one.
LIGHT = MYSELF | words(
    "am will shall going gonna go ahead and to just now still also hereby officially do be want wanna like have must"
    " gotta ok okay alright right well fine anyway anyways so then therefore thus hence yes yeah yep sure oh ah eh meh"
    " hm hmm ugh lol sigh sorry please for today again instead actually confirm final finally definitely happily omgus"
    " change changing switch switching move moving put putting place placing cast casting keep keeping back /"
)
CONSEQUENCES = words("so therefore thus hence")
IFS = words("if unless suppose supposing imagine assuming hypothetically")
QUESTION_WORDS = words("why what whats how who whos when where which did does is was")
REPORTING = words(
    "write writes wrote writing written say says said saying post posts posted posting type types typed typing"
    " quote quoted quoting sent told tells asked"
)
NEGATIONS = words(
    "not dont never wont cant cannot shouldnt wouldnt didnt doesnt havent arent isnt wasnt aint no without"
)
_EARLIER = re.compile(r"\b(?:yesterday|earlier|previously|originally|ago|last (?:day|game|time|night|page))\b")
_DAY = re.compile(r"\bd(?:ay)? ?(\d{1,2}|one|two|three)\b")
_TURN_OF_PHRASE = re.compile(r"(?i)\b(?:(?:with )?(?:all )?that (?:being )?said|having said that|make that)\b")
_SMILEY = re.compile(r"(?<!\S)[:;=]-?[)(DPp/|](?!\w)")
_BOLD_NAME = re.compile(r"\*\*([^*]{1,60})\*\*(?= [^\W\d])")
_BREAKS = CONJUNCTIONS | CONSEQUENCES | {",", ":", "unvote"}

# How far a claim goes. A "sure" one counts. A "stated" one does not, and replaces a vote above it. An "aside" is a
# remark that yields to any vote in the post. A "retraction" takes back the vote or unvote above it.
Strength = Literal["sure", "stated", "aside", "retraction"]


@dataclass(frozen=True)
class Claim:
    """What one place in a post says of its author's vote."""

    vote: Request | Refusal
    strength: Strength
    line: int = 0
    end: int = 0  # of the verb, in that line
    from_a_roster: bool = False


@dataclass(frozen=True)
class Mention:
    speaker: Speaker
    lines: list[str]
    number: int  # of its line
    verb: re.Match[str]
    before: str  # the line up to the verb
    rest: str

    @classmethod
    def at(cls, speaker: Speaker, lines: list[str], number: int, verb: re.Match[str]) -> Self:
        line, masked = lines[number], speaker.vocabulary.masked
        before, rest = line[max(0, verb.start() - AROUND) : verb.start()], line[verb.end() : verb.end() + AROUND]
        return cls(speaker, lines, number, verb, masked(before), masked(rest))

    @cached_property
    def word(self) -> str:
        return self.verb["verb"].lower()

    @cached_property
    def lead(self) -> list[Word]:
        """The words of its sentence before the verb."""
        before = re.sub(r"(?<![^\s*])[!/]$", "", self.before.replace("e.g.", "eg"))  # the sign of "!vote" ends nothing
        return words_of(_TURN_OF_PHRASE.sub(",", END.split(_BOLD_NAME.sub(self._unstarred, before))[-1]))

    def _unstarred(self, bold: re.Match[str]) -> str:
        """The end of bold text ends a clause, but not in "**Alf** will vote"."""
        return bold[1] if fold(bold[1]) in self.speaker.vocabulary.people else bold[0]

    @cached_property
    def clause(self) -> list[Word]:
        """The words before the verb, back to the last comma, conjunction or dash."""
        lead = self.lead
        if re.search(r"(?:[–—…()]|\s-|--|\.\.)[\s*#!/]*$", self.before):
            return []
        start = len(lead)
        while start and lead[start - 1].key not in _BREAKS:
            start -= 1
            if lead[start].pause and not lead[start].marked:
                break
        return lead[start:]

    @cached_property
    def earlier(self) -> list[Word]:
        """The words of the sentence before the verb's clause."""
        return self.lead[: len(self.lead) - len(self.clause)]

    @cached_property
    def is_of_a_vote(self) -> bool:
        """Whether the verb is "vote" itself. The others are mostly used of what the town should do."""
        return "vot" in self.word or self.word in MISTYPED

    @cached_property
    def tail(self) -> list[Word]:
        """The words of its sentence after the verb."""
        return words_of(_SMILEY.sub(" ", END.split(self.rest)[0]))

    @cached_property
    def asks(self) -> bool:
        return bool((end := END.search(self.rest)) and "?" in end[0])

    @cached_property
    def ends_its_line(self) -> bool:
        return not (end := END.search(self.rest)) or not re.search(r"\w", self.rest[end.end() :])

    @cached_property
    def in_bold(self) -> bool:
        return self.lines[self.number].count("**", 0, self.verb.start()) % 2 == 1

    @property
    def in_quotes(self) -> bool:
        before = self.before
        opened = before.count('"') % 2 or before.count("“") > before.count("”")
        return bool(opened) or words_of(f" {before[-12:]}x")[-1].quoted

    @cached_property
    def lead_in(self) -> Literal["talk", "doubt", ""]:
        """What the line above makes of this one. "If he flips town," makes it talk, and so does "Nora wrote:"."""
        above = self.lines[self.number - 1].rstrip("* ") if self.number else ""
        said = words_of(above[-AROUND:]) if above.endswith((":", ",")) else []
        if not (keys := keys_of(said)) or not is_light(keys_of(self.lead)):
            return ""
        if len(keys) < 5 and is_of_another_day(self.speaker, keys):
            return "talk"
        if doubt_before(keys, self.speaker.others(), (self.speaker.phase,)) is None:
            return ""
        return "talk" if is_conditional(keys) or not REPORTING.isdisjoint(keys[-4:]) else "doubt"

    def subject(self, said: list[Word], *, but: str | None = None) -> Literal["author", "other", ""]:
        """Who is last spoken of in these words."""
        others = {end - 1 for name, _, end in names_in(self.speaker, said, owners=True) if name != but}
        for place in reversed(range(len(said))):
            if said[place].key in MYSELF:
                return "author"
            if place in others or said[place].key in THIRD_PERSON:
                return "other"
        return ""

    def claim(self, vote: Request | Refusal, strength: Strength, *, whole: bool = False) -> Claim:
        """Make a claim that quotes the verb and what follows, or the `whole` sentence."""
        line, start = self.lines[self.number], self.verb.start()
        if whole:
            start -= len(END.split(self.before)[-1])
            source = line[start : self.verb.end() + len(END.split(self.rest)[0])]
        else:
            source = line[start : start + SHOWN]
            source = source.split("**")[0] if "**" in self.rest.lstrip("* ") and self.in_bold else source
        vote = replace(vote, source=source.replace("*", "").strip(" :")[-SHOWN:])
        if isinstance(vote, Refusal):
            vote = replace(vote, verb="unvote" if self.verb["un"] else "vote")
        return Claim(vote, strength, self.number, self.verb.end())


def is_light(keys: list[str]) -> bool:
    """Whether these words, commas aside, leave a vote after them a plain one."""
    return LIGHT.issuperset(key for key in keys if key.isalnum())


def is_conditional(lead: list[str]) -> bool:
    """An "if" governs what follows it, but not in "I don't know if he lies, but"."""
    start = max((place for place, key in enumerate(lead) if key in ("but", "anyway", *CONSEQUENCES)), default=0)
    return not IFS.isdisjoint(lead[start:])


def is_of_another_day(speaker: Speaker, keys: list[str]) -> bool:
    text = " ".join(keys)
    days = {f"D{NUMBERS.get(day, day)}" for day in _DAY.findall(text)}
    is_numbered = bool(speaker.phase and days - {speaker.phase})  # `mailbot count` does not know which day it is
    return is_numbered or bool(_EARLIER.search(text)) or not LATER.isdisjoint(keys)
