"""A model folder that somebody has put on the Hub."""

from contextlib import suppress
from pathlib import Path

from huggingface_hub import snapshot_download, try_to_load_from_cache
from huggingface_hub.utils import httpx  # type: ignore[attr-defined]  # exported lazily

from reflectnet.errors import UserError
from reflectnet.models.sources import Source, fetch_one
from reflectnet.system.hub import explain

MANIFEST = "reflectnet.json"


def published_folder(source: Source) -> Path | None:
    """Its copy in the Hub's cache, which is downloaded if need be. None if the name is not that of such a model."""
    # A failure here is left to the loader of plain checkpoints, which meets it too, and reports it.
    with suppress(OSError, ValueError, httpx.HTTPError):
        if _cached(source, "config.json"):  # a plain checkpoint, which must still load with no network
            return None
        fetch_one(source, MANIFEST)
        if manifest := _cached(source, MANIFEST):
            return _download(source, commit=manifest.parent.name)
    return None


def _cached(source: Source, name: str) -> Path | None:
    path = try_to_load_from_cache(source.name, name, revision=source.revision)
    return Path(path) if isinstance(path, str) else None


def _download(source: Source, commit: str) -> Path:
    """Given a commit that it has whole, the library asks nothing of the network."""
    try:
        return Path(snapshot_download(source.name, revision=commit))
    except (OSError, ValueError, httpx.HTTPError) as error:
        raise UserError(f"Cannot load the model '{source.name}': {explain(error)}") from error
