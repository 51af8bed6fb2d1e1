"""transcripts.py BUILD_DIRECTORY [FILE...]: replay the debugger sessions of transcripts/ and of the docs.

A session starts with `$ gcnemu ...`, where `{a,b}` repeats it for each choice. Each `(gcn) ` line is typed,
and must be answered with what follows it; `...` stands for any text, or as a line for any lines.
`[status N]` gives the exit status, which is otherwise 0. In a Markdown page, the ```gdb blocks count.
"""
import itertools
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
sys.path.insert(0, str(ROOT / "tests/docs"))
from console_blocks import matches  # noqa: E402

PROMPT = "(gcn) "


def sessions_in(path):
    text = path.read_text()
    if path.suffix == ".md":
        text = "".join(re.findall(r"^```gdb\n(.*?)^```", text, re.M | re.S))
    text = re.sub(r"^# .*\n", "", text, flags=re.M).replace("\\\n", "")
    for session in re.split(r"^\$ ", text, flags=re.M)[1:]:
        command, _, dialogue = session.partition("\n")
        pieces = re.split(r"\{(.*?)\}", command)
        choices = [piece.split(",") if index % 2 else [piece] for index, piece in enumerate(pieces)]
        for choice in itertools.product(*choices):
            yield "".join(choice), dialogue


def failures_of(command, dialogue, folder, build):
    status = re.search(r"^\[status (\d+)\]\n", dialogue, re.M)
    shown = (dialogue.replace(status[0], "") if status else dialogue).split(PROMPT)
    typed = [exchange.partition("\n")[0] for exchange in shown[1:]]
    result = subprocess.run(
        shlex.split(command), cwd=folder, env=dict(os.environ, PATH=f"{build / 'bin'}:{os.environ['PATH']}"),
        input="".join(f"echo {PROMPT}{line}\n{line}\n" for line in typed),
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=120)
    for wanted, got in itertools.zip_longest(shown, result.stdout.split(PROMPT), fillvalue=""):
        if not matches(wanted.splitlines(), got):
            yield f"$ {command}\n--- expected\n{wanted}--- got\n{got}"
            return
    if result.returncode != (int(status[1]) if status else 0):
        yield f"$ {command}\ngave status {result.returncode}"


def main():
    build = Path(sys.argv[1]).resolve()
    everything = [*sorted(HERE.glob("transcripts/*.txt")), *ROOT.glob("docs/debugging*.md")]
    paths = list(map(Path, sys.argv[2:])) or everything
    sessions = [(*session, ROOT if path.suffix == ".md" else HERE / "kernels")
                for path in paths for session in sessions_in(path)]
    failures = [failure for session in sessions for failure in failures_of(*session, build)]
    print(*failures, f"{len(sessions)} sessions, {len(failures)} differences", sep="\n")
    return 1 if failures or not sessions else 0


if __name__ == "__main__":
    sys.exit(main())
