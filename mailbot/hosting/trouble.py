"""Sort the host's notes into those that need action, those worth knowing, and those that no longer matter."""

from collections.abc import Sequence

from sqlite_utils import Database

from mailbot.hosting.absence import has_forfeited
from mailbot.model.contacts import by_mail
from mailbot.model.notes import Note
from mailbot.model.records import Game
from mailbot.store import letters, links, threads, undelivered

# These explain why a player may have no order. The player was told, so they matter only while there is none.
_WHY_MISSING = ("refused", "no_order", "held", "other_address", "post_unproven")
_MAY_HIDE_AN_ORDER = ("set_aside", "unfetched", "post_aside", "message_aside", "flood", "closed_unread", "link_lapsed")
_TO_JUDGE = ("too_few_posts", "too_many_posts")
_FOR_THIS_PHASE = (
    "stuck",
    "undated_start",
    "thread_left",
    "list_stranger",
    "post_lost",
    "topic_stuck",
    "hammer_unproven",
    "post_not_bound",
)
# These need no action, and the host has not heard of them in any other way.
_NEWS = ("stranger", "signed_up", "gone", "new_address", "post_edited", "vote_deleted", "unreached", "capped")


def sort_notes(
    db: Database, game: Game, notes: Sequence[Note], missing: Sequence[str], *, ended: bool
) -> tuple[list[Note], list[Note]]:
    """Return the notes that need action, and those worth knowing. `ended` says that their phase is resolved."""
    latest = {note.who: note for note in notes if note.kind in _WHY_MISSING and note.who in missing and not ended}
    trouble, noted = list(latest.values()), []
    for note in notes:
        if _is_open(db, game, note, ended):
            trouble.append(note)
        elif note.kind in _NEWS:
            noted.append(note)
    return trouble, sorted(noted, key=lambda note: note.kind == "stranger")


def _is_open(db: Database, game: Game, note: Note, ended: bool) -> bool:
    match note.kind:
        case "idle_inactive" | "idle_quit":
            seat = game.state.seat_of.get(note.who)
            return game.running and seat is not None and seat in game.state.in_play and has_forfeited(game, seat)
        case "backup_wanted" | "signup_unanswered":
            return not game.state.seats
        case "undeliverable":
            address = note.who.rpartition(" ")[2]
            unsent = (mail for mail in undelivered.of_game(db, game.id) if mail.recipient == address)
            fails = address in undelivered.failing_addresses(db) or any(mail.blamed or mail.bounces for mail in unsent)
            return fails and (person := game.person_at(by_mail(address))) is not None and not person.muted
        case "member_unreached" | "member_waits":
            return any(letter.error and letter.recipient in note.names for letter in letters.unsent(db, game.id))
        case "member_uncollected":
            return any(own.watch == letters.UNCOLLECTED and own.recipient in note.names for own in letters.watched(db))
        case "link_wanted":
            linked = links.with_a_link(db, game.id, "seat")
            return any(own.name == note.who and linked.isdisjoint(own.contacts) for own in game.listeners)
        case "thread_unread":
            return bool(game.thread and game.thread.url and threads.topic(db, game.id, game.thread.url).failing)
        case "prod_ignored":
            return any(
                own.presence.ignored for own in game.people if own.name in note.names and own.name in game.players
            )
        case "conceded":
            return game.running and not note.text
        case "thread_holds" | "undated_end":
            return game.timer.unread
        case "hammer_disputed" | "day_disputed":
            return bool(game.timer.disputed)
        case "post_lookalike" | "post_stranger" | "second_account":
            return note.who not in game.approved_accounts and (note.kind != "post_stranger" or not ended)
    return note.kind in (*_MAY_HIDE_AN_ORDER, *_TO_JUDGE) or (note.kind in _FOR_THIS_PHASE and not ended)
