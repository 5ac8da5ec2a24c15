"""Parse a player's whole text into its sure orders, its likely ones, its talk, and what is left over."""

from dataclasses import dataclass, replace
from itertools import islice

from engine.orders import Refusal, Request
from mailbot.model.commands import LONGEST_TALK
from mailbot.parse.absences import with_absences_apart
from mailbot.parse.by_hand import offered_whole, whole_of, with_own_words
from mailbot.parse.choosing import choose
from mailbot.parse.clause import orders_in
from mailbot.parse.cues import FORM
from mailbot.parse.evidence import ENOUGH, STRICT, Evidence, Option
from mailbot.parse.findings import IN_TALK, Finding, clash
from mailbot.parse.hedges import UNSURE, Doubt
from mailbot.parse.lexicon import command_words, is_harmless
from mailbot.parse.messages import without_messages
from mailbot.parse.mood import is_a_question
from mailbot.parse.reader import MOST_ORDERS, read
from mailbot.parse.sentences import SHOWN, Sentence, sentence_of, sentences_of
from mailbot.parse.talk import TO_THE_DEAD, split_loose_talk, split_talk, talk_label
from mailbot.parse.vocabulary import Speaker
from mailbot.read.lines import line_of, without_typed_markup
from mailbot.read.markup import Line, lines_of, rejoined, was_wrapped

MOST_CHARACTERS, MOST_SENTENCES, MOST_NAMES = 12_000, 400, 300  # orders are looked for in only this much of a text


@dataclass(frozen=True)
class Reading:
    requests: tuple[Request, ...] = ()  # for the engine
    commands: tuple[Request, ...] = ()  # for the bot itself: help, status and the like
    unclear: tuple[Refusal, ...] = ()
    red: bool = False
    likely: tuple[Request, ...] = ()  # the orders and commands that are likeliest to be meant
    alternatives: tuple[tuple[Request, ...], ...] = ()  # what could be meant in their place, the likelier first
    unused: tuple[str, ...] = ()  # the sentences with a name or a verb of which nothing has come
    prose: bool = False  # apart from its talk, it says something that is neither a sure order nor a courtesy
    asks: bool = False  # some of that prose is a question, and no order
    is_a_guess: bool = False  # the likely orders rest on little more than a name

    def __bool__(self) -> bool:
        return bool(self.requests or self.commands or self.unclear or self.likely)


class _Text:
    """Some lines, with what the strict grammar has found in them and what the evidence offers beside that."""

    def __init__(self, speaker: Speaker, lines: list[Line]) -> None:
        self.sentences = list(islice(sentences_of(speaker, lines), MOST_SENTENCES + 1))
        self.findings, self.prose = read(speaker, self.sentences)
        self.is_full = len(self.findings) > MOST_ORDERS or len(self.sentences) > MOST_SENTENCES
        self.is_full |= sum(len(own.names) for own in self.sentences) > MOST_NAMES
        is_plain = not self.prose and all(o.bare and o.is_sure and not speaker.lacks(o.verb) for o in self.findings)
        speaker = replace(speaker, message=next((line.message for line in reversed(lines) if line.message), None))
        self.evidence = None if is_plain or self.is_full else Evidence(speaker, self.sentences, self.findings)
        self.choices = choose(self.evidence) if self.evidence else []


def parse(speaker: Speaker, text: str, *, wrapped: bool = True) -> Reading:
    """`wrapped` says that a mail client may have broken the text's long lines."""
    (above, talk), unclear = split_talk(text, speaker), list[Refusal]()
    if TO_THE_DEAD.match(above):  # the writer is in play, or `split_talk` would have taken this for talk
        first, _, above = above.lstrip().partition("\n")
        unclear.append(Refusal("not_dead", first.strip()[:SHOWN]))
    lines = lines_of(above[:MOST_CHARACTERS])
    # A "say:" that was typed in mid-line can land at the start of one when a client wraps it. Then it is not sure.
    is_wrapped = talk and talk.word == "say" and wrapped and lines and was_wrapped(lines[-1].text, talk.source)
    sure = None if is_wrapped else talk
    lines, loose = split_loose_talk(speaker, list(without_messages(speaker, rejoined(lines) if wrapped else lines)))
    lines = list(with_absences_apart(lines))
    if len((own := _Text(speaker, lines)).findings) > MOST_ORDERS:
        return Reading(unclear=(Refusal("too_many", limit=MOST_ORDERS),))
    if own.is_full or len(above) > MOST_CHARACTERS:  # the unread rest may take the orders back
        likely = tuple(_sourced(found) for found in own.findings if found.may_be_meant)
        return Reading(unclear=(Refusal("too_much", limit=MOST_CHARACTERS),), likely=likely, prose=True)
    unclear += [Refusal("no_colon", loose.source, loose.word)] if loose and ":" not in loose.source else []
    apart = _joined_orders(speaker, lines, own.findings)
    for said in filter(None, (loose, talk)):
        apart += _orders_of_talk(speaker, said.text or "", own.findings, public=said is sure and said.word == "say")
    reading = _reading(speaker, own, apart)
    is_a_guess = bool(own.choices) and not apart and all(not o.verb_at and o.score < ENOUGH + 2 for o in own.choices[0])
    is_a_guess |= not own.choices and any(o.word in speaker.vocabulary.free_verbs for o in reading.likely)
    return replace(
        reading,
        commands=(*reading.commands, *filter(None, [sure])),
        likely=(*reading.likely, *filter(None, [None if sure else talk or loose])),
        unclear=(*reading.unclear, *unclear),
        prose=reading.prose or bool(loose),
        is_a_guess=is_a_guess,
    )


def _sourced(found: Finding | Option) -> Request:
    assert found.request
    return replace(found.request, source=found.sentence.source)


def _joined_orders(speaker: Speaker, lines: list[Line], findings: list[Finding]) -> list[Finding]:
    """The orders that stood on a line of their own, but were joined to a long line above as if it had wrapped."""
    parts = [part for line in lines for part in line.broken.split("\n")[1:] if len(part) < 40][:MOST_ORDERS]
    found = (own for part in parts for own in orders_in(speaker, sentence_of(speaker, part)))
    joined = [own for own in found if own.is_sure and own.bare]
    return [replace(own, doubt=Doubt("wrapped")) for own in joined if all(own.request != o.request for o in findings)]


def findings_in(speaker: Speaker, talk: str) -> list[Finding]:
    """Find what reads as an order inside some talk. Quotes and labels such as "say:" are skipped."""
    if len(talk) > LONGEST_TALK:  # such talk is refused anyway
        return []
    lines = lines_of("\n".join(line.text for line in without_typed_markup(map(line_of, talk.splitlines()), [])))
    lines = [replace(line, text=line.text[(talk_label(line.text) or ("", 0))[1] :]) for line in lines]
    if (own := _Text(speaker, list(without_messages(speaker, lines)))).is_full:  # the rest may hold a secret order
        return [Finding("", None, own.sentences[-1], doubt=UNSURE, refusal=Refusal("too_much"))]
    stated = [one for choice in own.choices for one in choice if one.verb_at and one.mention and one.score > STRICT - 2]
    return [*own.findings, *(Finding(one.request.word, one.request, one.sentence, doubt=UNSURE) for one in stated)]


def _orders_of_talk(speaker: Speaker, said: str, above: list[Finding], *, public: bool) -> list[Finding]:
    """A marked vote in public talk counts. Any other order there that would have been sure is only likely."""
    given, kept = [own.request for own in above if own.request and own.is_sure], []
    for own in findings_in(speaker, said):
        stands_out = own.is_sure or ((own.marked or (own.bare and not own.start)) and own.may_be_meant)
        if own.request and stands_out and not is_harmless(own.verb):
            own.doubt = own.doubt if public and own.marked else IN_TALK
            kept += [own] * (own.is_sure or not any(o == own.request or clash(speaker, o, own.request) for o in given))
    return kept


def _reading(speaker: Speaker, text: _Text, apart: list[Finding]) -> Reading:
    """`apart` are the orders that were found outside the text's sentences."""
    findings = [*text.findings, *apart]
    sure, unclear = [own for own in findings if own.is_sure], [own.as_refusal() for own in findings if own.doubt]
    commands = [own for own in sure if own.verb in command_words() - speaker.vocabulary.forms.keys()]
    likely, *others = [tuple(map(_sourced, choice)) for choice in text.choices] or [()]
    likely += tuple(_sourced(own) for own in apart if own.doubt and own.may_be_meant)
    for own in (one.sentence for choice in text.choices for one in choice if not one.finding):
        unclear += [Refusal("condition", own.source)] if own.keys[0] in ("if", "unless") and not own.asks else []
    back = next((own for own in text.sentences if own.retracts == "plain"), None)
    if back and not findings and all(own.word == "cancel" for own in likely):  # it may mean an earlier message
        likely, unclear = (Request("cancel", source=back.source),), [Refusal("idle_retraction", back.source)]
    used = {own.sentence.number for own in text.findings} | {one.sentence.number for own in text.choices for one in own}
    used |= {one.verb_at[0] for own in text.choices for one in own if one.verb_at}
    left = [own for own in text.prose if own.number not in used]
    words = [own.sentence for own in sure if not own.bare] + text.prose  # what goes to the host with an order by hand
    orders = tuple(with_own_words(speaker, _sourced(own), words) for own in sure if own not in commands)
    likely, *others = [tuple(with_own_words(speaker, own, words) for own in choice) for choice in (likely, *others)]
    strict = [own for own in text.findings if own.is_sure or not own.sentence.line.loose]
    messages = [own for own in strict if own.verb in speaker.vocabulary.text_verbs - speaker.vocabulary.free_verbs]
    for message in [own for own in messages if own.sentence.line.message is not None][:1]:  # it ends with its line
        below = [own for own in left if own.row > message.sentence.row]
        left = [own for own in left if own not in below]
        unclear += [Refusal("second_line", own.line.text.strip()[:SHOWN], message.verb) for own in below]
    if any(own.text == whole_of(words) for own in (*orders, *likely) if words):
        left = []
    elif not (sure or apart) and (whole := offered_whole(speaker, text.prose)):
        likely, others, left = likely or (whole,), [*others[:1], *[(whole,)] * bool(likely)], []
        unclear = [own for own in unclear if own.verb not in speaker.vocabulary.free_verbs]
    red, asks = any(own.sentence.line.red for own in sure if own not in commands), any(map(is_a_question, left))
    unused = _unused(text, left, {text.sentences[number].row for number in used}, (*orders, *likely))
    given, refused = tuple(map(_sourced, commands)), tuple(dict.fromkeys(unclear))
    likely = tuple(dict.fromkeys(likely))
    return Reading(orders, given, refused, red, likely, tuple(others), unused, bool(text.prose), asks)


def _unused(text: _Text, left: list[Sentence], rows: set[int], orders: tuple[Request, ...]) -> tuple[str, ...]:
    """The sentences that have a verb or a name. On a line that was used, the name must be one that no order has."""
    names = {name for own in orders for name in (own.target, own.second, own.role)}
    mentions, cues = (text.evidence.mentions, text.evidence.cues) if text.evidence else ([], {})
    named = {m.sentence for m in mentions if not (m.by_pronoun or (m.name in names and m.sentence.row in rows))}
    return tuple(dict.fromkeys(s.source for s in left if s in named or any(cue.weight >= FORM for cue in cues[s])))
