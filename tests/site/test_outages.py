"""What becomes of forms and links when the site is down, a channel is broken, or a copy is restored."""

import threading
import time

import pytest

from mailbot.channels.clock import Timekeeper
from mailbot.errors import MailboxTrouble
from mailbot.store import backups, submissions
from mailbot.store.db import mark
from mailbot.store.links import Holder
from mailbot.worker.erasure import erase
from mailbot.worker.restore import restore
from tests.support.club import DAY, HOUR
from tests.support.site import SiteClub, new_game


def test_a_form_that_is_still_being_stored_is_not_overtaken_by_the_deadline(seven):
    site, holder = seven.site, Holder("seat", 1, seven.game.person("Gus").contacts[0])
    seven.now, has_its_time = seven.deadline - 1, threading.Event()

    def slow_request():
        with site.doorway.arrival() as at:
            has_its_time.set()
            time.sleep(0.2)
            submissions.add(site.db, holder, "", at, submissions.Submission("kill Toni"))
        site.close()

    (request := threading.Thread(target=slow_request)).start()
    has_its_time.wait()
    seven.wait(5)
    request.join()
    assert (seven.status["phase"], "Toni" in seven.status["in_play"]) == ("D1", False)


@pytest.mark.parametrize(("down_for", "moved"), [(HOUR, False), (2 * DAY, True)])
def test_no_phase_ends_while_the_site_is_down(seven, down_for, moved):
    doorway, deadline = seven.site.doorway, seven.deadline
    with doorway.opened(None):
        seven.run()
    seven.now += down_for
    with doorway.opened(mark(seven.worker.db, "web:served")):
        seven.run()
    assert (seven.status["phase"], seven.deadline) == ("N1", seven.now + 8 * HOUR if moved else deadline)
    assert ("The site was down" in seven.seat("Gus").text) == moved


def test_a_laptop_that_has_slept_believes_its_clock_and_gives_more_time(seven):
    seven.worker.clock = seven.site.doorway.clock = Timekeeper(lambda: seven.now, lambda: 0)
    with seven.site.doorway.opened(seven.now):
        seven.run()
        seven.wait(2 * DAY)
    assert (seven.status["phase"], seven.deadline) == ("N1", seven.now + 8 * HOUR)


def test_a_broken_mailbox_holds_up_only_the_games_that_use_it(served, monkeypatch):
    desk, looks = new_game(served.lobby()).press("Deal and start"), []

    def broken(now):
        looks.append(now)
        raise MailboxTrouble("The mailbox is away.")

    monkeypatch.setattr(served.worker.channels["mail"], "look", broken)
    served.prompt = False
    with pytest.raises(MailboxTrouble):
        served.run()
    waiting, paused = served.seat("Gus").write("kill Toni"), desk.press("Pause")
    served.worker.run_pass(retry=False)
    assert (len(looks), "Done" in paused.again().answer, "is safe" in waiting.again().answer) == (1, True, True)
    served.now += HOUR
    assert "submissions" in served.ailments
    monkeypatch.undo()
    served.run()
    assert "Recorded for Night 1: kill Toni" in waiting.again().answer


def restored(club, copy, *, blind):
    config = club.worker.config
    club.site.close()
    club.worker.__exit__()
    for path in club.folder.glob("mailbot.db*") if blind else ():
        if path.is_file():
            path.unlink()
    restore(config, copy, club.now)
    club.configure()
    club.run()


def test_a_restore_loses_nothing_and_revives_no_link(seven):
    backups.write_copy(seven.worker.config.database, copy := seven.folder / "copy.db")
    seven.seat("Cora").write("investigate Gus")
    seven.seat("Dora").write("cancel keys")
    seven.write_on_page("host", "backup Mirela web")
    mirela = seven.desk().press("Make their links").links["The link of Mirela"]
    seven.resolve()
    seven.seat("Cora").write("vote Gus\nsay: it is Gus")

    def pages():
        found = [
            seven.seat("Cora"),
            seven.seat("Cora", "messages"),
            seven.seat("Dora"),
            seven.get(mirela),
            seven.desk(),
        ]
        return [page.html for page in (*found, seven.public("talk"), seven.public("votes"))]

    before = pages()
    restored(seven, copy, blind=False)
    assert pages() == before


def test_after_a_restore_with_no_database_the_players_are_told_and_get_time(seven):
    seven.seat("Dora").write("cancel keys")
    seven.seat("Cora").write("investigate Gus")
    seven.now += DAY
    restored(seven, backups.folder_of(seven.worker.config.database) / backups.LATEST, blind=True)
    assert (seven.status["phase"], seven.status["orders"], seven.seat("Dora").status) == ("N1", {}, 404)
    assert "Please send it again" in seven.seat("Cora").text


def test_erasing_a_game_ends_its_links_and_keeps_its_story(tmp_path):
    with SiteClub(tmp_path, by_mail=["Cora"]) as club:
        club.start()
        club.seat("Gus").write("ask: write to cora@example.org")
        club.write_on_page("host", "end")
        erase(club.worker.config.database, "Winter")
        assert [page.status for page in (club.seat("Gus"), club.desk(), club.public())] == [404, 404, 200]
        assert "cora@" not in "".join(club.worker.db.conn.iterdump())
