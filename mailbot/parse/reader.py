"""Find the orders in a text's sentences, and doubt those that the rest of the text may change."""

from collections.abc import Callable

from engine.orders import Request
from mailbot.parse.absences import AWAY, is_only_an_absence
from mailbot.parse.clause import orders_in
from mailbot.parse.conditions import conditional_order
from mailbot.parse.courtesy import are_courtesies
from mailbot.parse.findings import ASIDE, RETRACTED, Finding, settled
from mailbot.parse.hedges import AFTERTHOUGHT, NAME, UNSURE, doubt_after, wavers
from mailbot.parse.lexicon import EVERYDAY, SIGNALS, is_harmless, whole_line_command
from mailbot.parse.marks import marked_votes
from mailbot.parse.phrases import fits
from mailbot.parse.sentences import Sentence
from mailbot.parse.signup import signup_wish
from mailbot.parse.vocabulary import Speaker
from mailbot.read.markup import without_bullet

MOST_ORDERS = 50
_NEAR = 3  # sentences after a marked vote, in which "that" can only mean the vote


def findings_of(speaker: Speaker, sentence: Sentence) -> list[Finding]:
    """What the strict grammar and the marks find in one sentence of a private message."""
    line = without_bullet(sentence.line.text).strip()
    if request := _whole_line(speaker, sentence, line):
        return [Finding(request.word, request, sentence, bare=True)] if line.startswith(sentence.source) else []
    marked = list(marked_votes(speaker, sentence))
    plain = conditional_order(speaker, sentence) or orders_in(speaker, sentence)
    plain = [own for own in plain if not any(own.start < mark.end and mark.start < own.end for mark in marked)]
    return sorted((*plain, *marked), key=lambda own: own.start)


def _whole_line(speaker: Speaker, sentence: Sentence, line: str) -> Request | None:
    """The command that a line is as a whole. A setup's own verb goes first, and so does an order like "role block"."""
    request = Request(AWAY, text=line) if is_only_an_absence(line) else whole_line_command(line)
    players = (name for name, _, _ in sentence.names if name in speaker.vocabulary.people.values())
    if request and (request.word in speaker.vocabulary.forms or (request.word == "role" and any(players))):
        return None
    return request or (Request("join") if signup_wish(line) else None)


def read(
    speaker: Speaker, sentences: list[Sentence], find: Callable[[Speaker, Sentence], list[Finding]] = findings_of
) -> tuple[list[Finding], list[Sentence]]:
    """The orders, sure or not; and the prose, which is each sentence that is neither a sure order nor a courtesy."""
    findings, prose, greeted = list[Finding](), list[Sentence](), False
    for sentence in sentences:
        own = find(speaker, sentence)
        signs = greeted and len(sentence.keys) == 1 and sentence.line.text.strip() == sentence.source
        greeted = signs or (are_courtesies(sentence.keys, speaker.name) and sentence.keys != ["sorry"])
        greeted &= not (own or sentence.asks or sentence.retracts or NAME in sentence.shape)
        prose += [] if greeted or (own and all(one.is_sure for one in own)) else [sentence]
        if not greeted and all(one.verb in EVERYDAY | SIGNALS or (one.request and one.doubt) for one in own):
            _afterthought([one for one in findings if one.request and not is_harmless(one.verb)], sentence, sentences)
        if own and not (own[-1].bare or own[-1].marked) and wavers(sentence.said(own[-1].end)):  # within its reason
            own[-1].cast_doubt(AFTERTHOUGHT)
        findings = [*findings, *own][-MOST_ORDERS if speaker.public else 0 :]  # in a post, the last vote stands
        if len(findings) > MOST_ORDERS:
            return findings, prose
    for finding in findings:
        finding.doubt = ASIDE if _is_in_passing(speaker, finding, prose, len(findings)) else finding.doubt
    return settled(speaker, findings), prose


def _afterthought(orders: list[Finding], sentence: Sentence, sentences: list[Sentence]) -> None:
    """Cast the doubt of a sentence that gives no sure order on the orders above it."""
    if not orders or not (keys := sentence.said()):
        return
    last, before, following = orders[-1].sentence, sentences[sentence.number - 1], sentences[sentence.number + 1 :][:1]
    rest = [key for own in following if own.row == sentence.row and not own.retracts for key in own.said()]
    void = sentence.retracts in ("plain", "firm") or (sentence.retracts and not following and "mean" not in keys)
    doubt = doubt_after(keys, (NAME,), question=sentence.asks, open_ended=before is last and last.open_ended)
    doubt = AFTERTHOUGHT if sentence.retracts else doubt
    # A marked vote is sure among any prose, unless a sentence near it, or the last, plainly takes it back.
    undoes = sentence.retracts == "plain" or (len(rest) < 4 and (void or (sentence.retracts and rest[:1] == [NAME])))
    is_within_prose = before is not last and before.row == sentence.row and before.open_ended and len(before.keys) > 3
    undoes = (undoes and not is_within_prose) or fits("after.takes_back", filter(str.isalnum, keys))
    is_final = "vote" in (*keys, *rest[:1]) or not (following or sentence.retracts == "soft")
    for order in orders:
        reaches = is_final or sentence.number - order.sentence.number <= _NEAR
        if not order.marked or (undoes and reaches and (order.verb == "vote" or sentence.retracts == "plain")):
            order.cast_doubt(RETRACTED if void and order.sentence is last else doubt)


def _is_in_passing(speaker: Speaker, order: Finding, prose: list[Sentence], orders: int) -> bool:
    """Whether an order is an everyday word among prose, or may be more of the message on the line above."""
    sentence, is_everyday = order.sentence, order.verb in EVERYDAY
    if not order.request or order.doubt not in (None, UNSURE) or is_harmless(order.verb):
        return False
    if sentence.line.follows_a_message and order.verb not in SIGNALS:
        return is_everyday or not (sentence.open_ended and order.bare)
    # "I quit" cannot be undone, and "I'm leaving" may be about a journey. So they must be the whole mail.
    is_risky = order.verb in ("quit", "leave") and (not order.bare or (order.start > 0 and (prose or orders > 1)))
    is_risky = is_risky or (order.verb == "concede" and prose)
    is_everyday |= order.request == Request("vote", speaker.name) and not order.marked
    return bool(is_risky) or (is_everyday and any(own.row == sentence.row for own in prose))
