"""Read a whole text: split it into clauses, and let each be doubted by those around it."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace

from engine.orders import Refusal, Refused, Request
from engine.reasons import Reason
from mailbot.model.words import fold
from mailbot.parse.clause import Speaker, keys_of, read_clause
from mailbot.parse.hedges import RETRACTION, doubt_after, doubt_before, names_a_carrier
from mailbot.parse.lexicon import COMMANDS, TALK
from mailbot.parse.markup import Line, lines_of, rejoined, without_bullet
from mailbot.parse.messages import read_message
from mailbot.parse.replies import signup_wish
from mailbot.parse.vocabulary import words_of

MOST_ORDERS = 50
_SHOWN = 200  # characters of a clause that an answer repeats
_BRIEF = 8  # words
# A stop after a lone letter, as in "S. Korea", ends nothing.
_END = re.compile(r";|(?:[!?？。…]|(?<!\b[^\W\d_])\.)[.!?？…]{0,9}(?:[\"'”’)*_]|\[/\w{1,9}\]){0,9}(?=\s|$)")
_TALK = re.compile(
    r"[\s*#]{0,9}(?:\[b\])?(?:please )?(?:(say)(?: to (?:all|everyone))?|(?:to )?(?:the |my )?(team)(?: chat)?"
    r"|(ask)(?: (?:the )?host)?)\*{0,2}(?:\[/b\])? ?[:：](?:\*\*|\[/b\])?",
    re.I,
)
_ZONE = re.compile(r"(?:my )?(?:time ?zone|zone|tz)(?: is |: ?| )([\w/+ -]{2,40}?)\.?", re.I)
_SIGNED = re.compile(r" [-–—~]{1,2} ?([^-–—~]{1,60})$")


@dataclass(frozen=True)
class Reading:
    requests: tuple[Request, ...] = ()  # for the engine
    commands: tuple[Request, ...] = ()  # for the bot itself: help, status and the like
    unclear: tuple[Refusal, ...] = ()
    red: bool = False

    def __bool__(self) -> bool:
        return bool(self.requests or self.commands or self.unclear)


class _Stop(Exception):
    """Nothing further is to be read for orders."""


@dataclass
class _Reader:
    speaker: Speaker
    found: list[tuple[Request, bool]] = field(default_factory=list)  # each with whether it was red
    unclear: list[Refusal] = field(default_factory=list)
    talk: Request | None = None
    paragraph: int = 0  # where in `found` this paragraph begins
    last: int = 0  # how many orders the clause before this one gave
    open_ended: bool = False  # that clause had no full stop
    lead_in: Reason | None = None  # the doubt that that clause casts on this one
    heading: bool = False  # it ended in a colon, so its doubt lasts for the paragraph
    spent: bool = False  # something has followed the heading
    idle_retraction: str = ""  # one that found no order to void, and that no order has followed

    def line(self, line: Line) -> None:
        text = without_bullet(line.text)
        if not text.strip():
            self.paragraph, self.last = len(self.found), 0
            if self.spent:
                self.lead_in, self.heading, self.spent = None, False, False
        elif zone := _ZONE.fullmatch(text.strip()):
            self.take([Request("timezone", text=zone[1])], text, False)
        elif signup_wish(text):
            self.take([Request("join")], text, False)
        else:
            self.sentences(text, line)
            self.report_swallowed(line)

    def sentences(self, text: str, line: Line) -> None:
        masked, start = self.speaker.vocabulary.masked(text), 0
        for end in (*(found.end() for found in _END.finditer(masked)), len(text)):
            if talk := _TALK.match(text, start):
                rest = (line.broken or line.text)[len(line.text) - len(text) + talk.end() :]
                self.talk = Request(talk[talk.lastindex or 1].lower(), text=rest, source=text[start:].strip()[:_SHOWN])
            if self.talk or len(self.found) + len(self.unclear) > MOST_ORDERS:
                raise _Stop
            if start == end or self.message(text, masked, start, end, line.red):
                return
            offset = start
            for cut in RETRACTION.finditer(masked[offset:end]):
                self.clause(
                    text[start : offset + cut.start()], masked[start : offset + cut.start()], line.red, start > 0
                )
                if cut["plain"] and self.paragraph == len(self.found) and not self.unclear:
                    self.idle_retraction = text[offset:end].strip()[:_SHOWN]
                self.void(self.paragraph, "retracted")
                start = offset + cut.end()
            self.clause(text[start:end], masked[start:end], line.red, start > 0)
            start = end

    def report_swallowed(self, line: Line) -> None:
        """An order on a line of its own may have been joined to a long line above it. That must not pass in silence."""
        for part in line.broken.split("\n")[1:]:
            alone = parse(self.speaker, part, wrapped=False)
            taken = {request.word for request, _ in self.found}
            if lost := [request for request in (*alone.requests, *alone.commands) if request.word not in taken]:
                self.unclear = [r for r in self.unclear if r.reason != "unclear" or part not in r.source]
                self.unclear.append(Refusal("wrapped", part[:_SHOWN], lost[0].word))

    def take(self, requests: list[Request], source: str, red: bool) -> None:
        self.found += [(replace(request, source=source.strip(" ,;")[:_SHOWN]), red) for request in requests]
        self.idle_retraction = "" if requests else self.idle_retraction

    def void(self, start: int, reason: Reason) -> None:
        self.unclear += [Refusal(reason, request.source, request.word) for request, _ in self.found[start:]]
        del self.found[start:]
        self.last = 0

    def clause(self, text: str, masked: str, red: bool, same_line: bool) -> None:
        me = fold(self.speaker.name)
        signed = _SIGNED.search(masked[-70:])
        words = words_of(masked[: -len(signed[0])] if signed and fold(signed[1]) == me else masked)
        if not any(word.key.isalnum() for word in words):
            return
        keys, requests = keys_of(words), list[Request]()
        words = words[2:] if keys[:2] == [me, ":"] else words[keys[0] == "/" :]
        try:
            if keys[0] in TALK and keys[0] not in self.speaker.vocabulary.people and (len(keys) > 1 or not same_line):
                self.unclear.append(Refusal("no_colon", text.strip()[:_SHOWN], keys[0]))
                raise _Stop  # what follows was probably meant as talk
            requests = read_clause(self.speaker, words)
            if requests and re.search(r"[?？¿]", masked) and {r.word for r in requests} - {"help", "status", "rules"}:
                raise Refused(Refusal("question", verb=requests[0].word))
            if requests and self.lead_in:
                raise Refused(Refusal(self.lead_in, verb=requests[0].word))
        except Refused as refused:
            reason: Reason = "question" if "?" in masked and refused.refusal.verb else refused.refusal.reason
            self.unclear.append(replace(refused.refusal, source=text.strip(" ,;")[:_SHOWN], reason=reason))
            requests = []
        if not requests and self.last and self.second_guesses(keys, text.lstrip().startswith("*"), same_line):
            self.void(len(self.found) - self.last, "afterthought")
        self.take(requests, text, red)
        self.last, self.open_ended = len(requests), not re.search(r"(?<!\.)[.!?][^\w.]{0,9}$", masked[-12:])
        self.spent = self.heading
        if not self.heading:
            phases = (self.speaker.phase, self.speaker.night)
            self.lead_in = None if requests or not self.open_ended else doubt_before(keys, self.others(), phases)
            self.heading = self.lead_in is not None and keys[-1] == ":"

    def others(self, *but: str | None) -> set[str]:
        return {key for key, name in self.speaker.vocabulary.targets.items() if name not in (self.speaker.name, *but)}

    def second_guesses(self, keys: list[str], starred: bool, same_line: bool) -> bool:
        order, vocabulary = self.found[-1][0], self.speaker.vocabulary
        if (
            "P by Q" in vocabulary.forms.get(order.word, ())
            and not order.second
            and names_a_carrier(keys, self.others())
        ):
            return True
        others = self.others(order.target)
        return doubt_after(keys, others, starred=starred, same_line=same_line, open_ended=self.open_ended)

    def message(self, text: str, masked: str, start: int, end: int, red: bool) -> bool:
        try:
            if (requests := read_message(self.speaker, text, masked, start, end)) is None:
                return False
            if self.lead_in:
                raise Refused(Refusal(self.lead_in, verb=requests[-1].word))
            self.take(requests, text[start:], red)
        except Refused as refused:
            self.unclear.append(replace(refused.refusal, source=text[start:].strip()[:_SHOWN]))
        self.last, self.spent, self.lead_in = 0, self.heading, self.lead_in if self.heading else None
        return True


def parse(speaker: Speaker, text: str, *, wrapped: bool = True) -> Reading:
    reader, lines = _Reader(speaker), lines_of(text)
    rest = iter(rejoined(lines) if wrapped else lines)
    with suppress(_Stop):
        for line in rest:
            reader.line(line)
    if len(reader.found) + len(reader.unclear) > MOST_ORDERS:
        return Reading(unclear=(Refusal("too_many", limit=MOST_ORDERS),))
    if talk := reader.talk:
        # Talk is the rest of the writing, with its own line breaks.
        said = "\n".join([talk.text or "", *(line.broken or line.text for line in rest)]).strip()
        reader.found.append((replace(talk, text=said), False))
    if reader.idle_retraction:
        reader.unclear.append(Refusal("idle_retraction", reader.idle_retraction))
    requests = [(request, red) for request, red in reader.found if request.word not in COMMANDS]
    commands = [request for request, _ in reader.found if request.word in COMMANDS]
    # "I quit!" is also what people say in a temper, and a seat cannot be had back.
    for outburst in [c for c in commands if c.word == "quit" and fold(c.source) != "quit" and not _is_all(c, text)]:
        commands.remove(outburst)
        reader.unclear.append(Refusal("unclear", outburst.source, "quit"))
    return Reading(
        tuple(r for r, _ in requests), tuple(commands), tuple(reader.unclear), any(red for _, red in requests)
    )


def _is_all(command: Request, text: str) -> bool:
    lines = [line.strip() for line in text.split("\n")]
    return command.source in lines and len(text.split()) <= _BRIEF
