"""seeds.py GCNAS DIRECTORY: make each target's first inputs from the samples, the docs and the tests."""
import io
import random
import re
import struct
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

import numpy

ROOT = Path(__file__).resolve().parents[2]
# By their place in the table of targets: one of each generation, and gfx906.
CHIPS = {0: "gfx600", 4: "gfx701", 11: "gfx803", 14: "gfx900", 17: "gfx906"}
# What clang needs in place of the device library.
BUILTINS = ["-Dget_local_id(d)=__builtin_amdgcn_workitem_id_x()", "-Dget_global_id=get_local_id",
            "-Dget_group_id(d)=__builtin_amdgcn_workgroup_id_x()", "-Dget_local_size(d)=64",
            "-Dbarrier(f)=__builtin_amdgcn_s_barrier()"]
COMMANDS = """print/x v1 * 2 + (s6 >> 1) % 3 == 0 ? lds[4] : -1.5e3f;print/f s[4:5];print tile[1]@4
print *(global uint*)s[4:5];print sizeof(long) << ~exec;print &tile;print (half)vcc || !scc;print $1 & 'a'
set v1 = v0 ^ 0x7f;x/4xw 0;break loop if v0 == 3;watch lds[8];tbreak *8;display/t m0;whatis (local float4*)0
grid tile;info registers;info waves;info lds;list 3,5;disassemble;wave 1;lane 5;item 80;workgroup 1
reverse-stepi 2;reverse-continue;finish;backtrace;help print;ignore 1 2
print v1[3] / 0""".replace("\n", ";").split(";")


def texts(*patterns):
    return [path.read_text() for pattern in patterns for path in sorted(ROOT.glob(pattern))]


def output_of(command, source):
    return subprocess.run(command, input=source.encode(), capture_output=True).stdout


def npy_bytes(array):
    file = io.BytesIO()
    numpy.save(file, array)
    return file.getvalue()


HIP_SOURCE = """__attribute__((global)) void k(int* out) {
  __attribute__((shared)) int tile[64];
  tile[*out] = 1; *out = tile[3];
}
extern "C" int hipLaunchKernel(...), hipConfigureCall(...), hipSetupArgument(...), hipLaunchByPtr(...);"""


def hip_seeds():
    """A code object; and its bundle plain, compressed in both ways, and in a host's object file."""
    clang = "clang-19 -x hip -nogpuinc -nogpulib -fno-hip-new-launch-api --offload-arch=gfx803 -O2 -g -c"
    with tempfile.NamedTemporaryFile("w") as source:  # Clang reads it once for each side.
        print(HIP_SOURCE, file=source, flush=True)
        code, plain, packed, host = (
            output_of([*clang.split(), *more.split(), "-o", "-", source.name], "")
            for more in ("--cuda-device-only --no-gpu-bundle-output", "--cuda-device-only",
                         "--cuda-device-only --offload-compress", "--offload-compress"))
    oldest = b"CCOB" + struct.pack("<HHIQ", 1, 0, len(plain), 0) + zlib.compress(plain)
    return code, [plain, packed, host, oldest]


def make_seeds(gcnas):
    macros = (ROOT / "samples/macros.inc").read_text()
    sources = [text.replace('.include "macros.inc"', macros) for text in texts("samples/*.s")]
    pages = "\n".join(texts("docs/*.md"))
    snippets = re.findall(r"```asm\n(.*?)```", pages, re.S)
    snippets += [part for text in texts("tests/**/*.s") for part in text.split("\n\n")]
    launch_files = texts("samples/*.toml") + re.findall(r"```toml\n(.*?)```", pages, re.S)

    objects = [output_of([gcnas, "-g", "--format", form, "-o", "-", "-"], source)
               for source in sources for form in ("hsaco", "obj")]
    clang = "clang-19 -x cl -target amdgcn-amd-amdhsa -mcpu=gfx701 -nogpulib -O2 -g -c -o - -".split()
    objects += [output_of(clang + BUILTINS, source) for source in texts("samples/*.cl")]
    old_clang = "clang-14 -x cl -target amdgcn-amd-amdhsa -mcpu=gfx803 -nogpulib -O2 -o - -".split()
    for version in (2, 3):
        command = [*old_clang, *BUILTINS, f"-mcode-object-version={version}"]
        objects += [output_of(command + ["-c"], source) for source in texts("samples/*.cl")]
        sources += [output_of(command + ["-S"], source).decode() for source in texts("tests/asm/cases/*.cl")]

    hip_object, bundles = hip_seeds()
    objects.append(hip_object)

    code = []
    for number, chip in CHIPS.items():
        listing = output_of([gcnas, "--mcpu", chip, "--show-encoding", "-"], "\n".join(sources + snippets))
        encodings = sorted(set(re.findall(r"encoding: \[([0-9a-fx,]*)\]", listing.decode())))
        code += [(bytes([number]), bytes(int(byte, 16) for byte in each.split(","))) for each in encodings]
    code = random.Random(1).sample(code, 400)

    return {
        "assembly": ["\4\b" + text for text in sources + snippets],
        "decoder": [chip + words for chip, words in code],
        "execution": [chip + b"\3" + words for chip, words in code],
        "object": objects,
        "loader": objects,
        "bundle": bundles,
        "debugger": COMMANDS + [f"stepi 6\n{command}\ncontinue" for command in COMMANDS],
        "expression": ["x" + command.partition(" ")[2] for command in COMMANDS],
        "launch-file": launch_files,
        "argument": re.findall(r"\b(?:buf|local|bytes|[iuf]\d+):[\w:,.-]+", pages + "".join(launch_files)),
        "npy": [npy_bytes(numpy.zeros(shape, kind)) for kind in ("<f4", ">i2", "u1", "?", "<u8")
                for shape in ((), (3,), (2, 0), (2, 3))],
    }


for target, seeds in make_seeds(sys.argv[1]).items():
    folder = Path(sys.argv[2], target)
    folder.mkdir(parents=True, exist_ok=True)
    assert any(seeds), target
    for index, seed in enumerate(filter(None, seeds)):
        (folder / f"seed{index}").write_bytes(seed.encode() if isinstance(seed, str) else seed)
