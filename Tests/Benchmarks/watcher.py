"""`docwatch watch --json` beside inotifywait, watchman and watchfiles, all with default settings."""

import contextlib
import json
import os
import re
import select
import signal
import socket
import sys
import time
from statistics import median
from subprocess import DEVNULL, PIPE
from typing import NamedTuple

from _common import compare, context_switches, main, milliseconds, peak_mib, percentile, program
from _common import running, scratch, seconds_to_run, table, target

CONTENT = b"x" * 4096
PATIENCE = 120


class Watch(NamedTuple):
    """A tool that is ready, and the descriptor on which it reports."""

    pid: int
    output: int
    ready_after: float


def read(descriptor, timeout):
    """The next bytes, or none if the time passes first."""
    if not select.select([descriptor], [], [], timeout)[0]:
        return b""
    return os.read(descriptor, 65536) or sys.exit("A watcher has ended by itself.")


def read_until(descriptor, word):
    """Reads to the end of a line that holds `word`."""
    text = b""
    while word not in text or not text.endswith(b"\n"):
        text += read(descriptor, PATIENCE) or sys.exit(f"No {word} came, only {text[-200:]}.")


@contextlib.contextmanager
def printing(command, ready_word, ready_on="stdout"):
    start = time.perf_counter()
    with running(command, **{"stdout": PIPE, "stderr": DEVNULL, ready_on: PIPE}) as child:
        read_until(getattr(child, ready_on).fileno(), ready_word)
        yield Watch(child.pid, child.stdout.fileno(), time.perf_counter() - start)


def docwatch(folder):
    return printing([program("docwatch"), "watch", "--json", folder], b'"ready"')


def inotifywait(folder):
    command = ["inotifywait", "-mr", "-e", "close_write,moved_to", folder]
    return printing(command, b"established", ready_on="stderr")


def watchfiles(folder):
    # Its first empty batch is the only sign that it is ready.
    script = """if True:
        import sys, watchfiles
        for changes in watchfiles.watch(sys.argv[1], rust_timeout=1, yield_on_timeout=True):
            print(*(path for _, path in changes), "", sep="\\n", end="", flush=True)
            if sys.argv[2:]: print(sys.argv.pop(), flush=True)
        """
    return printing([sys.executable, "-c", script, folder, "ready"], b"ready")


@contextlib.contextmanager
def watchman(folder):
    """A server of its own, read straight from its socket so that no client adds to its times."""
    with scratch() as state, socket.socket(socket.AF_UNIX) as client:
        files = [f"--{name}={state}/{name}" for name in ("sockname", "logfile", "pidfile")]
        start = time.perf_counter()
        with running(["watchman", "--foreground", "--no-save-state", *files]) as server:
            while client.connect_ex(f"{state}/sockname"):
                if server.poll() is not None:
                    sys.exit("watchman did not start.")
                time.sleep(0.001)
            query = {"fields": ["name"], "empty_on_fresh_instance": True}
            client.sendall(json.dumps(["watch", str(folder)]).encode() + b"\n")
            read_until(client.fileno(), b'"watcher"')
            client.sendall(json.dumps(["query", str(folder), query]).encode() + b"\n")
            read_until(client.fileno(), b'"files"')
            ready_after = time.perf_counter() - start
            # After an overflow it starts a fresh instance, whose listing is the report.
            client.sendall(json.dumps(["clock", str(folder)]).encode() + b"\n")
            clock = json.loads(read(client.fileno(), PATIENCE))["clock"]
            query = {"fields": ["name"], "since": clock}
            client.sendall(json.dumps(["subscribe", str(folder), "bench", query]).encode() + b"\n")
            read_until(client.fileno(), b'"subscribe"')
            yield Watch(server.pid, client.fileno(), ready_after)


TOOLS = [docwatch, inotifywait, watchman, watchfiles]


def make_files(folder, folders, each, prefix="note"):
    for index in range(folders):
        inner = folder / f"folder-{index:05}"
        inner.mkdir(parents=True, exist_ok=True)
        for number in range(index * each, (index + 1) * each):
            os.close(os.open(f"{inner}/{prefix}-{number:07}.md", os.O_WRONLY | os.O_CREAT))


def save_in_place(path, flags=os.O_CREAT | os.O_TRUNC):
    file = os.open(path, os.O_WRONLY | flags)
    os.write(file, CONTENT)
    os.close(file)


def overwrite(path):
    """ext4 starts to flush a file that is truncated or renamed over another, which takes longer
    than a watcher does. This save leaves little to measure but the watcher."""
    save_in_place(path, flags=0)


def save_by_rename(path):
    temporary = os.path.dirname(path) + "/saving.tmp"
    save_in_place(temporary)
    os.rename(temporary, path)


def time_saves(watched, save, count):
    """Saves under each watch in turn. Gives the times from the start of a save to its line."""
    samples = [[] for _ in watched]
    for _ in range(count):
        for (watch, folder), times in zip(watched, samples):
            path = f"{folder}/saved.md"
            while read(watch.output, 0.005):
                pass
            start = time.perf_counter()
            save(path)
            read_until(watch.output, b"saved.md")
            times.append(time.perf_counter() - start)
    return samples


def watch_saves(stack, tool, folder):
    folder.mkdir(exist_ok=True)
    save_in_place(folder / "saved.md")
    return stack.enter_context(tool(folder)), folder


def latency():
    saves = {"in place": save_in_place, "by rename": save_by_rename, "by overwriting": overwrite}
    for how, save in saves.items():
        samples = {}
        # The slow tools go apart: their long waits would let the processors fall asleep.
        for tools, count in ([docwatch, inotifywait], 500), ([watchman], 60), ([watchfiles], 15):
            with scratch() as top, contextlib.ExitStack() as stack:
                watched = [watch_saves(stack, tool, top / tool.__name__) for tool in tools]
                samples.update(zip(tools, time_saves(watched, save, count)))
        rows = [
            [tool.__name__, milliseconds(median(times)), milliseconds(percentile(times, 95))]
            for tool, times in samples.items()
        ]
        table(f"From saving 4 KiB {how} to the line", ["Tool", "p50", "p95"], rows)
        work, ours = f"Save {how}, to the line from `watch`", median(samples[docwatch])
        compare(work, ours, "inotifywait", median(samples[inotifywait]), at_most=2)
        # The other two mostly measure the disk.
        if save is overwrite:
            compare(work, ours, "watchman", median(samples[watchman]), at_least=25)


def time_start(tool, folder):
    with tool(folder) as watch:
        return watch.ready_after, peak_mib(watch.pid)


def time_starts(folder, count):
    """The median time and peak memory of each tool until it is ready, and the time of `find`."""
    samples, finds = {tool: [] for tool in TOOLS}, []
    for _ in range(count):
        finds.append(seconds_to_run(["find", folder, "-printf", "%s %T@\n"]))
        for tool in TOOLS:
            samples[tool].append(time_start(tool, folder))
    return {tool: [median(row) for row in zip(*samples[tool])] for tool in TOOLS}, median(finds)


def mebibytes(value):
    return f"{value:.1f} MiB"


def ready():
    with scratch() as top:
        make_files(top, 1000, 100)
        os.sync()
        figures, find = time_starts(top, 5)
    rows = [
        [tool.__name__, milliseconds(seconds), f"{seconds / find:.2f}", mebibytes(memory)]
        for tool, (seconds, memory) in figures.items()
    ]
    rows.append(["find", milliseconds(find), "1.00", ""])
    header = ["Tool", "Ready after", "Times find", "Peak resident"]
    table("Ready on 100,000 files in 1,000 folders", header, rows)
    seconds, memory = figures[docwatch]
    compare("Ready on 100,000 files", seconds, "find", find, at_most=1)
    peer = f"watchman: {mebibytes(figures[watchman][1])}"
    target("Peak memory on 100,000 files", memory, "MiB", at_most=25, peer=peer)


def compare_sizes(small, large):
    # In turn, so that both sizes meet the same disturbances.
    rounds = [(*time_start(docwatch, small), *time_start(docwatch, large)) for _ in range(5)]
    small_time, small_memory, seconds, memory = map(median, zip(*rounds))
    print()
    compare("Ready on 1,000,000 files", seconds, "on 100,000", small_time, at_most=11)
    work = "Peak memory on 1,000,000 files"
    compare(work, memory, "on 100,000", small_memory, mebibytes, at_most=11)
    with scratch() as empty, contextlib.ExitStack() as stack:
        watched = [watch_saves(stack, docwatch, folder) for folder in (large, empty)]
        among_many, alone = map(median, time_saves(watched, overwrite, 500))
    compare("Save to line among 1,000,000 files", among_many, "alone", alone, at_most=1.1)


def million():
    with scratch() as top:
        room = os.statvfs(top)
        if 0 < room.f_files and room.f_favail < 1_500_000 or room.f_bavail * room.f_frsize < 2**30:
            return print(f"\nThere is no room for 1,000,000 files in {top.parent}.")
        make_files(top / "small", 1000, 100)
        make_files(top / "large", 10_000, 100)
        os.sync()
        compare_sizes(top / "small", top / "large")


def time_catching_up(tool):
    """Makes 50,000 files while the tool is stopped. Gives the time to its last news, and the loss."""
    with scratch() as top:
        make_files(top, 100, 0)
        with tool(top) as watch:
            os.kill(watch.pid, signal.SIGSTOP)
            make_files(top, 100, 500, prefix="new")
            start = time.perf_counter()
            os.kill(watch.pid, signal.SIGCONT)
            chunks, mentions = [], 0
            while chunk := read(watch.output, 3 if mentions < 49_000 else 0.5):
                chunks.append((time.perf_counter() - start, chunk))
                mentions += chunk.count(b"new-")
    names, seconds, tail = set(), 0, b""
    for arrival, chunk in chunks:
        news = set(re.findall(rb"new-\d{7}", tail + chunk)) - names
        names |= news
        seconds, tail = arrival if news else seconds, (tail + chunk)[-16:]
    return seconds, 50_000 - len(names)


def overflow():
    samples = {tool: [] for tool in TOOLS}
    for tool in TOOLS + [docwatch, watchman] * 2:
        samples[tool].append(time_catching_up(tool))
    seconds = {tool: median(time for time, _ in samples[tool]) for tool in TOOLS}
    lost = {tool: max(count for _, count in samples[tool]) for tool in TOOLS}
    rows = [
        [tool.__name__, "never" if lost[tool] else milliseconds(seconds[tool]), f"{lost[tool]:,}"]
        for tool in TOOLS
    ]
    table("Catching up after an overflow of 50,000 files", ["Tool", "Caught up", "Lost"], rows)
    work = "Catching up after an overflow of 50,000 files"
    compare(work, seconds[docwatch], "watchman", seconds[watchman], at_most=1)
    peer = f"inotifywait: {lost[inotifywait]:,}"
    target("Lost in that overflow", lost[docwatch], "files", at_most=0, peer=peer)


def idle():
    tools = [docwatch, inotifywait, watchman]
    with scratch() as top, contextlib.ExitStack() as stack:
        watched = [watch_saves(stack, tool, top / tool.__name__) for tool in tools]
        time_saves(watched, save_by_rename, 3)
        time.sleep(1)
        before = [context_switches(watch.pid) for watch, _ in watched]
        time.sleep(10)
        counts = [context_switches(watch.pid) - old for (watch, _), old in zip(watched, before)]
    rows = [[tool.__name__, count] for tool, count in zip(tools, counts)]
    table("Idle for 10 s, after some saves", ["Tool", "Wake-ups"], rows)
    target("`watch`, idle for 10 s", counts[0], "wake-ups", at_most=0, peer=f"watchman: {counts[2]}")


if __name__ == "__main__":
    main(latency, ready, million, overflow, idle)
