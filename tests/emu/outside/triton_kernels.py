"""Kernels for triton_suite.py. Triton reads their source, so they have a file of their own."""

import triton
import triton.language as tl


@triton.jit
def matmul(a, b, c, m, n, k, TILE: tl.constexpr, STEP: tl.constexpr, PRECISION: tl.constexpr):
    """c = a b. The tiles at the edges are partial."""
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    total = tl.zeros((TILE, TILE), c.dtype.element_ty)
    for start in range(0, k, STEP):
        inner = start + tl.arange(0, STEP)
        left = tl.load(a + rows * k + inner[None, :], (rows < m) & (inner[None, :] < k), 0.0)
        right = tl.load(b + inner[:, None] * n + columns, (inner[:, None] < k) & (columns < n), 0.0)
        total = tl.dot(left, right, total, PRECISION, out_dtype=c.dtype.element_ty)
    tl.store(c + rows * n + columns, total, (rows < m) & (columns < n))


@triton.jit
def scaled_matmul(a, a_scales, b, b_scales, c, SIZE: tl.constexpr, K: tl.constexpr):
    """One tile of fp8 times fp4, with a scale for each 32 of K."""
    each = tl.arange(0, SIZE)
    scales = each[:, None] * (K // 32) + tl.arange(0, K // 32)[None, :]
    left = tl.load(a + each[:, None] * K + tl.arange(0, K)[None, :])
    right = tl.load(b + tl.arange(0, K // 2)[:, None] * SIZE + each[None, :])
    total = tl.dot_scaled(left, tl.load(a_scales + scales), "e4m3", right, tl.load(b_scales + scales), "e2m1")
    tl.store(c + each[:, None] * SIZE + each[None, :], total)


@triton.jit
def softmax(source, result, width, BLOCK: tl.constexpr):
    columns = tl.arange(0, BLOCK)
    places = tl.program_id(0) * width + columns
    row = tl.load(source + places, columns < width, -float("inf"))
    powers = tl.exp(row - tl.max(row, 0))
    tl.store(result + places, powers / tl.sum(powers, 0), columns < width)


@triton.jit
def attention(q, k, v, result, scale, TILE: tl.constexpr, DEPTH: tl.constexpr):
    """Causal, with a running softmax."""
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)
    depth = tl.arange(0, DEPTH)
    queries = tl.load(q + rows[:, None] * DEPTH + depth[None, :])
    highest = tl.full((TILE,), -float("inf"), tl.float32)
    weight = tl.zeros((TILE,), tl.float32)
    total = tl.zeros((TILE, DEPTH), tl.float32)
    for start in range(0, (tl.program_id(0) + 1) * TILE, TILE):
        columns = start + tl.arange(0, TILE)
        scores = tl.dot(queries, tl.load(k + columns[None, :] * DEPTH + depth[:, None])) * scale
        scores = tl.where(rows[:, None] >= columns[None, :], scores, -float("inf"))
        higher = tl.maximum(highest, tl.max(scores, 1))
        powers = tl.exp(scores - higher[:, None])
        decay = tl.exp(highest - higher)
        values = tl.load(v + columns[:, None] * DEPTH + depth[None, :])
        total = tl.dot(powers.to(tl.float16), values, total * decay[:, None])
        weight = weight * decay + tl.sum(powers, 1)
        highest = higher
    tl.store(result + rows[:, None] * DEPTH + depth[None, :], total / weight[:, None])


@triton.jit
def column_sums(source, result, WIDTH: tl.constexpr):
    columns = tl.arange(0, WIDTH)
    tl.atomic_add(result + columns, tl.load(source + tl.program_id(0) * WIDTH + columns))
