"""What a phpBB 3.3 board makes of BBCode, and the parts of its pages, in the structure of the style prosilver."""

import re
from html import escape, unescape

TAG = re.compile(r"""\[(/?)(\*|[a-z]+)((?:[= ](?:"[^"\n]*"|[^\[\]\n])*)?)\]""", re.IGNORECASE)
ATTRIBUTE = re.compile(r"""(\w*)=(?:"((?:\\.|[^"])*)"|(.*?)(?= \w+=|\s*$))""")
URL = r"(?:(?:https?|ftp)://|www\.)[^\s<>\[\]\"]*[^\s<>\[\]\".,;:!?)']"
SMILEY = r"(?<![^\s.\]])(?::-?[D)(o?xP|]|;-?\)|8-\)|:(?:lol|oops|cry|evil|roll|shock|idea|!|\?):)(?![^\s.\[])"
EMOJI = "[\U0001f300-\U0001faff]"
NUMBERING = {"1": "decimal", "a": "lower-alpha", "A": "upper-alpha", "i": "lower-roman", "I": "upper-roman"}
BLOCKS = ("quote", "list", "*")
EDGE, BEGUN, ENDED = "\1", "\2", "\3"  # before either tag of a block, after its first, and after its last


def _text(text, smilies, links, root):
    def replace(match):
        found = escape(match[0], quote=False)
        if match.lastgroup == "url" and links:
            shown = match[0].removeprefix(root + "/")
            shown = shown if len(shown) <= 55 else f"{shown[:39]} ... {shown[-10:]}"
            return f"{_link(match[0])}{escape(shown)}</a>"
        if match.lastgroup == "smiley" and smilies:
            return f'<img class="smilies" src="./images/smilies/face.gif" alt="{found}">'
        if match.lastgroup == "emoji":
            return f'<img alt="{found}" class="emoji smilies" draggable="false" src="./{ord(found):x}.svg">'
        return "<br>\n" if found == "\n" else found

    return re.sub(f"(?P<url>\\b{URL})|(?P<smiley>{SMILEY})|(?P<emoji>{EMOJI})|[<>&\n]", replace, text)


def _link(url):
    return f'<a href="{escape(url if "://" in url else "http://" + url)}" class="postlink">'


def _quote(given):
    if not (who := escape(given.get("") or given.get("author", ""), quote=False)):
        return '<blockquote class="uncited"><div>'
    cite = more = ""
    if (id := given.get("user_id", "")).isdecimal():
        who = f'<a href="./memberlist.php?mode=viewprofile&amp;u={id}">{who}</a>'
    if (id := given.get("post_id", "")).isdecimal():
        cite = f' cite="./viewtopic.php?p={id}#p{id}"'
        more = f' <a href="./viewtopic.php?p={id}#p{id}" data-post-id="{id}"></a>'
    if (id := given.get("msg_id", "")).isdecimal():
        more = f' <a href="./ucp.php?i=pm&amp;mode=view&amp;p={id}" data-msg-id="{id}"></a>'
    if (at := given.get("time", "")).isdecimal():
        more += f'<span class="responsive-hide"><when {at}></span>'
    return f"<blockquote{cite}><div><cite>{who} wrote:{more}</cite>"


def _element(name, given, within):
    """The two ends of a tag in HTML, or None for what stays text."""
    value = given.get("", "")
    match name:
        case "b":
            return '<strong class="text-strong">', "</strong>"
        case "i":
            return '<em class="text-italics">', "</em>"
        case "u":
            return '<span style="text-decoration:underline">', "</span>"
        case "color" if re.fullmatch(r"#[0-9a-fA-F]{3,6}|[a-zA-Z]+", value):
            return f'<span style="color:{value}">', "</span>"
        case "size" if value.isdecimal():
            return f'<span style="font-size:{value}%;line-height:116%">', "</span>"
        case "url" if re.match(URL, value):
            return _link(value), "</a>"
        case "quote":
            return EDGE + _quote(given) + BEGUN, f"{EDGE}</div></blockquote>{ENDED}"
        case "list" if value in NUMBERING:
            return f'{EDGE}<ol style="list-style-type:{NUMBERING[value]}">{BEGUN}', f"{EDGE}</ol>{ENDED}"
        case "list":
            return f"{EDGE}<ul>{BEGUN}", f"{EDGE}</ul>{ENDED}"
        case "*" if "list" in within:
            return "<li>", f"{EDGE}</li>"
    return None


def render(markup, bbcode=True, smilies=True, links=True, root=""):
    """A time is left as <when SECONDS>, since each reader sees it in their own format."""
    out, stack, at = [], [], 0

    def close(depth):
        closed = stack[depth:]
        out.extend(end for _, _, end in reversed(closed))
        del stack[depth:]
        return [tag for tag in closed if tag[0] not in BLOCKS]

    def begin(*tags):
        stack.extend(tags)
        out.extend(start for _, start, _ in tags)

    def innermost(*names):
        return max((depth for depth, tag in enumerate(stack) if tag[0] in names), default=-1)

    while True:
        tag = TAG.search(markup, at) if bbcode else None
        within = [name for name, _, _ in stack]
        out.append(_text(markup[at : tag.start() if tag else None], smilies, links and "url" not in within, root))
        if not tag:
            break
        at, name = tag.end(), tag[2].lower()
        given = {key: re.sub(r"\\(.)", r"\1", quoted) or bare for key, quoted, bare in ATTRIBUTE.findall(tag[3])}
        inside, ending = re.match(rf"(?is)(.*?)(\[/{re.escape(name)}\]|\Z)", markup[at:]).groups()
        if tag[1] and name in within:
            begin(*close(depth := innermost(name))[name not in BLOCKS :])
        elif not tag[1] and name == "code":
            code, at = escape(inside.removeprefix("\n"), quote=False), at + len(inside + ending)
            box = f'<div class="codebox"><p>Code: <a href="#">Select all</a></p><pre><code>{code}</code></pre></div>'
            out.append(EDGE + box + ENDED)
        elif not tag[1] and name == "url" and not given and re.fullmatch(URL, inside):
            out.append(f"{_link(inside)}{escape(inside)}</a>")
            at += len(inside + ending)
        elif not tag[1] and (ends := _element(name, given, within)):
            depth = innermost("list") if name == "*" else innermost(*BLOCKS)
            styles = close(depth + 1) if name in BLOCKS else []
            is_too_deep = name == "quote" and within.count("quote") >= 3
            begin((name, "\4", "\5") if is_too_deep else (name, *ends), *styles)
        else:
            out.append(escape(tag[0], quote=False))
    close(0)
    html, count = "".join(out), 1
    while count:
        html, count = re.subn("\4[^\4\5]*\5", "", html)
    html = re.sub(f"((?:<br>\n)+){EDGE}</li>", lambda gap: "</li>" + gap[1].replace("<br>", ""), html)
    html = re.sub(f"{ENDED}(<br>\n){{1,2}}|{BEGUN}<br>\n|<br>\n{EDGE}", lambda gap: gap[0].replace("<br>", ""), html)
    return re.sub("[\1-\3]", "", html)


def plain(html):
    """The text as a reader sees it."""
    html = re.sub(r"<p>Code: .*?</p>", "", re.sub(r'<img[^>]* alt="(.*?)"[^>]*>', r"\1", html))
    html = re.sub(r"\n?(?:</?(?:blockquote|div|ul|ol)\b[^>]*>|</cite>|</li>)+\n?", "\n", html)
    return unescape(re.sub(r"<[^>]*>", "", html)).strip()


def link(href, text, more=""):
    return f'<a href="./{escape(href)}"{more and " " + more}>{text}</a>'


def who(member):
    kind = 'class="username-coloured" style="color: #00AA00;"' if member.moderator else 'class="username"'
    return link(f"memberlist.php?mode=viewprofile&u={member.id}", escape(member.name), kind)


def field(kind, name, value=None, checked=False):
    more = ("" if value is None else f' value="{escape(str(value))}"') + ' checked="checked"' * checked
    return f'<input type="{kind}" name="{name}"{more} />'


def hidden(fields):
    return "".join(field("hidden", name, value) for name, value in fields.items())


def select(name, values, chosen=None):
    options = (f'<option value="{value}"{" selected" * (value == chosen)}>{value}</option>' for value in values)
    return f'<select name="{name}" id="{name}">{"".join(options)}</select>'


def form(id, action, *parts):
    return f'<form id="{id}" method="post" action="{action and "./" + escape(action)}">{"".join(parts)}</form>'


def pagination(href, start, size, total):
    pages = [
        f'<li class="active"><span>{number}</span></li>'
        if at == start
        else f"<li>{link(href + f'&start={at}' * bool(at), number, 'class=button')}</li>"
        for number, at in enumerate(range(0, total, size), 1)
    ]
    if start:
        pages.insert(0, f'<li class="arrow previous">{link(f"{href}&start={start - size}", "", "rel=prev")}</li>')
    if start + size < total:
        pages.append(f'<li class="arrow next">{link(f"{href}&start={start + size}", "", "rel=next")}</li>')
    links = f"<ul>{''.join(pages)}</ul>" * (total > size)
    return f'<div class="pagination">{total} in all {links}</div>'


def profile(id, member):
    posts = link(f"search.php?author_id={member.id}&sr=posts", 3)
    return f"""<dl class="postprofile" id="profile{id}"><dt><div class="avatar-container"></div>{who(member)}</dt>
    <dd class="profile-posts"><strong>Posts:</strong> {posts}</dd>
    <dd class="profile-joined"><strong>Joined:</strong> <when 1500000000></dd></dl>"""


def content(text):
    """Of a post or a message, with what follows it."""
    html = f'<div class="content">{text.body}</div>'
    if text.edited:
        at, times = int(text.edited_at or text.at), max(text.edits, 1)
        html += f'<div class="notice">Last edited by {who(text.member)} on <when {at}>, {times} in all.</div>'
    if text.signed and text.member.signature:
        html += f'<div id="sig{text.id}" class="signature">{render(text.member.signature)}</div>'
    return html


def post(post, reader):
    href, notice = f"viewtopic.php?p={post.id}#p{post.id}", ""
    may_edit = reader and (reader is post.member or reader.moderator)
    edit = f"<li>{link(f'posting.php?mode=edit&p={post.id}', 'Edit')}</li>" if may_edit else ""
    if post.deleted or not post.approved:
        notice = f'<p class="post-notice {"deleted" if post.deleted else "unapproved"}"><strong>Hidden</strong></p>'
        notice = f'<form method="post" class="mcp_approve">{notice}</form>' if reader.moderator else notice
    folded = f'<div class="ignore" id="post_hidden{post.id}">Deleted</div>' * post.deleted
    style = ' style="display: none;"' * post.deleted
    return f"""<div id="p{post.id}" class="post has-profile bg2{" deleted" * post.deleted}"><div class="inner">
    {profile(post.id, post.member)}<div class="postbody">{folded}<div id="post_content{post.id}"{style}>
    <h3>{link(href, escape(post.subject))}</h3><ul class="post-buttons">{edit}</ul>
    <p class="author">{link(href, "", "class=unread")}<span class="responsive-hide">by
    <strong>{who(post.member)}</strong> &raquo; </span><time datetime="{post.iso}"><when {int(post.at)}></time></p>
    {notice}{content(post)}</div></div></div></div>"""


def row(copy):
    message, is_own = copy.message, copy.folder < 0
    href, when = f"ucp.php?i=pm&mode=view&f={copy.folder}&p={message.id}", f"<when {int(message.at)}>"
    title = link(href, escape(message.subject), 'class="topictitle"')
    cover = link(href, "", 'class="row-item-link"') * (copy.unread and not message.withdrawn)
    if message.withdrawn:
        href = f"ucp.php?i=pm&mode=compose&action=delete&p={message.id}"
        title = link(href, "Delete", 'class="topictitle"') + '<br /><span class="error">It was taken back.</span>'
    people = f"To {' '.join(map(who, message.recipients))}" if is_own else f"by {who(message.member)} &raquo; {when}"
    return f"""<li class="row bg1"><dl class="row-item pm_{"unread" if copy.unread else "read"}">
    <dt>{cover}<div class="list-inner">{title}<br /> {people} </div></dt>
    {f'<dd class="info"><span>Sent: {when}</span></dd>' * is_own}
    <dd class="mark">{field("checkbox", "marked_msg_id[]", message.id)}</dd></dl></li>"""


def message(copy):
    message, href = copy.message, f"ucp.php?i=pm&mode=compose&action=%s&f={copy.folder}&p={copy.message.id}"
    buttons = "".join(f"<li>{link(href % action, action)}</li>" for action in ("delete", "quote"))
    return f"""<div class="action-bar bar-top">{link(href % "reply", "Reply", "class=button")}</div>
    <div id="post-{message.id}" class="post pm has-profile"><div class="inner">{profile(message.id, message.member)}
    <div class="postbody"><h3 class="first">{escape(message.subject)}</h3><ul class="post-buttons">{buttons}</ul>
    <p class="author"><strong>Sent:</strong> <when {int(message.at)}> <br /><strong>From:</strong> {who(message.member)}
    <br /><strong>To:</strong> {"&nbsp; ".join(map(who, message.recipients))}&nbsp; </p>
    {content(message)}</div></div></div>"""


def review(texts):
    """What went before, under a message or a form."""
    each = (
        f"""<div class="post bg1"><div class="inner"><div class="postbody" id="pr{text.id}">
        <h3>{escape(text.subject)}</h3><p class="author">Sent: <strong><when {int(text.at)}></strong><br />
        by {who(text.member)}</p><div class="content">{text.body}</div></div></div></div>"""
        for text in texts
    )
    return f'<h3 id="review" class="review">Earlier</h3><div id="topicreview" class="topicreview">{"".join(each)}</div>'


def editor(error, subject, markup):
    switches = "".join(field("checkbox", f"disable_{name}") for name in ("bbcode", "smilies", "magic_url"))
    buttons = "".join(field("submit", name, name.title()) for name in ("save", "preview", "post"))
    return f"""<div class="panel" id="postingbox"><fieldset class="fields1">
    {error and f'<p class="error">{error}</p>'}{field("radio", "icon", 0, True)}{field("radio", "icon", 1)}
    {field("text", "subject", subject)}<textarea name="message" id="message">{escape(markup)}</textarea></fieldset>
    </div><fieldset class="submit-buttons">{buttons}</fieldset>
    <div class="panel" id="options-panel">{switches}{field("checkbox", "attach_sig", checked=True)}</div>"""


def page(section, body, member, sid, head=""):
    account = f"<li>{link('ucp.php?mode=login&redirect=index.php', 'Login')}</li>"
    if member:
        account = f"""<li id="username_logged_in"><div class="header-profile dropdown-container">
        <a href="./ucp.php" class="header-avatar"><span class="username">{escape(member.name)}</span></a>
        <ul class="dropdown-contents"><li>{link(f"memberlist.php?mode=viewprofile&u={member.id}", "Profile")}</li>
        <li>{link(f"ucp.php?mode=logout&sid={sid}", "Logout")}</li></ul></div></li>
        <li>{link("ucp.php?i=pm&folder=inbox", "Messages")}</li>"""
    return f"""<!DOCTYPE html><html dir="ltr" lang="en-gb"><head><meta charset="utf-8" />{head}<title>The board</title>
    </head><body id="phpbb" class="nojs notouch section-{section} ltr"><div id="wrap"><div id="page-header">
    <form action="./search.php" method="get" id="search">{field("search", "keywords")}</form>
    <ul id="nav-main">{account}</ul></div><div id="page-body" class="page-body" role="main">{body}</div>
    <div id="page-footer"></div></div></body></html>"""
