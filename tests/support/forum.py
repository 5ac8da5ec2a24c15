"""A forum on loopback, in the markup of any engine that mailbot reads, with one topic that a test can post in."""

import json
import threading
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import formatdate
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from mailbot.channels.forum.topic import web
from mailbot.channels.forum.topic.walk import walk
from mailbot.model.values import Venue
from tests.support.discourse import KEY, Discourse
from tests.support.forum_themes import THEMES


@dataclass
class Written:
    id: int
    author: str
    body: str
    at: float
    edited: bool = False

    @property
    def iso(self):
        return datetime.fromtimestamp(int(self.at), UTC).isoformat()


class Forum:
    """`trouble` is the status, text and headers of every answer, or a function that may give them for a request."""

    def __init__(self, clock, engine="phpBB", per_page=5):
        self.clock, self.engine, self.per_page, self.theme = clock, engine, per_page, THEMES[engine]
        self.posts, self.asked, self.trouble, self.closed = [], [], None, False
        self.cookie, self.bytes, self.count = None, 0, 0
        self.newest_first = self.repeats_the_first = False
        self.discourse = Discourse(self) if engine == "Discourse" else None
        self.post("The host", "<b>Vote: Rudi</b> is how you vote.", at=clock() - 86_400)

    def __enter__(self):
        forum = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                raw = self.rfile.read(int(self.headers["Content-Length"] or 0))
                is_form = self.headers.get_content_type() == "application/x-www-form-urlencoded"
                self.fields = parse_qsl(raw.decode(), keep_blank_values=True) if is_form else []
                self.sent = dict(self.fields) if is_form else json.loads(raw or "{}")
                forum.asked.append(self)
                trouble = forum.trouble(self) if callable(forum.trouble) else forum.trouble
                status, text, *headers = trouble or forum.answer(self)
                self.send_response_only(status)
                usual = {"Content-Type": "text/html; charset=utf-8", "Date": formatdate(forum.clock(), usegmt=True)}
                for name, values in (usual | dict(*headers)).items():
                    for value in values if isinstance(values, list) else [values]:
                        self.send_header(name, value)
                self.send_header("Content-Length", len(body := text if isinstance(text, bytes) else text.encode()))
                self.end_headers()
                self.wfile.write(body)
                forum.bytes += len(body)

            do_POST = do_PUT = do_GET

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None  # a visitor may hang up
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        self.root = f"http://127.0.0.1:{self._server.server_port}"
        self.url = self.root + ("/t/the-game/7" if self.engine == "Discourse" else "/viewtopic.php?t=7")
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()

    def post(self, author, body, at=None):
        self.count += 1
        self.posts.append(written := Written(self.count, author, body, self.clock() if at is None else at))
        return written

    @property
    def own_posts(self):
        return [post.body for post in self.posts if post.author == "mailbot"]

    def page(self, start=0):
        if self.discourse:
            return self.discourse.posts_after(start) if start else self.discourse.topic()
        shown = self.posts[::-1] if self.newest_first else self.posts
        start = min(start, (len(shown) - 1) // self.per_page * self.per_page)  # as phpBB does
        more = f'rel="next" href="viewtopic.php?t=7&amp;sid={"f" * 32}&amp;start={start + self.per_page}"'
        is_last = start + self.per_page >= len(shown)
        links = {"next": f"<a {more}>Next</a>", "next_link": f"<link {more}>"}
        repeated = self.posts[: bool(start and self.repeats_the_first)]
        posts = "".join(map(self._markup, repeated + shown[start : start + self.per_page]))
        return self.theme.page.format(posts=posts, **(dict.fromkeys(links, "") if is_last else links))

    def _markup(self, post):
        values = {"author": escape(post.author), "iso": post.iso, "unix": int(post.at)}
        values |= {"edited": self.theme.edited * post.edited, "signature": "<b>Vote: Swati</b>"}
        return self.theme.post.format(**vars(post) | values)

    def answer(self, request):
        url = urlsplit(request.path)
        query = dict(parse_qsl(url.query))
        if self.cookie and request.headers["Cookie"] != self.cookie:
            return 200, '<html><form><input name="user"><input type="password"></form>'
        if self.discourse:
            return self.discourse.answer(request, url.path, query)
        return (200, self.page(int(query.get("start", 0)))) if "t" in query else (404, "")


def thread_table(club, forum, **keys):
    """On Discourse, the bot has a key."""
    if forum.engine == "Discourse":
        (club.folder / "discourse.key").write_text(KEY + "\n")
        keys["api_key_file"] = "discourse.key"
    return {"url": forum.url} | keys


def pages_of(forum, **keys):
    with closing(web.Site(Venue(url=forum.url, **keys), forum.clock)) as site:
        return [page for page, _ in walk(site)]


def posts_of(forum, **keys):
    return [post for page in pages_of(forum, **keys) for post in page.posts]
