"""What the sections of Scripts/bench share. Run by itself, it describes the machine."""

import contextlib
import os
import platform
import select
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def program(name):
    """The path of one of the release build's programs."""
    return str(Path(os.environ["DOCWATCH_BIN"], name).absolute())


@contextlib.contextmanager
def scratch():
    """A temporary folder that is removed afterwards."""
    with tempfile.TemporaryDirectory(prefix="docwatch-bench-") as folder:
        yield Path(folder).resolve()


@contextlib.contextmanager
def private_home():
    """Points HOME and the XDG folders of this process and its children at a temporary folder."""
    before = dict(os.environ)
    with scratch() as home:
        os.environ.pop("DOCWATCH_CONTAINER", None)
        os.environ["HOME"] = str(home)
        for name in "CACHE_HOME", "CONFIG_HOME", "DATA_HOME", "STATE_HOME", "RUNTIME_DIR":
            (home / name.lower()).mkdir(mode=0o700)
            os.environ[f"XDG_{name}"] = str(home / name.lower())
        try:
            yield home
        finally:
            os.environ.clear()
            os.environ.update(before)


@contextlib.contextmanager
def running(command, **options):
    """A child process that is killed afterwards."""
    with subprocess.Popen(command, **{"stdin": subprocess.DEVNULL, **options}) as child:
        try:
            yield child
        finally:
            child.kill()


def read_until(stream, word):
    text = b""
    while word not in text:
        if not select.select([stream], [], [], 30)[0] or not (more := os.read(stream.fileno(), 4096)):
            sys.exit(f"No {word} came, only {text[-200:]}.")
        text += more


def seconds_to_run(command):
    """How long a command takes, with its output thrown away."""
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def percentile(samples, percent):
    return sorted(samples)[min(len(samples) - 1, len(samples) * percent // 100)]


def _status(path, *keys):
    fields = dict(line.split(":", 1) for line in Path(path).read_text().splitlines())
    return sum(int(fields[key].split()[0]) for key in keys)


def peak_mib(pid):
    """The most memory that a process has had resident."""
    return _status(f"/proc/{pid}/status", "VmHWM") / 1024


def context_switches(pid):
    """How often the threads of a process have left a processor. Each wake-up adds at least one."""
    return sum(
        _status(task / "status", "voluntary_ctxt_switches", "nonvoluntary_ctxt_switches")
        for task in Path(f"/proc/{pid}/task").iterdir()
    )


def milliseconds(seconds):
    value = seconds * 1000
    return f"{value:,.{3 if value < 1 else 1 if value < 100 else 0}f} ms"


def table(title, header, rows):
    """Prints a Markdown table."""
    print(f"\n### {title}\n")
    for row in header, ["---"] * len(header), *rows:
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)


def target(work, value, unit="times", at_most=None, at_least=None, ours="", peer=""):
    """Prints a result beside its bound, and adds it to the table that ends the run.

    `ours` and `peer` are the figures that a ratio comes from.
    """
    if at_most is not None:
        holds, bound = value <= at_most, f"at most {at_most}"
    else:
        holds, bound = value >= at_least, f"at least {at_least}"
    digits = 0 if isinstance(value, int) or value >= 100 else 1 if value >= 10 else 2
    result = f"{value:,.{digits}f} {unit}"
    print(f"- {'holds' if holds else 'MISSED'}: {work}: {result} ({bound})", flush=True)
    row = [work, ours, peer, result if holds else f"**{result}, missed**", bound]
    with open(os.environ.get("DOCWATCH_BENCH_ROWS", os.devnull), "a") as rows:
        print("| " + " | ".join(row) + " |", file=rows)


def compare(work, ours, peer, theirs, show=milliseconds, at_most=None, at_least=None):
    """A target of at most so many times the peer's figure, or at least so many times less."""
    ratio, unit = (ours / theirs, "times") if at_least is None else (theirs / ours, "times less")
    target(work, ratio, unit, at_most, at_least, show(ours), f"{peer}: {show(theirs)}")


def main(*parts):
    """Runs the functions that the command line names, or all of them, with a private home."""
    known = {part.__name__: part for part in parts}
    names = sys.argv[1:] or list(known)
    if not set(names) <= set(known):
        sys.exit(f"The parts of this section are: {' '.join(known)}")
    # As an exception, so that children and temporary folders are cleaned up.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    with private_home():
        for name in names:
            known[name]()


def _describe_machine():
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = [line.split(":")[1].strip() for line in lines if line.startswith("model name")]
    filesystem = subprocess.check_output(["df", "--output=fstype", tempfile.gettempdir()], text=True)
    print(
        f"{len(os.sched_getaffinity(0))} cores of {models[0] if models else platform.machine()}, "
        f"Linux {platform.release()}, {filesystem.split()[-1]}, load {os.getloadavg()[0]:.2f}"
    )


if __name__ == "__main__":
    _describe_machine()
