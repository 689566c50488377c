"""How numbers are written. A missing number is an empty string."""

import math
from collections.abc import Callable, Sequence

from svmbench.report.statistics import Estimate

GLUE = "\N{NO-BREAK SPACE}"
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def _minus(text: str) -> str:
    return text.replace("-", "−")


def percent(fraction: float | None) -> str:
    return "" if fraction is None else f"{100 * min(max(fraction, 0.0), 1.0):.2f}"


def span(fractions: Sequence[float]) -> str:
    """From the least to the greatest, in percent."""
    return "–".join(dict.fromkeys(percent(end(fractions)) for end in (min, max)))


def points(fraction: float | None) -> str:
    """A difference of two fractions, in percentage points."""
    return "" if fraction is None else _minus(f"{100 * fraction:+z.2f}").replace("+0.00", "0.00")


def significant(value: float | None, digits: int = 3) -> str:
    """Without an exponent unless it would take many zeros; whole digits are never rounded away."""
    if value is None:
        return ""
    if value == 0:
        return "0"
    magnitude = math.floor(math.log10(abs(float(f"{value:.{digits}g}"))))
    if not -6 < magnitude < 9:
        return scientific(value, digits)
    return _minus(f"{value:.{max(0, digits - 1 - magnitude)}f}")


def scientific(value: float | None, digits: int = 2) -> str:
    if not value:
        return "" if value is None else "0"
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    return _minus(mantissa if int(exponent) == 0 else f"{mantissa}e{int(exponent)}")


def power(value: float, digits: int = 2) -> str:
    """For running text: with a power of ten and not an "e"."""
    if not value or 1e-3 <= abs(value) < 1e6:
        return significant(value, digits)
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    return f"{_minus(mantissa)}{GLUE}×{GLUE}{power_of_ten(int(exponent))}"


def power_of_ten(exponent: int) -> str:
    return "10" + str(exponent).translate(SUPERSCRIPTS)


def factor(logarithm: float | None) -> str:
    """A time or a ratio from its logarithm."""
    return "" if logarithm is None else significant(math.exp(logarithm))


def duration(log_seconds: float) -> str:
    seconds = math.exp(log_seconds)
    return f"{significant(seconds)}{GLUE}s" if seconds >= 0.9995 else f"{significant(1000 * seconds)}{GLUE}ms"


def decimal(value: float | None, places: int = 3) -> str:
    return "" if value is None else _minus(f"{value:z.{places}f}")


def count(value: float | None) -> str:
    return "" if value is None else f"{value:.0f}"


def p_value(p: float | None) -> str:
    return "" if p is None else "< 0.001" if p < 0.001 else f"{p:.3f}"


def value(estimate: Estimate | None, write: Callable[[float], str]) -> str:
    return write(estimate.value) if estimate else ""


def interval(estimate: Estimate | None, write: Callable[[float], str]) -> str:
    bounds = estimate and estimate.interval
    return f"[{write(bounds[0])},{GLUE}{write(bounds[1])}]" if bounds else ""
