import pytest

from mailbot.read.lines import Skipped
from mailbot.read.quotes import new_writing

ATTRIBUTIONS = [
    "On Tue, Dec 22, 2026 at 9:15\u202fAM Rudi <rudi@example.org> wrote:",
    "On Tue, Dec 22, 2026 at 9:15 AM Rudi Berg <\nrudi@example.org> wrote:",
    "On Tue, Dec 22, 2026 at 9:15 AM Rudi Berg <rudi@example.org>\nwrote:",
    "On Tue, Dec 22, 2026 at 9:15 AM Rudi Berg <rudi@example.org\n> wrote:",
    "On Tuesday, December 22, 2026,\n9:15 AM, Rudi wrote:",
    "On 12/22/26 9:15, Rudi wrote:",
    "On Tue, 22 Dec 2026, Rudi <rudi@example.org> wrote",
    "---- On Tue, 22 Dec 2026 09:15:00 +0100 Rudi wrote ----",
    "Rudi Berg wrote:",
    "Rudi wrote on 22/12/2026 09:15:",
    "Quoting Rudi <rudi@example.org>:",
    "Am 22.12.2026 um 09:15 schrieb Rudi:",
    "Rudi <rudi@example.org> schrieb am Di., 22.\nDez. 2026, 09:15:",
    "Le mar. 22 déc. 2026 à 09:15, Rudi\n<rudi@example.org>\na écrit\u00a0:",
    "El mar, 22 dic 2026 a las 9:15, Rudi (<rudi@example.org>) escribió:",
    "Op di 22 dec 2026 om 09:15 schreef Rudi <rudi@example.org>:",
    "W dniu 22.12.2026 o 09:15, Rudi pisze:",
    "Rudi <rudi@example.org> ezt írta (időpont: 2026. dec. 22., K, 9:15):",
    "вт, 22 дек. 2026 г. в 09:15, Rudi <rudi@example.org>:",
    "2026年12月22日(火) 9:15 Rudi <rudi@example.org>:",
    "Rudi <rudi@example.org> 于2026年12月22日周二 09:15写道：",
    "2026년 12월 22일 (화) 오전 9:15, Rudi <rudi@example.org>님이 작성:",
    "\u202bבתאריך 22 בדצמ׳ 2026 ב-9:15 מאת \u202aRudi\u202c <\u202arudi@example.org\u202c>:\u202c",
    "Ar Maw, 22 Rhag 2026 am 09:15 ysgrifennodd Rudi <rudi@example.org>:",
    "2026/12/22 Rudi <rudi@example.org>",
]
DIVIDERS = [
    "From: Rudi\nSent: Tuesday\nTo: UN\nSubject: Day 1",
    "________________________________\n*From:* Rudi\n\n*Sent:* Tuesday",
    "De : Rudi\nEnvoyé : mardi\nÀ : UN\nObjet : Jour 1",
    "发件人： Rudi\n发送时间： 星期二\n主题： Day 1",
    "Subject: Day 1\nDate: Tuesday\nFrom: Rudi",
    "From: rudi@example.org",
    "Kutoka: Rudi <rudi@example.org>\nImetumwa: 22 Desemba 2026 09:15\nKwa: UN",
    "-----Original Message-----",
    "----- Ursprüngliche Nachricht -----",
    "-------- Original message --------From: Rudi Date: 22/12/2026",
    "---------- Forwarded message ---------",
    "Begin forwarded message:",
]


@pytest.mark.parametrize("attribution", ATTRIBUTIONS)
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_writing_around_a_marked_quote_is_kept(attribution: str, gap: str) -> None:
    text = f"vote Chloe{gap}{attribution}{gap}> vote Carl\nsay: no\n>> vote Alf\n\nfinal"
    assert new_writing(text)[0] == "vote Chloe\n\nsay: no\n\nfinal"


@pytest.mark.parametrize("head", ATTRIBUTIONS + DIVIDERS)
@pytest.mark.parametrize("above", ["", "vote Chloe", "deadline 2026-12-27 23:00", "address Rudi rudi@example.org"])
def test_nothing_below_an_unmarked_quote_is_read(head: str, above: str) -> None:
    assert new_writing(f"{above}\n{head}\n\nvote Carl\n> Day 1\n\nvote Alf")[0] == above


@pytest.mark.parametrize(
    "signature",
    [
        "-- \nRudi\n\nvote Carl",
        "--\nvote Carl",
        "Sent from my iPhone",
        "Get Outlook for Android<https://example.org>",
        "Von meinem iPad gesendet",
        "Envoyé de mon iPhone",
        "Отправлено с iPhone",
        "iPhoneから送信",
    ],
)
def test_a_signature_is_left_out(signature: str) -> None:
    text, skipped = new_writing(f"vote Chloe\n{signature}")
    assert (text, [item.kind for item in skipped]) == ("vote Chloe", ["signature"])


@pytest.mark.parametrize(
    "text",
    [
        "On second thought I was wrong.\nvote Chloe",
        "On 27 December 2026 I am away, so:\nvote Chloe",
        "Orders for 2026-12-27 23:00:\nvote Chloe",
        "message Canada: he wrote: hello\nvote Chloe",
        "message Canada: he wrote:\nhello",
        "say: on 22/12/2026 at 9:15 Carl wrote: trust me\nvote Chloe",
        "say: mail rudi@example.org\nteam: until 2026-12-27 23:00\nstory: the end",
        "say: [s]this[/s] stays",
        "as Rudi: spy Nora\nas Nora: pass\nas Alf: pass",
        "address Rudi rudi@example.org\ndeadline 2026-12-27 23:00",
        "story: Night fell.\n\nThe note said:\nFrom: a friend\nTo: all nations\n\n---\n\nNobody slept.",
        "Sent from the embassy with love\nvote Chloe",
        "No vote[s] yet\nvote Chloe",
        "[color=red]vote Chloe[/color]",
    ],
)
def test_writing_survives(text: str) -> None:
    assert new_writing(text) == (text, ())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("vote Chloe, as she wrote:\n> I lied", "vote Chloe, as she wrote:"),
        ("vote Chloe, as at 9:15 she wrote:\n> I lied", "vote Chloe, as at 9:15 she wrote:"),
        ("say: on 22/12/2026 Carl wrote:\nvote Alf", "say: on 22/12/2026 Carl wrote:"),
        ("vote Chloe\nOn 22 Dec 2026, Rudi wrote: Hello.\nvote Carl", "vote Chloe"),
        ("Sent from my iPhone\n\nvote Chloe", "vote Chloe"),
        ("-- \nRudi\n\n> vote Carl\n\nvote Chloe", "vote Chloe"),
        ("--- Original Message ---\nOn 22 Dec 2026, Rudi wrote:\n> vote Carl\n\nvote Chloe", "vote Chloe"),
        ("From: Rudi\nSent: Tuesday\n\n> Day 1\n\nvote Carl", ""),
        ("> " + "word " * 14 + "to\nvote Carl\n> and so on", ""),
        ("[color=red]> vote Carl[/color]", ""),
        ("[quote=Rudi]\n[quote]x[/quote]\nvote Carl\n[/quote]\nvote Chloe", "vote Chloe"),
        ("[s]vote Carl[/s]\n~~vote Alf~~\np\u0336a\u0336s\u0336s\u0336\nvote Chloe", "vote Chloe"),
    ],
)
def test_what_is_new(text: str, expected: str) -> None:
    assert new_writing(text)[0] == expected


def test_what_was_left_out_is_listed() -> None:
    assert new_writing("> vote Carl\n\nhello\n-- \nRudi\n\nBegin forwarded message:\nvote Alf")[1] == (
        Skipped("quote", "> vote Carl"),
        Skipped("signature", "-- Rudi"),
        Skipped("forward", "Begin forwarded message: vote Alf"),
    )


@pytest.mark.parametrize(
    "block",
    [
        "From\tWinter <un@example.org>\nTo\tRudi",
        "From Winter\nDate 22 December 2026 09:15\nSubject Day 1",
        "[Winter] Day 1 22.12.2026 09:15\nVon Winter\nAn Rudi",
    ],
)
def test_a_header_block_with_no_colons(block):
    assert new_writing(f"vote Chloe\n\n{block}\n\nvote Carl")[0] == "vote Chloe"


def test_prose_is_no_header_block():
    prose = "From what I see she lies.\nTo be fair, so do I.\nFrom Nora\nTo Alf\nvote Chloe"
    assert new_writing(prose)[0] == prose
