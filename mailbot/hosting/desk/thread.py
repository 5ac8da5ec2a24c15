"""Commands about the game's thread."""

from dataclasses import replace

from engine.orders import Refusal, Refused, Request
from mailbot.hosting.absence import note_activity
from mailbot.hosting.bulletins import publish
from mailbot.hosting.counting import vote_of
from mailbot.hosting.desk.sitting import Sitting, obey
from mailbot.hosting.hammer import judge, read_up_to
from mailbot.hosting.orders import enter
from mailbot.model import values
from mailbot.model.answers import Counted
from mailbot.model.commands import Mark
from mailbot.model.desk import Alias, CountLine, MoveThread, Votes
from mailbot.model.notes import Note
from mailbot.model.notices import FromHost
from mailbot.model.values import Venue, is_same_site
from mailbot.model.words import find, fold
from mailbot.parse.lexicon import name_clash
from mailbot.store import games, threads


@obey.register
def _votes(command: Votes, at: Sitting) -> Counted:
    """The hammer waits for the last line, since half of a new count beside half of the old shows no true majority."""
    game = at.game
    if not game.state.phase.is_day:
        raise Refused(Refusal("day_only", verb="vote"))
    if game.state.turn and at.arrived < game.timer.opened <= at.unit.now:
        raise Refused(Refusal("phase_gone", name=str(game.state.last_phase(game.setup))))
    lines = [(line, [(*vote, _enter(at, line, *vote)) for vote in line.votes]) for line in command.lines]
    for name in (*command.posters, *(voter for line in command.lines for voter, target in line.votes if target)):
        note_activity(game, game.person(name), at.arrived)
    was_open = not game.book.hammered
    game.timer.latest_entry = max(game.timer.latest_entry, at.arrived)
    if game.setup.rules.hammer:
        judge(at.unit, game)
    return Counted(lines, was_open and game.book.hammered, bool(game.timer.majority))


def _enter(at: Sitting, line: CountLine, voter: str, target: str | None) -> Refusal | bool:
    game, state = at.game, at.game.state
    seat = state.seat_of.get(voter)
    if vote_of(state, game.book, seat) == target and seat not in game.timer.disputed:
        if voter in game.marks:  # the host's word is proof
            game.marks[voter] = replace(game.marks[voter], proven=True)
        return False
    if line.mark and _has_voted_since(at, voter, line.mark):
        return Refusal("voted_since" if line.mark.at else "voted_by_mail", name=voter)
    request = Request("vote", target) if target else Request("unvote")
    mark = line.mark or Mark(0)
    answer = enter(at.unit, game, voter, [request], at.arrived, doubtful=False, by_host=True, mark=mark, hammer=False)
    return answer.refused[0] if answer.refused else True


def _has_voted_since(at: Sitting, voter: str, post: Mark) -> bool:
    """A post with no time may be older than any mail."""
    seat = at.game.state.seat_of.get(voter)
    return any(
        (entry.mark.at > post.at > 0 if entry.mark else arrived > post.at)
        for _, arrived, entry in games.entries(at.unit.db, at.game)
        if entry.seat == seat and any(request.word in ("vote", "unvote") for request in entry.requests)
    )


@obey.register
def _move(command: MoveThread, at: Sitting) -> MoveThread:
    unit, game = at.unit, at.game
    venue = None if command.address.lower() in ("none", "off") else _venue(command.address, game.thread)
    address = venue.address if venue else ""
    if venue and values.is_same_mailbox(address, (unit.bot, *game.addresses)):
        raise Refused(Refusal("address_taken", name=address))
    if threads.followed(unit.db).get(address, game.id) != game.id:
        raise Refused(Refusal("thread_taken"))
    if game.running and game.thread and game.on_a_forum:
        if game.state.phase.is_day and threads.topic(unit.db, game.id, game.thread.url).failing:
            unit.alert(game, Note("thread_left", text=game.thread.url))
        if not (venue and venue.url):  # nothing is left to wait for
            read_up_to(unit, game, max(at.arrived, game.timer.latest_entry))
    if not (venue and game.thread and is_same_site(game.thread.url, venue.url)):
        game.accounts = {}
    game.thread, game.timer.unread = venue, game.timer.unread and bool(game.timer.disputed)
    unit.tell_all(game, FromHost("thread"))
    if game.running:
        publish(unit, game, "count")
    return replace(command, address=address)


def _venue(written: str, old: Venue | None) -> Venue:
    """A cookie and a key go only to the site for which they were given."""
    try:
        new = values.venue_at(written)
    except ValueError:
        raise Refused(Refusal("bad_thread")) from None
    return replace(old, url=new.url) if old and new.url and is_same_site(old.url, new.url) else new


@obey.register
def _alias(command: Alias, at: Sitting) -> Alias:
    game, name = at.game, at.game.person(command.name).name
    try:
        alias = values.name(command.alias.strip('"“”'))
    except ValueError:
        raise Refused(Refusal("bad_name")) from None
    others = [person.name for person in game.people if person.name != name]
    others += [own for owner, aliases in game.aliases.items() if fold(owner) != fold(name) for own in aliases]
    if other := find(alias, others) or name_clash(game.known_to() if at.veiled else game.setup, alias):
        raise Refused(Refusal("confusable", name=alias, names=(other,)))
    key = find(name, game.aliases) or name
    if alias.casefold() in map(str.casefold, (name, *game.aliases.get(key, ()))):
        game.accounts[name] = alias  # the host has chosen between two accounts
    else:
        game.aliases = game.aliases | {key: (*game.aliases.get(key, ()), alias)}
    game.approved_accounts = [*dict.fromkeys((*game.approved_accounts, alias))]
    threads.give_again(at.unit.db, game.id, game.timer.first_opened)
    return replace(command, alias=alias)
