import gzip
import re
import runpy
import sys
import threading
from types import SimpleNamespace

import psutil
import pytest
from filelock import FileLock

from reflectnet.cli.train import settings
from reflectnet.config import RuntimeConfig
from reflectnet.system.stopwatch import Lap
from reflectnet.training import estimate, rehearsal, utilisation
from reflectnet.training.estimate import Sizes
from reflectnet.training.loop import CHECKPOINT, DEV_CHECK, HELD_OUT_CHECK, STEP
from reflectnet.training.rehearsal import rehearse
from tests.builders import SAMPLE_TRAIN, tiny_settings
from tests.launching import launch

STAGES = ["Training mrc", "Reading dev", "Mining", "Training reflection"]


def rates(out):
    return {
        name: float(rate.replace(",", "")) for name, rate in re.findall(r"(?m)^(\w.*?) +([\d,.]+) +[\d,.]+ \w+$", out)
    }


def test_a_rehearsal_reports_every_stage_and_leaves_nothing(command, encoder, tmp_path):
    out = command("rehearse", *tiny_settings(encoder, tmp_path / "run"), "--questions", 20).out
    assert "20 of 96 training questions and 20 of 24 in dev" in out
    assert all(rates(out)[stage] > 0 for stage in STAGES)
    assert re.search(r"(?s)In all +[\d.]+ (seconds|minutes).*Peak memory.*B on the host.*Disk for the whole run", out)
    assert list(tmp_path.iterdir()) == []


def test_two_processes_count_the_windows_of_both_and_report_once(encoder, tmp_path):
    result = launch(2, "-m", "reflectnet", "rehearse", *tiny_settings(encoder, tmp_path / "run"), "--questions", 20)
    assert result.returncode == 0, result.stderr
    assert result.stdout.count("Every stage ran on 2 x cpu") == 1 and set(STAGES) <= rates(result.stdout).keys()
    assert list(tmp_path.iterdir()) == []


def test_the_estimate_does_not_depend_on_which_process_came_late_to_a_stage(monkeypatch):
    late = estimate.Stage("Mining", 0.002, windows=0, subwords=0, whole_seconds=0.01)
    early = estimate.Stage("Mining", 0.2, windows=60, subwords=3000, whole_seconds=1.0)
    monkeypatch.setattr(rehearsal, "gather_object", lambda _: [[late], [early]])
    for first in (late, early):
        [stage] = rehearsal._over_all_processes([first])
        assert stage[1:] == pytest.approx((0.101, 60, 3000, 0.505))


def test_the_estimated_cache_is_near_that_of_the_whole_run(command, encoder, tmp_path):
    recipe, *overrides = tiny_settings(encoder, tmp_path / "run")
    figures = rehearse(settings(recipe, overrides), 48)
    command("train", recipe, *overrides)
    real = sum(path.stat().st_size for path in (tmp_path / "cache").rglob("*") if path.is_file())
    assert figures.cache_bytes == pytest.approx(real, rel=0.3)


def test_a_rehearsal_meets_the_refusals_of_the_run_and_spares_another_rehearsal(command, encoder, tmp_path):
    arguments = "rehearse", *tiny_settings(encoder, tmp_path / "run")
    with FileLock(tmp_path / ".run.rehearsal/.lock"):
        (theirs := tmp_path / ".run.rehearsal/run").mkdir()
        assert "Another rehearsal" in command(*arguments, fails=True).error and theirs.exists()
    (tmp_path / "run/notes").mkdir(parents=True)
    assert "holds no run" in command(*arguments, fails=True).error


def test_each_cost_grows_with_what_it_depends_on():
    steps = [Lap(STEP, seconds, windows=8) for seconds in (21, 1, 1, 1, 1)]  # the first compiles
    others = [Lap(DEV_CHECK, 2), Lap(HELD_OUT_CHECK, 0.5), Lap(CHECKPOINT, 3)]
    parts = [Lap("Tokenising", 4), Lap("Training mrc", 30.5, parts=steps + others), Lap("Reading dev", 5)]
    whole = Lap("rehearsal", 52.5, parts=[*parts, Lap("Mining", 6)])
    runtime = RuntimeConfig(dev_every=200, dev_questions=100, checkpoint_seconds=250)
    found = estimate.stages(whole, Sizes(50, 50), Sizes(5000, 500), runtime, tokenisers=4)
    assert {stage.name: stage.whole_seconds for stage in found} == pytest.approx(
        {
            "Tokenising": 4 * 55 / 4,
            # Compiling once; 500 steps; three dev checks of twice the size; the held-out check; three checkpoints.
            "Training mrc": 20 + 500 + 3 * 4 + 50 + 3 * 3,
            "Reading dev": 50,
            "Mining": 600,
            "Loading, saving and reporting": 7,
        }
    )
    assert found[1].windows / found[1].seconds == 8


def test_the_questions_of_many_like_files_are_counted_from_the_first(tmp_path):
    files = [tmp_path / f"{number}.jsonl.gz" for number in range(6)]
    for file in files:
        file.write_bytes(gzip.compress(SAMPLE_TRAIN.read_bytes()))
    assert estimate.count_questions([*files, SAMPLE_TRAIN]) == 7 * 96


def test_peak_memory_is_found_on_windows_which_has_no_resource_module(monkeypatch):
    with monkeypatch.context() as windows:
        windows.setitem(sys.modules, "resource", None)  # importing it now fails
        windows.setattr(sys, "platform", "win32")
        windows.setattr(psutil.Process, "memory_info", lambda _: SimpleNamespace(peak_wset=1234))
        peak = runpy.run_path(rehearsal.__file__)["_peak_host_bytes"]()
    assert peak == 1234


@pytest.mark.slow
def test_a_stand_in_needs_neither_encoder_nor_data_and_prices_all_of_nq(command, tmp_path):
    quick = f"output={tmp_path / 'run'}", "mrc.epochs=1", "reflection.epochs=1", "runtime.dev_questions=0"
    options = "--stand-in", "tiny", "--questions", 2, "--price", 2
    out = command("rehearse", "configs/nq-bert-large-80gb.yaml", *quick, *options).out
    assert "2 of 307,373 training questions" in out and set(STAGES) <= rates(out).keys()
    price, hours = re.search(r"Price of the whole run: ([\d,.]+), for ([\d,.]+) device", out).groups()
    assert float(price.replace(",", "")) == pytest.approx(2 * float(hours.replace(",", "")), abs=0.11)
    assert list(tmp_path.iterdir()) == []


def test_the_gpus_busy_share_counts_for_the_running_stage_but_not_in_its_checks(monkeypatch):
    monkeypatch.setattr(utilisation, "_SECONDS_BETWEEN_SAMPLES", 0)
    training, ended = Lap("Training mrc", parts=[Lap(STEP)]), threading.Event()
    shares = iter([0.5, 0.7, 0.1, 0.2])

    def busy_share():
        share = next(shares, None)
        if share == 0.1:
            training.parts.append(Lap(CHECKPOINT))
        if share is None:
            ended.set()
        return share

    with utilisation.sampling(Lap("rehearsal", parts=[training]), busy_share) as samples:
        assert ended.wait(30)
    assert samples == {"Training mrc": [0.5, 0.7]}
