"""What counts as a vote in a public post, and how a pasted count is read."""

import pytest
from helpers import HOST

from mailbot.files.setups import load_setup, locate
from mailbot.parse.posts import votes_in
from mailbot.parse.vocabulary import Speaker, Vocabulary

PLAYERS = ["Rudi", "Nora", "Norbert", "Uma", "Mary Ann", "Flubbernugget", "Tr0mbone", "Carl"]
SPEAKER = Speaker(Vocabulary(load_setup(locate("classic")).setup, PLAYERS, {"Uma": ["the_judge"]}), "Rudi", "D1")


def read(text):
    votes, unclear = votes_in(SPEAKER, text)
    return [vote.target or vote.word for vote in votes], [refusal.reason for refusal in unclear]


@pytest.mark.parametrize(
    ("text", "votes"),
    [
        ("vote Nora", ["Nora"]),
        ("Long story.\n\nvote nora\n\nSee you.", ["Nora"]),
        ("That settles it, so **Vote: Nora** and good night.", ["Nora"]),
        ("Enough. VOTE: Nora", ["Nora"]),
        ("##vote Nora", ["Nora"]),
        ("I do not trust you, **vote Nora**", ["Nora"]),
        ("Vote: Nora, Carl is town", ["Nora"]),
        ("[b]vote Nora[/b]", ["Nora"]),
        ("If you insist, [v]Nora[/v]", ["Nora"]),
        ("[vote]Mary Ann[/vote]", ["Mary Ann"]),
        ("**Vote: MA**", ["Mary Ann"]),
        ("Vote: the_judge", ["Uma"]),
        ("**Vote: Flubbs**", ["Flubbernugget"]),
        ("**Vote: Trombone**", ["Tr0mbone"]),
        ("Vote: no lynch", ["nobody"]),
        ("unvote", ["unvote"]),
        ("[unvote][/unvote]", ["unvote"]),
        ("**Unvote Carl, vote Nora**", ["unvote", "Nora"]),
        ("Vote: Carl\nNo, wait.\nVote: Nora", ["Carl", "Nora"]),
        ("Vote: Nor\nI mean\nVote: Nora", ["Nora"]),
    ],
)
def test_a_marked_or_bare_vote_counts(text, votes):
    assert read(text) == (votes, [])


@pytest.mark.parametrize(
    "text",
    [
        "I think I'll vote Nora",
        "Why did you vote Nora?",
        "vote Nora?",
        "Why did you **vote Nora**, Carl?",
        "Hidden: ||Vote: Nora|| and >!Vote: Carl!<",
        "vote Nora if you want to lose",
        "Vote with me, people",
        "We should lynch Nora",
        "> Vote: Nora\nWhy?",
        "[spoiler]Vote: Nora[/spoiler]",
        "Write `Vote: Nora` to vote.",
        'Uma said "Vote: Nora" yesterday.',
        "If he flips town,\nvote Nora",
        "Vote count: Nora 3",
        "kill Nora\ninvestigate Carl\nquit\ncancel\nteam: hello",
    ],
)
def test_talk_is_no_vote_and_draws_no_mail(text):
    assert read(text) == ([], [])


@pytest.mark.parametrize(
    "text",
    [
        "Vote: Nor",
        "vote Zork",
        "**Vote: Nora or Carl**",
        "**Vote: Nora** if Uma lies",
        "Vote: Nora, Carl",
        "Carl, **unvote** now!",
        "Vote: Nora (just kidding)",
        "Vote: Flubbing every line",
    ],
)
def test_a_vote_that_names_nobody_clearly_is_reported(text):
    votes, unclear = read(text)
    assert (votes, len(unclear)) == ([], 1)


@pytest.fixture
def day(winter):
    winter.finish_phase()
    return winter


@pytest.mark.parametrize(
    "count",
    [
        "Nora (2): Rudi, Carl\nRudi (1): Nora",
        "Vote Count 1.3\n\n[b]Nora[/b] (2): Rudi (#12), Carl (#15) [L-4]\nRudi (1) - Nora\nNot voting (1): Uma",
        "- 2 votes for Nora: Rudi and Carl\n- 1 vote for Rudi: Nora (by mail)",
        "Nora - 2 (Rudi, [s]Uma[/s], Carl)\nRudi - 1 (Nora)",
        "Rudi: vote Uma\nRudi: vote Nora\nCarl votes Nora\nNora -> vote Rudi\nUma: unvote",
        "1. Rudi - voting for Nora\n2. Uma\n3. Carl - voting for Nora\n4. Jade - voting for\n5. Nora - voting for Rudi",
    ],
)
def test_a_pasted_count_is_entered_and_each_line_is_answered(day, count):
    answer = day.answer(HOST, f"votes:\n{count}")
    assert day.status["orders"] == {"Rudi": ["vote Nora"], "Carl": ["vote Nora"], "Nora": ["vote Rudi"]}
    assert answer.count("\n| ") == len([line for line in count.splitlines() if line])


@pytest.mark.parametrize(
    ("count", "why"),
    [
        ("Nora (3): Rudi, Carl", "It says 3 votes, and names 2 voters"),
        ("Nora (1): Rudi\nUma (1): Rudi", "on more than one line"),
        ("Nora (2): Rudi, Zork", "Zork"),
        ("Nora (1): Rudi or Carl", "Not entered"),
        ("Nora is scum", "no vote in this line"),
    ],
)
def test_a_line_with_a_doubt_enters_nothing(day, count, why):
    assert why in day.answer(HOST, f"votes:\n{count}")
    assert (day.status["orders"], len(day.status["in_play"])) == ({}, 11)


def test_a_count_withdraws_only_the_votes_that_it_says_are_gone(day):
    day.orders(Rudi="vote Nora", Uma="vote Nora")
    day.mail(HOST, "votes:\nNot voting: Uma\nCarl (1): Jade")
    assert day.status["orders"] == {"Rudi": ["vote Nora"], "Jade": ["vote Carl"]}


def test_a_count_is_refused_at_night(winter):
    assert "it is not day" in winter.answer(HOST, "votes:\nNora (1): Rudi")
    assert winter.status["orders"] == {}
