"""The shipped templates, with a host's own in front of them."""

from __future__ import annotations

import logging
import re
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

from mailbot.files.text import read_text
from mailbot.render.blocks import BUTTONS
from mailbot.render.filters import FILTERS

log = logging.getLogger(__name__)
_SHIPPED = str(resources.files("mailbot.templates"))
_BLANKS = re.compile(r"\n{3,}")


class _Loader(FileSystemLoader):
    def get_source(self, environment: Environment, template: str) -> Any:
        for folder in self.searchpath[:-1]:
            if (path := Path(folder, template)).is_file():
                return read_text(path), str(path), None
        return super().get_source(environment, template)


@cache
def _environment(folder: str) -> Environment:
    environment = Environment(
        loader=_Loader([folder, _SHIPPED] if folder else _SHIPPED),
        autoescape=select_autoescape(("html", "svg")),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.filters.update(FILTERS)
    environment.globals["BUTTONS"] = BUTTONS
    return environment


def render(template: str, folder: str = "", /, **values: Any) -> str:
    """`folder` holds a host's own templates. A fault in one must not stop a game, so ours stands in."""
    try:
        text = _environment(folder).get_template(template).render(values)
    except Exception as error:
        if not folder:
            raise
        log.error(
            "A template in %s failed for %s (%s), so the shipped one was used.", folder, template, type(error).__name__
        )
        return render(template, **values)
    return _BLANKS.sub("\n\n", text).strip()
