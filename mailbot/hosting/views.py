"""What a player may know of a game. Nothing else of the state goes into a notice for them."""

from dataclasses import replace

from engine import counters, groups, limits
from engine.book import is_short
from engine.choices import legal_orders
from engine.goals import own_goal
from engine.kits import is_gift, kit_of, kits
from engine.knowledge import apparent, known_to
from engine.orders import Book, Page, Request, spell
from engine.rule import Ability
from engine.setup import Setup
from engine.state import Seat, State
from mailbot.model.contacts import MAIL
from mailbot.model.records import Game
from mailbot.model.values import Hosting
from mailbot.model.views import Away, Card, Circle, Conduct, Out, SeatView, Table, Teammate
from mailbot.model.words import find

AFTER_THE_END = 7 * 86_400  # for how long talk goes on
_MOST_CHOICES = 400  # for one verb: no mail has room for more buttons


def card_of(setup: Setup, state: State, seat: int) -> Card:
    real = state.seats[seat]
    known, holder = known_to(setup, real), apparent(setup, real)
    kit, working = kit_of(setup, holder), kits(setup, state)[seat].own
    keys = [key for key in kit.own if key in known.abilities and (key in working or holder.role != real.role)]
    given = {key for key, name in kit.carried_by.items() if is_gift(setup, name)}
    # Only ordered abilities show their uses. A passive one's count would tell its holder of an attack.
    left = {key: limits.shots_left(setup, state, seat, key) for key in kits(setup, state)[seat].ordered}
    limited = {key: uses for key, uses in left.items() if uses is not None}
    uses_left = list(zip(_as_known(setup, real, list(limited)), limited.values(), strict=True))
    names = {group: name for name, group in groups.chat_names(setup, state, seat).items()}
    circles = [_circle(setup, state, seat, group, names.get(group, group)) for group in kit.groups]
    circles = circles if real.in_play else []  # the dead hear of no recruits
    mates = {mate.player: mate for circle in circles for mate in circle.others if mate.role in setup.roles}
    others = [name for other in state.in_play if other != seat and (name := state.name(other)) not in mates]
    return Card(
        setup.name_on_card(holder.role),
        setup.roles[holder.role],
        holder.faction,
        own_goal(setup, holder),
        [known.abilities[key] for key in keys if key not in given],
        [known.abilities[key] for key in kit.shared],
        [ability for ability, uses in uses_left if not uses],
        list(mates.values()),
        [*others[:2], "NAME", "NAME"][:2],
        circles,
        list(dict.fromkeys(mark.name for mark in holder.marks if not is_gift(setup, mark.name))),
        kit.max_orders,
        [(known.abilities[key], _uses(setup, state, seat, key)) for key in keys if key in given],
        uses_left,
        [counters.standing(setup, state, key) for _, key in counters.known(setup, state, seat) if real.in_play],
    )


def card_in(game: Game, seat: int) -> Card:
    """A seat's card with what the game adds to the setup's."""
    is_read = game.chats_are_open and bool(game.referees)
    return replace(card_of(game.setup, game.state, seat), character=character_of(game, seat), chats_are_read=is_read)


def character_of(game: Game, seat: int) -> str:
    return game.characters.get(find(game.roster[seat], game.characters) or "", "")


def _uses(setup: Setup, state: State, seat: int, key: str) -> int:
    if setup.rule[key].automatic:
        return kits(setup, state)[seat].copies.get(key, 0)
    return limits.shots_left(setup, state, seat, key) or 0


def _circle(setup: Setup, state: State, seat: int, group: str, name: str) -> Circle:
    def known_as(mate: Seat) -> str:
        knows, role = setup.group(group).knows, apparent(setup, mate).role
        if knows != "roles":
            return mate.faction if knows == "factions" else ""
        # A team that comes with one role shows that role, and nothing else that a member has.
        plain = (own for own in setup.listed_roles if (team := setup.roles[own].team) and group.startswith(team))
        return setup.title_of(role if setup.roles[role].team == group else next(plain, role))

    mates = [state.seats[mate] for mate in groups.members(setup, state, group) if mate != seat]
    return Circle(name, [Teammate(mate.player, known_as(mate), mate.in_play) for mate in mates], setup.hours_of(group))


def _as_known(setup: Setup, seat: Seat, keys: list[str]) -> list[Ability]:
    """These abilities as their holder knows them. A player who is told a false role sees that role's instead."""
    if not keys:
        return []
    known, role = known_to(setup, seat), setup.roles[seat.role]
    twins = {setup.abilities[key].verb: key for key in setup.roles[role.believes].abilities} if role.believes else {}
    believed = (twins.get(setup.abilities[key].verb, key) if key in role.abilities else key for key in keys)
    return [known.abilities[key] for key in believed]


def usable_by(setup: Setup, state: State, seat: int) -> list[Ability]:
    return _as_known(setup, state.seats[seat], limits.usable(setup, state, seat) if state.may_order(seat) else [])


def seat_view(setup: Setup, state: State, book: Book, seat: int) -> SeatView:
    holder, held = state.seats[seat], kits(setup, state)

    def own(page: Page) -> list[str]:
        return [spell(setup, state, order) for order in page.get(seat, ())]

    def from_team(page: Page) -> list[tuple[str, str]]:
        shared = held[seat].shared if holder.in_play else {}
        orders = [o for sender in sorted(page) if shared and sender != seat for o in page[sender] if o.group]
        ours = [o for o in orders if shared.get(key := o.ability or "") == held[o.seat].shared.get(key, "")]
        # Use the reader's own verb for the ability, since the sender's verb could reveal the sender's role.
        reworded = (replace(order, verb=held[seat].verbs[order.ability or ""]) for order in ours)
        return [(state.name(order.seat), spell(setup, state, order)) for order in reworded]

    short = is_short(setup, state, seat, book.night_page(state).get(seat, ()))
    chats = tuple(groups.chat_names(setup, state, seat))
    return SeatView(
        holder.in_play,
        own(book.now),
        own(book.early),
        from_team(book.now),
        from_team(book.early),
        seat in book.passed,
        seat in book.final,
        setup.roles[holder.role].min_orders if short else 0,
        state.phase.is_day and seat in limits.expected(setup, state),
        usable_by(setup, state, seat),
        bool(chats),
        chats,
        seat in state.choosing,
        seat in book.confirmed,
        is_at_rest(state, seat),
    )


def is_at_rest(state: State, seat: int) -> bool:
    """Whether a seat is out of play, and has no twilight choice left to make."""
    return not state.may_order(seat) and (state.over or seat not in (state.due or {}))


def table_of(game: Game) -> Table:
    state, timer = game.state, game.timer
    return Table(
        name=game.name,
        clock=game.clock,
        phase=str(state.phase) if state.seats else "",
        night=state.night_name(game.setup),
        is_night=state.phase.is_night,
        deadline=timer.deadline,
        paused=timer.paused is not None,
        closed=timer.closed is not None or game.book.hammered or timer.unread,
        over=state.over,
        in_play=list(game.players),
        out=[Out(seat.player, seat.fate, seat.public_role) for seat in state.seats if seat.fate],
        backups=state.backups,
        turn=state.turn,
        overdue=timer.overdue,
        when=state.phase.when,
        thread=game.thread.address if game.thread else "",
        playing_host=(host.name if (host := game.playing_host) else "The host") if game.host_plays else "",
        has_cohost=bool(game.cohosts),
        foreknown=game.foreknown,
        talk_until=timer.opened + AFTER_THE_END if state.over and state.seats else 0,
        by_mail=all(contact.channel == MAIL for contact in game.contacts),
        away=_away(game),
        conduct=conduct_of(game.hosting),
    )


def conduct_of(hosting: Hosting) -> Conduct:
    return Conduct(hosting.prod_after or 0, hosting.min_posts, hosting.max_posts)


def _away(game: Game) -> tuple[Away, ...]:
    absent = ((person.name, own) for person in game.people if (own := person.presence.absence) and game.running)
    return tuple(Away(name, own.since * (not own.has_begun), own.until) for name, own in absent if name in game.players)


def choices_of(setup: Setup, state: State, seat: int | None) -> list[tuple[Request, str]]:
    """A seat's legal orders that need no text, each spelled. They depend only on public facts and its own card."""
    if seat is None or state.over or not state.may_order(seat):
        return []
    legal = legal_orders(setup, state, seat, _MOST_CHOICES).items()
    signals = {"night": ("pass", "final"), "day": ("pass",), "pregame": ("confirm",)}.get(state.phase.when, ())
    orders = [(request, spell(setup, state, order)) for request, order in legal if request.text is None]
    return orders + [(Request(word), word) for word in signals]


def winning_side(state: State) -> str:
    """Once the game is over, the faction of the winners, if they are one whole faction of two or more."""
    sides = {seat.faction for seat in state.seats if seat.won}
    members = [seat for seat in state.seats if seat.faction in sides]
    return min(sides) if state.over and len(sides) == 1 < len(members) and all(seat.won for seat in members) else ""
