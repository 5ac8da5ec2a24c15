"""Twin games that differ in which roles were dealt, and in which some players are silent.

Whoever has the same card in both, and everyone without a seat, must get the same mail at the same times.
"""

import random
from contextlib import ExitStack

import pytest

from engine import book
from mailbot.files.setups import load_setup, locate
from mailbot.hosting import absence
from tests.support.club import HOST, HOUR, Club, address, cli, raw_mail, write_toml
from tests.support.leaks import masked
from tests.support.tray import Tray

NAMES = ["Gus", "Mia", "Cora", "Dora", "Toni", "Vera", "Emil", "Finn", "Ida"]
PLAIN = dict.fromkeys(NAMES, "Townie") | {"Gus": "Goon", "Mia": "Goon"}
SECRET_ROLES = ["Cop", "Doctor", "Hunter", "Vengeful", "Inventor (Hunter)", "Jailkeeper", "1-shot Tracker", "Dayvig"]


def seen(club, sent):
    """The public course of the game, and the mail of each person."""
    status, commitment = club.status, club.game.commitment
    mails = {name: [masked(m.raw, commitment) for m in sent.to(name)] for name in [*NAMES, "Bruno", "Mirela", "Sam"]}
    return [status[key] for key in ("phase", "deadline", "in_play")], mails


def compare(folder, deals, seed, **table):
    """Play both with the same mails and silences. Returns every phase that was opened, and who was replaced."""
    rng, differing = random.Random(seed), {name for name in deals[0] if deals[0][name] != deals[1][name]}
    silent, phases = {*differing, *rng.sample(NAMES[2 : len(deals[0])], 1)}, []
    with ExitStack() as stack:
        clubs = []
        for side in "ab":
            (folder / side).mkdir()
            clubs.append(stack.enter_context(Club(folder / side, Tray)))

        def step(act):
            (course, mails), (twins_course, twins_mails) = (seen(club, act(club)) for club in clubs)
            assert course == twins_course
            # A backup who takes one of the differing seats gets its card.
            told = differing | {clubs[0].game.state.name(list(deals[0]).index(n)) for n in differing}
            assert {n: own for n, own in mails.items() if n not in told} == {
                n: own for n, own in twins_mails.items() if n not in told
            }

        def write(club, texts):
            for sender, text in texts.items():
                headers = {"Message-ID": f"<{club.now:.0f}.{address(sender)}>"}
                club.server.deliver(raw_mail(sender, text, headers=headers, now=club.now + 1), club.now + 1)
            return club.wait(2)

        step(lambda club: club.start(deals[clubs.index(club)], spectators={"Sam": address("Sam")}, **table))
        victim = rng.choice([name for name in list(deals[0])[2:] if name not in silent])
        for turn in range(4):
            status = clubs[0].status
            phases.append(status["phase"])
            texts = {name: "pass" for name in status["in_play"] if name not in silent and rng.random() < 0.7}
            texts |= {HOST: f"modkill {victim}"} if turn == 1 else {}
            step(lambda club, texts=texts: write(club, texts))
            step(lambda club: club.wait(max(0, club.deadline - club.now - HOUR)))
            step(lambda club: club.deadline_passes())
        return phases, set(clubs[0].game.state.former)


@pytest.mark.parametrize("seed", range(len(SECRET_ROLES)))
@pytest.mark.sampled(2)
def test_nothing_public_shows_which_roles_a_closed_game_has(tmp_path, seed):
    twin = PLAIN | {"Cora": SECRET_ROLES[seed], "Dora": SECRET_ROLES[seed - 3], "Toni": "Watcher"}
    phases, replaced = compare(tmp_path, [PLAIN, twin], seed, setup="classic")
    assert ("T1" in phases, len(replaced)) == (True, 2)


@pytest.mark.parametrize("name", ["c9", "matrix6", "newd3"])
def test_nor_which_deal_was_drawn(tmp_path, name):
    setup = load_setup(locate(name)).setup

    def seated(deal):
        roles = [role for role, count in deal.items() for _ in range(count)]
        return dict(zip(NAMES, sorted(roles, key=lambda r: (setup.roles[r].faction, r != "Townie")), strict=False))

    goons = sorted((deal for deal in setup.deals if deal["Goon"] == 2), key=len)
    assert compare(tmp_path, [seated(goons[0]), seated(goons[-1])], 1, setup=name)[1]


def test_finds_an_extension_that_shows_silent_roles(tmp_path, monkeypatch):
    def too_few(setup, state, orders):
        return 2 * len(book.missing(setup, state, orders)) > len(book.limits.expected(setup, state))

    monkeypatch.setattr("mailbot.model.records.too_few", too_few)
    with pytest.raises(AssertionError):
        compare(tmp_path, [PLAIN, PLAIN | dict.fromkeys(["Cora", "Dora", "Toni"], "Cop")], 1, setup="classic")


def test_finds_a_replacement_that_shows_a_role(tmp_path, monkeypatch):
    monkeypatch.setattr(absence, "_counts", lambda game, person, *_, **__: absence._counted_by_role(game, person))
    with pytest.raises(AssertionError):
        compare(tmp_path, [PLAIN, PLAIN | {"Cora": "Cop"}], 1, setup="classic")


@pytest.mark.parametrize(("deal", "phase"), [({"Goon": 2, "Cop": 1, "Townie": 6}, "N1"), (None, "D1")])
def test_a_night_is_still_extended_where_the_deal_is_published(club, deal, phase):
    club.start(PLAIN | {"Cora": "Cop"}, setup="classic", deal=deal)
    club.deadline_passes()
    assert club.status["phase"] == phase


def test_a_hunter_whom_the_host_adds_to_an_open_game_stays_secret(club):
    club.start(PLAIN, setup="classic", deal={"Goon": 2, "Townie": 7})
    club.mail(HOST, "role Vera: Hunter\nmodkill Finn\nresolve N1")
    assert club.status["phase"] == "D1"


def test_a_game_that_is_decided_does_not_wait_for_an_empty_twilight(club):
    club.start(PLAIN, setup="classic")
    club.mail(HOST, "modkill Gus\nmodkill Mia\nresolve N1")
    assert club.status["over"]


@pytest.mark.parametrize(
    ("deal", "warned"),
    [
        ({"Town Lover 1": 1, "Mafia Lover 1": 1, "Town Lover 2": 2}, {"Town Lover 1": "Mafia", "Town Lover 2": "Town"}),
        ({"Town Neighbor": 2}, {"Town Neighbor": "Town"}),
        ({"Town Neighbor": 2, "Mafia Neighbor": 1}, {}),
        ({"Mason": 2, "Mafia Lover": 2}, {}),
    ],
)
@pytest.mark.parametrize("closed", [False, True])
def test_check_warns_of_a_card_that_shows_a_side(tmp_path, deal, warned, closed):
    table = {"setup": "classic", "deal": deal | {"Goon": 1, "Townie": 6}, "rules": {"closed": closed}}
    result = cli("check", write_toml(tmp_path / "game.toml", table))
    warnings = [line for line in result.output.split("\n") if "warning" in line]
    assert (result.exit_code, len(warnings)) == (0, 0 if closed else len(warned))
    for line, (role, side) in zip(warnings, warned.items(), strict=False):
        assert role.removeprefix("Town ") in line
        assert f"they are {side}." in line


def test_the_dead_cannot_tell_whether_another_of_them_has_a_choice(tmp_path):
    answers = []
    for role in ("Townie", "Hunter"):
        (tmp_path / role).mkdir()
        with Club(tmp_path / role, Tray) as club:
            club.start(PLAIN | {"Toni": role}, setup="classic")
            club.mail(HOST, "modkill Toni\nmodkill Emil")
            answers.append(club.answer("Emil", "dead: hi"))
    assert answers[0] == answers[1]
