"""A day's discussion, in which players claim and share results until they have settled on whom to lynch."""

from collections.abc import Sequence
from random import Random

from mailbot.simulate.parameters import PARAMETERS
from mailbot.simulate.record import Record
from mailbot.simulate.speaker import Speaker
from mailbot.simulate.suspicion import is_plain

_TRUSTED = 0.02  # below this chance of being a threat, more trust gives a player little more of a say


def discuss(record: Record, speakers: Sequence[Speaker], mute: Sequence[int], rng: Random) -> None:
    """Enter the day's claims and suspects in the record. The seats in `mute` can be suspected, but say nothing."""
    impressions = {speaker.seat: speaker.impression() for speaker in speakers}
    voices = {speaker.seat: speaker.voice() for speaker in speakers}
    talking = {speaker.seat: speaker for speaker in speakers if speaker.seat not in mute and record.deals.claims_help}
    claims = record.facts.claims

    def hear_volunteers(accused: int | None) -> bool:
        heard = False
        while said := next(((s, claim) for s in talking if (claim := talking[s].volunteer(accused))), None):
            record.add(*said)
            heard = True
        return heard

    def rank() -> list[int]:
        """The town follows one player, and the more it trusts someone, the likelier it is to be them."""
        chances = record.suspicion
        leader = max(talking.values() or speakers, key=lambda s: voices[s.seat] / (chances[s.seat] + _TRUSTED) ** 2)
        return leader.suspects(impressions)

    hear_volunteers(None)
    if rng.random() < PARAMETERS.haste:
        record.suspects = rank()
        return
    if record.is_last_chance():
        for seat in [seat for seat in talking if seat not in claims]:
            record.add(seat, talking[seat].claim())
    suspects, heard = rank(), set[int]()
    while suspects and (accused := suspects[0]) not in heard:
        heard.add(accused)
        claim = talking[accused].claim() if accused in talking and accused not in claims else None
        # To claim no power saves nobody: the town would only go on to expose its power roles.
        pleads = claim is not None and not is_plain(record.deals, claim)
        if claim and pleads:
            record.add(accused, claim)
        if hear_volunteers(accused) or pleads:
            suspects = rank()
        if claim and accused not in claims:
            record.add(accused, claim)
    record.suspects = suspects
