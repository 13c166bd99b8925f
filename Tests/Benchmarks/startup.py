"""`docwatch --version`, as installed, beside an empty Swift program that is linked the same way."""

import os
import subprocess
import time
from pathlib import Path
from statistics import median

from _common import main, milliseconds, scratch, table, target

RUNS = 1000
INSTALL = Path(__file__).resolve().parents[2] / "Scripts/install"


def build_empty(folder):
    """With the static runtime, unused code dropped and no symbols, as Scripts/install has it."""
    source, empty = folder / "main.swift", folder / "empty"
    source.touch()
    flags = ["-O", "-static-stdlib", "-Xlinker", "--gc-sections"]
    subprocess.run(["swiftc", *flags, source, "-o", empty], check=True)
    subprocess.run(["strip", empty], check=True)
    return empty


def run(command):
    """Not through `subprocess`, whose own cost would flatter the ratio."""
    silence = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawn(command[0], command, {}, file_actions=silence), 0)
    seconds = time.perf_counter() - start
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return seconds


def version():
    with scratch() as folder:
        subprocess.run([INSTALL, "--prefix", folder], check=True)
        commands = [folder / "bin/docwatch", "--version"], [build_empty(folder)]
        os.sync()
        samples = zip(*([run(command) for command in commands] for _ in range(RUNS)))
        ours, empty = map(median, samples)
    rows = [["docwatch --version", milliseconds(ours)], ["An empty program", milliseconds(empty)]]
    table("From start to exit", ["Program", "Median"], rows)
    target("`docwatch --version`, installed, beside an empty program", ours / empty, at_most=2)


if __name__ == "__main__":
    main(version)
