"""Spreading a sweep over one of Hydra's launchers. Each of its jobs runs a share of the trials in a worker."""

from __future__ import annotations

import os
import shutil
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from hydra._internal.callbacks import Callbacks
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from omegaconf import DictConfig, OmegaConf

from svmbench.cli.composer import Composer
from svmbench.cli.local_ray import HOME, local_ray
from svmbench.cli.plan import Destination
from svmbench.cli.progress import Progress
from svmbench.cli.session import Session
from svmbench.errors import InputError
from svmbench.kernels.threads import available_cores
from svmbench.runner.job import Job
from svmbench.runner.outcome import Outcome
from svmbench.runner.supervisor import Worker, WorkerError
from svmbench.tracking import StoreError

EXTRAS = {"joblib": "joblib", "submitit_local": "submitit", "submitit_slurm": "submitit", "ray": "ray"}
MOST_SHARES = 256  # on a cluster whose launcher sets no bound of its own
# Hydra would write a log and the config, with any password in it, into a folder for each job.
QUIET = ["hydra/hydra_logging=none", "hydra/job_logging=none", "hydra.output_subdir=null", "hydra.sweep.subdir=."]


def chosen(words: Sequence[str], destination: Destination) -> Launcher | None:
    """The launcher that the `hydra` overrides ask for. The others would do nothing here, and so are refused."""
    given = {word.lstrip("+").partition("=")[0]: word.partition("=")[2] for word in words}
    name = given.pop("hydra/launcher", "basic")
    if name != "basic" and name not in EXTRAS:
        raise InputError(f"There is no launcher {name!r}. Choose from: {', '.join(EXTRAS)}.")
    for key in given:
        if name == "basic" or not key.startswith("hydra.launcher."):
            raise InputError(
                f"{key} would have no effect. Hydra's settings in use are hydra/launcher and, with one, "
                "hydra.launcher.*; results_dir says where output goes."
            )
    if name == "basic":
        return None
    composer = Composer()
    if name not in composer.loader.get_group_options("hydra/launcher"):
        raise InputError(
            f'The {name} launcher is an optional extra. In the svmbench folder: pip install ".[{EXTRAS[name]}]"'
        )
    folder = destination.results_dir / "launcher" / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"
    quoted = QuotedString(str(folder), Quote.single).with_quotes()
    return Launcher(name, composer, composer.compose([*words, *QUIET, f"hydra.sweep.dir={quoted}"]), folder)


@dataclass(frozen=True)
class Launcher:
    name: str
    composer: Composer
    config: DictConfig
    folder: Path  # for the launcher's own files

    @property
    def is_local(self) -> bool:
        return self.name in ("joblib", "submitit_local")

    @property
    def _spans_machines(self) -> bool:
        if self.name != "ray":
            return not self.is_local
        return (self.config.hydra.launcher.ray.init.get("address") or os.getenv("RAY_ADDRESS")) not in (None, "local")

    def threads(self, jobs: Sequence[Job]) -> int:
        """The threads of a trial that sets none."""
        settings = self.config.hydra.launcher
        reserved = settings.ray.remote.get("num_cpus") if self.name == "ray" else settings.get("cpus_per_task")
        if reserved or not self.is_local:
            return max(int(reserved or 1), 1)
        return max(available_cores() // min(self._width(jobs), len(jobs)), 1)

    def _width(self, jobs: Sequence[Job]) -> int:
        """How many shares may run at once."""
        settings, cores = self.config.hydra.launcher, available_cores()
        if not self.is_local:
            return settings.get("array_parallelism", MOST_SHARES)
        n_jobs = settings.get("n_jobs", -1)
        if n_jobs == 0:
            raise InputError("hydra.launcher.n_jobs must be at least 1, or -1 for every core.")
        each = max(job.threads or settings.get("cpus_per_task") or 1 for job in jobs)
        return n_jobs if n_jobs > 0 else max((cores + 1 + n_jobs) // each, 1)

    def run(self, jobs: Sequence[Job], session: Session, worker: Worker, progress: Progress) -> None:
        if self._spans_machines and session.store.location.database:
            raise InputError(
                "Jobs on several machines would corrupt a SQLite store.\n"
                "Start `mlflow server` where they can reach it, and add tracking.uri=http://HOST:PORT."
            )
        if self.name == "submitit_slurm" and not shutil.which("sbatch"):
            raise InputError("Slurm's sbatch was not found. Run this on the cluster, or use hydra/launcher=joblib.")
        session.open(jobs, worker, progress)  # so that refusing, compiling and creating the store happen once
        worker.stop()
        shares = share_out(jobs, self._width(jobs), keep_seeds_whole=not self.is_local)
        progress.say(f"Running {len(jobs):,} trials as {len(shares)} {self.name} jobs.", passing=True)
        progress.remove_bar()
        with self._environment(session.destination) as destination, self._engine():
            home = {} if self._spans_machines else {HOME: str(Path.home())}
            task = partial(_run_share, shares, destination, Path.cwd(), home, os.getpid() if self.is_local else None)
            results = self._launch(task, len(shares))
        position = {_identity(job): index for index, job in enumerate(jobs)}
        outcomes = (outcome for finished, _ in results for outcome in finished)
        session.outcomes = sorted(outcomes, key=lambda outcome: position[_identity(outcome.job)])
        for outcome in session.outcomes:
            progress.explain(outcome)
        for error in (error for _, error in results if error):
            raise error
        shutil.rmtree(self.folder, ignore_errors=True)

    def _launch(self, task: partial, count: int) -> list[tuple[list[Outcome], Exception | None]]:
        if self.name == "joblib":
            self.config.hydra.launcher.n_jobs = count  # a process with no share would outlive a killed command
        HydraConfig.instance().set_config(self.config)
        context = HydraContext(self.composer.loader, Callbacks(self.config))
        launcher = Plugins.instance().instantiate_launcher(context, task, self.config)
        try:
            returns = launcher.launch([[f"+share={index}"] for index in range(count)], initial_job_idx=0)
            return [each.return_value for each in returns]
        except Exception as error:
            cause = str(error).strip().partition("\n")[0]
            raise WorkerError(
                f"The {self.name} launcher failed: {type(error).__name__}: {cause}\n"
                "Finished trials are kept. Add resume=true to run the rest."
            ) from error

    def _engine(self) -> AbstractContextManager[None]:
        if self.name != "ray" or self._spans_machines:
            return nullcontext()
        settings: Any = OmegaConf.to_container(self.config.hydra.launcher.ray.init, resolve=True)
        return local_ray(settings, self.folder)

    @contextmanager
    def _environment(self, destination: Destination) -> Iterator[Destination]:
        """submitit writes each job's arguments to disk, so there the address travels in the environment."""
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        before = os.environ.get("MLFLOW_TRACKING_URI")
        uri = destination.uri or before
        if uri and self.name.startswith("submitit"):
            os.environ["MLFLOW_TRACKING_URI"], uri = uri, None
        try:
            yield replace(destination, uri=uri)
        finally:
            os.environ.pop("MLFLOW_TRACKING_URI", None)
            os.environ.update({"MLFLOW_TRACKING_URI": before} if before else {})


def _identity(job: Job) -> tuple[str, int, int, int]:
    return job.configuration, job.seed, job.fold, job.repeat


def share_out(jobs: Sequence[Job], width: int, *, keep_seeds_whole: bool) -> list[list[Job]]:
    """Deal out the seeds, so that solvers compared on one seed share a machine. With too few, deal out the trials."""
    seeds = {seed: index for index, seed in enumerate(dict.fromkeys(job.seed for job in jobs))}
    by_seed = len(seeds) >= width or (keep_seeds_whole and len(seeds) > 1)
    shares: dict[int, list[Job]] = {}
    for index, job in enumerate(jobs):
        shares.setdefault((seeds[job.seed] if by_seed else index) % width, []).append(job)
    return list(shares.values())


def _run_share(
    shares: list[list[Job]],
    destination: Destination,
    folder: Path,
    home: dict[str, str],
    parent: int | None,
    config: DictConfig,
) -> tuple[list[Outcome], Exception | None]:
    """One launcher job: what it finished, and what stopped it, if anything did."""
    os.environ.update(home)
    with suppress(OSError):
        os.chdir(folder)
    if parent not in (None, os.getpid()):
        threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    jobs, session = shares[config.share], Session(destination)
    try:
        with Worker() as worker:
            session.run(jobs, worker, Progress(jobs, terse=True))
    except (InputError, StoreError) as error:
        return session.outcomes, error
    return session.outcomes, None


def _end_with(pid: int) -> None:
    """Local launchers leave their jobs running when the command is killed."""
    import psutil

    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    os._exit(1)
