"""Prod silent players, count posts against a game's limits, and begin and end the absences that players declare."""

from dataclasses import replace

from mailbot.hosting.absence import is_at_risk, is_away
from mailbot.hosting.clock import DAY, phase_length
from mailbot.hosting.unit import Unit
from mailbot.model.notes import Note
from mailbot.model.notices import PostLimit, Prodded
from mailbot.model.records import Game, Person

ALARMS = PROD, POSTS, ABSENCES = "prod", "posts", "absences"


def _due(game: Game) -> dict[str, int]:
    """When each alarm next has something to do."""
    timer, is_day = game.timer, game.ticking and game.state.phase.is_day
    absences = [own for person in game.people if (own := person.presence.absence) and game.running]
    warns = is_day and game.hosting.min_posts and POSTS not in timer.rung
    times = {
        ABSENCES: [own.until if own.has_begun else own.since for own in absences],
        PROD: [at for _, at in _prods_due(game) if at < timer.deadline] if is_day else [],
        POSTS: [timer.deadline - min(phase_length(game) // 4, DAY)] if warns else [],
    }
    return {alarm: min(own) for alarm, own in times.items() if own}


def set_alarms(game: Game) -> None:
    """Call this when a phase opens, its deadline moves or an absence changes. Posting can only put a prod off."""
    game.timer.alarms = {alarm: at for alarm, at in game.timer.alarms.items() if alarm not in ALARMS} | _due(game)


def ring(unit: Unit, game: Game, alarm: str, at: int) -> None:
    """Do what is due by `at`. On a forum, nobody is taken for silent until it has been read that far."""
    timer, forum = game.timer, game.thread if game.on_a_forum else None
    known = min(at, timer.looked) if forum else at
    if alarm == ABSENCES:
        _update_absences(game, at)
    elif game.book.hammered or unit.now >= timer.deadline:  # after an outage it would come too late to help
        return
    elif alarm == PROD:
        _prod(unit, game, known)
    elif _due(game).get(POSTS, at) <= known:
        _warn_of_too_few_posts(unit, game)
    due = _due(game)
    if forum and due.get(alarm, at + 1) <= at:
        timer.alarms[alarm] = at + forum.look_every
    else:
        timer.alarms |= {name: due[name] for name in (ALARMS if alarm == ABSENCES else [alarm]) if name in due}


def _may_be_asked_to_post(game: Game) -> list[Person]:
    free = (game.holder(seat) for seat in game.state.in_play if not game.state.banned(seat, "talk"))
    return [person for person in free if not person.quit]


def _prods_due(game: Game) -> list[tuple[Person, int]]:
    """When each player is to be prodded, if they stay silent."""
    due = []
    for person in _may_be_asked_to_post(game) if game.hosting.prod_after else ():
        presence = person.presence
        at = max(presence.quiet_from, game.timer.opened) + max(1, game.hosting.prod_after - presence.quiet)
        due += [] if is_away(person, at) else [(person, at)]
    return due


def _prod(unit: Unit, game: Game, at: int) -> None:
    silent = [person for person, due in _prods_due(game) if due <= at]
    for person in silent:
        person.presence.prods += 1
        person.presence.ignored += 1
        person.presence.restart_silence(max(at, int(unit.now)))
        unit.tell(game, person, Prodded(is_at_risk(game, game.state.seat_of[person.name])))
    if again := tuple(person.name for person in silent if person.presence.ignored == 2):
        unit.alert(game, Note("prod_ignored", names=again), again=True)


def _update_absences(game: Game, at: int) -> None:
    for person in game.people:
        if (absence := person.presence.absence) and absence.until <= at:
            end_absence(game, person, absence.until)
        elif absence and absence.since <= at:
            person.presence.absence = replace(absence, has_begun=True)


def end_absence(game: Game, person: Person, at: int) -> None:
    """A phase that a player was away for, even in part, does not count against them."""
    if is_away(person, at) and at > game.timer.opened:
        game.timer.excused.append(person.name)
    person.presence.absence = None
    person.presence.restart_silence(at)


def posts_today(game: Game, person: Person) -> int:
    return person.presence.posts.get(game.state.turn, 0)


def count_post(unit: Unit, game: Game, person: Person, at: int) -> None:
    """Count a post in the thread, or a message to everyone. The player is told at the limit, and the host beyond it."""
    presence, state, most = person.presence, game.state, game.hosting.max_posts
    turn = state.turn if at >= game.timer.first_opened else state.turn - 1
    presence.posts[turn], presence.posted = presence.posts.get(turn, 0) + 1, max(presence.posted, at)
    is_limited = most and game.running and state.phase.is_day and turn == state.turn and person.name in game.players
    if is_limited and presence.posts[turn] in (most, most + 1):
        unit.tell(game, person, PostLimit(presence.posts[turn]))
    if is_limited and presence.posts[turn] == most + 1:
        unit.alert(game, Note("too_many_posts", person.name, str(most), names=(str(state.phase),)))


def _short_of_posts(game: Game, players: list[Person]) -> list[Person]:
    """Those of these players who are below the least, and have had their seat and been here all day."""
    new = {event.second for event in game.events if event.kind == "replaced"}
    here = (own for own in players if not is_away(own, game.timer.deadline) and own.name not in game.timer.excused)
    return [own for own in here if posts_today(game, own) < game.hosting.min_posts and own.name not in new]


def _warn_of_too_few_posts(unit: Unit, game: Game) -> None:
    game.timer.rung.append(POSTS)
    for person in _short_of_posts(game, _may_be_asked_to_post(game)):
        unit.tell(game, person, PostLimit(posts_today(game, person)))


def report_too_few_posts(unit: Unit, game: Game) -> None:
    """As a day ends that has run to its deadline, tell the host who has not posted enough in spite of the warning."""
    if POSTS not in game.timer.rung or game.book.hammered or game.timer.deadline > unit.now:
        return
    # A host who plays reads this too, so a name that is missing must not show who could not talk.
    players = list(map(game.holder, game.state.in_play)) if game.host_plays else _may_be_asked_to_post(game)
    if short := tuple(f"{own.name} ({posts_today(game, own)})" for own in _short_of_posts(game, players)):
        unit.note(game, Note("too_few_posts", text=str(game.hosting.min_posts), names=short))
