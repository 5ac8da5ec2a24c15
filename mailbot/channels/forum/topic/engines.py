"""Where each kind of forum keeps the parts of a post, as CSS selectors. Discourse is read as JSON instead."""

from dataclasses import dataclass, replace

from mailbot.model.values import NO_SELECTORS, Selectors

NOTHING = ":not(*)"


@dataclass(frozen=True)
class Engine:
    """One kind of forum. Where a field is a tuple, the first of its selectors that matches in a post is used."""

    name: str
    sign: str  # matches on any page of this kind of forum, whether or not it is a topic
    post: str
    author: tuple[str, ...]  # its text, or the `content` of a <meta>
    body: tuple[str, ...]
    id_prefix: str = ""  # a regular expression for what stands before the digits of a post's id
    anchor: str = NOTHING  # an element that has the id, if the post's own element has none
    body_with_id: str = NOTHING  # a body that has its post's id; if one is in no post, the theme is not understood
    time: tuple[str, ...] = ("time[datetime]",)
    profile: str = NOTHING  # a link to the author's profile, with their id in it
    edited: str = NOTHING
    withheld: str = NOTHING  # on or in a post that is deleted or awaits approval
    quote: str = NOTHING
    signature: str = ".signature"
    unread: str = NOTHING  # what else to leave out of a body, in addition to `UNREAD`
    first_post: str = NOTHING  # on or in the topic's first post
    folded: str = NOTHING  # a button that would load replies which the page lacks
    permalink: str = "{page}#{anchor}"  # a post's address, relative to a page of the topic
    next_page: str = "[rel~=next]"
    author_attribute: str = ""  # of the post's element. It is preferred to `author`.
    time_attribute: str = ""  # of the post's element. It is preferred to `time`.
    given: Selectors = NO_SELECTORS  # the host's own selectors, which the fields above already include


# What is left out of a post on any forum: quotes, spoilers, code, and struck or hidden text.
UNREAD = """blockquote, fieldset, details, pre, code, s, del, strike, script, style, noscript, iframe, svg, button,
    template, textarea, select, object, video, audio, [hidden], [class*=spoil i], [class*=strike i], [class~=bbcode-s],
    [style*=line-through i], [title*=spoiler i], .hidden, .invisible, .d-none, .sr-only, .visually-hidden, .avatar"""
BOLD = """b, strong, [style*="weight:bold" i], [style*="weight: bold" i], [style*="weight:700"], [style*="weight: 700"],
    .bbcode-b, .text-strong"""
VOTE_TAG = ".bbvote, span.vote"
MENTION = "a[class*=mention i], span.mention, [data-mentionid], [data-mention], a.username"
# What a theme puts beside the name, inside the author's element.
BESIDE_A_NAME = """[class*=badge i], [class*=reputation i], [class*=karma i], [class*=tooltip i], .ipsEntry__group,
    .ipsHide, .sr-only, .visually-hidden, .avatar, [hidden], script, style, svg"""
DISCOURSE_UNREAD = "aside, .poll, .lightbox-wrapper, .mention-status"

_ANY_QUOTE = '[class^=quote i], [class*=" quote" i], [class*=_quote i], [class*=-quote i]'
_VBULLETIN = "html#vbulletin_html, meta[name=generator][content^=vBulletin], [name=vb_login_username], #vb-page-body"
_INVISION_EDIT = "[data-excludequote], .ipsType_richText > span.ipsType_reset.ipsType_medium.ipsType_light"
# The checkbox of a moderator's tools has a sum of flags: 1 awaits approval, 2 is deleted, 4 and 8 are harmless.
_VBULLETIN_FLAGS = 'input[name^=plist][value]:not([value=""], [value="0"], [value="4"], [value="8"], [value="12"])'

ENGINES = (
    Engine(
        "phpBB",
        sign="body#phpbb",
        post=".post:not(.pm, .search)",
        id_prefix="p|post_content|profile",
        anchor="a[id^=p], a[name^=p], [id^=post_content], .postprofile[id]",
        body_with_id="[id^=post_content]",
        author=(
            ".postprofile dt :is(.username, .username-coloured)",
            ".author :is(.username, .username-coloured)",
            ".postprofile dt > :is(a:not(.avatar), strong)",
            "p.author strong",
            ".postprofile :is(.username, .username-coloured)",
            ":is(.username, .username-coloured):not(.notice *, .postbody *)",
        ),
        body=(".postbody .content", ".content"),
        time=(".author time[datetime]",),
        profile=".postprofile dt a[href*=viewprofile], .author a[href*=viewprofile]",
        edited=".notice",
        withheld='.post.deleted, .post-notice:is(.unapproved, .deleted), p.rules a[href*="i=queue"]',
        quote=_ANY_QUOTE,
        unread=".codebox, .inline-attachment",
        permalink="viewtopic.php?p={id}#p{id}",
    ),
    Engine(
        "phpBB",  # in the style subsilver2, which is made of tables
        sign="#wrapheader ~ #wrapcentre",
        post="table.tablebg",
        id_prefix="p",
        anchor="a[name^=p]",
        author=(".postauthor",),
        body=("div.postbody",),  # the signature is a second one
        edited=".postbody ~ span.gensmall, .postbody ~ .tablebg .row3 > span.gensmall",
        withheld=".postapprove",
        quote=_ANY_QUOTE,
        unread=".codetitle, .codecontent, .attachtitle, .attachcontent",
        permalink="viewtopic.php?p={id}#p{id}",
    ),
    Engine(
        "XenForo",
        sign="html#XF, html[data-xf], html[data-app=public]",
        post=".message--post, .message[data-content^=post-], .js-post, [id^=js-post-]",
        id_prefix="(?:js-)?post-",
        anchor=".u-anchorTarget",
        author_attribute="data-author",
        author=(
            ".message-name .username",
            ".MessageCard__user-info__name",
            ".message-articleUserInfo .username, .message-attribution-user .username",
            ".message-name",
        ),
        body=(".message-body .bbWrapper", ".message-body"),
        time=(".message-attribution time[datetime], .MessageCard__date-created time[datetime]", "time[datetime]"),
        edited=".message-lastEdit",
        withheld=".message--deleted, .messageNotice--deleted, .messageNotice--moderated",
        quote=".bbCodeBlock--quote",
        signature=".message-signature",
        unread=".bbCodeBlock, .embed",
        folded=".js-nested-reply-label:not(.hidden)",
        permalink="{topic}/post-{id}",
        next_page="[rel~=next], a.pageNav-jump--next",
    ),
    Engine(
        "XenForo 1",
        sign="html#XenForo",
        post=".message[id^=post-], .messageSimple[id^=post-]",
        id_prefix="post-",
        author_attribute="data-author",
        author=(".messageUserInfo .username", ".username"),
        body=(".messageText",),
        time=(".datePermalink [data-time]", "abbr[data-time]:not(.messageUserInfo *, .likesSummary *)"),
        edited=".editDate",
        withheld=".message.deleted, .deletedNotice, .moderatedNotice",
        quote=".bbCodeQuote",
        unread=".bbCodeBlock",
        permalink="posts/{id}/",
    ),
    Engine(
        "vBulletin",
        sign=_VBULLETIN,
        post=":is(.postcontainer, .postbit, .postbitlegacy, .postbitim, #posts > li)[id^=post_]",
        id_prefix="post_|post_message_",
        body_with_id="[id^=post_message_]",
        author=(".username_container .username", ".username"),
        body=(".postcontent:not(.lastedited)", "[id^=post_message_]"),
        edited=".lastedited",
        withheld=f".postbitdeleted, .postfoot :is(.moderated, .deleted), {_VBULLETIN_FLAGS}",
        quote=_ANY_QUOTE,
        signature=".signaturecontainer",
        unread=".bbcode_description, .bbcode_code, .attachments",
        permalink="showthread.php?p={id}#post{id}",
    ),
    Engine(
        "vBulletin 3",
        sign=_VBULLETIN,
        post=":is(table, div, li, article)[id^=post]:not([id^=post_message]), div[id^=edit]",
        id_prefix="post_?|edit|post_message_",
        body_with_id="[id^=post_message_]",
        author=(".bigusername", "[id^=postmenu_]:not([id$=_menu])", ".username"),
        body=("[id^=post_message_]",),
        edited="[id^=td_post_] .smallfont > em",
        withheld=f'img[src*="misc/moderated."], img[src*="misc/trashcan"], a[href*="=managepost"], {_VBULLETIN_FLAGS}',
        quote=f'div[style^="margin:20px"], div[style^="margin: 20px"], td.alt2, .panel, {_ANY_QUOTE}',
        unread="div.smallfont, div.smallfont + :is(table, div)",  # a heading such as "Quote:", and its box
        first_post='a[id^=postcount][name="1"]',
        permalink="showthread.php?p={id}#post{id}",
    ),
    Engine(
        "vBulletin 5",
        sign=_VBULLETIN,
        post="li.b-post",
        id_prefix="post|",
        anchor="a.anchor",
        author=(".userinfo .author a", ".author strong", ".author"),
        body=(".js-post__content-text", ".post-content-text"),
        time_attribute="data-node-publishdate",
        time=(".b-post__timestamp time[datetime]",),
        edited=".b-post__edit",
        withheld=".b-post--deleted, .b-post--unapproved, .b-post--spam",
        quote=_ANY_QUOTE,
        signature=".post-signature",
        unread=".bbcode_description, .bbcode_code",
        permalink="{topic}?p={id}#post{id}",
        next_page="[rel~=next]:not(.h-disabled)",
    ),
    Engine(
        "Invision",
        sign="body.ipsApp",
        post="[id^=elComment_]:not(.ipsEntry)",
        id_prefix="elComment_",
        author=(
            '.cAuthorPane_author a[href*="profile"]',
            "aside .cAuthorPane_author",
            ".cAuthorPane_author",
            ".ipsComment_author a.ipsType_break",
        ),
        body=("[data-role=commentContent]", ".cPost_contentWrap > .ipsType_richText"),
        time=(".ipsComment_meta time[datetime]", "time[datetime]"),
        edited=_INVISION_EDIT,
        withheld="[id^=elComment_].ipsModerated",
        quote=".ipsQuote",
        signature="[data-role=memberSignature]",
        unread=f"{_INVISION_EDIT}, .ipsHide",
        first_post="[data-first-post=true]",
        permalink="{query}do=findComment&comment={id}",
        next_page="link[rel~=next], li:not(.ipsPagination_inactive) > a[rel~=next]",
    ),
    Engine(
        "Invision 5",
        sign="body.ipsApp",
        post=".ipsEntry[id^=elComment_]",
        id_prefix="elComment_",
        author=('.ipsEntry__username a[href*="profile"]', ".ipsEntry__username", ".ipsUsername"),
        body=("[data-role=commentContent]", ".ipsEntry__post > .ipsRichText"),
        time=(".ipsEntry__date time[datetime]", "time[datetime]"),
        edited="[data-excludequote], .ipsEdited",
        withheld=".ipsEntry:is(.ipsModerated, .ipsEntry--moderated)",
        quote=".ipsQuote",
        signature="[data-role=memberSignature], .ipsEntry__signature",
        unread="[data-excludequote], .ipsEdited, .ipsHide",
        first_post="[data-first-post=true]",
        permalink="{query}do=findComment&comment={id}",
        next_page="link[rel~=next], li:not(.ipsPagination__inactive) > a[rel~=next]",
    ),
    Engine(
        "SMF",
        sign='#quickModForm, script[src*="Themes/default/script"], link[href*="Themes/default/css/"]',
        post=":is(#quickModForm, #forumposts) :is(.windowbg, .windowbg2, .approvebg, [id^=msg]:is(div, article))"
        ":not([id^=msg_]), .post_wrapper",
        id_prefix="msg_?|subject_",
        anchor="[id^=subject_], [id^=msg_]",
        body_with_id=".inner[id^=msg_], div.post[id^=msg_]",
        author=(
            '.poster h4 a[href*="profile"]',
            ".poster h4",
            ":is(td[rowspan], .poster_info) > :is(b, strong)",
            '.poster a[href*="action=profile"]',
        ),
        body=(".inner[id^=msg_]", ".post > .inner", "div.post"),
        edited="[id^=modified_] > *",
        withheld=".approvebg, .approvebg .post_wrapper, .approve_post",
        quote=_ANY_QUOTE,
        unread=".codeheader, .code, .phpcode, .sp-wrap",
        permalink="index.php?msg={id}",
    ),
    Engine(
        "MyBB",
        sign='script[src*="jscripts/general.js"], input[name=my_post_key], link[href*="cache/themes/theme"]',
        post=":is(.post, table, #posts > *)[id^=post_]",
        id_prefix="post_|pid_",
        body_with_id="[id^=pid_]",
        author=(
            ".author_information .largetext",
            "strong > .largetext",
            ".post_author .largetext, .author_information strong",
            '.post_author :is(a[href*="action=profile"], a[href*="user-"])',
        ),
        body=("[id^=pid_]", ".post_body"),
        edited="[id^=edited_by_] > *, .edited_post",
        withheld=".unapproved_post, .deleted_post, .deleted_post_hidden, td.trow_shaded",
        quote=_ANY_QUOTE,
        unread=".codeblock",
        permalink="showthread.php?pid={id}#pid{id}",
        next_page="link[rel~=next], .pagination:not(.pagination_breadcrumb) a.pagination_next",
    ),
    Engine(
        "NodeBB",
        sign='script[src*="nodebb.min.js"], [component=navbar], [component="navbar/title"], [component^="sidebar/"]',
        post="[component=post]",
        id_prefix=".*/post/|",
        anchor='a:is(.post-index, .permalink, .timeago):not([component="post/parent"] *)',
        author_attribute="data-username",
        author=("[itemprop=author] meta[itemprop=name]", "a[itemprop=author], [itemprop=author] > a"),
        body=('[component="post/content"]',),
        time_attribute="data-timestamp",
        time=("meta[itemprop=datePublished]", "a.timeago:not(.hidden), .permalink .timeago"),
        edited='[component="post/edit-indicator"]:not(.hidden)',
        withheld="[component=post].deleted",
        signature='[component="post/signature"]',
        unread=".link-preview, .card",
        first_post='[component=post][data-index="0"]',
        permalink="{root}/post/{anchor}",
        next_page="link[rel~=next], .pagination li.next:not(.disabled, .pe-none) > a",
    ),
)
UNKNOWN = Engine("a forum that [thread.selectors] describes", NOTHING, NOTHING, (), (), quote=_ANY_QUOTE)


def with_selectors(engine: Engine, given: Selectors) -> Engine:
    """The engine, with each selector that the host has given in place of its own."""
    return replace(
        engine,
        post=given.post or engine.post,
        anchor=given.id or engine.anchor,
        body_with_id=NOTHING if given.post else engine.body_with_id,
        author=(given.author,) if given.author else engine.author,
        author_attribute="" if given.author else engine.author_attribute,
        body=(given.body,) if given.body else engine.body,
        quote=given.quote or engine.quote,
        signature=given.signature or engine.signature,
        time=(given.time,) if given.time else engine.time,
        time_attribute="" if given.time else engine.time_attribute,
        next_page=given.next or engine.next_page,
        given=given,
    )
