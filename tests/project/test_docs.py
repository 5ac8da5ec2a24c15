"""The manual cannot go stale: it names every command and key, its links lead somewhere, and its examples work."""

import dataclasses
import re
import shlex
import tomllib
from importlib import import_module
from pathlib import Path

import pytest
import typer.main

from mailbot.cli import app
from mailbot.files.config import Config, ForumLogin, Mailbox, WebSite
from mailbot.files.game import load_game
from mailbot.files.plan import GameFile
from mailbot.model.commands import HOST_WORDS
from mailbot.model.values import Clock, Hosting, Signup, Venue
from mailbot.parse.lexicon import command_words
from tests.support.club import UN1, cli
from tests.support.paths import ROOT

PAGES = {path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


def page(name):
    return PAGES[ROOT / "docs" / f"{name}.md"]


def test_every_command_is_in_the_manual():
    names = {name for name, command in typer.main.get_command(app).commands.items() if not command.hidden}
    assert [name for name in names - HOST_WORDS.keys() if f"mailbot {name}" not in "".join(PAGES.values())] == []
    assert [word for word in HOST_WORDS.keys() - {"help"} if f"`{word}" not in page("hosts")] == []
    assert [word for word in command_words() - {"rekey", "address"} if f"`{word}" not in page("players")] == []


@pytest.mark.parametrize(
    ("name", "tables"),
    [
        ("game-file", [GameFile, Clock, Hosting, Signup]),
        ("mailbox", [Config, Mailbox]),
        ("threads", [Venue]),
        ("web", [WebSite]),
        ("on-a-forum", [ForumLogin]),
    ],
)
def test_every_key_is_on_its_page(name, tables):
    keys = [field.name for table in tables for field in dataclasses.fields(table)]
    assert [key for key in keys if not re.search(rf"[`\[.]{key}[`\]]", page(name))] == []


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for target, anchor in re.findall(r'(?:\]\(|src=")([\w./-]*)(?:#([\w-]+))?[)"]', PAGES[path]):
        linked = (path.parent / target).resolve() if target else path
        assert linked.exists(), target
        assert not anchor or re.search(rf"(?im)^#+ {anchor.replace('-', '.')}$", linked.read_text(encoding="utf-8"))
    assert path.name == "README.md" or f"docs/{path.name}" in PAGES[ROOT / "README.md"]


def test_the_example_game_file_can_start(tmp_path):
    (tmp_path / "game.toml").write_text(re.search(r"```toml\n(.*?)```", page("game-file"), re.S)[1])
    assert load_game(tmp_path / "game.toml", by_mail=True).players == ("Rudi", "Nora", "Uma", "Mary Ann")


def test_the_readmes_init_writes_a_game_that_can_start(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("club.csv").write_text("".join(f"{name},{name}@example.org\n" for name in [*UN1, "Bruno"]))
    line = re.search(r"(?m)^mailbot (init .*)$", PAGES[ROOT / "README.md"])[1]
    assert cli(*shlex.split(line)).exit_code == 0
    assert load_game(Path("game.toml"), by_mail=True).players == tuple(UN1)


def test_every_package_goes_into_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = [
        ".".join(p.parent.relative_to(ROOT).parts)
        for top in ("engine", "mailbot")
        for p in ROOT.glob(f"{top}/**/__init__.py")
    ]
    assert set(listed) == {*found, "mailbot.data", "mailbot.templates"}


@pytest.mark.servers
def test_the_python_section_names_what_there_is_and_its_examples_run(winter, monkeypatch):
    _, section = page("architecture").split("### From Python\n")
    rows = re.findall(r"(?m)^\| (`.*?`) \| (`.*?`) \|", section)
    examples = re.findall(r"```python\n(.*?)```", section, re.S)
    assert rows
    assert examples
    for modules, names in rows:
        found = {name for module in re.findall(r"[\w.]+", modules) for name in vars(import_module(module))}
        assert set(re.findall(r"\w+", names)) <= found
    monkeypatch.chdir(winter.folder)
    monkeypatch.setattr("time.time", lambda: winter.now)
    winter.deliver("Rudi", "spy Alf")
    for example in examples:
        exec(example, {})
    assert winter.status["orders"] == {"Rudi": ["spy Alf"]}


def test_every_path_on_the_architecture_page_is_there():
    paths = re.findall(r"`([\w./-]+(?:/|\.py|\.toml|\.txt|\.md))`", page("architecture"))
    assert len(paths) > 40
    assert [p for p in paths if not any((ROOT / top / p).exists() for top in (".", "mailbot"))] == []
