"""The program's entry: it runs a command, and turns a problem into one helpful line."""

from __future__ import annotations

import gc
import logging
import sqlite3
import sys
from pathlib import Path

from mailbot.model.errors import Problem


def _run(words: list[str]) -> None:
    if words in (["status"], ["status", "--json"]):  # Typer takes longer to start than this takes to answer
        from mailbot.runtime.status import status

        print(status(Path("mailbot.toml"), as_json="--json" in words))
    elif words == ["run", "--once"]:  # and cron gives this every minute
        from mailbot.files.config import load_config
        from mailbot.runtime.serve import run

        run(load_config(Path("mailbot.toml")), once=True)
    else:
        from mailbot.cli import app

        app(words, prog_name="mailbot")


def main() -> None:
    gc.set_threshold(20_000)  # the default searches for garbage all through the imports, and after every few mails
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.WARNING)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    try:
        _run(sys.argv[1:])
    except Problem as problem:
        sys.exit(str(problem))
    except sqlite3.DatabaseError as error:
        sys.exit(
            f"The database cannot be used ({error}). Check the disk's space and the file's owner, or restore a backup."
        )


if __name__ == "__main__":
    main()
