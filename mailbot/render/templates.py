"""Render the shipped templates, or a host's own where they override them."""

import logging
import re
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, TemplateNotFound, select_autoescape

from mailbot.files.text import read_text, read_toml
from mailbot.model.commands import HOST_WORDS, PLAYER_WORDS
from mailbot.model.contacts import BY_MAIL, Medium
from mailbot.render.blocks import BUTTONS
from mailbot.render.filters import FILTERS

log = logging.getLogger(__name__)
_SHIPPED = str(resources.files("mailbot.templates"))
_MARKUP = re.compile(r"<[^<>]*>")
_BLANKS = re.compile(r"\n{3,}")


class _Loader(FileSystemLoader):
    """Also loads one entry of a TOML file, as "words/events.toml#died". A host's file need hold only its changes."""

    def get_source(self, environment: Environment, template: str) -> Any:
        name, _, key = template.partition("#")
        for path in (path for folder in self.searchpath if (path := Path(folder, name)).is_file()):
            if not key:
                return path.read_text("utf-8") if path.is_relative_to(_SHIPPED) else read_text(path), str(path), None
            if key in (entries := read_toml(path)):
                return f"{entries[key]}\n", f"{path}#{key}", None
        raise TemplateNotFound(template)


@cache  # an environment holds its compiled templates
def _environment(folder: str, via: Medium = BY_MAIL) -> Environment:
    environment = Environment(
        loader=_Loader([folder, _SHIPPED] if folder else _SHIPPED),
        autoescape=select_autoescape(("html", "svg")),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        optimized=False,  # folding constants takes longer than it could ever save
        auto_reload=False,
        cache_size=-1,
    )
    environment.filters.update(FILTERS)
    # `via` is a global, since an imported macro cannot see the values of the template that imports it.
    environment.globals.update(BUTTONS=BUTTONS, via=via)
    environment.globals["host_commands"] = lambda: [command.form for command in HOST_WORDS.values()]
    environment.globals["player_commands"] = lambda: [spelling for spelling, _ in PLAYER_WORDS.values()]
    return environment


class EmptyMail(Exception):
    """A host's template gave a mail with no body. The log shows only this class's name."""


def _has_body(template: str, text: str) -> bool:
    """Whether a rendered mail has a body. The first line of a text template does not count: it is the subject."""
    body = _MARKUP.sub("", text) if template.endswith(".html") else text.strip().partition("\n")[2]
    return bool(body.replace(BUTTONS, "").strip())


def render(template: str, folder: str = "", /, **values: Any) -> str:
    """`folder` holds a host's own templates. If one fails, the shipped one is used, so that the game goes on."""
    try:
        text = _environment(folder, values.get("via", BY_MAIL)).get_template(template).render(values)
        if folder and template.startswith("mail/") and not _has_body(template, text):
            raise EmptyMail
    except Exception as error:
        if not folder:
            raise
        cause = type(error).__name__
        log.error("A template in %s failed for %s (%s), so the shipped one was used.", folder, template, cause)
        return render(template, **values)
    return _BLANKS.sub("\n\n", text).strip()
