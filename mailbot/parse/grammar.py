"""Parse a player's whole text into its sure orders, its likely ones, its talk, and what is left over."""

import re
from dataclasses import dataclass, replace
from itertools import islice

from engine.orders import Refusal, Request
from mailbot.model.commands import LONGEST_TALK
from mailbot.parse.cues import cues_in
from mailbot.parse.findings import IN_TALK, Finding, clash
from mailbot.parse.hedges import UNSURE, Doubt
from mailbot.parse.lexicon import TALK, command_words, is_harmless
from mailbot.parse.lines import line_of, without_typed_markup
from mailbot.parse.markup import Line, lines_of, rejoined, was_wrapped, without_bullet
from mailbot.parse.messages import without_messages
from mailbot.parse.mood import is_a_question
from mailbot.parse.reader import MOST_ORDERS, Found, read
from mailbot.parse.sentences import END, SHOWN, Sentence, sentence_of, sentences_of
from mailbot.parse.strict import orders_in
from mailbot.parse.talk import TO_THE_DEAD, split_talk, talk_label
from mailbot.parse.vocabulary import Speaker

MOST_CHARACTERS, MOST_SENTENCES = 12_000, 400  # orders are looked for in only this much of a text
_UNLABELLED = re.compile(rf"(?i)\W{{0,9}}({'|'.join(TALK)})\b[ ,–—-]*")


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

    def __bool__(self) -> bool:
        return bool(self.requests or self.commands or self.unclear or self.likely)


def parse(speaker: Speaker, text: str, *, wrapped: bool = True) -> Reading:
    """`wrapped` says that a mail client may have broken the text's long lines."""
    (above, talk), unclear = split_talk(text, speaker), list[Refusal]()
    if TO_THE_DEAD.match(above):  # the writer is in play, or `split_talk` would have taken this for talk
        first, _, above = above.lstrip().partition("\n")
        unclear.append(Refusal("not_dead", first.strip()[:SHOWN]))
    lines = lines_of(above[:MOST_CHARACTERS])
    # A "say:" that was typed in mid-line can land at the start of one when a client wraps it. Then it is not sure.
    sure = not (talk and talk.word == "say" and wrapped and lines and was_wrapped(lines[-1].text, talk.source))
    lines, loose = _split_loose_talk(speaker, list(without_messages(speaker, rejoined(lines) if wrapped else lines)))
    sentences = list(islice(sentences_of(speaker, lines), MOST_SENTENCES + 1))
    found = read(speaker, sentences)
    if len(found.findings) > MOST_ORDERS:
        return Reading(unclear=(Refusal("too_many", limit=MOST_ORDERS),))
    if len(above) > MOST_CHARACTERS or len(sentences) > MOST_SENTENCES:  # the unread rest may take the orders back
        likely = tuple(
            replace(own.request, source=own.sentence.source)
            for own in found.findings
            if own.request and own.may_be_meant
        )
        return Reading(unclear=(Refusal("too_much", limit=MOST_CHARACTERS),), likely=likely, prose=True)
    if loose and not talk_label(loose.source) and _UNLABELLED.match(loose.source):
        unclear.append(Refusal("no_colon", loose.source, loose.word))
    found.findings += _joined_orders(speaker, lines, found)
    for said in filter(None, (loose, talk)):
        found.findings += _orders_of_talk(
            speaker, said.text or "", found, public=said is talk and sure and said.word == "say"
        )
    reading = _reading(speaker, sentences, found)
    offered = None if talk and sure else talk or loose
    return replace(
        reading,
        commands=(*reading.commands, *([talk] if talk and sure else [])),
        likely=(*reading.likely, *filter(None, [offered])),
        unclear=(*reading.unclear, *unclear),
        prose=reading.prose or bool(loose),
    )


def _split_loose_talk(speaker: Speaker, lines: list[Line]) -> tuple[list[Line], Request | None]:
    """Cut off talk whose label stands in mid-line, or has no colon. Such talk is only offered."""
    for n, line in enumerate(lines):
        text = without_bullet(line.text)
        starts = (end.end() for end in END.finditer(text)) if ":" in text else ()
        labels = [(start, label) for start in starts if (label := talk_label(text, start))]
        if (bare := _UNLABELLED.match(text)) and bare[1].lower() not in speaker.vocabulary.people and not labels:
            labels = (
                [(0, (bare[1].lower(), bare.end()))] if not text.lower().startswith("team") or "," in bare[0] else []
            )
        for start, (word, end) in labels[:1]:
            said = "\n".join([text[end:], *(own.broken or own.text for own in lines[n + 1 :])])
            return [*lines[:n], replace(line, text=text[:start])], Request(word, text=said.strip(), source=text[:SHOWN])
    return lines, None


def _joined_orders(speaker: Speaker, lines: list[Line], found: Found) -> list[Finding]:
    """The orders that stood on a line of their own, but were joined to a long line above as if it had wrapped."""
    parts = [part for line in lines for part in line.broken.split("\n")[1:] if len(part) < 40][:MOST_ORDERS]
    joined = (own for part in parts for own in orders_in(speaker, sentence_of(speaker, part)))
    taken = {own.request for own in found.findings}
    return [
        replace(own, doubt=Doubt("wrapped")) for own in joined if own.is_sure and own.bare and own.request not in taken
    ]


def findings_in(speaker: Speaker, talk: str) -> list[Finding]:
    """Find what reads as an order inside some talk. Quotes and labels such as "say:" are skipped."""
    if len(talk) > LONGEST_TALK:  # such talk is refused anyway
        return []
    own = lines_of("\n".join(line.text for line in without_typed_markup(map(line_of, talk.splitlines()), [])))
    lines = [replace(line, text=line.text[(talk_label(line.text) or ("", 0))[1] :]) for line in own]
    sentences = list(islice(sentences_of(speaker, without_messages(speaker, lines)), MOST_SENTENCES + 1))
    found = read(speaker, sentences)
    if len(found.findings) > MOST_ORDERS or len(sentences) > MOST_SENTENCES:  # the rest may hold a secret order
        return [Finding("", None, sentences[-1], doubt=UNSURE, refusal=Refusal("too_much"))]
    stated = [own for choice in found.choices for own in choice if own.exact and not own.finding]
    return [*found.findings, *(Finding(own.request.word, own.request, own.sentence, doubt=UNSURE) for own in stated)]


def _orders_of_talk(speaker: Speaker, said: str, found: Found, *, public: bool) -> list[Finding]:
    """A marked vote in public talk counts. Any other order there that would have been sure is only likely."""
    given = [own.request for own in found.findings if own.request and own.is_sure]
    kept = []
    for own in findings_in(speaker, said):
        stands_out = own.is_sure or ((own.marked or (own.bare and not own.start)) and own.may_be_meant)
        if own.request and stands_out and not is_harmless(own.verb):
            own.doubt = own.doubt if public and own.marked else IN_TALK
            is_overruled = any(other == own.request or clash(speaker, other, own.request) for other in given)
            kept += [own] if own.is_sure or not is_overruled else []
    return kept


def _reading(speaker: Speaker, sentences: list[Sentence], found: Found) -> Reading:
    def sourced(request: Request, sentence: Sentence) -> Request:
        return replace(request, source=sentence.source)

    sure = [own for own in found.findings if own.is_sure]
    given = [sourced(own.request, own.sentence) for own in sure if own.request]
    commands = [own for own in given if own.word in command_words() and own.word not in speaker.vocabulary.forms]
    likely, *others = [[sourced(own.request, own.sentence) for own in choice] for choice in found.choices] or [[]]
    apart = [
        own for own in found.findings if own.may_be_meant and own.doubt and own.doubt.reason in ("wrapped", "in_talk")
    ]
    likely += [sourced(own.request, own.sentence) for own in apart if own.request]
    unclear = [own.as_refusal() for own in found.findings if not own.is_sure]
    back = next((own for own in sentences if own.retracts == "plain"), None)
    if back and not (found.findings or likely):  # "scratch that" may mean an earlier message
        likely, unclear = [Request("cancel", source=back.source)], [Refusal("idle_retraction", back.source)]
    chosen = [own for choice in found.choices for own in choice]
    used = {own.sentence.number for own in (*found.findings, *chosen)} | {
        own.verb_at[0] for own in chosen if own.verb_at
    }
    left = [own for own in found.prose if own.number not in used]
    if texts := [own for own in sure if own.sentence.text]:  # a message ends with its line
        below = [own for own in left if own.row > texts[0].sentence.row]
        unclear += [Refusal("second_line", own.line.text.strip()[:SHOWN], texts[0].verb) for own in below]
        left = [own for own in left if own not in below]
    rows = {sentences[number].row for number in used if number < len(sentences)}
    names = {name for own in (*given, *likely) for name in (own.target, own.second, own.role)}
    named = {
        own.sentence
        for own in found.mentions
        if not own.by_pronoun and not (own.name in names and own.sentence.row in rows)
    }
    unused = [own.source for own in left if own in named or any(cue.weight > 2.4 for cue in cues_in(speaker, own))]
    return Reading(
        tuple(own for own in given if own not in commands),
        tuple(commands),
        tuple(dict.fromkeys(unclear)),
        any(own.sentence.line.red and own.verb not in command_words() for own in sure),
        tuple(dict.fromkeys(likely)),
        tuple(map(tuple, others)),
        tuple(dict.fromkeys(unused)),
        bool(found.prose),
        any(map(is_a_question, left)),
    )
