import re
import subprocess
import sys
from importlib.metadata import version


def test_version_is_the_packages_and_does_not_wait_for_torch():
    line = [sys.executable, "-X", "importtime", "-m", "reflectnet", "--version"]
    run = subprocess.run(line, capture_output=True, text=True, check=True)
    imported = {row.rpartition("|")[2].strip() for row in run.stderr.splitlines()}
    assert run.stdout == f"reflectnet {version('reflectnet')}\n"
    assert "typer" in imported
    assert "torch" not in imported


def test_help_lists_the_commands_for_ones_own_files_before_those_for_research(command):
    _, everyday, research = re.split(r"Commands for (?:your own files|research):", command("--help").out)
    name = re.compile(r"^  (\w+)", re.MULTILINE)
    assert name.findall(everyday) == [
        "ask",
        "index",
        "extract",
        "predict",
        "evaluate",
        "calibrate",
        "teach",
        "serve",
        "mcp",
        "download",
    ]
    assert {"train", "vote", "ablate", "submission"} <= set(name.findall(research))
