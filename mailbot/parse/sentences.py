"""Cut a text into sentences. Each knows its names, its parts, and what the text around it makes of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from mailbot.model.words import fold
from mailbot.parse.arguments import names_in
from mailbot.parse.hedges import NAME, OWNER, RETRACTION, Doubt, doubt_before
from mailbot.parse.lexicon import CONJUNCTIONS, HEDGES, OPEN_QUESTIONS, words
from mailbot.parse.vocabulary import BOLD, Speaker, Word, keys_of, words_of
from mailbot.read.markup import Line, without_bullet

SHOWN = 200  # characters of a sentence that an answer repeats
# The end of a sentence. A full stop after a single letter, as in "S. Korea", is one only before a mark.
END = re.compile(
    r";|(?:[!?？。…]|(?<!(?<![\w'’])[^\W\d_])\.|(?<!e\.g)\.(?=\s[*#]))[.!?？…]{0,9}"
    r"(?:[\"'”’)*_]|\[/\w{1,9}\]){0,9}(?=\s|$)"
)
OTHERWISE = re.compile(r"(?i)[\s,;.(–—-]+(?:otherwise|(?:or )?else|if not|failing that)\b[\s,:]*(?=\w)")
# Languages disagree on which quotation mark opens. So any mark opens at the start of a word, and closes at the end.
QUOTATION = re.compile(
    r"""(?<![\w.,!?…])(?:(?:["“”„«»「『]|<<|>>|``)(?=[\w*#\[])|« )"""
    r"""([^"“”„«»」』]{1,1000}?)(?:["“”«»」』]|''|>>|<<)(?!\w)"""
    r"""|(?<![\w.,!?…])['‘‚](?=[\w*#\[])((?:[^'‘’]|\b['’]\b){1,300})['‘’](?!\w)"""
)
_BREAKS = CONJUNCTIONS | words(", though although whereas while")
_GOVERNING = OPEN_QUESTIONS.union(
    HEDGES, words("can will would shall may am was had did think that sure say said suppose")
)


@dataclass(eq=False)
class Sentence:
    source: str
    words: list[Word]
    names: list[tuple[str, int, int]]  # as from `names_in`
    asks: bool = False
    open_ended: bool = False  # it has no full stop
    line: Line = field(default_factory=lambda: Line(""))
    row: int = 0  # the number of its line; blank and quoted lines are not counted
    number: int = 0
    lead_in: Doubt | None = None  # from a heading, an unfinished line above it, or quotation marks around it
    retracts: str = ""  # for a retraction: "plain" ("scratch that"), "firm" ("no wait") or "soft" ("oops")

    def __post_init__(self) -> None:
        self.keys, self.shape = keys_of(self.words), keys_of(self.words)
        for _, start, end in self.names:  # phrases are matched against the shape, so a player may be called Will
            self.shape[start:end] = [""] * (end - start - 1) + [OWNER if self.words[end - 1].is_possessive else NAME]

    def key(self, at: int) -> str:
        return self.shape[at] if 0 <= at < len(self.shape) else ""

    def said(self, start: int = 0, end: int | None = None) -> list[str]:
        return [key for key in self.shape[start:end] if key]

    def part(self, start: int, end: int = 0) -> range:
        """The part that these words are in. A part begins after a comma, a conjunction or a pause, or at an "I"."""
        first, ends = max(0, start - 30), range(max(end, start + 1), min(start + 30, len(self.words)))
        while start > first and not self.words[start].pause and (before := self.shape[start - 1]) not in _BREAKS:
            if self.shape[start] in ("i", "im", "ill", "id", "ive") and before not in _GOVERNING:
                break
            start -= 1
        return range(start, next((n for n in ends if self.words[n].pause or self.shape[n] in _BREAKS), ends.stop))


def sentence_of(speaker: Speaker, text: str, *, bold: bool = False) -> Sentence:
    found, me = words_of(masked := speaker.vocabulary.masked(text), bold=bold), fold(speaker.name)
    found = found[2:] if keys_of(found[:2]) == [me, ":"] else found  # the writer's name as a label or a signature
    found = found[:-1] if found[1:] and found[-1].key == me and re.search(r" [-–—~]{1,2} ?\w+$", masked) else found
    asks, stop = re.search(r"[?？¿]", masked), re.search(r"(?<!\.)[.!?][^\w.]{0,9}$", masked[-12:])
    sentence = Sentence(text.strip(" ,;")[:SHOWN], found, names_in(speaker, found, owners=True), bool(asks), not stop)
    for name, start, end in sentence.names:
        if name == speaker.name or (name == speaker.role and not start):  # "Russia votes for Nora"
            sentence.shape[end - 1] = "myself"
    return sentence


def _cuts(masked: str) -> Iterator[tuple[int, int, str]]:
    """Where each sentence of a line begins and ends. A retraction is cut out as a sentence of its own."""
    start = 0
    for end in (*(own.end() for own in END.finditer(masked) if not OTHERWISE.match(masked, own.end())), len(masked)):
        offset = start
        for back in RETRACTION.finditer(masked[offset:end]):
            yield start, offset + back.start(), ""
            yield offset + back.start(), (start := offset + back.end()), back.lastgroup or "soft"
        yield start, (start := end), ""


def sentences_of(speaker: Speaker, lines: list[Line]) -> Iterator[Sentence]:
    texts = ["" if line.text.startswith(">") else without_bullet(line.text) for line in lines]
    whole, offset, row, number = "\n".join(texts), 0, 0, 0
    quotations = [found.span() for found in QUOTATION.finditer(whole)]
    lead_in, heading = None, 0  # the doubt of a heading lasts for a paragraph; `heading` counts its sentences
    for line, text in zip(lines, texts, strict=True):
        lead_in, heading = (None, 0) if (heading > 1 or speaker.public) and not text.strip() else (lead_in, heading)
        row += bool(text.strip())
        for start, end, retracts in _cuts(speaker.vocabulary.masked(text)):
            if not any(map(str.isalnum, text[start:end])):
                continue
            own = sentence_of(speaker, text[start:end], bold=len(BOLD.findall(text, 0, start)) % 2 == 1)
            own.line, own.row, own.number, own.lead_in, own.retracts = line, row, number, lead_in, retracts
            first = offset + end - len(text[start:end].lstrip(" *#"))
            for opens, closes in (span for span in quotations if span[0] <= first < span[1]):
                fills_its_lines = not (whole[opens - 1 : opens] + whole[closes : closes + 1]).strip("\n")
                own.lead_in = replace(doubt := lead_in or Doubt("quoted"), likely=doubt.likely and fills_its_lines)
            yield own
            number, heading = number + 1, heading + bool(heading)
            if not heading:
                leads = own.open_ended and own.keys and not retracts and line.message is None
                lead_in = doubt_before(own.said(), (NAME,), (speaker.phase, speaker.night)) if leads else None
                heading = int(lead_in is not None and own.keys[-1] == ":")
        offset += len(text) + 1
