"""Runs gcnas, gcndis and gcnemu for the suites of this folder. All files of a test stay in its directory."""

import pathlib
import shlex
import subprocess

import numpy as np


class Tools:
    def __init__(self, build, directory):
        self.programs = pathlib.Path(build, "bin")
        self.directory = directory
        directory.mkdir(parents=True, exist_ok=True)

    def call(self, tool, *arguments):
        command = [str(word) for word in (self.programs / tool, *arguments)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, f"{shlex.join(command)}\n{done.stderr}"
        return done.stdout

    def write(self, name, data):
        (self.directory / name).write_bytes(data)
        return self.directory / name

    def assemble(self, source, *options):
        program = self.directory / (source.stem + ".co")
        self.call("gcnas", source, "-o", program, *options)
        return program

    def require_round_trip(self, program):
        """The listing of the listing's object is the listing."""
        listing = self.call("gcndis", program)
        again = self.call("gcndis", self.assemble(self.write("listing.s", listing.encode())))
        assert self.code_of(again) == self.code_of(listing), f"{program} does not survive the round trip"

    @staticmethod
    def code_of(listing):
        return [line for line in listing.splitlines() if not line.startswith(";")]

    def spec_of(self, index, value):
        if isinstance(value, np.ndarray):
            np.save(self.directory / f"arg{index}.npy", value)
            return f"buf:{self.directory}/arg{index}.npy"
        if isinstance(value, np.generic):
            return "bytes:" + value.tobytes().hex()
        return "null" if value is None else f"{'i32' if isinstance(value, int) else 'f32'}:{value}"

    def run(self, program, arguments, result, *options):
        """Gives the argument numbered `result`, which must be the same with and without the checker."""
        specs = [word for pair in enumerate(arguments) for word in ("--arg", self.spec_of(*pair))]
        saved = self.directory / "result.npy"
        results = []
        for more in [], ["--check"]:
            self.call("gcnemu", "run", program, *options, *specs, *more, "--save", f"arg{result}={saved}")
            results.append(np.load(saved))
        np.testing.assert_array_equal(*results)
        return results[0]


def run_all(tests):
    """Each test is a name, a function and its arguments. Gives the exit status."""
    status = 0
    for name, function, *arguments in tests:
        try:
            function(*arguments)
            print("pass", name, flush=True)
        except AssertionError as error:
            print(f"FAIL {name}\n{error}", flush=True)
            status = 1
    return status
