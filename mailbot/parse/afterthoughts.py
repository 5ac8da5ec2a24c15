"""Afterthoughts: sentences that give no order, but correct, retract or put a condition on an order above them."""

import re
from collections.abc import Container
from dataclasses import replace

from engine.orders import Request
from mailbot.model.words import fold
from mailbot.parse.arguments import carrier_in, names_in
from mailbot.parse.courtesy import are_courtesies
from mailbot.parse.hedges import CORRECTS, Doubt, start_of_part
from mailbot.parse.implied_orders import choice_in
from mailbot.parse.lexicon import CLOSERS, FIRST_PERSON, HEDGES, LATER, OPENERS, THIRD_PERSON, after, words
from mailbot.parse.vocabulary import Speaker, Word, keys_of

RETRACTION = re.compile(
    r"\b(?:(?P<plain>(?:scratch|scrap|strike|forget|ignore|disregard|cancel) (?:that|this|it|the above)|never ?mind"
    r"|nvm|i take (?:that|it) back)|(?P<firm>no,? wait|wait,? no|(?:just|only) (?:kidding|joking)|jk|actually,? no"
    r"|no,? actually|on second thoughts?|(?:i )?changed my mind)|make that|oops|i meant?(?! it\b))\b"
    r"|^\W{0,9}(?:(?:hm+|er+m?|um+|ah|oh)\W{1,4})?(?:wait|no|nope|nah|kidding|joking)(?=\s{0,9}(?:[,.!…]|$))",
    re.I,
)
_QUALIFIES = re.compile(
    r"^(?:(?:p s|ps|oh|and|but) )*(?:or|except|otherwise|provided|assuming)\b|^but (?:not|dont)\b"
    r"|\b(?:unless|as long as|but (?:only|if)|only (?:\w+ ){0,3}(?:if|when)|(?:hold|hang) (?:off|on|fire|that|it))\b"
)
_WITHDRAWS = words(
    "ignore disregard scratch scrap retract reconsider reconsidered withdraw reflection kidding joking typo correction"
)
_WAVERS = words("actually maybe rather not perhaps wrong")
_HESITATIONS = CORRECTS | _WAVERS | words("sorry er erm um hmm no it that i id to wanted name one")
_THE_ORDER = words("that this it above order vote action")
_RECORDING_VERBS = words("count counts stand stands record send submit apply applies use do mean write want")
_ASKS_OTHERS = words(
    "thoughts think agree agreed objections ideas opinions sound sounds ok okay allowed guys should really"
)
_APPROVAL = words(
    "thoughts agree agreed concur objections objection object ok okay alright fine good cool happy work works suit"
    " suits deal plan board sound sounds mind problem problems complaints better opinion opinions views reckon think"
    " proceed"
)
_LISTENERS = words("we us our u yall guys folks lads friends team town others both everyone everybody anyone anybody")
_OPEN_QUESTIONS = words("how why when where what whats which who")
_ABOUT_OTHERS = words("he she hes shes him her his")
_FOR_THE_HOST = words("deadline rules rule receive received remind recorded result results end mail email see")
_ADDING = words("and also plus then too as well oh please")
_AFTER_AN_OBJECT = words("not sorry rather of obviously in for this please then after")
_CORRECTING = re.compile(
    r"\b(?:mistake|error|slip|typo|oops|whoops|mis(?:spoke|typed|wrote|clicked)|autocorrect\w*|my bad|intended|meant"
    r"|(?:should|ought to|supposed to|has to|needs to|must) (?:\w+ )?(?:read|say|said|be|been)"
    r"|(?:wrong|right) (?:name|one|person)|confus(?:ed|ing)|correct(?:ion|ed)?|amend\w*|wanted to"
    r"|replace|substitute|prefer|instead|rather|better yet|make (?:it|that)|change (?:it|that|of))\b"
)
_PREFERS = re.compile(
    r"^it is$|^(?:is|would|might|seems|makes|needs) (?:\w+ ){0,3}(?:better|wiser|more|i meant?|i want)\b"
)


def doubt_after(keys: list[str], others: Container[str], *, question: bool, open_ended: bool) -> Doubt | None:
    """The doubt that a sentence casts on the order above. `open_ended`: it directly follows one with no full stop."""
    said = [key for key in keys if key.isalnum()]
    named, condition = any(key in others for key in said), "if" in said
    if _QUALIFIES.search(" ".join(said)):
        return Doubt("afterthought", likely=not (said[0] == "or" and named))
    if condition and said.index("if") < 3 and (open_ended or named or "," not in keys):
        return Doubt("afterthought")
    # "Don't count that yet", "this stands if she is alive"
    hedged = condition or any(HEDGES.get(key) == "negation" for key in said)
    if hedged and not _THE_ORDER.isdisjoint(said) and not _RECORDING_VERBS.isdisjoint(said):
        return Doubt("afterthought")
    wavers = not _WAVERS.isdisjoint(said) and _HESITATIONS.issuperset(said)
    if wavers or not _WITHDRAWS.isdisjoint(said) or (said[0] in _WAVERS - {"maybe"} and named):
        return Doubt("afterthought")
    return Doubt("question") if question and len(said) < 9 and not _ASKS_OTHERS.isdisjoint(said) else None


def asks_others(keys: list[str], others: Container[str], target: str) -> bool:
    """Whether a question asks other players about the order above it ("Thoughts?"), rather than asking the host."""
    said = [key for key in keys if key.isalnum()]
    if not _ABOUT_OTHERS.isdisjoint(said):
        return False
    if not _APPROVAL.isdisjoint(said) or (keys[-2:-1] == [","] and keys[-1] in others):
        return True
    parts = [keys[after(keys, OPENERS) :], *(keys[n + 1 :] for n, key in enumerate(keys) if key == ",")]
    is_open = any(part and part[0] in _OPEN_QUESTIONS for part in parts)
    if is_open or fold(target) in said or not _FOR_THE_HOST.isdisjoint(said):
        return False
    is_addressed = any(key in others or key in _LISTENERS for key in said)
    return is_addressed or (len(said) < 5 and FIRST_PERSON.isdisjoint(said) and said[-1] not in ("no", "right"))


def finds_fault(keys: list[str]) -> bool:
    """Whether a sentence speaks of a mistake or a change, even without saying what is meant."""
    return "->" in keys or _CORRECTING.search(" ".join(keys)) is not None


def other_choice(speaker: Speaker, order: Request, words: list[Word], *, marked: bool) -> Request | None:
    """The order to propose if a later sentence names another player who may be the new target.

    None if the sentence only gives a reason. The order comes back unchanged if the name's purpose is unclear.
    """
    keys, known = keys_of(words), (speaker.name, order.target, order.second, order.role)
    new = [found for found in names_in(speaker, words, speaker.vocabulary.people) if found[0] not in known]
    if not order.target or not new or not LATER.isdisjoint(keys) or carrier_in(speaker, order, words):
        return None
    verbs = {verb for verb, _ in speaker.vocabulary.verbs_at(keys, 0)}
    if verbs and order.word not in verbs and not finds_fault(keys):
        return None  # it is a try at another order
    name, start, end = new[-1]
    lead, rest = keys[start_of_part(words, start) : start], keys[after(keys, CLOSERS, end) :]
    if _PREFERS.search(" ".join(keys[end : end + 10])):
        return replace(order, target=name)
    # In a reason, the name is the subject ("Uma is town") or the object of someone else's act ("he defended Uma").
    is_subject = bool(rest) and rest[0] not in _AFTER_AN_OBJECT and keys[end] != ","
    is_led_by_a_name = len(lead) > 1 and "->" not in lead and lead[0] in speaker.others()
    others_deed = is_led_by_a_name or not THIRD_PERSON.isdisjoint(lead)
    is_addressed = are_courtesies(keys[:start]) and (start > 0 or not {"you", "your"}.isdisjoint(rest))
    if is_subject or others_deed or is_addressed or any(HEDGES.get(key) == "negation" for key in lead[-3:]):
        return None
    if finds_fault(keys) or not start or (choice_in(speaker, words, question=False) and not marked):
        return replace(order, target=name)
    return None if marked or order.word == "vote" else order


def is_only_a_name(keys: list[str], others: Container[str]) -> bool:
    """Whether a sentence is a name and nothing but hesitation, as in "Er, Uma" or "Sorry, typo: Uma"."""
    return "".join(key for key in keys if key.isalnum() and key not in _HESITATIONS) in others


def adds_a_target(keys: list[str], others: Container[str]) -> bool:
    """Whether a sentence adds a target, as in "And Uma too"."""
    said = [key for key in keys if key.isalnum()]
    return not _ADDING.isdisjoint(said) and is_only_a_name([key for key in said if key not in _ADDING], others)


def mended(speaker: Speaker, order: Request, words: list[Word], *, correcting: bool) -> Request | None:
    """The order as these words correct it, or None. `correcting` says that they are known to be a correction."""
    keys = keys_of(words)
    if carrier := carrier_in(speaker, order, words):
        return replace(order, second=carrier)
    named = (name for name, start, _ in names_in(speaker, words) if keys[start - 1 : start] != ["not"])
    new = [name for name in named if name not in (speaker.name, order.target, order.role)]
    correcting |= not CORRECTS.isdisjoint(keys)
    if new and is_only_a_name(keys, speaker.others()) and (correcting or len(keys) > 1):
        if order.role and new[0] in speaker.vocabulary.setup.roles:
            return replace(order, role=new[0])
        return replace(order, target=new[0]) if order.target else None
    choice = choice_in(speaker, words, question=False, last=True) if order.target and new and correcting else None
    return replace(order, target=choice.target) if choice and choice.target in new else None
