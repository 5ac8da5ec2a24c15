"""Every reason for which an order or a command is refused, by the rules, the parser or hosting."""

from typing import Literal

Reason = Literal[
    # Not understood
    "unclear", "form", "negation", "question", "condition", "choice", "retracted", "afterthought", "wrapped",
    "later_phase", "idle_retraction", "no_name", "reported", "ambiguous", "unknown_name", "other_phase", "too_many",
    "nothing", "no_colon", "bad_zone", "aside", "in_talk", "quoted", "two_orders", "too_much", "stated",
    "second_line",
    # Talk and sign-ups
    "silenced", "no_team", "team_gone", "already_in", "table_full", "confusable", "bad_name", "not_signed_up",
    "name_like_order", "which_team", "chat_closed", "not_dead", "must_choose", "dead_alone", "host_would_read",
    "talk_over", "lapsed_consent", "needs_label",
    # The sender
    "not_yours", "not_inherited", "out_of_play", "no_seat", "game_over", "late", "answered_late", "old_button", "rate",
    "superseded", "banned", "no_leaving", "nothing_to_cancel", "nothing_to_repeat", "lapsed_proposal",
    "which_role", "no_votes", "found_late",
    # Limits
    "day_only", "wrong_night", "wrong_day", "spent", "not_rolled", "wrong_roll", "busy_night", "streak", "same_set",
    "same_target", "too_long", "no_text", "bad_number", "bad_option", "night_only", "twilight_only", "pregame_only",
    "no_nights", "used_now", "resting", "old_target", "cannot_carry", "must_carry",
    # The target
    "self", "own_role", "same_pair", "target_dead", "target_left", "target_in_play", "target_replaced", "not_seated",
    "no_candidate", "must_name", "secret_role", "needs_role", "carrier", "carrier_is_target", "teammate",
    # Why an order that stood has lapsed
    "published", "sender_out", "shot_taken",
    # The host's commands
    "host_unclear", "not_in_play", "no_outing", "no_backup", "not_backup", "host_doubt", "host_stopped", "bad_length",
    "phase_gone", "closing", "not_begun", "already_paused", "not_paused", "past_time", "far_time", "other_phase_open",
    "not_held", "not_last_phase", "bad_address",
    "no_mailbox", "address_taken", "has_seat", "mail_only", "unread", "host_dropped",
    "text_or_command", "count_line", "count_sum", "count_twice", "bad_thread", "thread_taken", "voted_since",
    "voted_by_mail", "not_out", "has_role", "has_not", "bad_role", "bad_gift", "bad_uses", "no_such_ruling",
    "which_ruling", "nothing_to_undo", "long_lynched", "has_read", "needs_secrets", "bad_addition", "undo_the_end",
    "may_choose", "dealt", "held_for_a_cohost", "address_is_a_list", "ordered_since", "after_a_refusal",
]  # fmt: skip
