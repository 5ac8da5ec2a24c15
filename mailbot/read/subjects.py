"""What a subject's prefix says about a mail."""

import re
from typing import Literal

_PREFIX = re.compile(r"\s*+(?:\[[^\[\]]{0,80}\]\s*+|\*+\w+\*+\s*+)*+\[?([^\s:：\d\[(^*]{1,16})[\d\[\]()^* ]{0,8}[:：]")
_REPLY = re.compile(
    r"re|r|aw|antw|antwort|sv|svar|vs|odp|odg|res|resp|rif|r[eé]f|rép|ynt|yan|vá|válasz|atb|ats|bls|balas"
    r"|отв|ответ|відп|на|απ|σχετ|השב|תשובה|رد|پاسخ|ตอบกลับ|回复|回覆|答复|答覆|返信|회신|답장"
)
_FORWARD = re.compile(
    r"fwd?|wg|tr|rv|enc|i|vb|vl|fs|pd|doorst|továbbítás|ilt|i̇lt|trs|pārs"
    r"|пересл|переслать|πρθ|הועבר|ส่งต่อ|转发|轉寄|轉發|転送|전달"
)
_GATEWAY_LABELS = ("ext", "external", "extern", "spam")


def prefix_kind(subject: str) -> Literal["reply", "forward"] | None:
    """Whether the subject's first prefix, after any [tags], is a reply's or a forward's."""
    match = _PREFIX.match(subject)
    if match and match[1].lower() in _GATEWAY_LABELS:
        match = _PREFIX.match(subject, match.end())
    if subject.lower().startswith("[fwd:") or subject.endswith("(fwd)"):
        return "forward"
    word = match[1].lower() if match else ""
    return "reply" if _REPLY.fullmatch(word) else "forward" if _FORWARD.fullmatch(word) else None
