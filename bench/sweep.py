"""Apply a function to many items, in worker processes if asked."""

import argparse
import contextlib
import re
import signal
import traceback
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import TypeVar

import wavesmith.errors
from bench.llvm import ToolError

Item = TypeVar("Item")
Result = TypeVar("Result")


def add_jobs_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-j", "--jobs", type=int, default=1, metavar="N", help="worker processes")


def sweep(
    function: Callable[[Item], Result], items: Iterable[Item], jobs: int = 1
) -> Iterator[tuple[Item, Result]]:
    """Each item with its result, in order. With several jobs, both must pickle."""
    items = list(items)
    if jobs <= 1:
        yield from zip(items, map(function, items), strict=True)
        return
    pool = ProcessPoolExecutor(jobs)
    try:
        yield from zip(items, pool.map(function, items), strict=True)
    finally:
        pool.shutdown(cancel_futures=True)


def describe(error: Exception) -> str:
    """One line about a failure. A crash names the line of Python that raised it."""
    text = str(error).strip().partition("\n")[0]
    if isinstance(error, ToolError):
        return text
    if isinstance(error, wavesmith.errors.Error):
        return f"{type(error).__name__}: {text}"
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = "/".join(Path(frame.filename).parts[-2:])
    return f"{type(error).__name__} at {place}:{frame.lineno}: {text}"


@contextlib.contextmanager
def time_limit(cpu_seconds: float) -> Iterator[None]:
    """Raise TimeoutError in code that runs too long, so that one hang does not end a sweep."""

    def expire(_, frame):
        place = f"{Path(frame.f_code.co_filename).name}, {frame.f_code.co_name}"
        raise TimeoutError(f"still in {place} after {cpu_seconds} s")

    signal.signal(signal.SIGVTALRM, expire)
    signal.setitimer(signal.ITIMER_VIRTUAL, cpu_seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def failure_kind(message: str) -> str:
    """The message without the files, registers and numbers that differ between like failures."""
    if message.startswith("wrong result"):
        return "wrong result"
    return re.sub(r"\S+\.ll\b|%[\w.]+|(?<!\.py:)\b[vsa]?\d\w*", "", message)


def group_failures(failures: Iterable[tuple[str, str]]) -> list[str]:
    """Lines for (name, message) pairs, commonest first; those alike but for numbers share one."""
    groups: dict[str, list[tuple[str, str]]] = {}
    for name, message in failures:
        groups.setdefault(failure_kind(message), []).append((name, message))
    lines = []
    for group in sorted(groups.values(), key=len, reverse=True):
        name, message = group[0]
        lines.append(f"{len(group):4} x {message}\n       first: {name}")
    return lines
