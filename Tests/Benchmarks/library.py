"""The library beside inotifywait, a plain @Observable property and the obvious ways to save.

Each part that touches files runs in a plain folder and in an app's container, which keeps history.
"""

import contextlib
import json
import os
import subprocess
import time
import uuid
from collections import defaultdict
from pathlib import Path
from statistics import median
from subprocess import PIPE

from _common import compare, main, milliseconds, percentile, program, read_until, running, scratch
from _common import table, target

KINDS = {"directory": "", "app": ", with history"}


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
            for number in range(200):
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
        work = f"Save {how}, to the observer{KINDS[kind]}"
        compare(work, median(ours), "inotifywait", median(peer), at_most=3)


def nanoseconds(seconds):
    return f"{seconds * 1e9:,.0f} ns" if seconds < 1e-4 else milliseconds(seconds)


def kilobytes(count):
    return f"{count / 1000:,.0f} KB"


def access():
    times = medians("app", "access")
    print()
    for action, name in (key[:2] for key in times if key[2] == "docwatch"):
        ours, plain = (times[action, name, side] for side in ("docwatch", "baseline"))
        bound = 5 if action == "Reading" else 10
        compare(f"{action} {name}", ours, "`@Observable`", plain, nanoseconds, at_most=bound)


def keystrokes():
    print()
    for kind, remark in KINDS.items():
        figures = medians(kind, "keystrokes", runs=3)
        for name, show in ("caller's time", milliseconds), ("bytes written", kilobytes):
            ours, plain = (figures[name, side] for side in ("docwatch", "baseline"))
            work = f"10,000 keystrokes into 100 KB{remark}: {name}"
            compare(work, ours, "a write on each", plain, show, at_least=100)


def flush():
    print()
    for kind, remark in KINDS.items():
        times = medians(kind, "flush")
        compare(f"Flushing 1,000 documents{remark}", times["flush"], "`save()` in turn", times["save"], at_least=3)


def footprint():
    print()
    for kind, remark in KINDS.items():
        added = medians(kind, "footprint")
        work = f"10,000 open documents{remark}"
        target(f"{work}: memory", added["bytes"] / 10_000 / 1024, "KiB each", at_most=2)
        # The pool of workers may grow, up to its bound.
        count = int(added["threads"] + added["descriptors"])
        target(f"{work}: threads and descriptors", count, "in all", at_most=32)


if __name__ == "__main__":
    main(latency, access, keystrokes, flush, footprint)
