"""Cut the text of a message, as in "message Japan: hello", out of its line. That text is never read for orders."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from mailbot.parse.cues import cues_in
from mailbot.parse.markup import STYLE, Line
from mailbot.parse.mentions import mentions_in
from mailbot.parse.sentences import END, sentence_of
from mailbot.parse.vocabulary import Speaker, keys_of, words_of

_LONGEST_HEAD, _MOST_TRIES = 300, 40
_QUOTED = re.compile(r"""(?<!\w)(?:["“„«](?P<text>[^"“”«»]+)["”“»]|['‘](?P<single>\w.+?)['’](?!\w))""")
_BEGINS = re.compile(r"(?i)[:：](?![)(])| [-–—]+ |,? (?:that|saying|to say|should say|reads?|with)\b,? |$")
_INTRODUCTION = re.compile(r"(?i)^[\s,:–—-]*(?:(?:please|for me|that|saying|to say)\b[\s,:]*){0,3}")


def without_messages(speaker: Speaker, lines: list[Line]) -> Iterator[Line]:
    """The lines, with each message's text moved into `Line.message`. A text runs to the end of its line."""
    vocabulary, tries, taken, above = speaker.vocabulary, 0, -1, ""
    may_send = bool(vocabulary.text_verbs) and any("text" in menu.form for menu in speaker.menus())
    for n, line in enumerate(lines):
        below = next((i for i in range(n + 1, min(n + 3, len(lines))) if lines[i].text.strip()), None)
        found = _strict(speaker, line) if vocabulary.text_verbs and not line.text.startswith(">") else None
        if not found and may_send and line.text.strip() and n != taken and (tries := tries + 1) < _MOST_TRIES:
            found = _loose(speaker, line, above, lines[below].text if below else "")
        if found and not found.message and below and not _opens_with_a_verb(speaker, lines[below].text):
            text = re.sub(r"(?i)^(?:text|message|msg|body|content)\W?: *", "", lines[below].text.strip())
            found, taken = replace(found, message=_unquoted(text), loose=True), below
        yield found or (Line("") if n == taken else line)
        above = "" if found else line.text.strip() or above


def _opens_with_a_verb(speaker: Speaker, text: str) -> bool:
    keys = keys_of(words_of(text[:_LONGEST_HEAD]))
    return len(keys) < 5 and any(
        v not in speaker.vocabulary.text_verbs for v, _ in speaker.vocabulary.verbs_at(keys, 0)
    )


def _strict(speaker: Speaker, line: Line) -> Line | None:
    """A text that follows a colon, in a sentence with a verb that takes one and a word for whom it is."""
    vocabulary, masked = speaker.vocabulary, speaker.vocabulary.masked(line.text)
    if vocabulary.text_words.isdisjoint(re.findall(r"[^\W_]+", masked.lower())):
        return None
    for colon in islice(re.finditer("[:：]", masked), 6):
        keys = keys_of(words_of(END.split(masked[: colon.start()][-_LONGEST_HEAD:])[-1]))
        verbs = (hit for at in range(len(keys)) for hit in vocabulary.verbs_at(keys, at))
        stop = next((stop for verb, stop in verbs if verb in vocabulary.text_verbs), len(keys))
        if "cancel" not in keys and 0 < len(set(keys[stop:]) - {":", "to", "for"}) < 4:
            head, text = line.text[: colon.start()], line.text[colon.end() :].strip()
            for tag in STYLE.finditer(head):  # markup that began in the head ends after the text
                text = re.sub(rf"(?i)\[/{re.escape(tag[2])}\]$", "", text).rstrip()
            stars = re.match(r"\s*(\*+)[^*]*$", head)
            quoted = _QUOTED.match(text)
            if quoted and text[quoted.end() :].strip(" .") and not quoted["single"]:
                return replace(line, text=f"{head} . {text[quoted.end() :]}", message=quoted["text"], loose=True)
            return replace(line, text=head, message=text.removesuffix(stars[1]).rstrip() if stars else text)
    return None


def _loose(speaker: Speaker, line: Line, above: str, below: str) -> Line | None:
    """A text in quotation marks, or one that follows words which speak of a message and say for whom it is."""
    text, label = line.text, above if len(above) < 40 else ""  # "To: Japan" may have a line to itself
    if text.rstrip().endswith("?") and text.lower().startswith(("if ", "what", "does", "can i", "would")):
        return None
    quoted = _QUOTED.search(text)
    cuts = sorted(islice(_BEGINS.finditer(text), 8), key=lambda cut: cut[0].strip() != ":")
    for cut in (own for own in cuts if own[0] == ":" or not quoted):
        rest = text[cut.end() :].strip()
        is_whole = not quoted or (quoted.start() > cut.end() + 1 and not quoted["single"])
        head = f"{label} {END.split(text[: cut.start()].rstrip('.?!'))[-1]}"
        if is_whole and (rest or (below and (cut[0] or len(text) < 40))) and _is_a_head(speaker, head):
            return replace(line, text=text[: cut.start()], message=_unquoted(rest), loose=True)
    rest = f"{text[: quoted.start()]} {text[quoted.end() :]}".strip() if quoted else ""
    if quoted and _is_a_head(speaker, rest if len(rest) > 40 else f"{above} {rest} {below}", quoted=True):
        return replace(line, text=rest or "this", message=quoted["text"] or quoted["single"], loose=True)
    if ":" in text and _is_a_head(speaker, text.partition(":")[0]) and text.partition(":")[2].strip():
        return replace(line, text=text.partition(":")[0], message=_unquoted(text.partition(":")[2]), loose=True)
    return None


def _is_a_head(speaker: Speaker, text: str, *, quoted: bool = False) -> bool:
    """Whether these words name an addressee, and speak of sending or begin with "To"."""
    head = sentence_of(speaker, text[-_LONGEST_HEAD:])
    menus = [menu for menu in speaker.menus() if "text" in menu.form]
    named = mentions_in(speaker, [head], {head: (cues := list(cues_in(speaker, head)))})
    places = [own.start for own in named if any(own.name in (*menu.roles, *menu.targets) for menu in menus)]
    is_addressed = any(not {"to", "for"}.isdisjoint(head.keys[head.start_of_part(at) : at]) for at in places)
    has_a_cue = any(cue.verb in speaker.vocabulary.text_verbs for cue in cues)
    return bool(places) and (has_a_cue or (is_addressed and (quoted or len(head.keys) < 8)))


def _unquoted(text: str) -> str:
    text = _INTRODUCTION.sub("", text).strip()
    return (whole["text"] or whole["single"]) if (whole := _QUOTED.fullmatch(text)) else text
