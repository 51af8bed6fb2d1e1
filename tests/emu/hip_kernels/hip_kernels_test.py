"""hip_kernels_test.py BUILD [TEST...]: runs gcndis and gcnemu on what Debian's HIP compilers make."""
import ctypes
import json
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = Path(sys.argv.pop(1)).resolve()
HIPCC = ["hipcc", "-B/usr/lib/llvm-15/bin", "-std=c++17", "-g"]
BITCODE = "/usr/lib/x86_64-linux-gnu/amdgcn/bitcode"
CLANG = ["clang++-19", "-std=c++17", "-g", "--rocm-path=/usr", "--cuda-device-only", "--offload-arch=gfx906",
         f"--rocm-device-lib-path={BITCODE}"]
RECIPES = {
    "services15": [*HIPCC, "--genco", "--offload-arch=gfx803", "services.hip"],
    "services19": [*CLANG, "-O2", "--offload-compress", "services.hip"],
    # Debian has the function that this needs only in OpenCL's library.
    "buffered": [*CLANG, "-O2", "-mprintf-kind=buffered", "-Xclang", "-mlink-builtin-bitcode",
                 "-Xclang", f"{BITCODE}/opencl.bc", "services.hip"],
    "program": [*HIPCC, "--offload-arch=gfx900", "--offload-arch=gfx906:xnack-", "faulty.hip",
                "second_unit.hip"],
    "faulty19": [*CLANG, "-O2", "faulty.hip"],
    "unoptimised": [*CLANG, "-O0", "faulty.hip"],
}


def built(name):
    """The compilers are slow, so what they make is kept in the build directory."""
    output = BUILD / "tests/hip_kernels" / name
    sources = [HERE / word for word in RECIPES[name] if word.endswith(".hip")]
    if not output.exists() or any(source.stat().st_mtime > output.stat().st_mtime for source in sources):
        output.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run([*RECIPES[name], "-o", output], cwd=HERE, check=True)
    return str(output)


def line_of(source, text):
    return 1 + next(n for n, line in enumerate((HERE / source).read_text().splitlines()) if text in line)


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def call(self, program, *words, status=0):
        result = subprocess.run([BUILD / "bin" / program, *words], cwd=self.folder, text=True,
                                capture_output=True, timeout=120)
        self.assertEqual(result.returncode, status, result.stdout[-2000:] + result.stderr)
        return result

    def launch(self, name, kernel, arguments, options="", status=0, verb="run", more=()):
        words = [word for argument in arguments.split() for word in ("--arg", argument)]
        return self.call("gcnemu", verb, built(name), "--kernel", kernel, *words, *options.split(), *more,
                         status=status)

    def debug(self, name, kernel, arguments, options, commands):
        words = [word for command in commands for word in ("--ex", command)]
        return self.launch(name, kernel, arguments, options + " --batch", verb="debug", more=words).stdout

    def run_file(self, name, text, *options, status=0):
        (self.folder / "k.toml").write_text(f'file = "{built(name)}"\n{text}')
        return self.call("gcnemu", "run", "k.toml", "--report", "r.json", *options, status=status)

    def report(self):
        return json.loads((self.folder / "r.json").read_text())

    def numbers(self, name):
        data = (self.folder / name).read_bytes()
        return list(memoryview(data).cast("i"))


class FatBinaries(Case):
    def test_a_listing_has_every_unit_for_the_newest_target(self):
        listing = self.call("gcndis", built("program")).stdout
        self.assertEqual(re.findall(r'amdgcn_target ".*--(.*)"', listing), ["gfx906:xnack-"] * 2)

    def test_the_listing_of_one_unit_assembles(self):
        listing = self.call("gcndis", built("program"), "--mcpu", "vega10", "--kernel", "recall").stdout
        self.assertIn("--gfx900", listing)
        self.assertNotIn("stray", listing)
        (self.folder / "unit.s").write_text(listing)
        self.call("gcnemu", "run", "unit.s", "--kernel", "call", "--arg", "buf:i32:1", "--save", "arg0=out")
        self.assertEqual(self.numbers("out"), [41])

    def test_a_missing_target_is_answered_with_those_there_are(self):
        for target in ("gfx803", "gfx906:xnack+"):
            message = f"has no code for {target}; it has code for gfx900, gfx906:xnack-"
            self.assertIn(message, self.call("gcndis", built("program"), "--mcpu", target, status=2).stderr)
            self.assertIn(message, self.launch("program", "call", "null", f"--mcpu {target}", 2).stderr)

    def test_launches_of_one_unit_share_its_variables(self):
        launches = "".join(f'[[launch]]\nkernel = "{kernel}"\nargs = ["@out"]\n'
                           for kernel in ("call", "mark@1", "recall"))
        self.run_file("program", 'local = [1]\n[buffers]\nout = "buf:i32:1"\n' + launches,
                      "--save", "out=out")
        self.assertEqual(self.numbers("out"), [41])

    def test_static_kernels_of_one_name_are_told_apart(self):
        self.assertIn("--kernel 'mark@2'", self.launch("program", "mark", "null", status=2).stderr)
        for unit in (1, 2):
            self.launch("program", f"mark@{unit}", "buf:i32:1", "--save out=out")
            self.assertEqual(self.numbers("out"), [unit])

    def test_a_kernel_goes_by_any_of_its_names(self):
        for name in ("forget_barrier<int>", "tiles::forget_barrier<int>(int const*, int*)",
                     "_ZN5tiles14forget_barrierIiEEvPKT_PS1_"):
            result = self.call("gcnemu", "occupancy", built("program"), "--kernel", name, "--local", "64")
            self.assertIn("tiles::forget_barrier<int>(int const*, int*)", result.stdout)
        message = self.launch("program", "forget_barrier", "null null", status=2).stderr
        self.assertRegex(message, r"several kernels named .*\n.*<int>.*\n.*<float>")

    def test_lint_takes_all_units(self):
        for target in ("gfx900", "gfx906"):
            self.assertEqual(self.call("gcnemu", "lint", built("program"), "--mcpu", target).stderr, "")

    def test_a_file_that_is_cut_short_is_refused(self):
        for name in ("services15", "services19"):
            (self.folder / "cut").write_bytes(Path(built(name)).read_bytes()[:6000])
            self.assertIn("cut: damaged offload bundle", self.call("gcndis", "cut", status=2).stderr)


class Services(Case):
    HOSTCALLS = ("services15", "services19")

    def test_printf_formats_as_the_c_library_does(self):
        text = ctypes.create_string_buffer(200)
        ctypes.CDLL(None).snprintf(
            text, 200, b"%s %d %u %#x %lld %c|%5.2f|%-10.3e|%*d|%.*s|%hd|%zu|%p|%%\n", b"text", -3,
            ctypes.c_uint(4000000000), 255, ctypes.c_longlong(-5000000000), ord("z"), ctypes.c_double(1.5),
            ctypes.c_double(1234.5), 4, 7, 2, b"abc", -2, ctypes.c_size_t(8), None)
        for name in (*self.HOSTCALLS, "buffered"):
            result = self.launch(name, "formats", "buf:i32:1", "--local 1 --check --save length=out")
            self.assertEqual(result.stdout.splitlines(True)[0], text.value.decode())
            self.assertEqual(self.numbers("out"), [0 if name == "buffered" else len(text.value)])

    def test_the_order_of_printing_does_not_depend_on_threads(self):
        wanted = sorted(f"block {block} thread {thread}" for block in range(24) for thread in (0, 50, 100))
        for name in (*self.HOSTCALLS, "buffered"):
            runs = []
            for options in ("--threads 1", "--threads 4"):
                result = self.launch(name, "greet", "buf:u32:3072 i32:2000",
                                     "--global 3072 --local 128 --report r.json " + options)
                instructions = self.report()["stats"]["wave_instructions"]
                runs.append((re.findall("block.*", result.stdout), instructions))
            self.assertEqual(runs[0], runs[1])
            self.assertEqual(sorted(runs[0][0]), wanted)

    def test_an_assertion_leaves_a_kernel_its_threads(self):
        for name in self.HOSTCALLS:
            for kernel, is_alone in (("greet", True), ("insist", False)):
                log = self.launch(name, kernel, "buf:u32:64 u32:64", "--verbose").stderr
                self.assertEqual("runs on one thread" in log, is_alone, f"{kernel} of {name}")

    def test_printing_draws_no_finding(self):
        for name in (*self.HOSTCALLS, "buffered"):
            result = self.launch(name, "greet", "buf:u32:512 i32:1", "--global 512 --local 128 --check")
            self.assertEqual(result.stderr, "")

    def test_a_failed_assertion_names_its_text_and_line(self):
        line = line_of("services.hip", "assert(")
        for name in self.HOSTCALLS:
            self.launch(name, "insist", "buf:i32:256 u32:128", "--global 256 --local 128 --check")
            errors = self.launch(name, "insist", "buf:i32:256 u32:70", "--global 256 --local 128", 1).stderr
            self.assertEqual(errors.count("Device-side assertion `threadIdx.x < limit' failed"), 1)
            self.assertIn(f"services.hip:{line}: error: the assertion 'threadIdx.x < limit' failed", errors)
            self.assertIn("wave 1, lanes 6-63", errors)

    def use_heap(self, name, count, index, *options, releases=1, status=0):
        release = f'[[launch]]\nkernel = "release"\nargs = ["@blocks", "u64:{index}", "@out"]\n'
        return self.run_file(name, 'global = [256]\nlocal = [128]\n[buffers]\nblocks = "buf:u64:256"\n'
                             'out = "buf:i32:256"\n[[launch]]\nkernel = "allocate"\n'
                             f'args = ["@blocks", "u64:{count}"]\n' + release * releases,
                             "--save", "out=out", *options, status=status)

    def test_what_malloc_gives_lasts_until_a_later_launch_frees_it(self):
        for name in self.HOSTCALLS:
            for count in (4, 5000):
                self.assertEqual(self.use_heap(name, count, count - 1, "--check").stderr, "")
                self.assertEqual(self.numbers("out"), list(range(256)))

    def test_malloc_gives_null_past_its_limit(self):
        self.use_heap("services19", 1 << 32, 0)
        self.assertEqual(self.numbers("out"), [-1] * 256)

    def test_a_large_block_has_bounds_and_an_end(self):
        self.assertIn("past the end of memory from a kernel's malloc (20000 bytes)",
                      self.use_heap("services19", 5000, 5000, status=1).stderr)
        self.assertIn("[use-after-free]", self.use_heap("services19", 5000, 0, releases=2, status=1).stderr)

    def test_the_debugger_repeats_calls_when_it_has_gone_back(self):
        again = ["continue", "reverse-continue", "continue"]
        text = self.debug("services19", "greet", "buf:u32:512 i32:9000", "--global 512 --local 128", again)
        lines = re.findall("block.*", text)
        self.assertEqual(len(set(lines)), 12)
        self.assertEqual(lines[:12], lines[12:24])
        for count in (4, 5000):
            self.launch("services19", "allocate", f"buf:u64:64 u64:{count}", "--save blocks=plain")
            self.debug("services19", "allocate", f"buf:u64:64 u64:{count}", "--save blocks=again", again)
            self.assertEqual(self.numbers("plain"), self.numbers("again"))

    def test_a_cooperative_grid_waits_for_all_its_workgroups(self):
        shape = "--global 1024 --local 128 --cus 2 --cooperative"
        for name in self.HOSTCALLS:
            for options in ("--threads 2", "--check"):
                result = self.launch(name, "rotate", "buf:i32:1024 buf:i32:1024",
                                     f"{shape} --save out=out {options}")
                self.assertEqual(self.numbers("out"), [(i + 128) % 1024 for i in range(1024)])
                self.assertEqual(result.stderr, "")

    def test_a_cooperative_grid_must_be_resident(self):
        result = self.run_file("services19", 'kernel = "rotate"\nargs = ["null", "null"]\ncus = 1\n'
                               'cooperative = true\nglobal = [2816]\nlocal = [256]\n', status=1)
        self.assertIn("all of its 11 workgroups to be resident at once, but only 10 can be", result.stderr)


class Tools(Case):
    BUILDS = ("program", "faulty19", "unoptimised")
    TILES = "buf:i32:128:iota buf:i32:128"

    def assert_finds(self, name, kind, kernel, arguments, text, options="--check"):
        self.launch(name, kernel, arguments, "--local 128 --report r.json " + options, status=1)
        finding, = self.report()["findings"]
        self.assertEqual(finding["kind"], kind)
        self.assertIn(text, finding["message"])
        self.assertRegex(finding["kernel"], re.escape(kernel) + r"\(.*\)$")
        self.assertIn(("faulty.hip", line_of("faulty.hip", "// " + kind)),
                      [(Path(place["file"]).name, place["line"]) for place in finding["places"]])

    def test_findings_name_shared_arrays(self):
        for name in self.BUILDS:
            self.assert_finds(name, "lds-race", "forget_barrier<int>", self.TILES, "'tile'")
            self.assert_finds(name, "lds-out-of-range", "stray", self.TILES, "'upper'")

    def test_findings_name_the_users_line_and_argument(self):
        for name in self.BUILDS:
            self.assert_finds(name, "global-out-of-range", "count", "buf:i32:100", "argument 0 'totals'")
        self.assert_finds("program", "global-out-of-range", "count", "buf:i32:100", "'totals'", "")

    def test_printf_hides_no_race(self):
        for name in self.BUILDS:
            errors = self.launch(name, "print_and_race", "buf:i32:128", "--local 128 --check", 1).stderr
            self.assertRegex(errors, r"\[lds-race\](.|\n)*after printf")

    def test_an_unset_number_may_be_neither_stored_nor_printed(self):
        for name in self.BUILDS:
            for prints, receiver in enumerate(("argument 0 'out'", "a call of printf")):
                result = self.launch(name, "use_unset", f"buf:i32:3 u8:{prints}", "--local 1 --check", 1)
                self.assertRegex(result.stderr, receiver + r".* uninitialised .*'tile'")

    def test_padding_may_be_copied(self):
        for name in self.BUILDS:
            result = self.launch(name, "copy_padded", "buf:u8:2048", "--local 128 --check")
            self.assertEqual(result.stderr, "")

    def test_a_suppression_takes_the_plain_name(self):
        (self.folder / "known").write_text("lds-race tiles::forget_barrier\n")
        self.launch("program", "forget_barrier<int>", self.TILES, "--local 128 --suppress known")

    def test_a_profile_has_only_the_users_lines(self):
        text = self.launch("program", "count", "buf:i32:64", "--report r.json", verb="profile").stdout
        self.assertIn("Profile of count on", text)
        self.assertNotIn("amd_hip", text + json.dumps(self.report()))

    def test_a_refusal_speaks_hip(self):
        errors = self.launch("program", "narrow", "null", "--local 128", status=1).stderr
        self.assertIn("the launch of narrow(HIP_vector_type<float, 2u>*) is refused", errors)
        self.assertIn("in HIP, use __launch_bounds__(128)", errors)

    def test_the_debugger_knows_coordinates_and_shared_arrays(self):
        for name in self.BUILDS:
            text = self.debug(name, "stray", self.TILES, "--global 256 --local 128", [
                f"break faulty.hip:{line_of('faulty.hip', 'out[t] = next')} if blockIdx.x == 1", "continue",
                "lane 5", "print threadIdx.x % 64", "print blockDim", "print gridDim.x", "print upper[7]",
                "print lower[7]", "print spare[7]"])
            self.assertEqual(re.findall(r"^\$\d+ = (.*)", text, re.M),
                             ["5", "{x = 128, y = 1, z = 1}", "2", "7", "-7", "1007"])

    def test_the_debugger_stops_in_a_kernel_by_any_name(self):
        for location in ("forget_barrier", "tiles::forget_barrier<int>",
                         "forget_barrier<int>(int const*, int*)"):
            text = self.debug("unoptimised", "forget_barrier<int>", self.TILES, "--local 128",
                              [f"break {location}", "continue", "continue", "print in[3]"])
            self.assertRegex(text, r"Breakpoint 1, .*forget_barrier<int>")
            self.assertIn("$1 = 3", text)

    def test_a_step_passes_through_hips_headers(self):
        text = self.debug("unoptimised", "narrow", "buf:f32:128", "",
                          ["break narrow", "run", "step", "lane 3", "print pair.x + pair.y"])
        self.assertNotIn("amd_hip", text)
        self.assertIn("$1 = 3.5", text)


if __name__ == "__main__":
    unittest.main()
