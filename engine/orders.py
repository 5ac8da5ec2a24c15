"""Orders as asked for, as accepted and as refused, and the book of those that stand."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from engine.setup import Setup
from engine.state import State

Reason = Literal[
    # Not understood
    "unclear", "form", "negation", "question", "condition", "choice", "retracted", "afterthought", "wrapped",
    "later_phase", "idle_retraction", "no_name", "reported", "ambiguous", "unknown_name", "other_phase", "too_many",
    "nothing", "no_colon", "bad_zone", "aside", "in_talk", "quoted", "two_orders", "too_much", "stated",
    "second_line",
    # Orders that wait on a fact
    "cannot_wait", "no_flips", "not_so",
    # Talk and sign-ups
    "silenced", "no_team", "team_gone", "already_in", "table_full", "confusable", "bad_name", "not_signed_up",
    "name_like_order", "which_team", "chat_closed", "not_dead", "must_choose", "dead_alone", "host_would_read",
    "talk_over", "lapsed_consent", "needs_label", "bad_absence", "seated_since", "no_extending", "no_such_role",
    "cannot_concede", "concede_alone", "no_such_chat", "chats_are_private", "not_over", "released_before",
    "playing_head", "no_such_team",
    # The sender
    "not_yours", "not_inherited", "out_of_play", "no_seat", "game_over", "late", "answered_late", "old_button", "rate",
    "superseded", "banned", "no_leaving", "nothing_to_cancel", "nothing_to_repeat", "lapsed_proposal",
    "which_role", "no_votes", "found_late",
    # Limits
    "day_only", "wrong_night", "wrong_day", "spent", "not_rolled", "wrong_roll", "busy_night", "streak", "same_set",
    "same_target", "too_long", "no_text", "bad_number", "bad_option", "night_only", "twilight_only", "pregame_only",
    "no_nights", "used_now", "resting", "old_target", "cannot_carry", "must_carry", "too_dear", "full",
    # The target
    "self", "own_role", "same_pair", "target_dead", "target_left", "target_in_play", "target_replaced", "not_seated",
    "no_candidate", "must_name", "secret_role", "needs_role", "carrier", "carrier_is_target", "teammate", "unfit",
    # Why an order that stood has lapsed
    "published", "sender_out", "shot_taken",
    # The host's commands
    "host_unclear", "not_in_play", "no_outing", "no_backup", "not_backup", "host_doubt", "host_stopped", "bad_length",
    "phase_gone", "closing", "not_begun", "already_paused", "not_paused", "past_time", "far_time", "other_phase_open",
    "not_held", "not_last_phase", "bad_address", "no_forum", "no_member",
    "no_mailbox", "address_taken", "has_seat", "mail_only", "unread", "host_dropped",
    "text_or_command", "count_line", "count_sum", "count_twice", "bad_thread", "thread_taken", "voted_since",
    "voted_by_mail", "not_out", "has_role", "has_not", "bad_role", "bad_gift", "bad_uses", "no_such_ruling",
    "which_ruling", "nothing_to_undo", "long_lynched", "has_read", "needs_secrets", "bad_addition", "undo_the_end",
    "may_choose", "dealt", "held_for_a_cohost", "address_is_a_list", "ordered_since", "after_a_refusal",
    "no_site", "no_link_for_host", "claimed", "old_page", "for_a_night", "added_before", "in_a_result", "has_status",
    "no_counter", "one_status", "nobody_there",
]  # fmt: skip


NOBODY = "nobody"  # the target of a vote for no lynch
COMMON_VERBS = ("vote", "unvote", "leave", "pass", "cancel", "final", "extend")
_LINKS = {"P to Q": "to", "P and Q": "and"}
Ballots = dict[int, int | None]  # the target of each voter. None is a vote for no lynch.


@dataclass(frozen=True)
class Fact:
    """A public fact about a player, on which an order can wait."""

    player: str
    kind: Literal["lynched", "dead", "flips"]
    side: str = ""  # the faction that their death must have shown
    denied: bool = False

    def __str__(self) -> str:
        if self.kind == "flips":
            return f"{self.player} {'does not flip' if self.denied else 'flips'} {self.side}"
        return f"{self.player} is {'not ' if self.denied else ''}{self.kind}"


@dataclass(frozen=True)
class Request:
    """What a player wrote, with each name spelled as the roster or the setup spells it."""

    word: str
    target: str | None = None
    second: str | None = None
    role: str | None = None
    text: str | None = None  # a message, or the verb that `cancel` names
    number: int | None = None
    source: str = ""
    when: Fact | None = None
    otherwise: "Request | None" = None  # it stands in if `when` is false or, with no `when`, if this one is illegal


@dataclass(frozen=True)
class Order:
    seat: int
    verb: str
    ability: str | None = None  # None for a vote or a `leave`
    target: int | None = None
    second: int | None = None  # a destination, or the carrier of a group action
    role: str | None = None
    text: str | None = None
    number: int | None = None
    group: bool = False
    when: Fact | None = None  # only an early order has these two. The night's opening decides them.
    otherwise: "Order | None" = None

    @property
    def is_conditional(self) -> bool:
        return self.when is not None or self.otherwise is not None


@dataclass(frozen=True)
class Refusal:
    """Why a request was refused. It holds nothing but public facts and the sender's own card and history."""

    reason: Reason
    source: str = ""
    verb: str = ""
    name: str = ""
    names: tuple[str, ...] = ()
    number: int = 0
    limit: int = 0


class Refused(Exception):
    def __init__(self, refusal: Refusal) -> None:
        super().__init__(refusal.reason)
        self.refusal = refusal


Page = dict[int, tuple[Order, ...]]  # the orders of each seat


@dataclass(frozen=True)
class Book:
    now: Page = field(default_factory=dict)
    early: Page = field(default_factory=dict)  # night orders sent by day
    passed: frozenset[int] = frozenset()
    final: frozenset[int] = frozenset()
    extend: frozenset[int] = frozenset()
    confirmed: frozenset[int] = frozenset()  # who has confirmed their role in a pregame
    voted: tuple[int, ...] = ()  # the voters, the latest last; kept only if the setup needs their order
    hammered: bool = False

    def orders_of(self, seat: int) -> tuple[Order, ...]:
        return (*self.now.get(seat, ()), *self.early.get(seat, ()))

    def night_page(self, state: State) -> Page:
        return self.now if state.phase.is_night else self.early


def own_verbs(orders: Sequence[Order]) -> tuple[str, ...]:
    return tuple(sorted([order.verb for order in orders if not order.group]))


def spell(setup: Setup, state: State, order: Order) -> str:
    """An order in its one standard spelling."""
    own = _plain(setup, state, order)
    other = spell(setup, state, order.otherwise) if order.otherwise else ""
    if order.when:
        return f"if {order.when}, {own}" + (f", otherwise {other}" if other else "")
    return f"{own}, else {other.removeprefix(f'{order.verb} ')}" if other else own


def _plain(setup: Setup, state: State, order: Order) -> str:
    target = state.name(order.target)
    if order.ability is None:
        return f"vote {target or NOBODY}" if order.verb == "vote" else order.verb
    form = setup.abilities[order.ability].takes
    if form == "number":
        head = f"{order.verb} {order.number}"
    elif form == "N to P":
        head = f"{order.verb} {order.role} to {target}"
    elif form == "P as N":
        head = f"{order.verb} {target} as {order.role}"
    elif order.second is not None:
        head = f"{order.verb} {target} {_LINKS.get(form, 'by')} {state.name(order.second)}"
    else:
        head = f"{order.verb} {target or order.role or ''}".rstrip()
    return head if order.text is None else f"{head}: {order.text}"


def request_of(setup: Setup, state: State, order: Order) -> Request:
    """The request that would give this order again."""
    target, role = state.name(order.target) or (NOBODY if order.verb == "vote" else None), order.role
    if order.ability and setup.abilities[order.ability].takes == "P" and role:  # a role named in a player's place
        target, role = role, None
    second = state.name(order.second) or None
    other = request_of(setup, state, order.otherwise) if order.otherwise else None
    return Request(order.verb, target, second, role, order.text, order.number, when=order.when, otherwise=other)


def spelled(setup: Setup, state: State, page: Page) -> dict[str, list[str]]:
    return {state.name(seat): [spell(setup, state, o) for o in page[seat]] for seat in sorted(page) if page[seat]}
