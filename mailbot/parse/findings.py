"""The orders found in a message, and what happens when two of them compete."""

from dataclasses import dataclass, replace
from itertools import combinations, pairwise

from engine.kits import kit_of
from engine.orders import Refusal, Request
from engine.rule import Ability
from engine.state import Seat
from mailbot.parse.hedges import Doubt
from mailbot.parse.lexicon import SIGNALS, is_harmless
from mailbot.parse.vocabulary import Speaker

ASIDE, IN_TALK = Doubt("aside"), Doubt("in_talk")
_SOLITARY = ("pass", "leave", "cancel", "again")  # each takes the place of the writer's other orders
SEVERAL = "several"  # the slot of what may be ordered more than once


@dataclass(eq=False)
class Finding:
    """An order, or an attempt at one. It is sure if it has no `doubt`."""

    verb: str
    request: Request | None
    doubt: Doubt | None = None
    refusal: Refusal | None = None  # if there is more to say than the doubt's reason
    marked: bool = False  # it is a vote in bold, in a tag or with a colon
    bare: bool = False  # nothing but courtesies follows it in its clause
    plain: bool = False  # it is bare, and nothing comes before its verb
    # `Reader` fills in the rest, which is about its place in the text.
    source: str = ""
    line: int = 0  # blank and quoted lines are not counted
    clause: int = 0
    red: bool = False
    listed: bool = False  # its line has a bullet or a number
    corrects: bool = False  # it says that it replaces something
    planned: bool = False  # it follows a mention of a later time, such as "tomorrow"

    @property
    def is_sure(self) -> bool:
        return self.doubt is None

    @property
    def may_be_meant(self) -> bool:
        return self.request is not None and (self.doubt is None or self.doubt.likely)

    def as_refusal(self) -> Refusal:
        refusal = self.refusal or Refusal(self.doubt.reason if self.doubt else "unclear")
        return replace(refusal, source=self.source, verb=self.verb)

    def cast_doubt(self, doubt: Doubt) -> None:
        """Doubt the order, unless it is harmless or already has a doubt that is as strong."""
        if not is_harmless(self.verb) and (self.doubt is None or (self.doubt.likely and not doubt.likely)):
            self.doubt = doubt


def slot_of(speaker: Speaker, word: str) -> str:
    """The slot that a verb's orders fill. Orders for one slot replace each other. A group's slot is "team VERB"."""
    setup, role = speaker.vocabulary.setup, speaker.vocabulary.setup.roles.get(speaker.role)
    kit = kit_of(setup, speaker.seat or Seat(speaker.name, speaker.role, role.faction)) if role else None
    shared = [key for faction in setup.factions.values() for key in faction.abilities]
    shared += [key for group in setup.groups.values() for key in group.abilities]
    meant = kit.meanings.get(word, ()) if kit else ()
    for key in meant or (key for key in (*shared, *setup.abilities) if word in setup.abilities[key].words):
        ability, own = setup.abilities[key], kit is not None and key in kit.verbs and key not in kit.shared
        if key in shared and not own:
            return f"team {ability.verb}"
        counted = kit and own and kit.max_orders == 1 and key not in kit.uncounted
        only_one = counted and "night" in ability.phases and not _acts_at_once(speaker, ability)
        return SEVERAL if ability.times > 1 else "night" if only_one else ability.verb
    return "vote" if word == "unvote" else word


def _acts_at_once(speaker: Speaker, ability: Ability) -> bool:
    return ability.instant_at_night if speaker.phase.startswith("N") else ability.instant


def is_irrevocable(speaker: Speaker, finding: Finding) -> bool:
    """Whether an order could take effect before the next line is entered, as a day shot or a hammering vote can."""
    setup, verb = speaker.vocabulary.setup, finding.verb
    if verb == "vote":
        return setup.rules.hammer
    if speaker.seat:
        return any(_acts_at_once(speaker, setup.rule[k]) for k in kit_of(setup, speaker.seat).meanings.get(verb, ()))
    return any(_acts_at_once(speaker, ability) for ability in setup.abilities.values() if verb in ability.words)


def _clash(speaker: Speaker, first: Finding, second: Finding) -> bool:
    """Whether the second would undo the first. Withdrawing an order and then giving another is no clash."""
    goes_with_any = any(is_harmless(verb) or verb in SIGNALS for verb in (first.verb, second.verb))
    if goes_with_any or first.request == second.request or first.verb in ("unvote", "cancel"):
        return False
    slots = slot_of(speaker, first.verb), slot_of(speaker, second.verb)
    if second.verb == "cancel" and second.request:
        return second.request.text is None or slot_of(speaker, second.request.text) == slots[0]
    if slots[0] == slots[1]:
        return slots[0] != SEVERAL
    acts = [slot for slot in slots if slot not in ("quit", "rekey") and not slot.startswith("team")]
    apart = "vote" in slots and "pass" not in slots
    return len(acts) == 2 and any(slot in _SOLITARY for slot in slots) and not apart


def weigh(speaker: Speaker, findings: list[Finding]) -> list[Finding]:
    """Settle each slot for which a message has several orders. Clear losers are dropped, and close calls doubted."""
    rivals = [finding for finding in findings if finding.may_be_meant]
    lost: list[Finding] = []
    doubts: list[tuple[Finding, Doubt]] = []
    clashes = [(one, other) for one, other in combinations(rivals, 2) if _clash(speaker, one, other)]
    for first, second in clashes:
        _settle(first, second, _is_a_list(findings, first, second), lost, doubts)
        if second.is_sure and second not in lost and is_irrevocable(speaker, first):
            lost.append(first)  # even if the rules refuse the second
    overruled = [(first, second) for first, second in clashes if second.is_sure and second not in lost]
    for first, second in combinations(findings, 2):  # "Vote Nora. Actually, don't vote Nora."
        later = second.doubt
        if later and later.reason in ("negation", "condition") and first.request == second.request:
            doubts.append((first, Doubt("afterthought", later.likely)))
        elif _is_a_failed_change(speaker, first, second) and is_irrevocable(speaker, first):
            doubts.append((first, Doubt("two_orders", likely=False)))
    for finding, doubt in doubts:
        finding.cast_doubt(doubt)
    for first, second in overruled:  # if the line that undoes an order is in doubt, so is the order
        if first.is_sure and not second.is_sure:
            first.cast_doubt(Doubt("two_orders", likely=False))
    kept = [finding for finding in findings if finding not in lost]
    # Drop a doubtful mention whose slot has a sure order: "Not sure about spying Nora. Oh well, spy Nora."
    standing = [finding for finding in kept if finding.is_sure]
    return [finding for finding in kept if finding.is_sure or not any(_covers(speaker, s, finding) for s in standing)]


def _is_a_failed_change(speaker: Speaker, first: Finding, second: Finding) -> bool:
    """Whether the second tries to give the first's order again, with a target that cannot be read."""
    reasons = ("unknown_name", "ambiguous", "choice", "unclear")
    unread = second.request is None and second.as_refusal().reason in reasons
    return unread and slot_of(speaker, first.verb) == slot_of(speaker, second.verb)


def _covers(speaker: Speaker, sure: Finding, doubted: Finding) -> bool:
    if sure.request == doubted.request:
        return True
    passing = doubted.doubt and doubted.doubt.reason in ("negation", "reported", "retracted", "later_phase")
    return bool(passing) and slot_of(speaker, sure.verb) == slot_of(speaker, doubted.verb)


def _is_a_list(findings: list[Finding], first: Finding, second: Finding) -> bool:
    """Whether the two orders are in a run of bare, sure orders on different lines, with nothing else between."""
    run = [finding for finding in findings if first.clause <= finding.clause <= second.clause]
    bare = all(finding.bare and finding.is_sure and not finding.listed for finding in run)
    return bare and first.line != second.line and all(b.clause - a.clause < 2 for a, b in pairwise(run))


def _settle(
    first: Finding, second: Finding, listed: bool, lost: list[Finding], doubts: list[tuple[Finding, Doubt]]
) -> None:
    """Decide between two orders that clash, by adding to `lost` and `doubts`."""
    firm = [finding.is_sure and finding.marked for finding in (first, second)]
    asides = [own for own in (first, second) if own.doubt is IN_TALK or (own.doubt is ASIDE and not own.corrects)]
    if asides:
        if len(asides) == 1:
            lost += asides
    elif all(firm) or (listed and not firm[0]):
        return  # both are entered, so that the first stands if the rules refuse the second
    elif firm[1] or (firm[0] and not (second.corrects or listed)):
        lost.append(first if firm[1] else second)
    elif second.corrects or (first.doubt and first.doubt.reason == "retracted"):
        lost.append(first)
        if not first.doubt:
            doubts.append((second, Doubt("afterthought")))
    else:
        # Doubt both, and propose the later one, unless it is a plan or a fallback, or only the earlier is sure.
        # Of two items in a bulleted list, neither is proposed.
        spare = second.planned or (second.doubt is not None and second.doubt.reason == "condition")
        offered = first if spare or (first.is_sure and not second.is_sure) else second
        for own in (first, second):
            doubts.append((own, Doubt("two_orders", likely=own is offered and not (first.listed and second.listed))))
