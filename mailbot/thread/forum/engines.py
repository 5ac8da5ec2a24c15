"""Where each kind of forum keeps the parts of a post, as CSS selectors. Discourse is read as JSON instead."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Engine:
    name: str
    sign: str  # on any of its pages, a topic's or not
    post: str
    author: str  # within a post, unless the post has `data-author`
    body: str
    time: str  # an element with an exact one
    edited: str
    unread: str  # within a body, beside what `UNREAD` has
    permalink: str  # from a page of the topic
    next_page: str = "[rel~=next]"


# What is not the author's own and open word, on any forum: quotes, spoilers, code, and struck or hidden text.
UNREAD = """blockquote, fieldset, details, pre, code, s, del, strike, script, style, noscript, iframe, svg, button,
    [hidden], [class*=spoiler i], [class*=strike i], [class~=bbcode-s], [style*=line-through i],
    [style*="display:none" i], [style*="display: none" i], [title*=spoiler i]"""
BOLD = """b, strong, [style*="weight:bold" i], [style*="weight: bold" i], [style*="weight:700"], [style*="weight: 700"],
    .bbcode-b, .text-strong"""
VOTE_TAG = ".bbvote, span.vote"

ENGINES = (
    Engine(
        "phpBB",
        sign="body#phpbb",
        post="div.post[id]",
        author=""".postprofile dt :is(.username, .username-coloured), .postprofile dt > :is(a, strong),
            p.author :is(.username, .username-coloured, strong)""",
        body=".content",
        time="p.author time[datetime]",
        edited=".notice",
        unread=".codebox, .quotetitle, .quotecontent, .signature",
        permalink="viewtopic.php?p={id}#p{id}",
    ),
    Engine(
        "XenForo",
        sign="html#XF",
        post="article.message[data-content^=post-]:not(.message--deleted)",
        author=".message-name .username",
        body=".message-body .bbWrapper",
        time="time[datetime]",
        edited=".message-lastEdit",
        unread=".bbCodeBlock, .message-signature",
        permalink="post-{id}",
    ),
    Engine(
        "XenForo 1",
        sign="html#XenForo",
        post="li.message[id^=post-]:not(.deleted)",
        author=".username",
        body=".messageText",
        time="abbr[data-time]",
        edited=".editDate",
        unread=".bbCodeBlock, .bbCodeQuote, .signature",
        permalink="posts/{id}/",
    ),
    Engine(
        "vBulletin",
        sign="html#vbulletin_html, meta[name=generator][content^=vBulletin]",
        post="li.postcontainer[id^=post_]:not(.postbitdeleted)",
        author=".username",
        body=".postcontent:not(.lastedited)",
        time="time[datetime]",
        edited=".lastedited",
        unread=".bbcode_quote, .bbcode_description, .bbcode_code, .signaturecontainer",
        permalink="showthread.php?p={id}#post{id}",
    ),
    Engine(
        "Invision",
        sign="body.ipsApp",
        post="article[id^=elComment_]",
        author=".cAuthorPane_author a, .cAuthorPane_author",
        body="[data-role=commentContent], .cPost_contentWrap > .ipsType_richText",
        time="time[datetime]",
        edited="[data-excludequote]",
        unread=".ipsQuote, [data-excludequote], [data-role=memberSignature]",
        permalink="{page}do=findComment&comment={id}",
        next_page="link[rel~=next], li:not(.ipsPagination_inactive) > a[rel~=next]",
    ),
)
DISCOURSE_UNREAD = "aside, .poll, .lightbox-wrapper"
