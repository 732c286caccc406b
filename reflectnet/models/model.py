"""A whole model, and the folder that it is kept in. docs/formats.md describes the folder."""

import hashlib
import re
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import torch
from msgspec import Struct
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from reflectnet.config import AdapterConfig, ReflectionPart, Speed, WindowConfig
from reflectnet.documents.document import Integers
from reflectnet.errors import UserError
from reflectnet.models import migrations
from reflectnet.models.checker import Checker
from reflectnet.models.encoder import Encoder, StageModel
from reflectnet.models.mrc import MrcModel
from reflectnet.models.pretrained import Pretrained, Source, cached_folder, load_pretrained, quietly
from reflectnet.models.ranker import Ranker
from reflectnet.models.reflection import ReflectionModel
from reflectnet.scoring.calibration import Calibration
from reflectnet.system.files import whole, write_json
from reflectnet.windows.slicing import Slicer
from reflectnet.windows.tokenizer import MARKERS, WordTokenizer

DEFAULT_MODEL = Path(__file__).parent.parent / "default_model"
MANIFEST = "reflectnet.json"
_PLAIN_LENGTH = 384  # what SQuAD checkpoints are tuned with


class _Reflection(Struct):
    hidden_size: int
    without: list[ReflectionPart]


class _Checker(Struct):
    source: Source
    rank: int
    every_window: bool


class _Manifest(Struct):
    format_version: int
    encoder: Source | None
    """None if the folder holds the encoder itself."""
    adapters: AdapterConfig
    windows: WindowConfig
    markers: dict[str, str]
    reflection: _Reflection | None
    calibrations: dict[Speed, Calibration]
    speed: Speed
    candidates: int
    exact_spans: bool
    ranker: Source | None
    checker: _Checker | None


@dataclass
class Model:
    pretrained: Pretrained
    tokenizer: WordTokenizer
    windows: WindowConfig
    mrc: MrcModel
    reflection: ReflectionModel | None = None
    calibrations: dict[Speed, Calibration] = field(default_factory=lambda: {"exhaustive": Calibration()})
    speed: Speed = "balanced"
    """How it reads unless told otherwise."""
    seen: Integers = field(default_factory=lambda: np.empty(0, np.int64))
    """Hashes of the pages and questions that either stage trained on, which must not be calibrated on."""
    is_plain: bool = False
    """A question-answering checkpoint as it was published: it has a span head, and nothing else of ours."""
    candidates: int = 1
    """How many answers to a question reflection chooses among."""
    exact_spans: bool = False
    ranker: Ranker | None = None
    checker: Checker | None = None

    @classmethod
    def from_encoder(
        cls,
        pretrained: Pretrained,
        windows: WindowConfig,
        adapters: AdapterConfig,
        markers: Mapping[str, str] = MARKERS,
    ) -> "Model":
        source = pretrained.tokenizer
        definition = source.backend_tokenizer.to_str()
        tokenizer = WordTokenizer(definition, source.pad_token_id, source.unk_token_id, markers)
        mrc = MrcModel(Encoder(pretrained.transformer, adapters, "mrc"), pretrained.span_head())
        return cls(pretrained, tokenizer, windows, mrc.eval(), is_plain=not markers)

    @classmethod
    def named(cls, name: str | PathLike[str] | None) -> "Model":
        """For answering: a model folder, or a question-answering checkpoint in a folder or on the Hub."""
        if name is None:
            return cls.from_pretrained()
        folder = Path(name).expanduser()
        is_hub_name = (
            isinstance(name, str)
            and re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?", name)
            and not Path(folder.parts[0]).exists()  # a slip such as runs/frist is not sent to the Hub
        )
        if not is_hub_name and not (folder / "config.json").is_file():
            return cls.from_pretrained(folder)
        pretrained = load_pretrained(Source(str(name if is_hub_name else folder)))
        if not pretrained.has_span_head:
            raise UserError(f"'{name}' has no question-answering head. Name a checkpoint tuned on SQuAD, or train it")
        length = min(_PLAIN_LENGTH, pretrained.max_length())
        model = cls.from_encoder(pretrained, WindowConfig(length, length * 2 // 3), AdapterConfig(), markers={})
        model.mrc.give_single_spans_only()
        return model

    @classmethod
    def from_pretrained(cls, folder: Path | None = None, dropout: float | None = None) -> "Model":
        """Load a model folder; by default, the package's own."""
        folder = folder or DEFAULT_MODEL
        if not (folder / MANIFEST).is_file():
            advice = f". Did you mean {folder / 'model'}?" if (folder / "model" / MANIFEST).is_file() else ""
            raise UserError(f"{folder}: not a ReflectNet model, as it has no {MANIFEST}{advice}")
        try:
            manifest = _read_manifest(folder / MANIFEST)
            source = manifest.encoder or Source(str(folder / "encoder"))
            pretrained = load_pretrained(source, dropout, weights=bool(manifest.adapters.rank))
            model = cls.from_encoder(pretrained, manifest.windows, manifest.adapters, manifest.markers)
            model.mrc.restore(migrations.mrc_weights(load_file(folder / "mrc.safetensors"), model.mrc.tuned()))
            model.candidates, model.exact_spans = manifest.candidates, manifest.exact_spans
            if manifest.ranker:
                model.ranker = Ranker(_own_copy(folder / "ranker", manifest.ranker))
            if checker := manifest.checker:
                source = _own_copy(folder / "checker", checker.source)
                model.checker = Checker(source, checker.rank).eval()
                model.checker.every_window = checker.every_window
                model.checker.restore(load_file(folder / "checker.safetensors"))
            if shape := manifest.reflection:
                model.reflection = model.new_reflection(shape.hidden_size, shape.without).eval()
                model.reflection.restore(migrations.reflection_weights(load_file(folder / "reflection.safetensors")))
            model.seen = load_file(folder / "seen.safetensors")["hashes"].numpy()
        except (OSError, ValueError, KeyError, TypeError, SafetensorError, msgspec.MsgspecError) as error:
            raise UserError(f"{folder}: the model is damaged or incomplete: {error}") from error
        model.calibrations, model.speed = manifest.calibrations, manifest.speed
        return model

    def new_reflection(self, hidden_size: int, without: Iterable[ReflectionPart]) -> ReflectionModel:
        return ReflectionModel(self.mrc.encoder, hidden_size, without, chooses=self.candidates > 1)

    def calibration(self, speed: Speed) -> Calibration:
        return self.calibrations.get(speed) or self.calibrations["exhaustive"].borrowed()

    @property
    def slicer(self) -> Slicer:
        return Slicer(self.windows, self.tokenizer.pair)

    @property
    def stages(self) -> dict[str, StageModel]:
        stages = {"mrc": self.mrc, "checker": self.checker, "reflection": self.reflection}
        return {name: stage for name, stage in stages.items() if stage}

    def save(self, folder: Path, standalone: bool = False) -> None:
        """A model with adapters only names its encoder, unless it is to stand alone."""
        adapters = self.mrc.encoder.adapters
        reflection = self.reflection
        shape = _Reflection(reflection.hidden_size, sorted(reflection.without)) if reflection else None
        source = self.pretrained.source
        named = source if adapters.rank and not standalone else None
        reading = self.windows, dict(self.tokenizer.markers), shape, self.calibrations, self.speed
        manifest = _Manifest(migrations.FORMAT_VERSION, named, adapters, *reading, *self._companions())
        with whole(folder) as draft, quietly():
            draft.mkdir()
            write_json(draft / MANIFEST, manifest)
            for name, stage in self.stages.items():
                (draft / f"{name}.safetensors").write_bytes(serialise(stage.tuned()))
            (draft / "seen.safetensors").write_bytes(serialise({"hashes": torch.tensor(self.seen)}))
            if not named:
                encoder: Any = load_pretrained(source).network if adapters.rank else self.pretrained.network.config
                encoder.save_pretrained(draft / "encoder")
                self.pretrained.tokenizer.save_pretrained(draft / "encoder")
            for name, companion in {"ranker": self.ranker, "checker": self.checker}.items():
                if companion and standalone:
                    shutil.copytree(cached_folder(companion.source) or companion.source.name, draft / name)

    def mrc_fingerprint(self) -> str:
        """Equal for two models whose first stages give the same answers."""
        digest = hashlib.sha256(msgspec.json.encode([self.tokenizer.fingerprint, self.windows, self._companions()]))
        for name, tensor in sorted((self.mrc.state_dict() | (self.checker.tuned() if self.checker else {})).items()):
            if ".reflection." not in name:
                digest.update(tensor.detach().cpu().contiguous().numpy().data)
        return digest.hexdigest()

    def _companions(self) -> tuple[int, bool, Source | None, _Checker | None]:
        checker = _Checker(own.source, own.rank, own.every_window) if (own := self.checker) else None
        return self.candidates, self.exact_spans, self.ranker.source if self.ranker else None, checker


def store_calibrations(folder: Path, calibrations: dict[Speed, Calibration]) -> None:
    """Change a saved model's probabilities and thresholds, and nothing else."""
    manifest = _read_manifest(folder / MANIFEST)
    manifest.calibrations = calibrations
    write_json(folder / MANIFEST, manifest)


def serialise(tensors: dict[str, Tensor]) -> bytes:
    return save({name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()})


def _own_copy(folder: Path, named: Source) -> Source:
    return Source(str(folder)) if folder.is_dir() else named


def _read_manifest(path: Path) -> _Manifest:
    return msgspec.convert(migrations.manifest(msgspec.json.decode(path.read_bytes()), path), _Manifest)
