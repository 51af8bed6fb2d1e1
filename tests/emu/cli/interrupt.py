"""interrupt.py TEXT PROGRAM ARGS...: press Ctrl-C each time TEXT appears on screen."""
import os
import pty
import signal
import sys

PATIENCE_SECONDS = 60

child, terminal = pty.fork()
if child == 0:
    signal.alarm(PATIENCE_SECONDS)
    os.execv(sys.argv[2], sys.argv[2:])

screen = b""
answered = 0
try:
    while chunk := os.read(terminal, 4096):
        screen += chunk
        if sys.argv[1].encode() in screen[answered:]:
            os.write(terminal, b"\x03")
            answered = len(screen)
except OSError:  # The program has closed the terminal.
    pass
sys.stdout.buffer.write(screen)
sys.exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
