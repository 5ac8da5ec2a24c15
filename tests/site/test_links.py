"""Private links: who gets one, how they are kept, and when they lapse."""

import json
import logging

import pytest

from mailbot.site import seat
from mailbot.site.rates import RATES, Rates
from tests.support.club import BOT, HOST, cli
from tests.support.lists import LIST
from tests.support.lists import post as post_on_the_list
from tests.support.site import LINK, SiteClub, new_game, post, token_of


def link_in(mails):
    (link,) = LINK.findall(mails.text)
    return link


def bounce_of(mail):
    head = f"""Return-Path: <>
From: MAILER-DAEMON@example.org
To: {BOT}
Subject: Undeliverable
Content-Type: multipart/report; report-type=delivery-status; boundary=b

--b
Content-Type: message/delivery-status

Reporting-MTA: dns; example.org

Final-Recipient: rfc822; {mail.to}
Action: failed
Status: 5.2.2

--b
Content-Type: text/rfc822-headers

"""
    return head.replace("\n", "\r\n").encode() + mail.raw.partition(b"\r\n\r\n")[0] + b"\r\n\r\n--b--\r\n"


def test_a_mail_player_gets_a_link_with_the_card_and_both_places_agree(mixed):
    link = link_in(mixed.cards.to("Cora"))
    assert f'<a href="{link}">' in mixed.cards.to("Cora")[-1].message.get_body(("html",)).get_content()
    mixed.mail("Cora", "investigate Mia")
    page = mixed.get(link)
    assert "Your order: investigate Mia" in page.part("#stands")
    sent = len(mixed.server.sent)
    page.press("Gus", verb="investigate")
    assert len(mixed.server.sent) == sent, "the answer goes back by the channel that asked"
    assert "Your order: investigate Gus" in mixed.answer("Cora", "status")
    mixed.seat("Gus").write("team: by web")
    assert "by web" in mixed.since(sent).to("Mia").text
    mixed.mail("Mia", "team: by mail")
    assert "by mail" in mixed.seat("Gus").part("#chat-1")


def test_a_question_by_mail_can_be_answered_on_the_page(mixed):
    mixed.mail("Cora", "maybe investigate Gus")
    mixed.seat("Cora").press("Yes")
    assert mixed.status["orders"] == {"Cora": ["investigate Gus"]}


@pytest.mark.parametrize(("first", "stands"), [("mail", "investigate Gus"), ("web", "investigate Mia")])
def test_a_form_takes_its_place_in_time_among_mail(mixed, first, stands):
    mixed.prompt = False
    steps = [lambda: mixed.deliver("Cora", "investigate Mia"), lambda: mixed.seat("Cora").write("investigate Gus")]
    for step in steps if first == "mail" else reversed(steps):
        step()
        mixed.now += 1
    mixed.run()
    assert mixed.status["orders"] == {"Cora": [stands]}


def test_no_token_is_kept_in_the_database(served):
    tokens = [
        token_of(link) for link in (*served.links.players.values(), served.links.host, link_in(served.cards.to("Cora")))
    ]
    served.seat("Gus").write(f"say: {served.links.players['Gus']}")
    db = served.worker.db
    mails = b"".join(raw for (raw,) in db.execute("SELECT raw FROM outbox")).replace(b"=\r\n", b"").decode()
    assert [token for token in tokens if token in mails + "".join(db.conn.iterdump())] == []


def test_a_card_that_is_sent_again_after_a_bounce_has_a_link_that_works(served):
    card = next(mail for mail in served.cards.to("Cora") if LINK.search(mail.text))
    served.server.deliver(bounce_of(card), served.now)
    served.run()
    again = served.mail("Cora", "status") + served.wait(3600)
    (link,) = (link for mail in again if mail.to == card.to for link in LINK.findall(mail.text))
    assert "You are a Cop" in served.get(link).text
    assert token_of(link)[:12] not in str(served.worker.db.execute("SELECT raw FROM outbox").fetchall())


def test_a_host_whose_keys_are_cancelled_as_a_player_gets_a_new_link_to_the_desk(served):
    new_game(served.lobby(), f"Ann\nBen\nCat\nDan\nEve, {HOST}").press("Deal and start")
    served.run()
    sent = served.mail(HOST, "cancel keys", subject="[Spring]")
    assert served.desk().status == 404
    assert sorted(served.get(link).part(".eyebrow") for link in LINK.findall(sent.to(HOST).text)) == [
        "Eve · Classic",
        "The host's desk · Classic",
    ]


@pytest.mark.parametrize(("first", "then"), [("backup", "backup"), ("spectator", "backup")])
def test_a_link_never_opens_the_page_of_whoever_has_its_contact_later(mixed, first, then):
    mixed.write_on_page("host", f"{first} Zed zed@example.org")
    old = mixed.get(mixed.desk().press("Renew", name="Zed").confirm().links["The link of Zed"])
    mixed.write_on_page("host", "drop Zed")
    assert (old.again().status, "You have left this game" in old.again().text) == (404, True)
    mixed.write_on_page("host", f"{then} Zed zed@example.org")
    assert ("Zed" in mixed.status["backups"], old.again().status) == (True, 404)


def test_a_replaced_player_is_told_who_has_the_seat(seven):
    seven.write_on_page("host", "replace Gus with Bruno")
    page = seven.seat("Gus")
    assert (page.status, "Bruno has your seat now" in page.text, "Goon" in page.html) == (404, True, False)


def test_reloading_a_renewed_link_shows_the_same_one(seven):
    asked = seven.desk().press("Renew", name="Cora")
    assert asked.confirm().links == asked.confirm().links
    assert seven.get(asked.confirm().links["The link of Cora"]).status == 200


def test_a_second_tap_counts_if_a_mail_came_between_the_two(mixed):
    page = mixed.seat("Cora")
    page.press("Gus", verb="investigate")
    mixed.mail("Cora", "investigate Mia")
    page.press("Gus", verb="investigate")
    assert mixed.status["orders"] == {"Cora": ["investigate Gus"]}


def test_the_limit_on_public_pages_does_not_depend_on_the_cache(seven, monkeypatch):
    monkeypatch.setitem(RATES, "public", "2/day")
    seven.site.rates = Rates()
    assert [seven.public().status for _ in range(3)] == [200, 200, 429]


def test_a_link_opens_only_its_own_kind_of_page(seven):
    token, wrong = token_of(seven.links.players["Gus"]), seven.get("/play/mw." + "0" * 40)
    assert [seven.get(f"/{kind}/{token}").status for kind in ("host", "lobby", "spare")] == [404] * 3
    assert (wrong.status, seven.get(f"/play/{token_of(seven.links.host)}").html) == (404, wrong.html)


@pytest.mark.parametrize("asked_by", ["web", "mail"])
def test_after_cancel_keys_the_new_link_goes_by_the_other_contact(mixed, asked_by):
    old, sent = [link_in(mixed.cards.to("Cora")), mixed.links.players["Cora"]], len(mixed.server.sent)
    if asked_by == "web":
        page = mixed.seat("Cora", "settings").press("Cancel my link").confirm()
        assert (page.status, LINK.search(page.html)) == (404, None)
    else:
        mixed.mail("Cora", "cancel keys")
    assert [mixed.get(link).status for link in old] == [404, 404]
    assert "You are a Cop" in mixed.get(link_in(mixed.since(sent).to("Cora"))).text


def test_with_no_other_contact_the_new_link_goes_through_the_host(seven):
    thiefs = seven.seat("Gus")
    seven.prompt = False
    seven.seat("Gus").write("cancel keys")
    thiefs.write("kill Mia")  # it is stored before the worker has cancelled the link
    seven.run()
    assert (seven.seat("Gus").status, seven.status["orders"]) == (404, {})
    page = seven.desk()
    assert "Gus has cancelled their link" in page.part("#needs")
    assert "just after that link had lapsed" in page.part("#needs")
    own = seven.get(page.press("Make the link").links["The link of Gus"])
    assert ("You are a Goon" in own.text, "Your last message was not taken" in own.answer) == (True, True)
    assert "cancelled" not in seven.desk().part("#needs")


def test_the_host_renews_a_link_and_what_was_sent_before_counts(seven):
    seven.prompt = False
    seven.seat("Cora").write("investigate Gus")
    new = seven.desk().press("Renew", name="Cora").confirm().links["The link of Cora"]
    seven.run()
    assert seven.seat("Cora").status == 404
    assert "investigate Gus" in seven.get(new).part("#stands")


@pytest.mark.parametrize("command", ["replace Gus with Bruno", "address Gus gus@example.org", "address Gus web"])
def test_a_link_lapses_with_its_seat_or_its_contact(mixed, command):
    mixed.write_on_page("host", command)
    assert mixed.seat("Gus").status == 404
    mixed.write_on_page("host", "undo replace Gus")
    assert mixed.seat("Gus").status == 404


def test_a_backup_who_has_seen_a_card_loses_it_with_the_seat(seven):
    seven.write_on_page("host", "replace Gus with Bruno")
    assert "You are a Goon" in seven.seat("Bruno").text
    seven.write_on_page("host", "undo replace Gus")
    assert seven.seat("Bruno").status == 404
    assert "Gus cannot reach the game yet" in seven.desk().text


def test_a_link_that_is_posted_on_the_list_lapses(tmp_path):
    with SiteClub(tmp_path, by_mail=("Cora", "host")) as club:
        sent = club.start(thread={"list": LIST})
        assert "The seats" in club.get(link_in(sent.to(HOST))).text
        post_on_the_list(club, "Cora", f"Hello\n\n> {(link := link_in(sent.to('Cora')))}")
        club.run()
        assert club.get(link).status == 404


def test_the_command_makes_further_links_and_renews_one(seven):
    def links(*words):
        return json.loads(cli("links", *words, "--json", "--config", seven.config).output)

    made = links("Winter")
    assert made["public"] == "http://127.0.0.1:8025/games/winter/"
    pages = [seven.get(link) for link in (made["host"], made["players"]["Gus"], seven.links.players["Gus"])]
    assert [page.status for page in pages] == [200] * 3
    new = links("--only", "gus", "--renew")["link"]
    assert [page.again().status for page in pages] + [seven.get(new).status] == [200, 404, 404, 200]
    lobby = seven.lobby()
    assert seven.get(links("--lobby", "--renew")["link"]).status == 200
    assert (lobby.again().status, seven.desk().status) == (404, 404)
    assert "Gus: http" in cli("links", "--config", seven.config).output


@pytest.mark.parametrize(
    "headers",
    [{"Sec-Fetch-Site": "cross-site"}, {"Sec-Fetch-Site": "same-site"}, {"Origin": "https://elsewhere.example"}],
)
def test_another_sites_form_is_refused_even_with_every_field(seven, headers):
    assert post(seven.client, *seven.seat("Gus").form("Toni", verb="kill"), headers).status == 403
    assert seven.status["orders"] == {}


def test_every_answer_has_the_guarding_headers(seven):
    for page in (seven.seat("Gus"), seven.desk(), seven.lobby(), seven.public(), seven.get("/nothing")):
        headers = page.response.headers
        assert (headers["Cache-Control"], headers["Referrer-Policy"]) == ("no-store", "no-referrer")
        assert "default-src 'none'" in headers["Content-Security-Policy"]
        assert "unsafe" not in headers["Content-Security-Policy"]
        assert "Set-Cookie" not in headers
        assert page.tree.css("[style], style, script:not([src]), [src*='//'], link[href*='//']") == []


def test_sizes_and_rates_are_limited(seven, monkeypatch):
    page = seven.seat("Gus")
    assert page.write("kill Toni " * 60_000).status == 413
    assert post(seven.client, page.url, {"text": "kill Toni"}).status == 400
    monkeypatch.setitem(RATES, "form", "2/day")
    seven.site.rates = Rates()
    assert [page.write(text).status for text in ("help", "count", "kill Toni")] == [200, 200, 429]
    assert (seven.status["orders"], seven.seat("Mia").write("help").status) == ({}, 200)


def test_a_fault_is_logged_without_the_link(seven, monkeypatch, caplog):
    monkeypatch.setattr(seat, "seat_view", None)
    with caplog.at_level(logging.INFO):
        assert seven.seat("Gus").status == 500
    assert "A page could not be served: TypeError" in caplog.text
    assert "mw." not in caplog.text
