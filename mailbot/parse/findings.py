"""An order that is found in a message, the slot that it fills, and what happens when two sure ones compete."""

from dataclasses import dataclass, replace
from itertools import combinations

from engine.orders import Refusal, Request
from engine.rule import Ability
from mailbot.parse.hedges import Doubt
from mailbot.parse.lexicon import CORRECTS, SIGNALS, is_harmless
from mailbot.parse.sentences import Sentence
from mailbot.parse.vocabulary import Speaker

ASIDE, IN_TALK, RETRACTED = Doubt("aside"), Doubt("in_talk"), Doubt("retracted", likely=False)
_SOLITARY = ("pass", "leave", "cancel", "again")  # each takes the place of the writer's other orders
SEVERAL = "several"  # the slot of what may be ordered more than once


@dataclass(eq=False)
class Finding:
    """An order, or an attempt at one. It is sure if it has no `doubt`."""

    verb: str
    request: Request | None
    sentence: Sentence
    start: int = 0  # where it begins and ends among the sentence's words
    end: int = 0
    doubt: Doubt | None = None
    refusal: Refusal | None = None  # if there is more to say than the doubt's reason
    marked: bool = False  # it is a vote in bold, in a tag or with a colon
    bare: bool = False  # nothing but courtesies and other orders follow it in its sentence

    @property
    def is_sure(self) -> bool:
        return self.doubt is None

    @property
    def may_be_meant(self) -> bool:
        return self.request is not None and (self.doubt is None or self.doubt.likely)

    def as_refusal(self) -> Refusal:
        refusal = self.refusal or Refusal(self.doubt.reason if self.doubt else "unclear")
        return replace(refusal, source=self.sentence.source, verb=self.verb)

    def cast_doubt(self, doubt: Doubt | None) -> None:
        """Doubt the order, unless it is harmless or already has a doubt that is as strong."""
        if doubt and not is_harmless(self.verb) and (self.doubt is None or (self.doubt.likely and not doubt.likely)):
            self.doubt = doubt


def is_shared(speaker: Speaker, word: str) -> bool:
    return slot_of(speaker, word).startswith("team ")


def slot_of(speaker: Speaker, word: str) -> str:
    """The slot that a verb's orders fill. Orders for one slot replace each other. A group's slot is "team VERB"."""
    setup, kit = speaker.vocabulary.setup, speaker.kit
    shared = [key for faction in setup.factions.values() for key in faction.abilities]
    shared += [key for group in setup.groups.values() for key in group.abilities]
    meant = kit.meanings.get(word, ()) if kit else ()
    for key in meant or (key for key in (*shared, *setup.abilities) if word in setup.abilities[key].words):
        ability, own = setup.abilities[key], kit is not None and key in kit.verbs and key not in kit.shared
        if key in shared and not own:
            return f"team {ability.verb}"
        counted = kit and own and kit.max_orders == 1 and key not in kit.uncounted
        only_one = counted and "night" in ability.phases and not _acts_at_once(speaker, ability)
        verb = kit.verbs.get(key, ability.verb) if kit else ability.verb
        return SEVERAL if ability.times > 1 else "night" if only_one else verb
    return "vote" if word == "unvote" else word


def _acts_at_once(speaker: Speaker, ability: Ability) -> bool:
    return ability.instant_at_night if speaker.phase.startswith("N") else ability.instant


def is_irrevocable(speaker: Speaker, verb: str) -> bool:
    """Whether an order could take effect before the next line is entered, as a day shot or a hammering vote can."""
    setup, kit = speaker.vocabulary.setup, speaker.kit
    keys = kit.meanings.get(verb, ()) if kit else [key for key, own in setup.abilities.items() if verb in own.words]
    return setup.rules.hammer if verb == "vote" else any(_acts_at_once(speaker, setup.rule[key]) for key in keys)


def clash(speaker: Speaker, first: Request, second: Request) -> bool:
    """Whether the second would undo the first. Withdrawing an order and then giving another is no clash."""
    goes_with_any = any(is_harmless(own.word) or own.word in SIGNALS for own in (first, second))
    if goes_with_any or first == second or first.word in ("unvote", "cancel"):
        return False
    slots = [slot_of(speaker, own.text or own.word if own.word == "again" else own.word) for own in (first, second)]
    if second.word == "cancel":
        return second.text is None or slot_of(speaker, second.text) == slots[0]
    if slots[0] == slots[1]:
        return slots[0] != SEVERAL
    acts = [slot for slot in slots if slot not in ("quit", "rekey") and not slot.startswith("team")]
    return len(acts) == 2 and any(slot in _SOLITARY for slot in slots) and ("vote" not in slots or "pass" in slots)


def settled(speaker: Speaker, findings: list[Finding]) -> list[Finding]:
    """Settle each slot for which a message has several sure orders: drop the clear losers, and doubt close calls."""
    lost, doubts = list[Finding](), list[tuple[Finding, Doubt]]()
    live = [own for own in findings if (own.may_be_meant and own.doubt is not ASIDE) or not own.request]
    for first, second in combinations(live, 2):
        if not (first.request and second.request):  # the second may be a change of target that cannot be read
            shares_its_slot = slot_of(speaker, first.verb) == slot_of(speaker, second.verb)
            is_a_change = first.request and first.verb != "unvote" and shares_its_slot
            if is_a_change and (second.marked or is_irrevocable(speaker, first.verb)):
                doubts.append((first, Doubt("two_orders", likely=False)))
        elif clash(speaker, first.request, second.request):
            corrects, listed = not CORRECTS.isdisjoint(second.sentence.keys), _is_a_list(findings, first, second)
            marks = [own.marked and own.is_sure for own in (first, second)]
            withdraws = second.verb in ("unvote", "cancel") and second.bare and second.is_sure
            if all(marks) or withdraws or (listed and not marks[0]):
                # Both are entered, so that the first stands if the rules refuse the second, unless it acts at once.
                lost += [first] if is_irrevocable(speaker, first.verb) else []
            elif marks[1] or (marks[0] and not (corrects or listed)):
                lost.append(first if marks[1] else second)
            else:
                doubts += [(first, Doubt("two_orders")), (second, Doubt("two_orders"))]
    for finding, doubt in doubts:
        finding.cast_doubt(doubt)
    return [finding for finding in findings if finding not in lost]


def _is_a_list(findings: list[Finding], first: Finding, second: Finding) -> bool:
    """Whether the two are in a run of bare, sure orders on lines of their own, with no bullets and nothing between."""
    numbers = range(first.sentence.number, second.sentence.number + 1)
    run = [own for own in findings if own.sentence.number in numbers]
    bare = all(own.bare and own.is_sure and not own.sentence.line.listed for own in run)
    whole = {own.sentence.number for own in run} == set(numbers)
    return bare and whole and first.sentence.row != second.sentence.row
