import pytest

from tests.support.club import DAY, HOST, HOUR, UN1, UN2, cli, moment


def test_preview_changes_nothing_the_dice_included(club):
    club.start(UN2, setup="un-mafia-2")
    club.finish_phase()
    club.orders(Rudi="vote Arlo")
    before = club.game
    (preview,) = club.mail(HOST, "preview")
    assert "Arlo was lynched" in preview.text
    assert club.game == before
    roll = next(line for line in preview.text.splitlines() if "Your die" in line).partition(". ")[2]
    assert roll in club.mail(HOST, "resolve D1").to("Irene").text


def test_a_pause_stops_the_clock_and_gives_the_time_back(club):
    club.start(clock={"ends_at": "any"})
    left = club.deadline - club.now - 1
    assert "paused" in club.mail(HOST, "pause").to("Rudi").text
    assert not club.wait(5 * DAY)
    assert "Recorded" in club.answer("Rudi", "spy Alf")
    club.mail(HOST, "resume")
    assert club.deadline - club.now == left


@pytest.mark.parametrize(
    ("command", "deadline"),
    [
        ("extend 12h", "2026-12-23T11:00-05:00"),
        ("Please extend by 2 days.", "2026-12-24T23:00-05:00"),
        ("deadline 2026-12-24 18:30", "2026-12-24T18:30-05:00"),
        ("deadline 2026-12-24T18:30:00+01:00", "2026-12-24T12:30-05:00"),
        ("deadline tomorrow 9pm", "2026-12-22T21:00-05:00"),
        ("deadline Friday at 08:00", "2026-12-25T08:00-05:00"),
        ("Hi,\n**extend the deadline by 1h**\nThanks", "2026-12-23T00:00-05:00"),
        ("deadline midnight", "2026-12-22T00:00-05:00"),
        ("deadline 11:00", "2026-12-22T11:00-05:00"),
    ],
)
def test_moving_the_deadline(winter, command, deadline):
    assert "moved the deadline" in winter.mail(HOST, command).to("Rudi").text
    assert winter.deadline == moment(deadline)


@pytest.mark.mail
@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("modkill Brazil", "know no"),
        ("modkill Rudi?", "not sure"),
        ("deadline 2020-01-01 10:00", "has passed"),
        ("deadline 2026-13-01 10:00", "Write it like"),
        ("extend", "extend 12h"),
        ("resolve", "resolve N1"),
        ("undo", "undo modkill NAME"),
        ("replace Rudi with Bob", 'no "Bob"'),
        ("player Zed zed@example.org", "backup Zed ADDRESS"),
        ("resolve D1", "not the open phase"),
        ("undo N1", "none yet"),
        ("approve N1", "No result"),
        ("resume", "not paused"),
        ("replace Rudi with Nora", "not a waiting backup"),
        ("outed Rudi", "no rule"),
        ("as Rudi: kill Nora", 'no "kill"'),
        ("address Rudi nora@example.org", "already someone's"),
        ("backup Rudy rudy@example.org", "could be taken for"),
        ("end of story", "could not read"),
        ("thanks!", "no command"),
        ("extend 400d", "not a length"),
        ("extend D1 by 2h", "not the open phase"),
        ("Story for N1:\nThe bombs fell.\nEnd.", "not sure"),
        ("Story time\nThe bombs fell.\nEnd.", "not sure"),
        ("as Rudi\nspy Nora\nEnd.", "read nothing after"),
        ("The bombs fell.\nEnd.", "not sure"),
        ("If he does it again:\n\nmodkill Rudi", "unsure"),
        ("Don't\nmodkill Rudi", "unsure"),
        ("modkill Rudi\nno wait, don't", "unsure"),
        ("Backup address is me@example.net", "could be taken for"),
    ],
)
def test_a_command_that_cannot_apply_changes_nothing_and_says_why(winter, command, words):
    before = winter.game
    (answer,) = winter.mail(HOST, command)
    assert words in answer.text
    assert winter.game == before


def test_a_players_mail_is_never_a_command(winter):
    winter.mail("Rudi", "modkill Nora\npause\nresolve N1\nas Nora: spy Uma")
    assert (len(winter.status["in_play"]), winter.status["paused"], winter.status["orders"]) == (11, False, {})


@pytest.mark.mail
def test_the_hosts_mail_needs_proof_too(winter):
    winter.configure(trust="verified")
    (question,) = winter.mail(HOST, "modkill Rudi")
    assert "Rudi" in winter.status["in_play"]
    winter.reply(HOST, question, "yes")
    assert "Rudi" not in winter.status["in_play"]


def test_resolve_ignores_the_too_few_rule_and_a_late_one_closes_nothing(winter):
    winter.deliver("Chloe", "invade Rudi")
    winter.deliver(HOST, "story: It was a dark night.\n\nend")
    winter.deliver(HOST, "resolve N1")
    winter.deliver("Carl", "save Rudi")
    assert "It was a dark night.\n\nend\n" in winter.run().to("Uma").text
    assert "Rudi" not in winter.status["in_play"]
    winter.mail(HOST, "resolve N1")
    assert winter.status["phase"] == "D1"


def test_a_modkill_reveals_nothing_bequeaths_and_voids_orders(winter):
    winter.mail("Rudi", "spy Carl")
    sent = winter.mail(HOST, "modkill Carl")
    assert "Carl was removed" in sent.to("Uma").text
    assert "Canada" not in sent.to("Uma").text
    assert "Canada is dead" in sent.to("Enzo").text
    assert "lapsed" in sent.to("Rudi").text


@pytest.mark.mail
def test_a_change_of_address(winter):
    assert "You are Russia" in winter.mail(HOST, "address Rudi New@example.net").to("new@example.net").text
    assert not winter.mail("Rudi", "spy Alf")
    assert "Recorded" in winter.answer("new@example.net", "spy Nora")


def test_undo_reopens_with_the_same_orders_and_keeps_later_rulings(winter):
    winter.orders(**dict.fromkeys(UN1, "final") | {"Chloe": "invade Rudi; final"})
    winter.orders(Uma="vote Alf", **{HOST: "replace Nora with Mirela"})
    sent = winter.mail(HOST, "undo N1")
    assert all("reopened Night 1" in sent.to(name).text for name in UN1)
    assert (winter.status["phase"], winter.status["orders"]) == ("N1", {"Chloe": ["invade Rudi"]})
    assert {"Rudi", "Mirela"} <= set(winter.status["in_play"])
    assert winter.deadline >= winter.now + DAY
    assert "Rudi was saved" in winter.finish_phase(Carl="save Rudi").to("Uma").text


def test_a_result_is_held_for_approval_until_its_time_out(club):
    club.start(hosting={"approve": "2h"})
    (held,) = club.finish_phase(Chloe="invade Rudi")
    assert (held.to, "Rudi was killed" in held.text) == (HOST, True)
    assert "had closed" in club.answer("Carl", "save Rudi")
    club.mail(HOST, "as Carl: save Rudi")
    assert "Rudi was saved" in club.mail(HOST, "approve N1").to("Uma").text
    club.finish_phase()
    assert "Day 1 is over" in club.wait(2 * HOUR).to("Uma")[0].subject


def test_end_reveals_everything_and_can_be_undone(winter):
    winter.mail("Rudi", "spy Alf")
    assert "Chloe was China" in winter.mail(HOST, "end").to("Rudi").text
    assert "game is over" in winter.answer("Rudi", "spy Nora")
    winter.mail(HOST, "undo N1")
    assert (winter.status["over"], winter.status["orders"]) == (False, {"Rudi": ["spy Alf"]})


@pytest.mark.mail
def test_the_same_words_on_the_command_line(winter, monkeypatch):
    monkeypatch.setattr("time.time", lambda: winter.now)
    monkeypatch.chdir(winter.folder)
    assert "Entered for Rudi" in cli("as", "Rudi:", "spy", "Nora").output
    assert cli("announce:", "Happy", "holidays").exit_code == 0
    assert cli("modkill", "Brazil").exit_code == 1
    assert cli("host", "backup Quentin q@example.org", "--game", "winter").exit_code == 0
    assert all(words in winter.run().to("Rudi").text for words in ["host has entered"])
    assert "| Happy holidays" in winter.since().to("Uma").text
    assert '"modkill Brazil" (refused)' in cli("log").output


def test_as_runs_to_the_end_of_its_paragraph_and_tell_to_the_closing_commands(winter):
    sent = winter.mail(
        HOST, "as Sonia: watch Nora\nmessage Japan: hi\ntell Uma: Hello.\nPlease write.\n\nok extend 2h, thanks"
    )
    assert winter.status["orders"] == {"Sonia": ["watch Nora", "message Japan: hi"]}
    assert ("| Hello.\n| Please write.\n\n" in sent.to("Uma").text, "moved the deadline" in sent.text) == (True, True)


def test_a_late_extend_does_not_move_the_next_phase(club):
    club.start(rules={"max_extensions": 0})
    first = club.deadline
    club.deliver(HOST, "extend 12h", at=first + 60)
    club.now = first + 120
    assert 'write "undo N1"' in club.run().to(HOST).text
    assert club.deadline == first + DAY


@pytest.mark.mail
def test_those_who_had_gone_can_come_back(winter):
    winter.orders(Rudi="quit", Bruno="quit")
    winter.mail(HOST, "replace Mirela with Rudi\nbackup Bruno bruno@example.org")
    assert ("Rudi" in winter.status["in_play"], winter.status["backups"]) == (True, ["Bruno"])
    winter.finish_phase(Chloe="invade Carl")
    winter.mail("Carl", "quit")
    assert "reopened" in winter.mail(HOST, "undo N1").to("Carl").text


@pytest.mark.parametrize(("pause", "days"), [(HOUR, 0), (DAY, 1)])
def test_a_pause_keeps_the_hour(winter, pause, days):
    first = winter.deadline
    winter.mail(HOST, "pause")
    winter.wait(pause)
    winter.mail(HOST, "resume")
    assert winter.deadline == first + days * DAY
