"""Kernels checked against NumPy, with pytest: `pytest test_kernels.py`."""
from pathlib import Path

import numpy as np

import gcn

SAMPLES = Path(__file__).resolve().parents[1]

REVERSE = """
kernel void reverse(global float* values, float scale, local float* tile) {
  const size_t i = get_local_id(0);
  tile[i] = values[get_global_id(0)];
  BARRIER;
  values[get_global_id(0)] = scale * tile[get_local_size(0) - 1 - i];
}"""


def test_prefix_sum() -> None:
    for target in ("gfx701", "gfx900"):
        gpu = gcn.Gpu(target)
        program = gpu.assemble((SAMPLES / "prefix_sum.s").read_text(), include=[SAMPLES])
        numbers = np.random.default_rng(1).integers(0, 1000, (3, 128), np.uint32)
        expected = numbers.cumsum(axis=1) + 7
        result = gpu.run(program, [numbers, np.uint32(7)], global_size=3 * 128, local_size=128, check=True)
        assert result.ok, result
        np.testing.assert_array_equal(numbers, expected)


def reverse(barrier: str) -> tuple[gcn.Result, list[float]]:
    gpu = gcn.Gpu("gfx900")
    program = gpu.compile(REVERSE, f"-DBARRIER={barrier}")
    values = np.arange(128, dtype=np.float32)
    result = gpu.run(program, [values, np.float32(2), gcn.Local(512)], local_size=128, check=True)
    return result, list(values)


def test_reverse() -> None:
    result, values = reverse("barrier(CLK_LOCAL_MEM_FENCE)")
    assert result.ok, result
    assert values == list(range(254, -2, -2))


def test_a_missing_barrier_is_found() -> None:
    result, _ = reverse("")
    assert "lds-race" in [finding["kind"] for finding in result.findings]


def test_stepping() -> None:
    gpu = gcn.Gpu("gfx900")
    with gpu.launch(gpu.assemble("v_mul_u32_u24 v1, v0, v0\ns_mov_b32 s5, 9")) as run:
        run.step()
        assert run.wave().instruction == "s_mov_b32 s5, 9"
        np.testing.assert_array_equal(run.wave().v[1], np.arange(64) ** 2)
