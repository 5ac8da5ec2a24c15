"""`mailbot web` as a real process: in real Chromium, and behind a real proxy."""

import os
import re
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
import requests
from playwright.sync_api import expect

from mailbot.demo.web import free_port
from mailbot.errors import Problem
from tests.support.browser import STICKING_OUT, chromium, program
from tests.support.club import cli
from tests.support.paths import ROOT
from tests.support.site import Remote, get, new_game, running, token_of

PLAYERS = ["Ann", "Ben", "Cat", "Dan", "Eve"]
LABEL = """node => (node.getAttribute("aria-label")
    || (node.matches("a, button, summary") ? node.innerText : node.name) || "").trim()"""


class Keyboard:
    """Uses a page on a phone's screen by Tab, Enter and typing alone."""

    def __init__(self, browser, scripts):
        self.page = browser.new_page(viewport={"width": 360, "height": 740}, java_script_enabled=scripts)
        self.faults, self.requests = [], []
        self.page.on("console", lambda message: message.type == "error" and self.faults.append(message.text))
        self.page.on("pageerror", lambda error: self.faults.append(error))
        self.page.on("request", lambda request: self.requests.append(request))

    def reach(self, label):
        for _ in range(120):
            if self.page.evaluate(f"({LABEL})(document.activeElement)") == label:
                return
            self.page.keyboard.press("Tab")
        pytest.fail(f'Tab does not reach "{label}" on: {self.text}')

    def press(self, *labels):
        for label in labels:
            self.reach(label)
            with self.page.expect_navigation():
                self.page.keyboard.press("Enter")
            assert self.page.evaluate(STICKING_OUT) == []

    def type(self, name, text):
        self.reach(name)
        self.page.keyboard.insert_text(text)

    def open(self, link):
        self.page.goto(link)

    @property
    def text(self):
        return self.page.inner_text("body")


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.mark.long
@pytest.mark.parametrize("scripts", [True, False])
def test_a_game_from_an_empty_folder_to_the_story_by_keyboard(browser, tmp_path, scripts):
    with running(tmp_path, "web", "--listen", port := free_port()) as lobby:
        user = Keyboard(browser, scripts)
        user.open(lobby)
        user.press("Start a new game", "5", "Build a deal", "See its rules and balance", "Use this setup")
        user.type("name", "Spring")
        user.type("roster", "\n".join(PLAYERS))
        user.press("Go on to the clock", "Review the game", "Deal and start")
        desk, roles = user.page.url, dict(re.findall(r"(\w+)\n(\w+) · ", user.page.inner_text("#seats")))
        user.press("Make their links")
        links = dict(
            zip(PLAYERS, (own.input_value() for own in user.page.locator("input[readonly]").all()), strict=True)
        )
        goon, cop, victim, *others = sorted(PLAYERS, key=lambda name: ["Goon", "Cop", "Townie"].index(roles[name]))

        for name, target in ((goon, victim), (cop, goon)):
            user.open(links[name])
            user.press(target, "I am done for tonight")
        user.open(desk)
        user.press("Preview")
        user.type("story", "It snowed all night.")
        user.press("Save and end Night 1", "End it")

        user.open(links[cop])
        assert f"You investigated {goon}: Mafia" in user.text
        user.type("words", f"It is {goon}!")
        user.press("Send")
        for name in (cop, *others):
            user.open(links[name])
            assert f"It is {goon}!" in user.text
            user.press(goon)
        user.open(desk)
        user.press("End Day 1 now", "End it")
        user.open(links[cop])
        user.press("Read the whole story")
        assert all(words in user.text for words in ("It snowed all night.", f"{goon} was lynched", "✓ Verified"))
        user.press("All games", "Standings")
        assert "100%" in user.text

    assert user.faults == []
    assert [own.url for own in user.requests if not own.url.startswith(f"http://127.0.0.1:{port}/")] == []
    assert {own.all_headers().get("referer", "") for own in user.requests} == {""}
    assert (tmp_path / "log.txt").read_text() == ""


@pytest.mark.long
def test_the_script_counts_down_and_refreshes_but_keeps_what_is_being_typed(browser, tmp_path):
    with running(tmp_path, "web", "--listen", free_port()) as lobby:
        links = new_game(get(Remote(), lobby)).press("Deal and start").press("Make their links").links
        page = browser.new_page(timezone_id="Asia/Tokyo")
        page.goto(links["The link of Ann"])
        expect(page.locator("header")).to_contain_text(re.compile(r"(GMT\+9|JST) (23 h 59 min|1 d 0 h) left"))
        for typed, said in (("", "first remark"), ("half a thought", "second remark")):
            if typed:
                page.fill("[name=text]", typed)
            get(Remote(), links["The link of Ben"]).write(f"say: {said}")
            page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
            expect(page.locator("#talk")).to_contain_text(said)
            assert page.input_value("[name=text]") == typed
        page.click("text=Do nothing")
        expect(page.locator("#answer")).to_contain_text("you pass")
        expect(page.locator("[name=text]")).to_have_value("half a thought")
        tokyo = {f"{datetime.now(ZoneInfo('Asia/Tokyo')) - timedelta(minutes=ago):%a %H:%M}" for ago in (0, 1)}
        assert page.locator("#talk time").last.inner_text() in tokyo


@pytest.mark.long
def test_the_demo_seats_you_among_simulated_players(tmp_path):
    with running(tmp_path, "demo", "--web", "--seed", 3) as link:
        page = get(Remote(), link)
        assert "You are a Cop" in page.text
        page.press("Ada", verb="investigate").press("I am done for tonight")
        end = time.monotonic() + 60
        while "#1" not in (page := page.again()).part("#talk"):
            assert time.monotonic() < end
            time.sleep(0.2)
        assert "You investigated Ada" in page.text or "You are dead" in page.text
    assert [path.name for path in tmp_path.iterdir()] == ["log.txt"]


def test_a_port_that_is_taken_and_a_bad_address_are_explained(tmp_path):
    with pytest.raises(Problem, match="--url: private links travel only over TLS"):
        cli("web", "--url", "http://mafia.example.org", "--config", tmp_path / "mailbot.toml")
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(AssertionError, match="cannot listen on 127"):
        running(tmp_path, "web", "--listen", taken.getsockname()[1]).__enter__()


@contextmanager
def caddy(folder, domain, upstream, route):
    """Caddy with the shipped file. It is only kept to loopback, and to a certificate of its own."""
    local = "admin off\nauto_https disable_redirects\nskip_install_trust\ndefault_bind 127.0.0.1"
    text = (ROOT / "deploy/Caddyfile").read_text().replace("admin off", local)
    (folder / "Caddyfile").write_text(re.sub(r"reverse_proxy .*", lambda line: route.replace("PROXY", line[0]), text))
    names = {"MAILBOT_DOMAIN": domain, "MAILBOT_UPSTREAM": upstream, "XDG_DATA_HOME": folder, "XDG_CONFIG_HOME": folder}
    with (
        (folder / "caddy.log").open("w") as log,
        subprocess.Popen(
            [program("caddy"), "run"], cwd=folder, env=os.environ | names, stdout=log, stderr=log
        ) as process,
    ):
        try:
            client, end = Remote(str(folder / "caddy/pki/authorities/local/root.crt")), time.monotonic() + 30
            while True:
                with suppress(requests.ConnectionError, OSError):
                    client.get(domain)
                    break
                assert process.poll() is None, (folder / "caddy.log").read_text()
                assert time.monotonic() < end
                time.sleep(0.1)
            yield client
        finally:
            process.terminate()


@pytest.mark.long
@pytest.mark.parametrize(
    ("prefix", "route"),
    [("", "PROXY"), ("/mafia", "handle_path /mafia/* {\nPROXY\n}"), ("/mafia", "handle /mafia/* {\nPROXY\n}")],
    ids=["at the root", "prefix taken off", "prefix kept"],
)
def test_behind_the_shipped_proxy(tmp_path, prefix, route):
    port, domain = free_port(), f"https://localhost:{free_port()}"
    with caddy(tmp_path, domain, f"127.0.0.1:{port}", route) as client:
        with running(tmp_path, "web", "--listen", port, "--url", domain + prefix) as local:
            lobby = get(client, f"{domain}{prefix}/lobby/{token_of(local)}")
            desk = new_game(lobby).press("Deal and start")
            link = desk.press("Make their links").links["The link of Ann"]
            assert link.startswith(f"{domain}{prefix}/play/")
            seat = get(client, link).write("say: through the proxy")
            assert "through the proxy" in seat.follow("all the talk").text
            pages = (lobby, desk, seat, seat.follow("public page"))
            paths = {
                own.attributes.get("href") or own.attributes["src"]
                for page in pages
                for own in page.tree.css("[href], [src]")
            }
            paths = [path for path in paths if path.startswith("/")]
            assert all(path.startswith(f"{prefix}/") and client.get(domain + path).ok for path in paths)
        assert client.get(link).status_code == 502
    logs = (tmp_path / "caddy.log").read_text() + (tmp_path / "log.txt").read_text()
    assert ("502" in logs, "mw." in logs) == (True, False)
