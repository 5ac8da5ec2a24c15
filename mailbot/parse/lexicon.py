"""The fixed lists of words that the grammar knows. All are folded: lower case, no apostrophes."""

import re

from engine.orders import COMMON_VERBS, NOBODY, Reason, Request
from engine.setup import Setup
from mailbot.model.commands import PLAYER_WORDS
from mailbot.model.words import fold
from mailbot.parse.phrases import members

Phrase = tuple[str, ...]


def phrases(text: str) -> frozenset[Phrase]:
    return frozenset(tuple(phrase.split()) for phrase in text.split(","))


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# The ways to write the orders that every setup has. `Vocabulary` adds the forms that any verb has.
_ORDERS = {
    "vote": "vote, lynch, eliminate, elim, vote to lynch, vote to eliminate, vote out",
    "unvote": "unvote, un vote, unvoting, retract, remove my vote, withdraw my vote, retract my vote",
    "leave": "leave, leave the game",
    "pass": "pass, passing, no action",
    "cancel": "cancel, cancel all, cancel everything, cancel my order, cancel my orders, cancel my action,"
    "cancel all my orders, cancel my",
    "final": "final, thats final, this is final",
    "extend": "extend, extend the night, extend the day, extend the deadline",
    "again": "again, same again, same as last night",
}
TALK = ("say", "team", "ask")
SIGNALS = words("final extend")  # these never replace another order
EVERYDAY = words("leave pass cancel quit again")  # people also use these words for things outside the game

# An order is still sure with any run of OPENERS before it, and of CLOSERS after it.
OPENERS = phrases(
    "please, pls, plz, kindly, ok, okay, alright, right, so, well, and, also, then, now, just, hi, hello, hey, thanks,"
    "sorry, actually, tonight, today, for tonight, for today, for now, this time, i, ill, i will, i shall, will,"
    "going to, gonna, id like to, i would like to, want to, wanna, wish to, choose to, lets, let me, we, were, we are,"
    "wed like to, we would like to, my order is, my action is, my move is, my order is to, my action is to, my order,"
    "my orders, my action, my move, my night action, order, orders, action, night action, yes, yeah, im, i am, bot,"
    "mailbot, hi there, anyway, ah, oh, fine, hereby, officially, confirm, /"
)
CLOSERS = phrases(
    "please, pls, plz, thanks, thank you, thx, ty, cheers, tonight, today, now, again, instead, then, too, as well,"
    "for now, for tonight, for today, this time, this night, for me, very much, a lot, lol, haha"
)
CHANGING = words("change changing switch switching move moving swap")
CORRECTS = CHANGING | words("actually rather correction edit typo make mean meant instead")
CONJUNCTIONS = words("and & but so then therefore because since")
REASONS = words("because since cause cuz coz bc")

_HEDGING: dict[Reason, str] = {
    "negation": "no not dont never wont cant cannot shouldnt wouldnt didnt doesnt neither nor stop",
    "condition": "if unless until when whether provided assuming otherwise else except but only",
    "choice": "or either maybe perhaps probably might could should / anyone someone",
}
HEDGES = {word: reason for reason, text in _HEDGING.items() for word in text.split()}  # the doubt that each casts
NEGATIONS = words(f"{_HEDGING['negation']} havent arent isnt wasnt aint without") - {"stop"}
CONDITIONS, LATER, AUXILIARIES = members("IF") | {"else"}, members("LATER"), members("AUX")
FIRST_PERSON = words("i ill im id ive me my myself we us our lets")
THIRD_PERSON = members("THEY") | words("whoever somebody anyone anybody people")
PRONOUNS = words("him her them")
OPEN_QUESTIONS = words("what whats why how who whos which when where does do is are")
# Common words that could begin or resemble a name. They match only a name that is spelled exactly so.
NOT_NAMES = words(
    "him her them his its you your all any one out off now the that this there here back away who what none"
    " everyone everybody somebody anybody later soon time more less game night day and for was are can has had"
    " she they our with from some first last next early yet too how why been have will just than then it is in on"
    " at to of as an am be by do go he me my so up us we"
)
SELF = words("me myself self")
NO_LYNCH = frozenset((NOBODY, "nolynch", "noone", "none"))
NO_VOTE = NO_LYNCH | words("noelimination noelim noexecution nl")

LINKS = {
    "P as N": phrases("as, is, =, :, as being, to be"),
    "P to Q": phrases("to, onto, ->, vote to"),
    "N to P": phrases("to, ->"),
    "P and Q": phrases("and, with, &"),
    "P by Q": phrases("by, via, carried by, carrier"),
}
FILLERS = words("on for to : = ->")  # between a verb and what it takes
NUMBERS = {"zero": 0, "one": 1, "two": 2, "three": 3}


def common_spellings() -> dict[str, str]:
    """The ways to write each common order and each of a player's commands."""
    return _ORDERS | {word: spelling.phrases for word, (spelling, _) in PLAYER_WORDS.items() if spelling.phrases}


def yielding_words() -> set[str]:
    """The commands' words that are not reserved: a setup's verb or a player's name with that spelling wins."""
    return {"again", *(word for word, (spelling, _) in PLAYER_WORDS.items() if spelling.yields)}


def reserved_words() -> set[str]:
    return {*_ORDERS, *PLAYER_WORDS, *TALK, "address", "join", "backup", "spectate", "yes"} - yielding_words()


def command_words() -> set[str]:
    """The words that are for the bot itself, and not for the engine."""
    return (reserved_words() | yielding_words()) - set(COMMON_VERBS)


def is_harmless(word: str) -> bool:
    """Whether a command is safe to obey despite any doubt around it, as `help` is."""
    return word == "join" or (word in PLAYER_WORDS and PLAYER_WORDS[word][0].harmless)


def whole_line_command(line: str) -> Request | None:
    for word, (spelling, _) in PLAYER_WORDS.items():
        if spelling.line and (found := re.fullmatch(spelling.line, line, re.I)):
            return Request(word, text=found[1])
    return None


def phrase_at(keys: list[str], start: int, known: frozenset[Phrase]) -> int:
    """The length of the longest of these phrases that begins at `start`, or 0."""
    return next((n for n in range(min(4, len(keys) - start), 0, -1) if tuple(keys[start : start + n]) in known), 0)


def after(keys: list[str], known: frozenset[Phrase], start: int = 0) -> int:
    """Skip a run of these phrases, commas and colons from `start`, and return the index after it."""
    while start < len(keys) and (size := 1 if keys[start] in (",", ":") else phrase_at(keys, start, known)):
        start += size
    return start


def name_clash(setup: Setup, name: str) -> str | None:
    """The command or role for which a player's name would be mistaken."""
    taken = [*reserved_words(), *SELF, *NO_LYNCH, "host", *(word for a in setup.abilities.values() for word in a.words)]
    if setup.rules.named_roles:
        taken += [alias for role, card in setup.roles.items() for alias in (role, *card.aliases)]
    return next((word for word in taken if fold(word) == fold(name)), None)
