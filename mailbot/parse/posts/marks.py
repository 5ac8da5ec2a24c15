"""A marked vote: "Vote: Nora", bold "vote Nora", "##vote Nora", "!vote Nora" or "/vote Nora"."""

import re

from engine.orders import Refusal, Refused, Request
from mailbot.parse.arguments import names_in
from mailbot.parse.lexicon import AUXILIARIES, CONJUNCTIONS, LATER, NOT_NAMES, PAST, REASONS, words
from mailbot.parse.posts.mentions import (
    CONSEQUENCES,
    END,
    IFS,
    MISTYPED,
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

_MARKABLE = re.compile(r"(?:un-? ?)?(?:re-?)?vote|lynch|eliminate|hammer")
_OPENS_A_MARK = re.compile(r"(?:##\s?|(?<!\S)[!/]|\*{1,3}(?:[!/]|(?:I|confirm|final|hammer) )?)$", re.I)
_AFTER_AN_UNVOTE = re.compile(r"(?:\*|##)un-? ?vote\b[^*]{0,60}$", re.I)  # "**Unvote Alf, vote Nora**"
_OPENS_A_QUOTE = re.compile(r"""["“][*#]*(?:I )?$""")
_ONLY_A_QUOTE = re.compile(r"(?i)\W*(?:is|was|that['’]?s|that is|that was) (?:what|how|all)\b")
_MAYBE = words("maybe perhaps probably might could would should id")
_OF_THE_VOTE = words("stays stands remains with or")
_POINTING = words("his her their your previous last the that those nice good bad")
_RESOLVING = NEUTRAL | words("need prefer choose decided forgot with provisionally reluctantly")
_JOINING = words(", : now today again please lol")
_EXAMPLES = words("eg example instance format syntax quote")
# After one of these, a mark is part of the sentence ("we should **vote Nora**"), and not a vote added at its end.
_GOVERNING = (
    AUXILIARIES
    | NEGATIONS
    | REPORTING
    | _MAYBE
    | words("a an to be been being go goes went put puts with of from about like as than or just all can must did do")
    | words("cast threw dropped gonna wanna please everyone everybody people guys we you they he she lets")
)


def is_marked(mention: Mention) -> bool:
    if not (_MARKABLE.fullmatch(mention.word) or mention.word in MISTYPED):
        return False
    is_a_heading = mention.says_vote or not mention.before.strip()
    return _is_bold(mention) or (bool(mention.verb["colon"]) and is_a_heading)


def _is_bold(mention: Mention) -> bool:
    before = mention.before
    if re.search(r"\S\*\*$", before) and not mention.in_bold and not before.endswith("***"):  # the bold ends here
        return False
    if mention.in_bold and mention.verb["colon"]:  # "**Reluctant vote: Nora**"
        return True
    return bool(_OPENS_A_MARK.search(before) or ("vote" in mention.word and _AFTER_AN_UNVOTE.search(before)))


def marked_vote(mention: Mention) -> VoteClaim | None:
    """What a marked vote claims, or None if it is only talk."""
    bold = _is_bold(mention)
    if VERB.match(mention.rest.lstrip("* ")) and not mention.verb["un"]:  # "VOTE: Vote: Nora"
        return None
    try:
        vote, size = _vote(mention, bold)
    except Refused as refused:
        strength = _strength(mention, bold, None, []) if _is_a_try(mention, bold) else None
        return mention.claim(refused.refusal, "stated" if strength == "sure" else strength) if strength else None
    after = mention.tail[size:]
    if (strength := _strength(mention, bold, vote.target, after)) is None:
        return None
    if doubt := _doubt(mention, vote, after):
        return mention.claim(doubt, "stated" if strength == "sure" else strength)
    is_a_guess = mention.word in MISTYPED and not bold and strength == "sure"
    return mention.claim(vote, "stated" if is_a_guess else strength)


def _inside(mention: Mention, bold: bool) -> list[Word]:
    """The words within the mark, which shows where a name ends."""
    return words_of(END.split(mention.rest.lstrip("* ").split("*")[0])[0]) if bold else mention.tail


def _vote(mention: Mention, bold: bool) -> tuple[Request, int]:
    if mention.verb["un"]:
        return Request("unvote"), request_in(mention.speaker, "unvote", mention.tail)[1]
    skip = 2 if keys_of(mention.tail[:2]) in (["to", "lynch"], ["to", "eliminate"]) else 0
    vote, size = target_of(mention.speaker, _inside(mention, bold)[skip:], mention.tail[skip:])
    return vote, skip + size


def _is_a_try(mention: Mention, bold: bool) -> bool:
    """Whether a mark with no readable name is an attempt at a vote. Prose may be marked too: "**Vote with me**"."""
    keys = keys_of(_inside(mention, bold))
    longest, checked = (3, keys[1:]) if bold else (2, keys)
    named = 0 < len(keys) <= longest and NOT_NAMES.isdisjoint(checked) and keys[0] not in _OF_THE_VOTE
    opens = mention.before.strip() in ("", "I")
    if keys and mention.before.strip("* ") in ("!", "/", "##"):
        return True
    return bool(mention.verb["colon"] and (bold or opens or named)) or (named and mention.says_vote)


def _strength(mention: Mention, bold: bool, target: str | None, after: list[Word]) -> Strength | None:
    """How surely the sentence around a mark makes it the author's own vote. None if it only speaks of a vote."""
    if _is_reported(mention, bold, after) or _is_hypothetical(mention, bold, after):
        return None
    clause, earlier = keys_of(mention.clause), keys_of(mention.earlier)
    subject, goes_on = mention.subject(mention.clause), bool(after) and after[0].key not in (*REASONS, "for")
    if mention.lead_in and not bold:
        return "aside"
    if earlier[-1:] == [":"] and not clause and mention.subject(mention.earlier[-5:], but=target) == "other":
        return None if any(map(str.isdecimal, earlier)) else "aside"  # "19:58 Alf: Vote: Nora"
    if NEUTRAL.issuperset(clause) and clause[-1:] != ["like"]:
        follows = subject == "author" or not CONSEQUENCES.isdisjoint(earlier[-2:])
        runs_on = goes_on and not after[0].pause and after[0].key not in (*_JOINING, *CONJUNCTIONS)
        if not bold and runs_on and subject != "author" and not is_neutral(earlier):
            return "aside"  # "Then, Vote: Nora becomes the obvious play"
        if follows or mention.subject(mention.earlier, but=target) != "other":
            return "sure"
        if bold:
            return "aside" if keys_of(after[:2]) in ([",", "and"], [",", "then"]) else "sure"
        return None if goes_on else "stated"  # "Alf came in, VOTE: Nora, and left"
    if bold and subject == "author" and _states_a_decision(clause):
        return "sure"
    is_governed, is_past = clause[-1] in _GOVERNING, not PAST.isdisjoint(clause)
    if (subject == "other" and is_governed) or (subject != "author" and is_governed and goes_on):
        return None
    if subject == "other" and goes_on:
        return "aside" if bold and mention.verb["colon"] and not is_past else None
    if is_past and (is_governed or goes_on):
        return None
    is_carried_on = not subject and earlier[-1:] == ["and"] and mention.subject(mention.earlier) == "other"
    if bold and not (is_governed or goes_on or is_carried_on):  # "Alf is scum **Vote: Alf**"
        return "sure"
    return "stated" if bold and subject == "author" else "aside"


def _states_a_decision(clause: list[str]) -> bool:
    """Whether a clause ends in the author's decision to act, as "in the meantime I need to" does."""
    start = max(place for place, key in enumerate(clause) if key in MYSELF)
    is_governed = not (QUESTION_WORDS | REPORTING | _MAYBE).isdisjoint(clause[max(0, start - 2) :])
    return clause[start] not in ("my", "me") and _RESOLVING.issuperset(clause[start:]) and not is_governed


def _is_reported(mention: Mention, bold: bool, after: list[Word]) -> bool:
    """Whether the mark is someone's vote that is quoted or discussed, or an example of one."""
    said, rest = [word for word in mention.lead if word.key.isalnum()], keys_of(after)
    is_quoted = mention.in_quotes and (not bold or _OPENS_A_QUOTE.search(mention.before))
    if is_quoted or (mention.lead_in == "talk" and not bold) or not _EXAMPLES.isdisjoint(keys_of(said[-4:])):
        return True
    if rest[:2] in ([",", "says"], [",", "said"], [",", "wrote"], [",", "writes"]):
        return True
    if keys_of(said[-2:]) in (["like", "this"], ["like", "so"]) or rest[:3] == [",", "for", "example"]:
        return True
    if said and mention.clause and (said[-1].key in _POINTING or said[-1].is_possessive):
        return bool(rest) or not (bold and mention.subject(mention.clause) != "other")
    if said and said[-1].key in REPORTING and (said[-1].key in PAST or mention.subject(said) == "other"):
        return not bold or bool(mention.subject(said))
    if rest[:1] in (["from"], ["by"]) and mention.subject(after[1:3]) == "other" and not mention.verb["un"]:
        return True
    is_a_subject = rest[:1] != [] and rest[0] in AUXILIARIES and (bool(said) or rest[0] in ("was", "wasnt"))
    name_ends = len(END.split(mention.rest)[0]) if not rest else mention.rest.find(after[0].text)
    return is_a_subject or _ONLY_A_QUOTE.match(mention.rest[name_ends:]) is not None


def _is_hypothetical(mention: Mention, bold: bool, after: list[Word]) -> bool:
    """Whether the mark stands in a question, a denial, a condition or another day."""
    lead, clause = keys_of(mention.lead), keys_of(mention.clause)
    is_plain = is_neutral(clause if bold else lead)
    is_asked = not is_neutral(clause) or (not bold and lead[:1] != [] and lead[0] in QUESTION_WORDS)
    if is_asked and (mention.asks or (clause and clause[0] in QUESTION_WORDS and after)):
        return True
    if not is_plain and not NEGATIONS.isdisjoint(clause[-3:]) and clause[-2:] != ["why", "not"]:
        return not bold or clause[-1] in _GOVERNING
    if lead[:1] == ["say"] or lead[:2] == ["lets", "say"]:
        return True
    if bold:
        return not is_plain and clause[-1] in _GOVERNING and is_of_another_day(mention.speaker, clause)
    is_inverted = lead[:1] in (["should"], ["were"], ["had"])  # "Should she flip town, ..."
    dated = lead if len(lead) < 3 else clause  # "Tomorrow, Vote: Nora", but not "After yesterday, Vote: Nora"
    return is_inverted or is_conditional(lead) or is_of_another_day(mention.speaker, dated)


def _doubt(mention: Mention, vote: Request, after: list[Word]) -> Refusal | None:
    """Why the words around the author's own vote leave it in doubt, if they do."""
    lead, rest, speaker = keys_of(mention.lead), keys_of(after), mention.speaker
    first = next((key for key in rest if key != ","), "")
    if first in AUXILIARIES and not after[0].pause and after[0].key != ",":
        return Refusal("unclear")  # "Vote: Nora is a mistake"
    if not mention.verb["colon"] and "".join(lead).removesuffix("please").strip(",") in speaker.others():
        return Refusal("reported")  # "Carl, **unvote** now!"
    if is_conditional(lead) or not IFS.isdisjoint(rest[:1]):
        return Refusal("condition")
    if not LATER.isdisjoint((*lead[-4:], first)):
        return Refusal("later_phase")
    second = [end for name, at, end in names_in(speaker, after[:5]) if vote.target not in (None, name) and at == 1]
    is_listed = rest[:1] in (["or"], ["/"], ["and"], ["&"]) or (rest[:1] == [","] and second == [len(after)])
    if (second and is_listed) or not _MAYBE.isdisjoint(keys_of(mention.clause[-2:])):
        return Refusal("choice")
    return Refusal("question") if mention.asks and not rest else None
