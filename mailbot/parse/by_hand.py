"""Read the orders that the host resolves. Their text is for a person, so it is kept whole and never interpreted."""

import re
from dataclasses import replace

from engine.orders import Request
from mailbot.parse.clause import orders_in
from mailbot.parse.courtesy import is_all_courtesy
from mailbot.parse.replies import yes_or_no
from mailbot.parse.sentences import Sentence, sentence_of
from mailbot.parse.vocabulary import Speaker
from mailbot.read.markup import STYLE, Line, without_bullet

_LABEL = re.compile(
    r"(?i)(?P<phase>[nd](?:ight |ay )?\d{1,3}\b)?[ :,–—-]*(?:(?:my|our|the|team|night|final|new|next|another) ){0,3}"
    r"(?P<verb>[^\W\d_]+(?: [^\W\d_]+)??)(?: \d| (?:for )?tonight)? ?[:：]"
)
_LONGEST_COMMAND = 80  # characters of a line below an order's text that is tried as a command of its own


def _label(speaker: Speaker, line: Line) -> tuple[str, str] | None:
    """If a line begins like "order:", that head in its plain words, and the text after it."""
    raw = without_bullet(line.text).strip()
    head, colon, text = re.split(r"([:：](?!\W*(?:order|action)s?\W*[:：]))|$", raw, maxsplit=1, flags=re.I)
    found = _LABEL.fullmatch(STYLE.sub("", head).strip("*#_ ") + (colon or ""))
    if not found or found["verb"].lower() not in speaker.vocabulary.free_verbs:
        return None
    for tag in (*(f"[/{own[2]}]" for own in STYLE.finditer(head)), "**" * ("**" in head)):  # markup that opens the line
        text = text.strip().removeprefix(tag) if text.strip().startswith(tag) else text.strip().removesuffix(tag)
    return f"{found['phase'] or ''} {found['verb']}".strip(), text.strip()


def _is_a_command(speaker: Speaker, line: Line) -> bool:
    found = (
        orders_in(speaker, sentence_of(speaker, without_bullet(line.text))) if len(line.text) < _LONGEST_COMMAND else []
    )
    return bool(found) and all(own.is_sure and own.bare for own in found)


def with_free_texts(speaker: Speaker, lines: list[Line]) -> list[Line]:
    """Move the text of each "order: ..." into its line's `message`. It runs to the next order, command or farewell."""
    kept: list[Line] = []
    text: list[str] | None = None
    for n, line in enumerate(lines if speaker.vocabulary.free_verbs else ()):
        if not line.text.startswith(">") and (label := _label(speaker, line)):
            kept.append(replace(line, text=label[0], broken="", message=label[1]))
            text = [label[1]]
        elif text is None or _is_a_command(speaker, line) or _is_a_farewell(speaker, lines[n:], text):
            kept += [line] if text is None else [Line(""), line]
            text = None
        elif not line.text.startswith(">"):
            text.append(line.text.strip())
            kept[-1] = replace(kept[-1], message=" / ".join(filter(None, text)))
    return kept or lines


def _is_a_farewell(speaker: Speaker, rest: list[Line], text: list[str]) -> bool:
    return any(text) and len(rest) < 6 and is_all_courtesy("\n".join(line.text for line in rest), speaker.name)


def with_own_words(speaker: Speaker, request: Request, said: list[Sentence]) -> Request:
    """Give an order that has no text all that its writer has said, so that the host does not miss a part of it."""
    if request.text is not None or request.word not in speaker.vocabulary.hand_verbs or not said:
        return request
    return replace(request, text=whole_of(said))


def offered_whole(speaker: Speaker, prose: list[Sentence]) -> Request | None:
    """Prose as an order in free words, if the writer may give one. By day, it has to name somebody."""
    verb = next((menu.verb for menu in speaker.menus() if menu.form == "text"), None)
    is_meant = speaker.phase.startswith("N") or any(sentence.names for sentence in prose)
    if not (verb and is_meant) or all(sentence.asks for sentence in prose):
        return None
    if whole_of(prose).isdigit() or yes_or_no(whole_of(prose))[0] is not None:  # it answers some question
        return None
    return Request(verb, text=whole_of(prose), source=prose[0].source)


def whole_of(sentences: list[Sentence]) -> str:
    return " / ".join(dict.fromkeys(sentence.line.text.strip() for sentence in sentences))
