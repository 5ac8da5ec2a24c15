"""Change some keys of mailbot.toml, and keep the rest of the file as its owner wrote it."""

from collections.abc import Mapping
from pathlib import Path

import tomlkit
from tomlkit.exceptions import TOMLKitError

from mailbot.errors import BadFile
from mailbot.files.config import Config, load_config
from mailbot.files.text import read_text, write_text


def edit_config(path: Path, table: str, keys: Mapping[str, str | None]) -> Config:
    """Set these keys of a table, and remove those that are None. If the result is faulty, nothing is changed."""
    try:
        document = tomlkit.parse(read_text(path) if path.exists() else "")
    except TOMLKitError as error:
        raise BadFile(path, [f"this is not plain TOML, so I cannot add to it ({error}). Correct that line."]) from None
    section = document.setdefault(table, {})
    for key, value in keys.items():
        if value is None:
            section.pop(key, None)
        else:
            section[key] = value
    trial = path.with_name(f".{path.name}.new")
    write_text(trial, tomlkit.dumps(document))
    try:
        config = load_config(trial)
        if path.exists():
            trial.chmod(path.stat().st_mode)
        trial.replace(path)
    except BadFile as bad:
        raise BadFile(path, bad.faults) from None
    except OSError as error:
        raise BadFile(path, [f"cannot be written ({error.strerror}). Let this user write to it."]) from None
    finally:
        trial.unlink(missing_ok=True)
    return config
