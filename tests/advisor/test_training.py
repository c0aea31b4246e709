"""`advisor train` and `advisor eval`, on local processes and on a Dask cluster."""

import json
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from support.pressured_kernels import mixing_loop

from wavesmith.advisor import fit
from wavesmith.advisor.kernels import read_sources
from wavesmith.advisor.train import Settings, train
from wavesmith.advisor.workers import open_workers
from wavesmith.cli.main import main
from wavesmith.regalloc.eviction_features import FEATURES, INSTRUCTION_FEATURES, ONE
from wavesmith.regalloc.eviction_network import Network, read_network

OPTIONS = "--target gfx1100 --caps 0.75 --trials 6 --generations 5 --seed 3 -j 1".split()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kernels")
    for size, stride in [(18, 5), (20, 7), (22, 3)]:
        (folder / f"k{size}.ll").write_text(mixing_loop(size, stride))
    (folder / "broken.ll").write_text("define nonsense")
    return folder


@pytest.fixture(scope="module")
def trained(folder):
    """An undisturbed run on a local process."""
    with open_workers() as workers:
        settings = Settings(seed=3, caps=(0.75,), trials=6, generations=5)
        return train(read_sources([str(folder)], "gfx1100"), workers, settings), settings


def test_training_keeps_its_best_and_names_what_it_skipped(trained):
    result, _ = trained
    assert (result.kernels, result.episodes) == (3, 3)
    assert [reason.partition(":1:")[0][-9:] for reason in result.skipped] == ["broken.ll"]
    learned = [cost for stage, cost in result.costs.items() if stage != "search"]
    assert result.costs[result.kept] == min(learned) < 1


def test_a_killed_run_resumes_and_ends_the_same(folder, trained, tmp_path, capsys):
    output = tmp_path / "p.policy"
    arguments = ["advisor", "train", str(folder), "-o", str(output), "--format=json", *OPTIONS]
    command = [sys.executable, "-m", "wavesmith", *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as first:
        assert any(line.startswith("evolving: 1 of") for line in first.stderr)
        first.kill()
    assert [path.name for path in tmp_path.glob("*.policy")] == []
    assert main(arguments) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["reused"] >= 13 and report["costs"] == trained[0].costs
    assert read_network(str(output)).rows == trained[0].network.rows
    assert list(tmp_path.iterdir()) == [output]


@pytest.mark.needs("distributed")
def test_a_cluster_that_loses_a_worker_ends_the_same(folder, trained, tmp_path):
    from distributed import LocalCluster

    expected, settings = trained
    local = {"protocol": "tcp://", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=0, scheduler_kwargs={"dashboard": False}, **local) as cluster:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        command += "--no-nanny --nthreads 1 --no-dashboard --host 127.0.0.1".split()
        command += ["--dashboard-address", "127.0.0.1:0", "--local-directory", str(tmp_path)]
        processes = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]

        def kill_one(stage, done, total):
            if (stage, done) == ("searching", 1):
                processes[0].kill()

        try:
            cluster.wait_for_workers(2, timeout=120)
            with open_workers(scheduler=cluster.scheduler_address, progress=kill_one) as workers:
                result = train(read_sources([str(folder)], "gfx1100"), workers, settings)
            assert [process.poll() for process in processes] == [-9, None]
        finally:
            for process in processes:
                process.kill()
                process.wait()
    assert (result.network.rows, result.costs) == (expected.network.rows, expected.costs)


@pytest.mark.parametrize("with_instructions", [True, False])
def test_imitation_learns_what_only_an_instruction_feature_tells(with_instructions):
    random, mask = np.random.default_rng(0), fit.trainable(with_instructions)
    wrong = [0] * len(FEATURES)
    right = [ONE * (name == INSTRUCTION_FEATURES[1]) for name in FEATURES]
    example = [[0, ONE // 4, *wrong], [1, 0, *right]]
    weights = fit.imitate(fit.initial_weights(mask, random), mask, [example], random)
    network = Network(fit.to_rows(weights))
    assert (network.weigh(right) > network.weigh(wrong) + ONE // 4) == with_instructions


def test_eval_compares_and_plots(folder, tmp_path, capsys):
    poor, plot = tmp_path / "<poor>&.policy", tmp_path / "plot.svg"
    poor.write_text("wavesmith-policy 1\nis_carried 256\nbias 0\noutput 1024")
    options = ["--target", "gfx1100", "--caps", "1", "0.7", "--trials", "6", "-j", "1"]
    options += ["--policies", "heuristic", str(poor), "search", "-o", str(plot), "--format=json"]
    assert main(["advisor", "eval", str(folder), *options]) == 0
    report = json.loads(capsys.readouterr().out)
    base, worse, searched = report["policies"]
    assert len(report["cases"]) == 3 and len(report["skipped"]) == 1
    assert searched["traffic"] <= base["traffic"] == 1 < worse["traffic"] and worse["worse"] == 3
    legend = f"{poor}: {worse['traffic']:.3f}; better in 0, worse in 3"
    assert legend in ElementTree.parse(plot).getroot().itertext()


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("train {folder}/broken.ll -o {out}/p", "nothing to learn; the first file was skipped"),
        ("train {out} -o {out}/p", "no .ll file in this folder"),
        ("train {folder} -o {folder}/k18.ll", "would overwrite an input"),
        ("train {folder} -o {out}/missing/p", "its folder does not exist"),
        ("train {folder} -o {out}/p --state {folder}/k18.ll", "not a database"),
        ("eval {folder} -o {out}/plot.png", "must end in .svg"),
        ("eval {folder} --policies heuristic best", "not 'best'"),
        ("eval {folder} -j -1", "from 0 up"),
        ("log {folder} -o {out}/p --columns 1", "from 2 to 1025 columns"),
    ],
)
def test_bad_input_is_refused(folder, tmp_path, capsys, arguments, message):
    words = [word.format(folder=folder, out=tmp_path) for word in arguments.split()]
    assert main(["advisor", *words]) == 2
    assert message in capsys.readouterr().err and not (tmp_path / "p").exists()
