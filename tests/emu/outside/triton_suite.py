"""Compiles kernels with Triton, which needs no GPU for that, and compares their results with NumPy's.

Usage: triton_suite.py BUILD_DIRECTORY LOG_DIRECTORY TARGET...
"""

import sys
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import triton
from triton.backends.compiler import GPUTarget

import triton_kernels as kernels
from tools import Tools, run_all

RANDOM = np.random.default_rng(1)
TRITON_TYPES = {"float16": "fp16", "float32": "fp32", "int8": "i8", "int32": "i32", "uint8": "u8"}


@dataclass
class Case:
    kernel: object
    arguments: dict
    constants: dict
    groups: tuple
    result: str
    expected: np.ndarray
    # Of the arrays that NumPy holds as plain bits.
    types: dict = field(default_factory=dict)
    tolerance: float = 1e-4


def normal(*shape, dtype=np.float32):
    return RANDOM.standard_normal(shape).astype(dtype)


def softmax_of(rows):
    powers = np.exp(rows - rows.max(1, keepdims=True))
    return powers / powers.sum(1, keepdims=True)


def fp8(shape, bias):
    """Random normal numbers of moderate size: their bits and their values."""
    sign, exponent, fraction = (RANDOM.integers(*ends, shape) for ends in ((0, 2), (5, 9), (0, 8)))
    bits = (sign << 7 | exponent << 3 | fraction).astype(np.uint8)
    return bits, (1 - 2 * sign) * (1 + fraction / 8) * 2.0 ** (exponent - bias)


def factor(name, shape):
    if name in ("fp8e4b8", "fp8e4nv"):
        return fp8(shape, 8 if name == "fp8e4b8" else 7)
    if name == "bf16":
        bits = normal(*shape).view(np.uint32) >> 16
        return bits.astype(np.uint16), (bits << 16).view(np.float32).astype(float)
    dtype = next(key for key, value in TRITON_TYPES.items() if value == name)
    values = RANDOM.integers(-128, 128, shape, dtype) if name == "i8" else normal(*shape, dtype=dtype)
    return values, values.astype(float)


def matmul(name, precision="ieee", m=112, n=80, k=208):
    (a, left), (b, right) = factor(name, (m, k)), factor(name, (k, n))
    c = np.zeros((m, n), np.int32 if name == "i8" else np.float32)
    constants = dict(TILE=64, STEP=64, PRECISION=precision)
    return Case(kernels.matmul, dict(a=a, b=b, c=c, m=m, n=n, k=k), constants, (2, 2), "c", left @ right,
                dict(a=name, b=name), 1e-4 if precision == "ieee" else 0.1)


def scaled_matmul(size=32, k=128):
    a, left = fp8((size, k), 7)
    codes = RANDOM.integers(0, 16, (k, size), np.uint8)
    right = np.array([0, 0.5, 1, 1.5, 2, 3, 4, 6])[codes & 7] * np.where(codes & 8, -1, 1)
    a_scales, b_scales = RANDOM.integers(125, 130, (2, size, k // 32), np.uint8)
    left = left * np.repeat(2.0 ** (a_scales - 127.0), 32, 1)
    right = right * np.repeat(2.0 ** (b_scales - 127.0), 32, 1).T
    arguments = dict(a=a, a_scales=a_scales, b=codes[0::2] | codes[1::2] << 4, b_scales=b_scales,
                     c=np.zeros((size, size), np.float32))
    return Case(kernels.scaled_matmul, arguments, dict(SIZE=size, K=k), (1, 1), "c", left @ right,
                dict(a="fp8e4nv"), 1e-3)


def softmax(height=9, width=781):
    rows = normal(height, width)
    return Case(kernels.softmax, dict(source=rows, result=np.zeros_like(rows), width=width), dict(BLOCK=1024),
                (height, 1), "result", softmax_of(rows.astype(float)), tolerance=1e-6)


def attention(length=192, depth=64):
    q, k, v = normal(3, length, depth, dtype=np.float16)
    scores = np.where(np.tri(length), q.astype(float) @ k.astype(float).T / 8, -np.inf)
    arguments = dict(q=q, k=k, v=v, result=np.zeros((length, depth), np.float32), scale=1 / 8)
    return Case(kernels.attention, arguments, dict(TILE=64, DEPTH=depth), (length // 64, 1), "result",
                softmax_of(scores) @ v.astype(float), tolerance=2e-3)


def column_sums(dtype, height=7, width=512):
    rows = RANDOM.integers(-99, 99, (height, width)).astype(dtype)
    return Case(kernels.column_sums, dict(source=rows, result=np.zeros(width, dtype)), dict(WIDTH=width),
                (height, 1), "result", rows.sum(0), tolerance=0)


def cases_for(target):
    factors = {"gfx908": [], "gfx90a": [], "gfx942": ["fp8e4b8"], "gfx950": ["fp8e4nv"]}
    cases = {f"matmul-{name}": matmul(name) for name in ["fp16", "bf16", "fp32", "i8"] + factors[target]}
    cases.update({"softmax": softmax(), "attention": attention(), "atomic-fp32": column_sums(np.float32),
                  "atomic-fp16": column_sums(np.float16)})
    if target == "gfx942":
        cases["matmul-xf32"] = matmul("fp32", "tf32")
    if target == "gfx950":
        cases["scaled-matmul"] = scaled_matmul()
    return cases


def compile_case(case, target):
    """With what Triton's launcher tells its compiler: pointers, and some numbers, are multiples of 16."""
    signature, facts = {}, {}
    for index, (name, value) in enumerate(case.arguments.items()):
        if isinstance(value, np.ndarray):
            signature[name] = "*" + (case.types.get(name) or TRITON_TYPES[value.dtype.name])
            facts[index,] = [["tt.divisibility", 16], ["tt.pointer_range", 32]]
        else:
            signature[name] = "i32" if isinstance(value, int) else "fp32"
            if isinstance(value, int) and value % 16 == 0:
                facts[index,] = [["tt.divisibility", 16]]
    signature.update(dict.fromkeys(case.constants, "constexpr"))
    source = triton.compiler.ASTSource(case.kernel, signature, case.constants, facts)
    return triton.compile(source, GPUTarget("hip", target, 64))


def try_case(tools, case, target):
    compiled = compile_case(case, target)
    theirs = tools.write("triton.hsaco", compiled.asm["hsaco"])
    ours = tools.assemble(tools.write("triton.s", compiled.asm["amdgcn"].encode()))
    tools.require_round_trip(theirs)
    items = 64 * compiled.metadata.num_warps
    # Triton adds two pointers of its own, to memory that these kernels do not use.
    arguments = [*case.arguments.values(), None, None]
    for program in theirs, ours:
        result = tools.run(program, arguments, list(case.arguments).index(case.result), "--mcpu", target,
                           "--global", f"{items * case.groups[0]},{case.groups[1]}", "--local", items,
                           "--lds", compiled.metadata.shared)
        np.testing.assert_allclose(result, case.expected, case.tolerance, case.tolerance)


if __name__ == "__main__":
    build, logs, *targets = sys.argv[1:]
    sys.exit(run_all((f"{target}/{name}", try_case, Tools(build, Path(logs, target, name)), case, target)
                     for target in targets for name, case in cases_for(target).items()))
