"""The desk of a host who plays: only what needs no secret, all of it in public, and nobody's card without a yes."""

import re
from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256
from itertools import islice

from engine.orders import Refusal, Refused
from mailbot.hosting.absence import has_forfeited
from mailbot.hosting.desk.sitting import Halted, Sitting, obey
from mailbot.hosting.questions import Held, question
from mailbot.hosting.unit import Unit, host_notices, notice_for
from mailbot.model.answers import Awaiting, Done
from mailbot.model.commands import Consent
from mailbot.model.desk import DESK, SECRETLESS, Address, Drop, HostCommand, Permit, Propose, Replace, Unclear
from mailbot.model.notices import ConsentAsked, HostActed, Use
from mailbot.model.records import Game, Person

_ADDRESS = re.compile(r"\S*@\S+")


def _word(command: HostCommand) -> str:
    return command.meant if isinstance(command, Unclear) else command.kind


def check_secretless(command: HostCommand) -> None:
    for own in (*command.commands, *command.otherwise) if isinstance(command, Propose) else (command,):
        if (word := _word(own)) in DESK and word not in SECRETLESS:
            raise Refused(Refusal("needs_secrets", verb=word))


def halt_for_consent(before: Game, game: Game, command: Address | Replace) -> None:
    """`game` is as the command has left it."""
    seat, host = before.state.seat_of.get(command.name), before.playing_host
    if host and host.name == command.name:
        return
    if isinstance(command, Address):
        raise Halted(replace(command, addresses=tuple(game.person(command.name).addresses)))
    if seat is not None and not has_forfeited(before, seat):
        raise Halted(replace(command, backup=game.state.name(seat)))


def ask_consent(at: Sitting, command: Address | Replace) -> Done:
    unit, game, name = at.unit, at.game, command.name
    game.awaited[name], terms, now = command, _terms(game, command), int(unit.now)
    own = Held(name, "", (Consent(terms, agreed=True),), (Consent(terms, agreed=False),))
    cohosts = Held("", "", (Permit(name, terms, agreed=True),), (Permit(name, terms, agreed=False),))
    unit.tell(game, game.person(name), ConsentAsked(command, question("consent", now, own)))
    unit.tell_host(game, ConsentAsked(command, question("consent", now, cohosts)))
    return Done(command.source, "awaiting", Awaiting(name), changed=True)


def _terms(game: Game, command: Address | Replace) -> str:
    """Where the card would go, as a hash, so that no further address is stored."""
    if isinstance(command, Address):
        return sha256(" ".join(command.addresses).encode()).hexdigest()
    addresses = (address for person in game.people if person.name == command.backup for address in person.addresses)
    return sha256(" ".join((command.backup, *islice(addresses, 1))).encode()).hexdigest()


def answered(game: Game, name: str, terms: str) -> Address | Replace:
    """The command that waits no longer. An answer holds only for what its own question showed."""
    if name not in game.awaited or _terms(game, game.awaited[name]) != terms:
        raise Refused(Refusal("lapsed_consent"))
    return game.awaited.pop(name)


@obey.register
def _not_a_cohosts(command: Permit, at: Sitting) -> None:
    raise Refused(Refusal("lapsed_consent"))


def public_words(command: HostCommand) -> str:
    """No address is anyone else's business, and a story is for its post."""
    if DESK[command.kind].form.pattern is None:
        return command.kind
    return _ADDRESS.sub("(an address)", command.source)


def make_public(at: Sitting, before: Game, command: HostCommand, done: Done) -> None:
    """Of one that is refused, only its word: the rest may be a slip that shows the host's own role."""
    if _word(command) not in DESK:
        return
    if done.refusal:
        announce(at.unit, at.game, Use(_word(command), "refused"))
    elif isinstance(done.result, Awaiting):
        announce(at.unit, at.game, Use(public_words(command), "asked", done.result.name))
    else:
        dropped = [person for person in before.listeners if isinstance(command, Drop) and person.name == command.name]
        announce(at.unit, at.game, Use(public_words(command), "done"), dropped)


def announce(unit: Unit, game: Game, use: Use, also: Sequence[Person] = ()) -> None:
    """The commands of one message go in one mail."""
    if earlier := next((n.news for n in unit.notices if isinstance(n.news, HostActed) and n.game == game.id), None):
        earlier.uses.append(use)
        return
    news, is_answer = HostActed([use]), use.outcome in ("agreed", "declined")
    own = None if is_answer else game.playing_host  # who has the desk's answer
    notices = [notice_for(game, person, news) for person in (*game.listeners, *also) if person is not own]
    # They go first, so that a question is the latest mail of whoever is asked.
    unit.notices[:0] = notices + host_notices(game, news, public=is_answer and game.playing_host is None)
