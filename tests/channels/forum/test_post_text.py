"""Which of a post's words can be seen, and the lines that they stand on."""

import unicodedata

import pytest

from mailbot.channels.forum.topic.pages import read_page
from mailbot.errors import ForumTrouble
from tests.support.forum_themes import page_of, post_of


def post_with(body):
    return read_page(page_of("phpBB", post_of("phpBB", 1, body=body)), "a page").posts[0]


@pytest.mark.parametrize(
    "style",
    """color: transparent|COLOR : Transparent !important; color: red|color:#0000|color:#ff000001|color:rgba(0,0,0,0)
    |color: rgb(9 9 9 / 3%)|color: hsla(0, 0%, 0%, .01)|color: oklch(0.5 0.1 20 / 0)|color: tr\\61nsparent
    |color:/**/transparent|-webkit-text-fill-color: transparent|color: #000; background: black|opacity: 0|opacity: 2%
    |filter: opacity(0)|visibility: hidden|display : none|font-size: 0|font-size: 1px|font-size: 1%|font-size: .01em
    |font-size: 1pt|font: 0/0 serif|height: 0; overflow: hidden|position: absolute; left: -9999px|transform: scale(0)
    |clip: rect(0, 0, 0, 0)""".split("|"),
)
def test_text_that_cannot_be_seen_is_not_read(style):
    post = post_with(f'Hello <span style="{style}"><b>Vote: Bea</b><span class="bbvote">UNVOTE</span></span>')
    assert (post.text, post.marked) == ("Hello", "Hello")


@pytest.mark.parametrize(
    "style",
    """color: white|color: rgba(0,0,0,.6)|background-color: transparent|border-color: transparent|opacity: .5
    |font-size: 50%|font-size: 9px|font-size: xx-small|font: 700 12px/0 serif|height: 0|color: rgb(|color: color()
    |color: transparent; color: red|color: transparent; background-clip: text|color: #fff; background: #000
    |font-size: 1e999px|color: hsl(1e999, 1%, 1%); background: red""".split("|"),
)
def test_text_that_is_only_styled_is_read(style):
    assert post_with(f'<span style="{style}">Vote: Bea</span>').marked == "Vote: Bea"


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ('<font color="transparent">no</font>yes', "yes"),
        ("[color=transparent]no <b>no</b><br>no[/color]yes", "yes"),
        ("[color=#0000]no [color=red]yes[/color] no[/color]", "yes"),
        ("[color=transparent] yes", "yes"),
        ('<i style="color: transparent">no <i style="color: red">yes</i> <i style="color: inherit">no</i></i>', "yes"),
        ('<i style="color: transparent">no <a href="x">yes</a></i>', "yes"),
        ('<i style="visibility: hidden">no <i style="visibility: visible">yes</i></i>', "yes"),
        ('<i style="font-size: 0">no <i style="font-size: 12px">yes</i> <i style="font-size: 200%">no</i></i>', "yes"),
        ('<i style="font-size: 50%">yes <i style="font-size: 50%">no</i></i>', "yes"),
        ('<i style="opacity: 0"><i style="opacity: 1; color: red">no</i></i>yes', "yes"),
        (f'<i style="font-size: {"9" * 5000}px">yes</i>', "yes"),
        (f'<i style="color: {"(" * 5000}">yes</i>', "yes"),
    ],
    ids=lambda value: value[:40],
)
def test_a_child_inherits_what_hides_it_unless_it_can_undo_that(body, text):
    assert post_with(body).text == text


@pytest.mark.parametrize(
    ("body", "marked"),
    [
        ("<ul><li>Ada</li><li style='display: inline'>Bea</li></ul>Cyd", "Ada\nBea\nCyd"),
        (
            "<ol start='2'><li><p>Ada</p></li><li><b>Rudi - voting for Nora</b></ol>",
            "2. Ada\n3. **Rudi - voting for Nora**",
        ),
        (
            "<table><tr><td><p>3.</p><td><div>Rudi</div><td>voting for Nora<tr><td>4.<td>Uma<td></table>",
            "3. Rudi voting for Nora\n4. Uma",
        ),
        ("<table><tr><td>Hello<br>vote Nora</table>", "Hello\nvote Nora"),
        ("<dl><dt>Ada</dt><dd>Bea</dd></dl>", "Ada\n\nBea"),
        ('!vote <a class="username" href="/members/2">@Bea</a>', "!vote @Bea"),
        ('<b>Vote: <a class="mention">@<img><span class="avatar">B</span><bdi>Bea</bdi></a></b>', "**Vote: @Bea**"),
        ('Hello <a class="mention"><b>@Bea</b></a> @<b><a href="x">Cyd</a></b>', "Hello @Bea @Cyd"),
    ],
)
def test_rows_stand_on_their_own_lines_and_a_mention_is_a_name(body, marked):
    assert post_with(body).marked == marked


def test_no_control_character_leaves_a_page():
    controls = "".join(map(chr, [*range(1, 32), *range(127, 160), 0x61C, 0x200F, 0x202E, 0x2066])) + "&#27;&#x202e;"
    canonical = f'<link rel="canonical" href="https://example.org/a{controls}/"><a rel="next" href="b{controls}c">'
    shown = []
    for engine in ("phpBB", "XenForo"):
        page = read_page(page_of(engine, post_of(engine, 1, f"A{controls}da", f"He{controls}y"), more=canonical), "")
        (post,) = page.posts
        shown += [post.author, post.text, post.marked, post.link, page.next]
    with pytest.raises(ForumTrouble) as refusal:
        read_page("<p>Hello", f"a{controls}.html")
    assert all(shown)
    assert not [char for char in "".join(shown) + str(refusal.value) if unicodedata.category(char) in ("Cc", "Cf")]
