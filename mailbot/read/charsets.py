"""Bytes to text by their label, as a browser reads them."""

import webencodings


def decode(data: bytes, label: str | None) -> str:
    """MIME's default label is ASCII, of which UTF-8 is the usual extension."""
    known = webencodings.lookup((label or "").lower().replace("us-ascii", "utf-8"))
    return str(webencodings.decode(data, known or webencodings.UTF8)[0])
