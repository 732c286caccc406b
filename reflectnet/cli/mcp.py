"""`reflectnet mcp`: an index as tools for an assistant."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from reflectnet.cli.commands.options import DeviceOption, DtypeOption, ModelsOption, SpeedOption
from reflectnet.cli.index import open_index
from reflectnet.errors import UserError

if TYPE_CHECKING:
    from reflectnet import Reader


def mcp(
    index: Annotated[Path, Option(help="From `reflectnet index`. Nothing else is read.")],
    model: ModelsOption = None,
    speed: SpeedOption = None,
    dtype: DtypeOption = "auto",
    device: DeviceOption = None,
) -> None:
    """Let an assistant ask an index, by the Model Context Protocol on standard input and output."""
    try:
        from reflectnet.serving.mcp import create_server
    except ModuleNotFoundError as error:
        raise UserError(f"This command needs {error.name}. Add the mcp extra: pip install -e '.[mcp]'") from error

    def load_reader() -> "Reader":
        from reflectnet import Reader

        reader = Reader.from_pretrained(model or None, speed=speed, dtype=dtype, device=device)
        reader.warm_up()
        return reader

    create_server(open_index(index), load_reader).run()
