"""What every request and every answer goes through: the check on forms, the headers, and the pages for errors."""

import logging
import sqlite3
from urllib.parse import urlsplit

from flask import Flask, Response, abort, make_response, request
from werkzeug.exceptions import HTTPException

from mailbot.errors import Problem, log_fault
from mailbot.site.state import current_site

log = logging.getLogger(__name__)

LARGEST_FORM = 500_000  # bytes, an uploaded setup included
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex, nofollow",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def guard(app: Flask) -> None:
    app.config.update(MAX_CONTENT_LENGTH=LARGEST_FORM, MAX_FORM_MEMORY_SIZE=LARGEST_FORM, MAX_FORM_PARTS=200)
    app.before_request(_refuse_other_sites)
    app.after_request(_add_headers)
    app.register_error_handler(HTTPException, _explain)
    app.register_error_handler(Exception, _apologise)  # Flask's own handler would log the path, which has the token


def _refuse_other_sites() -> None:
    """The site sets no cookie, so a form from elsewhere needs the link itself. Even then it is refused."""
    if request.method != "POST":
        return
    origin, fetched_from = request.headers.get("Origin", "null"), request.headers.get("Sec-Fetch-Site")
    own_hosts = (request.host, urlsplit(current_site().config.site.address).netloc)
    # Because of the referrer policy, a browser gives "null" as the origin of the site's own forms.
    is_own = origin == "null" or origin.partition("://")[2] in own_hosts
    if not (fetched_from in ("same-origin", "none") if fetched_from else is_own):
        abort(403)


def _add_headers(response: Response) -> Response:
    response.headers.extend(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def _explain(error: HTTPException) -> Response:
    kind = request.path.split("/")[1] if request.path.count("/") > 1 else ""
    response = make_response(current_site().page("error", status=error.code, kind=kind), error.code or 500)
    response.headers.extend(pair for pair in error.get_headers() if pair[0] != "Content-Type")
    return response


def _apologise(error: Exception) -> Response:
    if is_passing := isinstance(error, sqlite3.OperationalError | Problem):
        log.error("A page could not be served: %s", error)
    else:
        log_fault("A page could not be served", error)
    status = 503 if is_passing else 500
    return make_response(current_site().page("error", status=status, kind=""), status)
