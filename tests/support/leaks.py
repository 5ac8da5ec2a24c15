"""Play a random game and a twin of it by mail, and compare what each person was sent.

The two are compared up to the first stage at which the rules (`entitled.py`) let that person tell them apart. Only keys
and the commitment are masked: both games run on the same clock, so even the times must agree.
"""

import email
import random
import re
from collections import Counter
from difflib import unified_diff
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from engine.orders import spelled
from tests.support.club import DAY, HOST, HOUR, Club, address, raw_mail
from tests.support.lists import LIST, headers_of
from tests.support.tray import Tray
from tests.support.twin_games import STAGES, game_file, hidden_deaths, random_twin, random_world

KEY = re.compile(r"mb\.[0-9a-f]{32,}|post\.[0-9a-f]{12}")
ASKS_A_BACKUP = "Are you still free to play?"  # so a backup may know that someone has been silent
ENOUGH, MOST_TRIES = 3, 30  # twins that last the whole game, and tries to find them
# What must be among the mails compared, found by the words in it.
COVERED = {
    "card": "this is your card",
    "receipt": "Recorded for",
    "refusal": "== Not recorded ==",
    "help": "== Help ==",
    "status": "== The table ==",
    "rules": "== The night ==",
    "talk": ": the talk",
    "ruling": " is out\n",
    "result": " is over",
    "reminder": "A reminder:",
    "proposal": "== Did you mean this? ==",
    "offer": " to read this? ==",
    "extension": "runs longer",
}
EVENTS = {
    "question": "nothing else shows that it is yours",
    "quit": "You have quit",
    "final": "done for tonight",
    "undo": "has reopened",
    "other address": "I do not know that address",
    "new address": "as your address too",
    "outage": "was held up on its way out",
    "end": "The host has ended the game.",
}
THREAD = {
    "count": "the votes so far",
    "post": "Replies to this are public",
    "answer": "about your post",
    "not counted": "perhaps a vote for",
}

DESK = {"refused": "is for a cohost alone", "public": "What the host has done", "shell": "Subject: at the shell"}


class Leak(AssertionError):
    pass


def masked(raw, commitment):
    """Every header as sent and every part as decoded, since an encoding may wrap a line in the middle of a key."""
    text = []
    for part in email.message_from_bytes(raw).walk():
        text += [f"{name}: {value}" for name, value in part.items()]
        if not part.is_multipart():
            text.append(part.get_payload(decode=True).decode("utf-8", "surrogateescape"))
    return KEY.sub("KEY", "\n".join(text)).replace(commitment, "COMMITMENT")


def by_mail(world, stages, templates=None, listed=False, meddle=None, **file):
    """Play a world's first stages through the worker. For each, the masked mails that each address got.

    `meddle` is called as each phase opens and before it ends, and returns more that was sent.
    """
    with TemporaryDirectory() as folder, Club(Path(folder), Tray) as club:
        trust = "verified" if world.deal.eventful else "from"
        club.configure({"templates": str(templates)} if templates else None, trust=trust)
        found = []
        for _, sent in zip(
            range(stages), _stages(club, world, listed, meddle or (lambda club: []), file), strict=False
        ):
            found.append({})
            game = club.game
            for mail in sent:
                text = masked(mail.raw, game.commitment)
                if ASKS_A_BACKUP in text:
                    assert not any(player in text for player in game.state.seat_of), "it does not say who is silent"
                elif mail.to != HOST:
                    found[-1].setdefault(mail.to, []).append(text)
            for mails in (found[-1][to] for to in found[-1].keys() - {LIST} if game.state.over):
                assert 'filename="game.toml"' in mails.pop(), "the last mail is the closing one, which reveals all"
        return found


def _stages(club, world, listed, meddle, file):
    """If the game is `listed`, every order is posted on its list too, the secret ones included."""
    verified = club.worker.config.mail.trust == "verified"

    def send(mails, proven=verified, elsewhere=False):
        """All in one second, and each with an id that owes nothing to what others wrote."""
        latest = dict(club.server.sent)
        for sender, text in mails:
            numbers[sender] += 1
            headers = {"Message-ID": f"<{club.now:.0f}.{numbers[sender]}.{address(sender)}>"}
            if proven:
                headers["In-Reply-To"] = re.search(rb"Message-ID: (\S+)", latest[address(sender)])[1].decode()
            written_from = f"{sender.lower()}{club.game.state.turn}@work.example" if elsewhere else sender
            club.imap.deliver(raw_mail(written_from, text, headers=headers, now=club.now), club.now)
        return club.run()

    def ask(questions):
        """Where proof is needed, two come without it and one from another address, and are confirmed."""
        unproven, strange = questions[: 2 * verified], questions[2 : 3 * verified]
        sent = send(unproven, proven=False) + send(strange, elsewhere=True)
        answers = [(sender, "yes") for sender, _ in unproven] + [(sender, "always") for sender, _ in strange]
        return sent + send(answers + questions[len(answers) :])

    numbers = Counter()
    yield club.start(**game_file(world.deal), thread={"list": LIST} if listed else None, **file)
    for turn, script in enumerate(world.scripts):
        club.now += 60
        sent = send([(name, word) if word == "quit" else (HOST, f"{word} {name}") for word, name in script.rulings])
        yield sent + meddle(club)
        club.now += 60
        stated = [(name, f"I think I'll vote {other}.") for name, other in pairwise(club.game.players)]
        for sender, text in [*world.mails[turn], *stated] * listed:
            numbers[sender] += 1
            headers = headers_of(address(sender)) | {"Message-ID": f"<post.{numbers[sender]}.{address(sender)}>"}
            raw = raw_mail(sender, text.replace("\ncancel", "\nunvote"), headers=headers, now=club.now)
            club.imap.deliver(raw, club.now)
        sent = send(world.mails[turn])
        game = club.game
        deadline, planned = game.timer.deadline, world.books[turn]
        for page, expected in ((game.book.now, planned.now), (game.book.early, planned.early)):
            assert spelled(game.setup, game.state, page) == spelled(world.deal.setup, game.state, expected)
        sent += club.wait(deadline - 2 * HOUR - club.now)
        yield sent + ask(script.questions) + meddle(club)
        sent = send([(name, "final") for name in game.players]) if script.hasty else club.wait(deadline - club.now)
        if club.game.state.turn == turn:
            yield sent
            sent = club.wait(club.game.timer.deadline - club.now)
        else:
            yield []
        if script.undone and club.game.running:  # and word of that is held up for a day
            club.now += 60
            club.server.blocked = True
            sent += send([(HOST, f"undo {world.states[turn].phase}")])
            club.server.blocked = False
            sent += club.wait(DAY) + send([(HOST, f"resolve {world.states[turn].phase}")])
        assert club.game.state.seats == world.truths[len(STAGES) * (turn + 1)][0].seats
        yield sent


def _alike(these, those):
    """For how many stages two lists agree."""
    pairs = list(zip(these, those, strict=False))
    return next((stage for stage, (this, that) in enumerate(pairs) if this != that), len(pairs))


def blind_stages(world, twin):
    """For each person, for how many stages the rules give them no way to tell two games apart."""
    return {person: _alike(known, twin.knowledge.stages[person]) for person, known in world.knowledge.stages.items()}


def _first_difference(world, twin, secret):
    if secret == "hidden death":
        return _alike(*([[s.seats[i].role for i in hidden_deaths(s)] for s, _ in w.truths] for w in (world, twin)))
    return _alike(world.truths, twin.truths)


def twin_of(world, secrets, rng):
    """Change one secret after another, each in the way that leaves most to compare, and say from which stage."""
    twin, since = world, {}
    for secret in secrets:
        found, lasting = [], 0
        for candidate in filter(None, (random_twin(twin, secret, rng) for _ in range(MOST_TRIES))):
            start, blind = _first_difference(twin, candidate, secret), blind_stages(world, candidate)
            # A phase's prober draws nearly all of its refusals.
            probers = [state.name(script.prober) for state, script in zip(world.states, world.scripts, strict=True)]
            probed = sum(start <= len(STAGES) * turn + 2 < blind[prober] for turn, prober in enumerate(probers))
            if score := sum(max(0, stop - start) for stop in blind.values()):
                found.append(((max(blind.values()), score + 10 * probed), candidate, start))
            lasting += max(blind.values()) == len(world.truths)
            if lasting >= ENOUGH and found:
                break
        if found:
            _, twin, since[secret] = max(found, key=lambda item: item[0])
    return twin, since


def compare(name, seed, length, groups, templates=None, eventful=False, listed=False, **more):
    """Raise Leak, or count the mails compared while a secret differed: by secret, and by what they were."""
    world, counts = random_world(name, seed, length, eventful), Counter()
    twins = [twin_of(world, secrets, random.Random(f"{name}/{seed}/{secrets}")) for secrets in groups]
    twins = [(twin, since, blind_stages(world, twin)) for twin, since in twins if since]
    ours = by_mail(world, max((max(blind.values()) for _, _, blind in twins), default=0), templates, listed, **more)
    for twin, since, blind in twins:
        theirs = by_mail(twin, max(blind.values()), templates, listed, **more)
        blind[LIST] = max(blind.values())  # it may learn nothing that anyone may not
        for stage, person in sorted((stage, person) for person, stop in blind.items() for stage in range(stop)):
            these, those = (mails[stage].get(address(person), []) for mails in (ours, theirs))
            if these != those:
                turn, part = divmod(stage - 1, len(STAGES))
                when = f"{STAGES[part]} of {world.states[turn].phase}" if stage else "opening"
                diff = unified_diff(*("\n".join(mails).splitlines() for mails in (these, those)), lineterm="", n=1)
                where = f"{name}, game {seed}: a change of {list(since)} reached {person} at the {when}"
                raise Leak("\n".join([where, str(world.deal.roles), str(twin.deal.roles), *list(diff)[:40]]))
            if changed := [secret for secret, start in since.items() if start <= stage]:
                for mail in these:
                    counts.update(
                        [
                            *changed,
                            *(kind for kind, words in (COVERED | EVENTS | THREAD | DESK).items() if words in mail),
                        ]
                    )
    return counts
