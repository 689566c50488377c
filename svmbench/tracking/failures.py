"""Turning what MLflow, SQLite and the network raise into one short message without credentials."""

import logging
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from svmbench.tracking.address import Address

LONGEST_CAUSE = 300


class StoreError(Exception):
    """The store cannot be reached or written. The message names the cause and says what became of the trials."""


@contextmanager
def explained(address: Address, remedy: str) -> Iterator[None]:
    """Raise the failures of a store as a `StoreError` that ends with `remedy`."""
    try:
        yield
    except Exception as error:
        if not _is_store_failure(error):
            raise
        cause = address.hide_in(_root_cause(error))[:LONGEST_CAUSE].rstrip(".")
        raise StoreError(f"The MLflow store at {address} failed: {cause}.\n{remedy}") from None


@contextmanager
def quiet() -> Iterator[None]:
    """MLflow and urllib3 log tracebacks and whole addresses on their way to raising an error."""
    levels = {logger: logger.level for logger in map(logging.getLogger, ("mlflow", "urllib3"))}
    for logger in levels:
        logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)


def _is_store_failure(error: Exception) -> bool:
    if isinstance(error, OSError | sqlite3.Error):
        return True
    if "mlflow" not in sys.modules:
        return False
    from mlflow.exceptions import MlflowException
    from sqlalchemy.exc import SQLAlchemyError

    return isinstance(error, MlflowException | SQLAlchemyError)


def _root_cause(error: BaseException) -> str:
    """The first error of the chain says "Connection refused" or "disk is full"; the rest is wrapping."""
    while earlier := error.__cause__ or (None if error.__suppress_context__ else error.__context__):
        error = earlier
    return " ".join(str(error).split()) or type(error).__name__
