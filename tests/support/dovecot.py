"""A Dovecot of a test's own, on loopback and with TLS. Pass it to `Club(imap=...)` with `ca_file=dovecot.cert`.

A test file takes the fixtures with `from dovecot import dovecot, tls_club`.
"""

import grp
import os
import pwd
import shutil
import signal
import socket
import ssl
import subprocess
import tempfile
import time
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import pytest
from imapclient import IMAPClient

from tests.support.club import BOT, PASSWORD, Club
from tests.support.servers import certificate, smtp_server

PROGRAM = shutil.which("dovecot") or shutil.which("dovecot", path="/usr/sbin")
SPAM = "Onzin"  # no usual name, so only its flag gives it away

_CONFIG = """
base_dir = {home}/run
state_dir = {home}/state
log_path = {home}/log
protocols = imap
listen = 127.0.0.1
ssl = required
ssl_cert = <{cert}
ssl_key = <{cert}
auth_mechanisms = plain xoauth2
auth_failure_delay = 0
default_login_user = {login_user}
default_internal_user = {internal_user}
default_internal_group = {internal_group}
first_valid_uid = 1
mail_location = maildir:~/Maildir
mail_fsync = never
namespace inbox {{
  inbox = yes
  mailbox {spam} {{
    special_use = \\Junk
  }}
}}
passdb {{
  driver = passwd-file
  mechanisms = plain none
  args = {home}/passwords
}}
userdb {{
  driver = static
  args = uid={uid} gid={gid} home={home}/mail
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {imap_port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
"""
_BY_TOKEN = "passdb {{\n driver = oauth2\n mechanisms = xoauth2\n args = {home}/oauth2\n}}\n"


class Dovecot:
    """`imap_port` offers STARTTLS, and `tls_port` begins with TLS. `tokens` is a server that vouches for tokens."""

    def __init__(self, tokens=None):
        if not PROGRAM:
            (pytest.fail if os.environ.get("CI") else pytest.skip)("Dovecot is missing: apt-get install dovecot-imapd")
        self.tokens = tokens

    def __enter__(self):
        self.home = Path(tempfile.mkdtemp(prefix="dc"))  # pytest's own folders are too long for Unix sockets
        self.home.chmod(0o755)
        self.cert = str(self.tokens.cert if self.tokens else certificate(self.home))
        with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
            self.imap_port, self.tls_port = one.getsockname()[1], other.getsockname()[1]
        self._process = subprocess.Popen([PROGRAM, "-F", "-c", self._configure()], start_new_session=True)
        for _ in range(1500):
            try:
                with socket.create_connection(("127.0.0.1", self.imap_port), 20) as greeting:
                    if greeting.recv(4) == b"* OK":
                        return self
            except OSError:
                if self._process.poll() is not None:
                    break
            time.sleep(0.02)
        log = "".join(path.read_text() for path in self.home.glob("log"))
        self.__exit__()
        raise RuntimeError(f"Dovecot did not start.\n{log}")

    def __exit__(self, *error):
        os.killpg(self._process.pid, signal.SIGKILL)  # asked politely, it takes a second
        self._process.wait(30)
        shutil.rmtree(self.home, ignore_errors=True)

    def _configure(self):
        root = os.geteuid() == 0
        owner = pwd.getpwnam("nobody") if root else pwd.getpwuid(os.geteuid())  # Dovecot keeps no mail as root
        (self.home / "mail").mkdir()
        os.chown(self.home / "mail", owner.pw_uid, owner.pw_gid)
        (self.home / "passwords").write_text(f"{BOT}:{{PLAIN}}{PASSWORD}\n")
        if self.tokens:
            check = f"tokeninfo_url = {self.tokens.plain_url}/info?token=\nusername_attribute = email\n"
            (self.home / "oauth2").write_text(check)
        text = (_CONFIG + _BY_TOKEN * bool(self.tokens)).format(
            **vars(self),
            spam=SPAM,
            uid=owner.pw_uid,
            gid=owner.pw_gid,
            login_user="dovenull" if root else owner.pw_name,
            internal_user="dovecot" if root else owner.pw_name,
            internal_group="dovecot" if root else grp.getgrgid(owner.pw_gid).gr_name,
        )
        (self.home / "dovecot.conf").write_text(text)
        return self.home / "dovecot.conf"

    @contextmanager
    def client(self):
        """Another program's view of the bot's mailbox."""
        context = ssl.create_default_context(cafile=self.cert)
        with IMAPClient("127.0.0.1", self.tls_port, ssl_context=context, timeout=30) as client:
            client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            client.normalise_times = False
            client.login(BOT, PASSWORD)
            yield client

    def deliver(self, raw, arrived=None, folder="INBOX"):
        """Through the Maildir, since Dovecot's APPEND will not take a time in the future."""
        box = self.home / "mail" / "Maildir" / ("" if folder == "INBOX" else f".{folder}")
        if not (box / "new").exists():
            with self.client() as client:
                (client.select_folder if folder == "INBOX" else client.create_folder)(folder)
        path, owner = box / "tmp" / f"{datetime.now(UTC):%s.M%f}.test", box.stat()
        path.write_bytes(raw)
        os.chown(path, owner.st_uid, owner.st_gid)
        if arrived is not None:
            os.utime(path, (arrived, arrived))
        path.rename(box / "new" / path.name)

    def spoil(self, raw):
        """Put a mail in the inbox whose file the server may not read."""
        (path := self.home / "mail/Maildir/new" / f"{time.time_ns()}.spoilt").write_bytes(raw)
        path.chmod(0)

    def move(self, source, target):
        """Move all of a folder's mail, as "not spam" does."""
        with self.client() as client:
            client.select_folder(source)
            client.move(client.search("ALL"), target)

    def renumber(self):
        """Lose INBOX's UIDs, as a server does that is restored from a backup. No client may be connected."""
        box = self.home / "mail" / "Maildir"
        with self.client() as client:
            before = client.folder_status("INBOX")[b"UIDVALIDITY"]
        for path in [*box.glob("dovecot.index*"), *box.glob("dovecot.list.index*")]:
            path.unlink()
        (box / "dovecot-uidlist").write_text(f"3 V{before + 1} N1\n")


@pytest.fixture
def dovecot():
    with Dovecot() as server:
        yield server


@pytest.fixture
def tls_club(tmp_path, dovecot):
    """A club that reads from Dovecot over TLS, and sends by STARTTLS with a login."""
    with Club(tmp_path, smtp_server(cert=dovecot.cert), dovecot, ca_file=dovecot.cert) as club:
        club.configure(imap=f"imaps://127.0.0.1:{dovecot.tls_port}")
        yield club
