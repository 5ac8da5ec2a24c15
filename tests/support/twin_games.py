"""A random game, and twins of it that differ in one secret. Each is planned in the engine, then played by mail."""

import random
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from itertools import product

from engine import limits, phases, rulings
from engine.book import submit, too_few
from engine.chance import Chance
from engine.judge import judge
from engine.orders import Refused, Request
from engine.setup import Setup
from mailbot.files.role_builder import dealt_role
from mailbot.parse.reader import MOST_ORDERS
from tests.support.entitled import Knowledge, team
from tests.support.random_games import LIMITS, random_mails, random_setup

NAMES = "Alf Chloe Dmitri Enzo Farah Gemma Hugo Irene Jade Kwame Lucia Nora Oscar Priya Rudi Swati".split()
BACKUPS = ["Bruno", "Mirela"]
WORDS = "amber basalt cedar dune ember fjord glacier harbour".split()
STAGES = ("ruling", "orders", "extension", "result")  # of each phase, after the game's one opening stage
SECRETS = ("roles", "hidden death", "variant", "goal", "die", "outing")
SECRETS += ("team order", "team talk", "night orders", "day orders")


@dataclass(frozen=True)
class Deal:
    name: str
    setup: Setup
    roles: dict[str, str]
    seed: int
    goals: dict[str, str] = field(default_factory=dict)
    eventful: bool = False


@dataclass(frozen=True)
class Line:
    seat: int
    about: str  # one of SECRETS, or "" for what stays with the player when roles are exchanged
    request: Request


@dataclass(frozen=True)
class Script:
    """What everyone writes in one phase."""

    rulings: list[tuple[str, str]]  # the host's, but for "quit"
    prober: int
    probes: list[list[Request]]
    lines: list[Line]
    questions: list[tuple[str, str]]
    hasty: bool = False  # everyone says "final", so that the night ends early
    undone: bool = False  # the host reopens the phase, and resolves it again
    musings: tuple[tuple[int, str], ...] = ()  # mails that record nothing, but may bring a proposal or an offer


@dataclass
class World:
    deal: Deal
    knowledge: Knowledge
    scripts: list[Script] = field(default_factory=list)
    states: list = field(default_factory=list)  # at each phase's opening
    mails: list[list[tuple[str, str]]] = field(default_factory=list)
    books: list = field(default_factory=list)  # at each deadline
    truths: list = field(default_factory=list)  # at each stage: the state, and all that was written

    def end_stage(self, state, book, written=()):
        self.knowledge.end_stage(state, book)
        self.truths.append((state, written))


def written(setup, request):
    if request.word in ("say", "team"):
        return f"{request.word}: {request.text}"
    forms = {a.takes for a in setup.abilities.values() if request.word in a.words} if request.second else ()
    link = "to" if "P to Q" in forms else "and" if "P and Q" in forms else "by"
    parts = [request.word, request.target, request.second and f"{link} {request.second}"]
    parts += [request.role and ("as " if request.target else "") + request.role, request.number]
    return " ".join(str(part) for part in parts if part is not None) + (f": {request.text}" if request.text else "")


def _text(setup, requests):
    """An order to a line, with a blank line below a message."""
    return "\n".join(written(setup, request) + "\n" * bool(request.text) for request in requests).strip()


def _mails(setup, state, script):
    """Each mail's seat, text and orders."""
    shared = {word for f in setup.factions.values() for key in f.abilities for word in setup.abilities[key].words}
    yield from ((seat, text, []) for seat, text in script.musings)
    for probes in script.probes:
        # Only a team's order leaves a trace after the `cancel`: it has displaced a teammate's.
        lasting = [request for request in probes if request.word in shared]
        yield script.prober, _text(setup, [*probes, Request("cancel")]), [*lasting, Request("cancel")]
        # Among so many lines that order may be doubted, so it is sent once more by itself.
        if valid := [request for request in lasting if _about(setup, state, script.prober, request) == "team order"]:
            yield script.prober, _text(setup, [valid[-1], Request("cancel")]), [valid[-1], Request("cancel")]
    for seat in range(len(state.seats)):
        requests = [line.request for line in script.lines if line.seat == seat]
        if orders := [request for request in requests if request.word not in ("say", "team")]:
            yield seat, _text(setup, orders), orders
        yield from ((seat, written(setup, request), []) for request in requests if request not in orders)


def _ruled(setup, outcome, word, player, known):
    state, book = outcome.state, outcome.book
    if word == "end":
        return rulings.end(state)
    if word == "modkill":
        return rulings.modkill(setup, state, book, player)
    if word == "outed":
        with suppress(Refused):  # in a twin, that player may hold another role
            outcome = rulings.outed(setup, state, book, player)
            known.tell(player, "outed")
        return outcome
    backup = state.backups[-1] if setup.rules.special_backup else state.backups[0]
    known.substitute(player, backup)
    return rulings.substitute(state, book, player, backup, "host")


def plan(deal, write, length):
    """Play in the engine. `write` gives each phase's script, or None to stop."""
    setup, chance = deal.setup, Chance(deal.seed)
    outcome = phases.begin(setup, list(deal.roles), BACKUPS, deal.roles, chance)
    world = World(deal, known := Knowledge(deal.name, setup, [*deal.roles, *BACKUPS]))
    world.end_stage(outcome.state, outcome.book)
    while not outcome.state.over and outcome.state.turn <= length and (script := write(outcome.state)):
        state, book = outcome.state, outcome.book
        world.scripts.append(script)
        world.states.append(state)
        for word, player in script.rulings:
            outcome = _ruled(setup, outcome, word, player, known)
        state, book, mails = outcome.state, outcome.book, []
        world.end_stage(state, book, script.rulings)
        if state.over:
            break
        for seat, text, requests in _mails(setup, state, script):
            before, book = book, submit(setup, state, book, seat, requests).book if requests else book
            known.mail(state, state.name(seat), text, before, book)
            mails.append((state.name(seat), text))
        world.mails.append(mails)
        world.books.append(book)
        world.end_stage(state, book, mails)
        known.publish("extended", too_few(setup, state, book) and not script.hasty)
        world.end_stage(state, book)
        outcome = phases.resolve(setup, state, book, chance)
        known.result(state, book, outcome)
        world.end_stage(outcome.state, outcome.book)
    return world


def _about(setup, state, seat, request):
    try:
        order = judge(setup, state, seat, request)
    except Refused:
        return "" if request.word in ("vote", "pass", "cancel", "final", "unvote") else "night orders"
    if order.verb == "vote":
        return ""
    by_day = order.ability and setup.abilities[order.ability].when == "day"
    return "team order" if order.group else "day orders" if by_day else "night orders"


def _lines(setup, state, rng):
    # A lazy phase brings reminders and an extension. Where the deal is hidden, only a lazy day is extended.
    lines, share = [], 0.3 if state.turn % 5 == 2 or (setup.hides_deal and not state.turn) else 1
    for seat, requests in random_mails(setup, state, rng):
        for request in requests if rng.random() < share else ():
            request = replace(request, text=rng.choice(WORDS)) if request.text else request
            lines.append(Line(seat, _about(setup, state, seat, request), request))
        if rng.random() < (0.5 if team(state.seats[seat]) else 0.05):
            lines.append(Line(seat, "team talk", Request("team", text=rng.choice(WORDS))))
    lines.append(Line(rng.choice(state.in_play), "", Request("say", text=rng.choice(WORDS))))
    askers = rng.sample(state.in_play, min(4 if state.turn % 5 == 1 else 1, len(state.in_play)))
    return lines + [Line(seat, "", Request("extend")) for seat in askers]


def _probes(setup, state, rng):
    """Every verb with every name and role, whoever may use it, in mails short enough to be read."""
    names = [*(seat.player for seat in state.seats), *state.former, *state.backups, *setup.dealt_roles]
    verbs = {(a.verb, a.takes, a.carrier): a.words for a in setup.abilities.values() if a.words}
    probes = [Request("vote", name) for name in names]
    for ((_, form, carrier), words), name in product(verbs.items(), names):
        word, other = rng.choice(words), rng.choice(names[: len(state.seats)])
        probes += {
            "": [Request(word)],
            "P": [Request(word, name), *[Request(word, other, name)] * carrier],
            "P as N": [Request(word, name, role=rng.choice(setup.dealt_roles)), Request(word, other, role=name)],
            "N": [Request(word, role=name)],
            "N: text": [Request(word, role=name, text="hello")],
            "number": [Request(word, number=rng.randrange(4))],
        }.get(form) or [Request(word, name, other), Request(word, other, name)]
    probes, size = list(dict.fromkeys(probes)), MOST_ORDERS - 2
    return [probes[start : start + size] for start in range(0, len(probes), size)]


def _musings(setup, state, rng):
    """Any verb with any name or role, hedged; a name alone; and what else is only proposed or offered."""
    names = [*(seat.player for seat in state.seats), *setup.dealt_roles]
    verbs = ["vote", *(word for ability in setup.abilities.values() if ability.takes == "P" for word in ability.words)]
    shapes = ["I think I'll {verb} {name}", "{name} please", "sorry, change that to {name}", "let's go for {name}"]
    shapes += ["same target as before?", "don't {verb} {name}", "can you replace me?", "Lovely weather.", "Thanks!"]
    shapes += ["{verb} {name} or {other}", "{other} will do it, on {name}", "Is {name} blocked?", "{name} was rude."]
    shapes += ["ask: is it {name}?", "Hm. team: hello", "Hm. say: Look.\n> You are {name}\nNo."]
    first, last = state.in_play[0], state.name(state.in_play[-1])
    drawn = (
        (seat, rng.choice(shapes).format(verb=rng.choice(verbs), name=rng.choice(names), other=rng.choice(names)))
        for seat in range(len(state.seats))
        for _ in range(2 * (rng.random() < 0.6))
    )
    return (first, f"I think I'll vote {last}"), (first, "Hm. say: Hello."), *drawn


def random_world(name, seed, length, eventful=False):
    """In an `eventful` one, mail needs proof, players quit and are outed, and the host undoes and ends the game."""
    rng = random.Random(f"{name}/{seed}")
    usual, other = ("chronological", "precedence") if name.startswith("un-") else ("precedence", "chronological")
    setup = random_setup(name, other if seed % 4 == 3 else usual, rng)
    roles = [role for role, count in rng.choice(setup.deals).items() for _ in range(count)]
    rng.shuffle(roles)
    setup = replace(setup, deals=()) if name == "classic" else setup  # a closed game: the host fixes each role

    def write(state):
        if state.turn == length:
            return Script([("end", "")], 0, [], [], []) if eventful else None
        ruling = {0: eventful and "quit", 1: "modkill", 2: "replace"}.get(state.turn) if state.backups else None
        target = rng.choice(state.in_play)
        prober = rng.choice([seat for seat in state.in_play if seat != target] or [target])
        # Everyone writes in every second phase, so that there are warnings but nobody loses a seat.
        all_ask = state.turn % 2 or eventful
        askers = [person for person in (*NAMES[: len(roles)], *BACKUPS) if all_ask or rng.random() < 0.3]
        questions = [
            (person, rng.choice(["status", "status", "status\nhelp", "status\nrules\ncount"])) for person in askers
        ]
        ruled = [(ruling, state.name(target))] if ruling else []
        if not eventful:
            musings = _musings(setup, state, random.Random(f"{name}/{seed}/{state.turn}"))
            return Script(
                ruled, prober, _probes(setup, state, rng), _lines(setup, state, rng), questions, musings=musings
            )
        playing = [state.seats[seat] for seat in state.in_play if state.turn % 3 == 0]
        ruled = [("outed", seat.player) for seat in playing if setup.roles[seat.role].outed] + ruled
        hasty = state.phase.is_night and state.turn % 5 < 2
        return Script(ruled, prober, [], _lines(setup, state, rng), questions, hasty, undone=state.turn % 3 == 0)

    return plan(
        Deal(name, setup, dict(zip(NAMES, roles, strict=False)), rng.getrandbits(32), {}, eventful), write, length
    )


def hidden_deaths(state):
    return [i for i, seat in enumerate(state.seats) if seat.dead and not seat.published]


def _redealt(world, secret, rng):
    """The twin's deal, and the seats that have exchanged roles. None if this game has no such secret."""
    deal, setup = world.deal, world.deal.setup
    players, roles = list(deal.roles), list(deal.roles.values())
    if secret in ("roles", "hidden death"):
        seats = range(len(roles)) if secret == "roles" else hidden_deaths(world.truths[-1][0])
        pairs = [(a, b) for a in seats for b in range(len(roles)) if roles[a] != roles[b]]
        if not pairs:
            return None
        a, b = rng.choice(pairs)
        return replace(deal, roles=deal.roles | {players[a]: roles[b], players[b]: roles[a]}), {a: b, b: a}
    if secret == "variant" and not setup.deals:
        role = rng.choice([name for name, role in setup.roles.items() if role.abilities and not role.variant_of])
        setup, role = dealt_role(setup, rng.choice(LIMITS[2:]) + role)
        return replace(deal, setup=setup, roles=deal.roles | {rng.choice(players): role}), {}
    if secret == "variant":
        pile = [role for role, count in rng.choice(setup.deals).items() for _ in range(count)]
        kept = [pile.pop(pile.index(role)) if role in pile else None for role in roles]
        return replace(deal, roles={p: role or pile.pop() for p, role in zip(players, kept, strict=True)}), {}
    if secret == "goal":
        if not (name := next((role for role in roles if setup.roles[role].secret_goals), None)):
            return None
        key, goal = rng.choice(list(setup.roles[name].secret_goals.items()))
        setup = replace(setup, roles=setup.roles | {name: replace(setup.roles[name], secret_goals={key: goal})})
        return replace(deal, setup=setup, goals={name: key}), {}
    if secret == "outing" and not any(setup.roles[role].outed for role in roles):
        return None
    if secret == "die":
        return (replace(deal, seed=rng.getrandbits(32)), {}) if any(setup.roles[role].die for role in roles) else None
    return deal, {}


def random_twin(world, secret, rng):
    """The same game but for one kind of secret, for as long as the same players stay in play."""
    if not (redealt := _redealt(world, secret, rng)):
        return None
    deal, exchanged = redealt
    seats = range(len(deal.roles))
    actors = [seat for seat in seats if limits.held(deal.setup, world.truths[0][0], seat)] or list(seats)
    changed = rng.sample(actors, min(2, len(actors))) if secret == "night orders" else seats

    def write(state):
        if state.turn >= len(world.scripts):
            return None
        script, there = world.scripts[state.turn], world.states[state.turn]
        if [(s.player, s.fate) for s in state.seats] != [(s.player, s.fate) for s in there.seats]:
            return None
        lines = [replace(x, seat=exchanged.get(x.seat, x.seat)) if x.about else x for x in script.lines]
        if rng.random() < 0.7:
            new = [x for x in _lines(deal.setup, state, rng) if x.about == secret and x.seat in changed]
            lines = new + [x for x in lines if x.about != secret or x.seat not in changed]
        ruled = [ruling for ruling in script.rulings if (ruling[0], secret) != ("outed", "outing")]
        return replace(script, lines=lines, rulings=ruled)

    return plan(deal, write, len(world.scripts))


def game_file(deal):
    rules = {key: value for key, value in asdict(deal.setup.rules).items() if value is not None}
    return {"roles": deal.roles, "setup": deal.name, "seed": deal.seed, "rules": rules, "goals": deal.goals}
