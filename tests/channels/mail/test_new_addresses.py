"""No secret goes to a list, or on the word of a key alone to an address that the game has not had."""

import pytest

from mailbot.errors import BadFile
from mailbot.files.game import load_game
from tests.support.club import HOST, address, addresses, game_table, write_toml
from tests.support.forum import Forum, thread_table
from tests.support.lists import LIST
from tests.support.small_game import SEVEN, start

RIVAL, COPS_CARD = "rival@example.net", "investigate NAME"


@pytest.mark.parametrize(
    "command", ["address Gus {}", "address Gus gus@example.org, {}", "backup Zed {}", "spectator Zed {}"]
)
@pytest.mark.parametrize("spelling", [LIST, LIST.upper(), LIST.replace("@", "+x@")])
def test_the_desk_refuses_the_games_list_as_an_address(club, command, spelling):
    start(club, thread={"list": LIST})
    (answer,) = club.mail(HOST, command.format(spelling))
    assert "is a game's mailing list" in answer.text


def test_and_the_list_of_another_game(club):
    start(club, thread={"list": LIST})
    others = {name: address(f"{name}2") for name in SEVEN}
    table = game_table(SEVEN, name="Spring", setup="classic", host="h2@example.org", players=others, backups=None)
    path = write_toml(club.folder / "spring.toml", table | {"players": others | {"Gus": LIST}})
    with pytest.raises(BadFile, match="is the list of another game"):
        club.worker.start([load_game(path, by_mail=True)])
    club.worker.start([load_game(write_toml(path, table), by_mail=True)])
    club.run()
    assert "is a game's mailing list" in club.answer("h2@example.org", f"address Gus {LIST}")


def test_the_desk_refuses_a_name_that_is_a_secret_roles_verb(club):
    start(club, SEVEN | {"Emil": "Arsonist"})
    assert "Not done" in club.answer(HOST, "backup Douse douse@example.org")


@pytest.fixture
def opening(club):
    """A mail of the host's with a live key, in a game in which mail needs proof."""
    club.configure(trust="verified", provider="gmail")
    return start(club).to(HOST)[-1]


@pytest.mark.parametrize(
    "text",
    [
        f"address Cora {RIVAL}",
        f"alias Cora is zz\naddress zz {RIVAL}",
        f"backup Zed {RIVAL}\nreplace Cora with Zed",
    ],
)
@pytest.mark.parametrize("answer", ["yes", "no"])
def test_a_key_alone_sends_no_card_to_a_new_address(club, opening, text, answer):
    (question,) = club.reply(HOST, opening, text)
    assert (question.to, RIVAL in question.text) == (HOST, True)
    assert not club.reply(HOST, opening, "yes").to(RIVAL)  # the forwarded mail's key answers no question
    assert (COPS_CARD in club.reply(HOST, question, answer).to(RIVAL).text) == (answer == "yes")


def test_nor_does_the_rest_of_an_answer_to_a_forwarded_question(club, opening):
    (question,) = club.reply(HOST, opening, "maybe extend 2h")
    assert not club.reply(HOST, question, f"no, address Cora {RIVAL}").to(RIVAL)
    assert addresses(club.game.person("Cora")) == [address("Cora")]


def test_the_providers_word_needs_no_question_and_nor_does_the_same_address(club, opening):
    assert COPS_CARD in club.reply(HOST, opening, f"address Cora {address('Cora')}").to("Cora").text
    results = "Authentication-Results: mx.google.com; dmarc=pass (p=NONE) header.from=example.org\r\n"
    raw = club.deliver(HOST, f"address Cora {RIVAL}", headers={"In-Reply-To": opening.message["Message-ID"]})
    club.server.unread[-1] = (int(club.now), results.encode() + raw)
    assert COPS_CARD in club.run().to(RIVAL).text


def test_a_post_to_paste_holds_no_key(club):
    club.configure(trust="verified")
    with Forum(lambda: club.now) as forum:
        (paste,) = [mail for mail in start(club, thread=thread_table(club, forum)) if "To paste" in mail.subject]
        (question,) = club.reply(HOST, paste, "modkill Cora")
    assert ("nothing else shows that it is yours" in question.text, "Cora" in club.status["in_play"]) == (True, True)


def test_nor_does_the_invitation_to_sign_up(club):
    club.configure(trust="verified")
    (invitation,) = club.start({}, players=None, backups=None)
    assert "nothing else shows that it is yours" in club.reply(HOST, invitation, "end").text


def test_the_host_can_say_yes_while_a_result_is_held(club):
    start(club, hosting={"approve": "2h"})
    approval = club.finish_phase().to(HOST)[-1]
    club.configure(trust="verified")
    (question,) = club.reply(HOST, approval, f"address Cora {RIVAL}")
    assert COPS_CARD in club.reply(HOST, question, "yes").to(RIVAL).text
