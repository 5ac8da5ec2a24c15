"""Rosters as sign-up forms and spreadsheets save them. The samples are model-written."""

import io
from datetime import date

import pytest
from openpyxl import Workbook

from mailbot.errors import BadFile
from mailbot.files.game import load_game
from mailbot.files.roster import Entrant, read_roster_file
from tests.support.club import HOST, UN1, address, cli

TWO = (Entrant("Ada", ("ada@example.org",)), Entrant("Bea", ("bea@example.org",)))
FORMS = {
    "Timestamp,Username,What is your forum name?": "2026/12/01 9:10:02 PM GMT+1,{address},{name}",
    "Timestamp,Email Address,What should we call you?,Anything else?": '12/1/2026 21:10:02,{address},{name},"be kind"',
    "ID,Completion time,Email,Name,Your name,Your email": "1,12/1/26 9:01,anonymous,,{name},{address}",
    "ID,Start time,Email,Name,What's your nickname?": "1,12/1/26 9:00,{address},Real Name,{name}",
    "Timestamp,What is your name?,What is your email?,Who invited you?": "1/2/2026,{name},{address},pal@example.org",
    "Timestamp,Email Address,Wie sollen wir dich nennen?": "2026/12/01 9:10:02 PM GMT+1,{address},{name}",
}


def table(headings):
    return [headings, *(FORMS[headings].format(name=e.name, address=e.addresses[0]) for e in TWO)]


def workbook(**sheets):
    book, saved = Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


@pytest.mark.parametrize("headings", FORMS)
def test_a_forms_export_is_read_as_it_is(headings):
    assert read_roster_file("\r\n".join(table(headings)).encode("utf-8-sig"), "form.csv").entrants == TWO
    rows = [[cell or None for cell in line.split(",")] for line in table(headings)]
    assert read_roster_file(workbook(Answers=rows), "form.xlsx").entrants == TWO


def test_two_questions_that_could_each_be_the_name_are_not_guessed():
    with pytest.raises(BadFile, match="not clear"):
        read_roster_file(b"Timestamp,Email,Who are you?,Favourite role?\n1/2/2026,a@example.org,Ada,Cop", "form.csv")


def test_a_workbook_may_have_dates_numbers_and_other_sheets():
    rows = [["Our game"], [], ["When", "Name", "Email", "Backup"], [date(2026, 12, 1), 47, "a@example.org", True]]
    roster = read_roster_file(workbook(Notes=[["Nothing here"]], Players=rows), "club.xlsx")
    assert roster.entrants == (Entrant("47", ("a@example.org",), backup=True),)


@pytest.mark.parametrize(
    ("raw", "fault"),
    [
        (
            workbook(A=[["Ada", "a@example.org"]], B=[["Bea", "b@example.org"]]),
            'several sheets have addresses: "A", "B"',
        ),
        (workbook(A=[["Name", "Email"], ["Ada", "a@example.org"], ["Bea"]]), 'line 3: "Bea" has no mail address'),
        (workbook(A=[["Ada", "a@example.org"]])[:900], "no workbook that can be read"),
        (workbook(), "no mail address in it"),
    ],
    ids=range(4),
)
def test_a_workbook_that_cannot_be_read_says_why(raw, fault):
    with pytest.raises(BadFile, match=fault):
        read_roster_file(raw, "club.xlsx")


def test_init_takes_a_workbook(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "club.xlsx").write_bytes(workbook(Club=[[name, address(name)] for name in [*UN1, "Bruno"]]))
    assert cli("init", "--address", "un@gmail.com", "--host", HOST, "--roster", "club.xlsx").exit_code == 0
    assert load_game(tmp_path / "game.toml").players == tuple(UN1)
