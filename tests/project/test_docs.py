"""The manual cannot go stale: it names every command and key, its links lead somewhere, and its examples work."""

import dataclasses
import re
import runpy
import shlex
import tomllib
from importlib import import_module
from pathlib import Path

import pytest

from mailbot.files.config import Config, ForumLogin, Mailbox, OAuth, WebSite
from mailbot.files.game import load_game
from mailbot.files.plan import GameFile
from mailbot.model.values import Clock, Hosting, Signup, Venue
from mailbot.parse.lexicon import command_words
from tests.support.club import UN1, cli
from tests.support.paths import ROOT, examples

PAGES = {path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]}
PAGES[ROOT / "CHANGELOG.md"] = (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")


def page(name):
    return next(text for path, text in PAGES.items() if path.stem == name)


def test_the_generated_pages_are_up_to_date():
    generated = runpy.run_path(ROOT / "docs/generate.py")["pages"]()
    assert {path: PAGES[path] for path in generated} == generated, "make docs"


def test_every_word_of_a_players_is_on_their_page():
    assert [word for word in command_words() - {"rekey", "address", "away"} if f"`{word}" not in page("players")] == []


def test_the_manual_stays_short():
    assert sum(len(text.split()) for text in PAGES.values()) < 28_000


@pytest.mark.parametrize(
    ("name", "tables"),
    [
        ("game-file", [GameFile, Clock, Hosting, Signup]),
        ("configuration", [Config, Mailbox, OAuth, WebSite, ForumLogin]),
        ("threads", [Venue]),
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
    assert path.parent == ROOT or f"({path.relative_to(ROOT).as_posix()})" in PAGES[ROOT / "README.md"]


def test_the_example_game_file_can_start(tmp_path):
    (tmp_path / "game.toml").write_text(re.search(r"```toml\n(.*?)```", page("game-file"), re.S)[1])
    assert load_game(tmp_path / "game.toml", by_mail=True).players == ("Rudi", "Nora", "Uma", "Mary Ann", "Janus")


def test_the_guides_closed_game_can_start(tmp_path):
    (tmp_path / "game.toml").write_text(examples("hosts.md")["closed.toml"])
    setup = load_game(tmp_path / "game.toml", by_mail=True).setup
    assert (setup.sizes, setup.is_closed, setup.rules.hammer) == ([13], True, True)


def test_the_guides_init_writes_a_game_that_can_start(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("club.csv").write_text("".join(f"{name},{name}@example.org\n" for name in [*UN1, "Bruno"]))
    line = re.search(r"(?m)^mailbot (init .*)$", page("by-mail"))[1]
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
    _, section = page("architecture").split("## From Python\n")
    rows = re.findall(r"(?m)^\| (`.*?`) \| (`.*?`) \|", section)
    programs = re.findall(r"```python\n(.*?)```", section, re.S)
    assert rows
    assert programs
    for modules, names in rows:
        found = {name for module in re.findall(r"[\w.]+", modules) for name in vars(import_module(module))}
        assert set(re.findall(r"\w+", names)) <= found
    monkeypatch.chdir(winter.folder)
    monkeypatch.setattr("time.time", lambda: winter.now)
    winter.deliver("Rudi", "spy Alf")
    for example in programs:
        exec(example, {})
    assert winter.status["orders"] == {"Rudi": ["spy Alf"]}


def test_every_path_on_the_architecture_page_is_there():
    paths = re.findall(r"`([\w./-]+(?:/|\.py|\.toml|\.txt|\.md))`", page("architecture"))
    assert len(paths) > 40
    assert [p for p in paths if not any((ROOT / top / p).exists() for top in (".", "mailbot"))] == []
