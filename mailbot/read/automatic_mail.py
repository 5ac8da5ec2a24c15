"""Recognise mail that a machine sent: bounces, out-of-office replies, read receipts, reactions and bulk mail.

Automatic mail gets no answer, so a person who was taken for a machine would never learn that an order was lost. Signs
that people's mail carries too (X-Auto-Response-Suppress, List-Unsubscribe, words in the text) do not count alone. An
auto-responder that shows no sign is stopped by the cap on answers.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from mailbot.model.values import in_punycode
from mailbot.read.attributions import is_name
from mailbot.read.mail import Automatic, Failure, Mail
from mailbot.read.mime import MimePart

# Subject prefixes that only an auto-responder writes. A person's reply to such a mail begins with "Re:".
_RESPONDER_SUBJECT = re.compile(
    r"(?:automatic reply|auto[- ]?reply|auto[- ]?response|automated (?:reply|response)|out of office auto ?reply"
    r"|automatische antwort|abwesenheitsnotiz|réponse automatique|respuesta automática|resposta automática"
    r"|risposta automatica|automatisch antwoord|automatiskt? svar|autosvar|automaattinen vastaus"
    r"|odpowiedź automatyczna|automatická odpověď|automatikus válasz|otomatik yanıt|автоматический ответ|автоответ"
    r"|αυτόματη απάντηση|自动回复|自动答复|自動回覆|自動応答|自動返信|자동 회신) ?[:：]"
    r"|(?:out of (?:the )?office|auto)\W{1,3}(?:re:|\[)",
    re.I,
)
_AWAY_SUBJECT = re.compile(r"out of (?:the )?office|auto|abwesen|absen|vacation|fuera de", re.I)
_READ_SUBJECT = re.compile(r"(?:read|not read|gelesen|nicht gelesen|lu|non lu|leído|letto|lida|gelezen) ?:", re.I)
_RESPONDER_HEADERS = ("x-autoreply", "x-autorespond", "x-autoresponder", "x-autoreply-from", "x-mail-autoreply")
_REACTION_PICTURE = re.compile(r"\[(?:like|heart|love|celebrate|laugh|surprised|sad|thumbsup)\]\s", re.I)
_REACTED = re.compile(
    r" (?:reacted to your message|hat auf (?:ihre|deine) nachricht reagiert|a réagi à votre message"
    r"|(?:reaccionó|ha reaccionado) a (?:su|tu) mensaje|ha reagito al (?:tuo )?messaggio|reagiu à sua mensagem"
    r"|heeft (?:gereageerd op (?:uw|je) bericht|op (?:uw|je) bericht gereageerd)) ?:$",
    re.I,
)
_ADDRESS = re.compile(r"(?<![\w.+'=-])[\w.+'=-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}")
_FAILURE_SUBJECT = re.compile(
    r"undeliver|delivery (?:status|fail|has failed|notification)|mail delivery|returned mail|failure notice"
    r"|unzustellbar|non remis|no se puede entregar|non recapitabile|onbestelbaar",
    re.I,
)
_DELAY = re.compile(r"delay|still being retried|will (?:retry|keep trying|continue)|not yet been delivered", re.I)
_RETURNED_COPY = re.compile(r"^(?:--.{0,40}(?:copy|original|returned)|received:|return-path:)", re.I | re.M)
# A sending limit: Gmail's and Microsoft's status codes, then words, for Gmail's translated notice that has no code.
_LIMIT = re.compile(
    r"(?<![\d.])5\.(?:4\.5|1\.8|1\.90|7\.23[236]|7\.70[58])(?!\.?\d)"
    r"|\b(?:limit|límite|limite|limiet)\b\W+(?:\w+\W+){0,4}?(?:sending|senden|d?\W?env[ioí]|invio|verzend)"
    r"|(?:sending|send|submission|recipient|daily)(?: rate)? (?:limit|quota)|sendelimit|verzendlimiet",
    re.I,
)
_POLICY = re.compile(r"(?<![\d.])5\.7\.\d{1,3}(?!\.?\d)")
_DIAGNOSIS = ("status", "diagnostic-code")
_REPLY_KEY = re.compile(rb"<mb\.([0-9a-f]{32})@", re.I)
_NOTICE_LENGTH, _SEARCHED, _MOST_KEYS = 5_000, 300_000, 30


def automatic_kind(mail: Mail, headers: Mapping[str, str], root: MimePart | None) -> Automatic | None:
    if _is_bounce(mail, headers, root):
        return "bounce"
    content_type = headers.get("content-type", "").lower()
    if "disposition-notification" in content_type:
        return "read_receipt"
    if _is_reaction(mail, headers, root):
        return "reaction"
    submitted = _first_word(headers.get("auto-submitted", ""))
    precedence = _first_word(headers.get("precedence") or headers.get("x-precedence", ""))
    null_sender = headers.get("return-path") == "<>"
    generated = submitted not in ("", "no", "auto-forwarded")
    suppressing = headers.get("x-auto-response-suppress", "").lower() == "all"
    if (generated or null_sender or suppressing) and _READ_SUBJECT.match(mail.subject):
        return "read_receipt"
    if (
        submitted == "auto-replied"
        or precedence in ("auto_reply", "auto-reply")
        or null_sender
        or headers.get("x-apple-action", "").lower() == "vacation"
        or any(headers.get(name, "no").lower() not in ("no", "false", "0") for name in _RESPONDER_HEADERS)
        or _RESPONDER_SUBJECT.match(mail.subject)
        or ((generated or suppressing) and _AWAY_SUBJECT.match(mail.subject))
    ):
        return "away"
    if (
        generated
        or precedence in ("bulk", "junk", "list")
        or "list-id" in headers
        or "multipart/report" in content_type
    ):
        return "bulk"
    return None


def _first_word(value: str) -> str:
    return value.partition(";")[0].partition("(")[0].strip().lower()


def _is_reaction(mail: Mail, headers: Mapping[str, str], root: MimePart | None) -> bool:
    if _first_word(headers.get("content-disposition", "")) == "reaction":
        return True
    if root is not None and _has_reaction_part(root, wrote=bool(mail.text)):
        return True
    # Outlook's reaction has no header or MIME part of its own. It is one line, followed by the quoted original.
    line = " ".join(mail.text[:300].split())
    if len(mail.text) > 300 or not line.endswith(":") or not any(item.kind == "quote" for item in mail.skipped):
        return False
    if _REACTION_PICTURE.match(line):
        return "\n" not in mail.text
    reacted = _REACTED.search(line)
    if not reacted:
        return False
    name = line[: reacted.start()]
    return name.lower() in headers.get("from", "").lower() or ("\n" not in mail.text and is_name(name))


def _has_reaction_part(part: MimePart, wrote: bool) -> bool:
    for child in part.parts:
        if child.content_type == "text/vnd.google.email-reaction+json":
            return True
        if child.get_content_disposition() == "reaction" and not wrote:  # RFC 9078 allows writing beside it
            return True
        if child.content_type.startswith("multipart/") and _has_reaction_part(child, wrote):
            return True
    return False


def _is_bounce(mail: Mail, headers: Mapping[str, str], root: MimePart | None) -> bool:
    content_type = headers.get("content-type", "").lower()
    if "x-failed-recipients" in headers or ("multipart/report" in content_type and "delivery-status" in content_type):
        return True
    names = {address.partition("@")[0] for address in mail.senders}
    if "mailer-daemon" in names or (not mail.senders and "mailer-daemon" in headers.get("from", "").lower()):
        return True
    # A person may write as postmaster, or forward a bounce, so either needs a second sign.
    null_sender = headers.get("return-path") == "<>"
    if "postmaster" in names or null_sender:
        has_report = root is not None and any(_reports(root))
        return has_report or bool(_FAILURE_SUBJECT.match(mail.subject)) or ("postmaster" in names and null_sender)
    return False


def as_bounce(mail: Mail, headers: Mapping[str, str], root: MimePart | None, notice: str, raw: bytes) -> Mail:
    """The mail as a bounce: what failed, for which addresses, and with which reply keys. A delay names no address."""
    notice = _RETURNED_COPY.split(notice[:_NOTICE_LENGTH], maxsplit=1)[0]
    blocks = [block for report in (_reports(root) if root else ()) for block in report.parts if "action" in block]
    delayed = not blocks or any(str(block["action"]).strip().lower().startswith("delay") for block in blocks)
    if blocks:
        blocks = [block for block in blocks if str(block["action"]).strip().lower().startswith("fail")]
        # Where an address forwards to another, the game knows only the original recipient.
        named = [str(block.get(f"{which}-recipient", "")) for block in blocks for which in ("original", "final")]
        failed = bool(blocks)
    elif "x-failed-recipients" in headers:
        named, failed = [headers["x-failed-recipients"]], True
    else:
        failed = not (_DELAY.search(notice) or _DELAY.search(mail.subject))
        others = (*mail.senders, *mail.recipients)
        found = (address.lower() for address in _ADDRESS.findall(notice) if failed)
        named = [address for address in found if address not in others and not address.startswith("postmaster@")]
    said = " ".join([notice, *(str(block.get(key, ""))[:500] for block in blocks[:20] for key in _DIAGNOSIS)])
    failure: Failure = "limit" if _LIMIT.search(said) else "refused" if _POLICY.search(said) else "address"
    addresses = (in_punycode(address.lower()) for text in named for address in _ADDRESS.findall(text))
    returned = dict.fromkeys(token.decode().lower() for token in _REPLY_KEY.findall(raw[:_SEARCHED]))
    return replace(
        mail,
        automatic="bounce",
        bounced=tuple(dict.fromkeys(addresses)),
        failure=failure if failed else "delay" if delayed else None,
        returned=tuple(returned)[:_MOST_KEYS],
    )


def _reports(root: MimePart) -> Iterator[MimePart]:
    for part in root.parts:
        if part.content_type.endswith("delivery-status"):
            yield part
        elif part.content_type.startswith("multipart/") and not part.is_attachment:
            yield from _reports(part)
