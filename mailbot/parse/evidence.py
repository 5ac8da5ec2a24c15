"""Score the orders that the writer may give by the evidence for each in the text.

An option joins a verb's cue, or none, to a mention. Its score is the sum of the cue's weight, the mention's weight, and
how closely the two stand.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from engine.choices import Menu
from engine.orders import NOBODY, Request
from mailbot.parse.cues import EXACT, HINT, PLAIN, TYPO, Cue, cues_in
from mailbot.parse.findings import RETRACTED, Finding, is_irrevocable, is_shared
from mailbot.parse.hedges import TALK, Doubt
from mailbot.parse.lexicon import FILLERS
from mailbot.parse.mentions import POINTING, Mention, mentions_in
from mailbot.parse.mood import ANOTHER_TIME, DENIED, clause_start, is_a_question, mood_of, subject_of
from mailbot.parse.phrases import fits
from mailbot.parse.sentences import Sentence
from mailbot.parse.slots import filled, number_near
from mailbot.parse.vocabulary import Speaker

ENOUGH, STRICT = 3.0, 7.0  # the least score that is offered, and the score of what the strict grammar reads
# How closely a mention stands to a cue: as its object, in its part of the sentence, in the sentence, or in another.
_OBJECT, _SAME_PART, _SAME_SENTENCE, _ELSEWHERE = 3.5, 2.5, 1.5, 1.1
_STEP = 1.5  # what one clear sign adds or takes; half a step separates two options that are offered together
_RECALLED = 3.0  # what an order loses by standing already
_LOOKS_BACK = ("cancel", "unvote", "extend")  # these may speak of another time: "Scrap what I sent earlier."
_MOST_CUES, _MOST_NEAR = 40, 12  # the last cues of a message that are tried, and the mentions tried with each


@dataclass(eq=False)
class Option:
    request: Request
    score: float
    sentence: Sentence
    verb_at: tuple[int, int] | None = None  # the place of its cue, as (sentence, word)
    mention: Mention | None = None
    finding: Finding | None = None  # the strict grammar's reading, if this is it


class Evidence:
    def __init__(self, speaker: Speaker, sentences: list[Sentence], findings: list[Finding]) -> None:
        self.speaker, self.findings, self.asks = speaker, findings, any(map(is_a_question, sentences))
        self.is_night, self.is_day = speaker.phase[:1] == "N", speaker.phase[:1] == "D"
        self.is_idle = any(fits("after.puts_off", sentence.said()) for sentence in sentences)
        self.cues = {sentence: cues_in(speaker, sentence) for sentence in sentences}
        self.mentions, self.options = mentions_in(speaker, self.cues), list[Option]()
        placed = [(sentence, cue) for sentence in sentences for cue in self.cues[sentence]][-_MOST_CUES:]
        self._doubts = {own: self._doubt(*own) for own in placed}
        for sentence, cue in [own for own in placed if self._is_meant(*own)]:
            self.options += (own for menu in self._menus(sentence, cue) for own in self._with_cue(menu, sentence, cue))
        self.options += (own for menu in speaker.menus() for own in self._without_cue(menu))
        self.options += (own for finding in findings for own in self._of_finding(finding))
        self.options += (own for sentence in sentences[-_MOST_CUES:] for own in self._of_sentence(sentence))
        for own in (own for own in self.options if own.request in speaker.standing and not own.finding):
            own.score -= _RECALLED

    def _object_of(self, sentence: Sentence, cue: Cue) -> Mention | None:
        between = FILLERS | {"is", "goes", "at", "upon", "against", "up"}
        end = next(at for at in range(cue.end, cue.end + 5) if sentence.key(at) not in between or at == cue.end + 4)
        return next((own for own in self.mentions if own.sentence is sentence and cue.start < own.start <= end), None)

    def _doubt(self, sentence: Sentence, cue: Cue) -> Doubt | None:
        read = (own for own in self.findings if own.sentence is sentence and own.start <= cue.start < own.end)
        if (strict := next(read, None)) and not (strict.doubt and strict.doubt.likely):
            return strict.doubt
        doubt, before = mood_of(self.speaker, sentence, cue.start), sentence.said(0, cue.start)
        if cue.verb in _LOOKS_BACK or (cue.verb == "again" and not (sentence.asks or "tomorrow" in sentence.keys)):
            return None if doubt is ANOTHER_TIME else doubt
        rest = sentence.said(cue.end, sentence.part(cue.start, cue.end).stop)
        is_past = sentence.keys[cue.start].endswith("ed") and not fits("cue.participle", before[-2:])
        is_a_subject = fits("cue.is_a_subject", rest) and not fits("cue.is_polite", rest)
        lacks_a_carrier = strict and not strict.request and "by" in sentence.keys  # else the writer would carry it
        return TALK if is_past or is_a_subject or lacks_a_carrier else doubt

    def _is_meant(self, sentence: Sentence, cue: Cue) -> bool:
        """If a cue is not meant, its object loses weight, and a denial may mean `pass` or `cancel`."""
        doubt, aimed = self._doubts[sentence, cue], self._object_of(sentence, cue)
        if doubt is None or doubt.likely:
            return True
        denies = doubt is DENIED and cue.weight >= HINT and any(own.verb == cue.verb for own in self.speaker.menus())
        for own in self.mentions if aimed and cue.weight > TYPO else ():
            if own is aimed or (aimed and denies and own.name == aimed.name and own.place < aimed.place):
                own.rule_out()
        if denies and aimed and any((own.word, own.target) == (cue.verb, aimed.name) for own in self.speaker.standing):
            self.options.append(Option(Request("cancel", text=cue.verb), ENOUGH, sentence))
        elif denies and self.is_night and not (self.mentions or self.asks or cue.verb in ("vote", *PLAIN)):
            self.options.append(Option(Request("pass"), ENOUGH, sentence))
        return doubt is RETRACTED  # its verb still serves in "Spy Nora. No wait, Alf."

    def _menus(self, sentence: Sentence, cue: Cue) -> list[Menu]:
        """A verb that the writer may not use is offered all the same, so that its refusal can say why."""
        speaker, is_alone = self.speaker, sum(own.start == cue.start for own in self.cues[sentence]) == 1
        takes_one = cue.weight == EXACT and is_alone and "P" in speaker.vocabulary.forms.get(cue.verb, "P")
        lacking = Menu(cue.verb, "P", () if speaker.seat else tuple(speaker.vocabulary.people.values()))
        own = [menu for menu in speaker.menus() if menu.verb == cue.verb]
        return own or ([Menu(cue.verb, "")] if cue.verb in PLAIN else [lacking] * takes_one)

    def _weight(self, menu: Menu, sentence: Sentence, cue: Cue) -> float:
        doubt, is_plain = self._doubts[sentence, cue], menu.form in ("", "number")
        weight = cue.weight + (cue.weight == EXACT and sentence.key(cue.end) == ":")  # a heading outweighs a verb
        if doubt:
            weight += 1 if doubt is RETRACTED else -_STEP if doubt.reason == "choice" else -0.25
        weight -= _STEP * (menu.early and cue.weight <= HINT + 0.25)  # by day, a vague word is seldom a night action
        weight -= menu.verb == "unvote" and not any(own.word == "vote" for own in self.speaker.standing)
        return weight - 2 * (is_plain and self.is_idle and cue.weight <= HINT and menu.verb not in _LOOKS_BACK)

    def _with_cue(self, menu: Menu, sentence: Sentence, cue: Cue) -> Iterator[Option]:
        weight, place = self._weight(menu, sentence, cue), (sentence.number, cue.start)
        is_anothers = subject_of(sentence.said(clause_start(sentence, cue.start), cue.start))[0] == "other"
        if menu.form == "text":
            return
        if menu.form in ("", "number"):
            yield from () if is_anothers else self._without_name(menu, sentence, cue, weight)
            return
        aimed, part = self._object_of(sentence, cue), sentence.part(cue.start, cue.end)
        agents = [own for own in self.mentions if own.sentence is sentence and part.start <= own.start < cue.start]
        may_act = (*menu.seconds, *self.speaker.vocabulary.setup.roles)  # "Zed kills Gus", "Iran blocks Olga"
        is_anothers &= menu.form == "P" and all(own.name not in may_act for own in agents)
        near = sorted(self.mentions, key=lambda own: abs(own.sentence.number - sentence.number))[:_MOST_NEAR]
        has_one_name = len({own.name for own in near if own.name in menu.targets}) == 1
        for own in near if (menu.targets or menu.roles) and cue.weight > TYPO else filter(None, [aimed]):
            link = _closeness(sentence, part, own, aimed, "P" in menu.form)
            if has_one_name and cue.weight > HINT and not (own.is_out or self.is_idle):  # its sentence matters less
                link -= min(0, own.weight)
            undergoes = own in agents and not aimed and fits("cue.passive", sentence.said(own.end, cue.start))
            if (undergoes or not is_anothers) and (found := filled(self.speaker, menu, own, self.mentions)):
                yield Option(found[0], weight + link + found[1], own.sentence, place, own)

    def _without_name(self, menu: Menu, sentence: Sentence, cue: Cue, weight: float) -> Iterator[Option]:
        """The option for a verb that takes nothing or a number. A `cancel` may name a verb: "Retract my block"."""
        number, last = number_near(sentence, cue) if menu.form else None, sentence.key(cue.end - 1)
        withdrawn = last if menu.verb == "cancel" and last in self.speaker.vocabulary.forms else None
        if (number is not None) == bool(menu.form) and (cue.weight > TYPO or menu.verb == "unvote"):
            score = max(weight, _STEP * (cue.weight == TYPO)) + _STEP + bool(menu.form)
            request = Request(menu.verb, text=withdrawn, number=number)
            yield Option(request, score, sentence, (sentence.number, cue.start))

    def _without_cue(self, menu: Menu) -> Iterator[Option]:
        """Options with no verb. They go to the order that stands, or else to the phase's plain one."""
        speaker, is_a_vote = self.speaker, menu.verb == "vote"
        if not (menu.targets or menu.roles) or (not is_a_vote and is_irrevocable(speaker, menu.verb)):
            return
        stands = any(own.word == menu.verb for own in (*speaker.proposed, *speaker.standing))
        is_spoken_of = any(cue.verb == menu.verb and cue.weight == EXACT for cues in self.cues.values() for cue in cues)
        base = ENOUGH + 0.5 * (stands + is_spoken_of) - self.asks - 1.25 * is_a_vote  # by day, talk is full of names
        base -= not menu.targets and "text" not in menu.form
        for own in (own for own in self.mentions[-3 * _MOST_NEAR :] if own.name != NOBODY):
            is_for_the_other = is_shared(speaker, menu.verb) != fits("cue.together", own.sentence.shape[:40])
            is_untimely = self.is_day and is_a_vote == ("tonight" in own.sentence.keys)
            weight = base + own.weight + own.corrects * (0.5 + stands) - 2 * _STEP * is_untimely
            if found := filled(speaker, menu, own, self.mentions):
                weight += found[1] - 0.4 * (is_for_the_other and len(speaker.menus()) > 1)
                yield Option(found[0], weight, own.sentence, None, own)

    def _of_sentence(self, sentence: Sentence) -> Iterator[Option]:
        """The orders that a sentence can give without a name: no lynch, last night's target, or oneself as carrier."""
        speaker, at = self.speaker, next((at for at, key in enumerate(sentence.shape) if key in POINTING), None)
        if self.is_day and fits("cue.no_lynch", sentence.said()) and not sentence.asks:
            yield Option(Request("vote", NOBODY), STRICT - 1, sentence, (sentence.number, 0))
        others = {own.name for own in self.mentions} - {speaker.name, NOBODY, *speaker.vocabulary.setup.roles}
        if at is not None and self.is_night and not (others or mood_of(speaker, sentence, at)):
            cues = (cue for cue in self.cues[sentence] if cue.end <= at and cue.weight > HINT)
            verb = next((cue.verb for cue in cues if cue.verb not in PLAIN), None)
            yield Option(Request("again", text=verb), ENOUGH + 0.25 * bool(verb) - self.asks, sentence)
        for old in speaker.standing if fits("cue.carries_it", sentence.said()) else ():
            if old.second in speaker.mates and is_shared(speaker, old.word):
                yield Option(replace(old, second=None), ENOUGH + 1, sentence)

    def _of_finding(self, found: Finding) -> Iterator[Option]:
        """What the strict grammar has read, or each player that a name which it could not read may mean."""
        sentence, place = found.sentence, (found.sentence.number, found.start)
        inside = [own for own in self.mentions if own.sentence is sentence and found.start <= own.start < found.end]
        if found.request and found.may_be_meant:
            score = STRICT + min((0, *(own.weight for own in inside if not own.is_a_start)))
            if found.doubt:
                score -= 3 if found.doubt.reason in ("condition", "later_phase", "question") else 2
            yield Option(found.request, score, sentence, place, next(iter(inside), None), found)
        elif found.refusal and "P" in self.speaker.vocabulary.forms.get(found.verb, "P") and "by" not in sentence.keys:
            yield from (Option(Request(found.verb, name), STRICT, sentence, place) for name in found.refusal.names)


def _closeness(sentence: Sentence, part: range, own: Mention, aimed: Mention | None, takes_a_player: bool) -> float:
    """What a mention adds to a cue, given the cue's sentence, its part of that, and its object."""
    gap = own.sentence.number - sentence.number
    correction = _STEP * (own.corrects and gap >= 0)
    if own is aimed:
        return _OBJECT + correction + min(own.weight, own.weight / 2)
    if aimed and not gap and own.start == aimed.end + 1 and sentence.key(aimed.end) in ("or", "/"):  # "Nora or Alf"
        return _closeness(sentence, part, aimed, aimed, takes_a_player) - 0.25
    link = _ELSEWHERE - 0.1 * abs(gap) if gap else _SAME_PART if own.start in part else _SAME_SENTENCE
    has_a_rival = aimed is not None and aimed.weight > -3 and takes_a_player and not own.corrects
    return link + correction + own.weight - _STEP * has_a_rival
