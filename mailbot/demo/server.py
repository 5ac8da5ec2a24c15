"""An IMAP server (pymap) and an SMTP server (aiosmtpd) on loopback, in this process.

One account has a mailbox. Mail for anyone else is kept in `sent`.
"""

import asyncio
import socket
import threading
from argparse import Namespace
from collections.abc import Callable, Coroutine
from datetime import UTC, datetime
from typing import Any, Self, TypeVar

from aiosmtpd.smtp import SMTP
from proxyprotocol.sock import SocketInfoLocal
from pymap.backend.dict import Config, Identity, Login
from pymap.imap import IMAPServer
from pymap.parsing.message import AppendMessage
from pymap.user import Passwords, UserMetadata
from pysasl import SASLAuth
from pysasl.hashing import Cleartext

T = TypeVar("T")


class _Config(Config):
    tls_auth = SASLAuth.defaults()  # pymap would search every installed package for these at each connection


class _BufferedWriter:
    """Sends each response whole. pymap writes one in pieces, and imapclient's IDLE gives up on half a line."""

    def __init__(self, writer: asyncio.StreamWriter) -> None:
        self._writer, self._held = writer, bytearray()

    def write(self, data: bytes) -> None:
        self._held += bytes(data)

    async def drain(self) -> None:
        self._writer.write(bytes(self._held))
        self._held.clear()
        await self._writer.drain()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._writer, name)


class MailServer:
    def __init__(self, account: str, password: str, clock: Callable[[], float]) -> None:
        self.account, self.password, self.clock = account, password, clock
        self.sent: list[tuple[str, bytes]] = []
        self.imap_port = self.smtp_port = 0

    def __enter__(self) -> Self:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._wait_for(self._start())
        return self

    def __exit__(self, *error: object) -> None:
        self._wait_for(self._stop())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def deliver(self, raw: bytes, arrived: float | None = None, folder: str = "INBOX") -> None:
        """Put a mail in the account's mailbox without SMTP."""
        self._wait_for(self._append(raw, self.clock() if arrived is None else arrived, folder))

    async def handle_DATA(self, server: SMTP, session: Any, envelope: Any) -> str:
        for recipient in envelope.rcpt_tos:
            if recipient.lower() == self.account:
                await self._append(envelope.original_content, self.clock(), "INBOX")
            else:
                self.sent.append((recipient, envelope.original_content))
        return "250 OK"

    def new_smtp(self) -> SMTP:
        return SMTP(self, hostname="localhost")

    def _wait_for(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result(60)

    async def _start(self) -> None:
        # The default password hash would make each login slow.
        settings: dict[str, Any] = {"hash_context": Cleartext(), "invalid_user_sleep": 0, "tls_enabled": False}
        settings |= {"demo_data": False, "demo_user": "", "demo_password": ""}
        config = _Config(Namespace(proxy_protocol=None), host="127.0.0.1", port=0, **settings)
        config.apply_context()
        login = Login(config)
        self._identity = Identity(self.account, login, None, frozenset())
        await self._identity.set(
            UserMetadata(config, self.account, password=await Passwords(config).hash_password(self.password))
        )
        imap = IMAPServer(login, config)

        async def talk(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            buffered: Any = _BufferedWriter(writer)
            try:
                await imap(reader, buffered, SocketInfoLocal(writer))
            except (asyncio.CancelledError, ConnectionError):
                writer.close()

        self._servers = [
            await asyncio.start_server(talk, "127.0.0.1", 0),
            await self._loop.create_server(self.new_smtp, "127.0.0.1", 0),
        ]
        self.imap_port, self.smtp_port = (server.sockets[0].getsockname()[1] for server in self._servers)

    async def _stop(self) -> None:
        for server in self._servers:
            server.close()
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _append(self, raw: bytes, arrived: float, folder: str) -> None:
        async with self._identity.new_session() as session:
            if (await session.mailbox_set.list_mailboxes()).get(folder) is None and folder != "INBOX":
                await session.mailbox_set.add_mailbox(folder)
            mailbox = await session.mailbox_set.get_mailbox(folder)
            await mailbox.append(AppendMessage(raw, datetime.fromtimestamp(arrived, UTC)), recent=True)
