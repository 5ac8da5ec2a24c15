"""A roster that each voter copies, changing their own line: "3. Rudi - voting for Nora". Only that line counts."""

import re
from dataclasses import dataclass, replace

from engine.orders import Refusal, Refused, Request
from mailbot.model.words import fold
from mailbot.parse.arguments import names_in
from mailbot.parse.findings import Finding
from mailbot.parse.hedges import UNSURE
from mailbot.parse.lexicon import CLOSERS, after
from mailbot.parse.mood import is_of_another_time
from mailbot.parse.nicknames import target_of
from mailbot.parse.sentences import SHOWN, Sentence
from mailbot.parse.vocabulary import Speaker, keys_of, words_of

_LONGEST_PAIR, _LONGEST_HEADING = 80, 40  # characters
_NUMBER = re.compile(r"\s*(?:(?P<number>#?\d{1,3}\s?[.):-]?|[a-z]\))|(?P<bullet>[-•*]))?\s*")
_VOTE = re.compile(
    r"(?i)(?:\s*[-–—:=>→(\[.…]+\s*|\s+)(?:is |now )?"
    r"(?:(?P<un>un-? ?vot(?:es?|ed|ing)|not voting|no vote)\b|(?P<verb>vot(?:es?|ed|ing))\b:?(?: for\b:?)?)"
)
_LINKS_A_VOTE = re.compile(r"\s*(?:[-–—:=>→(…]|\.\.)|\s+(?:is )?voting")
_REMARK = re.compile(r"\s*(?:\([^()]*\)|\[[^\[\]]*\])")
_LOOKS_BACK = re.compile(r"(?i)\b(?:final|history|example|like this|analysis|stood|imagine|suppose)\b")


@dataclass(frozen=True)
class RosterLine:
    name: str
    numbered: bool
    verb: str = ""  # as written; "" on a line with only a name
    vote: Request | None = None
    refusal: Refusal | None = None
    bare: bool = True  # nothing but a remark in brackets follows the vote


def roster_lines(speaker: Speaker, lines: list[str]) -> dict[int, RosterLine]:
    """The lines that begin with a player's name and their vote, or hold only a numbered name."""
    return {
        number: row
        for number, line in enumerate(lines)
        if (row := _roster_line(speaker, line[:SHOWN].replace("**", "")))
    }


def without_roster(lines: list[str], roster: dict[int, RosterLine]) -> list[str]:
    """The lines with the roster blanked, since a line such as "4. Uma - changed to Nora" is not the author's."""
    is_numbered = any(row.numbered and row.verb for row in roster.values())
    listed = (
        number in roster or (is_numbered and line.lstrip("* ")[:1].isdigit()) for number, line in enumerate(lines)
    )
    return ["" if is_listed else line for line, is_listed in zip(lines, listed, strict=True)]


def _roster_line(speaker: Speaker, line: str) -> RosterLine | None:
    start = _NUMBER.match(line)
    assert start
    people, numbered, voting = speaker.vocabulary.people, bool(start["number"]), _VOTE.search(line)
    end = voting.start() if voting else len(line)
    written = (_REMARK.sub("", line[begin:end]) for begin in (start.end(), 0))  # a name may begin with a digit
    if not (name := next((people[key] for own in written if (key := fold(own)) in people), None)):
        return None if voting else _two_names(speaker, line[start.end() :])
    if not voting:
        return RosterLine(name, numbered) if numbered else None
    numbered |= bool(start["bullet"])
    if not numbered and not _LINKS_A_VOTE.match(voting[0]):  # "Alf votes a lot", or "Alf, vote Nora"
        return None
    if voting["un"]:
        return RosterLine(name, numbered, voting["un"].lower(), Request("unvote"))
    row = RosterLine(name, numbered, voting["verb"].lower())
    if not (named := words_of(_REMARK.sub("", speaker.vocabulary.masked(line[voting.end() :])))):
        return row
    try:
        taken = target_of(replace(speaker, name=name), named, named)
    except Refused as refused:
        return replace(row, refusal=replace(refused.refusal, verb="vote"))
    vote, size = taken.request, taken.size
    if vote.target == name and not numbered and row.verb == "vote":  # "Nora - Vote: Nora" is a verdict on her
        return None
    bare = after(keys_of(named), CLOSERS, size) == len(named) and "?" not in line
    # The author may go on with a vote of their own: "- Alf is voting Nora, so **Vote: Alf**"
    return replace(row, vote=vote, bare=bare) if bare or name == speaker.name or start["number"] else None


def _two_names(speaker: Speaker, line: str) -> RosterLine | None:
    """The author's row in a table of votes, or "Rudi -> Nora". With no verb, it can only be asked about."""
    said = [word for word in words_of(line) if word.key.isalnum()] if len(line) < _LONGEST_PAIR else []
    named = names_in(speaker, said)
    is_a_pair = len(named) == 2 and (named[0][1], named[0][2], named[1][2]) == (0, named[1][1], len(said))
    if not is_a_pair or named[0][0] != speaker.name or re.search("[,&/]", line):
        return None
    return RosterLine(speaker.name, numbered=False, verb="votes", vote=Request("vote", named[1][0]))


def roster_finding(speaker: Speaker, lines: list[str], roster: dict[int, RosterLine], number: int) -> Finding | None:
    """The vote on a roster's line, if that is the author's own."""
    row, sentence = roster[number], Sentence(lines[number].replace("**", "").strip()[:SHOWN], [], [])
    if row.name != speaker.name or (row.verb == "voted" and not row.numbered):
        return None
    heading = _heading(lines, roster, number)
    keys = [key.removesuffix("s") for key in keys_of(words_of(heading[-SHOWN:]))]
    looks_back = bool(_LOOKS_BACK.search(heading)) or is_of_another_time(speaker, keys)
    if (looks_back and heading.endswith(":")) or not any(other.verb for other in roster.values()):
        return None
    is_current = not row.verb.endswith("voted") and (row.numbered or row.verb.endswith("voting"))
    is_current &= not (looks_back and len(heading) < _LONGEST_HEADING)
    is_sure = row.vote and is_current and row.bare and sum(other.name == row.name for other in roster.values()) == 1
    # With no vote on their line, they have taken it out, or copied a roster from before it.
    vote = None if row.refusal else row.vote or Request("unvote")
    return Finding(
        vote.word if vote else "vote", vote, sentence, doubt=None if is_sure else UNSURE, refusal=row.refusal
    )


def _heading(lines: list[str], roster: dict[int, RosterLine], number: int) -> str:
    """The line above the roster."""
    above = (lines[place].strip("* ") for place in reversed(range(max(0, number - 150), number)) if place not in roster)
    return next((line for line in above if line and not line[0].isdigit()), "")
