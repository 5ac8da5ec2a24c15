"""What counts as a vote in a public post."""

import pytest

from mailbot.files.setups import load_setup, locate
from mailbot.parse.posts import votes_in
from mailbot.parse.vocabulary import Speaker, Vocabulary

PLAYERS = ["Rudi", "Nora", "Norbert", "Uma", "Mary Ann", "Flubbernugget", "Tr0mbone", "Carl"]
SPEAKER = Speaker(Vocabulary(load_setup(locate("classic")).setup, PLAYERS, {"Uma": ["the_judge"]}), "Rudi", "D1")


def read(text):
    found = votes_in(SPEAKER, text)
    doubts = [refusal.reason for refusal in found.unclear]
    doubts += [f"{found.likely.word} {found.likely.target or ''}".strip()] if found.likely else []
    return [vote.target or vote.word for vote in found.votes], doubts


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
        ("Vote: Carl\nNo, wait.\nVote: Nora", ["Nora"]),
        ("Vote: Carl\n\nUnvote", ["unvote"]),
        ("**unvote vote Nora** then.", ["unvote", "Nora"]),
        ("I'm voting for **Nora**", ["Nora"]),
        ("He lies, so I vote **Nora** today.", ["Nora"]),
        ("My vote goes to **Mary Ann**.", ["Mary Ann"]),
        ("**Voting for Nora**", ["Nora"]),
        ("**Mod, I'm voting Nora**", ["Nora"]),
        ("In the meantime I will **Vote: Nora** for lurking.", ["Nora"]),
        ("Nora is scum **Vote: Nora**", ["Nora"]),
        ("Carl is town, so Vote: Nora", ["Nora"]),
        ("voting Nora", ["Nora"]),
        ("After yesterday, Vote: Nora", ["Nora"]),
        ("Not sure if this is right, but Vote: Nora", ["Nora"]),
        ("Nora is scum, Vote: Nora, any objections?", ["Nora"]),
        ("Carl was lying.\n\n3. Rudi - voting for Carl", ["Carl"]),
        ("**Nora** gets my vote.", ["Nora"]),
        ("1. Rudi - voting for Nora\n2. Uma - no vote yet\n3. Carl - changed to Uma", ["Nora"]),
        ("A townie wouldn't. **Vote: Nora**", ["Nora"]),
        ("Since nobody else will go first, **I am voting for Nora**.", ["Nora"]),
        ("I'm going with my gut and voting for **Nora**", ["Nora"]),
        ("I hereby vote to lynch **Nora**, for her crimes.", ["Nora"]),
        ("- Nora is voting for Uma\n- Rudi is voting for Mary Ann", ["Mary Ann"]),
        ("- Uma is voting Nora, so **Vote: Uma**", ["Uma"]),
        ("I'm voting for Nora.", ["Nora"]),
        ("!vote @Nora", ["Nora"]),
        ("ok fine /vote nora", ["Nora"]),
        ("!unvote", ["unvote"]),
        ("**Vote: Fl**", ["Flubbernugget"]),
        ("1. Nora - voting for Uma\n2. Uma\n3. Rudi - voting for Nora\n4. Carl - voting for Uma", ["Nora"]),
        ("3) **Rudi** – voting for **Mary Ann** (for now)", ["Mary Ann"]),
        ("1. Nora - voting for Uma\n2. Rudi - not voting", ["unvote"]),
        ("1. Rudi - voting for Uma\n\nThat roster is old. **Vote: Nora**", ["Nora"]),
        ("**Vote: Nora**\n\nNo, I don't think Carl is town.", ["Nora"]),
        ("**Vote: Nora**\n\nI would also vote Carl. If she claims, I will retract my vote.", ["Nora"]),
        ("**Vote: Nora** Why did Uma write Vote: Carl?", ["Nora"]),
        ("**Unvote**\n\nI changed my mind.", ["unvote"]),
        ("Vote: Nor\nI mean\nVote: Nora", ["Nora"]),
    ],
)
def test_a_marked_or_bare_vote_counts(text, votes):
    assert read(text) == (votes, [])


@pytest.mark.parametrize(
    "text",
    [
        "Why did Carl write VOTE: Nora so fast?",
        "why did carl write VOTE: Nora so fast",
        "Why did Carl write **VOTE: Nora** so fast?",
        "Why did Carl write [vote]Nora[/vote] so fast?",
        "Should I Vote: Nora?",
        "Why did Carl go for [vote]Nora[/vote] so fast?",
        "Carl wrote:\nVote: Nora",
        "If Carl flips town, Vote: Nora",
        "Carl came in, VOTE: Nora, and left.",
        "Carl's Vote: Nora looks bad.",
        "That **Vote: Nora** from Carl looks bad.",
        "Vote: Nora was a mistake.",
        "You should **vote Nora**",
        "Nice **unvote**, Carl.",
        "Votes must be bold, e.g. **Vote: Nora**.",
        "Yesterday I went **Vote: Nora** on gut.",
        "was about to !vote nora then saw the claim",
        "19:58 Uma: ##vote Nora",
        "Carl is voting for **Nora**",
        "I would vote Nora",
        "I'll vote Nora tomorrow",
        "Voting Nora is silly",
        "**Voting Nora** (2): Carl, Uma",
        "My vote on Nora was a joke",
        "1. Nora - voting for Uma\n2. Carl - **voting for Nora**\n3. Uma: Vote: Carl",
        "Yesterday's votes:\n1. Rudi - voting for Nora\n2. Carl - voting for Nora",
        "My reads:\n1. Nora\n2. Rudi",
        "Hypothetically, Vote: Nora would clear Uma.",
        "Should the result hold up, Vote: Nora",
        "The syntax is [vote]Nora[/vote], for example.",
        'Carl announced "**I vote Nora**" as if it were news.',
        "[color=transparent]Vote: Nora[/color]",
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
        "Vote: Nora\n\nActually no, scratch that.",
        "[vote]Nora[/vote]\nwait no not her",
        "**Vote: Nora**\n\nShe lurks. She lies. She knows it. Mod, please ignore that vote. Good night.",
        "Vote: Nora\n\nNo, wait.\n\nVote: Mr Moustache",
        "**Vote: Nora**\nvoting Zork",
        "3. Rudi - voting for Zork",
        "**Vote: Nora**\n\nOh, that would be the hammer. Please don't count that, mod.",
        "!vote whoever Uma is on",
        "I vote for the one who accused me.",
    ],
)
def test_a_vote_that_names_nobody_clearly_is_reported(text):
    votes, unclear = read(text)
    assert (votes, len(unclear)) == ([], 1)


@pytest.mark.parametrize(
    ("text", "likely"),
    [
        ("I think I'll vote Nora", "vote Nora"),
        ("I think he lies, so I vote Nora.", "vote Nora"),
        ("I think I'll vote **Nora**", "vote Nora"),
        ("Vote Nora, she lies.", "vote Nora"),
        ("Nora lies, so I'm voting for her.", "vote Nora"),
        ("Nora gets my vote this round.", "vote Nora"),
        ("My vote is on Nora.", "vote Nora"),
        ("I voted for Nora.", "vote Nora"),
        ("**Vote: Nora**... is what I would say if I were rash.", "vote Nora"),
        ("switching to Nora", "vote Nora"),
        ("Put me down for Nora please!", "vote Nora"),
        ("I vote for that liar Nora", "vote Nora"),
        ("votw: Nora", "vote Nora"),
        ("Gonna go ahead and vote Nora here, nothing else makes sense.", "vote Nora"),
        ("One more vote for Nora.", "vote Nora"),
        ("All of that points at Nora:\nVote: Nora", "vote Nora"),
        ("Yesterday was awful.\n3. Rudi - voting for Nora", "vote Nora"),
        ("Mod, please record my vote against Nora.", "vote Nora"),
        ("Slapping a vote on Nora for that list.", "vote Nora"),
        ("Nora lied. That's why I'm voting for her.", "vote Nora"),
        ("Votes:\nUma -> Carl\nRudi -> Nora", "vote Nora"),
        ("[vote]Nora[/vote] Eh, I'm walking that back.", "vote Nora"),
        ("Vote: Carl\n\n(Correction: that should read Nora.)", "vote Nora"),
        ("Vote: Carl\nSorry, I mean Nora.", "vote Nora"),
        ("**Vote: Carl**\n\nActually I'll vote Nora instead.", "vote Nora"),
        ("**Vote: Nora**\n\n1. Rudi - voting for Carl", "vote Nora"),
        ("I'm taking my vote off Nora.", "unvote Nora"),
        ("I'm not voting for Nora any more.", "unvote Nora"),
        ("unvote plz", "unvote"),
        ("1. Nora - voting for Uma\n2. Rudi", "unvote"),
    ],
)
def test_any_other_statement_of_ones_own_vote_is_only_likely(text, likely):
    assert read(text) == ([], [likely])


@pytest.mark.parametrize(
    "text",
    [
        "**Vote: Nora**\n\n" + "Carl made a bad vote on page two, and I can say why.\n" * 400,
        "**Vote: Nora** " + "She lies and lies. " * 2000,
        "She lies and lies. " * 2000 + "**Vote: Nora**",
        "Vote: Carl\n" * 200 + "Vote: Nora",
    ],
    ids=range(4),
)
def test_a_vote_is_found_in_a_wall_of_text(text):
    assert read(text) == (["Nora"], [])


def test_an_unvote_stands_though_the_vote_after_it_cannot_be_read():
    assert read("**Unvote**\n**Vote: Zork**") == (["unvote"], ["unknown_name"])
