"""Read a sign-up or a withdrawal in a post or a private message: "/in", "count me out", or a copy of the roster.

A wrong sign-up deals a role to someone who is not playing. So a statement is sure only if it fills its own clause.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, cast

from mailbot.model.commands import Part
from mailbot.model.words import find, fold
from mailbot.parse.courtesy import is_courtesy
from mailbot.parse.cues import spans_of, stems_of
from mailbot.parse.lexicon import NEGATIONS, words
from mailbot.parse.names import match
from mailbot.parse.phrases import table
from mailbot.parse.posts import own_lines
from mailbot.parse.signup import signup_wish
from mailbot.parse.vocabulary import keys_of, words_of
from mailbot.read.markup import STYLE

_Part = Literal["join", "backup", "spectate", "leave"]
_NEAR, _MOST = 120, 200  # the characters read on each side of a statement; the statements read in a post
_REALLY = r"(?:actual|real|definite|total|absolute|certain|obvious|glad|sad|unfortunate|probab|possib|tentative)ly"
_AM = rf"(?:i'?m|i am|i'?ll be|i (?:will|might|may) be)(?: (?:{_REALLY}|so|also|back|all|still|now|maybe|100%))?"
_WANT = (
    rf"(?:i(?! play)(?:'?ll|'?d| will| would| might| may|'?m| am)?(?: (?:{_REALLY}|also))?"
    r"(?: (?:like|love|want|have|need|going|happy|down) to| wanna| gotta| gonna| must){0,2}"
    r"|i can(?= be| sub)|(?:can|could|may) i(?: please| still)?|(?:would )?(?:love|like|happy|have|need) to|let me)"
)
_STATEMENT = re.compile(
    r"(?<![^\s(,!.])(?:(?P<slash>[/\\](?:(?:pre-? ?|re-?)?i+n+|join|sign(?: ?up)?|o+u+t+|unsign|withdraw|leave"
    r"|back-?up|replace(?:ment)?|reserve|sub|spec(?:tate|tator)?))"
    rf"|{_AM} (?:in+|out|joining|signing up|dropping out|withdrawing|spectating)|(?:count|deal|put) me (?:in|out)"
    rf"|{_WANT} (?:join(?: in)?|play|sign up|(?:drop|pull|back|bow) out|withdraw|spec(?:tate)?|be an? (?:back-?up|sub))"
    rf"|{_WANT} (?:sub|just watch|give it a (?:go|try|shot))|i want (?:in|out)|pencil me in"
    r"|sign me up|put me down|(?:add|put) (?:me|my name)|(?:take|cross) (?:me|my name) off|remove (?:me|my name)"
    r"|(?P<bare>(?:pre-?)?in+|out|join(?:ing)?|sign(?:ing)? up|dropping out|back ?up|spectat(?:e|ing)))(?![\w/'-])",
    re.I,
)
_BACKUP, _WATCH = r"back[- ]?ups?|replace(?:ments?)?|sub(?:stitute)?s?|reserves?", r"spec(?:s|tat\w+)?|watch|observer?"
_PARTS = {"leave": r"o+u+t+|off|remove|withdraw\w*|unsign|leave", "spectate": _WATCH, "backup": _BACKUP}
_CLOSERS = re.compile(
    rf"(?i)(?: (?:(?:as|to|for|on) (?:be )?(?:an? |the )?(?:{_BACKUP}|{_WATCH}|player)(?: list)?"
    r"|as (?:well|always|usual)|for my first(?: game)?(?: here)?|i guess|like flynn|with spoilers|chat"
    r"|(?:(?:for|of|from|on|to|in) )?(?:(?:the|this|your) (?:game|one|round|time|list|roster)|this)|for (?:sure|now)"
    rf"|{_BACKUP}|{_WATCH}|please|pl[sz]|thanks|too|again|then|now|instead|after all|of course|lol|sorry|though)\b)*"
)
_LEAD = re.compile(
    r"(?i)(?:\W|\b(?:ok|okay|yes|yeah|yep|sure|oh|ah|well|fine|alright|please|hi|hey|hello|sorry|also|just"
    rf"|then|{_REALLY}|maybe|perhaps|tentative|i think|i guess|i'm afraid|you can|(?:can|could) you|heck|hell|edit"
    rf"|{_WANT}(?= *$))\b)*"  # "I have to /out"
)
_HEDGE = re.compile(
    r"(?i)\b(?:maybe|perhaps|tentative(?:ly)?|probably|possibly|might|i may|if|unless|provided|assuming|depend\w+"
    r"|as long as|not sure|i think|pencil|pending|when|once)\b"
)
_TALK = re.compile(
    r"(?i)\b(?:typ(?:e[ds]?|ing)|post(?:s|ed|ing)?|sa(?:ys?|id|ying)|wr[io]te|reply|send|use|who|wish|command|told)\b"
)
_OF_OTHERS = re.compile(  # across the line break that stands for the statement: "Nora is /in", "/in for Rudi"
    r"(?i)(?:\b(?:is|are|was|not|never|\w+n'?t|cannot|an?|the|your?|my|his|her|their|to|or|can|should)|'s) *\n"
    r"|\n(?:for (?!a |some|the |my )|on behalf|is |means|or |to (?:join|sign))"
)
_LATER = re.compile(r"(?i)\b(?:(?:next|last|another|other|future) (?:time|game|one|round)|for the next)\b")
_REGRET = re.compile(
    r"(?i)\b(?:never ?mind|nvm|jk|kidding|scratch that|changed my mind|only if|can(?:'?t|not) (?:play|make|join))\b"
    r"|^\W*(?:(?:sadly|unfortunately|but i|if only|unless)\b|(?:maybe|not)(?: really| sure)?\W*$)"
)
_UNREAL = re.compile(
    r"(?i)(?:'d|would)\b.*\b(?:but|if i (?:had|could|w\w+)|if only|except|however|sadly|unfortunately)\b"
)
_CALLED = re.compile(
    r"(?i:call me|going by|(?:name|alias)(?: is| will be|:)|(?:list|tag) me as|^/?(?:join|backup)) ([A-Z][\w-]*)"
)
_UNMEANT = NEGATIONS | words("was had did said says wrote told who what he she brother friend")
_SENTENCE = re.compile(r"(?<=[!?…])\s|(?<=\.)(?<!\bSt\.)(?<!\b[MD]r\.)(?<!e\.g\.)\s")
_CLAUSE = re.compile(r"(?i)[,;()!?…]|\.(?!.\w)|\.\.|\s[-–—:]|[–—]|:\s|\s(?:so|but|and|because|since|before)\s")
_ROW = re.compile(r"#?\d{1,2} ?[.):-] ?@?(?P<name>.{0,60}?)(?P<remark> ?[(\[].*| [-–—] .*)?")
_HEADING = re.compile(
    rf"(?i)[-=#_ ]*(?:{_BACKUP}|{_WATCH}|players?|roster|(?P<mod>(?:co-?)?hosts?|mods?))(?: list)?\W*"
)


@dataclass(frozen=True)
class Wish:
    part: Literal["join", "backup", "spectate", "leave"]
    name: str = ""  # only if the writer chose one: "/in as Nora"
    sure: bool = True  # if not, it was hedged, as "maybe in" is, and the writer should be asked


def wish_in_post(text: str, author: str, roster: Sequence[str]) -> Wish | None:
    """The last wish in the author's own words. `roster` has the names that are already signed up."""
    own = own_lines(text.replace("’", "'"), wrapped=False)
    plain = "\n".join(" ".join(STYLE.sub("", line).replace("*", "").split()) for line in own if line.strip())
    lines = re.sub(r"(?im)^(back-?ups|replacements|spectators): (?:1\. )?", r"\1:\n1. ", plain).split("\n")
    wish, (copied, place) = None, _copied(lines, author, roster)
    spoken = (
        (number, found)
        for number, line in enumerate(lines)
        if not _ROW.fullmatch(line) and not (len(lines) > 1 and _HEADING.fullmatch(line))
        for sentence in _SENTENCE.split(line)
        for found in sorted((*_STATEMENT.finditer(sentence), *_REGRET.finditer(sentence)), key=re.Match.start)
    )
    for number, found in list(spoken)[-_MOST:]:
        if found.re is _REGRET:
            wish = replace(wish, sure=False) if wish and wish.part != "leave" else wish
            copied = replace(copied, sure=False) if copied and number > place else copied
        elif said := _stated(found, author):
            wish = replace(said, name=said.name or wish.name) if wish and wish.part == said.part else said
            copied = copied if number < place else None
    # A roster below a statement replaces it only if it has the author's own name in another part.
    return wish if wish and (not copied or copied.name or copied.part == wish.part) else copied


def wish_in(text: str, subject: str) -> tuple[Part, str] | None:
    """The request for a place in a mail, and the name in it, if any. Loose words will do, since a question follows."""
    if exact := signup_wish(text) or signup_wish(subject):
        return exact
    wish, scores = wish_in_post(text[:2000], "", ()) or wish_in_post(subject, "", ()), Counter[str]()
    for keys in (keys_of(words_of(part)) for part in _CLAUSE.split(text[:500]) if not _LATER.search(part)):
        for part, cues in table("cues")["sign-up"].items():
            meant = any(_UNMEANT.isdisjoint(keys[:start]) for start, _ in spans_of(cues, stems_of(keys)))
            scores[part] += meant * (1 if part == "join" else 2)
    scores[wish.part if wish else "leave"] += (1 if wish.part == "join" else 9) if wish else 0
    part = scores.most_common(1)[0][0] if scores.total() else "leave"
    named = (wish and wish.name) or next(iter(_CALLED.findall(text[:2000])), "")
    return None if part == "leave" else (cast(Part, part), named)


def _part(words: str) -> _Part:
    return cast(_Part, next((part for part, own in _PARTS.items() if re.search(rf"(?i)\b(?:{own})\b", words)), "join"))


def _stated(found: re.Match[str], author: str) -> Wish | None:
    """What a phrase such as "I'm in" asks for, given the words on either side of it."""
    before, after = found.string[max(0, found.start() - _NEAR) : found.start()], found.string[found.end() :][:_NEAR]
    lead, tail = _CLAUSE.split(before)[-1], _CLAUSE.split(after)[0]
    closers = cast(re.Match[str], _CLOSERS.match(tail))[0]
    part, rest = _part(found[0] + closers), tail[len(closers) :].strip()
    named = signup_wish(f"join {_HEDGE.split(rest)[0]}") if rest.lower().startswith("as") else None
    opens, ends = bool(_LEAD.fullmatch(lead)), bool(named or _HEDGE.match(rest) or not re.search(r"\w", rest))
    is_of_others = _OF_OTHERS.search(f"{'' if opens else lead}\n{rest}") or (found["bare"] and ":" in before)
    is_unreal = part == "join" and _UNREAL.match((lead + found[0]).lstrip("iI ") + after)  # "I'd play, but I'm away"
    before = before.rpartition(", so ")[2] if not _HEDGE.search(before) else before  # a reason may be about anything
    if is_of_others or is_unreal or _TALK.search(before) or _LATER.search(before + tail):
        return None
    if found["slash"]:  # it may stand beside a few friendly words: "sounds fun /in"
        opens, ends = opens or is_courtesy(lead), ends or is_courtesy(rest.replace("looks", "sounds"))
    elif not (opens and ends) or (found["bare"] and not _LEAD.fullmatch(before) and not is_courtesy(before, author)):
        return None
    elif found["bare"] and not named:  # one word is easily part of something else: "In, out, shake it all about"
        invites = before.strip() and found[0].lower() in ("join", "sign up")  # "Hey all, join!"
        ends = not invites and is_courtesy(after[len(closers) :].replace("looks", "sounds"), author)
    asks = after[len(tail) :].startswith("?") and not re.match(r"(?i)(?:can|could|may) ", lead.strip() or found[0])
    later = tail if part == "leave" and "if" not in after.lower().split() else after  # "/out, maybe next time"
    is_labelled = before.endswith(": ") and not _LEAD.fullmatch(before)  # "Rudi: /in"
    hedged = asks or is_labelled or after.startswith(", like,") or _HEDGE.search(before + found[0] + later)
    return Wish(part, named[1] if named else "", opens and ends and not hedged and not _LATER.search(later))


def _copied(lines: list[str], author: str, roster: Sequence[str]) -> tuple[Wish | None, int]:
    """What a copy of the roster adds, and on which line."""
    known, heading, is_a_copy, added = {fold(name) for name in roster}, None, False, []
    for number, line in enumerate(lines):
        heading = _HEADING.fullmatch(line) or heading
        if not (row := _ROW.fullmatch(line)) or (heading and heading["mod"]):
            continue
        name, remark = row["name"], row["remark"] or ""
        if fold(name) in ("", "open", "empty", "tbd") or {fold(name), fold(name + remark)} & known:
            is_a_copy = True
        elif len(name.split()) < 5 and (part := _part(f"{heading[0] if heading else ''} {remark}")) != "leave":
            added.append((Wish(part, name, not _HEDGE.search(remark) and "?" not in line), number))
    for wish, number in [] if fold(author) in known else added:
        if match([fold(wish.name)], {fold(author): author}).name and (is_a_copy or len(added) == 1):
            is_short = fold(author).startswith(fold(wish.name)) or find(wish.name, re.findall("[A-Z]?[a-z]+", author))
            is_plain = fold(wish.name) == fold(author) or (is_short and len(wish.name) > 2)
            # With other strangers on it, the list may be of something else, such as an old game's players.
            is_alone = len(added) == 1 or known <= {fold(re.sub(r"^\W*\d+|[(\[].*", "", line)) for line in lines}
            return Wish(wish.part, sure=bool(wish.sure and is_plain and is_alone)), number
    return (replace(added[0][0], sure=False), added[0][1]) if is_a_copy and len(added) == 1 else (None, 0)
