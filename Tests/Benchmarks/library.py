"""The library beside inotifywait, a plain @Observable property and the obvious ways to save.

Each part runs in a plain folder and in an app's container, which keeps history.
"""

import contextlib
import json
import os
import select
import subprocess
import sys
import time
import uuid
from collections import defaultdict
from pathlib import Path
from statistics import median
from subprocess import PIPE

from _common import main, milliseconds, percentile, program, running, scratch, table, target

KINDS = ["directory", "app"]


@contextlib.contextmanager
def container(kind, part):
    """A fresh container's folder, and the command that runs a part of the Swift half in it."""
    with scratch() as folder:
        name = folder
        if kind == "app":
            name = f"bench-{uuid.uuid4().hex}"
            folder = Path(os.environ["XDG_DATA_HOME"], name, "Documents")
            folder.mkdir(parents=True)
        yield folder, [program("DocwatchBenchmark"), part, kind, name]


def medians(kind, part, runs=1):
    """The median of the samples under each name."""
    samples = defaultdict(list)
    for _ in range(runs):
        with container(kind, part) as (_, command):
            for line in subprocess.check_output(command).splitlines():
                *names, value = json.loads(line)
                samples[tuple(names) if names[1:] else names[0]].append(value)
    return {name: median(values) for name, values in samples.items()}


def read_until(stream, word):
    text = b""
    while word not in text:
        if not select.select([stream], [], [], 30)[0] or not (more := os.read(stream.fileno(), 4096)):
            sys.exit(f"No {word} came, only {text[-200:]}.")
        text += more


def save_in_place(path, content, flags=os.O_CREAT | os.O_TRUNC):
    file = os.open(path, os.O_WRONLY | flags)
    os.write(file, content)
    os.close(file)


def save_by_rename(path, content):
    save_in_place(f"{path}.tmp", content)
    os.rename(f"{path}.tmp", path)


def overwrite(path, content):
    """Without the flush that ext4 starts for the other two, little is left but the watcher's time."""
    save_in_place(path, content, flags=0)


def time_saves(kind, save):
    """The times from the start of a save to the observer's line, and to inotifywait's."""
    with container(kind, "observe") as (folder, command), scratch() as other:
        for place in folder, other:
            save_in_place(place / "saved.md", b"ready\n")
        watch = ["inotifywait", "-m", "-e", "close_write,moved_to", other]
        with running(command, stdout=PIPE) as ours, running(watch, stdout=PIPE, stderr=PIPE) as peer:
            read_until(ours.stdout, b"ready")
            read_until(peer.stderr, b"established")
            samples = [], []
            for number in range(300):
                line = b"%07d\n" % number
                content = line.ljust(4095, b"x") + b"\n"
                turns = (ours, folder, line), (peer, other, b"saved.md\n")
                for (child, place, word), times in zip(turns, samples):
                    path = f"{place}/saved.md"
                    time.sleep(0.005)
                    start = time.perf_counter()
                    save(path, content)
                    read_until(child.stdout, word)
                    times.append(time.perf_counter() - start)
    return samples


def latency():
    saves = {"in place": save_in_place, "by rename": save_by_rename, "by overwriting": overwrite}
    samples = {(how, kind): time_saves(kind, saves[how]) for how in saves for kind in KINDS}
    rows = [
        [*case, *map(milliseconds, [median(ours), percentile(ours, 95), median(peer)])]
        for case, (ours, peer) in samples.items()
    ]
    header = ["Save", "Container", "Observer, p50", "p95", "inotifywait, p50"]
    table("From another process's save of 4 KiB to the observer", header, rows)
    for (how, kind), (ours, peer) in samples.items():
        target(f"{how}, {kind} / inotifywait", median(ours) / median(peer), at_most=3)


def access():
    for kind in KINDS:
        times = medians(kind, "access")
        cases = [(name, action) for name, action, side in times if side == "docwatch"]
        pairs = {case: [times[*case, side] for side in ("docwatch", "baseline")] for case in cases}
        rows = [[*case, *(f"{time * 1e9:,.0f} ns" for time in pairs[case])] for case in cases]
        table(f"Reading and assigning ({kind})", ["Value", "Access", "Docwatch", "Plain"], rows)
        for (name, action), (ours, plain) in pairs.items():
            target(f"{action}: {name}", ours / plain, at_most=5 if action == "read" else 10)


def keystrokes():
    for kind in KINDS:
        figures = medians(kind, "keystrokes", runs=3)
        rows = [
            [side, milliseconds(figures["time", side]), f"{figures['bytes', side]:,.0f}"]
            for side in ("docwatch", "baseline")
        ]
        table(f"10,000 keystrokes into 100 KB ({kind})", ["", "Caller's time", "Bytes written"], rows)
        for name in "time", "bytes":
            ratio = figures[name, "baseline"] / figures[name, "docwatch"]
            target(f"baseline / docwatch, {name}", ratio, at_least=100)


def flush():
    ways = {"flush": "One flush()", "save": "save() in turn", "baseline": "By hand in turn"}
    for kind in KINDS:
        times = medians(kind, "flush")
        rows = [[way, milliseconds(times[name])] for name, way in ways.items()]
        table(f"Saving 1,000 documents of 4 KiB durably ({kind})", ["Way", "Time"], rows)
        for name in "save", "baseline":
            target(f"{ways[name]} / flush()", times[name] / times["flush"], at_least=3)


def footprint():
    for kind in KINDS:
        added = medians(kind, "footprint")
        row = [f"{added[name]:,.0f}" for name in ("bytes", "threads", "descriptors")]
        header = ["Resident bytes", "Threads", "Descriptors"]
        table(f"What 10,000 open documents add ({kind})", header, [row])
        target("memory for each", added["bytes"] / 10_000 / 1024, "KiB", at_most=2)
        # The pool of workers may grow, up to its bound.
        target("for all", int(added["threads"] + added["descriptors"]), "threads and descriptors", at_most=32)


if __name__ == "__main__":
    main(latency, access, keystrokes, flush, footprint)
