"""The reference data: `python -m recipes.reference DATA` fetches the sets that can be had, and checks every set.

The model's card says why the others cannot be had. Their checksums tell whoever holds a copy that it is the same.
"""

import hashlib
import json
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple
from urllib.request import urlopen

import msgspec
import typer

from reflectnet.errors import UserError
from reflectnet.system.files import digest_of, write_whole

CHECKSUMS = Path(__file__).with_name("checksums.json")
"""Of each set, by its path in the data folder."""
_SQUAD_ARTICLES = 10
_PATIENCE = 60  # seconds


class Download(NamedTuple):
    url: str
    convert: Callable[[bytes], bytes] = bytes


class State(StrEnum):
    SAME = "the same"
    DIFFERENT = "differs from the copy that the figures are from"
    ABSENT = "absent"


def _first_articles(squad: bytes) -> bytes:
    whole = json.loads(squad)
    return json.dumps(whole | {"data": whole["data"][:_SQUAD_ARTICLES]}).encode()


DOWNLOADS = {
    "squad2/train.json": Download(
        "https://rajpurkar.github.io/SQuAD-explorer/dataset/train-v2.0.json", _first_articles
    ),
    "tydi/train.json": Download(
        "https://raw.githubusercontent.com/sagorbrur/tydiqa-language-specific/"
        "d69f645190ada17b3c01066e28ab3918f427928b/language_data/english/english_tydiqa_train.json"
    ),
}


def main(data: Path) -> None:
    """What is already in `data` is left as it is."""
    for name, download in DOWNLOADS.items():
        if not (data / name).exists():
            fetch(download, _checksums()[name], data / name)
    for name, state in states(data).items():
        print(f"{name}: {state}")


def fetch(download: Download, expected: str, target: Path) -> None:
    try:
        with urlopen(download.url, timeout=_PATIENCE) as response:
            content = download.convert(response.read())
    except (OSError, ValueError) as error:
        raise UserError(f"Cannot fetch {download.url}: {error}") from error
    if hashlib.sha256(content).hexdigest() != expected:
        raise UserError(f"{download.url} does not give the {target.name} that the figures are from")
    write_whole(target, content)


def states(data: Path) -> dict[str, State]:
    def state(path: Path, expected: str) -> State:
        if not path.exists():
            return State.ABSENT
        return State.SAME if checksum(path) == expected else State.DIFFERENT

    return {name: state(data / name, expected) for name, expected in _checksums().items()}


def checksum(path: Path) -> str:
    """A file's SHA-256. A folder's is that of a listing of its files, each with its own."""
    if path.is_file():
        return digest_of(path)
    files = sorted(file.relative_to(path).as_posix() for file in path.rglob("*") if file.is_file())
    listing = "".join(f"{digest_of(path / file)}  {file}\n" for file in files)
    return hashlib.sha256(listing.encode()).hexdigest()


def _checksums() -> dict[str, str]:
    return msgspec.json.decode(CHECKSUMS.read_bytes(), type=dict[str, str])


if __name__ == "__main__":
    try:
        typer.run(main)
    except UserError as error:
        raise SystemExit(str(error)) from None
