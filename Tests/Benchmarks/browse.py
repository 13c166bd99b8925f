"""The page of `docwatch browse`, in Chromium."""

import contextlib
import json
import random
import statistics
import subprocess

from _browser import browser
from _common import main, milliseconds, program, running, scratch, target

FILES, ROUNDS = 1000, 100
# The page's own clock, when the rows are in it and have been painted.
NOTE_FIRST_VIEW = """new MutationObserver((_, observer) => {
  if (!document.querySelector(".sitting li, .diff tr")) return;
  observer.disconnect();
  requestAnimationFrame(() => setTimeout(() => window.shownAt = performance.now()));
}).observe(document, {childList: true, subtree: true});
window.longestTask = 0;
new PerformanceObserver((list) => list.getEntries().forEach((task) => longestTask = Math.max(longestTask, task.duration)))
  .observe({type: "longtask", buffered: true});"""


def docwatch(folder, *words):
    return subprocess.check_output([program("docwatch"), "-C", folder, *words], text=True)


@contextlib.contextmanager
def page(folder):
    """Yields a browser, and a function that loads a view afresh and returns the seconds until it is shown."""
    command = [program("docwatch"), "-C", folder, "browse", "--no-open", "--json"]
    with running(command, stdout=subprocess.PIPE) as server, browser() as chromium:
        url = json.loads(server.stdout.readline())["url"]
        script = {"cmd": "Page.addScriptToEvaluateOnNewDocument", "params": {"source": NOTE_FIRST_VIEW}}
        chromium.ask("/goog/cdp/execute", script)

        def load(view):
            chromium.ask("/url", {"url": url + "icon.svg"})
            chromium.ask("/url", {"url": url + view})
            return chromium.wait("window.shownAt") / 1000

        yield chromium, load


def first_view():
    with scratch() as folder:
        docwatch(folder, "add", "--keep-all")
        for round_number in range(ROUNDS):
            for number in range(FILES):
                (folder / f"note{number}.md").write_text(f"Note {number}\n\nSaved in round {round_number}.\n")
            docwatch(folder, "status")
        count = docwatch(folder, "log", "--json").count("\n")
        with page(folder) as (_, load):
            times = [load("#/timeline") for _ in range(9)]
    target(f"The page's first view of {count:,} versions", statistics.median(times) * 1000, "ms", at_most=300,
           ours=f"{milliseconds(min(times))} to {milliseconds(max(times))}")


def large_diff():
    chance = random.Random(1)
    words = ["".join(chance.choices("abcdefghijklmnop", k=chance.randint(2, 9))) for _ in range(5000)]
    lines = [" ".join(chance.choices(words, k=10)) for _ in range(80_000)]
    with scratch() as folder:
        (folder / "long.txt").write_text("\n".join(lines))
        docwatch(folder, "add")
        (folder / "long.txt").write_text("\n".join(line + " more" * (chance.random() < 0.1) for line in lines))
        with page(folder) as (chromium, load):
            results = [(load("#/file?of=1"), chromium.run("return longestTask")) for _ in range(5)]
    shown, longest = (statistics.median(column) for column in zip(*results))
    target("The page's longest pause, on a diff of two 5 MB texts", longest, "ms", at_most=200,
           ours=f"Shown after {milliseconds(shown)}")


main(first_view, large_diff)
