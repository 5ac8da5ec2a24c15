"""Write the pages of the reference whose facts the code knows: `make docs`."""

from pathlib import Path
from typing import get_args

import typer.main
from typer.testing import CliRunner

from mailbot.cli import GROUPS, app
from mailbot.files.setups import load_setup, locate, shipped
from mailbot.model.commands import HOST_WORDS, Topic

REFERENCE = Path(__file__).with_name("reference")
OF_MAFIASCUM = "An open setup of the mafiascum community."
NOTE = "<!-- `make docs` writes this page. -->"


def commands() -> str:
    shell = typer.main.get_command(app).commands
    own = [
        name for names in GROUPS.values() for name in names if not (name in HOST_WORDS and HOST_WORDS[name].form.shell)
    ]
    in_order = sorted(HOST_WORDS.values(), key=lambda kind: get_args(Topic).index(kind.form.topic))
    lines = ["# Commands", "", NOTE, "", "## The host's words", ""]
    lines += [
        "These work in a message, on the desk, and after `mailbot host`. A host who plays can give those with a †.",
        "",
    ]
    lines += ["| Write | What it does |", "|---|---|"]
    lines += [f"| `{kind.form.example}`{'†' * kind.form.secretless} | {kind.__doc__} |" for kind in in_order]
    lines += [
        "",
        "## The command line",
        "",
        "`mailbot COMMAND --help` gives the options.",
        "",
        "| Run | What it does |",
        "|---|---|",
    ]
    lines += [f"| `mailbot {name}` | {shell[name].help.splitlines()[0]} |" for name in own]
    return "\n".join(lines) + "\n"


def setups() -> str:
    every = {name: load_setup(locate(name)).setup for name in shipped()}
    lines = ["# The shipped setups", "", NOTE, ""]
    lines += [
        "`mailbot setups NAME` prints one's exact rules. Its file in `data/setups/` names this project's own rulings."
    ]
    in_order = sorted(every.items(), key=lambda pair: pair[1].sizes)
    for title, is_open in (("Open setups of the mafiascum community", True), ("Others", False)):
        lines += ["", f"## {title}", ""]
        named = ((name, setup) for name, setup in in_order if (setup.credit == OF_MAFIASCUM) == is_open)
        lines += [f"- `{name}`: {setup.about} {'' if is_open else setup.credit}".rstrip() for name, setup in named]
    return "\n".join(lines) + "\n"


def pages() -> dict[Path, str]:
    texts = {"commands": commands(), "setups": setups(), "roles": CliRunner().invoke(app, ["roles"]).output}
    return {REFERENCE / f"{name}.md": text for name, text in texts.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
