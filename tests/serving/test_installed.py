"""The package as others get it. Only its dependencies are borrowed from the environment that runs the tests."""

import json
import os
import re
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.builders import ROOT
from tests.serving.running import serving_command

pytestmark = pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git checkout")

QUESTION = "when was the bridge opened"
OFFLINE = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--disable-pip-version-check"]


def run(*line, **options):
    done = subprocess.run(list(map(str, line)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def install(kind, folder):
    """Gives the command, and the package's folder."""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    borrowed = [path for path in sys.path if Path(path).name in ("site-packages", "dist-packages")]
    (packages / "borrowed.pth").write_text("\n".join(borrowed))
    pip = [folder / "bin/python", "-m", "pip"]
    if kind == "wheel":
        run(*pip, "wheel", *OFFLINE, "--wheel-dir", folder, ROOT)
    source = next(folder.glob("*.whl")) if kind == "wheel" else f"git+{ROOT.as_uri()}"
    run(*pip, "install", *OFFLINE, "--ignore-installed", source)
    return folder / "bin/reflectnet", packages / "reflectnet"


@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_outside_the_checkout_index_ask_and_serve_work(kind, tiny_model, tmp_path):
    command, package = install(kind, tmp_path / "environment")
    elsewhere = {"cwd": tmp_path, "env": {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}}
    imported = run(command.with_name("python"), "-c", "import reflectnet; print(reflectnet.__path__[0])", **elsewhere)
    assert Path(imported.strip()) == package
    tracked = run("git", "ls-tree", "-r", "--name-only", "HEAD", cwd=ROOT / "reflectnet").splitlines()
    assert [name for name in tracked if (ROOT / "reflectnet" / name).exists() and not (package / name).exists()] == []

    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/bridge.html").write_text("<p>The bridge was opened in 1932.")
    run(command, "index", "docs", "--output", "index", "--words-only", **elsewhere)
    options = ["--index", "index", "--model", tiny_model]
    printed = json.loads(run(command, "ask", QUESTION, *options, "--json", "--always-answer", **elsewhere))
    assert printed["source"].endswith("bridge.html")

    with serving_command(command, "serve", *options, **elsewhere) as (client, _):
        assert client.post("/ask", json={"question": QUESTION, "always_answer": True}).json() == printed
        upload = client.post("/ask", data={"question": QUESTION}, files={"files": ("a.md", b"In 1932.")})
        files = re.findall(r'(?:src|href)="(page/.+?)"', client.get("/").text)
        assert files and {upload.status_code, *(client.get(path).status_code for path in [*files, "docs"])} == {200}
