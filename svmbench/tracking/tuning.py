"""Settings that make MLflow's writes to one SQLite file cheaper, through SQLAlchemy's event hooks."""

import atexit
import sqlite3
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

from sqlalchemy import Connection, Engine, Result, TextClause, event
from sqlalchemy.engine.result import null_result
from sqlalchemy.orm import ORMExecuteState, Session

APPLIED = "svmbench.pragmas"  # on each connection to our file: the settings that it has been given


@cache
def tune(path: Path) -> None:
    atexit.register(_fold_log, path)
    if not event.contains(Session, "do_orm_execute", _skip_repeated_setting):
        event.listen(Session, "do_orm_execute", _skip_repeated_setting)

    @event.listens_for(Engine, "engine_connect")
    def commit_without_waiting(connection: Connection) -> None:
        """A trial is five commits. With a write-ahead log they are safe without a wait for the disk after each."""
        if APPLIED not in connection.info and connection.engine.url.database == path.as_posix():
            connection.info[APPLIED] = set()
            cursor = connection.connection.cursor()
            cursor.execute("PRAGMA journal_mode")
            if cursor.fetchone() == ("wal",):
                cursor.execute("PRAGMA synchronous = NORMAL")
                cursor.execute("PRAGMA wal_autocheckpoint = 4000")  # pages: a wait every 80 trials, not every 20
            cursor.close()


def _skip_repeated_setting(state: ORMExecuteState) -> Result | None:
    """MLflow sets the same three pragmas nine times a trial, and each time SQLite forgets its compiled statements."""
    statement = state.statement
    if not (isinstance(statement, TextClause) and statement.text.startswith("PRAGMA") and "=" in statement.text):
        return None
    applied = state.session.connection().info.get(APPLIED, set())
    if statement.text in applied:
        return null_result()
    applied.add(statement.text)
    return None


def _fold_log(path: Path) -> None:
    """Move the write-ahead log into the file, so that a copy of the file alone has every trial."""
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{path.as_uri()}?mode=rw", 1, uri=True)) as connection:
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
