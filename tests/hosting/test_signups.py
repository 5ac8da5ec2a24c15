"""A game's whole life: from sign-up to a verified export."""

import re
import tomllib

import pytest

from mailbot.errors import BadFile, Problem
from mailbot.fairness.verify import verify
from tests.support.club import DAY, HOST, UN1, UN2, cli, write_toml


def open_signups(club, **changes):
    club.configure(trust="verified")
    return club.start(**{"players": None, "backups": None, "roles": {}, "seed": None} | changes)


def sign_up(club, name, part="join", sender=None):
    (question,) = club.mail(sender or name, f"Hello!\n\n{part} as {name}")
    return club.reply(sender or name, question, "yes")


def say(club, name, text):
    return club.reply(name, club.since().to(name)[-1], text)


@pytest.mark.mail
def test_a_place_needs_a_confirmed_address(club):
    assert "join as YOUR NAME" in open_signups(club).to(HOST).text
    (question,) = club.mail("Rudi", "", subject="join as Rudi")
    club.mail("Rudi", "yes")
    club.reply("Rudi", question, "I am away")
    assert club.status["in_play"] == []
    assert "1 of 11 seats" in club.reply("Rudi", question, "yes").text
    assert "already, as Rudi" in say(club, "Rudi", "join as Rudolf").text
    say(club, "Rudi", "quit")
    assert club.status["in_play"] == []


@pytest.mark.mail
@pytest.mark.parametrize(
    "name", ["rúdi", "Rudy", "Rudi2", "Rud", "Rudі", "Japan", "Rusia", "UK", "Vote", "spy", "nobody", "Maybe"]
)
def test_a_name_that_could_be_confused_is_refused(club, name):
    open_signups(club)
    sign_up(club, "Rudi")
    assert "could be taken for" in club.answer("other@example.org", f"join as {name}")


@pytest.mark.mail
@pytest.mark.parametrize(
    "name", ["Al: the Great", "Olga, my friend told me to", "Kill Bill", "Olga; vote Rudi", "I vote Rudi"]
)
def test_a_name_that_holds_a_colon_a_comma_or_an_order_is_refused(club, name):
    open_signups(club)
    sign_up(club, "Rudi")
    assert "hard to tell from an order" in club.answer("other@example.org", f"join as {name}")


@pytest.mark.mail
@pytest.mark.parametrize("name", ["A Quiet Owl", "an owl", "St. Louis", "Night Watch", "Rudi's Ghost Twin"])
def test_a_name_is_kept_as_it_is_written(club, name):
    open_signups(club)
    sign_up(club, name, sender="other@example.org")
    assert club.status["in_play"] == [name]
    assert "the name that you want" in club.answer("third@example.org", "join as a player")


@pytest.mark.mail
@pytest.mark.parametrize("text", ["join as Olga - thanks", "Join as Olga. Looking forward to it"])
def test_a_remark_is_no_part_of_a_name(club, text):
    open_signups(club)
    club.reply("Olga", club.mail("Olga", text)[0], "yes")
    assert club.status["in_play"] == ["Olga"]


@pytest.mark.mail
def test_of_two_who_want_one_name_the_first_to_confirm_has_it(club):
    open_signups(club)
    (question,) = club.mail("other@example.org", "join as Rudi")
    sign_up(club, "Rudi")
    assert "could be taken for" in club.reply("other@example.org", question, "yes").text


@pytest.mark.mail
def test_the_host_can_limit_who_may(club):
    open_signups(club, signup={"allow": ["@club.example", "Rudi@example.org"]})
    assert not club.mail("Nora", "join as Nora")
    sign_up(club, "Rudi")
    sign_up(club, "Dave", sender="dave@club.example")
    assert club.status["in_play"] == ["Rudi", "Dave"]


def play_out(club):
    """Everyone votes for the first in play, and the team invades the last who is not of it."""
    while not (game := club.game).state.over:
        state = game.state
        names = [state.name(seat) for seat in state.in_play]
        outsiders = [state.name(seat) for seat in state.in_play if state.seats[seat].faction != "Secret Alliance"]
        for name in names:
            night = "pass" if name in outsiders else f"invade {outsiders[-1]}"
            say(club, name, f"{night}\nfinal" if state.phase.is_night else f"vote {names[0]}")
        if club.game.state.turn == state.turn:
            club.deadline_passes()


@pytest.mark.mail
@pytest.mark.parametrize(("setup", "names"), [("un-mafia-1", UN1), ("un-mafia-2", UN2)])
def test_from_sign_up_to_a_verified_export(club, setup, names):
    open_signups(club, setup=setup, seed=5)
    for name in ("Bruno", "Mirela"):
        sign_up(club, name, "backup")
    for name in names:
        sent = sign_up(club, name)
    (commitment,) = set(re.findall(r"\b[0-9a-f]{64}\b", sent.text))
    assert all(commitment in sent.to(name).text and "== The night ==" in sent.to(name).text for name in names)
    assert "table is full" in club.answer("Zed", "join as Zed")
    with pytest.raises(Problem, match="not been played to its end"):
        cli("export", "--config", club.config)

    say(club, "Rudi", "quit")
    sign_up(club, "Quentin", "backup")
    say(club, HOST, "pause")
    club.wait(3 * DAY)
    say(club, HOST, "resume\nresolve N1")
    say(club, "Uma", "vote Bruno")
    say(club, HOST, "resolve D1")
    assert "Bruno" not in club.status["in_play"]
    say(club, HOST, "undo D1\nreplace Uma with Quentin")
    play_out(club)

    closing = club.since().to("Bruno")[-1]
    assert all(
        f"{seat.player} was {seat.role}" in closing.text.replace("the USA", "USA") for seat in club.game.state.seats
    )
    assert "The seed was 5" in closing.text
    path = club.folder / "export.toml"
    cli("export", "Winter", "--out", path, "--config", club.config)
    assert path.read_bytes() == next(closing.message.iter_attachments()).get_payload(decode=True)
    assert "example.org" not in path.read_text()
    assert commitment in cli("verify", path, "--commitment", commitment).output

    for tamper in TAMPERINGS:
        table = tomllib.loads(path.read_text())
        tamper(table)
        with pytest.raises(BadFile):
            verify(write_toml(club.folder / "changed.toml", table))


def swap_roles(table):
    table["roles"]["Chloe"], table["roles"]["Enzo"] = table["roles"]["Enzo"], table["roles"]["Chloe"]


TAMPERINGS = [
    swap_roles,
    lambda table: table.update(seed=6),
    lambda table: table.update(roles=dict(reversed(table["roles"].items()))),
    lambda table: table["rules"].update(spy_by_nation=False),
    lambda table: table["record"].update(salt="00" * 16),
    lambda table: table["record"].update(fixed=table["roles"]),
    lambda table: table["record"]["winners"].append("Nobody"),
    lambda table: table["rolls"].update(N1=table["rolls"].get("N1", 0) % 6 + 1),
    lambda table: table["orders"].update(D2=[]),
]


@pytest.mark.mail
@pytest.mark.parametrize("wish", ["Join as Zed. Thanks!", "join Winter as Zed", "Can I join as Zed?"])
def test_a_wish_as_people_write_it(club, wish):
    open_signups(club)
    (question,) = club.mail("Zed", wish)
    (again,) = club.reply("Zed", question, "Sounds good")
    club.reply("Zed", again, "Yes, Zed")
    assert club.status["in_play"] == ["Zed"]


@pytest.mark.mail
def test_a_wish_without_a_name_is_shown_the_form(club):
    open_signups(club)
    assert all("join as YOUR NAME" in club.answer("Zed", wish) for wish in ("join", "join as a backup"))


@pytest.mark.mail
def test_a_line_about_joining_takes_no_mail_from_its_own_game(winter):
    winter.start(name="Spring", players=None, backups=None, roles={}, host="other@example.org")
    winter.mail("Rudi", "spy Nora\njoin as Rudi")
    assert winter.status["orders"] == {"Rudi": ["spy Nora"]}
    assert "| join as NAME" in winter.mail(HOST, "announce: Spring is open! Write\njoin as NAME").to("Uma").text
    assert "confirm" not in winter.answer("Uma", "status")
    assert "in Spring" in winter.answer("Uma", "join as Uma")


@pytest.mark.mail
@pytest.mark.parametrize("wish", ["Hi, count me in!", "/in", "I'd love to play if there is still room."])
@pytest.mark.parametrize("answer", ["Yes, that's me!", "Yep, sign me up."])
def test_a_sign_up_in_a_players_own_words(club, wish, answer):
    open_signups(club)
    (question,) = club.mail("Rudi", wish, headers={"From": "Rudi Reed <rudi@example.org>"})
    club.reply("Rudi", question, answer)
    assert club.status["in_play"] == ["Rudi"]


@pytest.mark.mail
@pytest.mark.parametrize("text", ["Count me out.", "I can't join this time.", "Maybe next game!", "Cheap watches here"])
def test_what_asks_for_no_place_gets_no_question(club, text):
    open_signups(club)
    assert club.mail("Rudi", text) == []
