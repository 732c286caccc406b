"""A run's `environment.json`: what its results depend on, beside its settings and its data."""

import platform
import shutil
import subprocess
from importlib.metadata import version
from pathlib import Path

import msgspec
import torch
from accelerate import Accelerator
from msgspec import Struct

from reflectnet.config import Precision
from reflectnet.errors import UserError
from reflectnet.models.pretrained import Source
from reflectnet.system.files import write_json
from reflectnet.system.hardware import resolve_precision

_LIBRARIES = "torch", "transformers", "tokenizers", "accelerate", "peft", "numpy", "scikit-learn"
_CLONE = Path(__file__).parents[2]


class Environment(Struct):
    reflectnet: str
    commit: str | None
    """It ends in "-dirty" if the clone had been edited. None if the code did not run from a clone."""
    python: str
    platform: str
    libraries: dict[str, str]
    cuda: str | None
    devices: str


class Record(Struct):
    encoder: Source
    """What the run started from, at its Hub commit."""
    environments: list[Environment]
    """More than one, if the run was continued in another."""


def record(path: Path, encoder: Source, devices: str) -> None:
    stored = read(path) if path.exists() else Record(encoder, [])
    current = Environment(
        reflectnet=version("reflectnet"),
        commit=_commit(),
        python=platform.python_version(),
        platform=platform.platform(),
        libraries={name: version(name) for name in _LIBRARIES},
        cuda=torch.version.cuda,
        devices=devices,
    )
    if stored.environments[-1:] != [current]:
        stored.environments.append(current)
        write_json(path, stored)


def read(path: Path) -> Record:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Record)
    except msgspec.MsgspecError as error:
        raise UserError(f"{path}: the record is damaged ({error}). Delete it, and a new one will be begun") from error


def describe_devices(accelerator: Accelerator, precision: Precision) -> str:
    device = accelerator.device
    name = torch.cuda.get_device_name(device) if device.type == "cuda" else f"cpu ({torch.get_num_threads()} threads)"
    return f"{accelerator.num_processes} x {name}, {resolve_precision(precision, device)}"


def _commit() -> str | None:
    # An installed package may lie within somebody else's repository, which git would find.
    if not (_CLONE / ".git").exists() or not shutil.which("git"):
        return None
    command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    return subprocess.run(command, cwd=_CLONE, capture_output=True, text=True, check=False).stdout.strip() or None
