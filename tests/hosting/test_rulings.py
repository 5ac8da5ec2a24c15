"""The rulings that mend a game."""

import random
import re
import tomllib

import pytest

from mailbot.errors import BadFile
from mailbot.fairness.export import export_text
from mailbot.fairness.verify import verify
from mailbot.files.game import load_game
from mailbot.hosting.commands.bot import CaughtUp
from mailbot.hosting.commands.host.clock import Resolve
from mailbot.hosting.commands.host.gifts import Give, Take
from mailbot.hosting.commands.host.rulings import Lynch, Modkill, Recast, Revive
from mailbot.hosting.commands.host.undo import Undo
from mailbot.hosting.creation import create
from mailbot.hosting.handle import handle
from mailbot.hosting.unit import Unit
from mailbot.model.commands import Actor
from mailbot.model.readings import Orders
from mailbot.parse.host import host_commands
from mailbot.store import games
from mailbot.store.db import open_in_memory
from tests.support.club import HOST, UN2, cli, game_table, referee, write_toml
from tests.support.random_games import random_mails
from tests.support.small_game import SEVEN, readers, ruled, start, verified

EVERYONE = {*SEVEN, "Bruno", "Mirela"}


@pytest.mark.mail
def test_a_revived_player_plays_on_and_gets_their_card(seven):
    seven.finish_phase(Gus="kill Cora")
    answer, sent = ruled(seven, "revive Cora")
    assert "Done: revive Cora" in answer
    assert readers(sent, "brought Cora back") == EVERYONE - {"Cora"}
    assert readers(sent, "You are a Cop") == {"Cora"}
    seven.finish_phase()
    assert "You investigated Gus: Mafia" in seven.finish_phase(Cora="investigate Gus").to("Cora").text
    assert "- D1: revive Cora" in verified(seven)


def test_one_who_has_left_comes_back_without_the_win(winter):
    winter.finish_phase(Chloe="invade Carl")
    winter.mail(HOST, "modkill Uma\nmodkill Jade\nmodkill Sonia\nmodkill Rudi")
    winter.finish_phase()
    winter.finish_phase(Chloe="leave", Nora="leave", Alf="leave")
    winter.finish_phase()
    leaver = winter.status["winners"][0]
    winter.mail(HOST, f"revive {leaver}")
    assert (leaver in winter.status["in_play"], leaver in winter.status["winners"]) == (True, False)


@pytest.mark.mail
def test_a_new_role_goes_to_its_holder_alone_and_works(seven):
    answer, sent = ruled(seven, "role Vera: 1-shot tracker")
    assert "role Vera: 1-shot Tracker" in answer
    assert readers(sent) == readers(sent, "You are a 1-shot Tracker") == {"Vera"}
    assert "You tracked Gus: they visited Toni" in seven.finish_phase(Vera="track Gus", Gus="kill Toni").to("Vera").text
    assert "- N1: role Vera: 1-shot Tracker" in verified(seven)


def test_a_change_of_side_is_told_to_the_teams_that_it_concerns(seven):
    seven.orders(Mia="kill Toni")
    sent = ruled(seven, "role Mia: Townie")[1]
    assert readers(sent) == {"Mia", "Gus"}
    assert "Mia is no longer one of the Mafia" in sent.to("Gus").text
    assert seven.status["orders"] == {}
    sent = ruled(seven, "role Vera: Godfather")[1]
    assert readers(sent) == {"Vera", "Gus"}
    assert ("Gus is a Goon" in sent.to("Vera").text, "Mia is" in sent.to("Vera").text) == (True, False)


def test_a_role_that_its_holder_cannot_tell_from_the_last_is_told_to_nobody(club):
    roles = dict(
        zip("Ann Ben Cat Dan Eve".split(), ["Sane Cop", "Insane Cop", "Naive Cop", "Paranoid Cop", "Goon"], strict=True)
    )
    start(club, roles, setup="dethy")
    answer, sent = ruled(club, "role Ann: Insane Cop")
    assert ("nobody has been told" in answer, sent) == (True, [])


@pytest.mark.mail
def test_two_nations_can_be_exchanged_with_their_dice_and_goals(club):
    club.start(UN2, setup="un-mafia-2")
    roller = next(name for name, role in UN2.items() if club.game.setup.roles[role].die)
    sent = ruled(club, f"role Swati: {UN2[roller]}\nrole {roller}: Sweden")[1]
    assert "Your die for Night 1 shows" in sent.to("Swati").text.split("\n\n")[1]
    seats = {seat.player: seat for seat in club.game.state.seats}
    assert (bool(seats[roller].secret_goal), seats[roller].was, seats["Swati"].was) == (True, (), ())
    club.finish_phase()
    assert "Verified" in verified(club)


@pytest.mark.parametrize(
    ("words", "uses"),
    [("protect", 1), ("a protect", 1), ("save", 1), ("Doctor", 1), ("2 protect", 2), ("protect x3", 3),
     ("2-shot protect", 2), ("two protects", 2), ("protect twice", 2), ("protect (3 uses)", 3), ("protect 2", 2)],
)  # fmt: skip
def test_a_gift_has_one_use_unless_a_number_is_given(seven, words, uses):
    assert readers(ruled(seven, f"give Emil: {words}")[1]) == {"Emil"}
    assert re.search(f"from the host, with {uses} uses? left", seven.answer("Emil", "status"))


@pytest.mark.mail
def test_a_gift_works_until_it_is_used_up(seven):
    seven.mail(HOST, "give Emil: protect")
    seven.finish_phase(Emil="protect Cora", Gus="kill Cora")
    assert "Cora" in seven.status["in_play"]
    assert "used up" in seven.answer("Emil", "protect Cora")
    assert "- N1: give Emil: protect" in verified(seven)


def test_a_gift_goes_beside_a_role_and_refills_its_own_ability(club):
    start(club, SEVEN | {"Cora": "1-shot Cop"})
    club.mail(HOST, "give Cora: protect\ngive Cora: investigate")
    club.finish_phase(Cora="investigate Gus\nprotect Toni", Gus="kill Toni")
    club.finish_phase()
    assert "You investigated Toni: Town" in club.finish_phase(Cora="investigate Toni").to("Cora").text
    assert "used up" in club.answer("Cora", "investigate Vera")


@pytest.mark.mail
def test_a_gift_can_come_from_the_library_or_need_no_order(seven):
    seven.mail(HOST, "give Toni: bulletproof\ngive Vera: follow")
    assert "You followed Gus" in seven.finish_phase(Gus="kill Toni", Vera="follow Gus").to("Vera").text
    assert "Toni" in seven.status["in_play"]
    seven.finish_phase()
    seven.finish_phase(Gus="kill Toni")
    assert "Toni" not in seven.status["in_play"]
    assert "Verified" in verified(seven)


@pytest.mark.parametrize("setup", ["classic", "cop-9er"])
def test_what_a_ruling_adds_to_the_setup_shows_to_nobody_else(club, setup):
    start(
        club, SEVEN, setup=setup, deal={"Goon": 2, "Cop": 1, "Doctor": 1, "Townie": 3} if setup != "classic" else None
    )
    probes = ["rules", "follow Gus", "shoot Gus", "recruit Gus", "help", "status"]
    before = [club.answer("Toni", probe) for probe in probes]
    assert "Not done" not in ruled(club, "role Vera: Cult Leader\ngive Emil: follow\ngive Cora: Dayvig")[0]
    assert [club.answer("Toni", probe) for probe in probes] == before


def test_take_withdraws_the_ability_and_its_order(seven):
    seven.orders(Cora="investigate Gus")
    sent = ruled(seven, "take Cora: investigate")[1]
    assert readers(sent) == readers(sent, "has lapsed") == {"Cora"}
    assert "Not recorded" in seven.answer("Cora", "investigate Gus")
    assert "investigate NAME" not in seven.answer("Cora", "status")
    seven.mail(HOST, "take Gus: kill")
    assert ("Not recorded" in seven.answer("Gus", "kill Toni"), "Recorded" in seven.answer("Mia", "kill Toni")) == (
        True,
        True,
    )


def test_an_order_that_was_refused_before_a_gift_does_not_come_back_with_a_late_mail(seven):
    early = seven.now
    seven.orders(Emil="protect Cora")
    seven.mail(HOST, "give Emil: protect")
    seven.mail("Cora", "investigate Gus", at=early)
    assert seven.status["orders"] == {"Cora": ["investigate Gus"]}


@pytest.mark.mail
@pytest.mark.parametrize(("name", "left"), [("Toni", 6), ("nobody", 7), ("no one", 7)])
def test_a_lynch_ends_the_day_whatever_the_votes(seven, name, left):
    seven.finish_phase()
    seven.orders(Cora="vote Gus", Dora="vote Gus")
    sent = ruled(seven, f"lynch {name}")[1]
    assert (seven.status["phase"], len(seven.status["in_play"]), "Gus" in seven.status["in_play"]) == ("N2", left, True)
    assert "as the host has ruled" in sent.to("Bruno").text
    assert "- D1: lynch" in verified(seven)


@pytest.mark.mail
def test_a_ruling_that_decides_the_game_says_so(seven):
    assert "decides" not in ruled(seven, "modkill Gus")[0]
    for ruling in ("modkill Mia", "role Mia: Townie"):
        answer, sent = ruled(seven, ruling)
        assert "That decides the game: as things stand, it ends with Night 1, and " in answer
        assert not readers(sent, "decides")
        seven.mail(HOST, f"undo {ruling}")
    seven.finish_phase()
    seven.deadline_passes()  # of the twilight
    assert "That decides the game" in ruled(seven, "lynch Mia")[0]
    assert seven.status["over"]
    seven.mail(HOST, "undo lynch Mia")
    assert (seven.status["over"], seven.status["phase"], "Mia" in seven.status["in_play"]) == (False, "D1", True)
    assert "Nobody was lynched." in seven.finish_phase().to("Mia").text
    assert "- D1: undo lynch Mia" in verified(seven)


@pytest.mark.parametrize(
    ("command", "fix"),
    [
        ("revive Toni", "in play already"),
        ("revive Bruno", "not in play"),
        ("role Toni: Wizzard", "`mailbot roles` lists"),
        ("role Cora: cop", "is a Cop already"),
        ("give Toni: fly", "an ability's verb (block,"),
        ("give Toni: 0 protect", "from 1 to 99"),
        ("give Toni: Townie", "I know no ability"),
        ("give Toni", 'like "give NAME: protect"'),
        ("take Cora: protect", 'You can take "investigate"'),
        ("lynch Gus", "is for the day"),
        ("undo modkill Gus", "No such ruling"),
        ("undo end", "No such ruling"),
        ("prod Bruno", "not in play"),
    ],
)
def test_a_ruling_that_cannot_apply_says_why_and_changes_nothing(seven, command, fix):
    before = seven.game.state, seven.game.setup
    answer, sent = ruled(seven, command)
    assert (fix in answer, sent) == (True, []), answer
    assert (seven.game.state, seven.game.setup) == before


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("Could you revive Toni?", "revive Toni"),
        ("give Emil a protect", "give Emil: protect"),
        ("Take away Cora's investigate.", "take Cora: investigate"),
        ("role Vera Tracker", "role Vera: Tracker"),
        ("Can you nudge Vera", "prod Vera"),
        ("I think we should lynch Gus", "lynch Gus"),
        ("Could you undo the modkill of Toni?", "undo modkill Toni"),
        ("Cora wants to lynch Gus", "as Cora: vote Gus"),
    ],
)
def test_a_ruling_in_other_words_is_proposed(seven, text, meant):
    (offer,) = host_commands(seven.game, text, 0)
    assert [command.source for command in offer.commands] == [meant]


@pytest.mark.parametrize(
    "text", ["Take care!", "Give me a minute.", "They might lynch Gus.", "Don't revive Toni.", "Role: Cop"]
)
def test_such_words_in_talk_rule_nothing(seven, text):
    assert not list(host_commands(seven.game, text, 0))


def test_an_answer_to_a_question_lynches_nobody(seven):
    seven.finish_phase()
    (asked,) = seven.mail("Toni", "ask: What does a tie do?").to(HOST)
    seven.reply(HOST, asked, "Lynch nobody.")
    assert seven.status["phase"] == "D1"


def test_prod_writes_to_that_player_alone(seven):
    sent = ruled(seven, "prod Cora")[1]
    assert readers(sent) == readers(sent, '"investigate NAME"') == {"Cora"}


@pytest.mark.mail
def test_the_command_line_and_a_written_game_take_the_same_words(seven, tmp_path):
    for words in ("modkill Toni", "revive Toni", "role Vera: Tracker", "give Emil: protect", "take Cora: investigate"):
        assert f"Done: {words}" in cli(*words.split(), "--config", seven.config).output
    assert cli("undo", "take", "Cora", "--config", seven.config).exit_code == 0
    night = ["host: modkill Toni", "host: undo modkill Toni", "host: give Emil: kill", "Emil: kill Mia"]
    played = referee(tmp_path, setup="classic", roles=SEVEN, orders={"N1": night, "D1": ["host: lynch Gus"]})
    assert (played["over"], "Toni" in played["winners"], played["phases"][0]["revived"]) == (True, True, ["Toni"])


@pytest.mark.mail
@pytest.mark.parametrize(
    "change", [("Tracker", "Watcher"), ('\\"faction\\":\\"Town', '\\"faction\\":\\"Nowhere'), ("{\\", "[\\")]
)
def test_an_export_whose_ruling_was_changed_does_not_verify(seven, change):
    seven.mail(HOST, "role Vera: 1-shot Tracker")
    verified(seven)
    path = seven.folder / "export.toml"
    text = path.read_text()
    assert tomllib.loads(text)["roles"]["Vera"] == "Townie"
    path.write_text(re.sub(r"(?m)^.*addition = .*$", lambda line: line[0].replace(*change), text))
    assert path.read_text() != text
    with pytest.raises(BadFile):
        verify(path)


ROLES = [
    "Cop",
    "Goon",
    "1-shot Vigilante",
    "Lover",
    "Innocent Child",
    "Mafia Doctor",
    "Mason",
    "Hunter",
    "Dayvig",
    "Cult Leader",
]


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("setup", ["classic", "un-mafia-1", "un-mafia-2"])
@pytest.mark.sampled(3)
def test_any_rulings_in_any_game_replay(setup, seed, tmp_path):
    rng = random.Random(f"{setup}{seed}")
    roles = {"classic": SEVEN | {"Ida": "Lover", "Joe": "Lover", "Kim": "Townie"}, "un-mafia-2": UN2}.get(setup)
    table = game_table(*[roles] * bool(roles), setup=setup, seed=seed, rules={"hammer": seed % 2 == 1})
    db = open_in_memory()
    game = create(unit := Unit(db, 1_800_000_000), load_game(write_toml(tmp_path / "game.toml", table)))

    def give(command, name=""):
        unit.now += 1
        handle(unit, Actor(command.actor, game.id, name), command, int(unit.now))

    def rule():
        name, verb = (
            rng.choice(game.state.seats).player,
            rng.choice([a.verb for a in game.setup.abilities.values() if a.words]),
        )
        words = rng.choice(game.mends).words if game.mends else None
        undo = Undo(word=words.word, name=words.name, detail=words.detail) if words else Undo(str(game.state.phase))
        role = rng.choice(ROLES if setup == "classic" else list(game.setup.roles))
        again = Undo(str(game.state.last_phase(game.setup)))
        often = [Revive(name), Recast(name, role), Give(name, verb, rng.randint(1, 2)), Take(name, verb), undo]
        give(rng.choice([*often, *often, Modkill(name), Lynch(name), again]))

    for _ in range(7):
        for seat, requests in random_mails(game.setup, game.state, rng):
            give(Orders(tuple(requests)), game.state.name(seat))
            if rng.random() < 0.4 and game.running:
                rule()
        give(Resolve(str(game.state.phase)))
        give(CaughtUp())
    if game.running:
        give(next(host_commands(game, "end", 0)))
    assert sum(len(phase.rulings) for phase in games.history(db, game)) > 1
    (tmp_path / "export.toml").write_text(export_text(db, game))
    db.close()
    assert verify(tmp_path / "export.toml") == game.commitment


@pytest.mark.parametrize("command", ["pause", "resume", "extend 1h"])
def test_the_clock_cannot_leave_a_ruled_lynch_hanging(club, command):
    start(club)
    club.finish_phase()
    club.mail(HOST, "pause" if command == "resume" else "status")
    assert "Not done" in ruled(club, f"lynch Toni\n{command}")[0]
    assert (club.status["phase"], "Toni" in club.status["in_play"]) == ("N2", False)


@pytest.mark.parametrize("ruling", ["take Gus: kill", "role Gus: Townie"])
def test_the_team_hears_that_its_order_has_gone_with_its_senders_part(club, ruling):
    start(club)
    club.mail("Gus", "kill Cora")
    assert readers(ruled(club, ruling)[1], '"kill Cora" has lapsed') == {"Gus", "Mia"}


@pytest.mark.parametrize(
    ("text", "meant"), [("modkil Toni", "modkill Toni"), ("replace Toni with a backup", "replace Toni")]
)
def test_a_slip_of_the_pen_is_proposed(seven, text, meant):
    assert f'reply "yes":\n- {meant}\n' in seven.answer(HOST, text)
    assert "Toni" in seven.status["in_play"]


@pytest.mark.mail
def test_the_host_is_warned_of_a_nation_held_twice_and_of_a_kept_backup(club):
    club.start(backups={"Bruno": "bruno@example.org"})
    assert "Rudi has that nation too, and nobody is England now" in ruled(club, "role Enzo: Russia")[0]
    assert "Careful" not in ruled(club, "role Rudi: England")[0]
    assert "that backup was kept for an ability" in ruled(club, "replace Chloe")[0]


@pytest.mark.mail
def test_a_modkill_is_in_the_subject_and_worded_for_its_victim(seven):
    sent = ruled(seven, "modkill Toni")[1]
    assert {mail.subject for mail in sent} == {"[Winter] Toni is out"}
    assert readers(sent, "has removed you from play") == {"Toni"}
