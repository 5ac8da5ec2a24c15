"""One IMAP connection, and fetching over it from a server that may refuse particular mails."""

import math
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from imaplib import IMAP4
from typing import Any

from mailbot.channels.mail.inbox import imap
from mailbot.errors import MailboxTrouble
from mailbot.files.config import Mailbox, Server

Fetched = dict[bytes, Any]
_SAMPLES = 4  # other mails that are tried in each folder, to see whether the server hands over any


class Moved(Exception):
    """A mail or folder that was listed has gone or moved. The caller should list the mail again."""


class NothingFetched(MailboxTrouble):
    """The server refused every mail that was tried. Until it hands one over, the fault may be its own."""


class Session:
    """Connects when it is first needed. The caller wraps its methods in `imap.translated`."""

    def __init__(self, mail: Mailbox) -> None:
        self.mail = mail
        self._client: Any = None
        self.selected = ""
        self._validity: dict[str, int] = {}  # of each folder, when it was last opened
        self.unfetched: Container[str] = ()  # the places of mails that have failed before

    @property
    def connected(self) -> bool:
        return self._client is not None

    @property
    def client(self) -> Any:
        if self._client is None:
            self._client = imap.connect(self.mail)
        return self._client

    def close(self) -> None:
        if self._client is not None:
            imap.hang_up(self._client)
        self._client, self.selected = None, ""

    def select(self, folder: str) -> Fetched:
        """Open a folder read-only. Selecting it again also shows an open connection the latest mail."""
        self.selected = ""
        with self.unless_gone(folder):
            status = dict(self.client.select_folder(folder, readonly=True))
        self.selected, self._validity[folder] = folder, status[b"UIDVALIDITY"]
        return status

    @contextmanager
    def unless_gone(self, folder: str) -> Iterator[None]:
        try:
            yield
        except IMAP4.abort:
            raise
        except IMAP4.error:
            if folder == "INBOX":
                raise
            if folder not in imap.spam_folders(self.client, self.mail):
                raise Moved from None
            raise MailboxTrouble(
                f'The spam folder "{folder}" cannot be opened. If it lasts, set mail.spam_folder to another, or "none".'
            ) from None

    def newest(self, status: Fetched, count: int) -> list[int]:
        return sorted(self.client.search([f"{max(status[b'EXISTS'] - count + 1, 1)}:*"])) if status[b"EXISTS"] else []

    def place(self, folder: str, uid: int) -> str:
        return f"{self._validity[folder]}:{uid}:{folder}"

    def fetch(self, folder: str, uids: Sequence[int], parts: Sequence[str]) -> Iterator[tuple[int, Fetched | None]]:
        """Yield each UID with its parts, in order. The parts are None if the server refuses just that mail.

        A server may refuse the whole command, hang up, or leave the mail out of its answer.
        """
        found = self.attempt(folder, uids, parts) if uids else {}
        if not found and len(uids) > 1:
            yield from self.fetch(folder, uids[: len(uids) // 2], parts)
            yield from self.fetch(folder, uids[len(uids) // 2 :], parts)
            return
        for uid in uids:
            if uid in found:
                yield uid, found.pop(uid)
            elif len(uids) > 1:
                yield from self.fetch(folder, [uid], parts)
            else:
                self._rule_out_other_faults(folder, uid, parts)
                # The server works now, but may only just have recovered.
                yield uid, self.attempt(folder, [uid], parts).get(uid)

    def attempt(self, folder: str, uids: Sequence[int], parts: Sequence[str]) -> dict[int, Fetched]:
        """Fetch once, and return the mails for which every part came."""
        self._return_to(folder)
        try:
            found = self.client.fetch(uids, parts)
        except imap.FAILURES as error:
            if type(error) is not IMAP4.error:  # a plain refusal leaves the connection usable, and logins are limited
                self.close()
            return {}
        wanted = [part.replace(".PEEK", "").partition(" ")[0].partition("<")[0].encode() for part in parts]
        return {uid: item for uid, item in found.items() if all(_has(item, name) for name in wanted)}

    def _return_to(self, folder: str) -> None:
        if self.selected != folder and self._validity[folder] != self.select(folder)[b"UIDVALIDITY"]:
            raise Moved

    def _rule_out_other_faults(self, folder: str, uid: int, parts: Sequence[str]) -> None:
        """Raise if the mail has moved or the server refuses others too. No order may be set aside for those faults."""
        self.selected = ""
        self._return_to(folder)
        if uid not in self.client.search(["UID", str(uid)]):
            raise Moved
        # The beginning of a mail is enough, since another may be huge.
        sample, others = [f"{part}<0.1000>" if part.endswith("[]") else part for part in parts], False
        for name in dict.fromkeys((folder, "INBOX")):
            uids = self.client.search(["ALL"]) if self.select(name)[b"EXISTS"] else []
            uids = [n for n in uids if (name, n) != (folder, uid) and self.place(name, n) not in self.unfetched]
            others |= bool(uids)
            step = max(math.ceil(len(uids) / _SAMPLES), 1)  # spread out, since bad mails may have arrived together
            if any(self.attempt(name, [other], sample) for other in uids[::-step]):
                return
        if others:
            raise NothingFetched(
                f"The IMAP server {Server.at(self.mail.imap)} hands over no mail. That usually passes."
            )


def _has(item: Fetched, name: bytes) -> bool:
    return any(key.startswith(name) and value is not None for key, value in item.items())
