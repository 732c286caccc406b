"""The commands that serve a model, and fetch what it needs."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from reflectnet.cli.mcp import mcp
from reflectnet.cli.serve import serve
from reflectnet.errors import UserError


def download(
    what: Annotated[
        Literal["model", "nq"], Argument(help="All that the package's model needs, or the Natural Questions data set.")
    ],
    split: Annotated[
        Literal["dev", "train"] | None, Option(help="Of nq: dev takes 1.3 GB, and train about 40 times that.")
    ] = None,
    output: Annotated[
        Path | None,
        Option(help="Of nq: its files go into a folder named after the split, in here. By default data/nq."),
    ] = None,
) -> None:
    """Fetch the model for use offline, or Natural Questions. The same command continues a stopped download."""
    from reflectnet.cli.download import download_model, download_nq

    if what == "model":
        if split or output:
            raise UserError("--split and --output are for nq. The model goes into your cache, which HF_HOME moves")
        download_model()
        print("The model is ready, and now works offline")
    elif split:
        print(download_nq(split, output or Path("data/nq")))
    else:
        raise UserError("Name the part of Natural Questions to fetch: --split dev or --split train")


COMMANDS = (serve, mcp, download)
