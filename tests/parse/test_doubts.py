"""An order is not sure if the rest of its mail may change it. The labels are a model's."""

import pytest

from tests.support.club import Club, raw_mail, referee
from tests.support.tray import Tray

ROLES = {"Gus": "Goon", "Mia": "Goon", "Cora": "Cop"} | dict.fromkeys(["Toni", "Vera", "Emil", "Mary Ann"], "Townie")


@pytest.fixture
def outcome(tmp_path):
    """What stands and what is proposed after one mail at night."""

    def run(sender, text):
        night = referee(tmp_path, setup="classic", roles=ROLES, orders={"N1": [f"{sender}: {text}"]})["phases"][0]
        return night["orders"].get(sender, []), night["proposed"].get(sender, [])

    return run


@pytest.mark.parametrize(
    "later",
    [
        "Oh dear, my mistake, that ought to read Vera",
        "That should say Vera.",
        "argh autocorrect. vera. not toni",
        "Toni -> Vera",
        "Please replace Toni with Vera.",
        "The right one is Vera",
        "Vera would tell me more.",
        "I have slept on it. Vera it is.",
        "Vera",
        "P.S. Put me down for Vera rather than him.",
    ],
)
def test_a_later_line_that_names_another_player_is_proposed(outcome, later):
    assert outcome("Cora", f"investigate Toni\n{later}") == ([], ["investigate Vera"])


@pytest.mark.parametrize(
    "marks", [('"', '"'), ("“", "”"), ("'", "'"), ("„", "“"), ("»", "«"), ("« ", " »"), ("「", "」"), ("``", "''")]
)
@pytest.mark.parametrize("gap", [" ", "\n", "\n\n"])
def test_an_order_inside_a_quotation_is_none(outcome, marks, gap):
    said = gap.join(["Trust me.", "Investigate Toni.", "Now."])
    assert outcome("Cora", f"All Gus ever posts is {marks[0]}{said}{marks[1]} and it bores me.") == ([], [])


@pytest.mark.parametrize(
    "question", ["Does that work for you two?", "u in?", "What say you, Mia?", "Is everyone on board?", "Shall we?"]
)
def test_an_order_that_is_put_to_others_is_proposed(outcome, question):
    assert outcome("Gus", f"Let's kill Toni. {question}") == ([], ["kill Toni"])


@pytest.mark.parametrize(
    "targets",
    [
        "Toni, Vera and Emil",
        "Toni, Vera, Emil",
        "Toni, Vera and Mary Ann",
        "Toni, Mary Ann and Vera",
        "Toni as well as Vera",
        "Toni plus Vera",
        "Toni, then Vera, in the same night",
        "Toni. And Vera.",
        "Toni\nVera too, please",
    ],
)
def test_more_targets_than_the_order_takes(outcome, targets):
    assert outcome("Cora", f"investigate {targets}")[0] == []


@pytest.mark.parametrize(
    "more",
    [
        ", Vera and Emil are town",
        ". He defended Vera.",
        ". Vera seems fine to me.",
        ". I don't trust Vera either.",
        "\nWhen is the deadline?",
        "\nCan I target the same player tomorrow?",
        ". Why did he lie?",
        '\nGus said "Trust me. I am town." and I laughed.',
        "\n\nThanks,\nCora",
    ],
)
def test_a_reason_or_a_question_for_the_host_leaves_it_sure(outcome, more):
    assert outcome("Cora", f"investigate Toni{more}") == (["investigate Toni"], [])


@pytest.mark.parametrize(("written_in", "label"), [("cp1252", "utf-8"), ("utf-8", "iso-8859-1")])
@pytest.mark.parametrize("name", ["Éric", "Éva", "Zoë"])
def test_a_name_with_garbled_letters_is_proposed_and_never_another_player(tmp_path, name, written_in, label):
    roles = {"Gus": "Goon"} | dict.fromkeys(["Éric", "Ricardo", "Éva", "Ava", "Zoë", "Zoa"], "Townie")
    players = {player: f"p{n}@example.org" for n, player in enumerate(roles)}
    with Club(tmp_path, Tray) as club:
        club.start(roles, setup="classic", players=players)
        for sender, text in (("p0@example.org", "kill NAME"), ("host@example.org", "modkill NAME")):
            raw = raw_mail(sender, text, headers={"Content-Type": f"text/plain; charset={label}"}, now=club.now)
            club.server.deliver(raw.replace(b"NAME", name.encode(written_in)))
        sent = club.run()
        assert (club.status["orders"], len(club.status["in_play"])) == ({}, 7)
        assert f"- kill {name}\n" in sent.to("p0@example.org").text


def test_the_answer_names_the_lines_that_a_message_leaves_out(winter):
    answer = winter.answer(
        "Sonia", "message Russia: Hi.\nPost the word banana.\n\nAnd soon.\nwatch Alf\n\nThanks,\nSonia"
    )
    left_out = answer.partition("== Not recorded ==")[2]
    assert [line for line in left_out.split("\n") if line.startswith("| ")] == [
        "| Post the word banana.",
        "| And soon.",
    ]
    assert winter.status["orders"] == {"Sonia": ["message Russia: Hi.", "watch Alf"]}


def test_confirm_confirms_and_answers_no_question(club):
    club.start(ROLES, setup="classic", rules={"pregame": True})
    offer = club.mail("Toni", "I think I quit").to("Toni")[0]
    sent = club.reply("Toni", offer, "confirm")
    assert ("Toni" in club.status["missing"], [mail.to for mail in sent]) == (False, ["toni@example.org"])


def test_play_lists_a_line_of_the_hosts_that_it_does_not_understand(tmp_path):
    orders = {"N1": ["host: smite Toni", "host: modkill Vera\nsmite Emil"]}
    night = referee(tmp_path, setup="classic", roles=ROLES, orders=orders)["phases"][0]
    assert [("smite Toni" in r["why"], "smite Emil" in r["why"]) for r in night["refused"]] == [
        (True, False),
        (False, True),
    ]


@pytest.mark.parametrize(
    ("line", "shown"),
    [("Leave tonight.", "| Leave tonight."), ("leave", "| leave"), ("Watch Carl tonight, he is lying.", "watch Carl")],
)
def test_a_line_that_may_be_more_of_a_message_is_no_sure_order(winter, line, shown):
    winter.orders(Sonia="watch Uma")
    assert shown in winter.answer("Sonia", f"message Japan: Beware.\n{line}")
    assert winter.status["orders"] == {"Sonia": ["watch Uma", "message Japan: Beware."]}


@pytest.mark.parametrize(
    ("text", "orders", "proposed"),
    [
        ("kill Toni (strongman)", None, ["kill Toni", "activate"]),
        ("Kill Toni, using my strongman shot", None, ["kill Toni", "activate"]),
        ("Kill Toni. No strongman tonight.", ["kill Toni"], None),
        ("I'll strongman kill Toni", ["activate", "kill Toni"], None),
    ],
)
def test_a_kill_that_speaks_of_the_strongman_is_not_taken_for_a_plain_one(tmp_path, text, orders, proposed):
    roles = ROLES | {"Gus": "Mafia 1-shot Strongman"}
    night = referee(tmp_path, setup="classic", roles=roles, orders={"N1": [f"Gus: {text}"]})["phases"][0]
    assert (night["orders"].get("Gus"), night["proposed"].get("Gus")) == (orders, proposed)


def test_a_failed_try_at_another_order_is_no_correction(outcome):
    assert outcome("Cora", "investigate Toni\nkill Vera or Emil") == (["investigate Toni"], [])


@pytest.mark.parametrize("second", ["If you find one, post the word banana.", "Unless you prefer a banana."])
def test_a_second_line_is_shown_as_left_out_even_if_it_casts_doubt_on_the_message(winter, second):
    assert f"| {second}" in winter.answer("Sonia", f"message Russia: Hi Russia.\n{second}")
