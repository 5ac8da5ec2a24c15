"""A game on the site and by mail, in which the worker dies again and again."""

from contextlib import closing

import pytest

from mailbot.demo.server import MailServer
from tests.support.saboteur import Saboteur
from tests.support.site import LINK, SiteClub
from tests.support.stories import outcome

ROLES = {"Gus": "Goon", "Cora": "Cop", "Toni": "Townie", "Vera": "Townie", "Emil": "Townie"}


def play(club, make_pass):
    def then(*_):
        club.now += 1
        make_pass()

    club.prompt = False
    then(club.seat("Gus").press("Toni", verb="kill"), club.seat("Cora").write("maybe investigate Gus"))
    then(club.seat("Cora").press("Yes"), club.seat("Vera").write("say: good night"))
    then(club.seat("Cora").write("cancel keys"), club.seat("Emil").write("ask: may I leave?"))
    cora = club.get(LINK.findall(club.since().to("Cora").text)[-1])
    then(club.desk().press("Answer", words="If you must."))
    signup = club.get(club.desk().press("Make one").links["The sign-up link"])
    then(mirela := signup.press("Be a backup", name="Mirela"), club.seat("Emil").write("quit"))
    then(club.desk("preview").press("Save and end Night 1", story="It snowed.").confirm())
    then(cora.again().press("Gus", verb="vote"), club.seat("Vera").write("vote Gus"))
    club.now = club.deadline
    then()
    pages = [cora, cora.follow("Inbox"), mirela.follow("Open my page"), club.desk("messages"), club.public("talk")]
    return [page.again().text.replace(club.game.commitment, "") for page in pages]


def played(folder, share):
    folder.mkdir()
    with SiteClub(folder, by_mail=["Cora"], server=MailServer) as club, pytest.MonkeyPatch.context() as patch:
        patch.setattr("mailbot.hosting.creation.commitment_of", lambda *_: "sealed")
        club.start(ROLES, backups=())
        saboteur = Saboteur(club, share, 1)
        with closing(saboteur.watcher):
            pages = play(club, saboteur.make_pass)
        result = outcome(club)
        result["mails"] = sorted((to, subject, count) for (to, subject, _), count in result["mails"].items())
        result["links"] = club.worker.db.execute("SELECT kind, count(*) FROM links GROUP BY kind").fetchall()
        assert club.status["winners"] == ["Cora", "Toni", "Vera", "Mirela"]
        return (pages, result), saboteur.crashes


@pytest.mark.long
def test_a_crash_at_every_point_of_a_game_on_the_site(tmp_path):
    (calm, _), (troubled, crashes) = played(tmp_path / "calm", 0), played(tmp_path / "troubled", 1)
    assert troubled == calm
    assert min(crashes[point] for point in ("before commit", "after commit", "before send", "after send")) > 2
