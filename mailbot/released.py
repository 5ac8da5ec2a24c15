"""Every module that has moved can still be imported under the path at which it was released."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# A released path, and where its contents are now. What is inside a package has moved with it, unless it is listed.
MOVED = {
    "cli.hosting": "cli.running",
    "connect": "mail.connect",
    "daemon": "runtime.schedule",
    "demo": "tools.demo",
    "errors": "model.errors",
    "explain": "tools.explain",
    "fairness": "hosting",
    "faults": "model.errors",
    "files.checking": "tools.check",
    "files.values": "model.values",
    "identify": "mail.identify",
    "inbox": "mail.inbox",
    "oauth": "mail.oauth",
    "onboarding": "tools.onboarding",
    "parse.doubts": "parse.hedges",
    "play": "tools.play",
    "posts": "render.posts",
    "providers": "model.providers",
    "read": "mail.read",
    "read.attributions": "parse.writing.attributions",
    "read.colours": "parse.colours",
    "read.dividers": "parse.writing.dividers",
    "read.lines": "parse.writing.lines",
    "read.phrases": "parse.writing.phrases",
    "read.quotes": "parse.writing.quotes",
    "read.typed_markup": "parse.writing.typed_markup",
    "render.digest": "hosting.digest",
    "render.views": "hosting.views",
    "report": "render.pages",
    "report.current": "runtime.pages",
    "resolve": "hosting",
    "resolve.buttons": "mail.buttons",
    "resolve.caps": "mail.caps",
    "resolve.commands": "hosting.players",
    "resolve.desk.session": "runtime.desk",
    "resolve.incoming": "mail.incoming",
    "resolve.player_mail": "mail.player_mail",
    "resolve.questions": "mail.questions",
    "resolve.routing": "mail.routing",
    "resolve.signups": "mail.signups",
    "resolve.speakers": "parse.speakers",
    "resolve.step": "hosting.unit",
    "send": "mail.send",
    "simulate": "tools.simulate",
    "status": "runtime.status",
    "store.carrying": "store.merge",
    "store.choosing": "store.lookup",
    "store.records": "model.records",
    "upkeep": "runtime",
    "upkeep.troubles": "runtime.outages",
    "words": "model.words",
    "worker": "runtime.worker",
}


class ReleasedPaths:
    """A finder and loader for `sys.meta_path`. It goes first, or a moved package's modules would be loaded twice."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        top, *parts = name.split(".")
        for size in range(len(parts), 0, -1) if top == "mailbot" else ():
            if moved := MOVED.get(".".join(parts[:size])):
                homes = [".".join([top, home, *parts[size:]]) for home in moved.split()]
                return ModuleSpec(name, self, loader_state=homes, is_package=True)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: Any) -> None:
        """A module that moved whole is that very module. One that was split has the names of all its parts."""
        homes = [import_module(home) for home in module.__spec__.loader_state]
        if len(homes) == 1:
            sys.modules[module.__name__] = homes[0]
        for home in reversed(homes):
            vars(module).update({name: value for name, value in vars(home).items() if not name.startswith("__")})
