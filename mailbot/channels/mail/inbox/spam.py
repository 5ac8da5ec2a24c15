"""Find the spam folder, where real mail lands too."""

from typing import Any

from mailbot.files.config import Mailbox
from mailbot.model.words import fold

_USUAL_NAMES = frozenset(
    fold(name)
    for name in (
        *("Junk", "Junk E-mail", "Junk Mail", "Spam", "Bulk", "Bulk Mail", "Spamverdacht", "Courrier indésirable"),
        *("Indésirables", "Correo no deseado", "Posta indesiderata", "Lixo Eletrônico", "Ongewenste e-mail"),
        *("Skräppost", "Uønsket post", "Roskaposti", "Wiadomości-śmieci", "Спам", "迷惑メール", "垃圾邮件"),
    )
)
_PARENTS = ("inbox", "gmail", "googlemail")


def spam_folders(client: Any, mail: Mailbox) -> list[str]:
    """The folder that the configuration names, or else those flagged \\Junk, or else those with a usual name."""
    if mail.spam_folder.lower() == "none":
        return []
    names, flagged, usual = [], [], []
    for raw_flags, separator, name in client.list_folders():
        flags = {flag.lower() for flag in raw_flags}
        if flags & {b"\\noselect", b"\\nonexistent"} or name.upper() == "INBOX":
            continue
        names.append(name)
        if flags & {b"\\junk", b"\\spam"}:
            flagged.append(name)
        parent, _, last = name.rpartition(separator.decode()) if separator else ("", "", name)
        if fold(last) in _USUAL_NAMES and (not parent or fold(parent) in _PARENTS):
            usual.append(name)
    if mail.spam_folder:
        return [name for name in names if name.casefold() == mail.spam_folder.casefold()]
    return sorted(flagged or usual)
