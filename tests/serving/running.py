"""A server on loopback, in a thread or as a command, and a browser to visit it."""

import os
import re
import shutil
import socket
import subprocess
import threading
from contextlib import contextmanager

import httpx2
import uvicorn
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
DRIVER = shutil.which("chromedriver")
PATIENCE = 120  # seconds. No test is timed: this only ends one that hangs


def client_of(url):
    return httpx2.Client(base_url=url, timeout=PATIENCE, trust_env=False, limits=httpx2.Limits(keepalive_expiry=1))


@contextmanager
def serving(app):
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=5))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            with client_of(f"http://127.0.0.1:{listener.getsockname()[1]}") as client:
                yield client
        finally:
            server.should_exit = True
            thread.join(PATIENCE)


@contextmanager
def serving_command(*line, **options):
    """Gives a client, and the process."""
    with subprocess.Popen([*map(str, line), "--port", "0"], stderr=subprocess.PIPE, text=True, **options) as process:
        try:
            said = ""
            while not (ready := re.search(r"Ready at (\S+)", said)):
                said += (more := process.stderr.readline())
                assert more, said
            with client_of(ready[1]) as client:
                yield client, process
        finally:
            process.terminate()


class Browser(webdriver.Chrome):
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = BROWSER
        flags = "headless disable-gpu disable-quic disable-dev-shm-usage disable-component-update no-proxy-server"
        flags += " no-sandbox" if hasattr(os, "geteuid") and os.geteuid() == 0 else ""
        for flag in [*flags.split(), "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]:
            options.add_argument(f"--{flag}")
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        super().__init__(options, webdriver.ChromeService(DRIVER))

    def __getitem__(self, selector):
        return self.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((found) => found.textContent)"
        return self.execute_script(script, selector)

    def wait(self, condition):
        return WebDriverWait(self, PATIENCE, 0.05).until(lambda _: condition())

    def resize(self, width, height, scale=1):
        sizes = {"width": width, "height": height, "deviceScaleFactor": scale, "mobile": width < 600}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", sizes)

    def visit(self, client):
        self.get(str(client.base_url))
        self.wait(lambda: self["#asking"].text)

    def add(self, *files):
        self["#files"].send_keys("\n".join(map(str, files)))
        self.wait(lambda: files[-1].name in self.texts("#tree button"))

    def ask(self, question, *files):
        if files:
            self.add(*files)
        self["#question"].clear()
        self["#question"].send_keys(question, Keys.ENTER)
        self.wait(lambda: self["#status"].text != "Reading…")
