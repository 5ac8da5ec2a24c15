"""Rosters whose players are members of a forum."""

import io

import pytest
from openpyxl import Workbook

from mailbot.errors import BadFile
from mailbot.files.roster import Entrant, read_roster, read_roster_file

TWO = (Entrant("Zoë B", ("forum:Zoë B",)), Entrant("Rudi", ("forum:Rudi",)))


def entrants(text, bare_names=True):
    return read_roster(text, "roster", bare_names=bare_names).entrants


@pytest.mark.parametrize(
    "text",
    [
        "Zoë B\nRudi\n",
        "Name\n\nZoë B\nRudi\nTotal: 2",
        "Our game\nUsername\nZoë B\nRudi",
        "Players\n1. Zoë B\n2) Rudi",
        "Signed up so far:\n# in order\n- @Zoë B\n- @Rudi",
        "1;Zoë B\n2;Rudi",
        "Zoë B, Rudi",
        "```csv\nZoë B\nRudi\n```",
        "forum:Zoë B\nRudi",
        "Timestamp,Real name,What is your forum name?\n1/2/26,Zoë Berg,Zoë B\n1/3/26,R,Rudi",
        "Name,Forum\nZoë Berg,Zoë B\nR,Rudi",
    ],
)
def test_bare_names_are_members(text):
    assert entrants(text) == TWO


@pytest.mark.parametrize("name", ["Nick", "Who", "Count Zero", "1234", "Dr. No", "[X] Bob", "Nameless"])
def test_names_that_look_like_something_else(name):
    assert [own.addresses for own in entrants(f"{name}\nRudi")] == [(f"forum:{name}",), ("forum:Rudi",)]


@pytest.mark.parametrize(
    "text",
    [
        "Name,Time zone,Backup\nAnn,Asia/Tokyo,no\nBen,,yes",
        "Ann\tAsia/Tokyo\nBackups:\nBen",
        "Ann;forum:Ann;Asia/Tokyo\nBackups\nBen",
    ],
)
def test_zones_and_backups(text):
    assert entrants(text) == (Entrant("Ann", ("forum:Ann",), "Asia/Tokyo"), Entrant("Ben", ("forum:Ben",), None, True))


@pytest.mark.parametrize(
    "text",
    [
        "Nora,forum:nora b\nRudi,rudi@example.org",
        "Forum: Mafia games\nName;Contact\nNora;Forum:nora b\nRudi;rudi@example.org",
        "Name,Forum,Email\nNora,forum:nora b,\nRudi,,rudi@example.org",
        "Nora: forum: nora b\nRudi: rudi@example.org",
    ],
)
def test_contacts_beside_addresses(text):
    assert entrants(text, False) == (Entrant("Nora", ("forum:nora b",)), Entrant("Rudi", ("rudi@example.org",)))


def test_a_title_is_set_apart_by_an_empty_line():
    roster = read_roster("Winter game\n\nAnn\nBen\nCy", "roster", bare_names=True)
    assert (len(roster.entrants), roster.skipped) == (3, ("Winter game",))
    assert len(entrants("Ann\n\nBen\n\nCy\n\nDee")) == len(entrants("Ann\n\nBackups\nBen\nCy\nDee")) == 4


def test_a_player_with_both():
    [nora] = entrants('Nora,"forum:nora_b; nora@example.org"', False)
    assert nora.addresses == ("forum:nora_b", "nora@example.org")


def test_a_workbook_of_names():
    book, file = Workbook(), io.BytesIO()
    for name in ("Name", "Zoë B", "Rudi"):
        book.active.append([name])
    book.save(file)
    assert read_roster_file(file.getvalue(), "club.xlsx", bare_names=True).entrants == TWO


@pytest.mark.parametrize(
    ("text", "bare_names", "fault"),
    [
        ("", True, "no name in it"),
        ("Ann\nBen", False, "no mail address in it"),
        ("Ann,Berg\nBen,Ott", True, "Add a first row of headings"),
        ("Name,Backup\nAnn,no\n,yes", True, "line 3"),
    ],
)
def test_what_is_not_certain_is_named(text, bare_names, fault):
    with pytest.raises(BadFile, match=fault):
        entrants(text, bare_names)
