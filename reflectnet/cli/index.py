"""`reflectnet index`: parse and embed files once, for `ask --index` and `serve --index`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from reflectnet.errors import UserError
from reflectnet.retrieval.access import Readers
from reflectnet.system.terminal import harmless

if TYPE_CHECKING:
    from reflectnet.retrieval.index import Index


def index(
    paths: Annotated[list[Path], Argument(help="Files and folders. The index will hold these, and no others.")],
    output: Annotated[Path, Option(help="A new folder, or an index to bring up to date.")],
    workers: Annotated[int | None, Option(min=1, help="Processes that parse. By default, one for each core.")] = None,
    words_only: Annotated[
        bool, Option("--words-only", help="Skip the slow second step, which lets questions find passages by meaning.")
    ] = False,
    readable_by: Annotated[
        Readers, Option(help="Who may read the index, and so the text of all its files. Give it with every update.")
    ] = "owner",
) -> None:
    """Index your documents. The same command brings the index up to date, or continues a stopped run.

    Questions can be asked as soon as the words are indexed. Meaning is added after that.
    """
    from reflectnet.models.embedder import DEFAULT_EMBEDDER, Embedder
    from reflectnet.retrieval.embedding import EmbedderUnavailable, update_meaning
    from reflectnet.retrieval.indexing import update
    from reflectnet.system import progress

    folder = output.expanduser()
    shown_name = harmless(str(output))
    changes = update(paths, folder, workers, lambda message: progress.note(harmless(message)), readable_by)
    counts = ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in changes._asdict().items() if count)
    print(f"{shown_name}: {counts or 'no files'}", flush=True)
    if words_only:
        return
    try:
        embedded_count = update_meaning(folder, Embedder(DEFAULT_EMBEDDER))
    except EmbedderUnavailable as error:
        # Not a failure: the index answers as it is.
        progress.note(harmless(f"{output} can be asked, but by its words alone. {error}"))
        return
    if embedded_count:
        progress.note(f"{shown_name}: {embedded_count:,} passages embedded")


def open_index(folder: Path, files: Sequence[str] = ()) -> "Index":
    """For a command's --index, which takes the place of its files."""
    from reflectnet.retrieval.index import Index
    from reflectnet.system import progress

    if files:
        raise UserError("Name either files or --index, not both")
    opened = Index(folder)
    if not opened.is_complete:
        progress.note(harmless(f"{folder} may lack some files: `reflectnet index` is still running, or was stopped"))
    elif not opened.is_current:
        progress.note(harmless(f"{folder} is from another release, and may miss words. Run `reflectnet index` again"))
    return opened
