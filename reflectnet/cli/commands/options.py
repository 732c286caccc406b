"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from reflectnet.config import Dtype, Speed

ModelOption = Annotated[Path | None, Option(help="A model folder. By default, the package's own model.")]
ModelsOption = Annotated[
    list[str] | None,
    Option(help="A model folder or a question-answering checkpoint; by default the package's own. Repeat it to merge."),
]
FormatOption = Annotated[
    Literal["nq", "squad", "drop", "files"] | None,
    Option(help="Whose prediction file to write. By default, that of the inputs."),
]
AlwaysOption = Annotated[bool, Option("--always-answer", help="Give the best guess, however low its confidence.")]
PrecisionOption = Annotated[
    float | None, Option(help="The share of given answers that should be right. By default 0.8. Lower gives more.")
]
GuaranteedOption = Annotated[
    bool, Option("--guaranteed", help="Withhold answers below the threshold from `calibrate`.")
]
ConfigArgument = Annotated[
    str | None, Argument(help="A YAML recipe, such as configs/small.yaml. By default, the built-in sample's.")
]
OverridesArgument = Annotated[list[str] | None, Argument(help="Settings as key=value, such as data.limit=1000.")]
SpeedOption = Annotated[
    Speed | None, Option(help="How much of a long document is read. By default the model's own: mostly balanced.")
]
DtypeOption = Annotated[
    Dtype, Option(help="auto is int8 for the package's model on a CPU, or else half precision if there is any.")
]
DeviceOption = Annotated[
    str | None, Option(help="Such as cpu, cuda:1 or mps. By default an NVIDIA or AMD GPU, if any.")
]
BatchOption = Annotated[int, Option(min=1, help="Windows read at once.")]
ForceOption = Annotated[bool, Option("--force", help="Replace a file that is not an earlier output of this kind.")]
LimitOption = Annotated[int | None, Option(min=1, help="Read only this many questions.")]
