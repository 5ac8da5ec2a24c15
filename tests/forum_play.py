"""The steps of a game on a forum."""

from forum import thread_table
from helpers import HOST
from stories import FIVE

LOOK = 180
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
