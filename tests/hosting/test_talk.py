import pytest

from tests.support.club import HOST, HOUR, UN1, UN2, address


def heard_by(mails, words):
    return {mail.to.partition("@")[0] for mail in mails if words in mail.text}


def test_say_reaches_everyone_without_its_signature_or_the_orders_above_it(club):
    club.start(spectators={"Sam": address("Sam")})
    sent = club.mail("Rudi", "spy Alf.\nsay: I smell\na rat.\n\nTruly.\n-- \nRudi, 555-0100")
    assert heard_by(sent, "| I smell\n| a rat.\n|\n| Truly.") == {
        *map(str.lower, UN1),
        "bruno",
        "mirela",
        "sam",
        "host",
    }
    assert (heard_by(sent, "spy Alf"), heard_by(sent, "555")) == ({"rudi"}, set())


def test_nothing_else_is_relayed(winter):
    assert heard_by(winter.mail("Rudi", "I smell a rat") + winter.mail("Rudi", "say I smell a rat"), "rat") == {"rudi"}


def test_team_talk_reaches_teammates_in_play(winter):
    winter.finish_phase(Jade="assassinate Nora")
    assert heard_by(winter.mail("Chloe", "team: lighthouse"), "lighthouse") == {"chloe", "alf", "bruno"}
    assert "no team" in winter.answer("Rudi", "team: hello")
    assert "no seat" in winter.answer("Nora", "team: hello")


@pytest.mark.mail
def test_an_assassinated_baddies_backup_hears_nothing_from_before(winter):
    winter.configure(daily_limit=500)
    winter.mail("Chloe", "team: first")
    winter.now = winter.deadline - 30
    winter.mail("Chloe", "team: second")
    winter.mail("Chloe", "team: lighthouse")
    sent = winter.finish_phase(Jade="assassinate Nora")
    assert heard_by(sent, "lighthouse") == {"alf"}


@pytest.mark.parametrize(
    "slip",
    [
        "invade Rudi",
        "Well. intercept USA.",
        "team: hello",
        "kill Brazil",
        "leave",
        "spy Nora - Chloe",
        "N2: invade Uma",
        "For my action, invade Uma or Rudi",
        "Team - who next?",
    ],
)
def test_a_say_with_a_secret_order_waits_for_a_yes(winter, slip):
    (question,) = winter.mail("Chloe", f"say: I am as good as gold, as you all must surely know by this time\n{slip}")
    assert winter.status["orders"] == {}
    assert heard_by(winter.wait(5 * HOUR), "gold") == set()
    assert "uma" in heard_by(winter.reply("Chloe", question, "yes"), "gold")


def test_the_dead_and_the_arrested_cannot_talk(club):
    club.start(UN2, setup="un-mafia-2")
    club.finish_phase(Chloe="invade Rudi", Swati="arrest Arlo")
    assert "no longer in play" in club.answer("Rudi", "say: boo")
    assert "cannot talk today" in club.answer("Arlo", "team: boo")
    assert heard_by(club.finish_phase(), "boo") == set()


@pytest.mark.mail
def test_every_vote_reaches_everyone_as_cast_in_one_thread(winter):
    winter.finish_phase()
    first = winter.mail("Chloe", "vote Uma; weight 2").to("Carl")
    winter.orders(Rudi="vote Uma", Chloe="unvote")
    second = winter.wait(3 * HOUR).to("Carl")
    assert "Chloe votes for Uma (now 1)" in first.text
    assert all(
        words in second.text for words in ("Rudi votes for Uma (now 2)", "Chloe withdraws", "1 vote for Uma: Rudi")
    )
    assert "weight" not in first.text
    assert (second[0].message["In-Reply-To"], second[0].subject) == (first[0].message["Message-ID"], first[0].subject)


@pytest.mark.long
@pytest.mark.servers
def test_a_lively_day_fits_500_mails_and_all_of_it_is_delivered(winter):
    winter.configure(daily_limit=500)
    winter.finish_phase()
    start, names = len(winter.server.sent), list(UN1)
    step = (winter.deadline - winter.now) // 181 - 1
    for n in range(180):
        winter.now += step
        channel = "team" if n % 11 < 3 and n % 2 else "say"
        winter.mail(names[n % 11], f"vote {names[n // 11 % 11]}\n{channel}: remark {n}.")
    winter.deadline_passes()
    sent = winter.since(start)
    assert len(sent) <= 500
    told = sent.to("Alf").text
    assert all(f"remark {n}." in told for n in range(180))


def test_ask_reaches_the_host_alone_who_can_answer(winter):
    assert heard_by(winter.mail("Rudi", "ask: may I lie?"), "may I lie?") == {"rudi", "host"}
    assert heard_by(winter.mail(HOST, "tell Rudi: of course"), "of course") == {"rudi", "host"}


def test_talk_about_orders_is_only_talk(winter):
    assert "uma" in heard_by(winter.mail("Rudi", "say: I think someone should spy on Nora. Please help me."), "someone")
