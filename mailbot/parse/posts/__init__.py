"""Find the votes in a public post.

A post is mostly talk about votes. So a vote counts only in a few plain forms, and any other statement of the author's
own vote is reported, for the author to confirm.
"""

import re
from dataclasses import dataclass, replace

from engine.orders import Refusal, Request
from mailbot.parse.findings import Finding
from mailbot.parse.hedges import AFTERTHOUGHT
from mailbot.parse.posts.rosters import roster_finding, roster_lines, without_roster
from mailbot.parse.posts.statements import stated_vote, votes_of
from mailbot.parse.reader import read
from mailbot.parse.sentences import Sentence, sentences_of
from mailbot.parse.vocabulary import BOLD, Speaker
from mailbot.read.markup import Line, lines_of, rejoined

_MOST_TEXT, _BELOW = 5000, 4  # the characters that are read around votes; the lines read below a marked one
_MARK = re.compile(r"(?i)vote ?:|[*#!/](?:un)?vot|vot[^.*]{1,20}\*|^.{0,9}vot.{1,40}$")
_OF_A_VOTE = re.compile(
    r"(?i)\[u?n?v[\]=]|vot[eiw:]|vtoe|voet|[*m] ?(?:lynch|elim|hammer)|(?:lynch|eliminate|hammer):|\bme down"
    r"|\b(?:switch|mov)\w* (?:on)?to\b"
)
_UNREAD = re.compile(
    r"\[(spoiler|code|area)(?:=[^\]\n]{0,99})?\].*?(?:\[/\1\]|\Z)|```.*?(?:```|\Z)|`[^`\n]+`"
    r"|\[colou?r=\W?transparent\W?\].*?(?:\[/colou?r\]|\Z)"
    r"|(?<!\S)\|\|(?=\S)[^|\n]{1,500}(?<=\S)\|\||>![^\n]{1,500}?!<",
    re.I | re.S,
)
_TAGGED = re.compile(r"\[(v|vote|uv|unv|unvote)(?:=([^\[\]\n]{0,99})\]|\]([^\[\]\n]{0,100})(?:\[/\1\])?)", re.I)
_REPORTS = r"wr[io]te|writing|said|typed?|typing|posted|his|her|their|your|e\.g\.|(?:syntax|format) is"
_REPEATS_A_TAG = re.compile(rf"(?i)(?:\b(?:{_REPORTS})|\w['’]s|\b(?:why|who) (?:did|would|has) [^.,:!?\n]+) ?$")


@dataclass(frozen=True)
class PostedVotes:
    votes: tuple[Request, ...] = ()  # what counts: an unvote, a vote, or one after the other
    unclear: tuple[Refusal, ...] = ()  # attempts at a vote that the author should be told about
    likely: Request | None = None  # a vote or unvote in a form that does not count; an unvote may name its old target


def votes_in(speaker: Speaker, text: str, *, wrapped: bool = False) -> PostedVotes:
    if not _OF_A_VOTE.search(text):
        return PostedVotes()
    speaker, lines = replace(speaker, public=True), own_lines(text, wrapped)
    roster = roster_lines(speaker, lines)
    numbers, sentences = _near_a_vote(speaker, without_roster(lines, roster))
    findings, votes = read(speaker, sentences, votes_of)[0], PostedVotes()
    places = [(numbers[own.sentence.row - 1], own) for own in findings]
    places += [(n, own) for n in roster if (own := roster_finding(speaker, lines, roster, n))]
    for _, finding in sorted(places, key=lambda place: place[0]):
        votes = _with(votes, finding)
    below, cast = sentences[findings[-1].sentence.number + 1 :] if findings else sentences, votes.votes[-1:]
    if (likely := votes.likely) and likely.target and findings and findings[-1].doubt is AFTERTHOUGHT:  # "I mean Nora"
        named = (name for own in below[:3] for name, at, _ in own.names if own.key(at - 1) != "not")
        target = next((name for name in named if name != likely.target), likely.target)
        return replace(votes, likely=replace(likely, target=target))
    for sentence in reversed(below):
        is_open = not (cast and cast[0].target) or {"instead", "actually"} & {*sentence.keys}
        stated = stated_vote(speaker, sentences, sentence) if is_open else None
        unvotes = tuple(own for own in votes.votes if not own.target)
        if isinstance(stated, Refusal):
            return PostedVotes(unvotes, (stated,))
        if stated and all(stated.target != own.target for own in cast):
            return PostedVotes(unvotes, likely=stated)
    return votes


def _near_a_vote(speaker: Speaker, lines: list[str]) -> tuple[list[int], list[Sentence]]:
    """The numbers and sentences of the lines that may hold a vote, lead up to one, or take a marked one back."""
    written, near = [n for n, line in enumerate(lines) if line.strip()], dict[int, str]()
    places = [(bool(_MARK.search(lines[n])), place) for place, n in enumerate(written) if _OF_A_VOTE.search(lines[n])]
    for is_marked, place in sorted(places, reverse=True)[:100]:  # marks first, and the later before the earlier
        leads_in = written[place] and lines[written[place] - 1].rstrip("* ").endswith((":", ","))
        has_room = sum(map(len, near.values())) < _MOST_TEXT
        for n in written[place - leads_in : place + 1 + _BELOW * is_marked] if has_room else ():
            end = max((mark.end() + 500 for mark in _MARK.finditer(lines[n])), default=0)
            near[n] = lines[n][: max(end, _MOST_TEXT // 2)][-_MOST_TEXT // 2 :]
    spaced = (text for n in sorted(near) for text in ([""] * (n - 1 not in near) + [near[n]]))
    return sorted(near), list(sentences_of(speaker, [Line(text) for text in spaced]))


def if_it_differs(stated: Request | None, standing: str | None) -> Request | None:
    """A likely vote, unless it only repeats the vote that stands."""
    if stated is None or stated.word == "vote":
        return stated if stated and stated.target != standing else None
    return replace(stated, target=None) if standing and stated.target in (None, standing) else None


def roster_votes(speaker: Speaker, text: str) -> dict[str, Request]:
    """The vote that a copied roster shows for each player, whoever has posted it."""
    rows = roster_lines(speaker, own_lines(text, wrapped=False)) if _OF_A_VOTE.search(text) else {}
    return {row.name: row.vote for row in rows.values() if row.vote and row.vote.target}


def own_lines(text: str, wrapped: bool) -> list[str]:
    """The post's lines without quotes, spoilers and code, and with bold and vote tags turned into **stars**."""
    lines = lines_of(BOLD.sub("**", _TAGGED.sub(_tag_as_bold, _UNREAD.sub("\n\n", text))))
    return [line.text for line in (rejoined(lines) if wrapped else lines) if not line.text.lstrip().startswith(">")]


def _tag_as_bold(tag: re.Match[str]) -> str:
    """A forum's vote tag is official, so it gets a line to itself, unless its sentence is reporting someone's tag."""
    name = (tag[2] or tag[3] or "").replace("*", "").strip()
    is_named = re.match(r"(?i)(?:un-? ?)?vote\b", name)
    verb = "" if is_named else "Vote: " if tag[1].lower() in ("v", "vote") else "Unvote "
    gap = "" if _REPEATS_A_TAG.search(tag.string[max(0, tag.start() - 80) : tag.start()]) else "\n\n"
    return f"{gap}**{verb}{name}**{gap}"


def _with(found: PostedVotes, finding: Finding) -> PostedVotes:
    """Apply the next vote. It replaces an earlier one even if it cannot be read, but an earlier unvote stays."""
    unvotes, cast = tuple(own for own in found.votes if not own.target), found.votes[-1] if found.votes else None
    vote = finding.request and replace(finding.request, source=finding.sentence.source.replace("*", ""))
    if vote and finding.is_sure:
        if not finding.sentence.words and cast and cast.target not in (None, vote.target):
            return PostedVotes(unvotes, likely=cast)  # the roster may be an old copy
        return PostedVotes((*unvotes, vote)) if vote.target else PostedVotes((vote,), found.unclear)
    if vote and finding.may_be_meant and finding.as_refusal().reason not in ("choice", "condition", "later_phase"):
        is_a_remark = not finding.sentence.words and (cast or found.unclear or found.likely)
        return found if is_a_remark else PostedVotes(unvotes, likely=vote)
    return PostedVotes(unvotes, (finding.as_refusal(),))
