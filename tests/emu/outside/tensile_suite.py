"""Runs hand-written matrix products of AMD's Tensile, as of ROCm 5.7.1, and compares them with NumPy's.

Usage: tensile_suite.py BUILD_DIRECTORY LOG_DIRECTORY TENSILE_DIRECTORY TARGET...
"""

import pathlib
import re
import sys

import numpy as np

from tools import Tools, run_all

FOLDERS = {"gfx908": "ReplacementKernels-cov3", "gfx90a": "ReplacementKernels-cov3/gfx90a"}
TILES = (64, 128), (32, 64), (64, 32)
GROUPS = 2, 3


def try_product(tools, source, tile, depth=256):
    """D = 2 A B + 3 C. A and B are stored along their common dimension, and C and D by columns."""
    m, n = np.multiply(tile, GROUPS)
    random = np.random.default_rng(1)
    a, b, c = (random.standard_normal(shape, np.float32) for shape in ((m, depth), (n, depth), (n, m)))
    numbers = dict(strideD0=m, strideD1=c.size, strideC0=m, strideC1=c.size, strideA0=depth, strideA1=a.size,
                   strideB0=depth, strideB1=b.size, SizesFree0=m, SizesFree1=n, SizesFree2=1, SizesSum0=depth,
                   NumWorkGroups0=GROUPS[0], NumWorkGroups1=GROUPS[1], GridNumWorkGroups0=GROUPS[0])
    values = dict(sizeC=np.uint64(c.size), sizeA=np.uint64(a.size), sizeB=np.uint64(b.size),
                  D=np.zeros_like(c), C=c, A=a, B=b, alpha=2.0, beta=3.0)
    text = source.read_text()
    names = re.findall(r"- \.name: +(\w+)", text)[1:]
    items = int(re.search(r"max_flat_workgroup_size: +(\d+)", text)[1])
    program = tools.assemble(source)
    tools.require_round_trip(program)
    arguments = [values.get(name, np.uint32(numbers.get(name, 0))) for name in names]
    result = tools.run(program, arguments, names.index("D"), "--global", f"{items * GROUPS[0]},{GROUPS[1]}",
                       "--local", items)
    np.testing.assert_allclose(result, 2 * b.astype(float) @ a.T + 3 * c, atol=1e-3)


def tests_for(build, logs, tensile, target):
    for tile in TILES if target in FOLDERS else ():
        name = f"Cijk_Alik_Bljk_SB_MT{tile[0]}x{tile[1]}x32_SE_K1"
        source = pathlib.Path(tensile, "Tensile", FOLDERS[target], name + ".s.txt")
        yield f"{target}/{name}", try_product, Tools(build, pathlib.Path(logs, target, name)), source, tile


if __name__ == "__main__":
    sys.exit(run_all(test for target in sys.argv[4:] for test in tests_for(*sys.argv[1:4], target)))
