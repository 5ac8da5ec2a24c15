"""The markup of each forum engine, cut down to what mailbot reads."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta


@dataclass(frozen=True)
class Theme:
    page: str
    post: str
    quote: str
    edited: str
    exact: bool = True  # its times are


THEMES = {
    "phpBB": Theme(
        '<html><body id="phpbb">{posts}<div class="post">Buy now! <div class="content">Vote: Uma</div></div>{next}',
        """<div id="p{id}" class="post"><dl class="postprofile"><dt><a class="username">{author}</a></dt></dl>
        <p class="author"><time datetime="{iso}">then</time></p><div class="content">{body}</div>{edited}
        <div class="signature">{signature}</div></div>""",
        "<blockquote><div><cite>Nora wrote:</cite>{}</div></blockquote>",
        '<div class="notice">Last edited</div>',
    ),
    "XenForo": Theme(
        '<html id="XF"><body>{posts}{next}',
        """<article class="message message--post" data-content="post-{id}" data-author="{author}">
        <time datetime="{iso}"></time><div class="message-body"><div class="bbWrapper">{body}</div></div>{edited}
        <aside class="message-signature"><div class="bbWrapper">{signature}</div></aside></article>""",
        '<div class="bbCodeBlock bbCodeBlock--quote">{}</div>',
        '<div class="message-lastEdit"><time datetime="2040-01-01T00:00:00Z"></time></div>',
    ),
    "XenForo 1": Theme(
        '<html id="XenForo"><body><ol>{posts}</ol>{next}',
        """<li id="post-{id}" class="message" data-author="{author}">
        <blockquote class="messageText">{body}</blockquote>{edited}<div class="signature">{signature}</div>
        <abbr data-time="{unix}">then</abbr></li>""",
        '<div class="bbCodeQuote">{}</div>',
        '<div class="editDate"><abbr data-time="2200000000"></abbr></div>',
    ),
    "vBulletin": Theme(
        '<html id="vbulletin_html"><body><ol>{posts}</ol>{next}',
        """<li id="post_{id}" class="postcontainer"><span class="postdate">Today, 09:15 PM</span>
        <a class="username">{author}</a><blockquote class="postcontent">{body}</blockquote>{edited}
        <blockquote class="signaturecontainer">{signature}</blockquote></li>""",
        '<div class="bbcode_quote">{}</div>',
        '<blockquote class="postcontent lastedited">Last edited</blockquote>',
        exact=False,
    ),
    "Invision": Theme(
        '<html><head>{next_link}</head><body class="ipsApp">{posts}',
        """<article id="elComment_{id}"><h3 class="cAuthorPane_author"><a>{author}</a></h3><time datetime="{iso}">
        </time><div data-role="commentContent">{body}{edited}</div>
        <div data-role="memberSignature">{signature}</div></article>""",
        '<div class="ipsQuote">{}</div>',
        "<span data-excludequote>Edited by Nora</span>",
    ),
    "vBulletin 3": Theme(
        '<html><head><meta name="generator" content="vBulletin 3.8"></head><body>{posts}{next}',
        """<table id="post{id}"><tr><td class="alt2"><a class="bigusername">{author}</a></td><td id="td_post_{id}">
        <div id="post_message_{id}">{body}</div><div>______<br>{signature}</div>{edited}</td></tr></table>""",
        """<div style="margin:20px"><div class="smallfont">Quote:</div>
        <table><tr><td class="alt2">{}</td></tr></table></div>""",
        '<div class="smallfont"><em>Last edited</em></div>',
        exact=False,
    ),
    "vBulletin 5": Theme(
        '<html><head>{next_link}</head><body id="vb-page-body"><ul>{posts}</ul>',
        """<li class="b-post" data-node-id="{id}" data-node-publishdate="{unix}">
        <div class="userinfo"><div class="author"><a>{author}</a></div></div>
        <div class="js-post__content-text">{body}</div>{edited}<div class="post-signature">{signature}</div></li>""",
        '<div class="bbcode_container"><div class="bbcode_quote">{}</div></div>',
        '<div class="b-post__edit">Last edited</div>',
    ),
    "Invision 5": Theme(
        '<html><head>{next_link}</head><body class="ipsApp">{posts}',
        """<article id="elComment_{id}" class="ipsEntry"><h3 class="ipsEntry__username">{author}
        <span class="ipsEntry__group">Members</span></h3><div class="ipsEntry__post"><time datetime="{iso}"></time>
        <div class="ipsRichText">{body}{edited}</div></div>
        <div class="ipsEntry__signature"><div class="ipsRichText">{signature}</div></div></article>""",
        '<blockquote class="ipsQuote">{}</blockquote>',
        '<p class="ipsEdited">Edited by Nora</p>',
    ),
    "SMF": Theme(
        """<html><head><link rel="next" href="index.php?topic=7.0;prev_next=next">{next_link}</head>
        <body><form id="quickModForm">{posts}</form>""",
        """<div class="windowbg" id="msg{id}"><div class="poster"><h4>{author}</h4></div>
        <span id="modified_{id}">{edited}</span><div class="post"><div class="inner" id="msg_{id}">{body}</div></div>
        <div class="signature">{signature}</div></div>""",
        '<div class="quoteheader">Quote from: Nora</div><blockquote>{}</blockquote>',
        "<em>Last Edit</em>",
        exact=False,
    ),
    "MyBB": Theme(
        """<html><head>{next_link}</head><body><input name="my_post_key"><div id="posts">{posts}</div>""",
        """<div class="post" id="post_{id}"><div class="author_information"><span class="largetext">{author}</span>
        </div><span id="edited_by_{id}">{edited}</span><div class="post_body" id="pid_{id}">{body}</div>
        <div class="signature">{signature}</div></div>""",
        '<blockquote class="mycode_quote"><cite>Nora Wrote:</cite>{}</blockquote>',
        '<span class="edited_post">(This post was last modified.)</span>',
        exact=False,
    ),
    "NodeBB": Theme(
        '<html><head>{next_link}</head><body><nav component="navbar"></nav><ul component="topic">{posts}</ul>',
        """<li component="post" data-pid="{id}" data-username="{author}" data-timestamp="{unix}000">{edited}
        <div component="post/content">{body}</div><div component="post/signature">{signature}</div></li>""",
        "<blockquote>{}</blockquote>",
        '<i component="post/edit-indicator"></i>',
    ),
    "Discourse": Theme("", "", '<aside class="quote"><blockquote>{}</blockquote></aside>', ""),
}


def post_of(engine, number, author="Ada", body="Hello", minute=None):
    """One post's markup. It is written at the minute of its number, unless another is given."""
    minutes = minute if minute is not None else number if isinstance(number, int) else 0
    moment = datetime(2026, 3, 1, tzinfo=UTC) + timedelta(minutes=minutes)
    times = {"iso": moment.isoformat(), "unix": int(moment.timestamp())}
    return THEMES[engine].post.format(id=number, author=author, body=body, edited="", signature="Vote: Uma", **times)


def page_of(engine, *posts, more=""):
    return THEMES[engine].page.format(posts="".join(posts), next="", next_link="", next_url="") + more
