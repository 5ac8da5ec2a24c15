import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mailbot.files.setups import load_setup, locate
from mailbot.parse.clause import Speaker
from mailbot.parse.grammar import parse
from mailbot.parse.vocabulary import Vocabulary
from mailbot.read.quotes import new_writing
from tests.support.club import UN1

SETUP = load_setup(locate("un-mafia-1")).setup
NAMES = [*UN1, "Mary Ann", "Mr. X", "[b]old", "Will", "Back to Back", "Luc", "Søren", "Дима", "Bruno"]
RUDI = Speaker(Vocabulary(SETUP, NAMES), "Rudi", "D1", "N2")


def read(text):
    fields = [
        (r.word, r.target, r.second, r.role, r.number, r.text) for r in parse(RUDI, new_writing(text)[0]).requests
    ]
    return [" ".join(str(field) for field in request if field is not None) for request in fields]


@pytest.mark.parametrize(
    ("text", "orders"),
    [
        ("1. spy Alf\n2. vote Nora", ["spy Alf", "vote Nora"]),
        ("**vote: Nora**", ["vote Nora"]),
        ("I vote for Nora, thanks Rudi", ["vote Nora"]),
        ("Hi, please change my vote to nora", ["vote Nora"]),
        ("unvote, vote Alf", ["unvote", "vote Alf"]),
        ("vote myself", ["vote Rudi"]),
        ("spy Alf and shield", ["spy Alf", "shield"]),
        ("spy Alf (final)", ["spy Alf", "final"]),
        ("spy Alf because I don't trust him", ["spy Alf"]),
        ("spy Alf. If you need me, call.", ["spy Alf"]),
        ("spy Alf. no wait, spy Nora", ["spy Nora"]),
        ("vote Nora. I mean it! Let's make it quick", ["vote Nora"]),
        ("spy Nora\nNot sure it matters", ["spy Nora"]),
        ("spy Nora. Maybe she's Japan.", ["spy Nora"]),
        ("/vote Nora", ["vote Nora"]),
        ("[vote]Nora[/vote]", ["vote Nora"]),
        ("My vote: Nora", ["vote Nora"]),
        ("I'm voting Nora", ["vote Nora"]),
        ("UNVOTE VOTE: Nora", ["unvote", "vote Nora"]),
        ("no lynch", ["vote nobody"]),
        ("spy Nora - Rudi", ["spy Nora"]),
        ("Rudi: spy Nora", ["spy Nora"]),
        ("spy Nora for N2", ["spy Nora"]),
        ("Final: spy Nora", ["final", "spy Nora"]),
        ("Hi bot, spy Nora thank you very much", ["spy Nora"]),
        ("Here you go:\nspy Nora", ["spy Nora"]),
        ("If it helps:\nI am away.\n\nspy Nora", ["spy Nora"]),
        ("N2: spy Alf", ["spy Alf"]),
        ("My orders:\nspy Alf", ["spy Alf"]),
        ("spy Mr. X", ["spy Mr. X"]),
        ("spy [b]old", ["spy [b]old"]),
        ("vote Will please", ["vote Will"]),
        ("rid Back to Back as the U.S.A.", ["rid Back to Back USA"]),
        ("rid alf as S. Korea", ["rid Alf South Korea"]),
        ("spy soren", ["spy Søren"]),
        ("spy ДИМА", ["spy Дима"]),
        ("ｓｐｙ Ａｌｆ", ["spy Alf"]),
        ("vote ~~Carl~~ Chloe", ["vote Chloe"]),
        ("[quote=Nora]vote Carl[/quote]\nvote Alf", ["vote Alf"]),
        ("weight x2", ["weight 2"]),
        ("weight -1", ["weight -1"]),
        ("cancel my vote", ["cancel vote"]),
        ("cancel message", ["cancel message"]),
        ("watch Alf and message UK: don't. vote Nora?", ["watch Alf", "message England don't. vote Nora?"]),
        ("message UK: ~~no~~ [s]yes", ["message England ~~no~~ [s]yes"]),
        ("[b]message UK: hello[/b]", ["message England hello"]),
        (
            "message UK: this line is long enough that a mail client has had to\nleave the rest of it for the next",
            [
                "message England this line is long enough that a mail client has had to "
                "leave the rest of it for the next"
            ],
        ),
        ("message UK: hello\nwatch Alf", ["message England hello", "watch Alf"]),
    ],
)
def test_orders_as_people_write_them(text, orders):
    assert read(text) == orders
    assert not [doubt for doubt in parse(RUDI, new_writing(text)[0]).unclear if doubt.reason != "retracted"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("spy Alf?", "question"),
        ("spy Alf or Nora", "choice"),
        ("spy Alf/Nora", "choice"),
        ("spy Alf, Nora", "unclear"),
        ("spy Alf and Nora", "unclear"),
        ("spy Alf. Or Nora.", "afterthought"),
        ("spy Alf; Nora", "afterthought"),
        ("spy Alf\nunless he is dead", "afterthought"),
        ("spy Alf\nif he is alive", "afterthought"),
        ("If Nora is dead,\nspy Alf", "condition"),
        ("spy Alf because he lies, unless he dies", "condition"),
        ("Yesterday I sent:\nspy Alf", "reported"),
        ("I have thought about this for a very long while and I really will not\nspy Alf", "wrapped"),
        ("spy Alf, scratch that", "retracted"),
        ("spy Alf. No, Nora", "afterthought"),
        ("vote no", "unknown_name"),
        ("spy Lucy", "unknown_name"),
        ("spy Brazil", "unknown_name"),
        ("spy Korea", "ambiguous"),
        ("rid Alf != China", "unclear"),
        ("weight 1.5", "unclear"),
        ("N1: spy Alf", "other_phase"),
        ("message UK hello. leave", "unclear"),
        ("spy Alf\n" * 51, "too_many"),
        ("spy qqqq zz; " * 99, "too_many"),
        ("My options:\n1. spy Alf\n2. spy Uma\nWhich is best?", "reported"),
        ("If Alf dies:\nspy Uma\nleave", "condition"),
        ("N3:\nspy Enzo", "later_phase"),
        ("Plan for N3\nleave", "later_phase"),
        ("spy Nora for N3", "other_phase"),
        ('Nora told me:\n"vote Uma"\n"spy Alf"', "reported"),
        ("spy Nora\nOtherwise\nspy Uma", "condition"),
        ("Tomorrow night:\nspy Nora", "later_phase"),
        ("Is this right:\nspy Nora", "question"),
        ("Should we\nlynch Nora", "question"),
        ("I won't... vote Nora", "negation"),
        ("vote Nora\n*Uma", "afterthought"),
        ("vote Nora\nEDIT: Uma", "afterthought"),
        ("vote Nora. Er, Uma.", "afterthought"),
        ("vote Nora! Sorry, typo: Uma", "afterthought"),
        ("vote Nora. Hmm, no.", "retracted"),
        ("vote Nora. Kidding!", "retracted"),
        ("vote Nora because she is quiet, no actually Uma", "retracted"),
        ("vote Nora thanks not Uma", "negation"),
        ("spy Nora. Only when she is alive", "afterthought"),
        ("spy Nora. But don't if she is dead", "afterthought"),
        ("cancel that", "idle_retraction"),
        ("I'm leaving", "aside"),
        ("Nobody believes me. I quit!", "aside"),
        ("Team,\nlet's kill Nora", "no_colon"),
        ("I have a dentist's appointment tomorrow, and so must take some annual\nleave", "wrapped"),
    ],
)
def test_what_is_doubtful_is_asked_about(text, reason):
    reading = parse(RUDI, text)
    assert not reading.requests + reading.commands
    assert reason in [doubt.reason for doubt in reading.unclear]


@pytest.mark.parametrize(
    "text", ["do not spy Alf", "Will: vote Nora", "I spied on Alf", "reread Alf", "don't message UK"]
)
def test_what_has_a_verb_or_a_name_and_gives_no_order_is_kept_for_the_answer(text):
    reading = parse(RUDI, text)
    assert (reading.requests, reading.likely, reading.unused) == ((), (), (text,))


@pytest.mark.parametrize(
    ("text", "red"),
    [
        ("[color=red]spy Alf[/color]", True),
        ("[COLOR=#FF0000]hello\nspy Alf[/COLOR]", True),
        ("[color=blue]spy Alf[/color]", False),
        ("spy Alf\n[color=red]Rudi[/color]", False),
    ],
)
def test_an_order_in_red(text, red):
    reading = parse(RUDI, text)
    assert (read(text), reading.red) == (["spy Alf"], red)


PIECES = [
    *NAMES,
    "spy",
    "vote",
    "rid",
    "as",
    "message",
    "UK",
    "not",
    "if",
    ":",
    ";",
    ".",
    "?",
    ",",
    "\n",
    "[color=red]",
    "and",
]


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=25))
def test_any_text_yields_only_known_names(pieces):
    for request in parse(RUDI, " ".join(pieces)).requests:
        assert {request.target, request.second, request.role} <= {None, "nobody", *NAMES, *SETUP.roles}


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.sampled_from(["don't", "never", "maybe", "if so", "I won't"]),
    st.sampled_from(["spy", "vote"]),
    st.sampled_from(NAMES),
)
def test_a_hedged_order_is_never_taken(hedge, verb, name):
    assert not parse(RUDI, f"{hedge} {verb} {name}").requests


def test_what_is_not_taken_beside_an_order_is_reported():
    text = "spy Enzo because he was the one who pushed hardest on that last vote\nfinal"
    assert (read(text), [doubt.reason for doubt in parse(RUDI, text).unclear]) == (["spy Enzo"], ["wrapped"])


@pytest.mark.parametrize(
    "text", ["ask host: I want to leave.", "Team chat: well.\nkill Nora", "Please say: hi. vote Nora"]
)
def test_talk_holds_no_orders(text):
    reading = parse(RUDI, text)
    assert (reading.requests, len(reading.commands)) == ((), 1)
