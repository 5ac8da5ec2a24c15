"""The program's entry: it runs a command, and turns a problem into one helpful line."""

import gc
import logging
import sqlite3
import sys
from pathlib import Path

from mailbot.errors import Problem


def _run(words: list[str]) -> None:
    """The commands that are given most often go without Typer, which takes as long to start as they take to run."""
    named = words[-2:-1] == ["--config"]
    command, config = (words[:-2], Path(words[-1])) if named else (words, Path("mailbot.toml"))
    if command in (["status"], ["status", "--json"]):
        from mailbot.worker.status import status

        print(status(config, as_json="--json" in command))
    elif command == ["run", "--once"]:
        gc.disable()  # the imports leave next to no garbage
        from mailbot.worker.serve import run

        gc.freeze()
        gc.enable()
        run(config, once=True)
        gc.freeze()  # nor is it worth a search on the way out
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
