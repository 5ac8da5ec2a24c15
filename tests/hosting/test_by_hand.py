"""Nights that wait for the host: in a whole game by hand, and for one role among refereed ones."""

import pytest

from mailbot.errors import BadFile
from mailbot.fairness.export import export_text
from tests.support.by_hand import CARDS, LAKE, LAKE_ROLES, start_lake, start_tower
from tests.support.club import DAY, HOST, HOUR, address, cli, referee
from tests.support.small_game import COHOST, readers, ruled, start


@pytest.fixture
def tower(club):
    """Night 1 has closed."""
    start_tower(club)
    club.finish_phase(Rudi="order: frighten Uma", Uma="order: look at Rudi")
    return club


@pytest.fixture
def lake(club):
    start_lake(club)
    return club


def verified(club):
    if not club.status["over"]:
        club.mail(HOST, "end")
    (path := club.folder / "export.toml").write_text(export_text(club.worker.db, club.game), encoding="utf-8")
    return cli("verify", path).output


def dead(club):
    return [seat.player for seat in club.game.state.seats if seat.dead]


def test_each_card_goes_to_its_player_alone(club):
    sent = start_tower(club)
    for name, card in CARDS.items():
        assert readers(sent, card["text"].split("\n")[-1]) == {name}
        assert readers(sent, card["role"]) == {name, "Host"}
    assert readers(club.mail("Rudi", "team: Boo.") + club.wait(HOUR), "Boo.") == {"Rudi", "Nora"}


@pytest.mark.parametrize(
    ("written", "recorded"),
    [
        ("order: haunt Uma", ["haunt Uma"]),
        ("Hi!\n\nOrder: haunt Uma\nor Alf, if she is away\n\nThanks,\nRudi", ["haunt Uma / or Alf, if she is away"]),
        ("**Order:** kill Jade?\n- order: don't vote Alf", ["kill Jade?", "don't vote Alf"]),
        ("[b]N1 order: <i>cancel</i> the séance[/b]", ["<i>cancel</i> the séance"]),
        ("order:\nhaunt Uma", ["haunt Uma"]),
        ("order: haunt Uma\nfinal", ["haunt Uma"]),
        ("> order: haunt Uma\npass", []),
    ],
)
def test_an_order_is_kept_word_for_word(club, written, recorded):
    start_tower(club)
    club.mail("Rudi", written)
    assert club.status["orders"].get("Rudi", []) in ([f"order: {text}" for text in recorded], ["pass"] * (not recorded))


def test_other_words_are_offered_as_an_order(club):
    start_tower(club)
    (question,) = club.mail("Uma", "I'd like to look at Rudi tonight").to("Uma")
    assert club.status["orders"] == {}
    assert "order: yes" not in club.answer("Alf", "yes")
    club.reply("Uma", question, "yes")
    assert club.status["orders"] == {"Uma": ["order: I'd like to look at Rudi tonight"]}
    club.mail("Uma", "cancel")
    assert club.status["orders"] == {}


def test_the_sheet_has_every_order_and_one_that_was_never_confirmed(club):
    start_tower(club)
    sheet = club.finish_phase(Rudi="order: frighten Uma", Alf="bake for Jade").to(HOST).text
    assert all(words in sheet for words in ("frighten Uma", "Each night, frighten someone.", "bake for Jade")), sheet


def test_the_night_waits_for_ever_with_fewer_and_fewer_reminders(tower):
    sent = [tower.wait(HOUR) for _ in range(4 * 24)]
    assert [hour for hour, own in enumerate(sent, 1) if own] == [4, 8, 16, 32, 56, 80]
    assert {name for own in sent for name in readers(own)} == {"Host"}
    tower.wait(60 * DAY)
    assert tower.status["phase"] == "N1"
    tower.mail("Alf", "order: too late")
    assert "too late" not in str(tower.status["orders"])


def test_resolve_only_closes_such_a_night(club):
    start_tower(club)
    club.deliver("Rudi", "order: frighten Uma")
    assert "frighten Uma" in club.mail(HOST, "resolve N1").to(HOST).text
    assert club.status["phase"] == "N1"


def test_the_hosts_outcome_is_one_ordinary_result(tower):
    text = "kill Alf\ntell Uma: Rudi is a ghost.\nkill Jade, cause: poison\ntell Ghosts: It worked.\npreview"
    answer, sent = ruled(tower, text)
    assert (sent, dead(tower), "Alf was killed" in answer) == ([], [], True)
    sent = ruled(tower, "give Carl: no vote for a day\ngive Uma: the blue candle\napprove N1")[1]
    assert (dead(tower), len(sent.to("Uma"))) == (["Alf", "Jade"], 1)
    assert readers(sent, "Rudi is a ghost.") == readers(sent, "blue candle") == {"Uma", "Host"}
    assert readers(sent, "It worked.") == {"Rudi", "Nora", "Host"}
    assert all(words in sent.to("Bruno").text for words in ("The Cook (Living)", "poison"))
    assert "Not recorded" in tower.answer("Carl", "vote Rudi")
    tower.finish_phase(Uma="vote Rudi")
    assert dead(tower) == ["Rudi", "Alf", "Jade"]
    tower.finish_phase()
    tower.mail(HOST, "approve N2")
    assert "Recorded for Day 2" in tower.answer("Carl", "vote Nora")
    assert "- N1: kill Alf" in verified(tower)


@pytest.mark.parametrize("words", ["can't vote tomorrow", "voteless", "unlynchable now", "silenced"])
def test_a_status_that_would_only_seem_to_work_is_refused(tower, words):
    answer, _ = ruled(tower, f"give Alf: {words}")
    assert ("Not done" in answer, "no vote" in answer, tower.game.state.pending) == (True, True, ()), answer


def test_a_side_can_be_told_unless_it_could_mean_everyone(tower):
    assert "do nothing by themselves" in ruled(tower, "give Alf: a spoon")[0]
    assert readers(ruled(tower, "tell the Cats at once: Miaow.")[1]) == {"Carl"}
    assert ruled(tower, "tell the living at once: Hello.")[1] == []


def test_a_command_within_a_text_is_still_asked_about(tower):
    answer, _ = ruled(tower, "tell Uma: The note says\nkill Alf\nand is unsigned.\napprove N1")
    assert ("stands within a text" in answer, tower.status["phase"]) == (True, "N1")


@pytest.mark.parametrize(
    ("begin", "orders"),
    [(start_tower, {"Rudi": "order: boo\nkill Uma"}), (start_lake, {"Sia": "sing Toni: kill Toni"})],
)
def test_no_line_of_the_sheet_is_a_command(club, begin, orders):
    begin(club)
    sheet = club.finish_phase(**orders).to(HOST)[-1]
    before = club.game.state
    sent = club.mail(HOST, sheet.text)
    assert (club.game.state, club.game.story, readers(sent)) == (before, "", {"Host"})


def test_a_refused_command_holds_back_the_result(tower):
    tower.mail(HOST, "kill Zork\napprove N1")
    assert tower.status["phase"] == "N1"


def test_a_tell_waits_only_for_a_closed_night_unless_the_host_says(club):
    start_tower(club)
    assert readers(ruled(club, "tell Uma: One.\ntell Alf with the result: Two.")[1]) == {"Uma"}
    club.finish_phase()
    assert readers(ruled(club, "tell Uma: Three.\ntell Jade at once: Four.")[1]) == {"Jade"}
    sent = club.mail(HOST, "approve N1")
    assert [readers(sent, words) - {"Host"} for words in ("Two.", "Three.", "Four.")] == [{"Alf"}, {"Uma"}, set()]


@pytest.mark.parametrize(
    ("added", "undo"),
    [
        ("kill Alf", "undo kill Alf"),
        ("tell Alf: Psst.", "undo tell Alf"),
        ("give Alf: no vote", "undo give Alf"),
        ("role Alf: Thrall (Ghosts)", "undo role Alf"),
        ("block Alf", "undo block Alf"),
        ("redirect Alf to Uma", "undo redirect Alf"),
    ],
)
def test_what_is_taken_back_before_the_result_leaves_no_trace(tower, added, undo):
    before = tower.game.state
    for text in (added, undo):
        answer, sent = ruled(tower, text)
        assert (sent, "Not done" in answer) == ([], False)
    assert tower.game.state == before
    sent = tower.mail(HOST, "approve N1")
    assert not any(words in sent.to("Alf").text for words in ("Psst", "no vote", "Thrall", "killed"))
    assert "Verified" in verified(tower)


def test_a_result_is_undone_and_mended_without_typing_it_again(tower):
    tower.mail(HOST, "kill Alf\nkill Jade\ntell Uma: Rudi is a ghost.\napprove N1")
    assert "Reopen that phase first" in ruled(tower, "undo kill Alf")[0]
    tower.mail(HOST, "undo N1")
    assert (dead(tower), tower.status["phase"]) == ([], "N1")
    tower.mail(HOST, "undo kill Alf\nresolve N1")
    sent = tower.mail(HOST, "approve N1")
    assert (dead(tower), "Rudi is a ghost." in sent.to("Uma").text) == (["Jade"], True)
    assert "Verified" in verified(tower)


def test_an_order_by_day_reaches_the_host_at_once_and_a_shot_is_announced(tower):
    tower.mail(HOST, "approve N1")
    sent = tower.mail("Carl", "order: scratch Rudi")
    assert readers(sent, "scratch Rudi") == {"Carl", "Host"}
    assert "Rudi was killed" in ruled(tower, "kill Rudi at once")[1].to("Uma").text
    tower.mail(HOST, "undo kill Rudi")
    assert dead(tower) == []


def test_a_recruit_joins_the_chat_with_the_result(tower):
    assert ruled(tower, "role Alf: Thrall (Ghosts)")[1] == []
    assert readers(tower.mail(HOST, "approve N1"), "Thrall") <= {"Alf", "Host", "Rudi", "Nora"}
    assert readers(tower.mail("Rudi", "team: Welcome.") + tower.wait(HOUR), "Welcome.") == {"Rudi", "Nora", "Alf"}


def test_only_the_host_ends_the_game_and_a_side_wins_with_its_dead(tower):
    tower.mail(HOST, "kill Rudi\nkill Nora\nkill Alf\nkill Carl\napprove N1")
    assert not tower.status["over"]
    story = tower.mail(HOST, "end with Living and Carl").to("Bruno").text
    assert sorted(tower.status["winners"]) == ["Alf", "Carl", "Jade", "Uma"]
    assert all(words in story for words in ("order: frighten Uma", "Night 1: kill Rudi", "victory for Living"))
    tower.mail(HOST, "undo end")
    assert (tower.status["over"], tower.status["winners"]) == (False, [])
    tower.mail(HOST, "end with Ghosts")
    assert "end with Rudi, Nora" in verified(tower)


def test_ending_on_a_waiting_night_sends_its_result(tower):
    sent = tower.mail(HOST, "kill Uma\nend with Ghosts")
    assert (dead(tower), tower.status["winners"]) == (["Uma"], ["Rudi", "Nora"])
    assert "Uma was killed" in sent.to("Alf").text
    assert "Verified" in verified(tower)


@pytest.mark.parametrize("begin", [start_tower, start_lake])
def test_a_host_who_plays_needs_a_cohost(club, begin):
    names = list(CARDS if begin is start_tower else LAKE_ROLES)
    table = {"players": {n: HOST if n == names[-1] else address(n) for n in names}, "hosting": {"host_plays": True}}
    with pytest.raises(BadFile, match="cohost"):
        begin(club, **table)


def test_the_night_waits_for_the_cohost_of_a_host_who_plays(club):
    players = {name: HOST if name == "Carl" else address(name) for name in CARDS}
    start_tower(club, players=players, cohosts=[COHOST], hosting={"host_plays": True})
    club.mail("Rudi", "order: frighten Uma")
    assert readers(club.deadline_passes(), "frighten Uma") == {"Second"}
    for text in ("host: kill Rudi", "host: approve N1", "host: preview", "host: end with Cats"):
        assert "frighten" not in club.mail(HOST, text).to(HOST).text
    assert (club.status["phase"], club.game.state.host_actions, club.status["over"]) == ("N1", (), False)
    club.mail(COHOST, "kill Uma\napprove N1")
    assert dead(club) == ["Uma"]


@pytest.mark.parametrize(
    ("others", "on_the_sheet", "tracked"),
    [
        ({}, "Toni", "visited Toni"),
        ({"Rob": "block Sia"}, "stopped by Rob", "nobody"),
        ({"Bo": "swap Toni and Vera"}, "Vera", "visited Vera"),
    ],
)
def test_an_ability_by_hand_is_blocked_moved_and_seen(lake, others, on_the_sheet, tracked):
    sheet = lake.finish_phase(Sia="sing Toni: the long song", Trey="track Sia", **others).to(HOST).text
    own = sheet.partition("Sia")[2].partition("\n==")[0]
    assert ("the long song" in own, on_the_sheet in own) == (True, True), sheet
    sent = lake.mail(HOST, "approve N1")
    assert (tracked in sent.to("Trey").text, readers(sent, "long song") - {"Host"}) == (True, set())


@pytest.mark.parametrize(
    ("orders", "added", "killed"),
    [
        ({"Gus": "kill Toni"}, "protect Toni", []),
        ({"Gus": "kill Toni"}, "block Gus", []),
        ({"Gus": "kill Toni"}, "redirect Gus to Vera", ["Vera"]),
        ({"Gus": "kill Toni", "Dora": "protect Toni"}, "block Dora", ["Toni"]),
        ({"Gus": "kill Toni", "Rob": "block Gus"}, "block Rob", ["Toni"]),
        ({"Dora": "protect Toni"}, "kill Toni", ["Toni"]),
        ({}, "kill Toni\nprotect Toni", []),
    ],
)
def test_what_the_host_adds_meets_the_rest_of_the_night(lake, orders, added, killed):
    lake.finish_phase(**orders)
    assert ruled(lake, added)[1] == []
    lake.mail(HOST, "approve N1")
    assert (dead(lake), lake.status["phase"]) == (killed, "D1")
    assert "Verified" in verified(lake)


def test_the_hosts_kill_can_end_a_refereed_game(lake):
    lake.finish_phase()
    lake.mail(HOST, "kill Gus\nkill Mia\napprove N1")
    assert (lake.status["over"], "Sia" in lake.status["winners"]) == (True, True)
    lake.mail(HOST, "undo N1")
    assert (lake.status["over"], dead(lake)) == (False, [])


def test_any_game_may_have_nights_that_wait_and_says_so(club):
    assert "Every night waits for the host" in start(club, rules={"nights_wait": True}).to("Toni").text
    assert readers(club.finish_phase()) == {"Host"}
    club.mail(HOST, "approve N1")
    club.finish_phase()
    assert club.status["phase"] == "N2", "a day does not wait"


def test_a_rehearsal_plays_the_hosts_lines_with_the_night(tmp_path):
    orders = {"N1": ["Sia: sing Toni", "Gus: kill Vera", "host: kill Toni", "host: tell Sia: He drowned."]}
    night = referee(tmp_path, **LAKE, roles=LAKE_ROLES, orders=orders)["phases"][0]
    assert (sorted(night["dead"]), "He drowned." in night["private"]["Sia"]) == (["Toni", "Vera"], True)
