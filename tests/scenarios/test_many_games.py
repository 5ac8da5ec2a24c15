import pytest

from mailbot.store.overview import overview


@pytest.fixture
def cards(club):
    return {name: club.start(name=name).to("Rudi")[-1] for name in ("Winter", "Winter 2")}


def orders(club):
    return [game["orders"].get("Rudi") for game in overview(club.worker.config.database)["games"]]


def test_a_reply_goes_to_its_game(club, cards):
    club.reply("Rudi", cards["Winter"], "spy Alf")
    club.reply("Rudi", cards["Winter 2"], "spy Nora")
    assert orders(club) == [["spy Alf"], ["spy Nora"]]


def test_the_subject_can_name_the_game(club, cards):
    club.mail("Rudi", "spy Alf", subject="my move in winter")
    club.mail("Rudi", "", subject="Winter 2: spy Nora")
    assert orders(club) == [["spy Alf"], ["spy Nora"]]


@pytest.mark.parametrize("trust", ["from", "verified"])
def test_otherwise_the_player_is_asked(club, cards, trust):
    club.configure(trust=trust)
    (question,) = club.mail("Rudi", "spy Alf")
    assert ("Winter or Winter 2" in question.text, orders(club)) == (True, [None, None])
    assert "Recorded for Night 1: spy Alf" in club.reply("Rudi", question, "It's for Winter 2, thanks").text
    assert orders(club) == [None, ["spy Alf"]]


def test_a_reply_whose_subject_names_another_game_is_asked_about(club, cards):
    headers = {"In-Reply-To": cards["Winter"].message["Message-ID"]}
    assert "cannot tell" in club.answer("Rudi", "spy Alf", subject="Winter 2", headers=headers)
