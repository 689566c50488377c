"""Checksummed downloads, with a progress bar on standard error."""

from collections.abc import Mapping
from pathlib import Path

import pooch
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn, TransferSpeedColumn

from svmbench.errors import InputError

_TIMEOUT_SECONDS = 15


def download(address: str, checksums: Mapping[str, str], folder: Path) -> None:
    """Fetch each named file into `folder`. A file appears there only whole, and with the right md5."""
    pooch.get_logger().setLevel("WARNING")
    console = Console(stderr=True)
    console.print(f"Downloading from {address} to {folder}", markup=False, highlight=False, soft_wrap=True)
    columns = TextColumn("{task.description}"), BarColumn(), DownloadColumn(), TransferSpeedColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        for name, md5 in checksums.items():
            downloader = pooch.HTTPDownloader(progressbar=_Bar(progress, name), timeout=_TIMEOUT_SECONDS)
            try:
                pooch.retrieve(address + name, f"md5:{md5}", name, folder, downloader=downloader)
            except (OSError, ValueError) as error:
                cause = "its checksum is wrong" if isinstance(error, ValueError) else type(error).__name__
                missing = ", ".join(file for file in checksums if not (folder / file).exists())
                raise InputError(
                    f"Could not download {address}{name} ({cause}).\nPut {missing} in {folder}, "
                    f"or set SVMBENCH_DATA to a folder that has them under {folder.name}/."
                ) from error


class _Bar:
    """One line of a rich progress display, with the methods of tqdm that pooch calls."""

    def __init__(self, progress: Progress, name: str) -> None:
        self.total = 0
        self._progress, self._task = progress, progress.add_task(name, total=None)

    def update(self, size: int) -> None:
        self._progress.update(self._task, advance=size, total=self.total or None)

    def reset(self) -> None:
        self._progress.reset(self._task)

    def close(self) -> None:
        self._progress.stop_task(self._task)
