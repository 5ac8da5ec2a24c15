"""Every release opens and finishes a game that was stored in each earlier format."""

import shutil
from contextlib import closing

import pytest

from mailbot.channels.mail.identity.tokens import message_id
from mailbot.fairness.export import export_text
from mailbot.fairness.verify import verify
from mailbot.store.db import open_database
from mailbot.store.migrations.schema import FORMAT
from tests.support.club import BOT, HOST
from tests.support.paths import FIXTURES


def columns(db):
    return {table.name: list(table.columns_dict) for table in db.tables}


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_stored_game_is_played_to_its_end(club, version):
    shutil.copy(FIXTURES / f"format-{version}.sqlite", club.folder / "mailbot.db")
    db = club.worker.db
    with closing(open_database(club.folder / "new.db")) as new:
        assert columns(db) == columns(new)
    club.now = db.execute("SELECT max(arrived) + 1 FROM mails").fetchone()[0]
    assert (club.status["phase"], "Carl" in club.status["in_play"]) == ("D1", False)

    (receipt,) = [mail for mail in club.run() if mail.subject.startswith("Re:")]
    assert (receipt.to, "vote Chloe" in receipt.text) == ("rudi@example.org", True)
    (token,) = db.execute("SELECT token FROM keys WHERE question != ''").fetchone()
    club.mail("Sonia", "yes", headers={"In-Reply-To": message_id(token, BOT)})
    assert club.status["orders"] == {name: ["vote Chloe"] for name in ("Uma", "Rudi", "Sonia")}
    assert "This waits to be passed on." in club.since().to("Jade").text

    for _ in range(30):
        if club.status["over"]:
            break
        playing = club.status["in_play"]
        votes = dict.fromkeys(playing[1:], f"vote {playing[0]}") if club.status["phase"].startswith("D") else {}
        club.finish_phase(**votes)
    assert club.status["over"]
    assert "set it aside" not in club.since().to(HOST).text
    (club.folder / "export.toml").write_text(export_text(db, club.game), encoding="utf-8")
    assert verify(club.folder / "export.toml", club.game.commitment)
