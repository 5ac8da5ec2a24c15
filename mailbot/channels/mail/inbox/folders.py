"""Find the mail that is new since the stored positions, and fetch it in order of arrival."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import Any

from mailbot.channels.mail.inbox import imap
from mailbot.channels.mail.inbox.session import Session
from mailbot.errors import MailboxTrouble
from mailbot.files.config import Mailbox
from mailbot.read.limits import MAX_BYTES
from mailbot.store.mails import Position

_BATCH_BYTES, _BATCH_MAILS, _LISTED_AT_ONCE = 2_000_000, 200, 1000
_SURELY_OLD = 86_400  # a mail that arrived this long before `Position.since` was moved into the folder, and is not new
_ID_FIELD = "BODY.PEEK[HEADER.FIELDS (MESSAGE-ID)]"
_TIME_AND_SIZE = ("INTERNALDATE", "RFC822.SIZE")
_ID = re.compile(rb"(?im)^message-id:\s{0,100}(\S{1,998})")


@dataclass(frozen=True, order=True)
class Listed:
    arrived: int
    folder: str
    uid: int
    size: int | None = field(compare=False)  # None if the server gave neither the size nor the time of arrival


@dataclass(frozen=True)
class FetchedMail:
    arrived: int
    raw: bytes
    whole: bool  # False where only the headers were fetched
    position: Position  # the folder's position to store once this mail has been handled
    key: str = ""  # identifies the mail, even after a move to another folder
    place: str = ""  # its folder and UID, as `Session.place` writes them
    failed: bool = False  # the server would not hand it over, so `raw` is empty


def _key(arrived: int, size: int, raw: bytes) -> str:
    found = _ID.search(raw[:100_000].partition(b"\r\n\r\n")[0])
    return f"{arrived}:{sha256(found[1]).hexdigest()[:16] if found else size}"


class Inbox:
    """INBOX and the spam folders. Connections are opened when they are first needed, and kept between passes."""

    def __init__(self, mail: Mailbox) -> None:
        self.mail = mail
        self.session = Session(mail)
        self._spam_clients: dict[str, Any] = {}  # for each spam folder, a connection that keeps it selected
        self.folders = ["INBOX"]

    def close(self) -> None:
        self.session.close()
        self._close_spam_clients()

    def _close_spam_clients(self) -> None:
        while self._spam_clients:
            imap.hang_up(self._spam_clients.popitem()[1])

    def is_quiet(self, stored: dict[str, Position]) -> bool:
        """Whether a quick check finds no new mail. It avoids reopening folders, which is slow when they are full."""
        if self.session.selected != "INBOX" or any(
            name not in stored or stored[name].rereading for name in self.folders
        ):
            return False
        try:
            with imap.translated(self.mail):
                if _has_news(self.session.client, stored["INBOX"]):
                    return False
                spam = imap.spam_folders(self.session.client, self.mail)
                if spam == self.folders[:-1] and all(self._spam_is_quiet(stored[folder]) for folder in spam):
                    return True
        except MailboxTrouble:
            pass  # the caller goes on to `survey`, which raises if the trouble lasts
        self._close_spam_clients()
        return False

    def _spam_is_quiet(self, position: Position) -> bool:
        if position.name not in self._spam_clients:
            client = self._spam_clients[position.name] = imap.connect(self.mail)
            if client.select_folder(position.name, readonly=True)[b"UIDVALIDITY"] != position.validity:
                return False
        return not _has_news(self._spam_clients[position.name], position)

    def _find_folders(self) -> None:
        """This is done every time, since some providers create the spam folder only when the first spam arrives."""
        with imap.translated(self.mail):
            self.folders = [*imap.spam_folders(self.session.client, self.mail), "INBOX"]

    @property
    def offers_idle(self) -> bool:
        with imap.translated(self.mail):
            return self.session.connected and bool(self.session.client.has_capability("IDLE"))

    def present(self) -> tuple[list[Position], set[str]]:
        """Positions that treat all the mail now in the folders as old, and the keys of the newest of those mails."""
        self._find_folders()
        positions, keys = [], set()
        with imap.translated(self.mail):
            for folder in self.folders:
                status = self.session.select(folder)
                uids, since = self.session.newest(status, _LISTED_AT_ONCE), 0
                for _, item in self.session.fetch(folder, uids, [*_TIME_AND_SIZE, _ID_FIELD]):
                    if item:
                        arrived = int(item[b"INTERNALDATE"].timestamp())
                        head = next((value for name, value in item.items() if name.startswith(b"BODY[")), None)
                        keys.add(_key(arrived, item[b"RFC822.SIZE"], head or b""))
                        since = max(since, arrived)
                positions.append(Position(folder, status[b"UIDVALIDITY"], max(uids, default=0), since))
        return positions, keys

    def latest_headers(self, count: int) -> list[bytes]:
        self._find_folders()
        with imap.translated(self.mail):
            uids = self.session.newest(self.session.select("INBOX"), count)
            return [
                item[b"BODY[HEADER]"] for _, item in self.session.fetch("INBOX", uids, ["BODY.PEEK[HEADER]"]) if item
            ]

    def headers_at(self, place: str) -> bytes:
        """The headers of a mail that could not be fetched, or b"" if the server refuses those too."""
        _, uid, folder = place.split(":", 2)
        with imap.translated(self.mail):
            found = self.session.attempt(folder, [int(uid)], ["BODY.PEEK[HEADER]"])
        return bytes(found.get(int(uid), {}).get(b"BODY[HEADER]", b""))

    def survey(self, stored: dict[str, Position]) -> tuple[dict[str, Position], list[Listed]]:
        """Each folder's position, corrected if its UIDs have changed, and the new mail of them all, oldest first."""
        self._find_folders()
        since = max(position.since for position in stored.values())
        positions = {folder: stored.get(folder) or Position(folder, -1, 0, since) for folder in self.folders}
        listed: set[Listed] = set()

        def look(folder: str) -> Any:
            status = self.session.select(folder)
            positions[folder], fresh = self._new_in(positions[folder], status, since)
            listed.update(fresh)
            return status.get(b"UIDNEXT")

        with imap.translated(self.mail):
            # Spam comes first, so a mail that leaves it meanwhile is found in INBOX. One that goes the other way
            # is found by a second look.
            next_uids = {folder: look(folder) for folder in self.folders}
            for folder in self.folders[:-1]:
                with self.session.unless_gone(folder):
                    status = self.session.client.folder_status(folder, ["UIDNEXT"])
                if status.get(b"UIDNEXT") != next_uids[folder]:
                    look(folder)
        return positions, sorted(listed)

    def _new_in(self, position: Position, status: dict[bytes, Any], since: int) -> tuple[Position, list[Listed]]:
        next_uid = status.get(b"UIDNEXT")
        # UIDs that go backwards show that the folder was recreated with its old UIDVALIDITY.
        if position.validity != status[b"UIDVALIDITY"] or (next_uid and next_uid <= position.last_uid):
            position = replace(position, validity=status[b"UIDVALIDITY"], last_uid=0, rereading=True)
        uids = []
        if status[b"EXISTS"] and next_uid != position.last_uid + 1:
            uids = _uids_after(self.session.client, position)
        too_old = max(since - _SURELY_OLD, position.since if position.rereading else 0)
        fresh = [item for item in self._list(position.name, uids) if item.size is None or item.arrived > too_old]
        if not fresh:
            position = replace(position, last_uid=max(uids, default=position.last_uid), rereading=False)
        return position, fresh

    def _list(self, folder: str, uids: list[int]) -> Iterator[Listed]:
        """A mail with no known time gets 0. It then sorts first, and is read or set aside before any other."""
        for start in range(0, len(uids), _LISTED_AT_ONCE):
            for uid, item in self.session.fetch(folder, uids[start : start + _LISTED_AT_ONCE], _TIME_AND_SIZE):
                arrived, size = (int(item[b"INTERNALDATE"].timestamp()), item[b"RFC822.SIZE"]) if item else (0, None)
                yield Listed(arrived, folder, uid, size)

    def fetch(self, positions: dict[str, Position], listed: list[Listed]) -> Iterator[FetchedMail]:
        """Arrival order may differ from UID order, so a position passes a UID only when all lower ones are done."""
        waiting = {folder: deque(sorted(i.uid for i in listed if i.folder == folder)) for folder in positions}
        done, positions = set(), dict(positions)
        for batch in _batches(listed):
            folder, whole = batch[0].folder, (batch[0].size or 0) <= MAX_BYTES
            part = "BODY[]" if whole else "BODY[HEADER]"
            found = self.session.fetch(folder, [item.uid for item in batch], [part.replace("BODY", "BODY.PEEK")])
            for item in batch:
                with imap.translated(self.mail):
                    raw = None if item.size is None else (next(found)[1] or {}).pop(part.encode(), None)
                done.add((folder, item.uid))
                while waiting[folder] and (folder, waiting[folder][0]) in done:
                    positions[folder] = replace(positions[folder], last_uid=waiting[folder].popleft())
                key, place = _key(item.arrived, item.size or 0, raw or b""), self.session.place(folder, item.uid)
                yield FetchedMail(item.arrived, raw or b"", whole, positions[folder], key, place, failed=raw is None)
                del raw  # or it would stay in memory while the next is fetched


def _uids_after(client: Any, position: Position) -> list[int]:
    # "n:*" matches the last mail even when its UID is below n.
    return [uid for uid in client.search(["UID", f"{position.last_uid + 1}:*"]) if uid > position.last_uid]


def _has_news(client: Any, position: Position) -> bool:
    client.noop()  # without this, SEARCH misses mail that arrived since the last command
    return bool(_uids_after(client, position))


def _batches(listed: list[Listed]) -> Iterator[list[Listed]]:
    """Runs of small mails from one folder. A large mail goes alone, so only one is in memory at a time."""
    batch: list[Listed] = []
    size = 0
    for item in listed:
        own = _BATCH_BYTES + 1 if item.size is None else item.size
        if batch and (item.folder != batch[0].folder or size + own > _BATCH_BYTES or len(batch) == _BATCH_MAILS):
            yield batch
            batch, size = [], 0
        batch.append(item)
        size += own
    if batch:
        yield batch
