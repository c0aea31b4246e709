import importlib
import logging

import numpy as np
import pytest
from support.pages import run_examples

import wavesmith

pytestmark = [pytest.mark.needs("triton"), pytest.mark.filterwarnings("ignore:TRITON_DEFAULT_FP")]


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("triton")


@pytest.fixture
def knobs(cache):
    from triton import knobs

    with knobs.cache.scope(), knobs.runtime.scope(), knobs.compilation.scope():
        knobs.cache.dir = str(cache)
        yield knobs


@pytest.fixture
def plugin(knobs):
    module = importlib.import_module("wavesmith.triton")
    module.enable(validate=True)
    return module


@pytest.fixture
def kernels():
    return importlib.import_module("support.triton_kernels")


def compiled(plugin, kernel, **options):
    with plugin.emulate("gfx942"):
        tensor = plugin.Tensor(np.zeros(4, np.float32))
        return kernel.warmup(*[tensor] * len(kernel.arg_names), grid=(1,), **options)


def is_ours(kernel):
    return "; -- Begin function" not in kernel.asm["amdgcn"]


def test_the_page_s_examples_run(plugin, tmp_path):
    scope = run_examples("triton.md", tmp_path)
    assert is_ours(scope["kernel"]) and scope["device"].results[-1].cycles > 0


def test_a_cached_stock_binary_is_not_served(plugin, kernels):
    plugin.disable()
    stock = compiled(plugin, kernels.multiply_add)
    plugin.enable()
    ours = compiled(plugin, kernels.multiply_add)
    assert not is_ours(stock)
    assert ours.kernel == bytes(wavesmith.compile(ours.asm["llir"], "gfx942", fp_contract=True))
    assert ours.name == "multiply_add"
    plugin.disable()
    assert compiled(plugin, kernels.multiply_add) is stock


def test_the_key_covers_options_and_the_files_that_they_name(plugin, knobs, tmp_path):
    rules, keys = tmp_path / "own.rules", []
    for options in (
        {},
        {"fallback": True},
        {"max_vgprs": 64},
        {"rules": [rules]},
        {"rules": [rules]},
    ):
        rules.write_text(f"# {len(keys)}")
        plugin.enable(**options)
        keys += knobs.runtime.add_stages_inspection_hook()
    assert len(set(keys)) == 10 and importlib.metadata.version("wavesmith") in keys[0]
    with pytest.raises(wavesmith.InputError, match="no option 'speed'"):
        plugin.enable(speed=11)


@pytest.mark.parametrize("fuses", [False, True])
def test_fusion_follows_triton_s_option(plugin, kernels, fuses):
    x, out = np.float32([1 + 2**-12, 1 + 2**-12, -1]), np.zeros(1, np.float32)
    plugin.launch(kernels.multiply_add, 1, out, x, enable_fp_fusion=fuses)
    assert out[0] == 2**-11 + fuses * 2**-24


def test_an_earlier_hook_still_runs_and_may_edit_the_assembly(plugin, kernels, knobs):
    def earlier(backend=None, stages=None, *_):
        if stages is None:
            return "negate", "negate"
        make = stages["amdgcn"]
        stages["amdgcn"] = lambda *args: make(*args).replace("v_add_f32", "v_mul_f32")

    knobs.runtime.add_stages_inspection_hook = earlier
    plugin.enable()
    plugin.enable()
    assert knobs.runtime.add_stages_inspection_hook()[0].count("negate") == 1
    out = np.zeros(1, np.float32)
    plugin.launch(kernels.multiply_add, 1, out, np.float32([2, 3, 5]), enable_fp_fusion=False)
    assert out[0] == 30
    plugin.disable()
    assert knobs.runtime.add_stages_inspection_hook is earlier


def test_a_refusal_raises_unless_falling_back_is_asked_for(plugin, kernels, caplog):
    with pytest.raises(wavesmith.Unsupported, match="inline assembly"):
        compiled(plugin, kernels.refused)
    plugin.enable(fallback=True)
    with caplog.at_level(logging.WARNING, "wavesmith.triton"):
        assert not is_ours(compiled(plugin, kernels.refused))
    assert "refused" in caplog.text and "inline assembly" in caplog.text


@pytest.mark.parametrize("target", ["gfx942", "gfx1100"])
def test_bfloat_matrices(plugin, kernels, target):
    import triton.language as tl

    a, b = np.random.default_rng(0).integers(-8, 8, (2, 32, 32)).astype(np.float32)
    halves = [
        plugin.Tensor((x.view(np.uint32) >> 16).astype(np.uint16), tl.bfloat16) for x in (a, b)
    ]
    out = np.zeros((32, 32), np.float32)
    plugin.launch(kernels.matmul, (1,), out, *halves, N=32, target=target)
    assert (out == a @ b).all()


def test_conversions_to_fp8_saturate(plugin, kernels):
    out = np.zeros(4, np.float32)
    plugin.launch(kernels.through_fp8, 1, out, np.float32([1.1, -3, 1e4, -1e9]))
    assert out.tolist() == [1.125, -3, 240, -240]


def test_strided_views(plugin, kernels):
    source, out = np.arange(600, dtype=np.int16).reshape(20, 30), np.zeros((10, 25), np.int16)
    grid = lambda meta: (meta["out_stride"] - 15,)  # noqa: E731
    plugin.launch(kernels.copy_rows, grid, out[:, 1:], source.T[1::3], 25, 3, 30, 20, BLOCK=32)
    assert (out[:, 1:21] == source.T[1::3]).all() and not out[:, 21:].any()
    with pytest.raises(wavesmith.ExecutionError, match="argument 1"):
        plugin.launch(kernels.copy_rows, 10, out, source[:19], 25, 3, 30, 20, BLOCK=32)
    with pytest.raises(wavesmith.InputError, match="negative"):
        plugin.launch(kernels.copy_rows, 1, out, source[::-1], 25, 3, 30, 20, BLOCK=32)
    assert plugin.launch(kernels.copy_rows, 0, out, source, 25, 3, 30, 20, BLOCK=32) is None


def test_scalars_and_tuples(plugin, kernels):
    out = np.zeros(3)
    plugin.launch(kernels.scalars, 1, out, True, -(2**40), (np.ones(1), np.int32(-7)), None, 0.1)
    assert out.tolist() == [-(2**40), -6, 0.1]


def test_a_tensor_descriptor(plugin, kernels):
    from triton.tools.tensor_descriptor import TensorDescriptor

    data = np.ones((4, 12), np.float32)
    plugin.launch(kernels.double_tile, 1, TensorDescriptor.from_tensor(plugin.Tensor(data), [2, 4]))
    assert (data[:2, 4:8] == 2).all() and data.sum() == 56


def test_autotuning_takes_the_fewest_cycles(plugin, kernels):
    total = np.zeros(1, np.int32)
    plugin.launch(kernels.accumulate, 1, total, np.arange(64, dtype=np.int32))
    assert total[0] == 2016 and kernels.accumulate.best_config.kwargs == {"STEP": 64}
