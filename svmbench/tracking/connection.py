"""Importing MLflow and opening a store, which is most of a short command's time."""

from __future__ import annotations

import gc
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

from svmbench.errors import InputError
from svmbench.tracking.address import Address

if TYPE_CHECKING:
    from mlflow import MlflowClient


@contextmanager
def collector_paused() -> Iterator[None]:
    """For work that makes many objects and little garbage, where Python's collector doubles the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class _WithoutPandas:
    """While entered, this thread alone finds no pandas, unless it is imported already."""

    def __enter__(self) -> None:
        self._thread = threading.get_ident()
        sys.meta_path = [self, *sys.meta_path]  # a new list, since another thread may be going through the old one

    def __exit__(self, *_: object) -> None:
        sys.meta_path = [finder for finder in sys.meta_path if finder is not self]

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "pandas" and threading.get_ident() == self._thread:
            raise ModuleNotFoundError(name=name)


def import_mlflow(*, lean: bool = False) -> None:
    """`lean` saves a fifth of the time: MLflow starts as its skinny edition does, without its parts for DataFrames.

    That is only for a process in which none of the user's code will use MLflow.
    """
    if "mlflow" not in sys.modules:
        with collector_paused(), _WithoutPandas() if lean else nullcontext():
            import mlflow  # noqa: F401

            gc.freeze()  # modules live for ever: no later collection, nor the one at exit, need visit them


def open_client(address: Address, *, create: bool) -> MlflowClient:
    """A client of a store that has answered."""
    from mlflow import MlflowClient

    first = "sqlalchemy" not in sys.modules
    with collector_paused():
        if address.database:
            from svmbench.tracking import database

            if not create and not database.exists(address.database):
                raise InputError(
                    f"There is no store at {address.database}.\n"
                    "Run some trials first, or name the store with --results-dir or --tracking-uri."
                )
            database.prepare(address.database)
        elif address.is_sql_server:
            _reach_sql_server(address)
        client = MlflowClient(address.uri)
        if not address.database:
            client.search_experiments(max_results=1)
        if first:
            gc.freeze()
    return client


def _reach_sql_server(address: Address) -> None:
    """Fail at once where MLflow would go on trying for minutes."""
    import sqlalchemy

    try:
        engine = sqlalchemy.create_engine(address.uri, poolclass=sqlalchemy.NullPool)
    except ImportError as error:
        raise InputError(f"The store at {address} needs the database driver {error.name}. Install it.") from None
    engine.connect().close()
