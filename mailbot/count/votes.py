"""Count the votes in a thread's posts, as they were cast, and enter such a count in a running game."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from engine.orders import NOBODY, Refusal, Request
from engine.setup import Setup
from mailbot.channels.forum.topic.pages import Post
from mailbot.channels.shell import answer_to, give_commands
from mailbot.errors import Problem
from mailbot.files.config import Config
from mailbot.hosting.accounts import Accounts
from mailbot.hosting.commands.host.thread import Votes
from mailbot.model.readings import CountLine, PostRef
from mailbot.model.records import Game
from mailbot.model.views import Count
from mailbot.model.words import fold
from mailbot.parse.posts import if_it_differs, votes_in
from mailbot.parse.vocabulary import Speaker, Vocabulary
from mailbot.render.templates import render
from mailbot.store.db import existing
from mailbot.store.games import choose
from mailbot.worker import Worker


@dataclass(frozen=True)
class Electorate:
    setup: Setup
    players: Sequence[str] = ()  # if empty, whoever has posted is taken for a player
    aliases: Mapping[str, Sequence[str]] = field(default_factory=dict)
    hammer: bool = False
    on_discourse: bool = False


@dataclass
class ThreadCount:
    posts: list[Post]
    players: list[str]
    votes: dict[str, str] = field(default_factory=dict)  # each voter's target, in the order in which they voted
    marks: dict[str, PostRef] = field(default_factory=dict)  # of each player's last vote or unvote
    posters: set[str] = field(default_factory=set)
    unclear: list[tuple[Post, Refusal]] = field(default_factory=list)
    strangers: dict[str, Post] = field(default_factory=dict)  # each unknown account's last post with a vote
    hammer: tuple[str, Post] | None = None

    @property
    def count(self) -> Count:
        ranked = Counter(self.votes.values()).most_common()
        wagons = {target: [voter for voter, on in self.votes.items() if on == target] for target, _ in ranked}
        return Count(wagons, [name for name in self.players if name not in self.votes], self.marks)

    def as_json(self) -> dict[str, Any]:
        return {
            "posts": [{"id": post.id, "author": post.author, "text": post.text} for post in self.posts],
            "votes": self.votes,
            "unclear": [{"post": post.id, "author": post.author, "text": own.source} for post, own in self.unclear],
            "strangers": [{"post": post.id, "author": post.author} for post in self.strangers.values()],
            "hammer": self.hammer and {"target": self.hammer[0], "post": self.hammer[1].id},
        }


def _authors(posts: Sequence[Post]) -> list[str]:
    return sorted({p.author.lower(): p.author for p in reversed(posts) if fold(p.author)}.values(), key=fold)


def tally(posts: list[Post], among: Electorate, earlier: Sequence[Post] = ()) -> ThreadCount:
    """Count the votes. With no players given, someone who posted only `earlier` is a player once they get a vote."""
    found = ThreadCount(posts, list(among.players) or _authors(posts))
    known = list(among.players) or _authors([*posts, *earlier])
    accounts = Accounts.of(known, among.aliases, on_discourse=among.on_discourse)
    vocabulary = Vocabulary(among.setup, known, among.aliases)
    stated: dict[str, tuple[Post, Request]] = {}  # by player: a likely but unmarked vote since their last real one
    for post in posts:
        name = accounts.owner(post.author)
        read = votes_in(Speaker(vocabulary, name or post.author), post.marked)
        if name is None:
            if read.votes or read.likely:
                found.strangers[post.author] = post
            continue
        found.posters.add(name)
        found.players += sorted({own.target or "" for own in read.votes}.intersection(known).difference(found.players))
        refused = [own for vote in read.votes if (own := _cast(found, among.setup, name, vote, post))]
        found.unclear += [(post, refusal) for refusal in (*refused, *read.unclear)]
        if len(refused) < len(read.votes):
            stated.pop(name, None)
        if likely := if_it_differs(read.likely, found.votes.get(name)):
            stated[name] = post, likely
        # A guessed list of players may lack some or include visitors, so its majority proves nothing.
        target = found.votes.get(name, "")
        has_a_majority = 2 * list(found.votes.values()).count(target) > len(found.players)
        if among.hammer and among.players and read.votes and has_a_majority:
            found.hammer = target, post
            break
    found.unclear += [
        (post, Refusal("stated", own.source, own.word, own.target or "")) for post, own in stated.values()
    ]
    places = {post.id: place for place, post in enumerate(posts)}
    found.unclear.sort(key=lambda item: places[item[0].id])
    return found


def _cast(found: ThreadCount, setup: Setup, voter: str, vote: Request, post: Post) -> Refusal | None:
    if vote.target == NOBODY and not setup.rules.no_lynch:
        return Refusal("must_name", vote.source)
    if vote.target == voter and not setup.rules.self_votes:
        return Refusal("self", vote.source, "vote")
    if vote.target not in (None, NOBODY, *found.players):  # a role, in a game whose roles are spoken of like players
        return Refusal("unknown_name", vote.source, "vote", vote.target or "")
    found.votes.pop(voter, None)
    if vote.target:
        found.votes[voter] = vote.target
    found.marks[voter] = PostRef(post.at or 0, post.id, post.link)
    return None


def enter_count(
    config: Config, name: str | None, posts: list[Post], from_a_post: bool, on_discourse: bool
) -> tuple[str, bool]:
    """Give the open day's count to a running game, as `votes:` would. Return the answer, and whether it was refused."""
    existing(config.database)
    with Worker(config, time.time) as worker, worker.step() as unit:
        game = choose(unit.db, name or None)
        today = _of_the_open_day(game, posts, from_a_post)
        among = Electorate(game.known_to(), game.players, game.aliases, game.setup.rules.hammer, on_discourse)
        found = tally(today, among)
        lines = tuple(
            CountLine(f"#{mark.post}", ((voter, found.votes.get(voter)),), mark=mark)
            for voter, mark in sorted(found.marks.items(), key=lambda item: int(item[1].post))
        )
        source = f"votes: from post {today[0].id} to {today[-1].id}"
        give_commands(unit, game, [Votes(lines, posters=tuple(sorted(found.posters)), source=source)])
    text, refused = answer_to(worker, unit)
    unclear = render("parts/uncounted.txt", config.templates, found=found, setup=game.setup)
    return f"{text}\n\n{unclear}".strip(), refused


def _of_the_open_day(game: Game, posts: list[Post], from_a_post: bool) -> list[Post]:
    if not (game.running and game.state.phase.is_day):
        raise Problem(f"No day is open in {game.name}, so there is nothing to enter.")
    if not from_a_post and any(post.at is None for post in posts):
        raise Problem("These pages do not say exactly when each post was made. Name the day's first post with --from.")
    timer = game.timer
    today = [p for p in posts if p.at is None or (p.at >= timer.opened and not timer.is_closed_at(p.at))]
    if not today:
        raise Problem(f"None of these posts was made during {game.state.phase}. Save the topic's latest pages.")
    return today
