"""Fitting a table to the terminal. Left to itself, rich crops figures and drops columns, even the status."""

from dataclasses import dataclass

from rich import box
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderResult
from rich.table import Table

NAMING = ("case", "solver", "settings")
TEXTS = (*NAMING, "status")  # these may wrap between words


@dataclass(frozen=True)
class Rows:
    """A table without its empty columns or, where that cannot fit, a few lines for each row."""

    rows: list[dict[str, str]]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        columns = {name: [name, *cells] for name in self.rows[0] if any(cells := [row[name] for row in self.rows])}
        if widths := _widths(columns, options.max_width - 2 * (len(columns) - 1)):
            table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 0, 0, 1), pad_edge=False)
            for name, width in widths.items():
                table.add_column(name, justify="left" if name in TEXTS else "right", max_width=width)
            for row in self.rows:
                table.add_row(*(row[name] for name in widths))
            yield table
            return
        for row in self.rows:
            yield " ".join(row[name] for name in NAMING if row.get(name)) + f": {row['status']}"
            yield from (f"  {name:11}{cell}" for name, cell in row.items() if cell and name not in TEXTS)


def _widths(columns: dict[str, list[str]], room: int) -> dict[str, int] | None:
    """Narrow the texts, the widest first, until the columns fit. None if they never do."""
    widths = {name: max(map(cell_len, cells)) for name, cells in columns.items()}
    least = {name: max(map(cell_len, " ".join(cells).split())) for name, cells in columns.items() if name in TEXTS}
    while sum(widths.values()) > room:
        if not (shrinkable := [name for name in least if widths[name] > least[name]]):
            return None
        widths[max(shrinkable, key=widths.__getitem__)] -= 1
    return widths
