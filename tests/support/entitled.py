"""What the rules let each person know: the yardstick of the leak test.

It restates the rules of the setups in RESTATED. From the engine it takes only what happened, as the host sees it. It
never reads an event's audience, an effect's readers, a view or a template, since those are what is on trial.
"""

from collections import defaultdict

RESTATED = ("c9", "classic", "cop-13er", "matrix6", "mountainous", "nightshade", "un-mafia-1", "un-mafia-2")
TEAMS = ("Secret Alliance", "Mafia", "Cult", "Mason")
KILLS = ("kill", "invade", "rid", "poison")
READS_AS = {"Miller": "Mafia", "Godfather": "Town", "Serial Killer": "Town", "Jester": "Town", "Survivor": "Town"}
# What a night's post shows whenever it is carried out.
SHOWN = {
    "un-mafia-1": ("imprison", "block"),
    "un-mafia-2": ("trap", "arrest", "block"),
    "nightshade": ("silence",),
}


def kind(seat):
    return seat.kind or seat.role


def team(seat):
    return next((name for name in (seat.faction, kind(seat)) if name in TEAMS), None)


def acted(action):
    return action.outcome not in ("stopped", "actor_gone")


class Knowledge:
    """For each person, the facts that they may have learned, in stages. Equal facts must mean equal mail."""

    def __init__(self, name, setup, people):
        self.name, self.setup = name, setup
        self.stages = {person: [] for person in people}
        self.fresh = defaultdict(list)

    def tell(self, person, *fact):
        self.fresh[person].append(fact)

    def publish(self, *fact):
        for person in self.stages:
            self.tell(person, *fact)

    def end_stage(self, state, book):
        self.publish([(seat.player, seat.fate) for seat in state.seats], state.over and state.winners)
        for i in state.in_play:
            self.tell(state.name(i), self.card(state, i), state.rolls.get(i), self.team_orders(state, book, i))
        for person, stages in self.stages.items():
            stages.append(self.fresh.pop(person, []))

    def card(self, state, i):
        own = state.seats[i]
        mates = [(seat.player, seat.role) for seat in state.seats if team(seat) == team(own)] if team(own) else []
        bequests = {kind(seat) for seat in state.seats if seat.dead} & set(self.setup.roles[own.role].inherits)
        return own.role, own.faction, own.secret_goal, mates, bequests

    def team_orders(self, state, book, i):
        return [
            (sender, order)
            for page in (book.now, book.early)
            for sender, orders in sorted(page.items())
            for order in orders
            if order.group and state.seats[sender].faction == state.seats[i].faction
        ]

    def mail(self, state, sender, text, before, after):
        """A player knows what they wrote. Others learn of votes, talk, a doubling, and their own team's order."""
        self.tell(sender, "wrote", text)
        own = state.seats[state.seat_of[sender]] if sender in state.seat_of else None
        if _votes(before) != _votes(after):
            self.publish("votes", _votes(after))
        if len(before.extend) < self.setup.rules.extend_requests <= len(after.extend):
            self.publish("doubled")
        if text.startswith("say:"):
            self.publish(sender, text)
        for i in state.in_play if own and team(own) else ():
            if team(state.seats[i]) == team(own):
                if text.startswith("team:"):
                    self.tell(state.name(i), sender, text)
                if (orders := self.team_orders(state, after, i)) != self.team_orders(state, before, i):
                    self.tell(state.name(i), sender, orders)

    def substitute(self, old, new):
        self.tell(new, "history", [*self.stages[old], list(self.fresh[old])])

    def result(self, dusk, book, outcome):
        after, rules = outcome.state, self.setup.rules
        actions = [event for event in outcome.events if event.kind == "action"]
        reveals = rules.night_reveals if dusk.phase.is_night else rules.lynch_reveals
        for i in dusk.in_play:
            seat = after.seats[i]
            if seat.dead:
                causes = {a.verb for a in actions if a.target == seat.player and a.outcome in ("done", "landed")}
                self.publish(
                    seat.player,
                    seat.fate == "lynched" and seat.condemned,
                    causes.intersection(KILLS) if self.name in SHOWN else None,
                    {"role": seat.role, "faction": seat.faction, "nothing": None}[reveals],
                )
            if seat.player != dusk.name(i):  # no history goes with the seat, but its limits do
                limits = [use for use in after.uses if use.seat == i], [night.get(i) for night in after.stood]
                self.tell(seat.player, limits)
        night = _Night(self.name, dusk, book, actions)
        self.publish(set(night.post()))
        learned = defaultdict(set)
        for reader, *fact in night.results():
            learned[reader].add(repr(fact))
        for i in after.in_play:
            mail = {fact for fact in learned[dusk.name(i)] if "'message'" in fact}
            self.tell(after.name(i), learned[dusk.name(i)] if after.name(i) == dusk.name(i) else mail)


def _votes(book):
    return {seat: order.target for seat, orders in book.now.items() for order in orders if order.verb == "vote"}


class _Night:
    def __init__(self, name, state, book, actions):
        self.name, self.state, self.actions = name, state, actions
        self.done = [action for action in actions if acted(action)]
        self.seat = {seat.player: seat for seat in state.seats}
        self.sent = {state.name(i): orders for i, orders in book.now.items()}

    def holders(self, who):
        return [name for name, seat in self.seat.items() if seat.in_play and who in (seat.role, seat.faction)]

    def aims(self, player):
        """Whom a player's own orders named. Sweden's lone order counts as never sent."""
        own = [order for order in self.sent.get(player, ()) if not order.group]
        lone = self.name == "un-mafia-1" and self.seat[player].role == "Sweden" and len(own) == 1
        return sorted({self.state.name(order.target) for order in own if order.target is not None and not lone})

    def nation(self, player, seen_by):
        role = self.seat[player].role
        if (role, seen_by) == ("Japan", "North Korea"):
            return "South Korea"
        return "Spain" if role == "Argentina" else role

    def visits(self):
        return {
            (a.player, target)
            for a in self.done
            for target in (a.target, a.second)
            if target and a.outcome != "landed" and not (a.verb == "kill" and kind(self.seat[a.player]) == "Ninja")
        }

    def text(self, action):
        return next(order.text for order in self.sent[action.player] if order.verb == action.verb)

    def post(self):
        for a in self.done:
            if a.verb in SHOWN.get(self.name, ()) or (a.verb, a.outcome) == ("save", "worked"):
                yield a.verb, a.target
            if (a.verb, a.outcome) == ("guess", "worked") or (a.verb, self.name) == ("spy", "un-mafia-2"):
                yield a.verb
            if a.verb == "block" and (self.seat[a.player].role, self.seat[a.target].role) == ("Afghanistan", "USA"):
                yield "Afghanistan", a.player

    def results(self):
        """Each fact, after the name of its reader."""
        informing = ("spy", "watch", "track", "investigate", "intercept", "trap", "arrest")
        for a in self.actions:
            if a.verb in informing or (a.verb, self.name) == ("rid", "un-mafia-1"):
                yield a.player, a.verb, acted(a) and self.seen(a)
        for a in self.done:
            yield from self.side_effects(a, self.seat[a.player].role, self.seat.get(a.target))

    def seen(self, a):
        role, target = kind(self.seat[a.player]), self.seat.get(a.target)
        match a.verb, self.name:
            case "intercept", _:
                return [self.text(m) for m in self.done if (m.verb, m.role) == ("message", a.role)]
            case "spy", _ if target is None:
                return [aim for holder in self.holders(a.role) for aim in self.aims(holder)]
            case "spy", "un-mafia-1":
                return self.nation(a.target, role), role != "North Korea" and self.aims(a.target)
            case "spy", _ if role == "Argentina":
                deeds = [(d.verb, d.target or d.role, d.second) for d in self.done if d.player == a.target]
                leaves = any(order.verb == "leave" for order in self.sent.get(a.target, ()))
                return self.nation(a.target, role), sorted(deeds), leaves
            case "spy" | "trap", _:
                return self.nation(a.target, role)
            case "arrest", _:
                return target.faction
            case "rid", _:
                return target.role == a.role
            case "watch", "un-mafia-1":
                return sorted({self.nation(aim, role) for aim in self.aims(a.target)})
            case "watch", _:
                return sorted(who for who, whom in self.visits() if whom == a.target and who != a.player)
            case "track", _:
                return sorted(whom for who, whom in self.visits() if who == a.target)
            case "investigate", _ if role == "Rolecop":
                return target.role
        framed = any((f.verb, f.target) == ("frame", a.target) for f in self.done)
        return "Mafia" if framed else READS_AS.get(kind(target), target.faction)

    def side_effects(self, a, role, target):
        if a.verb == "message":
            forged = [self.text(f) for f in self.done if (f.verb, f.role) == ("forge", a.role)]
            yield from ((reader, "message", forged or [self.text(a)]) for reader in self.holders(a.role))
        if target is None:
            return
        match role, a.verb, self.name:
            case "Australia", "imprison", _:
                yield from ((reader, a.target, target.faction) for reader in self.holders("Canada"))
            case _, "trap", _:
                yield from ((reader, a.target, self.nation(a.target, role)) for reader in self.holders("USA"))
            case "North Korea", "spy", _ if target.role == "Russia":
                yield a.target, role, a.player
            case "Russia", "spy", "un-mafia-1":
                noticed = {a.target, *self.aims(a.target)}.intersection(self.holders("North Korea"))
                yield from ((reader, role, a.player) for reader in noticed)
            case "Russia", "spy", _ if target.faction == "Secret Alliance" and target.in_play:
                yield from ((reader, "spied", a.target) for reader in self.holders("Secret Alliance"))
