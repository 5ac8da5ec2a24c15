"""Game and configuration files: wrong ones, and right ones saved oddly."""

from dataclasses import dataclass

import pytest
import tomli_w

from mailbot.errors import BadFile, Problem
from mailbot.files.config import load_config
from mailbot.files.game import load_game
from mailbot.files.shape import Shaper
from mailbot.model.values import Clock
from tests.support.club import BOT, UN1, address, cli, game_table, write_toml

PLAYERS = {name: address(name) for name in UN1}
MAIL = {"address": BOT, "imap": "imaps://imap.example.org", "smtp": "smtps://smtp.example.org"}


def renamed(old, new):
    return {"players": {new if name == old else name: mail for name, mail in PLAYERS.items()}, "roles": None}


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"hots": "x"}, ["hots", 'Did you mean "host"']),
        ({"players": dict(list(PLAYERS.items())[:10]), "roles": None}, ["players:", "10 players", "takes 11"]),
        (renamed("Alf", "rúdi"), ["players.Rudi", "same as players.rúdi"]),
        (renamed("Alf", "Japan"), ["players.Japan", "taken for"]),
        (renamed("Alf", "Final"), ["players.Final", "taken for"]),
        ({"players": PLAYERS | {"Alf": "Rudi@example.org"}}, ["players.Rudi", "also the address of players.Alf"]),
        ({"players": PLAYERS | {"Alf": "alf at example"}}, ["players.Alf", "not a mail address"]),
        ({"host": BOT}, ["host:", "bot's own address"]),
        ({"host": PLAYERS["Alf"]}, ["players.Alf", "host_plays = true"]),
        ({"host": None}, ["host:", "needs this key"]),
        ({"clock": {"timezone": "America/NewYork City"}}, ["clock.timezone", "America/New_York"]),
        ({"clock": {"night": 24}}, ["clock.night", '"24h"']),
        ({"clock": {"ends_at": "25:00"}}, ["clock.ends_at", '"23:00"']),
        ({"rules": {"spy_by_nations": False}}, ["rules.spy_by_nations", "spy_by_nation"]),
        ({"rules": {"max_extensions": -1}}, ["rules.max_extensions", "from 0"]),
        ({"setup": "un-mafia-one"}, ["setup:", "un-mafia-"]),
        ({"backups": None}, ["backups:", "needs 1"]),
        ({"roles": {"Rudi": "Rusia"}}, ["roles.Rudi", 'Did you mean "Russia"']),
        ({"roles": {"Rudy": "Russia"}}, ["roles.Rudy", 'Did you mean "Rudi"']),
        ({"roles": {"Rudi": "Russia", "Alf": "Russia"}}, ["roles:", "too much of Russia"]),
        ({"orders": {"N1": ["Rudi: spy Alf"]}}, ["orders:", "play"]),
        ({"seed": "seven"}, ["seed:", "whole number"]),
        ({"players": ["Rudi"]}, ["players:", "must be a table"]),
    ],
)
def test_a_wrong_game_file_names_the_file_the_key_and_the_fix(tmp_path, changes, words):
    with pytest.raises(BadFile) as refusal:
        load_game(write_toml(tmp_path / "winter.toml", game_table() | changes), by_mail=True, bot=BOT)
    assert all(word in str(refusal.value) for word in ["winter.toml", *words]), refusal.value


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ({"mail": MAIL | {"pasword": "hunter2"}}, ["mail.pasword", "no such key"]),
        ({"mail": MAIL | {"imap": "imap.example.org"}}, ["mail.imap", "imaps://"]),
        ({"mail": MAIL | {"smtp": "smtps://me:hunter2@smtp.example.org"}}, ["mail.smtp", "login"]),
        ({"mail": MAIL | {"trust": "form"}}, ["mail.trust", 'Did you mean "from"']),
        ({"mail": MAIL | {"ca_file": "none.pem"}}, ["mail.ca_file", "does not exist"]),
    ],
)
def test_a_wrong_configuration_is_refused_without_repeating_secrets(tmp_path, table, words):
    with pytest.raises(BadFile) as refusal:
        load_config(write_toml(tmp_path / "mailbot.toml", table))
    assert all(word in str(refusal.value) for word in words), refusal.value
    assert "hunter2" not in str(refusal.value)


def test_a_name_written_twice_is_found_by_its_line(tmp_path):
    (tmp_path / "game.toml").write_text('setup = "un-mafia-1"\n[players]\nRudi = "a@x.org"\nRudi = "b@x.org"\n')
    with pytest.raises(BadFile, match="line 4: Rudi is there twice"):
        load_game(tmp_path / "game.toml")


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.encode("utf-16-be"),
        lambda text: text.replace("\n", "\r").encode("cp1252"),
        lambda text: text.replace('= "', "= “").replace('"\n', "”\n").encode(),
        lambda text: text.replace('"Zoë Ann"', "Zoë Ann").encode(),
        lambda text: (
            text.replace("[players]", "[Players]").replace("setup", "SETUP").replace("Russia", "russia").encode()
        ),
    ],
)
def test_a_game_file_reads_the_same_however_it_is_saved(tmp_path, save):
    text = tomli_w.dumps(game_table({name.replace("Alf", "Zoë Ann"): role for name, role in UN1.items()}))
    (tmp_path / "clean.toml").write_text(text, encoding="utf-8")
    (tmp_path / "odd.toml").write_bytes(save(text))
    clean, odd = load_game(tmp_path / "clean.toml"), load_game(tmp_path / "odd.toml")
    assert (odd.file.players, odd.fixed, odd.setup) == (clean.file.players, clean.fixed, clean.setup)


@dataclass(frozen=True)
class Either:
    wait: int | Clock = 0


@pytest.mark.parametrize(
    ("written", "read", "fault"),
    [
        (3, 3, ""),
        ({"Night": "2h"}, Clock(night=7200), ""),
        ({"nihgt": "2h"}, Clock(), 'wait.nihgt: there is no such key. Did you mean "night"?'),
        ("soon", 0, "wait: this must be a whole number."),
    ],
)
def test_a_key_may_take_one_of_several_forms(written, read, fault):
    shaper = Shaper()
    assert (shaper.build(Either, {"wait": written}), "".join(shaper.faults)) == (Either(read), fault)


def test_a_configuration_without_a_mailbox_cannot_run(tmp_path):
    with pytest.raises(Problem, match=r"no \[mail\], \[forum\] or \[web\] table.*mailbot init"):
        cli("run", "--once", "--config", write_toml(tmp_path / "mailbot.toml", {"database": "x.db"}))
