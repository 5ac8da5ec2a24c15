"""Whole games behind a provider that misbehaves at random. The players act only on mail that has reached them."""

import random
import re
from collections import Counter
from contextlib import suppress

import pytest

from mailbot.errors import MailboxTrouble
from mailbot.render.filters import phase as in_words
from mailbot.render.filters import time as time_in_words
from mailbot.store import games
from mailbot.worker.timeline import read_channels
from tests.support.club import BOT, DAY, HOST, HOUR, Club, addresses
from tests.support.unruly_provider import CURSE, NO_SUCH_USER, TENANTS_LIMIT, Unruly, gmails_limit, header

pytestmark = pytest.mark.servers

ROLES = {"Ann": "goon", "Ben": "cop", **dict.fromkeys(["Cat", "Dan", "Eve", "Fay", "Gil", "Hal", "Ida"], "townie")}
REFUSALS = ["550 5.7.1 Unsolicited", "550 Request failed; Mailbox unavailable", "550 5.1.8 Denied", "451 4.3.0 Later"]
STAGES = ["refuse", "refuse_command", "refuse_data"]
SPELLS = ["account", "trickle", "hang-ups", "busy", "bounces", "address", "dead address", "login", "fetches", "curse"]
QUICK, LONG = 4, 40


class Weather:
    """One spell of trouble after another, each of a kind that has not come lately."""

    def __init__(self, club, chance):
        self.club, self.server, self.chance = club, club.server, chance
        self.coming, self.spell, self.until = [], "", 0
        self.victim, self.excused = None, set()  # the second has each player whose own address has ever failed

    def change(self):
        """Called at every step."""
        if self.club.now < self.until:
            return
        self.server.calm_down()
        pick, self.victim = self.chance.choice, None
        self.spell = "" if self.spell else self.next_spell()
        hours = pick([2, 5, 12]) if not self.spell else pick([3, 20, 40] if self.spell == "bounces" else [3, 30, 144])
        self.until, refusal, stage = self.club.now + hours * HOUR, pick(REFUSALS), pick(STAGES)
        start, sent = self.club.now, len(self.server.sent)
        if "address" in self.spell:
            self.victim = pick([name for name in self.club.status["in_play"] if name != "Ann"])
            self.excused.add(self.victim)
            self.until = min(self.until, start + 60 * HOUR)
        failing = self.victim and addresses(self.club.game.person(self.victim))[0]
        match self.spell:
            case "account":
                setattr(self.server, stage, lambda to: refusal)
            case "trickle":  # a limit that frees one mail an hour
                full = lambda: len(self.server.sent) - sent >= (self.club.now - start) // HOUR  # noqa: E731
                setattr(self.server, stage, lambda to: refusal if full() else None)
            case "hang-ups":
                self.server.refuse = lambda to: "drop"
            case "busy":
                self.server.smtp_busy = "421 4.7.0 Try again later"
            case "bounces":
                bounce = pick([gmails_limit, TENANTS_LIMIT])
                self.server.bounce = lambda to: bounce
            case "address":
                setattr(self.server, stage, lambda to: refusal if to == failing else None)
            case "dead address":
                self.server.bounce = lambda to: NO_SUCH_USER if to == failing else None
            case "login":
                self.club.inbox.close()
                self.server.imap_refusal = ("LOGIN", pick(["NO [LIMIT] Too often", "drop"]))
            case "fetches":
                self.server.imap_refusal = ("FETCH", pick(["NO [UNAVAILABLE] Not now", "drop"]))
            case "curse":
                self.server.fetch_fault, self.until = pick(["refuse", "nil", "drop"]), start + 12 * HOUR
                self.club.deliver("a@example.net", "buy now", folder=pick(["INBOX", "Junk"]), headers={CURSE: "yes"})

    def next_spell(self):
        self.coming = self.coming or self.chance.sample(SPELLS, len(SPELLS))
        return self.coming.pop()


class Table:
    """What the people do, and what they have been told."""

    def __init__(self, club, weather):
        self.club, self.weather, self.read = club, weather, 0
        self.heard = {}  # by player and phase, when its opening reached them
        self.subjects, self.deadline_told, self.ordered = Counter(), {}, {}
        self.mending = set()

    def read_mail(self):
        club = self.club
        for mail, at in zip(club.since(self.read), club.server.times[self.read :], strict=True):
            if mail.to == HOST:
                self.mending |= set(re.findall(r"(?m)^Mail to (\w+) at \S+ is failing", mail.text))
                continue
            name, subject = mail.to.partition("@")[0].title(), mail.subject.removeprefix("[Winter] ")
            self.subjects[name, subject] += 1
            opens = re.search(r"== (\w+ \d+) begins ==", mail.text)
            if phase := opens[1] if opens else "Night 1" if subject.startswith("Your role") else None:
                self.heard.setdefault((name, phase), at)
            self.deadline_told.setdefault(name, set()).update(re.findall(r"\w+ \d+ ends on .*\.", mail.text))
        self.read = len(club.server.sent)

    def act(self):
        """The Mafia kill a townie each night, and the town lynches one each day."""
        club, status = self.club, self.club.status
        phase, townies = status["phase"], [name for name in status["in_play"] if ROLES[name] == "townie"]
        for name in status["in_play"]:
            if (name, in_words(phase)) in self.heard and (name, phase) not in self.ordered:
                night = f"kill {townies[0]}" if name == "Ann" else "pass"
                self.ordered[name, phase] = order = night if phase[0] == "N" else f"vote {townies[-1]}"
                if (
                    self.heard[name, in_words(phase)] > club.game.timer.deadline - 6 * HOUR
                    and name in self.weather.excused
                ):
                    self.ordered[name, phase] = order = "status"
                club.deliver(addresses(club.game.person(name))[0], order)

    def mend_addresses(self):
        for name in sorted(self.mending - {self.weather.victim}):
            self.club.deliver(HOST, f"address {name} {name.lower()}@home{len(self.club.server.sent)}.example")
            self.mending.remove(name)


def is_a_result(raw):
    return re.search(r"Your role|is over|whole story", header(raw, "Subject")) and "digest" not in header(
        raw, "Subject"
    )


def make_passes(club):
    """As the worker would within a step: a few, since quick retries and bounces follow at once."""
    failed = False
    for _ in range(3):
        failed = True
        with suppress(MailboxTrouble):
            club.wait(30)
            failed = False
    read_channels(club.worker, {})  # the bounces of the last pass
    return failed


@pytest.mark.long
@pytest.mark.parametrize("seed", range(LONG))
@pytest.mark.sampled(2)
def test_a_game_in_any_weather(tmp_path, request, seed):
    if seed >= QUICK and not request.config.getoption("--long"):
        pytest.skip("needs --long")
    with Club(tmp_path, Unruly) as club:
        club.deliver("a@example.net", "an old mail")
        chance = random.Random(seed)
        weather = Weather(club, chance)
        table, closed = Table(club, weather), []
        weather.coming = [*chance.sample(SPELLS, len(SPELLS)), SPELLS[seed % 5]]
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(club, "run", lambda: None)
            club.start(
                ROLES, setup="classic", rules={"max_extensions": 0}, clock={"ends_at": chance.choice(["any", "21:00"])}
            )

        for _ in range(1500):
            if club.status["over"]:
                break
            weather.change()
            before = club.game.copy()
            failed = make_passes(club)
            if club.game.state.turn != before.state.turn:
                closed.append(before)
                check_that_it_was_announced(club, before, table, weather)
            table.read_mail()
            check_health(club, failed)
            if not club.status["over"]:
                table.act()
            table.mend_addresses()
            club.now += chance.choice([1, 3, 5]) * HOUR

        club.server.calm_down()
        weather.victim = None
        for _ in range(8):
            make_passes(club)
            table.read_mail()
            table.mending |= set(re.findall(r"mailbot address (\w+)", club.health))
            table.mend_addresses()
            club.now += 3 * HOUR
        make_passes(club)
        table.read_mail()

        assert (club.status["over"], club.status["backups"], club.health) == (True, ["Bruno", "Mirela"], "All is well.")
        history = games.history(club.worker.db, club.game)
        assert len(closed) == len(history) >= 6
        for name in ROLES:
            assert any(who == name and subject.startswith("Your role") for who, subject in table.subjects)
            results = [subject for who, subject in table.subjects.elements() if who == name and " is over" in subject]
            assert sorted(subject.partition(" is over")[0] for subject in results) == sorted(
                in_words(phase.state.phase) for phase in history
            )
            assert table.subjects[name, "The whole story"] == 1
        for phase in history:
            given = {name for (name, at), order in table.ordered.items() if at == str(phase.state.phase)}
            counted = {phase.state.name(seat) for seat in (*phase.book.now, *phase.book.passed)}
            assert given - weather.excused <= counted


def check_that_it_was_announced(club, game, table, weather):
    phase, deadline = in_words(game.state.phase), game.timer.deadline
    for name in set(game.players) - weather.excused:
        assert deadline - table.heard[name, phase] >= DAY * 3 / 4
        told = {re.sub(r" 20\d\d", "", line) for line in table.deadline_told[name]}
        assert f"{phase} ends on {time_in_words(deadline, game.clock.timezone, exact=False)}." in told


def check_health(club, failed):
    """It fails while a card or a result that the provider has seen is undelivered, or the last pass failed."""
    delivered = {header(raw, "Message-ID") for _, raw in club.server.sent}
    cards = {
        header(raw, "To").partition("@")[0] for _, raw in club.server.sent if "Your role" in header(raw, "Subject")
    }
    missing = [
        raw
        for to, raw in club.server.failed
        if to != BOT and is_a_result(raw) and header(raw, "Message-ID") not in delivered
        if not ("Your role" in header(raw, "Subject") and to.partition("@")[0] in cards)
    ]
    assert club.ailments or not (failed or missing)
