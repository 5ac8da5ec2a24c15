"""Cohosts, and a host who plays."""

import json
import logging
import time

import pytest

from mailbot.errors import BadFile
from mailbot.files.game import load_game
from mailbot.model.commands import HOST_WORDS
from tests.support.club import BOT, HOST, HOUR, address, addresses, cli, game_table, raw_mail, write_toml
from tests.support.small_game import COHOST, SEVEN, readers, start, verified
from tests.support.stories import traces

OTHERS = {*SEVEN, "Bruno", "Mirela"} - {"Toni"}


def playing(club, roles=SEVEN, hosting=None, **changes):
    """The host has Toni's seat."""
    players = {name: HOST if name == "Toni" else address(name) for name in roles}
    return start(club, roles, players=players, hosting={"host_plays": True} | (hosting or {}), **changes)


@pytest.mark.mail
def test_a_cohost_gets_all_that_the_host_gets(club):
    sent = start(club, cohosts=[COHOST], hosting={"approve": "1h"})
    sent += club.orders(Toni="ask: Why?", Vera="quit", Emil="say: Hello") + club.wait(22 * HOUR)
    sent += club.finish_phase() + club.wait(HOUR) + club.mail("Gus", "quit")
    cli("end", "--config", club.config)
    sent += club.run()
    assert [(m.subject, m.text) for m in sent.to(COHOST)] == [(m.subject, m.text) for m in sent.to(HOST)]
    assert len(sent.to(COHOST)) > 8
    cli("erase", "Winter", "--config", club.config)
    assert traces(club.folder, COHOST) == []


@pytest.mark.mail
def test_a_cohost_gives_commands_with_proof_of_their_own(club):
    club.configure(trust="verified")
    sent = start(club, cohosts=[COHOST])
    assert "Did you send" not in club.reply(COHOST, sent.to(COHOST)[0], "modkill Toni").text
    assert "Toni" not in club.status["in_play"]
    club.reply(COHOST, sent.to(HOST)[0], "modkill Vera")
    assert "Vera" in club.status["in_play"]
    (question,) = club.reply("work@example.net", sent.to(COHOST)[0], "status")
    (answer,) = club.reply(COHOST, question, "always")
    assert (answer.to, list(map(addresses, club.game.cohosts)), addresses(club.game.host)) == (
        COHOST,
        [[COHOST, "work@example.net"]],
        [HOST],
    )


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"cohosts": [address("Gus")]}, "a cohost, who sees every role"),
        ({"cohosts": [HOST]}, "is the host's address"),
        ({"cohosts": [BOT]}, "the bot's own address"),
        ({"hosting": {"host_plays": True, "approve": "1h"}}, "Remove this, or add `cohosts`"),
        ({"hosting": {"host_plays": True}, "host": [address("Gus"), address("Mia")]}, "can have one seat"),
    ],
)
def test_faults_in_the_file(tmp_path, changes, fault):
    with pytest.raises(BadFile, match=fault):
        load_game(
            write_toml(tmp_path / "game.toml", game_table(SEVEN, setup="classic", **changes)), by_mail=True, bot=BOT
        )


@pytest.mark.mail
def test_the_host_has_a_seat_like_any_other_and_all_are_told_what_is_fixed(club):
    sent = playing(club, SEVEN | {"Toni": "Cop"})
    assert readers(sent, "Toni hosts this game and plays in it") == {*OTHERS, "Host"}
    assert (
        readers(sent, "has fixed the seed") == readers(sent, "who gets some or all of the roles") == {*OTHERS, "Host"}
    )
    assert "Recorded for Night 1: investigate Gus" in club.answer(HOST, "investigate Gus")
    assert "you ask for Night 1 to be doubled" in club.answer(HOST, "extend")
    club.mail(HOST, "modkill Gus\npause")
    assert ("Gus" in club.status["in_play"], club.status["paused"]) == (True, False)
    (own,) = club.deadline_passes().to(HOST)
    assert "You investigated Gus: Mafia" in own.text
    assert "Verified" in verified(club)
    assert [mail.subject for mail in club.run().to(HOST)].count("[Winter] The whole story") == 1


@pytest.mark.mail
def test_a_mail_can_hold_both_and_only_the_commands_are_public(club):
    playing(club, SEVEN | {"Toni": "Cop"})
    deadline = club.deadline
    sent = club.mail(HOST, "Host: announce: More time.\ninvestigate Gus")
    sent += club.mail(HOST, "host: extend 2h\nhost: status\nhost: backup Zed zed@example.net")
    assert (club.deadline - deadline, readers(sent, "investigate Gus")) == (2 * HOUR, {"Host"})
    assert [mail.text.count("\n- ") for mail in sent.to("Gus") if "What the host" in mail.subject] == [1, 3]
    assert readers(sent, '"extend 2h": done') == OTHERS
    assert readers(sent, "zed@example.net") == {"Host"}


@pytest.mark.mail
def test_a_line_that_a_client_may_have_broken_is_asked_about(club):
    playing(club, SEVEN | {"Toni": "Cop"})
    sent = club.mail(HOST, "host: announce: The deadline stays where it is, whatever anyone says\ninvestigate Gus")
    assert readers(sent) == {"Host"}
    assert readers(club.reply(HOST, sent[0], "no")) == {"Host"}


def test_a_hedged_command_takes_a_plain_yes(club):
    playing(club)
    (offer,) = club.mail(HOST, "host: could you pause?")
    assert readers(club.reply(HOST, offer, "yes"), '"pause": done') == OTHERS
    assert club.status["paused"]


@pytest.mark.mail
@pytest.mark.parametrize("word", sorted(word for word, kind in HOST_WORDS.items() if not kind.form.secretless))
def test_what_needs_a_secret_is_refused_by_mail_and_at_the_shell_but_not_to_a_cohost(club, word):
    playing(club, cohosts=[COHOST])
    command, before = HOST_WORDS[word].form.example.replace("NAME", "Gus"), club.game.state
    sent = club.mail(HOST, f"host: {command}")
    assert "is for a cohost alone" in sent.to(HOST).text
    assert readers(sent, f'"{word}": refused') == {*OTHERS, "Second"}
    assert "is for a cohost alone" in cli("host", command, "--config", club.config).output
    assert club.game.state == before
    assert "is for a cohost alone" not in club.mail(COHOST, command).to(COHOST).text


@pytest.mark.mail
def test_status_and_the_log_show_no_secret(club):
    playing(club, cohosts=[COHOST])
    club.orders(Cora="investigate Gus")
    club.mail(COHOST, "role Vera: Tracker")
    shown = club.mail(HOST, "host: status\nhost: log").to(HOST).text + cli("status", "--config", club.config).output
    assert [word for word in ("investigate", "Tracker", "No order") if word in shown] == []
    assert "Cora: investigate Gus" in club.answer(COHOST, "status")
    club.deadline_passes()
    club.orders(Cora="vote Gus\ninvestigate Mia")
    club.server.blocked = True
    club.orders(Gus="kill Cora")
    status = json.loads(cli("status", "--json", "--config", club.config).output)
    game = status["games"][0]
    assert (game["orders"], game["early"], game["missing"], status["unsent"]) == ({"Cora": ["vote Gus"]}, {}, [], 0)


def test_questions_and_digests_go_to_the_cohosts(club):
    playing(club, cohosts=[COHOST])
    sent = club.mail("Gus", "ask: lighthouse?") + club.deadline_passes()
    assert readers(sent, "lighthouse") == {"Gus", "Second"}
    assert readers(sent, "Gus (Goon)") | readers(sent, "== Trouble") == {"Second"}


def test_with_no_cohost_a_question_reaches_nobody(club):
    playing(club)
    sent = club.mail("Gus", "ask: lighthouse?")
    assert "a player would read this" in sent.text
    notice = club.mail(HOST, "host: announce: Any trouble?").to("Gus")[0]
    sent += club.reply("Gus", notice, "Only with my lighthouse.") + club.mail("Mia", "Is the lighthouse mine?")
    assert "Host" not in readers(sent + club.deadline_passes(), "lighthouse")


@pytest.mark.mail
@pytest.mark.parametrize("who", ["Gus", COHOST])
@pytest.mark.parametrize(("command", "reader"), [("address Gus sock@example.net", "Sock"), ("replace Gus", "Bruno")])
def test_a_card_goes_elsewhere_only_with_a_yes(club, command, reader, who):
    playing(club, cohosts=[COHOST])
    sent = club.mail(HOST, f"host: {command}")
    assert "needs a yes from Gus or a cohost" in sent.to(HOST).text
    assert readers(sent, 'To agree, reply "yes"') == {"Gus", "Second"}
    question = next(mail for mail in sent.to(who) if "May the host" in mail.subject)
    sent += club.reply(HOST, question, "yes") + club.reply(HOST, sent.to(HOST)[0], "host: yes")
    assert not readers(sent, "You are a Goon")
    assert readers(club.reply(who, question, "yes"), "You are a Goon") == {reader}


def test_a_no_is_made_public_and_ends_it(club):
    playing(club)
    question = club.mail(HOST, "host: replace Gus").to("Gus")[-1]
    assert "Host" in readers(club.reply("Gus", question, "no"), "Gus has said no")
    club.reply("Gus", question, "yes")
    assert "Gus" in club.status["in_play"]


@pytest.mark.mail
def test_the_host_needs_no_yes_for_their_own_place_or_a_forfeited_seat(club):
    playing(club, backups={})
    club.mail(HOST, "host: address Toni new@example.net")
    assert addresses(club.game.host) == ["new@example.net"]
    assert "idles" in club.mail("Gus", "quit").to("new@example.net").text
    club.mail("new@example.net", "host: backup Zed zed@example.net\nhost: replace Gus")
    assert "Zed" in club.status["in_play"]
    assert "someone's address" in club.mail("new@example.net", "host: address Mia new@example.net").text


def test_when_the_host_hears_of_an_idle_seat_shows_no_role(club):
    playing(club, backups={})
    told = []
    for _ in range(4):
        club.orders(**dict.fromkeys([HOST, "Gus", "Mia", "Dora", "Emil"], "pass"))
        text = club.deadline_passes().to(HOST).text
        told.append([name for name in ("Cora", "Vera") if f"{name} has gone quiet" in text])
    assert told == [[], ["Cora", "Vera"], [], []]


@pytest.mark.mail
def test_the_host_can_sign_up_like_the_others(club):
    club.start(
        {}, setup="classic", deal={"Goon": 1, "Townie": 2}, backups=None, seed=None, hosting={"host_plays": True}
    )
    club.mail(HOST, "host: player Ann ann@example.org\nplayer Ben ben@example.org")
    (question,) = club.mail(HOST, "join as Toni")
    sent = club.reply(HOST, question, "yes")
    assert club.status["in_play"] == ["Ann", "Ben", "Toni"]
    assert (sent.to(HOST).text.count("== You are "), readers(sent, "== The deal"), readers(sent, "has fixed")) == (
        1,
        set(),
        set(),
    )


@pytest.mark.mail
def test_a_yes_holds_only_for_what_its_question_showed(club):
    playing(club)
    sent = club.mail(HOST, "host: address Gus gus@example.net\nhost: address Gus sock@example.net")
    first, _ = (mail for mail in sent.to("Gus") if "May the host" in mail.subject)
    sent = club.reply("Gus", first, "yes")
    assert (readers(sent), "no longer open" in sent.text) == ({"Gus"}, True)


@pytest.mark.mail
def test_a_dropped_backup_is_told_and_cannot_be_given_another_address(club):
    playing(club)
    question = club.mail(HOST, "host: replace Gus").to("Gus")[-1]
    assert "Bruno" in readers(club.mail(HOST, "host: drop Bruno\nhost: backup Bruno sock@example.net"), "drop Bruno")
    assert not readers(club.reply("Gus", question, "yes"), "You are a Goon")
    club.mail(HOST, "host: backup Bruno Bruno@example.org")
    assert club.status["backups"] == ["Mirela", "Bruno"]


@pytest.mark.parametrize(("word", "news"), [("yes", "a cohost has agreed"), ("no", "a cohost has said no")])
def test_a_cohosts_answer_is_public_and_the_last(club, word, news):
    playing(club, cohosts=[COHOST])
    asked = club.mail(HOST, "host: replace Gus")
    sent = club.reply(COHOST, asked.to(COHOST)[-1], word)
    assert readers(sent, news) == {*OTHERS, "Host", "Second"}
    assert sent.to(COHOST).text.count("I have dropped it") == (word == "no")
    assert "no longer open" in club.reply("Gus", asked.to("Gus")[-1], "yes").text
    assert ("Gus" in club.status["in_play"]) == (word == "no")


def test_a_cohost_cannot_overrule_a_no_with_the_old_question(club):
    playing(club, cohosts=[COHOST])
    asked = club.mail(HOST, "host: replace Gus")
    club.reply("Gus", asked.to("Gus")[-1], "no")
    assert "no longer open" in club.reply(COHOST, asked.to(COHOST)[-1], "yes").text
    assert "Gus" in club.status["in_play"]


@pytest.mark.parametrize("command", ["resolve {phase}", "deadline {soon}\nhost: extend 1m"])
def test_hurried_phases_cost_nobody_a_seat(club, command):
    playing(club)
    for phase in ("N1", "D1", "N2", "D2"):
        assert club.status["phase"] == phase
        soon = time.strftime("%Y-%m-%d %H:%M", time.gmtime(club.now + HOUR))
        club.mail(HOST, "host: " + command.format(phase=phase, soon=soon))
        club.wait(2 * HOUR)
    assert club.status["in_play"] == list(SEVEN)


def test_a_command_shows_that_the_host_is_there(club):
    playing(club)
    for _ in range(4):
        club.orders(**dict.fromkeys(SEVEN.keys() - {"Toni"}, "pass"))
        club.mail(HOST, "host: announce: I am here.")
        club.deadline_passes()
    assert club.status["in_play"] == list(SEVEN)


def test_the_dead_cannot_be_dropped_and_the_refusal_shows_no_role(club):
    playing(club, SEVEN | {"Emil": "Hunter", "Ida": "Townie"}, cohosts=[COHOST])
    club.mail(COHOST, "modkill Emil\nmodkill Ida")
    hunter, townie = (club.mail(HOST, f"host: drop {name}").text.replace(name, "") for name in ("Emil", "Ida"))
    assert hunter == townie
    assert club.answer(COHOST, "drop Emil\ndrop Ida").count("Not done") == 1
    assert [len(club.deadline_passes().to("Emil")), club.game.person("Ida").muted] == [1, True]


def test_all_are_told_that_the_host_knows_a_closed_deal(club):
    sent = playing(club, rules={"closed": True})
    assert readers(sent, "which roles are in the game") == {*OTHERS, "Host"}


@pytest.mark.mail
@pytest.mark.parametrize("text", ["team Mafia: hello", "douse Toni", "Cop: investigate Toni", "check Toni", "team: so"])
def test_explain_reads_every_players_mail_alike(club, text):
    playing(club, SEVEN | {"Emil": "Arsonist"}, rules={"closed": True})
    said = set()
    for name in SEVEN.keys() - {"Toni"}:
        (club.folder / "made-up.eml").write_bytes(raw_mail(name, text, now=club.now))
        said.add(cli("explain", club.folder / "made-up.eml", "--config", club.config).output.split("== Orders ==")[1])
    assert len(said) == 1


@pytest.mark.servers
def test_the_log_counts_no_mails_until_the_end(club, caplog):
    playing(club)
    caplog.set_level(logging.INFO, "mailbot")
    club.mail("Gus", "kill Cora")
    assert caplog.messages == []
    club.mail(HOST, "host: end")
    assert [message.split()[0] for message in caplog.messages] == ["Read", "Sent"]


@pytest.mark.mail
def test_health_counts_no_mails(club):
    playing(club)
    club.server.blocked = True
    club.orders(Gus="kill Cora")
    club.now += 3 * HOUR
    assert "The outbox is stuck: mail is waiting" in club.health


@pytest.mark.parametrize("text", ["pause", "extend 12h", "resolve N1", "announce: More time.", "modkill Gus"])
def test_a_command_without_its_label_does_nothing_and_says_so(club, text):
    playing(club, cohosts=[COHOST])
    before = club.status
    (answer,) = club.mail(HOST, text)
    assert ('begin the line with "host:"' in answer.text, club.status) == (True, before)


def test_words_that_a_player_could_mean_need_no_label(club):
    playing(club)
    club.deadline_passes()
    assert "Recorded for Day 1: vote Gus" in club.answer(HOST, "lynch Gus")


def test_the_host_cannot_release_what_a_cohost_holds(club):
    playing(club, cohosts=[COHOST], hosting={"approve": "2h"})
    club.deadline_passes()
    assert "waits for a cohost" in club.mail(HOST, "host: resolve N1").to(HOST).text
    assert club.status["held"]


@pytest.mark.parametrize(
    ("text", "sent"),
    [("yes", True), ("Approved, thanks!", True), ("approve N1", True), ("no", False), ("yes, but not yet", False)],
)
def test_a_plain_yes_approves_the_result_that_it_answers(club, text, sent):
    start(club, hosting={"approve": "2h"})
    approval = club.deadline_passes().to(HOST)[-1]
    club.reply(HOST, approval, text)
    assert club.status["phase"] == ("D1" if sent else "N1")
    if sent:
        club.deadline_passes()
        club.reply(HOST, approval, "yes")
        assert (club.status["phase"], club.status["held"]) == ("D1", True)


def test_where_the_host_plays_a_question_is_passed_on_only_after_a_yes_and_not_to_them(club):
    playing(club, cohosts=[COHOST])
    asked = club.mail("Cora", "Does my result come at dawn?")
    assert ([mail.to for mail in asked], "to read this?" in asked.text) == ([address("Cora")], True)
    sent = club.reply("Cora", asked[0], "yes")
    assert ("at dawn" in sent.to(COHOST).text, "at dawn" in sent.to(HOST).text) == (True, False)
