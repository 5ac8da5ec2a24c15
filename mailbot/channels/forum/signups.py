"""Sign-ups by members of the forum, in a game's topic or by message. The forum proves who asks, so nobody confirms."""

from collections.abc import Sequence

from engine.orders import Refused
from mailbot.channels.conversation import Conversation
from mailbot.channels.forum.membership import Membership
from mailbot.channels.forum.messages.letters import HowToSignUp, write_back
from mailbot.channels.signups import SignupRefused, checked_name, may_answer, welcomes
from mailbot.hosting.commands.host.people import Join
from mailbot.hosting.commands.player.requests import Quit
from mailbot.hosting.creation import table_size
from mailbot.hosting.handle import handle, report
from mailbot.hosting.unit import Unit
from mailbot.model.commands import Actor
from mailbot.model.contacts import FORUM, Contact
from mailbot.model.notes import Note
from mailbot.model.records import Game
from mailbot.parse.posts.signups import Wish, wish_in_post
from mailbot.store import games, people
from mailbot.store.journal import Work
from mailbot.store.threads import UNKNOWN, Seen

_MOST_A_DAY = 5  # sign-ups by one member, since each has the roster posted again


def is_welcome(game: Game, contact: Contact, author: str) -> bool:
    return not game.state.over and welcomes(game, contact, f"{FORUM}:{author.casefold()}")


def sign_up(member: Membership, unit: Unit, game: Game, contact: Contact, author: str, wish: Wish, at: int) -> None:
    """Give a newcomer the part that they ask for, or tell them why not. They play under their name on the forum."""
    assert wish.part != "leave"
    is_full = not game.state.seats and len(game.roster) >= table_size(game)
    part, answer = "backup" if wish.part == "join" and is_full else wish.part, None
    try:
        name = checked_name(game, part, wish.name or author) if wish.sure else ""
    except Refused as refused:
        name, answer = "", SignupRefused(refused.refusal)
    if name and people.count_message(unit.db, contact, "signups", unit.now) > _MOST_A_DAY:
        report(unit, game, Note("signup_unanswered", str(contact)))
    elif name:
        handle(unit, Actor("newcomer", game.id), Join(part, name, contact), at)
    elif may_answer(unit, game, contact):
        write_back(member.hub, unit, game, contact, answer or HowToSignUp())


def withdraw(conversation: Conversation) -> None:
    conversation.give([Quit()])
    conversation.answer()


def take_posts(member: Membership, game_id: int, posts: Sequence[Seen]) -> None:
    """Take a topic's waiting posts together, so that no card goes to someone who has posted "/out" since.

    The caller holds a transaction.
    """
    hub = member.hub
    wishes = _last_wishes(games.load(hub.db, game_id), posts)
    for post, wish in sorted(wishes, key=lambda pair: pair[1].part != "leave"):
        contact = Contact(FORUM, post.account)
        with hub.unit(Work(FORUM, hub.clock(), game_id, post.at, sender=contact.id)) as unit:
            game = unit.game(game_id)
            if wish.part != "leave" and is_welcome(game, contact, post.author):
                sign_up(member, unit, game, contact, post.author, wish, post.at)
            elif wish.part == "leave" and wish.sure and not game.state.seats and game.person_at(contact):
                withdraw(Conversation.with_sender(unit, game, post.at, contact))


def _last_wishes(game: Game, posts: Sequence[Seen]) -> list[tuple[Seen, Wish]]:
    """What each author wants in the end, in the order of asking."""
    wishes: dict[str, tuple[Seen, Wish]] = {}
    for post in posts:
        if post.account in ("", UNKNOWN) or not (wish := wish_in_post(post.text, post.author, _names(game, wishes))):
            continue
        earlier = wishes[post.account][1] if post.account in wishes else None
        if earlier and earlier.sure and (wish == earlier or not wish.sure):  # they keep their place in the line
            continue
        if wish.sure or not (game.state.seats or game.host_at(Contact(FORUM, post.account))):
            wishes.pop(post.account, None)
            wishes[post.account] = post, wish
    return list(wishes.values())


def _names(game: Game, wishes: dict[str, tuple[Seen, Wish]]) -> list[str]:
    """Everyone who may stand in a copy of the roster already."""
    return [*(person.name for person in game.people), *(wish.name or post.author for post, wish in wishes.values())]
