"""What an export holds, and what `verify` makes of a changed one."""

import json
import tomllib

import pytest

from mailbot.errors import BadFile
from mailbot.fairness.export import export_text
from mailbot.fairness.verify import verify
from mailbot.files.game import load_game
from mailbot.play import as_json, play
from tests.support.club import HOST, write_toml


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
