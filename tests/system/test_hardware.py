import platform
import subprocess
import sys

import pytest
import torch

from reflectnet.system import hardware

# In a process of its own, since the setting cannot be taken back.
GROWTH = """
import psutil, torch
from reflectnet.system.hardware import reuse_freed_memory

def kept():
    before = psutil.Process().memory_info().rss
    torch.ones(2**24).sum()
    return (psutil.Process().memory_info().rss - before) / 2**26

print(kept())
reuse_freed_memory()
print(kept())
print(sum(kept() for _ in range(40)) / 40)
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="the setting is glibc's")
@pytest.mark.slow
def test_a_freed_tensor_is_kept_and_used_again():
    output = subprocess.run([sys.executable, "-c", GROWTH], capture_output=True, check=True).stdout
    by_default, first, later = map(float, output.split())
    assert by_default < 0.5 < first
    assert later < 0.5  # small blocks in between can cost a few more copies, but not one each time


def test_a_torch_without_its_private_calls_computes_in_fp32(monkeypatch):
    monkeypatch.delattr(torch.cpu, "_is_avx512_bf16_supported", raising=False)
    assert hardware.resolve_precision("auto", hardware.CPU) == "fp32"


@pytest.mark.parametrize(("has_bf16", "precision"), [(True, "bf16"), (False, "fp16")])
def test_a_gpu_that_only_emulates_bf16_gets_fp16(monkeypatch, has_bf16, precision):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: has_bf16 or including_emulation)
    assert hardware.resolve_precision("auto", torch.device("cuda")) == precision
