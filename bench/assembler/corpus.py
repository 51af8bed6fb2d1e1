"""Makes a source file of any length from what clang writes for the benchmark's kernels."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

TARGET = "gfx900"
KERNELS = Path(__file__).resolve().parent.parent / "kernels"
COPY = "\0"  # Stands for the number of a copy.


@dataclass
class Template:
    head: str
    body: str
    kernel_metadata: str
    tail: str

    def write(self, path: Path, lines: int) -> int:
        """Writes whole copies, with their own symbols, up to at least `lines`. Returns the count of lines."""
        per_copy = (self.body + self.kernel_metadata).count("\n")
        copies = range(-(-lines // per_copy))
        with path.open("w") as out:
            out.write(self.head)
            out.writelines(self.body.replace(COPY, f"_{copy}") for copy in copies)
            out.write("\t.amdgpu_metadata\n---\namdhsa.kernels:\n")
            out.writelines(self.kernel_metadata.replace(COPY, f"_{copy}") for copy in copies)
            out.write(self.tail)
        return per_copy * len(copies)


def compiled(source: Path) -> str:
    libraries = next(Path("/usr/lib").glob("*/amdgcn/bitcode"))
    command = ["clang-19", "-target", "amdgcn-amd-amdhsa", f"-mcpu={TARGET}", "-O2", "-S", "-o", "-"]
    return subprocess.check_output([*command, f"--rocm-device-lib-path={libraries}", str(source)], text=True)


def with_own_names(text: str, suffix: str) -> str:
    """Appends `suffix` to every label that `text` defines, wherever it stands for a symbol."""
    labels = re.findall(r"^([.\w]+):", text.partition(".amdgpu_metadata")[0], re.MULTILINE)
    names = "|".join(map(re.escape, labels))
    return re.sub(rf"(?<![.\w])({names})(?=\.kd\b|[^.\w])", lambda found: found[1] + suffix, text)


def make_template() -> Template:
    template = Template("", "", "", "")
    # gfx900 has no matrix instructions.
    for source in sorted(set(KERNELS.glob("*.cl")) - {KERNELS / "mfma.cl"}):
        text = with_own_names(compiled(source), f"_{source.stem}{COPY}")
        parts = re.fullmatch(
            r"(.*\.amdhsa_code_object_version \d\n)(.*)\t\.amdgpu_metadata\n---\namdhsa\.kernels:\n"
            r"(.*?)(amdhsa\.target:.*)", text, re.DOTALL)
        if parts is None:
            raise SystemExit(f"clang's output for {source} is not laid out as expected")
        template.head, template.tail = parts[1], parts[4]
        template.body += "\t.text\n" + parts[2]
        template.kernel_metadata += parts[3]
    return template
