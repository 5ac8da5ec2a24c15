"""The web pages: what they hold and withhold, the closing mail's copy, the worker's, and a browser's view."""

import os

import pytest
from selectolax.lexbor import LexborHTMLParser

from mailbot.demo.show import SCRIPTS, WAIT
from mailbot.errors import Problem
from mailbot.fairness.written_game import written_mails
from mailbot.files.game import load_game
from mailbot.render.pages import site
from mailbot.store import games
from tests.support.browser import STICKING_OUT, chromium
from tests.support.club import HOST, UN1, UN2, Club, address, cli
from tests.support.tray import Tray

IMG, WIDE, SVG = "<img src=//x.invalid onerror=a()>", "W" * 60, '"></text></svg><script>b()</script>'
HOSTILE = {
    IMG: "Cop",
    WIDE: "Doctor",
    SVG: "Mafia Roleblocker",
    "山田" * 30: "Vigilante",
    "Gus": "Goon",
    "{{ 7*7 }} & שלום": "Townie",
    "Tess": "Townie",
    "Vic": "Tracker",
}


def report(club, folder="site"):
    cli("report", "--out", club.folder / folder, "--config", club.config)
    return {path.name: path.read_text(encoding="utf-8") for path in (club.folder / folder).iterdir()}


def words(html, selector="body"):
    return " ".join(" ".join(node.text() for node in LexborHTMLParser(html).css(selector)).split())


def attached(mail):
    return {part.get_filename(): part.get_content() for part in mail.message.iter_attachments()}


def play_demo(club, setup):
    plan = load_game(SCRIPTS / f"{setup}.toml")
    club.start(plan.fixed, setup=setup, seed=plan.file.seed, backups={n: address(n) for n in plan.file.backups})
    for phase, mails in written_mails(plan, (*plan.players, *plan.file.backups)).items():
        for sender, text in mails:
            if text == WAIT:
                club.deadline_passes()
            else:
                club.deliver(sender, text)
        while club.game.running and club.status["phase"] == phase:
            club.deadline_passes()


def play_hostile(club):
    """A classic game that ends with its first day, tied. Returns the pages of that day while it was open."""
    box = {name: f"p{n}@example.org" for n, name in enumerate(HOSTILE)}
    rules = {"first_phase": "night", "ties": "lot"}
    club.start(HOSTILE, setup="classic", name=f"</title><i>{'M' * 45}", players=box, rules=rules)
    club.mail(HOST, "story: <script>c()</script> Write to secret@example.org " + "x" * 300)
    night = {IMG: "investigate Gus", WIDE: "protect Tess", SVG: "block Vic", "Gus": "kill Tess", "Vic": "track Gus"}
    club.orders(**{box[name]: night.get(name, "pass") for name in HOSTILE})
    club.deadline_passes()
    day = {"Tess": f"vote {WIDE}", IMG: f"vote {WIDE}", SVG: "vote Vic", WIDE: "vote Vic"}
    club.orders(**{box[name]: day.get(name, "pass") for name in HOSTILE})
    running = report(club, "running")
    club.deadline_passes()
    club.mail(HOST, "end")
    return running


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """For each of three games, its folder, its pages and its closing mail."""
    found = {}
    for name in ("un-mafia-1", "un-mafia-2", "hostile"):
        with Club(tmp_path_factory.mktemp(name), Tray) as club:
            play_hostile(club) if name == "hostile" else play_demo(club, name)
            found[name] = club.folder, report(club), next(m for m in club.since() if "whole story" in m.subject)
    return found


def test_a_running_game_shows_the_public_facts(winter):
    winter.finish_phase(Nora="invade Jade")
    winter.orders(Rudi="vote Uma", Carl="vote Uma", Uma="vote Rudi")
    winter.mail(HOST, "modkill Swati")
    pages = report(winter)
    index = pages["index.html"]
    assert words(index, "#posts").count("Jade was killed") == 1
    assert words(index, ".bar") == "2 votesUma Rudi, Carl 1 voteRudi Uma"
    assert "Day 1 ends on" in words(index, "header")
    assert "Swati was removed by the host" in words(index)
    assert winter.game.commitment in index
    assert "The steps, in order" in pages["rules.html"]
    winter.finish_phase(Rudi="vote Uma", Carl="vote Uma", Uma="vote Rudi")
    assert [role for role in UN1.values() if role in report(winter)["index.html"]] == ["USA"]


def test_sign_ups_and_a_game_called_off(club):
    club.start(players={"Rudi": "rudi@example.org"}, signup={}, roles={})
    assert "Sign-ups are open" in words(index := report(club)["index.html"])
    assert words(index, "#players li") == "Rudi"
    club.mail(HOST, "end")
    assert "called off" in words(report(club)["index.html"], "header")


def test_games_that_differ_only_in_secrets_give_the_same_bytes(tmp_path, monkeypatch):
    handed = []
    monkeypatch.setattr(site, "render", lambda *a, real=site.render, **v: handed.append(v) or real(*a, **v))
    cards = load_game(SCRIPTS / "un-mafia-2.toml").setup.roles
    secretive = next(name for name, role in cards.items() if role.secret_goals)
    swapped = UN2 | {"Rudi": "USA", "Uma": "Russia", "Chloe": "Spain", "Spike": "China"}
    twins = [
        (UN2, {"seed": 1}, {"Rudi": "spy Arlo", "Spike": "message Russia: hello"}),
        (swapped, {"seed": 2, "goals": {secretive: {"dead": ["USA"]}}}, {"Uma": "spy Enzo", "Spike": "team: hush"}),
    ]
    seen = []
    for n, (roles, secrets, night) in enumerate(twins):
        (tmp_path / str(n)).mkdir()
        with Club(tmp_path / str(n), Tray) as club:
            club.start(roles, setup="un-mafia-2", **secrets)
            club.orders(**night)
            assert club.status["orders"]
            pages = [report(club)]
            club.finish_phase(**night)
            club.orders(Gemma="vote Isaac", **night)
            club.mail(HOST, f"story: not yet told {n}")
            pages.append(report(club))
            assert "Isaac" in words(pages[-1]["index.html"], ".bar")
            # The commitment is a salted hash, and so differs between any two games.
            seen.append(repr((pages, handed)).replace(club.game.commitment, ""))
            handed.clear()
    assert seen[0] == seen[1]


def test_an_undo_of_the_end_takes_the_secrets_away(winter):
    winter.finish_phase(Rudi="spy Nora")
    winter.mail(HOST, "end")
    assert "Rudi, spy Nora" in words(report(winter)["index.html"])
    winter.mail(HOST, "undo D1")
    assert report(winter) == report(winter, "fresh")
    assert "Russia" not in report(winter)["index.html"]


@pytest.mark.parametrize(
    ("setup", "roles", "failure"), [("un-mafia-1", UN1, "stopped by Audrey"), ("un-mafia-2", UN2, "foiled by Gemma")]
)
def test_the_whole_story(finished, setup, roles, failure):
    _, pages, closing = finished[setup]
    index, files = pages["index.html"], attached(closing)
    assert all(role in words(index, "article em") for role in roles.values())
    for night in LexborHTMLParser(index).css("section.N"):
        assert len(night.css("svg g")) == len(night.css("h3 + ul li")) > 0
    assert failure in words(index, "svg .x")
    assert "★" in words(index, "article li")
    assert "Verified" in words(index, "#chance")
    assert list(files) == ["game.toml", "story.html"]
    assert words(files["story.html"], "main") == words(index, "main")
    assert "rules.html" not in files["story.html"]
    assert len(closing.raw) < 100_000


def test_dice_lots_and_replaced_players(finished, winter):
    assert words(finished["un-mafia-2"][1]["index.html"], "kbd") == "3 2 1"
    assert "The lot fell on" in words(finished["hostile"][1]["index.html"], "#chance")
    winter.mail(HOST, "replace Rudi with Bruno\nend")
    assert "Bruno Russia" in (cast := words(report(winter)["index.html"], "#cast"))
    assert "Took over from Rudi" in cast


def test_no_page_has_an_address_or_a_key(finished):
    for _, pages, _ in finished.values():
        assert not any("example.org" in page or "mb." in page for page in pages.values())


def test_the_commitment_is_really_checked(winter):
    winter.mail(HOST, "end")
    game = winter.game
    game.seed += 1
    games.save(winter.worker.db, game)
    assert "The check failed" in (text := words(report(winter)["index.html"], "#chance"))
    assert "Verified" not in text


def test_a_game_ends_even_if_its_page_fails(winter, monkeypatch):
    monkeypatch.setattr(site, "whole_story", lambda *_: 1 / 0)
    closing = winter.mail(HOST, "end").to("Rudi")[-1]
    assert winter.status["over"]
    assert list(attached(closing)) == ["game.toml"]
    assert "story.html" not in closing.text


def test_another_site_is_not_overwritten(winter):
    (winter.folder / "index.html").write_text("my home page")
    with pytest.raises(Problem, match="did not write this file"):
        report(winter, ".")
    assert (winter.folder / "index.html").read_text() == "my home page"


def test_the_worker_rewrites_only_what_has_changed(winter, monkeypatch):
    winter.configure(top={"pages": "www"})
    winter.start(name="Spring", host="other@example.org", players=None, backups=None, roles={})
    index = winter.folder / "www/winter/index.html"
    os.utime(index, (0, 0))
    made = []
    monkeypatch.setattr(site, "pages_of", lambda *a, real=site.pages_of: made.append(a[1].name) or real(*a))
    winter.configure(top={"pages": "www"})
    winter.run()
    assert made == []
    winter.mail("Rudi", "spy Nora")
    assert made == ["Winter"]
    assert index.stat().st_mtime == 0, "its date would show when a secret order came"
    winter.finish_phase()
    assert "Day 1 ends on" in words(index.read_text(encoding="utf-8"))


def test_pages_that_cannot_be_written_stop_nothing_and_are_tried_again(winter, caplog):
    (winter.folder / "www").touch()
    winter.configure(top={"pages": "www"})
    assert "Night 1 is over" in winter.finish_phase().to("Rudi")[-1].subject
    assert "cannot be written" in caplog.text
    (winter.folder / "www").unlink()
    winter.wait(601)
    assert (winter.folder / "www/winter/index.html").exists()


def test_no_game_can_choose_its_folder(club):
    club.configure(top={"pages": "www"})
    for name in ("../../Up", "C:\\x/.y", "NUL", "ﷺ" * 60, "game-3"):
        club.start(name=name, players=None, backups=None, roles={})
    written = {path.relative_to(club.folder).parent.as_posix() for path in club.folder.rglob("index.html")}
    assert written == {"www/up", "www/cxy", "www/game-3", "www/game-4", "www/game3"}


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.mark.parametrize(("width", "scheme"), [(360, "dark"), (1280, "light")])
def test_in_a_browser(browser, finished, tmp_path, width, scheme):
    (tmp_path / "story.html").write_text(attached(finished["hostile"][2])["story.html"], encoding="utf-8")
    paths = [path for folder, _, _ in finished.values() for path in sorted(folder.glob("*/*.html"))]
    # Without the pages' own policy, which would hide a request or a script that should not be there at all.
    page = browser.new_page(viewport={"width": width, "height": 800}, color_scheme=scheme, bypass_csp=True)
    outside, errors = [], []
    page.route(
        lambda url: not url.startswith("file:"), lambda route: (outside.append(route.request.url), route.abort())
    )
    page.on("pageerror", lambda error: errors.append(error))
    for path in [*paths, tmp_path / "story.html"]:
        page.goto(path.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(node => node.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
        assert page.evaluate(STICKING_OUT) == [], path
        assert page.locator("script, img, link, iframe, [src], [onerror]").count() == 0, path
        red = page.evaluate(r"+getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]")
        assert (red < 128) == (scheme == "dark")
    assert all(name in page.inner_text("#cast") for name in HOSTILE)
    assert f"{IMG}, investigate Gus" in page.inner_text("#N1")
    assert (len(paths), outside, errors) == (8, [], [])
    page.close()
