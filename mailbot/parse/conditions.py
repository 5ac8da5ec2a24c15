"""An order that waits on a public fact: "spy Nora, else Alf", or "if Nora is lynched, spy Alf, otherwise spy Jade"."""

import re
from dataclasses import replace

from engine.orders import Fact, Request
from mailbot.model.words import fold
from mailbot.parse.clause import orders_in
from mailbot.parse.findings import Finding
from mailbot.parse.names import match
from mailbot.parse.sentences import OTHERWISE, SHOWN, Sentence, sentence_of
from mailbot.parse.vocabulary import Speaker

_FACT = re.compile(
    r"(?i)(?:^(?:please|and|also|but)? ?|[\s,(]+(?:but )?(?:only )?)(?P<word>if|unless) (?P<who>.{1,60}?)"
    r"(?:['’]s| is| gets| was| has been)?"
    r"(?P<no>n['’]?t| not| does ?n['’o]?t(?: get)?)?(?: still)? (?:(?P<lynched>lynched|eliminated|voted out)"
    r"|(?P<dead>dead|dies|die)|(?P<alive>alive|lives|survives)|flips? (?P<side>[\w ]{1,30}?))(?: today)?"
    r"(?:[\s.!)]*$|[,:] *(?:then )?| then |(?(side) (?=\w+ )| ))"
)


def conditional_order(speaker: Speaker, sentence: Sentence) -> list[Finding]:
    is_whole = len(sentence.source) < SHOWN and not (sentence.asks or sentence.lead_in)
    if not is_whole or {"if", "unless", "else", "otherwise", "failing"}.isdisjoint(sentence.keys):
        return []
    request, branches = None, list[Request]()
    for part in OTHERWISE.split(sentence.source.rstrip(".!)")):
        if not (branch := _branch(speaker, part, branches[0].word if branches else "")):
            return []
        branches.insert(0, branch)
    for branch in branches:
        request = replace(branch, otherwise=request)
    waits = request and (request.when or request.otherwise)
    return [Finding(request.word, request, sentence, 0, len(sentence.words), bare=True)] if request and waits else []


def _branch(speaker: Speaker, text: str, verb: str) -> Request | None:
    """One branch, with its fact if it has one. `verb` is that of the branch before, and may be left out."""
    fact = _FACT.search(text)
    order = f"{text[: fact.start()]} {text[fact.end() :]}" if fact else text
    found = next(
        filter(None, (orders_in(speaker, sentence_of(speaker, own)) for own in (order, f"{verb} {order}"))), []
    )
    request = found[0].request if len(found) == 1 and found[0].is_sure and found[0].bare else None
    if request is None or request.word not in speaker.vocabulary.forms:
        return None
    if not fact:
        return request
    is_the_target = (who := fold(fact["who"])) in ("he", "she", "they") and fact.start()
    named = request.target if is_the_target else match([who], speaker.vocabulary.people).name
    side = _side(speaker, fact["side"]) if fact["side"] else ""
    if named is None or side is None:
        return None
    denied = bool(fact["no"]) ^ bool(fact["alive"]) ^ (fact["word"].lower() == "unless")
    return replace(
        request, when=Fact(named, "flips" if side else "lynched" if fact["lynched"] else "dead", side, denied)
    )


def _side(speaker: Speaker, written: str) -> str | None:
    factions, key = speaker.vocabulary.setup.factions, fold(written.removeprefix("as ")).removesuffix("s")
    teams = [name for name, own in factions.items() if own.team]
    sides = {"scum": "Mafia" if "Mafia" in factions else teams[0]} if "Mafia" in factions or len(teams) == 1 else {}
    sides |= {fold(way).removesuffix("s"): name for name, own in factions.items() for way in (name, *own.aliases)}
    return sides.get(key)
