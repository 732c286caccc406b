"""A run's folder: what it holds, who may write to it, and which run may continue in it."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from reflectnet.config import Config, convert_config, flatten
from reflectnet.datasets.records import find_files
from reflectnet.errors import UserError
from reflectnet.models import migrations
from reflectnet.scoring.nq import Metrics
from reflectnet.system import progress
from reflectnet.system.files import remove_drafts, write_whole

MAY_CHANGE = ("runtime.", "data.cache", "data.workers", "output")
_FILES = " files"  # ends the keys of inputs.json that go by the files' bytes, where the others go by their sub-words
_END_BYTES = 2**20
_WHOLE_BYTES = 64 * 2**20


def stored_config(run: Path) -> Config:
    return convert_config(migrations.run_settings(msgspec.yaml.decode((run / "config.yaml").read_bytes())), str(run))


def stored_metrics(run: Path) -> dict[str, Metrics]:
    """By heuristic and by reflection score."""
    path = run / "metrics.json"
    if not path.exists():
        raise UserError(f"{run} holds no finished run. Name the output folder of `reflectnet train`")
    try:
        return msgspec.json.decode(path.read_bytes(), type=dict[str, Metrics])
    except msgspec.MsgspecError as error:
        raise UserError(f"{path}: not a run's metrics: {error}") from error


class RunFolder:
    def __init__(self, config: Config, stage_one: Path | None = None) -> None:
        """An ablation takes its MRC models from another run's folder, `stage_one`."""
        self._config = config
        self.path = Path(config.output).expanduser()
        self.cache = Path(config.data.cache).expanduser() if config.data.cache else self.path.parent / "cache"
        self.settings = self.path / "config.yaml"
        self.inputs = self.path / "inputs.json"
        self.environment = self.path / "environment.json"
        self.stage_one = stage_one or self.path
        self.mrc = self.stage_one / "mrc"
        self.model = self.path / "model"
        self.predictions = self.path / "predictions.json"
        self.heuristic_predictions = self.path / "heuristic-predictions.json"
        self.report = self.path / "report.html"
        self.metrics = self.path / "metrics.json"
        """Written last: a run that has it is finished."""

    def checkpoint(self, stage: str) -> Path:
        return self.path / f"{stage}-checkpoint.safetensors"

    @contextmanager
    def claim(self) -> Iterator[None]:
        """Hold the folder against other runs."""
        self.check()  # before a lock file is left in somebody else's folder
        try:
            lock = FileLock(self.path / ".lock", blocking=False).acquire()
        except Timeout as error:
            raise UserError(f"Another run is writing to {self.path}. Stop it, or name a new output=...") from error
        with lock:
            self.check()
            if self.metrics.exists():
                self.require_same_files()
            remove_drafts(self.path)
            yield

    def begin(self, fingerprints: dict[str, str]) -> None:
        """Bind the folder to this run. Until its inputs have been read, a mistake in them can be put right."""
        stored = self._fingerprints()
        is_finished = self.metrics.exists()
        now = fingerprints | {key + _FILES: _digest(find_files(patterns)) for key, patterns in self._data().items()}
        for key in self._data():
            if stored.get(key, now[key]) == now[key]:
                continue
            if stored.get(key + _FILES, now[key + _FILES]) != now[key + _FILES]:
                raise self._changed(key)
            cause = f"{self.path}: {key} reads differently than when this run began, after an upgrade or an edit"
            if not is_finished:
                raise UserError(f"{cause}. Go back to how it was, or name a new folder with output=...")
            progress.note(f"{cause}. New figures may not compare with the stored ones")
        if now != stored and not is_finished:
            write_whole(self.inputs, msgspec.json.encode(now))
        if not self.settings.exists():
            write_whole(self.settings, msgspec.yaml.encode(self._config))

    def require_same_files(self) -> None:
        """For a finished run, whose results are shown with no model loaded. Its data may since have been deleted."""
        stored = self._fingerprints()
        for key, patterns in self._data().items():
            try:
                now = _digest(find_files(patterns))
            except UserError:
                progress.note(f"{key} can no longer be read. The results are for the data that the run began with")
                continue
            if stored.get(key + _FILES, now) != now:
                raise self._changed(key)

    def check(self) -> None:
        """The folder must be new, or hold a run with the same settings."""
        if self.path.is_file():
            raise UserError(f"{self.path} is a file. Name a new folder with output=...")
        if any(self.path.glob("[!.]*")) and not self._fingerprints():
            raise UserError(f"{self.path} is not empty and holds no run. Name a new folder with output=...")
        if not self.settings.exists():
            return
        stored = dict(flatten(stored_config(self.path)))
        for key, value in flatten(self._config):
            if value != stored[key] and not key.startswith(MAY_CHANGE):
                raise UserError(
                    f"{self.path} holds a run with {key}={stored[key]}, not {value}. "
                    "Restore that setting to continue it, or name a new folder with output=..."
                )

    def _data(self) -> dict[str, str | list[str]]:
        data = self._config.data
        train = [data.train] if isinstance(data.train, str) else data.train
        return {"data.train": [*train, *data.extra], "data.dev": data.dev}

    def _changed(self, key: str) -> UserError:
        return UserError(
            f"{self.path}: the content of {key} has changed since this run began. "
            "Restore it, or name a new folder with output=..."
        )

    def _fingerprints(self) -> dict[str, str]:
        """Of the data that the run began with. Empty if `inputs.json` is absent, or is somebody else's."""
        with suppress(FileNotFoundError, IsADirectoryError, UnicodeDecodeError, msgspec.MsgspecError):
            stored = msgspec.json.decode(self.inputs.read_bytes(), type=dict[str, str])
            if all(re.fullmatch(r"[0-9a-f]{64}", stored.get(key, "")) for key in self._data()):
                return stored
        return {}


def _digest(files: list[Path]) -> str:
    """Hashing all of NQ would take minutes, so a large file goes by its size and its ends, where checksums stand."""
    digest = hashlib.sha256()
    for file in files:
        size = file.stat().st_size
        digest.update(size.to_bytes(8))
        with file.open("rb") as stream:
            if size > _WHOLE_BYTES:
                digest.update(stream.read(_END_BYTES))
                stream.seek(size - _END_BYTES)
            digest.update(stream.read())
    return digest.hexdigest()
