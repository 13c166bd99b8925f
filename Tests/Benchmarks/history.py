"""What history costs, through the real daemon and the whole `docwatch` command."""

import contextlib
import hashlib
import json
import random
import socket
import subprocess
import sysconfig
import time
from pathlib import Path
from statistics import median

from _common import compare, context_switches, main, milliseconds, peak_mib, percentile, program
from _common import running, scratch, seconds_to_run, table, target

EDITS = 1000
FILES = 100_000
IDLE_SECONDS = 10
SEARCHED_FILES = 1000
SEARCHED_ROUNDS = 100


def command(folder, *words):
    return [program("docwatch"), "-C", folder, *words]


def output(folder, *words):
    return subprocess.check_output(command(folder, *words))


def report(folder, *words):
    return [json.loads(line) for line in output(folder, *words, "--json").splitlines()]


@contextlib.contextmanager
def registered(folder, *options):
    """Yields how long `docwatch add` took."""
    seconds = seconds_to_run(command(folder, "add", *options))
    try:
        yield seconds
    finally:
        output(folder, "remove", "--purge")


@contextlib.contextmanager
def daemon():
    """Yields the process once it is ready, and stops it as a user would."""
    with running([program("docwatchd")], stderr=subprocess.PIPE) as child:
        while b"Ready" not in (line := child.stderr.readline()):
            assert line, "The daemon has ended by itself."
        yield child
        child.terminate()
        child.wait()


@contextlib.contextmanager
def barrier():
    """Yields a function that returns once the daemon has recorded all so far."""
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(report(".", "daemon", "status")[0]["socket"])
        answers = connection.makefile("rb")

        def wait():
            connection.sendall(b'{"version":1,"request":"barrier"}\n')
            assert json.loads(answers.readline())["ok"]

        yield wait


def real_lines():
    """A megabyte of text that people wrote: the start of Python's library, code and prose."""
    text = b"".join(p.read_bytes() for p in sorted(Path(sysconfig.get_path("stdlib")).glob("*.py")))
    assert len(text) > 1_000_000
    return text[:1_000_000].splitlines(keepends=True)


def edit(lines, words, chance):
    """Rewrites, inserts or deletes one line, anywhere. New lines are in no earlier version."""
    line = b" ".join(chance.choices(words, k=chance.randint(4, 12))) + b"\n"
    at = chance.randrange(len(lines))
    removed, added = chance.choices([(1, [line]), (0, [line]), (1, [])], [6, 3, 1])[0]
    lines[at : at + removed] = added


def history_size(folder):
    return report(folder, "status")[0]["history"]["size"]


def spread(times):
    return [milliseconds(t) for t in (median(times), percentile(times, 99), max(times))]


def edits():
    lines, chance = real_lines(), random.Random(1)
    words = b"".join(lines).split()
    with scratch() as folder:
        file = folder / "text"
        file.write_bytes(b"".join(lines))
        with registered(folder):
            before, digests, recording = history_size(folder), [], []
            with daemon() as child, barrier() as wait:
                for _ in range(EDITS):
                    edit(lines, words, chance)
                    content = b"".join(lines)
                    digests.append(hashlib.sha256(content).digest())
                    start = time.perf_counter()
                    file.write_bytes(content)
                    wait()
                    recording.append(time.perf_counter() - start)
                added, memory = history_size(folder) - before, peak_mib(child.pid)
                versions = [line["version"] for line in reversed(report(folder, "log"))][1:]
                assert len(versions) == EDITS, f"{len(versions)} versions were recorded."
                showing = []
                for version, digest in zip(versions, digests):
                    show = command(folder, "show", "text", "--version", version)
                    start = time.perf_counter()
                    content = subprocess.check_output(show)
                    times = [time.perf_counter() - start]
                    assert hashlib.sha256(content).digest() == digest
                    # A version that looks the slowest so far may only have been disturbed.
                    if times[0] > max(showing, default=0):
                        times += [seconds_to_run(show) for _ in range(4)]
                    showing.append(median(times))
            at_rest = history_size(folder) - before
    table(
        f"{EDITS:,} one-line edits of a 1 MB text",
        ["", "Median", "99th percentile", "Slowest"],
        [["Write and record an edit", *spread(recording)], ["`docwatch show`", *spread(showing)]],
    )
    print(f"- History grew by {at_rest / 1e6:.2f} MB; the daemon's peak was {memory:.1f} MiB.")
    target("History of 1,000 one-line edits of 1 MB", added / 1e6, "MB", at_most=3)
    target("`show` of the slowest of those versions", max(showing) * 1000, "ms", at_most=50)


def resident_mib(pid):
    rows = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(row.split()[1]) for row in rows if row.startswith("VmRSS")) / 1024


def write_notes(folder, count, end=b""):
    """Notes of eleven lines, in folders of a hundred."""
    lines = real_lines()
    for number in range(count):
        file = folder / f"folder-{number // 100:04}" / f"note-{number:06}.md"
        if number % 100 == 0:
            file.parent.mkdir(exist_ok=True)
        at = number % (len(lines) - 10)
        file.write_bytes(b"# Note %d\n" % number + b"".join(lines[at : at + 10]) + end)


def many_files():
    with scratch() as folder:
        write_notes(folder, FILES)
        with registered(folder) as adding:
            alone = seconds_to_run(command(folder, "status"))
            start = time.perf_counter()
            with daemon() as child:
                starting = time.perf_counter() - start
                status = report(folder, "status")[0]
                assert status["files"] == FILES and status["watched"]
                times = [seconds_to_run(command(folder, "status")) for _ in range(100)]
                marking = [seconds_to_run(command(folder, "checkpoint", f"c{n}")) for n in range(100)]
                time.sleep(1)
                switches = context_switches(child.pid)
                time.sleep(IDLE_SECONDS)
                switches = context_switches(child.pid) - switches
                idle, peak = resident_mib(child.pid), peak_mib(child.pid)
    table(
        f"{FILES:,} files in {FILES // 100:,} folders",
        ["", "Figure"],
        [
            ["`docwatch add`", f"{adding:.1f} s"],
            ["Size of the history", f"{status['history']['size'] / 1e6:.0f} MB"],
            ["The daemon's start, until it is ready", milliseconds(starting)],
            ["`docwatch status`: median, 99th percentile", ", ".join(spread(times)[:2])],
            ["`docwatch status` without the daemon", milliseconds(alone)],
            ["The daemon's memory: idle, peak", f"{idle:.1f} MiB, {peak:.1f} MiB"],
        ],
    )
    target("`status` on 100,000 files, 95th percentile", percentile(times, 95) * 1000, "ms", at_most=50)
    target("`checkpoint` on those, 95th percentile", percentile(marking, 95) * 1000, "ms", at_most=50)
    target(f"The daemon on those, idle for {IDLE_SECONDS} s", switches, "wake-ups", at_most=0)
    target("The idle daemon's memory", idle, "MiB", at_most=50)


def repository(folder, commits):
    """Makes a packed repository of commits, each a list of names and contents."""
    subprocess.run(["git", "init", "-qb", "main", folder], check=True)
    with subprocess.Popen(["git", "-C", folder, "fast-import", "--quiet"], stdin=subprocess.PIPE) as git:
        for number, files in enumerate(commits):
            git.stdin.write(b"commit refs/heads/main\ncommitter B <b@example.org> %d +0000\ndata 0\n" % number)
            for name, content in files:
                git.stdin.write(b"M 644 inline %s\ndata %d\n%s\n" % (name.encode(), len(content), content))
    assert git.returncode == 0
    subprocess.run(["git", "-C", folder, "repack", "-adfq"], check=True)


def seconds_and_mib(words):
    """The median time of a command, and the most memory that it takes."""
    peak = subprocess.run(["time", "-f", "%M", *words], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    return median(seconds_to_run(words) for _ in range(3)), int(peak.stderr.split()[-1]) / 1024


def search():
    lines, chance = real_lines(), random.Random(1)
    words = b"".join(lines).split()
    notes = {f"folder-{n // 50:02}/note-{n:04}.md": lines[n * 20 : n * 20 + 100] for n in range(SEARCHED_FILES)}
    rounds = []
    with scratch() as folder, scratch() as by_version, scratch() as by_round:
        with registered(folder), daemon(), barrier() as wait:
            for _ in range(SEARCHED_ROUNDS):
                rounds.append([])
                for name, note in notes.items():
                    before = list(note)
                    while note == before:
                        edit(note, words, chance)
                    rounds[-1].append((name, b"".join(note)))
                    (folder / name).parent.mkdir(exist_ok=True)
                    (folder / name).write_bytes(rounds[-1][-1][1])
                wait()
            assert report(folder, "status")[0]["history"]["versions"] == SEARCHED_FILES * SEARCHED_ROUNDS
            repository(by_version, ([file] for files in rounds for file in files))
            repository(by_round, rounds)
            expected = {(n, line) for files in rounds for n, text in files for line in text.split(b"\n") if b"socket" in line}
            assert {(m["path"], m["text"].encode()) for m in report(folder, "grep", "socket")} == expected
            ours, memory = seconds_and_mib(command(folder, "grep", "socket"))
            every_line = seconds_and_mib(command(folder, "grep", "."))
        theirs = [seconds_and_mib(["git", "-C", place, "log", "--oneline", "-Gsocket"]) for place in (by_version, by_round)]
    labels = "a commit for each version", f"{SEARCHED_ROUNDS} commits"
    table(
        f"Searching {SEARCHED_FILES * SEARCHED_ROUNDS:,} versions",
        ["", "Time", "Memory"],
        [
            [name, milliseconds(seconds), f"{mib:.0f} MiB"]
            for name, (seconds, mib) in zip(
                ["`docwatch grep`", "The same, matching every line", *(f"`git log -G`, {label}" for label in labels)],
                [(ours, memory), every_line, *theirs],
            )
        ],
    )
    for label, (seconds, _) in zip(labels, theirs):
        compare("`grep` over 100,000 versions", ours, f"`git log -G`, {label}", seconds, at_most=1)
    target("Its memory if every line matches", every_line[1], "MiB", at_most=50)


if __name__ == "__main__":
    main(edits, many_files, search)
