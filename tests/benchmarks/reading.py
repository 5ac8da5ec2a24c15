"""Time the worst mails within the limits: `python tests/benchmarks/reading.py`.

Each goes from its bytes to its queued answer, in a running worker. The yardstick is a whole idle `run --once` against
Dovecot, timed between the rounds. Each mail fills the limits that it leans on, or passes them.
"""

import base64
import statistics
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from load import MAILBOT, bench

from mailbot.model.commands import LONGEST_TALK
from mailbot.parse.grammar import MOST_CHARACTERS
from mailbot.parse.host_line import LONGEST_TEXT
from mailbot.read import limits, quotes
from tests.support.club import HOST, Club, raw_mail
from tests.support.tray import Tray

ROUNDS = 5
HTML = {"Content-Type": "text/html"}
PIECES = [
    "Ab. ", "a", "a ", "Nora ", "spy ", "spy qqqq zz, ", "spy Nora or ", "rid a as b as ", "oops ", "vote Nora if ",
    "message to, ", "modkill Noar because ", "extend 2h, ", "[b]", "[s]a[/s]", "[quote]a[/quote]", "[color=red]a",
    "~~a~~ ", "Mr. ", "to a: ", "On 1/2/03 a@b.c ", "From a ", "tell Nora: ", "I think Nora, ", "check her. ",
    "Xyzzy Plugh ", "if Nora is dead spy Alf else ", "'a b ", "maybe spy Nora and ", "**vote Nora** so ",
]  # fmt: skip
# For a table of 130, where the writer has two orders with two targets each, a guess at a role, and a message.
CROWD = {
    f"{first}{last}": "Townie"
    for first in "Al Bo Cy Di Ed Flo Gil Hal Ivo Jo Kit Lu Mo".split()
    for last in "bert dora fina gard lena mund rick sten trix wyn".split()
}
CROWD |= dict.fromkeys(list(CROWD)[1:20], "Goon") | {"Albert": "Mafia Multitasking Bus Driver Redirector Messenger"}
CROWDED = [
    "swap Bodora with Cylena. ", "maybe swap Bodora, Cylena, ", "redirect him to Edwyn and ", "Bodoar Cylnea Xyzzy, ",
    "swap Bodoar and Cylnea, ", "Aldora kills Mowyn; ", "tell Bodora that Edwyn - ", "kill Qwerty. ", "Kit ",
]  # fmt: skip


def filled(piece, size, width, lines=quotes.MOST_LINES):
    """About `size` characters, in lines of about `width`."""
    line = piece * max(1, width // len(piece))
    return "\n".join([line] * max(1, min(size // (len(line) + 2), lines - 5)))


def mails():
    whole = limits.MAX_CHARACTERS - 10
    own = quotes.MOST_CHARACTERS - 1000
    for piece in PIECES:
        quote = "\n\n" + filled("> " + piece, whole - own - 1000, 40, limits.MAX_LINES - quotes.MOST_LINES)
        for width in (12, 400, own):
            yield f"{piece!r} in lines of {width}", "Rudi", filled(piece, own, width) + quote, None
            yield f"{piece!r} past a limit, in lines of {width}", "Rudi", filled(piece, whole, width, 19_000), None
        for width in (30, 280, 3000):
            orders, talk = filled(piece, MOST_CHARACTERS - 20, width, 190), filled(piece, LONGEST_TALK, width)
            yield f"{piece!r} by {width} as orders and talk", "Rudi", f"{orders}\nsay: {talk}{quote}", None
            yield f"{piece!r} by {width} from the host", HOST, filled(piece, 2 * LONGEST_TEXT, width, 990) + quote, None
    for element in ("<b>a</b>", "<p>a", "a<br>", '<font color="red">a</font>', "<blockquote>a</blockquote>"):
        own = element * (limits.MAX_HTML_ELEMENTS - 10)
        quoted = "<i>a</i>" * ((limits.MAX_HTML_TAGS - own.count("<")) // 2 - 10)
        yield f"HTML of {element}", "Rudi", f"{own}<blockquote type=cite>{quoted}</blockquote>", HTML
    inner = "".join(f"> w{n}. w{n} x. w{n} x y. w{n} x y z. a b c d w{n}\nso\n" for n in range(700))
    yield "quotes in talk", "Rudi", f"say: so\n{inner[: 2 * LONGEST_TALK - 99]}\nso", None
    yield "quotes in an announcement", HOST, f"announce: so\n{inner[: LONGEST_TEXT - 99]}\nso", None
    yield "HTML of one long text", "Rudi", "Ab. " * (whole // 4), HTML
    yield "a style sheet", "Rudi", "<style>" + "p{color:red}" * (limits.MAX_CSS_CHARACTERS // 12) + "</style>a", HTML
    mixed = {"Content-Type": "multipart/mixed; boundary=b"}
    yield "many parts", "Rudi", "--b\r\n\r\na\r\n" * (limits.MAX_PARTS - 5), mixed
    yield "many HTML parts", "Rudi", "--b\r\nContent-Type: text/html\r\n\r\na\r\n" * (limits.MAX_PARTS - 5), mixed
    photo = "--b\r\nContent-Type: image/jpeg\r\n\r\n" + ("A" * 76 + "\r\n") * (limits.MAX_BYTES // 79)
    yield "a photo", "Rudi", photo, mixed
    encoded = {"Content-Transfer-Encoding": "quoted-printable"}
    yield "many encoded lines", "Rudi", "a=\r\n" * (limits.MAX_TEXT_LINES - 100), encoded
    picture = (
        '<img src="data:image/png;base64,'
        + ("A" * 76 + "\r\n") * min(limits.MAX_TEXT_BYTES // 79, limits.MAX_TEXT_LINES - 100)
        + '">'
    )
    yield "a pasted picture", "Rudi", picture, HTML
    yield "many headers", "Rudi", "a", {"X": "y" + "\r\nX: y" * (limits.MAX_HEADER_BYTES // 7)}
    yield "many addresses", "Rudi", "a", {"Cc": "a@b.c, " * (limits.MAX_HEADER_BYTES // 8)}
    pieces = b"\x04\x01a" * (limits.MAX_SIGNED_ELEMENTS - 30)
    envelope = bytes.fromhex("3080 06092a864886f70d010702 a080 3080 020101 3100 3080 06092a864886f70d010701 a080 2480")
    signed = {"Content-Type": "application/pkcs7-mime", "Content-Transfer-Encoding": "base64"}
    yield (
        "a signature in pieces",
        "Rudi",
        base64.encodebytes(envelope + pieces + b"\0\0" * 3 + b"\x31\0" + b"\0\0" * 3).decode(),
        signed,
    )


def crowded_mails():
    for piece in CROWDED:
        for width, size in product((30, 280, 3000), (1200, MOST_CHARACTERS - 20)):
            orders, talk = filled(piece, size, width, 190), filled(piece, LONGEST_TALK, width)
            yield f"{piece!r} by {width} to {size}, among 130", "Albert", f"{orders}\nsay: {talk}", None


def cost(club, sender, text, headers):
    raw = raw_mail(sender, text, headers=headers)
    club.now += 3
    club.worker.db.execute("DELETE FROM counts")  # or the caps would spare it its answer
    club.imap.deliver(raw, club.now)
    begun = time.perf_counter()
    club.worker.run_pass()
    seconds = time.perf_counter() - begun
    assert not club.worker.db.execute("SELECT 1 FROM mails WHERE fate = 'set_aside'").fetchone()
    return seconds


def main():
    with (
        tempfile.TemporaryDirectory() as folder, Club(Path(folder), Tray) as club, bench() as idle,
        tempfile.TemporaryDirectory() as other, Club(Path(other), Tray) as crowd,
    ):  # fmt: skip
        club.start()
        crowd.start(CROWD, setup="classic")
        idle.start(1)
        idle.settle()
        every = {name: (club, *mail) for name, *mail in mails()}
        every |= {name: (crowd, *mail) for name, *mail in crowded_mails()}
        first = {name: cost(*mail) for name, mail in every.items()}
        worst, yardstick = {name: [] for name in sorted(first, key=first.get)[-12:]}, []
        for _ in range(ROUNDS):
            yardstick.append(idle.timed([*MAILBOT, "run", "--once"])[0])
            for name, times in worst.items():
                times.append(cost(*every[name]))
    limit, medians = statistics.median(yardstick), {name: statistics.median(times) for name, times in worst.items()}
    for name in sorted(medians, key=medians.get):
        print(f"{medians[name]:.3f} s  {name}")
    ratio = max(medians.values()) / limit
    print(f"The worst of {len(every)} mails, to an idle `run --once` of {limit:.3f} s: {ratio:.2f} (at most 1)")
    return ratio <= 1


if __name__ == "__main__":
    sys.exit(not main())
