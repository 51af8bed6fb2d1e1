"""Check that every #include points down the layers, that every source file is in use, and that the
emulator never asks for a generation."""
import re
import sys
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SUFFIXES = {".cpp", ".hpp", ".re", ".y"}

# What a layer may include, along with all that those may. A file belongs to the longest name that its
# path starts with.
LAYERS = {
    "isa/support/": [],
    "isa/gen/": ["isa/support/"],
    "isa/codec/": ["isa/gen/"],
    "isa/object/": ["isa/codec/"],
    "isa/command/": ["isa/codec/"],
    "isa/reference/": ["isa/codec/"],
    "asm/source/": ["isa/support/"],
    "asm/syntax/": ["asm/source/"],
    "asm/macro/": ["asm/syntax/"],
    "asm/sema/": ["asm/syntax/", "isa/codec/"],
    "asm/": ["asm/macro/", "asm/sema/", "isa/object/"],
    "asm/listing/": ["asm/"],
    "asm/cli/": ["asm/listing/", "isa/command/"],
    "emu/state/": ["isa/codec/"],
    "emu/semantics/": ["emu/state/"],
    "emu/analysis/": ["emu/semantics/"],
    "emu/jit/": ["emu/analysis/"],
    "emu/exec/": ["emu/jit/"],
    "emu/compile/": ["isa/object/"],
    "emu/compile/llvm/": ["emu/compile/"],
    "emu/report/": ["emu/exec/", "isa/object/"],
    "emu/runtime/": ["emu/report/", "emu/compile/"],
    "emu/launchfile/": ["emu/runtime/", "asm/"],
    "emu/check/": ["emu/runtime/"],
    "emu/profile/": ["emu/runtime/"],
    "emu/debug/": ["emu/runtime/"],
    "emu/debug/terminal/": ["emu/debug/", "isa/command/", "isa/reference/"],
    "emu/debug/dap/": ["emu/debug/terminal/", "emu/check/"],
    "emu/host/": ["emu/launchfile/", "emu/check/", "emu/profile/", "emu/debug/dap/"],
    "emu/api/": ["emu/host/"],
    "emu/python/": ["emu/api/"],
    "emu/hip/": ["emu/host/"],
    "emu/opencl/": ["emu/host/"],
    "emu/cli/": ["emu/host/", "emu/debug/dap/"],
}


def layer_of(path):
    return max((layer for layer in LAYERS if path.startswith(layer)), key=len, default=None)


def reach_of_layers():
    reach = {}
    for layer in TopologicalSorter(LAYERS).static_order():  # It raises an error for a cycle.
        reach[layer] = {layer}.union(*(reach[below] for below in LAYERS[layer]))
    return reach


def includes_in(*folders):
    return {str(path.relative_to(ROOT)): re.findall(r'include "((?:isa|asm|emu)/.*)"', path.read_text())
            for folder in folders for path in sorted((ROOT / folder).rglob("*")) if path.suffix in SUFFIXES}


def wrong_includes(includes):
    reach = reach_of_layers()
    for path, headers in includes.items():
        if layer_of(path) is None:
            yield f"{path}: its folder has no place among the layers"
            continue
        for header in headers:
            if layer_of(header) not in reach[layer_of(path)]:
                yield f"{path}: {layer_of(path)} must not include {header}"


def unused_files(includes):
    lists = " ".join(path.read_text() for folder in ("isa", "asm", "emu")
                     for path in (ROOT / folder).rglob("CMakeLists.txt"))
    included = {header for headers in includes.values() for header in headers}
    for path in includes:
        if path not in included and not re.search(rf"\b{re.escape(Path(path).name)}\b", lists):
            if not path.endswith(".re"):  # The lists name scanners by their stems.
                yield f"{path}: nothing builds or includes it"


def generation_questions(texts):
    """What a chip does is a named fact of isa::Target. Generations are for encodings alone."""
    for path, text in texts.items():
        if re.search(r"\bGeneration\b|(\.|->)generation\b(?!\()", text):
            yield f"{path}: asks for a generation; give the difference a name in isa/codec/facts.hpp"


def main():
    assert list(wrong_includes({"emu/exec/a.cpp": ["emu/check/checker.hpp"]}))
    includes = includes_in("isa", "asm", "emu")
    assert list(generation_questions({"emu/a.cpp": "if (target.generation > gfx8)"}))
    emulator = {path: (ROOT / path).read_text() for path in includes if path.startswith("emu/")}
    faults = [*wrong_includes(includes), *unused_files(includes), *generation_questions(emulator)]
    print(*faults, f"{len(includes)} files, {len(faults)} faults", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
