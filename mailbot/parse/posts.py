"""The votes in a public post. Only a marked vote counts, or a line that is a vote and nothing else.

A post is mostly talk about votes, so nothing is proposed, and one sentence casts no doubt on another.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from engine.orders import Refusal, Refused, Request
from mailbot.parse.arguments import arguments, names_in
from mailbot.parse.hedges import doubt_before, doubt_of_mark
from mailbot.parse.lexicon import AUXILIARIES, CLOSERS, HEDGES, LATER, NOT_NAMES, after, words
from mailbot.parse.markup import lines_of, rejoined
from mailbot.parse.names import match
from mailbot.parse.nicknames import nicknamed
from mailbot.parse.reader import END, SHOWN
from mailbot.parse.vocabulary import Speaker, Word, keys_of, words_of

_MOST_VERBS = 200  # in a post; the last are read, since the last vote stands
_AROUND = 200  # characters on either side of a verb that are looked at
_LONGEST_NAME = 4  # words

_OF_A_VOTE = re.compile(r"vote|lynch|elim|\[(?:u?v|unv)[\]=]", re.I)
_UNREAD = re.compile(
    r"\[(spoiler|code|area)(?:=[^\]\n]{0,99})?\].*?(?:\[/\1\]|\Z)|```.*?(?:```|\Z)|`[^`\n]+`"
    r"|(?<!\S)\|\|(?=\S)[^|\n]{1,500}(?<=\S)\|\||>![^\n]{1,500}?!<",
    re.I | re.S,
)
_TAGGED = re.compile(r"\[(v|vote|uv|unv|unvote)(?:=([^\[\]\n]{0,99})\]|\]([^\[\]\n]{0,100})(?:\[/\1\])?)", re.I)
_BOLD_TAG = re.compile(r"\[/?b\]", re.I)
_VERB = re.compile(
    r"(?<![^\W_])(?P<verb>(?P<un>un-? ?)?vote|lynch|eliminate)(?![^\W_]|['’-]\w)(?! ?-?(?:counts?|tally|totals?)\b)"
    r"(?P<colon>\*{0,2} ?[:：])?(?:[;,] )?",
    re.I,
)
_OPENS_A_MARK = re.compile(r"(?:##\s?|(?<![^\W_])\*{1,3}(?:/|(?:I|confirm|final) )?)$", re.I)
_AFTER_AN_UNVOTE = re.compile(r"(?:\*|##)un-? ?vote\b[^*]{0,60}$", re.I)  # "**Unvote Alf, vote Nora**"
_OPENS_A_LINE = re.compile(r"\s*(?:I |un-? ?vote\W{1,3}(?:and )?)?", re.I)
_MAYBE = words("maybe perhaps probably might could")
_TURNS = re.compile(r"(?i)\b(?:that said|make that|first|this)\W*$")  # of phrase, before a vote of one's own
_PLANS = words("intent intend intending intention")
_OF_THE_VOTE = words("stays stands remains with or")
_IFS = words("if unless")
_IN_JEST = re.compile(r"\W*(?:(?:(?:just|only) )?(?:kidding|joking)|jk)\b")

Votes = tuple[tuple[Request, ...], tuple[Refusal, ...]]


def votes_in(speaker: Speaker, text: str, *, wrapped: bool = False) -> Votes:
    """The votes in the order in which they were cast, and the tries at one that their author should hear of."""
    if not _OF_A_VOTE.search(text):
        return (), ()
    votes: list[Request] = []
    unclear: list[Refusal] = []
    for above, line, verb in list(_verbs(text, wrapped))[-_MOST_VERBS:]:
        source = line[verb.start() : verb.start() + SHOWN].split("**")[0] if "**" in line[verb.end() :] else ""
        source = (source or line[verb.start() : verb.start() + SHOWN].replace("*", "")).strip(" :")
        try:
            if vote := _vote_at(speaker, above, line, verb):
                votes.append(replace(vote, source=source))
                unclear = [] if vote.target else unclear  # they have said it again, and clearly
        except Refused as refused:
            unclear.append(replace(refused.refusal, source=source, verb="unvote" if verb["un"] else "vote"))
    return tuple(votes), tuple(dict.fromkeys(unclear))


def _verbs(text: str, wrapped: bool) -> Iterator[tuple[str, str, re.Match[str]]]:
    """Each word that may begin a vote, with its line and the one above."""
    lines, above = lines_of(_BOLD_TAG.sub("**", _TAGGED.sub(_on_its_own_line, _UNREAD.sub("\n\n", text)))), ""
    for line in (line.text for line in (rejoined(lines) if wrapped else lines)):
        if not line.lstrip().startswith(">"):
            yield from ((above, line, verb) for verb in _VERB.finditer(line))
        above = line


def _on_its_own_line(tag: re.Match[str]) -> str:
    """A forum's own tag is official, whatever is said around it."""
    name = (tag[2] or tag[3] or "").replace("*", "").strip()
    verb = "" if _VERB.match(name) else "Vote: " if tag[1].lower() in ("v", "vote") else "Unvote "
    return f"\n\n**{verb}{name}**\n\n"


def _vote_at(speaker: Speaker, above: str, line: str, verb: re.Match[str]) -> Request | None:
    """None if it is only talk. Raises Refused for a try at a vote."""
    masked = speaker.vocabulary.masked
    before, rest = masked(line[max(0, verb.start() - _AROUND) : verb.start()]), masked(line[verb.end() :][:_AROUND])
    is_vote = "vote" in verb["verb"].lower()
    bold = bool(_OPENS_A_MARK.search(before) or (is_vote and _AFTER_AN_UNVOTE.search(before)))
    opens = _OPENS_A_LINE.fullmatch(before) is not None
    marked = bold or (bool(verb["colon"]) and (is_vote or opens))
    if not (marked or (opens and is_vote)) or (not bold and opens and _leads_in(speaker, above)):
        return None
    inside = re.split(r"\*", rest.lstrip("* "), maxsplit=1)[0] if bold else rest
    end = END.search(rest)
    tail, own = words_of(rest[: end.start()] if end else rest), words_of(END.split(inside)[0])
    asks = bool(end and "?" in end[0])
    lead = (
        words_of(_TURNS.sub("", END.split(before)[-1]) if bold else END.split(before)[-1]) + words_of(verb["verb"])[:1]
    )
    in_quotes = not bold and (before.count('"') % 2 or before.count("“") > before.count("”"))
    if in_quotes or lead[-1].quoted or (marked and _is_reported(speaker, lead[:-1])):
        return None
    if asks and not verb["colon"] and "you" in keys_of(lead[-4:]):  # bold for stress: "Why did you **vote Nora**?"
        return None
    if bold and not verb["colon"] and "".join(keys_of(lead[:-1])).removesuffix("please").strip(",") in speaker.others():
        raise Refused(Refusal("reported"))  # "Carl, **unvote** now!"
    if not marked and (asks or (end and re.search(r"\w", rest[end.end() :]) and not _VERB.search(rest))):
        return None
    if verb["un"]:
        vote, size = Request("unvote"), _taken(speaker, "unvote", tail)[1]
        if tail[size:] and not (marked or _VERB.search(rest) or after(keys_of(tail), CLOSERS, size) == len(tail)):
            return None
    elif _VERB.match(rest.lstrip("* ")):  # "VOTE: Vote: Nora"
        return None
    else:
        try:
            vote, size = _target(speaker, own, tail, marked=marked)
        except Refused:
            # Prose may begin with the word too: "Vote with me", "Vote now!"
            keys = keys_of(own)
            named = 0 < len(keys) < 3 + bold and NOT_NAMES.isdisjoint(keys[bold:]) and keys[0] not in _OF_THE_VOTE
            if (verb["colon"] and (bold or opens or named)) or (named and is_vote):
                raise
            return None
        if not marked and after(keys_of(tail), CLOSERS, size) < len(tail):
            return None
    return vote if _stands(speaker, vote, keys_of(lead[:-1]), tail[size:], asks=asks) else None


def _taken(speaker: Speaker, verb: str, tail: list[Word]) -> tuple[Request, int]:
    if (taken := arguments(speaker, verb, tail)) is None:
        raise Refused(Refusal("unclear"))
    return taken.request, taken.size


def _target(speaker: Speaker, own: list[Word], tail: list[Word], *, marked: bool) -> tuple[Request, int]:
    """`own` are the words within the mark, which shows where a name ends."""
    try:
        return _taken(speaker, "vote", own)
    except Refused as refused:
        if len(tail) > len(own):
            with suppress(Refused):
                return _taken(speaker, "vote", tail)
        keys, people = keys_of(own), speaker.vocabulary.people
        plain = len(keys) <= _LONGEST_NAME and HEDGES.keys().isdisjoint(keys) and NOT_NAMES.isdisjoint(keys)
        if marked and plain and refused.refusal.reason == "unknown_name":
            fits = nicknamed("".join(word.text for word in own), people)
            fits = fits or {name for key in keys if len(key) > 3 for name in match([key], people).fits}
            if len(fits) == 1:
                return Request("vote", fits.pop()), len(own)
        raise


def _leads_in(speaker: Speaker, above: str) -> bool:
    """As "If he flips town," does, or "Nora wrote:"."""
    keys = keys_of(words_of(above[-_AROUND:])) if above.rstrip().endswith((":", ",")) else []
    return bool(keys) and doubt_before(keys, speaker.others(), (speaker.phase,)) is not None


def _is_reported(speaker: Speaker, lead: list[Word]) -> bool:
    doubt = doubt_of_mark(lead, speaker.others()) if lead else None
    return (doubt is not None and not doubt.likely) or not _PLANS.isdisjoint(keys_of(lead[-3:]))


def _stands(speaker: Speaker, vote: Request, lead: list[str], tail: list[Word], *, asks: bool) -> bool:
    """Whether the words around a vote leave it one. Raises Refused if they leave that in doubt."""
    rest = keys_of(tail)
    first = rest[0] if rest else ""
    if first in AUXILIARIES and (lead or first in ("was", "wasnt")):  # it is the subject of a sentence
        return False
    if not _IFS.isdisjoint((*lead, first)):
        raise Refused(Refusal("condition"))
    if not LATER.isdisjoint((*lead[-4:], first)):
        raise Refused(Refusal("later_phase"))
    if _IN_JEST.match(" ".join(rest)):
        raise Refused(Refusal("retracted"))
    second = [end for name, at, end in names_in(speaker, tail[:5]) if vote.target not in (None, name) and at == 1]
    is_listed = first in ("or", "/", "and", "&") or (first == "," and second == [len(tail)])
    if (second and is_listed) or not _MAYBE.isdisjoint(lead[-3:]):
        raise Refused(Refusal("choice"))
    if asks and not rest:
        raise Refused(Refusal("question"))
    return True
