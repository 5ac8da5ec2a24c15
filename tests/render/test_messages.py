"""What players and the host are sent."""

import pytest

from mailbot.parse.grammar import parse
from mailbot.parse.player import speaker_for
from tests.support.club import HOST, UN1, Mails


def test_a_card_teaches_its_own_orders_and_names_only_teammates(club):
    sent = club.start()
    card = sent.to("Nora")[-1].text
    assert all(
        words in card for words in ("You are North Korea", "South Korea is dead", "Chloe is China", '"invade NAME"')
    )
    assert "Your team" not in sent.to("Rudi")[-1].text
    assert "You are a backup" in sent.to("Bruno").text
    assert "Rudi is Russia" in sent.to(HOST).text


def test_a_receipt_is_threaded_and_says_all_that_stands(winter):
    long_id = f"<{'x' * 120}@outlook.example>"
    (receipt,) = winter.mail("Sonia", "watch alf\nmessage Uma: hi\nmsg UK: a  b", headers={"Message-ID": long_id})
    assert f"In-Reply-To: {long_id}\r\n".encode() in receipt.raw
    assert receipt.subject == "Re: my move"
    for words in (
        "Recorded for Night 1: watch Alf",
        "Uma is a player",
        "message England: a  b",
        "Tuesday 22 December at 23:00",
    ):
        assert words in receipt.text


def test_teammates_are_told_of_the_group_kill(winter):
    sent = winter.mail("Chloe", "kill Rudi; intercept USA")
    assert {mail.to.partition("@")[0] for mail in sent} == {"chloe", "nora", "alf"}
    assert "From Chloe: invade Rudi" in sent.to("Alf").text
    assert "intercept" not in sent.to("Alf").text


def test_each_gets_one_mail_at_a_phases_end(winter):
    sent = winter.finish_phase(Rudi="spy Nora", Chloe="invade Carl", Jade="assassinate Uma")
    assert all(len(sent.to(name)) == 1 and "Carl was killed" in sent.to(name).text for name in UN1)
    assert "You spied on Nora: North Korea" in sent.to("Rudi").text
    assert "North Korea" not in sent.to("Sonia").text
    assert "You are the USA" in sent.to("Bruno").text
    assert not winter.run()


def test_status_has_the_card_and_past_results_but_a_backup_gets_no_history(winter):
    winter.finish_phase(Rudi="spy Nora")
    assert all(
        words in winter.answer("Rudi", "status")
        for words in ("You are Russia", "You spied on Nora: North Korea", "In play: Chloe")
    )
    winter.finish_phase()
    winter.finish_phase(Jade="assassinate Rudi")
    assert "You are Russia" in (status := winter.answer("Bruno", "status"))
    assert "You spied" not in status
    assert "You are Russia" not in winter.answer("Rudi", "status")


def test_help_and_rules(winter):
    assert '"spy NAME"' in winter.answer("Rudi", "help?")
    assert "drawn by lot" in winter.answer("Bruno", "rules")


def test_the_subject_is_read_only_when_the_body_has_nothing(winter):
    winter.mail("Rudi", "", subject="[Winter] spy Alf")
    winter.mail("Nora", "don't spy Uma", subject="spy Uma")
    winter.mail("Alf", "thanks", subject="Re: block Uma")
    assert winter.status["orders"] == {"Rudi": ["spy Alf"]}


def test_no_line_of_the_bots_own_mail_is_an_order(winter):
    winter.finish_phase(Rudi="spy Japan; status; help", Chloe="kill Carl", Alf="block Zork")
    winter.finish_phase(Rudi="vote Alf")
    speaker = speaker_for(winter.game, "Rudi")
    lines = {line for line in Mails(winter.since()).text.splitlines() if not line.startswith("|")}
    assert [line for line in lines if parse(speaker, line).requests] == []


def test_a_players_words_stay_text_in_headers(winter):
    (receipt,) = winter.mail("Rudi", "spy Alf", subject="=?utf-8?q?hi=0D=0ABcc:_x@example.net?= {{ 7 * 7 }} é")
    assert receipt.message["Bcc"] is None
    assert "{{ 7 * 7 }} é" in receipt.subject


def test_a_host_can_override_a_template_and_a_broken_one_stops_nothing(winter):
    (winter.folder / "own/answers").mkdir(parents=True)
    (winter.folder / "own/answers/help.txt").write_text("Ask the hooded figure.", encoding="utf-16")
    (winter.folder / "own/answers/rules.txt").write_text("{{ no_such_thing }}")
    winter.configure({"templates": "own"})
    assert "hooded figure" in winter.answer("Rudi", "help")
    assert "drawn by lot" in winter.answer("Rudi", "rules")


def test_the_dead_hear_of_no_later_recruit(club):
    roles = ["Silencer", "Poisoner", "Recruiter", "Heir", "Cop", "Herbalist", *["Townie"] * 4]
    club.start(dict(zip(UN1, roles, strict=False)), setup="nightshade")
    club.finish_phase(Alf="recruit Sonia")
    club.finish_phase(Rudi="vote Sonia")
    club.finish_phase()
    club.finish_phase()
    assert "Enzo has joined" in club.finish_phase(Alf="recruit Enzo").to("Alf").text
    assert "Enzo is" not in club.answer("Sonia", "status")


@pytest.mark.parametrize("template", ["", "{# nothing #}\n \n", "Only a subject\n", "Subject\n{{ BUTTONS }}\n"])
def test_a_template_that_gives_an_empty_mail_has_failed(club, caplog, template):
    (club.folder / "own/mail").mkdir(parents=True)
    (club.folder / "own/mail/card.txt").write_text(template)
    (club.folder / "own/mail/layout.html").write_text("<html><body> </body></html>")
    club.configure({"templates": "own"})
    card = club.start().to("Rudi")[-1]
    assert "Russia" in card.text
    assert "Russia" in card.message.get_body(("html",)).get_content()
    assert "mail/card.txt (EmptyMail)" in caplog.text


def test_mail_asks_for_no_automatic_answers_but_keeps_its_bounces(winter):
    suppressed = winter.since()[-1].message["X-Auto-Response-Suppress"]
    assert set(suppressed.split(", ")) == {"DR", "RN", "NRN", "OOF", "AutoReply"}
