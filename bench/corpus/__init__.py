"""The corpus on disk, ROOT/TARGET/SUITE/NAME.ll, and each file's baseline.

`python -m bench.corpus` builds it. A sweep takes the standard options and visits its files:

    corpus.add_options(parser)
    options = parser.parse_args()
    for entry, result in sweep(examine, corpus.select(options), options.jobs): ...
"""

import argparse
import json
import os
import re
import sys
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import wavesmith
from bench import llvm
from bench.sweep import add_jobs_option
from wavesmith.files import write_bytes

TARGETS = ("gfx942", "gfx1100")  # whose results the others are held to
ALL_TARGETS = (*TARGETS, "gfx90a", "gfx950", "gfx1201")
WAVE64_TARGETS = ("gfx1100:wavefrontsize64+", "gfx1201:wavefrontsize64+")
APPLICATIONS = ("clblast", "darktable", "hashcat", "leela", "mandelbulber", "pyfai", "silx")
APPLICATIONS += ("viennacl", "vkfft")
PRESSURED = "pressured"  # some of the applications' kernels again, under a register cap


@dataclass(frozen=True, order=True)
class Entry:
    """One IR file of the corpus."""

    target: str
    suite: str
    name: str
    path: Path

    def __str__(self) -> str:
        return f"{self.target}/{self.suite}/{self.name}"

    @property
    def root(self) -> Path:
        return self.path.parents[2]

    def on(self, target: str) -> "Entry":
        """The same kernel's file for another target, which may not exist."""
        return Entry(
            target, self.suite, self.name, self.root / target / self.suite / self.path.name
        )

    def beside(self, suffix: str) -> Path:
        """The file NAME + suffix in the same folder."""
        return self.path.with_name(self.name + suffix)

    def text(self) -> str:
        return self.path.read_text("utf-8")

    def facts(self) -> dict:
        """How Triton launches the kernel. Empty for the other suites."""
        path = self.beside(".json")
        return json.loads(path.read_bytes()) if path.exists() else {}

    def uses_images(self) -> bool:
        return "@llvm.amdgcn.image." in self.text()

    def baseline_assembly(self) -> Path:
        """llc's assembly, made on first use. Triton's files come with Triton's own."""
        path = self.beside(".ref.s")
        if not path.exists():
            write_bytes(str(path), llvm.run(*llvm.llc(self.target), self.path, "-o", "-").encode())
        return path

    def baseline_object(self) -> Path:
        """The same code as a linked code object."""
        path = self.beside(".ref.hsaco")
        if not path.exists():
            assembly = self.baseline_assembly().read_text("utf-8")
            write_bytes(str(path), llvm.assemble(assembly, self.target))
        return path

    @property
    def fp_contract(self) -> bool:
        """Triton lets its back end fuse multiplies and adds, which its IR does not say."""
        return self.facts().get("fp_contract", False)

    def compile(self):
        """Our code object."""
        return wavesmith.compile(self.path, target=self.target, fp_contract=self.fp_contract)


def default_root() -> Path:
    return Path(os.environ.get("WAVESMITH_CORPUS", ".corpus"))


def entries(root: Path, targets: Sequence[str] = (), suites: Sequence[str] = ()) -> list[Entry]:
    """The files of these targets and suites, in order. None given means all."""
    found = [
        Entry(path.parent.parent.name, path.parent.name, path.stem, path)
        for path in root.glob("gfx*/*/*.ll")
        if not path.name.endswith(".raw.ll")
    ]
    return sorted(
        entry
        for entry in found
        if (not targets or entry.target in targets) and (not suites or entry.suite in suites)
    )


def add_location_options(parser: argparse.ArgumentParser, suites: Sequence[str] = ()) -> None:
    parser.add_argument(
        "--corpus", type=Path, default=default_root(), help="default: $WAVESMITH_CORPUS or .corpus"
    )
    parser.add_argument("--target", nargs="+", default=TARGETS, help="default: %(default)s")
    default = " ".join(suites) or "all"
    parser.add_argument("--suite", nargs="+", default=suites, help=f"default: {default}")


def add_options(parser: argparse.ArgumentParser, suites: Sequence[str] = ()) -> None:
    """Add --corpus, --target, --suite (default `suites`), --only, --sample and -j."""
    add_location_options(parser, suites)
    parser.add_argument(
        "--only",
        type=_pattern,
        default="",
        metavar="REGEX",
        help="files whose TARGET/SUITE/NAME holds a match",
    )
    parser.add_argument(
        "--sample", type=int, metavar="N", help="at most N files of each suite, always the same"
    )
    add_jobs_option(parser)


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _sample(files: list[Entry], count: int) -> list[Entry]:
    """Choose by a hash of the name, so that targets agree and a larger sample holds a smaller."""
    groups: dict[tuple[str, str], list[Entry]] = {}
    for entry in sorted(files, key=lambda entry: zlib.crc32(entry.name.encode())):
        groups.setdefault((entry.target, entry.suite), []).append(entry)
    return sorted(entry for group in groups.values() for entry in group[:count])


def select(options: argparse.Namespace) -> list[Entry]:
    """The files that the options of `add_options` ask for. Exits with status 2 on none."""
    files = entries(options.corpus, options.target, options.suite)
    files = [entry for entry in files if options.only.search(str(entry))]
    if options.sample is not None:
        files = _sample(files, options.sample)
    if not files:
        hint = "`python -m bench.corpus` builds the corpus"
        print(f"no file in {options.corpus} matches the options; {hint}", file=sys.stderr)
        raise SystemExit(2)
    return files
