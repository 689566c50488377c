"""A table of plain text, and its three forms."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from svmbench.report.markup import Markdown, to_csv, to_latex, to_markdown
from svmbench.report.numbers import GLUE
from svmbench.report.wording import Wording

PROSE_COLUMNS = {"claim", "measured", "reason", "settings", "message", "value"}
NAME_COLUMNS = {"problem", "solver", "first", "second", "data", "kernel", "protocol", "item"}
TEXT_COLUMNS = PROSE_COLUMNS | NAME_COLUMNS | {"status", "verdict", "sizes"}


@dataclass(frozen=True)
class Table:
    name: str
    caption: str
    note: str
    columns: list[str]  # keys, which decide the alignment
    header: list[str]
    rows: list[list[str]]

    @classmethod
    def of(cls, name: str, records: Iterable[Mapping[str, str]], say: Wording, note: str = "") -> "Table":
        """Columns that are empty in every record are left out. One named "=text" is headed by that text."""
        records = list(records)
        keys = dict.fromkeys(key for record in records for key in record)
        columns = [key for key in keys if any(record.get(key) for record in records)]
        header = [key[1:] if key.startswith("=") else say(f"column.{key}") for key in columns]
        rows = [[record.get(key, "") for key in columns] for record in records]
        return cls(name, say(f"table.{name}"), note, columns, header, rows)

    def markdown(self) -> Markdown:
        rule = [":--" if key in TEXT_COLUMNS else "--:" for key in self.columns]
        header, *rows = (" | ".join(to_markdown(cell or "–") for cell in row) for row in (self.header, *self.rows))
        return Markdown("\n".join(f"| {row} |" for row in (header, " | ".join(rule), *rows)))

    def csv(self) -> str:
        return to_csv([cell.replace("−", "-").replace(GLUE, " ") for cell in row] for row in (self.header, *self.rows))

    def latex(self) -> str:
        width = 0.7 / max(len(PROSE_COLUMNS.intersection(self.columns)), 1)
        paragraph = f"p{{{width:.2f}\\linewidth}}"
        layout = [paragraph if key in PROSE_COLUMNS else "l" if key in TEXT_COLUMNS else "r" for key in self.columns]
        header, *rows = (
            " & ".join(to_latex(cell or "–") for cell in row) + r" \\" for row in (self.header, *self.rows)
        )
        lines = [
            r"% Needs \usepackage{booktabs,graphicx}.",
            r"\begin{table}[htbp]",
            r"\centering\footnotesize",
            rf"\caption{{{to_latex(f'{self.caption} {self.note}'.strip())}}}\label{{tab:{self.name}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",  # shrinks, and never enlarges
            rf"\begin{{tabular}}{{{''.join(layout)}}}",
            *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
            r"\end{tabular}}",
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"
