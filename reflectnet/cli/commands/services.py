"""The commands that serve a model, and fetch what it needs."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from reflectnet.cli.serve import serve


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


COMMANDS = (serve, download)
