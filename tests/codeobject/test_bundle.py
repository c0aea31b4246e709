import struct
import zlib

import pytest
import zstandard
from support.bundles import make_bundle

from bench import llvm
from wavesmith.assembler import assemble
from wavesmith.codeobject import bundle
from wavesmith.codeobject.bundle import find_code_objects
from wavesmith.errors import InputError, Unsupported

HOST = "host-x86_64-unknown-linux-gnu-"
IDS = [f"hipv4-amdgcn-amd-amdhsa--{name}" for name in ("gfx942", "gfx1100")]
OBJECTS = {id: bytes(assemble("s_endpgm", id.rpartition("-")[2]).code()) for id in IDS}


def compressed(data, version, method, stated=None):
    body = zstandard.compress(data) if method else zlib.compress(data)
    size = len(data) if stated is None else stated
    sizes = {
        1: lambda: struct.pack("<I", size),
        2: lambda: struct.pack("<II", 24 + len(body), size),
        3: lambda: struct.pack("<QQ", 32 + len(body), size),
    }[version]()
    return b"CCOB" + struct.pack("<HH", version, method) + sizes + bytes(8) + body


BUNDLE = make_bundle({HOST: b"", **OBJECTS})


def test_bare_object_is_its_own_entry():
    assert list(find_code_objects(OBJECTS[IDS[0]])) == [("", OBJECTS[IDS[0]])]


@pytest.mark.parametrize("version", [1, 2, 3])
@pytest.mark.parametrize("method", [0, 1])
def test_compressed_bundles_one_after_another(version, method):
    one = compressed(BUNDLE, version, method)
    found = dict(find_code_objects(one + bytes(5000) + one))
    assert found == OBJECTS | {f"{id}#2": data for id, data in OBJECTS.items()}


def test_stated_size_past_the_limit_is_refused():
    with pytest.raises(Unsupported, match="limit"):
        list(find_code_objects(compressed(BUNDLE, 3, 1, bundle.MAX_BUNDLE_BYTES + 1)))


@pytest.mark.parametrize("method", [0, 1])
def test_decompression_stops_at_the_stated_size(method):
    with pytest.raises(InputError):
        list(find_code_objects(compressed(BUNDLE + bytes(1 << 20), 3, method, 100)))


@pytest.mark.parametrize("data", [BUNDLE, compressed(BUNDLE, 2, 0), compressed(BUNDLE, 3, 1)])
def test_every_truncation_is_an_input_error(data):
    for size in range(0, len(data), 7):
        with pytest.raises(InputError):
            list(find_code_objects(data[:size]))


@pytest.mark.needs("clang-offload-bundler-22", "llvm-mc-22", "ld.lld-22")
@pytest.mark.parametrize("options", [[], ["--compress"]])
def test_clangs_bundle_in_a_host_library(tmp_path, options):
    inputs = ["--input=/dev/null"]
    for number, data in enumerate(OBJECTS.values()):
        (tmp_path / f"{number}.co").write_bytes(data)
        inputs.append(f"--input={number}.co")
    targets = "--targets=" + ",".join([HOST, *IDS])
    bundler = ["clang-offload-bundler-22", "--type=o", "--bundle-align=4096", targets]
    llvm.run(*bundler, *inputs, "--output=fat", *options, cwd=tmp_path)
    assert dict(find_code_objects((tmp_path / "fat").read_bytes())) == OBJECTS

    host = '.section .hip_fatbin,"a"\n' + '.p2align 12\n.incbin "fat"\n' * 2
    mc = ["llvm-mc-22", "-triple=x86_64-linux", "-filetype=obj", "-o", "host.o"]
    llvm.run(*mc, stdin=host, cwd=tmp_path)
    llvm.run("ld.lld-22", "-shared", "host.o", "-o", "host.so", cwd=tmp_path)
    found = [data for _, data in find_code_objects((tmp_path / "host.so").read_bytes())]
    assert found == 2 * list(OBJECTS.values())
