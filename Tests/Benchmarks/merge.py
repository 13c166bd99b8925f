"""`docwatch merge` beside `git merge-file`, as whole commands, on generated texts."""

import os
import random
import signal
import subprocess
import time
from statistics import median

from _common import compare, main, milliseconds, program, running, scratch, table

PATIENCE = 5


def generate(shape, size, version):
    """The base (version 0), ours (1) or theirs (2)."""
    pick = random.Random(version if "different" in shape else 0).randrange
    lines, total = [], 0
    while total < size:
        words = ["ab"[pick(2)]] if "repeated" in shape else [f"w{pick(50_000)}" for _ in range(8)]
        line = " ".join(words)
        total += len(line) + 1
        is_edited = version and "scattered" in shape and len(lines) % 100 == version * 30
        lines.append(f"{line} edit{version}\n" if is_edited else f"{line}\n")
    if version and "append" in shape:
        lines.append(f"appended by {version}\n")
    return "".join(lines)


def run(command):
    """The time that a merge takes, and whether it is clean; None if it takes too long."""
    start = time.perf_counter()
    with running(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        # Waiting with a timeout would poll, which is too coarse.
        signal.signal(signal.SIGALRM, lambda *_: child.kill())
        signal.alarm(PATIENCE)
        status = child.wait()
        signal.alarm(0)
    if status == -signal.SIGKILL:
        return None
    if status not in range(128 if command[0] == "git" else 2):
        raise subprocess.CalledProcessError(status, command)
    return time.perf_counter() - start, status == 0


def run_both(megabytes, shape, count):
    """The results of `count` runs of each command, taken in turn."""
    with scratch() as folder:
        base, ours, theirs = paths = [folder / f"{version}.txt" for version in range(3)]
        for version, path in enumerate(paths):
            path.write_text(generate(shape, megabytes * 1_000_000, version))
        os.sync()
        commands = (
            [program("docwatch"), "merge", base, ours, theirs],
            ["git", "merge-file", "-p", ours, base, theirs],
        )
        return list(zip(*([run(command) for command in commands] for _ in range(count))))


def typical(results):
    return median(seconds for seconds, _ in results)


def describe(results):
    if None in results:
        return f"over {PATIENCE} s"
    return milliseconds(typical(results)) + ("" if results[0][1] else ", conflict")


def show(megabytes, shapes, count):
    results = {shape: run_both(megabytes, shape, count) for shape in shapes}
    rows = [[shape, *map(describe, pair)] for shape, pair in results.items()]
    table(f"Merging texts of {megabytes} MB", ["Texts", "docwatch merge", "git merge-file"], rows)
    return results


def usual():
    ours, git = show(1, ["scattered edits", "both sides append"], 41)["scattered edits"]
    work = "Merging 1 MB texts with scattered edits"
    compare(work, typical(ours), "git merge-file", typical(git), at_most=1)


def extreme():
    shapes = ["scattered edits", "wholly different"]
    show(10, shapes + [f"two repeated lines, {shape}" for shape in shapes], 1)


if __name__ == "__main__":
    main(usual, extreme)
