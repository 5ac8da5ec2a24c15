"""Explain why a page has no posts: a bot check, a login wall, a removed topic, a list of topics, or unknown markup."""

import re
from collections import Counter

from selectolax.lexbor import LexborHTMLParser, LexborNode

from mailbot.channels.forum.topic.engines import ENGINES
from mailbot.channels.forum.topic.markup import Ancestors, attribute, printable, select
from mailbot.errors import ForumTrouble
from mailbot.model.values import NO_SELECTORS, Selectors

_BY_HAND = "save its pages in your browser and use `mailbot count`"
CHALLENGE = f"asks for proof that its visitor is a person. Ask the forum's admin to let mailbot in, or {_BY_HAND}."
LOGIN = f"asks for a login. Put a member's cookie in a cookie file, or renew it if it has lapsed; or {_BY_HAND}."
MOVED = "The topic may have been moved or deleted. Check its address in a browser."
PRIVATE = "is a private message or a member's page, and not a topic. Give the address of an ordinary topic."
CHANGED = (
    "Its theme may have changed. Use the forum's default theme, describe this one under [thread.selectors] in the "
    'game file, or paste its count under "votes:".'
)

_CHALLENGE_PARTS = """#challenge-form, #challenge-running, #challenge-error-text, #cf-challenge-running,
    .cf-browser-verification, #anubis_challenge, #px-captcha, #ddg-captcha, iframe[src*="captcha-delivery.com"],
    iframe[src*=_Incapsula_Resource]"""
_CHALLENGE_TITLE = re.compile(r"(?i)just a moment|attention required|not a bot|ddos|security check|captcha")
_CHALLENGE_WORDS = re.compile(
    r"(?i)checking your browser|verify(?:ing)? (?:that )?you are (?:a )?human|not a (?:ro)?bot|human verification"
)
_LOGIN_PAGES = """body#phpbb form#login, [data-template=login], form#pageLogin, [data-pagecontroller=login],
    .template-login, form#frmLogin, :is(.standard_error, .panel) input[name=vb_login_password]"""
_LOGIN_WORDS = re.compile(
    r"(?i)(?:must|need to|have to|requires you to) (?:be )?(?:registered (?:and|or) )?(?:log|sign)(?:ged|ed)?[ -]?in"
    r"(?! to (?:post|reply|comment|vote))|you are (?:either )?not logged in|(?:log|sign) ?in to (?:view|see|read)"
)
_LOGIN_TITLE = re.compile(r"(?i)\b(?:log|sign)[ -]?in\b")
_FORBIDDEN_WORDS = re.compile(r"(?i)(?:do not|don't) have (?:the )?permission to (?:view|access)|not authori[sz]ed to")
_REMOVED_WORDS = re.compile(
    r"(?i)(?:topic|thread|discussion|page)\b[^.]{0,60}?(?:not exist|n't exist|not be found|not found|no longer exists"
    r"|been (?:deleted|removed)|either missing)|(?:invalid|no) thread specified|could not locate the item"
)
_TOPIC_PAGES = """.section-viewtopic, [data-template^=thread_view], .thread_view, [data-pagecontroller=topic],
    .template-topic, #posts, #forumposts, .thread-view"""
_TOPIC_LISTS = """.section-viewforum, .section-index, .section-search, .topiclist, a.topictitle, a.forumlink,
    [data-template^=forum_], .structItem--thread, .node--forum, .discussionListItem, .nodeList, .threadbit,
    #threadslist, #forums, [id^=thread_title_], tbody[id^=collapseobj_forumbit],
    .topic-list, .forum-list-container, [data-pagecontroller=forums], [data-pagecontroller=index], #messageindex,
    #boardindex_table, [id^=tid_], tbody[id^=cat_], .template-category, .template-categories, .template-recent,
    [component="category/topic"]"""
_MEMBERS_PAGES = ".section-posting, .section-ucp, .section-mcp, .section-memberlist"
_MARGINS = """header, nav, aside, footer, dialog, #header, #footer, .modal, .ipsMenu, [hidden], [style*="display:none"],
    [style*="display: none"]"""
# Where a theme keeps a login box that is on every page. A name such as "with-sidebar" may also wrap all the posts.
_LOGIN_BOXES = f"""{_MARGINS}, #quick_login, #guest_form, #navbar_loginform, #loginBar, :is([id*=header i],
    [class*=header i], [id*=sidebar i], [class*=sidebar i], [class*=navbar i], [class*=dropdown i]):not(html, body)"""
_POST_CLASS = re.compile(r"(?i)(?<![a-z])(?<!last[-_])(?:post|message|msg|comment|reply|entry)")
_POST_ID = re.compile(r"(?i)(?:p|post|msg|message|comment)[-_]?[0-9]+")
_SHORT = 1500  # characters of text, outside links, forms and margins, on a page that is only a notice


class _Contents:
    """What a page says, and whether it looks like a topic of some engine."""

    def __init__(self, markup: str) -> None:
        self.document = document = LexborHTMLParser(markup)
        self.has_challenge_script = any("_cf_chl_opt" in script.text() for script in document.css("script"))
        self.engine = next((engine for engine in ENGINES if self.has(engine.sign)), None)
        self.title = printable(" ".join(node.text(deep=False) for node in document.css("title, h1, h2")[:5]))
        margins = Ancestors(document.css(_LOGIN_BOXES))
        self.has_password_form = any(margins.around(box) is None for box in document.css("input[type=password i]"))
        aside = Ancestors(document.css(f"{_MARGINS}, head, script, style, template, a, select, label, button"))
        nodes = document.root.traverse(include_text=True) if document.root else ()
        texts = [node for node in nodes if node.is_text_node and (node.text_content or "").strip()]
        texts = [node for node in texts if aside.around(node) is None]
        self.text = printable(" ".join(node.text_content or "" for node in texts))
        parts = {node.mem_id: node for node in document.css("[class], [id], article") if _names_a_post(node)}
        around = Ancestors(parts.values())
        with_text = [parts[key] for key in {around.around(node) for node in texts} if key is not None]
        kinds = Counter((node.tag, attribute(node, "class")) for node in with_text)
        numbered = any(_POST_ID.fullmatch(attribute(node, "id")) for node in parts.values())
        self.has_posts = numbered or any(times > 1 for times in kinds.values())
        self.is_a_notice = len(self.text) < _SHORT and not self.has_posts

    def has(self, selector: str) -> bool:
        return self.document.root is not None and bool(select(self.document.root, selector))

    @property
    def is_challenge(self) -> bool:
        if self.has(_CHALLENGE_PARTS) or self.has_challenge_script:
            return True
        says_so = _CHALLENGE_TITLE.search(self.title) or _CHALLENGE_WORDS.search(f"{self.title} {self.text}")
        return bool(says_so) and self.is_a_notice and not self.engine and len(self.document.css("a[href]")) < 10

    @property
    def is_login_wall(self) -> bool:
        if self.has(_TOPIC_PAGES) and self.has_posts:
            return False
        if self.has(_LOGIN_PAGES) and not self.has(_TOPIC_LISTS):
            return True
        if self.has_posts or self.has(_TOPIC_LISTS):
            return False
        if self.has_password_form and _LOGIN_TITLE.search(self.title):
            return True
        return self.is_a_notice and bool(
            _LOGIN_WORDS.search(self.text) or (self.has_password_form and len(self.text) < _SHORT // 3)
        )


def _names_a_post(node: LexborNode) -> bool:
    named = _POST_CLASS.search(attribute(node, "class")) or _POST_ID.fullmatch(attribute(node, "id"))
    return node.tag == "article" or (bool(named) and node.tag not in ("html", "body"))


def is_challenge(markup: str) -> bool:
    return _Contents(markup).is_challenge


def held_for_approval(source: str, user: str) -> ForumTrouble:
    return ForumTrouble(
        f"{source} has put it in the queue for a moderator's approval, so nobody can read it yet. Have it approved, "
        f"and ask the admin to let {user} post without that."
    )


def no_topic(markup: str, source: str, selectors: Selectors = NO_SELECTORS) -> ForumTrouble:
    page, source = _Contents(markup), printable(source)
    if page.is_challenge:
        return ForumTrouble(f"{source} {CHALLENGE}")
    if page.has("meta[name=generator][content^=Discourse]"):
        fix = "Give the address of a topic, which holds /t/. To save one, add .json to that address."
        return ForumTrouble(f"{source} is a page of Discourse, whose HTML does not hold all the posts. {fix}")
    if page.is_a_notice and (_REMOVED_WORDS.search(f"{page.title}. {page.text}") or page.has(".template-404")):
        # SMF does not tell a guest whether a topic is missing or only for members.
        members = f" If a member can read it, the forum {LOGIN}" if page.has(_LOGIN_PAGES) else ""
        return ForumTrouble(f"{source} says that there is no such topic. {MOVED}{members}", gone=True)
    if page.is_login_wall:
        return ForumTrouble(f"{source} {LOGIN}")
    if page.is_a_notice and _FORBIDDEN_WORDS.search(page.text):
        fix = "Put the cookie of a member who may read it in a cookie file, or renew that login if it has lapsed."
        return ForumTrouble(f"{source} says that this visitor may not read the topic. {fix}")
    if page.engine and page.has(_MEMBERS_PAGES):
        fix = "Open the game's topic in a browser, and give its address or save that page."
        return ForumTrouble(f"{source} is a form or a member's page, and not a topic. {fix}", gone=True)
    if page.engine and page.has(_TOPIC_LISTS) and not page.has(_TOPIC_PAGES):
        fix = "Open the game's topic in a browser, and give its address. If you did, the topic may have been moved."
        return ForumTrouble(f"{source} is a list of topics or boards, and not a topic. {fix}", gone=True)
    if selectors.post:
        cause = "matches no element with an author or a text" if page.has(selectors.post) else "matches nothing"
        fix = "Check `post`, `author` and `body` against the page's HTML, and the topic's address in a browser."
        return ForumTrouble(f"{source} has no post that I can find: thread.selectors.post {cause}. {fix}", gone=True)
    if page.engine:
        moved = "" if page.has_posts else f"{MOVED} "
        name = page.engine.name
        return ForumTrouble(f"{source} is a page of {name} with no post that I can find. {moved}{CHANGED}", gone=True)
    return ForumTrouble(
        f"{source} is no topic of phpBB, XenForo, vBulletin, Invision, SMF, MyBB, NodeBB or Discourse. "
        + ("It seems to be a forum whose engine I do not know. " if page.has_posts else "Check the address. ")
        + "For an unknown engine, give `post`, `author` and `body` under [thread.selectors] in the game file, "
        'or paste its count to the bot under "votes:".'
    )
