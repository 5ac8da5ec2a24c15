"""Wait for new mail with IMAP IDLE. This only wakes the worker, which reads the mail on its own connection."""

import logging
import re
import socket
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from mailbot.channels.mail.inbox import imap
from mailbot.errors import Problem
from mailbot.files.config import Mailbox

log = logging.getLogger(__name__)
RENEW = 60  # seconds; Microsoft and Gmail silently drop an IDLE that has lasted longer
_LONGEST_BACK_OFF, _LONGEST_LINE = 300, 100_000
_NEWS = re.compile(rb"(?i)\* \d+ (EXISTS|RECENT)")


class Watch:
    """A connection for each folder, since IDLE covers only one."""

    def __init__(self, mail: Mailbox, wake: Callable[[], None], renew: float = RENEW) -> None:
        self.mail, self.wake, self.renew = mail, wake, renew
        self._listeners: dict[str, _Listener] = {}

    @property
    def listening(self) -> bool:
        """Whether new mail in any of the folders would wake the worker."""
        return bool(self._listeners) and all(listener.listening for listener in self._listeners.values())

    def follow(self, folders: Sequence[str]) -> None:
        for folder in self._listeners.keys() - set(folders):
            self._listeners.pop(folder).stop()
        for folder in set(folders) - self._listeners.keys():
            self._listeners[folder] = _Listener(self, folder)
            self._listeners[folder].start()

    def close(self) -> None:
        self.follow([])


class _Listener(threading.Thread):
    """Runs IDLE on the raw socket. imapclient's IDLE misses buffered responses, and spins on a closed socket."""

    def __init__(self, watch: Watch, folder: str) -> None:
        super().__init__(name=f"idle {folder}", daemon=True)
        self.watch, self.folder, self.listening = watch, folder, False
        self._stopping, self._unread = threading.Event(), b""
        self._socket: socket.socket | None = None

    def stop(self) -> None:
        self._stopping.set()
        if connection := self._socket:
            with suppress(OSError):
                # Shut down the plain socket underneath, since only the reading thread may touch the TLS state.
                socket.socket.shutdown(connection, socket.SHUT_RDWR)
        self.join(0.5)

    def run(self) -> None:
        wait = 1
        while not self._stopping.is_set():
            began = time.monotonic()
            try:
                self._listen()
            except Problem as problem:
                log.debug("IDLE on %s has ended. %s", self.folder, problem)
            finally:
                if self.listening:
                    self.listening = False
                    self.watch.wake()  # so that the worker polls meanwhile
            wait = 1 if time.monotonic() - began > RENEW else wait
            self._stopping.wait(wait)
            wait = min(wait * 2, _LONGEST_BACK_OFF)

    def _listen(self) -> None:
        client = imap.connect(self.watch.mail)
        try:
            with imap.translated(self.watch.mail):
                client.select_folder(self.folder, readonly=True)
                self._socket, self._unread = client.socket(), b""
                while not self._stopping.is_set():
                    self._idle_once(client.socket())
        finally:
            self._socket = None
            imap.hang_up(client)

    def _idle_once(self, connection: socket.socket) -> None:
        connection.sendall(b"i IDLE\r\n")
        self._await(connection, b"+", self.watch.mail.timeout)
        if not self.listening:
            self.listening = True
            self.watch.wake()  # mail may have arrived before IDLE began
        with suppress(TimeoutError):
            self._await(connection, None, self.watch.renew)
        connection.settimeout(self.watch.mail.timeout)
        connection.sendall(b"DONE\r\n")
        self._await(connection, b"i OK", self.watch.mail.timeout)

    def _await(self, connection: socket.socket, wanted: bytes | None, timeout: float) -> None:
        end = time.monotonic() + timeout
        while True:
            while b"\n" not in self._unread:
                if (left := end - time.monotonic()) <= 0:
                    raise TimeoutError
                connection.settimeout(left)
                if not (more := connection.recv(4096)) or len(self._unread) > _LONGEST_LINE:
                    raise EOFError
                self._unread += more
            line, _, self._unread = self._unread.partition(b"\n")
            if wanted and line.startswith(wanted):
                return
            if line.startswith((b"i ", b"* BYE")):
                raise EOFError
            if _NEWS.match(line):
                self.watch.wake()
