"""`mailbot count --enter`: a count from saved pages, given to a running game as the host's `votes:`."""

from mailbot.channels.forum.topic.pages import Post
from mailbot.channels.shell import give_commands
from mailbot.count.votes import Electorate, Tally, tally
from mailbot.errors import Problem
from mailbot.hosting.commands.host.thread import Votes
from mailbot.hosting.unit import Unit
from mailbot.model.records import Game
from mailbot.model.votes import CountLine


def enter_count(unit: Unit, game: Game, posts: list[Post], *, from_a_post: bool, on_discourse: bool) -> Tally:
    if not (game.running and game.state.phase.is_day):
        raise Problem(f"No day is open in {game.name}, so there is nothing to enter.")
    if not from_a_post and any(post.at is None for post in posts):
        raise Problem("These pages do not say exactly when each post was made. Name the day's first post with --from.")
    timer = game.timer
    today = [p for p in posts if p.at is None or (p.at >= timer.opened and not timer.is_closed_at(p.at))]
    if not today:
        raise Problem(f"None of these posts was made during {game.state.phase}. Save the topic's latest pages.")
    found = tally(today, Electorate(game.known_to(), game.players, game.aliases, game.setup.rules.hammer, on_discourse))
    lines = tuple(
        CountLine(f"#{mark.post}", ((voter, found.votes.get(voter)),), mark=mark)
        for voter, mark in sorted(found.marks.items(), key=lambda item: int(item[1].post))
    )
    votes = Votes(
        lines, posters=tuple(sorted(found.posters)), source=f"votes: from post {today[0].id} to {today[-1].id}"
    )
    give_commands(unit, game, [votes])
    return found
