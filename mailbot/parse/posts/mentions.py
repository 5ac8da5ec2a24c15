"""One use of a vote's verb in a post, with the sentence around it, and whose vote that sentence is about."""

import re
from dataclasses import dataclass, replace
from typing import Literal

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
# In a post, a full stop after a single letter also ends a sentence: in "They wouldn't.", and just before a vote.
END = re.compile(rf"{_END.pattern}|(?<=['’]\w)\.(?=\s|$)|\.(?=\s[\s*#]*$)")
AROUND = 200  # characters on either side of a verb that are looked at

MYSELF = words("i im ill id ive my me imma ima")
# Words that do not weaken a vote when they stand between "I" and the verb, or before a verb with no subject.
NEUTRAL = MYSELF | words(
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

# A "sure" claim counts. A "stated" one is only asked about, but replaces a vote above it. An "aside" is a remark that
# yields to any vote in the post. A "retraction" takes back the vote or unvote above it.
Strength = Literal["sure", "stated", "aside", "retraction"]


@dataclass(frozen=True)
class VoteClaim:
    """What one place in a post says of its author's vote."""

    vote: Request | Refusal
    strength: Strength
    line: int = 0
    end: int = 0  # where the verb ends in that line
    from_a_roster: bool = False


class Mention:
    """One use of a vote's verb, and the parts of its sentence.

    In "Alf lied, so now I vote Nora today", the `lead` is all before "vote". It ends in the `clause`, "now I", and the
    rest of it is `earlier`. The `tail` is "Nora today".
    """

    def __init__(self, speaker: Speaker, lines: list[str], number: int, verb: re.Match[str]) -> None:
        self.speaker, self.lines, self.number, self.verb = speaker, lines, number, verb
        line, masked = lines[number], speaker.vocabulary.masked
        self.word = verb["verb"].lower()
        # The other verbs, such as "lynch", are mostly used of what the town should do.
        self.says_vote = "vot" in self.word or self.word in MISTYPED
        self.before = masked(line[max(0, verb.start() - AROUND) : verb.start()])  # the line up to the verb
        self.rest = masked(line[verb.end() : verb.end() + AROUND])  # the line after it
        self.lead = self._lead()
        start = self._clause_start()
        self.earlier, self.clause = self.lead[:start], self.lead[start:]
        self.tail = words_of(_SMILEY.sub(" ", END.split(self.rest)[0]))
        end = END.search(self.rest)
        self.asks = bool(end and "?" in end[0])
        self.ends_its_line = not end or not re.search(r"\w", self.rest[end.end() :])
        self.in_bold = line.count("**", 0, verb.start()) % 2 == 1
        self.lead_in = self._lead_in()

    def _lead(self) -> list[Word]:
        before = re.sub(r"(?<![^\s*])[!/]$", "", self.before.replace("e.g.", "eg"))  # the "!" of "!vote" ends nothing
        return words_of(_TURN_OF_PHRASE.sub(",", END.split(_BOLD_NAME.sub(self._unstarred, before))[-1]))

    def _unstarred(self, bold: re.Match[str]) -> str:
        """The end of bold text ends a clause, but not in "**Alf** will vote"."""
        return bold[1] if fold(bold[1]) in self.speaker.vocabulary.people else bold[0]

    def _clause_start(self) -> int:
        """Where in the lead the verb's clause begins: after the last comma, conjunction or dash."""
        lead, start = self.lead, len(self.lead)
        if re.search(r"(?:[–—…()]|\s-|--|\.\.)[\s*#!/]*$", self.before):
            return start
        while start and lead[start - 1].key not in _BREAKS:
            start -= 1
            if lead[start].pause and not lead[start].marked:
                break
        return start

    def _lead_in(self) -> Literal["talk", "doubt", ""]:
        """What the line above makes of this one. "If he flips town," makes it talk, and so does "Nora wrote:"."""
        above = self.lines[self.number - 1].rstrip("* ") if self.number else ""
        said = words_of(above[-AROUND:]) if above.endswith((":", ",")) else []
        if not (keys := keys_of(said)) or not is_neutral(keys_of(self.lead)):
            return ""
        if len(keys) < 5 and is_of_another_day(self.speaker, keys):
            return "talk"
        if doubt_before(keys, self.speaker.others(), (self.speaker.phase,)) is None:
            return ""
        return "talk" if is_conditional(keys) or not REPORTING.isdisjoint(keys[-4:]) else "doubt"

    @property
    def in_quotes(self) -> bool:
        before = self.before
        opened = before.count('"') % 2 or before.count("“") > before.count("”")
        return bool(opened) or words_of(f" {before[-12:]}x")[-1].quoted

    def subject(self, said: list[Word], *, but: str | None = None) -> Literal["author", "other", ""]:
        """Who is last spoken of in these words."""
        others = {end - 1 for name, _, end in names_in(self.speaker, said, owners=True) if name != but}
        for place in reversed(range(len(said))):
            if said[place].key in MYSELF:
                return "author"
            if place in others or said[place].key in THIRD_PERSON:
                return "other"
        return ""

    def claim(self, vote: Request | Refusal, strength: Strength, *, whole: bool = False) -> VoteClaim:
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
        return VoteClaim(vote, strength, self.number, self.verb.end())


def is_neutral(keys: list[str]) -> bool:
    """Whether these words, punctuation aside, do nothing to weaken a vote that follows them."""
    return NEUTRAL.issuperset(key for key in keys if key.isalnum())


def is_conditional(lead: list[str]) -> bool:
    """Whether an "if" applies to the verb. It does not in "I don't know if he lies, but I vote Nora"."""
    start = max((place for place, key in enumerate(lead) if key in ("but", "anyway", *CONSEQUENCES)), default=0)
    return not IFS.isdisjoint(lead[start:])


def is_of_another_day(speaker: Speaker, keys: list[str]) -> bool:
    text = " ".join(keys)
    days = {f"D{NUMBERS.get(day, day)}" for day in _DAY.findall(text)}
    is_numbered = bool(speaker.phase and days - {speaker.phase})  # `mailbot count` does not know which day it is
    return is_numbered or bool(_EARLIER.search(text)) or not LATER.isdisjoint(keys)
