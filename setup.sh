#!/usr/bin/env bash
# Make .venv with ReflectNet in it, unless it is already there. `./setup.sh dev` adds the test and lint tools.
set -euo pipefail
cd "$(dirname "$0")"
extras=${1:+[$1]}
stamp=.venv/.installed${1:+-$1}
cmp -s pyproject.toml "$stamp" && exit 0

python=${PYTHON:-python3}
if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
  echo "ReflectNet needs Python 3.11 or later. Name one with PYTHON=python3.12" >&2
  exit 1
fi
[ -x .venv/bin/pip ] || "$python" -m venv .venv
install() { .venv/bin/python -m pip install --quiet "$@" >&2; }

# Prints the folder that holds an interpreter's torch, if that is recent enough.
torch_folder() {
  "$1" - 2>/dev/null <<'PYTHON'
from importlib.metadata import distribution
torch = distribution("torch")
assert tuple(map(int, torch.version.split(".")[:2])) >= (2, 9)
print(torch.locate_file(""))
PYTHON
}
minor() { "$1" -c 'import sys; print(sys.version_info[:2])'; }

echo "Setting up .venv" >&2
if ! torch_folder .venv/bin/python >/dev/null; then
  if folder=$(torch_folder "$python") && [ "$(minor "$python")" = "$(minor .venv/bin/python)" ]; then
    # Unlike --system-site-packages, this also finds a torch in an active virtual environment.
    echo "$folder" >"$(.venv/bin/python -c 'import site; print(site.getsitepackages()[0])')/torch-at-hand.pth"
  elif [ "$(uname)" = Linux ] && ! nvidia-smi -L >/dev/null 2>&1; then
    # PyPI's Linux build brings several GB of CUDA. Try a CPU build among pip's local wheels, then PyTorch's own index.
    local_build=$({ .venv/bin/python -m pip index versions torch 2>/dev/null || true; } | grep -o '[0-9][0-9.]*+cpu' | head -n 1 || true)
    if [ -n "$local_build" ]; then
      install "torch==$local_build"
    else
      install --retries 1 --index-url https://download.pytorch.org/whl/cpu torch || echo "No CPU build of torch found; taking PyPI's" >&2
    fi
  fi
fi
install --editable ".$extras"
cp pyproject.toml "$stamp"
cp pyproject.toml .venv/.installed
