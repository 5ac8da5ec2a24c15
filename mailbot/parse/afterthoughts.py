"""Afterthoughts: words that give no order, but retract, put off or put a condition on an order above them."""

import re
from collections.abc import Container

from mailbot.parse.hedges import Doubt
from mailbot.parse.lexicon import CORRECTS, words

RETRACTION = re.compile(
    r"\b(?:(?P<plain>(?:scratch|scrap|scrub|strike|forget|ignore|disregard|cancel|belay) (?:that|this|it|the above)"
    r"(?! (?!vote|one|please|for now|i\b)\w)|never ?mind(?! the| what)|nvm|i take (?:that|it|this) back)|(?P<firm>no,? wait|wait,? no|(?:just|only) (?:kidding|joking)|jk"
    r"|actually,? no|no,? actually|on second thoughts?|(?:i )?changed my mind)|make that|oops|i meant?(?! it\b))\b"
    r"|^\W{0,9}(?:(?:hm+|er+m?|um+|ah|oh|yeah)\W{1,4})?(?:wait|no+|nope|nah|kidding|joking)(?=\s{0,9}(?:[,.!…]|$))",
    re.I,
)
# The other patterns are matched against folded words with a space between them.
_WITHDRAWS = r"(?:rescind|withdr[ae]w|retract|revok|disregard|ignor|scratch|scrap|strik|undo|void)\w*"
TAKES_BACK = re.compile(  # these undo even a marked vote
    rf"^(?:\w+ ){{0,3}}(?:(?:{_WITHDRAWS}|(?:dont|do not) count) (?:(?:that|this|it)(?: vote)?|my vote|the above)"
    r"(?: mod| please| for now| yet)?$|(?:tak|pull|walk)\w* (?:it|that|this) back|(?:that|this) should (?:read|say|be) NAME"
    r"|(?:kidding|joking|a joke|sike|psych|misclick|typo(?: NAME)?)$|wrong (?:name|thread|game)"
    r"|(?:that|this|it)(?: vote)? (?:doesnt|only) counts?|no vote (?:from me|yet))"
    r"|^(?:correction|april fools|only if|p s only|(?:is|was) what|(?:or|maybe) not$|not really$)"
)
SECOND_THOUGHT = re.compile(
    rf"{TAKES_BACK.pattern}|\b(?:{_WITHDRAWS}|(?:reconsider|amend|correct|autocorrect)\w*|reflection|second thoughts?"
    r"|cold feet|kidding|jok(?:e|ing)|sarcasm|typo|mis(?:spoke|typed|wrote)|my (?:mistake|bad|error)|meant|supposed to"
    r"|(?:should|ought to) (?:read|say|have been)|back to front|backwards|wrong (?:one|person|player|way|verb|window)"
    r"|change of \w+|(?:hold|hang) (?:off|on|fire|that|it)|rather not|pretend|real (?:one|order|action|vote)"
    r"|where it says|(?:dont|doesnt|not) (?:\w+ ){0,2}(?:count|record|enter|submit|send|stand|lock))\b"
)
PUTS_OFF = re.compile(
    r"\b(?:get back to|to (?:follow|come)$|sleep on|(?:think|thinking) (?:out loud|aloud|ahead|about it|on it|it over)"
    r"|(?:will|ill|shall|gonna|let me|need to|must|going to) (?:\w+ ){0,3}(?:decide|think|let you know|send word|write)"
    r"|(?:send|decide|submit|pick|choice|order|action|answer|one)s? (?:[a-z]+ ){0,3}(?:later|after|properly|when)"
    r"|still (?:\w+ )?(?:think|argu|mull|read|decid|discuss|debat|undecid|weigh)\w*|undecided|deadlocked|no idea$"
    r"|(?:not|havent|hasnt|nothing|nothings|dont|no) (?:\w+ ){0,3}(?:decid|pick|chosen|settl|submit|approv|agreed)\w*"
    r"|(?:not|isnt) (?:an?|my|our) (?:\w+ )?(?:order|action|vote|submission)|(?:not|nothing|dont) (?:\w+ ){0,3}yet"
    r"|(?:just|only) (?:asking|checking|curious|wondering|musing|venting|thinking|complaining|want to know)"
    r"|before i (?:\w+ )?(?:pick|decide|choose|commit|send|submit)|hypothetical\w*|theoretical\w*|example|for (?:the )?post ?game"
    r"|torn|tossing up|part of me|cant decide|note to self|youll hear|fyi)\b"
)
_QUALIFIES = re.compile(
    r"^(?:(?:p s|ps|oh|and|but) )*(?:or|except|otherwise|provided|assuming|unless|only (?:\w+ ){0,3}(?:if|when))\b"
    r"|^(?:but (?:not|dont|only|if|i)|(?:is|was|thats|its) (?:what|all|how))\b|\b(?:this|that|it|vote|order) (?:\w+ )?(?:counts|stands|applies) (?:if|unless|as)\b"
)
# A sentence that speaks of the order itself, as "That was last night's" does, or that turns against it.
_OF_THE_ORDER = re.compile(
    r"^(?:(?:that|this|those) (?:was|were|is)|thats)\b(?! (?:final|all|it|why|because|(?:my|our) \w+$))"
    r"|\b(?:orders?|actions?|words|too$|too please|no vote|other way|(?<!tomorrow )instead|better yet|as if|not from me|nothing (?:to do|for you))\b"
    r"|^(?:although|though|sorry$|seriously)|\bto think$"
)
_WAVERS = CORRECTS - {"mean", "make", "move"} | words(
    "unless wrong hm hmm ugh oops whoops argh no nah wait mistake error"
)
_ASKS_OTHERS = words(
    "thoughts think agree agreed objections ideas opinions sound sounds ok okay allowed should really right work works"
    " we us u guys everyone anyone two both say that this it"
)


def doubt_after(keys: list[str], others: Container[str], *, question: bool, open_ended: bool) -> Doubt | None:
    """The doubt that a sentence casts on the order above. `open_ended`: it directly follows one with no full stop."""
    said = [key for key in keys if key.isalnum()]
    text, named = " ".join(said), any(key in others for key in said)
    is_a_condition = "if" in said[:3] and (open_ended or named or "," not in keys)
    wavers = not _WAVERS.isdisjoint(said[:2]) and (said[0] != "no" or named or len(said) < 3 or keys[1] == ",")
    if (
        is_a_condition
        or wavers
        or any(own.search(text) for own in (_QUALIFIES, SECOND_THOUGHT, PUTS_OFF, _OF_THE_ORDER))
    ):
        return Doubt("afterthought")
    is_open = said[0] in ("when", "why", "how", "where") or not {"he", "she", "deadline", "tomorrow"}.isdisjoint(said)
    return Doubt("question") if question and not is_open and not _ASKS_OTHERS.isdisjoint(said) else None
