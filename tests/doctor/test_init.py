"""`mailbot init`, and rosters however they are saved."""

import re
from pathlib import Path

import pytest

from mailbot.errors import BadFile, Problem
from mailbot.files.config import load_config
from mailbot.files.game import load_game
from mailbot.files.roster import Entrant, read_roster
from mailbot.files.text import decode
from tests.support.club import HOST, UN1, address, cli

ROWS = "".join(f"{name},{address(name)}\n" for name in [*UN1, "Bruno", "Mirela"])
TWO = (Entrant("Zoë B", ("zoe@example.org",)), Entrant("Rudi", ("rudi@example.org",)))


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def init(*arguments, bot="un@gmail.com", **options):
    return cli("init", "--address", bot, "--host", HOST, *arguments, **options)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "Zoë B,zoe@example.org\nRudi,rudi@example.org",
        "NAME;E-MAIL\r\nZoë B;ZOE@EXAMPLE.ORG\r\n;\r\n\r\nRudi;rudi@example.org\r\n",
        "Winter, ask host@example.org\t\n\nemail\tname\nzoe@example.org\tZoë B\nrudi@example.org\tRudi\n",
        "Our club\n1,zoe@example.org,Zoë B\n2,rudi@example.org,Rudi\nTotal,2\n",
        'sep=;\n"Timestamp";"Real name";"Nickname";"Email Address"\n1/2/26;Z;Zoë B;zoe@example.org\n1;R;Rudi;rudi@example.org',  # noqa: E501
        "Zoë B <zoe@example.org>\nRudi <rudi@example.org>\n",
        '"Zoë B" <zoe@example.org>, Rudi <rudi@example.org>',
        "Zoë B: zoe@example.org\nRudi rudi@example.org\nRudi rudi@example.org",
        "Zoë B , <zoe@example.org>\nRudi , mailto:rudi@example.org",
    ],
)
def test_a_roster_reads_the_same_however_it_is_saved(text, encoding):
    assert read_roster(decode(text.encode(encoding)), "roster").entrants == TWO


@pytest.mark.parametrize(
    "text",
    [
        'Backup?,Time Zone,Name,Email\nno,asia/tokyo,Japan,"a@x.org; b@x.org"\nTRUE,,"Berg, Rudi",r@x.org',
        "Japan;a@x.org;b@x.org;Asia/Tokyo;player\nBerg, Rudi;r@x.org;;;Backup",
        "Name\tEmail\tEmail 2\tZone\nJapan\ta@x.org\tb@x.org\tAsia/Tokyo\nBackups:\nBerg, Rudi\tr@x.org",
    ],
)
def test_zones_backups_and_second_addresses(text):
    expected = (Entrant("Japan", ("a@x.org", "b@x.org"), "Asia/Tokyo"), Entrant("Berg, Rudi", ("r@x.org",), None, True))
    assert read_roster(text, "roster").entrants == expected


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("", "no mail address in it"),
        ("PK\x03\x04 a@b", "Save it as CSV"),
        ("Ann,a@x.org\nBen,b.x.org", 'line 2: "Ben b.x.org" has no mail address'),
        ("Ann,a@x.org\n,b@x.org", "line 2: b@x.org has no name"),
        ("Ann,a@x.org\nBen,ben b@x.org", "line 2: .* is not a mail address"),
        ("Ann,a@x.org\nann,b@x.org", "line 2: ann is there twice"),
        ("Ann,Berg,a@x.org", "Add a first row of headings"),
        ("name,email,backup\nAnn,a@x.org,maybe", "line 2: .* whether Ann is a backup"),
        ("name,email,zone\nAnn,a@x.org,Berlin", 'Did you mean "Europe/Berlin"'),
    ],
)
def test_what_is_not_certain_is_named(text, fault):
    with pytest.raises(BadFile, match=fault):
        read_roster(decode(text.encode()), "roster")


@pytest.mark.parametrize(
    ("bot", "provider"),
    [
        ("Un@GoogleMail.com", "gmail"),
        ("un@hotmail.co.uk", "microsoft"),
        ("un@fastmail.de", "fastmail"),
        ("un@me.com", "icloud"),
        ("un@yahoo.com.br", "yahoo"),
    ],
)
def test_flags_write_files_that_check_accepts(bot, provider, monkeypatch):
    monkeypatch.setenv("MAILBOT_PASSWORD", "hunter2")
    Path("club.csv").write_text(ROWS, encoding="utf-16")
    assert "2 backups: Bruno and Mirela" in init("--roster", "club.csv", bot=bot).output
    assert cli("check", "mailbot.toml", "game.toml").exit_code == 0
    mail = load_config(Path("mailbot.toml")).mail
    assert (mail.known_provider, mail.sending_provider, bool(mail.oauth)) == (
        provider,
        provider,
        provider == "microsoft",
    )
    assert load_game(Path("game.toml"), by_mail=True).players == tuple(UN1)
    assert "hunter2" not in Path("mailbot.toml").read_text()


@pytest.mark.parametrize("first", ["paste\n", ""])
def test_questions_and_a_pasted_roster(first):
    answers = ["un", "un@example.org", "", "imap.example.org", "smtp.example.org:587", HOST, 'The "Cold" War', "", ""]
    said = cli("init", input="\n".join(answers) + f"\n{first}Name,Email\n\n{ROWS}.\n").output
    assert '"un" is not a mail address' in said
    assert load_config(Path("mailbot.toml")).mail.smtp == "smtp://smtp.example.org:587"
    assert load_game(Path("game.toml"), by_mail=True).file.name == 'The "Cold" War'


def test_the_commented_keys_work_once_uncommented():
    init("--roster", "-", input=ROWS)
    before = load_game(Path("game.toml")).clock
    for path in map(Path, ("game.toml", "mailbot.toml")):
        path.write_text(re.sub(r"(?m)^# ([a-z_]+ = )", r"\1", path.read_text()))
    assert load_game(Path("game.toml")).clock == before
    assert load_config(Path("mailbot.toml")).mail.daily_limit == 500


def test_no_roster_leaves_the_players_to_sign_up():
    assert "sign up by mail" in init().output
    assert load_game(Path("game.toml")).players == ()


def test_a_short_roster_is_kept_and_its_fault_named():
    with pytest.raises(Problem, match="there are 2 players"):
        init("--roster", "-", input="Ann,a@x.org\nBen,b@x.org")
    assert 'Ben = "b@x.org"' in Path("game.toml").read_text()


def test_nothing_is_overwritten_unasked():
    init()
    first = Path("mailbot.toml").read_text()
    for arguments in ((), ("--game", "second.toml")):
        with pytest.raises(Problem, match="--force"):
            init(*arguments, bot="un@me.com")
    assert "kept mailbot.toml" in cli("init", "--host", HOST, "--game", "second.toml").output
    assert Path("mailbot.toml").read_text() == first
    init("--force", bot="un@me.com")
    assert load_config(Path("mailbot.toml")).mail.address == "un@me.com"


def test_a_missing_answer_names_its_flag_and_writes_nothing():
    with pytest.raises(Problem, match="--imap"):
        init(bot="un@example.org", input="")
    with pytest.raises(Problem, match="--host"):
        cli("init", "--address", "un@gmail.com", "--roster", "-", input="Ann <a@x.org>")
    assert not list(Path().iterdir())


@pytest.mark.parametrize("name", ["★Star★", "×X×", "Çağla", "🔥🔥 Bob", "李明"])
def test_valid_utf_8_is_never_taken_for_anything_else(name):
    assert decode(f"{name},a@example.org\n".encode()) == f"{name},a@example.org\n"


def test_it_says_which_setup_it_chose_and_how_the_night_is_read():
    said = init().output
    assert all(words in said for words in ("UN Mafia I (un-mafia-1)", "in order of time", 'resolution = "precedence"'))
    said = init("--setup", "matrix6", "--force").output
    assert ("(matrix6)" in said, "precedence" in said) == (True, False)


def test_a_host_on_the_roster_is_told_how_to_play_and_can():
    rows = ROWS.replace(address("Rudi"), HOST)
    with pytest.raises(Problem, match="host_plays = true"):
        init("--roster", "-", input=rows)
    init("--roster", "-", "--host-plays", "--force", input=rows)
    assert load_game(Path("game.toml"), by_mail=True).file.hosting.host_plays


@pytest.mark.parametrize("count", [3, 7, 13])
def test_a_setup_with_no_deal_gets_one_to_uncomment(count):
    Path("club.csv").write_text("".join(ROWS.splitlines(keepends=True)[:count]))
    with pytest.raises(Problem, match=r"\[deal\]"):
        init("--setup", "classic", "--roster", "club.csv")
    text = re.sub(r"(?m)^# (\[deal\]|\w+ = \d+)$", r"\1", Path("game.toml").read_text())
    Path("game.toml").write_text(text)
    assert sum(load_game(Path("game.toml"), by_mail=True).setup.deals[0].values()) == count
    Path("game.toml").write_text(text.replace("[deal]", "[deal]\nTracker = 1"))
    with pytest.raises(BadFile, match=f"deal: this has {count + 1} roles for {count} players"):
        load_game(Path("game.toml"), by_mail=True)


@pytest.mark.parametrize("by_flags", [True, False], ids=["flags", "questions"])
def test_a_classic_games_usual_choices(tmp_path, monkeypatch, by_flags):
    monkeypatch.chdir(tmp_path)
    if by_flags:
        given = (
            "--address un@gmail.com --host you@example.org --setup classic --hammer --day-start --day 10d --night 48h"
        )
        cli("init", *given.split())
    else:
        cli("init", input="un@gmail.com\nyou@example.org\n\nclassic\n\n\n\nmaybe\ny\nyes\n10 days\n2d\n")
    text = (path := tmp_path / "game.toml").read_text("utf-8")
    path.write_text(re.sub(r"(?m)^# (\[deal\]|[A-Za-z_]+ = [\dtf]|prod_after|opening|rules)", r"\1", text), "utf-8")
    plan = load_game(path, by_mail=True)
    rules = plan.setup.rules
    assert (rules.hammer, rules.first_phase, plan.clock.day, plan.clock.night) == (True, "day", 864_000, 172_800)
    assert (rules.closed, rules.extend_requests, plan.file.hosting.prod_after) == (True, 0, 172_800)
