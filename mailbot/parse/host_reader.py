"""Go through the host's lines, and doubt each command as a player's order is doubted."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Literal

from engine.orders import Refusal
from mailbot.model.commands import HOST_WORDS, HostCommand
from mailbot.model.readings import Unclear
from mailbot.model.records import Game
from mailbot.model.words import fold
from mailbot.parse.afterthoughts import RETRACTION, doubt_after
from mailbot.parse.arguments import names_in
from mailbot.parse.courtesy import is_courtesy
from mailbot.parse.hedges import CORRECTS, UNSURE, Doubt, doubt_before, doubt_of_tail
from mailbot.parse.host_likely import likely_commands, likely_speech
from mailbot.parse.host_line import LONGEST_LINE, WHOLE_REST, HostLine, bind, read_line
from mailbot.parse.lexicon import NOT_NAMES
from mailbot.parse.markup import was_wrapped
from mailbot.parse.player import vocabulary_of
from mailbot.parse.reader import END
from mailbot.parse.vocabulary import Speaker, keys_of, words_of

_SIGN_OFF = re.compile(r"(?i)\W*(?:thanks|thank you|thx|cheers|(?:best |kind )?regards|best)\W*")  # to the bot
Command = Callable[[str], HostLine | None]  # what a line would be by itself, if that is a command which could apply


@dataclass(frozen=True)
class Extent:
    end: int  # the line after its last
    inner: tuple[int, ...] = ()


def speaks(line: HostLine) -> bool:
    return HOST_WORDS[line.word].form.pattern is None


def extent(word: str, lines: Sequence[str], first: int, command: Command, aside: Command) -> Extent:
    """Of the text that begins on line `first`. "End." closes many a tale, so a word alone is never a command in one."""
    read: list[int] = []
    asides: list[int] = []
    for n in range(first + 1, len(lines)):
        if (own := command(lines[n])) and own.word == "votes":  # which heads many a list within a text
            continue
        if own and speaks(own) and word not in WHOLE_REST:
            return Extent(n, tuple(sorted(read + asides)))
        asides += [n] if not own and aside(lines[n]) else []
        read += [n] if own and (own.parts or speaks(own)) else []
    end = closing = len(lines)
    if read and word not in WHOLE_REST:
        signed = closing - 2 > first and len(lines[-1].split()) == 1 and _SIGN_OFF.fullmatch(lines[-2])
        closing -= bool(signed)
        while closing - 1 > first and (
            closing - 1 in read or not lines[closing - 1].strip() or _SIGN_OFF.fullmatch(lines[closing - 1])
        ):
            closing -= 1
            end = closing if closing in read else end
        if next(line for line in reversed(lines[first:end]) if line.strip()).rstrip().endswith(":"):
            end = len(lines)  # the text leads to them, so they may be its last words
    return Extent(end, tuple(sorted(n for n in read + asides if n < end)))


MOST_COMMANDS, MOST_TRIES = 100, 400
_REASON = re.compile(r"(?i), | [-–—] | \(| (?:because|since|as|for) ")
_NEED_A_PHASE = ("resolve", "approve", "undo")  # by themselves they are no command, and no order either
Inner = Literal["ask", "text", "command"]  # what to make of a line that reads as a command within a text


@dataclass
class ReadLine:
    line: HostLine | Refusal
    doubt: Doubt | None = None
    source: str = ""  # if it is not the command's own words


@dataclass
class HostReader:
    game: Game
    at: int
    lines: list[str]
    wrapped: bool
    inner: Inner
    veiled: bool = False
    coloured: list[str] = field(default_factory=list)  # the lines as written, whose colours a story keeps
    said: list[ReadLine] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    doubtful: list[str] = field(default_factory=list)  # lines within a text
    prose: bool = False
    lead_in: Doubt | None = None  # what the line before casts on this one
    heading: bool = False  # it ended in a colon, so its doubt lasts for the paragraph
    last_named: str = ""
    added: set[str] = field(default_factory=set)  # the folded names of those whom this message adds
    tries: int = 0  # at reading a line or a sentence

    def __post_init__(self) -> None:
        self.vocabulary = vocabulary_of(self.game)
        self.names = [*(p.name for p in self.game.people), *(a for own in self.game.aliases.values() for a in own)]

    @property
    def is_full(self) -> bool:
        return self.tries > MOST_TRIES or len(self.said) > MOST_COMMANDS

    def names_someone_unread(self) -> bool:
        """Whether a line that was not understood has a player's name in it."""
        speaker = Speaker(self.vocabulary, "")
        return any(names_in(speaker, words_of(line), self.vocabulary.people, owners=True) for line in self.unread)

    def read(self) -> "HostReader":
        n = 0
        while n < len(self.lines) and not self.is_full:
            if self.heading and not self.lines[n].strip() and self.lines[n - 1].strip()[-1:] not in ("", ":"):
                self.lead_in, self.heading = None, False
            n = self.line(n) if self.lines[n].strip() and not self.lines[n].startswith(">") else n + 1
        return self

    def command(self, text: str) -> HostLine | None:
        """The command that a text is, if its names and values can be read."""
        line = read_line(text, self.names)
        if not isinstance(line, HostLine):
            return None
        self.tries += 1
        bound = self.bound(replace(line, text="pass")) if not self.is_full else None
        if isinstance(bound, Unclear):
            nearly = bool(bound.refusal.names) and len(text.split()) < 5
            # Words for a player whose name is mistyped must not go on to the one before.
            addressee = keys_of(words_of(line.parts["name"])) if line.word == "tell" else []
            nearly = nearly or (0 < len(addressee) < 3 and NOT_NAMES.isdisjoint(addressee))
            return line if nearly or fold(bound.refusal.name) in self.added else None
        return line if line.word != "backup" or "address" in line.parts or self.game.written else None

    def likely(self, text: str, last_named: str) -> list[str]:
        found = likely_commands(self.game, text, last_named)
        return [spelled for spelled in found if not (self.veiled and spelled.startswith("as "))]

    def aside(self, text: str) -> HostLine | None:
        """The head of a text for other readers that a line seems to begin, as "Also tell Nora: ..." does."""
        speech = likely_speech(self.game, text, opening=True)
        head = read_line(speech[0], self.names) if speech else None
        return head if isinstance(head, HostLine) and head.word == "tell" else None

    def line(self, n: int) -> int:
        """Read what begins on this line, and return the next that is to be read."""
        text, read = self.lines[n], read_line(self.lines[n], self.names)
        doubt = self.lead_in or (Doubt("wrapped") if self.broken(n) else None)
        if isinstance(read, HostLine) and speaks(read) and (self.command(text) or not likely_speech(self.game, text)):
            return self.text(read, n, doubt)
        if isinstance(read, HostLine) and self.command(text):
            self.take(read, doubt or (Doubt("quoted") if text.lstrip().startswith(('"', "“")) else None))
            return n + 1
        speech = likely_speech(self.game, text)
        if speech and isinstance(head := read_line(speech[0], self.names), HostLine):
            before = max((end.end() for end in END.finditer(text, 0, speech[1] - 1)), default=0)
            self.sentences_of(text[:before], doubt)
            return self.text(replace(head, text=text[speech[1] :].strip()), n, doubt or UNSURE, text)
        if isinstance(read, Refusal) and read.reason == "host_stopped":
            self.said.append(ReadLine(read))
            return len(self.lines)
        if isinstance(read, Refusal) and len(text.split()) == 1:  # "resolve": which phase is for the host to say
            self.take(read, None)
        elif not self.sentences_of(text, doubt) and read and (len(text.split()) < 8 or "@" in text):
            self.unread = self.unread[:-1] if self.unread[-1:] == [text.strip()[:LONGEST_LINE]] else self.unread
            self.take(read, None)  # so that its answer says what is wrong with it
        keys = keys_of(words_of(text[-LONGEST_LINE:]))
        leads = keys and not text.rstrip().endswith((".", "!", "?")) and not is_courtesy(text)
        doubt = doubt_before(keys, (), (str(self.game.state.phase),)) if leads else None
        if not self.heading:
            self.lead_in = replace(doubt, likely=False) if doubt and doubt.reason == "condition" else doubt
            self.heading = doubt is not None and keys[-1] == ":"
        return n + 1

    def broken(self, n: int) -> bool:
        return self.wrapped and n > 0 and was_wrapped(self.lines[n - 1], self.lines[n])

    def take(self, line: HostLine | Refusal, doubt: Doubt | None, source: str = "") -> None:
        harmless = isinstance(line, Refusal) or HOST_WORDS[line.word].form.topic == "look"
        self.said.append(ReadLine(line, None if harmless else doubt, source.strip()[:LONGEST_LINE]))
        self.lead_in = self.lead_in if self.heading else None
        if isinstance(line, HostLine) and line.word in ("player", "backup", "spectator"):
            self.added.add(fold(line.parts["name"]))

    def text(self, head: HostLine, n: int, doubt: Doubt | None, source: str = "") -> int:
        if head.word == "as":  # which runs to the end of its paragraph
            later = enumerate(self.lines[n + 1 :], n + 1)
            ends = (i for i, text in later if not text.strip() or fold(text) in _NEED_A_PHASE or self.command(text))
            end, inner = next(ends, len(self.lines)), dict[int, HostLine | None]()
        else:
            found = extent(head.word, self.lines, n, self.command, self.aside)
            end, inner = (
                found.end,
                {
                    i: self.command(self.lines[i]) or self.aside(self.lines[i])
                    for i in found.inner
                    if self.inner != "text"
                },
            )
        self.doubtful += [self.lines[i].strip()[:LONGEST_LINE] for i in inner]
        obeyed = inner if self.inner == "command" else {}
        end = next((i for i, line in obeyed.items() if line and speaks(line)), end)
        joins = head.word in ("as", "tell")
        lines = self.coloured if head.word == "story" and len(self.coloured) == len(self.lines) else self.lines
        label, _, first = lines[n].partition(":")
        head = replace(head, text=first) if lines[n] != self.lines[n] and label.strip().lower() == "story" else head
        rest = ((" " if joins and self.broken(i) else "\n") + lines[i] for i in range(n + 1, end) if i not in obeyed)
        self.take(replace(head, text=(head.text + "".join(rest)).strip()), doubt, source)
        for line in (line for i, line in obeyed.items() if line and i < end):
            self.take(line, None)
        return end

    def sentences_of(self, text: str, doubt: Doubt | None) -> bool:
        """Whether they held any command."""
        before, masked, start, unread = len(self.said), self.vocabulary.masked(text), 0, []
        for end in (*(found.end() for found in END.finditer(masked)), len(text)):
            sentence, start = text[start:end].strip(" ;"), end
            if sentence and not self.is_full and not self.sentence(sentence[:LONGEST_LINE], doubt):
                unread.append(sentence)
        self.unread += [" ".join(unread)[:LONGEST_LINE]] if unread else []
        return len(self.said) > before

    def sentence(self, text: str, doubt: Doubt | None) -> bool:
        """Whether it was understood."""
        self.tries += 1
        words = words_of(self.vocabulary.masked(text))
        keys, before = keys_of(words), len(self.said)
        if back := RETRACTION.search(text):
            self.doubt_earlier(Doubt("retracted", likely=not (back["plain"] or back["firm"])))
        for head in (text, *(text[: cut.start()] for cut in islice(_REASON.finditer(text), 3))):
            if "?" not in text and not back and (line := self.command(head)) and not speaks(line):
                tail = keys_of(words_of(text[len(head) :]))
                more = self.likely(text[len(head) :], "")
                self.prose |= bool(tail) and not is_courtesy(text[len(head) :])
                if not more:
                    self.take(line, doubt or doubt_of_tail(tail, self.vocabulary.people, paused=True), text)
                    return True
        for spelled in self.likely(text[back.end() :] if back else text, self.last_named):
            if line := self.command(spelled):
                self.take(line, doubt or UNSURE, text)
        signs = len(keys) == 1 and text == self.lines[-1].strip() and len(self.lines) > 1 and text[0].isupper()
        signs = signs and "?" not in text and self.lines[-2].strip() != "" and is_courtesy(self.lines[-2])
        if len(self.said) == before and (is_courtesy(text) or signs):
            return True
        named = names_in(Speaker(self.vocabulary, ""), words, self.vocabulary.people, owners=True)
        if len(self.said) == before and (back or not CORRECTS.union(("sorry",)).isdisjoint(keys)):
            self.correct([name for name, _, _ in named] if back else [], text)
        self.prose, self.last_named = True, named[0][0] if named else self.last_named
        if len(self.said) == before and any(map(str.isalnum, keys)):
            if later := doubt_after(keys, self.vocabulary.people, question="?" in text, open_ended=False):
                self.doubt_earlier(later)
            return bool(back and self.said)
        return True

    def correct(self, names: list[str], text: str) -> None:
        """As in "I meant Nora", or "Sorry, 10pm"."""
        last = self.said[-1].line if self.said else None
        if not isinstance(last, HostLine) or speaks(last):
            return
        old, mended = last.parts.get("name"), None
        if old and len(names) == 1 and fold(old) != fold(names[0]):
            mended = self.command(last.source.replace(old, names[0]))
        elif last.word in ("extend", "deadline") and re.search(r"\d", text):
            day = re.sub(r"\b\d[\d:]*(?: ?[ap]m)?$", "", last.parts.get("time", ""))
            mended = next(map(self.command, likely_commands(self.game, f"{last.word} {text} {day}", "")), None)
        if mended:
            self.said[-1].doubt = Doubt("retracted", likely=False)
            self.take(mended, UNSURE, text)

    def doubt_earlier(self, doubt: Doubt) -> None:
        """The last command gets this doubt, and those before it are no longer sure."""
        acting = [s for s in self.said if isinstance(s.line, HostLine) and HOST_WORDS[s.line.word].form.topic != "look"]
        for said in acting:
            own = doubt if said is acting[-1] else UNSURE
            said.doubt = said.doubt if said.doubt and not said.doubt.likely else own

    def settled(self) -> list[ReadLine]:
        lines = [said.line for said in self.said]
        plain = not self.prose and all(isinstance(line, HostLine) and not speaks(line) for line in lines)
        for said in self.said:
            if isinstance(said.line, HostLine) and said.line.word == "end" and not plain:
                said.doubt = said.doubt or UNSURE  # it reveals every role
        spoken = [said.line for said in self.said if said.doubt is None]
        return [said for said in self.said if said.doubt is None or said.line not in spoken]

    def bound(self, line: HostLine | Refusal) -> HostCommand:
        if self.veiled and isinstance(line, HostLine) and line.word == "as":  # whether it can be read shows a card
            return Unclear(Refusal("needs_secrets", verb="as"), "as", source=line.source)
        return bind(line, self.game, self.at)
