"""Read a text's sentences: take the sure orders, doubt those that the rest may change, and choose among the others."""

from dataclasses import dataclass, field, replace

from engine.orders import Request
from mailbot.parse.afterthoughts import PUTS_OFF, SECOND_THOUGHT, TAKES_BACK, doubt_after
from mailbot.parse.choosing import Option, choose, options_in
from mailbot.parse.conditions import conditional_order
from mailbot.parse.courtesy import are_courtesies
from mailbot.parse.findings import ASIDE, Finding, clash, kit_for, settled
from mailbot.parse.hedges import UNSURE, Doubt
from mailbot.parse.lexicon import EVERYDAY, NEGATIONS, NOT_NAMES, SIGNALS, is_harmless, whole_line_command
from mailbot.parse.marks import marked_votes
from mailbot.parse.mentions import Mention
from mailbot.parse.sentences import NAME, Sentence
from mailbot.parse.signup import signup_wish
from mailbot.parse.strict import orders_in
from mailbot.parse.vocabulary import Speaker

MOST_ORDERS = 50
_NEAR = 3  # sentences after a marked vote, in which "that" can only mean the vote
_AFTERTHOUGHT = Doubt("afterthought")


@dataclass
class Found:
    findings: list[Finding]  # what the strict grammar and the marks have found, sure or not
    prose: list[Sentence]  # the sentences that are neither sure orders nor courtesies
    choices: list[list[Option]] = field(default_factory=list)  # the orders to offer, the likeliest set first
    mentions: list[Mention] = field(default_factory=list)


def read(speaker: Speaker, sentences: list[Sentence]) -> Found:
    found, greeted = Found([], []), False
    for sentence in sentences:
        own = _findings(speaker, sentence)
        signs = greeted and len(sentence.keys) == 1 and sentence.line.text.strip() == sentence.source
        greeted = not (own or sentence.asks or sentence.retracts or NAME in sentence.shape) and (
            signs or are_courtesies(sentence.keys, speaker.name)
        )
        if not greeted and not (own and all(one.is_sure for one in own)):
            found.prose.append(sentence)
        is_apart = own and all(one.is_sure or not one.request or _lacks(speaker, one.verb) for one in own)
        if not (greeted and sentence.keys != ["sorry"]) and not (
            is_apart and any(one.verb not in EVERYDAY | SIGNALS for one in own)
        ):
            _afterthought(found.findings, sentence, sentences)
        found.findings += own
        for last in (
            one for one in own[-1:] if not one.bare and not one.marked
        ):  # a reason, too, may hold a second thought
            rest = " ".join(sentence.said(last.end))
            last.cast_doubt(_AFTERTHOUGHT if SECOND_THOUGHT.search(rest) or PUTS_OFF.search(rest) else None)
        if len(found.findings) > MOST_ORDERS:
            return found
    _set_aside(speaker, found)
    found.findings = settled(speaker, found.findings)
    is_plain = not found.prose and all(
        own.bare and own.is_sure and not _lacks(speaker, own.verb) for own in found.findings
    )
    if not (is_plain or speaker.public):
        _weigh(speaker, sentences, found)
    return found


def _findings(speaker: Speaker, sentence: Sentence) -> list[Finding]:
    if speaker.public and not any("vot" in key or key in ("lynch", "eliminate", "hammer") for key in sentence.keys):
        return []
    marked, line = list(marked_votes(speaker, sentence)), sentence.line.text.strip()
    if speaker.public:  # there, an unmarked vote needs a line to itself
        plain = [own for own in orders_in(speaker, sentence) if own.verb in ("vote", "unvote")]
        has_its_line = (
            line == sentence.source
            and not sentence.asks
            and "vot" in "".join(sentence.keys[: plain[0].start + 3] if plain else ())
        )
        is_quoted = sentence.lead_in and (not sentence.lead_in.likely or sentence.lead_in.reason == "condition")
        marked, plain = (
            [own for own in marked if not is_quoted or sentence.words[own.start].bold],
            plain * (not is_quoted),
        )
        return marked or [
            replace(own, marked=True)
            for own in plain
            if has_its_line
            and (
                (own.bare and not {"my", "plz", "please", "pls"}.intersection(sentence.keys))
                or (
                    not own.request
                    and len(sentence.keys) - own.start < 4
                    and NOT_NAMES.isdisjoint(sentence.keys[own.start + 1 :])
                    and len(sentence.keys) - own.start > 1
                    and {"count", "my", "not", "or"}.isdisjoint(sentence.keys)
                )
            )
            and set(sentence.keys[: own.start]) <= {"i", "im", "am", "now", "hereby", "unvote", ",", "and"}
        ]
    if request := whole_line_command(line) or (Request("join") if signup_wish(line) else None):
        return [Finding(request.word, request, sentence, bare=True)] if line.startswith(sentence.source) else []
    waiting = conditional_order(speaker, sentence)
    plain = [waiting] if waiting else orders_in(speaker, sentence)
    plain = [own for own in plain if not any(own.start < mark.end and mark.start < own.end for mark in marked)]
    return sorted((*plain, *marked), key=lambda own: own.start)


def _afterthought(findings: list[Finding], sentence: Sentence, sentences: list[Sentence]) -> None:
    """Cast the doubt of a sentence that gives no order on the orders above it."""
    orders, keys = [own for own in findings if own.request and not is_harmless(own.verb)], sentence.said()
    if not orders or not (said := " ".join(filter(str.isalnum, keys))):
        return
    last, following = orders[-1].sentence, sentences[sentence.number + 1 : sentence.number + 2]
    before, rest = (
        sentences[sentence.number - 1],
        [key for own in following if own.row == sentence.row for key in own.said()],
    )
    void = sentence.retracts in ("plain", "firm") or (sentence.retracts and not following and "mean" not in said)
    open_ended = last.number == sentence.number - 1 and last.open_ended
    doubt = doubt_after(keys, (NAME,), question=sentence.asks, open_ended=open_ended)
    doubt = _AFTERTHOUGHT if sentence.retracts else doubt
    # A marked vote is sure among any prose, unless a sentence near it, or the last, plainly takes it back.
    undoes = (void and ((len(rest) < 4 and rest[:1] != ["you"]) or following[0].retracts)) or (
        sentence.retracts and rest[:1] == [NAME] and len(rest) < 4
    )
    is_an_aside = before.row == sentence.row and before.open_ended and len(before.keys) > 3 and before is not last
    undoes = ((undoes or sentence.retracts == "plain") and not is_an_aside) or TAKES_BACK.search(said)
    for order in orders:
        is_near = (
            sentence.number - order.sentence.number <= _NEAR
            or (not following and sentence.retracts != "soft")
            or "vote" in (*keys, *rest[:1])
        )
        if not order.marked or (undoes and is_near and (order.verb == "vote" or sentence.retracts == "plain")):
            order.cast_doubt(Doubt("retracted", likely=order.sentence is not last) if void else doubt)


def _set_aside(speaker: Speaker, found: Found) -> None:
    """Doubt the orders that are also everyday words, where they stand among prose."""
    rows = {own.row for own in found.prose}
    for own in (own for own in found.findings if own.request and own.doubt in (None, UNSURE)):
        if own.verb in EVERYDAY or (own.request == Request("vote", speaker.name) and not own.marked):
            # "I quit" cannot be undone, and "I'm leaving" may be about a journey. So they must be the whole mail.
            has_company = found.prose or len(found.findings) > 1 or not own.bare
            risky = own.verb in ("quit", "leave") and (own.start > 0 or not own.bare) and has_company
            own.doubt = ASIDE if risky or own.sentence.row in rows else own.doubt
        if own.sentence.follows_a_message:
            reads_as_prose = not (own.sentence.open_ended and own.bare) and own.verb not in SIGNALS
            own.cast_doubt(ASIDE if reads_as_prose or own.verb in EVERYDAY else None)  # it may be more of a message


def _weigh(speaker: Speaker, sentences: list[Sentence], found: Found) -> None:
    """Choose by the evidence. A sure order stays sure only if no other reading comes close to it."""
    text = next((own.text for own in reversed(sentences) if own.text), None)
    options, found.mentions = options_in(replace(speaker, message=text), sentences, found.findings)
    _activate(speaker, sentences, options)
    for sure in (own for own in found.findings if own.is_sure and own.request and not _lacks(speaker, own.verb)):
        assert sure.request
        rivals = [own for own in options if _is_a_rival(speaker, sure, own, found.findings)]
        own_score = next(own.score for own in options if own.finding is sure)
        sure.cast_doubt(_AFTERTHOUGHT if rivals or (own_score < 4 and not sure.marked) else None)
    standing = [own for own in found.findings if own.is_sure and not _lacks(speaker, own.verb)]
    options = [own for own in options if not (own.finding and own.finding.is_sure)]

    def is_settled(option: Option) -> bool:
        place = option.verb_at or (option.mention and option.mention.place)
        return any(
            (place and place[0] == own.sentence.number and own.start <= place[1] < own.end)
            or (
                option.mention
                and option.mention.sentence is own.sentence
                and own.start <= option.mention.start < own.end
            )
            or (option.verb_at is None and option.request.target == own.request.target)
            or option.request == own.request
            or clash(speaker, option.request, own.request)
            or clash(speaker, own.request, option.request)
            for own in standing
            if own.request
        )

    found.choices = choose(speaker, [own for own in options if own.score >= 3 and not is_settled(own)])


def _activate(speaker: Speaker, sentences: list[Sentence], options: list[Option]) -> None:
    """For "kill Nora, using my strongman shot", propose "strongman kill Nora"."""
    kit, affirmed = kit_for(speaker), {key for own in sentences if NEGATIONS.isdisjoint(own.keys) for key in own.keys}
    for word in (word for word in kit.activating if word.split()[0] in affirmed) if kit else ():
        for option in (own for own in options if word.endswith(f" {own.request.word}")):
            option.request = replace(option.request, word=word)
            if option.finding:
                option.finding.cast_doubt(UNSURE)


def _is_a_rival(speaker: Speaker, sure: Finding, option: Option, findings: list[Finding]) -> bool:
    assert sure.request
    mention, request = option.mention, option.request
    if option.finding and (option.finding.is_sure or option.finding.doubt is ASIDE):
        return False
    if request == sure.request or not clash(speaker, sure.request, request):
        return False
    if mention and any(
        own.sentence is mention.sentence
        and own is not sure
        and own.start <= mention.start
        and not own.marked
        and own.verb != sure.verb
        for own in findings
    ):
        return False  # it belongs to another order
    if not mention:  # such as a pass
        is_idle = any(own.doubt is ASIDE and own.sentence is option.sentence for own in findings)
        return option.sentence.number > sure.sentence.number and not (sure.marked or is_idle) and option.score > 3
    if request.target == sure.request.target and request.word != sure.verb and option.verb_at:  # another verb for it
        return option.verb_at > (sure.sentence.number, sure.end) and option.score > 5
    if request.target == sure.request.target and option.verb_at and option.verb_at <= (sure.sentence.number, sure.end):
        return (
            request.word == sure.verb
            and option.score > 6
            and option.mention.start < sure.end
            and option.sentence is sure.sentence
        )  # another carrier or role
    is_later = mention.place >= (sure.sentence.number, sure.end) and mention.name != sure.request.target
    if sure.marked:
        return is_later and mention.corrects and option.score >= 6
    is_a_reason = (
        mention.weight < 0
        or mention.by_pronoun
        or _is_a_subject(mention)
        or (sure.verb == "vote" and mention.weight < 1)
    )
    return is_later and ((option.score >= 6 and not _lacks(speaker, request.word)) or not is_a_reason)


def _lacks(speaker: Speaker, verb: str) -> bool:
    """Whether a verb is one of the game's, but not the writer's. They may mean one of their own by it."""
    return (kit := kit_for(speaker)) is not None and verb in speaker.vocabulary.forms and verb not in kit.meanings


def _is_a_subject(mention: Mention) -> bool:
    """Whether a name opens a remark, as in "Vera and Emil are town"."""
    sentence = mention.sentence
    rest = [key for key in sentence.said(mention.end) if key not in (NAME, "and", ",")]
    return (
        mention.weight < 1
        and len(rest) > 1
        and set(sentence.said(sentence.start_of_part(mention.start), mention.start)) <= {NAME}
    )
