"""Find the commands in a host's message, and where the text of each `tell`, `announce` or `story` ends.

The words around a command can cast doubt on it, by the rules that apply to a player's order.
"""

import re
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Literal

from engine.orders import Refusal
from mailbot.model.commands import HOST_WORDS, HostCommand
from mailbot.model.readings import Unclear
from mailbot.model.records import Game
from mailbot.model.words import fold
from mailbot.parse.arguments import names_in
from mailbot.parse.courtesy import is_courtesy
from mailbot.parse.hedges import RETRACTION, UNSURE, Doubt, doubt_after, doubt_before, doubt_of_tail
from mailbot.parse.host_likely import likely_commands, likely_speech
from mailbot.parse.host_line import LIKE_ORDERS, LONGEST_LINE, WHOLE_REST, HostLine, bind, read_line
from mailbot.parse.lexicon import CORRECTS, NOT_NAMES
from mailbot.parse.player import vocabulary_of
from mailbot.parse.sentences import END
from mailbot.parse.vocabulary import Speaker, keys_of, words_of
from mailbot.read.markup import was_wrapped

MOST_COMMANDS, MOST_TRIES = 100, 400
_SIGN_OFF = re.compile(r"(?i)\W*(?:thanks|thank you|thx|cheers|(?:best |kind )?regards|best)\W*")  # to the bot
_REASON = re.compile(r"(?i), | [-–—] | \(| (?:because|since|as|for) ")
_NEED_A_PHASE = ("resolve", "approve", "undo")  # alone on a line, these are neither a command nor a player's order
Inner = Literal["ask", "text", "command"]  # how to treat a line inside a text that also reads as a command


@dataclass
class ReadLine:
    line: HostLine | Refusal
    doubt: Doubt | None = None
    sentence: str = ""  # the sentence in which the command was found, if it did not stand alone

    @property
    def word(self) -> str:
        return self.line.word if isinstance(self.line, HostLine) else ""

    @property
    def source(self) -> str:
        return self.sentence or self.line.source

    @property
    def takes_text(self) -> bool:
        return isinstance(self.line, HostLine) and self.line.takes_text

    @property
    def has_effect(self) -> bool:
        return bool(self.word) and HOST_WORDS[self.word].form.topic != "look"


@dataclass
class HostReader:
    game: Game
    at: int
    lines: list[str]
    wrapped: bool
    inner: Inner
    veiled: bool = False  # the host also plays, and so may not use `as`
    coloured: list[str] = field(default_factory=list)  # the lines with their colour tags, which a story keeps
    said: list[ReadLine] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # what was not understood
    doubtful: list[str] = field(default_factory=list)  # the lines inside a text that also read as commands
    prose: bool = False  # the message has more than commands and courtesies
    lead_in: Doubt | None = None  # the doubt that the last line casts on this one
    heading: bool = False  # the lead-in ended in a colon, so its doubt lasts for the paragraph
    last_named: str = ""
    added: set[str] = field(default_factory=set)  # the folded names of the people whom this message adds
    tries: int = 0  # attempts to read a line or a sentence, which are limited to bound the time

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
            n = self._read_line(n) if self.lines[n].strip() and not self.lines[n].startswith(">") else n + 1
        return self

    def command(self, text: str) -> HostLine | None:
        """Read a text as one command. None unless its names and values can be read, or nearly so."""
        line = read_line(text, self.names)
        if not isinstance(line, HostLine):
            return None
        self.tries += 1
        bound = self.bound(replace(line, text="pass")) if not self.is_full else None
        if isinstance(bound, Unclear):
            nearly = bool(bound.refusal.names) and len(text.split()) < 5
            # A `tell` with a mistyped name is still a command, or its text would go to the previous addressee.
            addressee = keys_of(words_of(line.parts["name"])) if line.word == "tell" else []
            nearly = nearly or (0 < len(addressee) < 3 and NOT_NAMES.isdisjoint(addressee))
            return line if nearly or fold(bound.refusal.name) in self.added else None
        return line if line.word != "backup" or "address" in line.parts or self.game.written else None

    def _likely(self, text: str, last_named: str) -> list[str]:
        found = likely_commands(self.game, text, last_named)
        return [spelled for spelled in found if not (self.veiled and spelled.startswith("as "))]

    def _aside(self, text: str) -> HostLine | None:
        """The `tell` that a line seems to begin in looser words, as "Also tell Nora: ..." does."""
        speech = likely_speech(self.game, text, opening=True)
        head = read_line(speech[0], self.names) if speech else None
        return head if isinstance(head, HostLine) and head.word == "tell" else None

    def _read_line(self, n: int) -> int:
        """Read what begins on line `n`, and return the number of the next line to read."""
        text, read = self.lines[n], read_line(self.lines[n], self.names)
        command = read if isinstance(read, HostLine) else None
        doubt = self.lead_in or (Doubt("wrapped") if self._was_wrapped(n) else None)
        if command and command.takes_text and (self.command(text) or not likely_speech(self.game, text)):
            return self._read_text(command, n, doubt)
        if command := self.command(text):
            self._take(command, doubt or (Doubt("quoted") if text.lstrip().startswith(('"', "“")) else None))
            return n + 1
        speech = likely_speech(self.game, text)
        if speech and isinstance(head := read_line(speech[0], self.names), HostLine):
            before = max((end.end() for end in END.finditer(text, 0, speech[1] - 1)), default=0)
            self._read_sentences(text[:before], doubt)
            return self._read_text(replace(head, text=text[speech[1] :].strip()), n, doubt or UNSURE, text)
        if isinstance(read, Refusal) and read.reason == "host_stopped":
            self.said.append(ReadLine(read))
            return len(self.lines)
        if isinstance(read, Refusal) and len(text.split()) == 1:  # for a bare "resolve", do not guess the phase
            self._take(read, None)
        elif not self._read_sentences(text, doubt) and read and (len(text.split()) < 8 or "@" in text):
            if self.unread[-1:] == [text.strip()[:LONGEST_LINE]]:
                self.unread.pop()
            self._take(read, None)  # so that the answer says what is wrong with the command
        keys = keys_of(words_of(text[-LONGEST_LINE:]))
        leads = keys and not text.rstrip().endswith((".", "!", "?")) and not is_courtesy(text)
        doubt = doubt_before(keys, (), (str(self.game.state.phase),)) if leads else None
        if not self.heading:
            self.lead_in = replace(doubt, likely=False) if doubt and doubt.reason == "condition" else doubt
            self.heading = doubt is not None and keys[-1] == ":"
        return n + 1

    def _was_wrapped(self, n: int) -> bool:
        return self.wrapped and n > 0 and was_wrapped(self.lines[n - 1], self.lines[n])

    def _take(self, line: HostLine | Refusal, doubt: Doubt | None, sentence: str = "") -> None:
        said = ReadLine(line, doubt, sentence.strip()[:LONGEST_LINE])
        self.said.append(said if said.has_effect else replace(said, doubt=None))
        self.lead_in = self.lead_in if self.heading else None
        if isinstance(line, HostLine) and line.word in ("player", "backup", "spectator"):
            self.added.add(fold(line.parts["name"]))

    def _ends_orders(self, text: str) -> bool:
        """Whether a line below an `as` is no order of that player's. Below one, "kill Nora" is."""
        line = self.command(text)
        is_an_order = line and line.word in LIKE_ORDERS and not self.game.setup.by_hand
        return not text.strip() or fold(text) in _NEED_A_PHASE or bool(line and not is_an_order)

    def _extent(self, word: str, first: int) -> tuple[int, list[int]]:
        """For the text that begins on line `first`: the line after its last, and its lines that read as commands."""
        lines, end = self.lines, len(self.lines)
        if word == "as":  # its orders run to the end of the paragraph
            later = enumerate(lines[first + 1 :], first + 1)
            ends = (n for n, text in later if self._ends_orders(text))
            return next(ends, end), []
        commands, asides = list[int](), list[int]()
        for n in range(first + 1, end):
            if (own := self.command(lines[n])) is None:
                asides += [n] if self._aside(lines[n]) else []
            # "Votes:" may head a list in a text, and a single word such as "End." may close a story.
            elif own.word != "votes" and (own.parts or own.takes_text or own.word == "preview"):
                if own.takes_text and word not in WHOLE_REST:
                    if not self.game.night_waits:
                        return n, sorted(commands + asides)
                    end = n  # a night's outcome is a list of kills and tells, in any order
                    break
                commands.append(n)
        whole = end
        if commands and word not in WHOLE_REST:  # commands with only a sign-off below them are not part of the text
            signed = end - 2 > first and len(lines[end - 1].split()) == 1 and _SIGN_OFF.fullmatch(lines[end - 2])
            for n in reversed(range(first + 1, end - 1 if signed else end)):
                if n in commands:
                    end = n
                elif lines[n].strip() and not _SIGN_OFF.fullmatch(lines[n]):
                    break
            if next(line for line in reversed(lines[first:end]) if line.strip()).rstrip().endswith(":"):
                end = whole  # the text's colon introduces those commands, so they may be part of it
        return end, sorted(n for n in commands + asides if n < end)

    def _read_text(self, head: HostLine, n: int, doubt: Doubt | None, sentence: str = "") -> int:
        """Take a command whose text begins on line `n`, and return the number of the line after that text."""
        end, suspects = self._extent(head.word, n)
        inner = {i: self.command(self.lines[i]) or self._aside(self.lines[i]) for i in suspects if self.inner != "text"}
        self.doubtful += [self.lines[i].strip()[:LONGEST_LINE] for i in inner]
        obeyed = inner if self.inner == "command" else {}
        end = next((i for i, line in obeyed.items() if line and line.takes_text), end)
        joins = head.word in ("as", "tell")
        lines = self.coloured if head.word == "story" and len(self.coloured) == len(self.lines) else self.lines
        label, _, first = lines[n].partition(":")
        head = replace(head, text=first) if lines[n] != self.lines[n] and label.strip().lower() == "story" else head
        kept = (i for i in range(n + 1, end) if i not in obeyed)
        rest = "".join((" " if joins and self._was_wrapped(i) else "\n") + lines[i] for i in kept)
        self._take(replace(head, text=(head.text + rest).strip()), doubt, sentence)
        for line in (line for i, line in obeyed.items() if line and i < end):
            self._take(line, None)
        return end

    def _read_sentences(self, text: str, doubt: Doubt | None) -> bool:
        """Read a line as prose. Returns whether it held any command."""
        before, masked, start, unread = len(self.said), self.vocabulary.masked(text), 0, []
        for end in (*(found.end() for found in END.finditer(masked)), len(text)):
            sentence, start = text[start:end].strip(" ;"), end
            if sentence and not self.is_full and not self._read_sentence(sentence[:LONGEST_LINE], doubt):
                unread.append(sentence)
        self.unread += [" ".join(unread)[:LONGEST_LINE]] if unread else []
        return len(self.said) > before

    def _read_sentence(self, text: str, doubt: Doubt | None) -> bool:
        """Take a sentence's commands, or its doubts on earlier ones. Returns whether it was understood."""
        self.tries += 1
        words = words_of(self.vocabulary.masked(text))
        keys, before = keys_of(words), len(self.said)
        if back := RETRACTION.search(text):
            self.doubt_earlier(Doubt("retracted", likely=not (back["plain"] or back["firm"])))
        for head in (text, *(text[: cut.start()] for cut in islice(_REASON.finditer(text), 3))):
            if "?" not in text and not back and (line := self.command(head)) and not line.takes_text:
                tail = keys_of(words_of(text[len(head) :]))
                self.prose |= bool(tail) and not is_courtesy(text[len(head) :])
                if not self._likely(text[len(head) :], ""):
                    self._take(line, doubt or doubt_of_tail(tail, self.vocabulary.people, paused=True), text)
                    return True
        for spelled in self._likely(text[back.end() :] if back else text, self.last_named):
            if line := self.command(spelled):
                self._take(line, doubt or UNSURE, text)
        signs = len(keys) == 1 and text == self.lines[-1].strip() and len(self.lines) > 1 and text[0].isupper()
        signs = signs and "?" not in text and self.lines[-2].strip() != "" and is_courtesy(self.lines[-2])
        if len(self.said) == before and (is_courtesy(text) or signs):
            return True
        named = names_in(Speaker(self.vocabulary, ""), words, self.vocabulary.people, owners=True)
        if len(self.said) == before and (back or not CORRECTS.union(("sorry",)).isdisjoint(keys)):
            self._correct([name for name, _, _ in named] if back else [], text)
        self.prose, self.last_named = True, named[0][0] if named else self.last_named
        if len(self.said) == before and any(map(str.isalnum, keys)):
            if later := doubt_after(keys, self.vocabulary.people, question="?" in text, open_ended=False):
                self.doubt_earlier(later)
            return bool(back and self.said)
        return True

    def _correct(self, names: list[str], text: str) -> None:
        """Apply a correction to the last command, such as "I meant Nora" or "Sorry, 10pm"."""
        last = self.said[-1].line if self.said else None
        if not isinstance(last, HostLine) or last.takes_text:
            return
        old, mended = last.parts.get("name"), None
        if old and len(names) == 1 and fold(old) != fold(names[0]):
            mended = self.command(last.source.replace(old, names[0]))
        elif last.word in ("extend", "deadline") and re.search(r"\d", text):
            day = re.sub(r"\b\d[\d:]*(?: ?[ap]m)?$", "", last.parts.get("time", ""))
            mended = next(map(self.command, likely_commands(self.game, f"{last.word} {text} {day}", "")), None)
        if mended:
            self.said[-1].doubt = Doubt("retracted", likely=False)
            self._take(mended, UNSURE, text)

    def doubt_earlier(self, doubt: Doubt) -> None:
        """Cast this doubt on the last command that has an effect, and make those before it unsure."""
        acting = [said for said in self.said if said.has_effect]
        for said in acting:
            own = doubt if said is acting[-1] else UNSURE
            said.doubt = said.doubt if said.doubt and not said.doubt.likely else own

    def settled(self) -> list[ReadLine]:
        """The commands, without doubtful repeats of sure ones."""
        plain = not self.prose and all(said.word and not said.takes_text for said in self.said)
        for said in self.said:
            if said.word == "end" and not plain:  # it reveals every role, so it is sure only among plain commands
                said.doubt = said.doubt or UNSURE
        sure = [said.line for said in self.said if said.doubt is None]
        return [said for said in self.said if said.doubt is None or said.line not in sure]

    def bound(self, line: HostLine | Refusal) -> HostCommand:
        if self.veiled and isinstance(line, HostLine) and line.word == "as":  # the answer would reveal a role
            return Unclear(Refusal("needs_secrets", verb="as"), "as", source=line.source)
        return bind(line, self.game, self.at, veiled=self.veiled)
