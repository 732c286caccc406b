"""A model with its two stages as converted graphs. Such a model answers, but cannot be trained or saved."""

from functools import partial
from pathlib import Path

import msgspec
import torch
from torch import Tensor, nn

from reflectnet.config import WindowConfig
from reflectnet.models.batch import Batch
from reflectnet.models.graphs.cache import converted
from reflectnet.models.model import Model, opening, read_manifest, stored_reflection
from reflectnet.models.mrc import MrcModel, MrcOutput
from reflectnet.models.network import Network, Parts, token_rows
from reflectnet.models.pretrained import Pretrained
from reflectnet.models.reflection import ReflectionModel, ReflectionShape
from reflectnet.models.scorer import Scorer
from reflectnet.models.sources import Source, identity
from reflectnet.system.files import digest_of
from reflectnet.windows.tokenizer import WordTokenizer


def load_converted(place: Path | Source) -> Model:
    """A model folder, or a question-answering checkpoint."""
    if isinstance(place, Source):
        name = f"{place.name}@{place.revision}" if place.revision else place.name
        model = _first_stage(place, converted("reader", identity(place), partial(_build, name)))
        model.method = "plain"
        return model
    manifest = read_manifest(place)
    source = manifest.encoder_in(place)
    # Where reflection has no encoder, its weights are no part of a graph. So a taught copy shares its original's.
    reads_window = manifest.reflection and "encoder" not in manifest.reflection.without
    stages = ["mrc", "reflection"] if reads_window else ["mrc"]
    with opening(place):
        digests = [digest_of(place / f"{stage}.safetensors") for stage in stages]
        settings = manifest.adapters, manifest.windows, manifest.markers, manifest.reflection if reads_window else None
        parts = converted("reader", [identity(source), digests, settings], partial(_build, place))
        model = _first_stage(source, parts, manifest.table_headers)
        if manifest.reflection:
            state_size = parts.facts["state_size"] if reads_window else manifest.reflection.given_state_size
            model.reflection = _Reflection(parts.networks.get("reflection"), manifest.reflection, state_size)
            stored = stored_reflection(place, model.reflection)
            model.reflection.restore({name: weight for name, weight in stored.items() if name.startswith("scorer.")})
        model.restore_all_but_stages(place, manifest)
    return model


def _build(name: str | Path) -> Parts:
    model = Model.named(name)
    networks: dict[str, Network] = {"mrc": _MrcNetwork(model.mrc)}
    facts = {
        "padding": model.pretrained.tokenizer.pad_token_id,
        "unknown": model.pretrained.tokenizer.unk_token_id,
        "markers": model.tokenizer.markers,
        "windows": model.windows,
    }
    if model.reflection and model.reflection.reads_window:
        model.reflection.encoder = model.reflection.encoder.frozen(torch.float32)
        networks["reflection"] = _StatesNetwork(model.reflection)
        facts["state_size"] = model.reflection.scorer.state_size
    model.mrc.encoder = model.mrc.encoder.frozen(torch.float32)
    return Parts(model.pretrained.tokenizer.backend_tokenizer.to_str(), facts, networks)


def _first_stage(source: Source, parts: Parts, table_headers: bool = True) -> Model:
    facts = parts.facts
    return Model(
        Pretrained(source, tokenizer=None, network=None),
        WordTokenizer(parts.tokenizer, facts["padding"], facts["unknown"], facts["markers"], table_headers),
        msgspec.convert(facts["windows"], WindowConfig),
        _Mrc(parts.networks["mrc"]),
    )


class _MrcNetwork(Network):
    def __init__(self, mrc: MrcModel) -> None:
        super().__init__()
        self.mrc = mrc

    def forward(self, ids: Tensor, segments: Tensor, attention: Tensor, pointable: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.mrc(Batch(ids, segments, attention, pointable.bool())))

    def example(self) -> tuple[Tensor, ...]:
        return token_rows(4)


class _StatesNetwork(Network):
    def __init__(self, reflection: ReflectionModel) -> None:
        super().__init__()
        self.reflection = reflection

    def forward(self, ids: Tensor, segments: Tensor, attention: Tensor, marks: Tensor) -> tuple[Tensor]:
        return (self.reflection.states(Batch(ids, segments, attention), marks),)

    def example(self) -> tuple[Tensor, ...]:
        return token_rows(4)


class _Mrc(MrcModel):
    def __init__(self, graph: Network) -> None:
        nn.Module.__init__(self)  # the graph holds the encoder and the heads
        self.graph = graph

    def forward(self, batch: Batch) -> MrcOutput:
        return MrcOutput(*self.graph(*_as_long(batch.ids, batch.segments, batch.attention, batch.pointable)))


class _Reflection(ReflectionModel):
    """Its scorer stays in torch, so that teaching can replace it."""

    def __init__(self, graph: Network | None, shape: ReflectionShape, state_size: int) -> None:
        """`graph` is None if it reads no window."""
        nn.Module.__init__(self)
        self.graph = graph
        self.shape = shape
        self.reads_window = graph is not None
        self.scorer = Scorer(state_size, shape.features, shape.hidden_size)

    def tuned(self) -> dict[str, Tensor]:
        return self.state_dict(keep_vars=True)

    def states(self, batch: Batch, marks: Tensor) -> Tensor:
        assert self.graph
        states: Tensor = self.graph(*_as_long(batch.ids, batch.segments, batch.attention, marks))[0]
        return states


def _as_long(*tensors: Tensor) -> list[Tensor]:
    """A graph takes only the type that it was traced with."""
    return [tensor.to(torch.long) for tensor in tensors]
