"""Send the host two test messages, the second as soon as the forum lets it, which shows the flood interval."""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from mailbot.channels.forum.member.board import Board, Draft, Sent
from mailbot.channels.forum.messages.pacing import after_a_refusal, next_slot
from mailbot.doctor.diagnosis import Diagnosis
from mailbot.doctor.mailbox import Doctor
from mailbot.errors import TooSoon, Undeliverable
from mailbot.model.contacts import Account
from mailbot.render.templates import render
from mailbot.store.members import Forum

_USUAL_TABLE = 13


@dataclass(frozen=True)
class _Attempt:
    sent: Sent | None
    at: float  # when it left, or else the earliest time for another try
    refusal: str  # the last one for being too soon, if there was any


def try_messages(doctor: Doctor, board: Board, host: Account, players: int) -> Iterator[Diagnosis]:
    """On Discourse the second is a reply, since the day's few new conversations are needed for the cards."""
    facts = {"host": host.name, "engine": board.engine, "patience": doctor.patience}
    try:
        first = _send(doctor, board, _draft(doctor, host, 1), Forum(""))
        if not first.sent:
            wait = round(first.at - doctor.clock())
            yield Diagnosis("fail", "forum_message_too_soon", facts | {"problem": first.refusal, "wait": wait})
            return
        state = Forum("", sent=doctor.clock())
        yield Diagnosis("ok", "forum_message", facts)
        second = _send(doctor, board, _draft(doctor, host, 2, [first.sent.conversation]), state)
    except Undeliverable as refusal:
        yield Diagnosis("fail", "forum_message_refused", facts | {"problem": str(refusal)})
        return
    if not second.sent:
        yield Diagnosis("note", "forum_flood_unmeasured", facts)
        return
    seconds, cards = round(second.at - state.sent) if second.refusal else 0, players or _USUAL_TABLE
    between = max(seconds, round(board.least_gap(opens_a_conversation=True)))
    facts |= {"seconds": seconds, "between": between, "cards": cards, "total": cards * between}
    yield Diagnosis("note" if between else "ok", "forum_flood", facts)


def _draft(doctor: Doctor, host: Account, number: int, conversations: Sequence[int] = ()) -> Draft:
    """Discourse refuses a text that it has had lately, so each has a tag."""
    words = render("cli/doctor_message.txt", doctor.config.templates, number=number, tag=secrets.token_hex(4))
    subject, _, text = words.partition("\n")
    return Draft(host, subject, text, conversations=conversations)


def _send(doctor: Doctor, board: Board, draft: Draft, state: Forum) -> _Attempt:
    """Try at the times at which the worker would, for as long as the doctor's patience lasts."""
    deadline, refusal = doctor.clock() + doctor.patience, ""
    while (slot := max(next_slot(state, doctor.clock()), state.send_after)) <= deadline or not refusal:
        doctor.sleep(max(0, slot - board.lead - doctor.clock()))
        slot = max(slot, doctor.clock() + board.lead)
        try:
            return _Attempt(board.send(draft, slot), slot, refusal)
        except TooSoon as too_soon:
            state, refusal = after_a_refusal(state, slot, too_soon.wait), str(too_soon)
    return _Attempt(None, slot, refusal)
