"""The order in which the member's messages and posts leave.

Results go before receipts, and receipts before talk. The letters that wait for one member share a message.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from mailbot.channels.forum.membership import Membership
from mailbot.channels.forum.publication import first_in_line, ready_at
from mailbot.model.notices import RoleCard, Trouble
from mailbot.render.blocks import fits_a_forum
from mailbot.store import bulletins, letters
from mailbot.store.bulletins import Outgoing
from mailbot.store.letters import Letter
from mailbot.store.outbox import Rank

# Among the news of one moment, a result's post goes first, since one post tells everyone. The opening post waits for
# the role cards. The hosts' letters go last, since the clock does not wait for them.
_POST, _PLAYERS, _OPENING, _OTHERS = range(4)
_RULE = "_" * 40  # between two letters


@dataclass(frozen=True)
class Job:
    place: tuple[int, int, int]  # in the line, the lowest first
    ready: float
    what: Outgoing | list[Letter]


def jobs_of(member: Membership) -> Iterator[Job]:
    hub = member.hub
    urgent = {own.game for own in bulletins.for_forums(hub.db) if own.about not in ("count", "talk", "roster")}
    for post in first_in_line(hub):
        if member.login.posts_in(post.venue) and not member.holds_up(post.game):
            rank = Rank.RESULT if post.game in urgent else Rank.CHATTER
            yield Job((rank, post.queued, _OPENING if post.about == "opening" else _POST), ready_at(hub, post), post)
    waiting, retry = letters.unsent(hub.db), min(member.state.retry, hub.clock() + 86_400)
    if doubted := [own for own in waiting if own.token]:
        yield Job((-1, 0, 0), retry, [own for own in doubted if own.token == doubted[0].token])
        return
    by_reader: dict[tuple[str, int | None, int | None], list[Letter]] = {}
    for letter in sorted(waiting, key=lambda own: (own.rank, own.id)):
        # Refused letters wait apart, so that they hold up no later one.
        apart = (letter.id if letter.alone else 0) if letter.blamed else None
        by_reader.setdefault((letter.recipient, letter.game, apart), []).append(letter)
    for own in by_reader.values():
        place = own[0].rank, own[0].queued, _PLAYERS if any(letter.tells for letter in own) else _OTHERS
        yield Job(place, max(retry, own[0].retry or 0), own)


def sharing_a_message(waiting: list[Letter]) -> list[Letter]:
    """The first of a member's letters that fit in one message: a card first, and the others in their order."""
    batch: list[Letter] = []
    for letter in takewhile(lambda own: not own.alone, waiting):
        if batch and not fits_a_forum(joined([*batch, letter])):
            break
        batch.append(letter)
    return sorted(batch or waiting[:1], key=lambda own: (own.kind != RoleCard.template, own.id))


def foremost(batch: list[Letter]) -> Letter:
    """The letter after which a message is named: its card, or else its latest result."""
    return max(batch, key=lambda own: (own.kind == RoleCard.template, -own.rank, own.kind != Trouble.template, own.id))


def joined(batch: list[Letter]) -> str:
    first = batch[0].text if batch[0] is foremost(batch) else f"== {batch[0].subject} ==\n{batch[0].text}"
    return f"\n\n{_RULE}\n\n".join((first, *(f"== {own.subject} ==\n{own.text}" for own in batch[1:])))
