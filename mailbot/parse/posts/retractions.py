"""The words with which a post takes back its own vote: "Actually no, scratch that", or "I mean Nora"."""

import re
from dataclasses import replace

from engine.orders import Refusal, Request
from mailbot.parse.arguments import names_in
from mailbot.parse.posts.mentions import END, VoteClaim
from mailbot.parse.vocabulary import Speaker, Word, keys_of, words_of

_NEAR = 3  # sentences, from the vote's own on, in which "that" can only mean the vote
_MOST_TEXT = 20_000
# These patterns are matched against a sentence's folded words, with "," for any pause (see `_spelled`).
_FILLER = r"hm+|er+m?|um+|u+gh|ah|oh|ok|okay|lol|haha|but|well|p?edit|ps|sorry|actually|wait|no|nah|or|maybe|please"
_START = rf"(?:^|, )(?:(?:{_FILLER}) (?:, )?){{0,6}}"
_ENDS = r"(?= ,|$| (?:i|im|she|he|shes|hes|its|thats|for now|please|one|lol)\b)"
_WITHDRAWS = (
    r"(?:scratch|scrap|strike|forget|ignore|disregard|cancel|retract|withdraw|undo|belay|(?:dont|do not) count)"
)
_TAKES_BACK = re.compile(
    rf"{_START}(?:{_WITHDRAWS} (?:that|this|it|the above){_ENDS}"
    r"|(?:change|switch|make) (?:that|it) (?:to )?the other|i take (?:that|it|this) back"
    r"|(?:im |i was )?(?:just |only )?(?:kidding|joking)(?! (?:aside|apart))|jk|j / k"
    r"|(?:that was |its )?(?:just )?a joke"
    r"|wrong (?:name|person|player|thread|game)|not really$|or not$|maybe not$|psych$|sike$)(?!\w)"
)
# These take back a vote, but after an unvote they only explain it.
_FALTERS = re.compile(
    rf"{_START}(?:(?:never ?mind|nvm)(?: that)?{_ENDS}|on second thoughts?|(?:i |ive )?changed my mind{_ENDS}"
    rf"|(?:wait|actually) (?:, )?(?:no|nah|nope)(?! one| you)|(?:no|nah) (?:, )?wait|no (?:, )?actually{_ENDS}"
    r"|i meant? (?:the other|someone|somebody)|hold (?:on|off|that)$)(?!\w)"
)
_OF_THE_VOTE = re.compile(
    rf"(?:{_START}|\b(?:please|mod|host|i) ){_WITHDRAWS} (?:(?:that|this|the above|my|the) vote|the above)\b"
    r"|\b(?:that|this|it)(?: vote)? (?:doesnt count|(?:isnt|is not|was not|wasnt) a (?:real )?vote)"
    r"|\b(?:that|this) vote (?:was|is) a joke|\b(?:not|dont)\b.{0,20} want (?:this|that|it) to (?:stand|count)"
)
_CORRECTS = re.compile(
    rf"{_START}(?:i meant?(?: to (?:say|type|write|vote))?|meant|make (?:that|it)|correction|oops"
    r"|^or(?: maybe| rather)?|or rather"
    r"|no|nah|wait|actually|sorry|edit|er+m?) (?:, )?"
)
_AN_AFTERTHOUGHT = 30  # the most words after the vote that are still searched for a second thought
_REPLACES = re.compile(
    r"\b(?:correction|typo|auto ?co\w+|meant|supposed to|should (?:be|read|say|have been)|instead$|my mistake"
    r"|wrong (?:name|one|person|player)|(?:switch|swapp?|chang|mov|amend)(?:e|ing)? (?:that|it|this|my vote|to))\b"
)
_WAVERS = re.compile(
    r"(?:\b(?:(?:that|this|it|vote)(?:s| is)? |^)(?:rescinded|withdrawn|retracted|revoked|cancell?ed|void)"
    r"|\bmisclick\w*"
    r"|\b(?:rescind|withdraw|retract|revok|strik|scratch|scrap|delet|undo|disregard|ignor)(?:e|ing)? (?:that|this|it)"
    r"|\b(?:tak|pull|walk)(?:e|ing)? (?:it|that|this)(?: \w+)? (?:back|off)|^(?:nope , |i )?cant do (?:it|this)"
    r"|\b(?:(?:other one|going there|him|her|someone else) instead|second thoughts|cold feet|too hasty|jumped the gun"
    r"|change of (?:plans?|heart|mind)|no longer (?:stands|counts)|not any ?more|no vote (?:yet|for now|from me)"
    r"|forget i|never happened|an example|didnt mean (?:that|it|to)|(?:line|vote) above|myself out of it)"
    r"|, no$|^no i dont$|^nope(?= ,)|^wait wait|^correction|^typo)(?!\w)"
)
_AFTER_A_NAME = ("instead", "sorry", "not", "then", "actually", "obviously", "i")


def retraction_in(speaker: Speaker, lines: list[str], cast: VoteClaim) -> VoteClaim | None:
    """How the rest of the post retracts or corrects the vote `cast`, if it does so without casting another."""
    vote = cast.vote
    assert isinstance(vote, Request)
    text = speaker.vocabulary.masked("\n".join([lines[cast.line][cast.end :], *lines[cast.line + 1 :]])[:_MOST_TEXT])
    own, *later = (words_of(part) for line in text.split("\n") for part in END.split(line))
    sentences = [own, *filter(None, later)]
    for place, sentence in enumerate(sentences):
        said, is_near = _spelled(sentence), place < _NEAR or place == len(sentences) - 1
        if is_near and vote.target and (other := _corrected(speaker, said, vote.target)):
            return VoteClaim(replace(vote, target=other), "stated")
        takes_back = is_near and (_TAKES_BACK.search(said) or (vote.target and _FALTERS.search(said)))
        if takes_back or (vote.target and _OF_THE_VOTE.search(said) and not re.search(r"\bif\b", said)):
            return VoteClaim(Refusal("retracted", vote.source, vote.word), "retraction")
    if vote.target and sum(map(len, sentences)) <= _AN_AFTERTHOUGHT:
        return next(filter(None, (_second_thought(speaker, sentence, vote) for sentence in sentences)), None)
    return None


def _second_thought(speaker: Speaker, sentence: list[Word], vote: Request) -> VoteClaim | None:
    """A short ending that sounds like a correction, in no known pattern. The author is asked what they mean."""
    said = _spelled(sentence)
    named = names_in(speaker, sentence)
    others = [name for name, _, _ in named if name not in (vote.target, speaker.name)]
    denies_it = any(name == vote.target and keys_of(sentence[:start])[-1:] == ["not"] for name, start, _ in named)
    if re.search(r"\b(?:if|unless|when|would|id|might|may|can)\b", said):
        return None
    if others and (denies_it or _REPLACES.search(said)):
        return VoteClaim(replace(vote, target=others[-1]), "stated")
    return VoteClaim(vote, "retraction") if _WAVERS.search(said) else None


def _spelled(sentence: list[Word]) -> str:
    said = " ".join(f", {word.key}" if word.pause else word.key for word in sentence)
    return re.sub(r"(?:[,:] )+", ", ", said).strip(", ")


def _corrected(speaker: Speaker, said: str, target: str) -> str | None:
    """The new target in a sentence such as "Sorry, I mean Nora", which must say nothing else about that player."""
    for correction in _CORRECTS.finditer(said):
        rest = words_of(said[correction.end() :][:100])
        is_firm = re.search("mean|make|correction|or ", correction[0])
        for name, start, end in names_in(speaker, rest[:4])[:1]:
            following = [key for key in keys_of(rest[end:]) if key != ","][:1]
            is_alone = not following or following[0] in _AFTER_A_NAME or (is_firm and rest[end].key == ",")
            if start == 0 and is_alone and name not in (target, speaker.name) and correction[0] != "sorry ":
                return name
    return None
