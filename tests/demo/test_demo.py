import json
import re

import pytest

from mailbot.demo.cast import cast
from mailbot.demo.show import SCRIPTS
from mailbot.errors import Problem
from mailbot.simulate.run import plan_for
from tests.support.club import cli


@pytest.mark.long
@pytest.mark.parametrize("script", sorted(SCRIPTS.glob("*.toml")), ids=lambda path: path.stem)
def test_the_demo_plays_by_mail_the_game_that_the_referee_does(tmp_path, script):
    shown = cli("demo", "--setup", script.stem, "--out", tmp_path).output
    assert all(words in shown for words in ("Too few orders", "has left the game", "The game is over"))
    refereed = json.loads(cli("play", script, "--json").output)
    last = sorted((tmp_path / "rudi").glob("*-is-over*.txt"))[-1].read_text(encoding="utf-8")
    assert refereed["over"]
    assert refereed["phases"][-1]["post"] in last


def test_play_explains_a_night_step_by_step():
    text = cli("play", SCRIPTS / "un-mafia-1.toml").output
    assert "[kill] Nora, invade Sonia: failed, the target was protected by Audrey." in text
    assert "[spy] Sonia, message Russia: stopped by Audrey." in text


def test_the_demo_keeps_out_of_a_folder_that_is_in_use(tmp_path):
    (tmp_path / "thesis.txt").touch()
    with pytest.raises(Problem, match="--out"):
        cli("demo", "--out", tmp_path)


def rehearse(tmp_path, typed, *flags):
    result = cli("demo", "--seed", 1, "--out", tmp_path / "mail", *flags, input=typed)
    assert result.exit_code == 0
    return " ".join(result.output.replace("│", " ").split())


def small(tmp_path, text):
    (tmp_path / "small.toml").write_text(f'extends = "classic"\ntitle = "Small"\n{text}')
    return tmp_path / "small.toml"


def test_a_person_plays_a_seat_and_sees_only_their_own_mail(tmp_path):
    shown = rehearse(tmp_path, "help\nspy Ada\nspy Bors\nstatus\nnext\n", "--seat", "russian federation")
    assert all(words in shown for words in ("You are Russia", "Your order: spy Boris", "Night 1 is over", "stopped"))
    assert set(re.findall(r"─ To (\w+):", shown)) == {"Robin"}
    assert "is told:" not in shown


def test_the_game_plays_on_after_the_persons_death(tmp_path):
    setup = small(tmp_path, 'deals = [{ Goon = 1, Townie = 4, Jester = 1 }]\nrules.first_phase = "day"')
    shown = rehearse(tmp_path, "vote Robin\nnext\n" * 8, "--seat", "jester", "--setup", setup)
    assert "The game is over" in shown.partition("The others play on")[2]
    assert "ends it)>" not in shown.partition("The others play on")[2]


def test_a_silent_person_is_asked_again_when_the_phase_is_extended(tmp_path):
    setup = small(tmp_path, "deals = [{ Goon = 1, Townie = 3 }]")
    shown = rehearse(tmp_path, "next\nkill Ada; final\nexit\n", "--seat", "Goon", "--setup", setup)
    assert "Ada was killed" in shown.partition("Too few orders")[2]


def test_ctrl_c_stops_a_rehearsal_cleanly(tmp_path, monkeypatch):
    def interrupted(prompt):
        raise KeyboardInterrupt

    monkeypatch.setattr("builtins.input", interrupted)
    assert "stopped before its end" in rehearse(tmp_path, "", "--seat", "Cop", "--setup", "c9")


def test_simulated_players_keep_a_game_moving_and_a_stalemate_is_ended(tmp_path):
    # Nobody can kill, and two votes always tie.
    rules = "rules.stalemate_cycles = 2\nfactions.A.goal.out = ['B']\nfactions.B.goal.out = ['A']\n"
    setup = small(tmp_path, rules + 'deals = [{ X = 1, Y = 1 }]\nroles.X.faction = "A"\nroles.Y.faction = "B"')
    shown = rehearse(tmp_path, "", "--setup", setup)
    assert "The host has ended the game" in shown
    assert not any("Too few orders" in mail.read_text(encoding="utf-8") for mail in tmp_path.glob("mail/robin/*.txt"))


@pytest.mark.parametrize(
    ("setup", "seat", "role"),
    [
        ("classic", "sk", "Serial Killer"),
        ("classic", "NINJA", "Ninja"),
        ("matrix6", "bulletproof", "1-shot Bulletproof"),
    ],
)
def test_a_seat_is_dealt_the_role_asked_for(setup, seat, role):
    plan = cast(plan_for(setup), 1, seat)
    assert plan.fixed == {"Robin": role}
    assert any(role in deal and sum(deal.values()) == len(plan.players) for deal in plan.setup.deals)


@pytest.mark.parametrize(("setup", "seat", "words"), [("un-mafia-1", "Rusia", '"Russia"'), ("c9", "Ninja", '"Doctor"')])
def test_a_seat_that_is_not_dealt_is_refused(tmp_path, setup, seat, words):
    with pytest.raises(Problem, match=words):
        cli("demo", "--setup", setup, "--seat", seat, "--out", tmp_path)


def test_the_demo_plays_a_game_on_a_list(tmp_path):
    shown = cli("demo", "--thread", "--out", tmp_path / "mails").output
    assert ("posts:" in shown, "to make a majority" in shown, "The game is over" in shown) == (True, True, True)
    assert list((tmp_path / "mails/thelist").glob("*-post-*.txt"))
