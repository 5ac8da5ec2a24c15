"""What holds the layers apart, and keeps every kind of command, notice and refusal whole."""

import ast
import json
import re
import tomllib
from contextlib import closing
from importlib import metadata
from typing import get_args

import pytest

from engine.events import Event, Kind
from engine.orders import Refusal, Request
from engine.reasons import Reason
from mailbot.errors import BadFile, StoreTrouble
from mailbot.fairness.export import export_text
from mailbot.fairness.verify import verify
from mailbot.files.game import load_game
from mailbot.files.setups import load_setup, locate
from mailbot.hosting.commands.bot import Tick
from mailbot.hosting.commands.context import execute
from mailbot.hosting.commands.host.rulings import Modkill
from mailbot.hosting.commands.player.requests import Show
from mailbot.hosting.creation import create
from mailbot.hosting.handle import handle
from mailbot.hosting.unit import Unit
from mailbot.model.answers import Paragraph, Plain
from mailbot.model.commands import COMMANDS, HOST_WORDS, PLAYER_WORDS, Actor
from mailbot.model.notes import Note, NoteKind
from mailbot.model.notices import News, PhaseEnded, ProofsVoid
from mailbot.model.readings import Orders
from mailbot.parse.host_line import read_line
from mailbot.play import as_json, play
from mailbot.render.templates import _environment, render
from mailbot.store import games, journal
from mailbot.store.db import open_in_memory
from tests.support.club import HOST, cli, game_table, write_toml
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
    notes = [Note(kind, "Rudi", "join", refusals[0]) for kind in get_args(NoteKind)]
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


@pytest.fixture
def unit(tmp_path):
    with closing(open_in_memory()) as db:
        create(unit := Unit(db, 1_800_000_000), load_game(write_toml(tmp_path / "game.toml", game_table())))
        unit.notices.clear()
        yield unit


def test_hosting_needs_no_channel_and_each_notice_holds_only_its_audiences_results(unit):
    game = unit.game(1)
    game.timer.extensions = 1
    handle(unit, Actor("player", 1, "Rudi"), Orders((Request("spy", "Alf"),)), int(unit.now))
    handle(unit, Actor("bot", 1), Tick(), game.timer.deadline)
    results = {n.audience.name: n.news.events for n in unit.notices if isinstance(n.news, PhaseEnded)}
    assert len(results) == 13
    assert {name: events[0].role for name, events in results.items() if events} == {"Rudi": "Afghanistan"}


def test_a_player_cannot_give_the_hosts_command(unit):
    with pytest.raises(TypeError):
        handle(unit, Actor("player", 1, "Rudi"), Modkill("Alf"), int(unit.now))
    assert len(unit.game(1).players) == 11


def test_the_journal_holds_commands(winter):
    winter.mail(HOST, "Please modkill rudi, thanks")
    (actor, command, at), _ = journal.commands(winter.worker.db, journal.last_id(winter.worker.db))
    assert (actor, command, at) == (Actor("host", 1, "host"), Modkill("Rudi"), winter.now)


@pytest.mark.parametrize("place", ["$.mood", "$.timer.mood", "$.state.seats[0].mood"])
def test_a_stored_field_that_is_not_known_is_an_error_and_loses_no_mail(winter, place):
    db = winter.worker.db
    db.execute("UPDATE games SET record = json_set(record, ?, 'China')", [place])
    with pytest.raises(StoreTrouble, match=r'cannot be read at "\S*mood".*upgrade') as raised:
        winter.mail("Rudi", "spy Alf")
    assert "China" not in str(raised.value)
    db.execute("UPDATE games SET record = json_remove(record, ?)", [place])
    assert "spy Alf" in winter.run().to("Rudi").text


def test_a_setup_in_a_newer_vocabulary_is_refused(winter):
    winter.worker.db.execute("UPDATE setups SET vocabulary = 3")
    with pytest.raises(StoreTrouble, match="vocabulary 3"):
        games.load(winter.worker.db, 1)


@pytest.fixture
def export(winter):
    winter.finish_phase(Chloe="invade Rudi", Nora="spy Japan", Sonia="message Japan: Is it you?")
    winter.mail(HOST, "modkill Alf\nend")
    return tomllib.loads(export_text(winter.worker.db, winter.game))


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (lambda record: record.update(vocabulary=3), "newer mailbot"),
        (lambda record: record["commands"]["D1"]["rulings"][0].update(mood=1), "record.commands"),
        (lambda record: record["commands"]["N1"]["orders"].pop("Sonia"), "not the commands under"),
        (lambda record: record["commands"]["N1"]["orders"].update(Zed=[{"word": "pass"}]), "Zed"),
        (lambda record: record.update(setup=json.dumps(json.loads(record["setup"]) | {"mood": 1})), "damaged"),
    ],
)
def test_an_export_holds_its_commands_and_vocabulary(tmp_path, export, change, fault):
    assert export["record"]["vocabulary"] == 2
    rulings = [{"kind": "modkill", "name": "Alf"}, {"kind": "end"}]
    assert export["record"]["commands"]["D1"] == {"rulings": rulings, "edition": 2}
    assert verify(write_toml(tmp_path / "export.toml", export))
    change(export["record"])
    with pytest.raises(BadFile, match=fault):
        verify(write_toml(tmp_path / "export.toml", export))


def test_an_export_whose_orders_are_edited_plays_them(tmp_path, export):
    export["orders"]["N1"] = ["Chloe: invade Nora"]
    assert as_json(play(load_game(write_toml(tmp_path / "export.toml", export))))["phases"][0]["dead"] == ["Nora"]


def test_all_sql_is_in_the_store():
    for path in set(ROOT.glob("mailbot/**/*.py")) - set(ROOT.glob("mailbot/store/**/*.py")):
        calls = [node.func for node in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(node, ast.Call)]
        used = {call.attr for call in calls if isinstance(call, ast.Attribute)}
        assert used.isdisjoint({"execute", "executemany", "executescript", "table", "query"}), path


def test_version():
    assert cli("--version").output == f"mailbot {metadata.version('mailbot')}\n"
