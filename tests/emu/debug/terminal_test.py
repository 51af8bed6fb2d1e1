"""terminal_test.py BUILD_DIRECTORY: the debugger in a pseudo-terminal, an application and code objects."""
import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import sys
import tempfile
import termios
import unittest
from pathlib import Path

KERNELS = Path(__file__).resolve().parent / "kernels"
BIN = Path(sys.argv.pop(1)).resolve() / "bin"
PATIENCE_SECONDS = 60
PROMPT = r"\(gcn\) "
SWAP = ["debug", "swap.s", "--lds", "512", "--global", "128", "--local", "128"]
HOST = ["--", str(BIN.parent / "tests/bin/debug_host"), "../../../../samples/opencl/sum.cl"]


class Screen:
    """gcnemu, with a terminal of its own."""

    def __init__(self, test, arguments, state, **variables):
        environment = {**os.environ, "TERM": "xterm", "XDG_STATE_HOME": state, "NO_COLOR": "", **variables}
        self.pid, self.terminal = pty.fork()
        if self.pid == 0:
            os.chdir(KERNELS)
            os.execve(BIN / "gcnemu", ["gcnemu", *arguments], environment)
        test.addCleanup(os.close, self.terminal)
        fcntl.ioctl(self.terminal, termios.TIOCSWINSZ, struct.pack("4H", 40, 120, 0, 0))
        self.unread = ""
        self.expect(PROMPT)

    def send(self, keys):
        # libedit shows the prompt before it turns raw mode on, and the terminal drops a Ctrl-D in between.
        if keys != "\x03":
            self.wait_until(lambda: not termios.tcgetattr(self.terminal)[3] & termios.ICANON)
        os.write(self.terminal, keys.encode())

    def expect(self, pattern):
        while not (found := re.search(pattern, self.unread)):
            if not select.select([self.terminal], [], [], PATIENCE_SECONDS)[0]:
                raise AssertionError(f"no {pattern!r} in {self.unread!r}")
            self.unread += os.read(self.terminal, 65536).decode()
        shown, self.unread = self.unread[:found.end()], self.unread[found.end():]
        return shown

    def ask(self, keys):
        self.send(keys + "\r")
        return self.expect(r"\n" + PROMPT)

    def wait_until(self, condition):
        for _ in range(PATIENCE_SECONDS * 100):
            if condition():
                return
            select.select([], [], [], 0.01)
        raise AssertionError("gave up waiting")

    def is_asleep(self):
        return Path(f"/proc/{self.pid}/stat").read_text().split()[2] == "S"

    def processor_ticks(self):
        return int(Path(f"/proc/{self.pid}/stat").read_text().split()[13])

    def status(self):
        self.wait_until(lambda: os.waitid(os.P_PID, self.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT))
        return os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = self.enterContext(tempfile.TemporaryDirectory())

    def run_program(self, *words, typed=""):
        return subprocess.run([BIN / words[0], *words[1:]], cwd=KERNELS, input=typed, capture_output=True,
                              text=True, timeout=PATIENCE_SECONDS)

    def batch(self, arguments, *commands, after=()):
        options = [f"--ex={command}" for command in commands]
        return self.run_program("gcnemu", *arguments, "--batch", *options, *after)


class InTerminal(Case):
    def test_an_empty_line_repeats_and_history_outlives_the_session(self):
        screen = Screen(self, SWAP, self.folder)
        self.assertIn("m0 = 0xffffffff", screen.ask("stepi"))
        self.assertIn("v1 = {0, 4, 8", screen.ask(""))
        self.assertIn("$1 = 42", screen.ask("print 6 * 7"))
        self.assertNotIn("$2", screen.ask(""))
        self.assertIn("error:", screen.ask("nonsense"))
        screen.send("\x04")
        self.assertEqual(screen.status(), 0)

        screen = Screen(self, SWAP, self.folder)
        self.assertIn("$1 = 42", screen.ask("\x1b[A\x1b[A"))
        screen.send("quit\r")
        self.assertEqual(screen.status(), 0)

    def test_tab_completes(self):
        screen = Screen(self, SWAP, self.folder)
        self.assertIn("Breakpoint 1 at 0x30 <loop>", screen.ask("bre\tlo\t"))
        self.assertIn("Compute unit 0", screen.ask("inf\tld\t"))
        self.assertIn("$1 = 0xffffffffffffffff", screen.ask("p exe\t"))
        screen.send("reverse-st\t\t")
        screen.expect("reverse-step  reverse-stepi")

        screen = Screen(self, ["debug", "variables.cl", "--global=128", "--local=128", "--arg=buf:i32:256",
                               "--arg=local:512", "--arg=i32:100", "--arg=f32:1,2,3,4", "--ex=advance 34"],
                        self.folder)
        self.assertIn("$1 = 8", screen.ask("p cel\t[1].co\t"))

    def test_ctrl_c_stops_a_kernel_and_drops_a_line(self):
        screen = Screen(self, ["debug", "faults.cl", "--kernel", "spin", "--arg", "buf:i32:1"], self.folder)
        ticks = screen.processor_ticks()
        screen.send("continue\r")
        screen.wait_until(lambda: screen.processor_ticks() > ticks + 5)
        screen.send("\x03")
        screen.expect("(?s)Interrupted.*" + PROMPT)
        screen.send("half a comm")
        screen.expect("comm")
        screen.wait_until(screen.is_asleep)
        screen.send("\x03")
        screen.expect(PROMPT)
        self.assertNotIn("error", screen.ask("set *flag = 1"))
        self.assertIn("[spin finished", screen.ask("continue"))

    def test_inactive_lanes_are_dimmed_unless_colour_is_off(self):
        for no_colour, lanes in [("", "7\r\n  [ 8]\x1b[2m  8\x1b[0m"), ("1", "7\r\n  [ 8]  (8)")]:
            screen = Screen(self, [*SWAP, "--ex", "advance 17"], self.folder, NO_COLOR=no_colour)
            shown = screen.ask("info registers/d v0")
            self.assertIn(lanes, shown)


class InApplication(Case):
    def test_it_stops_in_the_kernel_and_the_host_sees_what_was_set(self):
        result = self.batch(["exec", "--debug"], "break 9 item 256", "continue", "print tile[0]",
                            "set tile[0] = 7", after=HOST)
        self.assertIn(f"$1 = {sum(range(256, 512))}\n", result.stdout)
        self.assertRegex(result.stdout, f": {sum(range(256))} 7 {sum(range(512, 768))} ")
        self.assertEqual(result.returncode, 0)

    def test_quit_ends_the_host_and_findings_set_the_status(self):
        result = self.run_program("gcnemu", "exec", "--debug", "--check", *HOST, "512",
                                  typed="continue\nprint me\nquit\n")
        self.assertRegex(result.stdout, r"(?s)\[lds-out-of-range\].*\$1 = \{128, 129, .*, 191\}\n$")
        self.assertEqual(result.returncode, 1)

    def test_the_options_need_debug(self):
        result = self.batch(["exec"], "continue", after=HOST)
        self.assertIn("--ex and --batch need --debug", result.stderr)
        self.assertEqual(result.returncode, 2)


class OnCodeObjects(Case):
    def test_with_and_without_lines(self):
        path = f"{self.folder}/reduce.hsaco"
        launch = ["debug", path, "--global=256", "--local=256", "--arg=buf:u32:256:iota", "--arg=buf:u32:1"]
        for options, position in [([], "=> 0x"), (["-g"], "at .*reduce.s:")]:
            self.run_program("gcnas", *options, "../../../../samples/reduce.s", "-o", path).check_returncode()
            result = self.batch(launch, "step", "watch arg1[0]", "continue", "print lds[0]")
            self.assertRegex(result.stdout, position)
            self.assertIn(f"New value = {sum(range(256))}\n", result.stdout)
            self.assertIn(f"$1 = {sum(range(256))}\n", result.stdout)

    def debug_foreign(self, text, *commands):
        source, built = Path(self.folder, "k.cl"), Path(self.folder, "k.hsaco")
        source.write_text(text)
        subprocess.run(["clang-19", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx803", "-nogpulib", "-g", "-O0",
                        source, "-o", built], check=True)
        return self.batch(["debug", built, "--arg=i32:3"], *commands).stdout

    def test_local_variables_of_a_foreign_object_are_not_guessed(self):
        shown = self.debug_foreign("kernel void k(int n) {\n local int a[4], b[8];\n a[n] = b[n] = 6;\n}\n",
                                   "advance 4", "print n", "print b[3]")
        self.assertIn("$1 = 3\n$2 = <address unknown", shown)

    def test_the_only_local_variable_of_a_foreign_object_is_known(self):
        shown = self.debug_foreign("kernel void k(int n) {\n local int a[4];\n a[n] = 6;\n}\n",
                                   "advance 4", "print a[3]", "info lds")
        self.assertRegex(shown, r"(?s)\$1 = 6\n.* 0 +16 +a +int\[4\] ")

    def test_scripts_may_have_crlf_and_may_not_read_themselves(self):
        script = Path(self.folder, "script")
        script.write_bytes(b"\xef\xbb\xbf# Two steps.\r\nSTEPI\t2\r\n\r\nprint v1[3]\r\n")
        self.assertIn("$1 = 12\n", self.batch(SWAP, f"source {script}").stdout)
        script.write_bytes(b"# Two steps.\rstepi 2\rprint v1[3]\r")
        self.assertIn("$1 = 12\n", self.batch(SWAP, f"source {script}").stdout)
        script.write_text(f"source {script}\nsource {script}\n")
        result = self.batch(SWAP, f"source {script}")
        self.assertIn("read itself", result.stderr)
        self.assertEqual(result.returncode, 2)


if __name__ == "__main__":
    unittest.main()
