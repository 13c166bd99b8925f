"""Large keyed files: `get` and `merge` beside jq, an app beside Foundation, and `set` beside tomlkit."""

import json
import os
import random
import shutil
import subprocess
import sys
import time
from statistics import median

from _common import compare, main, milliseconds, program, scratch, table

SIZE = 50_000_000
TOMLKIT = """
import sys, tomlkit
document = tomlkit.parse(open(sys.argv[1]).read())
document["package0"]["version"] = sys.argv[2]
open(sys.argv[1], "w").write(tomlkit.dumps(document))
"""


def elements(shape):
    """The texts of an array's elements, which come to SIZE bytes."""
    pick, total, index = random.Random(0).randrange, 0, 0
    while total < SIZE:
        if shape == "numbers":
            text = str(pick(100_000))
        else:
            words = [f"w{pick(50_000)}" for _ in range(5)]
            text = "\n" + json.dumps({"id": index, "title": " ".join(words[:3]), "done": pick(2) == 0, "tags": words[3:]})
        total += len(text) + 1
        index += 1
        yield text


def write_array(path, shape, side=0):
    """Sides 1 and 2 have each edited a hundred elements, and added one."""
    with path.open("w") as file:
        file.write("[")
        for index, text in enumerate(elements(shape)):
            if side and index < 500_000 and index % 5000 == side * 1000:
                text = text.replace('"title": "', '"title": "new ') if shape == "objects" else f"-{side}"
            if side and index == side * 250_250:
                added = {"id": -side, "title": "added", "done": False, "tags": []} if shape == "objects" else -side
                text = f"{json.dumps(added)},{text}"
            file.write(f",{text}" if index else text)
        file.write("]\n")


def measure(command):
    """The seconds and the peak memory in MiB of a command that must succeed, and its output."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        output = child.stdout.read(4096)
        while child.stdout.read(1 << 16):
            pass
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{command} has failed.")
    return time.perf_counter() - start, usage.ru_maxrss / 1024, output


def in_turn(*commands):
    """The median time and memory of each command, and its output, from three runs of each."""
    runs = zip(*([measure(command) for command in commands] for _ in range(3)))
    return [(median(run[0] for run in own), median(run[1] for run in own), own[0][2]) for own in runs]


def mebibytes(value):
    return f"{value:,.0f} MiB"


def commands():
    rows = []
    for shape in "objects", "numbers":
        with scratch() as folder:
            paths = [folder / f"{side}.json" for side in range(3)]
            for side, path in enumerate(paths):
                write_array(path, shape, side)
            get, jq, merge = in_turn(
                [program("docwatch"), "get", "--json", paths[0], "[400000]"],
                ["jq", "-c", ".[400000]", paths[0]],
                [program("docwatch"), "merge", *paths],
            )
        if get[2] != jq[2]:
            sys.exit(f"get has printed {get[2]}, and jq {jq[2]}.")
        compare(f"`get` in 50 MB of {shape}", get[0], "jq", jq[0], at_most=1)
        compare(f"`get` in 50 MB of {shape}: memory", get[1], "jq", jq[1], mebibytes, at_most=1)
        compare(f"`merge` of 50 MB of {shape}: memory", merge[1], "jq on one", jq[1], mebibytes, at_most=4)
        rows.append([shape, milliseconds(merge[0])])
    table("Merging JSON of 50 MB", ["Array of", "docwatch merge"], rows)


def app():
    for shape in "objects", "numbers":
        with scratch() as folder:
            write_array(folder / "original.json", shape)
            samples = {"docwatch": [], "foundation": []}
            for _ in range(3):
                for tool, seconds in samples.items():
                    shutil.copy(folder / "original.json", folder / f"{shape}.json")
                    output = measure([program("DocwatchBenchmark"), f"{shape}-{tool}", "directory", folder])[2]
                    seconds.append(json.loads(output)[-1])
        ours, theirs = map(median, samples.values())
        compare(f"Opening and saving 50 MB of {shape}", ours, "`JSONDecoder` and `JSONEncoder`", theirs, at_most=1.5)


def toml():
    for size, count in ("1 KB", 10), ("1 MB", 10_000):
        with scratch() as folder:
            path = folder / "packages.toml"
            path.write_text("".join(
                f'# Package {n}\n[package{n}]\nversion = "1.{n}"\nfeatures = ["a", "b"]\nsource = {{ git = "x", n = {n} }}\n\n'
                for n in range(count)
            ))
            ours, theirs = in_turn(
                [program("docwatch"), "set", "--string", path, "package0.version", "2.0"],
                [sys.executable, "-c", TOMLKIT, path, "3.0"],
            )
        compare(f"`set` in {size} of TOML", ours[0], "tomlkit", theirs[0], at_most=1)


if __name__ == "__main__":
    main(commands, app, toml)
