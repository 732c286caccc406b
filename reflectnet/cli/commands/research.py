"""The commands that train and study models."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from reflectnet.cli.commands.options import ConfigArgument, ForceOption, ModelOption, OverridesArgument


def train(config: ConfigArgument = None, overrides: OverridesArgument = None) -> None:
    """Train both stages and report on dev. The same command continues a stopped run."""
    from reflectnet.cli.train import settings, train

    train(settings(config, overrides or ()))


def rehearse(
    config: ConfigArgument = None,
    overrides: OverridesArgument = None,
    questions: Annotated[int, Option(min=1, help="How many questions of train, and of dev.")] = 400,
    stand_in: Annotated[
        Literal["large", "base", "tiny"] | None,
        Option(help="Download nothing: use a BERT of random weights, and made-up pages of NQ's size."),
    ] = None,
    price: Annotated[float | None, Option(min=0, help="Of one GPU for an hour. [default: 3]")] = None,
) -> None:
    """Take a recipe through every stage on a few questions, and print what its whole run will take."""
    from reflectnet.cli.rehearse import rehearse
    from reflectnet.cli.train import settings

    rehearse(settings(config, overrides or ()), questions, stand_in, price)


def prepare(config: ConfigArgument = None, overrides: OverridesArgument = None) -> None:
    """Only check a recipe and tokenise its data, on every core. `train` does this itself where it has to."""
    from reflectnet.cli.train import prepare, settings

    prepare(settings(config, overrides or ()))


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


def vote(
    input: Annotated[str, Argument(help="The questions: a file, a folder or a pattern.")],
    predictions: Annotated[list[Path], Argument(help="One prediction file for each member, from any system.")],
    output: Annotated[Path, Option(help="Written in the format that goes with the questions.")],
    upper: Annotated[float | None, Option(help="The share of members that makes one answer. [default: 0.9]")] = None,
    lower: Annotated[float | None, Option(help="The share that makes one of several. [default: 0.2]")] = None,
    tune: Annotated[list[str] | None, Option(help="Learn how to vote on these other, labelled questions.")] = None,
    gate: Annotated[
        bool | None, Option("--gate/--no-gate", help="With --tune, learn when to give only the best answer.")
    ] = None,
    rule: Annotated[
        Literal["consensus", "paper"] | None, Option(help="Go by the thresholds alone, whatever the question asks.")
    ] = None,
    force: ForceOption = False,
) -> None:
    """Turn the members' disagreement into answers of several spans, with the RC-rewriter."""
    from reflectnet.cli.vote import vote

    vote(input, predictions, output, upper, lower, tune or (), gate, rule=rule, force=force)


def ablate(
    run: Annotated[Path, Argument(help="The folder of a finished run.")],
    only: Annotated[list[str] | None, Option(help="Run just this ablation. May be repeated.")] = None,
) -> None:
    """Score a run's dev answers in six ways, training reflection again with parts left out."""
    from reflectnet.cli.ablate import ablate

    if table := ablate(run, only):
        print(table)


def summarise(runs: Annotated[list[Path], Argument(help="Finished runs that differ only in their seed.")]) -> None:
    """Print the mean and the standard deviation of several runs' dev figures."""
    from reflectnet.cli.summarise import summarise

    print(summarise(runs))


def export(
    output: Annotated[Path, Option(help="A new folder.")],
    model: Annotated[
        str | None, Option(help="A model folder, or its name on the Hub. By default, the package's.")
    ] = None,
) -> None:
    """Write a model's reader as transformers' AutoModelForQuestionAnswering loads it."""
    from reflectnet.cli.export import export

    export(model, output)
    print(output)


def submission(
    output: Annotated[Path, Option(help="A new folder, for `docker build`.")], model: ModelOption = None
) -> None:
    """Write the Docker build folder that the NQ leaderboard asks for."""
    from reflectnet.cli.submission import write_submission

    write_submission(model, output)
    print(output)


COMMANDS = (train, rehearse, prepare, members, vote, ablate, summarise, export, submission)
