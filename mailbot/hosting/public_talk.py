"""A game's public talk from every channel, with its votes, in one order."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sqlite_utils import Database

from mailbot.hosting.accounts import Accounts
from mailbot.model.contacts import FORUM, Contact
from mailbot.model.records import Game, Remark, Resolved
from mailbot.model.words import without_tokens
from mailbot.store import ballots, talk, threads
from mailbot.store.ballots import Ballot
from mailbot.store.links import digest_of

_ALL = -1
_OTHERS = 5  # how many posts of a thread are read for each one that is wanted, since some are the bot's or a guest's


@dataclass(frozen=True)
class Item:
    """A post, a message to everyone, or a vote that came with neither."""

    key: str  # for its address; it gives nothing away of the private talk between two items
    who: str
    at: int
    text: str = ""
    number: str = ""
    link: str = ""  # to the forum
    turn: int = 0
    votes: tuple[Ballot, ...] = ()


def _of_remark(remark: Remark, key: str, turn: int = 0) -> Item:
    return Item(key, remark.who, remark.at, remark.text, str(remark.number or ""), turn=turn)


def _choices(game: Game) -> dict[str, bool | None]:
    """The `show_posts` of each of the game's threads."""
    return game.earlier_threads | ({game.thread.address: game.thread.show_posts} if game.thread else {})


def threads_shown(db: Database, game: Game) -> list[str]:
    """The game's threads, past and present, whose posts are shown. A list counts as for members only."""
    return [
        address
        for address, chosen in _choices(game).items()
        if (threads.topic(db, game.id, address).open_to_guests if chosen is None else chosen)
    ]


def shows_posts(db: Database, game: Game) -> bool:
    """Whether the present thread's posts are shown; or if there is none, any."""
    shown = threads_shown(db, game)
    return game.thread.address in shown if game.thread else bool(shown)


def _posts(db: Database, game: Game, history: Sequence[Resolved], shown: list[str], most: int) -> Iterator[Item]:
    """The posts of the game's own people since the deal, the latest first."""
    if not game.state.seats:
        return
    dealt, accounts = history[0].opened if history else game.timer.first_opened, None
    for post in threads.to_show(db, game.id, shown, dealt, most):
        text = without_tokens(post.text)
        if "://" not in post.thread:  # a list's post is stored under its player's name
            yield Item(f"m{digest_of(post.post)[:10]}", post.author, post.at, text)
            continue
        accounts = accounts or Accounts.in_game(game)
        name = accounts.owner(post.author, post.account)
        if name and post.account not in accounts.bound and accounts.is_second(game, post.author):
            continue
        if name or game.host_at(Contact(FORUM, post.account)):
            link = post.link if post.link.startswith(("https://", "http://")) else ""
            yield Item(f"p{post.post}-{post.at}", name or "The host", post.at, text, post.post, link)


def latest(db: Database, game: Game, history: Sequence[Resolved], most: int) -> list[Item]:
    """The last few items that have words, the oldest first. It takes no longer in a long game."""
    said = [_of_remark(own, f"s{own.number}") for own in talk.latest_said(db, game, most)]
    found = [*said, *_posts(db, game, history, threads_shown(db, game), most * _OTHERS)]
    found.reverse()  # so that items of the same second stay in the order in which they were written
    return sorted(found, key=lambda item: item.at)[-most:]


def everything(db: Database, game: Game, history: Sequence[Resolved], *, for_a_player: bool = False) -> list[Item]:
    """With `for_a_player`, it has the posts of the threads that the public page does not show, too."""
    shown = list(_choices(game)) if for_a_player else threads_shown(db, game)
    turn, ends = game.state.turn, [phase.at for phase in history]
    turns = [*(phase.state.turn for phase in history), turn]
    said = enumerate(talk.public_by_turn(db, game), 1)
    items = [_of_remark(own, f"s{own.number or -place}", min(then, turn)) for place, (then, own) in said]
    posts = reversed(list(_posts(db, game, history, shown, _ALL)))
    items += [replace(post, turn=turns[bisect_left(ends, post.at)]) for post in posts]
    places = {
        (item.turn, item.who, item.at, item.number if item.key[0] == "p" else ""): n for n, item in enumerate(items)
    }
    for day in dict.fromkeys(turns):
        for place, ballot in enumerate(ballots.of_day(db, game.id, day), 1):
            if (n := places.get((day, ballot.voter, ballot.at, ballot.post))) is None:
                items.append(
                    Item(f"v{day}-{place}", ballot.voter, ballot.at, "", ballot.post, turn=day, votes=(ballot,))
                )
            else:
                items[n] = replace(items[n], votes=(*items[n].votes, ballot))
    # On a forum with no exact times, many posts share one.
    return sorted(items, key=lambda item: (item.turn, item.at, int(item.number or 0) if item.key[0] in "pv" else 0))


def votes_as_of(items: Sequence[Item], last: Item) -> dict[str, list[str]]:
    """Each target's voters just after one item, the largest wagon first."""
    until = (item for item in items[: items.index(last) + 1] if item.turn == last.turn)
    wagons: dict[str, list[str]] = {}
    for voter, target in ballots.standing(vote for item in until for vote in item.votes).items():
        wagons.setdefault(target, []).append(voter)
    return dict(sorted(wagons.items(), key=lambda wagon: -len(wagon[1])))
