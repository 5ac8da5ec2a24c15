"""Find where a text's talk begins ("say:", "team:", "ask:"), and the lines in it that seem meant to be private."""

import re
from dataclasses import replace

from engine.orders import Request
from mailbot.model.commands import DEAD, LONGEST_TALK, Readers
from mailbot.model.words import fold
from mailbot.parse.lexicon import words
from mailbot.parse.sentences import END, SHOWN
from mailbot.parse.vocabulary import Speaker
from mailbot.read.markup import Line, lines_of, without_bullet

AUDIENCES: dict[str, Readers] = {"say": "everyone", "team": "team", "ask": "host"}

_LONGEST_LABEL = 200
# The markup that may stand around a label's words, and its colon.
_BEFORE, _AFTER = r"(?i)[\s*#]{0,9}(?:\[b\])?", r"\*{0,2}(?:\[/b\])? ?[:：](?:\*\*|\[/b\])?"
_LABEL = re.compile(
    rf"{_BEFORE}(?:please )?(?:(?P<say>say)(?: to (?:all|everyone))?"
    rf"|(?:to )?(?:the |my )?(?P<team>team)(?: chat)?|(?P<ask>ask)(?: (?:the )?host)?){_AFTER}"
)
_NAMED = re.compile(_BEFORE + r"(?:to )?team (?P<name>[^\s:：*\[]+(?: [^\s:：*\[]+){0,2})" + _AFTER)
TO_THE_DEAD = re.compile(rf"{_BEFORE}(?:to )?(?:the )?dead(?: chat)?{_AFTER}")
_UNLABELLED = re.compile(r"(?i)\W{0,9}(say|ask|team(?=,| [-–—] ))\b[ ,–—-]*")
_OF_AN_ORDER = words("order orders action target choice pick move decision plan")  # "team order:" is not talk
_HOST = r"(?:the |my |our |dear )?(?:host|mod|moderator|gm|referee|bot|mailbot)"
_TEAM = r"(?:the |my |our )?(?:team|team ?mates?|partners?|baddies|allies)"
_OPENING = r"(?:^|[.!?] |\(|\[)[\W_]{0,9}(?:(?:p\W?s|btw|also|and|oh|hey|hi|psst)\W{1,3}){0,2}"
_ASIDE = (
    r"{opening}(?:@{whom}\b|{whom}(?: only)? ?[:,–—-]|(?:\w+ ){{0,3}}(?:to|for) {whom}(?: only| alone)? ?[.:,)\]–—-]"
    r"|privately\b|in private\b|private\b|secretly\b|off the record|(?:just )?between (?:us|you and me)"
    r"|(?:to|for) [\w ]{{1,30}} (?:only|alone|privately|in private) ?[:,]|\w+,? (?:privately|in private) ?[:,]"
    r"|(?:please )?(?:don['’]?t|do not) (?:publish|post|share|relay|pass) (?:this|that)"
    r"|(?:tell|whisper|dm|pm) (?!everyone|all|me|us)[^:,.]{{1,30}}:|(?:my )?night (?:action|order|target)s?\b)"
    r"|\bnot (?:for )?(?:the table|the others)\b|\((?:secret|private)(?:ly)?\)"
)
_PRIVATE = {
    "everyone": re.compile(_ASIDE.format(opening=_OPENING, whom=f"(?:{_HOST}|{_TEAM})"), re.I),
    "team": re.compile(
        rf"{_OPENING}(?:@{_HOST}\b|(?:(?:\w+ ){{0,3}}(?:to|for) )?{_HOST}(?: only| alone)? ?[:,)\]–—-])", re.I
    ),
}


def talk_label(text: str, start: int = 0) -> tuple[str, int] | None:
    """The word of the "say:", "team:" or "ask:" that stands at `start`, and where its text begins."""
    label = _LABEL.match(text, start)
    return (label.lastgroup or "", label.end()) if label else None


def _stem(name: str) -> str:
    return re.sub(r"s(?=\d*$)", "", fold(name).replace("our", "or"))


def _chat_label(speaker: Speaker, line: str) -> tuple[str, int] | None:
    """The group that a "team NAME:" means, and where its text begins. An unknown name comes back as "NAME?"."""
    if speaker.out_of_play and (label := TO_THE_DEAD.match(line)):
        return DEAD, label.end()
    if not speaker.chats or not (label := _NAMED.match(line)):
        return None
    name, keys = label["name"], [fold(word) for word in label["name"].split()]
    if group := {_stem(own): group for own, group in speaker.chats.items()}.get(_stem(name)):
        return group, label.end()
    nouns = _OF_AN_ORDER.union(ability.label for ability in speaker.vocabulary.setup.abilities.values())
    is_order = any(key in nouns or speaker.vocabulary.verbs_at(keys, at) for at, key in enumerate(keys))
    return None if is_order else (f"{name}?", label.end())


def split_talk(text: str, speaker: Speaker | None = None) -> tuple[str, Request | None]:
    """Split a text at the first line that begins with a label. Returns the text above, and all the rest as talk."""
    offset = 0
    for raw in text.splitlines(keepends=True):
        if ":" in raw or "：" in raw:
            line = without_bullet(lines_of(raw[:_LONGEST_LABEL])[0].text)
            chat = None if (label := talk_label(line)) or not speaker else _chat_label(speaker, line)
            if label := label or (chat and ("team", chat[1])):
                limit = offset + 10 * LONGEST_TALK  # longer talk will be refused, so its rest needs no cleaning
                first, *others = (line.text for line in lines_of(text[offset:limit]))
                said = "\n".join([without_bullet(first)[label[1] :], *others]) + text[limit:]
                return text[:offset], Request(label[0], chat and chat[0], text=said.strip(), source=line.strip())
        offset += len(raw)
    return text, None


def split_loose_talk(speaker: Speaker, lines: list[Line]) -> tuple[list[Line], Request | None]:
    """Cut off talk whose label stands in mid-line, or has no colon. Such talk is only offered."""
    for n, line in enumerate(lines):
        text = without_bullet(line.text)
        labels = [(end.end(), label) for end in END.finditer(text) if (label := talk_label(text, end.end()))]
        if (bare := _UNLABELLED.match(text)) and bare[1].lower() not in speaker.vocabulary.people:
            labels.append((0, (bare[1].lower(), bare.end())))
        for start, (word, end) in labels[:1]:
            said = "\n".join([text[end:], *(own.broken or own.text for own in lines[n + 1 :])])
            return [*lines[:n], replace(line, text=text[:start])], Request(word, text=said.strip(), source=text[:SHOWN])
    return lines, None


def asides(text: str, to: Readers) -> list[str]:
    """The lines of some talk that are addressed to someone in private."""
    if to == "host" or len(text) > LONGEST_TALK:
        return []
    return [
        line
        for line in text.split("\n")
        if not line.startswith(">")
        and (_PRIVATE[to].search(line) or ((label := talk_label(line)) and AUDIENCES[label[0]] not in (to, "everyone")))
    ]
