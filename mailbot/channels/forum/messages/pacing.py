"""Keep to a forum's flood interval, which its posts and its messages share.

Discourse says how long to wait. phpBB shows its interval nowhere, so the bot finds it by trying a little later after
each refusal. A refusal does not restart the interval, so this loses no time. It is found anew each day, since an admin
may have changed it.
"""

from dataclasses import replace

from mailbot.store.members import Forum

_USUAL = (2, 3, 5, 7, 10, 15, 20, 25, 30, 45, 60, 90, 120, 180, 300, 600)  # seconds
_DAY = 86_400
_LEAST_RETRY = 5


def _interval(state: Forum, now: float) -> float:
    return state.interval if abs(now - state.learned) < _DAY else 0


def next_slot(state: Forum, now: float, least_gap: float = 0) -> float:
    """The earliest time for the next post or message."""
    gap = max(_interval(state, now), least_gap)
    return max(min(state.send_after, now + _USUAL[-1]), min(state.sent, now) + gap)


def after_a_refusal(state: Forum, tried: float, wait: float) -> Forum:
    """`wait` is what the forum has asked for, or 0."""
    known, elapsed = _interval(state, tried), tried - state.sent
    if wait:
        return replace(state, send_after=tried + wait)
    if not 0 <= elapsed < min(2 * known + 2 * _LEAST_RETRY, _USUAL[-1]):  # someone else may have used the account
        return replace(state, send_after=tried + max(known, _LEAST_RETRY))
    longer = next(usual for usual in _USUAL if usual > max(elapsed, known) or usual == _USUAL[-1])
    return replace(state, interval=longer, learned=state.learned if known else int(tried))
