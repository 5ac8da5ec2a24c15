"""Read a mail's bytes into its headers and its new writing: the text without its quotes and signatures."""

from dataclasses import replace
from email.parser import BytesHeaderParser

from mailbot.read import mime
from mailbot.read.automatic_mail import as_bounce, automatic_kind
from mailbot.read.body import Body, html_body, read_body
from mailbot.read.headers import mail_from_headers
from mailbot.read.limits import Budget, OverLimit
from mailbot.read.lines import MAX_SKIPPED
from mailbot.read.mail import Limit, Mail
from mailbot.read.quotes import writing_in


def read_mail(raw: bytes) -> Mail:
    """Read any bytes as a mail. If it is over a limit, only its headers are read, and `over_limit` says which."""
    try:
        root = mime.parse(raw)
        body = read_body(root)
    except OverLimit as over:
        return _headers_only(raw, over.limit)
    mail = replace(_with_writing(mail_from_headers(root), body), stored=mime.without_attachments(raw, root))
    return _classified(mail, root, body, raw)


def read_html(markup: str) -> Mail:
    """Read the HTML of a message on a forum, as if it were a mail's body."""
    try:
        body = html_body(markup, Budget())
    except OverLimit as over:
        return Mail(over_limit=over.limit)
    return _with_writing(Mail(), body)


def _with_writing(mail: Mail, body: Body) -> Mail:
    writing = writing_in(body.lines)
    return replace(
        mail,
        text=writing.text,
        with_quotes=writing.with_quotes,
        has_other_quotes=writing.has_other_quotes,
        indented=writing.indented,
        over_limit="lines" if writing.too_long else None,
        wrapped=body.wrapped,
        is_forward=mail.is_forward or any(item.kind == "forward" for item in writing.left_out),
        skipped=(*writing.left_out, *body.skipped)[:MAX_SKIPPED],
    )


def read_headers(raw: bytes) -> Mail:
    """Read the headers of a mail that is too large to fetch."""
    return _headers_only(raw, "size")


def _headers_only(raw: bytes, limit: Limit) -> Mail:
    block = mime.header_block(raw)
    mail = mail_from_headers(BytesHeaderParser().parsebytes(block))
    return _classified(replace(mail, over_limit=limit, stored=block), None, Body(), raw)


def _classified(mail: Mail, root: mime.MimePart | None, body: Body, raw: bytes) -> Mail:
    """The mail, marked as automatic if a machine sent it."""
    headers = dict(reversed(mail.headers))  # each header's topmost value: for Return-Path, the receiving server's
    kind = automatic_kind(mail, headers, root)
    if kind == "bounce":
        notice = "\n".join(line.bare for line in body.lines)
        return as_bounce(mail, headers, root, notice, raw)
    return replace(mail, automatic=kind) if kind else mail
