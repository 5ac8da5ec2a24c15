import pytest

from mailbot.read import read_mail
from mailbot.read.mail import Mail
from mailbot.read.markup import is_red

REDS = ["red", "RED", "darkred", "#f00", "FF0000", "#cc0000", "#990000", "#C00000", "#ff2600", "#e02e2b", "#ff3b30"]
REDS += ["rgb(200, 38, 19)", "rgb(237,92,87)", "rgb(100% 0% 0%)", "rgba(255,0,0,1)", "hsl(0, 100%, 50%)", "#e74c3c"]
OTHERS = ["", "orange", "pink", "brown", "orangered", "#ff9900", "#ff6600", "#ea9999", "#ff00ff", "#ff1493", "#8b4513"]
OTHERS += ["#a52a2a", "#a0522d", "#000", "#200000", "rgba(255,0,0,0)", "rgb(255,0)", "rgb(a,b,c)", "hsl(30,100%,50%)"]
CITED = "<div>On 1/2/26 09:15, un@example.org wrote:</div><blockquote type=cite>vote Carl</blockquote>"


def read(markup: str) -> Mail:
    return read_mail(f"Content-Type: text/html; charset=utf-8\n\n{markup}".encode())


@pytest.mark.parametrize("colour", REDS + OTHERS)
def test_which_colours_are_red(colour: str) -> None:
    assert is_red(colour) == (colour in REDS)


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<font color="#ff0000">a</font> b', "<a> b"),
        ('<div style="COLOR: red"><b>a</b><br>b</div>', "<a>\n<b>"),
        ("<font color=red>a</font> <font color=red>b</font>", "<a b>"),
        ('<font color=red>a <span style="color:black">b</span> c</font>', "<a> b <c>"),
        ('<font color=red><span style="color:inherit">a</span></font>', "<a>"),
        ('<font color=red style="color:blue">a</font>', "a"),
        ('<span style="background-color:red;border-color:red">a</span>', "a"),
        ('<style>.x{color:red} .y{color:blue}</style><p class="y x">a</p><p class=x>b</p>', "a\n\n<b>"),
        ('<style>#x{color:red!important}</style><p id=x style="color:blue">a</p>', "<a>"),
        ("<style>@media print{p{color:red}}</style><p>a</p>", "a"),
        ("a<font color=red> <br></font>", "a"),
    ],
)
def test_red_is_marked_on_each_line(markup: str, expected: str) -> None:
    assert read(markup).text == expected.replace("<", "[color=red]").replace(">", "[/color]")


@pytest.mark.parametrize(
    ("opening", "kind"),
    [
        ("s", "struck"),
        ("del", "struck"),
        ('span style="text-decoration: underline line-through"', "struck"),
        ("span class=gone", "struck"),
        ("span hidden", "hidden"),
        ('span style="display:none"', "hidden"),
        ('span style="visibility:hidden"', "hidden"),
        ('span style="font-size:0px"', "hidden"),
        ('span style="opacity:0"', "hidden"),
        ('span style="max-height:0;overflow:hidden"', "hidden"),
    ],
)
def test_struck_and_hidden_text_is_left_out(opening: str, kind: str) -> None:
    sheet = "<style>.gone{text-decoration-line:line-through}</style>"
    mail = read(f"{sheet}vote <{opening}><b>Carl</b></{opening.split()[0]}> Chloe")
    assert (mail.text, [(item.kind, item.text) for item in mail.skipped]) == ("vote Chloe", [(kind, "Carl")])


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<div>vote\n&nbsp;Chloe</div><div><br></div><div>final</div>", "vote Chloe\n\nfinal"),
        ("<p class=MsoNormal>a</p><p class=MsoNormal>b</p>", "a\nb"),
        ("<ul><li>a<li>b</ul><table><tr><td>c<td>d</table>", "a\nb\nc d"),
        ("<pre>a\nb</pre>", "a\nb"),
        ('vote <a href="https://example.org/Carl">Chloe</a>', "vote Chloe"),
        ("<title>a</title><script>b</script><!-- c -->d", "d"),
        ('<div style="font-size:0"><div style="font-size:0.9em">a</div></div>', "a"),
        ("a<s>b<br></s>c", "a\nc"),
        ("a<br><font color=red>&gt; b</font><br>c", "a\n\nc"),
    ],
)
def test_lines_are_as_the_sender_saw_them(markup: str, expected: str) -> None:
    mail = read(markup)
    assert (mail.text, mail.wrapped) == (expected, False)


@pytest.mark.parametrize(
    "markup",
    [
        '<blockquote style="margin:0 0 0 40px;border:none;padding:0px">vote Chloe</blockquote>',
        '<blockquote class="webkit-indent-blockquote"><blockquote style="margin:0 0 0 40px">vote Chloe',
        '<blockquote style="margin-top:0;margin-bottom:0"><div>vote Chloe</div></blockquote>',
        '<BLOCKQUOTE dir=ltr style="MARGIN-RIGHT: 0px">vote Chloe</BLOCKQUOTE>',
        f"<blockquote><p>vote Chloe</p></blockquote>{CITED}",
        '<div class="gmail_quote"><div dir="auto">vote Chloe</div></div>',
        '<div class="yahoo_quoted">vote Chloe</div>',
        '<div class="protonmail_quote">vote Chloe<br>Nora wrote:<br>vote Carl</div>',
        'vote Chloe<div class="gmail_quote">vote Carl</div>',
        "vote Chloe<blockquote>vote Carl</blockquote>",
        'vote Chloe<blockquote style="margin-left:5px;border-left:2px solid #000">vote Carl</blockquote>',
        'Nora wrote:<blockquote style="margin:0 0 0 40px">vote Carl</blockquote>vote Chloe',
    ],
)
def test_an_indent_is_writing_and_a_quote_is_not(markup):
    assert read(markup).text == "vote Chloe"


def test_thunderbirds_indent_in_a_new_mail():
    raw = b"Content-Type: text/html\nUser-Agent: Mozilla Thunderbird\n\n<blockquote>vote Chloe</blockquote>"
    assert read_mail(raw).text == "vote Chloe"


def test_bold_is_kept_on_a_vote_alone():
    markup = 'I <b>really</b> think so <span style="font-weight:700">vote <i>Chloe</i></span> now'
    assert read(markup).text == "I really think so **vote Chloe** now"
