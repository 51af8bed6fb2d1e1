from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

class Error(Exception): ...

class Buffer:
    @property
    def size(self) -> int: ...
    @property
    def address(self) -> int: ...
    def read_into(self, array: NDArray[Any]) -> None: ...
    def write(self, array: NDArray[Any]) -> None: ...

class Local:
    def __init__(self, bytes: int) -> None: ...
    @property
    def bytes(self) -> int: ...

class Argument:
    @overload
    def __init__(self, memory: Buffer | Local) -> None: ...
    @overload
    def __init__(self, value: bytes, alignment: int) -> None: ...

class Wave:
    pc: int
    line: int
    instruction: str
    ended: bool
    s: NDArray[np.uint32]
    v: NDArray[np.uint32]
    a: NDArray[np.uint32]
    lds: NDArray[np.uint32]
    exec: int
    vcc: int
    m0: int
    scc: bool
    mode: int

class Result:
    report: str
    printed: str
    text: str

class Run:
    def step(self, count: int) -> bool: ...
    def advance(self, count: int) -> bool: ...
    def finish(self) -> Result: ...
    def wave(self, workgroup: int, index: int) -> Wave: ...

class Program:
    kernels: list[str]
    code_object: bytes
    messages: str

class Gpu:
    def __init__(
        self, target: str, compute_units: int, max_group_lds: int, threads: int, seed: int, max_steps: int
    ) -> None: ...
    def allocate(self, size: int) -> Buffer: ...
    def assemble(self, text: str, definitions: list[str], directories: list[str]) -> Program: ...
    def compile(self, source: str, options: str) -> Program: ...
    def load(self, code_object: bytes) -> Program: ...
    def unload(self, program: Program) -> Result: ...
    def launch(
        self, program: Program, arguments: list[Argument], kernel: str, global_size: list[int],
        local_size: list[int], offset: list[int], lds: int, check: bool
    ) -> Run: ...

def encode(assembly: str, target: str) -> bytes: ...
