"""Real launches on CPU processes, which talk over the loopback interface."""

import os
import re
import socket
import subprocess
import sys

LOOPBACK = {"GLOO_SOCKET_IFNAME": "lo"} if sys.platform == "linux" else {}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def launch(processes, *arguments):
    # With no GPU in sight, --multi_gpu starts CPU processes that talk through gloo.
    options = ["--num_processes", processes, "--main_process_ip", "127.0.0.1", "--main_process_port", free_port()]
    options += ["--multi_gpu"] if processes > 1 else []
    line = [sys.executable, "-m", "accelerate.commands.launch", *options, *arguments]
    done = subprocess.run(list(map(str, line)), env=os.environ | LOOPBACK, capture_output=True, text=True, timeout=600)
    done.stdout = re.sub(r"(?m)^\[Gloo\] Rank .*\n", "", done.stdout)  # torch 2.9 prints a greeting
    return done
