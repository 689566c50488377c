"""The title, the aim, and the descriptions of the methods that were used."""

import re
from collections.abc import Iterator

from svmbench.report.analysis import Analysis
from svmbench.report.markup import Markdown
from svmbench.report.study import symbol, tag
from svmbench.report.wording import Wording, load_text

PEERS = ("libsvm", "liblinear", "sgd", "onedal")
Section = tuple[str, Markdown]


def default_title(analysis: Analysis, say: Wording) -> str:
    studies = {tag(trial, "study") for trial in analysis.trials}
    if len(studies) == 1 and (title := say.translate("study", study := studies.pop())) != study:
        return title
    solvers = list(dict.fromkeys(result.solver for _, result in analysis.results))
    if len(analysis.by_label) > 1:
        return (
            say("title.comparison", solvers=say.series(solvers, limit=4))
            if len(solvers) > 1
            else say("title.settings", solver=solvers[0])
        )
    return say("title.single", solver=next(iter(analysis.by_label)))


def aim(analysis: Analysis, say: Wording, *, checks_lab: bool) -> str:
    data = dict.fromkeys(say.translate("data_name", task.data_name) for task in analysis.tasks)
    solvers = list(analysis.by_label)
    sentences = [say("aim.solvers", count=len(solvers), solvers=say.series(solvers), data=say.series(list(data)))]
    sentences.append(say("aim.compare" if analysis.comparisons else "aim.measure"))
    for sweep in analysis.sweeps:
        axes = say.series([symbol(axis) for axis in sweep.axes])
        sentences.append(say("aim.scaling") if sweep.kind == "scaling" else say("aim.sweep", axes=axes))
    return say.paragraph([*dict.fromkeys(sentences), say("aim.lab") * checks_lab])


def methods(analysis: Analysis, say: Wording) -> list[Section]:
    """Headings with their text, in Markdown and TeX."""
    prose = load_text(f"methods.{say.language}")
    return [
        (prose["heading"][section], _with_formulas("\n\n".join(prose["text"][part] for part in parts)))
        for section, parts in _outline(analysis)
        if parts
    ]


def _outline(analysis: Analysis) -> Iterator[tuple[str, list[str]]]:
    solvers = {result.solver for _, result in analysis.results}
    kernels = sorted({task.settings["kernel"] for task in analysis.tasks}, key=lambda name: (name != "linear", name))
    weighted = any("class_weight" in task.settings for task in analysis.tasks)
    kernel_gd = any(task.find("gd") and task.settings["kernel"] != "linear" for task in analysis.tasks)
    has_svm = not all(result.is_perceptron for _, result in analysis.results)

    def used(*names: str) -> list[str]:
        return [name for name in names if name in solvers]

    yield "svm", ["svm", *["class_weight"] * weighted] if has_svm else []
    yield "kernels", ["kernels", *(f"kernel_{name}" for name in kernels)] if kernels != ["linear"] else []
    variants = used("smo_lab", "smo_tutorial", "platt", "smo")
    yield "smo", ["pair_step", *variants] if variants else []
    yield "gradient", [*used("gd_lab", "gd"), *["gd_kernel"] * kernel_gd]
    yield "other", used("ipm", "cd")
    yield "custom", used("custom")
    yield "perceptron", ["perceptron", *used("perceptron_dual")] if used("perceptron", "perceptron_dual") else []
    yield "peers", used(*PEERS)
    yield "measures", ["accuracy", *["check"] * has_svm]


def _with_formulas(text: str) -> Markdown:
    """A line `@name` stands for that entry of formulas.yaml, which both languages share."""
    formulas = load_text("formulas")
    return Markdown(re.sub(r"(?m)^@(\w+)$", lambda found: f"\n$$\n{formulas[found[1]]}\n$$\n", text))
