"""Chromium without a window, driven through chromedriver. It can reach no host but this one."""

import contextlib
import json
import re
import subprocess
import sys
import time
import urllib.request

from _common import running, scratch

FLAGS = ["--headless", "--no-sandbox", "--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


class Browser:
    def __init__(self, port, profile):
        self.address = f"http://127.0.0.1:{port}/session"
        options = {"goog:chromeOptions": {"args": [*FLAGS, f"--user-data-dir={profile}"]}}
        self.address += "/" + self.ask("", {"capabilities": {"alwaysMatch": options}})["sessionId"]

    def ask(self, path, body=None, method=None):
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.address + path, data, method=method)
        return json.load(urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request))["value"]

    def run(self, script):
        return self.ask("/execute/sync", {"script": script, "args": []})

    def wait(self, expression):
        """Returns the expression's value once it has one."""
        deadline = time.monotonic() + 60
        while not (value := self.run(f"return {expression}")):
            if time.monotonic() > deadline:
                sys.exit(f"The page never had {expression}")
            time.sleep(0.02)
        return value


@contextlib.contextmanager
def browser():
    with contextlib.ExitStack() as stack:
        profile = stack.enter_context(scratch())
        # It takes a port that is free for IPv6, and ends if that one is in use for IPv4.
        for _ in range(20):
            driver = stack.enter_context(running(["chromedriver", "--port=0"], stdout=subprocess.PIPE, text=True))
            ports = (re.search(r"successfully on port (\d+)", line) for line in driver.stdout)
            if port := next(filter(None, ports), None):
                break
        else:
            sys.exit("chromedriver does not start.")
        page = Browser(port[1], profile)
        try:
            yield page
        finally:
            page.ask("", method="DELETE")
