"""A vote that is stated in words, as in "I'm voting for Nora".

It counts if it is bold, or has a line to itself. Otherwise its author is asked.
"""

import re
from contextlib import suppress
from itertools import pairwise

from engine.orders import Refusal, Refused, Request
from mailbot.parse.arguments import names_in
from mailbot.parse.lexicon import AUXILIARIES, CLOSERS, NOT_NAMES, PAST, PRONOUNS, REASONS, after, words
from mailbot.parse.posts.mentions import (
    AROUND,
    CONSEQUENCES,
    IFS,
    MYSELF,
    NEGATIONS,
    NEUTRAL,
    QUESTION_WORDS,
    REPORTING,
    VERB,
    Mention,
    Strength,
    VoteClaim,
    is_conditional,
    is_neutral,
    is_of_another_day,
)
from mailbot.parse.posts.targets import request_in, target_of
from mailbot.parse.vocabulary import Word, keys_of, words_of

_UNSURE = words("think guess suppose reckon probably maybe perhaps might may leaning lean likely")
# After one of these, the verb is not the author casting a vote: "I would vote", "the vote", "my reason for voting".
_NO_ACT = words(
    "would woulda wouldve could should shouldve can willing ready tempted inclined hesitant reluctant happy rather"
    " prefer considering consider thinking about of than before after by from with on in into against why when whether"
    " how who the this his her their your our any whose each every was were had did almost nearly mind see support"
    " intent intend refuse unlikely uncomfortable missed understand reason reasons explained"
)
_CASTING = words(
    "put putting place placing cast casting drop dropping throw throwing park parking"
    " lay laying add adding toss tossing"
)
_WITHDRAWING = words("remove removing withdraw withdrawing retract retracting take taking pull pulling cancel rescind")
_AWARDING = words("gets has earned earns have get thats")
_STANDING = words("is goes going go stays staying remains stands will")
_TOWARDS = _STANDING | words("be now still for on to onto at with against back out today lynch eliminate")
_MODALS = AUXILIARIES | words("could should can might may doesnt didnt")
_URGING = words("then now go please just")
_PLEASE = words("please pls plz")
_INTENDING = NEUTRAL | words("need decided choose prefer but time got plan forced meant")  # before "to vote"
_POINTERS = PRONOUNS | words("you there")
_OPENS_A_LINE = re.compile(r"[\s*_(]*(?:I |I['’]?m |I am |un-? ?vote\W{1,3}(?:and )?)?(?:now |hereby )?", re.I)
_RESOLVING = (NEUTRAL | _CASTING | _WITHDRAWING | words("a decided choose")) - {"want", "wanna"}
_BOLDLY_AWARDS = re.compile(r"(?i)\s*\*\*[^*]+\*\* (?:gets|has) my ")
_GOES_ON_TO_VOTE = re.compile(r"(?i)[^.!?]{0,40}?\bvote\b")
_NAMES_NOBODY = words("with or now wisely carefully")


def stated_vote(mention: Mention) -> VoteClaim | None:
    """What a vote that is stated in words claims, or None if it is only talk."""
    if mention.in_quotes or mention.lead_in == "talk" or not _is_the_authors(mention):
        return None
    clause, withdraws = keys_of(mention.clause), _withdraws(mention)
    if not NEGATIONS.isdisjoint(clause[-5:]):
        return _denial(mention)
    try:
        vote, rest = _unvote(mention) if withdraws else _vote(mention)
    except Refused as refused:
        return _unclear(mention, refused.refusal)
    if _is_talk(mention, rest) or _is_advice(mention, vote, rest):
        return None
    if vote.target and rest and rest[0].key in ("or", "/") and names_in(mention.speaker, rest[1:4]):
        return mention.claim(Refusal("choice"), "aside", whole=True)
    strength = "aside" if mention.lead_in else _strength(mention, rest)
    return mention.claim(Request("unvote") if withdraws and strength == "sure" else vote, strength, whole=True)


def _is_the_authors(mention: Mention) -> bool:
    """Whether the author is the one who votes: with "I", with "my", or with no subject at all."""
    clause = keys_of(mention.clause)
    if _is_awarded(mention):
        return True
    own = [place for place, key in enumerate(clause) if key in MYSELF - {"my", "me"}]
    between = clause[own[-1] + 1 :] if own else clause
    if not mention.says_vote and not (NEUTRAL - {"want", "like"}).issuperset(between):
        return False
    is_a_noun = between[-1:] == ["a"] and _CASTING.isdisjoint(between)
    if is_a_noun or between[-1:] == ["for"] or any(word.is_possessive for word in mention.clause[-1:]):
        return False
    if not own:
        return _has_no_other_subject(mention)
    between = between[2:] if between[:2] == ["would", "like"] else between
    wishes = clause[own[-1]] != "id" or between[:1] in (["like"], ["better"])
    is_plain = _NO_ACT.isdisjoint(between) and mention.subject(mention.clause[own[-1] :]) == "author"
    is_governed = not (QUESTION_WORDS | REPORTING).isdisjoint(clause[: own[-1]])
    is_anothers = any(key == "to" and before not in _INTENDING for before, key in pairwise(between))
    return wishes and is_plain and not (is_governed or is_anothers) and len(between) < 8


def _is_awarded(mention: Mention) -> bool:
    """Whether the vote is given to someone who is named first, as in "Nora gets my vote"."""
    clause = keys_of(mention.clause)
    is_given = clause[-1:] == ["my"] and not _AWARDING.isdisjoint(clause[-2:-1]) and mention.word == "vote"
    return (is_given or clause[-2:] == ["where", "my"]) and mention.subject(mention.clause[:-1]) != "author"


def _has_no_other_subject(mention: Mention) -> bool:
    """Whether a clause with no subject is the author's: "Gonna vote Nora" is, and "Then vote Nora" is advice."""
    clause, earlier = keys_of(mention.clause), keys_of(mention.earlier)
    if clause[-1:] == ["my"] and not _STANDING.isdisjoint(keys_of(mention.tail[:1])):  # "After all that my vote is on"
        return (QUESTION_WORDS | REPORTING | NEGATIONS | PAST).isdisjoint(clause)
    if not (NEUTRAL | _UNSURE | _CASTING | _WITHDRAWING | words("lets time not a")).issuperset(clause):
        return False
    if "my" in clause:
        return True
    if earlier[-1:] in (["and"], ["but"]) and not {"gonna", "going"}.intersection(earlier[:1]):
        own = [place for place, key in enumerate(earlier) if key in ("i", "im", "ill")]
        return bool(own) and (_NO_ACT | PAST | NEGATIONS).isdisjoint(earlier[own[-1] : own[-1] + 2])
    is_advice = mention.word.endswith("vote") and not _URGING.isdisjoint(clause)
    follows = not CONSEQUENCES.isdisjoint(earlier[-2:]) or mention.word.endswith(("ing", " me", " down"))
    return not is_advice and (follows or is_neutral(earlier))


def _withdraws(mention: Mention) -> bool:
    clause = keys_of(mention.clause)
    return bool(mention.verb["un"]) or (clause[-1:] == ["my"] and not _WITHDRAWING.isdisjoint(clause))


def _unvote(mention: Mention) -> tuple[Request, list[Word]]:
    tail = mention.tail[1:] if keys_of(mention.tail[:1]) in (["off"], ["back"]) else mention.tail
    size = request_in(mention.speaker, "unvote", tail)[1]
    left = names_in(mention.speaker, tail[:size])
    return Request("unvote", left[0][0] if left else None), tail[size:]


def _vote(mention: Mention) -> tuple[Request, list[Word]]:
    """The vote, and the words of its sentence after the name. Raises Refused."""
    speaker, tail = mention.speaker, mention.tail
    skip = 0
    while skip < len(tail) - 1 and tail[skip].key in _TOWARDS and not names_in(speaker, tail[skip : skip + 1]):
        skip += 1
    named = tail[skip:]
    if _is_awarded(mention) or (named and named[0].key in _POINTERS and not names_in(speaker, named[:1])):
        return _named_earlier(mention), [] if _is_awarded(mention) else named[1:]
    if _names_in_bold(mention):
        pieces = mention.rest.split("**")
        inside = words_of(pieces[0])[skip:] if mention.in_bold else words_of(pieces[1])
        vote, size = target_of(speaker, inside, named)
    else:
        vote, size = request_in(speaker, "vote", named)
    return vote, named[size:]


def _named_earlier(mention: Mention) -> Request:
    """The vote for a player who is named before the verb: "Nora gets my vote", or "Nora lies, so I vote for her"."""
    speaker = mention.speaker
    if _is_awarded(mention) and len(mention.clause) > 2:
        with suppress(Refused):
            return request_in(speaker, "vote", mention.clause[:-2])[0]
    text = "\n".join([*mention.lines[max(0, mention.number - 2) : mention.number], mention.before])[-AROUND:]
    said = words_of(text)
    if others := [name for name, _, _ in names_in(speaker, said, owners=True) if name != speaker.name]:
        return Request("vote", others[-1])
    raise Refused(Refusal("unclear"))


def _names_in_bold(mention: Mention) -> bool:
    between, stars, _ = mention.rest.partition("**")
    return bool(stars) and (mention.in_bold or _TOWARDS.issuperset(keys_of(words_of(between))))


def _unclear(mention: Mention, refusal: Refusal) -> VoteClaim | None:
    """Read a verb with no clear target. Prose uses it too ("Vote with me"), so an attempt needs a further sign."""
    speaker, tail, clause = mention.speaker, mention.tail, keys_of(mention.clause)
    if not mention.says_vote or mention.word.endswith("voted") or _is_talk(mention, tail[2:]):
        return None
    keys = [key for key in keys_of(tail) if key not in ("for", "on", "the")]
    may_be_a_name = 0 < len(keys) < 3 and (NOT_NAMES | _NAMES_NOBODY).isdisjoint(keys)
    if may_be_a_name and (_has_its_line(mention) or _names_in_bold(mention)):
        return mention.claim(refusal, "stated", whole=True)
    if mention.subject(mention.clause) != "author" and mention.word != "voting":
        return None
    for name, start, end in names_in(speaker, tail[:8])[:1]:  # "I vote for that liar Nora"
        if (AUXILIARIES | REASONS | {","}).isdisjoint(keys_of(tail[:start])) and not _is_talk(mention, tail[end:]):
            return mention.claim(Request("vote", name), "aside", whole=True)
    has_an_object = keys_of(tail[:1]) in (["for"], ["you"]) or mention.word.endswith("s")
    is_declared = clause[-1:] in (["i"], ["im"], ["am"], ["my"]) and NEUTRAL.issuperset(clause) and has_an_object
    return mention.claim(refusal, "aside", whole=True) if is_declared or refusal.reason == "ambiguous" else None


def _denial(mention: Mention) -> VoteClaim | None:
    """Read "I'm not voting for Nora any more" as an unvote. The author is asked if their vote is on Nora."""
    if mention.word != "voting" or mention.verb["un"] or mention.subject(mention.clause) != "author":
        return None
    try:
        vote, rest = _vote(mention)
    except Refused:
        return None
    return None if _is_talk(mention, rest) else mention.claim(Request("unvote", vote.target), "aside", whole=True)


def _is_talk(mention: Mention, rest: list[Word]) -> bool:
    """Whether it is a question, a condition, another day's vote, or a sentence's subject: "Voting Nora is silly"."""
    lead, clause, keys = keys_of(mention.lead), keys_of(mention.clause), keys_of(rest)
    own = keys[: next((place for place, key in enumerate(keys) if key in (*REASONS, "for", "and", "but")), len(keys))]
    if mention.asks and ("," not in keys or not QUESTION_WORDS.isdisjoint(lead[:1])):
        return True
    if is_conditional(lead) and lead[:2] != ["i", "suppose"]:
        return True
    if not (IFS | {"provided"}).isdisjoint(own) or own[:1] in (["when"], ["once"], ["after"], ["soon"]):
        return True
    if "otherwise" in lead[-4:]:
        return True
    if is_of_another_day(mention.speaker, [*clause, *own[:5]]):
        return True
    if mention.word.endswith("voted"):  # mostly history, unless it is all that the post says
        is_all = mention.ends_its_line and len(mention.lines) == 1
        return not (NEUTRAL | {"already"}).issuperset(lead) or not (is_all or after(keys, CLOSERS) == len(keys))
    if not MYSELF.isdisjoint(set(clause) - {"my"}) or _is_awarded(mention):
        return False
    if clause[-1:] == ["my"] and clause[-2:-1] in ([], ["so"]) and mention.word == "vote":  # "My vote on Nora ..."
        return _STANDING.isdisjoint(keys_of(mention.tail[:2])) and bool(keys)
    if mention.verb[0].endswith(", "):
        return False
    is_a_heading = keys[:1] == [":"] or (keys[:1] != [] and keys[0].isdecimal())  # of a wagon in a count
    return is_a_heading or (not _MODALS.isdisjoint(own[:3]) and "," not in own[:3])


def _is_advice(mention: Mention, vote: Request, rest: list[Word]) -> bool:
    """Whether a verb with no subject is about others: "Vote me, then", or "..., voting Nora for no reason"."""
    if mention.subject(mention.lead) == "author" or mention.word.endswith((" me", " down")):
        return False
    is_bare = after(keys_of(rest), CLOSERS) == len(rest)
    if vote.target == mention.speaker.name and not (is_bare and _has_its_line(mention)):
        return True
    is_tacked_on = bool(mention.earlier) and CONSEQUENCES.isdisjoint(keys_of(mention.earlier[-2:]))
    is_a_part = is_tacked_on and not is_neutral(keys_of(mention.earlier))
    return not is_bare and (is_a_part or mention.word.startswith(("lynch", "elim", "hammer")))


def _has_its_line(mention: Mention) -> bool:
    is_followed = not mention.ends_its_line and not (mention.verb["un"] and VERB.search(mention.rest))
    return _OPENS_A_LINE.fullmatch(mention.before) is not None and not is_followed


def _strength(mention: Mention, rest: list[Word]) -> Strength:
    keys, word = keys_of(rest), mention.word
    is_a_change = "instead" in keys or "actually" in keys_of(mention.lead) or word.startswith(("switch", "chang"))
    if _is_awarded(mention):
        return "sure" if _BOLDLY_AWARDS.fullmatch(mention.before) and not mention.tail else "stated"
    if not re.search("vot(?:e|ing)$", word):
        return "stated" if is_a_change else "aside"
    unvotes = bool(mention.verb["un"])
    is_bare = after(keys, CLOSERS) == len(keys) or (unvotes and _GOES_ON_TO_VOTE.match(mention.rest) is not None)
    is_named = unvotes or (len(rest) < len(mention.tail) and mention.tail[-len(rest) - 1].key not in _POINTERS)
    is_plain = _is_plain(mention)
    is_a_plea = not is_plain and not _PLEASE.isdisjoint(keys)
    if _has_its_line(mention) and is_bare and is_named and not is_a_plea:
        return "sure"
    wavers = not _UNSURE.isdisjoint([key for key in keys if key != ","][:2]) and "and" not in keys[:2]
    if is_plain and is_named and _names_in_bold(mention) and not (wavers or mention.asks):
        return "sure"
    has_a_reason = not is_bare and not unvotes and not mention.earlier and keys[0] in REASONS
    return "stated" if is_a_change or (is_plain and (is_bare or has_a_reason)) else "aside"


def _is_plain(mention: Mention) -> bool:
    """Whether the words before the verb say, with no hedge, that the author votes."""
    clause, earlier = keys_of(mention.clause), keys_of(mention.earlier)
    start = max((place for place, key in enumerate(clause) if key in ("i", "im", "ill", "ive")), default=0)
    if not _RESOLVING.issuperset(clause[start:]) or mention.subject(mention.clause[:start]):
        return False
    if not (_UNSURE - {"guess"}).isdisjoint(clause[:start]):
        return False
    follows = is_neutral(earlier) or earlier[-1:] in (["and"], ["so"])
    return mention.subject(mention.clause) == "author" or (mention.word.endswith("voting") and follows)
