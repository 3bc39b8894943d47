"""Showing an answer as Jupyter did, with no script and nothing from elsewhere. nh3 decides what markup survives."""

import functools
import html
import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote

import nh3
from markupsafe import Markup

from eigengrade.results import Part

MATH_TAGS = {
    *("math", "mi", "mn", "mo", "ms", "mtext", "mspace", "mrow", "mfrac", "msqrt", "mroot", "mstyle", "mpadded"),
    *("mphantom", "menclose", "msub", "msup", "msubsup", "munder", "mover", "munderover", "mmultiscripts"),
    *("mprescripts", "mtable", "mtr", "mtd"),
}
MATH_ATTRIBUTES = {
    *("display", "mathvariant", "stretchy", "fence", "separator", "accent", "accentunder", "form", "linethickness"),
    *("columnalign", "displaystyle", "scriptlevel", "movablelimits", "largeop", "lspace", "rspace", "notation"),
}
CELL_ATTRIBUTES = {"colspan", "rowspan", "align"}
NEVER_SHOWN = re.compile(r"<(script|iframe|object|embed|video|audio|svg|canvas)\b", re.IGNORECASE)
_PICTURE = re.compile(r"data:image/(png|jpeg|gif|webp|svg\+xml);base64,[A-Za-z0-9+/=\s]+")
_BRACKETED_MATH = re.compile(r"(`+).*?\1|\\\\?\((.+?)\\\\?\)|(?<!\\)\\\[(.+?)\\\]", re.DOTALL)


def render(parts: Iterable[Part]) -> Markup:
    return Markup('<div class="rendered">{}</div>').format(Markup().join(map(_part, parts)))


def render_markdown(text: str) -> Markup:
    return render([Part("markdown", text)])


def numbered(source: str) -> Markup:
    """Code with its lines' numbers, which messages cite."""
    lines = html.escape(source).replace("\n", "</span>\n<span>")
    return Markup(f'<pre class="code"><span>{lines}</span></pre>')


def _part(part: Part) -> Markup:
    match part.kind:
        case "markdown":
            return _sanitised(_markdown().render(_BRACKETED_MATH.sub(_with_dollars, part.content)), part.images)
        case "html":
            return _sanitised(part.content, {})
        case "code":
            return numbered(part.content)
        case "image" if _PICTURE.fullmatch(part.content):
            return Markup('<img alt="A picture in the notebook" src="{}">').format(part.content)
        case "text" | "error":
            return Markup('<pre class="{}">{}</pre>').format("bad" if part.kind == "error" else "output", part.content)
    return _notice(part.content if part.kind == "notice" else "A picture is damaged, and is not shown.")


def _sanitised(markup: str, images: dict[str, str]) -> Markup:
    notices = [f"A <{tag}> element is not shown." for tag in dict.fromkeys(map(str.lower, NEVER_SHOWN.findall(markup)))]

    def keep(tag: str, attribute: str, value: str) -> str | None:
        if attribute == "href":
            return value if value.lower().startswith(("http://", "https://", "mailto:")) else None
        if attribute != "src":
            return value
        name = unquote(value).replace("\\", "/").removeprefix("./")
        paths = [path for path in images if f"/{path}".endswith(f"/{name}")]
        paths = paths or [path for path in images if path.rpartition("/")[2] == name.rpartition("/")[2]]
        if _PICTURE.fullmatch(address := images[paths[0]] if paths else value):
            return address
        why = "it is on the web" if value.startswith(("http", "//")) else "it was not handed in, or is too large"
        notices.append(f"The picture {name[:200]} is not shown: {why}.")
        return None

    attributes = {
        "img": {"src", "alt", "width"},
        "a": {"href"},
        "ol": {"start"},
        "td": CELL_ATTRIBUTES,
        "th": CELL_ATTRIBUTES,
    }
    cleaned = nh3.clean(
        markup,
        tags=nh3.ALLOWED_TAGS - {"area", "map", "header", "footer", "nav", "article", "aside"} | MATH_TAGS | {"tfoot"},
        attributes=attributes | dict.fromkeys(MATH_TAGS, MATH_ATTRIBUTES) | {"mspace": {"width"}},
        attribute_filter=keep,
        url_schemes={"http", "https", "mailto", "data", "attachment", "file", "c"},
    )
    return Markup(cleaned) + Markup().join(map(_notice, notices))


def _notice(text: str) -> Markup:
    return Markup('<p class="notice">{}</p>').format(text)


def _with_dollars(match: re.Match[str]) -> str:
    return match[0] if match[1] else f"${match[2].strip()}$" if match[2] else f"$${match[3]}$$"


def _math(latex: str, options: dict[str, Any]) -> str:
    from latex2mathml.converter import convert

    latex = re.sub(r"\\(begin|end)\{(aligned|align|gather|eqnarray)\*?\}", r"\\\1{align*}", latex)
    latex = re.sub(r"\\(begin|end)\{equation\*?\}", "", latex)
    try:
        return convert(latex, display="block" if options.get("display_mode", True) else "inline")
    except Exception:  # shown as typed, as MathJax does with what it cannot read
        return f"<code>{html.escape(latex)}</code>"


@functools.cache
def _markdown() -> Any:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.amsmath import amsmath_plugin
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.use(dollarmath_plugin, double_inline=True, allow_labels=False, renderer=_math)
    parser.use(amsmath_plugin, renderer=lambda latex: _math(latex, {}))
    vars(parser)["validateLink"] = lambda address: True  # left to the sanitiser, which says what it drops
    return parser
