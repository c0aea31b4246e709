"""The `needs` marker, and the switch that turns skips into failures.

`@pytest.mark.needs("llvm-mc-22", "triton")` skips a test unless each name is a program on PATH
or an importable module. With WAVESMITH_NO_SKIPS=1, a skip for any reason fails the run.
"""

import functools
import importlib.util
import os
import shutil

import pytest


def pytest_configure(config):
    config.addinivalue_line("markers", "needs(*names): programs or Python modules that must exist")


@functools.cache
def _available(name):
    if shutil.which(name):
        return True
    return name.isidentifier() and importlib.util.find_spec(name) is not None


def pytest_runtest_setup(item):
    names = [name for marker in item.iter_markers("needs") for name in marker.args]
    if missing := [name for name in names if not _available(name)]:
        pytest.skip(f"needs {', '.join(missing)}")


def _forbid_skip(report):
    expected_failure = hasattr(report, "wasxfail")
    if report.skipped and not expected_failure and os.environ.get("WAVESMITH_NO_SKIPS") == "1":
        _, _, reason = report.longrepr
        report.outcome = "failed"
        report.longrepr = f"WAVESMITH_NO_SKIPS=1 forbids this skip. {reason}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _forbid_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _forbid_skip((yield))
