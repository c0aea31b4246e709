"""Where each OpenCL suite's source is, and the options that its application compiles it with."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.llvm import run


@dataclass(frozen=True)
class Program:
    """One OpenCL C translation unit, with the options its application would pass."""

    name: str
    source: str
    flags: str = ""
    keep: str = ".*"  # the kernels to extract
    include: Path | None = None
    test: str | None = None  # expected values; such a program stays in one file


Recipe = Callable[[Path], Iterator[Program]]


@dataclass(frozen=True)
class Suite:
    recipe: Recipe
    packages: tuple[str, ...]  # Debian's
    members: str  # a pattern for the files to unpack from them


SUITES: dict[str, Suite] = {}


def suite(*packages: str, members: str = "*") -> Callable[[Recipe], Recipe]:
    """Register a recipe; it is given the folder that its Debian packages are unpacked in."""

    def register(recipe: Recipe) -> Recipe:
        SUITES[recipe.__name__] = Suite(recipe, packages, members)
        return recipe

    return register


def read(*paths: Path) -> str:
    return "\n".join(path.read_text("utf-8", "replace") for path in paths)


def defines(words: str) -> str:
    return "".join(f" -D{word}" for word in words.split())


def embedded(root: Path, pattern: str) -> list[str]:
    """The long C strings in a binary, which is where many programs keep their kernels."""
    strings = re.findall(rb"[\t\n\r -~\x80-\xff]{200,}", min(root.glob(pattern)).read_bytes())
    return [s.decode("utf-8", "ignore") for s in strings if b";" in s and b"\n" in s]


def pick(strings: list[str], *markers: str) -> str:
    """For each marker, the shortest string that holds it."""
    return "\n".join(min((s for s in strings if m in s), key=len) for m in markers)


@suite("piglit", members="*/cl/*")
def piglit(root: Path) -> Iterator[Program]:
    top = min(root.glob("usr/lib/*/piglit"))
    for path in sorted([*top.glob("tests/*/*/execute/**/*"), *top.glob("generated_tests/**/*")]):
        if path.suffix == ".program_test":
            test = read(path)
            source = read(path.parent / re.findall(r"^program_source_file: *(\S+)", test, re.M)[0])
        elif path.suffix == ".cl":
            test = re.findall(r"/\*!(.*?)!\*/", source := read(path), re.S)[0]
        else:
            continue
        flags = " ".join(re.findall(r"^build_options:([^#\n]*)", test, re.M))
        flags += " -cl-std=CL2.0" if re.search(r"^clc_version_min: *20", test, re.M) else ""
        yield Program(path.stem.removesuffix(".generated"), source, flags, include=top, test=test)


@suite("darktable", members="*/kernels/*")
def darktable(root: Path) -> Iterator[Program]:
    for path in sorted(p for p in root.rglob("*.cl") if p.stem != "diffuse"):  # basic includes it
        yield Program(path.stem, read(path), "-cl-fast-relaxed-math -DAMD=1", include=path.parent)


@suite("hashcat-data", members="*/OpenCL/*")
def hashcat(root: Path) -> Iterator[Program]:
    top = root / "usr/share/hashcat/OpenCL"
    flags = defines("""KERNEL_STATIC INCLUDE_PATH=. XM2S(x)=#x M2S(x)=XM2S(x) VENDOR_ID=1 _unroll
        DEVICE_TYPE=4 LOCAL_MEM_TYPE=1 VECT_SIZE=1 DGST_R0=0 DGST_R1=1 DGST_R2=2 DGST_R3=3
        DGST_ELEM=4 ATTACK_MODE=3 FIXED_LOCAL_SIZE=8 SCRYPT_N=1024 SCRYPT_R=1 SCRYPT_P=1
        SCRYPT_TMTO=1 SCRYPT_TMP_ELEM=8 DESCRYPT_SALT=1234""")
    fast = "0 100 600 900 1400 1700 3100 6000 6100 6900 8000 11700 13100 17400"
    slow = """400 500 1800 3200 6211 6221 6231 8900 9000 10900 11600 12500 13400
        13721 13771 14611 22100"""
    files = [(f"m{mode:0>5}_a3-optimized", r".*_s04") for mode in fast.split()]
    files += [(f"m{mode:0>5}-pure", r".*_loop") for mode in slow.split()]
    files += [(f"m{mode:05}_a3-pure", r".*_sxx") for mode in (1500, 3000, 14000, 14100)]
    for stem, keep in files:
        options = f"{flags} -DKERN_TYPE={int(stem[1:6])}"
        yield Program(stem, f'#include "{stem}.cl"', options, keep, top)


@suite("libclblast1")
def clblast(root: Path) -> Iterator[Program]:
    strings = embedded(root, "usr/lib/*/libclblast.so.1.*")
    tile = "MDIMC=16 NDIMC=16 MDIMA=16 NDIMB=16 KWG=16 KWI=2 SA=1 SB=1 VWM=4 VWN=4"
    gemm = ("#define MWI ", "void Xgemm(")
    routines = {
        "gemm64": (gemm, f"MWG=64 NWG=64 {tile}"),
        "gemm128": (gemm, f"MWG=128 NWG=128 {tile}"),
        "gemm2d": (gemm, "GEMMK=1 KREG=4 KWG=1 KWI=1 MWG=64 NWG=64 VWM=4 VWN=4"),
        "direct": (("void XgemmDirectNN(",), "WGD=32 KWID=2 VWMD=2 VWND=2"),
        "gemv": (("void XgemvFastRot(",), "WPT2=4 VW2=4 WPT3=8 VW3=4"),
        "invert": (("void InvertDiagonalBlock(",), "ROUTINE_INVERT INTERNAL_BLOCK_SIZE=16"),
        **{n: ((f"void X{n}(",), "") for n in ("axpy", "dot", "nrm2", "amax", "ger", "her2")},
    }
    for letter, bits in {"h": 16, "s": 32, "d": 64, "c": 3232, "z": 6464}.items():
        for name, (markers, words) in routines.items():
            if letter in "hd" or name.startswith(("gemm", "direct")):
                yield Program(
                    letter + name,
                    pick(strings, "#ifndef PRECISION", *markers),
                    defines(f"PRECISION={bits} USE_CL_MAD=1 {words}"),
                    r"(?!.*(Batched|DirectNT|DirectTT|FillMatrix)).*",
                )


@suite("leela-zero")
def leela(root: Path) -> Iterator[Program]:
    strings = embedded(root, "usr/games/leelaz")
    flags = "-cl-mad-enable -cl-fast-relaxed-math -cl-no-signed-zeros -cl-denorms-are-zero"
    flags += defines("""MWG=64 NWG=64 KWG=32 MDIMC=8 NDIMC=8 MDIMA=8 NDIMB=8 KWI=2 VWM=4 VWN=4
        SA=1 SB=1 BOARD_SIZE=19 NUM_INTERSECTIONS=361 WINOGRAD_M=4 WINOGRAD_ALPHA=6 WTILES=5""")
    source = pick(
        strings,
        "#define ROUTINE_GEMMBATCHED",
        "void convolve1(",
        "void in_transform(",
        "void XgemmBatched(",
    )
    yield Program("single", source, flags)
    yield Program("half", source, flags + defines("USE_HALF FP16_SUPPORT"))


@suite("mandelbulber2-data", members="*/opencl/*")
def mandelbulber(root: Path) -> Iterator[Program]:
    top = root / "usr/share/mandelbulber2"
    headers = """cl_kernel_include_headers shader_input_data_cl object_type_cl object_data_cl
        primitives_cl render_data_cl""".split()
    shaders = """iter_opacity hsv2rgb background surface_color main_shading specular_highlight
        specular_highlight_combined main_shadow fast_ambient_occlusion aux_shadow light_shading
        aux_lights_shader iridescence object volumetric""".split()
    parts = """basic_foldings fractal_coloring compute_fractal primitives calculate_distance
        normal_vector projection_3d""".split()
    parts += [*(f"shader_{name}" for name in shaders), "ray_recursion", "full_engine"]
    flags = "-cl-fast-relaxed-math -cl-single-precision-constant -cl-denorms-are-zero"
    flags += " -ftrivial-auto-var-init=zero"  # an uninitialised read lets opt delete the kernel
    flags += defines("""OPENCL_KERNEL_CODE ANALYTIC_DE ANALYTIC_LINEAR_DE SHADOWS
        FULL_ENGINE MAT_ARRAY_SIZE=2 NUMBER_OF_TEXTURES=0 REFLECTIONS_MAX=3""")
    effects = (
        "",
        "AO_MODE_FAST GLOW",
        "USE_REFLECTANCE USE_REFRACTION",
        "AUX_LIGHTS ITER_FOG",
        "USE_PRIMITIVES USE_FRACTAL_COLORING USE_SURFACE_GRADIENT",
    )
    for index, path in enumerate(sorted((top / "formula/opencl").glob("*.cl"))[::28]):
        formula = re.findall(r"^REAL4 (\w+Iteration)\(", read(path), re.M)[0]
        source = read(
            *(top / f"opencl/{name}.h" for name in headers),
            path,
            *(top / f"opencl/engines/{name}.cl" for name in parts),
        )
        options = flags + defines(f"FORMULA_ITER_0={formula} {effects[index % len(effects)]}")
        yield Program(path.stem, source, options, include=top / "opencl")


@suite("python3-pyfai", "python3-silx", members="*.cl")
def pyfai(root: Path) -> Iterator[Program]:
    top = root / "usr/lib/python3/dist-packages"
    flags = defines("NBINS=1000 NIMAGE=4194304 WORKGROUP_SIZE=256 NLUT=512 ON_CPU=0")
    for name, (stems, keep) in {
        "csr": ("preprocess memset ocl_azim_CSR peak_finder", r"(?!.*(_to_|memset)).*"),
        "lut": ("preprocess memset ocl_azim_LUT", r"lut.*"),
        "sort": ("bitonic separate sigma_clip", r".*"),
    }.items():
        paths = [top / f"pyFAI/resources/openCL/{stem}.cl" for stem in stems.split()]
        source = read(top / "silx/resources/opencl/doubleword.cl", *paths)
        yield Program(name, source.replace('#include "for_eclipse.h"', ""), flags, keep)


@suite("python3-silx", members="*.cl")
def silx(root: Path) -> Iterator[Program]:
    top = root / "usr/lib/python3/dist-packages/silx/resources/opencl"
    flags = defines("""NIMAGE=4194304 NB_COLOR=1 DONT_USE_TEXTURES USED_CONV_MODE=0
        IMAGE_WIDTH=2048 DTYPE=float IDX_DTYPE=int""")
    programs = """bitonic+medfilt backproj proj convolution linalg sparse codec/byte_offset
        image/map image/max_min image/histogram"""
    for stems in programs.split():
        paths = [top / f"{stem}.cl" for stem in stems.split("+")]
        yield Program(paths[-1].stem, read(*paths), flags, r"(?!bsort).*")


def generator(root: Path, compiler: str, source: Path) -> Path:
    """A program that prints a library's kernels. It calls no OpenCL function that it lacks."""
    program = root / source.stem
    if not program.exists():
        link = ["-no-pie", "-Wl,--unresolved-symbols=ignore-all", "-lm"]
        run(compiler, "-w", f"-I{root}/usr/include", source, *link, "-o", program)
    return program


@suite("libvkfft-dev", "opencl-c-headers", members="*/include/*")
def vkfft(root: Path) -> Iterator[Program]:
    """The library behind pyvkfft writes a kernel for each axis of a plan."""
    program = generator(root, "clang-22", Path(__file__).with_name("print_vkfft.c"))
    plans = {
        "complex": ("64", "1024", "4096", "1000", "2187", "1001", "256 256", "120 60 30", "65536"),
        "real": ("2048", "360 200"),
        "dct": ("512", "96 96"),
    }
    for double, precision in enumerate(("single", "double")):
        for number, (kind, shapes) in enumerate(plans.items()):
            for shape in shapes[:: 1 + double]:
                sources = run(program, str(double), str(number), *shape.split()).split("\f")[:-1]
                for index, source in enumerate(sources):
                    yield Program(f"{precision}_{kind}_{shape.replace(' ', 'x')}_{index}", source)


# For each of ViennaCL's headers, the `generate_` functions to call. After a colon comes a last
# argument, where one takes it.
VIENNACL = {
    "compressed_matrix": """compressed_matrix_vec_mul:true compressed_matrix_vec_mul8:true
        compressed_matrix_jacobi compressed_matrix_lu_forward compressed_matrix_trans_lu_backward
        compressed_matrix_row_info_extractor compressed_matrix_compressed_matrix_prod""",
    "coordinate_matrix": "coordinate_matrix_vec_mul coordinate_matrix_row_info_extractor",
    "hyb_matrix": "hyb_vec_mul:true",
    "fft": "fft_bluestein_pre fft_div_vec_scalar fft_vandermonde_prod",
    "iterative": """pipelined_cg_vector_update compressed_matrix_pipelined_cg_prod
        coordinate_matrix_pipelined_bicgstab_prod pipelined_bicgstab_update_s
        pipelined_gmres_gram_schmidt_stage1:false pipelined_gmres_normalize_vk""",
    "scan": "scan_kernel_1 scan_kernel_2",
    "svd": "svd_col_reduce_lcl_array svd_house_update_A_right:true svd_givens_next:true",
    "spai": "spai_block_qr spai_block_least_squares spai_block_q_mult",
    "ilu": "ilu_chow_patel_sweep_kernel icc_chow_patel_sweep_kernel",
    "amg": "amg_interpol_sa",
}


@suite("libviennacl-dev", "opencl-c-headers", members="*/include/*")
def viennacl(root: Path) -> Iterator[Program]:
    lines = ["#define VIENNACL_WITH_OPENCL", '#include "viennacl/ocl/backend.hpp"']
    lines += [f'#include "viennacl/linalg/opencl/kernels/{header}.hpp"' for header in VIENNACL]
    lines.append("int main(int, char **words) { std::string source, type = words[1];")
    for calls in VIENNACL.values():
        for name, *last in (call.split(":") for call in calls.split()):
            arguments = ", ".join(["source", "type", *last])
            lines.append(f"viennacl::linalg::opencl::kernels::generate_{name}({arguments});")
        lines.append('source += "\\f";')
    source = root / "print_viennacl.cpp"
    source.write_text("\n".join([*lines, "std::cout << source; }"]), "utf-8")
    program = generator(root, "clang++-22", source)
    for type in ("float", "double"):
        for header, text in zip(VIENNACL, run(program, type).split("\f"), strict=False):
            yield Program(f"{type}_{header}", text)
