"""Change a secret, and every byte mailed to those who may not know it stays the same.

A random game and a twin of it are played by mail. For each person the two are compared up to the first stage at which
the rules (`entitled.py`) let that person tell them apart. Only keys and the commitment are masked: both games run on
the same clock, so even the times must agree.
"""

import email
import random
import re
from collections import Counter
from dataclasses import replace
from difflib import unified_diff
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import pytest
from entitled import RESTATED, team
from helpers import DAY, HOST, HOUR, Club, Sent, address, cli, raw_mail
from lists import LIST, headers_of
from offline import Tray
from twin_games import NAMES, SECRETS, STAGES, game_file, hidden_deaths, random_twin, random_world

from engine import judge, rulings
from engine.night import aftermath
from engine.orders import Refusal, Refused, spelled
from mailbot.files.setups import load_setup, locate
from mailbot.hosting import bulletins, talk
from mailbot.mail import mailer
from mailbot.store import games

KEY = re.compile(r"mb\.[0-9a-f]{32,}|post\.[0-9a-f]{12}")
ENOUGH, MOST_TRIES = 3, 30  # twins that last the whole game, and tries to find them
# The quick run changes several secrets in one twin. The long run has a twin for each.
DEALT = ("hidden death", "roles", "variant", "goal")
SENT = ("day orders", "die", "team order", "team talk", "night orders")
# What must have been compared in a setup, beside what every setup has.
SECRETS_OF = {
    "c9": ("variant", "team order"),
    "classic": ("variant", "team order", "night orders"),
    "matrix6": ("variant", "team order", "night orders"),
    "nightshade": ("night orders",),
    "un-mafia-1": ("team order", "night orders", "day orders"),
    "un-mafia-2": ("team order", "night orders", "day orders", "die", "goal"),
}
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
THREAD = {"count": "the votes so far", "post": "Replies to this are public", "answer": "about your post"}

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
                if mail.to != HOST:
                    found[-1].setdefault(mail.to, []).append(masked(mail.raw, game.commitment))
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
        for sender, text in world.mails[turn] * listed:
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


@pytest.mark.parametrize("name", RESTATED)
def test_secrets_change_no_mail(name, request):
    if request.config.getoption("--long", False):
        games = [compare(name, seed, 10, [[secret] for secret in SECRETS]) for seed in (1, 2, 3)]
    else:
        games = [compare(name, 0, 3, [DEALT, SENT] if name in SECRETS_OF else [DEALT + SENT])]
    counts = sum(games, Counter())
    secrets = {"roles", "hidden death", "team talk", *SECRETS_OF.get(name, ())}
    assert {secret: counts[secret] for secret in secrets if counts[secret] < 30} == {}
    assert [kind for kind in COVERED if not counts[kind]] == []


@pytest.mark.parametrize("name", ["un-mafia-1", "un-mafia-2"])
def test_secrets_change_no_mail_when_players_quit_and_the_host_steps_in(name, request):
    if request.config.getoption("--long", False):
        games = [compare(name, seed, 5, [[secret] for secret in SECRETS], eventful=True) for seed in (1, 2, 3)]
    else:
        games = [compare(name, 0, 1, [("outing", "roles"), ("team talk", "night orders")], eventful=True)]
    counts = sum(games, Counter())
    assert [secret for secret in ("outing", "roles", "team talk", "night orders") if counts[secret] < 30] == []
    assert [kind for kind in EVENTS if not counts[kind]] == []


@pytest.mark.parametrize("name", ["un-mafia-1", "un-mafia-2", "matrix6"])
def test_secrets_change_nothing_in_a_thread_nor_in_the_answer_to_a_post(name, request):
    long = request.config.getoption("--long", False)
    groups = [[secret] for secret in SECRETS] if long else [DEALT, SENT]
    counts = sum(
        (compare(name, seed, 6 if long else 3, groups, listed=True) for seed in range(1 + 2 * long)), Counter()
    )
    assert [kind for kind in THREAD if not counts[kind]] == []


def _write(club, sender, text):
    headers = {"Message-ID": f"<meddling.{club.now:.0f}.{address(sender)}>"}
    club.imap.deliver(raw_mail(sender, text, headers=headers, now=club.now), club.now)
    return club.run()


def _pry(club):
    """All that a host who plays can ask, by mail and at the shell. What is printed counts as a mail to them."""
    game = club.game
    verbs = sorted({a.verb for a in load_setup(locate(game.setup_name)).setup.abilities.values() if a.words})
    tries = [f"as {name}: {verb} Alf" for name in NAMES[1:3] for verb in verbs]
    tries += [f"Chloe wants to {verb} Alf." for verb in verbs] + ["status", "digest", "preview", "log", "prod Chloe"]
    sent = _write(club, "Alf", "\n".join(f"host: {line}" for line in tries))
    site = club.folder / "site"
    commands = ("status", "status --json", "host status", "digest", "preview", "log", f"report --out {site}")
    printed = [cli(*words.split(), "--config", club.config).output.replace(str(site), "") for words in commands]
    printed += [club.health, *(page.read_text() for page in sorted(site.iterdir()))]
    return sent + club.run() + [Sent(address("Alf"), "\n".join(["Subject: at the shell\n", *printed]).encode())]


@pytest.mark.parametrize("name", ["classic", "un-mafia-1", "un-mafia-2"])
def test_a_host_who_plays_is_told_no_more_than_their_seat(name, request, monkeypatch):
    monkeypatch.setattr("mailbot.cli.desk.time", SimpleNamespace(time=lambda: clubs[-1].now))
    clubs, long = [], request.config.getoption("--long", False)
    groups = [[secret] for secret in SECRETS if secret != "goal"] if long else [DEALT[:3], SENT]
    file = {"host": address("Alf"), "cohosts": [HOST], "hosting": {"host_plays": True}}
    counts = compare(name, 0, 5 if long else 2, groups, meddle=lambda club: clubs.append(club) or _pry(club), **file)
    assert [kind for kind in (*DESK, "roles", "night orders") if not counts[kind]] == []


def test_finds_a_secret_in_the_status_of_a_host_who_plays(monkeypatch):
    monkeypatch.setattr(games, "summary", partial(games.summary, for_a_cohost=True))
    file = {"host": address("Alf"), "cohosts": [HOST], "hosting": {"host_plays": True}}

    def status(club):
        return [Sent(address("Alf"), b"\n" + cli("status", "--config", club.config).output.encode())]

    with pytest.raises(Leak, match="reached Alf"):
        compare("un-mafia-1", 0, 1, [["night orders"]], meddle=status, **file)


@pytest.mark.parametrize("name", ["classic", "matrix6", "un-mafia-1"])
def test_secret_rulings_and_the_talk_of_the_dead_change_no_mail_of_anyone_else(name):
    world, concerned = random_world(name, 0, 4), set()

    def meddle(club):
        game = club.game
        seats = [game.state.seats[seat] for seat in game.state.in_play]
        dead = [seat.player for seat in game.state.seats if seat.dead]
        sent = _write(club, dead[0], "dead: It was Alf.") if dead else []
        if not (game.book.now or game.book.passed) and (lone := next((s for s in seats if not team(s)), None)):
            role, verb = ("Sweden", "save") if name == "un-mafia-1" else ("1-shot Follower", "commute")
            rulings = [f"give {lone.player}: {verb}", f"take {lone.player}: {verb}", f"role {lone.player}: {role}"]
            rulings += [f"undo {ruling}" for ruling in reversed(rulings)] + [f"prod {lone.player}"]
            sent = [*sent, *_write(club, HOST, "\n".join(rulings))]
            concerned.add(lone.player)
        concerned.update(dead)
        return sent

    stages = len(world.truths)
    plain, meddled = by_mail(world, stages), by_mail(world, stages, meddle=meddle)
    others = {address(person) for person in world.knowledge.stages.keys() - concerned}
    assert (len(others) > 1, plain != meddled) == (True, True)
    assert [{to: own.get(to) for to in others} for own in plain] == [
        {to: own.get(to) for to in others} for own in meddled
    ]


def test_finds_a_secret_in_a_thread(monkeypatch):
    def outlook_of(db, game, real=bulletins.outlook_of):
        return replace(real(db, game), replaced=[(game.state.seats[n].role, "hint") for n in game.state.in_play])

    monkeypatch.setattr(bulletins, "outlook_of", outlook_of)
    with pytest.raises(Leak, match=f"reached {LIST}"):
        compare("c9", 0, 0, [["roles"]], listed=True)


def test_the_mask_hides_keys_and_nothing_else():
    raw = (
        b"Message-ID: <mb.%b@example.org>\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n"
        b"spy%%20mb.%b=\r\n%b seal 23:00 %b" % (b"a" * 32, b"b" * 20, b"c" * 20, b"d" * 32)
    )
    assert masked(raw, "seal").splitlines() == [
        "Message-ID: <KEY@example.org>",
        "Content-Transfer-Encoding: quoted-printable",
        "spy%20KEY COMMITMENT 23:00 " + "d" * 32,
    ]


def test_finds_a_leak_in_a_hosts_template(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "wanted.txt").write_text("Sweden may want: {{ setup.roles.Sweden.secret_goals|join }}")
    with pytest.raises(Leak, match="Sweden may want"):
        compare("un-mafia-2", 0, 0, [["goal"]], tmp_path)


def test_finds_a_leak_in_a_refusal(monkeypatch):
    def check_in_play(state, seat, allowed=("in_play",)):
        if state.seats[seat].dead:
            raise Refused(Refusal("target_dead", name=f"The late {state.seats[seat].role}"))

    monkeypatch.setattr(judge, "_check_in_play", check_in_play)
    with pytest.raises(Leak, match="The late"):
        compare("c9", 0, 2, [["hidden death"]])


@pytest.mark.parametrize("part", ["subject", "html"])
def test_finds_a_leak_outside_the_plain_text(part, monkeypatch):
    post, compose = mailer.Mailer.post, mailer.compose

    def leaky_post(self, notice, *rest):
        hint = f"hint: {[seat.role[0] for seat in self.unit.game(notice.game).state.seats]}"
        monkeypatch.setattr(mailer, "compose", lambda letter: compose(replace(letter, **{part: hint})))
        return post(self, notice, *rest)

    monkeypatch.setattr(mailer.Mailer, "post", leaky_post)
    with pytest.raises(Leak, match="hint"):
        compare("c9", 0, 0, [["roles"]])


def test_finds_an_event_with_the_wrong_audience(monkeypatch):
    trace = aftermath._trace
    monkeypatch.setattr(aftermath, "_trace", lambda board, action: replace(trace(board, action), seats=(action.aim,)))
    with pytest.raises(Leak, match="result of N1"):
        compare("nightshade", 0, 1, [["night orders"]])


def test_finds_an_outing_that_is_made_public(monkeypatch):
    def outed(*args, real=rulings.outed):
        outcome = real(*args)
        return replace(outcome, events=tuple(replace(event, audience="everyone") for event in outcome.events))

    monkeypatch.setattr(rulings, "outed", outed)
    with pytest.raises(Leak, match="ruling of N1"):
        compare("un-mafia-1", 0, 1, [["outing"]], eventful=True)


def test_finds_team_talk_that_others_hear(monkeypatch):
    monkeypatch.setattr(talk, "hears", lambda game, person, remark: True)
    with pytest.raises(Leak, match="to the team alone"):
        compare("c9", 0, 1, [["team talk"]])
