"""Sign-ups in posts. The posts are model-written and model-labelled."""

import time

import pytest

from mailbot.parse.posts.signups import Wish, wish_in_post

AUTHOR, ROSTER = "Flubbernugget", ["Rudi", "Uma", "Mary Ann"]
COPY = "1. Rudi\n2. Uma\n3. Mary Ann\n"
JOIN, BACKUP, SPECTATE, LEAVE = Wish("join"), Wish("backup"), Wish("spectate"), Wish("leave")
ASK = Wish("join", sure=False)

POSTS: dict[Wish | None, list[str]] = {
    JOIN: [
        "/in", "\\in", "**/in**", "/in!", "/in, looks fun", "in", "In!", "/pre-in", "/innnn", "count me in", "I'm in",
        "I’m in", "sign me up", "I'll play", "I'd like to join", "join", "can I join?", "[color=red]/in[/color]",
        "[b]/in[/b]", "/sign", "sounds fun /in", "/in as well", "/out\n/in", "maybe in\nOk, /in",
        COPY + "4. Flubbernugget", COPY + "4. **flubbernugget**\n5.", COPY + "4. Flub", "1. Rudi\n2. Flubbernugget",
        "/in\n" + COPY + "4. Nora", COPY + "4. Flubbernugget\nBackups:\n1.",
        "I want in", "Can you add me?", "Rudi said this would be fun, so I'm in", "/in for my first game here",
        "In, looks fun", "/in before it fills up", "Missed the last game, so /in",
        COPY + "4. Nora\n5. Flubbernugget",
    ],
    Wish("join", "Nora"): ["/in as Nora", "join as Nora", "join as Nora, please", "/in as Nora\nI'm in!"],
    Wish("backup", "Nora"): ["backup as Nora", "/in as backup as Nora"],
    LEAVE: [
        "/out", "count me out", "I have to drop out", "take me off the list", "/in\nActually, /out",
        "/out, maybe next time", "I'm going to have to /out", COPY + "4. Flubbernugget\nNo wait, /out",
    ],
    BACKUP: [
        "/backup", "/in as backup", "/in to replace", "/replace", "/sub", "put me down as a backup", "/reserve",
        COPY + "**Backups:**\n1. Flubbernugget", COPY + "4. Flubbernugget (backup)", "I can be a backup",
        COPY + "Backups: Flubbernugget", "backup",
    ],
    SPECTATE: ["/spectate", "/spec", "/in to spectate", "/out, /spec"],
    ASK: [
        "maybe in", "/in if there's room", "tentative in", "I'm in, if it starts late", "/in?", "/in. Just kidding",
        COPY + "4. Flubbernugget (maybe)", "/in\nOnly if it starts late", "I'd love to join. Sadly I'm away.",
        "Hey all, join!", "Rudi: /in", "I'm in, like, four games",
        "Best players:\n1. Rudi\n2. Alf\n3. Flubbernugget", COPY + "4. Flubbernugget\nNever mind, I can't play",
    ],
    Wish("join", "Nora", sure=False): [COPY + "4. Nora"],
    None: [
        "", "type /in to join", "who else is in?", "Nora is in", "/in for Rudi", "I'm in Paris next week",
        "I'm in another game", "not in", "I can't play", "I wish I could join", "count me in next time", "and/or in",
        "https://example.org/in", "N/A in", "I'm out of town until Monday", "Next time, count me in", "Nora is /in",
        "> /in", "[spoiler]/in[/spoiler]", 'Is "/in" enough?', COPY, "1. Rudi\n2. Uma", COPY + "4. Nora\n5. Alf",
        COPY + "Backups\n1.", "1. Night start\n2. Is there a cop in this game?",
        "I'd play but I have no time", "I would join if I had the time", "Nora told me: count me in",
        "Roles:\nCop\nBackup", "You have to /in", "Why did you /out?", "Emily in!", "I'd /in but I'm away",
        "I play, but badly",
    ],
}  # fmt: skip


@pytest.mark.parametrize(("text", "wish"), [(text, wish) for wish, texts in POSTS.items() for text in texts])
def test_a_post(text: str, wish: Wish | None) -> None:
    assert wish_in_post(text, AUTHOR, ROSTER) == wish


@pytest.mark.parametrize("text", [COPY, "1. Rudi\n2. Mary Ann", COPY + "4."])
def test_a_copy_changes_nothing_for_someone_on_the_roster(text: str) -> None:
    assert wish_in_post(text, "Uma", ROSTER) is None


def test_the_first_name_on_an_empty_roster() -> None:
    assert wish_in_post("1. Flubbernugget\n2.\n3.", AUTHOR, []) == JOIN


@pytest.mark.parametrize(
    "piece",
    ["/in ", "in,", "i", "n", " ", "\n", "1. a\n", "I'm ", "[b]", "[spoiler]", ">!", "really ", "/in as a ", "."],
)
def test_a_huge_post_is_read_quickly(piece: str) -> None:
    start = time.process_time()
    wish_in_post(piece * (100_000 // len(piece)), AUTHOR, ROSTER)
    assert time.process_time() - start < 3
