"""The embedded store's SQLite file: creating it safely, and following it when it moves.

Runs are written through MLflow. The SQL here does only what MLflow has no call for.
"""

import sqlite3
import tempfile
import uuid
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import mlflow
import platformdirs
import psutil
from filelock import FileLock

from svmbench.errors import InputError
from svmbench.tracking.address import artifact_root, sqlite_uri
from svmbench.tracking.experiments import MOVES_WITH_STORE
from svmbench.tracking.tuning import tune

BUSY_SECONDS = 20  # as long as MLflow waits for another writer
# A write-ahead log needs shared memory, which a network file system cannot give to two machines.
LOCAL_FILE_SYSTEMS = {"apfs", "btrfs", "ext3", "ext4", "f2fs", "hfs", "ntfs", "overlay", "refs", "tmpfs", "xfs", "zfs"}


def exists(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def prepare(path: Path) -> None:
    """Make the file ready for MLflow to open, which left to itself would create or migrate it in place."""
    if not exists(path):
        _create(path)
    with closing(sqlite3.connect(path, timeout=BUSY_SECONDS)) as connection:
        _check_revision(connection, path)
        _follow_move(connection, path.parent)
    tune(path)


def _create(path: Path) -> None:
    """Under a lock and a temporary name, so that no other command, and no later one, sees half a store."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{path}.lock"):
        if exists(path):
            return
        draft = Path(f"{path}.new")
        for name in (path, draft):  # SQLite would replay the log of a deleted store into the new one
            for suffix in ("-wal", "-shm", "-journal"):
                Path(f"{name}{suffix}").unlink(missing_ok=True)
        draft.write_bytes(_empty_store())
        with closing(sqlite3.connect(draft)) as connection:
            with connection:
                connection.execute("UPDATE experiments SET artifact_location = ?", [artifact_root(path.parent)])
            if _is_on_local_disk(path):
                connection.execute("PRAGMA journal_mode = WAL")
        draft.replace(path)


@cache
def _empty_store() -> bytes:
    """A store with no runs. MLflow takes a second to make one, so it is kept in the user's cache."""
    kept = platformdirs.user_cache_path("svmbench") / f"empty-mlflow-{mlflow.__version__}.db"
    with suppress(OSError):
        if exists(kept):
            return kept.read_bytes()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:  # MLflow keeps the file open
        made = Path(folder, "mlflow.db")
        mlflow.MlflowClient(sqlite_uri(made))
        content = made.read_bytes()
    with suppress(OSError):  # a home that cannot be written costs only the second
        kept.parent.mkdir(parents=True, exist_ok=True)
        draft = kept.with_suffix(f".{uuid.uuid4().hex}")
        draft.write_bytes(content)
        draft.replace(kept)
    return content


def _is_on_local_disk(path: Path) -> bool:
    mounts = [mount for mount in psutil.disk_partitions(all=True) if path.is_relative_to(mount.mountpoint)]
    nearest = max(reversed(mounts), key=lambda mount: len(mount.mountpoint), default=None)
    return nearest is not None and nearest.fstype.lower() in LOCAL_FILE_SYSTEMS and "remote" not in nearest.opts


def _check_revision(connection: sqlite3.Connection, path: Path) -> None:
    query = "SELECT version_num FROM alembic_version"
    with closing(sqlite3.connect(":memory:")) as empty:
        empty.deserialize(_empty_store())
        expected = empty.execute(query).fetchall()
    try:
        found = connection.execute(query).fetchall()
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode not in (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_NOTADB):
            raise
        raise InputError(f"{path} is not an MLflow store. Move it away, or choose another results_dir.") from None
    if found != expected:
        raise InputError(
            f"{path} was written by another version of MLflow than {mlflow.__version__}, and is left as it is.\n"
            f'If by an older one, back it up and run: mlflow db upgrade "{sqlite_uri(path)}". '
            "Otherwise upgrade svmbench, or choose another results_dir."
        )


def _follow_move(connection: sqlite3.Connection, folder: Path) -> None:
    """MLflow stores absolute artifact locations: point those of our experiments at where the store now is."""
    root = artifact_root(folder)
    moved = connection.execute(
        "SELECT experiment_id, artifact_location FROM experiments JOIN experiment_tags USING (experiment_id) "
        "WHERE key = ? AND artifact_location != ?",
        [MOVES_WITH_STORE, root],
    ).fetchall()
    for experiment_id, old_root in moved:
        if not (folder / "artifacts").exists() and Path(url2pathname(urlsplit(old_root).path)).exists():
            continue  # the file moved alone, and its artifacts are where they were
        values = {"id": experiment_id, "old": old_root, "new": root}
        with connection:
            connection.execute("UPDATE experiments SET artifact_location = :new WHERE experiment_id = :id", values)
            connection.execute(
                "UPDATE runs SET artifact_uri = :new || substr(artifact_uri, length(:old) + 1) "
                "WHERE experiment_id = :id AND substr(artifact_uri, 1, length(:old)) = :old",
                values,
            )
