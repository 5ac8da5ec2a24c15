"""The file that holds the OAuth tokens."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from mailbot.errors import MailboxTrouble, Problem
from mailbot.files.config import Mailbox, OAuth


def settings(mail: Mailbox) -> OAuth:
    if not mail.oauth or not mail.oauth.client_id:
        raise Problem(
            "To log in by OAuth, register an application with the provider, and give its id as client_id "
            "under [mail.oauth]. docs/reference/configuration.md has the steps."
        )
    return mail.oauth


def must_log_in(cause: str) -> MailboxTrouble:
    """This is MailboxTrouble so that a running worker keeps trying, and recovers by itself after the login."""
    return MailboxTrouble(f"{cause} Run `mailbot login`.")


@contextmanager
def opened(mail: Mailbox) -> Iterator[dict[str, Any]]:
    """Yield the tokens, and save any change. The file is locked, since a refresh may use up the refresh token."""
    path = Path(settings(mail).token_file)
    with ExitStack() as held:
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            held.enter_context(FileLock(f"{path}.lock", timeout=2 * mail.timeout, mode=0o600))
            before = _read(path)
        except Timeout:
            raise MailboxTrouble(f"{path} is held by another mailbot. If it lasts, stop that one.") from None
        except OSError as error:
            raise _unusable(path, error) from None
        tokens = dict(before)
        try:
            yield tokens
        finally:
            if tokens != before:
                _write(path, tokens)


def keep(mail: Mailbox, new: dict[str, Any]) -> None:
    with opened(mail) as tokens:
        tokens.clear()
        tokens.update(new)


def _unusable(path: Path, error: OSError) -> MailboxTrouble:
    return MailboxTrouble(
        f"{path} cannot be used ({error.strerror}). Set mail.oauth.token_file to a place that this user owns."
    )


def _read(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_mode & 0o077:
            path.chmod(0o600)
        found = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    return found if isinstance(found, dict) else {}


def _write(path: Path, tokens: dict[str, Any]) -> None:
    """Replace the file atomically, since the old refresh token may already be invalid."""
    try:
        handle, name = tempfile.mkstemp(prefix=f"{path.name}.", dir=path.parent)  # readable only by its owner
        with open(handle, "w", encoding="utf-8") as file:
            json.dump(tokens, file)
            file.flush()
            os.fsync(handle)
        os.replace(name, path)
    except OSError as error:
        raise _unusable(path, error) from None
