"""A sentence that fits no known form, but speaks of its author's present vote and names a player.

"Please mark me as voting Nora" follows no pattern. Such a sentence never counts, but its author is asked.
"""

from engine.orders import Request
from mailbot.parse.arguments import names_in
from mailbot.parse.lexicon import AUXILIARIES, PAST, PRONOUNS, REASONS, words
from mailbot.parse.posts.mentions import IFS, MYSELF, NEGATIONS, Mention, VoteClaim, is_conditional, is_of_another_day
from mailbot.parse.vocabulary import keys_of, words_of

_LONGEST_SENTENCE = 24  # words
_LONGEST_POST = 400  # characters; a longer one is an analysis, which is full of other people's votes
_BRIEF = 80  # characters
_UNREAL = NEGATIONS | PAST | words("would id could should might were been willing happy tempted rather")
_OPINIONS = words("think like love hate agree see find feel understand support prefer want wonder hope expect")
_NOT_MINE = words("his her their your that those people everyone anyone you they he she")


def hinted_vote(mention: Mention) -> VoteClaim | None:
    lead, clause, tail = keys_of(mention.lead), keys_of(mention.clause), keys_of(mention.tail)
    if mention.word not in ("vote", "voting", "lynch", "lynching") or len(lead) + len(tail) > _LONGEST_SENTENCE:
        return None
    is_mine = lead[-1:] in (["my"], ["me"], ["im"]) or lead[-2:] in (["me", "as"], ["i", "am"])
    if mention.in_quotes or mention.lead_in == "talk" or mention.asks or _is_unreal(mention):
        return None
    if not is_mine and (sum(map(len, mention.lines)) > _LONGEST_POST or not _may_be_the_authors(mention)):
        return None
    speaker = mention.speaker
    after = [
        own for own in names_in(speaker, mention.tail, owners="way" in tail) if own[0] != speaker.name and own[1] < 9
    ]
    # "Nora lied. That's why I'm voting for her."
    said = words_of(mention.before) if not PRONOUNS.isdisjoint(tail[:2]) else mention.lead
    before = [own for own in names_in(speaker, said) if own[0] != speaker.name]
    if after and not AUXILIARIES.isdisjoint(tail[after[0][2] : after[0][2] + 2]):  # "my vote on Nora looks odd"
        return None
    if is_mine and clause[-1:] == ["my"] and not _OPINIONS.isdisjoint(clause):
        return None
    named = [*after[:1], *before[-1:]]
    return mention.claim(Request("vote", named[0][0]), "aside", whole=True) if named else None


def _is_unreal(mention: Mention) -> bool:
    """Whether the sentence is about the past, a condition or a denial. Any reason that follows is ignored."""
    lead, tail = keys_of(mention.lead), keys_of(mention.tail)
    tail = tail[: next((place for place, key in enumerate(tail) if key in (*REASONS, "and", "but")), len(tail))]
    if is_conditional(lead) or not IFS.isdisjoint(tail) or is_of_another_day(mention.speaker, [*lead[-6:], *tail[:3]]):
        return True
    return not _UNREAL.isdisjoint((*keys_of(mention.clause), *tail[:1]))


def _may_be_the_authors(mention: Mention) -> bool:
    """Whether the author is the last person named before the verb, or nobody is: "Slapping a vote on Nora"."""
    lead, clause = keys_of(mention.lead), keys_of(mention.clause)
    is_anothers = any(word.is_possessive and word.key != "lets" for word in mention.clause[-1:])
    if is_anothers or not _NOT_MINE.isdisjoint(clause[-1:]) or not _OPINIONS.isdisjoint(clause):
        return False
    if mention.subject(mention.clause) == "author":
        return True
    if "vot" not in mention.word or mention.subject(mention.clause[-2:]):
        return False
    if mention.subject(mention.lead):
        return lead[0].endswith("ing")
    is_signed = not MYSELF.isdisjoint(keys_of(mention.tail))
    is_brief = len(mention.lines) == 1 and len(mention.lines[0]) < _BRIEF  # "One more vote for Nora."
    return bool(lead) and (is_signed or is_brief or lead[0].endswith("ing"))
