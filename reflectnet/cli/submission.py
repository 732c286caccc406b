"""`reflectnet submission`: a Docker build folder with this code and a model, which needs no network to run."""

import re
import shutil
import sys
from importlib.metadata import requires, version
from pathlib import Path

import torch
from transformers import AutoModel

import reflectnet
from reflectnet.errors import UserError
from reflectnet.models.companion import load_companion
from reflectnet.models.model import DEFAULT_MODEL, Model
from reflectnet.models.pretrained import cached_folder
from reflectnet.system.files import require_new_folder, whole

# The leaderboard's machine has V100s, and this is the last release whose default build has kernels for them.
_TORCH = "2.10.0"
_DOCKERFILE = """\
FROM --platform=linux/amd64 python:{python}-slim
ENV NVIDIA_VISIBLE_DEVICES=all NVIDIA_DRIVER_CAPABILITIES=compute,utility
COPY requirements.txt /tmp/requirements.txt
RUN pip install --no-cache-dir --requirement /tmp/requirements.txt
COPY nq_model /nq_model
"""
_SCRIPT = """\
#!/usr/bin/env bash
# Usage: submission.sh <input glob> <output path>
set -euo pipefail
if [[ $# -lt 2 ]]; then
  echo "Usage: submission.sh <input glob> <output path>" >&2
  exit 2
fi
here=$(cd "$(dirname "$0")" && pwd)
export HF_HUB_OFFLINE=1 PYTHONPATH=$here
python3 -P -c 'import torch; print("Device:", torch.cuda.get_device_name() if torch.cuda.is_available() else "CPU")' >&2
# The caller's shell may have expanded the glob already, so the output is whatever comes last.
exec python3 -P -m reflectnet predict --model "$here/model" --output "${!#}" -- "${@:1:$#-1}"
"""


def write_submission(folder: Path | None, output: Path) -> None:
    require_new_folder(output)
    model = Model.from_pretrained(folder)
    if model.reflection is None:
        raise UserError(f"{folder} has only its first stage. Name the model/ folder of a finished run")
    _fetch_companions(model)
    with whole(output) as draft:
        inside = draft / "nq_model"
        unwanted = shutil.ignore_patterns("__pycache__", DEFAULT_MODEL.name)
        shutil.copytree(Path(reflectnet.__file__).parent, inside / "reflectnet", ignore=unwanted)
        model.save(inside / "model", standalone=True)
        (inside / "submission.sh").write_text(_SCRIPT, newline="\n")
        (inside / "submission.sh").chmod(0o755)
        (draft / "requirements.txt").write_text(_requirements())
        (draft / "Dockerfile").write_text(_DOCKERFILE.format(python="{}.{}".format(*sys.version_info)))


def _fetch_companions(model: Model) -> None:
    """A method fetches each only when a question first needs it, so the cache may lack one."""
    for source, _ in model.companions.values():
        if not Path(source.name).is_dir() and not cached_folder(source):
            load_companion(source, AutoModel, torch.bfloat16)


def _requirements() -> str:
    """But for torch's, the versions in use here."""
    names = [re.split(r"[^\w.-]", line)[0] for line in requires("reflectnet") or () if "extra ==" not in line]
    return "".join(f"{name}=={_TORCH if name == 'torch' else version(name)}\n" for name in names)
