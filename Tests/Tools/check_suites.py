"""Checks `docwatch get` and `set` against conformance suites.  Usage: check_suites.py DOCWATCH FOLDER

FOLDER holds toml.jsonl (from toml-test) and yaml.jsonl (from yaml-test-suite), one case a line:
`name`, `valid`, `text` or `base64`, and for a valid case `expected`, in that suite's own form.
"""

import base64
import collections
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

# Valid cases that libyaml 0.2.5 reads as something else.
LIBYAML_MISREADS = { "652Z", "HM87/01", "JEF9/02", "L24T/01", "Y2GN"}


def from_toml_suite(value):
    """The value as `get --json` prints it, but for times, which `comparable` evens out."""
    if isinstance(value, list):
        return [from_toml_suite(element) for element in value]
    if set(value) != {"type", "value"} or not isinstance(value["value"], str):
        return {key: from_toml_suite(member) for key, member in value.items()}
    kind, text = value["type"], value["value"]
    if kind == "float":
        return text.lstrip("+") if text.endswith(("inf", "nan")) else float(text)
    return int(text) if kind == "integer" else text == "true" if kind == "bool" else text


def comparable(value):
    if isinstance(value, dict):
        return {key: comparable(member) for key, member in value.items()}
    if isinstance(value, list):
        return [comparable(element) for element in value]
    if isinstance(value, str):
        return re.sub(r"(:\d\d\.\d+?)0+(?=$|[Z+-])", r"\1", value)
    return (value,) if isinstance(value, bool) else value


def scalars(value, path=()):
    if not isinstance(value, (dict, list)):
        return [path] if path else []
    steps = value if isinstance(value, dict) else range(len(value))
    return [found for step in steps for found in scalars(value[step], (*path, step))]


def replacing(value, path, new):
    if not path:
        return new
    copy = value.copy()
    copy[path[0]] = replacing(value[path[0]], path[1:], new)
    return copy


class Checker:
    def __init__(self, program, scratch):
        self.program, self.scratch = program, Path(scratch)
        self.counts = collections.Counter()
        self.failures = 0

    def run(self, *arguments):
        environment = {**os.environ, "HOME": str(self.scratch), "XDG_STATE_HOME": str(self.scratch / "state")}
        result = subprocess.run([self.program, *arguments], capture_output=True, env=environment)
        if result.returncode not in (0, 1, 2):
            self.fail(arguments, f"ended with status {result.returncode}")
        return result

    def read(self, file):
        """A list of the value, which is empty if the file is refused."""
        result = self.run("get", "--json", file)
        return [] if result.returncode > 1 else [json.loads(result.stdout or "null")]

    def fail(self, name, problem):
        print(f"{name}: {problem}")
        self.failures += 1

    def check(self, kind, case):
        content = case["text"].encode() if "text" in case else base64.b64decode(case["base64"])
        file = self.scratch / f"case.{kind}"
        file.write_bytes(content)
        name, found = f"{kind} {case['name']}", self.read(file)
        if not found:
            outcome = "refused"
        elif not case["valid"]:
            outcome = "read"
        else:
            documents = case["expected"]
            several = kind == "yaml" and len(documents) > 1
            expected = from_toml_suite(documents) if kind == "toml" else documents if several else (documents or [None])[0]
            outcome = "read right" if comparable(found[0]) == comparable(expected) else "misread"
        self.counts[kind, "valid" if case["valid"] else "invalid", outcome] += 1
        is_wrong = outcome == "misread" or kind == "toml" and (outcome == "refused") == case["valid"]
        if is_wrong and case["name"] not in LIBYAML_MISREADS:
            self.fail(name, f"{outcome}: {found}")
        for path in scalars(found[0]) if found else []:
            file.write_bytes(content)
            self.check_setting(kind, name, file, found[0], path)

    def check_setting(self, kind, name, file, value, path):
        pointer = "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in path)
        if "\0" in pointer:
            return
        before = file.read_bytes()
        is_set = self.run("set", file, pointer, "new value").returncode == 0
        self.counts[kind, "scalars", "set" if is_set else "refused"] += 1
        if self.read(file) != [replacing(value, path, "new value")] if is_set else file.read_bytes() != before:
            self.fail(name, f"setting {pointer} has changed something else")


def main(program, folder):
    with tempfile.TemporaryDirectory() as scratch:
        checker = Checker(program, scratch)
        for kind in ("toml", "yaml"):
            for line in (Path(folder) / f"{kind}.jsonl").read_text().split("\n")[:-1]:
                case = json.loads(line)
                if "expected" in case or not case["valid"]:
                    checker.check(kind, case)
    for key, count in sorted(checker.counts.items()):
        print(*key, count, sep="\t")
    valid = sum(count for key, count in checker.counts.items() if key[:2] == ("yaml", "valid"))
    if 4 * checker.counts["yaml", "valid", "read right"] < 3 * valid:
        checker.fail("yaml", "fewer than 75% of the valid cases are read right")
    return checker.failures > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
