"""A trained model's card: the README.md that the Hugging Face Hub shows. It names no folder of the user's."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import yaml

from reflectnet.config import Config, flatten
from reflectnet.scoring.nq import Metrics
from reflectnet.scoring.table import format_table
from reflectnet.training.environment import Record
from reflectnet.training.inputs import Inputs

_UNLISTED = ("runtime.", "data.cache", "data.workers", "output", "encoder")
_TEMPLATE = """\
---
{metadata}---

# A ReflectNet model

An extractive reader for long documents, with a second stage that says how likely its answer is to be right.

    reflectnet ask "QUESTION" FILE --model NAME    # this folder, or its name on the Hub

## Training

It started from {encoder}, and trained on {trained:,} questions. Another {held_out:,} were held out, to calibrate on.
Its confidence holds only for questions like those. `reflectnet calibrate` fits it to others.

These settings differ from the defaults:

```yaml
{settings}```

{environments}

## Results

On {dev:,} dev questions, by the rule of Natural Questions, with the thresholds that give the best F1 on them:

```text
{results}
```

## Licence

None is stated yet. The terms of the encoder and of the training data apply to these weights.
"""


def card(config: Config, inputs: Inputs, record: Record, metrics: Mapping[str, Metrics]) -> str:
    metadata = {"library_name": "reflectnet", "pipeline_tag": "question-answering"}
    encoder = f"`{Path(config.encoder).name}`"
    if record.encoder.revision:  # only a model from the Hub has one
        metadata["base_model"] = record.encoder.name
        encoder = f"`{record.encoder.name}@{record.encoder.revision}`"
    defaults = dict(flatten(Config()))
    settings = {
        key: _without_folders(value)
        for key, value in flatten(config)
        if value != defaults[key] and not key.startswith(_UNLISTED)
    }
    environments = [
        f"- ReflectNet {environment.commit or environment.reflectnet}, torch {environment.libraries['torch']}, "
        f"transformers {environment.libraries['transformers']}, on {environment.devices}"
        for environment in record.environments
    ]
    return _TEMPLATE.format(
        metadata=yaml.safe_dump(metadata),
        encoder=encoder,
        trained=len(inputs.questions),
        held_out=len(inputs.held_out),
        dev=len(inputs.dev),
        settings=yaml.safe_dump(settings, sort_keys=False),
        environments="\n".join(environments),
        results=format_table(metrics),
    )


def _without_folders(value: object) -> object:
    if isinstance(value, str):
        return Path(value).name if Path(value).is_absolute() or value.startswith("~") else value
    return list(map(_without_folders, value)) if isinstance(value, Sequence) else value
