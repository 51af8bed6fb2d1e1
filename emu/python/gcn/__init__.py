"""Run, check and step GCN kernels on NumPy arrays, with no GPU. See python.md."""
import json
import os
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _arguments, _core
from ._arguments import Argument
from ._core import Buffer, Error, Local, Program, Wave, encode

__all__ = ["Argument", "Buffer", "BuildWarning", "Error", "Finding", "Gpu", "Local", "Program", "Result",
           "Run", "Wave", "encode"]

Sizes = int | Sequence[int]

# Of wave instructions. Between slices Python sees Ctrl-C, and other threads run.
_TIME_SLICE = 1 << 22
_NO_LIMIT = (1 << 64) - 1


class BuildWarning(UserWarning):
    """What the assembler or the compiler said about a program that it built."""


class Finding(dict[str, Any]):
    """A finding of the JSON report. Its members are attributes too: kind, severity, message, places."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


class Result:
    """How a launch ended. What a kernel does wrong is here, and is never raised."""

    def __init__(self, result: _core.Result) -> None:
        report = json.loads(result.report)
        self.status: str = report["status"]
        self.findings: list[Finding] = [Finding(finding) for finding in report["findings"]]
        self.stats: dict[str, float] = report["stats"]
        self.printed: str = result.printed
        self._text = result.text

    @property
    def ok(self) -> bool:
        return self.status == "ok"

    def __repr__(self) -> str:
        return f"<gcn.Result {self.status}>" + (f"\n{self._text}" if self._text else "")


class Run:
    """One launch, stopped before its first instruction. Its arrays are updated whenever it stops."""

    def __init__(self, run: _core.Run, arguments: _arguments.Arguments) -> None:
        self._run: _core.Run | None = run
        self._arguments = arguments

    def _open(self) -> _core.Run:
        if self._run is None:
            raise Error("this run is closed")
        return self._run

    def step(self, count: int = 1) -> bool:
        """Executes that many wave instructions, in a repeatable order. False once the launch is over."""
        while (goes_on := self._open().step(min(count, _TIME_SLICE))) and count > _TIME_SLICE:
            count -= _TIME_SLICE
        self._arguments.update_arrays()
        return goes_on

    def finish(self) -> Result:
        """Runs to the end, on all cores."""
        while self._open().advance(_TIME_SLICE):
            pass
        self._arguments.update_arrays()
        return Result(self._open().finish())

    def wave(self, workgroup: int = 0, index: int = 0) -> Wave:
        """One that is on a compute unit. Wave 0 of workgroup 0 can be read after the end too."""
        return self._open().wave(workgroup, index)

    def close(self) -> None:
        """Abandons the launch, so that the Gpu can start another."""
        self._run = None

    def __enter__(self) -> "Run":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _sizes(sizes: Sizes) -> list[int]:
    return list(np.atleast_1d(sizes))


def _with_warnings(program: Program) -> Program:
    if program.messages:
        warnings.warn(program.messages, BuildWarning, stacklevel=3)
    return program


class Gpu:
    """An emulated GPU. The options are those of gcnemu; 0 means the chip's own, and one thread per core."""

    def __init__(self, target: str = "gfx701", *, compute_units: int = 0, max_group_lds: int = 0,
                 threads: int = 0, seed: int = 0, max_steps: int = _NO_LIMIT) -> None:
        self._gpu = _core.Gpu(target, compute_units, max_group_lds, threads, seed, max_steps)

    def assemble(self, text: str, *, define: Mapping[str, int | str] | None = None,
                 include: Sequence[str | os.PathLike[str]] = ()) -> Program:
        """Kernels, or a bare snippet. `define` gives symbols, and `include` directories."""
        definitions = [f"{name}={value}" for name, value in (define or {}).items()]
        directories = [include] if isinstance(include, str) else [os.fspath(each) for each in include]
        return _with_warnings(self._gpu.assemble(text, definitions, directories))

    def compile(self, source: str, options: str = "") -> Program:
        """OpenCL C."""
        return _with_warnings(self._gpu.compile(source, options))

    def load(self, code_object: bytes) -> Program:
        return self._gpu.load(bytes(code_object))

    def unload(self, program: Program) -> Result:
        """Runs the program's fini kernels."""
        return Result(self._gpu.unload(program))

    def allocate(self, size: int) -> Buffer:
        """Bytes that stay on the device, and count as uninitialised under `check`."""
        return self._gpu.allocate(size)

    def upload(self, array: NDArray[Any]) -> Buffer:
        return _arguments.upload(self._gpu, array)

    def download(self, buffer: Buffer, dtype: DTypeLike) -> NDArray[Any]:
        contents = np.empty(buffer.size, np.uint8)
        buffer.read_into(contents)
        return contents.view(dtype)

    def launch(self, program: Program, arguments: Sequence[Argument] = (), *, kernel: str = "",
               global_size: Sizes = (), local_size: Sizes = (), offset: Sizes = (), lds: int = 0,
               check: bool = False) -> Run:
        """For stepping. The Gpu makes nothing new until the run is finished or closed."""
        given = _arguments.Arguments(self._gpu, arguments)
        return Run(self._gpu.launch(program, given.converted, kernel, _sizes(global_size), _sizes(local_size),
                                    _sizes(offset), lds, check), given)

    def run(self, program: Program, arguments: Sequence[Argument] = (), *, kernel: str = "",
            global_size: Sizes = (), local_size: Sizes = (), offset: Sizes = (), lds: int = 0,
            check: bool = False) -> Result:
        """Runs a kernel to its end, and updates the arrays among its arguments in place."""
        with self.launch(program, arguments, kernel=kernel, global_size=global_size, local_size=local_size,
                         offset=offset, lds=lds, check=check) as run:
            return run.finish()
