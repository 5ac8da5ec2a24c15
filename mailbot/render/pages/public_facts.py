"""What anyone may know of a game. Until it ends, the page templates are given this and nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from engine.day import count
from engine.events import Event, public
from engine.knowledge import known_to
from engine.rule import Goal
from engine.setup import Setup
from mailbot.hosting.views import conduct_of
from mailbot.model.records import Game, Remark, Resolved
from mailbot.render.blocks import Block, blocks
from mailbot.render.templates import render

Remarks = Sequence[tuple[int, Remark]]  # each with its turn


@dataclass(frozen=True)
class PlayerFacts:
    name: str
    fate: str = ""
    role: str = ""  # only if it is public
    faction: str = ""  # only if it is public
    replaces: tuple[str, ...] = ()


@dataclass(frozen=True)
class VoteBar:
    target: str
    voters: tuple[str, ...]
    share: int  # per cent of those in play
    lynched: bool


@dataclass(frozen=True)
class PhaseReport:
    phase: str
    text: list[Block]
    votes: list[VoteBar]


@dataclass(frozen=True)
class PublicFacts:
    name: str
    title: str
    phase: str  # empty until the deal
    deadline: int  # 0 unless the clock runs
    zone: str
    paused: bool
    closed: bool
    over: bool
    players: list[PlayerFacts]
    backups: tuple[str, ...]
    news: list[str]  # the host's rulings in the open phase
    votes: list[VoteBar]  # of the open day
    posts: list[PhaseReport]
    rules: list[Block]
    commitment: str
    talk: dict[str, list[Remark]]  # what was said to everyone, by phase
    opening: list[Block]  # the host's opening story


def public_facts(game: Game, history: Sequence[Resolved], templates: str, said: Remarks = ()) -> PublicFacts:
    state, timer, setup = game.state, game.timer, _without_secret_goals(known_to(game.setup, None))
    news = public((*(() if state.turn else game.opening_events), *game.events))
    by_day = game.running and state.phase.is_day
    return PublicFacts(
        game.name,
        setup.title,
        str(state.phase) if state.seats else "",
        timer.deadline if game.ticking and timer.closed is None and not timer.overdue else 0,
        game.clock.timezone,
        timer.paused is not None,
        timer.closed is not None or game.book.hammered,
        state.over,
        _players(game, [*(event for phase in history for event in public(phase.events)), *news]),
        state.backups,
        [sentence(event, setup, templates) for event in news],
        _bars(count(state, game.book.now), len(state.in_play)) if by_day else [],
        [_post(phase) for phase in history],
        blocks(render("parts/rules.txt", templates, setup=setup, clock=game.clock, conduct=conduct_of(game.hosting))),
        game.commitment,
        _talk(game, history, said),
        blocks(render("parts/opening_story.txt", templates, setup=setup)) if state.seats else [],
    )


def _talk(game: Game, history: Sequence[Resolved], said: Remarks) -> dict[str, list[Remark]]:
    phases, talk = {phase.state.turn: str(phase.state.phase) for phase in history}, dict[str, list[Remark]]()
    for turn, remark in said:
        talk.setdefault(phases.get(turn, str(game.state.phase)), []).append(remark)
    return talk


def sentence(event: Event, setup: Setup, templates: str) -> str:
    """Word an event outside the page's template. Called from HTML, a plain-text macro would not be escaped."""
    return render("pages/sentence.txt", templates, e=event, setup=setup)


def _without_secret_goals(setup: Setup) -> Setup:
    """Mask the secret goals. If the host has fixed one, the game's copy of the setup shows which."""
    masked = {name: replace(role, secret_goals={"": Goal()}) for name, role in setup.roles.items() if role.secret_goals}
    return replace(setup, roles=setup.roles | masked)


def _players(game: Game, events: list[Event]) -> list[PlayerFacts]:
    factions = {event.target: event.faction for event in events if event.kind in ("died", "lynched")}
    return [
        PlayerFacts(
            seat.player,
            seat.fate or "",
            seat.public_role,
            factions.get(seat.player, "") if seat.fate or seat.published else "",
            tuple(game.state.former_holders(i)),
        )
        for i, seat in enumerate(game.state.seats)
    ] or [PlayerFacts(name) for name in game.roster]


def _bars(events: list[Event], in_play: int) -> list[VoteBar]:
    lynched = {event.target for event in events if event.kind == "lynched"}
    return [
        VoteBar(e.target, e.names, 100 * e.number // in_play, e.target in lynched) for e in events if e.kind == "votes"
    ]


def _post(phase: Resolved) -> PhaseReport:
    text, votes = blocks(phase.post), _bars(public(phase.events), len(phase.state.in_play))
    if [block.kind for block in text[-2:]] == ["heading", "list"] and len(text[-1].lines) == len(votes):
        del text[-2:]  # the chart takes the place of the post's own list of votes
    return PhaseReport(str(phase.state.phase), text, votes)
