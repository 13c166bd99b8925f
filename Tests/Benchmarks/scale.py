"""Whether cost follows the work: each job at its usual size, and at ten times that."""

import contextlib
import os
import resource
import sqlite3
import subprocess
import time
from pathlib import Path
from statistics import median

from _common import compare, main, milliseconds, peak_mib, read_until, running, scratch, seconds_to_run, target
from history import barrier, command, daemon, history_size, output, registered, report, write_notes

GIT = ["git", "-c", "user.name=B", "-c", "user.email=b@example.org", "-c", "gc.auto=0"]
RESTLESS_SECONDS = 60


def git(folder, *words):
    subprocess.run([*GIT, "-C", folder, *words], check=True, stdout=subprocess.DEVNULL)


def megabytes(count):
    return f"{count / 1e6:,.0f} MB"


def cpu_and_mib(words):
    """The seconds of CPU that a command takes, the most memory, and how many lines it prints."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with subprocess.Popen(["time", "-f", "%M", *words], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        lines = sum(chunk.count(b"\n") for chunk in iter(lambda: child.stdout.read(1 << 16), b""))
        errors = child.stderr.read()
    assert child.returncode == 0, errors
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, int(errors.split()[-1]) / 1024, lines


def cpu_of(pid):
    """The seconds of CPU that a running process has had."""
    tasks = Path(f"/proc/{pid}/task").iterdir()
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.glob("folder-*/*")}


def restore():
    for count in 5000, 50_000:
        with scratch() as ours, scratch() as theirs:
            git(theirs, "init", "-q")
            with registered(ours):
                for name in "old", "new":
                    for folder in ours, theirs:
                        write_notes(folder, count, name.encode())
                    output(ours, "checkpoint", name)
                    git(theirs, "add", "-A")
                    git(theirs, "commit", "-qm", name)
                    git(theirs, "tag", name)
                times = [], []
                for name in "old", "new", "old":
                    os.sync()
                    times[0].append(seconds_to_run(command(ours, "restore", "--at", name)))
                    os.sync()
                    times[1].append(seconds_to_run([*GIT, "-C", theirs, "checkout", "-q", name]) + seconds_to_run(["sync"]))
                    assert contents(ours) == contents(theirs)
                os.sync()
                undo = seconds_to_run(command(ours, "undo", "new"))
                git(theirs, "checkout", "-q", "new")
                assert contents(ours) == contents(theirs)
        for work, seconds in ("Restoring", median(times[0])), ("Undoing a change of", undo):
            compare(f"{work} {count:,} files", seconds, "`git checkout` and `sync`", median(times[1]), at_most=3)


def log_line(number):
    return b"2026-01-05T10:%02d:%02d.%03d GET /notes/%d 200 %d\n" % (
        number // 60000 % 60, number // 1000 % 60, number % 1000, number * 7919 % 100003, number * 104729 % 9973)


def append():
    block = b"".join(map(log_line, range(100_000)))
    for size in 50_000_000, 500_000_000:
        with scratch() as folder:
            file, name = folder / "server.log", f"a {megabytes(size)} log"
            with open(file, "wb") as log:
                for number in range(size // len(block)):
                    log.write(block.replace(b"2026", b"%d" % (2026 + number)))
                log.write(block[: block.index(b"\n", size % len(block)) + 1])
            with registered(folder, "--max-file-size", "512MiB"), daemon() as child, barrier() as wait:
                times = []
                for number in range(9):
                    before = cpu_of(child.pid)
                    with open(file, "ab") as log:
                        log.write(log_line(number))
                    wait()
                    times.append(cpu_of(child.pid) - before)
                assert len(report(folder, "log")) == 10
                before, start = cpu_of(child.pid), time.monotonic()
                while (elapsed := time.monotonic() - start) < RESTLESS_SECONDS:
                    with open(file, "ab") as log:
                        log.write(log_line(int(elapsed * 1000)))
                    time.sleep(0.01)
                share = (cpu_of(child.pid) - before) / elapsed
                wait()
                memory = peak_mib(child.pid)
                assert output(folder, "show", "server.log") == file.read_bytes()
            peer = median(cpu_and_mib(["b2sum", file])[0] for _ in range(3))
        compare(f"Recording a line that was appended to {name}: CPU", median(times), "`b2sum`", peer, at_most=1.5)
        target(f"The daemon, while {name} gets 100 lines a second", 100 * share, "% of a core", at_most=5)
        target(f"Its memory in both, for {name}", memory, "MiB", at_most=64)


def forget():
    for size in 200_000_000, 2_000_000_000:
        with scratch() as folder:
            for number in range(size // 1_000_000):
                (folder / f"photo-{number}").write_bytes(os.urandom(1_000_000))
            (folder / "secret").write_text("a password")
            with registered(folder, "--max-size", "10GB"):
                (folder / "secret").unlink()
                seconds, memory, _ = cpu_and_mib(command(folder, "forget", "secret"))
                assert history_size(folder) > size
        target(f"`forget` of a tiny file in {megabytes(size)} of history", memory, "MiB", at_most=100, ours=f"{seconds:.1f} s of CPU")


def log():
    """Recording so many would take hours. So the rows of 1,000 real versions are repeated, at earlier times."""
    for count in 1_000_000, 10_000_000:
        with scratch() as folder:
            write_notes(folder, 1000)
            with registered(folder, "--keep-all", "--max-size", "10GB"):
                (file,) = Path(os.environ["XDG_STATE_HOME"]).glob("docwatch/containers/*/history/history.sqlite")
                with contextlib.closing(sqlite3.connect(file)) as database, database:
                    for step in range(1, count // 1000):
                        database.execute(
                            """INSERT INTO versions (path, time, event, origin, size, content, mode)
                            SELECT path, time - ? * 1000000000, 'modified', origin, size, content, mode FROM versions
                            WHERE id <= 1000""", [step])
                seconds, memory, lines = cpu_and_mib(command(folder, "log"))
                assert lines == count
        target(f"A full `log` of {count:,} versions", memory, "MiB", at_most=64, ours=f"{seconds:.1f} s of CPU")


def seconds_until_ready(folder):
    start = time.perf_counter()
    with running(command(folder, "watch", "--json"), stdout=subprocess.PIPE) as watch:
        read_until(watch.stdout, b'"ready"')
        return time.perf_counter() - start


def depth():
    """Twenty chains of folders, with a file in each. A path of 4,095 bytes has no room for ten times that depth."""
    times = {}
    for levels in 100, 1000:
        with scratch() as folder:
            for chain in range(20):
                place = os.open(folder, os.O_RDONLY)
                for name in [str(chain)] + ["d"] * (levels - 1):
                    os.mkdir(name, dir_fd=place)
                    place, outer = os.open(name, os.O_RDONLY, dir_fd=place), place
                    os.close(outer)
                    os.close(os.open("f", os.O_CREAT, dir_fd=place))
                os.close(place)
            assert len(report(folder, "ls")) == 20 * levels
            scans = [seconds_until_ready(folder) for _ in range(5)]
            output(folder, "add")
            status = median(seconds_to_run(command(folder, "status")) for _ in range(5))
            output(folder, "remove", "--purge")
            times[levels] = median(scans), status, median(seconds_to_run(["find", folder, "-printf", "%s %T@\n"]) for _ in range(5))
            # Python removes a tree by recursion, which does not go that deep.
            subprocess.run(["find", folder, "-mindepth", "1", "-delete"], check=True)
    peer = f"`find`: {times[1000][2] / times[100][2]:.1f} times"
    for work, flat, deep in zip(("Ready on", "`status` with no daemon on"), *times.values()):
        target(f"{work} folders 1,000 deep, beside 100 deep", deep / flat, at_most=10,
               ours=f"{milliseconds(deep)} and {milliseconds(flat)}", peer=peer)


def add():
    for count in 100_000, 1_000_000:
        with scratch() as folder:
            write_notes(folder, count)
            seconds = cpu_and_mib(command(folder, "add", "--max-size", "10GB"))[0]
            size = history_size(folder)
            output(folder, "remove", "--purge")
            git(folder, "init", "-q")
            peer = sum(cpu_and_mib([*GIT, "-C", folder, *words])[0] for words in (["add", "-A"], ["commit", "-qm", "All"]))
            peer_size = sum(file.stat().st_size for file in (folder / ".git").rglob("*") if file.is_file())
        compare(f"`add` of {count:,} files: CPU", seconds, "`git add` and `git commit`", peer, at_most=1)
        compare(f"`add` of {count:,} files: size", size, "the bytes in `.git`", peer_size, megabytes, at_most=1)


main(restore, append, forget, log, depth, add)
