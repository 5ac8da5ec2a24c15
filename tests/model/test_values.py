"""Zones, addresses and commands as people write them."""

import re
import subprocess
import sys
from types import SimpleNamespace

import pytest

from mailbot.errors import BadFile, MailboxTrouble
from mailbot.files.config import Mailbox, load_config, password
from mailbot.model.values import address
from mailbot.model.zones import likely_zone, zone


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("PST", "America/Los_Angeles"),
        ("Eastern Time", "America/New_York"),
        ("CEST", "Europe/Berlin"),
        ("GMT+1", "Etc/GMT-1"),
        ("UTC -05:00", "Etc/GMT+5"),
        ("UTC+0", "UTC"),
        ("Berlin", "Europe/Berlin"),
        ("Amerika/New_York", "America/New_York"),
        ("America/Chicgo", "America/Chicago"),
        *(
            (text, "")
            for text in ("CST", "IST", "BST", "AEST", "UTC+5:30", "GMT+15", "Central", "Australia", "Europe/Bern")
        ),
    ],
)
def test_a_zone_is_suggested_rightly_or_not_at_all(written, meant):
    assert likely_zone(written) == meant
    with pytest.raises(ValueError, match=re.escape(f'Did you mean "{meant}"') if meant else "Write it like"):
        zone(written)


def test_a_player_gets_the_same_suggestion(winter):
    assert '"timezone America/Los_Angeles"' in winter.answer("Rudi", "timezone PST")
    assert "Name a city in yours" in winter.answer("Rudi", "timezone GMT+1")
    assert winter.game.person("Rudi").timezone is None


def test_a_domain_has_one_spelling():
    assert {address(f"a@{domain}.example") for domain in ("Bücher", "bu\u0308cher", "xn--bcher-kva")} == {
        "a@xn--bcher-kva.example"
    }
    assert address("a@straße.example") == "a@xn--strae-oqa.example"


@pytest.mark.parametrize("domain", ["x" * 64 + ".example", "example." + "x" * 64, "ü" * 64 + ".example"])
def test_a_label_that_is_too_long_is_no_domain(domain):
    with pytest.raises(ValueError, match="not a mail address"):
        address(f"a@{domain}")


def mailbox(command):
    return Mailbox("un@example.org", "imaps://x", "smtps://x", password_command=command)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (r"C:\Tools\pass.exe show mail", [r"C:\Tools\pass.exe", "show", "mail"]),
        (r'"C:\Program Files\gopass.exe" show "a b"', [r"C:\Program Files\gopass.exe", "show", "a b"]),
        (r"pwsh -File .\bin\get.ps1", ["pwsh", "-File", r".\bin\get.ps1"]),
        (r"\\server\share\get.exe", [r"\\server\share\get.exe"]),
        (r"/opt/my\ tools/get mail#1", ["/opt/my tools/get", "mail#1"]),
    ],
)
def test_password_command_takes_a_windows_path(monkeypatch, command, words):
    monkeypatch.setattr(subprocess, "run", lambda given, **_: SimpleNamespace(stdout="|".join(given)))
    assert password(mailbox(command)).split("|") == words


def test_a_password_command_that_fails_is_worth_another_try():
    with pytest.raises(MailboxTrouble, match="password_command failed"):
        password(mailbox(f'"{sys.executable}" -c "raise SystemExit(1)"'))


def test_a_windows_path_in_double_quotes_is_told_the_fix(tmp_path):
    (path := tmp_path / "mailbot.toml").write_text('[mail]\npassword_command = "C:\\Users\\me\\get.exe"\n')
    with pytest.raises(BadFile, match="single quotes"):
        load_config(path)
