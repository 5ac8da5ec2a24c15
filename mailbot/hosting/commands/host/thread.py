"""The host's commands about the game's thread."""

from dataclasses import field, replace
from functools import partial
from typing import Annotated

from engine.orders import Refusal, Refused, Request
from mailbot.hosting.absence import note_activity
from mailbot.hosting.commands.context import HostContext, handler, refusing
from mailbot.hosting.hammer import judge, read_up_to
from mailbot.hosting.orders import enter
from mailbot.hosting.public_count import publish, vote_of
from mailbot.model import values
from mailbot.model.answers import Worded
from mailbot.model.commands import Form, HostCommand, Known
from mailbot.model.contacts import MAIL
from mailbot.model.notes import Note
from mailbot.model.notices import FromHost
from mailbot.model.readings import CountLine, Orders, PostRef
from mailbot.model.values import Venue, is_same_site
from mailbot.model.words import find, fold
from mailbot.parse.lexicon import name_clash
from mailbot.store import games, threads

_form = partial(Form, topic="thread", needs_play=False, secretless=True)
_WAGONS = ", with a line for each wagon, to the end of your {message}"


class Votes(HostCommand, form=Form("votes: NAME (2): NAME, NAME", None, "thread", remark=_WAGONS)):
    """Enter a pasted vote count."""

    lines: Annotated[tuple[CountLine, ...], "count"]
    posters: tuple[str, ...] = field(default=(), kw_only=True)  # players who have posted, and so count as active


class Counted(Worded):
    """For each line of a pasted count, what became of each vote in it."""

    lines: list[tuple[CountLine, list[tuple[str, str | None, Refusal | bool]]]]  # a bool says whether it changed
    hammered: bool
    awaits_forum: bool = False  # there is a majority, and the hammer waits for the forum to be read again


@handler
def _votes(command: Votes, context: HostContext) -> Counted:
    """Look for a hammer only after the last line, since a count that is half entered can show a false majority."""
    game = context.game
    if not game.state.phase.is_day:
        raise Refused(Refusal("day_only", verb="vote"))
    if game.state.turn and context.at < game.timer.opened <= context.unit.now:
        raise Refused(Refusal("phase_gone", name=str(game.state.last_phase(game.setup))))
    lines = [(line, [(*vote, _enter(context, line, *vote)) for vote in line.votes]) for line in command.lines]
    for name in (*command.posters, *(voter for line in command.lines for voter, target in line.votes if target)):
        note_activity(game, game.person(name), context.at)
    was_open = not game.book.hammered
    game.timer.latest_entry = max(game.timer.latest_entry, context.at)
    if game.setup.rules.hammer:
        judge(context.unit, game)
    return Counted(lines, was_open and game.book.hammered, bool(game.timer.majority))


def _enter(context: HostContext, line: CountLine, voter: str, target: str | None) -> Refusal | bool:
    game, state = context.game, context.game.state
    seat = state.seat_of.get(voter)
    if vote_of(state, game.book, seat) == target and seat not in game.timer.disputed:
        if voter in game.marks:  # the host's word is proof
            game.marks[voter] = replace(game.marks[voter], proven=True)
        return False
    if line.mark and _has_voted_since(context, voter, line.mark):
        return Refusal("voted_since" if line.mark.at else "voted_by_mail", name=voter)
    request = Request("vote", target) if target else Request("unvote")
    mark = line.mark or PostRef(0)
    answer = enter(context.unit, game, voter, Orders((request,)), context.at, by_host=True, mark=mark, hammer=False)
    return answer.refused[0] if answer.refused else True


def _has_voted_since(context: HostContext, voter: str, post: PostRef) -> bool:
    """Whether the voter has voted after this post. If the post has no time, any vote by mail counts as later."""
    seat = context.game.state.seat_of.get(voter)
    return any(
        (entry.mark.at > post.at > 0 if entry.mark else arrived > post.at)
        for _, arrived, entry in games.entries(context.unit.db, context.game)
        if entry.seat == seat and entry.votes
    )


_THREAD = r"(?:is |to |at )?(?P<address>none|off|[^ ]+[./@][^ ]+)"


class MoveThread(HostCommand, form=_form("thread https://forum.example.org/t/42", _THREAD, remark=' or "thread none"')):
    """Follow another topic or list, or none."""

    address: str


@handler
def _move(command: MoveThread, context: HostContext) -> MoveThread:
    unit, game = context.unit, context.game
    venue = None if command.address.lower() in ("none", "off") else _venue(command.address, game.thread)
    venue = venue and game.organiser.confine(venue)
    address = venue.address if venue else ""
    if venue and values.is_same_mailbox(address, (unit.bot, *map(str, game.contacts))):
        raise Refused(Refusal("address_taken", name=address))
    if venue and venue.list and MAIL not in unit.channels:
        raise Refused(Refusal("no_mailbox"))
    if threads.followed(unit.db).get(address, game.id) != game.id:
        raise Refused(Refusal("thread_taken"))
    if game.running and game.thread and game.on_a_forum:
        if game.state.phase.is_day and threads.topic(unit.db, game.id, game.thread.url).failing:
            unit.alert(game, Note("thread_left", text=game.thread.url))
        if not (venue and venue.url):  # nothing is left to wait for
            read_up_to(unit, game, max(context.at, game.timer.latest_entry))
    if not (venue and game.thread and is_same_site(game.thread.url, venue.url)):
        game.accounts = {}
    if game.thread:
        game.earlier_threads[game.thread.address] = game.thread.show_posts
    game.thread, game.timer.unread = venue, game.timer.unread and bool(game.timer.disputed)
    unit.tell_all(game, FromHost("thread"))
    if game.running:
        publish(unit, game, "count")
    return replace(command, address=address)


def _venue(written: str, old: Venue | None) -> Venue:
    """Read a thread's address. The old cookie and API key are kept only if it is on the same site."""
    with refusing(Refusal("bad_thread")):
        new = values.venue_at(written)
    return replace(old, url=new.url) if old and new.url and is_same_site(old.url, new.url) else new


class Alias(HostCommand, form=_form("alias NAME is forum_name", r"(?P<name>.+?) ?(?::| is| as|=) (?P<alias>.+)")):
    """Give a player another name, such as the one on the forum."""

    name: Known
    alias: str


@handler
def _alias(command: Alias, context: HostContext) -> Alias:
    game, name = context.game, context.game.person(command.name).name
    with refusing(Refusal("bad_name")):
        alias = values.name(command.alias.strip('"“”'))
    others = [person.name for person in game.people if person.name != name]
    others += [own for owner, aliases in game.aliases.items() if fold(owner) != fold(name) for own in aliases]
    if other := find(alias, others) or name_clash(game.known_to() if context.host_plays else game.setup, alias):
        raise Refused(Refusal("confusable", name=alias, names=(other,)))
    key = find(name, game.aliases) or name
    if alias.casefold() in map(str.casefold, (name, *game.aliases.get(key, ()))):
        game.accounts[name] = alias  # the host has chosen between two accounts
    else:
        game.aliases = game.aliases | {key: (*game.aliases.get(key, ()), alias)}
    game.approved_accounts = [*dict.fromkeys((*game.approved_accounts, alias))]
    threads.give_again(context.unit.db, game.id, game.timer.first_opened)
    return replace(command, alias=alias)
