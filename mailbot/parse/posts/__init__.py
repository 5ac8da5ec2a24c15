"""Find the votes in a public post.

A post is mostly talk about votes. So a vote counts only in a few plain forms, and any other statement of the author's
own vote is reported, for the author to confirm.
"""

import re
from dataclasses import dataclass, replace

from engine.orders import Refusal, Request
from mailbot.parse.findings import Finding
from mailbot.parse.markup import Line, lines_of, rejoined
from mailbot.parse.posts.rosters import roster_finding, roster_lines, without_roster
from mailbot.parse.posts.statements import corrected_vote, stated_vote
from mailbot.parse.reader import read
from mailbot.parse.sentences import sentences_of
from mailbot.parse.vocabulary import BOLD, Speaker

_MOST_LINES, _LONGEST_LINE, _BELOW = 60, 4000, 5  # the last lines that are read; the lines read below a vote's verb
_OF_A_VOTE = re.compile(
    r"\[u?n?v[\]=]|vot[eiw:]|vtoe|voet|\*(?:lynch|elim|hammer)|(?:lynch|elim|hammer)\w*:|m (?:lynch|elim|hammer)|\b(?:switch|mov)\w* (?:on)?to\b|\bme down",
    re.I,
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
    own = [(n, line) for n, line in enumerate(without_roster(lines, roster)) if line.strip()]
    near = {n + step for n, (_, line) in enumerate(own) for step in _reach(line, own[n - 1][1])}
    kept = [row for n, row in enumerate(own) if n in near or (n == len(own) - 1 and n - 1 in near)][-_MOST_LINES:]
    numbers = {n for n, _ in kept}
    spaced = (part for n, line in kept for part in ([line] if n - 1 in numbers else ["", line]))
    sentences = list(sentences_of(speaker, (Line(line[-_LONGEST_LINE:]) for line in spaced)))
    findings, votes = read(speaker, sentences).findings, PostedVotes()
    places = [(kept[one.sentence.row - 1][0], one) for one in findings]
    places += [(n, one) for n in roster if (one := roster_finding(speaker, lines, roster, n))]
    for _, finding in sorted(places, key=lambda place: place[0]):
        votes = _with(votes, finding)
    last = findings[-1].sentence.number if findings else -1
    if votes.likely and votes.likely.target and findings and findings[-1].as_refusal().reason == "afterthought":
        return replace(votes, likely=corrected_vote(speaker, sentences, votes.likely, last) or votes.likely)
    for sentence in reversed(sentences[last + 1 :]):
        if stated := stated_vote(speaker, sentences, sentence):
            cast = votes.votes[-1].target if votes.votes else None
            if not cast or (stated.target != cast and not {"instead", "actually"}.isdisjoint(sentence.keys)):
                return PostedVotes(tuple(one for one in votes.votes if not one.target), likely=stated)
    return votes


def _reach(line: str, above: str) -> range:
    """The lines to read for one that may hold a vote: it, a lead-in above it, and after a mark those that may undo it."""
    is_marked = "**" in line or ":" in line or len(line) < 40
    return (
        range(-above.rstrip("* ").endswith((":", ",")), _BELOW if is_marked else 1)
        if _OF_A_VOTE.search(line)
        else range(0)
    )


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
