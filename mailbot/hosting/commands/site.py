"""The commands that only the site gives. Nobody types these."""

from dataclasses import replace

from engine.orders import Refusal, Refused
from mailbot.hosting.clock import next_deadline, phase_length
from mailbot.hosting.commands.context import Context, handler
from mailbot.hosting.creation import deal_if_full
from mailbot.hosting.deadlines import move_deadline
from mailbot.model.commands import BotCommand, Command
from mailbot.model.contacts import Contact
from mailbot.store import people

_TIME_TO_RETURN = 300  # seconds; a deadline that is nearer than this when the site comes back is moved


class Claim(Command, kind="claim", actor="newcomer"):
    """Someone takes the place that the host has listed under this name. They alone have a link to the contact."""

    name: str
    contact: Contact


@handler
def _claim(command: Claim, context: Context) -> None:
    game, person = context.game, context.game.person(command.name)
    if not person.unclaimed or game.state.over or game.person_at(command.contact):
        raise Refused(Refusal("claimed", name=person.name))
    person.contacts, person.unclaimed = game.with_hosts_contacts([command.contact]), False
    people.index(context.unit.db, game)
    deal_if_full(context.unit, game)


class SiteWasDown(BotCommand, kind="site_was_down"):
    """The site was down, or has lost what these players sent. A deadline that is near or past is moved for them."""

    names: tuple[str, ...]


@handler
def _site_was_down(command: SiteWasDown, context: Context) -> None:
    unit, game, timer = context.unit, context.game, context.game.timer
    is_open = game.ticking and timer.closed is None and not game.book.hammered
    if is_open and timer.deadline <= context.at + _TIME_TO_RETURN:
        timer.excused += [name for name in command.names if name not in timer.excused]
        length = max(phase_length(game) // 3, min(phase_length(game), _TIME_TO_RETURN))
        deadline = next_deadline(game.clock, context.at, context.at, length)
        move_deadline(unit, game, max(deadline, timer.deadline), "site_down")


class ShowPosts(BotCommand, kind="show_posts"):
    """The host has chosen whether the public page shows the thread's posts. Hiding covers the earlier threads too."""

    show: bool


@handler
def _show_posts(command: ShowPosts, context: Context) -> None:
    game = context.game
    game.thread = game.thread and replace(game.thread, show_posts=command.show)
    if not command.show:
        game.earlier_threads = dict.fromkeys(game.earlier_threads, False)
