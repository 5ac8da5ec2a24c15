"""Genuine mail from addresses and domains that are not as the game file has them, and where a verdict must stand."""

import pytest

from mailbot.channels.mail.identity.provider import asks_no_action, verdict
from mailbot.read import read_mail
from mailbot.store import backups
from mailbot.worker.restore import restore
from tests.render.test_html import buttons
from tests.support.club import HOST, UN1, address, addresses, cli, raw_mail

WORK = "r.berg@work.example"
FAILING = "mx.google.com; dmarc=fail (p={} sp=NONE dis=NONE) header.from=example.org"


@pytest.fixture(params=["verified"])
def cards(club, request):
    club.configure(trust=request.param, provider="gmail")
    sent = club.start(players={name: address(name) for name in UN1} | {"Uma": "u.ma+mafia@gmail.com"})
    return {name: sent.to(name)[-1] for name in [*UN1, HOST] if name != "Uma"} | {
        "Uma": sent.to("u.ma+mafia@gmail.com")[-1]
    }


@pytest.mark.parametrize("cards", ["verified", "from"], indirect=True)
@pytest.mark.parametrize("answers_from", ["Rudi", WORK])
def test_a_live_key_from_an_unknown_address_asks_its_owner(club, cards, answers_from):
    (question,) = club.reply(WORK, cards["Rudi"], "spy Alf\nstatus")
    assert (question.to, WORK in question.text, club.status["orders"]) == (address("Rudi"), True, {})
    assert club.reply(WORK, cards["Rudi"], "yes")[0].subject.startswith("Re: ")
    assert club.status["orders"] == {}
    (receipt,) = club.reply(answers_from, question, "Yes")
    assert (receipt.to, club.status["orders"]) == (address("Rudi"), {"Rudi": ["spy Alf"]})
    assert not club.since().to(WORK)
    assert addresses(club.game.person("Rudi")) == [address("Rudi")]


@pytest.mark.parametrize("word", ["always", "Yes, always", "yes, add it"])
def test_always_adds_the_address(club, cards, word):
    backups.write_copy(club.worker.config.database, copy := club.folder / "copy.db")
    (question,) = club.reply(WORK, cards["Rudi"], "spy Alf")
    assert f"I know {WORK} as your address" in club.reply(WORK, question, word).text
    club.configure()
    restore(club.worker.config, copy, club.now)
    assert not club.run()
    assert "spy Uma" in club.reply(WORK, cards["Rudi"], "spy Uma").to(WORK).text
    assert f"Rudi confirmed a second address, {WORK}" in club.reply(HOST, cards[HOST], "digest").text


def test_a_plain_yes_adds_another_spelling_of_the_same_mailbox(club, cards):
    (question,) = club.reply("uma@googlemail.com", cards["Uma"], "pass")
    club.reply("uma@googlemail.com", question, "yes")
    assert addresses(club.game.person("Uma")) == ["u.ma+mafia@gmail.com", "uma@googlemail.com"]


def test_no_tells_the_host_and_the_keys_can_be_cancelled(club, cards):
    (question,) = club.reply(WORK, cards["Rudi"], "spy Alf")
    assert "was not theirs" in club.reply("Rudi", question, "no\ncancel keys").to(HOST).text
    assert not club.reply(WORK, cards["Rudi"], "spy Alf")


def test_the_question_vouches_only_for_the_address_that_it_names(club, cards):
    (question,) = club.reply(WORK, cards["Rudi"], "spy Alf")
    assert "x@example.net" in club.reply("x@example.net", question, "always").to("Rudi").text
    assert (club.status["orders"], addresses(club.game.person("Rudi"))) == ({}, [address("Rudi")])


def test_a_button_a_proposal_and_the_host_work_from_elsewhere_too(club, cards):
    (question,) = club.mail(WORK, "spy Alf", subject=buttons(cards["Rudi"])["spy Alf"])
    club.reply(WORK, question, "yes")
    assert club.status["orders"] == {"Rudi": ["spy Alf"]}
    (proposal,) = club.reply("Rudi", cards["Rudi"], "sorry, change that to Nora")
    club.reply(WORK, club.reply(WORK, proposal, "yes")[0], "yes")
    assert club.status["orders"] == {"Rudi": ["spy Nora"]}
    club.reply("h@work.example", club.reply("h@work.example", cards[HOST], "pause")[0], "always")
    assert (club.status["paused"], addresses(club.game.host)) == (True, [HOST, "h@work.example"])


def test_a_stranger_with_a_key_runs_dry_and_a_lapsed_key_brings_nothing(club, cards):
    assert sum(len(club.reply(f"x{n}@example.net", cards["Rudi"], "spy Alf")) for n in range(25)) == 20
    assert club.mail("Rudi", "spy Alf").to("Rudi")
    while club.game.state.turn < 4:
        club.deadline_passes()
    assert not club.reply(WORK, cards["Rudi"], "spy Alf")


def test_explain_knows_of_it(club, cards):
    (path := club.folder / "saved.eml").write_bytes(
        raw_mail(WORK, "spy Alf", headers={"In-Reply-To": cards["Rudi"].message["Message-ID"]}, now=club.now)
    )
    assert "a key of Rudi's" in cli("explain", path, "--config", club.config).output


def failing_reply(club, sent, text, policy="NONE", sender="Rudi"):
    club.now += 1
    raw = raw_mail(sender, text, headers={"In-Reply-To": sent.message["Message-ID"]}, now=club.now)
    club.server.deliver(f"Authentication-Results: {FAILING.format(policy)}\r\n".encode() + raw)
    return club.run()


@pytest.mark.parametrize(("policy", "counts"), [("NONE", True), ("QUARANTINE", False), ("REJECT", False)])
def test_a_yes_with_its_questions_key_outweighs_a_failure_under_p_none(club, cards, policy, counts):
    (question,) = failing_reply(club, cards["Rudi"], "spy Alf", policy)
    failing_reply(club, cards["Rudi"], "yes", policy)
    assert club.status["orders"] == {}
    sent = failing_reply(club, question, "yes", policy)
    assert (bool(club.status["orders"]), "fails its domain's own check" in sent.to(HOST).text) == (counts, counts)


def test_an_order_beside_that_yes_is_asked_about(club, cards):
    (question,) = failing_reply(club, cards["Chloe"], "invade Rudi", sender="Chloe")
    (again,) = failing_reply(club, question, "yes\nintercept USA", sender="Chloe")
    assert club.status["orders"] == {}
    failing_reply(club, again, "yes", sender="Chloe")
    assert sorted(club.status["orders"]["Chloe"]) == ["intercept USA", "invade Rudi"]


def test_such_a_domain_can_sign_up(club):
    club.configure(trust="verified", provider="gmail")
    club.start({}, players=None, backups=None)
    (question,) = club.mail("Rudi", "join as Rudi")
    assert "fails its domain's own check" in failing_reply(club, question, "yes").to(HOST).text
    assert club.status["in_play"] == ["Rudi"]


def with_headers(*lines, sender="rudi@example.org"):
    return read_mail("".join(f"{line}\r\n" for line in lines).encode() + raw_mail(sender, "spy Alf"))


@pytest.mark.parametrize(
    ("provider", "results", "more", "lenient"),
    [
        ("yahoo", "atlas1.yahoo.com; dmarc=fail(p=NONE,sp=REJECT) header.from=example.org", "X: y", True),
        ("microsoft", "spf=fail; dmarc=fail action=none header.from=example.org", "X: y", True),
        ("microsoft", "spf=fail; dmarc=fail action=oreject header.from=example.org", "X: y", False),
        ("fastmail", "mx3.messagingengine.com; dmarc=fail policy.published-domain-policy=none (p=none)", "X: y", True),
        ("icloud", "dmarc.icloud.com; dmarc=fail header.from=example.org", "X-DMARC-Policy: v=DMARC1; p=none", True),
        ("icloud", "dmarc.icloud.com; dmarc=fail header.from=example.org", "X: y", False),
        (
            "gmail",
            'mx.google.com; spf=fail smtp.mailfrom="a; dmarc=fail p=none"@x; dmarc=fail (p=REJECT)',
            "X: y",
            False,
        ),
    ],
)
def test_each_providers_way_to_say_p_none(provider, results, more, lenient):
    assert asks_no_action(with_headers(f"Authentication-Results: {results}", more), provider) == lenient


PASS = "dmarc=pass header.from=example.org"
OUTSIDE = "from mail.example.org (mail.example.org [192.0.2.1])"
# For each provider: its own hops above its verdict, the verdict, and the way in of a mail that it does not check.
SHAPES = {
    "gmail": (
        [
            "Delivered-To: un@example.org",
            "Received: by 2002:a05:7000::1 with SMTP id a1; Mon, 21 Dec 2026 09:00:00 -0800",
            "ARC-Seal: i=1; d=google.com",
            f"Received: {OUTSIDE} by mx.google.com with ESMTPS id b2",
            "Received-SPF: pass",
        ],
        [f"mx.google.com; {PASS}"],
        "from laptop ([10.0.0.2]) by smtp.gmail.com with ESMTPSA id c3",
    ),
    "microsoft": (
        [
            "Received: from A1.namprd01.prod.outlook.com (::1) by B2.namprd01.prod.outlook.com with HTTPS",
            "Received: from C3.prod.protection.outlook.com (2603:10b6::1) by D4.outlook.office365.com (2603:10b6::2)",
        ],
        [f"spf=pass; {PASS}"],
        "from A1.namprd01.prod.outlook.com ([fe80::1]) by A1.namprd01.prod.outlook.com ([fe80::1%5]) with mapi id 15",
    ),
    "fastmail": (
        [
            "Received: from compute1.internal (compute1.nyi.internal [10.202.2.41]) by sloti1 (Cyrus) with LMTPA",
            "Received: from mx3.messagingengine.com (localhost [127.0.0.1]) by mailmx.nyi.internal with ESMTP",
        ],
        ["mx3.messagingengine.com; x-csa=none", f"mx3.messagingengine.com; {PASS}"],
        "by mail.messagingengine.com (Postfix) with ESMTPA",
    ),
    "icloud": (
        [
            "Received: from st43p00im-qukt1.me.com by p44-mailgateway-smtp-2 (mailgateway) with SMTP id 1",
            "X-Apple-UUID: 1",
            f"Received: {OUTSIDE} by st43p00im-qukt1.me.com (Postfix) with ESMTPS id 2",
            "X-ICL-SCORE: 3.3",
        ],
        ["bimi.icloud.com; bimi=none", f"dmarc.icloud.com; {PASS}"],
        "from smtpclient.apple (a.me.com [17.0.0.1]) by b.me.com (Postfix) with ESMTPSA id 2",
    ),
    "yahoo": (
        ["Received: from 127.0.0.1 by atlas1.omega.yahoo.com with HTTP", "X-Originating-Ip: [192.0.2.1]"],
        [f"atlas1.omega.yahoo.com; {PASS}"],
        "by hermes--production-1 (Yahoo Inc. Hermes SMTP Server) with ESMTPA ID 3",
    ),
}


@pytest.mark.parametrize("provider", SHAPES)
def test_a_verdict_counts_only_where_its_provider_puts_it(provider):
    above, results, submitted = SHAPES[provider]
    own = [f"Authentication-Results: {line}" for line in results]
    below = f"Received: {OUTSIDE} by relay.example.org"
    assert verdict(with_headers(*above, *own, below), provider) == "pass"
    for forged in (
        [f"Received: {submitted}", *above, *own],
        [*above, below, *own],
        [*above, below, *above, *own],
        [*above, "DKIM-Signature: v=1; d=rival.example", *own],
        [*above, "Subject: hello", *own],
    ):
        assert verdict(with_headers(*forged), provider) is None


@pytest.mark.parametrize("listed", ["bücher.example", "xn--bcher-kva.example"])
@pytest.mark.parametrize("written", ["Bücher.example", "XN--BCHER-KVA.example"])
def test_unicode_and_punycode_domains_are_one(club, listed, written):
    club.configure(trust="verified", provider="gmail")
    club.start(players={name: address(name) for name in UN1} | {"Rudi": f"rudi@{listed}"})
    results = f"Authentication-Results: mx.google.com; dmarc=pass header.from={listed}\r\n"
    club.server.deliver(results.encode() + raw_mail(f"Rudi <rudi@{written}>", "spy Alf", now=club.now))
    assert "Recorded" in club.run().to("rudi@xn--bcher-kva.example").text
