"""console_blocks.py BUILD_DIRECTORY [PAGE...]: run the ```console blocks of README.md and docs/.

A page's commands run in order, each in its own bash, in one fresh copy of the samples, with the programs
on PATH. They must print what follows them, on stdout and stderr together. `...` stands for any lines
where it is a whole line, and else for any text within one. A command goes on after a backslash, and in
lines that start with `> `. `$?` is the status of the command before.
"""
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COPIED = ["samples", "bench/kernels"]
PATIENCE_SECONDS = 120


@dataclass
class Example:
    line: int
    command: str
    shown: list = field(default_factory=list)

    def take(self, text):
        if self.command.endswith("\\"):
            self.command += "\n" + text.removeprefix("> ")
        elif not self.shown and (text + " ").startswith("> "):
            self.command += "\n" + text[2:]
        else:
            self.shown.append(text.rstrip())


def examples_in(page):
    examples = []
    indent = None
    for number, text in enumerate(page.read_text().splitlines(), 1):
        if text.strip() == "```console":
            indent, first = text.index("`"), len(examples)
        elif text.strip() == "```":
            indent = None
        elif indent is not None and text[indent:].startswith("$ "):
            examples.append(Example(number, text[indent + 2:]))
        elif indent is not None:
            if len(examples) == first:
                sys.exit(f"{page}:{number}: a console block must start with '$ '")
            examples[-1].take(text[indent:])
    return examples


def matches(shown, output):
    def pattern_of(line):
        if line.strip() == "...":
            return r"(?:.*\n)*?"
        return ".*".join(map(re.escape, line.split("..."))) + "\n"

    expected = "\n".join(shown).rstrip().splitlines()
    actual = "".join(line.rstrip() + "\n" for line in output.rstrip().splitlines())
    return re.fullmatch("".join(map(pattern_of, expected)), actual) is not None


def failures_of(page, examples, build):
    environment = dict(os.environ, PATH=f"{build / 'bin'}:{os.environ['PATH']}")
    with tempfile.TemporaryDirectory() as directory:
        for folder in COPIED:
            shutil.copytree(ROOT / folder, Path(directory, folder))
        Path(directory, "build").symlink_to(build)
        status = 0
        for example in examples:
            result = subprocess.run(
                ["bash", "-c", f"(exit {status}); {example.command}"], cwd=directory, env=environment,
                stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                errors="replace", timeout=PATIENCE_SECONDS)
            status = result.returncode
            # Status 1 is a kernel's fault, which many examples are about. `...` must not hide anything worse.
            hidden_error = status > 1 and not any("error" in line for line in example.shown)
            if hidden_error or not matches(example.shown, result.stdout):
                yield (f"{page}:{example.line}: $ {example.command}\n"
                       f"gave status {status} and:\n{result.stdout}")


def main():
    assert matches(["a", "...", "d ... s"], "a\nb\nc\nd 1 s\n") and not matches(["a", "..."], "b\na\n")
    build = Path(sys.argv[1]).resolve()
    pages = list(map(Path, sys.argv[2:])) or sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/**/*.md")])
    examples = {page: examples_in(page) for page in pages}
    failures = [failure for page in pages for failure in failures_of(page, examples[page], build)]
    count = sum(map(len, examples.values()))
    print(*failures, f"{count} commands, {len(failures)} failed", sep="\n")
    return 1 if failures or count == 0 else 0


if __name__ == "__main__":
    sys.exit(main())
