"""A worker to be killed. It is forked from a process that has loaded this, so its short life goes into its pass."""

from contextlib import suppress

from jinja2 import TemplateError

from engine.setup import Setup
from mailbot.files.shape import adapter
from mailbot.model.notes import Note
from mailbot.model.records import Entry, Record, Resolved
from mailbot.render.templates import _environment
from mailbot.worker import Worker

for _name in _environment("").list_templates(["txt", "html"]):
    with suppress(TemplateError):
        _environment("").get_template(_name)
for _shape in (Setup, Entry, Note, Record, Resolved):
    adapter(_shape)


def one_pass(config, now, ready):
    with Worker(config, lambda: now) as worker:
        ready.send(True)
        worker.run_pass()
