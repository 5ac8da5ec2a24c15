"""The steps of a game on a forum."""

from tests.support.club import HOST
from tests.support.forum import thread_table
from tests.support.stories import FIVE

LOOK = 180
SEVEN = FIVE | {"Fay": "townie", "Gil": "townie"}
CHALLENGE = 200, "<title>Just a moment...</title>"


def start(club, forum, hammer=False, roles=FIVE, **changes):
    rules = {"first_phase": "day", "hammer": hammer}
    sent = club.start(roles, setup="classic", rules=rules, thread=thread_table(club, forum), **changes)
    club.now += 10
    return sent


def votes(club):
    return {name: orders[0].removeprefix("vote ") for name, orders in club.status["orders"].items()}


def cast(club, forum, **targets):
    for name, target in targets.items():
        club.now += 1
        forum.post(name, f"<b>Vote: {target}</b>" if target else "<b>Unvote</b>")


def to_players(sent):
    return [mail for mail in sent if mail.to != HOST]


def talk(club, forum, posts=12):
    """Enough to leave the votes on pages that an ordinary look does not read."""
    for number in range(posts):
        forum.post("Eve", f"Thought {number}.")
    return club.wait(LOOK)


def post_by(forum, author):
    return next(post for post in forum.posts if post.author == author)


def lynched(club):
    return [seat.player for seat in club.game.state.seats if seat.dead]


def delete(forum, author):
    forum.posts.remove(post_by(forum, author))


def edit(forum, author):
    post_by(forum, author).body = "<b>Vote: Eve</b>"


def majority_with_a_deleted_vote(club, forum):
    start(club, forum, hammer=True)
    cast(club, forum, Ann="Dan", Ben="Dan")
    talk(club, forum)
    delete(forum, "Ann")
    cast(club, forum, Cat="Dan")
