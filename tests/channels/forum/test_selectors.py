"""A host's own selectors, in the game file and on a page."""

from dataclasses import replace

import pytest

from mailbot.channels.forum.topic.pages import read_page
from mailbot.count.pages import read_sources
from mailbot.errors import BadFile, ForumTrouble
from mailbot.files.game import load_game
from mailbot.model.values import Selectors, Venue
from mailbot.store.codec import decode, encode
from tests.support.forum_themes import page_of, post_of

GIVEN = Selectors(post="div.entry", author=".who", body=".text")
URL = 'url = "https://example.org/topic?t=7"'


def entry(attributes='id="e-5"', inside="", text="Hello"):
    return f'<div class="entry" {attributes}><b class="who">Ada</b>{inside}<div class="text">{text}</div></div>'


def read(markup, url="", **keys):
    return read_page(markup, "a page", url, replace(GIVEN, **keys))


def venue_of(folder, thread, selectors):
    players = "".join(f'{name} = "{name}@example.org"\n' for name in "ada bea cyd dan eve fay gus hal ivy".split())
    text = f'setup = "classic"\n[deal]\nGoon = 2\nTownie = 7\n[players]\n{players}'
    text += f"[thread]\n{thread}\n[thread.selectors]\n{selectors}\n"
    (folder / "game.toml").write_text(text)
    return load_game(folder / "game.toml").file.thread


def test_selectors_define_an_unknown_engine():
    text = '<div class="said"><b class="who">Bea</b><div class="text">No</div></div>Hello<p class="foot">No</p>'
    markup = entry(inside='<span class="when" title="2026-03-01T00:00:00Z">then</span>', text=text)
    markup += '<p class="more"><a href="?t=7&page=2">On</a></p>'
    page = read(markup, "https://example.org/v?t=7", quote=".said", signature=".foot", time=".when", next=".more")
    (post,) = page.posts
    assert (post.id, post.author, post.text, post.at) == ("5", "Ada", "Hello", 1_772_323_200)
    assert (post.link, page.next) == ("https://example.org/v?t=7#e-5", "https://example.org/v?t=7&page=2")


def test_each_match_of_the_body_is_read_but_not_in_a_quote_or_a_signature():
    text = '<p>One</p><blockquote><p>No</p></blockquote><p>Two</p><div class="foot"><i><p>No</p></i></div>'
    assert read(entry(text=text), body="p", signature=":is(.foot, .sig) p").posts[0].text == "One\n\nTwo"


@pytest.mark.parametrize(
    ("attributes", "inside", "selector"),
    [
        ('data-post-id="123"', "", ""),
        ('data-message-id="123"', "", ""),
        ('id="topic-7-post-123"', "", ""),
        ('id="row1"', '<a name="m123"></a>', "a"),
        ("", '<a href="view?t=7&page=2#post-123">#3</a>', "a"),
        ("", '<a href="view?p=123&page=2">#3</a>', "a"),
        ("", '<a href="/t/7/posts/123/">#3</a>', "a"),
        ("", "<i>No. 123</i>", "i"),
    ],
)
def test_where_an_id_is_found(attributes, inside, selector):
    assert read(entry(attributes, inside), id=selector).posts[0].id == "123"


@pytest.mark.parametrize(
    ("markup", "keys", "cause"),
    [
        (entry(""), {}, "cannot find the id, in digits, of a post by Ada"),
        (entry() + entry('id="last"'), {}, "cannot find the id"),
        (entry() + entry(text="Vote: Bea"), {}, "two different posts have the id 5"),
        (entry(), {"author": ".name"}, "cannot find the author of post 5"),
        (entry(), {"body": ""}, "cannot find the text of post 5"),
        (entry(), {"post": "li"}, "thread.selectors.post matches nothing"),
        ('<form><input type="password"></form>', {}, "asks for a login"),
    ],
)
def test_selectors_that_do_not_fit_are_refused_with_the_cause(markup, keys, cause):
    with pytest.raises(ForumTrouble, match=cause):
        read(markup, **keys)


def test_one_selector_replaces_the_built_in_one_and_the_rest_stay():
    markup = page_of("XenForo", post_of("XenForo", 1).replace("<time", '<b class="who">Bea</b><time'))
    page = read_page(markup, "a page", selectors=Selectors(author=".who"))
    assert (page.engine, page.posts[0].author, page.posts[0].text) == ("XenForo", "Bea", "Hello")


def test_selectors_keep_the_quotes_of_the_engines_own_version():
    post = post_of("vBulletin 3", 1, body='<div style="margin:20px">Vote: Bea</div>Hello')
    page = read(page_of("vBulletin 3", post), post="table", author=".bigusername", body="[id^=post_message]")
    assert (page.engine, page.posts[0].text) == ("vBulletin 3", "Hello")


def test_a_game_files_selectors_read_a_saved_page(tmp_path):
    venue = venue_of(tmp_path, URL, 'post = "div.entry"\nauthor = ".who"\nbody = ".text"')
    (tmp_path / "page.html").write_text(entry())
    (page,) = read_sources([str(tmp_path)], venue)
    assert [(post.author, post.text) for post in page.posts] == [("Ada", "Hello")]
    assert decode(Venue, encode(Venue, venue)) == venue


@pytest.mark.parametrize(
    ("thread", "selectors", "fault"),
    [
        (URL, 'post = "//div"', "thread.selectors.post: .* is not CSS"),
        (URL, 'quote = "div:not(.a"', "thread.selectors.quote: .* is not CSS"),
        (URL, 'quote = "div /*"', "thread.selectors.quote: .* is not CSS"),
        (URL, 'autor = ".who"', "thread.selectors.autor: there is no such key.*author"),
        (URL, 'post = ["a", "b"]', "thread.selectors.post: this must be text"),
        (URL, 'body = ".text"\nquote = ".text"', "thread.selectors.quote: this would leave out the whole"),
        ('list = "game@lists.example.org"', 'post = "div"', "thread.selectors: these are for a forum"),
        ('url = "https://example.org/t/game/7"', 'post = "div"', "thread.selectors: .*Discourse"),
    ],
)
def test_a_faulty_selector_is_named(tmp_path, thread, selectors, fault):
    with pytest.raises(BadFile, match=fault):
        venue_of(tmp_path, thread, selectors)


def test_a_venue_that_was_stored_without_selectors_loads():
    assert decode(Venue, '{"url": "https://example.org/"}').selectors == Selectors()
