"""Pieces of HTML. Each escapes the text it is given.

An untrusted notebook keeps only style attributes and data-URI images, so nothing else is used.
Colours are inherited or translucent, which suits light and dark pages alike.
"""

import base64
import re
from collections.abc import Sequence
from html import escape

_RULE = "1px solid rgba(128,128,128,0.35)"
_TEXT = "text-align:left"
_LONG_WORD = re.compile(r"\S{17}")
# An untrusted notebook strips `overflow-wrap:anywhere`.
_BROKEN_TEXT = f"{_TEXT};word-break:break-all;min-width:9em"


def block(*pieces: str) -> str:
    # These classes stop a notebook from typesetting the text between two dollar signs.
    classes = "tex2jax_ignore mathjax_ignore"
    style = "max-width:900px;line-height:1.45;overflow-wrap:anywhere"
    return f'<div class="{classes}" style="{style}">{"".join(pieces)}</div>'


def paragraph(text: str, *, strong: bool = False) -> str:
    weight = ";font-weight:600" if strong else ""
    return f'<p style="margin:0 0 6px;padding:0;text-align:left{weight}">{escape(text)}</p>'


def data_uri(png: bytes) -> str:
    return "data:image/png;base64," + base64.b64encode(png).decode()


def image(png: bytes, description: str, width: int) -> str:
    source = data_uri(png)
    style = "display:block;max-width:100%;height:auto;margin:10px 0;border-radius:6px"
    return f'<img src="{source}" alt="{escape(description)}" width="{width}" style="{style}">'


def table(
    title: str, header: Sequence[str], rows: Sequence[Sequence[str]], text_columns: int
) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        # Long names and headings wrap, or they would push the last columns out of sight.
        number = "text-align:right;white-space:" + ("normal" if tag == "th" else "nowrap")
        shown = (
            f'<{tag} style="padding:4px 8px;border-bottom:{_RULE};'
            + (number if at >= text_columns else _BROKEN_TEXT if _LONG_WORD.match(cell) else _TEXT)
            + f'">{escape(cell)}</{tag}>'
            for at, cell in enumerate(cells)
        )
        return f'<tr style="background:transparent">{"".join(shown)}</tr>'

    caption_style = "caption-side:top;text-align:left;font-weight:600;padding:4px 8px;color:inherit"
    caption = f'<caption style="{caption_style}">{escape(title)}</caption>' if title else ""
    return (
        '<div tabindex="0" style="overflow-x:auto;margin:10px 0">'
        '<table style="border-collapse:collapse;'
        'table-layout:auto;margin:0;color:inherit;overflow-wrap:break-word">'
        f"{caption}<thead>{line('th', header)}</thead>"
        f"<tbody>{''.join(line('td', row) for row in rows)}</tbody></table></div>"
    )
