"""Read a text or TOML file however an editor saved it, and write one atomically."""

import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from mailbot.errors import BadFile

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_SPREADSHEETS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_WORD_PROCESSED = str.maketrans({"“": '"', "”": '"', "„": '"', "\u00a0": " ", "\u200b": "", "\u3000": " "})


def decode(raw: bytes, source: Path | str = "the input") -> str:
    readings = from_bytes(raw, cp_isolation=_ENCODINGS, threshold=2.0, preemptive_behaviour=False)
    if not readings or raw.startswith(_SPREADSHEETS):
        raise BadFile(source, ["this is not plain text. Save it as CSV if it is a spreadsheet, or else as UTF-8 text."])
    # The library's own first choice takes UTF-8 with a name like ★Star★ for Windows-1252.
    text = str(min(readings, key=lambda reading: reading.encoding != "utf_8"))
    return unicodedata.normalize("NFC", re.sub(r"\r+\n|\r", "\n", text.replace("\ufeff", "").rstrip("\x1a\x00")))


def beside(config: Path, name: str) -> str:
    """Resolve a path in the configuration against that file's folder. An empty name stays empty."""
    return name and str(config.parent / Path(name).expanduser())


def read_text(path: Path) -> str:
    return decode(read_bytes(path), path)


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        raise BadFile(path, ["there is no such file. Check the name and the folder."]) from None
    except OSError as error:
        raise BadFile(path, [f"cannot be read ({error.strerror}). Name a file that this user may read."]) from None


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        first = error
    except RecursionError:
        raise BadFile(path, ["its brackets are nested too deeply. Flatten them."]) from None
    try:
        return tomllib.loads(_mend(text))
    except tomllib.TOMLDecodeError:
        raise BadFile(path, [_explain(text, str(first))]) from None


def _mend(text: str) -> str:
    """Mend the slips that have only one reading: curly quotes, hard spaces, a Markdown fence, names as bare keys."""
    text = re.sub(r"\A\s*```\w*\n|\n```\s*\Z", "\n", text.translate(_WORD_PROCESSED))
    return re.sub(r"(?m)^([ \t]*)(\w[\w '-]{0,60}?)([ \t]*=)", r'\1"\2"\3', text)


def _explain(text: str, error: str) -> str:
    place = re.search(r"at line (\d+)", error)
    line = text.split("\n")[int(place[1]) - 1] if place else ""
    key = line.partition("=")[0].strip()[:60]  # never the value, which could be a secret
    if "overwrite" in error or "twice" in error:
        return f"line {place[1] if place else 'at the end'}: {key or 'a key'} is there twice. Remove or rename one."
    where = f" near {key}" if key and "=" in line else ""
    if re.search(r'=\s*"[^#]*\\', line):
        return f"this is not valid TOML{where}: {error}. Put text with a backslash in single quotes, as 'C:\\Tools'."
    return f'this is not valid TOML{where}: {error}. Each line is a [table] or key = "value", with text in quotes.'


def write_text(path: Path, text: str) -> None:
    """Write a whole file or leave the old one, so that nobody reads half of it."""
    draft = path.with_name(f".{path.name}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(text, encoding="utf-8")
        draft.replace(path)
    except OSError as error:
        fault = f"cannot be written ({error.strerror}). Name a place that this user may write to."
        raise BadFile(path, [fault]) from None
