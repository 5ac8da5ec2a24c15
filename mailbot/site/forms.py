"""Read the fields of a posted form, and answer it."""

import re
import unicodedata

from flask import abort, redirect, request
from werkzeug.wrappers import Response

from mailbot.model.words import without_tokens

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ufeff]")


def text(name: str) -> str:
    """A field's lines. A link or a key that someone has pasted into it is masked."""
    typed = re.sub(r"\r\n?", "\n", request.form.get(name, ""))
    return without_tokens(unicodedata.normalize("NFC", _CONTROLS.sub("", typed))).strip()


def line(name: str) -> str:
    return " ".join(text(name).split())


def number(name: str) -> int:
    """A number that the page itself has put in the form."""
    written = request.form.get(name, "")
    return int(written) if re.fullmatch(r"-?[0-9]{1,9}", written) else abort(400)


def nonce() -> str:
    """The random field from which a form's new link is worked out, so that sending it again shows the same link."""
    written = request.form.get("nonce", "")
    return written if re.fullmatch("[0-9a-f]{64}", written) else abort(400)


def is_confirmed() -> bool:
    return "sure" in request.form


def to_repeat() -> list[tuple[str, str]]:
    """The fields that the page which asks "are you sure?" must send again."""
    return list(request.form.items(multi=True))


def back_to(anchor: str = "", view: str = "") -> Response:
    """Have the browser load the page afresh, so that a reload sends nothing twice."""
    query, fragment = f"?view={view}" if view else "", f"#{anchor}" if anchor else ""
    return go_to(f"{request.path}{query}{fragment}")


def go_to(path: str) -> Response:
    return redirect(request.script_root + path, 303)
