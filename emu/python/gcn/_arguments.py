"""NumPy's arrays and scalars as the arguments of a launch."""
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core

Argument = NDArray[Any] | np.generic | bytes | _core.Buffer | _core.Local | None

_WIDEST_ALIGNMENT = 16
_POINTER_BYTES = 8


def as_on_device(array: NDArray[Any]) -> NDArray[Any]:
    """In C order and little-endian. It is the array itself if that is so already."""
    if array.dtype.hasobject:
        raise TypeError("an array of Python objects cannot be a buffer")
    return np.asarray(array, array.dtype.newbyteorder("<"), order="C")


def upload(gpu: _core.Gpu, array: NDArray[Any]) -> _core.Buffer:
    buffer = gpu.allocate(array.nbytes)
    buffer.write(as_on_device(array))
    return buffer


class Arguments:
    """Those of one launch. Each array has a buffer of its own, however often it is passed."""

    def __init__(self, gpu: _core.Gpu, values: Sequence[Argument]) -> None:
        if isinstance(values, np.ndarray):
            raise TypeError("the arguments are a list: write [array]")
        self._arrays: list[tuple[int, NDArray[Any], _core.Buffer]] = []
        self.converted = [self._convert(gpu, index, value) for index, value in enumerate(values)]

    def _convert(self, gpu: _core.Gpu, index: int, value: Argument) -> _core.Argument:
        if isinstance(value, (_core.Buffer, _core.Local)):
            return _core.Argument(value)
        if isinstance(value, np.ndarray):
            return _core.Argument(self._buffer_for(gpu, index, value))
        if isinstance(value, np.generic):
            value = as_on_device(np.asarray(value)).tobytes()
        if value is None:
            value = bytes(_POINTER_BYTES)
        if not isinstance(value, bytes):
            raise TypeError(f"argument {index} is of type {type(value).__name__}, which has no size; "
                            "pass an array, or a number such as np.uint32(5) or np.float32(0.5)")
        # Where no metadata gives the offsets, a value is aligned as OpenCL aligns a vector.
        size = len(value) | _WIDEST_ALIGNMENT
        return _core.Argument(value, size & -size)

    def _buffer_for(self, gpu: _core.Gpu, index: int, array: NDArray[Any]) -> _core.Buffer:
        for earlier, other, buffer in self._arrays:
            if other.__array_interface__ == array.__array_interface__:
                return buffer
            if np.shares_memory(other, array):
                raise _core.Error(f"arguments {earlier} and {index} overlap; pass a copy of one")
        self._arrays.append((index, array, upload(gpu, array)))
        return self._arrays[-1][2]

    def update_arrays(self) -> None:
        unwritten = []
        for index, array, buffer in self._arrays:
            contents = np.empty(array.shape, array.dtype.newbyteorder("<"))
            buffer.read_into(contents)
            if array.flags.writeable:
                array[...] = contents
            elif contents.tobytes() != as_on_device(array).tobytes():
                unwritten.append(index)
        if unwritten:
            raise _core.Error(f"the kernel changed argument {unwritten[0]}, which is a read-only array")
