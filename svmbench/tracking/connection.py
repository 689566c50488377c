"""Importing MLflow and opening a store, which is most of a short command's time."""

from __future__ import annotations

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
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


def import_mlflow() -> None:
    """Import MLflow before `failures.explained` quiets it, because the import sets up its logging anew."""
    if "mlflow" not in sys.modules:
        with collector_paused():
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
