"""Converted networks, kept beside the Hugging Face cache. Each is converted once, in a process of its own."""

import hashlib
import os
import pickle
import subprocess
import sys
from functools import partial
from pathlib import Path

import msgspec
from huggingface_hub import constants

from reflectnet.errors import UserError
from reflectnet.models.graphs.graph import Graph
from reflectnet.models.network import Build, Parts
from reflectnet.system import progress
from reflectnet.system.files import share_out

VERSION = 1  # raise it with any change to a network's definition or facts, or to how it is converted
TOKENIZER = "tokenizer.json"
FACTS = "facts.json"


def converted(title: str, identity: object, build: Build, thread_count: int = 1) -> Parts:
    """What `build` gives, with a graph for each network. `identity` is JSON, and changes whenever the weights do."""
    digest = hashlib.sha256(msgspec.json.encode([VERSION, title, identity])).hexdigest()
    folder = Path(constants.HF_ASSETS_CACHE, "reflectnet", f"{title}-{digest[:24]}")
    try:
        list(share_out({folder: partial(_convert, title, build)}))
    except OSError as error:
        raise UserError(cannot_write(folder.parent, error)) from error
    return Parts(
        tokenizer=(folder / TOKENIZER).read_text("utf-8"),
        facts=msgspec.json.decode((folder / FACTS).read_bytes()),
        networks={path.stem: Graph(path, thread_count) for path in folder.glob("*.onnx")},
    )


def cannot_write(folder: Path, error: OSError) -> str:
    return f"Cannot keep the converted networks in {folder}: {error.strerror}. Name another folder in HF_ASSETS_CACHE"


def _convert(title: str, build: Build, draft: Path) -> None:
    """Tracing changes torch's global state, and its memory would stay with the process that answers."""
    progress.note(f"Preparing the {title} for this processor. That is done once, and can take a few minutes")
    finished = subprocess.run(
        [sys.executable, "-P", "-m", "reflectnet.models.graphs.exporting", str(draft)],
        input=pickle.dumps(build),
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "PYTHONIOENCODING": "utf-8"},
        check=False,
    )
    if finished.returncode:
        said = finished.stdout.decode().strip().rpartition("\n")[2]
        raise UserError(said or f"Preparing the {title} was stopped, perhaps for lack of memory")
