"""Run pure tasks on local processes or a Dask cluster, and keep their results for a restart.

Results come back in the order of the tasks, so the number and kind of workers never show in them.
"""

from __future__ import annotations

import gc
import hashlib
import multiprocessing
import os
import signal
import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, contextmanager
from dataclasses import astuple
from typing import Any

import msgpack

from wavesmith.errors import Error, InputError

Progress = Callable[[str, int, int], object]  # the stage, the steps done, and all its steps

_STATE_VERSION = 1
_CONNECT_SECONDS = 10


class Workers:
    def __init__(self, executor: Executor, state: sqlite3.Connection, progress: Progress) -> None:
        self._executor = executor
        self._state = state
        self.progress = progress
        self.reused = 0  # results that an earlier run left

    def run(self, task: Callable[..., Any], calls: Sequence[Any], stage: str = "") -> list[Any]:
        """`calls` are the arguments of each. Both they and the results are plain data."""
        keys = [_key(task, arguments) for arguments in calls]
        results = {key: result for key in keys if (result := self._recall(key)) is not None}
        self.reused += len(results)
        missing = {key: call for key, call in zip(keys, calls, strict=True) if key not in results}
        futures = {self._executor.submit(task, *call): key for key, call in missing.items()}
        try:
            for future in as_completed(futures):
                key = futures[future]
                results[key] = msgpack.packb(future.result())
                with self._state:
                    self._state.execute("REPLACE INTO results VALUES (?, ?)", (key, results[key]))
                if stage:
                    self.progress(stage, len(results), len(set(keys)))
        except BrokenProcessPool:
            raise Error("a worker process died; run the same command again to go on") from None
        finally:
            for future in futures:
                future.cancel()
        return [msgpack.unpackb(results[key]) for key in keys]

    def _recall(self, key: bytes) -> bytes | None:
        row = self._state.execute("SELECT result FROM results WHERE key = ?", (key,)).fetchone()
        return None if row is None else bytes(row[0])


def _key(task: Callable[..., Any], arguments: Any) -> bytes:
    return hashlib.sha256(msgpack.packb([task.__name__, arguments], default=astuple)).digest()


@contextmanager
def open_workers(
    jobs: int = 1,
    scheduler: str | None = None,
    state: str = ":memory:",
    progress: Progress = lambda stage, done, total: None,
) -> Iterator[Workers]:
    """`scheduler` is the address of Dask's. `state` names the file that keeps results."""
    pool = _local(jobs) if scheduler is None else _cluster(scheduler)
    with pool as executor, closing(_open_state(state)) as connection:
        yield Workers(executor, connection, progress)


def _open_state(path: str) -> sqlite3.Connection:
    try:
        connection = sqlite3.connect(path)
        [version] = connection.execute("PRAGMA user_version").fetchone()
        is_new = connection.execute("SELECT 1 FROM sqlite_master").fetchone() is None
        if not is_new and version != _STATE_VERSION:
            raise InputError("this is not the state of a run of this version", 0, path)
        connection.executescript(
            f"PRAGMA synchronous = OFF; PRAGMA user_version = {_STATE_VERSION};"
            "CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, result BLOB)"
        )
    except sqlite3.Error as error:
        raise InputError(f"the state of the run cannot be kept here: {error}", 0, path) from None
    return connection


def _local(jobs: int) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _follow_parent)


def _follow_parent() -> None:
    """A worker whose parent was killed would otherwise wait for tasks for ever."""

    def wait() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    gc.disable()  # tasks collect when they start, which takes far less time
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("a scheduler needs Dask: pip install 'dask[distributed]'") from None
    if not address.strip():
        raise InputError("the scheduler's address is empty")
    try:
        client = Client(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        yield client.get_executor(pure=False)
