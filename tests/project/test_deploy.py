"""The files in deploy/ keep in step with the command line, the package and their page."""

import json
import re
import shlex
import shutil
import subprocess
import sys
import tomllib

import pytest

from tests.support.club import cli
from tests.support.paths import ROOT

PROGRAM, STATE = "/opt/mailbot/bin/mailbot", "/var/lib/mailbot"
UNIT, DOCKERFILE, COMPOSE, WEB, CRON, PAGE = (
    (ROOT / name).read_text(encoding="utf-8")
    for name in (
        "deploy/mailbot.service",
        "deploy/Dockerfile",
        "deploy/compose.yaml",
        "deploy/compose.web.yaml",
        "deploy/mailbot.cron",
        "docs/deploy.md",
    )
)


def commands():
    """The arguments of each call of mailbot, by the file that makes it."""
    lines = [("unit", line) for line in re.findall(rf"^ExecStart={PROGRAM} (.+)", UNIT, re.M)]
    lines += [("cron", line) for line in re.findall(rf"^(?:\* ){{5}}mailbot {PROGRAM} (.+?) 2>", CRON, re.M)]
    lines += [("page", line) for line in re.findall(r"^(?:bot|docker compose run --rm mailbot) ([^#\n]+)", PAGE, re.M)]
    found = [(source, shlex.split(line)) for source, line in lines]
    for source, text in (("Dockerfile", DOCKERFILE), ("compose", COMPOSE), ("web", WEB)):
        arrays = [json.loads(array) for array in re.findall(r"(?:CMD|command:|test:) (\[.+\])", text)]
        found += [(source, [word for word in words if word not in ("CMD", "mailbot")]) for words in arrays]
    return found


def test_every_file_calls_what_it_should():
    calls = {(source, arguments[0]) for source, arguments in commands()}
    assert calls >= {(source, "run") for source in ("unit", "cron", "Dockerfile", "compose")}
    assert calls >= {
        ("web", "web"),
        ("Dockerfile", "health"),
        ("compose", "health"),
        ("page", "backup"),
        ("page", "restore"),
    }
    assert "run --once" in CRON


@pytest.mark.parametrize("arguments", [arguments for _, arguments in commands()], ids=" ".join)
def test_the_command_line_takes_each_call(arguments):
    assert cli(*arguments, "--help").exit_code == 0


def test_the_image_gets_all_that_is_packaged_and_nothing_else():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    needed = {*project["tool"]["setuptools"]["package-dir"].values(), project["project"]["readme"]}
    needed |= {"pyproject.toml", "requirements-dev.lock", *project["project"].get("license-files", ())}
    copied = {name for line in re.findall(r"^COPY (?!--)(.+)", DOCKERFILE, re.M) for name in line.split()[:-1]}
    patterns = [line for line in (ROOT / ".dockerignore").read_text().splitlines() if not line.startswith("#")]
    assert patterns[0] == "*"
    assert copied == needed == {pattern[1:] for pattern in patterns if pattern.startswith("!")}


def test_nothing_runs_as_root_and_all_share_one_folder():
    assert re.search(r"^USER [1-9]\d*:[1-9]\d*$", DOCKERFILE, re.M)
    assert "\nUser=mailbot\n" in UNIT
    assert f"\nWorkingDirectory={STATE}\n" in UNIT
    assert f"\nWORKDIR {STATE}\n" in DOCKERFILE
    assert f"state:{STATE}\n" in COMPOSE
    assert f"--config {STATE}/mailbot.toml" in CRON


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
def test_systemd_takes_the_unit(tmp_path):
    unit = tmp_path / "mailbot.service"
    unit.write_text(UNIT.replace(PROGRAM, sys.executable))  # it insists on a program that exists
    checked = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert checked.returncode == 0, checked.stderr
    assert unit.name not in checked.stderr  # an unknown key is only a warning
