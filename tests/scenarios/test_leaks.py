"""Change a secret, and every byte mailed to those who may not know it stays the same."""

import re
from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import product
from types import SimpleNamespace

import pytest

from engine import judge, rulings
from engine.night import aftermath
from engine.orders import Refusal, Refused
from mailbot.channels.mail import mailer
from mailbot.files.setups import load_setup, locate
from mailbot.hosting import public_count, talk
from mailbot.store import games
from tests.support.club import HOST, HOUR, Club, Sent, address, cli, raw_mail
from tests.support.entitled import RESTATED, team
from tests.support.forum import Forum, thread_table
from tests.support.leaks import COVERED, DESK, EVENTS, THREAD, Leak, by_mail, compare, masked
from tests.support.lists import BY_THE_LIST, LIST, post
from tests.support.stories import FIVE
from tests.support.tray import Tray
from tests.support.twin_games import NAMES, SECRETS, random_world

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


@pytest.mark.long
@pytest.mark.parametrize("name", RESTATED)
@pytest.mark.sampled(2)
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


@pytest.mark.long
@pytest.mark.parametrize("name", ["un-mafia-1", "un-mafia-2", "matrix6"])
@pytest.mark.sampled(2)
def test_secrets_change_nothing_in_a_thread_nor_in_the_answer_to_a_post(name, request):
    long = request.config.getoption("--long", False)
    groups = [[secret] for secret in SECRETS] if long else [DEALT, SENT]
    counts = sum(
        (compare(name, seed, 6 if long else 3, groups, listed=True) for seed in range(1 + 2 * long)), Counter()
    )
    assert [kind for kind in THREAD if not counts[kind]] == []


@pytest.mark.parametrize("kind", ["list", "Discourse"])
def test_a_hammer_that_waits_shows_no_secret_weight(tmp_path, kind):
    """The wagon has a majority as cast, which waits for its proof on a list, and for the host on a forum."""

    def seen_by_all_but_ben(role):
        (folder := tmp_path / role).mkdir()
        with Club(folder, Tray) as club, Forum(lambda: club.now, "Discourse") as forum:
            thread = {"list": LIST} if kind == "list" else thread_table(club, forum)
            rules = {"first_phase": "day", "hammer": True}
            club.start(FIVE | {"Ben": role, "Fay": "townie"}, setup="classic", rules=rules, thread=thread)
            club.configure(trust="verified", provider="gmail")
            sent, posted = len(club.server.sent), len(forum.own_posts)
            for name, words in [("Fay", "I guess I vote Ann."), *product(["Ann", "Cat", "Eve", "Ben"], ["Vote: Dan"])]:
                if kind == "list":
                    post(club, name, words, headers=BY_THE_LIST | {"Message-ID": f"<{name}@x>"})
                else:
                    forum.post(name, words)
                    forum.posts[:] = [own for own in forum.posts if name != "Ben" or own.author not in ("Ann", "Cat")]
                club.wait(200)
            club.wait(3 * HOUR)
            mails = [masked(mail.raw, club.game.commitment) for mail in club.since(sent) if mail.to not in others]
            found = re.sub(r"\(mailbot \w+\)", "", repr([mails, forum.own_posts[posted:], club.status["phase"]]))
            return found.replace(forum.root, "").replace(forum.root[7:], "")

    others = (HOST, address("Ben"))
    plain = seen_by_all_but_ben("townie")
    assert seen_by_all_but_ben("Doublevoter") == plain
    assert ("perhaps a vote for Ann" in plain, "part of a majority" in plain) == (True, kind == "list")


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


@pytest.mark.long
@pytest.mark.parametrize("name", ["classic", "un-mafia-1", "un-mafia-2"])
@pytest.mark.sampled(2)
def test_a_host_who_plays_is_told_no_more_than_their_seat(name, request, monkeypatch):
    monkeypatch.setattr("mailbot.cli.host.time", SimpleNamespace(time=lambda: clubs[-1].now))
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


@pytest.mark.long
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
    def outlook_of(db, game, real=public_count.outlook_of):
        return replace(real(db, game), replaced=[(seat.role, seat.player) for seat in game.state.seats])

    monkeypatch.setattr(public_count, "outlook_of", outlook_of)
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


@pytest.mark.parametrize("reveals", ["nothing", "role"])
def test_an_order_that_waits_shows_no_more_than_the_public_knows(tmp_path, reveals):
    """Cat is lynched, and Dan lives. The two exchange sides."""

    def told_to_ben(cat, dan):
        (folder := tmp_path / cat).mkdir()
        with Club(folder, Tray) as club:
            roles = FIVE | {"Cat": cat, "Dan": dan, "Fay": "townie", "Gil": "townie"}
            club.start(roles, setup="classic", rules={"first_phase": "day", "lynch_reveals": reveals})
            sent = _write(club, "Ben", "if Dan is Mafia, investigate Ann, otherwise investigate Eve")
            for fact in ("Dan flips Mafia", "Dan doesn't flip Town", "Cat flips Mafia"):
                club.now += 60
                sent += _write(club, "Ben", f"if {fact}, investigate Ann, otherwise investigate Eve")
            sent += _write(club, "Eve", "vote Cat") + club.deadline_passes()
            while not club.game.state.phase.is_night:
                sent += club.deadline_passes()
            sent += _write(club, "Ben", "if Dan flips Mafia, investigate Fay, otherwise investigate Gil")
            assert "has become" in sent.to("Ben").text
            return [masked(mail.raw, club.game.commitment) for mail in sent.to("Ben")]

    assert (told_to_ben("goon", "townie") == told_to_ben("townie", "goon")) == (reveals == "nothing")
