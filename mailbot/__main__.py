"""The program's entry: it runs a command, and turns a problem into one helpful line."""

import logging
import sqlite3
import sys

from mailbot.cli import app
from mailbot.errors import Problem


def main() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.WARNING)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    try:
        app(prog_name="mailbot")
    except Problem as problem:
        sys.exit(str(problem))
    except sqlite3.DatabaseError as error:
        sys.exit(
            f"The database cannot be used ({error}). Check the disk's space and the file's owner, or restore a backup."
        )


if __name__ == "__main__":
    main()
