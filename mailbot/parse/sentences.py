"""Cut a text into sentences. Each knows its names, its parts, and what the text around it makes of it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from mailbot.model.words import fold
from mailbot.parse.afterthoughts import RETRACTION
from mailbot.parse.arguments import names_in
from mailbot.parse.hedges import Doubt, doubt_before
from mailbot.parse.lexicon import CONJUNCTIONS, HEDGES, OPEN_QUESTIONS, REPORTS, words
from mailbot.parse.markup import Line, without_bullet
from mailbot.parse.vocabulary import BOLD, Speaker, Word, keys_of, words_of

SHOWN = 200  # characters of a sentence that an answer repeats
# The end of a sentence. A full stop after a single letter, as in "S. Korea", is not one.
END = re.compile(
    r";|(?:[!?？。…]|(?<!(?<![\w'’])[^\W\d_])\.|(?<!e\.g)\.(?=\s[*#]))[.!?？…]{0,9}(?:[\"'”’)*_]|\[/\w{1,9}\]){0,9}(?=\s|$)"
)
NAME, OWNER = "NAME", "NAMES"  # in a sentence's shape: another player or a role, and the same with "'s"
_BREAKS = CONJUNCTIONS | words(", though although whereas while")
_GOVERNING = frozenset((*HEDGES, *OPEN_QUESTIONS, *REPORTS)) | words(
    "can will shall may am was were had think that sure say suppose tomorrow later one"
)
_OTHERWISE = re.compile(r"(?i)\W*(?:otherwise|(?:or )?else|if not|failing that)\b.*\w")
# Languages disagree on which quotation mark opens. So any mark opens at the start of a word, and closes at the end.
_QUOTATION = re.compile(
    r"""(?<![\w.,!?…])(?:(?:["“”„«»「『]|<<|>>|``)(?=[\w*#\[])|« )[^"“”„«»」』]{1,1000}?(?:["“”«»」』]|''|>>|<<)(?!\w)"""
    r"""|(?<![\w.,!?…])['‘‚](?=[\w*#\[])(?:[^'‘’]|\b['’]\b){1,300}['‘’](?!\w)"""
)


@dataclass(eq=False)
class Sentence:
    source: str
    words: list[Word]
    names: list[tuple[str, int, int]]  # as from `names_in`
    line: Line = field(default_factory=lambda: Line(""))
    row: int = 0  # the number of its line; blank and quoted lines are not counted
    number: int = 0
    asks: bool = False
    open_ended: bool = False  # it has no full stop
    lead_in: Doubt | None = None  # from a heading, an unfinished line above it, or quotation marks around it
    retracts: str = ""  # for a retraction: "plain" ("scratch that"), "firm" ("no wait") or "soft" ("oops")
    text: str | None = None  # the text of the message that it orders, which is not among its words
    follows_a_message: bool = False  # the line just above it ends in such a text

    def __post_init__(self) -> None:
        self.keys, self.shape = keys_of(self.words), keys_of(self.words)
        for _, start, end in self.names:  # patterns are matched against the shape, so a player may be called Will
            self.shape[start:end] = [""] * (end - start - 1) + [OWNER if self.words[end - 1].is_possessive else NAME]

    def said(self, start: int = 0, end: int | None = None) -> list[str]:
        return [key for key in self.shape[start:end] if key]

    def start_of_part(self, at: int) -> int:
        """Where a word's part of the sentence begins: after a comma, a conjunction or a pause, or at an "I"."""
        while at and not self.words[at].pause and (before := self.shape[at - 1]) not in _BREAKS:
            if self.shape[at] in ("i", "im", "ill", "id", "ive") and before not in _GOVERNING:
                break
            at -= 1
        return at

    def end_of_part(self, at: int) -> int:
        ends = (n for n in range(at, len(self.words)) if self.words[n].pause or self.shape[n] in _BREAKS)
        return next(ends, len(self.words))


def sentence_of(speaker: Speaker, text: str, *, bold: bool = False) -> Sentence:
    found = words_of(masked := speaker.vocabulary.masked(text), bold=bold)
    me = fold(speaker.name)  # the writer's own name is left out where it is a label or a signature
    found = found[2:] if keys_of(found[:2]) == [me, ":"] else found
    found = found[:-1] if found[1:] and found[-1].key == me and re.search(r" [-–—~]{1,2} ?\w+$", masked) else found
    sentence = Sentence(text.strip(" ,;")[:SHOWN], found, names_in(speaker, found, owners=True))
    for _, start, end in (
        own for own in sentence.names if own[0] == speaker.name or (own[0] == speaker.role and own[1] == 0)
    ):
        sentence.shape[start:end] = [""] * (end - start - 1) + ["myself"]
    sentence.asks = bool(re.search(r"[?？¿]", masked))
    sentence.open_ended = not re.search(r"(?<!\.)[.!?][^\w.]{0,9}$", masked[-12:])
    return sentence


def _cuts(masked: str) -> Iterator[tuple[int, int, str]]:
    """Where each sentence of a line begins and ends. A retraction is cut out as a sentence of its own."""
    start = 0
    for end in (*(found.end() for found in END.finditer(masked)), len(masked)):
        if end < len(masked) and _OTHERWISE.match(masked, end, end + 30):
            continue
        offset = start
        for back in RETRACTION.finditer(masked[offset:end]):
            yield start, offset + back.start(), ""
            yield offset + back.start(), (start := offset + back.end()), back.lastgroup or "soft"
        yield start, (start := end), ""


def sentences_of(speaker: Speaker, lines: Iterable[Line]) -> Iterator[Sentence]:
    lines = list(lines)
    texts = ["" if line.text.startswith(">") else without_bullet(line.text) for line in lines]
    whole, offset, row, number = "\n".join(texts), 0, 0, 0
    quotations = [found.span() for found in _QUOTATION.finditer(whole)]
    lead_in, heading = None, 0  # the doubt of a heading lasts for a paragraph; `heading` counts its sentences
    for above, line, text in zip([Line(""), *lines], lines, texts, strict=False):
        lead_in, heading = (None, 0) if (heading > 1 or speaker.public) and not text.strip() else (lead_in, heading)
        row, last = row + bool(text.strip()), None
        for start, end, retracts in _cuts(speaker.vocabulary.masked(text)):
            if not any(map(str.isalnum, text[start:end])):
                continue
            last = sentence_of(speaker, text[start:end], bold=len(BOLD.findall(text, 0, start)) % 2 == 1)
            last.line, last.row, last.number, last.lead_in, last.retracts = line, row, number, lead_in, retracts
            last.text, last.follows_a_message = line.message if end == len(text) else None, bool(above.message)
            first = offset + start + len(text[start:end]) - len(text[start:end].lstrip(" *#"))
            for opens, closes in (span for span in quotations if span[0] <= first < span[1]):
                is_own = whole[opens - 1 : opens] in ("", "\n") and whole[closes : closes + 1] in ("", "\n")
                last.lead_in = replace(lead_in or Doubt("quoted"), likely=is_own and (not lead_in or lead_in.likely))
            yield last
            number, heading = number + 1, heading + bool(heading)
            if not heading:
                leads = last.open_ended and last.keys and not retracts and last.text is None
                lead_in = doubt_before(last.said(), (NAME,), (speaker.phase, speaker.night)) if leads else None
                heading = int(lead_in is not None and last.keys[-1] == ":")
        offset += len(text) + 1
