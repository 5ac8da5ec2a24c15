"""Find the votes in a public post.

A post is mostly talk about votes. So a vote counts only in a few plain forms, and any other statement of the author's
own vote is reported, for the author to confirm.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from engine.orders import Refusal, Request
from mailbot.parse.markup import lines_of, rejoined
from mailbot.parse.posts.hints import hinted_vote
from mailbot.parse.posts.marks import is_marked, marked_vote
from mailbot.parse.posts.mentions import VERB, Mention, VoteClaim
from mailbot.parse.posts.retractions import retraction_in
from mailbot.parse.posts.rosters import RosterLine, roster_claim, roster_lines, without_roster
from mailbot.parse.posts.statements import stated_vote
from mailbot.parse.vocabulary import Speaker

_MOST_VERBS = 200  # in a post; the last are read, since the last vote stands

_MENTIONS_A_VOTE = re.compile(r"\[(?:u?v|unv)[\]=]|votes|" + VERB.pattern, re.I)
_UNREAD = re.compile(
    r"\[(spoiler|code|area)(?:=[^\]\n]{0,99})?\].*?(?:\[/\1\]|\Z)|```.*?(?:```|\Z)|`[^`\n]+`"
    r"|\[colou?r=\W?transparent\W?\].*?(?:\[/colou?r\]|\Z)"
    r"|(?<!\S)\|\|(?=\S)[^|\n]{1,500}(?<=\S)\|\||>![^\n]{1,500}?!<",
    re.I | re.S,
)
_TAGGED = re.compile(r"\[(v|vote|uv|unv|unvote)(?:=([^\[\]\n]{0,99})\]|\]([^\[\]\n]{0,100})(?:\[/\1\])?)", re.I)
_BOLD_TAG = re.compile(r"\[/?b\]", re.I)
_REPORTS = r"wr[io]te|writing|said|typed?|typing|posted|his|her|their|your|e\.g\.|(?:syntax|format) is"
_REPEATS_A_TAG = re.compile(rf"(?i)(?:\b(?:{_REPORTS})|\w['’]s|\b(?:why|who) (?:did|would|has) [^.,:!?\n]+) ?$")


@dataclass(frozen=True)
class PostedVotes:
    votes: tuple[Request, ...] = ()  # what counts: an unvote, a vote, or one after the other
    unclear: tuple[Refusal, ...] = ()  # attempts at a vote that the author should be told about
    likely: Request | None = None  # a vote or unvote in a form that does not count; an unvote may name its old target


def votes_in(speaker: Speaker, text: str, *, wrapped: bool = False) -> PostedVotes:
    if not _MENTIONS_A_VOTE.search(text):
        return PostedVotes()
    lines = own_lines(text, wrapped)
    roster = roster_lines(speaker, lines)
    claims = list(_claims(speaker, lines, roster))
    cast = next((claim for claim in reversed(claims) if claim.strength == "sure"), None)
    if cast and (retraction := retraction_in(speaker, without_roster(lines, roster), cast)):
        claims.insert(claims.index(cast) + 1, retraction)
    found = PostedVotes()
    for claim in claims:
        found = _with_claim(found, claim)
    return replace(found, unclear=tuple(dict.fromkeys(found.unclear)))


def if_it_differs(stated: Request | None, standing: str | None) -> Request | None:
    """A likely vote, unless it only repeats the vote that stands."""
    if stated is None or stated.word == "vote":
        return stated if stated and stated.target != standing else None
    return replace(stated, target=None) if standing and stated.target in (None, standing) else None


def roster_votes(speaker: Speaker, text: str) -> dict[str, Request]:
    """The vote that a copied roster shows for each player, whoever has posted it."""
    rows = roster_lines(speaker, own_lines(text, wrapped=False)) if _MENTIONS_A_VOTE.search(text) else {}
    return {row.name: row.vote for row in rows.values() if row.vote and row.vote.target}


def own_lines(text: str, wrapped: bool) -> list[str]:
    """The post's lines without quotes, spoilers and code, and with bold and vote tags turned into **stars**."""
    lines = lines_of(_BOLD_TAG.sub("**", _TAGGED.sub(_tag_as_bold, _UNREAD.sub("\n\n", text))))
    return [line.text for line in (rejoined(lines) if wrapped else lines) if not line.text.lstrip().startswith(">")]


def _tag_as_bold(tag: re.Match[str]) -> str:
    """A forum's vote tag is official, so it gets a line to itself, unless its sentence is reporting someone's tag."""
    name = (tag[2] or tag[3] or "").replace("*", "").strip()
    is_named = re.match(r"(?i)(?:un-? ?)?vote\b", name)
    verb = "" if is_named else "Vote: " if tag[1].lower() in ("v", "vote") else "Unvote "
    gap = "" if _REPEATS_A_TAG.search(tag.string[max(0, tag.start() - 80) : tag.start()]) else "\n\n"
    return f"{gap}**{verb}{name}**{gap}"


def _claims(speaker: Speaker, lines: list[str], roster: dict[int, RosterLine]) -> Iterator[VoteClaim]:
    """What the post says of its author's vote, from top to bottom."""
    places = [
        (number, verb)
        for number, line in enumerate(lines)
        for verb in ([None] if number in roster else VERB.finditer(line))
    ]
    for number, verb in places[-_MOST_VERBS:]:
        if verb is None:
            claim = roster_claim(speaker, lines, roster, number)
        else:
            mention = Mention(speaker, lines, number, verb)
            claim = marked_vote(mention) if is_marked(mention) else stated_vote(mention) or hinted_vote(mention)
        if claim:
            yield claim


def _with_claim(found: PostedVotes, claim: VoteClaim) -> PostedVotes:
    """Apply the next claim. It replaces an earlier vote even if it cannot be read, but an earlier unvote stays."""
    vote, cast = claim.vote, found.votes[-1] if found.votes else None
    unvotes = tuple(own for own in found.votes if not own.target)
    has_voted = (cast and cast.target) or found.unclear or (found.likely and found.likely.word == "vote")
    if claim.strength == "aside" and has_voted:
        return found
    if isinstance(vote, Refusal):
        kept = tuple(own for own in unvotes if claim.strength != "retraction" or own is not cast)
        return PostedVotes(kept, (*(own for own in found.unclear if own.reason != "retracted"), vote))
    if claim.strength == "sure" and claim.from_a_roster and cast and cast.target not in (None, vote.target):
        return PostedVotes(unvotes, likely=cast)  # the roster may be an old copy
    if claim.strength == "sure":
        return PostedVotes((*unvotes, vote)) if vote.target else PostedVotes((vote,), found.unclear)
    if cast and claim.strength != "retraction" and _agrees(vote, cast):
        return found
    return PostedVotes(unvotes, likely=vote)


def _agrees(stated: Request, cast: Request) -> bool:
    if stated.word == "unvote":
        return cast.target is None or stated.target not in (None, cast.target)
    return stated.target == cast.target
