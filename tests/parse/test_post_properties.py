"""Seeded properties of reading a thread: no own vote is dropped in silence, and talk never makes a hammer."""

import random

import pytest

from mailbot.channels.forum.topic.pages import Post
from mailbot.count.votes import Electorate, tally
from mailbot.files.setups import load_setup, locate
from mailbot.parse.posts import votes_in
from mailbot.parse.vocabulary import Speaker, Vocabulary
from tests.support.forum_play import LOOK, start, votes
from tests.support.stories import FIVE

SETUP = load_setup(locate("classic")).setup
PLAYERS = ["Rudi", "Nora", "Uma", "Mary Ann", "Flubbernugget", "xX_Tiger_Xx", "Carl"]

# A statement is a lead, a verb with its name, and an ending.
LEADS = ["", "", "Fine, ", "Okay so ", "I think {other} is town, so ", "After a reread ", "Ugh. ", "{name} lies and "]
VERBS = [
    "I vote {name}", "I vote for {name}", "I'm voting {name}", "I am voting for {name}", "I'll vote {name}",
    "I will vote for {name}", "I'm going to vote {name}", "I want to vote {name}", "I'd like to vote for {name}",
    "I think I'll vote {name}", "I guess I'm voting {name}", "I have decided to vote for {name}", "I must vote {name}",
    "my vote is on {name}", "my vote goes to {name}", "I'm changing my vote to {name}", "I put my vote on {name}",
    "I cast my vote for {name}", "I'm switching my vote from {other} to {name}", "{name} gets my vote",
    "I'm lynching {name}", "I vote to lynch {name}", "I vote to eliminate {name}", "I'm unvoting {name}",
    "I withdraw my vote on {name}", "I Vote: {name}", "I'll probably vote {name}", "I hereby vote {name} out",
]  # fmt: skip
ENDINGS = ["", ".", "!", " for now.", " today", " because of that claim.", ", obviously.", " - sorry.", " :)", " lol"]
CHATTER = ["Good morning.", "That wagon grew fast.", "Who has read {other}?", "No, I don't buy it.", "Back in an hour."]

MARKS = ["Vote: {name}", "VOTE: {name}", "**Vote: {name}**", "**vote {name}**", "##vote {name}", "!vote {name}"]
TALK = [
    "Why did {other} write {mark} so fast?", "why did {other} post {mark} and leave", "Who said {mark}?",
    "Did you really mean {mark}?", "Should we all {mark}?", "If {other} flips town, {mark}", "Is it time to {mark}?",
    "{mark} if nobody claims", "{mark} unless {other} objects", "{other} wrote {mark} yesterday.",
    '{other} said "{mark}" and nothing else.', "{other}'s {mark} looks opportunistic.", "Her {mark} was odd.",
    "That {mark} from {other} worries me.", "{mark} was a mistake by {other}.", "You should {mark}",
    "{other} will {mark}",
    "{other} will {mark} soon.", "I will not {mark}", "Don't {mark}", "Yesterday I wrote {mark} and regret it.",
    "Tomorrow, {mark}", "To vote, write e.g. {mark}", "I would {mark} but I want a claim first.", "> {mark}",
    "{other} came in, {mark}, and left.", "{other}: {mark}", "I almost typed {mark}", "[spoiler]{mark}[/spoiler]",
    "{mark}\n\nActually no, scratch that.", "{mark}\n\nVote: Mr Moustache", "{mark} (just kidding)",
    "{other} is voting for **{name}**", "Are you voting **{name}**?", "4. {other} - voting for **{name}**",
    "If I had to choose I'd vote **{name}**", "I'm not voting for **{name}**", "Everyone is voting {name}",
]  # fmt: skip


def with_chatter(rng, text, other):
    parts = [rng.choice(CHATTER).format(other=other) for _ in range(rng.randrange(3))]
    parts.insert(rng.randint(0, len(parts)), text)
    return rng.choice(["\n", "\n\n", " " if text.endswith((".", "!", "?")) and text[0].isalpha() else "\n"]).join(parts)


def statement(rng, name, other):
    written = rng.choice([name, name.lower(), f"**{name}**", f"@{name}"])
    text = (rng.choice(LEADS) + rng.choice(VERBS) + rng.choice(ENDINGS)).format(name=written, other=other)
    return with_chatter(rng, rng.choice([text, text.lower(), text[0].upper() + text[1:]]), other)


def talk(rng, players, author, name):
    other = rng.choice(["{}", "**{}**"]).format(rng.choice([own for own in players if own not in (author, name)]))
    text = rng.choice(TALK).format(mark=rng.choice(MARKS).format(name=name), name=name, other=other)
    return with_chatter(rng, text, other)


@pytest.mark.parametrize("seed", range(4))
def test_no_statement_of_ones_own_vote_is_ignored_in_silence(seed):
    rng, vocabulary = random.Random(seed), Vocabulary(SETUP, PLAYERS)
    for _ in range(1000):
        author, name, other = rng.sample(PLAYERS, 3)
        found = votes_in(Speaker(vocabulary, author, "D1"), text := statement(rng, name, other))
        assert found.votes or found.unclear or found.likely, text
        assert {vote.target for vote in (*found.votes, *filter(None, [found.likely]))} <= {name, None}, text


@pytest.mark.parametrize("seed", range(4))
def test_adding_talk_to_a_thread_never_causes_a_hammer(seed):
    rng = random.Random(seed)
    for _ in range(40):
        target, *voters = rng.sample(PLAYERS, 7)
        thread = [(voter, f"**Vote: {target}**") for voter in voters[:3]]
        for author in rng.choices(voters[3:], k=25):
            thread.insert(rng.randint(0, len(thread)), (author, talk(rng, PLAYERS, author, target)))
        posts = [Post(str(number), author, text, text) for number, (author, text) in enumerate(thread)]
        found = tally(posts, Electorate(SETUP, PLAYERS, hammer=True))
        assert found.hammer is None, found.hammer[1].text
        assert found.votes == dict.fromkeys(voters[:3], target)


@pytest.mark.parametrize("seed", range(2))
def test_both_hold_in_a_running_game(club, forum, seed):
    rng, players = random.Random(seed), list(FIVE)
    start(club, forum, hammer=True)

    def post(author, text):
        club.now += 1
        html = text.replace("&", "&amp;").replace(">", "&gt;").replace("\n", "<br>").split("**")
        forum.post(author, "".join(f"<b>{part}</b>" if place % 2 else part for place, part in enumerate(html)))

    post("Ann", "Vote: Dan")
    post("Ben", "Vote: Dan")
    for author in rng.choices(["Cat", "Eve"], k=60):
        post(author, talk(rng, players, author, "Dan"))
    club.wait(LOOK)
    assert (club.status["phase"], votes(club)) == ("D1", {"Ann": "Dan", "Ben": "Dan"})
    for number in range(12):
        name = ["Ann", "Ben", "Cat"][number % 3]
        while any(word in (text := statement(rng, name, "Eve")).lower() for word in ("unvot", "withdraw")):
            pass
        post("Dan", text)
        sent = club.wait(LOOK)
        assert votes(club).get("Dan") == name or ("Dan" in club.game.uncounted and sent.to("Dan")), text
        post("Dan", "Unvote")
