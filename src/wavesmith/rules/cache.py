"""Remember proofs by their content: the rule, and the code and tables that give it a meaning.

Each proof is one small file, so processes can share the folder. Nothing but proofs is kept.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
from dataclasses import replace
from functools import cache
from pathlib import Path

from wavesmith.files import write_bytes
from wavesmith.rules.model import Instruction, Rule

_PACKAGE = Path(__file__).parents[1]
_MEANING = (
    "rules/**/*.py combine/runtime.py semantics/*.py ir/generic.py isa/tables/*.table".split()
)


@cache
def _fingerprint() -> bytes:
    digest = hashlib.sha256()
    for pattern in _MEANING:
        for path in sorted(_PACKAGE.glob(pattern)):
            digest.update(path.read_bytes())
    return digest.digest()


def _placeless(inst: Instruction) -> Instruction:
    results = tuple(replace(operand, line=0, column=0) for operand in inst.results)
    sources = tuple(replace(operand, line=0, column=0) for operand in inst.sources)
    return replace(inst, results=results, sources=sources)


def _path(rule: Rule) -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    folder = os.environ.get("WAVESMITH_CACHE") or os.path.join(home, "wavesmith")
    sides = [list(map(_placeless, side)) for side in (rule.match, rule.apply)]
    content = repr((rule.stage, sides, rule.guard)).encode()
    return Path(folder, "proofs", hashlib.sha256(_fingerprint() + content).hexdigest())


def recall(rule: Rule) -> str:
    """The widths at which the rule was proved; empty if it was not."""
    try:
        return _path(rule).read_text("utf-8")
    except (OSError, UnicodeDecodeError):
        return ""


def remember(rule: Rule, widths: str) -> None:
    path = _path(rule)
    with contextlib.suppress(OSError):  # without a cache, it is only slower
        path.parent.mkdir(parents=True, exist_ok=True)
        write_bytes(str(path), widths.encode())
