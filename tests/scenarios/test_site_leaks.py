"""Every page that each viewer can reach, with its status and headers, in two games that differ in a secret.

The pages must be the same for as long as the viewer knows the same. Only the commitment and the sign-up code, which
are random in each game, are masked.
"""

import re
from collections import Counter
from contextlib import ExitStack, contextmanager
from difflib import unified_diff
from urllib.parse import parse_qs, urljoin, urlsplit

import pytest

from engine.day import votes_cast
from engine.events import public
from mailbot.files import game as game_files
from mailbot.site.rates import Rates
from mailbot.store import games
from tests.support.leaks import Leak
from tests.support.library_twins import STEPS, knows, mails, twin_deals
from tests.support.random_games import MIX, REFEREED
from tests.support.site import SiteClub, post
from tests.support.small_game import SEVEN

_OF_A_KIND = 2  # addresses that differ only in their query's values


@pytest.fixture(autouse=True)
def _no_limits(monkeypatch):
    monkeypatch.setattr(game_files, "check_promises", lambda shaper, plan: None)
    monkeypatch.setattr(Rates, "count", lambda *_: None)


def as_seen(club, page):
    headers = sorted((name, value) for name, value in page.response.headers if name != "Content-Length")
    text = f"{page.status} {headers}\n{page.html}".replace(club.game.commitment or "no deal", "COMMITMENT")
    return re.sub(r"join/[0-9a-f]+|UID:[0-9a-f]+|\"[0-9a-f]{64}\"", "RANDOM", text)


def reachable(club, start, *, within):
    """Each page by its address. The private pages' views that are not linked are tried too."""
    seen, kinds, found = {start}, Counter(), {}
    todo = [start, *(f"{start}?view={view}" for view in ("preview", "export") if start == within)]
    while todo:
        page = club.get(url := todo.pop(0))
        found[url.removeprefix(within)] = as_seen(club, page)
        for href in re.findall(r'<a [^>]*?href="([^"#]+)', page.html):
            parts = urlsplit(own := urljoin(url, href.replace("&amp;", "&")))
            query = parse_qs(parts.query)
            kind = parts.path, *query, *query.get("view", ())
            is_theirs = own.startswith(within) and (start == within) == ("/mw." in own)
            if is_theirs and own not in seen and kinds[kind] < _OF_A_KIND:
                seen.add(own)
                kinds[kind] += 1
                todo.append(own)
    return found


def pages_of(club, viewer):
    if viewer == "the public":
        return reachable(club, club.links.public, within=club.site.config.site.address)
    link = club.links.host if viewer == "the desk" else club.links.players[viewer]
    return reachable(club, link, within=link)


def compare(clubs, viewer, when):
    """Raise Leak, or return how many pages were compared."""
    these, those = (pages_of(club, viewer) for club in clubs)
    check_alike(these, those, f"{viewer}, {when}")
    return len(these)


def check_alike(these, those, where):
    for url in these | those:
        if these.get(url) != those.get(url):
            diff = unified_diff(these.get(url, "").splitlines(), those.get(url, "").splitlines(), lineterm="", n=0)
            raise Leak("\n".join([f"{where}, at {url!r}", *(line[:400] for line in list(diff)[:20])]))


@contextmanager
def twins(folder, deals, host, **table):
    """Two games in which `host` plays, and the others have claimed their seats."""
    with ExitStack() as stack:
        clubs = []
        for side, deal in zip("ab", deals, strict=True):
            (folder / side).mkdir()
            clubs.append(club := stack.enter_context(SiteClub(folder / side)))
            players, club.tick = dict.fromkeys(deal, "web") | {host: "web:me"}, 0
            club.start(deal, host="web:me", players=players, hosting={"host_plays": True}, **table)
            for name in (*(own for own in deal if own != host), "Bruno"):
                club.links.players[name] = club.get(club.links.signup).press(name).confirm().links["Your link"]
        yield clubs


def send(club, name, **fields):
    """Each with a number that owes nothing to what others have sent."""
    club.numbers = getattr(club, "numbers", Counter()) + Counter([name])
    fields |= {"turn": club.game.state.turn, "after": club.numbers[name]}
    return club.client.post(club.links.players[name], data=fields)


def advance(club, step, verbs, seed):
    """What each person wrote, and what the site answered at once to buttons that their page may not have."""
    if step == "deadline":
        club.deadline_passes()
        return {}
    club.now, club.prompt, written, game = club.now + 4000, False, {}, club.game
    for name in game.players[:4] if step == "probes" else ():
        answers = (send(club, name, verb=verb, target=game.players[-1]) for verb in verbs[:: len(verbs) // 3 + 1])
        written[name] = [(own.status_code, "location" in own.headers or own.text) for own in answers]
        send(club, name, text="cancel")
    for name, text in list(mails(game, step, verbs, seed)):
        written[name] = [*written.get(name, ()), text]
        send(club, name, text=text + "\nsay: so be it" * (step == "votes"))
    club.run()
    return written


def what_the_public_knows(club):
    game = club.game
    events = [*game.opening_events, *(own for phase in games.history(club.worker.db, game) for own in phase.events)]
    witch = game.state.phase.kind == "T" and any(game.state.seats[seat].in_play for seat in game.state.choosing)
    return public([*events, *game.events]), votes_cast(game.book.now), game.book.hammered, game.timer.extensions, witch


def compare_deals(folder, name, seed, phases):
    deals, rules, verbs = twin_deals(name, seed)
    host = next(own for own in deals[0] if deals[0][own] == deals[1][own])
    table = {"setup": "classic" if name == MIX else name, "rules": rules, "seed": seed + 1}
    blind, compared = set(deals[0]), Counter()
    with twins(folder, deals, host, **table) as clubs:
        written = [{}, {}]
        for step in STEPS * phases:
            if (
                any(club.game.state.over for club in clubs)
                or len({repr(what_the_public_knows(own)) for own in clubs}) > 1
            ):
                break
            blind = {own for own in blind if knows(clubs[0], own) == knows(clubs[1], own)}
            blind = {own for own in blind if _texts(written[0], own) == _texts(written[1], own)}
            when = f"{name}, game {seed}, before the {step} of {clubs[0].game.state.phase}"
            for own in blind:
                assert written[0].get(own) == written[1].get(own), f"{own}'s buttons: {when}"
            watched = sorted(blind)[: None if step == "probes" else 3]
            for viewer in (*watched, "Bruno", "the public", "the desk"):
                compared[viewer if viewer.startswith("the ") else "a player"] += compare(clubs, viewer, when)
            written = [advance(club, step, verbs, seed) for club in clubs]
    return compared


def _texts(written, name):
    return [own for own in written.get(name, ()) if isinstance(own, str)]


@pytest.mark.long
@pytest.mark.sampled(9)
@pytest.mark.parametrize("name", ["un-mafia-1", *(own for own in REFEREED if own not in ("un-mafia-1", "classic"))])
def test_who_holds_which_role_shows_on_no_page(tmp_path, name):
    assert set(compare_deals(tmp_path, name, 0, 2)) == {"a player", "the public", "the desk"}


@pytest.mark.long
@pytest.mark.sampled(6)
@pytest.mark.parametrize("seed", range(12))
def test_nor_do_the_roles_of_a_closed_game(tmp_path, seed):
    assert compare_deals(tmp_path, MIX, seed, 2)["a player"] > 20


SECRETS = [
    ("Gus", "kill Vera", {"Gus", "Mia"}),
    ("Mia", "team: the windmill", {"Gus", "Mia"}),
    ("Cora", "maybe investigate Gus", {"Cora"}),
    ("Cora", "investigate Gus\nfinal", {"Cora"}),
    ("Dora", "timezone Asia/Tokyo\nstatus", {"Dora"}),
    ("Dora", "extend", {"Dora"}),
    ("Emil", "cancel keys", {"Emil"}),
]


def test_what_is_done_in_private_shows_on_no_other_page(tmp_path):
    with twins(tmp_path, [SEVEN, SEVEN], "Toni") as (busy, quiet):
        viewers = {*SEVEN, "Bruno", "the public", "the desk"}
        for name, text, told in SECRETS:
            busy.write_on_page(name, text)
            viewers -= told
            for club in (busy, quiet):  # a later post's number and address must not show what came between
                club.write_on_page("Vera", f"say: after {len(viewers)}")
            for viewer in viewers & {"Toni", "the public", "the desk"}:
                compare((busy, quiet), viewer, f"after {text!r}")
        assert sum(compare((busy, quiet), viewer, "at the end") for viewer in viewers) > 25
        assert viewers == {"Toni", "Vera", "Bruno", "the public", "the desk"}


def test_the_comparison_finds_a_leak(tmp_path):
    with twins(tmp_path, [SEVEN, SEVEN], "Toni") as clubs:
        post(clubs[0].client, *clubs[0].seat("Gus").form("Vera", verb="kill"))
        with pytest.raises(Leak, match="kill Vera"):
            compare(clubs, "Mia", "after her partner's order")


def test_a_player_who_has_left_is_shown_nothing_of_their_old_seat(tmp_path):
    deals = SEVEN, SEVEN | {"Gus": "Cop", "Cora": "Goon"}
    with twins(tmp_path, deals, "Toni") as clubs:
        for club in clubs:
            send(club, "Gus", text="quit")
            send(club, "Mia", text="team: who is there?")
        assert "Bruno has your seat" in clubs[0].seat("Gus").text
        assert compare(clubs, "Gus", "after quitting") == 3
