"""Self-contained HTML pages: no script, and nothing loaded from another file or host.

Plain strings are escaped. What these functions return is `Markup`, which is not escaped again.
"""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterable, Sequence
from typing import Literal

from markupsafe import Markup

_CSS = """
body { font: 16px/1.5 system-ui, sans-serif; color: #222; background: #fff;
       max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.7rem; line-height: 1.2 }
h2 { font-size: 1.25rem; margin-top: 2.2rem; border-bottom: 1px solid #ddd }
.scroll { overflow-x: auto }
table { border-collapse: collapse; margin: 1rem 0; font-size: .88rem;
        font-variant-numeric: tabular-nums }
th, td { text-align: left; vertical-align: top; padding: .35rem .7rem;
         border-bottom: 1px solid #e4e4e4 }
th { border-bottom: 2px solid #999 }
figure { margin: 1.5rem 0; break-inside: avoid }
img { max-width: 100% }
figcaption, small { color: #555; font-size: .88rem }
.badge { padding: .1rem .5rem; border-radius: .6rem; white-space: nowrap }
.good { background: #d7f2e6; color: #00543c }
.bad { background: #fde0cf; color: #7d3300 }
.neutral { background: #e9e9e9; color: #333 }
"""


def page(title: str, blocks: Iterable[str]) -> str:
    """A whole document, to be written as UTF-8."""
    template = Markup(
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<link rel="icon" href="data:,">\n<title>{0}</title>\n<style>{1}</style>\n</head>\n'
        "<body>\n<h1>{0}</h1>\n{2}\n</body>\n</html>\n"
    )
    return str(template.format(title, Markup(_CSS), Markup("\n").join(blocks)))


def heading(text: str) -> Markup:
    """The title of a section."""
    return Markup("<h2>{}</h2>").format(text)


def paragraph(text: str) -> Markup:
    """Running text."""
    return Markup("<p>{}</p>").format(text)


def badge(text: str, tone: Literal["good", "bad", "neutral"]) -> Markup:
    """A coloured label, for a verdict in a table."""
    return Markup('<span class="badge {}">{}</span>').format(tone, text)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Markup:
    """A table that scrolls sideways on a narrow screen."""

    def row(tag: str, cells: Sequence[object]) -> Markup:
        inner = Markup().join(Markup("<{0}>{1}</{0}>").format(tag, cell) for cell in cells)
        return Markup("<tr>{}</tr>\n").format(inner)

    return Markup('<div class="scroll"><table>\n{}{}</table></div>').format(
        row("th", header), Markup().join(row("td", cells) for cells in rows)
    )


def image(png: bytes, caption: str) -> Markup:
    """An embedded PNG with its caption, whose first sentence is also the alternative text."""
    return Markup(
        '<figure><img src="data:image/png;base64,{}" alt="{}"><figcaption>{}</figcaption></figure>'
    ).format(b64encode(png).decode("ascii"), caption.partition(". ")[0], caption)
