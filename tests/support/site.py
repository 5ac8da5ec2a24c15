"""A club whose games are played on the site. Its pages are read, and its forms filled in, as a browser would."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from functools import cached_property
from urllib.parse import urljoin, urlsplit

import requests
from selectolax.lexbor import LexborHTMLParser
from werkzeug.datastructures import MultiDict

from mailbot.channels.registry import configured_channels
from mailbot.channels.web.addresses import all_links, lobby_link
from mailbot.channels.web.doorway import Doorway
from mailbot.files.config import load_config
from mailbot.files.game import load_game
from mailbot.site.app import create_app
from mailbot.site.state import Site
from mailbot.worker import Worker
from tests.support.club import BOT, Club, address, game_table, write_toml
from tests.support.small_game import SEVEN
from tests.support.tray import Tray

LINK = re.compile(r"https?://\S+/mw\.[0-9a-f]{40}")
FROM_THE_SITE = {"Origin": "null", "Sec-Fetch-Site": "same-origin"}


def words_of(node):
    return " ".join(node.text(separator=" ").split())


class Page:
    def __init__(self, client, url, response):
        self.client, self.url, self.response = client, url, response
        self.status, self.html = response.status_code, response.text

    @cached_property
    def tree(self):
        return LexborHTMLParser(self.html)

    @property
    def text(self):
        return words_of(self.tree.body)

    def part(self, selector):
        return " ".join(map(words_of, self.tree.css(selector)))

    @property
    def answer(self):
        return self.part("#answer")

    @property
    def links(self):
        """The addresses that the page offers to copy, by their labels."""
        return {own.attributes["aria-label"]: own.attributes["value"] for own in self.tree.css("input[data-copy]")}

    def again(self):
        return get(self.client, self.url)

    def follow(self, label):
        link = next(own for own in self.tree.css("a") if words_of(own) == label)
        return get(self.client, urljoin(self.url, link.attributes["href"]))

    def form(self, label, within="body", **typed):
        """The address and the fields that a tap on this button sends, once `typed` is filled in."""
        forms = self.tree.css(f"{within} form") or self.tree.css(within)
        found = [
            (form, button)
            for form in forms
            for button in form.css("button")
            if label in (words_of(button), button.attributes.get("aria-label"))
            and typed.keys() <= {own.attributes.get("name") for own in form.css("input, select, textarea")}
            and all(own.attributes["value"] == typed["verb"] for own in form.css("[name=verb]") if "verb" in typed)
        ]
        assert found, f'no button "{label}" with {list(typed)} on: {self.text}'
        (form, button), fields = found[0], MultiDict()
        for own in form.css("input[name], select[name], textarea[name]"):
            name, kind = own.attributes["name"], own.attributes.get("type")
            if own.tag == "select":
                options = [option.attributes.get("value", option.text()) or "" for option in own.css("option")]
                assert typed.get(name, options[0]) in options, f"{typed[name]} is not among {options}"
                chosen = own.css_first("[selected]")
                fields.add(name, chosen.attributes.get("value", chosen.text()) or "" if chosen else options[0])
            elif kind != "file" and (kind != "checkbox" or "checked" in own.attributes):
                fields.add(name, own.text() if own.tag == "textarea" else own.attributes.get("value") or "")
        for name, value in typed.items():
            fields.setlist(name, value if isinstance(value, list) else [value])
        if name := button.attributes.get("name"):
            fields[name] = button.attributes["value"]
        return urljoin(self.url, form.attributes.get("action") or ""), fields

    def press(self, label, within="body", **typed):
        return post(self.client, *self.form(label, within, **typed))

    def confirm(self):
        (button,) = self.tree.css("form:has([name=sure]) button")
        return self.press(words_of(button))

    def write(self, text):
        return self.press("Send", text=text)


def get(client, url):
    return _landed(client, url, client.get(url.partition("#")[0]))


def post(client, url, fields, headers=FROM_THE_SITE):
    return _landed(client, url, client.post(url.partition("#")[0], data=fields, headers=headers))


def _landed(client, url, response):
    return get(client, urljoin(url, response.location)) if response.status_code == 303 else Page(client, url, response)


class OnTheSite:
    """Gives a club a site. While `prompt` is set, the worker takes each form at once, a second after the last."""

    prompt, tick = True, 1

    def open_site(self, channels):
        if hasattr(self, "site"):
            self.site.close()
        self.worker.__exit__()
        config, doorway = load_config(self.config), Doorway(lambda: self.now)
        self.worker = Worker(config, lambda: self.now, lambda hub: channels(hub, doorway))
        self.site = Site(config, self.config, doorway)
        self.site.reconfigure = lambda config: setattr(self.worker, "next_config", config)
        wait_for = self.site.wait_for

        def after_a_pass(number):
            if self.prompt:
                self.worker.run_pass()
            self.now += self.tick
            return wait_for(number)

        self.site.wait_for = after_a_pass
        self.client = create_app(self.site).test_client()

    def get(self, url):
        return get(self.client, url if "://" in url else self.site.config.site.address + url)

    def make_links(self):
        self.links = all_links(self.worker.db, self.site.config.site, self.game)

    def seat(self, name, view=""):
        return self.get(self.links.players[name] + (f"?view={view}" if view else ""))

    def desk(self, view=""):
        return self.get(self.links.host + (f"?view={view}" if view else ""))

    def public(self, page=""):
        return self.get(self.links.public + page)

    def lobby(self):
        return self.get(lobby_link(self.worker.db, self.site.config.site, 0, renew=False))

    def write_on_page(self, name, text):
        return (self.desk() if name == "host" else self.seat(name)).write(text)


class SiteClub(OnTheSite, Club):
    """Everyone has only a link, except those in `by_mail`. With nobody there, the bot has no mailbox."""

    def __init__(self, folder, by_mail=(), server=Tray, **web):
        super().__init__(folder, server)
        self.by_mail, self.web = set(by_mail), web

    def __exit__(self, *error):
        self.site.close()
        super().__exit__(*error)

    def configure(self, top=None, **mail):
        top = {"web": self.web} | (top or {})
        super().configure(top, **mail)
        if not self.by_mail:
            write_toml(self.config, top)

        def channels(hub, doorway):
            own = configured_channels(hub, doorway)
            if not (self.by_mail and isinstance(self.server, Tray)):
                return own
            return [*self.server.channels(hub)[:-1], *own[-2:]]

        self.open_site(channels)

    def contact(self, name):
        return address(name) if name in self.by_mail else "web"

    def start(self, roles=SEVEN, backups=("Bruno",), **changes):
        table = game_table(roles, setup="classic", rules={"max_extensions": 0}, host=self.contact("host"))
        table |= {"players": {name: self.contact(name) for name in roles}}
        table |= {"backups": {name: self.contact(name) for name in backups}}
        path = write_toml(self.folder / "game.toml", table | changes)
        self.worker.start([load_game(path, by_mail=True, bot=BOT, channels=self.worker.private_channels)])
        sent = self.run()
        self.make_links()
        return sent

    def resolve(self):
        self.write_on_page("host", f"resolve {self.status['phase']}")


def token_of(link):
    return urlsplit(link).path.rpartition("/")[2]


@contextmanager
def running(folder, *arguments):
    """A real `mailbot` process in this folder. Gives the first link that it prints, and keeps its log in log.txt."""
    command = [sys.executable, "-m", "mailbot", *map(str, arguments)]
    environment = os.environ | {"BROWSER": "true"}
    with (
        (folder / "log.txt").open("a") as log,
        subprocess.Popen(
            command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=log, text=True
        ) as process,
    ):
        try:
            link = next((found[0] for line in process.stdout if (found := LINK.search(line))), None)
            assert link, (folder / "log.txt").read_text()
            yield link
        finally:
            process.terminate()
    assert process.returncode == 0


class Remote:
    """Lets `Page` work over real HTTP."""

    def __init__(self, verify=True):
        self.session, self.verify = requests.Session(), verify
        self.session.trust_env = False

    def get(self, url):
        return self._ask("GET", url)

    def post(self, url, data, headers):
        return self._ask("POST", url, data=list(data.items(multi=True)), headers=headers)

    def _ask(self, method, url, **options):
        response = self.session.request(method, url, allow_redirects=False, verify=self.verify, timeout=60, **options)
        response.location = response.headers.get("Location")
        return response


def new_game(lobby, roster="Ann\nBen\nCat\nDan\nEve", name="Spring", size=5, players=(), **clock):
    """Fill in the forms of a classic game, as far as its review."""
    page = lobby.press("Start a new game")
    page = get(page.client, f"{page.url}?players={size}").press("Build a deal").press("See its rules and balance")
    page = page.follow("Use this setup").press("Go on to the clock", name=name, roster=roster, **dict(players))
    return page.press("Review the game", **clock) if page.status == 200 else page
