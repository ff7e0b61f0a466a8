"""A workbench of the test's own, and a browser that looks at it."""

import http.client
import json
import shutil
import time
from pathlib import Path
from urllib.parse import quote, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE = 180  # seconds; only a failing test waits that long


class Workbench:
    def __init__(self, vivace, *options):
        self.folder = vivace.folder / "bench"
        self.process = vivace.start("serve", self.folder, "--threads", 1, "--device", "cpu", *options)
        self.link = next(line.strip() for line in self.process.stdout if "http://" in line)
        self.address = urlsplit(self.link)

    def request(self, method, name, body=None, headers=None):
        """Returns the response, with its body read. A name that starts with a slash goes without the token."""
        connection = http.client.HTTPConnection("127.0.0.1", self.address.port, timeout=PATIENCE)
        connection.request(method, name if name.startswith("/") else self.address.path + name, body, headers or {})
        response = connection.getresponse()
        response.body = response.read()
        connection.close()
        return response

    def file(self, method, path, *rest):
        return self.request(method, "api/file?path=" + quote(str(path)), *rest)

    def call(self, name, /, status=200, **about):
        response = self.request("POST", "api/" + name, json.dumps(about))
        assert response.status == status, response.body
        return json.loads(response.body)

    def start(self, text, path="case.toml"):
        return self.call("start", path=path, text=text)["path"]

    def wait(self, run, condition):
        """Returns the run once the condition holds for it."""
        deadline = time.monotonic() + PATIENCE
        while not condition(state := self.call("run", path=run)):
            assert time.monotonic() < deadline, state
            time.sleep(0.05)
        return state

    def ended(self, run):
        return self.wait(run, lambda state: state["status"] in ("finished", "stopped", "failed"))

    def under_way(self, run):
        return self.wait(run, lambda state: state["status"] == "running" and (state.get("fraction") or 0) > 0)

    def summary(self, run):
        return json.loads((self.folder / run / "summary.json").read_text())

    def worker(self):
        """The id and the arguments of the server's child that does the runs."""
        for listing in Path(f"/proc/{self.process.pid}/task").glob("*/children"):
            for child in listing.read_text().split():
                words = Path(f"/proc/{child}/cmdline").read_text().split("\0")
                if "--workbench" in words:
                    return int(child), words
        raise AssertionError("the server has no worker")

    def close(self):
        self.process.terminate()
        self.process.communicate(timeout=PATIENCE)
        assert self.process.returncode == 0


@pytest.fixture
def serve(vivace):
    started = []

    def start(*options):
        started.append(Workbench(vivace, *options))
        return started[-1]

    yield start
    for workbench in started:
        if workbench.process.returncode is None:
            workbench.close()


@pytest.fixture
def bench(serve):
    return serve()


@pytest.fixture
def cable():
    """A cardiac case that takes a moment or, given an end in the millions, longer than any test."""
    return lambda end=10: (
        f'model = "cardiac"\nmesh = {{ box = 10, spacing = 0.25 }}\ntime.end = {end}\n'
        "stimulus = [{ box = { min = [0, 0, 0], max = [1, 0, 0] }, amplitude = 60 }]\n"
        f"output = {{ every = {min(end / 5, 200)}, fields = [] }}\n"
    )


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "these tests need Chromium; `make test` installs it"
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        flags = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--no-sandbox"]
        flags.append("--disable-gpu-compositing")  # or every frame of the whole page goes through the emulated GPU
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def page(browser, bench):
    """The first page. A test fails on an error in a script, and on a request to anywhere else."""
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.set_default_timeout(PATIENCE * 1000)
    faults = []
    page.on("pageerror", lambda error: faults.append(error.stack))
    own = (bench.link, "blob:", "data:")
    page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    page.goto(bench.link)
    yield page
    page.context.close()
    assert faults == []
