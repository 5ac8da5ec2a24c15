"""Get a user API key from Discourse, which any member can grant without an admin.

The forum shows the key encrypted for a key pair that lives only as long as this process, so the text that is pasted is
of no use to anyone else.
"""

import os
import secrets
import tempfile
from base64 import b64decode
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlencode

from cryptography.hazmat.primitives.asymmetric import padding, rsa
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from mailbot.channels.forum.member.discourse import Discourse
from mailbot.channels.forum.topic.discourse import object_in
from mailbot.errors import ForumTrouble, Problem
from mailbot.files.config import ForumLogin

_BITS = 2048
_PAYLOAD_LENGTH = 344  # one block of that size, in base64
_AGAIN = "Run `mailbot login` again, open the new address, and paste all that the forum then shows."


class KeyRequest:
    def __init__(self, login: ForumLogin) -> None:
        self._private, self._nonce = rsa.generate_private_key(65_537, _BITS), secrets.token_hex(8)
        public = self._private.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)
        query = {
            "application_name": "mailbot",
            "client_id": secrets.token_hex(16),  # with the same id, approving would end the key that is still in use
            "scopes": "read,write",
            "public_key": public.decode(),
            "nonce": self._nonce,
        }
        self.url = f"{login.url}user-api-key/new?{urlencode(query)}"

    def key_in(self, lines: Iterable[str]) -> str:
        """Decrypt the pasted payload. No line is read beyond its end, so a terminal needs no end mark."""
        payload = ""
        for line in lines:
            payload += (part := "".join(line.split()))
            if len(payload) >= _PAYLOAD_LENGTH or part.endswith("=") or (payload and not part):
                break
        try:  # old versions know no other padding
            found = object_in(self._private.decrypt(b64decode(payload), padding.PKCS1v15()).decode())
        except ValueError:
            found = {}
        if not isinstance(key := found.get("key"), str):
            raise Problem(f"That is not the whole of the forum's answer to this address. {_AGAIN}")
        if found.get("nonce") != self._nonce:
            raise Problem(f"That answers another request. {_AGAIN}")
        return key


def keep(login: ForumLogin, key: str, clock: Callable[[], float]) -> None:
    """Write the key's file, once the forum has said that the key is the bot's. Until then any old key stays."""
    path = Path(login.api_key_file)
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            (draft := Path(folder, path.name)).touch(0o600)
            draft.write_text(f"{key}\n", "utf-8")
            with closing(Discourse(replace(login, api_key_file=str(draft)), clock)) as board:
                board.is_a_users[key] = True
                board.me()
            os.replace(draft, path)
    except OSError as error:
        fix = "Set forum.api_key_file to a place that this user owns."
        raise Problem(f"{path} cannot be written ({error.strerror}). {fix}") from None
    except ForumTrouble as trouble:
        raise Problem(
            f"{trouble}\nThe new key was not kept. Revoke it in the preferences of the account that granted it, under "
            f"Apps. Then log in to the forum as {login.user}, and run `mailbot login` again."
        ) from None
