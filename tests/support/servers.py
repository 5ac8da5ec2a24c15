"""Stand-ins on loopback for what a provider runs: SMTP with TLS, a login and refusals, and a token server."""

import base64
import ipaddress
import json
import ssl
import threading
from datetime import UTC, datetime, timedelta
from functools import partial
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from aiosmtpd.smtp import SMTP, AuthResult
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from mailbot.demo.server import MailServer
from tests.support.club import BOT


def certificate(folder, ip="127.0.0.1", days=2):
    """A self-signed certificate and its key, in one file. It ends in so many days."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=test")
    builder = x509.CertificateBuilder(
        name, name, key.public_key(), x509.random_serial_number(), now - timedelta(9), now + timedelta(days)
    )
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address(ip))]), False)
    pem, path = serialization.Encoding.PEM, folder / f"{ip}.{days}.pem"
    path.write_bytes(
        builder.sign(key, hashes.SHA256()).public_bytes(pem)
        + key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    return path


def _context(cert):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(cert)
    return context


class Provider(MailServer):
    """With `cert`, SMTP needs TLS and a login: by STARTTLS on `smtp_port`, or from the start on `smtps_port`."""

    def __init__(self, *account, cert=None, tokens=None):
        super().__init__(*account)
        self.context, self.tokens = cert and _context(cert), tokens
        self.refuse = lambda recipient: None  # gives a reply to RCPT, or "drop" to hang up
        self.tried, self.logins = [], []

    def new_smtp(self, starttls=True):
        if not self.context:
            return super().new_smtp()
        tls = {"tls_context": self.context, "require_starttls": True} if starttls else {"auth_require_tls": False}
        return SMTP(self, hostname="localhost", authenticator=self._check_password, **tls)

    async def _start(self):
        await super()._start()
        if self.context:
            secure = await self._loop.create_server(partial(self.new_smtp, False), "127.0.0.1", 0, ssl=self.context)
            self._servers.append(secure)
            self.smtps_port = secure.sockets[0].getsockname()[1]

    def _check_password(self, server, session, envelope, mechanism, given):
        self.logins.append(mechanism)
        right = (given.login.decode(), given.password.decode()) == (self.account, self.password)
        return AuthResult(success=right, handled=False)

    async def auth_XOAUTH2(self, server, arguments):
        self.logins.append("XOAUTH2")
        valid = [f"user={self.account}\1auth=Bearer {token}\1\1" for token in self.tokens.valid]
        if not (right := base64.b64decode(arguments[1]).decode() in valid):
            await server.challenge_auth('{"status": "401"}')
        return AuthResult(success=right, handled=False)

    async def handle_RCPT(self, server, session, envelope, recipient, options):
        if self.context and not session.authenticated:
            return "530 5.7.0 Authentication required"
        self.tried.append(recipient)
        if (refusal := self.refuse(recipient)) == "drop":
            server.transport.abort()
        if not refusal:
            envelope.rcpt_tos.append(recipient)
        return refusal or "250 OK"


def smtp_server(**options):
    """For `Club(server=...)`."""
    return partial(Provider, **options)


def _packed(raw):
    return base64.urlsafe_b64encode(raw).decode().rstrip("=")


class TokenServer:
    """Speaks enough of Google's and Microsoft's OAuth. Each refresh token works once, and every secret says SECRET."""

    def __init__(self, cert):
        self.cert, self.valid, self.grants = cert, set(), []
        self.refresh_token, self.challenge, self.declined, self.life = "SECRET-refresh-0", None, False, 3600
        self.trouble = None  # a status and an answer for every request of a token

    def __enter__(self):
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                url = urlsplit(self.path)
                form = self.rfile.read(int(self.headers["Content-Length"] or 0)).decode() or url.query
                status, answer = outer.answer(url.path.rpartition("/")[2], dict(parse_qsl(form)))
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", len(body := json.dumps(answer).encode()))
                self.end_headers()
                self.wfile.write(body)

            do_POST = do_GET

            def log_message(self, *_):
                pass

        self._servers = secure, plain = [ThreadingHTTPServer(("127.0.0.1", 0), Handler) for _ in range(2)]
        secure.socket = _context(self.cert).wrap_socket(secure.socket, server_side=True)
        self.url, self.plain_url = f"https://127.0.0.1:{secure.server_port}", f"http://127.0.0.1:{plain.server_port}"
        for server in self._servers:
            threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *error):
        for server in self._servers:
            server.shutdown()
            server.server_close()

    def answer(self, page, form):
        if page == "info":
            return (200, {"email": BOT}) if form["token"] in self.valid else (401, {"error": "invalid_token"})
        if page == "openid-configuration":
            pages = ("authorization", "token", "device_authorization")
            return 200, {f"{name}_endpoint": f"{self.url}/common/{name}" for name in pages}
        if page == "device_authorization":
            flow = {"user_code": "AB12", "device_code": "SECRET-device", "verification_uri": f"{self.url}/device"}
            return 200, flow | {"interval": 0, "expires_in": 60}
        if self.trouble:
            return self.trouble
        self.grants.append(grant := form["grant_type"].rpartition(":")[2])
        proof = _packed(sha256(form.get("code_verifier", "").encode()).digest())
        granted = {
            "refresh_token": form.get("refresh_token") == self.refresh_token,
            "authorization_code": (form.get("code"), proof) == ("SECRET-code", self.challenge),
            "device_code": not self.declined,
        }
        if not granted[grant]:
            return 400, {"error": "invalid_grant", "error_description": f"We did not like {form}"}
        return 200, self._issue(form)

    def _issue(self, form):
        number = len(self.grants)
        self.refresh_token = f"SECRET-refresh-{number}"
        self.valid.add(access := f"SECRET-access-{number}")
        now = int(datetime.now(UTC).timestamp())
        claims = {"sub": "u", "aud": form["client_id"], "iat": now, "exp": now + 3600, "preferred_username": BOT}
        return {
            "access_token": access,
            "refresh_token": self.refresh_token,
            "expires_in": self.life,
            "token_type": "Bearer",
            "id_token": f"e30.{_packed(json.dumps(claims).encode())}.",
            "client_info": _packed(b'{"uid": "u", "utid": "t"}'),
        }
