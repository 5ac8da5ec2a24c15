"""The HTML part, its buttons, the story, and the forum's markup."""

import re
from urllib.parse import parse_qs, urlsplit

import pytest
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from mailbot.errors import Problem
from tests.support.club import HOST, UN1, UN2, cli, referee

HOSTILE = {"<img src=x onerror=1>": "China", "[url=x]a[/url]": "Japan", "*b* & [c](d) `e`": "Russia"}
HOSTILE_GAME = HOSTILE | {name: role for name, role in UN1.items() if role not in HOSTILE.values()}


def page(mail):
    return LexborHTMLParser(mail.message.get_body(("html",)).get_content())


def buttons(mail):
    """Each button's order, and its subject."""
    links = [parse_qs(urlsplit(link.attributes["href"]).query) for link in page(mail).css("a")]
    return {link["body"][0]: link["subject"][0] for link in links}


@pytest.fixture
def cards(club):
    club.configure(trust="verified")
    sent = club.start()
    return {name: sent.to(name)[-1] for name in UN1}


def test_every_mail_has_two_parts_that_say_the_same_and_load_nothing(club):
    club.start(HOSTILE_GAME)
    club.finish_phase(Nora="invade <img src=x onerror=1>\nsay: <script>alert(1)</script>")
    for mail in club.since():
        html = page(mail)
        assert len(mail.raw) < 100_000
        assert not html.css("script, img, link, iframe, [src], [onerror]")
        assert all(link.attributes["href"].startswith("mailto:un@example.org?") for link in html.css("a"))
        assert set(re.findall(r"\w+", mail.text)) <= set(re.findall(r"\w+", html.body.text(separator=" ")))
        assert "~~buttons" not in mail.text


@pytest.mark.parametrize(("setup", "roles"), [("un-mafia-1", UN1), ("un-mafia-2", UN2)])
def test_buttons_record_their_orders_with_no_other_proof(club, setup, roles):
    club.configure(trust="verified")
    sent = club.start(roles, setup=setup)
    for name in roles:
        for order, subject in list(buttons(sent.to(name)[-1]).items())[::17]:
            assert f": {order}\n" in club.answer(name, order, subject=subject) or order in ("pass", "final")
            assert "Not recorded" not in club.since()[-1].text
    assert len(club.status["orders"]) > 5


def test_a_card_offers_only_its_own_legal_orders(cards):
    assert set(buttons(cards["Carl"])) == {
        *(f"save {name}" for name in UN1 if name != "Carl"),
        "leave",
        "pass",
        "final",
    }
    assert {"spy Japan", "spy Jade"} <= set(buttons(cards["Rudi"]))
    assert "rid Alf as China" in buttons(cards["Swati"])


def test_a_button_works_from_its_subject_alone(club, cards):
    (receipt,) = club.mail("Rudi", "Sent from my iPhone", subject=buttons(cards["Rudi"])["spy Alf"])
    assert club.status["orders"] == {"Rudi": ["spy Alf"]}
    assert "mb." not in receipt.subject


@pytest.mark.parametrize(("sender", "text"), [("Rudi", "spy Uma"), ("Rudi", "spy Alf\nstatus"), ("Nora", "spy Alf")])
def test_a_buttons_key_is_good_for_nothing_else(club, cards, sender, text):
    assert "recorded nothing" in club.answer(sender, text, subject=buttons(cards["Rudi"])["spy Alf"])


@pytest.mark.parametrize("trust", ["verified", "from"])
def test_a_button_is_good_for_one_phase(club, cards, trust):
    club.configure(trust=trust)
    club.deadline_passes()
    assert "vote Alf" in buttons(club.deadline_passes().to("Rudi")[0])
    assert "another phase" in club.answer("Rudi", "spy Alf", subject=buttons(cards["Rudi"])["spy Alf"])
    assert club.status["early"] == {}


def test_a_large_table_stays_under_the_size_that_is_clipped(club):
    roles = {f"Player number {n}": "Townie" for n in range(60)} | {"Boris": "Bus Driver", "Gus": "Goon"}
    card = club.start(roles, setup="classic").to("Boris")[-1]
    assert (len(card.raw) < 100_000, "pass" in buttons(card)) == (True, True)


def test_the_story_varies_by_public_facts_alone_and_can_be_reworded(tmp_path):
    def post(mails, seed=1, **more):
        return referee(tmp_path, setup="un-mafia-1", roles=UN1, seed=seed, orders={"N1": mails}, **more)["phases"][0][
            "post"
        ]

    assert post(["Chloe: invade Rudi"]) == post(["Nora: invade Rudi; spy Uma", "Carl: save Alf"], seed=2)
    own = post(["Chloe: invade Rudi"], story={"died invasion": "Tanks for {player}. {{ 7 * 7 }} {0.__class__}"})
    assert "Tanks for Rudi. {{ 7 * 7 }} {0.__class__}\n\n- Rudi was killed" in own


def test_no_name_opens_a_tag_on_a_forum(club):
    club.start(HOSTILE_GAME)
    with pytest.raises(Problem, match="no public post yet"):
        cli("post", "--config", club.config)
    digest = club.finish_phase(Nora="invade [url=x]a[/url]").to(HOST)[-1].text
    club.orders(**{"*b* & [c](d) `e`": "vote <img src=x onerror=1>"})
    bbcode, markdown = (
        cli("post", "--format", kind, "--config", club.config).output for kind in ("bbcode", "markdown")
    )
    assert set(re.findall(r"\[/?([^\]]*)\]", bbcode)) == {"b", "list", "*"}
    rendered = LexborHTMLParser(MarkdownIt().render(markdown))
    assert {node.tag for node in rendered.css("body *")} == {"p", "strong", "ul", "li", "br"}
    assert all(name in rendered.body.text() for name in HOSTILE)
    for markup in (bbcode, markdown):
        assert cli("post", "--config", club.config).output.count(markup.strip()) == 1
        assert markup.split("\n\n")[2] in digest


def test_buttons_need_no_style_sheet(cards):
    html = page(cards["Swati"])
    assert not html.css("style, [class]")
    assert all("background:" in link.attributes["style"] for link in html.css("a"))
