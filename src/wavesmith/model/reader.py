"""Read a scheduling model from TOML, with what it includes."""

from __future__ import annotations

import functools
import os
import re
import tomllib

from wavesmith.errors import Error, InputError
from wavesmith.files import read_text
from wavesmith.isa.target import Target
from wavesmith.model.costs import Model
from wavesmith.model.resolve import Description
from wavesmith.model.schema import LISTS, SECTIONS, validate_names, validate_shape

MAX_INCLUDE_DEPTH = 16
MAX_MODEL_BYTES = 16 << 20
_SHIPPED_FOLDER = os.path.join(os.path.dirname(__file__), "models")


def shipped_path(name: str) -> str:
    return os.path.join(_SHIPPED_FOLDER, f"{name}.toml")


class ModelFile:
    """A user's model, read once for all the kernels and passes of a compile."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.description = read_description(path)
        self._models: dict[str, Model] = {}

    def model_for(self, target: Target) -> Model:
        if target.key not in self._models:
            self._check_target(target.name)
            self._models[target.key] = Model(self.description, target.wave_size)
        return self._models[target.key]

    def _check_target(self, name: str) -> None:
        if "instructions" in self.description:
            raise InputError(f"this model has its own instructions, not {name}'s", 0, self.path)
        if (own := self.description.get("target", name)) != name:
            raise InputError(f"this model is for {own}, not {name}", 0, self.path)


def read_description(path: str) -> Description:
    return complete_description(_read(path), path)


def complete_description(description: Description, path: str = "") -> Description:
    """A new description, valid, with its includes merged. They are found from `path`."""
    chain = [(description, path)]
    try:
        while True:
            description, path = chain[-1]
            validate_shape(description)
            if "include" not in description:
                break
            if len(chain) > MAX_INCLUDE_DEPTH:
                raise InputError(f"includes form a cycle, or nest over {MAX_INCLUDE_DEPTH} deep")
            included = _find_include(description["include"], path)
            chain.append((_read(included), included))
        merged: Description = {}
        for description, _ in reversed(chain):
            _merge(merged, description)
        path = chain[0][1]
        validate_names(merged)
    except Error as error:
        error.file = error.file or path
        raise
    return merged


def _find_include(name: str, path: str) -> str:
    is_file = name.lower().endswith(".toml")
    found = os.path.join(os.path.dirname(path), name) if is_file else shipped_path(name.lower())
    if not os.path.isfile(found):
        raise InputError(f"cannot include '{name}': it is no shipped model and no .toml file")
    return found


def _read(path: str) -> Description:
    return _parse(read_text(path, MAX_MODEL_BYTES), path)


@functools.lru_cache(maxsize=32)
def _parse(text: str, path: str) -> Description:
    try:
        return tomllib.loads(text)
    except ValueError as error:
        place = re.search(r" \(at line (\d+), column \d+\)$", str(error))
        message, line = (str(error)[: place.start()], int(place[1])) if place else (str(error), 0)
        raise InputError(f"bad TOML: {message}", line, path) from None
    except RecursionError:
        raise InputError("bad TOML: it is nested too deeply", 0, path) from None


def _merge(merged: Description, description: Description) -> None:
    """An entry replaces the one of its name whole, so that its source is never another's."""
    for key, value in description.items():
        if key in SECTIONS:
            entries = merged.get(key, {}) | value
            merged[key] = {name: entry for name, entry in entries.items() if entry is not False}
        elif key in LISTS:
            merged[key] = merged.get(key, []) + value
        elif key != "include":
            merged[key] = value
