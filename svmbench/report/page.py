"""Markdown made into the body of a self-contained page."""

from base64 import b64encode
from collections.abc import Mapping
from typing import Any

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from svmbench.report.formulas import typeset

SHORT_CELL = 18  # bytes, so six Chinese characters; such a cell is kept on one line


def parser() -> MarkdownIt:
    """CommonMark with tables and TeX between dollars. HTML in the source stays text."""
    return MarkdownIt("commonmark", {"html": False}).enable("table").use(dollarmath_plugin, allow_labels=False)


def to_html(markdown: str, images: Mapping[str, str]) -> str:
    """The body of the page, with formulas typeset and the SVG `images` (by their address) embedded."""

    def image(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
        token = tokens[index]
        if svg := images.get(token.attrs["src"]):
            token.attrs["src"] = f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
        return renderer.image(tokens, index, options, env)

    def cell(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
        if len(tokens[index + 1].content.encode()) <= SHORT_CELL:
            tokens[index].attrs["class"] = "short"
        return renderer.renderToken(tokens, index, options, env)

    converter = parser()
    converter.add_render_rule("td_open", cell)
    converter.add_render_rule("image", image)
    converter.add_render_rule("math_inline", lambda _, tokens, index, *rest: typeset(tokens[index].content))
    converter.add_render_rule(
        "math_block", lambda _, tokens, index, *rest: f'<div class="display">{typeset(tokens[index].content)}</div>\n'
    )
    return converter.render(markdown)
