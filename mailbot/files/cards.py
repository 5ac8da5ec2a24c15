"""Make roles of the host's own cards: a game file's [cards] and [by_hand]. The host resolves what such a card says."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import count
from typing import Annotated, ClassVar, Literal

from engine.rule import Ability, ActionKind, Goal, OrderForm
from engine.setup import Faction, Group, Role, Setup
from mailbot.files.library import library
from mailbot.files.role_builder import dealt_role
from mailbot.files.role_names import exact_role
from mailbot.model import values
from mailbot.model.words import find, fold, fold_title
from mailbot.parse.lexicon import reserved_words
from mailbot.read.markup import without_colours, without_emphasis

LONGEST_CARD = 8000
_FORMS: tuple[OrderForm, ...] = ("", "P", "P and Q")
_LAST_STANDING = Goal(all=(Goal(in_play=("allies",), count=1), Goal(out=("rivals",))))


def _card_text(written: str) -> str:
    text = "\n".join(line.rstrip() for line in without_emphasis(without_colours(written)).splitlines()).strip()
    if len(text) > LONGEST_CARD:
        raise ValueError(f"this has {len(text)} characters, and a card has room for {LONGEST_CARD}. Shorten it.")
    return re.sub(r"\n{3,}", "\n\n", text)


def _verb(written: str) -> str:
    verb = " ".join(written.lower().split())
    if not re.fullmatch(r"[^\W\d_]{1,30}(?: [^\W\d_]{1,30})?", verb) or fold(verb) in reserved_words():
        raise ValueError(f'"{written}" is already a command, or is not one or two words. Choose one like "haunt".')
    return verb


def _team(written: str) -> str:
    if re.search(r"[#:：*\[]", written) or len(written.split()) > 3:
        raise ValueError(f'players could not write "team {written}:". Use up to three plain words.')
    return written


@dataclass(frozen=True)
class OwnCard:
    SHORT: ClassVar[str] = "text"
    text: Annotated[str, _card_text] = ""
    role: str = ""
    side: str = ""
    team: tuple[Annotated[str, _team], ...] = ()
    # Its order, in a game that is otherwise refereed
    verb: Annotated[str, _verb] = "target"
    targets: Annotated[int, range(0, 3)] = 1
    when: Literal["night", "day", "never"] = "night"
    kind: ActionKind = "other"


def with_card(setup: Setup, card: OwnCard) -> tuple[Setup, str]:
    """Add a card's role to a setup, and return the role's key. Raises ValueError with the fix."""
    if not card.role:
        raise ValueError('this card has no role. Write it like { role = "The Ghost", side = "Ghosts", text = "..." }.')
    name = values.name(card.role)
    setup, base = _bare_role(setup, name, card.side and values.name(card.side))
    teams = [_known(values.name(team), setup.groups, "team") for team in card.team if team]
    role = replace(
        base, about=card.text, groups=tuple(dict.fromkeys((*base.groups, *teams))), unlisted=True, by_hand=True
    )
    groups = {team: Group() for team in teams if team not in setup.factions or setup.by_hand}
    order = _order(setup, card, name)
    for key in (name if n == 1 else f"{name} {n}" for n in count(1)):
        rules = {f"{key}: by hand": order} if order else {}
        own = replace(role, abilities=(*role.abilities, *rules), title="" if key == name else name)
        is_the_same = setup.roles.get(key) == own and all(setup.abilities[rule] == order for rule in rules)
        if is_the_same or not exact_role(setup, key):
            break
    tables = {"roles": setup.roles | {key: own}, "abilities": setup.abilities | rules, "groups": groups | setup.groups}
    return replace(setup, **tables), key  # type: ignore[arg-type]


def _known(name: str, others: Iterable[str], noun: str) -> str:
    """The spelling that an earlier card gave. One that only nearly fits would split a team, or a side, in two."""

    def stem(text: str) -> str:
        return fold_title(text).removesuffix("s")

    if same := find(name, others := list(others)):
        return same
    if near := next((other for other in others if stem(other) == stem(name)), None):
        raise ValueError(f'the {noun} "{name}" is almost "{near}". Spell both alike, or tell them apart.')
    return name


def _bare_role(setup: Setup, name: str, side: str) -> tuple[Setup, Role]:
    """A role with all that its side brings, and nothing more. The side may stand at the start of its name."""
    if setup.by_hand:
        if not side:
            raise ValueError('this card has no side, which its death would show. Add one, like "Town".')
        side = _known(side, setup.factions, "side")
        return replace(setup, factions={**setup.factions, side: setup.factions.get(side, Faction())}), Role(side)
    grammar, stock = library().grammar, library().setup.factions if setup.library else {}
    sides = {word: own for own, faction in (stock | setup.factions).items() for word in (own, *faction.aliases)}
    sides |= dict.fromkeys(grammar.no_side, "Neutral")
    leads = [word for word in sides if re.match(rf"(?i){re.escape(word)} ", name)]
    lead = max(leads, key=len, default="")
    written = side or lead or (grammar.usual_side if setup.library else "")
    if not written:
        raise ValueError(f"this card has no side. Add one of these: {', '.join(setup.factions)}.")
    side, power = sides.get(find(written, sides) or "") or _known(written, sides, "side"), name[len(lead) :].strip()
    try:
        setup, plain = dealt_role(setup, side)
    except ValueError:  # the side is new, or has no plain role
        new = Faction(goal=_LAST_STANDING, reads_as=find(grammar.usual_side, setup.factions))
        faction = setup.factions.get(side) or stock.get(side) or new
        return replace(setup, factions={**setup.factions, side: faction}), Role(side, power=power * bool(lead))
    role = setup.roles[plain]
    tags, power = tuple(tag for tag in role.tags if tag != "vanilla"), power * bool(lead)
    return setup, replace(role, aliases=(), tags=tags, parts=(), variant_of=None, power=power, epitaph="")


def _order(setup: Setup, card: OwnCard, name: str) -> Ability | None:
    """The card's own ability. In a whole game by hand it has none, since everyone has the same one."""
    if setup.by_hand:
        if replace(card, text="", role="", side="", team=()) != OwnCard():
            raise ValueError('here every player writes "order:". Remove `verb`, `targets`, `when` and `kind`.')
        return None
    if not card.text:
        raise ValueError(f"the card of {name} has no text. Add what its player is to read.")
    if card.when == "never":
        return Ability(by_hand=True, passive=True, takes="")
    step = find("other", setup.steps) or setup.steps[-1]
    rule = Ability(verb=card.verb, kind=card.kind, by_hand=True, takes=_FORMS[card.targets], max_length=2000)
    return replace(rule, step=step) if card.when == "night" else replace(rule, when="day")


def card_for(setup: Setup, written: str) -> OwnCard:
    """In a whole game by hand, the card of a role that the host names in mid-game, as in "Thrall (Vampires)"."""
    if not (found := re.fullmatch(r"(.+?) ?(?:\((.+)\)|, (.+))", written)):
        raise ValueError(f'no card is called "{written}". For a new one, add its side: "{written} (SIDE)".')
    side = found[2] or found[3]
    return OwnCard(role=found[1], side=side, team=tuple(filter(None, [find(side, setup.groups)])))
