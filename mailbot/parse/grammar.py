"""Parse a player's whole text into its sure orders, its likely ones, and its talk."""

from dataclasses import dataclass, replace

from engine.orders import Refusal, Request
from mailbot.model.commands import LONGEST_TALK
from mailbot.model.readings import Choice
from mailbot.parse.findings import ASIDE, IN_TALK, Finding, slot_of
from mailbot.parse.hedges import UNSURE
from mailbot.parse.lexicon import SIGNALS, command_words, is_harmless
from mailbot.parse.lines import line_of, without_typed_markup
from mailbot.parse.markup import lines_of, rejoined, was_wrapped
from mailbot.parse.reader import MOST_ORDERS, SHOWN, Reader
from mailbot.parse.talk import TO_THE_DEAD, split_talk, talk_label
from mailbot.parse.vocabulary import Speaker

MOST_CHARACTERS = 12_000  # orders are looked for in only this much of a text


@dataclass(frozen=True)
class Reading:
    requests: tuple[Request, ...] = ()  # for the engine
    commands: tuple[Request, ...] = ()  # for the bot itself: help, status and the like
    unclear: tuple[Refusal, ...] = ()
    red: bool = False
    likely: tuple[Request, ...] = ()  # orders and commands that may be meant; each order is among the unclear too
    choice: Choice | None = None  # a player who is chosen without a verb, if there is no order
    prose: bool = False  # apart from its talk, it says something that is neither a sure order nor a courtesy
    asks: bool = False  # some of that prose is a question

    def __bool__(self) -> bool:
        return bool(self.requests or self.commands or self.unclear or self.likely or self.choice)


def parse(speaker: Speaker, text: str, *, wrapped: bool = True) -> Reading:
    """`wrapped` says that a mail client may have broken the text's long lines."""
    reader, (above, talk) = Reader(speaker), split_talk(text, speaker)
    if TO_THE_DEAD.match(above):  # the writer is in play, or `split_talk` would have taken this for talk
        first, _, above = above.lstrip().partition("\n")
        reader.unclear.append(Refusal("not_dead", first.strip()[:SHOWN]))
    lines = lines_of(above[:MOST_CHARACTERS])
    # A "say:" that was typed in mid-line can land at the start of one when a client wraps it. Then it is not sure.
    sure = not (talk and talk.word == "say" and wrapped and lines and was_wrapped(lines[-1].text, talk.source))
    rest, loose = iter(rejoined(lines) if wrapped else lines), None
    while not reader.is_full and not reader.talk and (line := next(rest, None)):
        reader.read_line(line)
    if len(reader.findings) > MOST_ORDERS:
        return Reading(unclear=(Refusal("too_many", limit=MOST_ORDERS),))
    if len(above) > MOST_CHARACTERS or reader.is_full:
        reader.unclear.append(Refusal("too_much", limit=MOST_CHARACTERS))
        for finding in reader.findings:  # the unread rest may take them back
            finding.cast_doubt(UNSURE)
    if reader.talk:
        first, *others = (line.broken or line.text for line in (reader.line, *rest))
        said = "\n".join([first[reader.talk[1] :], *others]) + above[MOST_CHARACTERS:]
        loose = Request(reader.talk[0], text=said.strip(), source=first.strip()[:SHOWN])
        reader.prose.append(0)
        _take_from_talk(reader, said, public=False)
    if talk:
        _take_from_talk(reader, talk.text or "", public=sure and talk.word == "say")
    return _reading(reader, talk, None) if talk and sure else _reading(reader, None, talk or loose)


def findings_in(speaker: Speaker, talk: str) -> list[Finding]:
    """Find what reads as an order inside some talk. Quotes and labels such as "say:" are skipped."""
    if len(talk) > LONGEST_TALK:  # such talk is refused anyway
        return []
    reader, own = Reader(speaker), without_typed_markup(map(line_of, talk.splitlines()), [])
    for line in lines_of("\n".join(line.text for line in own)):
        if not reader.is_full:
            reader.read_line(replace(line, text=line.text[(talk_label(line.text) or ("", 0))[1] :]))
            reader.talk = None
    found = reader.settled()
    if reader.is_full:  # the unread rest may hold a secret order
        found.append(Finding("", None, UNSURE, Refusal("too_much"), source=reader.line.text[:SHOWN], line=reader.lines))
    return found


def _take_from_talk(reader: Reader, said: str, *, public: bool) -> None:
    """A marked vote in public talk counts. Any other order there that would have been sure is only likely."""
    for finding in findings_in(reader.speaker, said)[:MOST_ORDERS]:
        stands_out = (finding.marked or finding.plain) and finding.may_be_meant
        if not is_harmless(finding.verb) and (finding.is_sure or stands_out):
            finding.doubt = finding.doubt if public and finding.marked else IN_TALK
            finding.line, finding.clause = finding.line + reader.lines + 1, finding.clause + reader.clauses + 1
            reader.findings.append(finding)


def _reading(reader: Reader, talk: Request | None, loose_talk: Request | None) -> Reading:
    findings, forms = reader.settled(), reader.speaker.vocabulary.forms
    if reader.choices:  # to choose a player outweighs a "pass" or a "cancel" in the middle of prose
        findings = [own for own in findings if own.doubt is not ASIDE or own.verb == "quit"]
    orders, commands, likely, forbidden = list[Request](), list[Request](), list[Request](), list[Request]()
    red = False
    for finding in findings:
        if (request := finding.request) is None:
            continue
        request = replace(request, source=finding.source)
        if not finding.is_sure:
            likely += [request] if finding.may_be_meant else []
            forbidden += [request] if request.target and finding.as_refusal().reason == "negation" else []
        elif request.word in command_words() and request.word not in forms:
            commands.append(request)
        else:
            orders.append(request)
            red |= finding.red
    unclear = [*(finding.as_refusal() for finding in findings if not finding.is_sure), *reader.unclear]
    choice, given = _choice(reader), [own for own in (*orders, *likely) if own.word not in SIGNALS]
    if choice and given:  # beside other orders, only a team's can be meant: "We'll go for Uma. I'll block Carl."
        slots = [slot_of(reader.speaker, own.word) for own in given]
        taken = any(slot.startswith("team") or slot == "vote" for slot in slots)
        taken |= any(own.target == choice.target for own in given)
        choice = replace(choice, corrects=False, beside=True) if choice.together and not taken else None
    if not (orders or likely or choice):
        # "Don't spy Nora" or "scratch that", with no order in this mail, may be meant to cancel an earlier one.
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
