"""Fuzz one of our parsers with atheris, from seeds that the tests use.

    python -m bench.fuzz ir|assembly|rules|object|model|log|policy [--seconds 60] [--also FILE...]

An input may be accepted or refused. Anything else is a fault: another exception, an internal error,
more than 5 CPU seconds, or more than 4 GiB. The smallest input for each place that fails is kept
in build/fuzz, and the exit status is then 1. Seconds are CPU seconds.
"""

import argparse
import os
import random
import re
import resource
import signal
import sys
import tempfile
import time
import traceback
from pathlib import Path

import atheris

from bench.fuzz.targets import TARGETS

SECONDS_PER_INPUT = 5
MEMORY_BYTES = 4 << 30
_WORD = re.compile(rb"[\w.%@!$]+|\S")
_ODD_WORDS = [b"", b"0", b"-1", b"1", b"3", b"64", b"255", b"65536", b"4294967296", b"9" * 30]
_ODD_WORDS += [b"9" * 5000, b"1e999", b"0x", b'""', "²".encode()]


class Hang(BaseException):
    """Not an Exception, which the compiler would report as its own."""


class TextMutator:
    """Changes to words and lines get further into a parser than changes to bytes."""

    def __init__(self, seeds):
        self.seeds = seeds
        self.words = sorted({word for seed in seeds for word in _WORD.findall(seed)})
        self.lines = sorted({line for seed in seeds for line in seed.split(b"\n")})

    def __call__(self, data, max_size, seed):
        choose = random.Random(seed)
        if choose.random() < 0.5:  # or the corpus drifts to inputs that are refused early
            data = choose.choice(self.seeds)
        words, roll = list(_WORD.finditer(data)), choose.random()
        if roll < 0.2 or not words:
            return atheris.Mutate(data, max_size)
        if roll < 0.35:
            lines = data.split(b"\n")
            at = choose.randrange(len(lines))
            new = choose.choices(choose.choice([lines, self.lines]), k=choose.randrange(2))
            lines[at : at + choose.randrange(2)] = new
            return b"\n".join(lines)[:max_size]
        old = choose.choice(words)
        alike = [word for word in self.words if word[:1] == old[0][:1]] or self.words
        new = choose.choice(choose.choice([self.words, alike, _ODD_WORDS]))
        return (data[: old.start()] + new + data[old.end() :])[:max_size]


class Session:
    def __init__(self, name, seconds, folder):
        self.name, self.folder = name, folder
        self.deadline = time.process_time() + seconds
        self.faults = {}
        self.tried = self.accepted = 0

    def try_input(self, data):
        from wavesmith.errors import InputError, Unsupported

        self.tried += 1
        signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS_PER_INPUT)
        try:
            TARGETS[self.name].read(data)
            self.accepted += 1
        except (InputError, Unsupported):
            pass
        except (Exception, Hang) as error:
            self._keep(error.__cause__ or error, data)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        if time.process_time() > self.deadline:
            self._finish()

    def _keep(self, error, data):
        frames = traceback.extract_tb(error.__traceback__)
        ours = [frame for frame in frames if f"{os.sep}wavesmith{os.sep}" in frame.filename]
        frame = (ours or frames)[-1]
        key = f"{self.name}-{type(error).__name__}-{Path(frame.filename).stem}-{frame.lineno}"
        if key not in self.faults or len(data) < self.faults[key][0]:
            self.faults[key] = len(data), str(error)[:100]
            self.folder.mkdir(parents=True, exist_ok=True)
            (self.folder / key).write_bytes(data)

    def _finish(self):
        for key, (_, message) in sorted(self.faults.items()):
            print(f"{self.folder / key}: {message}")
        counts = f"{self.tried} inputs, {self.accepted} accepted, {len(self.faults)} faults"
        print(f"{self.name}: {counts}", flush=True)
        os._exit(int(bool(self.faults)))  # libFuzzer has no way to stop at a CPU time


def _hang(*_):
    raise Hang


def _fuzz(args, corpus):
    target = TARGETS[args.parser]
    atheris.instrument_imports(include=["wavesmith"]).__enter__()  # also for what is imported late
    seeds = target.seeds() + [path.read_bytes() for path in args.also]
    for number, seed in enumerate(seeds):
        Path(corpus, str(number)).write_bytes(seed)
    print(f"{args.parser}: {len(seeds)} seeds", flush=True)
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    signal.signal(signal.SIGVTALRM, _hang)
    options = [f"-seed={args.seed}", "-max_len=16384", "-verbosity=0", "-rss_limit_mb=0"]
    options += ["-mutate_depth=2", "-print_funcs=0"]  # most inputs with more changes are refused
    options.append(f"-artifact_prefix={corpus}/")
    mutator = {"custom_mutator": TextMutator(seeds)} if target.is_text else {}
    session = Session(args.parser, args.seconds, args.out)
    atheris.Setup([sys.argv[0], *options, corpus], session.try_input, **mutator)
    atheris.Fuzz()


def main():
    parser = argparse.ArgumentParser(
        prog="python -m bench.fuzz", description=__doc__.splitlines()[0]
    )
    parser.add_argument("parser", choices=TARGETS)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--also", nargs="+", type=Path, default=[], help="more seeds")
    parser.add_argument("--out", type=Path, default=Path("build/fuzz"))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as corpus:
        if os.fork() == 0:  # atheris never returns, and the folder has to be removed
            _fuzz(args, corpus)
        return os.waitstatus_to_exitcode(os.wait()[1])
