"""What real themes do to a page: badges, advertisements, sticky posts, and posts that only a moderator sees."""

import time
from datetime import UTC, datetime

import pytest

from mailbot.channels.forum.topic.pages import read_page
from mailbot.errors import ForumTrouble
from tests.support.forum_themes import THEMES, page_of, post_of

HTML = [name for name in THEMES if name != "Discourse"]


def read(engine, *posts, url="", more=""):
    return read_page(page_of(engine, *posts, more=more), "a page", url)


def said(page):
    return [(post.id, post.author, post.text) for post in page.posts]


def scrambled(text):
    return bytes([0x42, *(byte ^ 0x42 for byte in text.encode())]).hex()


@pytest.mark.parametrize("engine", HTML)
def test_a_page_that_lost_its_engines_sign_is_still_read(engine):
    posts = post_of(engine, 1) + post_of(engine, 2, "Bea")
    page = read_page(f'<div id="forumposts">{posts}</div>', "a page")
    assert (page.engine, said(page)) == (engine, [("1", "Ada", "Hello"), ("2", "Bea", "Hello")])


@pytest.mark.parametrize("engine", ["phpBB", "vBulletin", "vBulletin 3", "Invision", "Invision 5", "SMF", "MyBB"])
def test_a_badge_is_no_part_of_a_name(engine):
    post = post_of(engine, 1, 'Ada <span class="ipsRepBadge"><i></i> 1,204</span>')
    assert said(read(engine, post)) == [("1", "Ada", "Hello")]


def test_an_address_that_cloudflare_hid_is_restored():
    name = f'<span class="__cf_email__" data-cfemail="{scrambled("K@ty")}">[email protected]</span>'
    link = f'<a class="__cf_email__" href="/cdn-cgi/l/email-protection#{scrambled("Zoë@home")}">[email protected]</a>'
    broken = '<span class="__cf_email__" data-cfemail="zz">[email protected]</span>'
    (post,) = read("phpBB", post_of("phpBB", 1, name, f"<b>Vote: {link}</b> {broken}")).posts
    assert (post.author, post.marked) == ("K@ty", "**Vote: Zoë@home** [email protected]")


@pytest.mark.parametrize("engine", HTML)
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(("name", "body"), [("Our friends", "<div></div>"), ("Sponsored links", "Buy now!")])
def test_an_advertisement_does_not_replace_the_post_whose_id_it_has(engine, order, name, body):
    twins = [post_of(engine, 1), post_of(engine, 1, name, body)][::order]
    assert said(read(engine, *twins, post_of(engine, 2, "Bea"))) == [("1", "Ada", "Hello"), ("2", "Bea", "Hello")]


def test_a_permalink_tells_a_post_from_an_advertisement():
    def linked(number, body):
        return post_of("vBulletin", number, body=body).replace("Today", f'<a href="?p={number}">#</a>')

    adverts = post_of("vBulletin", 1, "Shop", "Buy now!"), post_of("vBulletin", 99, "Shop", "")
    page = read("vBulletin", adverts[0], linked(1, "Hello"), adverts[1], linked(2, "<img>"))
    assert said(page) == [("1", "Ada", "Hello"), ("2", "Ada", "")]


def test_two_posts_with_one_id_that_cannot_be_told_apart_are_refused():
    with pytest.raises(ForumTrouble, match="two different posts have the id 1"):
        read("phpBB", post_of("phpBB", 1), post_of("phpBB", 1, "Bea"))


@pytest.mark.parametrize(
    ("engine", "old", "new"),
    [
        ("phpBB", 'class="post"', 'class="post deleted"'),
        ("phpBB", "</dl>", '</dl><p class="post-notice unapproved">Waiting</p>'),
        ("phpBB", "</dl>", '</dl><p class="rules"><a href="mcp.php?i=queue&amp;p=1">Waiting</a></p>'),
        ("XenForo", "message--post", "message--post message--deleted"),
        ("XenForo", "</time>", '</time><div class="messageNotice messageNotice--moderated">Waiting</div>'),
        ("XenForo 1", 'class="message"', 'class="message deleted"'),
        ("XenForo 1", "</li>", '<ul><li class="moderatedNotice">Waiting</li></ul></li>'),
        ("vBulletin", "postcontainer", "postbitdeleted postbitim"),
        ("vBulletin", "</a>", '</a><input name="plist[1]" value="5">'),
        ("vBulletin 3", "</a>", '</a><img src="images/misc/moderated.gif">'),
        ("vBulletin 3", "</a>", '</a><input name="plist[1]" value="2">'),
        ("vBulletin 5", '"b-post"', '"b-post b-post--unapproved"'),
        ("Invision", "<article", '<article class="ipsModerated"'),
        ("Invision 5", '"ipsEntry"', '"ipsEntry ipsModerated"'),
        ("SMF", "windowbg", "approvebg"),
        ("MyBB", '"post"', '"post unapproved_post"'),
        ("MyBB", '"post"', '"post deleted_post_hidden"'),
        ("NodeBB", "<li", '<li class="deleted"'),
    ],
)
def test_a_deleted_or_unapproved_post_is_skipped(engine, old, new):
    withheld = post_of(engine, 1).replace(old, new, 1)
    assert said(read(engine, withheld, post_of(engine, 2))) == [("2", "Ada", "Hello")]
    alone = read(engine, withheld, more='<link rel="next" href="?page=2">')
    assert (alone.posts, alone.next) == ([], "?page=2")


def test_an_author_cannot_mark_a_post_as_deleted_or_quote_one_into_being():
    body = f'<p class="post-notice deleted">Hello</p><blockquote>{post_of("phpBB", 2, "Bea")}</blockquote>'
    assert said(read("phpBB", post_of("phpBB", 1, body=body))) == [("1", "Ada", "Hello")]


def test_a_tag_that_is_left_open_does_not_give_one_author_the_next_post():
    posts = post_of("phpBB", 1, body="Hello<div><div><div>") + post_of("phpBB", 2, "Bea", "Vote: Ada")
    page = read_page(posts, "a page")
    assert said(page) == [("1", "Ada", "Hello"), ("2", "Bea", "Vote: Ada")]


def test_a_post_in_an_unknown_wrapper_is_not_dropped():
    with pytest.raises(ForumTrouble, match="where post 2 begins and ends"):
        read("vBulletin 3", post_of("vBulletin 3", 1), '<div id="post_message_2">Vote: Ada</div>')


@pytest.mark.parametrize(
    ("engine", "markup"),
    [
        pytest.param(
            "SMF",
            """<form id="quickModForm"><table><tr><td><a name="msg5"></a><table><tr><td class="windowbg"><table><tr>
            <td rowspan="2"><b><a href="?action=profile;u=1">Ada</a></b><div>Posts: <b>9</b></div></td>
            <td><div id="subject_5">Game</div><div class="post"><div class="quoteheader">Quote</div>
            <div class="quote">Vote: Bea</div>Hello<div class="code">Vote: Bea</div></div></td></tr>
            <tr><td><div class="signature">Vote: Bea</div></td></tr></table></table></table></form>""",
            id="SMF 1.1",
        ),
        pytest.param(
            "SMF",
            """<div id="forumposts"><a id="msg5"></a><div class="windowbg2"><div class="post_wrapper">
            <div class="poster"><h4><a href="?action=pm"><img></a> <a href="?action=profile;u=1">Ada</a></h4></div>
            <h5 id="subject_5">Game</h5><div class="post"><div class="inner" id="msg_5">Hello</div></div>
            <div class="signature" id="msg_5_signature">Vote: Bea</div></div></div></div>""",
            id="SMF 2.0",
        ),
        pytest.param(
            "MyBB",
            """<table id="post_5"><tr><td><strong><span class="largetext"><a>Ada</a></span></strong></td>
            <td><div id="pid_5">Hello</div><hr>Vote: Bea</td></tr></table>""",
            id="MyBB 1.6, classic",
        ),
        pytest.param(
            "NodeBB",
            """<li component="post"><div component="post/parent"><a class="timeago" href="/post/4"></a>Vote: Bea</div>
            <strong itemprop="author"><a>Ada</a></strong><a class="permalink" href="/post/5"></a>
            <div component="post/content">Hello</div></li>""",
            id="NodeBB without data attributes",
        ),
        pytest.param(
            "phpBB",
            """<table class="tablebg"><tr><td><a name="p5"></a><b class="postauthor">Ada</b></td><td>
            <div class="postbody"><div class="quotetitle">Bea wrote:</div><div class="quotecontent">Vote: Bea</div>
            Hello</div><div class="postbody">____<br>Vote: Bea</div></td></tr></table>""",
            id="subsilver2",
        ),
        pytest.param(
            "phpBB",
            """<div class="post"><a id="p5"></a><dl class="postprofile"><dt><a class="avatar">A</a></dt>
            <dt><a class="username">Ada</a></dt></dl><div class="content">Hello</div></div>""",
            id="phpBB with the id on an anchor",
        ),
        pytest.param(
            "XenForo",
            """<article class="js-post" id="js-post-5"><div id="js-post-5"><a class="MessageCard__user-info__name">Ada
            </a><article class="message-body js-selectToQuote"><div class="bbWrapper">Hello</div></article></div>""",
            id="XenForo with cards",
        ),
    ],
)
def test_other_versions_and_themes_are_read(engine, markup):
    page = read_page(markup, "a page")
    assert (page.engine, said(page)) == (engine, [("5", "Ada", "Hello")])


def test_a_nodebb_post_from_another_server_has_a_stable_id_in_digits():
    posts = [post_of("NodeBB", f"https://other.example/notes/{name}") for name in "ab"]
    first, second = read("NodeBB", *posts, url="https://example.org/forum/topic/7/game").posts
    assert (first.id.isdecimal(), first.id == second.id) == (True, False)
    assert read("NodeBB", posts[1]).posts[0].id == second.id
    assert first.link == "https://example.org/forum/post/https%3A%2F%2Fother.example%2Fnotes%2Fa"


def test_replies_that_a_nested_view_leaves_out_are_not_dropped_in_silence():
    label = '<label class="js-nested-reply-label">1 more reply</label>'
    assert read("XenForo", post_of("XenForo", 1), more=label).folded
    with pytest.raises(ForumTrouble, match="flat view"):
        read("XenForo", post_of("XenForo", 1), more=label, url="https://example.org/threads/7/")


@pytest.mark.parametrize(
    ("numbers", "pinned", "newest_first"),
    [
        ([1, 2, 3], [], False),
        ([3, 2, 1], [], True),
        ([900, 11, 12], ["900"], False),
        ([1, 13, 12], ["1"], True),
        ([1], [], False),
    ],
)
def test_exact_times_show_a_pages_direction_and_a_post_out_of_order(numbers, pinned, newest_first):
    page = read("XenForo", *(post_of("XenForo", number) for number in numbers))
    assert [int(post.id) for post in page.posts] == numbers
    assert ([post.id for post in page.posts if post.pinned], page.newest_first) == (pinned, newest_first)


def test_times_outrank_ids_and_ids_serve_without_them():
    assert not read("phpBB", *(post_of("phpBB", 9 - minute, minute=minute) for minute in range(3))).newest_first
    assert read("MyBB", *(post_of("MyBB", number) for number in (3, 2, 1))).newest_first


def test_a_sticky_post_and_a_repeated_first_post_are_pinned():
    sticky = post_of("XenForo", 900).replace("message--post", "message--post stickyFirstContainer")
    page = read("XenForo", sticky, post_of("XenForo", 11))
    assert ([post.pinned for post in page.posts], page.newest_first) == ([True, False], False)
    posts = post_of("MyBB", 1).replace("</span>", '</span><a href="?pid=1">#1</a>', 1), post_of("MyBB", 11)
    for number in (1, 2):
        page = read("MyBB", *posts, url=f"https://example.org/showthread.php?tid=7&page={number}")
        assert [post.pinned for post in page.posts] == [number == 2, False]


@pytest.mark.parametrize(
    ("engine", "pager", "following"),
    [
        (
            "SMF",
            '<div class="pagelinks">[<strong>2</strong>] <a class="navPages" href="?topic=7.30">3</a></div>',
            "?topic=7.30",
        ),
        ("SMF", '<div class="pagelinks"><a class="navPages" href="?topic=7.0">1</a> [<strong>2</strong>]</div>', ""),
        (
            "MyBB",
            '<div class="pagination pagination_breadcrumb"><a class="pagination_next" href="board-3">Next</a></div>'
            '<div class="pagination"><span class="pagination_current">2</span></div>',
            "",
        ),
        (
            "MyBB",
            '<div class="pagination"><span class="pagination_current">2</span><a class="pagination_next" href="p3">',
            "p3",
        ),
        (
            "NodeBB",
            '<ul class="pagination"><li class="active">2</li><li class="next disabled"><a href="?page=2"></a></ul>',
            "",
        ),
        (
            "vBulletin 3",
            '<div class="pagenav"><span><strong>2</strong></span><a href="?t=7&amp;page=3">3</a></div>',
            "?t=7&page=3",
        ),
    ],
)
def test_the_next_page_is_the_topics_own(engine, pager, following):
    page = read(engine, post_of(engine, 1), more=pager)
    assert (page.number, page.next) == (2, following)


@pytest.mark.parametrize(
    ("engine", "path", "link"),
    [
        ("XenForo", "threads/game.7/page-2?order=x", "threads/game.7/post-5"),
        ("XenForo", "index.php?threads/game.7/page-2", "index.php?threads/game.7/post-5"),
        ("vBulletin 5", "games/7-game/page2", "games/7-game?p=5#post5"),
        ("SMF", "index.php/topic,7.15.html", "index.php?msg=5"),
        ("MyBB", "thread-7-page-2.html", "showthread.php?pid=5#pid5"),
        ("NodeBB", "topic/7/game?page=2", "post/5"),
    ],
)
def test_permalinks(engine, path, link):
    (post,) = read(engine, post_of(engine, 5), url=f"https://example.org/f/{path}").posts
    assert post.link == f"https://example.org/f/{link}"


def test_a_time_without_a_zone_is_not_exact():
    post = post_of("phpBB", 1, minute=0)
    assert read("phpBB", post).posts[0].at == datetime(2026, 3, 1, tzinfo=UTC).timestamp()
    assert read("phpBB", post.replace("+00:00", "")).posts[0].at is None


@pytest.mark.parametrize("engine", ["phpBB", "SMF", "NodeBB"])
def test_ten_times_the_posts_take_about_ten_times_as_long(engine):
    def cost(posts):
        markup, began = page_of(engine, *(post_of(engine, n + 1) for n in range(posts))), time.process_time()
        assert len(read_page(markup, "a page").posts) == posts
        return time.process_time() - began

    assert any(cost(3000) < 30 * cost(300) for _ in range(3))  # a busy machine can spoil one try
