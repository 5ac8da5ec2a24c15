"""Time the worker against Dovecot: `python tests/benchmarks/load.py [--quick]`.

Every figure is a ratio of two whole processes, start-up included, that take turns in this one run; it is
the median over their rounds. Games are UN Mafia I with `trust = "verified"`. Each player replies twice,
with a legal order above a quote, and gets a full receipt. `--quick` leaves out the tenfold load.
"""

import os
import random
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from mailbot.channels.shell import type_commands
from mailbot.files.plan import Listing
from mailbot.store.games import choose

sys.path.insert(0, str(Path(__file__).parents[2]))

from aiosmtpd.controller import Controller

from mailbot.files.config import load_config
from mailbot.files.game import load_game
from mailbot.worker import Worker
from tests.support.club import BOT, PASSWORD, UN1, game_table, raw_mail, write_toml
from tests.support.dovecot import Dovecot

ORDERS = {
    "Chloe": "intercept USA", "Nora": "spy {}", "Alf": "block {}", "Uma": "rid {} as China", "Rudi": "spy {}",
    "Jade": "assassinate {}", "Sonia": "watch {}", "Enzo": "pass", "Audrey": "imprison {}", "Carl": "save {}",
    "Swati": "shield; spy {}",
}  # fmt: skip
QUOTE = "\r\n\r\nOn Monday, mailbot <un@example.org> wrote:\r\n" + "> A line of the bot's last mail.\r\n" * 10
MAILBOT = [sys.executable, "-m", "mailbot"]


class Sink:
    count = 0

    async def handle_DATA(self, server, session, envelope):
        self.count += 1
        return "250 OK"


@dataclass
class Bench:
    folder: Path
    imap: Dovecot
    smtp_port: int
    sink: Sink

    def worker(self):
        return Worker(load_config(self.folder / "mailbot.toml"), time.time)

    def start(self, count, first=0):
        """Start games, count their opening mails as sent, and return each player's latest key."""
        plan = load_game(write_toml(self.folder / "game.toml", game_table()), by_mail=True)
        plans = []
        for n in range(first, first + count):
            players = {name: Listing((f"{name.lower()}{n}@example.org",)) for name in UN1}
            plans.append(replace(plan, file=replace(plan.file, name=f"Game {n}", players=players)))
        with self.worker() as worker:
            worker.start(plans)
            worker.db.execute("UPDATE outbox SET retry = NULL, sent = queued, raw = x''")
            worker.send()  # which starts their clocks
            return dict(worker.db.execute("SELECT recipient, message_id FROM outbox ORDER BY id"))

    def write_orders(self, count, keys):
        chance = random.Random(1)
        for _ in range(2):
            for n in range(count):
                for name, order in ORDERS.items():
                    sender, target = f"{name.lower()}{n}@example.org", chance.choice(sorted(ORDERS.keys() - {name}))
                    headers = {"In-Reply-To": keys[sender], "References": keys[sender]}
                    self.imap.deliver(
                        raw_mail(sender, order.format(target) + QUOTE, "Re: Night 1", headers, time.time())
                    )
        self.settle()

    def settle(self):
        """Let Dovecot index what was delivered, so that neither side pays for that."""
        with self.imap.client() as client:
            client.select_folder("INBOX")
            uids = client.search("ALL")
            for start in range(0, len(uids), 1000):
                client.fetch(uids[start : start + 1000], ["INTERNALDATE", "RFC822.SIZE"])
        time.sleep(2)

    def timed(self, command, sends=0):
        """The seconds that a process takes, and its peak memory in MB."""
        before, begun = self.sink.count, time.perf_counter()
        environment = os.environ | {"MAILBOT_PASSWORD": PASSWORD}
        # A child's peak starts from its parent's, so a small process stands between.
        peak = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True, stdout=s.DEVNULL);"
        peak += "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
        wrapped = [sys.executable, "-S", "-c", peak, *command] if sends else command
        done = subprocess.run(wrapped, cwd=self.folder, env=environment, stdout=subprocess.PIPE, check=True)
        assert self.sink.count - before == sends, (self.sink.count - before, sends)
        return time.perf_counter() - begun, int(done.stdout) / 1024 if sends else 0

    def from_scratch(self, sends):
        database, kept = self.folder / "mailbot.db", self.folder / "kept.db"
        shutil.copy(*((kept, database) if kept.exists() else (database, kept)))
        os.sync()  # or the worker's first sync would pay for writing this copy
        return self.timed([*MAILBOT, "run", "--once"], sends)


@contextmanager
def bench():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    smtp = Controller(Sink(), hostname="127.0.0.1", port=port, server_hostname="localhost")
    smtp.start()
    with tempfile.TemporaryDirectory() as folder, Dovecot() as imap:
        mail = {"address": BOT, "imap": f"imap://127.0.0.1:{imap.imap_port}", "smtp": f"smtp://127.0.0.1:{port}"}
        Path(folder, "password").write_text(PASSWORD)
        write_toml(Path(folder, "mailbot.toml"), {"mail": mail | {"ca_file": imap.cert, "password_file": "password"}})
        yield Bench(Path(folder), imap, port, smtp.handler)
    smtp.stop()


def report(what, ours, theirs, limit):
    ratio = statistics.median(one / other for one, other in zip(ours, theirs, strict=True))
    ours, theirs = statistics.median(ours), statistics.median(theirs)
    print(f"{what}: {ours:.4g} s to {theirs:.4g} s, a ratio of {ratio:.2f} (at most {limit})", flush=True)
    return ratio <= limit


def throughput(quick):
    with bench() as small:
        small.write_orders(100, small.start(100))
        bare = [
            sys.executable,
            str(Path(__file__).with_name("bare.py")),
            BOT,
            str(small.imap.imap_port),
            str(small.smtp_port),
        ]
        ours, theirs = zip(*[(small.from_scratch(2200)[0], small.timed(bare, 2200)[0]) for _ in range(9)], strict=True)
        yield report("100 games and 2,200 mails, to the bare script", ours, theirs, 1.7)
        status = [*MAILBOT, "status"], [*MAILBOT, "--help"]
        rounds = [[small.timed(command)[0] for command in status] for _ in range(15)]
        yield report("status of 100 games, to --help", *zip(*rounds, strict=True), 1.5)
    if not quick:
        with bench() as large:
            large.write_orders(1000, large.start(1000))
            seconds, megabytes = large.from_scratch(22_000)
        yield report("Ten times the load, to our own", [seconds], [statistics.median(ours)], 12)
        print(f"Its peak memory: {megabytes:.0f} MB (under 200)")
        yield megabytes < 200


def idleness():
    with bench() as empty, bench() as old:
        old.start(100)
        with old.worker() as worker:
            for n in range(20_000):
                old.imap.deliver(
                    raw_mail(f"rudi{n % 100}@example.org", "I am away.", headers={"Auto-Submitted": "auto-replied"})
                )
            for n in range(100):
                with worker.step() as unit:
                    type_commands(unit, choose(unit.db, f"Game {n}"), "end")
            worker.run_pass()
        for side in (empty, old):
            side.start(1, first=100)
            side.settle()
        rounds = [[side.timed([*MAILBOT, "run", "--once"])[0] for side in (old, empty)] for _ in range(9)]
        yield report("An idle `run --once` after 20,000 mails and 100 games, to none", *zip(*rounds, strict=True), 2)
        with old.worker() as used, empty.worker() as fresh:
            rounds = [[_seconds(worker.run_pass) for worker in (used, fresh)] for _ in range(50)]
        yield report("The same for a pass of a running worker", *zip(*rounds, strict=True), 2)


def _seconds(work):
    begun = time.perf_counter()
    work()
    return time.perf_counter() - begun


if __name__ == "__main__":
    sys.exit(not all([*throughput("--quick" in sys.argv), *idleness()]))
