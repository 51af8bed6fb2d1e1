"""pyopencl's own sum, scan and radix sort, compared with NumPy's.

    gcnemu exec -- /usr/bin/python3 samples/opencl/host.py
"""
import sys

import numpy
import pyopencl
import pyopencl.array
from pyopencl.algorithm import RadixSort
from pyopencl.scan import InclusiveScanKernel


def main() -> int:
    context = pyopencl.create_some_context(interactive=False)
    queue = pyopencl.CommandQueue(context)
    values = numpy.random.default_rng(1).integers(0, 1 << 12, 100_000)
    values = values.astype(numpy.int32)
    on_device = pyopencl.array.to_device(queue, values)

    scan = InclusiveScanKernel(context, numpy.int32, "a + b", neutral="0")
    sort = RadixSort(context, "int *keys", "keys[i]", ["keys"])
    (in_order,), _ = sort(on_device, key_bits=12)
    results = {
        "sum": (pyopencl.array.sum(on_device), values.sum()),
        "scan": (scan(on_device.copy()), values.cumsum()),
        "radix sort": (in_order, numpy.sort(values)),
    }

    wrong = 0
    for name, (got, expected) in results.items():
        right = numpy.array_equal(got.get(), expected)
        print(f"{name}: {'right' if right else 'WRONG'}")
        wrong += not right
    return wrong


if __name__ == "__main__":
    sys.exit(main())
