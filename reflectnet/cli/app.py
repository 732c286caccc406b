"""The commands. Each imports what it needs when it runs, so that `evaluate` and `--help` never wait for torch."""

import io
import os
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option
from typer.core import TyperGroup

from reflectnet.cli.index import index, open_index
from reflectnet.cli.serve import serve
from reflectnet.config import Dtype, Speed
from reflectnet.documents import formats
from reflectnet.errors import UserError
from reflectnet.system.terminal import harmless

_EVERYDAY_COMMANDS = ("ask", "index", "serve", "predict", "evaluate", "calibrate", "teach")


class _GroupedCommands(TyperGroup):
    """Lists the commands in two groups. Typer's own panels need its rich output, which is off here."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        groups = {
            "Commands for your own files": _EVERYDAY_COMMANDS,
            "Commands for research": [name for name in self.commands if name not in _EVERYDAY_COMMANDS],
        }
        for title, names in groups.items():
            with formatter.section(title):
                formatter.write_dl([(name, self.commands[name].get_short_help_str(limit=200)) for name in names])


app = typer.Typer(
    cls=_GroupedCommands,
    help="An extractive reader for long documents that knows when it is wrong.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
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
DtypeOption = Annotated[Dtype, Option(help="auto is half precision where the device has it. int8 is for other CPUs.")]
DeviceOption = Annotated[
    str | None, Option(help="Such as cpu, cuda:1 or mps. By default an NVIDIA or AMD GPU, if any.")
]
BatchOption = Annotated[int, Option(min=1, help="Windows read at once.")]
ForceOption = Annotated[bool, Option("--force", help="Replace a file that is not an earlier output of this kind.")]
LimitOption = Annotated[int | None, Option(min=1, help="Read only this many questions.")]


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"reflectnet {version('reflectnet')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """The options that stand before any command."""


@app.command()
def ask(
    question: str,
    files: Annotated[
        list[str] | None, Argument(help=f"Files ({formats.NAMES}), folders or patterns. None, or -, is standard input.")
    ] = None,
    index: Annotated[Path | None, Option(help="Ask what `reflectnet index` made, in place of files.")] = None,
    within: Annotated[
        list[str] | None, Option(metavar="PATH", help="Ask only this file, folder or glob. May be repeated.")
    ] = None,
    model: ModelsOption = None,
    json: Annotated[bool, Option("--json", help="Print JSON, for programs.")] = False,
    top_k: Annotated[int, Option(min=1, help="Give this many answers.")] = 1,
    max_words: Annotated[int | None, Option(min=1, help="The longest answer.")] = None,
    always_answer: AlwaysOption = False,
    guaranteed: GuaranteedOption = False,
    precision: PrecisionOption = None,
    format: Annotated[
        formats.Format | None,
        Option(help="How to read standard input and named files. PDF and Office files are known by their bytes."),
    ] = None,
    speed: SpeedOption = None,
    dtype: DtypeOption = "auto",
    device: DeviceOption = None,
    batch_size: BatchOption = 8,
) -> None:
    """Answer a question from your own documents."""
    from reflectnet.cli.ask import as_json, as_text, check_within, read_documents

    documents = open_index(index, files or ()) if index else read_documents(files or (), format)
    check_within(documents, within or ())

    from reflectnet.reading.reader import Reader

    reader = Reader.from_pretrained(model or None, speed=speed, dtype=dtype, device=device, batch_size=batch_size)
    answer = reader.ask(
        question,
        documents,
        within=within,
        top_k=top_k,
        max_words=max_words,
        always_answer=always_answer,
        guaranteed=guaranteed,
        precision=precision,
    )
    colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    print(as_json(answer) if json else as_text(answer, colour, is_from_index=bool(index)))


app.command()(index)
app.command()(serve)


@app.command()
def train(config: ConfigArgument = None, overrides: OverridesArgument = None) -> None:
    """Train both stages and report on dev. The same command continues a stopped run."""
    from reflectnet.cli.train import settings, train

    train(settings(config, overrides or ()))


@app.command()
def rehearse(
    config: ConfigArgument = None,
    overrides: OverridesArgument = None,
    questions: Annotated[int, Option(min=1, help="How many questions of train, and of dev.")] = 400,
) -> None:
    """Take a recipe through every stage on a few questions, and print what its whole run will take."""
    from reflectnet.cli.rehearse import rehearse
    from reflectnet.cli.train import settings

    rehearse(settings(config, overrides or ()), questions)


@app.command()
def prepare(config: ConfigArgument = None, overrides: OverridesArgument = None) -> None:
    """Only check a recipe and tokenise its data, on every core. `train` does this itself where it has to."""
    from reflectnet.cli.train import prepare, settings

    prepare(settings(config, overrides or ()))


@app.command()
def predict(
    inputs: Annotated[list[str], Argument(help="Files, folders or patterns. They need no annotations.")],
    output: Annotated[Path, Option(help="A JSON file, or Kaggle's file if the name ends in .csv.")],
    model: ModelsOption = None,
    format: FormatOption = None,
    score: Annotated[
        Literal["reflection", "heuristic"], Option(help="The score that goes with each answer.")
    ] = "reflection",
    speed: SpeedOption = None,
    dtype: DtypeOption = "auto",
    device: DeviceOption = None,
    batch_size: BatchOption = 16,
    limit: LimitOption = None,
    guaranteed: GuaranteedOption = False,
    always_answer: AlwaysOption = False,
    precision: PrecisionOption = None,
    force: ForceOption = False,
) -> None:
    """Answer every question of the inputs. Under `accelerate launch`, every GPU takes a share."""
    from reflectnet.cli.predict import predict

    predict(
        inputs,
        output,
        names=model or [None],
        format=format,
        score=score,
        speed=speed,
        dtype=dtype,
        device=device,
        batch_size=batch_size,
        limit=limit,
        guaranteed=guaranteed,
        always_answer=always_answer,
        precision=precision,
        force=force,
    )


@app.command()
def evaluate(
    gold: Annotated[list[str], Argument(help="Labelled questions: files, folders or patterns.")],
    predictions: Annotated[Path, Option(help="What `predict` wrote, or another system's file in such a format.")],
    json: Annotated[bool, Option("--json", help="Print JSON, with fractions.")] = False,
    intervals: Annotated[bool, Option("--intervals", help="Add 95 % intervals.")] = False,
    against: Annotated[Path | None, Option(help="A second prediction file, for a paired comparison.")] = None,
    report: Annotated[Path | None, Option(help="Also write this HTML report.")] = None,
    force: ForceOption = False,
) -> None:
    """Score predictions on your own files by kind, or as their data set's official scorer does."""
    from reflectnet.cli.evaluate import evaluate

    print(evaluate(gold, predictions, json, intervals, against, report, force))


@app.command()
def calibrate(
    data: Annotated[list[str], Argument(help="Labelled questions that the model did not train on.")],
    model: ModelOption = None,
    precision: Annotated[float | None, Option(help="Also find a threshold that guarantees this precision.")] = None,
    delta: Annotated[float, Option(help="The chance that the guarantee fails.")] = 0.1,
    output: Annotated[
        Path | None, Option(help="Write a copy to this new folder, and leave the model as it is.")
    ] = None,
    speed: Annotated[Speed | None, Option(help="Fit only this speed. By default, each of the three.")] = None,
    dtype: DtypeOption = "auto",
    device: DeviceOption = None,
    batch_size: BatchOption = 16,
    limit: LimitOption = None,
) -> None:
    """Refit a model's probabilities and thresholds on your own questions."""
    from reflectnet.cli.calibrate import calibrate

    print(calibrate(data, model, precision, delta, output, speed, dtype, device, batch_size, limit))


@app.command()
def teach(
    labels: Annotated[list[str], Argument(help="Your questions with their answers: files, folders or patterns.")],
    output: Annotated[Path, Option(help="A new folder, for the taught model.")],
    model: ModelOption = None,
    speed: Annotated[Speed | None, Option(help="The speed to teach it at. By default the model's own.")] = None,
    batch_size: BatchOption = 8,
    limit: LimitOption = None,
    precision: Annotated[float, Option(help="The share of its answers that should be right.")] = 0.8,
) -> None:
    """Adapt a model to your own questions, as far as cross-validation shows that it helps."""
    from reflectnet.cli.teach import teach

    print(teach(labels, output, model, speed, batch_size, limit, precision))


@app.command()
def members(
    recipes: Annotated[
        list[str] | None, Argument(help="One YAML recipe or several, then key=value settings for all of them.")
    ] = None,
    seeds: Annotated[int, Option(min=1, help="Members for each recipe and encoder.")] = 5,
    encoder: Annotated[list[str] | None, Option(help="In place of the recipe's. May be repeated.")] = None,
) -> None:
    """Train single-span models for `vote`, and list their prediction files. The same command continues them."""
    from reflectnet.cli.train import several_settings

    configs = several_settings(recipes or ())

    from reflectnet.cli.members import train_members

    for path in train_members(configs, encoder or (), seeds):
        print(path)


@app.command()
def vote(
    input: Annotated[str, Argument(help="The questions: a file, a folder or a pattern.")],
    predictions: Annotated[list[Path], Argument(help="One prediction file for each member, from any system.")],
    output: Annotated[Path, Option(help="Written in the format that goes with the questions.")],
    upper: Annotated[float | None, Option(help="The share of members that makes one answer. [default: 0.9]")] = None,
    lower: Annotated[float | None, Option(help="The share that makes one of several. [default: 0.2]")] = None,
    tune: Annotated[list[str] | None, Option(help="Choose both on these other, labelled questions.")] = None,
    gate: Annotated[bool, Option("--gate", help="With --tune, learn when to give only the best answer.")] = False,
    rule: Annotated[
        Literal["consensus", "paper"], Option(help="paper also keeps lesser answers that stand before an agreed one.")
    ] = "consensus",
    force: ForceOption = False,
) -> None:
    """Turn the members' disagreement into answers of several spans, with the RC-rewriter."""
    from reflectnet.cli.vote import vote

    vote(input, predictions, output, upper, lower, tune or (), gate, rule=rule, force=force)


@app.command()
def ablate(
    run: Annotated[Path, Argument(help="The folder of a finished run.")],
    only: Annotated[list[str] | None, Option(help="Run just this ablation. May be repeated.")] = None,
) -> None:
    """Score a run's dev answers in six ways, training reflection again with parts left out."""
    from reflectnet.cli.ablate import ablate

    if table := ablate(run, only):
        print(table)


@app.command()
def download(
    dataset: Annotated[Literal["nq"], Argument(help="The data set.")],
    split: Annotated[Literal["dev", "train"], Option(help="dev takes 1.3 GB, and train about 40 times that.")],
    output: Annotated[Path, Option(help="The files go into a folder named after the split, in here.")] = Path(
        "data/nq"
    ),
) -> None:
    """Fetch Natural Questions from the Hugging Face Hub. The same command continues a stopped download."""
    from reflectnet.cli.download import download_nq

    print(download_nq(split, output))


@app.command()
def submission(
    output: Annotated[Path, Option(help="A new folder, for `docker build`.")], model: ModelOption = None
) -> None:
    """Write the Docker build folder that the NQ leaderboard asks for."""
    from reflectnet.cli.submission import write_submission

    write_submission(model, output)
    print(output)


def main() -> None:
    try:
        app(prog_name="reflectnet")
    except UserError as error:
        sys.exit(harmless(str(error)))
    except OSError as error:
        sys.exit(harmless(f"{error.filename}: {error.strerror}" if error.filename else str(error)))
