"""Logging in by XOAUTH2, against a token server, Dovecot and an SMTP server that all agree on the tokens."""

import logging
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qsl, urlsplit

import pytest

from mailbot.channels.mail.connections import refused_login
from mailbot.channels.mail.oauth import access_token, refresh
from mailbot.errors import BadFile, MailboxTrouble
from mailbot.files.config import Mailbox, OAuth, Server
from tests.support.club import HOUR, Club, cli
from tests.support.dovecot import Dovecot
from tests.support.servers import TokenServer, certificate, smtp_server


@pytest.fixture
def tokens(tmp_path):
    with TokenServer(certificate(tmp_path)) as server:
        yield server


def settings(tokens, flow):
    if flow == "microsoft":
        return {"client_id": "app", "authority": f"{tokens.url}/common"}
    return {"client_id": "app", "token_url": f"{tokens.url}/token", "auth_url": f"{tokens.url}/consent"}


def log_in(club):
    return cli("login", "--config", club.config, "--refresh-token", input="SECRET-client\nSECRET-refresh-0\n")


@pytest.fixture(params=["google", "microsoft"])
def flow(request):
    return request.param


@pytest.fixture
def club(tmp_path, tokens, flow):
    with Club(tmp_path, ca_file=str(tokens.cert), oauth=settings(tokens, flow)) as club:
        yield club


def token(club, later=0, rejected=None):
    return access_token(club.worker.config.mail, time.time() + later, rejected)


def test_a_game_outlives_its_tokens_and_shows_none(tmp_path, tokens, flow, caplog):
    caplog.set_level(logging.DEBUG)
    smtp, keys = smtp_server(cert=tokens.cert, tokens=tokens), {"oauth": settings(tokens, flow)}
    with Dovecot(tokens) as dovecot, Club(tmp_path, smtp, dovecot, ca_file=dovecot.cert, **keys) as club:
        (tmp_path / "password").unlink()
        said = log_in(club).output
        assert club.start()
        before = len(tokens.grants)
        tokens.valid.clear()  # SMTP is the first to be refused
        assert club.answer("Rudi", "spy Alf")
        club.inbox.close()
        tokens.valid.clear()  # and now IMAP is
        assert club.answer("Nora", "spy Uma")
        assert tokens.grants[before:] == ["refresh_token"] * 2
        assert set(club.server.logins) == {"XOAUTH2"}
    ours = [record.getMessage() for record in caplog.records if record.name != "mail.log"]  # that is the server's
    assert "SECRET" not in said + "".join(ours)
    assert "spy Alf" not in "".join(ours)  # imapclient would log each mail that it fetches
    assert [path.name for path in tmp_path.iterdir() if b"SECRET" in path.read_bytes()] == ["mailbot.tokens"]
    assert (tmp_path / "mailbot.tokens").stat().st_mode & 0o777 == 0o600


def test_an_expired_token_is_refreshed_and_the_rotated_one_is_saved(club, tokens):
    tokens.life = 1
    log_in(club)
    assert len({token(club) for _ in range(3)}) == 3
    assert tokens.refresh_token in (club.folder / "mailbot.tokens").read_text()


@pytest.mark.parametrize("flow", ["google"])
def test_a_token_is_used_until_its_hour_is_up(club):
    log_in(club)
    assert token(club) == token(club, HOUR / 2) != token(club, HOUR)


def test_connections_that_are_refused_together_refresh_once(club, tokens):
    log_in(club)
    stale, before = token(club), len(tokens.grants)
    assert token(club) == stale
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: token(club, rejected=stale), range(4)))) == 1
    assert len(tokens.grants) == before + 1


def test_a_withdrawn_login_says_what_to_do_and_quotes_no_secret(club, tokens):
    log_in(club)
    stale, tokens.refresh_token = token(club), "another"
    with pytest.raises(MailboxTrouble, match=r"invalid_grant.*mailbot login") as raised:
        token(club, rejected=stale)
    assert "SECRET" not in "".join(traceback.format_exception(raised.value))


@pytest.mark.parametrize("text", [None, "", "[]", '{"msal": "{}"}', '{"msal": "x"}'])
def test_no_tokens_means_log_in(club, text):
    if text is not None:
        (club.folder / "mailbot.tokens").write_text(text)
    with pytest.raises(MailboxTrouble, match="mailbot login"):
        token(club)


def test_the_token_servers_certificate_is_checked(club, tokens):
    club.configure(ca_file="")
    with pytest.raises(MailboxTrouble, match="not trusted"):
        log_in(club)
    assert not tokens.grants


def test_a_token_server_without_tls_is_refused_in_the_configuration(club):
    with pytest.raises(BadFile, match="only over TLS"):
        club.configure(oauth={"client_id": "app", "token_url": "http://example.org/token"})


@pytest.mark.parametrize("flow", ["microsoft"])
def test_the_device_flow_shows_its_code_and_a_declined_one_keeps_the_old_login(club, tokens):
    assert f"Open {tokens.url}/device in a browser on any device, enter the code AB12" in log_in(club).output
    tokens.declined = True
    with pytest.raises(MailboxTrouble, match="not completed"):
        log_in(club)
    assert token(club) in tokens.valid


@pytest.mark.parametrize("flow", ["google"])
def test_consent_in_a_browser(club, tokens):
    consent = refresh.Authorization(club.worker.config.mail)
    asked = dict(parse_qsl(urlsplit(consent.url).query))
    tokens.challenge, landed = asked["code_challenge"], f"{asked['redirect_uri']}?code=SECRET-code&state="
    with pytest.raises(MailboxTrouble, match="not the whole address"):
        consent.finish("SECRET-client", landed + "of-another-login", time.time())
    consent.finish("SECRET-client", landed + asked["state"], time.time())
    assert token(club) in tokens.valid


@pytest.mark.parametrize(
    "trouble",
    [(503, {}), (429, {}), (400, {"error": "temporarily_unavailable"}), (400, "Bad gateway"), (200, ["what?"])],
)
def test_a_token_server_in_trouble_is_not_blamed_on_the_login(club, tokens, trouble):
    log_in(club)
    tokens.trouble = trouble
    with pytest.raises(MailboxTrouble) as raised:
        token(club, rejected=token(club))
    assert "mailbot login" not in str(raised.value)
    tokens.trouble = None
    assert token(club, rejected=token(club)) in tokens.valid


@pytest.mark.parametrize(
    ("protocol", "reply", "advice"),
    [
        ("IMAP", "AUTHENTICATE failed.", "Let devices and apps use IMAP"),
        ("IMAP", "User is authenticated but not connected.", "It took the token"),
        ("SMTP", "5.7.139 SmtpClientAuthentication is disabled for the Mailbox.", "Authenticated SMTP"),
    ],
)
def test_a_refusal_by_microsoft_names_its_switch(protocol, reply, advice):
    mail = Mailbox("un@outlook.com", "imaps://outlook.office365.com", "smtp://smtp.office365.com", oauth=OAuth("app"))
    assert advice in str(refused_login(protocol, Server.at(mail.imap), mail, reply))
