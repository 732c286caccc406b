"""Whether torch can use the machine's GPUs. Where it cannot, it only warns, and days of work would go to the CPU."""

import os
import shutil
import subprocess
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from reflectnet.errors import UserError

_CUDA_13_DRIVER, _CUDA_13_OLDEST, _CUDA_12_6_NEWEST = 580, 7.5, 9.0


class Card(NamedTuple):
    name: str
    driver: int
    capability: float


def require_usable() -> None:
    """Refuse to go on if GPUs are visible, but this build of torch does not fit them or their driver."""
    if torch.cuda.is_available():
        if all(map(_has_kernels, range(torch.cuda.device_count()))):
            return
    elif os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1", "NoDevFiles"):  # the last is Slurm's
        return
    if (card := _first_card()) or torch.cuda.device_count():
        which = f" ({card.name}, driver {card.driver})" if card else ""
        raise UserError(
            f"There is a GPU{which}, but torch {torch.__version__} cannot use it. {_remedy(card)} "
            "To work on the CPU instead, set CUDA_VISIBLE_DEVICES=-1"
        )


def attention_for_any_length(device: torch.device) -> AbstractContextManager[Any]:
    """On an H100 torch prefers cuDNN's attention, which plans again for each new shape. Our batches have hundreds."""
    if device.type != "cuda":
        return nullcontext()
    return sdpa_kernel([SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH])


def busy_share(device: torch.device) -> float | None:
    """The share of the last moment in which a kernel ran on the device. None if no driver says."""
    if device.type != "cuda":
        return None
    # The driver's own numbers ignore CUDA_VISIBLE_DEVICES.
    percent = _query("utilization.gpu", f"--id=GPU-{torch.cuda.get_device_properties(device).uuid}")
    return int(percent) / 100 if percent.isdigit() else None


def _query(fields: str, *options: str) -> str:
    """The driver's line on its first card. Empty if there is no driver or no card."""
    if not shutil.which("nvidia-smi"):
        return ""
    command = ["nvidia-smi", f"--query-gpu={fields}", "--format=csv,noheader,nounits", *options]
    try:
        answer = subprocess.run(command, capture_output=True, text=True, check=True, timeout=60).stdout
    except subprocess.SubprocessError:
        return ""
    return answer.partition("\n")[0].strip()


def _has_kernels(device: int) -> bool:
    """Machine code runs on later cards of its own generation, and PTX on all later ones."""
    if torch.version.cuda is None:  # ROCm
        return True
    own = torch.cuda.get_device_capability(device)
    targets = (target.rstrip("af").split("_") for target in torch.cuda.get_arch_list())
    built = [(kind, divmod(int(number), 10)) for kind, number in targets]
    return any(target <= own and (kind == "compute" or target[0] == own[0]) for kind, target in built)


def _first_card() -> Card | None:
    """From the driver, since a CPU build of torch sees no card."""
    try:
        name, driver, capability = _query("name,driver_version,compute_cap").rsplit(", ", 2)
        return Card(name, int(driver.partition(".")[0]), float(capability))
    except ValueError:
        return None


def _remedy(card: Card | None) -> str:
    needs_13 = card is not None and card.capability > _CUDA_12_6_NEWEST
    fits_13 = card is not None and card.driver >= _CUDA_13_DRIVER and card.capability >= _CUDA_13_OLDEST
    version, tag = ("13.0", "cu130") if fits_13 or needs_13 else ("12.6", "cu126")
    first = f"Update the driver to {_CUDA_13_DRIVER} and install" if needs_13 and not fits_13 else "Install"
    command = f"pip install --force-reinstall torch --index-url https://download.pytorch.org/whl/{tag}"
    return f"{first} the CUDA {version} build, with `{command}`."


if __name__ == "__main__":  # train.sh asks how many processes to start
    try:
        require_usable()
    except UserError as error:
        raise SystemExit(str(error)) from error
    print(torch.cuda.device_count())
