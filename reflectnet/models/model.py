"""A whole model, and the folder that it is kept in. docs/formats.md describes the folder."""

import hashlib
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

import msgspec
import numpy as np
import torch
from msgspec import Struct
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from reflectnet.config import AdapterConfig, Speed, WindowConfig
from reflectnet.documents.document import Integers
from reflectnet.errors import UserError
from reflectnet.models import migrations
from reflectnet.models.encoder import Encoder, StageModel
from reflectnet.models.mrc import MrcModel
from reflectnet.models.pretrained import Pretrained, Source, cached_folder, load_pretrained, quietly
from reflectnet.models.published import MANIFEST as MANIFEST
from reflectnet.models.published import published_folder
from reflectnet.models.reflection import ReflectionModel, ReflectionShape
from reflectnet.scoring.calibration import Calibration
from reflectnet.system.files import whole, write_json
from reflectnet.windows.slicing import Slicer
from reflectnet.windows.tokenizer import MARKERS, WordTokenizer

DEFAULT_MODEL = Path(__file__).parent.parent / "default_model"
_PLAIN_LENGTH = 384  # what SQuAD checkpoints are tuned with
_LENDING_SPEED: Speed = "exhaustive"  # a speed with no calibration of its own borrows this one's


def uncalibrated() -> dict[Speed, Calibration]:
    return {_LENDING_SPEED: Calibration()}


class Manifest(Struct):
    format_version: int
    method: str
    settings: dict[str, Any]
    companions: dict[str, Source | None]
    """A copy in the folder, under the companion's name, comes first. None if there is only that copy."""
    encoder: Source | None
    """None if the folder holds the encoder itself."""
    adapters: AdapterConfig
    windows: WindowConfig
    markers: dict[str, str]
    table_headers: bool
    reflection: ReflectionShape | None
    speed: Speed
    prefers_int8: bool
    calibrations: dict[Speed, Calibration]

    def encoder_in(self, folder: Path) -> Source:
        return self.encoder or Source(str(folder / "encoder"))


class Companion(NamedTuple):
    """A further pretrained network. The model's method knows what it is, and loads it."""

    source: Source
    weights: Mapping[str, Tensor] = MappingProxyType({})
    """Any that the model has tuned."""


@dataclass
class Model:
    pretrained: Pretrained
    tokenizer: WordTokenizer
    windows: WindowConfig
    mrc: MrcModel
    reflection: ReflectionModel | None = None
    method: str = "paper"
    """Its name in `methods/registry.py`."""
    settings: dict[str, Any] = field(default_factory=dict)
    """The method's own, as JSON. Nothing else reads them."""
    companions: dict[str, Companion] = field(default_factory=dict)
    calibrations: dict[Speed, Calibration] = field(default_factory=uncalibrated)
    speed: Speed = "balanced"
    """How it reads unless told otherwise."""
    prefers_int8: bool = False
    """Whether it answers in int8 on a CPU unless told otherwise. Only where that is known to keep its answers."""
    seen: Integers = field(default_factory=lambda: np.empty(0, np.int64))
    """Hashes of the pages and questions that either stage trained on, which must not be calibrated on."""

    @classmethod
    def from_encoder(
        cls,
        pretrained: Pretrained,
        windows: WindowConfig,
        adapters: AdapterConfig,
        markers: Mapping[str, str] = MARKERS,
        table_headers: bool = True,
    ) -> "Model":
        source = pretrained.tokenizer
        definition = source.backend_tokenizer.to_str()
        tokenizer = WordTokenizer(definition, source.pad_token_id, source.unk_token_id, markers, table_headers)
        mrc = MrcModel(Encoder(pretrained.transformer, adapters, "mrc"), pretrained.span_head())
        return cls(pretrained, tokenizer, windows, mrc.eval())

    @classmethod
    def named(cls, name: str | PathLike[str] | None) -> "Model":
        """For answering: a model folder, or a question-answering checkpoint in a folder or on the Hub."""
        place = where_is(name)
        if isinstance(place, Path):
            return cls.from_pretrained(place)
        pretrained = load_pretrained(place)
        if not pretrained.has_span_head:
            raise UserError(f"'{name}' has no question-answering head. Name a checkpoint tuned on SQuAD, or train it")
        length = min(_PLAIN_LENGTH, pretrained.max_length())
        model = cls.from_encoder(pretrained, WindowConfig(length, length * 2 // 3), AdapterConfig(), markers={})
        model.mrc.give_single_spans_only()
        model.method = "plain"
        return model

    @classmethod
    def from_pretrained(cls, folder: Path | None = None, dropout: float | None = None) -> "Model":
        """Load a model folder; by default, the package's own."""
        folder = folder or DEFAULT_MODEL
        manifest = read_manifest(folder)
        with opening(folder):
            pretrained = load_pretrained(manifest.encoder_in(folder), dropout, weights=bool(manifest.adapters.rank))
            model = cls.from_encoder(
                pretrained, manifest.windows, manifest.adapters, manifest.markers, manifest.table_headers
            )
            model.mrc.restore(migrations.mrc_weights(load_file(folder / "mrc.safetensors"), model.mrc.tuned()))
            if manifest.reflection:
                model.reflection = ReflectionModel(model.mrc.encoder, manifest.reflection).eval()
                model.reflection.restore(stored_reflection(folder, model.reflection))
            model.restore_all_but_stages(folder, manifest)
        return model

    def restore_all_but_stages(self, folder: Path, manifest: Manifest) -> None:
        for name, source in manifest.companions.items():
            self.companions[name] = _stored_companion(folder, name, source)
        self.seen = load_file(folder / "seen.safetensors")["hashes"].numpy()
        self.method = manifest.method
        self.settings = manifest.settings
        self.calibrations = manifest.calibrations
        self.speed = manifest.speed
        self.prefers_int8 = manifest.prefers_int8

    def calibration(self, speed: Speed) -> Calibration:
        return self.calibrations.get(speed) or self.calibrations[_LENDING_SPEED].borrowed()

    @property
    def slicer(self) -> Slicer:
        return Slicer(self.windows, self.tokenizer.pair)

    @property
    def stages(self) -> dict[str, StageModel]:
        stages = {"mrc": self.mrc, "reflection": self.reflection}
        return {name: stage for name, stage in stages.items() if stage}

    def save(self, folder: Path, standalone: bool = False) -> None:
        """A model only names its companions, and with adapters its encoder, unless it is to stand alone."""
        manifest = self._manifest(standalone)
        weights = {name: stage.tuned() for name, stage in self.stages.items()}
        weights |= {name: dict(companion.weights) for name, companion in self.companions.items() if companion.weights}
        weights["seen"] = {"hashes": torch.tensor(self.seen)}
        with whole(folder) as draft, quietly():
            draft.mkdir()
            write_json(draft / MANIFEST, manifest)
            for name, tensors in weights.items():
                (draft / f"{name}.safetensors").write_bytes(serialise(tensors))
            if manifest.encoder is None:
                self._save_encoder(draft / "encoder")
            if standalone:
                for name, companion in self.companions.items():
                    shutil.copytree(cached_folder(companion.source) or companion.source.name, draft / name)

    def mrc_fingerprint(self) -> str:
        """Equal for two models whose first stages give the same answers."""
        sources = {name: companion.source for name, companion in self.companions.items()}
        reading = [self.tokenizer.fingerprint, self.windows, self.method, self.settings, sources]
        digest = hashlib.sha256(msgspec.json.encode(reading, order="sorted"))
        for weights in [self.mrc.state_dict(), *(companion.weights for companion in self.companions.values())]:
            for name in sorted(weights):
                if ".reflection." not in name:  # both stages' adapters lie in one transformer
                    digest.update(weights[name].detach().cpu().contiguous().numpy().data)
        return digest.hexdigest()

    def _manifest(self, standalone: bool) -> Manifest:
        adapters = self.mrc.encoder.adapters
        companions: dict[str, Source | None] = {}
        for name, companion in self.companions.items():
            is_copy_of_folder = standalone and Path(companion.source.name).is_dir()  # whose path is nobody's business
            companions[name] = None if is_copy_of_folder else companion.source
        return Manifest(
            format_version=migrations.FORMAT_VERSION,
            method=self.method,
            settings=self.settings,
            companions=companions,
            encoder=self.pretrained.source if adapters.rank and not standalone else None,
            adapters=adapters,
            windows=self.windows,
            markers=dict(self.tokenizer.markers),
            table_headers=self.tokenizer.table_headers,
            reflection=self.reflection.shape if self.reflection else None,
            speed=self.speed,
            prefers_int8=self.prefers_int8,
            calibrations=self.calibrations,
        )

    def _save_encoder(self, folder: Path) -> None:
        """Adapters need the weights that they were trained on. A fully tuned encoder's are with its stages."""
        if self.mrc.encoder.adapters.rank:
            load_pretrained(self.pretrained.source).network.save_pretrained(folder)
        else:
            self.pretrained.network.config.save_pretrained(folder)
        self.pretrained.tokenizer.save_pretrained(folder)


def where_is(name: str | PathLike[str] | None) -> Path | Source:
    """A model folder, or else the source of a question-answering checkpoint. Either may be on the Hub."""
    if name is None:
        return DEFAULT_MODEL
    folder = Path(name).expanduser()
    is_hub_name = (
        isinstance(name, str)
        and re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?(@[\w./-]+)?", name)
        and not Path(folder.parts[0]).exists()  # a slip such as runs/frist is not sent to the Hub
    )
    if is_hub_name:
        source = source_of(str(name))
        return published_folder(source) or source
    return Source(str(folder)) if (folder / "config.json").is_file() else folder


def source_of(name: str) -> Source:
    """What a recipe means by a name: a folder if there is one, or else `name` or `name@revision` on the Hub."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        return Source(str(folder))
    repository, _, revision = name.partition("@")
    return Source(repository, revision or None)


def store_calibrations(folder: Path, calibrations: dict[Speed, Calibration]) -> None:
    """Change a saved model's probabilities and thresholds, and nothing else."""
    manifest = read_manifest(folder)
    manifest.calibrations = calibrations
    write_json(folder / MANIFEST, manifest)


def serialise(tensors: dict[str, Tensor]) -> bytes:
    return save({name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()})


def _stored_companion(folder: Path, name: str, source: Source | None) -> Companion:
    copy = folder / name
    if copy.is_dir():
        source = Source(str(copy.resolve()))
    elif source is None:
        raise FileNotFoundError(f"it has no {name}/")
    weights = folder / f"{name}.safetensors"
    return Companion(source, load_file(weights) if weights.exists() else {})


def stored_reflection(folder: Path, reflection: ReflectionModel) -> dict[str, Tensor]:
    return migrations.reflection_weights(load_file(folder / "reflection.safetensors"), reflection.scorer)


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        advice = f". Did you mean {folder / 'model'}?" if (folder / "model" / MANIFEST).is_file() else ""
        raise UserError(f"{folder}: not a ReflectNet model, as it has no {MANIFEST}{advice}")
    with opening(folder):
        return msgspec.convert(migrations.manifest(msgspec.json.decode(path.read_bytes()), path), Manifest)


@contextmanager
def opening(folder: Path) -> Iterator[None]:
    """Whatever goes wrong with a model folder's files is told in one line."""
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError, SafetensorError, msgspec.MsgspecError) as error:
        raise UserError(f"{folder}: the model is damaged or incomplete: {error}") from error
