"""The closed lists of words that the grammar knows. All are folded: lower case, no apostrophes."""

from engine.orders import COMMON_VERBS, NOBODY
from engine.reasons import Reason
from engine.setup import Setup
from mailbot.model.words import fold

Phrase = tuple[str, ...]


def _phrases(text: str) -> frozenset[Phrase]:
    return frozenset(tuple(phrase.split()) for phrase in text.split(","))


# Other ways to write the orders and commands that every setup has.
SPELLINGS = {
    "vote": "vote, voting, lynch, vote to lynch, my vote,"
    " my vote is, my vote goes, change my vote, change vote, switch my vote",
    "unvote": "unvote, un vote, remove my vote, withdraw my vote",
    "leave": "leave, leave the game",
    "pass": "pass, no action",
    "cancel": "cancel, cancel all, cancel everything, cancel my order, cancel my orders,"
    "cancel all my orders, cancel my",
    "final": "final",
    "extend": "extend, extend the night, extend the day",
    "help": "help",
    "status": "status",
    "rules": "rules",
    "quit": "quit, quit the game",
    "rekey": "cancel keys, cancel my keys, cancel all keys, cancel all my keys, revoke keys, revoke my keys",
}
COMMON = {phrase: word for word, text in SPELLINGS.items() for phrase in _phrases(text)}
TALK = ("say", "team", "ask")
RESERVED = frozenset((*SPELLINGS, *TALK, "timezone", "address", "join", "backup", "spectate", "yes"))
COMMANDS = RESERVED - set(COMMON_VERBS)

OPENERS = _phrases(
    "please, pls, plz, kindly, ok, okay, alright, so, well, and, also, then, now, just, hi, hello, hey, thanks, sorry,"
    "actually, tonight, today, for tonight, for today, this time, i, ill, i will, i shall, im going to, i am going to,"
    "im gonna, id like to, i would like to, i want to, i wish to, i choose to, lets, let me, we, we will, we want to,"
    "wed like to, we would like to, my order is, my action is, my move is, my order, my orders, my action, my move,"
    "order, orders, action, night action, yes, im, i am, bot, mailbot, hi there"
)
CLOSERS = _phrases(
    "please, pls, plz, thanks, thank you, thx, ty, cheers, tonight, today, now, again, instead, then, too, as well,"
    "for now, for tonight, for today, this time, this night, for me, very much, a lot"
)
REASONS = frozenset(("because", "since", "cause", "cuz", "coz", "bc"))
THANKS = frozenset(("thanks", "cheers", "regards"))

HEDGES: dict[str, Reason] = {
    **dict.fromkeys(
        "no not dont never wont cant cannot shouldnt wouldnt didnt doesnt neither nor stop".split(), "negation"
    ),
    **dict.fromkeys(
        "if unless until when whether provided assuming otherwise else except but only".split(), "condition"
    ),
    **dict.fromkeys("or either maybe perhaps probably might could should / anyone someone".split(), "choice"),
}
REPORTS = frozenset("said says sent wrote told asked earlier yesterday last example options would".split())
# Words that could begin or resemble a name, and are never taken for one that is not spelled so.
NOT_NAMES = frozenset(
    "him her them his its you your all any one out off now the that this there here back away who what none"
    " everyone everybody somebody anybody later soon time more less game night day".split()
)
SELF = frozenset(("me", "myself", "self"))
NO_LYNCH = frozenset((NOBODY, "nolynch", "noone", "none"))

LINKS = {
    "P as N": _phrases("as, is, =, :"),
    "P to Q": _phrases("to, onto, ->, vote to"),
    "P and Q": _phrases("and, with, &"),
    "P by Q": _phrases("by, via, carried by, carrier"),
}
FILLERS = frozenset(("on", "for", "to", ":", "="))  # between a verb and what it takes
NUMBERS = {"zero": 0, "one": 1, "two": 2, "three": 3}


def name_clash(setup: Setup, name: str) -> str | None:
    """The command or role for which a player's name would be mistaken."""
    words = [*RESERVED, *SELF, *NO_LYNCH, "host", *(word for a in setup.abilities.values() for word in a.words)]
    if setup.rules.named_roles:
        words += [alias for role, card in setup.roles.items() for alias in (role, *card.aliases)]
    return next((word for word in words if fold(word) == fold(name)), None)
