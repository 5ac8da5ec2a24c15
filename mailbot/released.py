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
    "daemon": "runtime.serve runtime.schedule",
    "demo": "tools.demo",
    "errors": "model.errors",
    "explain": "tools.explain",
    "fairness": "hosting",
    "faults": "model.errors",
    "files.checking": "tools.check",
    "files.role_names": "files.composing",
    "files.values": "model.values",
    "identify": "mail.identify",
    "identify.tokens": "mail.identify.tokens model.words",
    "inbox": "mail.inbox",
    "inbox.folders": "mail.inbox.folders mail.inbox.session",
    "oauth": "mail.oauth",
    "onboarding": "tools.onboarding",
    "parse.doubts": "parse.hedges",
    "play": "tools.play hosting.written",
    "posts": "render.posts",
    "providers": "model.providers",
    "read": "mail.read",
    "read.attributions": "parse.writing.attributions",
    "read.colours": "parse.colours",
    "read.dividers": "parse.writing.dividers",
    "read.limits": "mail.read.limits parse.writing.lines",
    "read.lines": "parse.writing.lines",
    "read.mail": "mail.read.mail parse.writing.lines",
    "read.phrases": "parse.writing.phrases",
    "read.quotes": "parse.writing.quotes",
    "read.typed_markup": "parse.writing.typed_markup",
    "render.digest": "hosting.digest model.views",
    "render.views": "hosting.views model.views",
    "report": "render.pages",
    "report.current": "runtime.pages",
    "resolve": "hosting",
    "resolve.answer": "model.answers hosting.players",
    "resolve.buttons": "mail.buttons",
    "resolve.caps": "mail.caps",
    "resolve.closing": "hosting.closing hosting.digest",
    "resolve.commands": "hosting.players",
    "resolve.desk": "hosting.desk runtime.desk",
    "resolve.desk.clock": "hosting.desk.clock",
    "resolve.desk.looking": "hosting.desk.looking",
    "resolve.desk.people": "hosting.desk.people",
    "resolve.desk.session": "runtime.desk",
    "resolve.desk.sitting": "hosting.desk.sitting",
    "resolve.desk.voice": "hosting.desk.speaking",
    "resolve.due": "hosting.deadlines",
    "resolve.entering": "hosting.orders",
    "resolve.finale": "hosting.closing",
    "resolve.incoming": "mail.incoming mail.aside",
    "resolve.player_mail": "mail.commands",
    "resolve.questions": "mail.incoming",
    "resolve.routing": "mail.routing",
    "resolve.signups": "mail.signups",
    "resolve.speakers": "parse.player",
    "resolve.step": "hosting.unit hosting.views",
    "resolve.talk": "hosting.talk parse.player",
    "send": "mail.send",
    "simulate": "tools.simulate",
    "status": "runtime.status",
    "store.carrying": "store.merge",
    "store.choosing": "store.lookup",
    "store.echoes": "store.notices",
    "store.records": "model.records model.notes",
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
