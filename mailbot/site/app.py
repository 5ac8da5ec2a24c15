"""Put the pages together as one application."""

from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask

from mailbot.site import club, connections, desk, lobby, new_cards, new_game, new_setup, public, seat, signup  # noqa: F401
from mailbot.site.guards import guard
from mailbot.site.state import Site


class _App(Flask):
    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        """Serve the site under the path of its public address, whether or not a proxy has taken that off."""
        prefix, path = self.extensions["mailbot"].config.site.prefix, environ.get("PATH_INFO", "")
        is_under = path == prefix or path.startswith(f"{prefix}/")
        environ.update(SCRIPT_NAME=prefix, PATH_INFO=(path.removeprefix(prefix) if is_under else path) or "/")
        return super().__call__(environ, start_response)


def create_app(site: Site) -> Flask:
    app = _App(__name__, static_folder=None)
    app.extensions["mailbot"] = site
    # A redirect that adds a slash would name the address behind the proxy.
    app.url_map.strict_slashes = app.url_map.merge_slashes = False
    guard(app)
    for module in (club, connections, desk, lobby, new_game, public, seat, signup):
        app.register_blueprint(module.pages)
    return app
