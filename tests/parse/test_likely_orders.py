"""Sure, likely or talk: what a mail records, and what it only proposes. The labels are a model's."""

import random

import pytest

from mailbot.files.setups import load_setup, locate
from mailbot.parse.clause import Speaker
from mailbot.parse.grammar import parse
from mailbot.parse.vocabulary import Vocabulary
from tests.support.club import HOST, UN1, UN2, referee


@pytest.fixture
def outcome(tmp_path):
    """What stands and what is proposed after these mails, which are separated by " | "."""

    def run(phase, mails, two=False):
        sender, _, texts = mails.partition(": ")
        game = {"setup": "un-mafia-2", "roles": UN2} if two else {"setup": "un-mafia-1", "roles": UN1}
        orders = {phase: [f"{sender}: {text}" for text in texts.split(" | ")]}
        played = referee(tmp_path, backups={"Bruno": "b@example.org"}, orders=orders, **game)["phases"][-1]
        return "; ".join(played["orders"].get(sender, [])), "; ".join(played["proposed"].get(sender, []))

    return run


@pytest.mark.parametrize(
    "text",
    [
        "vote Nora, Alf is town",
        "vote Nora the big fat liar",
        "Voting Nora, she tried to lynch Alf",
        "vote Nora instead of Alf",
        "vote Alf | Nora instead of Alf",
        "vote Alf | moving my vote to Nora",
        "My vote goes to Nora.",
        "I don't trust her one bit VOTE: Nora",
        "I find her odd so **vote Nora** and let's see.",
        "Not much to go on. ##vote Nora",
        "[unvote][/unvote] [v]Nora[/v]",
        "Vote: Alf\nHmm, he did defend me.\nVote: Nora",
        "vote Alf\n\nvote Nora",
        "vote Nora\n\nWhen is the deadline?",
        "vote Nora\n\nSorry Alf, I know you like her.",
        "vote Nora\n\nI'll look at Alf tomorrow instead.",
        "vote Nora cheers mate",
        "vote Nora again",
        "vote Nora | Thanks again!",
        "vote Nora | Leave it with me",
        "vote Nora | I'm keeping my vote on Nora",
        "vote Nora | I'm not going to unvote",
        "vote Nora\nsay: everyone, vote Alf!",
        "vote Nora\nThis is my first game here.",
        "vote Nora\nNice page! Other people can use it too.",
        "vote Nora\nMy mail program showed some error, but the address is correct.",
        "vote Nora\nI may be away next week. I will let you know then.",
    ],
)
def test_sure(outcome, text):
    assert outcome("D1", f"Rudi: {text}") == ("vote Nora", "")


@pytest.mark.parametrize(
    "text",
    [
        "Lynch Nora and we lose.",
        "Lynching Nora, as Uma wants, would be a disaster.",
        "Vote Nora, says Uma.",
        "If nobody objects, VOTE: Nora",
        "vote Nora once she claims",
        "vote Nora if the vote count is tied",
        "vote Nora, then Alf tomorrow",
        '"vote Nora"',
        "vote Nora, both of you",
        "Here is what Uma sent me\n\nvote Nora",
        "vote Nora\n\nWhat do you all think?",
        "vote Nora\n\nOn reflection I'd rather not.",
        "vote Nora\n\nThis only counts if she hasn't claimed",
        "vote Alf\n\nSorry, wrong name. Nora.",
        "vote Alf\nHmm, he did defend me.\nvote Nora",
        "VOTE: Alf\n\nActually, vote Nora",
        "Nora gets my vote",
        "Nora is lying. I'm voting for her.",
        "Since she didn't answer my question I'm voting Nora",
        "on the bus, put me down for Nora, will explain later",
        "vtoe Nora",
        "vote Nora (or Alf)",
        "vote Nora and Alf",
        "vote Nora\n\nThat is, vote Nora if she lies again",
        "say: I have my reasons.\n\nvote Nora",
        "team: Vote: Nora",
    ],
)
def test_likely(outcome, text):
    assert outcome("D1", f"Rudi: {text}") == ("", "vote Nora")


@pytest.mark.parametrize(
    "text",
    [
        "Voting Nora was a mistake",
        "Uma says vote Nora",
        "Uma: VOTE: Nora",
        "Yesterday's vote: Nora",
        'Uma posted "Vote: Nora" and vanished',
        "Everyone who lynches Nora is scum",
        "vote Nora tomorrow",
        "vote Nora\n\nHm, please don't vote Nora",
        "**Vote Nora** is what I will post at noon.",
        "vote Nora\n\nHang on, don't count that yet.",
        "iso Nora",
        "prod Nora please",
        "What happens if I vote Nora?",
        "I agree with Nora",
        "say: Alf wrote\n> Vote: Nora\nand I hate it",
        "say: [quote]\nVote: Nora\n[/quote]\nReally?",
    ],
)
def test_neither(outcome, text):
    assert outcome("D1", f"Rudi: {text}") == ("", "")


@pytest.mark.parametrize(
    ("mails", "standing", "proposed"),
    [
        ("Rudi: spy Alf | sorry, change that to Nora", "spy Alf", "spy Nora"),
        ("Rudi: spy Alf | sorry, change that to Nora | yes", "spy Nora", ""),
        ("Rudi: spy Alf | sorry, change that to Nora | no", "spy Alf", ""),
        ("Rudi: Nora | no, I meant Alf", "", "spy Alf"),
        ("Rudi: Nora | yes, but make it Alf", "", "spy Alf"),
        ("Rudi: Nora | spy Alf | yes", "spy Alf", ""),
        ("Rudi: Nora | Lovely weather. | yes", "", "spy Nora"),
        ("Rudi: spy Alf | I leave tonight, back on Monday", "spy Alf", "leave"),
        ("Rudi: spy Alf | Hi all,\nI leave tonight.\nBack on Monday", "spy Alf", "leave"),
        ("Rudi: spy Alf\n\nI leave tonight", "spy Alf", ""),
        ("Rudi: spy Alf | scratch that", "spy Alf", "cancel"),
        ("Rudi: spy Alf | don't spy Alf after all", "spy Alf", "cancel spy"),
        ("Rudi: spy Alf | Please cancel what I sent.", "spy Alf", "cancel"),
        ("Rudi: spy Alf | Changing to Nora. Please pass this on.", "spy Alf", "spy Nora"),
        ("Rudi: spy Alf | don't spy Nora", "spy Alf", ""),
        ("Rudi: spy Alf\n\nScratch that.", "", ""),
        ("Rudi: spy Nora\nBackup:\nspy Uma", "", "spy Nora"),
        ("Rudi: can you replace me?", "", "quit"),
        ("Rudi: Please give my place to someone else.", "", "quit"),
        ("Rudi: Any chance of another day?", "", "extend"),
        ("Rudi: I think I'll spy Rudi", "", ""),
        ("Rudi: I think I'll block Nora", "", ""),
        ("Jade: kill Nora", "", "assassinate Nora"),
        ("Jade: save Nora", "", ""),
        ("Jade: I won't assassinate anyone tonight", "", "pass"),
        ("Audrey: Could you put Alf in prison?", "", "imprison Alf"),
        ("Sonia: Watch Nora deny it", "", "watch Nora"),
        ('Sonia: Please send this to England: "hello"', "", "message England: hello"),
        ("Sonia: watch Nora\nmessage England:\nhello", "watch Nora", "message England: hello"),
        ("Chloe: forge a message to England: hello", "", "forge England: hello"),
        ("Chloe: We're going for Uma. I'll intercept USA.", "intercept USA", "invade Uma"),
        ("Chloe: intercept USA. Hm. forge England: hi", "", "forge England: hi"),
        ("Nora: spy Uma\ninvade Rudi\nno wait, Carl", "", "spy Uma; invade Carl"),
        ("Nora: spy Uma and invade Rudi if he is in play", "", "spy Uma; invade Rudi"),
        ("Uma: I think Alf is China", "", "rid Alf as China"),
        ("Swati: I think I'll block Alf and save Uma | yes", "block Alf; save Uma", ""),
        ("Swati: Alf please", "", ""),
    ],
)
def test_a_night(outcome, mails, standing, proposed):
    assert outcome("N1", mails) == (standing, proposed)


@pytest.mark.parametrize(
    ("mails", "result"),
    [
        ("Chloe: invade Uma by Arlo, he's free", ("invade Uma by Arlo", "")),
        ("Chloe: invade Uma, Arlo carries it", ("", "invade Uma by Arlo")),
        ("Chloe: invade Uma\nby Arlo", ("", "invade Uma by Arlo")),
        ("Chloe: invade Uma. Arlo carries it.", ("", "invade Uma by Arlo")),
        ("Chloe: invade Uma; carried by Arlo", ("", "invade Uma by Arlo")),
        ("Chloe: invade Uma\ncarrier: Arlo", ("", "invade Uma by Arlo")),
        ("Chloe: Arlo kills Uma", ("", "invade Uma by Arlo")),
        ("Chloe: Arlo will do the kill on Uma", ("", "invade Uma by Arlo")),
        ("Chloe: invade Uma by Zed", ("", "")),
        ("Isaac: redirect Uma to Rudi lol", ("redirect Uma to Rudi", "")),
    ],
)
def test_two_names(outcome, mails, result):
    assert outcome("N1", mails, two=True) == result


PEOPLE = ["Rudi", "SilentOwlKing", "Crimson Kestrel", "St. Louis", "MrPlum", "quietriverotter9", "Mary", "Mary Ann"]
PEOPLE += ["Will", "Count", "Nobody Home", "Hans", "Iron Stag", "Owl Light"]
VOCABULARY = Vocabulary(load_setup(locate("classic")).setup, PEOPLE, {"Hans": ["the baker", "H.B."]})


def read(text):
    reading = parse(Speaker(VOCABULARY, "Rudi", "D1", "N1"), text)
    return [request.target for request in reading.requests], [refusal.reason for refusal in reading.unclear]


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("sok", "SilentOwlKing"),
        ("CK", "Crimson Kestrel"),
        ("kestrel", "Crimson Kestrel"),
        ("kestral", "Crimson Kestrel"),
        ("King", "SilentOwlKing"),
        ("otter", "quietriverotter9"),
        ("QRO", "quietriverotter9"),
        ("IS", "Iron Stag"),
        ("St. Louis. He lies.", "St. Louis"),
        ("st louis", "St. Louis"),
        ("St.Louis", "St. Louis"),
        ("Mr. Plum", "MrPlum"),
        ("the baker", "Hans"),
        ("H.B. obviously", "Hans"),
        ("Count", "Count"),
        ("Nobody Home", "Nobody Home"),
        ("no elimination", "nobody"),
    ],
)
def test_names(written, name):
    assert read(f"vote {written}") == ([name], [])


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("vote owl", "ambiguous"),
        ("vote Mary Anne", "ambiguous"),
        ("vote Han's friend", "unclear"),
        ("vote is", "unknown_name"),
        ("Ab. " * 500 + "vote Hans", "too_much"),
        ("vote Hans\n" + "a" * 20_000, "too_much"),
    ],
)
def test_what_is_not_guessed(text, reason):
    targets, reasons = read(text)
    assert (targets, reasons[-1]) == ([], reason)


SCRAPS = [
    *UN1,
    "Japan",
    "Bruno",
    *"spy vote rid message forge invade cancel unvote pass again quit final weight".split(),
]
SCRAPS += [*"modkill tell as announce extend deadline replace end 2h 9pm N1 I my me no not if or to by the yes".split()]
SCRAPS += [
    *"say: team: ask: sorry oops thanks".split(),
    *':,.?;-/("*>',
    "\n",
    "\n\n",
    "[b]",
    "[quote]",
    "[v]",
    "'s",
    "²",
]


@pytest.mark.long
def test_no_jumble_of_words_makes_a_mail_fail(winter):
    chance, last = random.Random(11), {}
    for n in range(400):
        sender, text = chance.choice([HOST, "Nora", "Sonia"]), " ".join(chance.choices(SCRAPS, k=chance.randint(1, 12)))
        winter.worker.db.execute("DELETE FROM counts")
        sent = winter.reply(sender, last[sender], text) if sender in last and n % 2 else winter.mail(sender, text)
        last.update((sender, mail) for mail in sent.to(sender))
        if winter.status["over"]:
            winter.mail(HOST, f"undo {winter.status['phase']}")
    assert winter.worker.db.execute("SELECT raw FROM mails WHERE fate = 'set_aside'").fetchall() == []


def test_an_order_does_not_stand_because_the_line_that_withdraws_it_is_in_doubt(outcome):
    assert outcome("N1", "Chloe: invade Rudi, he is bad news\nintercept USA\ncancel") == ("", "")


@pytest.mark.parametrize(
    ("phase", "mails", "stands", "proposed"),
    [
        ("D1", "Alf: vote Uma | block Uma | Retract my block, please.", "vote Uma", "cancel block"),
        ("N1", "Carl: save Uma | Correction to my message from 19:42. Save Jade.", "save Jade", ""),
        ("N1", "Alf: we should invade Uma or Jade tonight", "", "invade Uma"),
        ("N1", "Rudi: Instead of sulking tonight I'll point the satellites at Alf.", "", "spy Alf"),
    ],
)
def test_words_that_only_look_like_another_order(outcome, phase, mails, stands, proposed):
    assert outcome(phase, mails) == (stands, proposed)
