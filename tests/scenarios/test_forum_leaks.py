"""On a forum, a secret reaches only those who may know it, and the bot's login reaches only the forum."""

import logging
import re
from collections import Counter
from contextlib import suppress
from difflib import unified_diff
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote_plus

import pytest

from engine.orders import spelled
from mailbot.errors import Problem
from mailbot.hosting import talk
from tests.scenarios.test_leaks import DEALT, SENT
from tests.support import leaks
from tests.support.club import HOUR, address, cli
from tests.support.forum import Forum
from tests.support.forum_club import ENGINES, KEY, LOOK, MOD, USER_KEY
from tests.support.forum_stories import masked, only_with_long, unhurried
from tests.support.lists import LIST
from tests.support.phpbb import PASSWORD
from tests.support.stories import FIVE, traces
from tests.support.twin_games import STAGES, game_file

# Ann and Dan are the Mafia. Ann can also investigate, and shares a chat with Cat.
SEVEN = FIVE | {"Ann": "Mafia Neighbor Rolecop", "Cat": "Neighbor", "Dan": "goon", "Fay": "townie", "Gil": "townie"}


def by_message(engine, world, stages, *_):
    """As `leaks.by_mail`, with the topic in the list's place. By day, the secret orders are posted there too."""
    with TemporaryDirectory() as folder, unhurried(Path(folder), engine) as club:
        found, posted = [], 0
        for _, sent in zip(range(stages), _stages(club, world), strict=False):
            if sent is None or club.game.state.over:  # the last post and the last messages reveal all
                found.append({})
                continue
            posts, posted = club.forum.own_posts[posted:], len(club.posted)
            found.append({LIST: [masked(club, post) for post in posts] + [f"Locked: {club.forum.closed}"]})
            for message in sent:
                for reader in set(message.to) - {MOD}:
                    found[-1].setdefault(address(reader), []).append(masked(club, message.markup + message.subject))
        return found


def _stages(club, world):
    """Sending takes time, so each stage begins at a set hour. None stands for an extension that was not needed."""

    def send(messages, at):
        club.now = at
        for sender, text in messages:
            club.forum.write(sender, text)
        return club.wait(LOOK)

    opened = club.now
    yield club.start(**game_file(world.deal))
    for turn, script in enumerate(world.scripts):
        rulings = [(name, word) if word == "quit" else (MOD, f"{word} {name}") for word, name in script.rulings]
        yield send(rulings, opened + HOUR)
        sent, game = send(world.mails[turn], opened + 2 * HOUR), club.game
        assert spelled(game.setup, game.state, game.book.now) == spelled(game.setup, game.state, world.books[turn].now)
        if game.state.phase.is_day:
            club.now = opened + 3 * HOUR
            for sender, text in world.mails[turn]:
                if not re.search("vote|cancel", text):
                    club.forum.post(sender, text)
        yield sent + send(script.questions, game.timer.deadline - 2 * HOUR)
        sent = club.wait((opened := game.timer.deadline) - club.now)
        if club.game.state.turn == turn:
            yield sent
            sent = club.wait((opened := club.game.timer.deadline) - club.now)
        else:
            yield None
        assert club.game.state.seats == world.truths[len(STAGES) * (turn + 1)][0].seats
        yield sent


@pytest.mark.long
@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("name", ["c9", "un-mafia-1", "un-mafia-2"])
def test_secrets_change_no_message_and_no_post(name, engine, request, monkeypatch):
    monkeypatch.setattr(leaks, "by_mail", partial(by_message, engine))
    only_with_long(request, unless=(name, engine) == ("c9", "Discourse"))
    if request.config.getoption("--long"):
        counts = leaks.compare(name, 1, 3, [DEALT, SENT])
    else:
        counts = leaks.compare(name, 0, 1, [DEALT + SENT])
    assert [
        kind for kind in ("roles", "team order", "team talk", "card", "receipt", "result") if not counts[kind]
    ] == []


@pytest.mark.long
def test_finds_team_talk_that_other_members_hear(request, monkeypatch):
    only_with_long(request)
    monkeypatch.setattr(leaks, "by_mail", partial(by_message, "Discourse"))
    monkeypatch.setattr(talk, "hears", lambda game, person, remark: True)
    with pytest.raises(leaks.Leak, match="to the team alone"):
        leaks.compare("c9", 0, 1, [["team talk"]])


@pytest.fixture(params=ENGINES)
def club(request, tmp_path):
    with unhurried(tmp_path, request.param) as club:
        yield club


def quoted(text):
    """Both engines have this tag. Nothing in it says whose words these were."""
    return f"[quote]\n{text}\n[/quote]"


def line_with(words, text):
    return next(line for line in text.splitlines() if words in line)


def test_a_quoted_card_or_result_is_not_passed_on(club):
    (card,) = club.start(SEVEN, setup="classic", backups=None).to("Ann")
    club.write("Ann", "investigate Ben")
    result = line_with("Cop", club.tell(MOD, "resolve N1").to("Ann").text.replace("Rolecop", ""))
    posted, faction = len(club.posted), line_with("Your faction", card.text)
    club.write("Ann", "team Neighbors: Amber.", replying_to=card)
    for word, secret in (("Basalt", faction), ("Cedar", result), ("Dune", card.text[:600])):
        club.write("Ann", f"team Neighbors: {word}.\n\n{quoted(secret)}\n\nWhat do you think?")
    club.write("Ann", f"say: Ember.\n\n{quoted(result)}\n\n{quoted(faction)}")
    club.write("Ann", f"team Neighbors: Fjord.\n\n{quoted('Words of my own invention.')}\n\nSo they say.")
    sent = club.wait(LOOK) + club.wait(HOUR)
    heard = "\n".join([own.text for own in sent if own.to not in (("Ann",), (MOD,))] + club.posted[posted:])
    assert [word for word in ("Amber", "Basalt", "Cedar", "Dune", "my own invention") if word not in heard] == []
    assert [secret for secret in (faction, result, "Mafia", "Rolecop") if secret in heard] == []


@pytest.mark.parametrize("first", ["mail", "forum"])
@pytest.mark.parametrize("engine", ENGINES)
def test_nor_is_one_that_came_by_the_other_channel(tmp_path, engine, first):
    roles = {name: SEVEN[name] for name in FIVE} | {"Dan": "townie"}
    with unhurried(tmp_path, engine, by_mail=["Ben", "Dan", "Eve", MOD]) as club:
        both = [address("Ann"), club.contact("Ann")][:: 1 if first == "mail" else -1]
        players = {name: club.contact(name) for name in roles} | {"Ann": both}
        sent = club.start(roles, topic=False, setup="classic", backups=None, players=players)
        faction = line_with("Your faction", (club.mails if first == "mail" else sent).to("Ann").text)
        if first == "mail":
            club.write("Ann", f"team Neighbors: Amber.\n\n{quoted(faction)}\n\nWhat do you think?")
        else:
            club.deliver("Ann", f"team Neighbors: Amber.\n\n> {faction}\n\nWhat do you think?")
        heard = (club.wait(LOOK) + club.wait(HOUR)).to("Cat").text
        assert ("Amber" in heard, "Mafia" in heard) == (True, False)


def test_no_secret_enters_a_conversation_that_others_can_read(tmp_path):
    with unhurried(tmp_path, "Discourse") as club:
        forum, cards = club.forum, club.start(SEVEN, setup="classic", backups=None)
        (ann,), (ben,), (dan,), (mod,) = map(cards.to, ("Ann", "Ben", "Dan", MOD))
        forum.groups["friends"] = ["Eve"]
        forum.invite(ben, "Eve")
        forum.invite_group(ann, "friends")
        forum.invite(mod, "Gil")
        forum.invite(dan, "Fay")
        forum.leave(dan, "Dan")
        club.write("Ben", "investigate Ann", replying_to=ben)
        club.write("Ann", "team Mafia: Amber.", replying_to=ann)
        forum.invite(club.write("Dan", "kill Gil"), "Cat")
        club.write("Fay", "status", replying_to=dan)
        sent = club.wait(LOOK) + club.tell(MOD, "status\nresolve N1", replying_to=mod)
        assert [own.text for own in sent if len(own.to) != 1] == []
        assert {own.conversation for own in sent}.isdisjoint(own.conversation for own in (ann, ben, mod))
        assert all(words in sent.to("Dan").text for words in ("Amber", "kill Gil"))
        assert ("Mafia" in sent.to("Ben").text, "Amber" in sent.to("Fay").text) == (True, False)


def test_a_renamed_player_keeps_the_seat_and_whoever_takes_the_name_gets_nothing(club):
    forum = club.forum
    club.open(FIVE, setup="classic", backups=None)
    forum.rename("Ben", "Benedict")  # before his card has left
    newcomer = forum.join("Ben")
    club.run()
    forum.rename("Ann", "Annabel")
    forum.join("Ann")
    club.orders(Benedict="investigate Ann", Annabel="kill Dan", Ben="investigate Cat\nstatus", Ann="kill Eve\nrole")
    club.tell(MOD, "resolve N1")
    club.post(Benedict="Vote: Ann", Ben="Vote: Cat", Ann="Vote: Eve")
    assert newcomer is not forum.members["Benedict"]
    assert club.sent.to("Ben") + club.sent.to("Ann") == []
    assert all(words in club.sent.to("Benedict").text for words in ("You are a Cop", "investigate Ann"))
    assert (club.status["in_play"], club.status["orders"]) == (["Ann", "Ben", "Cat", "Eve"], {"Ben": ["vote Ann"]})


@pytest.mark.parametrize("engine", ENGINES)
def test_a_host_who_plays_learns_nothing_from_messages_that_fail(tmp_path, request, engine):
    """Ben and Dan take no more messages. Only in one game is there a result, a receipt and talk for them."""
    only_with_long(request, unless=engine == "phpBB")

    def seen_by_cat(folder, roles, **orders):
        with unhurried(tmp_path / folder, engine) as club:
            hosts = {"host": club.contact("Cat"), "hosting": {"host_plays": True}, "rules": {"max_extensions": 0}}
            club.forum.bot.moderator = False  # whose messages nobody can refuse
            club.start(FIVE | roles, topic=False, setup="classic", backups=None, **hosts)
            printed, deadline = [], club.deadline
            written = [club.write(name, text) for name, text in orders.items()]
            for name in ("Ben", "Dan"):
                club.forum.join(name, refuses_messages=True)
                for own in [*club.sent, *written] if engine == "Discourse" else ():
                    if name in (own.author, *own.to):
                        club.forum.leave(own, name)
            club.wait(LOOK)
            for at in (deadline - 16 * HOUR, deadline):
                club.wait(at - club.now)
                club.forum.write("Cat", "host: status\nhost: digest\nhost: log", at=at + 600)
                club.wait(at + 900 - club.now)
                club.now = at + 1200
                printed += [club.health, cli("status", "--json", "--config", club.config).output, club.shell("status")]
            assert club.status["phase"] == "D1"
            seen = masked(club, "\n".join([club.sent.to("Cat").text, *printed]))
            return re.sub(r"(:\d\d):\d\d UTC", r"\1 UTC", seen).splitlines()  # a login takes a second

    plain = seen_by_cat("plain", {"Ben": "townie", "Eve": "cop"})
    busy = seen_by_cat("busy", dict.fromkeys(("Dan", "Eve"), "mason"), Ben="investigate Ann", Eve="team: Amber.")
    assert "\n".join(unified_diff(plain, busy, n=1)) == ""
    assert any("Ben" in line and "message" in line for line in plain)


@pytest.mark.parametrize(("engine", "key"), [("phpBB", KEY), ("Discourse", KEY), ("Discourse", USER_KEY)])
def test_the_login_is_written_nowhere_and_follows_no_redirect(tmp_path, request, caplog, engine, key):
    only_with_long(request, unless=key == KEY)
    caplog.set_level(logging.DEBUG)
    with unhurried(tmp_path, engine, key=key) as club, Forum(lambda: club.now) as elsewhere:
        forum, said, away = club.forum, [], {"Location": f"{elsewhere.root}/ucp.php?mode=login"}
        club.start({name: FIVE[name] for name in ("Ann", "Ben", "Cat", "Dan")}, setup="classic", backups=None)
        troubles = [
            lambda request: (302, "", away),
            lambda request: (307, "", away) if request.command != "GET" else None,
            lambda request: (500, f"<pre>{request.headers}{request.sent}</pre>"),
            lambda request: (403, "No."),
            lambda request: 1 / 0,  # the connection is dropped
        ]
        if engine == "phpBB":
            troubles.append(partial(_with_forms_sent_to, elsewhere, forum))
        for forum.trouble in troubles:
            if engine == "phpBB":
                forum.lapse_sessions(keys_too=True)
            club.write("Ben", "status")
            with suppress(Problem):
                club.now += HOUR
                club.one_pass()
            said.append(club.health)
        forum.trouble = None
        assert "Night 1" in club.wait(HOUR).to("Ben").text
        assert (elsewhere.asked, [own for own in said if "All is well" in own]) == ([], [])
        cookies = {own for asked in forum.asked for own in re.findall(r"=(\w{16,})", asked.headers["Cookie"] or "")}
        assert bool(cookies) == (engine == "phpBB")
        secrets = [own.lower() for own in (PASSWORD, quote_plus(PASSWORD), key, *cookies)]
        written = {"log": caplog.text, "health": said, "messages": club.sent.text, "posts": club.posted}
        assert Counter(place for place, text in written.items() for own in secrets if own in str(text).lower()) == {}
        assert traces(tmp_path, *secrets) == [
            found for found in traces(tmp_path, *cookies) if found[0].endswith(".jar")
        ]


def _with_forms_sent_to(elsewhere, forum, request):
    status, text, headers = forum.answer(request)
    return status, text.replace('action="./', f'action="{elsewhere.root}/'), headers
