"""Where a pretrained model comes from: a folder, or the Hub and its cache. Nothing here imports torch."""

from contextlib import suppress
from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import RemoteEntryNotFoundError
from huggingface_hub.utils import httpx  # type: ignore[attr-defined]  # exported lazily
from msgspec import Struct

from reflectnet.errors import UserError
from reflectnet.system.hub import explain_model

_VOCABULARIES = "tokenizer.json", "vocab.txt", "merges.txt", "sentencepiece.bpe.model", "spm.model"
_TOKENIZER_SETTINGS = "tokenizer_config.json"  # without it, a cased model would lower-case what it reads


class Source(Struct, frozen=True):
    name: str
    """A name on the Hub, or a folder."""
    revision: str | None = None
    """The Hub commit. Adapters fit only the weights that they were trained on."""


def locate(source: Source) -> tuple[str, str | None]:
    """The name and revision to give transformers: those of the cached copy, if it is complete."""
    folder = cached_folder(source)
    return (folder, None) if folder else (source.name, source.revision)


def cached_folder(source: Source) -> str | None:
    """Where the Hub's cache has all of an encoder. Loaded from there, it asks nothing of the network."""
    if Path(source.name).is_dir():
        return None
    try:
        # This is None only where the cache has neither the file nor the Hub's word that there is no such file.
        settings = try_to_load_from_cache(source.name, _TOKENIZER_SETTINGS, revision=source.revision)
    except ValueError:  # a name that the Hub would not take
        return None
    config = _cached_file(source, "config.json")
    weights = _cached_file(source, "model.safetensors", "pytorch_model.bin")
    vocabulary = _cached_file(source, *_VOCABULARIES)
    if settings is not None and config and weights and vocabulary:
        return str(config.parent)
    return None


def pinned(source: Source) -> Source:
    """The source at the Hub commit that was loaded, or as an absolute path."""
    if Path(source.name).is_dir():
        return Source(str(Path(source.name).resolve()))
    config = _cached_file(source, "config.json")
    return Source(source.name, config.parent.name) if config else source  # the cache names a folder by its commit


def identity(source: Source) -> object:
    """JSON that changes whenever the source's weights do."""
    folder = Path(source.name)
    if folder.is_dir():
        statuses = {path.name: path.stat() for path in sorted(folder.iterdir())}
        return str(folder.resolve()), [(name, status.st_size, status.st_mtime_ns) for name, status in statuses.items()]
    if source.revision is None:
        try:
            fetch_one(source, "config.json")  # to learn the commit
        except (OSError, ValueError, httpx.HTTPError) as error:
            raise UserError(f"Cannot load '{source.name}': {explain_model(error)}") from error
    return pinned(source)


def fetch_tokenizer(source: Source) -> None:
    fetch_one(source, _TOKENIZER_SETTINGS)
    fetch_one(source, *_VOCABULARIES)


def _cached_file(source: Source, *names: str) -> Path | None:
    """The first of these files that the Hub's cache has."""
    for name in names:
        path = try_to_load_from_cache(source.name, name, revision=source.revision)
        if isinstance(path, str):
            return Path(path)
    return None


def fetch_one(source: Source, *names: str) -> None:
    """Download the first of these files that the Hub has, and raise if that fails.

    Left to itself, transformers takes a file that it failed to download for one that does not exist.
    """
    for name in names:
        cached = try_to_load_from_cache(source.name, name, revision=source.revision)
        if isinstance(cached, str):
            return
        if cached is None:  # any other value is the Hub's word that there is no such file
            with suppress(RemoteEntryNotFoundError):
                hf_hub_download(source.name, name, revision=source.revision)
                return
