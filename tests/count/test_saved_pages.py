"""The order of the posts on saved pages, and the pages that are missing."""

from itertools import permutations

import pytest

from mailbot.channels.forum.topic.pages import Page, Post, read_page
from mailbot.count.pages import gaps, in_order
from tests.support.forum_themes import page_of, post_of


def page(*ids, engine="MyBB", times=None, **fields):
    posts = [Post(str(key), "Ada", "", "", at) for key, at in zip(ids, times or [None] * len(ids), strict=True)]
    return Page(engine, posts, **fields)


@pytest.mark.parametrize(
    ("pages", "order"),
    [
        pytest.param([page(900, 11, 12), page(900, 13, 14)], [11, 12, 13, 14, 900], id="sticky"),
        pytest.param([page(1, 2, 3), page(1, 4, 5), page(1, 6)], [1, 2, 3, 4, 5, 6], id="repeated first post"),
        pytest.param([page(7, 6, 5), page(4, 3, 2), page(1)], [1, 2, 3, 4, 5, 6, 7], id="newest first"),
        pytest.param([page(1, 5, 4, number=1), page(1, 3, 2, number=2)], [1, 2, 3, 4, 5], id="both"),
        pytest.param([page(10, 11, 900, 12), page(13, 2, 14, 15)], [10, 11, 900, 12, 13, 2, 14, 15], id="merged"),
        pytest.param([page(10, 11, 12, number=1), page(13, 2, number=2)], [10, 11, 12, 13, 2], id="merged last"),
        pytest.param([page(9, 8, times=[1, 2]), page(7, 1, times=[4, 3])], [9, 8, 1, 7], id="exact times"),
        pytest.param([page(3, 2, 1, times=[5, 5, 5])], [1, 2, 3], id="one second"),
        pytest.param([page(1, 2), page(1, 2, 3), page(3, 4), page()], [1, 2, 3, 4], id="saved twice"),
        pytest.param([page(1, 2, topic="7", number=2), page(3, topic="8", number=1)], [1, 2, 3], id="two topics"),
        pytest.param([page(4, 3, engine="Discourse"), page(2, 1, engine="Discourse")], [1, 2, 3, 4], id="Discourse"),
    ],
)
def test_pages_named_in_any_order_give_the_posts_oldest_first(pages, order):
    for named in permutations(pages):
        assert [int(post.id) for post in in_order(named)] == order


@pytest.mark.parametrize(
    ("pages", "beginnings"),
    [
        ([page(1)], []),
        ([page(1, number=1, next="2", last_number=2), page(2, number=2)], []),
        ([page(1, number=1, next="2"), page(2)], []),
        ([page(1, number=1, next="2"), page(3, number=3)], ["Page 2 is missing between"]),
        ([page(1, number=4)], ["Pages 1 to 3 are not in the files"]),
        ([page(1, number=1, next="2")], ["The topic goes on after page 1"]),
        ([page(1, number=1, last_number=5), page(2, number=2)], ["The topic goes on after page 2"]),
        ([page(1, next="more")], ["The topic goes on after the last saved page"]),
        ([page(1, number=1, topic="7"), page(2, number=2, topic="8")], ["Page 1 is not"]),
        ([page(1, folded=True)], ["Some replies are folded"]),
        ([page(1, engine="Discourse", next="1", stream=("a", "b", "c"), held=("a",))], ["2 of the topic's 3 posts"]),
        ([page(1, engine="Discourse", stream=("a", "b"), held=("a",)), page(2, engine="Discourse", held=("b",))], []),
    ],
)
def test_each_gap_gets_a_sentence(pages, beginnings):
    for named in permutations(pages):
        found = gaps(named)
        assert len(found) == len(beginnings)
        assert all(map(str.startswith, found, beginnings))


@pytest.mark.parametrize(
    "sign",
    [
        "<title>Game | Page 3 | Forum</title>",
        '<link rel="canonical" href="https://example.org/threads/game.7/page-3">',
        '<a rel="next" href="?t=7&page=4">',
        '<a rel="next" href="?t=7&start=6">',
        '<ul class="pageNav"><li class="pageNav-page--current"><a href="x">3</a></ul>',
    ],
)
def test_what_shows_a_saved_pages_number(sign):
    markup = page_of("XenForo", post_of("XenForo", 5), post_of("XenForo", 6), more=sign)
    assert gaps([read_page(markup, "a page")])[0].startswith("Pages 1 to 2 are not in the files")
