"""One IMAP connection, and fetching over it from a server that may refuse particular mails."""

import math
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from imaplib import IMAP4
from typing import Any

from mailbot.channels.mail.inbox import imap
from mailbot.channels.mail.inbox.spam import spam_folders
from mailbot.errors import MailboxTrouble
from mailbot.files.config import Mailbox, Server

Fetched = dict[bytes, Any]
_WITNESSES = 4  # of each folder


class Moved(Exception):
    """A mail that was listed has gone, perhaps to another folder. List them again."""


class NothingFetched(MailboxTrouble):
    """Every mail that was tried is refused. Only a sound one can show whether that is the server's fault."""


class Session:
    """It is opened when it is first needed. The caller turns the library's errors into words."""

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
        """Selecting afresh also brings an open connection up to date."""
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
            if folder not in spam_folders(self.client, self.mail):
                raise Moved from None
            raise MailboxTrouble(
                f'The spam folder "{folder}" cannot be opened. If it lasts, set mail.spam_folder to another, or "none".'
            ) from None

    def newest(self, status: Fetched, count: int) -> list[int]:
        return sorted(self.client.search([f"{max(status[b'EXISTS'] - count + 1, 1)}:*"])) if status[b"EXISTS"] else []

    def place(self, folder: str, uid: int) -> str:
        return f"{self._validity[folder]}:{uid}:{folder}"

    def fetch(self, folder: str, uids: Sequence[int], parts: Sequence[str]) -> Iterator[tuple[int, Fetched | None]]:
        """In order, each mail's parts; or None for one that is refused alone, while the server hands over others.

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
                self._check_that_it_is_the_mail(folder, uid, parts)
                # The server works now, but may only just have recovered.
                yield uid, self.attempt(folder, [uid], parts).get(uid)

    def attempt(self, folder: str, uids: Sequence[int], parts: Sequence[str]) -> dict[int, Fetched]:
        """Those that came whole."""
        self._return_to(folder)
        try:
            found = self.client.fetch(uids, parts)
        except imap.FAILURES as error:
            if type(error) is not IMAP4.error:  # after a plain refusal the connection is sound, and logins are rationed
                self.close()
            return {}
        wanted = [part.replace(".PEEK", "").partition(" ")[0].partition("<")[0].encode() for part in parts]
        return {uid: item for uid, item in found.items() if all(_has(item, name) for name in wanted)}

    def _return_to(self, folder: str) -> None:
        if self.selected != folder and self._validity[folder] != self.select(folder)[b"UIDVALIDITY"]:
            raise Moved

    def _check_that_it_is_the_mail(self, folder: str, uid: int, parts: Sequence[str]) -> None:
        """A server that hands over nothing is in trouble, and no order may be set aside for that."""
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
            # From all over the folder, since bad mails may have come together.
            if any(self.attempt(name, [other], sample) for other in uids[:: -math.ceil(len(uids) / _WITNESSES) or 1]):
                return
        if others:
            raise NothingFetched(
                f"The IMAP server {Server.at(self.mail.imap)} hands over no mail. That usually passes."
            )


def _has(item: Fetched, name: bytes) -> bool:
    return any(key.startswith(name) and value is not None for key, value in item.items())
