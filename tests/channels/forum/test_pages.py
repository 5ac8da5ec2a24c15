"""From a forum's pages to its posts."""

import re

import pytest

from mailbot.channels.forum.topic.pages import read_page
from mailbot.errors import ForumTrouble
from tests.support.forum import Forum, pages_of, posts_of
from tests.support.forum_themes import THEMES

every_engine = pytest.mark.parametrize("forum", THEMES, indirect=True)


@every_engine
def test_each_engine_is_recognised_and_read_to_its_last_page(forum):
    for number in range(11):
        forum.post("Zoë & co", f"{forum.theme.quote.format('<b>Vote: Uma</b>')}Post {number}<br><b>Vote: Nora</b>")
    forum.posts[3].edited = True
    assert {page.engine for page in pages_of(forum)} == {forum.engine}
    posts = posts_of(forum)[1:]
    assert [(post.id, post.author, post.text, post.marked, post.edited) for post in posts] == [
        (str(n + 2), "Zoë & co", f"Post {n}\nVote: Nora", f"Post {n}\n**Vote: Nora**", n == 2) for n in range(11)
    ]
    assert {post.at for post in posts} == {int(forum.clock()) if forum.theme.exact else None}
    assert all(post.link.startswith(forum.root) and post.id in post.link and "sid" not in post.link for post in posts)
    assert all(request.headers["User-Agent"].startswith("mailbot/") for request in forum.asked)


@pytest.mark.parametrize(
    ("body", "marked"),
    [
        ('<span class="bbvote">VOTE: Nora</span>', "[vote]Nora[/vote]"),
        ('<span class="bbvote">UNVOTE: Nora</span>', "[unvote]Nora[/unvote]"),
        ('<span class="vote">Nora</span>', "[vote]Nora[/vote]"),
        ('<span style="font-weight: bold">vote <i>Nora</i></span>', "**vote Nora**"),
        ("<b>one<br>two</b>", "**one**\n**two**"),
        ("a <s>Vote: Nora</s><del>x</del> b", "a b"),
        ('a <span style="text-decoration: line-through">Vote: Nora</span>', "a"),
        ('<div class="spoiler">Vote: Nora</div><details>Vote: Nora</details>a', "a"),
        ("<pre>Vote: Nora</pre><script>Vote: Nora</script>a", "a"),
        ("<blockquote><blockquote>x</blockquote>Vote: Nora</blockquote>a", "a"),
        ("[quote=Uma]<b>Vote: Nora</b><br>[/quote]a [s]Vote: Nora[/s] ~~Vote: Nora~~", "a"),
        ("&lt;b&gt;text&lt;/b&gt; {{ 7 * 7 }}", "<b>text</b> {{ 7 * 7 }}"),
        pytest.param("<span>" * 5000 + "deep", "deep", id="deep"),
    ],
)
def test_only_the_authors_open_words_are_read(body, marked):
    (forum := Forum(lambda: 0)).post("Rudi", body)
    assert read_page(forum.page(), "a page").posts[1].marked == marked


def test_a_link_in_a_post_is_not_the_next_page(forum):
    forum.post("Rudi", '<a rel="next" href="viewtopic.php?t=8">look</a>')
    assert (len(posts_of(forum)), len(forum.asked)) == (2, 1)


def test_old_phpbb_is_followed_by_its_page_numbers():
    numbers = '<a href="?t=7">1</a> <strong>2</strong> <a href="?t=7&start=10">3</a> <a href="?t=7&start=15">4</a>'
    markup = Forum(lambda: 0).page() + f'<div class="pagination"><span>{numbers}</span></div>'
    assert read_page(markup, "", "https://example.org/v.php?t=7&start=5").next.endswith("v.php?t=7&start=10")


@pytest.mark.parametrize("forum", ["phpBB", "Discourse"], indirect=True)
@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((200, '<form><input type="password"></form>'), "asks for a login"),
        ((200, "<title>Just a moment...</title>"), "is a person"),
        ((403, "", {"cf-mitigated": "challenge"}), "is a person"),
        ((403, "No."), "lets no program in"),
        ((200, "<h1>My blog</h1>"), "is no topic of phpBB"),
        ((200, ""), "is no topic"),
        ((200, b"\x89PNG\xff\x00"), "is no topic"),
        ((200, '{"post_stream": {"posts": [{"id": 1}]}}'), "is no topic"),
        ((200, '<body id="phpbb"><div class="entry">Vote: Nora</div>'), "theme may have changed"),
        ((404, ""), "moved or deleted"),
        ((302, "", {"Location": "https://elsewhere.invalid/login"}), "another site"),
        ((302, "", {"Location": "/viewtopic.php?t=7"}), "without end"),
        ((503, ""), "busy or down"),
    ],
)
def test_what_is_no_topic_is_never_an_empty_one(forum, answer, message):
    forum.trouble = answer
    with pytest.raises(ForumTrouble, match=message):
        posts_of(forum)


@pytest.mark.parametrize(("part", "lost"), [("username", "author"), ("content", "text")])
def test_a_theme_that_hides_part_of_a_post_is_reported(forum, part, lost):
    forum.trouble = 200, re.sub(f'<(a|div) class="{part}"', "<span", forum.page())
    with pytest.raises(ForumTrouble, match=f"cannot find the {lost} of post 1"):
        posts_of(forum)
