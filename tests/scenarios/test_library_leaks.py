"""The leak test for every setup that `entitled.py` does not restate, and for random mixes of the library.

Two games that differ in who holds which role are played side by side, by mail. Each person's mail must be the same in
both for as long as they know the same. Whom an event of the engine's is for is taken on trust here, and tried in
test_random_games.py and the cases. All else is on trial: cards, receipts, refusals, buttons, chats, and which phase
follows which.
"""

import random
from collections import Counter
from contextlib import ExitStack
from dataclasses import asdict, replace
from difflib import unified_diff

import pytest

from engine import groups, knowledge
from engine.day import votes_cast
from engine.effects.restrictions import is_open
from engine.events import private, public
from engine.kits import kits
from mailbot.files import game as game_files
from mailbot.files.setups import load_setup, locate, shipped
from mailbot.hosting.views import choices_of
from mailbot.store import games
from tests.support.club import Club, address, raw_mail
from tests.support.entitled import RESTATED
from tests.support.leaks import Leak, masked
from tests.support.random_games import MIX, random_mix, with_random_role
from tests.support.tray import Tray
from tests.support.twin_games import NAMES

STEPS = ("probes", "orders", "votes", "deadline")


@pytest.fixture(autouse=True)
def _any_deal_will_do(monkeypatch):
    """Even a random one in which a Companion has nobody to know."""
    monkeypatch.setattr(game_files, "_check_promises", lambda shaper, plan: None)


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


def advance(club, step, verbs, seed):
    """What each person wrote, and the mails that were sent."""
    if step == "deadline":
        return {}, club.deadline_passes()
    club.now += 4000
    written = {}
    for sender, text in list(mails(club.game, step, verbs, seed)):
        own = written[sender] = [*written.get(sender, ()), text]
        headers = {"Message-ID": f"<{club.now:.0f}.{len(own)}.{address(sender)}>"}
        club.imap.deliver(raw_mail(sender, text, headers=headers, now=club.now), club.now)
    return written, club.run()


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


def compare(folder, name, seed, phases):
    """Raise Leak, or count the mails that were compared, by the kind of phase."""
    deals, rules, verbs = twin_deals(name, seed)
    blind, counts = set(deals[0]), Counter()
    with ExitStack() as stack:
        clubs = []
        for side in "ab":
            (folder / f"{side}{seed}").mkdir()
            clubs.append(stack.enter_context(Club(folder / f"{side}{seed}", Tray)))
        table = {"setup": "classic" if name == MIX else name, "rules": rules, "backups": None, "seed": seed + 1}
        steps = [({}, club.start(deal, **table)) for club, deal in zip(clubs, deals, strict=True)]
        for step in STEPS * phases:
            for person in sorted(blind):
                wrote, facts = [written.get(person) for written, _ in steps], [knows(club, person) for club in clubs]
                if wrote[0] != wrote[1] or facts[0] != facts[1] or any(club.game.state.over for club in clubs):
                    blind.remove(person)
                    continue
                these, those = (
                    [masked(m.raw, c.game.commitment) for m in s[1].to(person)]
                    for c, s in zip(clubs, steps, strict=True)
                )
                if these != those:
                    diff = unified_diff(*("\n".join(own).splitlines() for own in (these, those)), lineterm="", n=1)
                    where = f"{name}, game {seed}: {person}, before the {step} of {clubs[0].game.state.phase}"
                    raise Leak("\n".join([where, *map(str, deals), *(line[:300] for line in list(diff)[:30])]))
                counts[clubs[0].game.state.phase.when] += len(these)
            if not blind:
                break
            steps = [advance(club, step, verbs, seed) for club in clubs]
    return counts


@pytest.mark.parametrize("name", [name for name in shipped() if name not in RESTATED])
@pytest.mark.sampled(3)
def test_who_has_which_role_changes_no_mail(tmp_path, name, request):
    counts, seed, (least, phases) = Counter(), 0, (1000, 6) if request.config.getoption("--long", False) else (120, 3)
    while counts.total() < least and (seed := seed + 1) < 100:
        counts += compare(tmp_path, name, seed, phases)
    assert counts.total() >= least


@pytest.mark.parametrize("seed", range(60))
@pytest.mark.sampled(2)
def test_nor_does_which_roles_a_closed_game_has(tmp_path, seed, request):
    if seed >= 8 and not request.config.getoption("--long", False):
        pytest.skip("needs --long")
    assert compare(tmp_path, MIX, seed, 3).total() > 10


def test_finds_a_verb_that_gives_away_a_closed_games_role(tmp_path, monkeypatch):
    monkeypatch.setattr(knowledge, "_without_secrets", lambda setup, kit: setup)
    with pytest.raises(Leak):
        compare(tmp_path, MIX, 0, 1)
