"""Read a vote count as hosts and other counters write it. A line with any doubt in it enters no vote.

A line is either a wagon, "Nora (2): Rudi, Carl", or a single vote, "Rudi votes Nora".
"""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from engine.orders import NOBODY, Refusal, Refused
from mailbot.model.readings import CountLine
from mailbot.model.words import fold
from mailbot.parse.lexicon import NO_VOTE
from mailbot.read.markup import lines_of

_SHOWN = 200
_MARKUP = re.compile(
    r"\[/?(?:[bius*]|url|size|font|center|list|area|post|quote|code)(?:=[^\]\n]*)?\]|\*\*|<https?:[^>\s]*>", re.I
)
_STRUCK = re.compile(r"\[s(?:trike)?\].*?\[/s(?:trike)?\]|~~.*?~~", re.I)
_BULLET = re.compile(r"(?:[-*•>|] *|\d{1,3}[.)] *)+")
_REMARK = re.compile(r" *(?:\([^()]*\)|\[[^\[\]]*\]|\bL-\d+\b|<-+.*| #\d+)")
_NOT_VOTING = r"(?P<idle>not voting|no votes?|non-?voters|unvoted|yet to vote)"
_NUMBER = r"(?P<number>\d{1,3})"
_GAP = r" ?[:–—-]? ?"
_WAGONS = [
    re.compile(pattern, re.I)
    for pattern in (
        rf"{_NOT_VOTING} ?(?:[(\[]{_NUMBER}[)\]])?{_GAP}(?P<voters>.*)",
        rf"{_NUMBER} votes? (?:for|on) (?P<target>.+?): *(?P<voters>.*)",
        rf"(?P<target>.+?){_GAP}[(\[]{_NUMBER}(?: votes?|/\d+|, L-\d+)?[)\]](?: ?\(L-\d+\))?{_GAP}(?P<voters>.*)",
        rf"(?P<target>.+?)(?::| [–—-]) {_NUMBER}(?: votes?)? *(?:[:–—-] *(?P<voters>.*)|\((?P<within>.*)\))",
    )
]
_SINGLE = re.compile(
    r"(?P<voter>.+?)(?: *[:–—-]+>? *| +)(?:is )?(?:(?P<un>un-?vot(?:es?|ed|ing)|not voting)\b.*"
    r"|(?:vot(?:es?|ed|ing)\b:?(?: for\b:?)?) *(?P<target>.*))",
    re.I,
)

NameLookup = Callable[[str], str]  # returns the player whom some words name, or raises Refused


def count_lines(text: str, named: NameLookup) -> tuple[CountLine, ...]:
    read = [_line(line.text.strip(), named) for line in lines_of(text) if re.search(r"\w", _MARKUP.sub("", line.text))]
    # Of several single votes by one voter, the last stands. But a count that has a voter on two wagons is wrong.
    listed = Counter(voter for line, is_wagon in read if is_wagon for voter, _ in set(line.votes))
    return tuple(
        replace(line, votes=(), refusal=Refusal("count_twice", names=twice))
        if (twice := tuple(voter for voter, _ in line.votes if is_wagon and listed[voter] > 1))
        else line
        for line, is_wagon in read
    )


def _line(written: str, named: NameLookup) -> tuple[CountLine, bool]:
    plain = " ".join(_MARKUP.sub("", _STRUCK.sub("", written[:2000])).split())
    plain, source = plain[bullet.end() :] if (bullet := _BULLET.match(plain)) else plain, written[:_SHOWN]
    single, wagon = _SINGLE.fullmatch(plain), next(filter(None, (own.fullmatch(plain) for own in _WAGONS)), None)
    try:
        if wagon and not (single and _names_a_player(single["voter"], named) and not wagon.groupdict().get("idle")):
            return CountLine(source, _wagon(wagon.groupdict(), named)), True
        if single and (single["un"] or single["target"].strip("_?.- ")):
            target = None if single["un"] else _target(single["target"], named)
            return CountLine(source, ((_name(single["voter"], named), target),)), False
    except Refused as refused:
        return CountLine(source, refusal=refused.refusal), False
    return CountLine(source, refusal=Refusal("count_line")), False


def _names_a_player(words: str, named: NameLookup) -> bool:
    try:
        return not words.strip().isdecimal() and bool(named(words))
    except Refused:
        return False


def _wagon(parts: dict[str, str | None], named: NameLookup) -> tuple[tuple[str, str | None], ...]:
    target = None if parts.get("idle") else _target(parts["target"] or "", named)
    listed = (parts.get("within") or parts["voters"] or "").strip(". ")
    listed = listed[1:-1] if re.fullmatch(r"\([^()]*\)", listed) else listed
    names = [own for own in re.split(r"[,;](?![^()]*\))", listed) if re.search(r"\w", own) and fold(own) not in NO_VOTE]
    if names and not _names_exactly(names[-1], named):
        names[-1:] = filter(str.strip, re.split(r"(?:^| )(?:and|&) ", names[-1]))
    voters = list(dict.fromkeys(_name(own, named) for own in names))
    if parts["number"] and int(parts["number"]) != len(voters):
        raise Refused(Refusal("count_sum", number=int(parts["number"]), limit=len(voters)))
    return tuple((voter, target) for voter in voters)


def _names_exactly(words: str, named: NameLookup) -> bool:
    return _names_a_player(words, named) and fold(named(words)) == fold(words)


def _target(words: str, named: NameLookup) -> str:
    return NOBODY if fold(_REMARK.sub("", words)) in NO_VOTE else _name(words, named)


def _name(words: str, named: NameLookup) -> str:
    """The player whom the words name. A post's number or a remark after the name is ignored."""
    return named(words if _names_exactly(words, named) else _REMARK.sub("", words).strip(" .:"))
