"""Whatever the players are called, rulings come through an undo, a restore and `verify`."""

import random

import pytest

from mailbot.fairness.export import export_text
from mailbot.fairness.verify import verify
from mailbot.hosting.commands.host.people import Backup, Drop
from mailbot.hosting.commands.host.replacement import Replace
from mailbot.hosting.commands.host.rulings import Modkill, Outed
from mailbot.hosting.commands.host.undo import End
from mailbot.store import backups, games
from mailbot.worker.restore import restore
from tests.support.club import HOST, referee

ODD = [
    "Who?", "Stand By Me", "Dr: No", "Kim with a K", "Right Now", "Yes Please", "Mr. T.", 'The "Boss"', "O'Neil!",
    "[b]Bold[/b]", "**Star**", "a, b and c", "of Sheba", "Zed is At", "End of N1", "1) First", "李 明", "x_x; y",
    "50% off", "Never Mind", "{{ 7 }}", "Back\\slash", "<Tag> = 2", "or Else", "# Hash", "‘Quoth’ thanks",
]  # fmt: skip
NATIONS = ["China", "North Korea", "Afghanistan", "USA", "Russia", "Japan", "South Korea", "England", "Australia"]
NATIONS += ["Canada", "Sweden"]


def start(club, players, spare):
    addresses = {name: f"p{n}@example.org" for n, name in enumerate([*players, *spare])}
    listed = {"players": {name: addresses[name] for name in players}, "backups": {n: addresses[n] for n in spare}}
    rules = {"replace_inactive": False, "special_backup": False}
    club.start(dict(zip(players, NATIONS, strict=True)), rules=rules, **listed)


def standing(club):
    game = club.game
    return game.state, game.book, game.rulings, game.events, games.history(club.worker.db, game)


def some_ruling(state, unused, rng):
    """Its words, and what they must be read as."""
    player = state.name(rng.choice(state.in_play))
    options = [(f"modkill {player}", Modkill(player))] * (len(state.in_play) > 7)
    options += [(f"outed {s.player}", Outed(s.player)) for s in state.seats if s.in_play and s.role == "USA"]
    if unused:
        options.append((f"backup {unused[-1]} new{len(unused)}@example.org", Backup(unused[-1])))
    if state.backups:
        backup = rng.choice(state.backups)
        options.append((f"drop {backup}", Drop(backup)))
        options.append((f"replace {player}", Replace(player, state.backups[0])))
        options += [(f"replace {player} {link} {backup}", Replace(player, backup)) for link in ("with", "by")]
    for name, seat in state.former.items():
        if seat in state.in_play:
            options.append((f"replace {state.name(seat)} with {name}", Replace(state.name(seat), name)))
    return rng.choice(options or [None])


@pytest.mark.parametrize("seed", range(60))
def test_any_rulings_survive_an_undo_a_restore_and_verify(club, request, seed):
    if seed >= 4 and not request.config.getoption("--long"):
        pytest.skip("needs --long")
    rng = random.Random(seed)
    names = rng.sample(ODD, 17)
    start(club, names[:11], names[11:14])
    # These three can come only from a game file.
    unused = [name for name in names[14:] if name not in ("Who?", "Zed is At", "‘Quoth’ thanks")]
    backups.write_copy(club.worker.config.database, copy := club.folder / "copy.db")

    def rule():
        made = []
        for _ in range(rng.randrange(4)):
            if chosen := some_ruling(club.game.state, unused, rng):
                answer = club.answer(HOST, chosen[0])
                assert club.game.rulings[-1:] == [chosen[1]], answer
                made.append(chosen[1])
                if isinstance(chosen[1], Backup):
                    unused.pop()
        return made

    while club.game.running and club.game.state.turn < 3:
        rule()
        before = club.game
        club.mail(HOST, f"resolve {before.state.phase}")
        resolved = club.game
        if resolved.running and resolved.players == before.players and rng.random() < 0.7:
            since, ruled = rule(), club.game.state
            assert "no longer apply" not in club.mail(HOST, f"undo {before.state.phase}").to(HOST).text
            game = club.game
            assert (game.state.phase, game.rulings) == (before.state.phase, before.rulings + since)
            assert [(s.player, s.fate, s.condemned) for s in game.state.seats] == [
                (s.player, s.fate, s.condemned) for s in ruled.seats
            ]
            assert (game.state.backups, game.state.former) == (ruled.backups, ruled.former)
    if club.game.running:
        club.mail(HOST, "end")
        assert games.history(club.worker.db, club.game)[-1].rulings[-1] == End()

    finished = standing(club)
    restore(club.worker.config, copy, club.now)
    assert club.game.state.turn == 0
    assert not club.run()
    assert standing(club) == finished

    (export := club.folder / "export.toml").write_text(export_text(club.worker.db, club.game), encoding="utf-8")
    assert verify(export) == club.game.commitment


@pytest.mark.parametrize(("ruling", "gone"), [("modkill Who", "Who?"), ("replace StandByMe", "Stand By Me")])
def test_an_undo_keeps_a_ruling_on_a_name_that_reads_as_something_else(club, ruling, gone):
    start(club, ODD[:11], ["Bruno"])
    club.mail(HOST, "resolve N1")
    club.mail(HOST, ruling)
    club.mail(HOST, "undo N1")
    assert (club.status["phase"], set(ODD[:11]) - set(club.status["in_play"])) == ("N1", {gone})


def test_the_host_can_speak_to_and_for_a_name_with_a_colon(club):
    start(club, ODD[:11], ["Bruno"])
    sent = club.mail(HOST, "tell Dr: No: Good evening.\n\nas Dr: No: block Who?")
    assert "| Good evening." in sent.to("p2@example.org").text
    assert club.status["orders"] == {"Dr: No": ["block Who?"]}


def test_a_written_game_reads_odd_names_too(tmp_path):
    orders = {"N1": ["host: modkill Who?", "host: replace Stand By Me with Bruno"]}
    roles = dict(zip(ODD[:11], NATIONS, strict=True))
    (night,) = referee(tmp_path, setup="un-mafia-1", roles=roles, backups={"Bruno": "b@x.org"}, orders=orders)["phases"]
    assert (night["dead"], night["replaced"], night["refused"]) == (["Who?"], {"Stand By Me": "Bruno"}, [])


def test_a_name_whose_accent_was_typed_apart_verifies(club):
    club.start(setup="c9", players=None, backups=None, roles={})
    for n, name in enumerate(["Zoe\u0308", "Alf", "Boris", "Chloe", "Dmitri", "Enzo", "Farah"]):
        club.mail(HOST, f"player {name} p{n}@example.org")
    club.mail(HOST, "modkill Zoë\nend")
    (export := club.folder / "export.toml").write_text(export_text(club.worker.db, club.game), encoding="utf-8")
    assert verify(export) == club.game.commitment
