"""The device and number format to compute in."""

import ctypes
import platform

import torch

from reflectnet.config import Precision
from reflectnet.errors import UserError
from reflectnet.system import gpus

CPU = torch.device("cpu")
TYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}
_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4  # from malloc.h


def best_device() -> torch.device:
    """Apple's GPU is used only where it is named, as `mps`."""
    if not torch.cuda.is_available():
        return CPU
    gpus.require_usable()
    return torch.device("cuda")


def named_device(name: str | int | torch.device | None) -> torch.device:
    """A number is a GPU's, and -1 is the CPU, as in transformers."""
    if name is None:
        return best_device()
    try:
        return torch.empty(0, device="cpu" if name == -1 else name).device
    except (RuntimeError, AssertionError) as error:  # torch asserts that it was built for the device
        raise UserError(f"Cannot use the device '{name}': {str(error).splitlines()[0]}") from error


def resolve_precision(precision: Precision, device: torch.device) -> Precision:
    """Half precision only where the hardware has it: emulated, it is 6 to 10 times slower."""
    if precision != "auto":
        return precision
    if device.type == "cuda":
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    # The processor must have the instructions, and oneDNN must be there and allowed to use them.
    has_bf16 = device.type == "cpu" and _cpu_has("avx512_bf16") and torch.backends.mkldnn.is_available()
    return "bf16" if has_bf16 and torch.ops.mkldnn._is_mkldnn_bf16_supported() else "fp32"


def autocast(device: torch.device, precision: Precision) -> torch.autocast:
    if precision == "fp32":
        return torch.autocast(device.type, enabled=False)
    return torch.autocast(device.type, TYPES[precision])


def reuse_freed_memory() -> None:
    """For the whole process. glibc hands each large tensor back to the kernel, which must then zero it again."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_MAX, 0)
        mallopt(_M_TRIM_THRESHOLD, -1)


def _cpu_has(instructions: str) -> bool:
    """These calls of torch's are private. A release without them costs speed, rather than every start on a CPU."""
    return bool(getattr(torch.cpu, f"_is_{instructions}_supported", bool)())
