"""Serve the site with waitress, in threads beside the worker."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from waitress import wasyncore
from waitress.server import create_server

from mailbot.channels.registry import configured_channels
from mailbot.channels.web.channel import SERVED
from mailbot.channels.web.doorway import Doorway
from mailbot.errors import Problem
from mailbot.files.config import Config
from mailbot.model.words import without_tokens
from mailbot.site.app import create_app
from mailbot.site.guards import LARGEST_FORM
from mailbot.site.state import THREADS, Site
from mailbot.store.db import mark
from mailbot.worker import Worker


def worker_and_site(config: Config, config_path: Path, clock: Callable[[], float]) -> tuple[Worker, Site]:
    doorway = Doorway(lambda: worker.clock())  # the worker is given another clock when it starts to run
    worker: Worker = Worker(config, clock, partial(configured_channels, doorway=doorway))
    site = Site(config, config_path, doorway)
    site.reconfigure = partial(setattr, worker, "next_config")
    return worker, site


def _mask_tokens(record: logging.LogRecord) -> bool:
    record.msg, record.args = without_tokens(record.getMessage()), ()
    return True


@contextmanager
def serving(site: Site) -> Iterator[None]:
    logging.getLogger("waitress").addFilter(_mask_tokens)  # it names the path of a request that has failed
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    listen, sockets = site.config.site.listen, dict[int, Any]()
    last_served = mark(site.db, SERVED)
    try:
        server: Any = create_server(
            create_app(site),
            sockets,
            listen=listen,
            threads=THREADS,
            connection_limit=900,
            asyncore_use_poll=True,
            channel_timeout=30,
            max_request_header_size=32_768,
            max_request_body_size=4 * LARGEST_FORM,  # a little more gets the site's own page, which explains it
            ident="",
            # The visitor's address only shares out the rate limits, so one that is forged gains nothing else.
            trusted_proxy="*",
            trusted_proxy_headers="x-forwarded-for",
        )
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or "no such address"
        raise Problem(
            f"The site cannot listen on {listen} ({cause}). Stop what is using it, or choose another with "
            "`mailbot web --listen 127.0.0.1:8026`."
        ) from None
    thread = threading.Thread(target=server.run, daemon=True)
    with site.doorway.opened(last_served):
        thread.start()
        try:
            yield
        finally:
            server.task_dispatcher.shutdown(timeout=2)
            triggers = (
                own for own in list(sockets.values()) if hasattr(own, "pull_trigger") and hasattr(own, "thunks")
            )
            next(triggers).pull_trigger(partial(wasyncore.close_all, sockets))  # in the thread that polls them
            thread.join(2)
            site.close()
