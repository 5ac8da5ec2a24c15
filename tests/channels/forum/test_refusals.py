"""A page without posts is refused with its real cause."""

import pytest

from mailbot.channels.forum.topic.pages import read_page
from mailbot.channels.forum.topic.refusals import is_challenge
from mailbot.errors import ForumTrouble

BOX = '<form><input name="user"><input type="password"></form>'
POSTS = '<div class="entry">Checking your browser? You must be logged in to view it.</div><div class="entry">No.</div>'
CAUSES = {
    "login": "asks for a login",
    "challenge": "is a person",
    "list": "is a list of topics",
    "form": "is a form or",
    "removed": "no such topic",
    "forbidden": "may not read",
    "theme": "theme may have changed",
    "unknown": "For an unknown engine",
}


@pytest.mark.parametrize(
    ("cause", "markup"),
    [
        ("login", f"<h1>Anmelden</h1>{BOX}"),
        ("login", f"<title>Log in</title>{BOX}<p>{'These are our terms. ' * 200}"),
        ("login", f'<body id="phpbb"><form id="login"><input type="password"></form>{"Please register. " * 200}'),
        ("login", '<html id="XF" data-template="login"><body>Members only'),
        ("login", f"<header>{BOX}</header><p>You must be logged in to view this topic."),
        ("unknown", f"<header>{BOX}</header><h1>My blog</h1>"),
        ("unknown", f"{BOX}{POSTS}"),
        ("unknown", f'{BOX}<table id="post_1"><tr><td>Hello</table>'),
        ("unknown", f"{BOX}<table><tr><td>{'A long talk. ' * 200}</table>"),
        ("unknown", f'{BOX}<div class="with-sidebar">{"A long talk. " * 200}</div>'),
        ("unknown", f"<title>Captcha trouble</title>{POSTS}"),
        ("unknown", f"{POSTS}<code>window._cf_chl_opt</code>"),
        ("challenge", "<title>Just a moment...</title>"),
        ("challenge", "<title>Un instant</title><script>window._cf_chl_opt = {}</script>"),
        ("challenge", '<script id="anubis_challenge"></script>'),
        ("challenge", "<p>Please verify you are a human."),
        ("list", f'<body id="phpbb" class="section-viewforum">{BOX}<a class="topictitle">Captcha</a>'),
        ("list", '<html id="XF" data-template="forum_view"><body><div class="structItem--thread">Game</div>'),
        ("list", f'<form id="quickModForm"><div id="messageindex"><a>Game</a></div></form>{BOX}'),
        ("removed", f'<body id="phpbb">{BOX}<div id="message">The requested topic does not exist.</div>'),
        ("removed", '<html id="vbulletin_html"><body>Invalid Thread specified.'),
        ("removed", '<html id="XF"><body>The requested thread could not be found.'),
        ("form", '<body id="phpbb" class="section-posting"><div class="post">Hello</div>'),
        ("forbidden", '<html id="XF"><body>You do not have permission to view this page.'),
        ("theme", f'<body id="phpbb" class="section-viewtopic">{BOX}{POSTS}<ul class="topiclist"></ul>'),
    ],
    ids=lambda value: value[:50],
)
def test_a_refusal_names_one_cause(cause, markup):
    with pytest.raises(ForumTrouble) as refusal:
        read_page(markup, "a page")
    assert [name for name, words in CAUSES.items() if words in str(refusal.value)] == [cause]
    assert ("[thread.selectors]" in str(refusal.value)) == (cause in ("theme", "unknown"))
    assert refusal.value.gone == (cause in ("list", "form", "removed", "theme"))
    assert is_challenge(markup) == (cause == "challenge")


def test_smf_does_not_say_whether_a_topic_is_missing_or_for_members():
    markup = """<p>The topic or board you are looking for appears to be either missing or off limits to you.</p>
    <form id="frmLogin"><input type="password"></form>"""
    with pytest.raises(ForumTrouble, match=r"no such topic.*If a member can read it.*asks for a login"):
        read_page(markup, "a page")
