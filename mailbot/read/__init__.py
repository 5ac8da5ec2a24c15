"""Reading: from a mail's bytes to its headers and what its sender newly wrote."""

from mailbot.read.reader import read_headers, read_mail

__all__ = ["read_headers", "read_mail"]
