"""Measures gcnas and gcndis beside llvm-mc and llvm-objdump, on a million lines of compiler output."""

import argparse
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from corpus import TARGET, make_template

LINES = 1_000_000
Command = list[str | Path]


@dataclass(order=True)
class Cost:
    seconds: float
    cpu_seconds: float
    mebibytes: float

    def __str__(self) -> str:
        return f"{self.seconds:6.3f} s ({self.cpu_seconds:.2f} s of CPU), {self.mebibytes:4.0f} MiB"


def run_once(command: Command, folder: Path) -> Cost:
    usage = folder / "usage"
    start = time.perf_counter()
    subprocess.run(["time", "--format=%U %S %M", "--output", usage, *command], stdout=subprocess.DEVNULL,
                   check=True)
    seconds = time.perf_counter() - start
    user, system, kibibytes = map(float, usage.read_text().split())
    return Cost(seconds, user + system, kibibytes / 1024)


def compare(title: str, commands: dict[str, Command], runs: int, folder: Path) -> None:
    """Prints the best run of each of two commands, which take turns so that a busy host slows both."""
    rounds = [[run_once(command, folder) for command in commands.values()] for _ in range(runs)]
    first, second = (min(turn[side] for turn in rounds) for side in (0, 1))
    print(f"{title}: {second.seconds / first.seconds:.1f} times")
    for name, cost in zip(commands, (first, second)):
        print(f"  {name:14}{cost}", flush=True)


def require_same(expected: Path, found: Path) -> None:
    for section in (".text", ".rodata", ".note"):
        dump: Command = ["llvm-readelf-19", "-x", section]
        dumps = [subprocess.check_output([*dump, path]) for path in (expected, found)]
        if not dumps[0] or dumps[0] != dumps[1]:
            raise SystemExit(f"{section} differs between {expected.name} and {found.name}")


def measure(programs: Path, runs: int, folder: Path) -> None:
    def gcnas(source: Path) -> Command:
        return [programs / "gcnas", "-c", source, "-o", source.with_suffix(".o")]

    template = make_template()
    large, small, listing, theirs = (folder / name for name in ("large.s", "small.s", "listing.s", "llvm.o"))
    small_lines = template.write(small, LINES // 10)
    lines = template.write(large, 10 * small_lines)
    print(f"{lines:,} lines of clang's output for {TARGET}; the best of {runs} runs")
    llvm_mc: Command = ["llvm-mc-19", "-triple=amdgcn-amd-amdhsa", f"-mcpu={TARGET}", "-filetype=obj", large]
    compare("Speed of gcnas", {"gcnas": gcnas(large), "llvm-mc": [*llvm_mc, "-o", theirs]}, runs, folder)
    require_same(theirs, large.with_suffix(".o"))

    gcndis: Command = [programs / "gcndis", theirs]
    compare("Speed of gcndis", {"gcndis": gcndis, "llvm-objdump": ["llvm-objdump-19", "-d", theirs]}, runs,
            folder)
    listing.write_bytes(subprocess.check_output(gcndis))
    subprocess.run(gcnas(listing), check=True)
    require_same(theirs, listing.with_suffix(".o"))

    compare("Time of gcnas for ten times the source", {"a tenth": gcnas(small), "all": gcnas(large)}, runs,
            folder)
    print("Both tools gave llvm-mc's .text, .rodata and .note.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/assembler/run", description=__doc__)
    parser.add_argument("programs", type=Path, metavar="BIN_DIR", help="the folder with gcnas and gcndis")
    parser.add_argument("--runs", type=int, choices=range(1, 100), default=3, metavar="N")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(arguments.programs.resolve(), arguments.runs, Path(folder))


if __name__ == "__main__":
    main()
