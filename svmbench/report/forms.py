"""Writing every form of a report into its folder."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from svmbench.errors import InputError
from svmbench.report import folder, trial_table
from svmbench.report.analysis import Analysis
from svmbench.report.document import Document
from svmbench.report.figures import Curves, Details, draw_all
from svmbench.report.introduction import default_title
from svmbench.report.pdf import print_page
from svmbench.report.study import newest
from svmbench.report.wording import Wording
from svmbench.trial import Trial


def write(
    trials: Sequence[Trial],
    out: Path,
    *,
    experiment: str,
    details: Details = lambda trial: trial.details,
    curves: Curves = lambda trials: trials,
    lang: str = "en",
    title: str | None = None,
    author: str | None = None,
    template: str | Path | None = None,
    margin: float = 1.0,
    pdf: bool = False,
) -> Path:
    """Write every form of the report on `trials` (oldest first) into `out`, and return the path of report.html.

    `details` and `curves` fetch what only the figures need. `margin` is in percentage points of accuracy.
    """
    say = Wording(lang)
    if not 0 < margin < 100:
        raise InputError(f"The margin is in points of accuracy, above 0 and below 100, not {margin:g}.")
    analysis = Analysis(newest(trials), margin / 100)
    if not analysis.trials:
        raise InputError(f"There are no finished trials in experiment '{experiment}'. Run some, or name another.")
    finished = date.fromtimestamp(max(trial.started for trial in trials)).isoformat()
    heading = folder.Heading(experiment, lang, title or default_title(analysis, say), author or "", finished, margin)
    drawings = draw_all(analysis, say, details, curves)
    document = Document(analysis, heading, drawings, Path(template).expanduser() if template else None)

    markdown = document.markdown()
    texts = {
        "report.md": markdown,
        "report.html": document.html(markdown),
        trial_table.NAME: trial_table.dumps(analysis.trials),
    }
    texts |= document.table_files() | {drawing.path: drawing.svg for drawing in drawings}
    files = {name: text.encode() for name, text in texts.items()}
    folder.save(out, heading, files)
    if pdf:
        folder.save(out, heading, files | {"report.pdf": print_page(out / "report.html")})
    return out / "report.html"
