"""Notes for the host about anything but the play itself, such as a bounced mail or a stranger's post."""

from dataclasses import dataclass
from typing import Literal

from engine.orders import Refusal
from mailbot.model.absences import Absence

NoteKind = Literal[
    "refused", "no_order", "stranger", "replaced_inactive", "replaced_quit", "idle_inactive", "idle_quit", "quit",
    "gone", "signed_up", "signup_unanswered", "backup_wanted", "held", "forged", "disowned", "capped", "flood",
    "set_aside", "undeliverable", "stuck", "command", "unreached", "unfetched", "failing_domain",
    "other_address", "new_address", "thread_unread", "thread_holds", "post_edited", "vote_edited",
    "post_stranger", "post_unproven", "post_lost", "post_lookalike", "post_aside", "topic_stuck",
    "undated_start", "undated_end", "thread_left", "second_account", "list_stranger", "vote_deleted",
    "hammer_disputed", "day_disputed", "hammer_unproven", "closed_unread",
    "post_not_bound", "member_unreached", "member_waits", "member_uncollected", "message_aside", "link_wanted",
    "link_lapsed", "away", "prod_ignored", "too_many_posts", "too_few_posts", "backup_declined", "conceded",
    "no_reserve",
]  # fmt: skip


# The kinds that a host who plays may see too. They need action, and reveal nothing about private messages.
PUBLIC: tuple[NoteKind, ...] = (
    "signup_unanswered", "backup_wanted", "stuck", "thread_unread", "post_stranger", "post_lost",
    "post_lookalike", "post_aside", "topic_stuck", "undated_start", "undated_end", "thread_left", "second_account",
    "list_stranger", "closed_unread", "post_not_bound", "away", "too_many_posts", "too_few_posts", "backup_declined",
)  # fmt: skip


@dataclass(frozen=True)
class Note:
    kind: NoteKind
    who: str = ""
    text: str = ""
    refusal: Refusal | None = None
    names: tuple[str, ...] = ()
    public: bool = False  # a host who plays may see this one, even if its kind is not in PUBLIC
    absence: Absence | None = None
