"""Make a game of a game file, deal, and send the first mails."""

from __future__ import annotations

import secrets

from engine import phases
from engine.events import Event, private
from engine.state import Phase, State
from mailbot.files.game import Plan, Signup, backups_needed
from mailbot.hosting.alarms import open_timer
from mailbot.hosting.clock import first_deadline, length_of
from mailbot.hosting.commitment import Sealed
from mailbot.hosting.digest import digest_of
from mailbot.hosting.unit import Step
from mailbot.hosting.views import card_of
from mailbot.model.errors import BadFile
from mailbot.model.records import Game, Person
from mailbot.store import games, talk
from mailbot.store.outbox import Rank

_TALK_CAUGHT_UP = 30


def create(step: Step, plan: Plan) -> None:
    file = plan.file
    if games.named(step.db, file.name) is not None:
        raise BadFile(plan.path, [f'name: there is already a game called "{file.name}". Give this one another name.'])
    everyone = file.players | file.backups | file.spectators
    game = Game(
        name=file.name,
        host=list(file.host),
        setup_id=games.store_setup(step.db, plan.setup),
        seed=secrets.randbits(63) if file.seed is None else file.seed,
        clock=plan.clock,
        people=[
            Person(name, list(c.address), c.timezone, spectator=name in file.spectators) for name, c in everyone.items()
        ],
        fixed=plan.fixed,
        state=State(Phase("N", 0), (), tuple(file.backups)),
        setup_name=plan.setup_name,
        salt=secrets.token_hex(16),
        roster=list(file.players),
        signup=file.signup or (None if file.players else Signup()),
        hosting=file.hosting,
        setup=plan.setup,
    )
    games.add(step.db, game)
    if not deal_if_full(step, game):
        step.tell_host(game, "signups_open", bot=step.config.mail.address, seats=table_size(game))
    games.save(step.db, game)


def table_size(game: Game) -> int:
    return max((sum(deal.values()) for deal in game.setup.deals), default=len(game.roster))


def backups_wanted(game: Game) -> int:
    return max(0, backups_needed(game.setup, game.fixed) - len(game.state.backups))


def deal_if_full(step: Step, game: Game) -> bool:
    if game.state.seats or (game.signup and (len(game.roster) < table_size(game) or backups_wanted(game))):
        return False
    game.first_backups = list(game.state.backups)
    opening = phases.begin(game.setup, game.roster, game.first_backups, game.fixed, game.chance)
    game.state, game.opening_events = opening.state, opening.events
    game.commitment = sealed(game, games.setup_text(step.db, game.setup_id)).commitment
    open_timer(step, game, first_deadline(game.clock, step.now, length_of(game.clock, game.state.phase)), 0)
    rules = step.render("parts/rules.txt", setup=game.setup, clock=game.clock)  # long, and the same for all
    step.tell_all(game, "opening", rules=rules, commitment=game.commitment)
    for seat in game.state.in_play:
        game.holder(seat).heard = -1
        send_card(step, game, seat)
    step.tell_host(
        game,
        "host_opening",
        digest=digest_of(game.setup, game.state, game.book),
        rules=rules,
        commitment=game.commitment,
    )
    return True


def sealed(game: Game, setup_text: str) -> Sealed:
    return Sealed(game.salt, game.seed, game.setup_name, setup_text, game.roster, game.first_backups, game.fixed)


def send_card(step: Step, game: Game, seat: int, replaces: str = "", *, catch_up: bool = False) -> None:
    """`catch_up` adds what the seat's team has said."""
    person, held_by = game.holder(seat), {name for name, had in game.state.former.items() if had == seat}
    said = talk.past_team_talk(step.db, game, person.history_from) if catch_up else []
    values = {
        "card": card_of(game.setup, game.state, seat),
        "replaces": replaces,
        "history": past_results(step, game, person),
        "remarks": [remark for remark in said if held_by & {remark.who, *remark.hearers}][-_TALK_CAUGHT_UP:],
    }
    step.tell(game, person, "card", Rank.RESULT, **values)


def past_results(step: Step, game: Game, person: Person) -> list[tuple[str, list[Event]]]:
    """What a player's seat has been told, phase by phase, as far back as this player may see."""
    seat = game.state.seat_of.get(person.name)
    if seat is None:
        return []
    told = [(-1, "", game.opening_events)]
    told += [(phase.state.turn, str(phase.state.phase), phase.events) for phase in games.history(step.db, game)]
    told.append((game.state.turn, str(game.state.phase), tuple(game.events)))
    return [
        (name, own) for turn, name, events in told if turn >= person.history_from and (own := private(events, seat))
    ]
