"""Cut the text of a message, as in "message Japan: hello", out of its line. That text is never read for orders."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from mailbot.parse.by_hand import with_free_texts
from mailbot.parse.cues import cues_in
from mailbot.parse.mentions import mentions_in
from mailbot.parse.sentences import END, QUOTATION, sentence_of
from mailbot.parse.vocabulary import Speaker, keys_of, words_of
from mailbot.read.markup import STYLE, Line

_LONGEST_HEAD, _SHORT, _MOST_TRIES = 300, 40, 20  # characters; characters of a label; lines tried as loose messages
_BEGINS = re.compile(r"(?i)[:：](?![)(])| [-–—]+>? |,? (?:that|saying|to say|should say|reads?|with)\b,? |$")
_INTRODUCTION = re.compile(
    r"(?i)^(?:\[b\])?(?:text|message|msg|body)\W?:(?:\[/b\])?"
    r"|^(?:\[/\w+\]|[\s,:*–—-])*(?:(?:(?:please|this)(?= ?[:–—-])|for me|that|saying)\b[\s,:–—-]*){0,3}"
)


def without_messages(speaker: Speaker, lines: list[Line]) -> Iterator[Line]:
    """The lines, with each message's text moved into `Line.message`. A text runs to the end of its line."""
    vocabulary, lines = speaker.vocabulary, with_free_texts(speaker, lines)
    texts, tries, taken, above, last = vocabulary.text_verbs - vocabulary.free_verbs, _MOST_TRIES, 0, "", None
    may_send = speaker.kit and not (texts & vocabulary.needs_text).isdisjoint(speaker.kit.meanings)
    for n, line in enumerate(lines):
        below = next((i for i in range(n + 1, min(n + 3, len(lines))) if lines[i].text.strip()), 0)
        line = Line("") if taken == n > 0 else replace(line, follows_a_message=bool(last and last.message))
        is_read = bool(texts and line.text.strip()) and not line.text.startswith(">") and line.message is None
        last = _strict(speaker, line) if is_read else None
        if not last and is_read and may_send and (tries := tries - 1) >= 0:
            last = _loose(speaker, line, above, lines[below].text if below else "")
        keys = keys_of(words_of(lines[below].text[:_SHORT])) if last and not last.message and below else None
        is_an_order = keys and len(keys) < 5 and any(v not in texts for v, _ in speaker.vocabulary.verbs_at(keys, 0))
        if last and keys and not is_an_order:
            last, taken = replace(last, message=_unquoted(lines[below].text), loose=True), below
        yield last or line
        above = "" if last else line.text.strip() or above


def _strict(speaker: Speaker, line: Line) -> Line | None:
    """A text that follows a colon, in a sentence with a verb that takes one and a word for whom it is."""
    vocabulary = speaker.vocabulary
    has_a_verb = not vocabulary.text_words.isdisjoint(re.findall(r"[^\W_]+", line.text.lower()))
    masked = vocabulary.masked(line.text) if has_a_verb else ""
    for colon in islice(re.finditer(r"[:：](?!(?<=\d:)\d)", masked), 6):
        keys = keys_of(words_of(END.split(masked[: colon.start()][-_LONGEST_HEAD:])[-1]))
        verbs = (hit for at in range(len(keys)) for hit in vocabulary.verbs_at(keys, at))
        stop = next((stop for verb, stop in verbs if verb in vocabulary.text_verbs), len(keys))
        if "cancel" not in keys and 0 < len(set(keys[stop:]) - {":", "to", "for"}) < 7:
            head, text = line.text[: colon.start()], line.text[colon.end() :].strip()
            for tag in STYLE.finditer(head):  # markup that began in the head ends after the text
                text = re.sub(rf"(?i)\[/{re.escape(tag[2])}\]$", "", text).rstrip()
            if (quoted := QUOTATION.match(text)) and quoted[1] and (rest := text[quoted.end() :].strip(" .")):
                return replace(line, text=f"{head} - {rest}", message=quoted[1], loose=True)
            stars = re.match(r"\s*(\*+)[^*]*$", head)
            return replace(line, text=head, message=text.removesuffix(stars[1]).rstrip() if stars else text)
    return None


def _loose(speaker: Speaker, line: Line, above: str, below: str) -> Line | None:
    """A text in quotation marks, or one that follows words which speak of a message and say for whom it is."""
    text, quoted, label = line.text, QUOTATION.search(line.text), above * (len(above) < _SHORT)  # as "To: Japan" is
    if text.endswith("?") and text.lower().startswith(("if ", "what", "does", "can i", "would", "when", "will")):
        return None
    for cut in sorted(islice(_BEGINS.finditer(text), 8), key=lambda cut: cut[0] != ":"):
        head, rest = text[: cut.start()], text[cut.end() :].strip()
        is_whole = not quoted or (cut[0] == ":" and quoted.start() > cut.end() + 1)
        has_a_text = rest or (below and (cut[0] or len(text) < _SHORT))
        opening = f"{label} {END.split(head.rstrip('.?!'))[-1]}"
        if is_whole and has_a_text and _is_a_head(speaker, opening, quoted=cut[0] == ":" and not rest):
            return replace(line, text=head, message=_unquoted(rest), loose=True)
    rest = f"{text[: quoted.start()]} {text[quoted.end() :]}".strip() if quoted else ""
    if quoted and _is_a_head(speaker, rest if len(rest) > _SHORT else f"{above} {rest} {below}", quoted=True):
        return replace(line, text=rest or "this", message=quoted[1] or quoted[2], loose=True)
    return None


def _is_a_head(speaker: Speaker, text: str, *, quoted: bool = False) -> bool:
    """Whether these words name an addressee, and either speak of sending or have "to" or "for" before that name."""
    head = sentence_of(speaker, text[-_LONGEST_HEAD:])
    addressees = {name for menu in speaker.menus() if "text" in menu.form for name in (*menu.roles, *menu.targets)}
    cues = cues_in(speaker, head)
    places = [own.start for own in mentions_in(speaker, {head: cues}) if own.name in addressees]
    is_addressed = any({"to", "for"} & {*head.keys[head.part(at).start : at]} for at in places)
    has_a_cue = any(cue.verb in speaker.vocabulary.text_verbs for cue in cues)
    return bool(places) and (has_a_cue or (is_addressed and (quoted or len(head.keys) < 8)))


def _unquoted(text: str) -> str:
    whole = QUOTATION.fullmatch(text := _INTRODUCTION.sub("", text.strip()).strip())
    return whole[1] or whole[2] if whole else text
