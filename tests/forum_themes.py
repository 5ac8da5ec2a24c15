"""The markup of each forum engine, cut down to what mailbot reads."""

from dataclasses import dataclass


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
    "Discourse": Theme("", "", '<aside class="quote"><blockquote>{}</blockquote></aside>', ""),
}
