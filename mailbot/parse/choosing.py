"""Choose among the orders that the writer may give, by the evidence for each in the text.

An option joins a verb's cue, or none, to a mention. Its score is the sum of the cue's weight, the mention's weight, and
how closely the two stand.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from engine.choices import Menu
from engine.orders import NOBODY, Request
from mailbot.parse.cues import COMMON, EXACT, HINT, TYPO, Cue, cues_in
from mailbot.parse.findings import Finding, clash, is_irrevocable, slot_of
from mailbot.parse.hedges import TALK, Doubt
from mailbot.parse.lexicon import FILLERS
from mailbot.parse.mentions import REJECTED, Mention, mentions_in
from mailbot.parse.mood import is_a_question, mood_of, subject_of
from mailbot.parse.sentences import Sentence
from mailbot.parse.slots import filled, number_near
from mailbot.parse.vocabulary import Speaker

ENOUGH, CLOSE, STRICT = 3.0, 0.75, 7.0  # the least score to offer; the gap that is close; a strict order's score
_MOST_CUES, _MOST_NEAR = 60, 12  # the last cues of a message that are tried, and the mentions tried with each
_TOGETHER = frozenset("we our us team teams faction factional group baddie baddies mafia scum".split())
_WAS = re.compile(
    r"(?:(?:NAMES?|on|of|for|as|to|by|and|with|:) )*(?:was|wasnt|did|didnt|came|seems|(?:is|are) (?:a|an|my|what|where|used|silly)|can wait|would(?! you| be (?:great|nice|good)))\b"
)
_PASSIVE = re.compile(r"\b(?:my|our|the|a|gets?|getting|be|needs|deserves|to|in|for|can|will|shall|im?|we)\b|:$|^$")


@dataclass(eq=False)
class Option:
    request: Request
    score: float
    sentence: Sentence
    verb_at: tuple[int, int] | None = None  # the place of its cue, as (sentence, word)
    mention: Mention | None = None
    finding: Finding | None = None  # the strict grammar's reading, if this is it
    exact: bool = False  # it has the verb itself, and the name after it


def options_in(
    speaker: Speaker, sentences: list[Sentence], findings: list[Finding]
) -> tuple[list[Option], list[Mention]]:
    cues = {sentence: list(cues_in(speaker, sentence)) for sentence in sentences}
    mentions, options = mentions_in(speaker, sentences, cues), list[Option]()
    menus = [*speaker.menus(), *(Menu(verb, "") for verb in COMMON[1:-1])]
    placed = [(sentence, cue) for sentence in sentences for cue in cues[sentence]][-_MOST_CUES:]
    # A cue within a longer one is part of that: "take my vote off"
    placed = [
        (s, cue)
        for s, cue in placed
        if (cue.end > cue.start + 1
        and cue.weight < EXACT)
        or not any(
            o.verb != cue.verb
            and o.start < cue.start < o.end <= o.start + 4
            and s.shape[cue.start : o.end - 1].count("NAME") == 0
            for o in cues[s]
        )
    ]
    live = [(s, cue) for s, cue in placed if not _is_ruled_out(speaker, s, cue, findings, mentions, options)]
    for sentence, cue in live:
        forms = speaker.vocabulary.forms.get(cue.verb) or {"P"}
        # A verb that the writer lacks is offered all the same, so that its refusal can say why.
        is_alone = cue.weight == EXACT and "P" in forms and [own.start for own in cues[sentence]].count(cue.start) == 1
        lacking = [Menu(cue.verb, "P", () if speaker.seat else tuple(speaker.vocabulary.people.values()))] * is_alone
        for menu in [own for own in menus if own.verb == cue.verb] or lacking:
            options += _with_cue(speaker, menu, sentence, cue, mentions)
    for menu in speaker.menus():
        options += _without_cue(speaker, menu, mentions, asks=any(map(is_a_question, sentences)))
    for found in (own for own in findings if own.refusal and "P" in speaker.vocabulary.forms.get(own.verb, "P")):
        assert found.refusal
        for name in found.refusal.names if len(found.refusal.names) < 4 and "by" not in found.sentence.keys else ():
            options.append(
                Option(Request(found.verb, name), STRICT, found.sentence, (found.sentence.number, found.start))
            )
    for found in (own for own in findings if own.request and own.may_be_meant):
        inside = [m for m in mentions if m.sentence is found.sentence and found.start <= m.start < found.end]
        score = (
            STRICT
            + min(0, min((own.weight for own in inside if not own.is_a_start), default=0))
            - 2 * (not found.is_sure)
        )
        score -= 1 * (found.doubt is not None and found.doubt.reason in ("condition", "later_phase", "question"))
        assert found.request
        place = found.sentence.number, found.start
        options.append(Option(found.request, score, found.sentence, place, next(iter(inside), None), found, exact=True))
    return options, mentions


def _object_of(sentence: Sentence, cue: Cue, mentions: list[Mention]) -> Mention | None:
    end = cue.end
    while end < len(sentence.keys) and sentence.shape[end] in (*FILLERS, "is", "goes", "at", "upon", "against", "up"):
        end += 1
    return next((own for own in mentions if own.sentence is sentence and cue.start < own.start <= end), None)


def _is_ruled_out(
    speaker: Speaker,
    sentence: Sentence,
    cue: Cue,
    findings: list[Finding],
    mentions: list[Mention],
    options: list[Option],
) -> bool:
    """Whether a cue is not meant. If so, its object loses weight, and a denial may mean `pass` or `cancel`."""
    strict = next((own for own in findings if own.sentence is sentence and own.start <= cue.start < own.end), None)
    doubt = strict.doubt if strict and strict.request else mood_of(speaker, sentence, cue.start, anyones=True)
    if strict and strict.refusal and not strict.request and "by" in sentence.keys:  # a carrier's name is not clear
        doubt = TALK
    is_timeless = cue.verb in ("cancel", "extend") or (cue.verb == "again" and "tomorrow" not in sentence.keys)
    if (
        is_timeless
        and doubt
        and doubt.reason == "later_phase"
        and not (is_a_question(sentence) and cue.verb != "extend")
    ):  # "what I sent earlier"
        return False
    aimed, goes_on = (
        _object_of(sentence, cue, mentions),
        " ".join(sentence.said(cue.end, sentence.end_of_part(cue.end))),
    )
    is_past = sentence.keys[cue.start].endswith("ed") and not {
        "be",
        "is",
        "are",
        "gets",
        "get",
        "getting",
        "NAME",
        "him",
        "her",
        "day",
        "night",
    }.intersection(sentence.said(0, cue.start)[-2:])
    is_past |= _WAS.match(goes_on) is not None and cue.verb not in ("cancel", "unvote")
    if (doubt is None or doubt.likely) and ((strict and strict.is_sure) or not is_past):
        return False
    denies = doubt is not None and doubt.reason == "negation" and cue.weight >= HINT
    if aimed and cue.weight > TYPO:
        same = [own for own in mentions if own.name == aimed.name and own.place < aimed.place and denies]
        for mention in (aimed, *same):
            mention.weight += REJECTED
    stands = aimed and any((own.word, own.target) == (cue.verb, aimed.name) for own in speaker.standing)
    if denies and aimed and stands:
        request = Request("unvote") if cue.verb == "vote" else Request("cancel", text=cue.verb)
        options.append(Option(request, ENOUGH, sentence))
    elif denies and not mentions and cue.verb not in COMMON and speaker.phase[:1] == "N" and not sentence.asks:
        options.append(Option(Request("pass"), ENOUGH, sentence))
    return doubt != Doubt("retracted", likely=False)


def _with_cue(speaker: Speaker, menu: Menu, sentence: Sentence, cue: Cue, mentions: list[Mention]) -> Iterator[Option]:
    doubt, place = mood_of(speaker, sentence, cue.start, anyones=True), (sentence.number, cue.start)
    weight = cue.weight - (0 if doubt is None else 1.5 if doubt.reason == "choice" else 0.25)
    weight += sentence.keys[cue.end : cue.end + 1] == [":"] and cue.weight == EXACT  # it is a heading
    is_anothers = (
        mood_of(speaker, sentence, cue.start) is not doubt
        and subject_of(sentence.said(sentence.start_of_part(cue.start), cue.start))[0] == "other"
    )
    if menu.form in ("", "number"):
        number = number_near(menu, sentence, cue) if menu.form else None
        if cue.weight > TYPO and not is_anothers and (number is not None) == bool(menu.form):
            yield Option(Request(menu.verb, number=number), weight + 1.5 + bool(menu.form), sentence, place)
        return
    aimed, part = (
        _object_of(sentence, cue, mentions),
        range(sentence.start_of_part(cue.start), sentence.end_of_part(cue.end)),
    )
    agents = [own for own in mentions if own.sentence is sentence and part.start <= own.start < cue.start]
    may_act = (
        any(own.name in menu.seconds for own in agents)
        or "Q" in menu.form
        or "as" in menu.form
        or any(own.name in speaker.vocabulary.roles.values() for own in agents)
    )
    near = sorted(mentions, key=lambda own: abs(own.sentence.number - sentence.number))[:_MOST_NEAR]
    for mention in near if menu.targets or menu.roles else filter(None, [aimed]):
        gap, is_in_part = (
            mention.sentence.number - sentence.number,
            mention.sentence is sentence and mention.start in part,
        )
        is_patient = (
            mention in agents and not aimed and _PASSIVE.search(" ".join(sentence.said(mention.end, cue.start)))
        )
        link = 3.5 if mention is aimed else 2.5 if is_in_part else 1.5 if not gap else 1.1 - 0.1 * abs(gap)
        link -= 1.5 * bool(
            aimed and aimed is not mention and aimed.weight > -3 and not mention.corrects and "P" in menu.form
        )
        if (is_anothers and not (may_act or is_patient)) or (cue.weight == TYPO and mention is not aimed):
            continue
        for request, fit in filled(speaker, menu, mention, mentions, cue.start if mention.sentence is sentence else 0):
            signs = mention.weight / 2 if mention is aimed and mention.weight > 0 else mention.weight
            score = weight + link + signs + fit + 1.5 * mention.corrects * (gap >= 0)
            yield Option(
                request, score, mention.sentence, place, mention, exact=mention is aimed and cue.weight == EXACT
            )


def _without_cue(speaker: Speaker, menu: Menu, mentions: list[Mention], *, asks: bool) -> Iterator[Option]:
    """Options with no verb. They go to the order that stands, or else to the phase's plain one."""
    if not (menu.targets or menu.roles) or (menu.verb != "vote" and is_irrevocable(speaker, menu.verb)):
        return
    shared, stands = (
        slot_of(speaker, menu.verb).startswith("team"),
        any(o.word == menu.verb for o in (*speaker.proposed, *speaker.standing)),
    )
    for mention in mentions[-3 * _MOST_NEAR :]:
        keys = mention.sentence.keys
        weight = (
            3
            - asks
            - (not menu.targets and "text" not in menu.form)
            + 0.5 * stands
            - 0.4 * (shared == _TOGETHER.isdisjoint(keys) and len(speaker.menus()) > 1)
            + mention.corrects * (0.5 + stands)
        )
        if (speaker.phase[:1] == "D" and (menu.verb == "vote") == ("tonight" in keys)) or menu.verb == "vote":
            weight -= 1.25 if menu.verb == "vote" and "tonight" not in keys else 3
        for request, fit in filled(speaker, menu, mention, mentions, 0) if mention.name != NOBODY else ():
            yield Option(request, weight + mention.weight + fit, mention.sentence, None, mention)


def choose(speaker: Speaker, options: list[Option]) -> list[list[Option]]:
    """The best set of orders that go together, and then up to two sets in which one order is a close rival."""

    def competes(one: Option, other: Option) -> bool:
        shares_a_name = one.mention is not None and one.mention is other.mention
        is_a_pair = one.finding and other.finding
        if (
            not is_a_pair and (shares_a_name or (one.verb_at and one.verb_at == other.verb_at))
        ) or one.request == other.request:
            return True
        if (
            not (one.verb_at and other.verb_at) and one.request.target and other.request.target
        ):  # a guess at the verb is not doubled
            guess, rest = (one, other) if one.verb_at is None else (other, one)
            teams = [slot_of(speaker, own.request.word).startswith("team") for own in (guess, rest)]
            fits = teams[0] != teams[1] and teams[0] != _TOGETHER.isdisjoint(guess.sentence.keys)
            if not fits or guess.request.target == rest.request.target:
                return True
        return clash(speaker, one.request, other.request) or clash(speaker, other.request, one.request)

    # Of two that score the same, the later wins.
    ranked = sorted((own for own in options if own.score >= ENOUGH), key=lambda o: (-o.score, -o.sentence.number))
    best: list[Option] = []
    for option in ranked[:200]:
        best += [] if any(competes(option, own) for own in best) else [option]
    sets = {frozenset(own.request for own in best): best}
    for option in ranked[:200]:
        beaten = [own for own in best if competes(option, own)]
        if len(beaten) == 1 and beaten[0].score - option.score <= CLOSE:
            other = [option if own is beaten[0] else own for own in best]
            sets.setdefault(frozenset(own.request for own in other), other)
    if len(sets) > 3 and not any(own.verb_at for own in best):  # only a name, and too many verbs for it
        return []
    return [sorted(own, key=lambda o: o.verb_at or (o.sentence.number, 0)) for own in list(sets.values())[:3] if own]
