"""The limits on a host who plays.

They may give only commands that need no secret, and everyone is told of each. They need consent to send someone else's
role card to another address or to a backup.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256

from engine.orders import Refusal, Refused
from mailbot.hosting.absence import has_forfeited
from mailbot.hosting.commands.context import Context, HostContext, Postponed, handler
from mailbot.hosting.commands.host.people import Address, Drop
from mailbot.hosting.commands.host.replacement import Replace
from mailbot.hosting.questions import as_player, consents_about
from mailbot.hosting.unit import Unit, host_notice, host_notices, notice_for
from mailbot.model.answers import Done, Worded
from mailbot.model.commands import HOST_WORDS, Actor, AnyHostCommand, HostCommand, PlayerCommand
from mailbot.model.notices import CommandUse, ConsentAsked, HostActed
from mailbot.model.questions import Choices, Question
from mailbot.model.readings import Unclear, Unsure
from mailbot.model.records import Game, Person
from mailbot.store import questions

_ADDRESS = re.compile(r"\S*@\S+")


class Consent(PlayerCommand, kind="consent"):
    """A player's answer to a host who plays, and who wants to send their card elsewhere."""

    terms: str
    agreed: bool
    command: AnyHostCommand | None = None  # in the question's "yes", the command that waits for it


class Permit(HostCommand, kind="permit"):
    """A cohost's answer to the same question."""

    name: str
    terms: str
    agreed: bool
    command: AnyHostCommand | None = None


class Awaiting(Worded):
    """The host's command waits until this player or a cohost agrees."""

    name: str


def word_of(command: HostCommand) -> str:
    return command.meant if isinstance(command, Unclear) else command.kind


def check_secretless(command: HostCommand) -> None:
    for own in (*command.commands, *command.otherwise) if isinstance(command, Unsure) else (command,):
        if (word := word_of(own)) in HOST_WORDS and not HOST_WORDS[word].form.secretless:
            raise Refused(Refusal("needs_secrets", verb=word))


def check_consent(before: Game, game: Game, command: Address | Replace) -> None:
    """Raise Postponed if the command has sent someone else's card elsewhere. `game` is as the command has left it."""
    seat, host = before.state.seat_of.get(command.name), before.playing_host
    # A player who has not claimed their place has no page on which to answer.
    if (host and host.name == command.name) or before.person(command.name).unclaimed:
        return
    if isinstance(command, Address):
        raise Postponed(replace(command, addresses=tuple(map(str, game.person(command.name).contacts))))
    if seat is not None and not has_forfeited(before, seat):
        raise Postponed(replace(command, backup=game.state.name(seat)))


def ask_consent(context: HostContext, command: Address | Replace) -> Done:
    """Ask the player and each cohost. The first answer settles it."""
    unit, game, name, terms = context.unit, context.game, command.name, _terms(context.game, command)
    questions.lapse(unit.db, consents_about(unit, game, name))

    def asking(actor: Actor, yes: Consent | Permit) -> ConsentAsked:
        choices: Choices = {"yes": (yes,), "no": (replace(yes, agreed=False, command=None),)}
        question = Question("consent", actor, int(unit.now), game.state.turn, choices, about=name)
        return ConsentAsked(command, questions.add(unit.db, question))

    unit.tell(game, game.person(name), asking(as_player(game, name), Consent(terms, agreed=True, command=command)))
    for cohost in game.cohosts:
        news = asking(Actor("host", game.id, cohost.name), Permit(name, terms, agreed=True, command=command))
        unit.notices.append(host_notice(game, cohost, news))
    return Done(command.source, "awaiting", Awaiting(name), changed=True)


def _terms(game: Game, command: Address | Replace) -> str:
    """Identify where the card would go. It is a hash, so that the journal stores no further address."""
    if isinstance(command, Address):
        return sha256(" ".join(command.addresses).encode()).hexdigest()
    first = [str(person.contacts[0]) for person in game.people if person.name == command.backup and person.contacts]
    return sha256(" ".join((command.backup, *first)).encode()).hexdigest()


def take_waiting_command(context: Context, name: str, terms: str) -> Address | Replace:
    """Return the host's command that was waiting for this consent, and close the questions about it.

    An answer holds only while the card would still go where its own question said.
    """
    waiting = consents_about(context.unit, context.game, name)
    for yes in (question.choices["yes"][0] for question in waiting):
        command = yes.command if isinstance(yes, Consent | Permit) else None
        if isinstance(command, Address | Replace) and _terms(context.game, command) == terms:
            questions.lapse(context.unit.db, waiting)
            return command
    raise Refused(Refusal("lapsed_consent"))


@handler
def _permit_from_the_host(command: Permit, context: HostContext) -> None:
    """Only a cohost can permit a command, and `execute_for_host` has dealt with that case."""
    raise Refused(Refusal("lapsed_consent"))


def public_words(command: HostCommand) -> str:
    """A command as everyone may see it: without addresses, and without its text, since a story must stay unread."""
    if HOST_WORDS[command.kind].form.pattern is None:
        return command.kind
    return _ADDRESS.sub("(an address)", command.source)


def make_public(context: HostContext, before: Game, command: HostCommand, done: Done) -> None:
    """Tell everyone of a command. If it was refused, name only its word: the rest might reveal the host's role."""
    if word_of(command) not in HOST_WORDS:
        return
    if done.refusal:
        announce(context.unit, context.game, CommandUse(word_of(command), "refused"))
    elif isinstance(done.result, Awaiting):
        announce(context.unit, context.game, CommandUse(public_words(command), "asked", done.result.name))
    else:
        dropped = [person for person in before.listeners if isinstance(command, Drop) and person.name == command.name]
        announce(context.unit, context.game, CommandUse(public_words(command), "done"), dropped)


def announce(unit: Unit, game: Game, use: CommandUse, also: Sequence[Person] = ()) -> None:
    """Tell everyone of one use of a command. The commands of one message share a notice."""
    if earlier := next((n.news for n in unit.notices if isinstance(n.news, HostActed) and n.game == game.id), None):
        earlier.uses.append(use)
        return
    news, is_answer = HostActed([use]), use.outcome in ("agreed", "declined")
    own = None if is_answer else game.playing_host  # they get the answer to their message instead
    notices = [notice_for(game, person, news) for person in (*game.listeners, *also) if person is not own]
    # These notices go first, so that someone who is asked for consent gets the question last, and can reply to it.
    unit.notices[:0] = notices + host_notices(game, news, public=is_answer and game.playing_host is None)
