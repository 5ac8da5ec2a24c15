"""Opens an opaque S/MIME signature, which wraps the mail that it signs. The signature itself proves nothing here."""

from mailbot.read.limits import MAX_SIGNED_ELEMENTS, OverLimit

TYPES = ("application/pkcs7-mime", "application/x-pkcs7-mime")


def signed_content(envelope: bytes) -> bytes | None:
    """None if it is encrypted, or is no such thing."""
    from asn1crypto.cms import ContentInfo  # slow to import, and seldom needed

    _check_elements(envelope)
    try:
        info = ContentInfo.load(envelope)
        content = info["content"]["encap_content_info"]["content"].native
    except (ValueError, TypeError, KeyError, RecursionError):
        return None
    return content if isinstance(content, bytes) else None


def _check_elements(envelope: bytes) -> None:
    """Content may come in pieces of any size, and the library goes over each piece many times."""
    at = 0
    for _ in range(MAX_SIGNED_ELEMENTS):
        if at + 1 >= len(envelope):
            return
        holds_others, length = envelope[at] & 0x20, envelope[at + 1]
        more = length - 0x80 if length >= 0x80 else 0
        size = int.from_bytes(envelope[at + 2 : at + 2 + more]) if length >= 0x80 else length
        at += 2 + more + (0 if holds_others else size)
    raise OverLimit("nesting")
