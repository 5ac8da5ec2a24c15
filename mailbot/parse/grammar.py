"""What a whole text says: its sure orders, its likely ones, and its talk."""

from dataclasses import dataclass, replace

from engine.orders import Refusal, Request
from mailbot.model.commands import LONGEST_TALK
from mailbot.model.readings import Choice
from mailbot.parse import lines as writing
from mailbot.parse.findings import ASIDE, IN_TALK, Finding, Found, slot_of
from mailbot.parse.hedges import UNSURE
from mailbot.parse.lexicon import SIGNALS, command_words, is_harmless
from mailbot.parse.lines import without_typed_markup
from mailbot.parse.markup import lines_of, rejoined, was_wrapped
from mailbot.parse.reader import MOST_ORDERS, SHOWN, Reader
from mailbot.parse.talk import TO_THE_DEAD, split_talk, talk_label
from mailbot.parse.vocabulary import Speaker

MOST_CHARACTERS = 12_000  # that are read for orders


@dataclass(frozen=True)
class Reading:
    requests: tuple[Request, ...] = ()  # for the engine
    commands: tuple[Request, ...] = ()  # for the bot itself: help, status and the like
    unclear: tuple[Refusal, ...] = ()
    red: bool = False
    likely: tuple[Request, ...] = ()  # orders and commands that may be meant; each order is among the unclear too
    choice: Choice | None = None  # a player who is chosen without a verb, if there is no order
    prose: bool = False  # apart from its talk, it says something that is neither a sure order nor a courtesy
    asks: bool = False  # some of that is a question

    def __bool__(self) -> bool:
        return bool(self.requests or self.commands or self.unclear or self.likely or self.choice)


def parse(speaker: Speaker, text: str, *, wrapped: bool = True) -> Reading:
    reader, (above, talk) = Reader(speaker), split_talk(text, speaker)
    if TO_THE_DEAD.match(above):  # from one who is in play
        first, _, above = above.lstrip().partition("\n")
        reader.unclear.append(Refusal("not_dead", first.strip()[:SHOWN]))
    lines = lines_of(above[:MOST_CHARACTERS])
    # Where a client may have broken the line, a "say:" that was typed in mid-line would look the same.
    sure = not (talk and talk.word == "say" and wrapped and lines and was_wrapped(lines[-1].text, talk.source))
    rest, loose = iter(rejoined(lines) if wrapped else lines), None
    while not reader.is_full and not reader.talk and (line := next(rest, None)):
        reader.read_line(line)
    if len(reader.findings) > MOST_ORDERS:
        return Reading(unclear=(Refusal("too_many", limit=MOST_ORDERS),))
    if len(above) > MOST_CHARACTERS or reader.is_full:
        reader.unclear.append(Refusal("too_much", limit=MOST_CHARACTERS))
        for finding in reader.findings:  # what is not read may take them back
            finding.doubt(UNSURE)
    if reader.talk:
        first, *others = (line.broken or line.text for line in (reader.line, *rest))
        said = "\n".join([first[reader.talk[1] :], *others]) + above[MOST_CHARACTERS:]
        loose = Request(reader.talk[0], text=said.strip(), source=first.strip()[:SHOWN])
        reader.prose.append(0)
        _take_from_talk(reader, said, public=False)
    if talk:
        _take_from_talk(reader, talk.text or "", public=sure and talk.word == "say")
    return _reading(reader, talk if sure else None, (talk if not sure else None) if talk else loose)


def findings_in(speaker: Speaker, talk: str) -> list[Finding]:
    """What would be found in some talk if it were not talk. Its quotes are passed over, and so is any label in it."""
    if len(talk) > LONGEST_TALK:  # it is refused whole
        return []
    reader, own = Reader(speaker), without_typed_markup(writing.lines_of(talk), [])
    for line in lines_of("\n".join(line.text for line in own)):
        if not reader.is_full:
            reader.read_line(replace(line, text=line.text[(talk_label(line.text) or ("", 0))[1] :]))
            reader.talk = None
    found = reader.settled()
    if reader.is_full:  # what is not read may be a secret order
        found.append(Finding(Found("", None, UNSURE, Refusal("too_much")), reader.line.text[:SHOWN], reader.lines, 0))
    return found


def _take_from_talk(reader: Reader, said: str, *, public: bool) -> None:
    """A marked vote in public talk counts. Any other order there that would have been sure is only likely."""
    for finding in findings_in(reader.speaker, said)[:MOST_ORDERS]:
        found = finding.found
        if not is_harmless(found.verb) and (finding.is_sure or ((found.marked or found.plain) and found.may_be_meant)):
            found.doubt = found.doubt if public and found.marked else IN_TALK
            finding.line, finding.clause = finding.line + reader.lines + 1, finding.clause + reader.clauses + 1
            reader.findings.append(finding)


def _reading(reader: Reader, talk: Request | None, loose_talk: Request | None) -> Reading:
    findings, forms = reader.settled(), reader.speaker.vocabulary.forms
    if reader.choices:  # which says more than a "pass" in passing
        findings = [own for own in findings if own.found.doubt is not ASIDE or own.found.verb == "quit"]
    orders, commands, likely, forbidden = list[Request](), list[Request](), list[Request](), list[Request]()
    red = False
    for finding in findings:
        if (request := finding.found.request) is None:
            continue
        request = replace(request, source=finding.source)
        if not finding.is_sure:
            likely += [request] if finding.found.may_be_meant else []
            forbidden += [request] if request.target and finding.refusal.reason == "negation" else []
        elif request.word in command_words() and request.word not in forms:
            commands.append(request)
        else:
            orders.append(request)
            red |= finding.red
    unclear = [*(finding.refusal for finding in findings if not finding.is_sure), *reader.unclear]
    choice, given = _choice(reader), [own for own in (*orders, *likely) if own.word not in SIGNALS]
    if choice and given:  # beside other orders, only a team's can be meant: "We'll go for Uma. I'll block Carl."
        slots = [slot_of(reader.speaker, own.word) for own in given]
        taken = any(slot.startswith("team") or slot == "vote" for slot in slots) or choice.target in [
            o.target for o in given
        ]
        choice = replace(choice, corrects=False, beside=True) if choice.together and not taken else None
    if not (orders or likely or choice):
        # To forbid an order, or take one back that is not in this mail, may mean the one that stands.
        likely += [Request("cancel", own.target, text=own.word, source=own.source) for own in forbidden]
        likely += [Request("cancel", source=reader.idle_retraction)] if reader.idle_retraction and not likely else []
    if reader.idle_retraction and not choice:
        unclear.append(Refusal("idle_retraction", reader.idle_retraction))
    return Reading(
        tuple(orders),
        (*commands, *filter(None, [talk])),
        tuple(dict.fromkeys(unclear)),
        red,
        (*dict.fromkeys(likely), *filter(None, [loose_talk])),
        choice,
        bool(reader.prose),
        reader.asks,
    )


def _choice(reader: Reader) -> Choice | None:
    if not reader.choices or (len({own.target for own in reader.choices}) > 1 and not reader.choices[-1].corrects):
        return None
    # "Jade instead of Alf" is sure only if nothing else is said.
    return reader.choices[-1] if len(reader.prose) == 1 else replace(reader.choices[-1], instead_of=None)
