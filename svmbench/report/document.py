"""The one source of every form: the report as Markdown, and the page that holds it."""

import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import jinja2
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup

from svmbench.errors import InputError
from svmbench.report import caveats, claims, findings, introduction, overall, setting
from svmbench.report.analysis import Analysis
from svmbench.report.conclusion import conclude
from svmbench.report.figures import Drawing
from svmbench.report.folder import Heading
from svmbench.report.markup import Markdown, code_block, to_markdown
from svmbench.report.page import to_html
from svmbench.report.study import Task, tag
from svmbench.report.table import Table
from svmbench.report.tables import LONG_TABLE, result_tables
from svmbench.report.wording import Wording

TEMPLATES = Path(__file__).with_name("templates")
MOVABLE = ("problems", "accuracy", "time", "optimality", "perceptron", "differences", "speed")


class Document:
    """A user's `template` replaces the page if its name ends in .html or .html.j2, and otherwise the Markdown."""

    def __init__(
        self, analysis: Analysis, heading: Heading, drawings: Sequence[Drawing], template: Path | None = None
    ) -> None:
        self.analysis, self.heading, self.drawings, self.say = analysis, heading, drawings, Wording(heading.lang)
        self._page_template = template if template and ".html" in template.suffixes else None
        self._text_template = None if self._page_template else template
        self.claims = claims.judge_claims(analysis, self.say)
        self.tables = {table.name: table for table in self._tables() if table.rows}
        self._appendix = [name for name in MOVABLE if name in self.tables and len(self.tables[name].rows) > LONG_TABLE]
        self._placed: dict[str, dict[str, str]] = {"table": {}, "figure": {}}  # name -> label

    def _tables(self) -> Iterator[Table]:
        for build in (setting.problems_table, setting.solvers_table, setting.machine_table):
            yield build(self.analysis, self.say)
        yield from result_tables(self.analysis, self.say)
        yield claims.claims_table(self.claims, self.analysis, self.say)

    def markdown(self) -> str:
        context = self._context()
        for _ in range(2):  # the first pass numbers the tables and figures, to which the text may refer ahead
            text = _render("report.md.j2", self._text_template, context, finalize=_literal)
        return re.sub(r"\n{3,}", "\n\n", text).strip() + "\n"

    def html(self, markdown: str) -> str:
        body = to_html(markdown, {drawing.path: drawing.svg for drawing in self.drawings})
        context = {**vars(self.heading), "body": Markup(body)}
        return _render("page.html.j2", self._page_template, context)

    def table_files(self) -> dict[str, str]:
        spreadsheets = {f"tables/{name}.csv": table.csv() for name, table in self.tables.items()}
        return spreadsheets | {f"tables/{name}.tex": table.latex() for name, table in self.tables.items()}

    def _context(self) -> dict[str, Any]:
        analysis, say = self.analysis, self.say

        def discuss(each: Callable[[Task], Iterable[str]], rest: Iterable[str] = ()) -> list[tuple[str, str]]:
            named = [*((task.name, each(task)) for task in analysis.discussed), ("", rest)]
            return [(name, text) for name, sentences in named if (text := say.paragraph(sentences))]

        return {
            **vars(self.heading),
            "say": say,
            "table": self._table,
            "tables_here": lambda *names: _blocks(self._table(name) for name in names if name not in self._appendix),
            "figures": lambda *kinds: _blocks(map(self._figures, kinds)),
            "refer": self._refer,
            "paragraphs": self._paragraphs,
            "tables": self.tables,
            "appendix": self._appendix,
            "aim": introduction.aim(analysis, say, checks_lab=bool(self.claims)),
            "methods": introduction.methods(analysis, say),
            "data": setting.data_paragraphs(analysis, say),
            "statistics": setting.statistics_paragraph(analysis, say),
            "accuracy": discuss(lambda task: findings.accuracy(task, say), overall.accuracy(analysis, say)),
            "times": overall.time_range(analysis, say),
            "convergence": say.paragraph(caveats.convergence(analysis, say)),
            "optima": discuss(lambda task: [*findings.separation(task, say), *findings.agreement(task, say)]),
            "other_problems": say.paragraph(caveats.other_problems(analysis, say)),
            "differences": discuss(
                lambda task: findings.differences(analysis.within(task), analysis.margin, say),
                overall.widest_difference(analysis, say),
            ),
            "speeds": discuss(
                lambda task: findings.speeds(task, analysis.within(task), say), overall.speeds(analysis, say)
            ),
            "conclusion": conclude(analysis, say),
            "claims": claims.claims_summary(self.claims, say),
            "commands": code_block(self._commands()),
            "trial_count": len(analysis.trials),
        }

    def _commands(self) -> list[str]:
        commands = dict.fromkeys(filter(None, (tag(trial, "command") for trial in self.analysis.trials)))
        heading = self.heading
        options = ["--experiment", heading.experiment, "--lang", heading.lang]
        options += ["--author", heading.author] * bool(heading.author)
        options += ["--margin", f"{heading.margin:g}"] * (heading.margin != 1)
        return [*commands, shlex.join(["svmbench", "report", *options])]

    def _paragraphs(self, named: list[tuple[str, str]], opening: str = "") -> Markdown:
        """Paragraphs headed by their task's name. The opening sentences join the first, if it has no name."""
        if named and not named[0][0]:
            opening, named = self.say.paragraph([opening, named[0][1]]), named[1:]
        return _blocks(
            f"**{to_markdown(self.say('label.problem', name=name))}** " * bool(name) + to_markdown(text)
            for name, text in [("", opening), *named]
        )

    def _label(self, kind: str, name: str) -> str:
        """Numbers follow the order of appearance, and the appendix counts on its own."""
        placed, appended = self._placed[kind], self._appendix if kind == "table" else []
        number = f"A{appended.index(name) + 1}" if name in appended else len(placed.keys() - appended) + 1
        return placed.setdefault(name, self.say(f"label.{kind}", number=number))

    def _table(self, name: str) -> Markdown:
        """The table with its caption and note, or nothing when the runs do not call for it."""
        if (table := self.tables.get(name)) is None:
            return Markdown()
        caption = f"**{self._label('table', name)}** {to_markdown(table.caption)}"
        return Markdown(f"{caption}\n\n{table.markdown()}" + f"\n\n> {to_markdown(table.note)}" * bool(table.note))

    def _of_kind(self, kind: str) -> list[Drawing]:
        return [drawing for drawing in self.drawings if drawing.name.partition("-")[0] == kind]

    def _figures(self, kind: str) -> Markdown:
        labelled = [(self._label("figure", drawing.name), drawing) for drawing in self._of_kind(kind)]
        return _blocks(f"![{label}]({one.path})\n\n**{label}** {to_markdown(one.caption)}" for label, one in labelled)

    def _refer(self, *keys: str) -> str:
        """For each of "table_time", "figure_grid" and so on that is in the report, the sentence that introduces it."""
        sentences = []
        for key in keys:
            kind, name = key.split("_", 1)
            names = [name] if kind == "table" else [drawing.name for drawing in self._of_kind(name)]
            if labels := [self._placed[kind][name] for name in names if name in self._placed[kind]]:
                sentences.append(self.say(f"refer.{key}", it=self.say.series(labels), count=len(labels)))
        return self.say.paragraph(sentences)


def _blocks(blocks: Iterable[str]) -> Markdown:
    return Markdown("\n\n".join(blocks))


def _literal(value: object) -> Markup:
    """What a Markdown template prints. Jinja marks its own output, that of macros and `super()`, as `Markup`."""
    return value if isinstance(value, Markup) else Markup(to_markdown(value))


def _render(built_in: str, own: Path | None, context: dict[str, Any], **options: Any) -> str:
    """The user's template can extend the built-in one by its name."""
    environment = SandboxedEnvironment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        autoescape=True,
        **options,
    )
    if own is None:
        return environment.get_template(built_in).render(context)
    try:
        return environment.from_string(own.read_text(encoding="utf-8-sig")).render(context)
    except (OSError, ValueError, LookupError, TypeError, RecursionError, jinja2.TemplateError) as error:
        line = f", line {error.lineno}" if isinstance(error, jinja2.TemplateSyntaxError) else ""
        raise InputError(
            f"Cannot use the template {own}{line}: {error}.\nStart from a UTF-8 copy of {TEMPLATES / built_in}."
        ) from error
