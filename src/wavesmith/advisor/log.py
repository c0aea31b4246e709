"""MLGO's log format: write it, and read it or the stream of llc's interactive channel.

A line of JSON names the tensors. Then come `{"context": name}` for each function, and for each
decision `{"observation": n}`, the tensors' bytes and a newline; then, if the header has a `score`,
`{"outcome": n}`, the reward's bytes and a newline. A log ends each observation with the advice.
The channel's header names the advice too, but its observations lack it: the reader answers.
"""

from __future__ import annotations

import json
import math
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wavesmith.errors import InputError

VERSION = 1  # of our features; LLVM's headers have none
_TYPES = {"float": "<f4", "double": "<f8"} | {
    f"{sign}int{8 * size}_t": f"<{sign or 'i'}{size}" for sign in ("", "u") for size in (1, 2, 4, 8)
}
_LONGEST_LINE_BYTES = 1 << 20
_LARGEST_TENSOR_BYTES = 1 << 28


@dataclass(frozen=True)
class TensorSpec:
    name: str
    type: str  # as C spells it
    shape: tuple[int, ...]
    port: int = 0

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(_TYPES[self.type])

    @property
    def size_bytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    def encode(self, value: ArrayLike) -> bytes:
        return np.asarray(value, self.dtype).reshape(self.shape).tobytes()


ADVICE = TensorSpec("index_to_evict", "int64_t", (1,))
REWARD = TensorSpec("reward", "float", (1,))


@dataclass
class Record:
    context: str
    number: int
    tensors: dict[str, NDArray[Any]]  # in the header's shapes
    advice: int | None = None
    reward: float | None = None


class LogWriter:
    def __init__(self, stream: IO[bytes], features: list[TensorSpec], vocabulary: int) -> None:
        self._stream = stream
        self._features = features
        self._number = -1
        self._line(
            features=[vars(spec) for spec in features],
            score=vars(REWARD),
            advice=vars(ADVICE),
            wavesmith={"version": VERSION, "vocabulary": vocabulary},
        )

    def context(self, name: str) -> None:
        self._number = -1
        self._line(context=name)

    def observation(self, tensors: Mapping[str, ArrayLike], advice: int) -> None:
        self._number += 1
        self._line(observation=self._number)
        for spec in self._features:
            self._stream.write(spec.encode(tensors[spec.name]))
        self._stream.write(ADVICE.encode(advice) + b"\n")

    def outcome(self, reward: float) -> None:
        self._line(outcome=self._number)
        self._stream.write(REWARD.encode(reward) + b"\n")

    def _line(self, **fields: Any) -> None:
        self._stream.write(json.dumps(fields, separators=(",", ":")).encode() + b"\n")


def read_log(path: str | os.PathLike[str]) -> Iterator[Record]:
    """The decisions in a log file, ours or LLVM's."""
    try:
        with open(path, "rb") as stream:
            yield from LogReader(stream)
    except OSError as error:
        raise InputError(error.strerror or "cannot be read", 0, os.fspath(path)) from None
    except InputError as error:
        error.file = os.fspath(path)
        raise


class LogReader:
    """Iterate for the records. With `interactive`, it never reads past the one that it gives."""

    def __init__(self, stream: IO[bytes], *, interactive: bool = False) -> None:
        self._stream = stream
        header = self._line()
        if header is None or not isinstance(header.get("features"), list):
            raise InputError("this is not an MLGO log, whose first line lists its features")
        ours = header.get("wavesmith", {"version": VERSION})
        if not isinstance(ours, dict) or ours.get("version") != VERSION:
            raise InputError(f"only version {VERSION} of wavesmith's features can be read")
        self.header = header
        self.features = [_read_spec(spec) for spec in header["features"]]
        self.score = _read_spec(header["score"]) if "score" in header else None
        self.advice = _read_spec(header["advice"]) if "advice" in header else None
        self._interactive = interactive

    def __iter__(self) -> Iterator[Record]:
        context = ""
        held: Record | None = None  # until it is known whether an outcome follows
        while (line := self._line()) is not None:
            if held and self.score and line == {"outcome": held.number}:
                held.reward = float(self._tensor(self.score).flat[0])
                self._end_tensors()
                continue
            if held:
                yield held
                held = None
            if isinstance(line.get("context"), str):
                context = line["context"]
            elif not isinstance(line.get("observation"), int):
                raise InputError(f"{json.dumps(line)[:60]} is out of place")
            elif self._interactive:
                yield self._record(context, line["observation"])
            else:
                held = self._record(context, line["observation"])
        if held:
            yield held

    def _record(self, context: str, number: int) -> Record:
        record = Record(context, number, {spec.name: self._tensor(spec) for spec in self.features})
        if self.advice and not self._interactive:
            record.advice = int(self._tensor(self.advice).flat[0])
        self._end_tensors()
        return record

    def _tensor(self, spec: TensorSpec) -> NDArray[Any]:
        data = b""
        while len(data) < spec.size_bytes:  # a pipe may give less than is asked for
            more = self._stream.read(spec.size_bytes - len(data))
            if not more:
                raise InputError(f"the log ends inside the tensor '{spec.name}'")
            data += more
        return np.frombuffer(data, spec.dtype).reshape(spec.shape)

    def _end_tensors(self) -> None:
        if self._stream.read(1) != b"\n":
            hint = "" if self._interactive else "; llc's channel is read with interactive=True"
            raise InputError(f"the tensors do not end where the header says{hint}")

    def _line(self) -> dict[str, Any] | None:
        line = self._stream.readline(_LONGEST_LINE_BYTES)
        if not line:
            return None
        try:
            fields = json.loads(line)
        except (ValueError, RecursionError):
            fields = None
        if not isinstance(fields, dict):
            raise InputError(f"a line of an MLGO log is a JSON object, not {line[:40]!r}")
        return fields


def _read_spec(fields: object) -> TensorSpec:
    match fields:
        case {"name": str(name), "type": str(type), "shape": list(shape), "port": int(port)}:
            is_shape = len(shape) <= 8 and all(isinstance(n, int) and n > 0 for n in shape)
            if is_shape and type in _TYPES:
                spec = TensorSpec(name, type, tuple(map(int, shape)), port)
                if spec.size_bytes <= _LARGEST_TENSOR_BYTES:
                    return spec
    raise InputError(f"{json.dumps(fields)[:80]} is not a tensor that can be read")
