"""Every kind of command, notice and refusal has its handler and its words."""

import ast
import re
import tomllib
from importlib import metadata
from typing import get_args

import pytest

from engine.events import Event, Kind
from engine.orders import Reason, Refusal
from mailbot.files.setups import load_setup, locate
from mailbot.hosting.commands.context import execute
from mailbot.hosting.commands.player.requests import Show
from mailbot.model.absences import Absence
from mailbot.model.answers import Paragraph, Plain
from mailbot.model.commands import COMMANDS, HOST_WORDS, PLAYER_WORDS
from mailbot.model.notes import Note, NoteKind
from mailbot.model.notices import News, ProofsVoid
from mailbot.parse.host_line import read_line
from mailbot.render.templates import _environment, render
from tests.support.club import cli
from tests.support.paths import ROOT

TEMPLATES = ROOT / "templates"
SETUP = load_setup(locate("un-mafia-1")).setup


def keys_of(*catalogues):
    return sorted(key for name in catalogues for key in tomllib.loads((TEMPLATES / f"words/{name}.toml").read_text()))


def descendants(kind):
    return [found for child in kind.__subclasses__() for found in (child, *descendants(child))]


def test_every_kind_has_its_words_and_all_words_their_kind():
    assert keys_of("events") == sorted(get_args(Kind))
    assert keys_of("refusals", "desk_refusals") == sorted(get_args(Reason))
    assert keys_of("notes") == sorted(get_args(NoteKind))
    assert keys_of("desk") == sorted([*HOST_WORDS, "propose", "awaiting"])
    mails = {news.template for news in descendants(News) if news is not ProofsVoid and not news.__subclasses__()}
    assert mails | {"probe"} == {path.stem for path in TEMPLATES.glob("mail/*.txt")}
    source = "".join(path.read_text("utf-8") for path in ROOT.glob("mailbot/hosting/**/*.py"))
    plain = {name for call in re.findall(r"Plain\((.*)\)", source) for name in re.findall(r'(?<!== )"(\w+)"', call)}
    views = {word for word, (_, kind) in PLAYER_WORDS.items() if kind is Show}
    answers = {kind.template for kind in descendants(Paragraph) if kind is not Plain}
    assert answers | plain | views == {path.stem for path in TEMPLATES.glob("answers/*")}


def test_all_words_can_be_said():
    def said(catalogue, macro, value):
        return getattr(_environment("").get_template(f"words/{catalogue}.txt").module, macro)(value, SETUP).strip()

    names = {"inherited": ("shield",), "rolled": (), "restricted": ("vote",)}
    facts = {"role": "USA", "text": "some words", "outcome": "done", "step": "N1"}
    events = [Event(kind, names=names.get(kind, ()), **facts) for kind in get_args(Kind)]
    refusals = [Refusal(reason, name="N1", names=("N2",)) for reason in get_args(Reason)]
    notes = [Note(kind, "Rudi", "join", refusals[0], absence=Absence(1, 2)) for kind in get_args(NoteKind)]
    for catalogue, macro, values in (
        ("events", "tell", events),
        ("refusals", "why", refusals),
        ("notes", "note", notes),
    ):
        assert [value for value in values if len(said(catalogue, macro, value)) < 5] == []


def test_a_host_can_reword_one_entry(tmp_path):
    (tmp_path / "words").mkdir()
    (tmp_path / "words/refusals.toml").write_text('self = "Not {{ verb }} on yourself, ambassador."')
    words = [render("parts/why.txt", str(tmp_path), r=Refusal(r, verb="spy"), setup=SETUP) for r in ("self", "no_team")]
    assert words == ['Not "spy" on yourself, ambassador.', "You have no team to talk to."]


def test_every_command_has_a_handler():
    assert [kind for kind in COMMANDS.values() if execute.dispatch(kind) is execute.dispatch(object)] == []


@pytest.mark.parametrize("word", HOST_WORDS)
def test_one_definition_gives_a_commands_grammar_help_and_command_line(word):
    form = HOST_WORDS[word].form
    assert read_line(form.example).word == word
    assert word == "help" or f'"{form.example}"' in render("parts/host_help.txt")
    if form.shell:
        assert HOST_WORDS[word].__doc__[:-1] in " ".join(cli(word, "--help").output.split())


def test_all_sql_is_in_the_store():
    for path in set(ROOT.glob("mailbot/**/*.py")) - set(ROOT.glob("mailbot/store/**/*.py")):
        calls = [node.func for node in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(node, ast.Call)]
        used = {call.attr for call in calls if isinstance(call, ast.Attribute)}
        assert used.isdisjoint({"execute", "executemany", "executescript", "table", "query"}), path


def test_version():
    assert cli("--version").output == f"mailbot {metadata.version('mailbot')}\n"
