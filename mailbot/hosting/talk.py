"""Relay talk and votes, in batches: to each player, or once to the game's thread."""

from dataclasses import replace

from engine import groups
from engine.day import count, votes_cast
from engine.effects.restrictions import is_open
from engine.events import Event
from engine.orders import NOBODY, Book, Refusal, Refused
from mailbot.hosting.activity import count_post
from mailbot.hosting.clock import phase_length
from mailbot.hosting.public_count import publish
from mailbot.hosting.unit import Unit
from mailbot.hosting.views import AFTER_THE_END, is_at_rest
from mailbot.model.commands import DEAD
from mailbot.model.contacts import is_web_only
from mailbot.model.notices import Asked, Relay
from mailbot.model.records import Game, Person, Remark
from mailbot.store import talk
from mailbot.store.talk import ASKS, ASKS_IN_PUBLIC, PUBLIC

ROOM_OF_THE_DEAD = f"{PUBLIC} {DEAD}"
_PUBLIC_BATCHES, _TEAM_BATCHES = 10, 40  # batches per phase, unless a channel can afford more
_MOST_AT_ONCE = 10  # of one player's public lines to the host in a phase; further ones go in batches
_THREAD_DELAY = 300  # the most seconds before a vote or talk that came by mail is shown in the thread
_BATCH_SIZE = 30_000  # bytes of talk in one mail, which holds it twice: as text and as HTML
_SIZE_BESIDE_NEWS = 8000  # bytes of talk in a mail that also has other news


def check_may_talk(game: Game, person: Person, at: int, chat: str = "") -> None:
    state, seat = game.state, game.state.seat_of.get(person.name)
    if not state.seats:
        raise Refused(Refusal("game_over" if state.over else "not_begun"))
    if state.over and at >= game.timer.opened + AFTER_THE_END:
        raise Refused(Refusal("talk_over"))
    if chat == DEAD and (seat is None or state.seats[seat].in_play):
        raise Refused(Refusal("not_dead"))
    if chat == DEAD and seat is not None and not is_at_rest(state, seat):
        raise Refused(Refusal("must_choose"))
    if state.over or chat == DEAD:
        return
    if seat is None or not state.seats[seat].in_play:
        raise Refused(Refusal("no_seat" if seat is None else "out_of_play"))
    if state.banned(seat, "talk"):
        raise Refused(Refusal("silenced"))


def say(unit: Unit, game: Game, name: str, text: str, at: int) -> None:
    game.said += 1
    count_post(unit, game, game.person(name), at)
    _queue(unit, game, PUBLIC, Remark("say", name, at, text, number=game.said))


def chat_for(game: Game, speaker: str, wanted: str) -> tuple[str, str, tuple[str, ...]]:
    """The chat that someone's talk goes to: its name, its group and who would read it."""
    setup, state, seat = game.setup, game.state, game.state.seat_of.get(speaker)
    if wanted == DEAD:
        # The answer is the same if those who are out still have a choice to make, since that is their secret.
        if not (out := [i for i, holder in enumerate(state.seats) if i != seat and not holder.in_play]):
            raise Refused(Refusal("dead_alone"))
        return DEAD, DEAD, tuple(state.name(i) for i in out if is_at_rest(state, i))
    if seat is None or not (named := groups.chat_names(setup, state, seat)):
        raise Refused(Refusal("no_team"))
    mates = groups.members if state.over else groups.playing
    readers = {
        name: tuple(state.name(mate) for mate in mates(setup, state, group) if mate != seat)
        for name, group in named.items()
        if wanted in ("", group)
    }
    # Chats that have the same readers need not be told apart.
    if len(set(readers.values())) != 1:
        raise Refused(Refusal("which_team", names=tuple(named)))
    name = next((name for name in readers if state.over or is_open(setup, state, named[name])), "")
    if not any(readers.values()):
        raise Refused(Refusal("team_gone"))
    if not name:
        raise Refused(Refusal("chat_closed"))
    return name, named[name], readers[name]


def say_to_team(unit: Unit, game: Game, speaker: str, text: str, at: int, wanted: str = "") -> str:
    """Queue talk for a team. Return the chat's name for the receipt, or "" if the speaker has only one team."""
    name, group, mates = chat_for(game, speaker, wanted)
    # Each team has its own room, since the timing of shared batches would show when another team talks.
    _queue(unit, game, f"{PUBLIC} {group}", Remark("team", speaker, at, text, hearers=mates, chat=group))
    return name if name == DEAD or len(groups.chats(game.setup, game.state, game.state.seat_of[speaker])) > 1 else ""


def note_vote(unit: Unit, game: Game, seat: int, before: Book, arrived: int, *, posted: bool) -> None:
    old, new = votes_cast({seat: before.now.get(seat, ())}), votes_cast(game.book.now)
    if seat in new and old != {seat: new[seat]}:
        total = list(new.values()).count(new[seat])
        remark = Remark("vote", game.state.name(seat), arrived, game.state.name(new[seat]) or NOBODY, total)
        _queue(unit, game, PUBLIC, replace(remark, posted=posted))
    elif old and seat not in new:
        _queue(unit, game, PUBLIC, Remark("unvote", game.state.name(seat), arrived, posted=posted))


def note_uncounted(unit: Unit, game: Game, name: str, at: int) -> None:
    """Queue a new count for the thread, so that a post which was not counted is listed there."""
    _queue(unit, game, PUBLIC, Remark("uncounted", name, at, posted=True))


def ask_host(unit: Unit, game: Game, name: str, text: str, at: int) -> None:
    """Queue a question for the host; the first goes at once. Each asker has a room, so a reply has one recipient."""
    _queue(unit, game, room := ASKS + name, Remark("ask", name, at, text))
    if game.timer.alarms[room] <= at:
        relay(unit, game, room)


def address_host(unit: Unit, game: Game, name: str, text: str, at: int, link: str) -> None:
    """Pass on a public line to the host. It goes at once, unless its writer has had many such in this phase."""
    room = ASKS_IN_PUBLIC + name
    _queue(unit, game, room, Remark("ask", name, at, text, posted=True, link=link))
    if talk.count_since(unit.db, game, room, game.timer.opened - 1).total() <= _MOST_AT_ONCE:
        relay(unit, game, room)


def running_count(game: Game) -> list[Event]:
    return count(game.state, game.book.now)


def _queue(unit: Unit, game: Game, room: str, remark: Remark) -> None:
    talk.add(unit.db, game, room, remark)
    batches = _PUBLIC_BATCHES if room == PUBLIC else _TEAM_BATCHES
    pause = game.hosting.talk_every or phase_length(game) // batches
    earliest = remark.at
    if game.thread and room == PUBLIC:
        earliest = int(unit.now) + 1  # so that the count waits for the posts that were read with this one
        pause = pause if remark.posted or game.hosting.talk_every else min(pause, _THREAD_DELAY)
    due = max(earliest, game.timer.relayed.get(room, 0) + pause)
    if room not in game.timer.alarms or (game.thread and due < game.timer.alarms[room]):
        game.timer.alarms[room] = due


def hears(game: Game, person: Person, remark: Remark) -> bool:
    if remark.kind != "team":
        return remark.kind not in ("ask", "uncounted")
    seat = game.state.seat_of.get(person.name)
    if seat is None or person.name not in remark.hearers:
        return False
    return is_at_rest(game.state, seat) if remark.chat == DEAD else game.state.over or seat in game.state.in_play


def _note_dead_talk_reader(game: Game, person: Person | None, heard: list[Remark]) -> None:
    if person and person.name not in game.haunted and any(remark.chat == DEAD for remark in heard):
        game.haunted.append(person.name)


def _size(remark: Remark) -> int:
    """Estimate a remark's bytes in a mail, where a non-ASCII byte takes three and each line gets a quote mark."""
    size = len(remark.text.encode(errors="replace"))
    return 3 * size - 2 * len(remark.text.encode("ascii", "ignore")) + 4 * remark.text.count("\n") + 150


def _in_batches(remarks: list[Remark]) -> list[list[Remark]]:
    batches, size = list[list[Remark]](), 0
    for remark in remarks:
        size += _size(remark)
        if not batches or size > _BATCH_SIZE:
            batches.append([])
            size = _size(remark)
        batches[-1].append(remark)
    return batches


def _pass_on(unit: Unit, game: Game, person: Person | None, remarks: list[Remark], votes: list[Event]) -> None:
    """Send one room's remarks to a person, or with None to the hosts. The vote count goes with the last batch."""
    _note_dead_talk_reader(game, person, remarks)
    if all(is_web_only(reader.recipients) for reader in ([person] if person else game.referees)):
        return  # their page shows the talk as it is said
    batches = _in_batches(remarks)
    for batch in batches:
        if person is None or any(remark.who != person.name for remark in batch) or (votes and batch is batches[-1]):
            unit.tell(game, person, Relay(batch, batch[0].kind == "team", votes if batch is batches[-1] else []))


def beside_news(unit: Unit, game: Game, person: Person | None, heard: list[Remark]) -> list[Remark]:
    """Return the talk to include with a card or a result. If there is too much, send it separately instead."""
    if sum(map(_size, heard)) <= _SIZE_BESIDE_NEWS:
        _note_dead_talk_reader(game, person, heard)
        return heard
    for room in sorted({(remark.kind == "team", remark.chat) for remark in heard}):
        _pass_on(unit, game, person, [remark for remark in heard if (remark.kind == "team", remark.chat) == room], [])
    return []


def relay(unit: Unit, game: Game, room: str) -> None:
    game.timer.alarms.pop(room, None)
    if game.thread and room == PUBLIC and game.book.hammered:  # the day's result will include it
        return
    remarks = talk.take_waiting(unit.db, game, room)
    game.timer.relayed[room] = int(unit.now)
    if room.startswith(ASKS):
        for batch in _in_batches(remarks):
            texts, links = tuple(own.text for own in batch), tuple(own.link for own in batch if own.link)
            news = Asked(batch[0].who, "\n\n".join(texts), texts if len(texts) > 1 else (), batch[0].posted, links)
            unit.tell_host(game, news, public=news.posted)
        return
    if game.thread and room == PUBLIC:
        said = [remark for remark in remarks if remark.kind == "say"]
        for batch in _in_batches(said):
            publish(unit, game, "count", remarks=tuple(batch))
        if remarks and not said:  # only the votes have changed
            publish(unit, game, "count")
        return
    votes = running_count(game) if room == PUBLIC else []
    for person in game.listeners:
        heard = [remark for remark in remarks if hears(game, person, remark)]
        if any(remark.who != person.name for remark in heard):
            _pass_on(unit, game, person, heard, votes)
    if room == PUBLIC:
        _pass_on(unit, game, None, [remark for remark in remarks if remark.kind != "uncounted"], votes)


def is_room(alarm: str) -> bool:
    return alarm.startswith((PUBLIC, ASKS))


def rooms_waiting(game: Game) -> list[str]:
    return list(filter(is_room, game.timer.alarms))
