"""Read a player's text clause by clause. A clause can cast doubt on the orders before and after it."""

import re
from dataclasses import dataclass, field, replace

from engine.kits import kit_of
from engine.orders import Refusal, Request
from mailbot.model.readings import Choice
from mailbot.model.words import fold
from mailbot.parse.afterthoughts import (
    RETRACTION,
    adds_a_target,
    asks_others,
    doubt_after,
    finds_fault,
    is_only_a_name,
    mended,
    other_choice,
)
from mailbot.parse.arguments import names_in
from mailbot.parse.clause import read_clause
from mailbot.parse.courtesy import are_courtesies
from mailbot.parse.findings import ASIDE, Finding, is_irrevocable, weigh
from mailbot.parse.hedges import CORRECTS, UNSURE, Doubt, Quotations, doubt_before
from mailbot.parse.implied_orders import choice_in
from mailbot.parse.lexicon import EVERYDAY, HEDGES, LATER, SIGNALS, TALK, is_harmless, whole_line_command
from mailbot.parse.markup import Line, without_bullet
from mailbot.parse.messages import message_text, read_head, split_message
from mailbot.parse.signup import signup_wish
from mailbot.parse.talk import talk_label
from mailbot.parse.vocabulary import Speaker, Word, keys_of, words_of

MOST_ORDERS = 50
MOST_CLAUSES = 400
MOST_VERBS = 200  # mentions of the game's verbs, whether or not they give an order
SHOWN = 200  # characters of a clause that an answer repeats
# The end of a clause. A full stop after a single letter, as in "S. Korea", is not one.
END = re.compile(r";|(?:[!?？。…]|(?<!\b[^\W\d_])\.)[.!?？…]{0,9}(?:[\"'”’)*_]|\[/\w{1,9}\]){0,9}(?=\s|$)")
_SIGNED = re.compile(r" [-–—~]{1,2} ?([^-–—~]{1,60})$")
_IN_QUOTES = re.compile(r"""\W{0,3}["“'‘«„].*["”'’»“]\W{0,3}""")
_UNLABELLED = re.compile(rf"(?i)\W{{0,9}}({'|'.join(TALK)})\b[ ,–—-]*")


@dataclass
class Reader:
    """Give it each line with `read_line`, and then take the result from `settled`."""

    speaker: Speaker
    findings: list[Finding] = field(default_factory=list)
    unclear: list[Refusal] = field(default_factory=list)
    choices: list[Choice] = field(default_factory=list)
    talk: tuple[str, int] | None = None  # the word and column of talk that begins in mid-line, or without a colon
    line: Line = field(default_factory=lambda: Line(""))  # the line that is being read
    follows_directly: bool = False  # no blank line comes before this line
    lines: int = 0
    clauses: int = 0
    verbs: int = 0
    prose: list[int] = field(default_factory=list)  # the line of each clause that is no sure order and no courtesy
    asks: bool = False  # some of the prose is a question
    last_named: str = ""
    open_ended: bool = False  # the last clause had no full stop
    greeted: bool = False  # the last clause was a courtesy
    lead_in: Doubt | None = None  # the doubt that the last clause casts on this one
    heading: bool = False  # the lead-in ended in a colon, so its doubt lasts for the paragraph
    heading_used: bool = False  # a clause has followed the heading, so a blank line now ends its paragraph
    correcting: bool = False  # something has been taken back since the last order
    planning: bool = False  # a later time has been mentioned since the last order
    idle_retraction: str = ""  # a retraction that found no order to take back, and that no order has followed
    affirmed: set[str] = field(default_factory=set)  # the words of the clauses that have no negation
    quotations: Quotations = field(default_factory=Quotations)

    @property
    def is_full(self) -> bool:
        return self.clauses > MOST_CLAUSES or self.verbs > MOST_VERBS or len(self.findings) > MOST_ORDERS

    def read_line(self, line: Line) -> None:
        self.follows_directly = bool(self.line.text.strip())
        text, self.line = without_bullet(line.text), line
        if not text.strip() or text.startswith(">"):
            if self.heading_used:
                self.lead_in, self.heading, self.heading_used = None, False, False
            return
        self.lines += 1
        last, text_verbs = self.findings[-1] if self.findings else None, self.speaker.vocabulary.text_verbs
        message = last.request if last and last.request and last.request.word in text_verbs else None
        if last and message and not message.text and self._is_text_of(last):
            last.request = replace(message, text=message_text("", text, at_colon=False))
            last.doubt = last.doubt or UNSURE
        elif request := whole_line_command(text.strip()):
            self._take([Finding(request.word, request)], text)
        elif signup_wish(text):
            self._take([Finding("join", Request("join"))], text)
        else:
            prose = len(self.prose)
            self._sentences(text)
            if last and message and message.text and (len(self.prose) > prose or not self.greeted):
                self._after_a_message(last, text)
            for part in line.broken.split("\n")[1:] if not (self.talk or self.is_full) else ():
                self._recover_joined_order(part)

    def _after_a_message(self, message: Finding, text: str) -> None:
        """Warn of a line that may continue a message. A message ends with its line, as the next may be for the bot."""
        own = [finding for finding in self.findings if finding.line == self.lines]
        for finding in own if self.follows_directly and message.line == self.lines - 1 else ():
            reads_as_prose = text.rstrip().endswith((".", "!")) or not finding.bare
            if finding.verb in EVERYDAY or (reads_as_prose and finding.verb not in SIGNALS):
                finding.cast_doubt(ASIDE)
        if not self.talk and not any(finding.is_sure for finding in own):
            self.unclear.append(Refusal("second_line", text.strip()[:SHOWN], message.verb))

    def _is_text_of(self, message: Finding) -> bool:
        """Whether this line is the text of a message that had none: it is the next line, and gives no sure order."""
        found = read_clause(self.speaker, self._words(self.line.text[:SHOWN]))
        return message.line == self.lines - 1 and not any(own.is_sure for own in found)

    def _sentences(self, text: str) -> None:
        vocabulary, indent = self.speaker.vocabulary, len(self.line.text) - len(text)
        masked, start = vocabulary.masked(text), 0
        if (word := _UNLABELLED.match(text)) and not talk_label(text) and word[1].lower() not in vocabulary.people:
            self.unclear.append(Refusal("no_colon", text.strip()[:SHOWN], word[1].lower()))
            self.talk = word[1].lower(), indent + word.end()
            return
        for end in (*(found.end() for found in END.finditer(masked)), len(text)):
            if label := talk_label(text, start):
                self.talk = label[0], indent + label[1]
            if label or start == end or self.is_full or self._message(text, masked, start, end):
                return
            offset = start
            for back in RETRACTION.finditer(masked[offset:end]):
                self._clause(text[start : offset + back.start()], masked[start : offset + back.start()], start > 0)
                start = offset + back.end()
                self._retract(back, text[offset:end], alone=not re.search(r"\w", masked[start : start + 9]))
                if self.is_full:
                    return
            self._clause(text[start:end], masked[start:end], start > 0)
            start = end

    def _recover_joined_order(self, part: str) -> None:
        """Propose an order that stood on a line of its own, but was joined to a long line above as if it wrapped."""
        taken = {own.request for own in self.findings}
        for found in read_clause(self.speaker, words_of(self.speaker.vocabulary.masked(part))):
            if found.doubt is None and found.bare and found.request not in taken and not self.is_full:
                self.findings = [own for own in self.findings if own.request or part not in own.source]
                self._take([replace(found, doubt=Doubt("wrapped"))], part)

    def _take(self, found: list[Finding], source: str, *, corrects: bool = False) -> None:
        for finding in found:
            finding.source, finding.line, finding.clause = source.strip(" ,;")[:SHOWN], self.lines, self.clauses
            finding.red, finding.listed = self.line.red, without_bullet(self.line.text) != self.line.text
            finding.corrects, finding.planned = corrects or self.correcting, self.planning
            self.findings.append(finding)
        if any(own.may_be_meant for own in found):
            self.idle_retraction, self.correcting, self.planning = "", False, False

    def _orders(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.request and not is_harmless(finding.verb)]

    def _retract(self, back: re.Match[str], sentence: str, *, alone: bool) -> None:
        """Apply a retraction such as "scratch that". It takes back the last order, and doubts the earlier ones."""
        orders, self.correcting = self._orders(), True
        self.clauses += 0 if orders else 1
        if back["plain"] and not orders and not self.unclear:
            self.idle_retraction = sentence.strip()[:SHOWN]
        if back["plain"] or back["firm"]:
            self.choices.clear()
        for finding in orders:
            void = finding.clause == orders[-1].clause and (back["plain"] or back["firm"] or alone)
            finding.cast_doubt(Doubt("retracted", likely=not void))
        if not orders and not back["plain"]:
            self.prose.append(0)

    def _words(self, masked: str) -> list[Word]:
        """A clause's words, without the writer's own name as a label or a signature."""
        me, signed = fold(self.speaker.name), _SIGNED.search(masked[-70:])
        words = words_of(masked[: -len(signed[0])] if signed and fold(signed[1]) == me else masked)
        return words[2:] if keys_of(words[:2]) == [me, ":"] else words

    def _clause(self, text: str, masked: str, same_line: bool) -> None:
        speaker, words = self.speaker, self._words(masked)
        keys, question = keys_of(words), bool(re.search(r"[?？¿]", masked))
        self.clauses += 1
        if not any(map(str.isalnum, keys)):
            self._follow_quotations(masked)
            return
        self.verbs += sum(bool(speaker.vocabulary.verbs_at(keys, start)) for start in range(len(keys)))
        found = read_clause(speaker, words, question=question, last_named=self.last_named)
        self._cast_on(found, Doubt("quoted") if _IN_QUOTES.fullmatch(masked.strip()) else None)
        signs = self.greeted and len(keys) == 1 and not same_line and keys[0] not in speaker.vocabulary.targets
        self.greeted = not found and not question and (signs or are_courtesies(keys, speaker.name))
        doubted = {own.verb for own in found if own.doubt}
        sure = any(own.doubt is None for own in found) and doubted <= SIGNALS
        if not (self.greeted or sure):
            self.prose.append(self.lines)
            self.asks |= question
            if not any(own.may_be_meant and own.verb not in EVERYDAY | SIGNALS for own in found):
                self._afterthought(words, starred=text.lstrip().startswith("*"), question=question, same_line=same_line)
            if all(own.verb in SIGNALS for own in found) and (choice := choice_in(speaker, words, question=question)):
                self.choices.append(replace(choice, corrects=choice.corrects or self.correcting))
            named = (name for name, _, _ in names_in(speaker, words, owners=True) if name != speaker.name)
            self.last_named = next(named, self.last_named)
        self._take(found, text, corrects=not CORRECTS.isdisjoint(keys))
        self.affirmed |= set() if any(HEDGES.get(key) == "negation" for key in keys) else set(keys)
        self._follow_quotations(masked)
        self.planning |= not found and not LATER.isdisjoint(keys)
        self.open_ended, self.heading_used = not re.search(r"(?<!\.)[.!?][^\w.]{0,9}$", masked[-12:]), self.heading
        if not self.heading:
            leads = self.open_ended and not found
            self.lead_in = doubt_before(keys, speaker.others(), (speaker.phase, speaker.night)) if leads else None
            self.heading = self.lead_in is not None and keys[-1] == ":"

    def _follow_quotations(self, masked: str) -> None:
        inside = self.quotations.closed_in(self.clauses, masked)
        for finding in self.findings:
            if finding.clause in inside:
                finding.cast_doubt(Doubt("quoted", likely=self.quotations.is_own))

    def _cast_on(self, found: list[Finding], own_doubt: Doubt | None = None) -> None:
        for own in found if self.lead_in or own_doubt else ():
            if not is_harmless(own.verb) and (own.doubt is None or own.doubt.likely):
                own.doubt = self.lead_in or own_doubt

    def _afterthought(self, words: list[Word], *, starred: bool, question: bool, same_line: bool) -> None:
        orders = self._orders()
        orders = [own for own in orders if own.is_sure or own.verb not in EVERYDAY] or orders
        if not orders or not (request := (last := orders[-1]).request):
            return
        keys, follows = keys_of(words), last.clause == self.clauses - 1
        others = self.speaker.others(request.target)
        doubt = doubt_after(keys, others, question=question, open_ended=follows and self.open_ended)
        if question and request.target and not last.marked and asks_others(keys, others, request.target):
            doubt = doubt or Doubt("question")
        if request.word != "vote" and finds_fault(keys) and is_irrevocable(self.speaker, last):
            doubt = doubt or Doubt("afterthought")  # a shot cannot be taken back
        if (follows and same_line and is_only_a_name(keys, others)) or adds_a_target(keys, others):  # "spy Alf; Nora"
            doubt = Doubt("afterthought", likely=False)
        elif not question and (other := other_choice(self.speaker, request, words, marked=last.marked)):
            last.request, doubt = other, Doubt("afterthought")
        self.correcting |= doubt is not None and doubt.reason == "afterthought" and doubt.likely and "if" not in keys
        if new := mended(self.speaker, request, words, correcting=self.correcting or starred):
            last.request, last.doubt, last.refusal = new, Doubt("afterthought"), None
            self.correcting = False
        elif doubt:
            last.cast_doubt(doubt)
        if doubt:
            for finding in orders:
                finding.cast_doubt(replace(doubt, likely=True))

    def _message(self, text: str, masked: str, start: int, end: int) -> bool:
        """Read a message if one begins in this clause. Returns whether one did, and so took the rest of the line."""
        if not (cut := split_message(self.speaker, masked, start, end)):
            return False
        head, body, at_colon = cut
        self.verbs += 1
        if not (found := read_head(self.speaker, self._words(masked[start:head]))):
            return False
        if (last := found[-1]).request:
            last.request = replace(last.request, text=message_text(text[start:head], text[body:], at_colon=at_colon))
            last.doubt = last.doubt or (None if at_colon else UNSURE)
        if not at_colon and not (last.request and last.request.text):
            return False
        self.clauses += 1
        self._cast_on(found)
        self._take(found[:-1], text[start:head])
        self._take(found[-1:], text[start:])
        self.heading_used, self.lead_in = self.heading, self.lead_in if self.heading else None
        return True

    def settled(self) -> list[Finding]:
        """The findings, after the doubts that only the whole text can show."""
        for finding in self.findings:
            verb, request = finding.verb, finding.request
            if request is None or not finding.may_be_meant:
                continue
            votes_for_self = (verb, request.target) == ("vote", self.speaker.name) and not finding.marked
            if verb in self.speaker.vocabulary.text_verbs and request.text is None:
                finding.request, finding.doubt = None, finding.doubt or UNSURE
            elif verb in EVERYDAY or votes_for_self:
                # "I quit" cannot be undone, and "I'm leaving" may be about a journey. So they must be the whole mail.
                has_company = self.prose or len(self.findings) > 1 or not finding.bare
                risky = verb in ("quit", "leave") and not finding.plain and has_company
                if (risky or finding.line in self.prose) and finding.doubt in (None, UNSURE):
                    finding.doubt = ASIDE
        self._offer_activation()
        return weigh(self.speaker, self.findings)

    def _offer_activation(self) -> None:
        """For "kill Nora, using my strongman shot", propose "strongman kill Nora"."""
        if not (seat := self.speaker.seat) or not self.speaker.vocabulary.setup.kill_prefixes:
            return
        kit, verbs = kit_of(self.speaker.vocabulary.setup, seat), {finding.verb for finding in self.findings}
        for word, key in kit.activating.items():
            prefix, _, verb = word.partition(" ")
            for found in self.findings if prefix in self.affirmed else ():
                if found.verb == verb and found.request and found.may_be_meant and kit.verbs[key] not in verbs:
                    found.request, found.doubt = replace(found.request, word=word), found.doubt or UNSURE
