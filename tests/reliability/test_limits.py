import pytest

from bench.limits import TRIALS, attempt


@pytest.mark.parametrize("name", TRIALS)
def test_refused_under_a_cap_on_memory_and_time(name):
    problem, _, _ = attempt(TRIALS[name])
    assert not problem


def test_a_trial_can_fail():
    harmless = TRIALS["macro-depth"]._replace(contents=lambda: "s_endpgm\n")
    assert "exit status 0" in attempt(harmless)[0]
