"""Two games of any setup that differ in who holds which role: what each player writes, and what each may know."""

import random
from dataclasses import asdict, replace

from engine import groups
from engine.day import votes_cast
from engine.effects.restrictions import is_open
from engine.events import private, public
from engine.kits import kits
from mailbot.files.setups import load_setup, locate
from mailbot.hosting.views import choices_of
from mailbot.store import games
from tests.support.random_games import MIX, random_mix, with_random_role
from tests.support.twin_games import NAMES

STEPS = ("probes", "orders", "votes", "deadline")


def knows(club, person):
    """Not the phase: whether a twilight follows must be clear from the rest."""
    game = club.game
    setup, state, seat = game.setup, game.state, game.state.seat_of[person]
    history = games.history(club.worker.db, game)
    events = [*game.opening_events, *(event for phase in history for event in phase.events), *game.events]
    witch = state.phase.kind == "T" and any(state.seats[chooser].in_play for chooser in state.choosing)
    facts = [public(events), votes_cast(game.book.now), game.book.hammered, game.timer.extensions, witch]
    own, kit = state.seats[seat], kits(setup, state)[seat]
    facts += [
        setup.roles[own.role].believes or own.role,
        own.faction,
        [replace(e, seats=()) for e in private(events, seat)],
    ]
    if public(game.events):  # everyone sees when that happened: before their own mail, or after
        actors = [state.seat_of[event.player] for event in game.events if event.kind == "action"]
        facts.append([(actor < seat, actor == seat) for actor in actors])
    for group in kit.groups if own.in_play else ():
        shown = {"roles": "role", "factions": "faction", "names": "player"}[setup.group(group).knows]
        members = groups.members(setup, state, group)
        orders = [o for page in (game.book.now, game.book.early) for i in members for o in page.get(i, ()) if o.group]
        facts += [[(state.name(i), getattr(state.seats[i], shown)) for i in members], is_open(setup, state, group)]
        facts.append([order for order in orders if order.ability in kit.shared])
    return facts


def mails(game, step, verbs, rng_seed):
    """Whoever has an order gives it the same target in both games, as far as that is legal."""
    state, rng = game.state, random.Random(f"{rng_seed}/{game.state.turn}")
    names = rng.sample([seat.player for seat in state.seats], len(state.seats))
    for seat, holder in enumerate(state.seats):
        own = random.Random(f"{rng_seed}/{state.turn}/{holder.player}")
        legal = [(r, text) for r, text in choices_of(game.setup, state, seat) if r.word not in ("pass", "final")]
        legal.sort(key=lambda pair: random.Random(f"{rng_seed}/{state.turn}/{pair[1]}").random())
        firsts = {request.word: text for request, text in legal if request.word not in ("vote", "confirm")}
        if step == "probes" and own.random() < 0.4:
            yield holder.player, "\n".join(f"{verb} {own.choice(names)}?" for verb in own.sample(verbs, 4))
            yield holder.player, own.choice(["status", "help", "rules", "team: psst", f"{own.choice(names)} please"])
            yield holder.player, "\n".join([*(f"{verb} {holder.player}" for verb in own.sample(verbs, 4)), "cancel"])
        elif step == "orders":
            yield holder.player, "\n".join(sorted(firsts.values())) or "pass"
        elif step == "votes" and state.phase.is_day:
            yield holder.player, f"vote {next(name for name in names if name in game.players)}"


def twin_deals(name, seed):
    rng = random.Random(f"{name}/{seed}")
    setup = random_mix(rng) if name == MIX else load_setup(locate(name)).setup
    roles = [role for role, count in rng.choice(setup.deals).items() for _ in range(count)]
    rng.shuffle(roles)
    a, b = rng.choice([(a, b) for a in range(len(roles)) for b in range(a) if roles[a] != roles[b]])
    twin = list(roles)
    twin[a], twin[b] = roles[b], roles[a]
    rules = {"replace_inactive": False}
    if name == MIX:  # a closed game, so a role may also be another altogether
        setup, twin[a] = with_random_role(setup, rng)
        rules |= {k: v for k, v in asdict(setup.rules).items() if v is not None}
    anywhere = {"kill", "vote", "douse", "heal", "strongman kill"}
    verbs = sorted({word for ability in setup.abilities.values() for word in ability.words} | anywhere)
    return [dict(zip(NAMES, own, strict=False)) for own in (roles, twin)], rules, verbs
