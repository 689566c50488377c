"""The set-up in words and tables: data, protocol, problems, solver settings and machine."""

import json

from svmbench.report import numbers
from svmbench.report.analysis import FEW_TASKS, Analysis
from svmbench.report.findings import margin_text
from svmbench.report.study import Result, Task, group, independent, position, spell, tag
from svmbench.report.table import Table
from svmbench.report.wording import Wording

DESCRIBED = ("random", "moons", "mnist", "fashion_mnist", "file")
SHARED_OPTIONS = ("tol", "max_iter", "time_limit", "cache_mb", "cv")
PACKAGES = ("svmbench", "python", "numpy", "numba", "scipy", "scikit-learn", "scikit-learn-intelex")


def data_paragraphs(analysis: Analysis, say: Wording) -> list[tuple[str, str]]:
    """One paragraph for each source of data. What varies between many tasks is left to the table of problems."""
    paragraphs = []
    for tasks in group(analysis.tasks, lambda task: task.data_name).values():
        sentences = [_source(tasks[0], say)]
        particular: dict[Task, list[str]] = {task: [] for task in tasks}
        for describe in (_recipe, _classes, _sizes, _protocol, _scaling):
            versions = {task: describe(task, say) for task in tasks}
            if len(set(versions.values())) == 1:
                sentences.append(versions[tasks[0]])
            elif describe is not _sizes and len(analysis.tasks) <= FEW_TASKS:
                for task, version in versions.items():
                    particular[task].append(version)
        paragraphs.append(("", say.paragraph(sentences)))
        paragraphs += [(task.name, text) for task, own in particular.items() if (text := say.paragraph(own))]
    return paragraphs


def _source(task: Task, say: Wording) -> str:
    source = task.settings["data"] if task.settings["data"] in DESCRIBED else "other"
    return say(f"data.{source}", name=task.data_name, summary=task.describe("data_summary"))


def _recipe(task: Task, say: Wording) -> str:
    settings = task.settings
    if settings["data"] == "moons":
        return say("data.blur", noise=settings.get("data.noise"))
    if settings["data"] != "random":
        return ""
    separable = settings.get("data.separable", "").lower() == "true"
    noise = float(settings.get("data.noise", 0 if separable else 0.1))
    return say.paragraph([say("data.band") * separable, say("data.flips", noise=f"{noise:g}") * (noise > 0)])


def _labels(task: Task, say: Wording) -> dict[str, str]:
    """The user's names for the classes, unless they are just the signs."""
    labels = {side: task.describe(f"{side}_label") for side in ("negative", "positive")}
    if task.settings["data"] != "file":
        labels = {side: say.image_class(name) for side, name in labels.items()}
    return {} if list(labels.values()) in (["-1", "1"], ["", ""]) else labels


def _classes(task: Task, say: Wording) -> str:
    return say("data.classes", **labels) if (labels := _labels(task, say)) else ""


def _sizes(task: Task, say: Wording) -> str:
    sizes = {name: numbers.count(task.mean(name)) for name in ("n_train", "n_test", "n_features")}
    return say("data.sizes", **sizes) if all(sizes.values()) else ""


def _protocol(task: Task, say: Wording) -> str:
    seeds = len({position(run)[0] for run in task.runs})
    share = 100 * float(task.settings.get("split.train_fraction", 0))
    split = say(f"protocol.{task.settings['split']}", share=f"{share:g}", k=task.settings.get("split.k"))
    source = "redrawn" if task.describe("redrawn") == "true" else "resplit"
    if seeds > 1 and len({tag(run, "data") for run in task.runs} - {""}) == 1:
        source = "same_split"
    return say.paragraph([split, say(f"protocol.{source}", count=seeds)])


def _scaling(task: Task, say: Wording) -> str:
    scale = task.settings.get("scale", "none")
    return "" if scale == "none" else say.translate("protocol", scale)


def kernel_text(task: Task, say: Wording) -> str:
    """The kernel with the numeric gamma that the solvers were given."""
    name, gamma = task.settings["kernel"], task.mean("gamma")
    shape = spell(task.settings, ("kernel.sigma", "kernel.degree", "kernel.coef0"))
    width = [f"γ={gamma:.4g}"] if gamma and name != "linear" else spell(task.settings, ["kernel.gamma"])
    return ", ".join([say.translate("kernel", name), *width, *shape])


def problems_table(analysis: Analysis, say: Wording) -> Table:
    def protocol(task: Task) -> str:
        split = say.translate("split", task.settings["split"])
        extras = [key for key in ("scale", "class_weight") if task.settings.get(key, "none") != "none"]
        return ", ".join([split, *spell(task.settings, extras)])

    def data(task: Task) -> str:
        return say("data.versus", name=task.data_name, **labels) if (labels := _labels(task, say)) else task.data_name

    records = (
        {
            "problem": task.name,
            "data": data(task),
            **{name: numbers.count(task.mean(name)) for name in ("n_train", "n_test", "n_features")},
            "protocol": protocol(task),
            "kernel": kernel_text(task, say),
            "=C": task.settings.get("C", ""),
        }
        for task in analysis.tasks
    )
    return Table.of("problems", records, say)


def solvers_table(analysis: Analysis, say: Wording) -> Table:
    """Settings that all solvers share go into the note."""
    options = {label: _options(results) for label, results in analysis.by_label.items()}
    first, *rest = options.values()
    shared = [key for key in SHARED_OPTIONS if key in first and all(one.get(key) == first[key] for one in rest)]
    records = (
        {
            "solver": label,
            "settings": ", ".join(spell(own, (key for key in own if key not in shared))),
            "runs": str(sum(len(result.runs) for result in analysis.by_label[label])),
        }
        for label, own in options.items()
    )
    return Table.of(
        "solvers", records, say, say("note.solvers", settings=", ".join(spell(first, shared))) * bool(shared)
    )


def _options(results: list[Result]) -> dict[str, str]:
    """Each setting with all the values that it took."""
    keys = sorted({key for result in results for key in result.options})
    shown = [key for key in keys if key.startswith("solver.") or key in SHARED_OPTIONS]
    return {key: "/".join(dict.fromkeys(result.options.get(key, "null") for result in results)) for key in shown}


def machine_table(analysis: Analysis, say: Wording) -> Table:
    def seen(name: str) -> list[str]:
        return list(dict.fromkeys(filter(None, (tag(trial, name) for trial in analysis.trials))))

    items = {name: seen(name) for name in ("cpu", "threads", "os", "blas")}
    items["blas"] = sorted({library for libraries in items["blas"] for library in libraries.split(", ")})
    unused = () if any(result.solver == "onedal" for _, result in analysis.results) else ("scikit-learn-intelex",)
    packages = [name for name in PACKAGES if name not in unused]
    items["software"] = list(dict.fromkeys(_software(versions, packages) for versions in seen("versions")))
    records = ({"item": say(f"machine.{name}"), "value": "; ".join(values)} for name, values in items.items() if values)
    return Table.of("machine", records, say)


def _software(versions: str, packages: list[str]) -> str:
    known = json.loads(versions)
    return ", ".join(f"{name} {known[name]}" for name in packages if name in known)


def statistics_paragraph(analysis: Analysis, say: Wording) -> str:
    """Only the methods that the trials allowed."""
    estimated = [result for _, result in analysis.results if result.accuracy and result.accuracy.interval]
    comparisons = analysis.comparisons
    applies = {
        "clock": True,
        "repeats": len(analysis.trials) > sum(len(task.runs) for task in analysis.tasks),
        "cv": any(result.values("cv_accuracy") for _, result in analysis.results),
        "intervals": estimated or any(one.log_seconds and one.log_seconds.interval for _, one in analysis.results),
        "corrected": not all(independent(result.scored) for result in estimated),
        "paired": comparisons,
        "equivalence": any(comparison.p_equivalent is not None for comparison in comparisons),
        "holm": any(
            sum(one.p_speed is not None for one in members) > 1
            for members in group(comparisons, lambda one: one.task).values()
        ),
    }
    return say.paragraph(
        say(f"statistics.{name}", margin=margin_text(analysis.margin, say)) for name, used in applies.items() if used
    )
