"""What makes a game its host's own: their words, hydras, the chats, approval, a concession, and the look-ups."""

import pytest

from mailbot.errors import BadFile
from mailbot.store import games
from tests.support.by_hand import CARDS, TOWER
from tests.support.club import HOST, HOUR, address, cli
from tests.support.lists import LIST, post
from tests.support.small_game import COHOST, SEVEN, readers, ruled, start, verified

PLAYERS = {name: address(name) for name in SEVEN}
HEADS = ["one@example.org", "two@example.org"]


def test_the_opening_has_the_hosts_story_and_rules_and_each_card_its_character(club):
    story = {"Opening": "[b]Seven[/b] awoke in {the dark}.", "rules": ["Be kind.", "No quoting."]}
    sent = start(club, story=story, wording={"players": {"toni": "You keep the lighthouse."}})
    assert sent.to("Bruno").text.startswith("Seven awoke in {the dark}.\n\nWinter has begun.")
    assert "== House rules ==\nBe kind.\n\nNo quoting." in club.answer("Vera", "rules")
    assert readers(sent, "lighthouse") == {"Toni"}
    assert readers(club.mail(HOST, "replace Toni"), "lighthouse") == {"Bruno"}


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"wording": {"players": {"Tonia": "x"}}}, 'no such player. Did you mean "Toni"'),
        ({"story": {"openning": "x"}}, 'Did you mean "opening"'),
        ({"hosting": {"min_posts": 5, "max_posts": 3}}, "less than `min_posts`"),
        ({"players": PLAYERS | {"Cora": {"heads": []}}}, "there is no address"),
        ({"players": PLAYERS | {"Cora": {"heads": [HOST, HEADS[0]]}}, "hosting": {"host_plays": True}}, "other heads"),
    ],
)
def test_a_mistake_in_the_file_is_named(club, changes, fault):
    with pytest.raises(BadFile, match=fault):
        start(club, **changes)


@pytest.mark.mail
def test_each_head_of_a_hydra_gets_everything(club):
    sent = start(club, players=PLAYERS | {"Gus": {"heads": HEADS}})
    assert readers(sent, "You are a Goon") == {"One", "Two", "Mia"}
    assert readers(sent := club.mail(HEADS[1], "kill Toni\nteam: Agreed?"), "Recorded for Night 1") == {"One", "Two"}
    assert [mail.is_answer for mail in (*sent.to(HEADS[0]), *sent.to(HEADS[1]))] == [False, True]
    assert readers(sent, "another head") == {"One"}
    assert readers(club.mail("Mia", "team: Not Toni.") + club.wait(HOUR), "Not Toni") >= {"One", "Two"}
    club.reply(HEADS[0], club.mail(HEADS[1], "maybe kill Vera").to(HEADS[0])[0], "yes")
    assert readers(club.mail(HOST, "resolve N1"), "Vera was killed") >= {"One", "Two"}


@pytest.mark.mail
def test_the_host_can_make_a_hydra_and_change_its_heads(club):
    start(club)
    assert readers(ruled(club, f"address Cora heads {' and '.join(HEADS)}")[1], "You are a Cop") == {"One", "Two"}
    assert readers(ruled(club, f"address Cora {HEADS[0]}, three@example.org")[1], "You are a Cop") == {"One", "Three"}


def test_the_host_reads_a_chat_and_its_card_says_so(club):
    assert readers(start(club, SEVEN | {"Toni": "Mason", "Vera": "Mason"}), "host can read this chat") == {
        *("Gus", "Mia", "Toni", "Vera")
    }
    club.finish_phase(Gus="team: The windmill.", Toni="team: The mill pond.")
    club.mail("Mia", "team: At dawn.")
    answer, others = ruled(club, "chat the mafia")
    assert (["windmill" in answer, "At dawn" in answer, "pond" in answer], others) == ([True, True, False], [])
    assert "windmill" not in club.answer(HOST, "chat Mafia D1")
    assert "- Mafia: 2 messages\n- Masons: 1 message" in club.answer(HOST, "chat")
    assert 'Choose "Mafia" or "Masons"' in club.answer(HOST, "chat Cult")


def test_a_long_chat_shows_its_end_and_says_how_to_read_the_rest(seven):
    for number in range(12):
        seven.mail("Gus", f"team: Number {number}. " + "Words and words. " * 200)
    answer = seven.answer(HOST, "chat Mafia")
    assert ("5 earlier ones are left out" in answer, "Number 4." in answer, "Number 11." in answer) == (1, 0, 1)


def test_with_no_host_to_read_them_the_cards_do_not_say_so(club):
    playing = {"players": PLAYERS | {"Toni": HOST}, "hosting": {"host_plays": True}}
    assert "can read this chat" not in start(club, **playing).text
    club.mail("Gus", "team: The windmill.")
    assert "windmill" not in club.mail(HOST, "host: chat Mafia\nhost: release chats").text


def test_the_chats_of_a_game_whose_cards_promised_privacy_stay_private(seven):
    game = seven.game
    game.chats_are_open = False
    games.save(seven.worker.db, game)
    assert "they stay private" in seven.answer(HOST, "chat Mafia")


@pytest.mark.mail
def test_after_the_end_the_host_can_release_the_chats_into_the_story(club):
    start(club, SEVEN | {"Toni": "Mason", "Vera": "Mason"})
    club.orders(Gus="team: The <windmill>.", Toni="team: The mill pond.")
    assert "only once the game is over" in club.answer(HOST, "release chats")
    club.mail(HOST, "end with Town")
    club.wait(60)
    club.mail("Gus", "team: An afterthought.")

    def story():
        cli("report", "--out", club.folder / "pages", "--config", club.config)
        return (club.folder / "pages/index.html").read_text("utf-8")

    assert "windmill" not in story()
    (mail,) = club.mail(HOST, "release the Mafia chat").to("Cora")
    attached = next(mail.message.iter_attachments()).get_content()
    for text in (mail.text.replace("<", "&lt;"), attached, story()):
        assert ["&lt;windmill" in text, "pond" in text, "afterthought" in text] == [True, False, False]
    assert "pond" in club.mail(HOST, "release chats").to("Cora").text
    club.mail(HOST, "undo N1")
    club.mail(HOST, "end")
    assert "windmill" not in story()


def test_a_text_of_the_hosts_may_begin_its_lines_with_the_new_words(seven):
    lines = ["Release the hounds.", "Activity has been low.", "Concede nothing to these people.", "Approval is dear."]
    text = "\n".join(["announce: Hello.", *lines, "Chat amongst yourselves while I count the votes"])
    assert readers(seven.mail(HOST, text), "amongst yourselves") >= set(SEVEN)


def test_approval_is_switched_on_and_off_in_mid_game(seven):
    assert "waits up to 2 hours" in seven.answer(HOST, "approve on")
    (held,) = seven.finish_phase()
    assert "still waits" in seven.reply(HOST, held, "approve off").text
    assert seven.status["held"]
    seven.mail(HOST, "approve N1")
    seven.finish_phase()
    assert seven.status["phase"] == "N2"
    assert "waits up to 15 minutes" in seven.answer(HOST, "approve 15m")


def test_a_team_concedes_once_all_have_said_so_in_one_phase(seven):
    assert readers(seven.mail("Gus", "concede")) == {"Gus", "Mia"}
    seven.finish_phase()
    seven.orders(Mia="I concede.", Toni="vote Vera")
    seven.orders(Mia="unconcede", Gus="concede")
    assert not seven.status["over"]
    sent = seven.mail("Mia", "concede")
    assert "Gus has conceded, and is out. They were a Goon" in sent.to("Toni").text
    assert "Gus was a Goon: conceded." in sent.to("Gus").text
    assert (seven.status["winners"], "Vera" in seven.status["in_play"]) == (list(SEVEN)[2:], True)
    assert verified(seven).startswith("Verified")


@pytest.mark.parametrize(
    "text",
    ["I concede that Toni looks honest", "Should we concede?", "If Mia dies,\nconcede", "Toni is on to us.\nconcede"],
)
def test_a_concession_is_never_guessed(club, text):
    start(club, SEVEN | {"Mia": "Townie"})
    answer = club.mail("Gus", text).to("Gus").text
    assert (club.status["over"], 'send the one word "concede"' in answer) == (False, "\n" in text)


def test_only_a_team_can_concede(seven):
    assert "Only a team can concede" in seven.answer("Toni", "concede")
    assert 'There is no team "Town". Choose "Mafia".' in seven.answer(HOST, "concede Town")


@pytest.mark.mail
def test_a_game_with_a_third_side_goes_on_after_a_concession(club):
    start(club, SEVEN | {"Emil": "Serial Killer"})
    assert "the game goes on" in club.orders(Gus="concede", Mia="concede").to(HOST).text
    assert (club.status["over"], len(club.status["in_play"])) == (False, 5)
    assert verified(club).startswith("Verified")


@pytest.mark.mail
def test_a_concession_that_ended_the_game_can_be_mended(seven):
    seven.mail(HOST, "concede Mafia")
    seven.mail(HOST, "undo N1\nrevive Gus\nrevive Mia")
    seven.finish_phase(Gus="kill Toni")
    assert (seven.status["phase"], len(seven.status["in_play"])) == ("D1", 6)
    assert verified(seven).startswith("Verified")


def test_in_a_game_by_hand_a_concession_goes_to_the_host(club):
    club.start({}, **TOWER, players={name: address(name) for name in CARDS})
    sent = club.orders(Rudi="concede", Nora="concede")
    assert (readers(sent), "Rudi and Nora concede for the Ghosts" in sent.to(HOST).text) == (
        {"Rudi", "Nora", "Host"},
        1,
    )


@pytest.mark.mail
def test_the_last_post_has_the_roles_and_the_nights_actions(club):
    start(club, thread={"list": LIST})
    club.finish_phase(Gus="kill Cora", Dora="protect Cora")
    (last,) = club.mail(HOST, "end with Town").to(LIST)
    for text in (last.text, cli("post", "--format", "text", "--config", club.config).output):
        assert "- Gus was a Goon" in text
        assert "== What was done in Night 1 ==\n- Dora, protect Cora: it worked.\n- Gus, kill Cora: failed" in text


@pytest.mark.mail
def test_iso_gives_one_players_posts_and_votes(club):
    start(club, rules={"first_phase": "day"}, thread={"list": LIST}, spectators={"Sam": address("Sam")})
    post(club, "Gus", "I trust Mia.\nVote: Toni")
    post(club, "Mia", "And I Gus.")
    club.orders(Gus="team: The windmill.")
    club.orders(Gus="say: Still here.")
    answer = club.answer("Toni", "ISO gus")
    assert ", votes for Toni\n| I trust Mia.\n| Vote: Toni\n\n*Gus*" in answer
    assert ["Still here" in answer, "And I Gus" in answer, "windmill" in answer] == [True, False, False]
    assert "I trust Mia" not in club.answer("Sam", "iso Gus"), "a list is for its members"
    assert 'I know no "Zed"' in club.answer("Toni", "iso Zed")


def test_role_describes_a_role_and_is_never_taken_for_an_order(club):
    start(club, SEVEN | {"Dora": "Roleblocker"}, cohosts=[COHOST])
    assert "whether they are a Townie with no power" in club.answer("Toni", "role Neapolitan")
    assert 'Did you mean "Neapolitan"?' in club.answer("Toni", "role Neopolitanx")
    assert "cannot describe" not in club.answer("Toni", "Role received") + club.answer("Dora", "role block Gus")


def test_the_command_line_describes_a_role_and_lists_setups_by_size():
    assert "== Neapolitan (Town) ==" in cli("roles", "neapolitan").output
    assert "cannot be tracked" in cli("roles", "Mafia", "1-shot", "Ninja").output
    assert "This nation is from UN Mafia II." in cli("roles", "Sweden").output
    listed = [line.partition(":")[0] for line in cli("setups", "--players", 9).output.splitlines() if ", for " in line]
    assert listed == ["by-hand", "classic", "cop-9er", "matrix6", "newd3"]
    assert "No ready-made setup takes 8" in cli("setups", "--players", 8).output


def test_in_un_mafia_a_nation_can_be_looked_up_and_a_side_has_its_other_name(winter):
    assert "== North Korea (Secret Alliance) ==" in winter.answer("Rudi", "role North Korea")
    winter.mail("Nora", "team: The windmill.")
    assert "windmill" in winter.answer(HOST, "chat baddies")


def test_the_host_is_warned_while_an_assassination_would_find_no_backup(winter):
    winter.mail(HOST, "replace Rudi")
    assert "No backup is left" not in winter.answer(HOST, "digest")
    winter.mail(HOST, "replace Uma with Bruno")
    assert "Bruno has seen that card" in winter.answer(HOST, "undo replace Uma")
    assert "No backup is left" in winter.answer(HOST, "digest")
    winter.mail(HOST, "modkill Jade")
    assert "No backup is left" not in winter.answer(HOST, "digest")
