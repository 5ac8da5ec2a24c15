"""A new command needs only its module and its words. Commands register themselves, so this runs in another process."""

import subprocess
import sys

from tests.support.paths import ROOT

PROGRAM = '''
import sys
from pathlib import Path

from mailbot.hosting.commands.context import HostContext, PlayerContext, handler
from mailbot.model.answers import Plain
from mailbot.model.commands import NAME, Form, HostCommand, PlayerCommand, Seated, Spelling


class Wave(PlayerCommand, kind="wave", spellings=[Spelling("wave", "wave, wave back", help='To wave, "wave".')]):
    pass


@handler
def _wave(command: Wave, context: PlayerContext) -> None:
    context.receipt.answers.append(Plain("wave"))


class Hush(HostCommand, form=Form("hush NAME", NAME, "people")):
    """Send a player nothing more."""

    name: Seated


@handler
def _hush(command: Hush, context: HostContext) -> None:
    context.game.person(command.name).muted = True


from tests.support.club import HOST, MemoryClub, cli

with MemoryClub(Path(sys.argv[1])) as club:
    club.configure({"templates": "words"})
    club.start()
    print(club.mail("Rudi", "Wave back").text, club.mail("Rudi", "help").text)
    print(club.mail(HOST, "hush rudi").text, club.mail(HOST, "help").text, cli("hush", "--help").output)
    print("muted:", club.game.person("Rudi").muted)
'''


def test_a_players_and_a_hosts_command_work_from_one_module(tmp_path):
    for name, text in {"answers/wave.txt": "The bot waves.", "words/desk.toml": 'hush = "Hushed."'}.items():
        (path := tmp_path / "words" / name).parent.mkdir(parents=True)
        path.write_text(text)
    run = subprocess.run([sys.executable, "-c", PROGRAM, tmp_path], cwd=ROOT, capture_output=True, text=True)
    wanted = ("The bot waves.", 'To wave, "wave".', "Hushed.", '"hush NAME"', "Send a player nothing", "muted: True")
    assert [words for words in wanted if words not in run.stdout] == [], run.stderr
