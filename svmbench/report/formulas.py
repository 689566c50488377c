"""TeX formulas as inline SVG outlines, which need no script, network or installed font."""

from functools import cache
from html import escape

from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextPath

from svmbench.errors import InputError

UNITS = 200  # path coordinates to the em; whole numbers at this size look exact
SCALE = 1.08  # Computer Modern looks smaller than the text around it
COMMANDS = {Path.MOVETO: "M", Path.LINETO: "L", Path.CURVE3: "Q", Path.CURVE4: "C"}


@cache
def typeset(tex: str) -> str:
    """An <svg> that sits on the baseline of the text around it and takes its size and colour."""
    source = " ".join(tex.split())
    try:
        path = TextPath((0, 0), f"${source}$", size=UNITS, prop=FontProperties(math_fontfamily="cm"))
    except ValueError as error:
        raise InputError(f"Cannot typeset ${source}$. Use the part of TeX that matplotlib's mathtext knows.") from error
    points = path.vertices[path.codes != Path.CLOSEPOLY]
    (left, bottom), (right, top) = points.min(axis=0, initial=0) - 4, points.max(axis=0, initial=0) + 4
    outline = "".join(
        COMMANDS[code] + " ".join(f"{x:.0f} {-y:.0f}" for x, y in vertices.reshape(-1, 2)) if code in COMMANDS else "Z"
        for vertices, code in path.iter_segments(simplify=False)
    )
    em = SCALE / UNITS
    return (
        f'<svg class="formula" role="math" aria-label="{escape(source)}" '
        f'viewBox="{left:.0f} {-top:.0f} {right - left:.0f} {top - bottom:.0f}" '
        f'style="width:{(right - left) * em:.2f}em;vertical-align:{bottom * em:.2f}em"><path d="{outline}"/></svg>'
    )
