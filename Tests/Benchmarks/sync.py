"""From a save on one device to the open document on another, with and without `docwatch sync`.

DOCWATCH_SYNCTHING names another Syncthing than the one on the path.
"""

import contextlib
import json
import os
import subprocess
import sys
import time
import urllib.request
from pathlib import Path
from statistics import median
from subprocess import DEVNULL, PIPE

from _common import compare, main, milliseconds, percentile, program, read_until, running, scratch, table, target

SYNCTHING = os.environ.get("DOCWATCH_SYNCTHING", "syncthing")
CONFIGURE = Path(__file__).resolve().parents[1] / "Tools/configure_syncthing.py"


def wait_until_connected(device):
    request = urllib.request.Request(
        f"http://{device['address']}/rest/system/connections", headers={"X-API-Key": device["key"]}
    )
    without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(600):
        with contextlib.suppress(OSError):
            peers = json.load(without_proxy.open(request))["connections"].values()
            if any(peer["connected"] for peer in peers):
                return
        time.sleep(0.1)
    sys.exit("The two Syncthings did not connect.")


@contextlib.contextmanager
def devices(with_docwatch):
    """Yields the folders of two connected devices."""
    with contextlib.ExitStack() as stack:
        roots = [stack.enter_context(scratch()) for _ in range(2)]
        options = ["--puller-delay", "0"] if with_docwatch else []
        output = subprocess.check_output([sys.executable, CONFIGURE, *options, *(f"{r}:http" for r in roots)])
        settings = [json.loads(line) for line in output.splitlines()]
        for device in reversed(settings):
            serve = [SYNCTHING, "serve", "--home", device["home"], "--no-browser", "--no-restart"]
            environment = {**os.environ, "STNOUPGRADE": "1", "STMONITORED": "yes"}
            stack.enter_context(running(serve, env=environment, stdout=DEVNULL, stderr=DEVNULL))
        for root, device in zip(roots, settings):
            wait_until_connected(device)
            if not with_docwatch:
                continue
            environment = {**os.environ, "XDG_STATE_HOME": str(root / "state")}
            for words in ["add"], ["sync", "enable", "--syncthing-home", device["home"]]:
                command = [program("docwatch"), "-C", root / "w", *words]
                subprocess.run(command, env=environment, check=True, capture_output=True)
            daemon = stack.enter_context(running([program("docwatchd")], env=environment, stderr=PIPE))
            read_until(daemon.stderr, b"Ready")
        yield [root / "w" for root in roots]


def time_saves(with_docwatch, count, pause):
    with devices(with_docwatch) as (here, there):
        observe = [program("DocwatchBenchmark"), "observe", "directory", there]
        environment = {**os.environ, "XDG_STATE_HOME": str(there.parent / "state")}
        with running(observe, env=environment, stdout=PIPE) as app:
            read_until(app.stdout, b"\n")
            times = []
            for number in range(count):
                line = b"%07d\n" % number
                time.sleep(pause)
                start = time.perf_counter()
                (here / "saved.md").write_bytes(line.ljust(4095, b"x") + b"\n")
                read_until(app.stdout, line)
                times.append(time.perf_counter() - start)
    return times


def latency():
    release = subprocess.check_output([SYNCTHING, "--version"], text=True).split()[1]
    ours, alone = time_saves(True, 15, pause=2), time_saves(False, 3, pause=2)
    # Syncthing rests for 250 ms after each announcement, so this shows whether records hold up saves.
    hurried = time_saves(True, 15, pause=0.5)
    rows = [
        [name, milliseconds(median(times)), milliseconds(percentile(times, 95))]
        for name, times in (("With Docwatch", ours), ("Half a second apart", hurried), ("Alone", alone))
    ]
    table(f"From a save to the observer on another device, Syncthing {release}", ["", "p50", "p95"], rows)
    peer = f"Syncthing {release} alone"
    compare("Save, to the observer on another device", median(ours), peer, median(alone), at_least=50)
    target(f"Saves half a second apart, Syncthing {release}", median(hurried) * 1000, "ms", at_most=50)


main(latency)
